"""Find a grid's header, and bring one of several rows down to a name and a group for each column."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.materials import COARSE_AGGREGATE, FINE_AGGREGATE, WATER
from mixstrength.tables.files.grid import MOST_COLUMNS, Cells, Span, texts_of
from mixstrength.tables.words.cells import is_number
from mixstrength.tables.words.given_columns import Answers
from mixstrength.tables.words.header_names import ANY_MATERIAL
from mixstrength.tables.words.kinds import IDENTIFIERS, MEASURES, PROPORTIONS, Kind, Meaning, What, is_register
from mixstrength.tables.words.tokens import tokens_of
from mixstrength.tables.words.units import TIME, unit_in, unit_named

HEAD_ROWS = 60  # how far down a header is looked for
LEAST_KNOWN = 2
_SURELY_KNOWN = 4
MOST_ROWS_ABOVE, MOST_ROWS_BELOW = 2, 3
_LABEL_COLUMNS = 4  # how far in a transposed table's names are looked for
_ESSENTIALS: tuple[set[What], ...] = ({WATER, Kind.WATER_BINDER}, {FINE_AGGREGATE}, {COARSE_AGGREGATE})
_NO_UNIT = ("", "-", "–", "—", "1", "unit", "units")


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

    @property
    def kinds(self) -> set[What]:
        return {heading.meaning.kind for heading in self.headings}

    def places(self, kinds: Collection[What]) -> list[int]:
        return [at for at, heading in enumerate(self.headings) if heading.meaning.kind in kinds]


def _kinds_in(row: Sequence[str], answers: Answers) -> list[What]:
    """What each text would be as a header."""
    return [
        answers.meaning(cell).kind if any(map(str.isalpha, cell)) and not _is_amount(cell) else Kind.UNKNOWN
        for cell in row[:MOST_COLUMNS]
    ]


def known(row: Sequence[str], answers: Answers) -> int:
    """How many inputs and results these texts name."""
    return len(MEASURES.intersection(_kinds_in(row, answers)))


def _is_amount(cell: str) -> bool:
    """`7 days` is none, since it may head a column."""
    return cell[:1].isdecimal() and is_number(cell) and not (cell[-1].isalpha() and unit_in(cell) in TIME)


def _may_head(number: str) -> bool:
    """Numbers among a header's names are ages, or count specimens."""
    return (len(number) < 3 and number.isdecimal()) or number in ("180", "365")


def _is_record(row: Sequence[str]) -> bool:
    return sum(_is_amount(cell) and not _may_head(cell) for cell in row) > 2


def is_text(row: Sequence[str]) -> bool:
    numbers = list(filter(_is_amount, row))
    return len(numbers) < sum(map(bool, row)) - len(numbers) or all(map(_may_head, numbers))


def where_names_stand(cells: Cells, answers: Answers) -> tuple[int | None, int, bool]:
    """The header's row, or in a transposed table its column; how many inputs it names; and whether it is a column."""

    def texts(lines: Cells, at: int | None) -> list[str]:
        return [] if at is None else texts_of(lines[at])

    row, score = _header_row(cells, answers)
    kinds = set(_kinds_in(texts(cells, row), answers))
    if _names_a_mix(kinds) or len(cells) > MOST_COLUMNS or (is_register(kinds) and Kind.STRENGTH in kinds):
        return row, score, False
    first = int((cells[:HEAD_ROWS] != "").any(axis=0).argmax()) if cells.size else 0
    sideways = cells[:HEAD_ROWS].T[: first + _LABEL_COLUMNS]
    column, other_score = _header_row(sideways, answers)
    down, across = texts(sideways, column), texts(cells, row)[:HEAD_ROWS]
    # Mixes are often named for their additions, so a few known words down a column prove nothing.
    has_units = not score and _names_with_units(down) > max(_names_with_units(across), LEAST_KNOWN)
    return (
        (column, other_score, True) if has_units or _names_a_mix(set(_kinds_in(down, answers))) else (row, score, False)
    )


def _names_a_mix(kinds: set[What]) -> bool:
    return sum(bool(kinds & group) for group in _ESSENTIALS) > 1 and len(kinds & MEASURES) > LEAST_KNOWN


