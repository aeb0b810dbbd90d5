"""How large an input may be. A full Excel sheet of 50 columns has 52 million cells."""

from engine.base.errors import CoppiceError

GIGABYTE = 10**9
MOST_FILE_BYTES = 4 * GIGABYTE
MOST_UNPACKED_BYTES = 12 * GIGABYTE
MOST_MARKUP_BYTES = GIGABYTE // 5
"""A web page or XML takes about ten times its size in memory."""
MOST_CELLS = 200_000_000
MOST_COLUMNS = 20_000
MOST_PACKING = 300
"""How many times its own size a workbook may unpack to, once that is more than `ALWAYS_UNPACKED_BYTES`."""
ALWAYS_UNPACKED_BYTES = GIGABYTE // 5
_MOST_SPARSE_CELLS = 20_000_000


def check_file_size(size: int) -> None:
    if size > MOST_FILE_BYTES:
        raise CoppiceError(f"it is {size / GIGABYTE:,.1f} GB, and the limit is {MOST_FILE_BYTES // GIGABYTE} GB")


def check_markup_size(size: int) -> None:
    if size > MOST_MARKUP_BYTES:
        limit = f"the limit for a web page or XML is {MOST_MARKUP_BYTES // 10**6} MB"
        raise CoppiceError(f"it is {size // 10**6:,} MB, and {limit}; save it as .xlsx or CSV")


def check_unpacked_size(size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        limit = MOST_UNPACKED_BYTES // GIGABYTE
        raise CoppiceError(f"it unpacks to {size / GIGABYTE:,.1f} GB, and the limit is {limit} GB")


def check_packing(packed: int, unpacked: int) -> None:
    check_unpacked_size(unpacked)
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MOST_PACKING * packed):
        raise CoppiceError(f"it unpacks to {unpacked // packed:,} times its size, and the limit is {MOST_PACKING}")


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_columns > MOST_COLUMNS:
        raise CoppiceError(f"it has {n_columns:,} columns, and the limit is {MOST_COLUMNS:,}")
    if n_rows * n_columns > MOST_CELLS:
        raise CoppiceError(f"it has {n_rows:,} rows of {n_columns:,} cells, and the limit is {MOST_CELLS:,} cells")


def check_spread(n_cells: int, n_filled: int, sheet: str, corner: str) -> None:
    """A stray cell far from the table makes a sheet of almost nothing but gaps."""
    if n_cells > _MOST_SPARSE_CELLS and n_filled * 200 < n_cells:
        raise CoppiceError(
            f'sheet "{sheet}" is nearly empty but reaches to {corner}; delete the cells far from the table'
        )
