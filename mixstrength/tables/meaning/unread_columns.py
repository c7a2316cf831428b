"""A default is taken only where nothing unread could be that quantity. Values count as well as headers."""

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import AGE, AIR, STANDARD_TEMPERATURE_C, TEMPERATURE
from mixstrength.concrete.materials import ADDITIONS, CEMENT, MATERIALS, SUPERPLASTICIZER, WATER, Material
from mixstrength.tables.files.grid import objects, texts_of
from mixstrength.tables.meaning.conditions import in_use, look_like_ages
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.titles import is_about_heat
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import SAMPLE_ROWS, is_number, median, read_dates, saying
from mixstrength.tables.words.kinds import OTHER, STRENGTH, Kind, What, field_of, name_of
from mixstrength.tables.words.tokens import Tokens

_MOST_AGE, _MOST_AIR, _MOST_MASS, _LEAST_SERIAL_ROWS = 1100, 12, 1500, 12
_MOST_YIELD_M3 = 1.08  # with a further material, and without air


def doubt_unread(layout: Layout, *, needs_age: bool, measured: bool) -> None:
    """Ask about each column that was not understood and could be an input."""
    of_designs: list[What] = [] if layout.is_by_code else [Kind.AIR, Kind.CEMENT_CLASS, SUPERPLASTICIZER]
    absent = {kind for kind in (Kind.TEMPERATURE, *of_designs) if not layout.kinds[kind]}
    absent |= {Kind.AGE} if needs_age and AGE not in layout.fields else set()
    absent |= {Kind.STRENGTH} if measured and not layout.kinds[Kind.STRENGTH] else set()
    unknown = [] if layout.source.answers.ignore_the_rest else layout.kinds[Kind.UNKNOWN]
    dated = [column for column in (*layout.kinds[Kind.CAST], *unknown) if Kind.AGE in absent and _holds_dates(column)]
    if Kind.AGE in absent:
        for column in layout.kinds[Kind.TESTED]:
            if _holds_dates(column):
                layout.ask(column, "is a date of testing, but no column gives the age or the date of casting")
        for order, column in enumerate(dated if len(dated) > 1 or layout.kinds[Kind.TESTED] else ()):
            if not column.stated:
                choices = ("tested_on", "cast_on") if order else ("cast_on", "tested_on")
                layout.ask(column, "may be a date of casting or of testing, which would give the age", *choices)
    for column in (column for column in unknown if column not in dated and column.filled.any()):
        hint = column.meaning.resembles
        if hint is Kind.STRENGTH:
            if measured:
                layout.ask(column, "may be a compressive strength", STRENGTH)
        elif hint and (hint in absent or (isinstance(hint, Material) and not layout.is_by_code)):
            if _says_something(column):
                layout.ask(column, f"may be the {name_of(hint)}", *_choices_for(hint, column.unit))
        elif not hint and (question := _could_be(layout, column, absent)):
            layout.ask(column, *question)
    if not layout.source.answers.ignore_the_rest:
        _doubt_the_known(layout, absent)


def _doubt_the_known(layout: Layout, absent: set[What]) -> None:
    """A header that is taken for a remark or an id may still stand over an input that no other column gives."""
    for column in (each for each in layout.kinds[Kind.DESCRIPTION] if not (each.stated or layout.is_by_code)):
        hint = column.meaning.resembles
        if hint is Kind.UNCOVERED and not layout.kinds[hint] and in_use(layout, column).any():
            layout.ask(column, "names a material that is not covered", OTHER)
        elif hint and not layout.kinds[hint] and (hint is not Kind.AGE or hint in absent) and len(column.used):
            layout.ask(column, f"may be the {name_of(hint)}", *_choices_for(hint, column.unit))
    for column in layout.kinds[Kind.LABEL] if Kind.AGE in absent else ():
        has_28 = not column.stated and "28" in map(str.strip, texts_of(column.cells[:SAMPLE_ROWS]))
        if has_28 and look_like_ages(used := column.used) and np.ptp(used):
            layout.ask(column, "holds what look like test ages", AGE, "id")


def _says_something(column: Column) -> bool:
    """A figure other than 0, a yes, or of the curing any word but those for standard curing. Not the default."""
    is_heat = column.meaning.resembles is Kind.TEMPERATURE

    def is_telling(words: Tokens) -> bool:
        is_worded = bool(words.without("figure mark")) and not words.has("standard no")
        return words.has("unusual site yes") or (is_heat and is_worded and column.words.has("curing"))

    if is_heat and np.all(column.numbers.values == STANDARD_TEMPERATURE_C):
        return False
    return bool(
        set("123456789").intersection("".join(texts_of(column.cells))) or saying(column.cells, is_telling).any()
    )


