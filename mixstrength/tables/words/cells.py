"""Turn a column's cells into numbers or dates, however they were typed."""

import datetime as dt
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.tables.files.grid import Cells, Unreadable, chunks, objects, text_of, texts_of
from mixstrength.tables.words.lexicon import without_footnote_marks
from mixstrength.tables.words.tokens import Tokens, outline, tokens_of
from mixstrength.tables.words.units import unit_named

Dates = NDArray[np.datetime64]
SAMPLE_ROWS = 2000  # enough to tell what a column holds

NOT_A_NUMBER = "is not a number"
# A number, its unit, and any mark that points to a footnote.
_NUMBER = re.compile(r"([-+]?[\d.,]*\d[.,]?(?:[eE][-+]?\d+)?)\s*([^\d*†‡].{0,20}?)?\s*[*†‡]*")
_GROUPED = {
    ",": re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+\.\d*|(?:,\d{3}){2,})"),
    ".": re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3})+,\d*|(?:\.\d{3}){2,})"),
}
_SPACED = re.compile(r"(?<=\d)(?<!\d{4})[ '’](?=\d{3}\b)")
_EITHER = re.compile(r"\s*[1-9]\d?[.,]\d{3}\s*")  # 1,040 is a thousand and forty, or just over one
_ALL_SEVENS = str.maketrans("0123456789", "7777777777")
_MOST_SUFFIXES = 20
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_DATE = re.compile(rf"{_DATE_PART}[-/., ]+{_DATE_PART}[-/., ]+(\d{{1,4}})\.?(?:[t ,].*)?")
_EXCEL_DAYS, _EXCEL_EPOCH = (20_000, 80_000), dt.date(1899, 12, 30)


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN where a cell is empty or unreadable."""

    values: Floats
    units: dict[str, Bools] = field(default_factory=dict)  # the cells that name each unit
    unreadable: dict[str, Ints] = field(default_factory=dict)  # rows, by reason

    @property
    def unit(self) -> str | None:
        """The unit that most cells name. One cell among many settles nothing."""
        named = {unit: int(rows.sum()) for unit, rows in self.units.items()}
        if not named or 2 * sum(named.values()) < np.count_nonzero(np.abs(self.values) > 0):
            return None
        return max(named, key=named.__getitem__)


def distinct(cells: Cells) -> tuple[list[str], Ints]:
    """Each different text, and each cell's place among them."""
    texts = texts_of(cells)
    places = defaultdict[str, int](count().__next__)
    codes = np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))
    return list(places), codes


def saying(cells: Cells, test: Callable[[Tokens], object]) -> Bools:
    """The cells whose words pass `test`. Every digit counts as a 7, so that 100,000 ids are a few texts to read."""
    passes = np.zeros(len(cells), bool)
    for rows in chunks(len(cells), 10):
        texts = texts_of(cells[rows])
        forms = "\0".join(texts).translate(_ALL_SEVENS).split("\0")
        forms = forms if len(forms) == len(texts) else texts
        outlines = {form: outline(form) for form in set(forms)}
        passing = {each for each in set(outlines.values()) if test(tokens_of(each, is_header=False))}
        passes[rows] = [outlines[form] in passing for form in forms] if passing else False
    return passes


def says_no(tokens: Tokens) -> bool:
    """`none`, `n/a`, `non-AE`."""
    return tokens.at(0).means("no") and tokens.only("no air air_entrainer")


def median(values: Floats) -> float:
    """0 for no values. numpy's own loads its masked arrays, which would add a tenth to a small command's time."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] / 2 + ordered[len(values) // 2] / 2) if len(values) else 0.0


def is_number(cell: object) -> bool:
    """With or without a unit."""
    match = _NUMBER.fullmatch(_tidy(text_of(cell)))
    return bool(match and (not match[2] or unit_named(match[2])))


def decimal_mark(columns: Iterable[Cells], separator: str) -> str | None:
    """The mark that the table's numbers show to be decimal, or None where they show neither or both."""
    texts = []
    parts = (column[rows] for column in columns if column.dtype == object for rows in chunks(len(column), 2))
    for cells in (part.tolist() for part in parts):
        try:
            texts.append("\n".join(cells))
        except TypeError:
            texts.append("\n".join([cell for cell in cells if type(cell) is str]))
    if separator == "," and not any("," in text for text in texts):
        return "."
    shows = r"(?:\b0|\d{{3}})[{0}]\d|[{0}](?:\d\d?|\d{{4,}})\b"
    marks = [mark for mark in ".," if any(mark in text and re.search(shows.format(mark), text) for text in texts)]
    if not marks and separator == ",":
        return "."
    return marks[0] if len(marks) == 1 else None


