"""A table encoded and sorted once, for every fold, member and regrow to reuse."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.memory import require_memory
from engine.base.parallel import map_threads
from engine.base.progress import Progress, check_cancel
from engine.base.ragged import starts_of
from engine.base.views import Flags, Floats, Indices, Ints, Longs, ReadShorts
from engine.base.wording import quoted, suggestion
from engine.data.encoding import (
    Coded,
    Header,
    date_part_columns,
    derived_values,
    describe_column,
    encode_column,
    factorize,
    kind_of,
)
from engine.data.groups import Digests, copies_among, joined_groups
from engine.data.number_format import DAY, NumberFormat
from engine.data.ranking_kernel import rank_in_order
from engine.data.schema import UNSEEN, Column, Kind, Schema, sources_of

MOST_CLASSES = 1000
_ROWS_IN_THE_CACHE, _ROWS_TO_GLANCE_AT = 1 << 14, 1000


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that have a target. "Row" means an index into these, unless it says `table_rows`."""

    schema: Schema
    ranks: Ints
    """Columns by rows: the value's place among its column's distinct values. Missing ranks last, after them all."""
    values: Floats
    """Each column's distinct encoded values in order and then one NaN, column after column."""
    value_starts: Ints
    target: Floats
    """The class index, or the number."""
    weights: Floats | None
    table_rows: Longs
    """Each row's position in the frame that it came from."""
    weights_are_counts: bool = False
    group_codes: Ints | None = None
    """Equal for rows with the same value in the group column, and -1 where that is blank."""
    group_copies: bool = False

    @property
    def n_rows(self) -> int:
        return len(self.target)

    @cached_property
    def n_values(self) -> Ints:
        """Distinct values per column, which is also the rank of a missing one."""
        return np.diff(self.value_starts) - np.int32(1)

    @cached_property
    def ranks_by_row(self) -> Ints:
        """Rows by columns, for work on a few rows at a time."""
        return np.ascontiguousarray(self.ranks.T)

    @cached_property
    def labels(self) -> Ints:
        """Each row's class index; all 0 for a numeric target."""
        return self.target.astype(np.int32) if self.schema.classifies else np.zeros(self.n_rows, np.int32)

    @cached_property
    def short_labels(self) -> ReadShorts:
        """The same in half the room: a split search looks them up at random, so more of them stay in the cache."""
        return self.labels.astype(np.int16)

    @cached_property
    def lacks_values(self) -> Flags:
        """Per column, as are the next three."""
        return self.ranks.max(axis=1) == self.n_values

    @cached_property
    def has_levels(self) -> Flags:
        return np.array([column.has_levels for column in self.schema.columns])

    @cached_property
    def is_ordered(self) -> Flags:
        return np.array([column.kind is Kind.ORDERED for column in self.schema.columns])

    @cached_property
    def is_date(self) -> Flags:
        return np.array([column.kind is Kind.DATE for column in self.schema.columns])

    @property
    def has_missing(self) -> bool:
        return bool(self.lacks_values.any())

    def distinct(self, column: int) -> Floats:
        return self.values[self.value_starts[column] : self.value_starts[column + 1] - 1]

    def column(self, column: int, rows: Indices | slice = slice(None)) -> Floats:
        return self.values[self.value_starts[column] :][self.ranks[column, rows]]

    def matrix(self, rows: Indices | slice = slice(None)) -> Floats:
        """Rows by columns, as models take them."""
        return self.values.take(self.ranks_by_row[rows] + self.value_starts[:-1])

    @cached_property
    def content_order(self) -> Ints:
        """The rows in an order set by what they hold. Drawing from it makes sampling blind to the table's sorting."""
        digests = self._digests[-1]
        order = np.argsort(digests)  # several times as quick as a stable sort, which only equal rows need
        is_tied = digests[order[1:]] == digests[order[:-1]]
        tied = np.flatnonzero(np.append(is_tied, False) | np.append(False, is_tied))
        order[tied] = order[tied][np.lexsort((order[tied], digests[order[tied]]))]
        return order.astype(np.int32)

    @cached_property
    def copies(self) -> Ints | None:
        """A number for each row that its copies share. None if no rows were copied, or they need not stay together."""
        if not self.group_copies or self.weights_are_counts:
            return None
        digests = self._digests[0]
        order = self.content_order
        if len(self._digests) > 1:
            order = order[np.argsort(digests[order], kind="stable")]
        return copies_among([*self.ranks, self._target_ranks], digests, order)

    @cached_property
    def groups(self) -> Ints | None:
        """A number for each row, shared by those that stay on one side of every test. None if rows are independent."""
        if self.group_codes is None:
            return self.copies
        alone = self.group_codes.max() + 1 + np.arange(self.n_rows, dtype=np.int32)
        named = np.where(self.group_codes < 0, alone, self.group_codes)
        return named if self.copies is None else joined_groups(named, self.copies)

    @cached_property
    def _target_ranks(self) -> Ints:
        return (
            self.labels if self.schema.classifies else np.unique(self.target, return_inverse=True)[1].astype(np.int32)
        )

    @cached_property
    def _digests(self) -> list[Digests]:
        """Of the predictors and the target; then, if there are any, with the weights and the groups too."""

        def folded(digest: np.ndarray, columns: Iterable[np.ndarray]) -> Digests:
            digest = digest.astype(np.uint64)
            for start in range(0, self.n_rows, _ROWS_IN_THE_CACHE):
                part = digest[start : start + _ROWS_IN_THE_CACHE]
                for ranks in columns:
                    part ^= part >> np.uint64(29)
                    part *= np.uint64(0x9E3779B97F4A7C15)
                    part += ranks[start : start + _ROWS_IN_THE_CACHE].astype(np.uint64)
            return digest

        content = folded(self._target_ranks, self.ranks)
        more = [np.unique(it, return_inverse=True)[1] for it in (self.weights, self.group_codes) if it is not None]
        return [content, folded(content, more)] if more else [content]


