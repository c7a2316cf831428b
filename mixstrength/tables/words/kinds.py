"""What a column can hold."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

from mixstrength.concrete import fields, labels
from mixstrength.concrete.cements import NamedCement
from mixstrength.concrete.materials import MATERIALS, Material
from mixstrength.concrete.specimens import Specimen

# What a column may be given as, beside a mix's own fields.
IGNORE, OTHER, STRENGTH, SPECIFICATION = "ignore", "other_material", "strength_mpa", "specification"


class Kind(Enum):
    """What a column may hold, beside a material: its name in a sentence, and any field by which a user says so."""

    BINDER = "total binder", fields.BINDER
    WATER_BINDER = "water/binder ratio", fields.WATER_BINDER
    AGE = "age", fields.AGE
    TEMPERATURE = "curing temperature", fields.TEMPERATURE
    AIR = "air content", fields.AIR
    CEMENT_TYPE = "cement type", fields.CEMENT_TYPE
    CEMENT_CLASS = "cement strength class", fields.CEMENT_CLASS
    STRENGTH = "strength", STRENGTH
    LABEL = "id", "id"
    BATCH = "batch", labels.BATCH
    MIX_CODE = "mix code", labels.MIX_CODE
    SPECIFICATION = "specified strength", SPECIFICATION
    EXPOSURE = "exposure class", "exposure_classes"
    CAST = "date of casting", labels.CAST_ON
    TESTED = "date of testing", "tested_on"
    SPECIMEN = "specimen", "specimen"
    STUDY = "study", "study"
    AIR_ENTRAINER = "air-entraining agent", "air_entrainer"
    UNCOVERED = "a material that is not covered", OTHER
    DESCRIPTION = "description", IGNORE  # known to be no input, such as a slump or a cost
    REPLACEMENT = "replacement level"  # all the additions together
    WATER_CEMENT = "water/cement ratio"
    FA = "FA"  # fine aggregate or fly ash: the other columns decide
    ASH = "ash"  # fly ash or rice husk ash
    TIMESTAMP = "time"  # in a temperature log, as is the next
    ELAPSED = "time from casting"
    UNKNOWN = "unknown"

    def __init__(self, noun: str, field: str = "") -> None:
        self.noun, self.field = noun, field


What = Kind | Material
PROPORTIONS: frozenset[What] = frozenset(
    {*MATERIALS, Kind.REPLACEMENT, Kind.BINDER, Kind.WATER_BINDER, Kind.WATER_CEMENT, Kind.FA, Kind.ASH}
)
MEASURES: frozenset[What] = PROPORTIONS | {Kind.AGE, Kind.TEMPERATURE, Kind.AIR, Kind.STRENGTH, Kind.ELAPSED}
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
    return kind.label[0].lower() + kind.label[1:] if isinstance(kind, Material) else kind.noun


def field_of(kind: What) -> str:
    return kind.mass_field if isinstance(kind, Material) else kind.field
