"""Embodied carbon and cost: both are a figure per kilogram of each material, summed over a mix."""

from collections.abc import Mapping

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    MATERIALS,
    SUPERPLASTICIZER,
    WATER,
    Material,
)
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import InvalidInputError

OWN_ADDITION = "addition"  # the family's own, by a name that serves both families
# kg CO₂e per kg, several times what any supplier declares. A factor above it was meant per tonne.
_MOST_PER_KG = {WATER.name: 0.05, FINE_AGGREGATE.name: 1.0, COARSE_AGGREGATE.name: 1.0, SUPERPLASTICIZER.name: 10.0}
_MOST_PER_KG_OF_BINDER = 3.0


def by_material(figures: Mapping[str, float], own: Material, field: str) -> dict[str, float]:
    """A request's `figures`, with the family's `own` addition under its name."""
    if figures.get(own.name, figures.get(OWN_ADDITION)) != figures.get(OWN_ADDITION, figures.get(own.name)):
        raise InvalidInputError.at(field, f"{OWN_ADDITION} and {own.name} are one material: give one", "conflict")
    return {own.name if name == OWN_ADDITION else name: figure for name, figure in figures.items()}


class Carbon:
    """kg CO₂e per kg of each material: the user's factors, and defaults for the rest."""

    def __init__(self, given: Mapping[str, float], own: Material) -> None:
        for name, factor in given.items():
            if factor > (most := _MOST_PER_KG.get(name, _MOST_PER_KG_OF_BINDER)):
                message = f"must be at most {most:g} kg CO₂e per kg: if {factor:g} is per tonne, give {factor / 1000:g}"
                raise InvalidInputError.at(f"carbon_factors.{name}", message, "out_of_bounds", value=factor, max=most)
        self._given, self._own = by_material(given, own, "carbon_factors"), own
        self._per_kg = {material.name: material.carbon_kg_co2e_per_kg for material in MATERIALS} | self._given

    def per_m3(self, mixes: Mixes) -> Floats:
        return per_m3(mixes, self._per_kg | {CEMENT.name: 0.0}) + mixes.column(CEMENT.mass_field) * self._cement(mixes)

    def factors(self, mix: Mixes) -> dict[str, float]:
        """The factors as an answer reports them, for the cement of `mix`."""
        cement = round(float(self._cement(mix)[0]), 4)
        return self._per_kg | {CEMENT.name: cement, OWN_ADDITION: self._per_kg[self._own.name]}

    def _cement(self, mixes: Mixes) -> Floats:
        """A factor of the user's is for the cement as sold. The default is Portland cement's, less what replaces it."""
        factor = self._per_kg[CEMENT.name]
        if CEMENT.name in self._given:
            return np.full(len(mixes), factor)
        saved = np.array([factor - self._per_kg[addition.name] for addition in ADDITIONS])
        blended: Floats = factor - saved @ mixes.held_percents / 100
        return blended


def per_m3(mixes: Mixes, per_kg: Mapping[str, float]) -> Floats:
    total: Floats = np.array([per_kg.get(material.name, 0.0) for material in MATERIALS]) @ mixes.masses_kg_m3
    return total
