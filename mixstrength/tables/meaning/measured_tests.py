"""Read measured strengths: a plant's tests, or a table to train on. One bad cell costs one result, and is listed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, INPUT_NAMED, STANDARD_AGE_DAYS, TEMPERATURE
from mixstrength.concrete.mix_designs import MixDesigns
from mixstrength.concrete.mixes import ROW, Mixes, distinct
from mixstrength.concrete.specimens import POSSIBLE_STRENGTH_MPA, Specimen
from mixstrength.concrete.validation import Checked
from mixstrength.schemas.limits import MAX_PLANT_TESTS
from mixstrength.tables.account import LeftOut, listed
from mixstrength.tables.files.grid import Cells, blank, objects, too_large
from mixstrength.tables.meaning import identities
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.mix_table import MixTable, records_of
from mixstrength.tables.meaning.specifications import Grades, Specified
from mixstrength.tables.meaning.specimens import shapes_tested, sort_specimens
from mixstrength.tables.meaning.strength_columns import own_ages, set_averages_aside, strength_columns, strengths_mpa
from mixstrength.tables.meaning.titles import refuse_tests_at_other_ages
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words import cells
from mixstrength.tables.words.kinds import Kind
from mixstrength.tables.words.tokens import Tokens

_STRAY = 0.15  # from the middle of its batch. EN 206 lets a whole set range over that much
_MOST_SPECIMENS = 6  # more rows than this are not one batch
_MOST_TO_CORRECT = 1000


class Entries(NamedTuple):
    """One for each test. A text is empty where the table has none."""

    stated: Floats  # shape (fields, tests): what the table itself gives of each mix, or NaN
    strength_mpa: Floats
    lines: Ints
    places: Cells
    sheets: Cells
    ids: Cells
    studies: Cells


class TableTests(NamedTuple):
    table: MixTable
    mixes: Mixes
    entries: Entries
    specimens: set[Specimen]
    specified: list[Specified]


def read_tests(layout: Layout, designs: MixDesigns, *, for_training: bool) -> TableTests:
    table, columns = layout.table, strength_columns(layout)
    check_count(sum(int(column.filled.sum()) for column in columns) / _MOST_SPECIMENS, for_training)
    sort_specimens(layout)
    ages = own_ages(layout, columns)
    layout.is_by_code &= not for_training  # a model is trained on weights
    mix_table = MixTable(layout, measured=True, has_ages=ages is not None)
    read = [strengths_mpa(layout, column) for column in columns]
    grades = Grades(layout)
    specimens = shapes_tested(layout)
    mix_table.codes = _codes(layout, grades, designs)
    ids = identities.ids(layout, mix_table.batches)
    studies = identities.studies(layout) if for_training else blank(len(table))
    if not for_training:
        _warn_of_several_plants(layout)
    layout.conclude()

    if ages is not None and (age := mix_table.fields.get(AGE)):
        tested = ~np.isnan([numbers.values for numbers in read])
        differs = np.logical_or.reduce(tested & (np.abs(ages - age.values) > 1e-6))
        layout.faults.add(differs, f"{age}: differs from the age in the header of this row's strength")
    if (studies != "").any():
        layout.faults.add(studies == "", f"{layout.kinds[Kind.STUDY][0]}: is empty")
    if ages is not None:
        refuse_tests_at_other_ages(layout, ages)
    checked = mix_table.as_tested(designs, needs_weights=for_training)
    checked = _labelled(mix_table, checked, ids, each_row=len(columns) > 1)
    places = np.cumsum(checked.valid) - 1
    if ages is None:  # under a column for each age, an empty cell is a test still to come
        untested = ~np.any([column.filled for column in columns], axis=0) & checked.valid
        layout.leave_out(np.flatnonzero(untested), None, "has no strength")
        ages = np.full((len(columns), len(table)), np.nan)
        ages[:, checked.valid] = checked.mixes.column(AGE)

    def tested_at(rows: Ints, days: Floats) -> tuple[Mixes, Floats]:
        stated = mix_table.values[:, rows]
        stated[ROW[AGE]] = days
        return checked.mixes.take(places[rows]).replace(age_days=days), stated

    strengths = np.empty(ages.shape)
    for at, column in enumerate(columns):
        days = np.where(checked.valid, ages[at], STANDARD_AGE_DAYS)
        strengths[at], unread = _possible(layout, column, read[at], days)
        rows = np.array([row for row in unread if checked.valid[row]][:_MOST_TO_CORRECT], np.intp)
        if len(rows):
            tests = records_of(*tested_at(rows, ages[at, rows]), mix_table.form, mix_table.addition_names, ids[rows])
            layout.account.unread_tests |= {unread[row]: test for row, test in zip(rows.tolist(), tests, strict=True)}
    _leave_out_bad_rows(layout, strengths)
    strengths[:, ~checked.valid] = np.nan
    set_averages_aside(layout, columns, strengths)

    rows, which = np.nonzero(~np.isnan(strengths.T))
    batch = _batches(mix_table, checked, rows, ages[which, rows])
    named = checked.mixes.labels.batch
    is_named = np.zeros(len(rows), bool) if named is None else named[places[rows]].astype(bool)
    first, means = _one_test_a_batch(layout, batch, strengths[which, rows], rows, is_named)
    check_count(len(first), for_training)
    rows, which = rows[first], which[first]
    mixes, stated = tested_at(rows, ages[which, rows])
    where = table.lines[rows], objects(table.places(rows)), objects(table.sheets(rows))
    entries = Entries(stated, means, *where, ids[rows], studies[rows])
    return TableTests(mix_table, mixes, entries, specimens, grades.specified(mix_table.codes))


def _codes(layout: Layout, grades: Grades, designs: MixDesigns) -> Cells:
    """Results without weights need a code, and so do several grades. A name, a grade or a sheet may stand for one."""
    is_needed = layout.is_by_code or len(set(grades.names.tolist())) > 1
    codes = identities.mix_codes(layout, or_names=is_needed)
    if not is_needed or (codes != "").any():
        return codes
    if not layout.is_by_code:
        return grades.names
    if (grades.names == "").all():
        identities.doubt_one_mix(layout)
    sheets = objects(name or "all" for name in layout.table.sheets(np.arange(len(codes))))
    designed = [name for name in set(sheets) if designs.design(name)]
    codes = np.where((grades.names == "") | np.isin(sheets, designed), sheets, grades.names)
    layout.remark(f"No column gives a mix code, so the mixes are {listed(sorted(set(codes)), 5)}.")
    return codes


def _labelled(mix_table: MixTable, checked: Checked, ids: Cells, *, each_row: bool) -> Checked:
    valid, mixes, days = checked.valid, checked.mixes, mix_table.cast_on[checked.valid]
    batches, codes = mix_table.batches[valid], mix_table.codes[valid]
    if each_row or (batches != "").any():
        mix_numbers = distinct(np.array([mixes.mix_ids(), cells.distinct(codes)[1]]))
        names = np.where((ids[valid] == batches) | (ids[valid] == ""), codes, ids[valid])
        is_whole = ~mix_table.layout.table.continued[valid] & each_row
        batches = identities.told_apart(batches, names, days, mix_numbers, is_whole)
    return replace(checked, mixes=mixes.labelled(identities.labels_of(batches, codes, days)))


def check_count(tests: float, for_training: bool) -> None:
    if tests > MAX_PLANT_TESTS and not for_training:
        raise too_large(f"has more than {MAX_PLANT_TESTS:,} tests: keep the latest")


def _is_to_come(tokens: Tokens) -> bool:
    """`pending`, `due 3 March`, `#DIV/0!` or a dash."""
    return not (words := tokens.without("mark number per")) or words[0].means("to_come")


def _possible(
    layout: Layout, column: Column, numbers: cells.Numbers, ages: Floats
) -> tuple[Floats, dict[int, LeftOut]]:
    """The strengths, and by row the cells that may be results but cannot be read."""
    (least, most), age, unread = POSSIBLE_STRENGTH_MPA, INPUT_NAMED[AGE], dict[int, LeftOut]()
    beyond = (numbers.values < least) | (numbers.values > most)
    is_aged = (ages >= age.lowest) & (ages <= age.highest)
    for reason, rows in (
        *numbers.unreadable.items(),
        (f"must be between {least:g} and {most:g} MPa", np.flatnonzero(beyond)),
    ):
        to_come = cells.saying(column.cells[rows], _is_to_come)
        layout.leave_out(rows[to_come], column, reason)
        entries = layout.leave_out(rows := rows[~to_come], column, reason, may_be_result=True)
        unread |= {row: entry for row, entry in zip(rows.tolist(), entries, strict=True) if is_aged[row]}
    unaged = np.flatnonzero(~is_aged & ~beyond & ~np.isnan(numbers.values))
    layout.leave_out(unaged, column, "has no age at which concrete is tested", may_be_result=True)
    return np.where(beyond | ~is_aged, np.nan, numbers.values), unread


def _leave_out_bad_rows(layout: Layout, strengths: Floats) -> None:
    rows, reasons = layout.faults.worded()
    table, lowest = layout.table, np.fmin.reduce(strengths[:, rows], axis=0).tolist()
    for line, sheet, mpa, reason in zip(table.lines[rows].tolist(), table.sheets(rows), lowest, reasons, strict=True):
        layout.account.left_out.append(LeftOut(line, sheet, None, f"{mpa:.4g} MPa" if mpa > 0 else "", reason, mpa > 0))


def _batches(mix_table: MixTable, checked: Checked, rows: Ints, ages: Floats) -> Ints:
    """A number for each batch at each age. Rows are one batch if they share one written mix, or name one batch."""
    named = mix_table.batches
    by_row, continued = distinct(np.array([rows, ages])), mix_table.layout.table.continued
    if not continued.any() and len(set(given := named[named != ""].tolist())) == len(given):
        return by_row
    batch = np.where(named != "", -cells.distinct(named)[1] - 1, np.cumsum(~continued))
    keys = [batch, mix_table.cast_on.astype(float), *np.zeros((2, len(batch))), cells.distinct(mix_table.codes)[1]]
    keys[2][checked.valid], keys[3][checked.valid] = checked.mixes.mix_ids(), checked.mixes.column(TEMPERATURE)
    together = distinct(np.array([distinct(np.array(keys))[rows], ages]))
    # Rows that each hold several specimens are batches already.
    apart = (np.bincount(together)[together] > _MOST_SPECIMENS) | (np.bincount(by_row)[by_row] > 1)
    return distinct(np.array([np.where(apart, by_row, -1), together]))


def _one_test_a_batch(
    layout: Layout, batch: Ints, strengths: Floats, rows: Ints, is_named: Bools
) -> tuple[Ints, Floats]:
    """Each test's first specimen, and its mean. A stray specimen is a test of its own, where it can be seen."""
    counts = np.bincount(batch)
    if counts.max(initial=0) < 2:
        return np.arange(len(batch)), strengths
    ordered, starts = strengths[np.lexsort((strengths, batch))], np.cumsum(counts) - counts
    middle = (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2
    stray: Bools = np.abs(strengths / middle[batch] - 1) > _STRAY
    if stray.any():
        named = [
            f"{mpa:.4g} MPa in {place}"
            for mpa, place in zip(strengths[stray], layout.table.places(rows[stray]), strict=True)
        ]
        layout.remark(
            f"Warning: {listed(named, 5)}: over {_STRAY:.0%} from the other specimens of its batch, so it stands as a "
            "test of its own. Check it."
        )
    # Where a name keeps them together, so do its fellows, and their mean is still the batch's.
    stands_alone = stray | (is_named & (np.bincount(batch, stray)[batch] > 0))
    tests = np.where(stands_alone, len(counts) + np.arange(len(batch)), batch)
    _, first, number = np.unique(tests, return_index=True, return_inverse=True)
    means, order = np.bincount(number, strengths) / np.bincount(number), np.argsort(first)
    layout.remark(f"{len(batch):,} specimens make {len(first):,} tests, each the mean of one batch at one age.")
    return first[order], means[order].round(9)


def _warn_of_several_plants(layout: Layout) -> None:
    for column in (each for each in layout.kinds[Kind.STUDY] if each.words.has("plant")):
        if (count := len(cells.distinct(column.cells[column.filled])[0])) > 1:
            remark = f"Warning: {column} names {count} plants, which are taken as one. Send each plant's tests apart."
            layout.remark(remark)