def encode_table(
    frame: pd.DataFrame,
    target: str,
    *,
    task: str = "auto",
    ignore: Collection[str] = (),
    weight: str | None = None,
    weights_are_counts: bool = False,
    date_parts: Collection[str] = (),
    group: str | None = None,
    group_copies: bool = False,
    described: Callable[[Column], Column] = lambda column: column,
    units: Mapping[str, str] | None = None,
    schema: Schema | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Encode and rank the rows that have a target and a weight above 0.

    The columns are those of `schema`. Without one, they are all that have no other role, with kinds from the dtypes;
    `described` adds what the frame can't tell about each.
    """
    frame = with_text_names(frame)
    header = Header(frame.columns)
    target = _name_in(frame, header, str(target))
    weight, group = (None if name is None else _name_in(frame, header, name) for name in (weight, group))
    if target in (weight, group):
        raise CoppiceError(
            f"{quoted(target)} can't be both the target and the {'weight' if target == weight else 'group'}."
        )
    left_out = {target, weight, group, *(_name_in(frame, header, name) for name in ignore)}
    dated = {_name_in(frame, header, name) for name in date_parts}

    outcomes = frame[target]
    target_kind = schema.target.kind if schema else _target_kind(target, outcomes, task)
    has_target = np.isfinite(encode_column(describe_column(target, outcomes, target_kind), outcomes))
    weights = None if weight is None else _read_weights(weight, frame[weight])
    usable = has_target if weights is None else has_target & (weights > 0)
    if not usable.any():
        cause = f"a value for {quoted(target)}" if not has_target.any() else f"a weight above 0 in {quoted(weight)}"
        raise CoppiceError(f"No row has {cause}, so there is nothing to learn from.")
    if not usable.all():
        frame, outcomes = frame[usable], outcomes[usable]

    is_new, named, coded = schema is None, {str(name): it for name, it in frame.items()}, dict[str, Coded]()
    if schema is None:
        predictors = {name: series for name, series in named.items() if name not in left_out}
        plain = _schema_of(predictors, describe_column(target, outcomes, target_kind), dated, coded)
        schema = Schema(tuple(map(described, plain.columns)), described(plain.target))
    columns = schema.columns
    require_memory(12 * len(columns) * len(frame), "Use fewer rows or columns.")
    ranks = np.empty((len(columns), len(frame)), np.int32)
    cells = {it.name: named[_name_in(frame, header, it.name)] for it in sources_of(columns)}

    def rank(index: int) -> Floats:
        column = columns[index]
        if column.derivation:
            return _rank_column(column, _as_listed(column, derived_values(column, cells)), ranks[index])
        return _rank_column(column, _as_listed(column, cells[column.name], coded.get(column.name)), ranks[index])

    stage = (progress or Progress()).part(0, 1, "Sorting the columns")
    values = map_threads(rank, range(len(columns)), threads if len(frame) > 20_000 else 1, stage)
    value_starts = starts_of(np.array([len(distinct) for distinct in values]))
    targets = np.array(_as_listed(schema.target, outcomes))
    if is_new:
        columns = tuple(_formatted(column, own[:-1], units) for column, own in zip(columns, values, strict=True))
        schema = Schema(columns, _formatted(schema.target, targets, units))
    return Dataset(
        schema,
        ranks,
        _joined(values),
        value_starts,
        targets,
        None if weights is None else weights[usable],
        np.flatnonzero(usable),
        weights_are_counts and weights is not None,
        None if group is None else _group_codes(frame[group]),
        group_copies,
    )


def with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    if not all(type(name) is str for name in frame.columns.tolist()):
        frame = frame.set_axis([str(name) for name in frame.columns], axis="columns")
    if frame.columns.has_duplicates:
        raise CoppiceError(f"Two columns are named {quoted(frame.columns[frame.columns.duplicated()][0])}.")
    return frame


def _schema_of(
    cells: Mapping[str, pd.Series], target: Column, dated: Collection[str], coded: dict[str, Coded]
) -> Schema:
    """Fills `coded` for the columns that have levels."""
    if len(target.levels) > MOST_CLASSES:
        raise CoppiceError(
            f"{quoted(target.name)} has {len(target.levels):,} different values, and a tree can tell at most "
            f"{MOST_CLASSES:,} classes apart. Choose a column with fewer, or a number."
        )
    columns = []
    for name, series in cells.items():
        if (kind := kind_of(series)) in (Kind.CATEGORY, Kind.ORDERED):
            coded[name] = factorize(series)
        columns.append(describe_column(name, series, kind, coded.get(name)))
        columns += date_part_columns(name) if name in dated else []
    if not columns:
        raise CoppiceError(f"There is no column left to explain {quoted(target.name)} with.")
    return Schema(tuple(columns), target)


def _formatted(column: Column, values: Floats, units: Mapping[str, str] | None) -> Column:
    if column.has_levels:
        return column
    if column.kind is Kind.DATE:
        return replace(column, format=NumberFormat.of(column.name, "", values, DAY))
    unit = column.format.unit or (units or {}).get(column.name, "")
    return replace(column, format=replace(NumberFormat.of(column.name, unit, values), style=column.format.style))


def _as_listed(column: Column, series: pd.Series, coded: Coded | None = None) -> Floats:
    encoded = encode_column(column, series, coded)
    if column.has_levels and (encoded == UNSEEN).any():
        raise CoppiceError(f"{quoted(column.name)} holds a value that the model does not list.")
    return encoded


def _group_codes(series: pd.Series) -> Ints:
    if isinstance(series.array, pd.arrays.ArrowStringArray):  # so many texts that Python would take seconds
        places, texts = pd.factorize(series.mask(series == ""))
        check_cancel()
        return np.append(np.argsort(texts.argsort()), -1)[places].astype(np.int32)
    codes = encode_column(describe_column(str(series.name), series), series)
    return np.where(np.isnan(codes), -1, np.unique(codes, return_inverse=True)[1]).astype(np.int32)


def classifies(series: pd.Series, task: str = "auto") -> bool:
    """Whether this target would be classified: any but a number with more than two values, unless `task` says."""
    if task != "auto":
        return task == "classification"
    return kind_of(series) is not Kind.NUMBER or (series.iloc[:1000].nunique() <= 2 and series.nunique() <= 2)


def _name_in(frame: pd.DataFrame, header: Header, name: str) -> str:
    place = header.find(name)
    if place is None:
        raise CoppiceError(f"The table has no column {quoted(name)}.{suggestion(name, frame.columns)}")
    return header.names[place]


def _target_kind(name: str, series: pd.Series, task: str) -> Kind:
    kind = kind_of(series)
    if kind is Kind.DATE and task != "classification":
        raise CoppiceError(f"{quoted(name)} holds dates. A tree explains a category or a number.")
    if not classifies(series, task):
        return Kind.NUMBER
    return Kind.ORDERED if kind is Kind.ORDERED else Kind.CATEGORY


def _read_weights(name: str, series: pd.Series) -> Floats:
    weights = encode_column(Column(name, Kind.NUMBER), series)
    if (weights < 0).any() or np.isinf(weights).any():
        raise CoppiceError(f"The weight column {quoted(name)} has negative or infinite values.")
    return weights


def _rank_column(column: Column, encoded: Floats, ranks: Ints) -> Floats:
    """Fill `ranks`, and return the distinct values with a NaN after them."""
    if column.has_levels:
        ranks[:] = np.fmin(encoded, len(column.levels))
        return np.append(np.arange(len(column.levels), dtype=float), np.nan)
    glance = encoded[:: len(encoded) // _ROWS_TO_GLANCE_AT] if len(encoded) > 10 * _ROWS_TO_GLANCE_AT else None
    if glance is not None and len(pd.unique(glance)) < 0.8 * len(glance):  # then hashing beats sorting every row
        codes, values = pd.factorize(encoded, use_na_sentinel=False)
        value_ranks = np.empty(len(values), np.int32)
        distinct = _rank_numbers(values, value_ranks)
        value_ranks.take(codes, out=ranks, mode="clip")
        return distinct
    return _rank_numbers(encoded, ranks)


def _rank_numbers(encoded: Floats, ranks: Ints) -> Floats:
    encoded, is_missing = np.ascontiguousarray(encoded), np.isnan(encoded)
    if is_missing.any():  # numpy's quick sort is for arrays without NaN
        known = np.flatnonzero(~is_missing)
        order = known[np.argsort(encoded[known])]
    else:
        order = np.argsort(encoded)
    distinct = np.empty(len(order) + 1)
    n_values = rank_in_order(encoded, order, ranks, distinct)
    ranks[is_missing], distinct[n_values] = n_values, np.nan
    _make_finite(distinct[:n_values])
    return distinct if n_values == len(order) else distinct[: n_values + 1].copy()


def _joined(parts: list[Floats]) -> Floats:
    """Empties `parts` as it goes, so that the values are never held twice."""
    joined = np.empty(sum(map(len, parts)))
    end = len(joined)
    while parts:
        part = parts.pop()
        joined[end - len(part) : end] = part
        end -= len(part)
    return joined


def _make_finite(distinct: Floats) -> None:
    """An infinity stands just beyond the finite values, so that every threshold is a real number."""
    if len(distinct) == 0 or np.isfinite(distinct[[0, -1]]).all():
        return
    finite = distinct[np.isfinite(distinct)]
    low, high = (float(finite[0]), float(finite[-1])) if len(finite) else (0.0, 0.0)
    step = max(1.0, abs(low), abs(high))
    largest = np.finfo(float).max
    np.clip(distinct, max(low - step, -largest), min(high + step, largest), out=distinct)
