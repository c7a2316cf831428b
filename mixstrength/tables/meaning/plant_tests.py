"""The tests of all a file's tables as one history, with the designs and specifications that stand beside them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE
from mixstrength.concrete.materials import Material
from mixstrength.concrete.mixes import Mixes, distinct
from mixstrength.concrete.specimens import Specimen
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.history import History
from mixstrength.tables.account import Account, LeftOut
from mixstrength.tables.files.grid import Cells, refusal
from mixstrength.tables.meaning.designs import Designs, read_designs
from mixstrength.tables.meaning.findings import MOST_ERRORS
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.measured_tests import TableTests, check_count, read_tests
from mixstrength.tables.meaning.mix_table import Record, layouts_of, records_of
from mixstrength.tables.meaning.specifications import highest_by_code
from mixstrength.tables.structure.source import Source
from mixstrength.tables.words import cells

_LEAST_COPIED = 3  # fewer results may agree by chance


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


def plant_tests_of(source: Source, addition: Material, most_tests: float, *, with_studies: bool) -> PlantTests:
    parts: list[TableTests] = []
    account = source.account
    try:
        layouts = layouts_of(source, addition)
        of_designs = [Layout(source, table, addition) for table in source.designs]
        designs, design_records, specified = _designs_beside(layouts, of_designs)
        for layout in layouts:
            parts.append(read_tests(layout, designs, most_tests, with_studies=with_studies))
            check_count(sum(len(part.mixes) for part in parts), most_tests)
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
    names = ("strength_mpa", "sheets", "stated", "lines", "places", "ids", "studies")
    columns = [np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in names]
    kept = _without_copies(account, mixes, *columns[:2]) if len(account.sheets) > 1 else slice(None)
    strength_mpa, sheets, stated, lines, places, ids, studies = (column[..., kept] for column in columns)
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
        stated=None if mixes.labels.mix_code is None else UncheckedMixes(stated, labels=mixes.labels),
        mix_designs=designs,
        specifications=highest_by_code(specified, account),
    )
    study = np.where(studies == "", sheets, studies).astype(str).tolist() if (studies != "").any() else None
    additions = [name for part in parts for name in part.additions] or [addition.name]
    return PlantTests(
        *(history, study, places.tolist(), sheets.tolist(), account.notes(), account.left_out, design_records),
        [*layouts, *of_designs],
        partial(records_of, mixes, stated, parts[0].form, additions, ids),
    )


def _designs_beside(results: Sequence[Layout], designs: Sequence[Layout]) -> Designs:
    """Results that have weights of their own are not refused for a fault among the designs."""
    try:
        return read_designs(designs)
    except InvalidInputError as error:
        if any(layout.is_by_code for layout in results):
            raise
        results[0].remark(f"Warning: the mix designs were not used: {str(error)[:300]}.")
        return read_designs(())


def _without_copies(account: Account, mixes: Mixes, strength_mpa: Floats, sheets: Cells) -> Bools:
    """The tests to keep. A sheet that only repeats the others, as a copy or a summary does, would count them twice."""
    keys = [mixes.mix_ids(), mixes.column(AGE), strength_mpa]
    if (days := mixes.labels.cast_day) is not None:
        keys.append(np.nan_to_num(days))
    if (codes := mixes.labels.mix_code) is not None:
        keys.append(cells.distinct(codes)[1] * np.isnan(mixes.masses_kg_m3[0]))  # where no weights tell them apart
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
