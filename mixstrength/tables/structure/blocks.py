"""Bring a grid down to plain blocks, each with a header and a row for each mix. Every other row is accounted for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.tables.account import LeftOut
from mixstrength.tables.files.grid import Cells, Grid, Span, chunks, objects, refusal, text_of, texts_of
from mixstrength.tables.structure.headers import (
    HEAD_ROWS,
    LEAST_KNOWN,
    MOST_ROWS_ABOVE,
    MOST_ROWS_BELOW,
    Header,
    Heading,
    header_at,
    is_text,
    known,
    where_names_stand,
)
from mixstrength.tables.words.cells import is_number, read_numbers, saying
from mixstrength.tables.words.given_columns import Answers
from mixstrength.tables.words.kinds import IDENTIFIERS, MEASURES, PROPORTIONS, Kind, is_register
from mixstrength.tables.words.tokens import Tokens
from mixstrength.tables.words.units import unit_named

_MOST_BLOCKS, _MOST_SUMMARIES = 2_000, 100
_NOT_CARRIED_DOWN = (Kind.STRENGTH, Kind.DESCRIPTION, Kind.UNKNOWN)


@dataclass(frozen=True)
class Block:
    """`cells` holds the records, with merged cells filled in. In a transposed block, `rows` are the grid's columns."""

    grid: Grid
    transposed: bool
    header: Header
    rows: Ints
    cells: Cells
    continued: Bools  # the record shares its mix with the one above, rather than stating it again
    titles: Sequence[tuple[int, str]]  # the text around the records, each with the row from which it may hold
    left_out: Sequence[LeftOut] = ()
    score: int = 0  # how many inputs and results the header names

    @property
    def lines(self) -> Ints:
        return self.rows + 1 if self.transposed else self.grid.lines(self.rows)


def blocks_in(grid: Grid, answers: Answers) -> list[Block]:
    """No block where no row of the grid could be a header."""
    cells, merges = grid.cells, grid.merges
    row, score, transposed = where_names_stand(cells, answers)
    if transposed:
        cells, merges = cells.T, [(left, top, right, bottom) for top, left, bottom, right in merges]
    if row is not None:
        first = header_at(cells, row, 0, merges, answers)
    elif answers.by_place:
        first = Header(tuple(Heading("", "", answers.meaning("", number=at)) for at in range(cells.shape[1])), 0, -1, 0)
    else:
        return []
    sheet = _Sheet(grid, cells, merges, transposed, answers)
    first = sheet.with_later_units(first) if transposed else first
    headers = [first, *sheet.further_headers(first)]
    blocks, titles = [], [(0, grid.name or "")]
    above = sheet.titles(0, first.top, titles)
    for header, end in zip(headers, [*(header.top for header in headers[1:]), len(cells)], strict=True):
        block = sheet.block(header, end, titles, above, score)
        # What follows a block's last record may be the next one's title.
        last = block.rows[-1] if len(block.rows) else header.end
        titles, above = [*titles[:1], *block.titles[-20:]], []
        if end < len(cells):
            block = replace(block, titles=[title for title in block.titles if title[0] <= last])
        blocks.append(block)
    return blocks


def _initials(cells: Cells, grid: Grid) -> Cells:
    """Each cell's first character. Spelling out a workbook's numbers is slow, and any digit will do for them."""
    if grid.widths is None:
        shortened = ("0" if type(cell) is float and cell >= 0 else cell for cell in cells.ravel().tolist())
        cells = objects(shortened, cells.size).reshape(cells.shape)
    return cells.astype("U1")


