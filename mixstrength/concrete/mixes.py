"""The one internal table that every input form becomes: masses per m³, curing, air and cement."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixstrength.concrete.arrays import Bools, Floats, Ints, operand
from mixstrength.concrete.cements import CEMENTS, HELD_ADDITIONS, TYPICAL_PERCENTS
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    BINDER,
    CEMENT_CLASS,
    CEMENT_TYPE,
    FIELDS,
    HELD,
    INPUT_NAMED,
    REPLACEMENT,
    SAND_SHARE,
    TEMPERATURE,
    TOTALS,
    VOLUME,
    WATER_BINDER,
    Form,
    form_fields,
)
from mixstrength.concrete.labels import NO_LABELS, Labels
from mixstrength.concrete.materials import (
    ADDITIONS,
    BINDERS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    MATERIALS,
    SUPERPLASTICIZER,
    WATER,
)

_COLUMNS = (*FIELDS, BINDER, REPLACEMENT, SAND_SHARE, VOLUME, HELD, *TOTALS.values())
ROW = {name: number for number, name in enumerate(_COLUMNS)}
GIVEN_ROWS = slice(ROW[WATER_BINDER])  # the rest follow from these
ADDITION_ROWS = slice(1, len(BINDERS))
PERCENT_ROWS = slice(ROW[ADDITIONS[0].percent_field], ROW[SUPERPLASTICIZER.percent_field])

_AGGREGATES = slice(ROW[FINE_AGGREGATE.mass_field], ROW[COARSE_AGGREGATE.mass_field] + 1)
_DOSED = np.array([ROW[material.mass_field] for material in (*ADDITIONS, SUPERPLASTICIZER)])
_DOSES = slice(PERCENT_ROWS.start, PERCENT_ROWS.stop + 1)
_M3_PER_KG = np.array([1 / (1000 * material.specific_gravity) for material in MATERIALS])
_ADDED, _TOTALS = np.array([ROW[name] for name in TOTALS]), slice(-len(TOTALS), None)
# What each cement holds, with a row for each of `TOTALS`.
_HELD_PERCENTS = np.array(
    [*(TYPICAL_PERCENTS[ADDITIONS.index(each)] for each in HELD_ADDITIONS), TYPICAL_PERCENTS.sum(0)]
)


@dataclass(frozen=True)
class Mixes:
    """`values` holds a column of the table in each row, as `ROW` numbers them, so that columns are contiguous.

    The cement's class is NaN where it is unknown, and its type is its place in `CEMENTS`.
    """

    values: Floats
    labels: Labels = NO_LABELS

    @classmethod
    def of(cls, **columns: ArrayLike) -> "Mixes":
        """Build the table from batch weights, unchecked. Users' numbers come through `check_mixes`."""
        values = np.empty((len(ROW), np.broadcast(*columns.values()).size))
        for name in FIELDS[GIVEN_ROWS]:
            spec = INPUT_NAMED[name]
            values[ROW[name]] = columns.pop(name) if spec.required else columns.pop(name, spec.default)
        if columns:
            raise TypeError(f"not batch weights: {', '.join(columns)}")
        return cls.completed(values)

    @classmethod
    def completed(cls, values: Floats, labels: Labels = NO_LABELS) -> "Mixes":
        """Work out, in place, the rows of `values` that follow from its `GIVEN_ROWS`."""
        binder = np.add.reduce(values[: len(BINDERS)], out=values[ROW[BINDER]])
        np.divide(values[ROW[WATER.mass_field]], binder, out=values[ROW[WATER_BINDER]])
        np.divide(100 * values.take(_DOSED, axis=0), binder, out=values[_DOSES])
        np.add.reduce(values[PERCENT_ROWS], out=values[ROW[REPLACEMENT]])
        fine, coarse = values[ROW[FINE_AGGREGATE.mass_field]], values[ROW[COARSE_AGGREGATE.mass_field]]
        np.divide(fine, fine + coarse, out=values[ROW[SAND_SHARE]])
        np.add(_M3_PER_KG @ values[: len(MATERIALS)], values[ROW[AIR]] / 100, out=values[ROW[VOLUME]])
        values[ROW[HELD]], values[_TOTALS] = 0, values.take(_ADDED, axis=0)
        if np.count_nonzero(cements := values[ROW[CEMENT_TYPE]]):
            held = _HELD_PERCENTS.take(cements.astype(np.intp), axis=1, mode="clip")
            values[ROW[HELD]] = held[-1]
            values[_TOTALS] += held * (values[ROW[CEMENT.mass_field]] / binder)
        return cls(values, labels)

    @classmethod
    def joined(cls, parts: Sequence["Mixes"]) -> "Mixes":
        labels = Labels.joined([part.labels for part in parts], list(map(len, parts)))
        return cls(np.hstack([part.values for part in parts]), labels)

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def column(self, name: str) -> Floats:
        """One column, given or derived: any name in `ROW`."""
        column: Floats = self.values[ROW[name]]
        return column

    def operand(self, name: str) -> Floats:
        """One column, for a formula: see `arrays.operand`."""
        return operand(self.values[ROW[name]])

    def matrix(self, names: Sequence[str]) -> Floats:
        """The named columns, a mix to a row."""
        return self.values.take([ROW[name] for name in names], axis=0).T

    @property
    def masses_kg_m3(self) -> Floats:
        """A row for each of `MATERIALS`."""
        return self.values[: len(MATERIALS)]

    @property
    def addition_percents(self) -> Floats:
        """A row for each of `ADDITIONS`: what is added at the mixer, as a share of the binder."""
        return self.values[PERCENT_ROWS]

    @property
    def held_percents(self) -> Floats:
        """A row for each of `ADDITIONS`: what such a cement typically holds, as a share of the cement."""
        return TYPICAL_PERCENTS.take(self.column(CEMENT_TYPE).astype(np.intp), axis=1)

    def take(self, rows: Ints | Bools | slice) -> "Mixes":
        # numpy's `take` copies the whole of an array that is not contiguous, each time that it is called.
        return Mixes(np.ascontiguousarray(self.values[:, rows]), self.labels.take(rows))

    def repeat(self, times: int) -> "Mixes":
        return Mixes(np.repeat(self.values, times, axis=1), self.labels.repeat(times))

    def replace(self, **columns: ArrayLike) -> "Mixes":
        """A copy with other masses, curing, air or cement. Another age or curing keeps the batch and the design."""
        changed = Mixes.of(**dict(zip(FIELDS[GIVEN_ROWS], self.values, strict=False)) | columns)
        if not self.labels:
            return changed
        labels = self.labels if columns.keys() <= {AGE, TEMPERATURE} else Labels(cast_on=self.labels.cast_on)
        return changed.labelled(labels.repeat(len(changed) // max(len(self), 1)))

    def labelled(self, labels: Labels) -> "Mixes":
        return Mixes(self.values, labels)

    def reproportion(self, binder_kg_m3: Floats, addition_percents: Floats, volume_m3: float) -> "Mixes":
        """Other binders with the same water, air, sand share and dosage by binder. The aggregates fill `volume_m3`."""
        additions = binder_kg_m3 * addition_percents / 100
        paste = self.replace(
            **{addition.mass_field: mass for addition, mass in zip(ADDITIONS, additions, strict=True)},
            **{CEMENT.mass_field: binder_kg_m3 - additions.sum(axis=0)},
            superplasticizer_kg_m3=binder_kg_m3 * self.column(SUPERPLASTICIZER.percent_field) / 100,
        )
        return paste.filled_to(volume_m3)

    def filled_to(self, volume_m3: float) -> "Mixes":
        """The same paste, with both aggregates scaled to make this volume."""
        fine, coarse = aggregates = self.values[_AGGREGATES]
        scale = 1 + (volume_m3 - self.column(VOLUME)) / (_M3_PER_KG[_AGGREGATES] @ aggregates)
        return self.replace(fine_aggregate_kg_m3=fine * scale, coarse_aggregate_kg_m3=coarse * scale)

    def records(self, form: Form, *, naming: Collection[str] = ()) -> list[dict[str, Any]]:
        """The mixes as `/predict` takes them.

        Air and cement are left out where they are the defaults, as is an addition that none holds, but for `naming`.
        """
        used = [each.name in naming or row.any() for each, row in zip(ADDITIONS, self.addition_percents, strict=True)]
        used[0] = used[0] or not any(used)
        unused = [each for each, is_used in zip(ADDITIONS, used, strict=True) if not is_used]
        left_out = {field for each in unused for field in (each.mass_field, each.percent_field)}
        left_out |= {AIR} if (self.column(AIR) == INPUT_NAMED[AIR].default).all() else set()
        fields = [field for field in form_fields(form) if field not in {*left_out, CEMENT_TYPE, CEMENT_CLASS}]
        records = [dict(zip(fields, row, strict=True)) for row in self.matrix(fields).round(6).tolist()]
        for row in np.flatnonzero(self.column(CEMENT_TYPE)).tolist():
            records[row][CEMENT_TYPE] = CEMENTS[int(self.column(CEMENT_TYPE)[row])].sold_as(
                self.column(CEMENT_CLASS)[row]
            )
        for row in np.flatnonzero(self.column(CEMENT_CLASS) > 0).tolist():
            records[row][CEMENT_CLASS] = float(self.column(CEMENT_CLASS)[row])
        return records

    def mix_ids(self) -> Ints:
        """A number for each distinct mix, whatever its age or curing. Fractions of a kilogram do not count."""
        names = [name for name in FIELDS[GIVEN_ROWS] if name not in (AGE, TEMPERATURE)]
        return distinct(np.nan_to_num(self.matrix(names).T).round())


def distinct(columns: Floats) -> Ints:
    """Number the distinct entries of a table that has a column in each row, in sorted order."""
    order = np.lexsort(columns[::-1])
    ordered = columns[:, order]
    ids = np.zeros(len(order), np.intp)
    ids[order[1:]] = np.cumsum((ordered[:, 1:] != ordered[:, :-1]).any(axis=0))
    return ids
