"""Embodied carbon and cost: both are a figure per kilogram of each material, summed over a mix."""

from collections.abc import Mapping

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.families import Family
from mixstrength.concrete.mixes import MATERIALS, Mixes

_KG_CO2E_PER_KG = {
    "cement": 0.840,  # MPA Fact Sheet 18, 2025
    "water": 0.00019,  # UK government factors, 2025, as are the aggregates
    "fine_aggregate": 0.0078,
    "coarse_aggregate": 0.0078,
    "superplasticizer": 1.88,  # EFCA model declaration, 2015
}


def carbon_factors(family: Family, own: Mapping[str, float]) -> dict[str, float]:
    """kg CO₂e per kg of each material: the user's `own` factors, and defaults for the rest."""
    factors = {**_KG_CO2E_PER_KG, "addition": family.carbon_kg_co2e_per_kg, **own}
    return {material: factors[material] for material in MATERIALS}


def per_m3(mixes: Mixes, per_kg: Mapping[str, float]) -> Floats:
    total: Floats = np.array([per_kg.get(material, 0.0) for material in MATERIALS]) @ mixes.masses_kg_m3
    return total
