"""Cements as they are sold, by EN 197-1 and ASTM C150 and C595, and the additions that each already holds."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations

from mixstrength.concrete.materials import FLY_ASH, GGBFS, LIMESTONE, SILICA_FUME, Material

STRENGTH_CLASSES = (32.5, 42.5, 52.5)
# Those that a form offers. Any other in the catalogue below may be typed.
COMMON_CEMENTS = (
    *("Portland", "CEM I", "CEM II/A-LL", "CEM II/B-LL", "CEM II/A-S", "CEM II/B-S", "CEM II/A-V", "CEM II/B-V"),
    *("CEM II/A-D", "CEM II/B-M (S-LL)", "CEM II/B-M (V-LL)", "CEM II/C-M (S-LL)", "CEM III/A", "CEM III/B"),
    *("CEM III/C", "Type I", "Type II", "Type I/II", "Type III", "Type V", "Type IL", "Type IS(40)", "Type IP(25)"),
)

_CONSTITUENTS = {"S": GGBFS, "V": FLY_ASH, "W": FLY_ASH, "L": LIMESTONE, "LL": LIMESTONE}
_NOT_COVERED = {"P": "natural pozzolan", "Q": "calcined natural pozzolan", "T": "burnt shale", "F": "recycled fines"}
_CLASS = re.compile(r"(?<![\d(])([345]2)[.,]5(?:[NRL](?![A-GI-Z]))?")
# Low heat, sulfate resistance and low alkali change neither what a cement holds nor its class.
_QUALITIES = re.compile(r"(?:[-/(,]*(?:LH|SR\d?|NA|HS|MS|MH)\)?)+$")


@dataclass(frozen=True)
class Cement:
    """`held_percent` is the least and most of each addition that its standard allows, by mass of the cement."""

    name: str
    held_percent: Mapping[Material, tuple[float, float]] = field(default_factory=dict)

    def typical_percent(self, material: Material) -> float:
        return sum(self.held_percent.get(material, (0, 0))) / 2


def _catalogue() -> Iterator[Cement]:
    yield from map(Cement, ("Portland", "CEM I", *(f"Type {kind}" for kind in ("I", "II", "I/II", "III", "II/V", "V"))))
    for grade, (least, most) in {"A": (6, 20), "B": (21, 35), "C": (36, 50)}.items():
        for letter, material in _CONSTITUENTS.items() if grade != "C" else ():
            yield Cement(f"CEM II/{grade}-{letter}", {material: (least, most)})
        for (first, one), (second, other) in permutations(_CONSTITUENTS.items(), 2):
            if one is not other:  # the standard leaves the split open, so it is taken as even
                yield Cement(f"CEM II/{grade}-M ({first}-{second})", dict.fromkeys((one, other), (least / 2, most / 2)))
    yield Cement("CEM II/A-D", {SILICA_FUME: (6, 10)})
    for grade, span in {"A": (36, 65), "B": (66, 80), "C": (81, 95)}.items():
        yield Cement(f"CEM III/{grade}", {GGBFS: span})
    yield Cement("CEM IV/A (V)", {FLY_ASH: (11, 35)})
    yield Cement("CEM IV/B (V)", {FLY_ASH: (36, 55)})
    yield Cement("CEM V/A (S-V)", {GGBFS: (18, 30), FLY_ASH: (18, 30)})
    yield Cement("CEM V/B (S-V)", {GGBFS: (31, 49), FLY_ASH: (31, 49)})
    yield Cement("Type IL", {LIMESTONE: (5, 15)})
    for kind, material, most in (("IL", LIMESTONE, 15), ("IS", GGBFS, 95), ("IP", FLY_ASH, 40)):
        yield from (Cement(f"Type {kind}({share})", {material: (share, share)}) for share in range(5, most + 1))


def _key(name: str) -> str:
    apart = re.sub(r"I[/-](?=II)", "IOR", name.upper())  # Type I/II is not Type III
    return re.sub(r"[\W_]+|ASTM|C150|C595|TYPE|CEMENT", "", apart)


# A table of mixes holds a cement as its place here. No model file does, so the order may change.
CEMENTS = tuple(_catalogue())
_NUMBERS = {_key(cement.name): number for number, cement in enumerate(CEMENTS)}
_NUMBERS |= {"OPC": 0, "ORDINARYPORTLAND": 0, "GU": 0, "PLC": _NUMBERS["IL"], "GUL": _NUMBERS["IL"]}


@lru_cache(maxsize=1024)
def cement_number(sold_as: str) -> int:
    """The number that stands for a name such as `CEM II/A-LL 42.5 R` in a table given to `check_mixes`.

    It is the place in `CEMENTS`, plus their count once for each step up `STRENGTH_CLASSES` if the name has a class.
    """
    name = re.sub(r"\s+", "", sold_as[:100].upper())
    named_class = _CLASS.search(name)
    key = _key(_QUALITIES.sub("", _CLASS.sub("", name)))
    if key in _NUMBERS:
        step = STRENGTH_CLASSES.index(float(named_class[1]) + 0.5) + 1 if named_class else 0
        return _NUMBERS[key] + step * len(CEMENTS)
    letters = re.findall(r"(?<=[-(])[PQTF](?![A-Z])", _CLASS.sub("", name)) if key.startswith("CEM") else []
    if letters:
        raise ValueError(f"this cement holds {_NOT_COVERED[letters[0]]}, which is not a material that is covered")
    if re.fullmatch(r"CEM(?:II[ABC]?M?|III|I?V[AB]?)|I[SP]", key):
        raise ValueError("does not say what the cement holds: write it as CEM II/B-M (S-LL), CEM III/A or Type IS(40)")
    raise ValueError("is not a cement that is known: write it as Portland, CEM II/A-LL, CEM III/A or Type IL")
