"""The variables of an SPSS, Stata or SAS file, as the file describes them. Runs in a child process."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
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
from engine.reading.options import AUTO, ENCODINGS
from engine.reading.receipt import AS_NUMBERS, Declared, Remark, examples

_MOST_LEVELS = {"nominal": 100, "ordinal": 20}
"""Unlabelled numbers with more values are amounts, whatever level SPSS gave them by default."""
_DAY = 86_400
_SPSS_FORMATS = {r"[AEJS]?DATE(TIME)?|YMDHMS|MOYR|QYR|WKYR": "seconds", r"[DM]?TIME": "clock"}
_SAS_FORMATS = {
    r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM[A-Z]*|(E|B|IS)8601D[NTXZ]|EURDFDT": "seconds",
    r"TIME(AMPM)?|TOD|HHMM|MMSS|NLTIM(E|AP)|(E|B|IS)8601T[MXZ]": "clock",
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|YEAR|QTRR?|MONTH|MONNAME|DAY|DOWNAME|JULIAN"
    r"|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|NLDATE[A-Z]*|(E|B|IS)8601DA|EURDF[A-Z]+": "days",
}
_STATA_FORMATS = {
    r"%-?t[cC][Hh]{2}[^DdNnYy]*": "clock milliseconds",
    r"%-?t[cC].*": "milliseconds",
    r"%-?t?d.*": "days",
    r"%-?tw.*": "weeks",
    r"%-?tm.*": "months",
    r"%-?tq.*": "quarters",
    r"%-?th.*": "halves",
}
"""What the numbers count, by their display format. pyreadstat converts only some spellings, and wraps at 24 hours."""


def read(path: str, form: str, encoding: str) -> Iterator[Declared]:
    """Each column. `form` names one of pyreadstat's readers."""
    reader, data = getattr(pyreadstat, f"read_{form}"), Path(path).read_bytes()
    if form == "xport" and len(data) % 80:
        raise CoppiceError("it is damaged or cut short")  # it states no number of rows, but its lines are all alike
    letters = {} if encoding == AUTO or form == "por" else {"encoding": encoding.replace("mac-roman", "macintosh")}
    more = {"user_missing": True} if form == "sav" else {}
    try:
        outline = reader(io.BytesIO(data), metadataonly=True, **letters)[1]
        check_shape(outline.number_rows or 0, outline.number_columns)
        frame, about = reader(io.BytesIO(data), disable_datetime_conversion=True, **letters, **more)
        labels = about.variable_value_labels or _from_catalogue(Path(path), about.variable_to_label, letters)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error):
            tried = ENCODINGS.get(encoding, "in the encoding that such files usually have")
            advice = "choose another encoding" + (", such as UTF-8" if encoding == AUTO else "")
            raise CoppiceError(f"its text is not {tried}; {advice}") from error
        raise CoppiceError(f"it is damaged or cut short ({str(error).rstrip('.').lower()})") from error
    for name, series in frame.items():
        remarks = []
        spans = about.missing_ranges.get(name, [])
        declared = _declared_missing(series, spans)
        gaps = _codes_in(spans, [*series[declared].unique().tolist(), *labels.get(name, {})])
        if declared.any():
            shown = examples([label_of(code) for code in sorted(series[declared].unique().tolist())])
            remarks.append(Remark(f"{shown} read as missing, as the file declares"))
        series, codes = series.mask(declared), _told_apart(labels.get(name, {}))
        values = _as_time(series, about.original_variable_types.get(name) or "", form)
        if values is None:
            values, more_remarks = _measured(series, codes, about.variable_measure.get(name))
            remarks += more_remarks
        yield Declared(name, values, remarks, (about.column_names_to_labels.get(name) or "").strip(), codes, gaps)


def _from_catalogue(path: Path, formats: Mapping[str, str], letters: Mapping[str, Any]) -> dict[str, dict[Any, str]]:
    """SAS keeps its labels in a file beside the data."""
    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if path.suffix.lower() == ".sas7bdat" and catalogue.is_file():
            sets = pyreadstat.read_sas7bcat(str(catalogue), **letters)[1].value_labels
            return {name: sets[form] for name, form in formats.items() if form in sets}
    return {}


def _declared_missing(series: pd.Series, ranges: list[dict[str, Any]]) -> np.ndarray:
    missing = np.zeros(len(series), bool)
    for span in ranges:
        low, high = span["lo"], span["hi"]
        missing |= series == low if low == high else series.notna() & series.between(low, high)
    return np.asarray(missing)


