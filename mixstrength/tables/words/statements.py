"""Find an age, a curing temperature, air, a cement, a material or a grade in free text."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from mixstrength.concrete.cements import CEMENTS, STRENGTH_CLASSES, cement_named
from mixstrength.concrete.fields import ENTRAPPED_AIR_PERCENT, STANDARD_AGE_DAYS, STANDARD_TEMPERATURE_C
from mixstrength.tables.words import units
from mixstrength.tables.words.tokens import Token, Tokens

_GRADES = (7.5, 120), (1000, 20_000)  # in MPa and in psi
_SOLD_BY_GRADE = "cement cement_name ggbfs"


class Statement(NamedTuple):
    """A row's notes speak of much else, such as the weather or a delay. They count only where one `is_sure`."""

    words: str
    cell: str  # as it would stand in a column of its own
    is_default: bool
    is_sure: bool = True


Finder = Callable[[Tokens], Iterator[Statement]]


def _words(tokens: Tokens, first: int, last: int) -> str:
    return str(Tokens(tokens[max(first, 0) : last + 1]))


def _is_denied(tokens: Tokens, at: int) -> bool:
    return tokens.at(at - 1).means("no")


def ages(tokens: Tokens) -> Iterator[Statement]:
    """`7 days`, `Age (h): 36`, and the 7 of `7 and 28 days`."""
    for at, number, following in tokens.amounts():
        before = tokens.around(at - 1, 4, 0)
        is_listed = tokens.at(following).means("and") or tokens.at(following).text in (",", "/")
        following += 2 * (is_listed and tokens.at(following + 1).means("figure") and not before.has("class"))
        unit = tokens.at(following).unit
        if not unit and before.has("age") and not before.has("figure"):
            unit = next((each.unit for each in before if each.unit), "days")
        if unit in units.TIME and unit != "minutes" and not tokens[at].is_joined:
            is_bare = len(tokens.at(following).text) == 1  # an id may end in 2d, but seldom in 28d by chance
            is_sure = tokens.around(at, 4, 3).has("age test tested strength mpa psi") or (
                following == len(tokens) - 1 and (abs(number) in (7, 14, 28, 56, 90, 91) if is_bare else at == 0)
            )
            is_default = abs(number) * units.TIME[unit] == STANDARD_AGE_DAYS
            yield Statement(_words(tokens, at, following), f"{abs(number):g} {unit}", is_default, is_sure)


def curing(tokens: Tokens) -> Iterator[Statement]:
    """`10 °C`, `cured at 10`, or with no temperature, `steam cured`."""
    is_sure, temperatures = tokens.has("curing storage"), []
    for at, number, following in tokens.amounts():
        after, before = tokens.at(following), tokens.around(at - 1, 4, 0)
        named = Tokens(each for each in before if each.unit not in units.DEGREES).without("mark filler")[-1:]
        is_named = Tokens(named).has("temperature curing") and after.unit in (None, *units.DEGREES)
        if is_named or after.means("degrees") or (after.unit in units.DEGREES and (len(after.text) > 1 or is_sure)):
            unit = "°F" if "°F" in (after.unit, *(each.unit for each in before if not after.unit)) else "°C"
            is_default = round((number - units.ZERO.get(unit, 0)) * units.DEGREES[unit], 1) == STANDARD_TEMPERATURE_C
            words = _words(tokens, at - 2 * is_named, following)
            temperatures.append(Statement(words, f"{number:g} {unit}", is_default, is_sure or at == 0))
    yield from temperatures
    for at in tokens.places("curing") if all(each.is_default for each in temperatures) else ():
        near = tokens.around(at, 1, 2)
        if near.has("unusual site") and not _is_denied(tokens, at - (not tokens[at].means("unusual"))):
            yield Statement(str(near), str(near), False)
        elif near.has("standard") and not temperatures:
            yield Statement(str(near), f"{STANDARD_TEMPERATURE_C:g} °C", True)


def air(tokens: Tokens) -> Iterator[Statement]:
    for at, number, following in tokens.amounts():
        if tokens.at(following).unit == units.PERCENT and tokens.around(at, 4, 3).has("air air_entrainer"):
            yield Statement(str(tokens.around(at, 2, 2)), f"{number:g} %", number == ENTRAPPED_AIR_PERCENT)
            return
    for at, token in enumerate(tokens):
        is_with = token.means("air") and (tokens.at(at - 1).means("with per") or " " in token.text)
        if (is_with or token.means("air_entrainer")) and not (token.is_joined or tokens.at(at + 1).is_joined):
            yield Statement(token.text, "no" if _is_denied(tokens, at) else token.text, _is_denied(tokens, at))


def cements(tokens: Tokens) -> Iterator[Statement]:
    for at in tokens.places("cement_name"):
        name = _words(tokens, at, at + (tokens.at(at + 1).number in STRENGTH_CLASSES))
        is_portland = False
        with suppress(ValueError):
            is_portland = not CEMENTS[cement_named(name).number].held_percent
        if is_portland or not name.startswith("type ") or name[5:7] in ("il", "is", "ip", "it"):
            yield Statement(name, name.upper(), is_portland)


def materials(names: str) -> Finder:
    """Those of these concepts. `Limestone` alone is taken for the aggregate, and `fibres 0` for none."""

    def find(tokens: Tokens) -> Iterator[Statement]:
        for at in tokens.places(names):
            is_none = _is_denied(tokens, at) or 0 in (tokens.at(at + 1).number, tokens.at(at - 2).number)
            if not tokens[at].means("rock"):
                yield Statement(tokens[at].text, "no" if is_none else "yes", is_none)

    return find


def _is_grade(token: Token) -> bool:
    return any(least <= (token.number or 0) <= most for least, most in _GRADES)


def grades(tokens: Tokens) -> Iterator[Statement]:
    """`C30/37`, `Grade: 30`, `f'c = 4000 psi`."""
    for at, _, following in tokens.amounts():
        before = tokens.around(at - 1, 2, 0)
        is_class = tokens.at(at - 1).text == "c" and tokens.at(following).means("per")
        if is_class and _is_grade(tokens.at(following + 1)):
            yield Statement(name := f"C{tokens[at].text}/{tokens[following + 1].text}", name, False)
        is_named = before.has("class specified") and not before.has("figure")
        if is_named and _is_grade(tokens[at]) and not is_class and not tokens.around(at, 3, 1).has(_SOLD_BY_GRADE):
            unit = tokens.at(following).unit
            cell = f"{tokens[at].text} {unit if unit in units.STRESS else ''}".strip()
            yield Statement(_words(tokens, at - len(before) + before.places("class specified")[0], at), cell, False)
