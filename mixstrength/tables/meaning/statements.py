"""Find an age, a curing temperature, air, a cement or another material in free text."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from mixstrength.concrete.cements import CEMENTS, cement_named
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    CEMENT_TYPE,
    ENTRAPPED_AIR_PERCENT,
    STANDARD_AGE_DAYS,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
)
from mixstrength.tables.words import units
from mixstrength.tables.words.given_columns import OTHER
from mixstrength.tables.words.vocabulary import Kind

# The words, the cell that they make, and whether that is the default anyway.
_Statements = Iterator[tuple[str, str, bool]]

# A quick look, before the readers below take theirs.
MAY_STATE = re.compile(r"(?i)\d\W*[dhwt]|age|temp|cur|air|cem|type|ae|fib|light|rca|recy|geop|foam|auto|[°º˚℃℉]")


def _ages(text: str) -> _Statements:
    with_unit = r"\b(\d+(?:\.\d+)?)[ -]?(days?|d|hours?|hrs?|h|weeks?|tagen?)\b"
    for found in re.finditer(rf"{with_unit}|\bage\b(?: ?\((\w+)\))?\D{{0,10}}?(\d+) ?(\w*)", text):
        amount, unit = found[1] or found[4], units.unit_named(found[2] or found[3] or found[5] or "")
        unit = unit if unit and unit in units.TIME else "days"
        yield found[0], f"{amount} {unit}", float(amount) * units.TIME[unit] == STANDARD_AGE_DAYS


def _temperatures(text: str) -> _Statements:
    with_unit = r"(-?\b\d+(?:\.\d+)?)(?: ?± ?\d)? ?((?:°|deg\w*\.?) ?[cf]?)"
    named = r"\b(?:temp\w*|curing|cured)(?: ?\((.+?)\))?(?:[ :=]{1,4}|.{1,4}at )(\d+)(?! ?[dh\d±]) ?(°? ?[cf]\b|)"
    for found in re.finditer(
        rf"\b(?:(?:steam|heat|field|site|standard|lab).cur|autoclav)\w+(?!.*\d ?°)|{with_unit}|{named}", text
    ):
        if amount := found[1] or found[4]:
            unit = "°F" if units.unit_named(found[2] or found[3] or found[5] or "") == "°F" else "°C"
            celsius = (float(amount) - units.ZERO.get(unit, 0)) * units.DEGREES[unit]
            yield found[0], f"{amount} {unit}", round(celsius, 1) == STANDARD_TEMPERATURE_C
        else:
            yield found[0], found[0], found[0].startswith(("standard", "lab"))


def _airs(text: str) -> _Statements:
    share = r"(\d+(?:\.\d+)?)(?: ?± ?[\d.]+)? ?%"
    if found := re.search(rf"\bair\b\D{{0,20}}{share}|{share}\D{{0,12}}\bair\b", text):
        yield found[0], f"{found[1] or found[2]} %", float(found[1] or found[2]) == ENTRAPPED_AIR_PERCENT
    elif found := re.search(r"\b(non?.|not |without )?(?:air.entrain\w+|ae\b|w(?:ith|/) ?air\b(?!.(?:cur|dr)))", text):
        yield found[0], "no" if found[1] else found[0], bool(found[1])


def _cements(text: str) -> _Statements:
    kind = r"\b(?:cem ?[iv]+(?: ?/ ?[abc](?:-[a-z]+)?)?|type i[lsp])(?: ?\([\w-]+\))?"
    for found in re.finditer(rf"{kind}(?: ?[345]2[.,]5)?", text):
        is_portland = False
        with suppress(ValueError):
            is_portland = not CEMENTS[cement_named(found[0]).number].held_percent
        yield found[0], found[0].upper(), is_portland


def _materials(text: str) -> _Statements:
    named = r"fib(?:er|re)s?|light.?weight|recycled(?= ?$| agg| conc)|rca|geopolymer|foamed"
    for found in re.finditer(rf"\b(non?.|without |w/o )?(?:{named})\b", text):
        yield found[0], "no" if found[1] else "yes", bool(found[1])


class Stated(NamedTuple):
    """A row's notes speak of much else, such as the weather or a delay. They count only if one of them is `surely`."""

    key: str
    field: str
    statements: Callable[[str], _Statements]
    default: str
    surely: str


_DURATION = r"\d[ -]?(?:days?|d|hours?|hrs?|h|weeks?|tagen?)\b"
STATED = {
    Kind.AGE: Stated(
        *("#title-age", AGE, _ages, f"{STANDARD_AGE_DAYS:g} days"),
        rf"(?:test|break|broken|crush|strength|\bage|mpa|psi).{{0,12}}{_DURATION}|{_DURATION} (?:test|break|strength)"
        r"|^\d+[ -]?(?:days?|hours?|weeks?)$|\b(?:7|14|28|56|9[01])d$",
    ),
    Kind.TEMPERATURE: Stated(
        *("#title-temperature", TEMPERATURE, _temperatures, f"{STANDARD_TEMPERATURE_C:g} °C"),
        r"cur(?:e|ing)|stored|kept|bath|tank|autoclav|^\d+ ?°",
    ),
    Kind.AIR: Stated("#title-air", AIR, _airs, f"{ENTRAPPED_AIR_PERCENT:g} %", r"air|\bae\b"),
    Kind.CEMENT_TYPE: Stated("#title-cement", CEMENT_TYPE, _cements, "", "cem ?[iv]|type i"),
    Kind.UNCOVERED: Stated("#title-material", OTHER, _materials, "no", "fib|light|recycled|rca|geopol|foamed"),
}