def _codes_in(spans: list[dict[str, Any]], used: list[Any]) -> tuple[str, ...]:
    """The declared missing values: the single ones, and those of a range that are `used`."""
    if not spans:
        return ()
    codes = pd.Series([*used, *(span["lo"] for span in spans if span["lo"] == span["hi"])])
    return tuple(map(label_of, codes[_declared_missing(codes, spans)].unique().tolist()))


def _as_time(series: pd.Series, display: str, form: str) -> pa.Array | None:
    """Dates or durations, if the display format is one of theirs."""
    formats = _STATA_FORMATS if form == "dta" else _SPSS_FORMATS if form in ("sav", "por") else _SAS_FORMATS
    step = next((step for family, step in formats.items() if re.fullmatch(rf"(?:{family})[\d.]*", display)), None)
    if step is None or series.dtype.kind not in "if":
        return None
    counts = series.to_numpy(float, na_value=np.nan)
    if n_months := {"months": 1, "quarters": 3, "halves": 6}.get(step):
        seconds = _days_in(counts * n_months) * _DAY
    elif step == "weeks":  # Stata's years have 52 weeks each
        seconds = (_days_in(counts // 52 * 12) + counts % 52 * 7) * _DAY
    else:
        seconds = counts / 1000 if step.endswith("milliseconds") else counts * (_DAY if step == "days" else 1)
    if (np.abs(seconds) > 8000 * 365 * _DAY).any():
        return None  # past any calendar, so the format is not meant
    lengths = np.rint(seconds * 1000).astype("m8[ms]").astype("m8[us]")
    if step.startswith("clock"):
        return pa.array(lengths % np.timedelta64(1, "D") if form == "dta" else lengths, from_pandas=True)
    start = np.datetime64("1582-10-14" if formats is _SPSS_FORMATS else "1960-01-01")
    return pa.array(start + lengths, from_pandas=True)


def _days_in(months: np.ndarray) -> np.ndarray:
    """The days in so many months from 1960 on."""
    start = np.datetime64("1960-01")
    return ((start + months.clip(-1e6, 1e6).astype("m8[M]")).astype("M8[D]") - start) / np.timedelta64(1, "D")


def _told_apart(labels: Mapping[Any, str]) -> dict[str, str]:
    """Each code's label. One that several codes share gets the code too, and a filler such as "." is no label."""
    texts = {label_of(code): label.strip() for code, label in labels.items()}
    uses = Counter(texts.values())
    return {
        code: text if uses[text] == 1 else f"{text} ({code})" if re.search(r"\w", text) else code
        for code, text in texts.items()
        if text
    }


def _measured(series: pd.Series, codes: Mapping[str, str], measure: str | None) -> tuple[pa.Array, list[Remark]]:
    """Categories, ordered levels or plain values, by the measure level and by how many of the values have labels."""
    plain = pa.array(series, from_pandas=True)
    present = sorted(set(series.dropna().unique().tolist()) - {""}) if codes or measure in _MOST_LEVELS else []
    named = [code for code in map(label_of, present if codes else ()) if code in codes]
    is_text = bool(present) and isinstance(present[0], str)
    if not present or (is_text and not named):
        return plain, []
    is_levels = len(present) <= _MOST_LEVELS.get(measure or "", 0) and (is_text or all(it % 1 == 0 for it in present))
    is_labelled = len(named) == len(present) or (len(named) > len(present) / 2 and measure != "scale")
    if not (is_text or is_levels or is_labelled):
        shown = examples([f"{code} = {codes[code]}" for code in named])
        text = f"read as numbers, as only {count(len(named), 'value has a label', 'values have labels')}: {shown}"
        return plain, [Remark(text, doubt=True)] if named else []
    texts = {value: codes.get(label_of(value), label_of(value)) for value in present}
    is_ordered = measure == "ordinal" or (measure == "scale" and len(present) > 2)
    levels = pa.array(pd.Categorical(series.map(texts), list(dict.fromkeys(texts.values())), ordered=is_ordered))
    if named:
        return levels, [Remark("the value labels are read in place of the codes")]
    if is_ordered:
        return levels, [Remark("read as ordered levels, as the file calls it ordinal")]
    if len(present) <= 2:
        return plain, []  # two values split the same way whatever their kind
    return levels, [Remark("read as categories, as the file calls it nominal", doubt=True, other=AS_NUMBERS)]