class _Sheet:
    def __init__(self, grid: Grid, cells: Cells, merges: Sequence[Span], transposed: bool, answers: Answers) -> None:
        self.grid, self.cells, self.transposed, self.answers = grid, cells, transposed, answers
        self.merges = np.array(sorted(merges), np.intp).reshape(-1, 4)
        self.filled = cells != ""
        self.initials = initials = np.concatenate([_initials(cells[rows], grid) for rows in chunks(*cells.shape)])
        self.numeric = np.strings.isdecimal(initials) | (initials == ".")
        for row, at in np.argwhere(np.strings.isspace(initials)).tolist():
            text = cells[row, at].strip()
            self.filled[row, at], self.numeric[row, at] = bool(text), text[:1].isdecimal()

    def text(self, row: int) -> str:
        return " ".join(texts_of(self.cells[row, self.filled[row]]))

    def left_out(self, row: int, reason: str, may_be_result: bool = False) -> LeftOut:
        line = row + 1 if self.transposed else int(self.grid.lines(np.array(row)))
        return LeftOut(line, self.grid.name, None, self.text(row)[:200], reason, may_be_result)

    def titles(self, start: int, end: int, titles: list[tuple[int, str]]) -> list[LeftOut]:
        rows = [row for row in range(start, end) if any(map(str.isalnum, self.text(row)))]
        titles += [(0, self.text(row)) for row in rows]
        return [self.left_out(row, "stands above the header", sum(map(is_number, self.cells[row])) > 4) for row in rows]

    def with_later_units(self, header: Header) -> Header:
        """In a list of materials, the units often follow the amounts."""
        for row in range(header.end, min(header.end + HEAD_ROWS, len(self.cells))):
            named = [unit_named(text[:40]) for text in texts_of(self.cells[row])]
            if sum(map(bool, named)) > LEAST_KNOWN and not self.numeric[row].any():
                self.filled[row] = False
                headings = (
                    replace(each, meaning=replace(each.meaning, unit=each.meaning.unit or unit))
                    for each, unit in zip(header.headings, named, strict=True)
                )
                return replace(header, headings=tuple(headings))
        return header

    def further_headers(self, first: Header) -> Iterator[Header]:
        """Rows below the first header that name inputs again, where it has numbers."""
        register = is_register(first.kinds)
        anchors = first.places(MEASURES if register else PROPORTIONS) or list(range(self.cells.shape[1]))
        wordy = 2 * self.numeric[:, anchors].sum(axis=1) <= len(anchors)
        if register:  # its other headers begin with digits, as `7 day` does
            anchors, rows = first.places(IDENTIFIERS), np.arange(len(self.cells))
        else:
            rows = np.flatnonzero(wordy & ((self.filled & ~self.numeric).sum(axis=1) > 2))
        names = objects(first.headings[at].name or None for at in anchors)
        may_head = (self.cells[rows[:, None], anchors] == names).any(axis=1)
        if not register:
            may_head |= saying(self.cells[rows].ravel(), _may_name_a_mix).reshape(-1, self.cells.shape[1]).any(axis=1)
        floor, count = first.end, 0
        for row in rows[may_head].tolist():
            if count > _MOST_BLOCKS:
                raise refusal(f"has more than {_MOST_BLOCKS:,} headers: split it")
            texts = texts_of(self.cells[row])
            if row >= floor and is_text(texts) and (register or known(texts, self.answers) > LEAST_KNOWN):
                top = max(row - MOST_ROWS_ABOVE, floor)
                floor = top + int(np.flatnonzero(~wordy[top:row]).max(initial=-1)) + 1  # below the last record
                merges = self._merges_in(top, row + MOST_ROWS_BELOW + 1)
                header = header_at(self.cells, row, floor, merges, self.answers)
                floor, count = header.end, count + 1
                yield header

    def _merges_in(self, start: int, end: int) -> list[Span]:
        return list(map(tuple, self.merges[slice(*np.searchsorted(self.merges[:, 0], [start, end]))].tolist()))

    def block(self, header: Header, end: int, titles: list[tuple[int, str]], above: list[LeftOut], score: int) -> Block:
        checkpoint()
        body = slice(header.end, end)
        cells, filled, numeric = self.cells[body], self.filled[body], self.numeric[body]
        mix, measures = header.places(PROPORTIONS), header.places(MEASURES)
        labels = header.places(IDENTIFIERS - {Kind.CAST})
        if register := is_register(header.kinds):
            mix, labels = header.places(IDENTIFIERS), []  # these stand for the weights
        elif len(mix) <= LEAST_KNOWN:  # nothing is known yet, and the question needs values to show
            mix = measures = list(range(cells.shape[1]))
        own_mix = filled[:, mix].any(axis=1)
        written = filled.any(axis=1)
        if spans := [span for span in self._merges_in(header.end, end) if span[2] > span[0]]:
            cells, filled, numeric = cells.copy(), filled.copy(), numeric.copy()
            for top, left, bottom, _ in spans:
                if left < cells.shape[1] and header.headings[left].meaning.kind is not Kind.STRENGTH:
                    for table in (cells, filled, numeric):
                        table[top - header.end : bottom - header.end + 1, left] = table[top - header.end, left]

        is_record = own_mix & numeric[:, measures].any(axis=1) if register else numeric[:, mix].sum(axis=1) > 2
        is_record = (is_record if measures else own_mix) & written
        sparse = np.flatnonzero(written & ~is_record)
        summaries = _summaries(cells, filled & ~numeric, header, mix, measures, own_mix, ~(is_record & own_mix))
        reasons = dict.fromkeys(np.flatnonzero(summaries).tolist(), "sums up the others")
        titles, results = list(titles), header.places((Kind.AGE, Kind.TESTED, Kind.STRENGTH))
        # Text that fills the places of a record's numbers is a bad record. Less of it is a note.
        crowded = (filled[:, measures].sum(axis=1) >= max(0.6 * len(measures), 3)) & (own_mix | (not register))
        is_record |= (surely := crowded & np.strings.isalnum(self.initials[body][:, measures]).any(axis=1))
        for row in sparse[~(summaries | surely)[sparse]].tolist():
            text = self.text(row + header.end)
            if not any(map(str.isalnum, text)):
                continue  # a ruled line
            follows = bool(row and is_record[row - 1])
            is_named = filled[row, : mix[0] + 1].any() and _is_id(cells[row], alone=filled[row].sum() == 1)
            is_record[row] = crowded[row] or (follows and is_named) or _is_record(cells[row], mix, results, labels)
            if register and not is_record[row]:  # one whose results are still to come
                is_record[row] = filled[row, mix].sum() > 1 and numeric[row, mix].any()
            is_record[row] &= own_mix[row] or follows or not register
            if not is_record[row]:
                reasons[row] = "holds no mix"
            if not is_record[row] or filled[row].sum() == 2:  # such as `Age, 7`
                titles.append((row + header.end, text))
        rows = np.flatnonzero(is_record & ~summaries)
        has_mix = filled[:, mix].any(axis=1)[rows]
        continued = has_mix & ~own_mix[rows]
        if not has_mix.all():
            cells = cells[rows]
            continued |= _carry_down(cells, header, ~has_mix, np.cumsum(~(is_record | summaries))[rows])
        elif len(rows) < len(cells):
            cells = cells[rows]
        left_out = [*above, *(self.left_out(row + header.end, reasons[row]) for row in sorted(reasons))]
        return Block(self.grid, self.transposed, header, rows + header.end, cells, continued, titles, left_out, score)


