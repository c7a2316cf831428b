"""A column that gives each row's unit, as in `24, hours`, is joined to the numbers that it belongs to."""

from collections.abc import Iterator, Mapping

from mixstrength.concrete.materials import MATERIALS, SUPERPLASTICIZER
from mixstrength.tables.files.grid import objects, texts_of
from mixstrength.tables.structure.table import Column, Table
from mixstrength.tables.words import units
from mixstrength.tables.words.kinds import Kind, What

_FIRST_ROWS = 50
_SUITS: dict[What, Mapping[str, float]] = {
    **dict.fromkeys((*MATERIALS, Kind.BINDER, Kind.FA), units.MASS),
    SUPERPLASTICIZER: units.DOSE | units.DOSE_BY_BINDER,
    **{kind: units.OF_KIND[kind] for kind in (Kind.AGE, Kind.TEMPERATURE, Kind.STRENGTH)},
}


def _units_in(column: Column) -> tuple[set[str | None], bool]:
    """The units that a column may be giving, and whether its header says that it does."""
    says_so = not column.header or column.words.has("unit")
    if column.stated or column.kind not in (Kind.UNKNOWN, Kind.DESCRIPTION) or column.cells.dtype != object:
        return set(), says_so
    texts = [text.strip()[:20] for text in column.first(_FIRST_ROWS)]
    named = {units.unit_named(text) for text in texts}
    if says_so:  # a cell that names no unit then costs its row, and not the others their unit
        return named - {None}, True
    return named if all(len(text) > 1 for text in texts) else set(), False  # C or F may be a class of fly ash


def join_unit_columns(table: Table) -> Iterator[tuple[Column, list[Column]]]:
    """Each such column, and those whose cells now name its units."""
    owners: dict[Column, list[Column]] = {}
    shared: dict[What, Column] = {}
    for left, column in zip([None, *table.columns], table.columns, strict=False):
        named, says_so = _units_in(column)
        kinds = {kind for kind, worth in _SUITS.items() if named and named <= worth.keys()}
        owners[column] = [left] if left and left.kind in kinds else []
        # It also holds for like columns that have none of their own, wherever they stand. A dose's is its alone.
        if says_so and not (owners[column] and owners[column][0].kind is SUPERPLASTICIZER):
            shared = dict.fromkeys(kinds - {SUPERPLASTICIZER}, column) | shared
    followed = {left for each in owners.values() for left in each}
    for column in (each for each in table.columns if each not in followed and each.kind in shared):
        owners[shared[column.kind]].append(column)
    for column, own in owners.items():
        for owner in own:
            pairs = zip(texts_of(owner.cells), texts_of(column.cells), strict=True)
            owner.cells = objects(f"{cell} {unit}" if cell[-1:].isdigit() else cell for cell, unit in pairs)
        if own:
            yield column, own
