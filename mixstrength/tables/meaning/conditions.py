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
from mixstrength.tables.meaning.amounts import Fields, Quantity
from mixstrength.tables.meaning.dates import TEST_AGES_DAYS, ages_from_dates
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.row_faults import escaped
from mixstrength.tables.structure.source import Column
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import distinct, filled, saying, says_no
from mixstrength.tables.words.given_columns import IGNORE, OTHER
from mixstrength.tables.words.kinds import Kind, name_of
from mixstrength.tables.words.tokens import Tokens

_MOST_AIR_FRACTION = 0.2
_MOST_CEMENTS = 1000
_ROMAN = str.maketrans({"1": "I", "2": "II", "3": "III", "5": "V"})


def read_curing(fields: Fields, *, in_pounds: bool, dated: bool) -> None:
    """`dated` takes the age from the dates of casting and testing, where no column gives it."""
    layout, kinds = fields.layout, fields.layout.kinds
    for column in kinds[Kind.AGE]:
        fields.read(AGE, column, layout.unit_of(column) or "days", units.TIME)
    for column in kinds[Kind.TESTED] if dated and not kinds[Kind.AGE] and kinds[Kind.CAST] else ():
        if AGE in fields:
            layout.ask(column, f"and {kinds[Kind.TESTED][0]} both give the date of testing", IGNORE)
        else:
            ages, cast = ages_from_dates(layout, column)
            fields[AGE] = Quantity(ages, ~(filled(cast.cells) & filled(column.cells)), [cast, column])
    for column in layout.kinds[Kind.TEMPERATURE]:
        if column.cells.dtype == object and column.meaning.stated:
            standard = f"{STANDARD_TEMPERATURE_C:g} °C"
            column.cells = np.where(saying(column.cells, _is_standard_curing), standard, column.cells)
        unit, used = layout.unit_of(column), layout.used(column)
        if not unit and not column.meaning.stated:
            if in_pounds or (len(used) and np.isin(used, (68, 70, 72, 73, 73.4, 73.5)).mean() > 0.5):
                why = "the masses are in pounds" if in_pounds else "it holds what standard curing is in °F"
                layout.ask(column, f"may be in °F, as {why}", f"{TEMPERATURE}:°F", f"{TEMPERATURE}:°C")
            elif column.header.strip() in "tT" and AGE not in fields and look_like_ages(used):
                layout.ask(column, "holds what look like test ages", AGE, TEMPERATURE)
        fields.read(TEMPERATURE, column, unit or "°C", units.DEGREES)


def _is_standard_curing(tokens: Tokens) -> bool:
    return tokens.has("standard") and tokens.only("standard curing")


def look_like_ages(values: Floats) -> bool:
    return bool(np.isin(values, (7, 14, 28, 56, 91)).any() and np.isin(values, TEST_AGES_DAYS).mean() > 0.8)


def read_air(fields: Fields) -> None:
    """Entrained air costs several percent of strength for each percent, so a row that may have it must say how much."""
    layout = fields.layout
    without = np.zeros(len(layout.table), bool)
    for column in layout.kinds[Kind.AIR]:
        without |= (said_no := saying(column.cells, says_no) if column.cells.dtype == object else without)
        numbers, used = layout.numbers(column), layout.used(column)
        for reason, rows in numbers.unreadable.items():
            numbers.unreadable[reason] = rows[~said_no[rows]]
        is_fraction = len(used) and (used < _MOST_AIR_FRACTION).all()
        fields.read(
            AIR, column, layout.unit_of(column) or (units.FRACTION if is_fraction else units.PERCENT), units.SHARE
        )
    air = fields.get(AIR)
    unknown = air.empty & ~without if air else ~without
    if layout.is_by_code:  # the design has it
        return
    for column in layout.kinds[Kind.AIR_ENTRAINER]:
        layout.note_read(column, "air_entrainer", "an air-entraining agent, which calls for an air content")
        dosed = in_use(layout, column)
        layout.faults.add(
            dosed & unknown, f"{column}: this concrete is air-entrained, so it needs an air content, in %"
        )
        unknown &= ~filled(column.cells)
    if air and unknown.any():
        if (air.values > MOST_ENTRAPPED_AIR_PERCENT).any() and not air.columns[0].meaning.optional:
            message = f"is empty, where other rows are air-entrained: write {ENTRAPPED_AIR_PERCENT:g} if this is not"
            layout.faults.add(unknown, f"{air}: {message}")
        else:
            layout.account.remarks.append(f"Where {air} is empty, {ENTRAPPED_AIR_PERCENT:g} % was assumed.")


