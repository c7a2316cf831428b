"""Read measured strengths: a plant's tests, or a table to train on. Any bad row refuses the whole table."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import AGE, Form
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import POSSIBLE_STRENGTH_MPA, Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.limits import MAX_PLANT_TESTS
from mixstrength.strength.families import Family
from mixstrength.tables import units
from mixstrength.tables.formats import read_sheet
from mixstrength.tables.layout import Column, as_text, specimens
from mixstrength.tables.mixtable import MixTable
from mixstrength.tables.sheet import Limits, Sheet, TableTooLargeError, refusal
from mixstrength.tables.vocabulary import Kind

_SURELY_MPA, _SURELY_PSI = 150.0, 1000.0  # between them lie kgf/cm²
_AVERAGES = ("average", "avg", "mean")


@dataclass(frozen=True)
class Results:
    """One entry for each measured strength. `specimen` is None where the table does not say."""

    mixes: Mixes
    strength_mpa: Floats
    study: list[str] | None
    specimen: Specimen | None
    notes: list[str]
    lines: list[int]
    labels: list[str]  # the mix id, or else the line
    form: Form


@dataclass(frozen=True)
class PlantTests:
    """`tests` is ready for a request's `plant_tests`. `labels` and `lines` line up with it."""

    tests: list[dict[str, float]]
    specimen: Specimen | None
    notes: list[str]
    lines: list[int]
    labels: list[str]

    def specimen_given(self, stated: Specimen | None) -> Specimen:
        """The specimen that the caller or the table names. They must not disagree."""
        if stated and self.specimen and stated != self.specimen:
            raise InvalidInputError.at("specimen", f"is {stated}, but the table of plant tests says {self.specimen}")
        if specimen := stated or self.specimen:
            return specimen
        raise InvalidInputError.at("specimen", "is required with plant tests: say whether they are cylinder or cube")


def read_results(family: Family, content: bytes) -> Results:
    """A table of results to train on."""
    return _results(family, read_sheet(content, Limits()), with_studies=True)


def read_plant_tests(
    family: Family, content: bytes, *, max_rows: int | None = None, max_unpacked_bytes: int | None = None
) -> PlantTests:
    """A plant's tests. A table with a column for each age gives a test for each filled cell."""
    return plant_tests_in(family, read_sheet(content, Limits(max_rows, max_unpacked_bytes)))


def plant_tests_in(family: Family, sheet: Sheet) -> PlantTests:
    found = _results(family, sheet, with_studies=False)
    if len(found.mixes) > MAX_PLANT_TESTS:
        raise TableTooLargeError(f"the table has {len(found.mixes):,} tests: keep the latest {MAX_PLANT_TESTS:,}")
    strengths = found.strength_mpa.round(6).tolist()
    tests = [
        mix | {"strength_mpa": mpa}
        for mix, mpa in zip(found.mixes.records(found.form, naming=[family.name]), strengths, strict=True)
    ]
    return PlantTests(tests, found.specimen, found.notes, found.lines, found.labels)


def _results(family: Family, sheet: Sheet, *, with_studies: bool) -> Results:
    table = MixTable(family, sheet, measured=True)
    columns = _strength_columns(table)
    strengths = np.array([_strengths_mpa(table, column) for column in columns])
    ages = np.array([column.meaning.age_days or np.nan for column in columns])
    has_ages = not np.isnan(ages).any()
    tested = ~np.isnan(strengths)
    if has_ages and AGE in table.fields:
        stated = table.fields[AGE]
        differs = (tested & (np.abs(ages[:, None] - stated.values) > 1e-6)).any(axis=0)
        table.refuse(differs, f"{stated.header}: differs from the age in the header of this row's strength")
    if not has_ages:  # under a column for each age, an empty cell is a test still to come
        table.refuse_empty_rows(~tested.any(axis=0), f"{columns[0]}: is empty")
    studies = _studies(table) if with_studies else None
    mixes, _ = table.check()
    table.raise_faults()

    rows, which = np.nonzero(tested.T)
    if not len(rows):
        raise refusal("holds no results")
    mixes = mixes.take(rows).replace(age_days=ages[which]) if has_ages else mixes.take(rows)
    read = (Kind.STRENGTH, Kind.SPECIMEN, Kind.LABEL, *([Kind.STUDY] if with_studies else []))
    return Results(
        mixes,
        strengths[which, rows],
        [studies[row] for row in rows] if studies else None,
        _specimen(table, columns),
        table.all_notes(read, has_ages=has_ages),
        sheet.lines[rows].tolist(),
        _labels(table, rows),
        table.form,
    )