def _header_row(cells: Cells, answers: Answers) -> tuple[int | None, int]:
    """The first row that names the inputs, and how many it names. Failing that, the last text above numbers."""
    rows, kinds, counts = [], [], []
    for row in cells[:HEAD_ROWS]:
        rows.append(texts := [text.strip() for text in texts_of(row[:MOST_COLUMNS])])
        named = _kinds_in(texts, answers) if is_text(texts) else []
        # A record's letters may pass for symbols, while a header may have sieve sizes among its names.
        kinds.append([] if len(MEASURES.intersection(named)) < _SURELY_KNOWN and _is_record(texts) else named)
        counts.append(len(MEASURES.intersection(kinds[-1])))
        if max(counts) >= _SURELY_KNOWN and sum(map(is_number, texts)) > 2 and not counts[-1]:
            break
    most = max(counts, default=0)
    first = next((at for at, count in enumerate(counts) if count >= min(most, _SURELY_KNOWN)), 0)
    best = max(range(first, min(first + 2, len(counts))), key=counts.__getitem__, default=0)
    registers = [
        at for at, row in enumerate(rows) if is_register(kinds[at]) and (len(row) < 2 or row.count("") + 1 < len(row))
    ]
    if registers:
        register = max(registers, key=lambda at: len(set(kinds[at]) - {Kind.UNKNOWN}))
        is_list = register > best and _lists_sources(kinds[best], kinds[register])
        if is_list or len(PROPORTIONS.intersection(kinds[best])) <= LEAST_KNOWN:
            return register, max(counts[register], LEAST_KNOWN)
    if most >= LEAST_KNOWN:
        return best, most
    first = next((at for at, row in enumerate(rows) if _is_record(row)), 0)
    above = [at for at in range(max(first - MOST_ROWS_BELOW, 0), first) if is_text(rows[at])]
    names = {at: len({cell for cell in rows[at] if cell and not unit_named(cell)}) for at in reversed(above)}
    return (max(names, key=names.__getitem__) if max(names.values(), default=0) > 2 else None), 0


def _lists_sources(upper: Sequence[What], lower: Sequence[What]) -> bool:
    """`Cement, North works` is no header if what stands beneath the cement is a date, a ticket or a strength."""
    pairs = zip(upper, lower, strict=False)
    return any(over in PROPORTIONS and under in (*IDENTIFIERS, Kind.STRENGTH) for over, under in pairs)


def _names_with_units(row: Sequence[str]) -> int:
    return sum(bool(unit_in(cell) or (cell[:1].isalpha() and cell.endswith((")", "]")))) for cell in row)


def header_at(cells: Cells, row: int, floor: int, merges: Sequence[Span], answers: Answers) -> Header:
    """The header whose names are in `row`. It reaches no higher than `floor`."""
    checkpoint()
    near = range(max(row - MOST_ROWS_ABOVE, 0), min(row + MOST_ROWS_BELOW + 1, len(cells)))
    texts = {at: [text.strip() for text in texts_of(cells[at])] for at in near}
    names = texts[row]
    kinds = [answers.meaning(name, number=at).kind for at, name in enumerate(names)]
    first = next((at for at, name in enumerate(names) if name), 0)
    top, end = row, row + 1
    while top > max(floor, row - MOST_ROWS_ABOVE) and _stands_over(texts[top - 1], names, kinds, first):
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
    downwards = {
        (row, left)
        for high, left, low, _ in spans
        if high < low
        for row in range(top, top + len(lines))
        if high <= row <= low
    }
    for level, line in enumerate(stack):
        across = [(left, min(right + 1, len(line))) for high, left, _, right in spans if high == top + level]
        merged = {at for left, end in across for at in range(left + 1, end)}
        ends = {end for left, end in across if end > left + 1}
        is_row_of_units = top + level < main and sum(map(bool, line)) > 2
        for at in (at for at in range(1, len(line)) if not line[at]):
            has_names_below = any(below[at] and below[at - 1] for below in lines[level + 1 :])
            stops = (
                at in ends
                or any(above[at] for above in lines[:level])
                or downwards & {(top + level, at - 1), (top + level, at)}
            )
            if at in merged or (has_names_below and not stops and not (is_row_of_units and unit_named(line[at - 1]))):
                line[at] = line[at - 1]
    return stack


