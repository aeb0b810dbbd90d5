"""A DataFrame's columns as float64, the one form that learning and prediction read."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, cast

import numpy as np
import pandas as pd
from pandas.api import types

from engine.base.errors import CoppiceError
from engine.base.progress import check_cancel
from engine.base.views import Floats
from engine.base.wording import listing, quoted
from engine.data.derivation import DATE_PARTS, Type, date_part
from engine.data.evaluation import Texts, evaluate, texts_of
from engine.data.number_format import CLOCK, NumberFormat
from engine.data.schema import EPOCH, UNSEEN, Column, Kind, Level, label_of, sources_of

Coded = tuple[Any, list[Any]]
"""Each cell's place among the values, or -1, and the values. Whoever describes and encodes a column finds them once."""


def kind_of(series: pd.Series) -> Kind:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return Kind.ORDERED if dtype.ordered else Kind.CATEGORY
    if types.is_object_dtype(dtype):
        held = types.infer_dtype(series, skipna=True)
        if held in ("integer", "floating", "mixed-integer-float", "decimal"):
            return Kind.NUMBER
        return Kind.DATE if held in ("date", "datetime") else Kind.CATEGORY
    if dtype.kind == "M":
        return Kind.DATE
    return Kind.NUMBER if dtype.kind in "iufm" else Kind.CATEGORY


def describe_column(name: str, series: pd.Series, kind: Kind | None = None, coded: Coded | None = None) -> Column:
    """Levels are those present, sorted unless the dtype orders them, so that row order changes nothing."""
    column = Column(name, kind or kind_of(series))
    if not column.has_levels:
        return replace(column, format=NumberFormat(CLOCK)) if series.dtype.kind == "m" else column
    if isinstance(series.dtype, pd.CategoricalDtype):
        array: Any = series.array
        is_used = np.bincount(array.codes.astype(np.intp) + 1, minlength=len(array.categories) + 1)[1:] > 0
        present = [plain_level(value) for value in compress(array.categories.tolist(), is_used)]
    else:
        values = (coded or factorize(series))[1]
        present = sorted(map(plain_level, values), key=lambda level: (isinstance(level, str), level))
    by_label = {label_of(level): level for level in present}
    by_label.pop("", None)
    require_whole_characters(by_label, f"Column {quoted(name)}")
    return replace(column, levels=tuple(by_label.values()))


def require_whole_characters(texts: Collection[str], holder: str) -> None:
    """Python's text may hold a lone surrogate, which no file can."""
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:
        broken = next(text for text in texts if text.encode(errors="replace").decode() != text)
        raise CoppiceError(f"{holder} has a broken character in {quoted(broken)}. Check its encoding.") from None


def date_part_columns(name: str) -> list[Column]:
    date = (Column(name, Kind.DATE),)
    return [
        Column(f"{name} ({part})", Kind.CATEGORY, it, date_part(part, name), date) for part, it in DATE_PARTS.items()
    ]


def derived_values(column: Column, cells: Mapping[str, pd.Series]) -> pd.Series:
    """A derived column, from the `cells` of each of its inputs."""
    assert column.derivation is not None

    def read(name: str, type: Type) -> np.ndarray | Texts:
        source, series = column.input_as(name, type), cells[name]
        if not source.has_levels:
            is_ready = isinstance(series.dtype, np.dtype) and series.dtype.kind in ("M" if type is Type.DATE else "iuf")
            return series.to_numpy() if is_ready and not source.missing else encode_column(source, series)
        is_coded = isinstance(series.dtype, pd.CategoricalDtype)
        codes, values = (series.cat.codes.to_numpy(), series.cat.categories.tolist()) if is_coded else factorize(series)
        keys = (label_of(plain_level(value)) for value in values)
        return texts_of(codes.astype(np.int32, copy=False), ["" if key in source.missing else key for key in keys])

    index = cells[column.inputs[0].name].index
    values = evaluate(column.derivation, read, len(index))
    values.index, values.name = index, column.name
    return values


def encode_column(column: Column, series: pd.Series, coded: Coded | None = None) -> Floats:
    """`series` holds the column's own values. For a derived one, `values_in` gives those."""
    check_cancel()
    if column.has_levels:
        codes, values = coded or factorize(series)
        code_of: dict[Level, float] = {key: float(code) for code, key in enumerate(column.keys)}
        code_of |= dict.fromkeys(("", *column.missing), np.nan)
        return np.array([*(code_of.get(label_of(plain_level(it)), UNSEEN) for it in values), np.nan]).take(codes)
    if column.kind is Kind.DATE:
        micros = _as_dates(column, series).to_numpy("datetime64[us]") - np.datetime64(EPOCH, "us")
        return micros / np.timedelta64(1, "s")
    if column.is_clock and series.dtype.kind not in "iufm":
        texts = series.astype("str").str.replace(r"^(-?\d+:\d\d)$", r"\1:00", regex=True)
        is_plain = texts.str.fullmatch(r"-?(\d+ days?,? )?\d+:\d\d:[\d.]+")  # pandas would drop a PM
        series = _converted(column, series, pd.to_timedelta(texts.where(is_plain), errors="coerce"))
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    elif series.dtype.kind not in "iufb":
        if of_label := column.spelling.numbers:
            series = series.map(lambda value: of_label.get(value, value))
        series = _converted(column, series, pd.to_numeric(series.astype(object), errors="coerce"))
    is_plain_array = isinstance(series.dtype, np.dtype)
    numbers = np.asarray(series.array, np.float64) if is_plain_array else series.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isin(numbers, column.missing), np.nan, numbers) if column.missing else numbers


