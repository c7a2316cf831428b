"""What a table holds: mixes, mix designs, a plant's tests, or results to train on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE, TEMPERATURE
from mixstrength.concrete.labels import LABEL_FIELDS, MIX_CODE, Labels
from mixstrength.concrete.materials import GGBFS, RHA, Material
from mixstrength.concrete.mix_designs import NO_DESIGNS, MixDesigns
from mixstrength.concrete.mixes import Mixes, distinct
from mixstrength.concrete.specimens import Specimen
from mixstrength.concrete.validation import UncheckedMixes, check_mixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.history import History
from mixstrength.schemas.limits import MAX_PLANT_TESTS
from mixstrength.tables.account import Account, LeftOut
from mixstrength.tables.answered.frames import frame_source
from mixstrength.tables.files.grid import NO_LIMITS, Cells, Limits, refusal
from mixstrength.tables.meaning import identities
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.measured_tests import Tests, check_count, read_tests
from mixstrength.tables.meaning.mix_table import MixTable, layouts_of, mix_tables_of, records_of
from mixstrength.tables.meaning.refusals import described_columns, labelled_answers
from mixstrength.tables.meaning.specifications import Grades, Specifications, merged
from mixstrength.tables.structure.source import Source, read_source
from mixstrength.tables.words import cells
from mixstrength.tables.words.vocabulary import Kind

Columns = Mapping[str, str] | None
Record = dict[str, Any]  # a mix or a test, as a request takes it

_MOST_ERRORS, _MOST_LEFT_OUT = 100, 1000
_NOT_OF_A_DESIGN = (AGE, TEMPERATURE, *LABEL_FIELDS)
_LEAST_COPIED = 3  # fewer results may agree by chance


class DesignTable(NamedTuple):
    mix_designs: list[Record]  # as the option of that name takes them
    notes: list[str]
    specifications: Specifications


@dataclass(frozen=True)
class PlantTests:
    """One entry for each test. `specimen` and `study` are None where the table does not say."""

    history: History
    study: list[str] | None
    places: list[str]  # such as "line 7"
    sheets: list[str | None]
    notes: list[str]
    left_out: Sequence[LeftOut]
    mix_designs: list[Record]  # from another sheet
    _parts: Sequence[Tests] = field(repr=False)
    _stated: Floats = field(repr=False)
    _layouts: Sequence[Layout] = field(repr=False)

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
    def tests(self) -> list[Record]:
        """As a request's `plant_tests`."""
        additions = [name for part in self._parts for name in part.additions] or [self._layouts[0].addition.name]
        ids = np.array(self.history.ids or [None] * len(self.places), object)
        tests = records_of(self.mixes, self._stated, self._parts[0].form, additions, ids)
        return [
            test | {"strength_mpa": mpa} for test, mpa in zip(tests, self.strength_mpa.round(6).tolist(), strict=True)
        ]

    def specimen_given(self, stated: Specimen | None) -> Specimen:
        return self.history.specimen_given(stated)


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


def _whole(mix_table: MixTable, ids: Cells) -> tuple[Mixes, list[Record]]:
    """A table's mixes, which must all be possible."""
    layout = mix_table.layout
    layout.conclude()
    checked = NO_DESIGNS.check_results(unchecked := mix_table.unchecked(), check_mixes)
    mix_table.take_faults(checked)
    rows, faults = layout.faults.worded()
    if faults:
        places = layout.table.places(rows[:_MOST_ERRORS])
        raise InvalidInputError(FieldError(field=at, message=why) for at, why in zip(places, faults, strict=False))
    additions = [addition.name for addition in mix_table.additions or [layout.addition]]
    return checked.mixes, records_of(checked.mixes, unchecked.values, mix_table.form, additions, ids)


def read_mixes(
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None, encoding: str | None = None
) -> tuple[list[Record], list[str], list[str]]:
    """A table's mixes, which must all be possible, as `/predict` takes them; each one's place; and the notes."""
    source = source_of(table, columns, sheet, encoding, NO_LIMITS)
    tables = mix_tables_of(source, addition_of(family))
    mixes = [mix for each in tables for mix in _whole(each, identities.ids(each.layout))[1]]
    places = [place for each in source.tables for place in each.places(np.arange(len(each)))]
    return mixes, places, source.account.notes()


