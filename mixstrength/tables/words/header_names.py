"""A header's words, and the quantity that they name when all of them are known."""

from typing import NamedTuple

from mixstrength.concrete.cements import STRENGTH_CLASSES
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    MATERIALS,
    SUPERPLASTICIZER,
    WATER,
)
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.tables.words import units
from mixstrength.tables.words.kinds import Kind, Meaning, What
from mixstrength.tables.words.tokens import Tokens

ANY_ADDITION = " ".join(each.name for each in ADDITIONS)
ANY_MATERIAL = " ".join(each.name for each in MATERIALS)
_USUAL_AGES_DAYS = (7, 14, 21, 28, 56, 90, 91, 180, 365)
CEMENT_GRADES = (*STRENGTH_CLASSES, 33, 43, 53)
SHARE = "replacement share ratio"
NUMBERED = "id number code"

# A quantity, the concepts that its name needs, and those that may stand beside them. Their order is free.
_NAMES: tuple[tuple[What, str, str], ...] = (
    (Kind.WATER_BINDER, "water_binder", "ratio effective"),
    (Kind.WATER_CEMENT, "water_cement", "ratio effective"),
    (Kind.CEMENT_TYPE, "cement type", ""),
    (Kind.CEMENT_TYPE, "cement_type", ""),
    (Kind.CEMENT_CLASS, "cement class", "strength"),
    (CEMENT, "cement", ""),
    (Kind.BINDER, "binder", ""),
    (Kind.FA, "fa", SHARE),
    (Kind.ASH, "ash", SHARE),
    *((each, each.name, f"{SHARE} fa") for each in ADDITIONS),
    (Kind.REPLACEMENT, "replacement", f"{SHARE} cement scm binder"),
    (WATER, "water", "effective"),
    (FINE_AGGREGATE, "fine_aggregate", "aggregate fine coarse fa"),
    (FINE_AGGREGATE, "fine", "aggregate fa"),
    (COARSE_AGGREGATE, "coarse_aggregate", "aggregate coarse"),
    (COARSE_AGGREGATE, "coarse", "aggregate"),
    (SUPERPLASTICIZER, "superplasticizer", "admixture"),
    (Kind.AGE, "age", "test tested curing concrete specimen sample"),
    (Kind.TEMPERATURE, "temperature", "curing"),
    (Kind.AGE, "curing time", ""),
    (Kind.AIR, "air", "measured target voids volume"),
    (Kind.AIR_ENTRAINER, "air_entrainer", "agent admixture"),
    (Kind.CAST, "cast", "date"),
    (Kind.CAST, "date", "batch sample"),
    (Kind.TESTED, "tested", "date"),
    (Kind.TESTED, "test date", ""),
    (Kind.SPECIMEN, "specimen", "type shape"),
    (Kind.SPECIMEN, "sample", "type shape"),
    (Kind.SPECIMEN, "shape", ""),
    (Kind.STUDY, "study", "id number"),
    (Kind.EXPOSURE, "exposure", "class"),
    (Kind.MIX_CODE, "design", f"mix {NUMBERED}"),
    (Kind.MIX_CODE, "mix code", ""),
    *((Kind.LABEL, each, NUMBERED) for each in ("mix", "trial", "specimen", "test")),
    (Kind.LABEL, "id", "number"),
    (Kind.BATCH, "batch", NUMBERED),
    (Kind.BATCH, "sample", NUMBERED),
)


class HeaderText(NamedTuple):
    tokens: Tokens
    words: Tokens  # without its unit, its marks, and words such as "content" and "of"
    unit: str | None

    @classmethod
    def of(cls, tokens: Tokens) -> "HeaderText":
        unit = next((each.unit for each in reversed(tokens) if each.unit), None)
        words = Tokens(each for each in tokens.without("mark per filler amount") if not unit or each.unit != unit)
        if (last := Tokens(each for each in tokens if not each.unit).without("mark")[-1:]) and last[0].text == "a":
            words = Tokens(words + last)  # a letter, as in s/a, and no preposition
        return cls(tokens, words, unit)

    def meaning(self, kind: What, resembles: What | None = None) -> Meaning:
        return Meaning(kind, self.unit, resembles=resembles)


def shape_in(tokens: Tokens) -> Specimen | None:
    return next((shape for shape in SPECIMEN_FACTOR if tokens.has(shape)), None)


def age_in(tokens: Tokens) -> tuple[float | None, Tokens]:
    """The age in days that `7 day`, `Day 7`, `f7` or a bare 28 names, and the other tokens."""
    named, usual = [], []
    for at, number, following in tokens.amounts():
        before, unit = tokens.at(at - 1), tokens.at(following).unit
        if unit in units.TIME:
            return abs(number) * units.TIME[unit], Tokens((*tokens[:at], *tokens[following + 1 :]))
        is_symbol = before.means("strength_symbol f_c") or (before.means("strength") and len(before.text) < 4)
        named += [at] * (before.unit == "days" or (is_symbol and tokens[at].is_joined))
        usual += [at] * (number in _USUAL_AGES_DAYS and before.text != "#")
    for at in (*named, *usual):
        return tokens[at].number, Tokens((*tokens[:at], *tokens[at + 1 :])).without("day")
    return None, tokens


def bare_name(header: HeaderText) -> Tokens:
    """Its words without a grade (`Class F`, `42.5 N`), an abbreviation of themselves, or what they are a share of."""
    tokens, words, _ = header
    dropped = set()
    for at, word in enumerate(words):
        following = words.at(at + 1)
        is_grade = word.means("class type") and (len(following.text) == 1 or following.means("figure"))
        if is_grade or word.number in CEMENT_GRADES:
            dropped |= {at, at + 1} if is_grade or following.text in ("n", "r", "grade") else {at}
        letters = iter(str(Tokens(words[:at])))
        is_glossed = at and word.text[0] == words[0].text[0] and tokens.at(tokens.index(word) - 1).text == "("
        is_base = word.means("cement binder") and words.at(0).means(f"{ANY_ADDITION} fa ash superplasticizer")
        if is_base or (is_glossed and not word.concepts and all(letter in letters for letter in word.text)):
            dropped.add(at)
        if word.text.startswith("type ") and not words.has("cement"):
            dropped.add(at)
    return Tokens(word for at, word in enumerate(words) if at not in dropped)


def kind_named(words: Tokens) -> What | None:
    for kind, needs, beside in _NAMES if all(each.concepts for each in words) else ():
        if words.only(f"{needs} {beside}") and all(map(words.has, needs.split())):
            return kind
    return None
