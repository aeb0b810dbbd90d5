"""The cases of an SPSS, Stata or SAS file, with their value labels. Runs in a child process."""

import io
from collections.abc import Iterator, Mapping
from datetime import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from engine.base.errors import CoppiceError
from engine.base.wording import count
from engine.data.schema import label_of
from engine.reading.limits import check_shape
from engine.reading.receipt import Remark, examples


def read(path: str, form: str) -> Iterator[tuple[str, pa.Array, list[Remark]]]:
    """Each column with its remarks. `form` names one of pyreadstat's readers."""
    reader, data = getattr(pyreadstat, f"read_{form}"), Path(path).read_bytes()
    if form == "xport" and len(data) % 80:
        raise CoppiceError("it is damaged or cut short")  # it states no number of rows, but its lines are all alike
    more: dict[str, Any] = {"user_missing": True} if form == "sav" else {}
    try:
        outline = reader(io.BytesIO(data), metadataonly=True)[1]
        check_shape(outline.number_rows or 0, outline.number_columns)
        frame, about = reader(io.BytesIO(data), **more)
        labels = about.variable_value_labels or _from_catalogue(Path(path), about.variable_to_label)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise CoppiceError(f"it is damaged or cut short ({str(error).rstrip('.').lower()})") from error
    for name, series in frame.items():
        remarks = []
        declared = _declared_missing(series, about.missing_ranges.get(name, []))
        if declared.any():
            codes = examples([label_of(code) for code in sorted(series[declared].unique().tolist())])
            remarks.append(Remark(f"{codes} read as missing, as the file declares"))
        values, remark = _labelled(series.mask(declared), labels.get(name, {}), about.variable_measure.get(name))
        yield name, values, remarks + remark


def _from_catalogue(path: Path, formats: Mapping[str, str]) -> dict[str, dict[Any, str]]:
    """SAS keeps its labels in a file beside the data."""
    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if path.suffix.lower() == ".sas7bdat" and catalogue.is_file():
            sets = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            return {name: sets[form] for name, form in formats.items() if form in sets}
    return {}


def _declared_missing(series: pd.Series, ranges: list[dict[str, Any]]) -> np.ndarray:
    missing = np.zeros(len(series), bool)
    for span in ranges:
        low, high = span["lo"], span["hi"]
        missing |= series == low if low == high else series.notna() & series.between(low, high)
    return np.asarray(missing)


def _labelled(series: pd.Series, labels: Mapping[Any, str], measure: str | None) -> tuple[pa.Array, list[Remark]]:
    if series.dtype == object:
        series = series.map(lambda cell: cell.isoformat() if isinstance(cell, time) else cell)
    present = sorted(set(series.dropna().unique().tolist()) - {""}) if labels else []
    named = [value for value in present if value in labels]
    if not named:
        return pa.array(series, from_pandas=True), []
    if not isinstance(present[0], str) and len(named) < len(present) and len(named) <= len(present) / 2:
        shown = examples([f"{label_of(value)} = {labels[value]}" for value in named])
        text = f"read as numbers, as only {count(len(named), 'value has a label', 'values have labels')}: {shown}"
        return pa.array(series, from_pandas=True), [Remark(text, doubt=True)]
    texts = {value: labels.get(value, "").strip() or label_of(value) for value in present}
    levels = pd.Categorical(series.map(texts), list(dict.fromkeys(texts.values())), ordered=measure == "ordinal")
    return pa.array(levels), [Remark("the value labels are read in place of the codes")]