def read_mix(
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None, encoding: str | None = None
) -> tuple[Record, list[str]]:
    """The one mix in a table, and the notes on how its columns were read."""
    mixes, _, notes = read_mixes(table, family, columns=columns, sheet=sheet, encoding=encoding)
    if len(mixes) != 1:
        raise refusal(f"must hold one mix, not {len(mixes)}")
    return mixes[0], notes


def _designs(layouts: Sequence[Layout]) -> tuple[MixDesigns, list[Record], Specifications]:
    parts, records, specifications = [], [], Specifications()
    for layout in layouts:
        layout.is_by_code = False
        codes = identities.design_codes(layout)
        mix_table, grades = MixTable(layout, has_ages=True), Grades(layout)
        if len(codes) and (codes == "").all():
            layout.missing.append("Mix code")
        layout.faults.add(codes == "", "has no mix code")
        mix_table.codes = np.full(len(codes), "", object)  # or a row without weights would pass for its own design
        specifications |= grades.by_code(codes)
        mixes, own = _whole(mix_table, np.full(len(codes), None))
        parts.append(mixes.replace(age_days=28, curing_temperature_c=20).labelled(Labels(mix_code=codes)))
        for code, mix in zip(codes.tolist(), own, strict=True):
            records.append({MIX_CODE: code} | {name: mix[name] for name in mix if name not in _NOT_OF_A_DESIGN})
    designs = MixDesigns.of(Mixes.joined(parts), "table") if records else NO_DESIGNS
    return designs, list({mix[MIX_CODE]: mix for mix in records}.values()), specifications


def read_mix_designs(
    table: Any,
    family: str = "ggbfs",
    *,
    columns: Columns = None,
    sheet: str | None = None,
    encoding: str | None = None,
    limits: Limits = NO_LIMITS,
) -> DesignTable:
    """A table with a row for each mix code: its weights, and any strength class. Any bad row refuses it."""
    source = source_of(table, columns, sheet, encoding, limits)
    _, records, specifications = _designs(layouts_of(source, addition_of(family)))
    source.check_answers()
    return DesignTable(records, source.account.notes(), specifications)


def read_results(
    table: Any, family: str = "ggbfs", *, columns: Columns = None, sheet: str | None = None, encoding: str | None = None
) -> PlantTests:
    """A table of results to train on, with the study that each comes from."""
    source = source_of(table, columns, sheet, encoding, NO_LIMITS, measured=True)
    return _results(source, family, math.inf, with_studies=True)


def read_plant_tests(
    table: Any,
    family: str = "ggbfs",
    *,
    columns: Columns = None,
    sheet: str | None = None,
    encoding: str | None = None,
    limits: Limits = NO_LIMITS,
    ask_all: bool = False,
) -> PlantTests:
    """A plant's tests, from a file's bytes or a DataFrame. `history` is ready to be given as `plant_tests`.

    A doubt about the dates or a grade is a warning among the notes. With `ask_all` it is a question like any other.
    """
    source = source_of(table, columns, sheet, encoding, limits, measured=True)
    source.ask_all = ask_all
    return _results(source, family, MAX_PLANT_TESTS, with_studies=False)


def plant_table(
    content: bytes,
    family: str,
    columns: Columns,
    sheet: str | None,
    encoding: str | None,
    limits: Limits,
    *,
    ask_all: bool,
    of_designs: bool,
) -> dict[str, Any]:
    """What a table of tests, or `of_designs`, holds: the members of `schemas.plants.PlantTable`."""
    source = source_of(content, columns, sheet, encoding, limits, measured=not of_designs)
    source.ask_all, account = ask_all, source.account
    answer: dict[str, Any] = {"plant_tests": [], "specimen": None, "labels": [], "lines": [], "sheets": []}
    # Codes and weights, with nothing that could be a strength, are designs.
    kinds = {column.meaning.kind for table in source.tables for column in table.columns if column.header}
    if of_designs or (Kind.MIX_CODE in kinds and not kinds & {Kind.STRENGTH, Kind.UNKNOWN, Kind.CAST, Kind.BATCH}):
        layouts: Sequence[Layout] = layouts_of(source, addition_of(family))
        _, designs, specifications = _designs(layouts)
        source.check_answers()
    else:
        read = _results(source, family, MAX_PLANT_TESTS, with_studies=False)
        answer = dict(zip(answer, (read.tests, read.specimen, read.labels, read.lines, read.sheets), strict=True))
        layouts, designs, specifications = read._layouts, read.mix_designs, read.history.specifications  # type: ignore[assignment]
    described = {
        each["key"]: each for one in layouts for each in described_columns(one.columns, one.questions, one.read_as)
    }
    left_out = sorted(account.left_out, key=lambda each: not each.may_be_result)[:_MOST_LEFT_OUT]
    return answer | {
        "mix_designs": designs,
        "specifications": {code: each for code, each in specifications.items() if code is not None},
        "specification": specifications.get(None),
        "columns": list(described.values()),
        "fields": labelled_answers(described.values()),
        "notes": account.notes(),
        "left_out": [each._asdict() | {"test": account.unread_tests.get(each)} for each in left_out],
        "left_out_count": len(account.left_out),
    }


