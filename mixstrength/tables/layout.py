"""Decide which column holds what, and refuse a table in which that is in doubt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import polars as pl

from mixstrength.concrete.arrays import Bools
from mixstrength.concrete.specimens import Specimen
from mixstrength.strength.families import Family
from mixstrength.tables import units
from mixstrength.tables.sheet import Sheet, refusal
from mixstrength.tables.vocabulary import SHAPES, Kind, Meaning, meaning_of

_TEST_AGES_DAYS = [float(days) for days in (1, 2, 3, 7, 14, 21, 28, 56, 60, 90, 91, 120, 180, 360, 365)]
_TELLING_AGES_DAYS = [7.0, 14.0, 28.0, 56.0, 91.0]
_NOT_THE_DEFAULT = r"(?i)[1-9]|steam|heat|hot|cold|autoclav|accelerat"
_IN_TITLE = {  # any age or temperature but the default
    Kind.AGE: r"\b(?!28\D)\d+[ -]?(?:days?|d|hours|weeks)\b|\bage\b\D{0,10}(?!28\b)\d+",
    Kind.TEMPERATURE: r"\b(?!(?:20|68)\D)\d+ ?(?:°|deg)\w*|\btemp\w*\D{0,10}(?!(?:20|68)\b)\d+|\b(?:steam|heat).cur\w+",
}
_EXAMPLES = {
    Kind.AGE: "Age (days)",
    Kind.TEMPERATURE: "Curing temperature (°C)",
    Kind.SUPERPLASTICIZER: "Superplasticizer (kg/m³)",
}


@dataclass(frozen=True)
class Column:
    header: str
    cells: pl.Series
    meaning: Meaning

    def __str__(self) -> str:
        return repr(" ".join(self.header.split())[:80])


Layout = dict[Kind, list[Column]]


def addition_kind(family: Family) -> Kind:
    return Kind[family.name.upper()]


def lay_out(family: Family, sheet: Sheet, *, measured: bool) -> Layout:
    """The sheet's columns by kind, with an empty list for a kind that it lacks. `measured` reads its strengths too."""
    meanings = [meaning_of(header) for header in sheet.headers]
    has_sand = any(meaning.kind is Kind.FINE and meaning.unit not in units.SHARE for meaning in meanings)
    layout: Layout = defaultdict(list)
    for header, cells, meaning in zip(sheet.headers, sheet.columns, meanings, strict=True):
        kind = meaning.kind
        if kind is Kind.FA:
            kind = Kind.UNMODELLED if has_sand or meaning.unit in units.SHARE else Kind.FINE
        elif kind is Kind.REPLACEMENT:
            kind, meaning = addition_kind(family), replace(meaning, part="share")
        elif kind in (Kind.GGBFS, Kind.RHA) and kind is not addition_kind(family):
            kind = Kind.UNMODELLED
        elif kind in (Kind.CEMENT, Kind.FINE, Kind.COARSE) and meaning.unit in units.SHARE:
            kind = Kind.DESCRIPTION  # a share of the binder or of the aggregate, which the masses already give
        layout[kind].append(Column(header, cells, meaning))
    aged_strengths = measured and any(column.meaning.age_days for column in layout[Kind.STRENGTH])
    for kind, example in _EXAMPLES.items():
        if layout[kind] or (kind is Kind.AGE and aged_strengths):
            continue
        # A default must not take the place of something that was not understood.
        if doubt := next(_stand_ins(layout, kind, sheet.title), None):
            raise refusal(f"{doubt}, and no column is named as the {kind}: name or add one like {example!r}")
    return layout


def _stand_ins(layout: Layout, kind: Kind, title: str) -> Iterator[str]:
    for column in layout[Kind.UNKNOWN]:
        if column.meaning.resembles is kind and as_text(column).str.contains(_NOT_THE_DEFAULT).any():
            yield f"{column} may be the {kind}"
    if kind is Kind.AGE:
        times = [column for column in layout[Kind.TEMPERATURE] if column.header.strip() in "tT"]
        for column in (*layout[Kind.UNKNOWN], *times):
            cells = as_text(column).str.strip_chars(" dDaysAYS").replace("", None).drop_nulls()
            values = cells.cast(pl.Float64, strict=False).fill_null(0)
            if values.is_in(_TEST_AGES_DAYS).all() and values.is_in(_TELLING_AGES_DAYS).any():
                yield f"{column} holds what look like test ages"
    if title and kind in _IN_TITLE and (stated := re.search(_IN_TITLE[kind], units.plain(title))):
        yield f"the text above the table says {stated[0]!r}"


def specimens(column: Column) -> dict[Specimen, Bools]:
    """The rows that name each shape."""
    text = as_text(column).fill_null("")
    return {shape: text.str.contains(f"(?i){pattern}").to_numpy() for shape, pattern in SHAPES.items()}


def as_text(column: Column) -> pl.Series:
    """The cells as text. Lists and bytes have none."""
    cells = column.cells
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        return pl.Series([None] * len(cells), dtype=pl.String)
    return cells.dt.to_string() if cells.dtype.is_temporal() else cells.cast(pl.String)
