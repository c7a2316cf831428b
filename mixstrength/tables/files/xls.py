"""Read a workbook of Excel 97–2003. xlrd gives its number formats and fonts, which calamine does not."""

import datetime as dt
import io
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from mixstrength.cancellation import checkpoint
from mixstrength.tables.files.grid import Grid, Limits
from mixstrength.tables.files.shown import GENERAL, Run, Stored, extent_of, grid_of, marked
from mixstrength.tables.files.xls_formulas import formulas_of

_LONGEST_DURATION_DAYS = 3660  # no test was made in the calendar's first ten years


def read_xls(content: bytes, limits: Limits) -> Iterator[Grid]:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    size = 0
    for sheet in book.sheets():
        formulas, filled = formulas_of(book, sheet.number), []
        for row, cells in enumerate(sheet.get_rows()):
            checkpoint()
            filled += [
                ((row, at, row, at), _stored(book, cell, sheet.rich_text_runlist_map.get((row, at)), formula))
                for at, cell in enumerate(cells)
                if (formula := formulas.get((row, at))) or cell.value != ""
            ]
        limits.check_cells(size := size + math.prod(extent_of(filled)))
        merges = [(top, left, bottom - 1, right - 1) for top, bottom, left, right in sheet.merged_cells]
        yield grid_of(sheet.name, filled, merges, hidden=bool(sheet.visibility))


def _stored(book: Any, cell: Any, font_changes: list[tuple[int, int]] | None, formula: str | None) -> Stored:
    style, runs = book.xf_list[cell.xf_index], []
    for (start, number), (end, _) in pairwise(
        [(0, style.font_index), *font_changes, (None, 0)] if font_changes else ()
    ):
        font = book.font_list[number]
        runs.append(Run(cell.value[start:end], font.escapement, bool(font.struck_out)))
    code = book.format_map[style.format_key].format_str or GENERAL
    struck = bool(book.font_list[style.font_index].struck_out)
    return Stored(_value(cell, code, book.datemode), code, struck, marked(runs), formula)


def _value(cell: Any, code: str, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_DATE:
        if cell.value > _LONGEST_DURATION_DAYS:
            return xlrd.xldate_as_datetime(cell.value, date_mode)
        duration = dt.timedelta(milliseconds=round(cell.value * 86_400_000))
        is_time_of_day = 0 <= cell.value < 1 and "[h" not in code.lower()
        return (dt.datetime.min + duration).time() if is_time_of_day else duration
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
