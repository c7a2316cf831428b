"""Read a workbook of Excel 97–2003. xlrd gives its number formats, which calamine does not."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from mixstrength.tables.files.grid import Grid, Limits, blank
from mixstrength.tables.files.shown import GENERAL, shown


def read_xls(content: bytes, limits: Limits) -> Iterator[Grid]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    size = 0
    for sheet in book.sheets():
        filled = [(row, at, cell) for row, cells in enumerate(sheet.get_rows()) for at, cell in enumerate(cells)]
        filled = [entry for entry in filled if entry[2].value != ""]
        height, width = (max((entry[axis] + 1 for entry in filled), default=0) for axis in (0, 1))
        limits.check_cells(size := size + height * width)
        cells, formats = blank(height, width), {}
        for row, at, cell in filled:
            code = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or GENERAL
            value = _value(cell, book.datemode)
            cells[row, at] = shown(value, code)
            if code != GENERAL:
                formats[row, at] = value, code
        merges = [(top, left, bottom - 1, right - 1) for top, bottom, left, right in sheet.merged_cells]
        yield Grid(cells, sheet.name, merges, formats, bool(sheet.visibility))


def _value(cell: Any, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_DATE:
        return xlrd.xldate_as_datetime(cell.value, date_mode)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
