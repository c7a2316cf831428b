"""Which columns hold measured strengths, in what unit, and at what age."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, INPUT_NAMED
from mixstrength.tables.meaning.dates import ages_from_dates
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words import cells, units
from mixstrength.tables.words.header_names import HeaderText, shape_in
from mixstrength.tables.words.header_rules import AVERAGE
from mixstrength.tables.words.kinds import IGNORE, SPECIFICATION, STRENGTH, Kind

_SURELY_MPA, _SURELY_PSI = 150.0, 1000.0  # between them lie kgf/cm²
_GRADE_STEPS = {"MPa": 5, "psi": 500, "kgf/cm²": 50}
_LEAST_GRADES = 4  # whole results are all multiples of 5 once in 625 such tables


def strength_columns(layout: Layout) -> list[Column]:
    _adopt_unnamed_specimens(layout)
    columns = layout.kinds[Kind.STRENGTH]
    if not columns:
        layout.missing.append("a column of measured strength, such as 'Strength (MPa)', or one an age, such as '7 day'")
    aged, are_paired = [column for column in columns if column.meaning.age_days], _are_paired(layout)
    seen: dict[tuple[float | None, str], Column] = {}
    for column in columns:
        meaning, age = column.meaning, INPUT_NAMED[AGE]
        other = seen.setdefault((meaning.age_days, meaning.part), column)
        # One header over several columns stands for specimens.
        alike = other.header == column.header or not column.header or (meaning.stated and other.stated)
        if not (alike or are_paired) and other.meaning.specimen == meaning.specimen:
            asked, kept = (other, column) if meaning.stated else (column, other)
            text = f"and {kept} both give the strength, and count as specimens if both are given as it"
            layout.ask(asked, text, IGNORE, STRENGTH)
        if aged and not meaning.age_days:
            text = f"names no age: only one of it and {aged[0]} does"
            own = [number for _, number, _ in column.words.amounts() if number]
            layout.ask(
                column, text, *(f"{STRENGTH}:{days:g}d" for days in (*own[:1], aged[-1].meaning.age_days, 28, 7))
            )
        if meaning.age_days and not age.lowest <= meaning.age_days <= age.highest:
            layout.ask(column, "names an age at which concrete is not tested", f"{STRENGTH}:28d")
    if not are_paired:
        _doubt_numbered(layout, columns)
    title = layout.table.title_words
    others = "other_test" if shape_in(title) else "other_test other_specimen"
    for at in title.places(others)[:1] if not title.has("compression") else ():
        for column in columns:
            if not (column.stated or column.meaning.specimen or column.words.has("compression")):
                layout.ask(column, f"may not be a compressive strength, as a title says {title[at].text!r}", STRENGTH)
    return sorted(columns, key=lambda column: column.meaning.age_days or 0)


def _are_paired(layout: Layout) -> bool:
    """Whether each strength has a column of its own for its age, or for its date of testing."""
    columns, kinds = layout.kinds[Kind.STRENGTH], layout.kinds
    ages = kinds[Kind.AGE] or (kinds[Kind.TESTED] if kinds[Kind.CAST] else [])
    return len(ages) == len(columns) > 1 and not any(column.meaning.age_days for column in columns)


def own_ages(layout: Layout, columns: list[Column]) -> Floats | None:
    """In days, with shape (columns, rows). None where one age holds for all the strengths of a row."""
    shape = len(columns), len(layout.table)
    if not _are_paired(layout):
        days = np.array([column.meaning.age_days or np.nan for column in columns])
        return np.broadcast_to(days[:, None], shape) if columns and not np.isnan(days).any() else None
    ages, layout.kinds[Kind.AGE] = layout.kinds[Kind.AGE], []
    if not ages:
        return np.array([ages_from_dates(layout, column)[0] for column in layout.kinds[Kind.TESTED]])
    by_part = {column.meaning.part: column for column in ages}
    if len(by_part) == len(ages) and by_part.keys() == {column.meaning.part for column in columns}:
        ages = [by_part[column.meaning.part] for column in columns]
    days = np.empty(shape)
    for at, (age, column) in enumerate(zip(ages, columns, strict=True)):
        unit = named if (named := age.unit) in units.TIME else "days"
        layout.note_read(age, f"the age of {column}, in {unit}")
        days[at] = age.converted(unit, units.TIME).values
    return days


def _doubt_numbered(layout: Layout, columns: list[Column]) -> None:
    """1, 2 and 3 may count specimens or days. Specimens agree, and ages rise."""
    numbered = {}
    for column in (each for each in columns if not each.stated):
        figures = [(number, column.words.at(following).unit) for _, number, following in column.words.amounts()]
        if len(figures) == 1 and figures[0][0] in range(1, 7) and figures[0][1] not in units.TIME:
            numbered[int(figures[0][0])] = column
    if len(numbered) < 2:
        return
    first, last = (cells.median(numbered[end(numbered)].used) for end in (min, max))
    for number, column in numbered.items() if first and last else ():
        if column.meaning.age_days and not column.meaning.part and last < 1.1 * first:
            layout.ask(
                column, f"may be specimen {number}, not day {number}", f"{STRENGTH}:28d", f"{STRENGTH}:{number}d"
            )
        elif not column.meaning.age_days and last > 1.35 * first:
            layout.ask(column, f"may be day {number}, not specimen {number}", f"{STRENGTH}:{number}d", STRENGTH)


def _adopt_unnamed_specimens(layout: Layout) -> None:
    """Like numbers beside a strength, with no header or as `Average`: a merged header looks so, once saved as text."""
    left = None
    for column in layout.table.columns:
        if column.kind in (Kind.STRENGTH, Kind.UNKNOWN) and not len(column.used):
            continue  # room for one more specimen
        words = HeaderText.of(column.words).words
        is_average = bool(words) and words.only("average")
        is_beside = left and left.kind is Kind.STRENGTH
        if left and is_beside and column.kind is Kind.UNKNOWN and (is_average or not column.header):
            with np.errstate(all="ignore"):
                ratios = np.abs(column.numbers.values / left.numbers.values - 1)
            if np.isfinite(ratios).any() and cells.median(ratios[np.isfinite(ratios)]) < 0.1:
                layout.move(column, Kind.STRENGTH)
                column.meaning = replace(left.meaning, part=AVERAGE if is_average else column.key)
        elif left and is_beside and _is_average(column) and not column.meaning.age_days:
            column.meaning = replace(
                column.meaning, age_days=left.meaning.age_days if left.meaning.part or not left.header else None
            )
        left = column


def _is_average(column: Column) -> bool:
    return AVERAGE in column.meaning.part


def strengths_mpa(layout: Layout, column: Column) -> cells.Numbers:
    unit, used = column.unit, column.used
    age = f"{column.meaning.age_days:g}d " if column.meaning.age_days else ""
    if unit not in units.STRESS:
        typical = np.sort(used)[(len(used) - 1) // 2] if len(used) else 0
        in_ksi = 0 < typical < 12 and any(each.meaning.unit == units.LB_YD3 for each in layout.table.columns)
        if unit or in_ksi or _SURELY_MPA < typical < _SURELY_PSI:
            why = "may be ksi" if in_ksi else "is too much for MPa"
            text = f"is in {unit}, which is not a strength's unit" if unit else f"holds about {typical:g}, which {why}"
            layout.ask(column, text, *(f"{STRENGTH}:{age}{each}" for each in ("kgf/cm2", "psi", "ksi", "MPa")))
        unit = "psi" if typical >= _SURELY_PSI else "MPa"
    is_round = unit in _GRADE_STEPS and len(used) >= _LEAST_GRADES and not (used % _GRADE_STEPS[unit]).any()
    if is_round and (np.ptp(used) or unit != "MPa") and not (column.stated or column.words.has("measured")):
        layout.ask(column, "holds only round grades, so it may be what was specified", SPECIFICATION, STRENGTH)
    at_age = f" at {column.meaning.age_days:g} days" if column.meaning.age_days else ""
    layout.note_read(column, f"{'average ' * _is_average(column)}strength{at_age}, in {unit}")
    return column.converted(unit, units.STRESS)


def set_averages_aside(layout: Layout, columns: list[Column], strengths: Floats) -> None:
    """An average counts only where its specimens are not given. One that they do not make is reported."""
    at_age: dict[float | None, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for at, column in enumerate(columns):
        at_age[column.meaning.age_days][_is_average(column)].append(at)
    for specimens, averages in at_age.values():
        counts = (~np.isnan(strengths[specimens])).sum(axis=0)
        means = np.nansum(strengths[specimens], axis=0) / np.maximum(counts, 1)
        for at in averages if specimens else ():
            differs = (counts > 0) & (np.abs(strengths[at] - means) > 0.03 * means + 0.5)
            reason = "is not the average of its specimens, which were used instead"
            layout.leave_out(np.flatnonzero(differs), columns[at], reason, may_be_result=True)
            layout.remark(f"{columns[at]} counts only in rows that give no specimens.")
            strengths[at, counts > 0] = np.nan
