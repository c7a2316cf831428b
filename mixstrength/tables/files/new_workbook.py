"""Write a new Excel workbook. Text is always written as text, never as a formula or a link."""

import datetime as dt
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import xlsxwriter

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import Grid, Strip, Unsaved, overlaid, refusal, text_of
from mixstrength.tables.files.shown import GENERAL, Stored

_MOST_ROWS = 1_048_576
_WIDTH, _WIDEST, _SAMPLE_ROWS = 16, 60, 200
_DATE_FORMATS = {dt.datetime: "yyyy-mm-dd hh:mm", dt.date: "yyyy-mm-dd", dt.time: "hh:mm", dt.timedelta: "[h]:mm"}
# By its number, a short date follows the reader's own locale.
_BUILT_IN_FORMATS = {"m/d/yy": 14, "m/d/yy h:mm": 22}


def workbook_of(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    """A report. Each sheet's first row is its header, and a cell that is None or NaN is empty."""
    book = _Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name, len(rows))
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.style(bold=True))
        for at, sample in enumerate(zip(*rows[:_SAMPLE_ROWS], strict=False)):
            sheet.set_column(at, at, min(max(len(text_of(cell)) for cell in sample) + 2, _WIDEST))
        book.write_rows(sheet, rows)
    return book.content()


def new_workbook(sheets: Sequence[tuple[Grid, Sequence[Strip]]]) -> bytes:
    """Each grid with its strips: values, formulas, number formats and merged cells."""
    book = _Workbook()
    shown = next((grid for grid, _ in sheets if not grid.hidden), None)
    for grid, strips in sheets:
        cells = overlaid(grid.cells if grid.stored is None else grid.stored, strips)
        sheet = book.add_sheet(grid.name or "Predictions", len(cells))
        sheet.set_column(0, max(cells.shape[1] - 1, 0), _WIDTH)
        sheet.merge += map(list, grid.merges)  # `merge_range` would write a blank for each cell, however many
        if grid.hidden:
            sheet.hide()
        elif grid is shown:
            sheet.activate()
        book.write_rows(sheet, (row.tolist() for row in cells))
    return book.content()


class _Workbook:
    def __init__(self) -> None:
        self._file = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True, "nan_inf_to_errors": True})
        self._book.calc_on_load = False  # the formulas' results are a spreadsheet's own, and 0 is not a placeholder
        self._names = set[str]()
        self.style = cache(lambda **properties: self._book.add_format(properties))

    def content(self) -> bytes:
        self._book.close()
        return self._file.getvalue()

    def add_sheet(self, name: str, rows: int) -> Any:
        """Excel allows fewer names than other programs do."""
        if rows > _MOST_ROWS:
            raise refusal(f"has more rows than the {_MOST_ROWS:,} of an Excel sheet: ask for CSV")
        name = re.sub(r"[][:*?/\\]", " ", name)[:31].strip("'") or "Sheet"
        name = f"{name[:24]} ({len(self._names) + 1})" if name.lower() in self._names else name
        self._names.add(name.lower())
        return self._book.add_worksheet(name)

    def write_rows(self, sheet: Any, rows: Iterable[Sequence[object]]) -> None:
        for row, cells in enumerate(rows):
            checkpoint()
            for at, cell in enumerate(cells):
                if type(cell) is float and cell == cell:
                    sheet.write_number(row, at, cell)
                elif cell is not None and cell != "" and cell == cell:
                    self._write(sheet, row, at, cell if isinstance(cell, Stored) else Stored(cell))

    def _write(self, sheet: Any, row: int, at: int, cell: Stored) -> None:
        value, code = cell.value, cell.number_format
        if isinstance(value, dt.date | dt.time | dt.timedelta):
            kind = dt.date if isinstance(value, dt.date) and _serial(value) % 1 == 0 else type(value)
            code = _DATE_FORMATS.get(kind, _DATE_FORMATS[dt.datetime]) if code == GENERAL else code
            value = _serial(value)
        style = None
        if code != GENERAL or cell.struck:
            style = self.style(num_format=_BUILT_IN_FORMATS.get(code, code), font_strikeout=cell.struck)
        if cell.formula:
            sheet.write_formula(row, at, cell.formula, style, "" if isinstance(value, Unsaved) else value)
        elif isinstance(value, bool | int | float):
            sheet.write(row, at, value, style)
        elif len(cell.runs) > 1:
            fonts = (self.style(font_script=run.script, font_strikeout=run.struck) for run in cell.runs)
            sheet.write_rich_string(
                row, at, *(part for font, run in zip(fonts, cell.runs, strict=True) for part in (font, run.text))
            )
        elif (text := text_of(value)).startswith("<r>"):  # XlsxWriter would take this for its own markup
            sheet.write_rich_string(row, at, "<", "r", text[2:])
        else:
            sheet.write_string(row, at, text, style)


def _serial(value: dt.date | dt.time | dt.timedelta) -> float:
    """Excel counts in days."""
    origin = dt.datetime(1899, 12, 30)
    if isinstance(value, dt.time):
        value = dt.datetime.combine(origin, value)
    if isinstance(value, dt.date):
        moment = value if isinstance(value, dt.datetime) else dt.datetime.combine(value, dt.time())
        value = moment.replace(tzinfo=None) - origin
    return value / dt.timedelta(days=1)
