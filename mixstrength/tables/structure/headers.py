"""Find a grid's header, and bring one of several rows down to a name and a group for each column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mixstrength.tables.files.grid import MOST_COLUMNS, Cells, Span, texts_of
from mixstrength.tables.words.cells import is_number
from mixstrength.tables.words.given_columns import Answers
from mixstrength.tables.words.units import plain, split_unit, unit_named
from mixstrength.tables.words.vocabulary import MEASURES, PROPORTIONS, Kind, Meaning, What

HEAD_ROWS = 60  # how far down a header is looked for
LEAST_KNOWN = 2
_SURELY_KNOWN = 4
MOST_ROWS_ABOVE, MOST_ROWS_BELOW = 2, 3
_NO_UNIT = r"[(\[]?[-–—1]?[)\]]?|(?i:units?)"


@dataclass(frozen=True)
class Heading:
    name: str
    group: str
    meaning: Meaning


@dataclass(frozen=True)
class Header:
    """`row` holds most of the names, and the rows from `top` up to `end` the rest."""

    headings: tuple[Heading, ...]
    top: int
    row: int
    end: int


def kinds_named(row: Sequence[str], answers: Answers) -> set[What]:
    """The inputs and results that these texts name."""
    named = (cell for cell in row[:MOST_COLUMNS] if re.search(r"[^\W\d]", cell) and not _is_amount(cell))
    return {answers.meaning(cell).kind for cell in named} & MEASURES


def known(row: Sequence[str], answers: Answers) -> int:
    return len(kinds_named(row, answers))


def _is_amount(cell: str) -> bool:
    return cell[0].isdigit() and is_number(cell) and not re.search(r"(?i)\d\W*(?:d|h|w)", cell)


def header_row(cells: Cells, answers: Answers) -> tuple[int | None, int]:
    """The first row that names the inputs, and how many it names. Failing that, the last text above numbers."""
    rows, counts = [], []
    for row in cells[:HEAD_ROWS]:
        rows.append(texts := [text.strip() for text in texts_of(row[:MOST_COLUMNS])])
        counts.append(known(texts, answers) if is_text(texts) else 0)
        if max(counts) >= _SURELY_KNOWN and sum(map(is_number, texts)) > 2 and not counts[-1]:
            break
    if (most := max(counts, default=0)) >= LEAST_KNOWN:
        first = next(at for at, count in enumerate(counts) if count >= min(most, _SURELY_KNOWN))
        return max(range(first, min(first + 2, len(counts))), key=counts.__getitem__), most
    first = next((at for at, row in enumerate(rows) if sum(map(is_number, row)) > 2 and not is_text(row)), 0)
    above = [at for at in range(max(first - MOST_ROWS_BELOW, 0), first) if is_text(rows[at])]
    named = {at: len({cell for cell in rows[at] if cell and not unit_named(cell)}) for at in reversed(above)}
    return (max(named, key=named.__getitem__) if max(named.values(), default=0) > 2 else None), 0


def is_text(row: Sequence[str]) -> bool:
    """Numbers among a header's names are ages, or count specimens."""
    numbers = [cell for cell in row if cell and cell[0].isdigit() and _is_amount(cell)]
    return len(numbers) < sum(map(bool, row)) - len(numbers) or all(re.fullmatch(r"\d\d?|180|365", n) for n in numbers)


def names_with_units(row: Sequence[str]) -> int:
    return sum(bool(re.search(r"[^\W\d] *[(\[].+[)\]]", cell) or split_unit(plain(cell[:80]))[1]) for cell in row)


def header_at(cells: Cells, row: int, floor: int, merges: Sequence[Span], answers: Answers) -> Header:
    """The header whose names are in `row`. It reaches no higher than `floor`."""
    near = range(max(row - MOST_ROWS_ABOVE, 0), min(row + MOST_ROWS_BELOW + 1, len(cells)))
    texts = {at: [text.strip() for text in texts_of(cells[at])] for at in near}
    names = texts[row]
    kinds = [answers.meaning(name, number=at).kind for at, name in enumerate(names)]
    first = next((at for at, name in enumerate(names) if name), 0)
    top, end = row, row + 1
    while top > max(floor, row - MOST_ROWS_ABOVE) and _stands_over(texts[top - 1], names, first):
        top -= 1
    while end in texts and _continues(texts[end], kinds, answers):
        end += 1

    stack = _run_on([texts[at] for at in range(top, end)], top, row, merges)
    headings = [_heading([line[at] for line in stack], row - top, at, answers) for at in range(len(names))]
    return Header(tuple(_numbered_ages(headings, answers)), top, row, end)


