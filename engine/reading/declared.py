"""Files that declare the type of each column: Parquet, SPSS, Stata and SAS."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as parquet

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.data.spelling import Spelling
from engine.reading.cells import Cells, replaced
from engine.reading.child import messages_from
from engine.reading.header import column_names
from engine.reading.limits import check_shape, check_unpacked_size
from engine.reading.numbers import natural_numbers
from engine.reading.options import AUTO, ENCODINGS
from engine.reading.receipt import Declared, Receipt, Remark, excerpt

Columns = dict[str, Cells | pd.Series]
"""Text is left as cells, whose kind is still to be found."""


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
    return declared_columns(_without_pandas_marks(table, receipt), receipt)


def _without_pandas_marks(table: pa.Table, receipt: Receipt) -> Iterator[Declared]:
    """pandas stores its row numbers as a column, and months or quarters as counts."""
    for field, values in zip(table.schema, table.columns, strict=True):
        marks = field.metadata or {}
        if re.fullmatch(r"__index_level_\d+__|__null_dask_index__", field.name) and pa.types.is_integer(field.type):
            receipt.notes.append("Left out the row numbers that pandas stored with the table.")
            continue
        if b"pandas.period" in marks.values() or getattr(field.type, "extension_name", "") == "pandas.period":
            try:
                step = getattr(field.type, "freq", None) or json.loads(marks[b"ARROW:extension:metadata"])["freq"]
                counts = values.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
                values = pa.array(pd.PeriodIndex.from_ordinals(counts, freq=step).to_timestamp())
            except (ValueError, LookupError, TypeError) as error:
                raise CoppiceError(f"the periods in {excerpt(field.name)} are damaged") from error
        yield Declared(field.name, values)


def read_cases(path: Path, form: str, encoding: str, receipt: Receipt, progress: Progress) -> Columns:
    crash = "it is damaged, or too large for the free memory"
    declared = list(messages_from("stat_files", [str(path), form, encoding], crash, progress))
    if form != "por":
        receipt.decided["encoding"] = encoding
    if encoding != AUTO and form != "por":
        receipt.notes.append(f"The text is read as {ENCODINGS[encoding]}.")
    elif form == "dta":
        with path.open("rb") as file:  # only from Stata 14 on does the format settle the encoding
            receipt.is_guessed_encoding = not re.search(rb"<release>1(1[89]|2\d)", file.read(40))
    return declared_columns(declared, receipt)


def declared_columns(declared: Iterable[Declared], receipt: Receipt) -> Columns:
    declared = list(declared)
    names = column_names([column.name for column in declared], receipt)
    columns: Columns = {}
    remarks = {}
    for name, (_, values, own, label, codes, gaps) in zip(names, declared, strict=True):
        remarks[name] = list(own)
        if label and label != name:
            receipt.labels[name] = label
        if codes:
            receipt.codes[name] = codes
        if gaps:
            receipt.spellings[name] = Spelling(markers=gaps)
        if len(values) == 0:
            raise CoppiceError("it has no rows")
        try:
            columns[name] = _column(values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values]))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            remarks[name] = [Remark("left out, as its cells are not single numbers, dates or texts", doubt=True)]
    receipt.add_remarks(remarks)
    if not columns:
        raise CoppiceError("it has no column of numbers, dates or texts")
    # A file with no declared numbers at all was written without regard to types.
    if any(isinstance(column, pd.Series) and column.dtype.kind in "if" for column in columns.values()):
        return {name: replace(it, is_text=True) if isinstance(it, Cells) else it for name, it in columns.items()}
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
        return pd.Series(values.cast(pa.duration("us"), safe=False).to_numpy().copy())
    if (types.is_integer(kind) or types.is_decimal(kind)) and _largest(values) >= 10**15:
        return Cells(replaced(values.cast(pa.string()), r"\.0+$", ""))  # past what a float keeps
    if types.is_float32(kind) or types.is_decimal(kind):
        values = values.cast(pa.string()).cast(pa.float64())  # by way of text, 1.1 stays 1.1
    if types.is_integer(values.type) or types.is_floating(values.type):
        return pd.Series(natural_numbers(values.cast(pa.float64()).to_numpy()), copy=False)
    return Cells(values.cast(pa.string()))


def _largest(values: pa.ChunkedArray) -> int | Decimal:
    return max(abs(end or 0) for end in pc.min_max(values).as_py().values())
