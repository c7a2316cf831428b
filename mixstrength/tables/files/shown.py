"""What a workbook's formatting does to a cell's meaning: a % or a unit, a raised mark, a line through it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from mixstrength.tables.files.grid import Grid, Span, StruckOut, blank, objects, text_of

GENERAL = "General"
RAISED, LOWERED = 1, 2  # as Excel numbers them
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("0123456789+-()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")


class Run(NamedTuple):
    """A stretch of a cell's text in one font."""

    text: str
    script: int = 0  # or RAISED, or LOWERED
    struck: bool = False

    @property
    def shown(self) -> str:
        """As it would be typed in plain text, so that 7 with a footnote 1 is not 71."""
        return "" if self.struck else self.text.translate(({}, _RAISED, _LOWERED)[self.script])


@dataclass(frozen=True, slots=True)
class Stored:
    """A cell as its workbook holds it. `formula` is in Excel's notation, and empty if it cannot be put into that."""

    value: object
    number_format: str = GENERAL
    struck: bool = False
    runs: Sequence[Run] = ()
    formula: str | None = None

    @property
    def shown(self) -> object:
        """A number becomes text where its format says more than it does: 40%, 24 h, the id 007. It is never rounded."""
        value = self.value
        if self.runs:
            return "".join(run.shown for run in self.runs) or StruckOut(value)
        if type(value) in (int, float) and (effect := effect_of(self.number_format)):
            factor, digits, unit = effect
            value = f"{value * factor:.15g}".zfill(digits) + unit  # type: ignore[operator]
        return StruckOut(text_of(value)) if self.struck and value != "" else value


@lru_cache(maxsize=1024)
def effect_of(code: str) -> tuple[float, int, str] | None:
    """The factor, the least digits and the unit that a number format shows, or None if it only rounds."""
    section = re.sub(r"\[[^\]]*\]|[_*].", "", code[:200].split(";")[0])
    bare = re.sub(r'"[^"]*"|\\.', "", section)
    if "%" in bare:
        return 100, 0, "%"
    if len(bare) > 1 and not section.strip("0"):
        return 1, len(bare), ""
    after = re.search(r'(?:[0#?]|General)((?:"[^"]*"|\\.|[^0#?"\\])*+)$', section)
    unit = re.sub(r'["\\]', "", after[1]).strip() if after else ""
    return (1, 0, f" {unit}") if re.search(r"[^\W\d_]|[%°]", unit) else None


def marked(runs: Iterable[Run]) -> list[Run]:
    """The runs, unless all of them are plain."""
    filled = [run for run in runs if run.text]
    return filled if any(run.script or run.struck for run in filled) else []


def extent_of(filled: Sequence[tuple[Span, Stored]]) -> tuple[int, int]:
    return max((span[2] + 1 for span, _ in filled), default=0), max((span[3] + 1 for span, _ in filled), default=0)


def grid_of(name: str, filled: Sequence[tuple[Span, Stored]], merges: Sequence[Span], *, hidden: bool) -> Grid:
    """`filled` gives each stored cell with the places over which it is repeated."""
    cells = blank(*extent_of(filled))
    stored = cells.copy()
    for (top, left, bottom, right), cell in filled:
        places = slice(top, bottom + 1), slice(left, right + 1)
        cells[places], stored[places] = objects([cell.shown]), cell  # numpy makes plain text of a lone `Unreadable`
    return Grid(cells, name, merges, stored, hidden)
