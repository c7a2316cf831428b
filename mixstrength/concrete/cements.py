"""Cements as they are sold: what each already holds, and whether it gains strength rapidly or slowly."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache
from itertools import permutations, product
from math import nan
from typing import NamedTuple

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.materials import ADDITIONS, FLY_ASH, GGBFS, LIMESTONE, SILICA_FUME, Material

Span = tuple[float, float]  # the least and the most, in % of the cement's mass

STRENGTH_CLASSES = (32.5, 42.5, 52.5)
HELD_ADDITIONS = (GGBFS, FLY_ASH, SILICA_FUME, LIMESTONE)
# Those that a form offers. Any other in the catalogue below may be typed.
COMMON_CEMENTS = (
    *("Portland", "CEM I", "CEM II/A-LL", "CEM II/B-LL", "CEM II/A-S", "CEM II/B-S", "CEM II/A-V", "CEM II/B-V"),
    *("CEM II/A-D", "CEM II/B-M (S-LL)", "CEM II/B-M (V-LL)", "CEM II/C-M (S-LL)", "CEM III/A", "CEM III/B"),
    *("CEM III/C", "Type I", "Type II", "Type I/II", "Type III", "Type V", "Type IL", "Type IS(40)", "Type IP(25)"),
    *("PPC", "PSC"),
)


class Pace(IntEnum):
    """How soon a cement gains its strength, against others of its class."""

    SLOW = -1
    NORMAL = 0
    RAPID = 1


@dataclass(frozen=True)
class Cement:
    """`held_percent` is what its standard allows of each addition, and `total_percent` of them all together."""

    name: str
    held_percent: Mapping[Material, Span] = field(default_factory=dict)
    total_percent: Span = (0, 0)
    pace: Pace = Pace.NORMAL
    letter: str = ""  # the R or L after its class, where that is what gives its pace

    def typical_percents(self) -> list[tuple[Material, float]]:
        """The middle of the total's span, shared out as the middles of the constituents' spans are."""
        whole = sum(least + most for least, most in self.held_percent.values())
        return [(each, sum(span) / whole * sum(self.total_percent) / 2) for each, span in self.held_percent.items()]

    def most_percent(self, materials: Collection[Material]) -> float:
        """The most that it may hold of these additions together."""
        of_these = sum(most for each, (_, most) in self.held_percent.items() if each in materials)
        of_others = sum(least for each, (least, _) in self.held_percent.items() if each not in materials)
        return min(of_these, self.total_percent[1] - of_others)

    def sold_as(self, strength_class: float) -> str:
        """A name that `cement_named` reads as this cement."""
        return f"{self.name} {strength_class:g} {self.letter}" if self.letter else self.name


class NamedCement(NamedTuple):
    """What a name such as `CEM II/A-LL 42.5 R` says."""

    number: int  # its place in `CEMENTS`
    strength_class: float  # NaN where the name has none


_EN_CONSTITUENTS = {"S": GGBFS, "V": FLY_ASH, "W": FLY_ASH, "L": LIMESTONE, "LL": LIMESTONE, "D": SILICA_FUME}
_LEAST_MAIN_PERCENT, _MOST_SILICA_FUME_PERCENT = 6, 10
_ASTM_CONSTITUENTS = {"S": (GGBFS, 95), "P": (FLY_ASH, 40), "L": (LIMESTONE, 15)}  # each with its most
_MOST_IN_TERNARY_PERCENT = 70
_LETTERS = {"": Pace.NORMAL, "R": Pace.RAPID, "L": Pace.SLOW}


def _binary(name: str, addition: Material, span: Span) -> Cement:
    return Cement(name, {addition: span}, span)


def _composites(grade: str, total: Span) -> Iterator[Cement]:
    """CEM II with two or three additions. Each may be the whole total, less the least that the others can be."""
    for letters in (*permutations(_EN_CONSTITUENTS, 2), *permutations(_EN_CONSTITUENTS, 3)):
        additions = [_EN_CONSTITUENTS[letter] for letter in letters]
        if len(set(additions)) < len(additions) or (grade == "C" and len(additions) > 2):
            continue
        held = dict.fromkeys(additions, (_LEAST_MAIN_PERCENT, total[1] - _LEAST_MAIN_PERCENT * (len(letters) - 1)))
        if grade == "C":  # EN 197-5 makes the slag the greater part, or else the fly ash
            major, minor = sorted(additions, key=(GGBFS, FLY_ASH, LIMESTONE, SILICA_FUME).index)
            held = {major: (16, 44), minor: (6, 20)}
        if SILICA_FUME in held:
            held[SILICA_FUME] = (_LEAST_MAIN_PERCENT, min(held[SILICA_FUME][1], _MOST_SILICA_FUME_PERCENT))
        yield Cement(f"CEM II/{grade}-M ({'-'.join(letters)})", held, total)


def _sold_by_class() -> Iterator[Cement]:
    """EN 197-1 and EN 197-5, China's GB 175, and India's blends."""
    yield from map(Cement, ("Portland", "CEM I"))
    for (grade, span), letter in product({"A": (6, 20), "B": (21, 35)}.items(), ("S", "V", "W", "L", "LL")):
        yield _binary(f"CEM II/{grade}-{letter}", _EN_CONSTITUENTS[letter], span)
    yield _binary("CEM II/A-D", SILICA_FUME, (6, 10))
    for grade, span in {"A": (12, 20), "B": (21, 35), "C": (36, 50)}.items():
        yield from _composites(grade, span)
    slag = {"CEM III/A": (36, 65), "CEM III/B": (66, 80), "CEM III/C": (81, 95)}
    slag |= {"P.S.A": (20, 50), "P.S.B": (50, 70), "PSC": (25, 70)}
    yield from (_binary(name, GGBFS, span) for name, span in slag.items())
    fly_ash = {"CEM IV/A (V)": (11, 35), "CEM IV/B (V)": (36, 55), "P.F": (20, 40), "PPC": (15, 35)}
    yield from (_binary(name, FLY_ASH, span) for name, span in fly_ash.items())
    yield Cement("CEM V/A (S-V)", {GGBFS: (18, 30), FLY_ASH: (18, 30)}, (36, 60))
    yield Cement("CEM V/B (S-V)", {GGBFS: (31, 49), FLY_ASH: (31, 49)}, (62, 80))
    for letter in ("V", "L", "LL"):
        yield Cement(f"CEM VI (S-{letter})", {GGBFS: (31, 59), _EN_CONSTITUENTS[letter]: (6, 20)}, (51, 65))
    yield Cement("P.O", {GGBFS: (0, 20), FLY_ASH: (0, 20)}, (5, 20))


def _sold_by_type() -> Iterator[Cement]:
    """ASTM C150, C595 and C1157."""
    yield from (Cement(f"Type {kind}") for kind in ("I", "II", "I/II", "II/V", "MS", "MH"))
    yield from (Cement(f"Type {kind}", pace=Pace.RAPID) for kind in ("III", "HE"))
    yield from (Cement(f"Type {kind}", pace=Pace.SLOW) for kind in ("IV", "V", "LH", "HS"))
    binaries = [_binary("Type IL", LIMESTONE, (5, 15))]
    for letter, (addition, most) in _ASTM_CONSTITUENTS.items():
        binaries += [_binary(f"Type I{letter}({share})", addition, (share, share)) for share in range(5, most + 1)]
    yield from binaries
    yield from (replace(cement, name=f"{cement.name}(HE)", pace=Pace.RAPID) for cement in binaries)
    for first, second in ("SP", "SL", "PL"):
        (one, most_of_one), (other, most_of_other) = _ASTM_CONSTITUENTS[first], _ASTM_CONSTITUENTS[second]
        for a, b in product(range(5, most_of_one + 1), range(5, most_of_other + 1)):
            if a + b <= _MOST_IN_TERNARY_PERCENT:
                yield Cement(f"Type IT({first}{a})({second}{b})", {one: (a, a), other: (b, b)}, (a + b, a + b))


# A table of mixes holds a cement as its place here. No model file does, so the order may change.
CEMENTS = (
    *(replace(each, pace=pace, letter=letter) for each in _sold_by_class() for letter, pace in _LETTERS.items()),
    *_sold_by_type(),
)
PACES = np.array([cement.pace for cement in CEMENTS])


def _typical_percents() -> Floats:
    percents = np.zeros((len(ADDITIONS), len(CEMENTS)))
    rows = dict(zip(ADDITIONS, percents, strict=True))
    for number, cement in enumerate(CEMENTS):
        for addition, percent in cement.typical_percents():
            rows[addition][number] = percent
    return percents


TYPICAL_PERCENTS = _typical_percents()  # shape (additions, cements)

_NOT_COVERED = {"P": "natural pozzolan", "Q": "calcined natural pozzolan", "T": "burnt shale", "F": "recycled fines"}
_CLASS = re.compile(r"([345]2)[.,]5-?(?:N|([RL]))?")
_ARABIC_TYPE = re.compile(r"(TYPE|CEM) ?([123])(?![\d.,])")
_INDIAN_GRADE = re.compile(r"(?:(?<=OPC|PPC|PSC)|(?<=GRADE|EMENT))[-(]?([345])3\)?|([345])3(?=GRADE|OPC)")
# Beside a type, low heat, sulfate resistance, low alkali and French marks change neither contents nor class.
_QUALITIES = re.compile(r"(?:[-/(,]*(?:LH|SR\d?|NA|HS|MS|MH|CE|NF|CP\d|PM|ES)\)?)+$")
_FILLERS = re.compile(r"[\W_]+|ASTM|C150|C595|C1157|TYPE|CEMENT|GRADE")
_OTHER_NAMES = {
    "PORTLAND": ("OPC", "ORDINARYPORTLAND", "GU", "PI", "PII"),
    "IL": ("PLC", "GUL", "PORTLANDLIMESTONE"),
    "ILHE": ("HEL",),
    "III": ("RHPC", "RAPIDHARDENING", "RAPIDHARDENINGPORTLAND", "HIGHEARLYSTRENGTH"),
    "V": ("SRC", "SRPC", "SULFATERESISTINGPORTLAND", "SULPHATERESISTINGPORTLAND"),
    "PPC": ("PORTLANDPOZZOLANA", "PORTLANDPOZZOLAN"),
    "PSC": ("PORTLANDSLAG",),
}


def _key(name: str) -> str:
    return _FILLERS.sub("", name.upper().replace("I/II", "IORII").replace("I-II", "IORII"))  # I/II is not III


_NUMBERS = {(_key(cement.name), cement.letter): number for number, cement in enumerate(CEMENTS)}
_KEYS = {other: key for key, others in _OTHER_NAMES.items() for other in others}


@lru_cache(maxsize=1024)
def cement_named(sold_as: str) -> NamedCement:
    """India's grades 33, 43 and 53 are taken as the classes 32.5, 42.5 and 52.5."""
    name = _ARABIC_TYPE.sub(lambda typed: typed[1] + "I" * int(typed[2]), sold_as[:100].upper())
    name = re.sub(r"\s+", "", name)
    name = _INDIAN_GRADE.sub(r"\1\g<2>2.5", name)
    named_class = _CLASS.search(_QUALITIES.sub("", name))
    strength_class, letter = (int(named_class[1]) + 0.5, named_class[2] or "") if named_class else (nan, "")
    name = name.replace(named_class[0], "", 1) if named_class else name
    # A ternary cement names its greater part first, and the catalogue its slag.
    name = re.sub(r"(?:\([SPL]\d+\)){2}", lambda both: "".join(sorted(re.findall(r"\w+", both[0]))[::-1]), name)
    key = _key(_QUALITIES.sub("", name)) or _key(name)
    key = _KEYS.get(key, key)
    if (key, letter) in _NUMBERS:
        return NamedCement(_NUMBERS[key, letter], strength_class)
    if (key, "") in _NUMBERS:
        raise ValueError(f"mixes two standards: an ASTM type has no {letter} after a class")
    if key.startswith("CEM") and (uncovered := re.search(r"(?<=[-(])[PQTF](?![A-Z])", name)):
        raise ValueError(f"this cement holds {_NOT_COVERED[uncovered[0]]}, which is not a material that is covered")
    if re.fullmatch(r"CEM(?:II[ABC]?M?|III|I?V[AB]?|VI)|I[SPT]|PS", key):
        raise ValueError(
            "does not say what the cement holds: write it as CEM II/B-M (S-LL), CEM III/A, Type IS(40) or "
            "Type IT(S25)(L10)"
        )
    raise ValueError("is not a cement that is known: write it as Portland, CEM II/A-LL, CEM III/A or Type IL")