class Header:
    """Finds columns by name, each in constant time."""

    def __init__(self, names: Iterable[object]) -> None:
        self._exact: dict[str, int] = {}
        self._alike: dict[str, int | None] = {}
        self.names = [str(name) for name in (names.tolist() if isinstance(names, pd.Index) else names)]
        for place, name in enumerate(self.names):
            self._exact.setdefault(name, place)
            key = name.strip().casefold()
            self._alike[key] = None if key in self._alike else place

    def find(self, name: str) -> int | None:
        """The place of the column so named, or else of the only one that differs in letter case or outer spaces."""
        return self._exact.get(name, self._alike.get(name.strip().casefold()))


def find_column(frame: pd.DataFrame, name: str) -> int | None:
    """For one name. For many, keep a `Header`."""
    return Header(frame.columns).find(name)


def values_in(frame: pd.DataFrame, column: Column, header: Header | None = None) -> pd.Series | None:
    """The column as the frame holds it, or as it works out from those that it does. None if one of them is absent."""
    header, cells = header or Header(frame.columns), {}
    for source in column.sources:
        if (place := header.find(source.name)) is None:
            return None
        cells[source.name] = frame.iloc[:, place]
    return derived_values(column, cells) if column.derivation else cells[column.name]


def absent_from(header: Header, columns: Iterable[Column]) -> list[str]:
    """The names that a table needs for these columns, and lacks."""
    return [source.name for source in sources_of(columns) if header.find(source.name) is None]


def encode_rows(
    columns: Sequence[Column], frame: pd.DataFrame, needed: Collection[int], helpful: Collection[int] = ()
) -> Floats:
    """Rows by columns. The frame must hold the `needed` ones; `helpful` ones are read if there; the rest stay NaN."""
    header = Header(frame.columns)
    if absent := [quoted(name) for name in absent_from(header, (columns[index] for index in sorted(needed)))]:
        raise CoppiceError(f"The model needs {listing(absent, most=8)}, which the table does not have.")
    matrix = np.full((len(frame), len(columns)), np.nan)
    for index in sorted({*needed, *helpful}):
        if (values := values_in(frame, columns[index], header)) is not None:
            matrix[:, index] = encode_column(columns[index], values)
    return matrix


def factorize(series: pd.Series) -> Coded:
    if isinstance(array := series.array, pd.Categorical) and len(array.categories) <= len(array):
        return array.codes, array.categories.tolist()
    if isinstance(array, pd.arrays.ArrowStringArray):  # in a third of pandas' time
        coded = cast(Any, array).__arrow_array__().combine_chunks().dictionary_encode()
        return coded.indices.fill_null(-1).to_numpy(), coded.dictionary.to_pylist()
    try:
        codes, values = pd.factorize(np.asarray(array) if series.dtype == object else series)
    except (TypeError, NotImplementedError):  # the second for an Arrow column
        raise CoppiceError(f"Column {quoted(series.name)} holds lists or tables, not single values.") from None
    return codes, values.tolist()


def plain_level(value: Any) -> Level:
    """A cell as a Python number, flag or text, which JSON can hold."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    return value if isinstance(value, str | int | float) else str(value)


def _as_dates(column: Column, series: pd.Series) -> pd.Series:
    if not types.is_datetime64_any_dtype(series.dtype) or isinstance(series.dtype, pd.ArrowDtype):
        series = _converted(column, series, pd.to_datetime(series.astype(object), errors="coerce", format="ISO8601"))
    return series.dt.tz_localize(None)  # the time on the local clock, as a spreadsheet shows it


def _converted(column: Column, original: pd.Series, converted: pd.Series) -> pd.Series:
    lost = original[converted.isna().to_numpy() & original.notna().to_numpy()]
    lost = lost[np.array([bool(str(value).strip()) for value in lost.tolist()], bool)]
    if len(lost):
        expected = "times, such as 13:30" if column.is_clock else "numbers" if column.kind is Kind.NUMBER else "dates"
        raise CoppiceError(f"Column {quoted(column.name)} should hold {expected}, but has {quoted(lost.iloc[0])}.")
    return converted
