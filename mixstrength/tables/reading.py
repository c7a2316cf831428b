"""What a table holds: one mix, a plant's tests, or results to train on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import Form
from mixstrength.concrete.materials import GGBFS, RHA, Material
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import Specimen
from mixstrength.concrete.validation import check_mixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.history import History
from mixstrength.schemas.limits import MAX_PLANT_TESTS
from mixstrength.tables.account import LeftOut
from mixstrength.tables.files.grid import NO_LIMITS, Limits, TableTooLargeError, refusal
from mixstrength.tables.frames import frame_source
from mixstrength.tables.measured import read_tests
from mixstrength.tables.mixtable import layouts_of, mix_tables_of
from mixstrength.tables.source import Source, read_source
from mixstrength.tables.vocabulary import Kind

Columns = Mapping[str, str] | None

_MOST_ERRORS = 100


@dataclass(frozen=True)
class Results:
    """One entry for each test. `specimen` and `study` are None where the table does not say."""

    history: History
    study: list[str] | None
    places: list[str]  # such as "line 7"
    sheets: list[str | None]
    notes: list[str]
    left_out: Sequence[LeftOut]
    form: Form
    additions: Sequence[str]  # those that have a column

    @property
    def mixes(self) -> Mixes:
        return self.history.mixes

    @property
    def strength_mpa(self) -> Floats:
        return self.history.strength_mpa

    @property
    def specimen(self) -> Specimen | None:
        return self.history.specimen

    @property
    def lines(self) -> list[int]:
        return list(self.history.lines or ())

    @property
    def labels(self) -> list[str]:
        """Each test's id, or else its place."""
        return [str(label or place) for label, place in zip(self.history.ids or self.places, self.places, strict=True)]

    @cached_property
    def tests(self) -> list[dict[str, Any]]:
        """As a request's `plant_tests`."""
        tests = self.mixes.records(self.form, naming=self.additions)
        dates = () if self.history.cast_on is None else self.history.cast_on.tolist()
        for name, values in (
            ("strength_mpa", self.strength_mpa.round(6).tolist()),
            ("id", self.history.ids or ()),
            ("cast_on", [date and date.isoformat() for date in dates]),
        ):
            for test, value in zip(tests, values, strict=False):
                if value is not None:
                    test[name] = value
        return tests

    def specimen_given(self, stated: Specimen | None) -> Specimen:
        return self.history.specimen_given(stated)


PlantTests = Results


def addition_of(family: str) -> Material:
    for addition in (GGBFS, RHA):
        if addition.name == family:
            return addition
    raise InvalidInputError.at("family", f"must be {GGBFS.name} or {RHA.name}")


def source_of(table: Any, columns: Columns, sheet: str | None, limits: Limits, *, measured: bool = False) -> Source:
    """`table` is a file's bytes, or a DataFrame."""
    if isinstance(table, bytes | bytearray | memoryview):
        return read_source(bytes(table), columns, sheet, limits, measured=measured)
    return frame_source(table, columns)


def read_mixes(
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None
) -> tuple[list[dict[str, Any]], list[str], list[str]]:
    """A table's mixes, which must all be possible, as `/predict` takes them; each one's place; and the notes."""
    source = source_of(table, columns, sheet, NO_LIMITS)
    mixes, places, errors = [], [], []
    for mix_table in mix_tables_of(source, addition_of(family)):
        layout = mix_table.layout
        ids = layout.texts(Kind.LABEL, Kind.BATCH)
        layout.conclude()
        checked = check_mixes(mix_table.given())
        mix_table.take_faults(checked)
        rows, faults = layout.problems.worded()
        errors += [
            FieldError(field=at, message=why)
            for at, why in zip(layout.table.places(rows[:_MOST_ERRORS]), faults, strict=False)
        ]
        naming = [addition.name for addition in mix_table.additions or [layout.addition]]
        records = checked.mixes.records(mix_table.form, naming=naming)
        mixes += [mix | {"id": label} if label else mix for mix, label in zip(records, ids[checked.valid], strict=True)]
        places += layout.table.places(np.flatnonzero(checked.valid))
    if errors:
        raise InvalidInputError(errors[:_MOST_ERRORS])
    return mixes, places, source.account.notes()


def read_mix(
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None
) -> tuple[dict[str, Any], list[str]]:
    """The one mix in a table, and the notes on how its columns were read."""
    mixes, _, notes = read_mixes(table, family, columns=columns, sheet=sheet)
    if len(mixes) != 1:
        raise refusal(f"must hold one mix, not {len(mixes)}")
    return mixes[0], notes


def read_results(table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None) -> Results:
    """A table of results to train on, with the study that each comes from."""
    return _results(source_of(table, columns, sheet, NO_LIMITS, measured=True), family, with_studies=True)


def read_plant_tests(
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None, limits: Limits = NO_LIMITS
) -> PlantTests:
    """A plant's tests, from a file's bytes or a DataFrame. `history` is ready to be given as `plant_tests`."""
    found = _results(source_of(table, columns, sheet, limits, measured=True), family, with_studies=False)
    if len(found.history) > MAX_PLANT_TESTS:
        raise TableTooLargeError(f"the table has {len(found.history):,} tests: keep the latest {MAX_PLANT_TESTS:,}")
    return found


def _results(source: Source, family: str, *, with_studies: bool) -> Results:
    layouts = layouts_of(source, addition_of(family))
    try:
        parts = [read_tests(layout, with_studies=with_studies) for layout in layouts]
    finally:
        source.check_answers()
    account = source.account
    specimens = {specimen for part in parts for specimen in part.specimens}
    if len(specimens) > 1:
        raise refusal("holds both cubes and cylinders: keep one kind")
    strength_mpa, lines, places, sheets, ids, studies, cast_on = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("strength_mpa", "lines", "places", "sheets", "ids", "studies", "cast_on")
    )
    if not len(strength_mpa):
        lost = (each for each in account.left_out if each.may_be_result)
        errors = [FieldError(field=f"line {each.line}", message=each.described) for each in islice(lost, _MOST_ERRORS)]
        raise InvalidInputError([*refusal("holds no results").errors, *errors])
    if len(account.sheets) > 1:  # a line alone would not say where a result stands
        ids = np.where(ids == "", places, ids)
    history = History(
        Mixes.joined([part.mixes for part in parts]),
        strength_mpa,
        [label or None for label in ids.tolist()] if (ids != "").any() else None,
        None if np.isnat(cast_on).all() else cast_on,
        lines.tolist(),
        next(iter(specimens), None),
    )
    study = np.where(studies == "", sheets, studies).astype(str).tolist() if (studies != "").any() else None
    additions = [name for part in parts for name in part.additions] or [family]
    return Results(
        history, study, places.tolist(), sheets.tolist(), account.notes(), account.left_out, parts[0].form, additions
    )
