"""What a column can hold."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from mixstrength.concrete.cements import NamedCement
from mixstrength.concrete.materials import MATERIALS, Material
from mixstrength.concrete.specimens import Specimen


class Kind(StrEnum):
    """What a column may hold, beside a material."""

    REPLACEMENT = "replacement level"  # all the additions together
    BINDER = "total binder"
    WATER_BINDER = "water/binder ratio"
    WATER_CEMENT = "water/cement ratio"
    FA = "FA"  # fine aggregate or fly ash: the other columns decide
    ASH = "ash"  # fly ash or rice husk ash
    AGE = "age"
    TEMPERATURE = "curing temperature"
    AIR = "air content"
    AIR_ENTRAINER = "air-entraining agent"
    CEMENT_TYPE = "cement type"
    CEMENT_CLASS = "cement strength class"
    CAST = "date of casting"
    TESTED = "date of testing"
    STRENGTH = "strength"
    SPECIMEN = "specimen"
    STUDY = "study"
    LABEL = "id"
    BATCH = "batch"
    MIX_CODE = "mix code"
    SPECIFICATION = "specified strength"
    EXPOSURE = "exposure class"
    UNCOVERED = "a material that is not covered"
    DESCRIPTION = "description"  # known to be no input, such as a slump or a cost
    UNKNOWN = "unknown"


What = Kind | Material
PROPORTIONS: frozenset[What] = frozenset(
    {*MATERIALS, Kind.REPLACEMENT, Kind.BINDER, Kind.WATER_BINDER, Kind.WATER_CEMENT, Kind.FA, Kind.ASH}
)
MEASURES: frozenset[What] = PROPORTIONS | {Kind.AGE, Kind.TEMPERATURE, Kind.AIR, Kind.STRENGTH}
IDENTIFIERS: frozenset[What] = frozenset({Kind.LABEL, Kind.BATCH, Kind.MIX_CODE, Kind.CAST})  # what a row is known by
_MOST_IN_A_REGISTER = 2  # proportions, such as the water that was added


@dataclass(frozen=True)
class Meaning:
    kind: What
    unit: str | None = None
    part: str = ""  # tells one of several sands, stones, cements or specimens from the others; or is a basis or a year
    is_share: bool = False  # of the binder, though it names no unit
    age_days: float | None = None  # of a strength
    specimen: Specimen | None = None
    cement: NamedCement | None = None  # as a cement's header names it
    resembles: What | None = None  # what an unknown header may stand for
    stated: str = ""  # the key by which the user said what it is. Nothing is then asked about it
    optional: bool = False  # an empty cell means none


def is_register(kinds: Collection[What]) -> bool:
    """Whether a header is of rows that go by a code, a ticket or a date, and not by their weights."""
    is_known = Kind.MIX_CODE in kinds or (Kind.STRENGTH in kinds and not IDENTIFIERS.isdisjoint(kinds))
    return is_known and len(PROPORTIONS.intersection(kinds)) <= _MOST_IN_A_REGISTER


def name_of(kind: What) -> str:
    return kind.label[0].lower() + kind.label[1:] if isinstance(kind, Material) else str(kind)