def _may_name_a_mix(tokens: Tokens) -> bool:
    return tokens.has("water water_binder fine_aggregate coarse_aggregate") or tokens.at(0).text in ("w", "fa")


def _is_id(row: Cells, *, alone: bool) -> bool:
    """Whether a row begins with an id, as `061, cancelled` does."""
    first = next(text for text in map(str.strip, texts_of(row)) if text)
    return first.replace("-", "").replace("_", "").isalnum() and (alone or any(map(str.isdecimal, first)))


def _is_statistic(tokens: Tokens) -> bool:
    """`Average`, `Monthly total (MPa)`, `Mean of March`."""
    ends = [at for at, each in enumerate(tokens) if each.text == "(" or each.means("filler")]
    words = Tokens(tokens[: min(ends, default=None)]).without("mark running mix batch strength value")
    return bool(words) and words.only("average total statistic")


def _is_record(row: Cells, mix: list[int], results: list[int], labels: list[int]) -> bool:
    """A row with few numbers where a mix belongs. `Curing:, 10` and `Signed:, Lee, 3.5.2026` are not records."""
    if any(text_of(cell).rstrip().endswith(":") for cell in row):
        return False
    continues = any(row[results]) and not any(row[[*mix, *labels]])
    return continues or any(is_number(row[at]) for at in (*mix, *results))