def _holds_dates(column: Column) -> bool:
    cells = objects(text for text in column.first(20) if not is_number(text))
    return any(2 * np.isnat(dates).sum() < len(dates) for dates in read_dates(cells, ("dmy", "mdy")).values())


def _choices_for(kind: What, unit: str | None) -> list[str]:
    if kind is SUPERPLASTICIZER:
        both = [SUPERPLASTICIZER.mass_field, SUPERPLASTICIZER.percent_field]
        return both[1:] if unit in units.DOSE_BY_BINDER else both[:1] if unit in units.DOSE else both
    if kind in ADDITIONS and isinstance(kind, Material):
        return [kind.percent_field if unit in units.SHARE else kind.mass_field, OTHER]
    return [AGE, f"{AGE}:hours"] if kind is Kind.AGE and not unit else [field_of(kind)]


@np.errstate(over="ignore")
def _could_be(layout: Layout, column: Column, absent: set[What]) -> tuple[str, ...] | None:
    """The question that a column's values raise, and its choices."""
    numbers, unit = column.numbers, column.unit
    unreadable = sum(map(len, numbers.unreadable.values()))
    values = numbers.values[np.isfinite(numbers.values)]
    used = values[values != 0]
    if not len(used) or unreadable > len(values) or _counts_rows(layout, column, values):
        if Kind.TEMPERATURE in absent and unreadable and is_about_heat(column):
            return "may speak of the curing temperature", TEMPERATURE
        return None
    low, typical, high = np.sort(used)[[len(used) // 20, len(used) // 2, -1 - len(used) // 20]]
    is_whole = (used * 2 == np.round(used * 2)).mean() > 0.9
    like_ages = unit in units.TIME or (not unit and low > 0 and high <= _MOST_AGE and (is_whole or high < 3))
    like_degrees = unit in units.DEGREES or (not unit and low > -20 and 1 < high <= 180 and typical <= 100)
    strength = f"{STRENGTH}:{column.header}d" if column.header.isdigit() else STRENGTH
    could = {
        f"the {kind.noun}": choices
        for kind, is_like, choices in (
            (Kind.STRENGTH, not unit and low > 1, [strength]),
            (Kind.AGE, like_ages, _choices_for(Kind.AGE, unit)),
            (Kind.TEMPERATURE, like_degrees, [TEMPERATURE]),
            (Kind.AIR, unit in (None, units.PERCENT) and low > 0 and high <= _MOST_AIR, [AIR]),
        )
        if kind in absent and is_like
    }
    is_amount = unit not in (*units.TIME, *units.DEGREES, *units.STRESS) and low > 0
    if is_amount and not layout.is_by_code and _fits_in(layout, column, typical):
        unlikely = ADDITIONS if layout.missing else ()  # what a table cannot do without comes first
        lacking = [each for each in MATERIALS if not layout.kinds[each]]
        lacking.sort(key=lambda each: (each is SUPERPLASTICIZER) != (typical < 15) or each in unlikely)
        shares = [each.percent_field for each in lacking if each in (*ADDITIONS, SUPERPLASTICIZER) and high <= 100]
        masses = [] if unit == units.PERCENT else [each.mass_field for each in lacking]
        could["a material"] = [*masses, *shares, Kind.AIR_ENTRAINER.field, OTHER]
    if not could:
        return None
    choices = [choice for each in could.values() for choice in each]
    if "the age" in could and look_like_ages(used):
        return "holds what look like test ages", *choices
    *others, last = could
    return f"may be {', '.join(others)}{' or ' * bool(others)}{last}", *choices


def _counts_rows(layout: Layout, column: Column, values: Floats) -> bool:
    """Row numbers, tickets and ids such as 007."""
    steps, first = np.diff(values), column is layout.table.columns[0]
    if any(text[:1] == "0" and text[1:2].isdecimal() for text in texts_of(column.cells[:SAMPLE_ROWS])):
        return True
    if not (values == values.round()).all() or len(values) < len(layout.table):
        return False
    counts = (steps == 1).all() and (len(values) > 3 or (values[0] <= 1 and (first or not column.header)))
    return bool(counts or (len(values) > _LEAST_SERIAL_ROWS and (steps > 0).all() and median(steps) < 3))


def _fits_in(layout: Layout, column: Column, typical: float) -> bool:
    """Whether a cubic metre has room for this much more."""
    if typical <= 100 or layout.missing or not {CEMENT.mass_field, WATER.mass_field} <= layout.fields.keys():
        return typical <= 2 * _MOST_MASS if layout.missing else typical <= _MOST_MASS
    values = column.numbers.values
    without = median(layout.volume_m3()[values > 0])
    return bool(typical <= _MOST_MASS and not without < _MOST_YIELD_M3 < without + typical / 3000)
