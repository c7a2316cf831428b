"""The families: each is one paper's learner, inputs and ranges."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from mixstrength.concrete import materials
from mixstrength.concrete.fields import AGE, TEMPERATURE, WATER_BINDER


@dataclass(frozen=True, eq=False)
class Family:
    addition: materials.Material  # the one that the paper studies
    algorithm: Literal["pso-bp-ann", "apo-xgboost"]
    paper_inputs: tuple[str, ...]
    published_ranges: Mapping[str, tuple[float, float]]
    example: Mapping[str, float]

    @property
    def name(self) -> str:
        return self.addition.name


GGBFS = Family(
    addition=materials.GGBFS,
    algorithm="pso-bp-ann",
    paper_inputs=(
        TEMPERATURE,
        WATER_BINDER,
        "water_kg_m3",
        "ggbfs_percent",
        "fine_aggregate_kg_m3",
        "coarse_aggregate_kg_m3",
        "superplasticizer_percent",
    ),
    published_ranges={  # the paper's Table 1
        TEMPERATURE: (5, 75),
        WATER_BINDER: (0.25, 0.889),
        "water_kg_m3": (128, 295),
        "ggbfs_percent": (0, 85),
        "fine_aggregate_kg_m3": (395, 947),
        "coarse_aggregate_kg_m3": (723, 1135),
        "superplasticizer_percent": (0, 2.9),
    },
    example={
        TEMPERATURE: 20,
        WATER_BINDER: 0.45,
        "ggbfs_percent": 40,
        "water_kg_m3": 170,
        "fine_aggregate_kg_m3": 780,
        "coarse_aggregate_kg_m3": 1040,
        "superplasticizer_percent": 0.5,
    },
)

RHA = Family(
    addition=materials.RHA,
    algorithm="apo-xgboost",
    paper_inputs=(
        "water_kg_m3",
        "cement_kg_m3",
        "fine_aggregate_kg_m3",
        "coarse_aggregate_kg_m3",
        "rha_kg_m3",
        AGE,
        "superplasticizer_kg_m3",
    ),
    published_ranges={  # the paper's Table 2
        "water_kg_m3": (132.4, 221),
        "cement_kg_m3": (240, 783),
        "fine_aggregate_kg_m3": (344, 956.9),
        "coarse_aggregate_kg_m3": (906, 1324),
        "rha_kg_m3": (0, 153),
        AGE: (1, 91),
        "superplasticizer_kg_m3": (0, 72.6),
    },
    example={
        "cement_kg_m3": 405,
        "rha_kg_m3": 45,
        "water_kg_m3": 165,
        "fine_aggregate_kg_m3": 700,
        "coarse_aggregate_kg_m3": 1060,
        "superplasticizer_kg_m3": 3,
        AGE: 28,
    },
)

FAMILIES: Mapping[str, Family] = {family.name: family for family in (GGBFS, RHA)}
