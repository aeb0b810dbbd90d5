"""Files that declare the type of each column: Parquet, SPSS, Stata and SAS."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as parquet

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.reading.cells import Cells
from engine.reading.child import messages_from
from engine.reading.header import column_names
from engine.reading.limits import check_shape, check_unpacked_size
from engine.reading.numbers import natural_numbers
from engine.reading.receipt import Receipt, Remark

Columns = dict[str, Cells | pd.Series]
"""Text is left as cells, whose kind is still to be found."""
_Declared = tuple[str, pa.Array | pa.ChunkedArray, list[Remark]]


def read_parquet(path: Path, receipt: Receipt, progress: Progress) -> Columns:
    try:
        with path.open("rb") as file:
            reader = parquet.ParquetFile(file, coerce_int96_timestamp_unit="us")
            about, batches, done, size = reader.metadata, [], 0, 0
            check_shape(about.num_rows, about.num_columns)
            check_unpacked_size(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
            for batch in reader.iter_batches(max(1_000_000 // max(about.num_columns, 1), 1000)):
                batches.append(batch)
                done, size = done + len(batch), size + batch.nbytes
                check_unpacked_size(size)
                progress.update(done / about.num_rows)
            table = pa.Table.from_batches(batches, reader.schema_arrow)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise CoppiceError("it is damaged, cut short or encrypted") from error
    return declared_columns(((name, table.column(at), []) for at, name in enumerate(table.column_names)), receipt)


def read_cases(path: Path, form: str, receipt: Receipt, progress: Progress) -> Columns:
    return declared_columns(
        messages_from("stat_files", [str(path), form], "it is damaged, or too large for the free memory", progress),
        receipt,
    )


def declared_columns(declared: Iterable[_Declared], receipt: Receipt) -> Columns:
    declared = list(declared)
    names = column_names([name for name, _, _ in declared], receipt)
    columns: Columns = {}
    remarks = {}
    for name, (_, values, remarks[name]) in zip(names, declared, strict=True):
        if len(values) == 0:
            raise CoppiceError("it has no rows")
        try:
            columns[name] = _column(values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values]))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            remarks[name] = [Remark("left out, as its cells are not single numbers, dates or texts", doubt=True)]
    receipt.add_remarks(remarks)
    if not columns:
        raise CoppiceError("it has no column of numbers, dates or texts")
    return columns


def _column(values: pa.ChunkedArray) -> Cells | pd.Series:
    kind, types = values.type, pa.types
    if types.is_dictionary(kind):
        if types.is_string(kind.value_type) or types.is_large_string(kind.value_type):
            return values.to_pandas().cat.remove_unused_categories()
        levels = values.to_pandas().cat
        if types.is_integer(kind.value_type) or types.is_floating(kind.value_type):
            return levels.remove_unused_categories()
        return _column(values.cast(kind.value_type))
    if types.is_boolean(kind):
        return values.to_pandas().astype("boolean" if values.null_count else bool)
    if types.is_timestamp(kind) or types.is_date(kind):
        local = pc.local_timestamp(values) if types.is_timestamp(kind) and kind.tz else values
        return pd.Series(local.cast(pa.timestamp("us"), safe=False).to_numpy().copy())
    if types.is_duration(kind):
        return values.to_pandas().dt.total_seconds()
    if types.is_float32(kind) or types.is_decimal(kind):
        values = values.cast(pa.string()).cast(pa.float64())  # by way of text, 1.1 stays 1.1
    is_long = types.is_integer(kind) and max(abs(end or 0) for end in pc.min_max(values).as_py().values()) >= 10**15
    if (types.is_integer(values.type) and not is_long) or types.is_floating(values.type):
        return pd.Series(natural_numbers(values.cast(pa.float64()).to_numpy()), copy=False)
    return Cells(values.cast(pa.string()))