def _results(source: Source, family: str, most_tests: float, *, with_studies: bool) -> PlantTests:
    parts: list[Tests] = []
    addition, account = addition_of(family), source.account
    try:
        layouts = layouts_of(source, addition)
        of_designs = [Layout(source, table, addition) for table in source.designs]
        designs, design_records, specifications = _designs(of_designs)
        for layout in layouts:
            parts.append(read_tests(layout, designs, most_tests, with_studies=with_studies))
            check_count(sum(len(part.mixes) for part in parts), most_tests)
            specifications = merged(specifications, parts[-1].specifications)
    except InvalidInputError as error:
        if error.details:  # a slip in an answer may be why the question stands
            source.check_answers()
        raise
    source.check_answers()
    specimens = {specimen for part in parts for specimen in part.specimens}
    if len(specimens) > 1:
        raise refusal("holds both cubes and cylinders: keep one kind")
    mixes = Mixes.joined([part.mixes for part in parts])
    names = ("strength_mpa", "sheets", "stated", "lines", "places", "ids", "studies")
    columns = [np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in names]
    kept = _without_copies(account, mixes, *columns[:2]) if len(account.sheets) > 1 else slice(None)
    strength_mpa, sheets, stated, lines, places, ids, studies = (column[..., kept] for column in columns)
    mixes, lost = mixes.take(kept), [each for each in account.left_out if each.may_be_result]
    if not len(strength_mpa):
        errors = [FieldError(field=f"line {each.line}", message=each.described) for each in lost[:_MOST_ERRORS]]
        raise InvalidInputError([*refusal("holds no results").errors, *errors])
    if len(account.sheets) > 1:  # a line alone would not say where a result stands
        ids = np.where(ids == "", places, ids)
    history = History(
        mixes,
        strength_mpa,
        [label or None for label in ids.tolist()] if (ids != "").any() else None,
        lines.tolist(),
        next(iter(specimens), None),
        left_out=[f"line {each.line}, {each.described}"[:300] for each in lost],
        stated=None if mixes.labels.mix_code is None else UncheckedMixes(stated, labels=mixes.labels),
        mix_designs=designs,
        specifications=specifications,
    )
    study = np.where(studies == "", sheets, studies).astype(str).tolist() if (studies != "").any() else None
    return PlantTests(
        *(history, study, places.tolist(), sheets.tolist(), account.notes(), account.left_out, design_records),
        *(parts, stated, [*layouts, *of_designs]),
    )


def _without_copies(account: Account, mixes: Mixes, strength_mpa: Floats, sheets: Cells) -> Bools:
    """The tests to keep. A sheet that only repeats the others, as a copy or a summary does, would count them twice."""
    days, is_by_code = mixes.labels.cast_day, np.isnan(mixes.masses_kg_m3[0])
    codes = (
        np.zeros(len(mixes)) if mixes.labels.mix_code is None else cells.distinct(mixes.labels.mix_code)[1] * is_by_code
    )
    keys = [mixes.mix_ids(), codes, mixes.column(AGE), strength_mpa, *([] if days is None else [np.nan_to_num(days)])]
    tests = distinct(np.array(keys))
    counts, kept = np.bincount(tests), np.ones(len(tests), bool)
    for name in account.sheets[::-1]:
        own = sheets == name
        elsewhere = counts - np.bincount(tests[own], minlength=len(counts))
        if own.sum() >= _LEAST_COPIED and (elsewhere[tests[own]] > 0).all():
            counts, kept[own] = elsewhere, False
            account.sheets.remove(name)
            account.left_out.append(LeftOut(None, name, None, "", "only repeats the results of other sheets"))
    return kept