def _strength_columns(table: MixTable) -> list[Column]:
    columns = table.layout[Kind.STRENGTH]
    if not columns:
        raise refusal("needs a column of measured strength, such as 'Strength (MPa)', or one an age, such as '7 day'")
    # Specimens and their average are the same test.
    averaged = {column.meaning.age_days for column in columns if column.meaning.part in _AVERAGES}
    columns = [c for c in columns if c.meaning.part in _AVERAGES or c.meaning.age_days not in averaged]
    seen: dict[tuple[float | None, str], Column] = {}
    for column in columns:
        other = seen.setdefault((column.meaning.age_days, column.meaning.part), column)
        if other is not column:
            raise refusal(f"{other} and {column} both give the strength: keep one of them")
        if (column.meaning.age_days is None) != (columns[0].meaning.age_days is None):
            raise refusal(f"only one of {columns[0]} and {column} names an age: name both ages, or keep one column")
        if column.meaning.age_days is not None and not 0.1 <= column.meaning.age_days <= 36_500:
            raise refusal(f"{column} names an age at which concrete is not tested")
    return sorted(columns, key=lambda column: (column.meaning.age_days or 0, column.meaning.part))


def _strengths_mpa(table: MixTable, column: Column) -> Floats:
    numbers = table.numbers(column, Kind.STRENGTH)
    unit, filled = numbers.unit, numbers.values[numbers.values > 0]
    if unit is None:
        typical = np.median(filled) if len(filled) else 0
        if _SURELY_MPA < typical < _SURELY_PSI:
            raise refusal(f"{column} holds about {typical:g}, which is too much for MPa: add its unit to the header")
        unit = "psi" if typical >= _SURELY_PSI else "MPa"
    age = f" at {column.meaning.age_days:g} days" if column.meaning.age_days else ""
    values = table.convert(column, numbers, unit, units.STRESS, f"strength{age}")
    least, most = POSSIBLE_STRENGTH_MPA
    table.refuse((values < least) | (values > most), f"{column}: must be between {least:g} and {most:g} MPa")
    return values


def _specimen(table: MixTable, columns: list[Column]) -> Specimen | None:
    named = {column.meaning.specimen for column in columns}
    for column in table.layout[Kind.SPECIMEN]:
        named |= {shape for shape, rows in specimens(column).items() if rows.any()}
    named.discard(None)
    if len(named) > 1:
        raise refusal("holds both cubes and cylinders: keep one kind")
    return next(iter(named), None)


def _studies(table: MixTable) -> list[str] | None:
    if not table.layout[Kind.STUDY]:
        return None
    column, *others = table.layout[Kind.STUDY]
    labels = as_text(column).str.strip_chars().fill_null("")
    if (labels == "").all():
        return None
    table.refuse_empty_rows((labels == "").to_numpy(), f"{column}: is empty")
    instead = f", not {', '.join(map(str, others))}" if others else ""
    table.notes.append(f"{column} was read as the study that each result comes from{instead}.")
    return cast(list[str], labels.to_list())


def _labels(table: MixTable, rows: Ints) -> list[str]:
    columns = table.layout[Kind.LABEL]
    names = as_text(columns[0]).gather(rows).fill_null("").to_list() if columns else [""] * len(rows)
    return [name.strip() or table.sheet.place(row) for name, row in zip(names, rows.tolist(), strict=True)]
