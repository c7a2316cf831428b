"""A column that gives each row's unit, as in `24, hours`, is joined to the numbers that it belongs to."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from mixstrength.concrete.materials import MATERIALS, SUPERPLASTICIZER
from mixstrength.tables.files.grid import objects, texts_of
from mixstrength.tables.structure.source import Column, Table
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import distinct, filled
from mixstrength.tables.words.vocabulary import Kind, What

_FIRST_ROWS = 50
_SUITS: dict[What, Mapping[str, float]] = {
    **dict.fromkeys((*MATERIALS, Kind.BINDER, Kind.FA), units.MASS),
    SUPERPLASTICIZER: units.DOSE | units.DOSE_BY_BINDER,
    **{kind: units.OF_KIND[kind] for kind in (Kind.AGE, Kind.TEMPERATURE, Kind.STRENGTH)},
}


def join_unit_columns(table: Table) -> Iterator[tuple[Column, list[Column]]]:
    """Each such column, and those whose cells now name its units."""
    # A column that a column of units follows takes that one, and no other.
    own_units = {left for left, column in pairwise(table.columns) if column.words.has("unit")}
    for left, column in zip([None, *table.columns], table.columns, strict=False):
        if column.meaning.stated or column.meaning.kind not in (Kind.UNKNOWN, Kind.DESCRIPTION):
            continue
        if column.cells.dtype != object:
            continue
        texts = [text.strip()[:20] for text in distinct(column.cells[filled(column.cells)][:_FIRST_ROWS])[0]]
        named, says_so = {units.unit_named(text) for text in texts}, not column.header or column.words.has("unit")
        if says_so:  # a cell that names no unit then costs its row, and not the others their unit
            named.discard(None)
        # A lone C or F may as well be a class of fly ash.
        if not named or (not says_so and min(map(len, texts)) < 2):
            continue
        kinds = {kind for kind, worth in _SUITS.items() if named <= worth.keys()}
        suited = [each for each in table.columns if each.meaning.kind in kinds]
        # A column of units for one quantity follows it. One for the masses may stand anywhere, and is not the dose's.
        if says_so and not (left in suited and left.meaning.kind is SUPERPLASTICIZER):
            owners = [
                each
                for each in suited
                if each.meaning.kind is not SUPERPLASTICIZER and (each is left or each not in own_units)
            ]
        else:
            owners = [each for each in suited if each is left]
        if owners:
            names = texts_of(column.cells)
            for owner in owners:
                pairs = zip(texts_of(owner.cells), names, strict=True)
                owner.cells = objects(f"{cell} {unit}" if cell[-1:].isdigit() else cell for cell, unit in pairs)
            yield column, owners
