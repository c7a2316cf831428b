"""What a table holds: one mix, a plant's tests, or results to train on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE, Form
from mixstrength.concrete.labels import Labels
from mixstrength.concrete.materials import GGBFS, RHA, Material
from mixstrength.concrete.mixes import Mixes, distinct
from mixstrength.concrete.specimens import Specimen
from mixstrength.concrete.validation import check_mixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.history import History
from mixstrength.schemas.limits import MAX_PLANT_TESTS
from mixstrength.tables.account import Account, LeftOut
from mixstrength.tables.answered.frames import frame_source
from mixstrength.tables.files.grid import NO_LIMITS, Cells, Limits, refusal
from mixstrength.tables.meaning.mix_table import layouts_of, mix_tables_of
from mixstrength.tables.meaning.strengths import Tests, check_count, read_tests
from mixstrength.tables.structure.source import Source, read_source
from mixstrength.tables.words.vocabulary import Kind

Columns = Mapping[str, str] | None

_MOST_ERRORS = 100
_LEAST_COPIED = 3  # fewer results may agree by chance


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
    raise InvalidInputError.at("family", f"must be {GGBFS.name} or {RHA.name}", "unknown_choice")


def source_of(
    table: Any, columns: Columns, sheet: str | None, encoding: str | None, limits: Limits, *, measured: bool = False
) -> Source:
    """`table` is a file's bytes, or a DataFrame."""
    if isinstance(table, bytes | bytearray | memoryview):
        return read_source(bytes(table), columns, sheet, limits, encoding=encoding, measured=measured)
    return frame_source(table, columns)


def read_mixes(
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None, encoding: str | None = None
) -> tuple[list[dict[str, Any]], list[str], list[str]]:
    """A table's mixes, which must all be possible, as `/predict` takes them; each one's place; and the notes."""
    source = source_of(table, columns, sheet, encoding, NO_LIMITS)
    mixes, places, errors = [], [], []
    for mix_table in mix_tables_of(source, addition_of(family)):
        layout = mix_table.layout
        ids = layout.texts(Kind.LABEL, Kind.BATCH)
        layout.conclude()
        checked = check_mixes(mix_table.unchecked())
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
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None, encoding: str | None = None
) -> tuple[dict[str, Any], list[str]]:
    """The one mix in a table, and the notes on how its columns were read."""
    mixes, _, notes = read_mixes(table, family, columns=columns, sheet=sheet, encoding=encoding)
    if len(mixes) != 1:
        raise refusal(f"must hold one mix, not {len(mixes)}")
    return mixes[0], notes


def read_results(
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None, encoding: str | None = None
) -> Results:
    """A table of results to train on, with the study that each comes from."""
    return _results(
        source_of(table, columns, sheet, encoding, NO_LIMITS, measured=True), family, math.inf, with_studies=True
    )


def read_plant_tests(
    table: Any,
    family: str = "ggbfs",
    *,
    columns: Columns = None,
    sheet: str | None = None,
    encoding: str | None = None,
    limits: Limits = NO_LIMITS,
) -> PlantTests:
    """A plant's tests, from a file's bytes or a DataFrame. `history` is ready to be given as `plant_tests`."""
    return _results(
        source_of(table, columns, sheet, encoding, limits, measured=True), family, MAX_PLANT_TESTS, with_studies=False
    )


def _results(source: Source, family: str, most_tests: float, *, with_studies: bool) -> Results:
    parts: list[Tests] = []
    try:
        for layout in layouts_of(source, addition_of(family)):
            parts.append(read_tests(layout, most_tests, with_studies=with_studies))
            check_count(sum(len(part.mixes) for part in parts), most_tests)
    except InvalidInputError as error:
        if error.details:  # a slip in an answer may be why the question stands
            source.check_answers()
        raise
    source.check_answers()
    account, mixes = source.account, Mixes.joined([part.mixes for part in parts])
    specimens = {specimen for part in parts for specimen in part.specimens}
    if len(specimens) > 1:
        raise refusal("holds both cubes and cylinders: keep one kind")
    names = ("strength_mpa", "cast_on", "sheets", "lines", "places", "ids", "studies")
    columns = [np.concatenate([getattr(part, name) for part in parts]) for name in names]
    kept = _without_copies(account, mixes, *columns[:3]) if len(account.sheets) > 1 else slice(None)
    strength_mpa, cast_on, sheets, lines, places, ids, studies = (column[kept] for column in columns)
    lost = [each for each in account.left_out if each.may_be_result]
    if not len(strength_mpa):
        errors = [FieldError(field=f"line {each.line}", message=each.described) for each in lost[:_MOST_ERRORS]]
        raise InvalidInputError([*refusal("holds no results").errors, *errors])
    if len(account.sheets) > 1:  # a line alone would not say where a result stands
        ids = np.where(ids == "", places, ids)
    history = History(
        mixes.take(kept).labelled(Labels.of(cast_on=cast_on)),
        strength_mpa,
        [label or None for label in ids.tolist()] if (ids != "").any() else None,
        lines.tolist(),
        next(iter(specimens), None),
        left_out=[f"line {each.line}, {each.described}"[:300] for each in lost],
    )
    study = np.where(studies == "", sheets, studies).astype(str).tolist() if (studies != "").any() else None
    additions = [name for part in parts for name in part.additions] or [family]
    notes = account.notes()
    return Results(history, study, places.tolist(), sheets.tolist(), notes, account.left_out, parts[0].form, additions)


def _without_copies(account: Account, mixes: Mixes, strength_mpa: Floats, cast_on: Cells, sheets: Cells) -> Bools:
    """The tests to keep. A sheet that only repeats the others, as a copy or a summary does, would count them twice."""
    tests = distinct(np.array([mixes.mix_ids(), mixes.column(AGE), strength_mpa, cast_on.astype(float)]))
    counts, kept = np.bincount(tests), np.ones(len(tests), bool)
    for name in account.sheets[::-1]:
        own = sheets == name
        elsewhere = counts - np.bincount(tests[own], minlength=len(counts))
        if own.sum() >= _LEAST_COPIED and (elsewhere[tests[own]] > 0).all():
            counts, kept[own] = elsewhere, False
            account.sheets.remove(name)
            account.left_out.append(LeftOut(None, name, None, "", "only repeats the results of other sheets"))
    return kept
