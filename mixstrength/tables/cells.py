"""Turn a column's cells into numbers, however they were typed."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.tables.units import unit_named

_NUMBER_AND_UNIT = r"^([-+]?[\d.,]*\d[.,]?(?:[eE][-+]?\d+)?)\s*(\D.*)?$"
_GROUPED = {
    ",": r"^[1-9]\d{0,2}(?:(?:,\d{3})+\.\d*|(?:,\d{3}){2,})$",
    ".": r"^[1-9]\d{0,2}(?:(?:\.\d{3})+,\d*|(?:\.\d{3}){2,})$",
}
_EITHER = r"^\s*[1-9]\d?[.,]\d{3}\s*$"  # 1,040 is a thousand and forty, or just over one
_DASH = r"(?i)^(?:[-–—]+|nil|none)$"
_MOST_SUFFIXES = 20


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN where a cell is empty or has a fault. `unit` is the header's, or else the one its cells name."""

    values: Floats
    unit: str | None
    faults: dict[int, str] = field(default_factory=dict)


def decimal_mark(columns: Iterable[pl.Series], separator: str) -> str | None:
    """The mark that the table's numbers show to be decimal, or None where they show neither or both."""
    texts = [column for column in columns if column.dtype == pl.String]
    if separator == "," and not any(column.str.contains(",", literal=True).any() for column in texts):
        return "."
    marks = [
        mark
        for mark in ".,"
        if any(
            column.str.contains(rf"(?:\b0|\d{{3}})[{mark}]\d|[{mark}](?:\d\d?|\d{{4,}})\b").any() for column in texts
        )
    ]
    if not marks and separator == ",":
        return "."
    return marks[0] if len(marks) == 1 else None


def read_numbers(
    column: pl.Series, unit: str | None, mark: str | None, plausible: tuple[float, float], *, dash: str
) -> Numbers:
    """`plausible` bounds the quantity loosely, to tell a thousands mark from a decimal one. A dash is `dash`."""
    if column.dtype.is_numeric() or column.dtype == pl.Null:
        return Numbers((column if column.dtype == pl.Float64 else column.cast(pl.Float64)).to_numpy(), unit)
    if column.dtype != pl.String:
        column = pl.Series([None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String)
    values = column.cast(pl.Float64, strict=False).to_numpy(writable=True)
    # Most cells are plain numbers. Only the others are looked at closely.
    odd = ~np.isfinite(values)
    if mark != "." or (values < plausible[0]).any():
        odd |= column.str.contains(_EITHER).fill_null(False).to_numpy()
    if not odd.any():
        return Numbers(values, unit)

    rows = np.flatnonzero(odd)
    cells = column.gather(rows).fill_null("")
    distinct = cells.unique(maintain_order=True)
    position = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True)).to_numpy()
    text = distinct.str.normalize("NFKC").str.strip_chars().str.replace("−", "-", literal=True)
    text = text.str.replace(_DASH, dash)
    found, doubtful, suffixes = _parse(text, mark, plausible)

    named = {suffix: unit_named(suffix) for suffix in suffixes.drop_nulls().unique().head(_MOST_SUFFIXES)}
    cell_units = set(named.values()) - {None}
    own_unit = cell_units.pop() if unit is None and len(cell_units) == 1 else None
    accepted = [suffix for suffix, name in named.items() if name and name == (unit or own_unit)]
    in_unit = suffixes.is_in(accepted).fill_null(False).to_numpy()
    found[~in_unit & suffixes.is_not_null().to_numpy()] = np.nan
    values[rows] = found[position]

    faults = {}
    for at in np.flatnonzero((np.isnan(found) & (text != "").to_numpy())[position]).tolist():
        reason = (
            "may have a decimal or a thousands mark: write it without" if doubtful[position[at]] else "is not a number"
        )
        faults[int(rows[at])] = f"{cells[at][:40]!r} {reason}"
    if own_unit:
        bare = np.abs(values) > 0
        bare[rows[in_unit[position]]] = False
        faults |= dict.fromkeys(np.flatnonzero(bare).tolist(), f"has no unit, where other cells say {own_unit}")
        values[bare] = np.nan
    return Numbers(values, unit or own_unit, faults)


def _parse(text: pl.Series, mark: str | None, plausible: tuple[float, float]) -> tuple[Floats, Bools, pl.Series]:
    """Each cell's number, whether its mark is in doubt, and what follows it."""
    ungrouped = text.str.replace(r"^([1-9]\d{0,2})[ '’](\d{3})\b", "$1$2")
    digits, suffixes = ungrouped.str.extract_groups(_NUMBER_AND_UNIT).struct.unnest().get_columns()
    for thousands, pattern in _GROUPED.items():
        digits = digits.str.replace_all(thousands, "", literal=True).zip_with(digits.str.contains(pattern), digits)
    small = digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy(writable=True)
    small[np.isinf(small)] = np.nan
    either = digits.str.contains(_EITHER).fill_null(False).to_numpy()
    large = np.where(either, small, 0) * 1000
    least, most = plausible
    both = either & (small >= least) & (large <= most)
    grouped = either & (small < least) & (large <= most)
    if mark:
        grouped |= both & ~digits.str.contains(mark, literal=True).fill_null(False).to_numpy()
    doubtful = both & (mark is None)
    return np.where(doubtful, np.nan, np.where(grouped, large.round(), small)), doubtful, suffixes
