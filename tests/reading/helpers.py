import pandas as pd
import xlsxwriter

from engine.reading.files import read_again


def values(series):
    """Plain values, with None for missing and dates as text."""
    plain = series.astype(object).where(series.notna(), None).tolist()
    return [str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else value for value in plain]


def rows_of(table):
    return [list(row) for row in zip(*(values(series) for _, series in table.frame.items()), strict=True)]


def said(notes, *words):
    return any(all(word in note for word in words) for note in notes)


def workbook(path, **sheets):
    """Each sheet is a list of rows, or a function that fills it."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if callable(rows):
                rows(sheet)
            else:
                for place, row in enumerate(rows):
                    sheet.write_row(place, 0, row)
    return path


def otherwise(table, *words):
    """The table read again, with the choice that the doubt with these words offers."""
    (other,) = (other for doubt, other in table.other_readings.items() if said([doubt], *words))
    return read_again(table, table.options.choosing(other.option, other.value))