def _stands_over(line: Sequence[str], names: Sequence[str], kinds: Sequence[What], first: int) -> bool:
    """Groups, units or names of their own, rather than a title or a line such as `Age:, 56` or `Sand, River pit`."""
    places = [at for at, cell in enumerate(line) if cell]
    if not places or any(
        line[at].endswith(":") or (len(line[at]) > 1 and not line[at].strip("0123456789.,/: -")) or line[at].isdecimal()
        for at in places
    ):
        return False
    if kinds[first] in IDENTIFIERS and tokens_of(line[first]).has(f"aggregate {ANY_MATERIAL}"):
        return False
    return any(at > first or not names[at] for at in places if at >= first - 1) and (
        len(places) > 1 or places[0] > first
    )


def _continues(line: Sequence[str], kinds: Sequence[What], answers: Answers) -> bool:
    """A row of units, or of the ages or specimens under a strength."""
    proportions = [cell for cell, kind in zip(line, kinds, strict=True) if kind in PROPORTIONS]
    cells = [cell for cell in line if cell]
    if not cells or _is_record(cells) or any(cell != "1" and is_number(cell) for cell in proportions):
        return False
    if is_register(kinds):
        if any(cell for cell, kind in zip(line, kinds, strict=True) if kind in IDENTIFIERS and not _is_bracketed(cell)):
            return False
    elif sum(kind in MEASURES for kind in kinds) < LEAST_KNOWN:
        return not any(map(is_number, cells)) and (any(map(unit_named, cells)) or len(set(cells)) < len(cells))
    units = (unit_named(cell) for cell, kind in zip(line, kinds, strict=True) if kind not in IDENTIFIERS)  # not mix C
    if any(units) or all(cell in "-–—" or _is_bracketed(cell) for cell in cells):
        return True
    return known(cells, answers) > 1 or (not any(proportions) and len(cells) > 1 and _lies_under(line, kinds))


def _is_bracketed(text: str) -> bool:
    return text[:1] + text[-1:] in ("()", "[]")


def _lies_under(line: Sequence[str], kinds: Sequence[What]) -> bool:
    """Whether every cell stands under a strength, or under a name that may run on over it."""
    places = [at for at, cell in enumerate(line) if cell]
    over = (Kind.STRENGTH, Kind.UNKNOWN, Kind.DESCRIPTION)
    numbers = [line[at] for at in places if not line[at].strip("0123456789.,")]
    return all(kinds[at] in over for at in places) and all(number.isdigit() for number in numbers)


def _heading(parts: Sequence[str], main: int, number: int, answers: Answers) -> Heading:
    """The lowest words are the name, with any unit or number under them. All that stands above is the group."""
    is_ratio = answers.meaning(parts[main]).kind in PROPORTIONS  # whose unit may be written 1
    parts = [
        part
        for part in dict.fromkeys(parts)
        if part.strip("()[]").lower() not in _NO_UNIT or (part == "1" and not is_ratio)
    ]
    lettered = len(parts) > 1 and len(parts[-1]) == 1 and answers.meaning(" ".join(parts[:-1])).kind is Kind.STRENGTH
    if lettered:  # specimen C, not °C
        parts[-2:] = [" ".join(parts[-2:])]
    words = [at for at, part in enumerate(parts) if not (unit_named(part) or part.isdigit() or _is_bracketed(part))]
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
    series: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)  # by the words before the number
    for at, heading in enumerate(headings):
        stem = heading.name.rstrip("0123456789")
        if 0 < len(heading.name) - len(stem) < 4 and stem[-1:] in (" ", "_", "-") and not heading.meaning.stated:
            series[stem[:-1], heading.group][at] = float(heading.name[len(stem) :])
    for (stem, group), numbers in series.items():
        whole = answers.meaning(stem, group)
        if whole.kind is Kind.STRENGTH and not whole.age_days and max(numbers.values()) > max(len(numbers), 6):
            for at, age_days in numbers.items():
                headings[at] = replace(headings[at], meaning=replace(whole, age_days=age_days))
    return headings
