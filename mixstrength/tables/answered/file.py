"""Give a table back as it came, with result columns added."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.fields import AGE, TEMPERATURE
from mixstrength.tables.files.formats import damage_refused
from mixstrength.tables.files.grid import Cells, Format, Grid, Strip, Values, as_cells, blank, objects, refusal, stacked
from mixstrength.tables.structure.blocks import Block
from mixstrength.tables.structure.source import Source
from mixstrength.tables.structure.table import Table
from mixstrength.tables.words.cells import read_numbers
from mixstrength.tables.words.kinds import MEASURES

RESULT_COLUMNS = ("predicted_strength_mpa", "lower_mpa", "upper_mpa", "warnings", "error")
ASSUMED = {name: f"assumed_{name}" for name in (AGE, TEMPERATURE)}
ADDED_COLUMNS = (*RESULT_COLUMNS, *ASSUMED.values())


@dataclass(frozen=True)
class PredictedFile:
    content: bytes
    media_type: str
    suffix: str
    row_count: int
    refused_count: int
    warning_counts: dict[str, int]  # by code
    notes: list[str]  # which columns were read as what, and what was left out
    first_errors: list[str]
    model_version: str


Added = Mapping[str, Values]  # one table's results, by column


def kept_columns(headers: Sequence[str]) -> dict[int, str]:
    """Earlier results give way to new ones. A user's own column that happens to share a name is kept apart."""
    names = [header.strip().lower() for header in headers]
    fed_back = RESULT_COLUMNS[0] in names
    return {
        number: f"{header} (input)" if name in ADDED_COLUMNS else header
        for number, (header, name) in enumerate(zip(headers, names, strict=True))
        if not (fed_back and name in ADDED_COLUMNS)
    }


def written(source: Source, results: Sequence[Added], output: Format, mark: str | None) -> bytes:
    """`results` line up with the source's tables. `mark` is the input's decimal mark, where it showed one."""
    if output == "arrow":
        from mixstrength.tables.files.arrow import write_arrow

        return write_arrow(*_plain(source, results, mark), stream=source.dialect.stream)
    sheets = _sheets(source, results, output, mark) if source.grids else [(_as_grid(source, results, output), [])]
    if output != "xlsx":
        from mixstrength.tables.files.delimited import write_delimited

        # Excel separates with semicolons where the comma is the decimal mark.
        from_text = source.dialect.format in ("csv", "tsv")
        mark = (mark or ("," if source.dialect.separator == ";" else ".")) if from_text else "."
        return write_delimited(
            [each for each in sheets if each[1] or len(sheets) == 1], source.dialect, mark, tabs=output == "tsv"
        )
    with damage_refused():  # in a part that reading had no need of
        return _workbook(source, sheets)


def _workbook(source: Source, sheets: Sequence[tuple[Grid, Sequence[Strip]]]) -> bytes:
    """The user's own .xlsx, or else a new one. What it could not keep joins the notes."""
    if any(grid.markup for grid, _ in sheets):
        from mixstrength.tables.files.xlsx_patching import with_cells

        content, had_macros = with_cells(source.content, sheets)
        source.account.remarks += ["Warning: the macros were left out, since an .xlsx cannot hold them."] * had_macros
        return content
    from mixstrength.tables.files.new_workbook import new_workbook

    stored = (cell for grid, _ in sheets if grid.stored is not None for cell in grid.stored.flat if cell != "")
    if count := sum(cell.formula == "" for cell in stored):
        source.account.remarks.append(
            f"Warning: formulas with a defined name, an array or a link came back as their values ({count:,} of them). "
            "To keep them, save the workbook as .xlsx first."
        )
    return new_workbook(sheets)


def _sheets(
    source: Source, results: Sequence[Added], output: Format, mark: str | None
) -> list[tuple[Grid, list[Strip]]]:
    strips: dict[int, list[Strip]] = defaultdict(list)
    free: dict[int, int] = defaultdict(int)  # a sheet's blocks all have their results in the same columns
    for block in (block for table in source.tables for block in table.blocks):
        free[id(block.grid)] = max(free[id(block.grid)], _width(block))
    for table, added in zip(source.tables, results, strict=True):
        start = 0
        if output == "xlsx" and source.dialect.format != "xlsx":
            _type_numbers(table, mark)
        for block in table.blocks:
            rows = slice(start, start := start + len(block.rows))
            own = {name: as_cells(values[rows]) for name, values in added.items()}
            strips[id(block.grid)] += _strips(block, own, free[id(block.grid)])
    return [(grid, strips[id(grid)]) for grid in source.grids]