def _summaries(
    cells: Cells, wordy: Bools, header: Header, mix: list[int], measures: list[int], own_mix: Bools, partial: Bools
) -> Bools:
    """Rows of totals, averages and the like. A word such as `Average` among a mix's own remarks makes none."""
    is_summary = np.zeros(len(cells), bool)
    wordy = wordy & (partial[:, None] | (np.arange(cells.shape[1]) <= mix[0]))
    for at in np.flatnonzero(wordy.any(axis=0)).tolist():
        heading, rows = header.headings[at], np.flatnonzero(wordy[:, at])
        if not len(named := rows[saying(cells[rows, at], _is_statistic)]):
            continue
        # In a row that has only an age and its results, such a word may still be a remark.
        aged = (cells[named][:, header.places((Kind.AGE, Kind.TESTED))] != "").any(axis=1)
        is_remark = aged & ~own_mix[named] & (heading.meaning.kind is Kind.DESCRIPTION)
        is_summary[named[partial[named] & ~is_remark]] = True
        named = named[~is_remark]
        named = named[~is_summary[named] & ~(cells[named, :at] != "").any(axis=1)]
        if heading.meaning.kind is Kind.CAST:
            is_summary[named] = True
        elif not heading.name or heading.meaning.kind in IDENTIFIERS | MEASURES:
            is_summary[named[saying(cells[named, at], lambda tokens: tokens.has("average total"))]] = True
        # A whole mix may well be called CV or Max, or be of Average workability.
        if measures and 0 < len(unsure := named[~is_summary[named]]) <= _MOST_SUMMARIES:
            values = np.array([read_numbers(cells[:, each], None, (10, 1e9)).values for each in measures])
            for row in unsure.tolist():
                ends = np.flatnonzero(is_summary[: max(row - 8, 0)])
                starts = {0, int(ends[-1]) if len(ends) else 0}
                is_summary[row] = any(
                    _sums_up(values[:, at:row][:, ~is_summary[at:row]], values[:, row]) for at in starts
                )
    return is_summary


@np.errstate(over="ignore")
def _sums_up(above: Floats, row: Floats) -> bool:
    """Whether the row is a statistic of those above it, or like none of them in size."""
    stated = ~np.isnan(row) & ~np.isnan(above).all(axis=1)
    above, row = above[stated], row[stated]
    if not above.size:
        return False
    least, most = np.nanmin(above, axis=1), np.nanmax(above, axis=1)
    if not 0.5 * least.sum() < row.sum() < 1.8 * most.sum():
        return True
    usual = (least, most, np.nanmean(above, axis=1), np.nanmedian(above, axis=1))
    return bool((most > least).any()) and any(np.allclose(each, row, 0.002, 0.5) for each in usual)


def _carry_down(cells: Cells, header: Header, bare: Bools, runs: Ints) -> Bools:
    """Give a row of results with no mix at all the mix above it, as a merged cell looks once it is saved as text."""
    above = np.maximum.accumulate(np.where(bare, 0, np.arange(len(cells))))
    bare &= ~bare[above] & (runs == runs[above])
    for at in header.places((Kind.LABEL,))[:1] + header.places((Kind.MIX_CODE,)):
        bare &= (cells[:, at] == "") | (cells[:, at] == cells[above, at])
    if bare.sum() == 1 and not any(cells[-1, header.places((Kind.AGE, Kind.TESTED))]):
        bare[-1] = False  # a lone row of numbers below the table may be their average
    for at, heading in enumerate(header.headings):
        if heading.meaning.kind not in _NOT_CARRIED_DOWN:
            stated = np.maximum.accumulate(np.where(bare & (cells[:, at] == ""), 0, np.arange(len(cells))))
            cells[:, at] = cells[stated, at]
    return bare