def refuse_other_materials(layout: Layout) -> None:
    for column in layout.kinds[Kind.UNCOVERED]:
        layout.note_read(column, OTHER, "a material that is not covered, which must be zero or empty")
        used = in_use(layout, column)
        layout.faults.add(used, f"{column}: the model does not cover this material")
        if used.any() and not (column.meaning.part or column.meaning.stated):
            remark = f'If {column} was not understood, say what it is: give its column as "{column.key[:120]}=FIELD".'
            layout.account.remarks.append(remark)


def in_use(layout: Layout, column: Column) -> Bools:
    numbers = layout.numbers(column)
    used = np.abs(numbers.values) > 0
    for rows in numbers.unreadable.values():
        used[rows] = ~saying(column.cells[rows], says_no)
    return used


def read_cement(fields: Fields) -> None:
    """Its type and class, from columns of their own or from the header of its mass."""
    layout = fields.layout
    named, by_class = np.full((2, len(layout.table), 2), np.nan)  # each row is a `NamedCement`
    for kind, field, parse, cements, part in (
        (Kind.CEMENT_TYPE, CEMENT_TYPE, _type, named, 0),
        (Kind.CEMENT_CLASS, CEMENT_CLASS, _class, by_class, 1),
    ):
        for column in layout.kinds[kind]:
            cements[:] = _cements_in(layout, column, kind, field, parse)
            fields.keep(field, Quantity(cements[:, part], np.isnan(cements[:, part]), [column]))

    mass = fields.get(CEMENT.mass_field)
    columns = [each for kind in (Kind.CEMENT_TYPE, Kind.CEMENT_CLASS) for each in layout.kinds[kind]]
    if mass and any(column.meaning.cement is not None for column in mass.columns):
        unstated, count = np.isnan(named[:, 0]), np.zeros(len(layout.table))
        for each in mass.parts or [mass]:
            named[unstated & (each.values > 0)] = each.columns[0].meaning.cement or (0, np.nan)
            count += each.values > 0
        layout.faults.add(count > 1, f"{mass}: the model takes one cement in a mix")
        layout.account.remarks.append(f"The cement's type was taken from {mass}.")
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
        if field in fields or not np.isnan(values).all():
            fields[field] = Quantity(values, np.isnan(values), fields[field].columns if field in fields else columns)


def _cements_in(layout: Layout, column: Column, kind: Kind, field: str, parse: Callable[[str], NamedCement]) -> Floats:
    """Shape (rows, 2), with NaN where a cell is empty or refused."""
    texts, codes = distinct(column.cells)
    cements, reasons = np.full((len(texts), 2), np.nan), {}
    for place, text in enumerate(texts):
        try:
            cements[place] = parse(text.strip()) if text.strip(" -–—") else np.nan
        except ValueError as error:
            reasons[place] = str(error)
        if len(reasons) > _MOST_CEMENTS:
            reasons |= dict.fromkeys(range(place, len(texts)), f"is not a {kind}")
            break
    if (
        reasons
        and np.isnan(cements).all()
        and not column.meaning.stated
        and not any("hold" in why for why in reasons.values())
    ):
        layout.ask(column, f"names no {kind} that is known, such as CEM II/A-LL 42.5 or Type IL", field)
    for why in set(reasons.values()):
        rows = np.isin(codes, [place for place, reason in reasons.items() if reason == why])
        layout.faults.add(rows, f"{escaped(column)}: %s {escaped(why)}", column.cells)
    layout.note_read(column, field, f"the {name_of(kind)}")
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