def read_numbers(cells: Cells, mark: str | None, plausible: tuple[float, float], *, dash: float = math.nan) -> Numbers:
    """`plausible` bounds the quantity loosely, to tell a thousands mark from a decimal one."""
    if cells.dtype != object:
        return Numbers(cells)
    kinds = {kind for rows in chunks(len(cells), 2) for kind in set(map(type, cells[rows].tolist()))}
    if kinds <= {float, int} or (kinds == {str} and mark == "."):
        with suppress(ValueError, OverflowError):  # most columns hold plain numbers only
            values = np.concatenate([cells[rows].astype(float) for rows in chunks(len(cells), 2)])
            if np.isfinite(values).all() and (kinds != {str} or not (values < plausible[0]).any()):
                return Numbers(values)

    if kinds == {str}:  # words are all alike here, but for "nil" and "none"
        initials = cells.astype("U1")
        cells = np.where(np.strings.isalpha(initials) & (initials != "n") & (initials != "N"), "x", cells)
    texts, codes = distinct(cells)
    figures, suffixes = (
        zip(*(_number(text, mark, plausible, dash) for text in texts), strict=True) if texts else ((), ())
    )
    common = Counter(suffixes)
    unknown = [suffix for suffix, _ in common.most_common() if suffix and suffix[0] != "!"]
    meant = {suffix: suffix for suffix in common} | dict.fromkeys(unknown, f"!{NOT_A_NUMBER}")
    meant |= {suffix: unit for suffix in unknown[:_MOST_SUFFIXES] if (unit := unit_named(suffix))}
    says = objects(map(meant.__getitem__, suffixes))
    values = np.array(figures, dtype=float)[codes]
    if kinds & {float, int}:  # a spreadsheet's own numbers have no marks to doubt
        exact = np.fromiter((type(cell) in (float, int) and abs(cell) < 1e300 for cell in cells.tolist()), bool)
        values[exact], codes[exact] = cells[exact], len(texts)
    says = np.append(says, "")
    for kind in (kind for kind in kinds if issubclass(kind, Unreadable)):
        codes[[type(cell) is kind for cell in cells.tolist()]] = len(says)
        says = np.append(says, f"!{kind.reason}")
    numbers = Numbers(values)
    for said in sorted(set(says.tolist()) - {""}):
        rows = (says == said)[codes]
        if said[0] != "!":
            numbers.units[said] = rows
        elif rows.any():
            numbers.unreadable[said[1:]], values[rows] = np.flatnonzero(rows), np.nan
    return numbers


def _tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", without_footnote_marks(text[:80])).replace("−", "-")
    return text.strip()[:80]


def _number(text: str, mark: str | None, plausible: tuple[float, float], dash: float) -> tuple[float, str]:
    """A cell's number and what follows it, or else `!` and what is wrong with it."""
    text = _tidy(text)
    if not (match := _NUMBER.fullmatch(_SPACED.sub("", text))):
        is_dash = text and text.strip("-–—").lower() in ("", "nil", "none")
        return (dash, "") if is_dash else (math.nan, text and f"!{NOT_A_NUMBER}")
    digits, suffix = match[1], match[2] or ""
    for thousands, pattern in _GROUPED.items():
        if len(digits) > 5 and pattern.fullmatch(digits):
            digits = digits.replace(thousands, "")
    try:
        small = float(digits.replace(",", "."))
    except ValueError:
        small = math.inf
    if math.isinf(small) or suffix.startswith("!"):
        return math.nan, f"!{NOT_A_NUMBER}"
    if not _EITHER.fullmatch(digits) or small * 1000 > plausible[1]:
        return small, suffix
    if small >= plausible[0] and mark is None:
        return math.nan, "!may have a decimal or a thousands mark: write it without"
    return (small if small >= plausible[0] and mark and mark in digits else round(small * 1000)), suffix


def read_dates(cells: Cells, orders: Sequence[str]) -> dict[str, Dates]:
    """The dates, if the day stands first (`dmy`) and if the month does (`mdy`). A cell that is no date is NaT."""
    texts, codes = distinct(cells)
    return {order: np.array([_date(text, order) for text in texts], "datetime64[D]")[codes] for order in orders}


def _date(text: str, order: str) -> dt.date | None:
    text = _tidy(text).lower()
    if len(text) == 8 and text.isdecimal() and text[:2] in ("19", "20"):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    if text.replace(".", "", 1).isdecimal() and _EXCEL_DAYS[0] < float(text) < _EXCEL_DAYS[1]:
        return _EXCEL_EPOCH + dt.timedelta(float(text))
    if not (match := _DATE.fullmatch(text)):
        return None
    first, second, third = match.groups()
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or (order == "mdy" and second.isdigit() and "." not in text[:6]):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        date = dt.date(int(year) + (2000 if len(year) == 2 else 0), number, int(day))
    except ValueError:
        return None
    return date if date.year > 1900 else None