def _width(block: Block) -> int:
    """Up to the last column in which the block has a cell, filled or merged."""
    top, end = block.header.top, int(block.rows.max(initial=block.header.end - 1)) + 1
    cells = block.grid.cells.T if block.transposed else block.grid.cells
    width = int(np.flatnonzero((cells[top:end] != "").any(axis=0)).max(initial=-1)) + 1
    merges = [
        (span[1], span[3], span[2]) if block.transposed else (span[0], span[2], span[3]) for span in block.grid.merges
    ]
    return max(
        [width, *(right + 1 for high, low, right in merges if high < end and low >= top and right < width + 100)]
    )


def _strips(block: Block, added: Mapping[str, Cells], free: int) -> Iterator[Strip]:
    """Each result goes where an earlier one stood, or else in the next `free` column."""
    header = block.header
    names = [heading.name for heading in header.headings]
    kept = kept_columns(names)
    earlier = {name.strip().lower(): at for at, name in enumerate(names) if at not in kept}

    def strip(at: int, rows: Sequence[int] | Cells, values: Cells) -> Strip:
        return Strip(at, np.array(rows), values) if block.transposed else Strip(np.array(rows), at, values)

    named = [header.row] if header.end else []  # a table whose columns were given by place has no header
    for at, name in kept.items():
        if name != names[at]:
            yield strip(at, named, objects([name]))
    for name in (name for name in ADDED_COLUMNS if name in added or name in earlier):
        at, free = (earlier[name], free) if name in earlier else (free, free + 1)
        values = added.get(name, blank(len(block.rows)))
        yield strip(at, np.append(named, block.rows).astype(np.intp), np.append(objects([name] * len(named)), values))


def _typed(cells: Cells, mark: str | None) -> Cells:
    """Text that is a plain number, as a number."""
    numbers = read_numbers(cells, mark, (0.0, 1e9))
    plain = ~np.isnan(numbers.values) & ~np.any([*numbers.units.values(), np.zeros(len(cells), bool)], axis=0)
    # 1.040 may be a thousand and forty, which is for its column's meaning to say.
    plain[plain] = [
        not (type(cell) is str and ("*" in cell or (cell[-4:-3] in (".", ",") and cell[-4] != mark)))
        for cell in cells[plain].tolist()
    ]
    return np.where(plain, numbers.values.astype(object), cells)


def _type_numbers(table: Table, mark: str | None) -> None:
    """In a workbook made from text, only the columns that are read become numbers, so that ids keep their zeros."""
    for block in table.blocks:
        cells = block.grid.cells.T if block.transposed else block.grid.cells
        for at, heading in enumerate(block.header.headings):
            if heading.meaning.kind in MEASURES:
                cells[block.rows, at] = _typed(cells[block.rows, at], mark)


def _plain(source: Source, results: Sequence[Added], mark: str | None) -> tuple[list[str], list[object]]:
    """One table, of the records alone."""
    if not source.grids:
        kept = kept_columns([column.header for column in source.tables[0].columns])
        return [*kept.values(), *results[0]], [*(source.typed[at] for at in kept), *results[0].values()]
    columns: dict[tuple[str, str], Cells] = {}
    total, start = sum(map(len, source.tables)), 0
    for table, added in zip(source.tables, results, strict=True):
        rows = slice(start, start := start + len(table))
        for at, header in kept_columns([column.header for column in table.columns]).items():
            column = table.columns[at]
            if header or (column.cells != "").any():
                cells = _typed(column.cells, mark) if column.kind in MEASURES else column.cells
                columns.setdefault((header or column.key, column.key), blank(total))[rows] = cells
        if len(results) == 1:
            return [*(header for header, _ in columns), *added], [*columns.values(), *added.values()]
        for name, values in added.items():
            columns.setdefault((name, ""), blank(total))[rows] = as_cells(values)
    order = sorted(columns, key=lambda key: not key[1])
    return [header for header, _ in order], [columns[key] for key in order]


def _as_grid(source: Source, results: Sequence[Added], output: Format) -> Grid:
    table, added = source.tables[0], results[0]
    kept = kept_columns([column.header for column in table.columns])
    columns = [each if each.dtype == object else as_cells(each) for each in (table.columns[at].cells for at in kept)]
    if output != "xlsx" and any(
        isinstance(cell, list | dict | bytes) for each in columns for cell in each[each != ""][:1]
    ):
        raise refusal("has a column of lists or bytes, which CSV cannot hold: ask for Arrow")
    body = np.array([*columns, *map(as_cells, added.values())]).T
    return Grid(stacked([objects([*kept.values(), *added])[None], body]))
