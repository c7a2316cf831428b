"""A mix and a plant test, for users' type checkers. A plain dict with these fields does as well."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Required

from typing_extensions import TypedDict


class Mix(TypedDict, total=False):
    """Batch weights for 1 m³, or ratios, never some of each. Name at least one addition: 0 for plain concrete.

    With `mix_designs`, a `mix_code` may stand in for the weights.
    """

    id: str | int
    batch: str | int | None
    mix_code: str | int | None
    cast_on: str | date | None

    cement_kg_m3: float
    ggbfs_kg_m3: float
    rha_kg_m3: float
    fly_ash_kg_m3: float
    silica_fume_kg_m3: float
    metakaolin_kg_m3: float
    limestone_kg_m3: float
    superplasticizer_kg_m3: float

    water_binder_ratio: float
    ggbfs_percent: float
    rha_percent: float
    fly_ash_percent: float
    silica_fume_percent: float
    metakaolin_percent: float
    limestone_percent: float
    superplasticizer_percent: float

    water_kg_m3: float
    fine_aggregate_kg_m3: float
    coarse_aggregate_kg_m3: float
    air_percent: float
    cement_type: str
    cement_strength_class: float
    age_days: float
    curing_temperature_c: float


class PlantTest(Mix, total=False):
    """A mix with its measured strength."""

    strength_mpa: Required[float]


AnyMix = Mix | Mapping[str, Any]
