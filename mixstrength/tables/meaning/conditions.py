"""Read what a mix is besides its proportions: its age, curing, air and cement, and any material that is not covered."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.cements import CEMENTS, STRENGTH_CLASSES, NamedCement, cement_named
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    CEMENT_CLASS,
    CEMENT_TYPE,
    ENTRAPPED_AIR_PERCENT,
    MOST_ENTRAPPED_AIR_PERCENT,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
)
from mixstrength.concrete.materials import CEMENT
from mixstrength.tables.meaning.dates import TEST_AGES_DAYS, ages_from_dates
from mixstrength.tables.meaning.layout import Layout, Quantity
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import distinct, saying, says_no
from mixstrength.tables.words.kinds import IGNORE, Kind, field_of, name_of
from mixstrength.tables.words.tokens import Tokens

_MOST_AIR_FRACTION = 0.2
_MOST_CEMENTS = 1000
_ROMAN = str.maketrans({"1": "I", "2": "II", "3": "III", "5": "V"})


def read_curing(layout: Layout, *, dated: bool) -> None:
    """`dated` takes the age from the dates of casting and testing, where no column gives it."""
    kinds, in_pounds = layout.kinds, units.LB_YD3 in layout.mass_units
    for column in kinds[Kind.AGE]:
        layout.read(AGE, column, column.unit or "days", units.TIME)
    for column in kinds[Kind.TESTED] if dated and not kinds[Kind.AGE] and kinds[Kind.CAST] else ():
        if AGE in layout.fields:
            layout.ask(column, f"and {kinds[Kind.TESTED][0]} both give the date of testing", IGNORE)
        else:
            ages, cast = ages_from_dates(layout, column)
            layout.fields[AGE] = Quantity(ages, ~(cast.filled & column.filled), [cast, column])
    for column in layout.kinds[Kind.TEMPERATURE]:
        if column.cells.dtype == object and column.stated:
            standard = f"{STANDARD_TEMPERATURE_C:g} °C"
            column.cells = np.where(saying(column.cells, _is_standard_curing), standard, column.cells)
        unit, used = column.unit, column.used
        is_register = kinds[Kind.STRENGTH] and (layout.is_by_code or (kinds[Kind.BATCH] and kinds[Kind.MIX_CODE]))
        if is_register and not (column.stated or column.words.has("curing")) and len(used) and np.ptp(used):
            layout.ask(column, "may be the fresh concrete's temperature, and not that of curing", IGNORE, TEMPERATURE)
        elif not unit and not column.stated:
            if in_pounds or (len(used) and np.isin(used, (68, 70, 72, 73, 73.4, 73.5)).mean() > 0.5):
                why = "the masses are in pounds" if in_pounds else "it holds what standard curing is in °F"
                layout.ask(column, f"may be in °F, as {why}", f"{TEMPERATURE}:°F", f"{TEMPERATURE}:°C")
            elif column.header.strip() in "tT" and AGE not in layout.fields and look_like_ages(used):
                layout.ask(column, "holds what look like test ages", AGE, TEMPERATURE)
        layout.read(TEMPERATURE, column, unit or "°C", units.DEGREES)


def _is_standard_curing(tokens: Tokens) -> bool:
    return tokens.has("standard") and tokens.only("standard curing")


def look_like_ages(values: Floats) -> bool:
    return bool(np.isin(values, (7, 14, 28, 56, 91)).any() and np.isin(values, TEST_AGES_DAYS).mean() > 0.8)


def read_air(layout: Layout) -> None:
    """Entrained air costs several percent of strength for each percent, so a row that may have it must say how much."""
    without = np.zeros(len(layout.table), bool)
    for column in layout.kinds[Kind.AIR]:
        without |= (said_no := saying(column.cells, says_no) if column.cells.dtype == object else without)
        numbers, used = column.numbers, column.used
        for reason, rows in numbers.unreadable.items():
            numbers.unreadable[reason] = rows[~said_no[rows]]
        is_fraction = len(used) and (used < _MOST_AIR_FRACTION).all()
        layout.read(AIR, column, column.unit or (units.FRACTION if is_fraction else units.PERCENT), units.SHARE)
    air = layout.fields.get(AIR)
    unknown = air.empty & ~without if air else ~without
    if layout.is_by_code:  # the design has it
        return
    for column in layout.kinds[Kind.AIR_ENTRAINER]:
        layout.note_read(column, "an air-entraining agent, which calls for an air content")
        dosed = in_use(layout, column)
        layout.faults.add(
            dosed & unknown, f"{column}: this concrete is air-entrained, so it needs an air content, in %"
        )
        unknown &= ~column.filled
    if air and unknown.any():
        if (air.values > MOST_ENTRAPPED_AIR_PERCENT).any() and not air.columns[0].meaning.optional:
            message = f"is empty, where other rows are air-entrained: write {ENTRAPPED_AIR_PERCENT:g} if this is not"
            layout.faults.add(unknown, f"{air}: {message}")
        else:
            layout.remark(f"Where {air} is empty, {ENTRAPPED_AIR_PERCENT:g} % was assumed.")


def refuse_other_materials(layout: Layout) -> None:
    for column in layout.kinds[Kind.UNCOVERED]:
        layout.note_read(column, "a material that is not covered, which must be zero or empty")
        used = in_use(layout, column)
        layout.faults.add(used, f"{column}: the model does not cover this material")
        if used.any() and not (column.meaning.part or column.stated):
            remark = f'If {column} was not understood, say what it is: give its column as "{column.key[:120]}=FIELD".'
            layout.remark(remark)


def in_use(layout: Layout, column: Column) -> Bools:
    numbers = column.numbers
    used = np.abs(numbers.values) > 0
    for rows in numbers.unreadable.values():
        used[rows] = ~saying(column.cells[rows], says_no)
    return used


def read_cement(layout: Layout) -> None:
    """Its type and class, from columns of their own or from the header of its mass."""
    named, by_class = np.full((2, len(layout.table), 2), np.nan)  # each row is a `NamedCement`
    for part, (kind, parse, cements) in enumerate(
        ((Kind.CEMENT_TYPE, _type, named), (Kind.CEMENT_CLASS, _class, by_class))
    ):
        for column in layout.kinds[kind]:
            cements[:] = _cements_in(layout, column, parse)
            layout.keep(kind.field, Quantity(cements[:, part], np.isnan(cements[:, part]), [column]))

    mass = layout.fields.get(CEMENT.mass_field)
    columns = layout.of(Kind.CEMENT_TYPE, Kind.CEMENT_CLASS)
    if mass and any(column.meaning.cement is not None for column in mass.columns):
        unstated, count = np.isnan(named[:, 0]), np.zeros(len(layout.table))
        for each in mass.parts or [mass]:
            named[unstated & (each.values > 0)] = each.columns[0].meaning.cement or (0, np.nan)
            count += each.values > 0
        layout.faults.add(count > 1, f"{mass}: the model takes one cement in a mix")
        layout.remark(f"The cement's type was taken from {mass}.")
        columns += mass.columns
    if not columns:
        return

    numbers, classes = named[:, 0], np.where(named[:, 1] > 0, named[:, 1], by_class[:, 1])
    layout.faults.add(abs(classes - by_class[:, 1]) > 0, "the cement's class must agree with that in its type")
    lettered = by_class[:, 0] > 0  # the R of "42.5 R" is part of the cement's name
    for pair in np.unique(np.nan_to_num([numbers[lettered], by_class[lettered, 0]]), axis=1).T:
        cement, with_letter = (CEMENTS[int(number)] for number in pair)
        with suppress(ValueError):  # an ASTM type has its own pace
            rows = (np.nan_to_num(numbers) == pair[0]) & (by_class[:, 0] == pair[1])
            numbers[rows] = cement_named(f"{cement.name} 42.5 {with_letter.letter}").number
    for field, values in ((CEMENT_TYPE, numbers), (CEMENT_CLASS, classes)):
        if field in layout.fields or not np.isnan(values).all():
            layout.fields[field] = Quantity(
                values, np.isnan(values), layout.fields[field].columns if field in layout.fields else columns
            )


def _cements_in(layout: Layout, column: Column, parse: Callable[[str], NamedCement]) -> Floats:
    """Shape (rows, 2), with NaN where a cell is empty or refused."""
    texts, codes = distinct(column.cells)
    cements, reasons = np.full((len(texts), 2), np.nan), {}
    for place, text in enumerate(texts):
        try:
            cements[place] = parse(text.strip()) if text.strip(" -–—") else np.nan
        except ValueError as error:
            reasons[place] = str(error)
        if len(reasons) > _MOST_CEMENTS:
            reasons |= dict.fromkeys(range(place, len(texts)), f"is not a {name_of(column.kind)}")
            break
    if reasons and np.isnan(cements).all() and not column.stated and not any("hold" in why for why in reasons.values()):
        layout.ask(
            column,
            f"names no {name_of(column.kind)} that is known, such as CEM II/A-LL 42.5 or Type IL",
            field_of(column.kind),
        )
    for why in set(reasons.values()):
        rows = np.isin(codes, [place for place, reason in reasons.items() if reason == why])
        layout.refuse(column, rows, why)
    layout.note_read(column)
    return cements[codes]


def _type(text: str) -> NamedCement:
    with suppress(ValueError):
        return _class(text)
    astm_type = text.upper().removeprefix("TYPE ")
    return cement_named(
        text
        if astm_type.strip("1235/L") or len(astm_type.split("/")[0].rstrip("L")) > 1
        else astm_type.translate(_ROMAN)
    )


def _class(text: str) -> NamedCement:
    """Portland cement of that class."""
    if match := re.fullmatch(r"(?i)(?:class |grade )?([345])(?:2[.,]5 ?([NRL]?)|3(?: grade)?)", text):
        return cement_named(f"Portland {match[1]}2.5 {match[2] or ''}")
    raise ValueError(f"is not one of {', '.join(map(str, STRENGTH_CLASSES))}")
