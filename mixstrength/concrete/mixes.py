"""The one internal table that every input form becomes: masses per m³, age and temperature."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.families import (
    AGE,
    STANDARD_AGE_DAYS,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
    WATER_BINDER,
    Family,
    Form,
)
from mixstrength.concrete.physics import ENTRAPPED_AIR_M3, SPECIFIC_GRAVITY

MATERIALS = ("cement", "addition", "water", "fine_aggregate", "coarse_aggregate", "superplasticizer")
_DERIVED = ("binder_kg_m3", WATER_BINDER, "replacement_percent", "superplasticizer_percent", "sand_share", "volume_m3")
_COLUMNS = (*(f"{material}_kg_m3" for material in MATERIALS), AGE, TEMPERATURE, *_DERIVED)


@cache
def column_numbers(family: Family) -> dict[str, int]:
    """Where each column lies in `Mixes.values`. The addition also goes by its family's names."""
    numbers = {name: number for number, name in enumerate(_COLUMNS)}
    numbers[family.addition_field] = numbers["addition_kg_m3"]
    numbers[family.replacement_field] = numbers["replacement_percent"]
    return numbers


@cache
def _m3_per_kg(family: Family) -> Floats:
    gravity = SPECIFIC_GRAVITY | {"addition": family.specific_gravity}
    return np.array([1 / (1000 * gravity[material]) for material in MATERIALS])


@dataclass(frozen=True)
class Mixes:
    """Mixes of one family. `values` holds a column of the table in each row, so that columns are contiguous."""

    family: Family
    values: Floats

    @classmethod
    def from_weights(
        cls,
        family: Family,
        *,
        cement_kg_m3: Floats,
        addition_kg_m3: ArrayLike,
        water_kg_m3: ArrayLike,
        fine_aggregate_kg_m3: ArrayLike,
        coarse_aggregate_kg_m3: ArrayLike,
        superplasticizer_kg_m3: ArrayLike = 0.0,
        age_days: ArrayLike = STANDARD_AGE_DAYS,
        curing_temperature_c: ArrayLike = STANDARD_TEMPERATURE_C,
    ) -> "Mixes":
        """Build the table, unchecked. Users' numbers come through `mixstrength.concrete.validation`."""
        values = np.empty((len(_COLUMNS), len(cement_kg_m3)))
        values[0], values[1], values[2] = cement_kg_m3, addition_kg_m3, water_kg_m3
        values[3], values[4], values[5] = fine_aggregate_kg_m3, coarse_aggregate_kg_m3, superplasticizer_kg_m3
        values[6], values[7] = age_days, curing_temperature_c
        binder = np.add(values[0], values[1], out=values[8])
        values[9] = values[2] / binder
        values[10] = 100 * values[1] / binder
        values[11] = 100 * values[5] / binder
        values[12] = values[3] / (values[3] + values[4])
        values[13] = _m3_per_kg(family) @ values[: len(MATERIALS)] + ENTRAPPED_AIR_M3
        return cls(family, values)

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def column(self, name: str) -> Floats:
        """One column, given or derived: any input of the family, `binder_kg_m3`, `sand_share` or `volume_m3`."""
        column: Floats = self.values[column_numbers(self.family)[name]]
        return column

    def matrix(self, names: Sequence[str]) -> Floats:
        """The named columns, a mix to a row."""
        numbers = column_numbers(self.family)
        return self.values.take([numbers[name] for name in names], axis=0).T

    @property
    def masses_kg_m3(self) -> Floats:
        """A row for each of `MATERIALS`."""
        return self.values[: len(MATERIALS)]

    def take(self, rows: Ints | Bools | slice) -> "Mixes":
        return Mixes(self.family, self.values[:, rows])

    def repeat(self, times: int) -> "Mixes":
        return Mixes(self.family, np.repeat(self.values, times, axis=1))

    def replace(self, **columns: ArrayLike) -> "Mixes":
        """A copy with other masses, ages or temperatures."""
        given = dict(zip(_COLUMNS[: -len(_DERIVED)], self.values, strict=False)) | columns
        return Mixes.from_weights(self.family, cement_kg_m3=np.asarray(given.pop("cement_kg_m3")), **given)

    def reproportion(self, binder_kg_m3: Floats, replacement_percent: Floats, volume_m3: float) -> "Mixes":
        """Other binders with the same water, sand share and dosage by binder. The aggregates fill `volume_m3`."""
        addition = binder_kg_m3 * replacement_percent / 100
        paste = self.replace(
            cement_kg_m3=binder_kg_m3 - addition,
            addition_kg_m3=addition,
            superplasticizer_kg_m3=binder_kg_m3 * self.column("superplasticizer_percent") / 100,
        )
        aggregates = self.masses_kg_m3[3:5]
        scale = 1 + (volume_m3 - paste.column("volume_m3")) / (_m3_per_kg(self.family)[3:5] @ aggregates)
        return paste.replace(fine_aggregate_kg_m3=aggregates[0] * scale, coarse_aggregate_kg_m3=aggregates[1] * scale)

    def records(self, form: Form) -> list[dict[str, float]]:
        """The mixes as `/predict` takes them."""
        fields = self.family.form_fields(form)
        return [dict(zip(fields, row, strict=True)) for row in self.matrix(fields).round(6).tolist()]

    def mix_ids(self) -> Ints:
        """A number for each distinct set of masses, whatever the age or curing. Kilogram fractions do not count."""
        ids: Ints = np.unique(self.masses_kg_m3.round().T, axis=0, return_inverse=True)[1].ravel()
        return ids
