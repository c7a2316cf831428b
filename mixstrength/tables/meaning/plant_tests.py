"""The tests of all a file's tables as one history, with the designs and specifications that stand beside them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS, STANDARD_TEMPERATURE_C, TEMPERATURE
from mixstrength.concrete.labels import LABEL_FIELDS, MIX_CODE, Labels
from mixstrength.concrete.mix_designs import NO_DESIGNS, MixDesigns
from mixstrength.concrete.mixes import Mixes, distinct
from mixstrength.concrete.specimens import Specimen
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.history import History
from mixstrength.tables.account import Account, LeftOut
from mixstrength.tables.files.grid import refusal
from mixstrength.tables.meaning import identities
from mixstrength.tables.meaning.findings import MOST_ERRORS
from mixstrength.tables.meaning.layout import Layout, layouts_of
from mixstrength.tables.meaning.measured_tests import Entries, TableTests, check_count, read_tests
from mixstrength.tables.meaning.mix_table import MixTable, Record, records_of
from mixstrength.tables.meaning.specifications import Grades, Specified, highest_by_code
from mixstrength.tables.structure.source import Source
from mixstrength.tables.words import cells

_LEAST_COPIED = 3  # fewer results may agree by chance
_NOT_OF_A_DESIGN = (AGE, TEMPERATURE, *LABEL_FIELDS)
_Designs = tuple[
    MixDesigns, list[Record], list[Specified]
]  # checked, as a request takes them, and what is asked of them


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
    layouts: Sequence[Layout] = field(repr=False)
    _records: Callable[[], list[Record]] = field(repr=False)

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
        strengths = self.strength_mpa.round(6).tolist()
        return [mix | {"strength_mpa": mpa} for mix, mpa in zip(self._records(), strengths, strict=True)]

    def specimen_given(self, stated: Specimen | None) -> Specimen:
        return self.history.specimen_given(stated)


def plant_tests_of(source: Source, family: str, *, for_training: bool = False) -> PlantTests:
    parts: list[TableTests] = []
    account = source.account
    try:
        layouts = layouts_of(source, family)
        of_designs = [Layout(source, table, family) for table in source.designs]
        designs, design_records, specified = _designs_beside(layouts, of_designs)
        for layout in layouts:
            parts.append(read_tests(layout, designs, for_training=for_training))
            check_count(sum(len(part.mixes) for part in parts), for_training)
            specified += parts[-1].specified
    except InvalidInputError as error:
        if error.details:  # a slip in an answer may be why the question stands
            source.check_answers()
        raise
    source.check_answers()
    specimens = {specimen for part in parts for specimen in part.specimens}
    if len(specimens) > 1:
        raise refusal("holds both cubes and cylinders: keep one kind")
    mixes = Mixes.joined([part.mixes for part in parts])
    joined = Entries(*(np.concatenate(each, axis=-1) for each in zip(*(part.entries for part in parts), strict=True)))
    kept = _without_copies(account, mixes, joined) if len(account.sheets) > 1 else slice(None)
    stated, strength_mpa, lines, places, sheets, ids, studies = Entries._make(each[..., kept] for each in joined)
    mixes, lost = mixes.take(kept), [each for each in account.left_out if each.may_be_result]
    if not len(strength_mpa):
        errors = [FieldError(field=f"line {each.line}", message=each.described) for each in lost[:MOST_ERRORS]]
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
        unread_tests=[account.unread_tests[each] for each in lost if each in account.unread_tests],
        stated=None if mixes.labels.mix_code is None else UncheckedMixes(stated, labels=mixes.labels),
        mix_designs=designs,
        specifications=highest_by_code(specified, account),
    )
    study = np.where(studies == "", sheets, studies).astype(str).tolist() if (studies != "").any() else None
    additions = [name for part in parts for name in part.table.addition_names] or [family]
    return PlantTests(
        *(history, study, places.tolist(), sheets.tolist(), account.notes(), account.left_out, design_records),
        [*layouts, *of_designs],
        partial(records_of, mixes, stated, parts[0].table.form, additions, ids),
    )


def read_designs(layouts: Sequence[Layout]) -> _Designs:
    """From tables that give each mix code its weights. Any bad row refuses them all."""
    parts, records, specified = [], {}, []
    for layout in layouts:
        layout.is_by_code = False
        codes = identities.design_codes(layout)
        mix_table, grades = MixTable(layout, has_ages=True), Grades(layout)
        if len(codes) and (codes == "").all():
            layout.missing.append("Mix code")
        layout.faults.add(codes == "", "has no mix code")
        mix_table.codes = np.full(len(codes), "", object)  # or a row without weights would pass for its own design
        specified += grades.specified(codes)
        mixes, own = mix_table.all_or_raise(np.full(len(codes), None))
        standard = mixes.replace(age_days=STANDARD_AGE_DAYS, curing_temperature_c=STANDARD_TEMPERATURE_C)
        parts.append(standard.labelled(Labels(mix_code=codes)))
        for code, mix in zip(codes.tolist(), own, strict=True):
            records[code] = {MIX_CODE: code} | {name: mix[name] for name in mix if name not in _NOT_OF_A_DESIGN}
    checked = MixDesigns.of(Mixes.joined(parts), "table") if records else NO_DESIGNS
    return checked, list(records.values()), specified


def _designs_beside(results: Sequence[Layout], designs: Sequence[Layout]) -> _Designs:
    """Results that have weights of their own are not refused for a fault among the designs."""
    try:
        return read_designs(designs)
    except InvalidInputError as error:
        if any(layout.is_by_code for layout in results):
            raise
        results[0].remark(f"Warning: the mix designs were not used: {str(error)[:300]}.")
        return read_designs(())


def _without_copies(account: Account, mixes: Mixes, entries: Entries) -> Bools:
    """The tests to keep. A sheet that only repeats the others, as a copy or a summary does, would count them twice."""
    keys = [mixes.mix_ids(), mixes.column(AGE), entries.strength_mpa]
    if (days := mixes.labels.cast_day) is not None:
        keys.append(np.nan_to_num(days))
    if (codes := mixes.labels.mix_code) is not None:
        keys.append(cells.distinct(codes)[1] * np.isnan(mixes.masses_kg_m3[0]))  # where no weights tell them apart
    tests = distinct(np.array(keys))
    counts, kept = np.bincount(tests), np.ones(len(tests), bool)
    for name in account.sheets[::-1]:
        own = entries.sheets == name
        elsewhere = counts - np.bincount(tests[own], minlength=len(counts))
        if own.sum() >= _LEAST_COPIED and (elsewhere[tests[own]] > 0).all():
            counts, kept[own] = elsewhere, False
            account.sheets.remove(name)
            account.left_out.append(LeftOut(None, name, None, "", "only repeats the results of other sheets"))
    return kept
