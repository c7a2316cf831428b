"""Read measured strengths: a plant's tests, or a table to train on. One bad cell costs one result, and is listed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, INPUT_NAMED, TEMPERATURE, Form
from mixstrength.concrete.mixes import Mixes, distinct
from mixstrength.concrete.specimens import POSSIBLE_STRENGTH_MPA, Specimen
from mixstrength.concrete.validation import Checked, check_mixes
from mixstrength.tables.account import LeftOut, listed
from mixstrength.tables.files.grid import Cells, blank, objects, texts_of, too_large
from mixstrength.tables.meaning.conditions import casting_column, readings
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.mix_table import MixTable
from mixstrength.tables.meaning.row_faults import escaped
from mixstrength.tables.meaning.titles import title_of
from mixstrength.tables.structure.source import Column
from mixstrength.tables.words import cells, units
from mixstrength.tables.words.given_columns import IGNORE, STRENGTH
from mixstrength.tables.words.vocabulary import AVERAGES, OTHER_TEST, SHAPES, Kind

_SURELY_MPA, _SURELY_PSI = 150.0, 1000.0  # between them lie kgf/cm²
_STRAY = 0.15  # from the middle of its batch. EN 206 lets a whole set range over that much
_MOST_SPECIMENS = 6  # more rows than this are not one batch
_TO_COME = (
    r"^\W*(?:pending|tb[acd]|due.*|await.*|n/?a|n\.?t|nan|not (?:yet )?(?:tested|due)|to (?:come|follow)|div/0|)\W*$"
)
_COMPRESSED = rf"^[\W\dxm]*(?:{'|'.join(SHAPES.values())}|compressi\w+(?: strength)?)[\W\dxm]*$"
_OTHER_SPECIMEN = r"^[\W\dx]*(?:(?:cores?|beams?|prisms?|split|flex|mor)[\W\dxm]*$|flexur|splitting|.*tensile|modulus)"


@dataclass(frozen=True)
class Tests:
    """One entry for each test of one table. A text is empty, and a date NaT, where the table has none."""

    mixes: Mixes
    strength_mpa: Floats
    lines: Ints
    places: Cells
    sheets: Cells
    ids: Cells
    studies: Cells
    cast_on: cells.Dates
    specimens: set[Specimen]
    form: Form
    additions: list[str]


def read_tests(layout: Layout, most_tests: float, *, with_studies: bool) -> Tests:
    table, columns = layout.table, _strength_columns(layout)
    ages = np.array([column.meaning.age_days or np.nan for column in columns])
    has_ages = bool(columns) and not np.isnan(ages).any()
    check_count(sum(int(cells.filled(column.cells).sum()) for column in columns) / _MOST_SPECIMENS, most_tests)
    _sort_specimens(layout)
    mix_table = MixTable(layout, measured=True, has_ages=has_ages)
    read = [_strengths_mpa(layout, column) for column in columns]
    specimens = _specimens(layout, columns)
    ids, batches = layout.texts(Kind.LABEL, Kind.BATCH), layout.texts(Kind.BATCH)
    studies = layout.texts(Kind.STUDY) if with_studies else blank(len(table), 1)[:, 0]
    if not with_studies:
        _warn_of_several_plants(layout)
    cast_on = _cast_on(layout, mix_table)
    layout.conclude()

    strengths = np.array([_possible(layout, column, numbers) for column, numbers in zip(columns, read, strict=True)])
    tested = ~np.isnan(strengths)
    if has_ages and (stated := mix_table.fields.get(AGE)):
        differs = (tested & (np.abs(ages[:, None] - stated.values) > 1e-6)).any(axis=0)
        layout.problems.add(differs, f"{stated}: differs from the age in the header of this row's strength")
    if (studies != "").any():
        layout.problems.add(studies == "", f"{layout.kinds[Kind.STUDY][0]}: is empty")
    checked = check_mixes(mix_table.unchecked())
    mix_table.take_faults(checked)
    _leave_out_bad_rows(layout, strengths)
    if not has_ages:  # under a column for each age, an empty cell is a test still to come
        untested = ~np.any([cells.filled(column.cells) for column in columns], axis=0) & checked.valid
        layout.account.left_out += _entries(layout, np.flatnonzero(untested), None, "has no strength")
    strengths[:, ~checked.valid] = np.nan
    _set_averages_aside(layout, columns, strengths)

    rows, which = np.nonzero(~np.isnan(strengths.T))
    places = (np.cumsum(checked.valid) - 1)[rows]
    ages = ages[which] if has_ages else checked.mixes.column(AGE)[places]
    batch = _batches(layout, batches, cast_on, checked, rows, ages)
    first, means = _one_test_a_batch(layout, batch, strengths[which, rows], rows)
    check_count(len(first), most_tests)
    rows, mixes = rows[first], checked.mixes.take(places[first]).replace(age_days=ages[first])
    return Tests(
        *(mixes, means, table.lines[rows], objects(table.places(rows)), objects(table.sheets(rows))),
        *(ids[rows], studies[rows], cast_on[rows], specimens, mix_table.form),
        [addition.name for addition in mix_table.additions],
    )


def check_count(tests: float, most_tests: float) -> None:
    if tests > most_tests:
        raise too_large(f"has more than {most_tests:,} tests: keep the latest")


def _strength_columns(layout: Layout) -> list[Column]:
    _adopt_unnamed_specimens(layout)
    columns = layout.kinds[Kind.STRENGTH]
    if not columns:
        layout.missing.append("a column of measured strength, such as 'Strength (MPa)', or one an age, such as '7 day'")
    aged = [column for column in columns if column.meaning.age_days]
    seen: dict[tuple[float | None, str], Column] = {}
    for column in columns:
        meaning, age = column.meaning, INPUT_NAMED[AGE]
        other = seen.setdefault((meaning.age_days, meaning.part), column)
        # One header over several columns stands for specimens.
        alike = other.header == column.header or not column.header or (meaning.stated and other.meaning.stated)
        if not alike and other.meaning.specimen == meaning.specimen:
            asked, kept = (other, column) if meaning.stated else (column, other)
            text = f"and {kept} both give the strength, and count as specimens if both are given as it"
            layout.ask(asked, text, IGNORE, STRENGTH)
        if aged and not meaning.age_days:
            text = f"names no age: only one of it and {aged[0]} does"
            layout.ask(column, text, *(f"{STRENGTH}:{days:g}d" for days in (aged[-1].meaning.age_days, 28, 7)))
        if meaning.age_days and not age.lowest <= meaning.age_days <= age.highest:
            layout.ask(column, "names an age at which concrete is not tested", f"{STRENGTH}:28d")
    _doubt_numbered(layout, columns)
    if test := re.search(OTHER_TEST, title := title_of(layout.table)):
        for column in columns if "compress" not in title else ():
            if not (column.meaning.stated or column.meaning.specimen or "comp" in column.header.lower()):
                layout.ask(column, f"may not be a compressive strength, as a title says {test[0]!r}", STRENGTH)
    return sorted(columns, key=lambda column: column.meaning.age_days or 0)


def _doubt_numbered(layout: Layout, columns: list[Column]) -> None:
    """1, 2 and 3 may count specimens or days. Specimens agree, and ages rise."""
    numbered = {int(found[1]): each for each in columns if (found := re.fullmatch(r"\D*([1-6])\D*", each.header))}
    numbered = {
        n: each
        for n, each in numbered.items()
        if not (each.meaning.stated or re.search(r"(?i)\d\W?[dhw]", each.header))
    }
    if len(numbered) < 2:
        return
    first, last = (cells.median(layout.used(numbered[end(numbered)])) for end in (min, max))
    for number, column in numbered.items() if first and last else ():
        if column.meaning.age_days and not column.meaning.part and last < 1.1 * first:
            layout.ask(
                column, f"may be specimen {number}, not day {number}", f"{STRENGTH}:28d", f"{STRENGTH}:{number}d"
            )
        elif not column.meaning.age_days and last > 1.35 * first:
            layout.ask(column, f"may be day {number}, not specimen {number}", f"{STRENGTH}:{number}d", STRENGTH)


def _adopt_unnamed_specimens(layout: Layout) -> None:
    """Like numbers beside a strength, with no header or as `Average`: a merged header looks so, once saved as text."""
    columns = layout.table.columns
    for left, column in pairwise(columns):
        is_average = column.header.strip(" .").lower() in AVERAGES
        if (
            left.meaning.kind is Kind.STRENGTH
            and column.meaning.kind is Kind.UNKNOWN
            and (is_average or not column.header)
        ):
            with np.errstate(all="ignore"):
                ratios = np.abs(layout.numbers(column).values / layout.numbers(left).values - 1)
            if np.isfinite(ratios).any() and cells.median(ratios[np.isfinite(ratios)]) < 0.1:
                layout.move(column, Kind.STRENGTH)
                column.meaning = replace(left.meaning, part=AVERAGES[0] if is_average else column.key)
        elif column.meaning.kind is Kind.STRENGTH and _is_average(column) and not column.meaning.age_days:
            column.meaning = replace(column.meaning, age_days=left.meaning.age_days if left.meaning.part else None)


def _is_average(column: Column) -> bool:
    return bool(set(column.meaning.part.split()) & set(AVERAGES))


def _strengths_mpa(layout: Layout, column: Column) -> cells.Numbers:
    unit, used = layout.unit_of(column), layout.used(column)
    if unit not in units.STRESS:
        typical = np.sort(used)[(len(used) - 1) // 2] if len(used) else 0
        age = f"{column.meaning.age_days:g}d " if column.meaning.age_days else ""
        in_ksi = 0 < typical < 12 and any(each.meaning.unit == units.LB_YD3 for each in layout.table.columns)
        if unit or in_ksi or _SURELY_MPA < typical < _SURELY_PSI:
            why = "may be ksi" if in_ksi else "is too much for MPa"
            text = f"is in {unit}, which is not a strength's unit" if unit else f"holds about {typical:g}, which {why}"
            layout.ask(column, text, *(f"{STRENGTH}:{age}{each}" for each in ("kgf/cm2", "psi", "ksi", "MPa")))
        unit = "psi" if typical >= _SURELY_PSI else "MPa"
    age = f" at {column.meaning.age_days:g} days" if column.meaning.age_days else ""
    layout.note_read(column, STRENGTH, f"{'average ' * _is_average(column)}strength{age}, in {unit}")
    return layout.converted(column, unit or "", units.STRESS)


def _possible(layout: Layout, column: Column, numbers: cells.Numbers) -> Floats:
    least, most = POSSIBLE_STRENGTH_MPA
    beyond = (numbers.values < least) | (numbers.values > most)
    for reason, rows in (
        *numbers.unreadable.items(),
        (f"must be between {least:g} and {most:g} MPa", np.flatnonzero(beyond)),
    ):
        to_come = cells.matching(column.cells[rows], _TO_COME)
        layout.account.left_out += _entries(layout, rows[to_come], column, reason)
        layout.account.left_out += _entries(layout, rows[~to_come], column, reason, may_be_result=True)
    return np.where(beyond, np.nan, numbers.values)


def _entries(
    layout: Layout, rows: Ints, column: Column | None, reason: str, *, may_be_result: bool = False
) -> Iterator[LeftOut]:
    values = texts_of(column.cells[rows]) if column else [""] * len(rows)
    for line, sheet, value in zip(layout.table.lines[rows].tolist(), layout.table.sheets(rows), values, strict=True):
        yield LeftOut(
            line, sheet, (column.header or column.key) if column else None, value[:200], reason, may_be_result
        )


def _leave_out_bad_rows(layout: Layout, strengths: Floats) -> None:
    rows, reasons = layout.problems.worded()
    lowest = np.fmin.reduce(strengths[:, rows], axis=0).tolist()
    for line, sheet, mpa, reason in zip(
        layout.table.lines[rows].tolist(), layout.table.sheets(rows), lowest, reasons, strict=True
    ):
        layout.account.left_out.append(LeftOut(line, sheet, None, f"{mpa:.4g} MPa" if mpa > 0 else "", reason, mpa > 0))


def _set_averages_aside(layout: Layout, columns: list[Column], strengths: Floats) -> None:
    """An average counts only where its specimens are not given. One that they do not make is reported."""
    for at, average in enumerate(columns):
        own = [
            n
            for n, each in enumerate(columns)
            if each.meaning.age_days == average.meaning.age_days and not _is_average(each)
        ]
        if _is_average(average) and own:
            counts = (~np.isnan(strengths[own])).sum(axis=0)
            means = np.nansum(strengths[own], axis=0) / np.maximum(counts, 1)
            differs = (counts > 0) & (np.abs(strengths[at] - means) > 0.03 * means + 0.5)
            reason = "is not the average of its specimens, which were used instead"
            layout.account.left_out += _entries(layout, np.flatnonzero(differs), average, reason, may_be_result=True)
            layout.account.remarks.append(f"{average} counts only in rows that give no specimens.")
            strengths[at, counts > 0] = np.nan


def _batches(layout: Layout, named: Cells, cast_on: cells.Dates, checked: Checked, rows: Ints, ages: Floats) -> Ints:
    """A number for each batch at each age. Rows are one batch if they share one written mix, or name one batch."""
    by_row, continued = distinct(np.array([rows, ages])), layout.table.continued
    if not (continued.any() or (named != "").any()):
        return by_row
    batch = np.where(named != "", -cells.distinct(named)[1] - 1, np.cumsum(~continued))
    keys = [batch, cast_on.astype(float), *np.zeros((2, len(batch)))]
    keys[2][checked.valid], keys[3][checked.valid] = checked.mixes.mix_ids(), checked.mixes.column(TEMPERATURE)
    together = distinct(np.array([distinct(np.array(keys))[rows], ages]))
    # Rows that each hold several specimens are batches already.
    apart = (np.bincount(together)[together] > _MOST_SPECIMENS) | (np.bincount(by_row)[by_row] > 1)
    return distinct(np.array([np.where(apart, by_row, -1), together]))


def _one_test_a_batch(layout: Layout, batch: Ints, strengths: Floats, rows: Ints) -> tuple[Ints, Floats]:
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
        layout.account.remarks.append(
            f"Warning: {listed(named, 5)}: over {_STRAY:.0%} from the other specimens of its batch, so it stands as a "
            "test of its own. Check it."
        )
    tests = np.where(stray, len(counts) + np.arange(len(batch)), batch)
    _, first, number = np.unique(tests, return_index=True, return_inverse=True)
    means, order = np.bincount(number, strengths) / np.bincount(number), np.argsort(first)
    layout.account.remarks.append(
        f"{len(batch):,} specimens make {len(first):,} tests, each the mean of one batch at one age."
    )
    return first[order], means[order].round(9)


def _sort_specimens(layout: Layout) -> None:
    """A register may say under any header what each specimen was, and list beams and cores among its cubes."""
    for column in (*layout.kinds[Kind.DESCRIPTION], *layout.kinds[Kind.UNKNOWN], *layout.kinds[Kind.LABEL]):
        first = column.cells[: cells.SAMPLE_ROWS]
        is_id = column.meaning.kind is Kind.LABEL and cells.matching(first, r"\d$").any()  # such as Cube 7
        if not (column.meaning.stated or is_id) and (named := cells.matching(first, _COMPRESSED)).any():
            named |= cells.matching(first, _OTHER_SPECIMEN)
            if 2 * named.sum() > cells.filled(first).sum():
                layout.move(column, Kind.SPECIMEN)
    for column in layout.kinds[Kind.SPECIMEN]:
        message = f"{escaped(column)}: %s is not a compression test of a cast cube or cylinder"
        layout.problems.add(cells.matching(column.cells, _OTHER_SPECIMEN), message, column.cells)


def _specimens(layout: Layout, columns: list[Column]) -> set[Specimen]:
    named = {column.meaning.specimen: column for column in columns if column.meaning.specimen}
    if len(named) > 1:
        for column in (each for each in columns if each.meaning.specimen):
            layout.ask(column, "stands in a table of both cubes and cylinders, of which one kind is read", STRENGTH)
    return {*named, *(shape for _, shape, _ in layout.specimens())}


def _warn_of_several_plants(layout: Layout) -> None:
    for column in (each for each in layout.kinds[Kind.STUDY] if "plant" in each.header.lower()):
        if (count := len(cells.distinct(column.cells[cells.filled(column.cells)])[0])) > 1:
            remark = f"Warning: {column} names {count} plants, which are taken as one. Send each plant's tests apart."
            layout.account.remarks.append(remark)


def _cast_on(layout: Layout, mix_table: MixTable) -> cells.Dates:
    """A date only weighs a result, so a doubtful one is left out, and its result kept."""
    dates = np.full(len(layout.table), "NaT", "datetime64[D]")
    if not layout.kinds[Kind.CAST]:
        return dates
    column = casting_column(layout)
    age = mix_table.fields.get(AGE)
    from_dates = age is not None and column in age.columns
    ways = readings(*age.columns) if age and from_dates else readings(column)
    if age and from_dates:
        ways = [
            way
            for way in ways
            if np.array_equal((way[1] - way[0]) / np.timedelta64(1, "D"), age.values, equal_nan=True)
        ]
    if len(ways) > 1:
        answers = f'"{column.key}=cast_on:dmy" or "{column.key}=cast_on:mdy"'
        layout.account.remarks.append(f"{column} may give the day or the month first. To use it, give it as {answers}.")
        return dates
    if not from_dates and not np.isnat(ways[0][0]).all():
        layout.note_read(column, "cast_on", "the date of casting")
        unread = np.flatnonzero(np.isnat(ways[0][0]) & cells.filled(column.cells))
        layout.account.left_out += _entries(layout, unread, column, "is not a date, so its result has none")
    return ways[0][0]