def _run_on(lines: Sequence[Sequence[str]], top: int, main: int, merges: Sequence[Span]) -> list[list[str]]:
    """The header's rows, with each text in all the columns that it covers: as merged, or as that looks in CSV."""
    spans = [span for span in merges if span[0] < top + len(lines) and span[2] >= top]
    stack = [list(line) for line in lines]
    for level, line in enumerate(stack):
        across = [(left, min(right + 1, len(line))) for high, left, _, right in spans if high == top + level]
        merged = {at for left, end in across for at in range(left + 1, end)}
        ends = {end for left, end in across if end > left + 1}
        is_row_of_units = top + level < main and sum(map(bool, line)) > 2
        for at in (at for at in range(1, len(line)) if not line[at]):
            has_names_below = any(below[at] and below[at - 1] for below in lines[level + 1 :])
            stops = at in ends or any(above[at] for above in lines[:level]) or _under_one(spans, top + level, at)
            if at in merged or (has_names_below and not stops and not (is_row_of_units and unit_named(line[at - 1]))):
                line[at] = line[at - 1]
    return stack


def _under_one(spans: Sequence[Span], row: int, at: int) -> bool:
    """Whether this cell, or the one before it, is part of a cell that is merged downwards."""
    return any(top <= row <= bottom and top < bottom and left in (at - 1, at) for top, left, bottom, _ in spans)


def _stands_over(line: Sequence[str], names: Sequence[str], first: int) -> bool:
    """Groups, units or names of their own, rather than a title or a line such as `Age:, 56`."""
    places = [at for at, cell in enumerate(line) if cell]
    if not places or any(line[at].endswith(":") or re.fullmatch(r"[\d.,/: -]{3,}|\d\d?", line[at]) for at in places):
        return False
    return any(at > first or not names[at] for at in places if at >= first - 1) and (
        len(places) > 1 or places[0] > first
    )


def _continues(line: Sequence[str], kinds: Sequence[object], answers: Answers) -> bool:
    """A row of units, or of the ages or specimens under a strength."""
    proportions = [cell for cell, kind in zip(line, kinds, strict=True) if kind in PROPORTIONS]
    cells = [cell for cell in line if cell]
    if not cells or any(cell != "1" and is_number(cell) for cell in proportions):
        return False
    if sum(kind in MEASURES for kind in kinds) < LEAST_KNOWN:
        return not any(map(is_number, cells)) and (any(map(unit_named, cells)) or len(set(cells)) < len(cells))
    units = (unit_named(cell) for cell, kind in zip(line, kinds, strict=True) if kind is not Kind.LABEL)  # not mix C
    if any(units) or all(re.fullmatch(r"[(\[].*[)\]]|[-–—]", cell) for cell in cells):
        return True
    return known(cells, answers) > 1 or (not any(proportions) and len(cells) > 1 and _lies_under(line, kinds))


def _lies_under(line: Sequence[str], kinds: Sequence[object]) -> bool:
    """Whether every cell stands under a strength, or under a name that may run on over it."""
    places = [at for at, cell in enumerate(line) if cell]
    over = (Kind.STRENGTH, Kind.UNKNOWN, Kind.DESCRIPTION)
    numbers = [line[at] for at in places if re.fullmatch(r"[\d.,]+", line[at])]
    return all(kinds[at] in over for at in places) and all(number.isdigit() for number in numbers)


def _heading(parts: Sequence[str], main: int, number: int, answers: Answers) -> Heading:
    """The lowest words are the name, with any unit or number under them. All that stands above is the group."""
    is_ratio = answers.meaning(parts[main]).kind in PROPORTIONS  # whose unit may be written 1
    parts = [
        part for part in dict.fromkeys(parts) if not re.fullmatch(_NO_UNIT, part) or (part == "1" and not is_ratio)
    ]
    lettered = len(parts) > 1 and len(parts[-1]) == 1 and answers.meaning(" ".join(parts[:-1])).kind is Kind.STRENGTH
    if lettered:  # specimen C, not °C
        parts[-2:] = [" ".join(parts[-2:])]
    words = [
        at
        for at, part in enumerate(parts)
        if not (unit_named(part) or part.isdigit() or part[0] + part[-1] in ("()", "[]"))
    ]
    start = words[-1] if words else 0
    name = " ".join(
        [
            *parts[start : start + 1],
            *(f"({part.strip('()[]')})" if unit_named(part) else part for part in parts[start + 1 :]),
        ]
    )
    group = " ".join(parts[:start])
    return Heading(name, group, answers.meaning(name, group, number))


def _numbered_ages(headings: list[Heading], answers: Answers) -> list[Heading]:
    """Under one strength, 1, 2, 3 count specimens, while 1, 3, 7 are ages."""
    split = [re.fullmatch(r"(.+) (\d{1,3})", heading.name) for heading in headings]
    for at, found in enumerate(split):
        if found and not headings[at].meaning.stated and (whole := answers.meaning(found[1], headings[at].group)):
            numbers = np.array([int(other[2]) for other in split if other and other[1] == found[1]])
            if (
                whole.kind is Kind.STRENGTH
                and not whole.age_days
                and numbers.max() > len(numbers)
                and numbers.max() > 6
            ):
                headings[at] = replace(headings[at], meaning=replace(whole, age_days=float(found[2])))
    return headings
