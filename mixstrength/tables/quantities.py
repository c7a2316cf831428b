"""Read each column in the API's units. Where a header names no unit, the whole column settles it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import AGE, INPUT_NAMED, TEMPERATURE, WATER_BINDER
from mixstrength.strength.families import Family
from mixstrength.tables import units
from mixstrength.tables.cells import Numbers, decimal_mark, read_numbers
from mixstrength.tables.layout import Column, addition_kind, lay_out
from mixstrength.tables.sheet import Sheet, refusal
from mixstrength.tables.vocabulary import Kind

BINDER = "binder_kg_m3"

_BULK = (10.0, 7000.0)
_PLAUSIBLE = {  # in any of a quantity's units; the rest stay below a thousand
    **dict.fromkeys((Kind.CEMENT, Kind.BINDER, Kind.FINE, Kind.COARSE), _BULK),
    **dict.fromkeys((Kind.GGBFS, Kind.RHA), (0.0, 1500.0)),
    Kind.AGE: (0.0, 4000.0),
}
_PLAUSIBLE_IN = {"psi": (100.0, 30_000.0), "mL/m³": (100.0, 30_000.0), "mL/100 kg": (10.0, 5000.0)}
_MASSES = {
    Kind.CEMENT: "cement_kg_m3",
    Kind.BINDER: BINDER,
    Kind.WATER: "water_kg_m3",
    Kind.FINE: "fine_aggregate_kg_m3",
    Kind.COARSE: "coarse_aggregate_kg_m3",
}
_MOST_DOSE_PERCENT = 3.0  # the slag paper's database ends at 2.9 %
_SURELY_KG = 5.0
_LEAST_SAND = 250.0  # in kg or pounds; fly ash is seldom more


@dataclass(frozen=True)
class Quantity:
    """One field's values, NaN where a cell is empty, and the header or headers that they stood under."""

    values: Floats
    header: str


class Quantities:
    """A sheet's inputs by field, with what is wrong in each row and a note on how each column was read."""

    def __init__(self, family: Family, sheet: Sheet, *, measured: bool) -> None:
        self.family, self.sheet = family, sheet
        self.layout = layout = lay_out(family, sheet, measured=measured)
        self.fields: dict[str, Quantity] = {}
        self.notes = list(sheet.notes)
        self.faults: dict[int, list[str]] = defaultdict(list, {row: [why] for row, why in sheet.faults.items()})
        kinds = (*_MASSES, addition_kind(family), Kind.WATER_BINDER, Kind.SUPERPLASTICIZER, Kind.AGE, Kind.TEMPERATURE)
        self.inputs = [column for kind in kinds for column in layout[kind]]
        numeric = (column.cells for column in (*self.inputs, *layout[Kind.STRENGTH]))
        self.mark = decimal_mark(numeric, sheet.dialect.separator)
        self._mass_units = set(units.MASS).intersection(column.meaning.unit for column in self.inputs)

        for kind, field in _MASSES.items():
            self._read_masses(kind, field)
        for column in layout[Kind.WATER_BINDER]:
            numbers = self.numbers(column, Kind.WATER_BINDER)
            self._keep(WATER_BINDER, column, numbers, numbers.unit or _scale(column, numbers, 3), units.RATIO)
        for column in layout[addition_kind(family)]:
            self._read_addition(column)
        for column in layout[Kind.SUPERPLASTICIZER]:
            self._read_superplasticizer(column)
        for column in layout[Kind.AGE]:
            numbers = self.numbers(column, Kind.AGE)
            self._keep(AGE, column, numbers, numbers.unit or "days", units.TIME)
        for column in layout[Kind.TEMPERATURE]:
            numbers = self.numbers(column, Kind.TEMPERATURE)
            if not numbers.unit and units.LB_YD3 in self._mass_units:
                raise refusal(f"{column} may be in °F, as the masses are in pounds: add (°F) or (°C) to its header")
            self._keep(TEMPERATURE, column, numbers, numbers.unit or "°C", units.DEGREES)

    def refuse(self, rows: Bools, message: str, *values: Floats) -> None:
        """Mark rows as bad. `message` takes each row's `values` by `%`."""
        for row in np.flatnonzero(rows).tolist():
            self.faults[row].append(message % tuple(column[row] for column in values) if values else message)

    def refuse_empty_rows(self, rows: Bools, message: str) -> None:
        """As `refuse`, but a row that is already bad may look empty for that reason, and is passed over."""
        self.refuse(rows & ~np.isin(np.arange(len(rows)), list(self.faults)), message)

    def numbers(self, column: Column, kind: Kind) -> Numbers:
        """A column's numbers as they stand. A cell that holds none makes its row bad."""
        unit = column.meaning.unit
        plausible = _PLAUSIBLE_IN.get(unit or "") or _PLAUSIBLE.get(kind, (0.0, 999.0))
        if kind is Kind.STRENGTH and unit is None:
            plausible = (0.0, 30_000.0)
        optional = kind in (Kind.GGBFS, Kind.RHA, Kind.SUPERPLASTICIZER, Kind.UNMODELLED)
        numbers = read_numbers(column.cells, unit, self.mark, plausible, dash="0" if optional else "")
        if kind is not Kind.UNMODELLED:
            for row, why in numbers.faults.items():
                self.faults[row].append(f"{column}: {why}")
        return numbers

    def convert(self, column: Column, numbers: Numbers, unit: str, worth: Mapping[str, float], what: str) -> Floats:
        """The values in the first unit of `worth`."""
        if unit not in worth:
            raise refusal(f"{column} is in {unit}, but {what} is read in {' or '.join(worth)}")
        self.notes.append(f"{column} was read as {what}, {'as' if unit == units.FRACTION else 'in'} {unit}.")
        if worth[unit] == 1:
            return numbers.values
        with np.errstate(over="ignore"):
            converted: Floats = ((numbers.values - units.ZERO.get(unit, 0)) * worth[unit]).round(9)
        return converted

    def _keep(self, field: str, column: Column, numbers: Numbers, unit: str, worth: Mapping[str, float]) -> None:
        what = _label(self.family, field)
        if field in self.fields:
            raise refusal(f"{self.fields[field].header} and {column} both give the {what}: keep one of them")
        self.fields[field] = Quantity(self.convert(column, numbers, unit, worth, what), str(column))

    def _mass_unit(self, column: Column) -> str:
        if len(self._mass_units) > 1:
            raise refusal(f"{column} names no unit, and other columns are in both kg/m³ and lb/yd³: add its unit")
        return next(iter(self._mass_units), units.KG_M3)

    def _read_masses(self, kind: Kind, field: str) -> None:
        columns = self.layout[kind]
        parts = {column.meaning.part for column in columns}
        add_up = len(columns) > 1 and len(parts - {""}) == len(columns)  # such as 10 mm and 20 mm stone
        found = []
        for column in columns:
            numbers = self.numbers(column, kind)
            if column.meaning.kind is Kind.FA and len(numbers.values) and (numbers.values < _LEAST_SAND).all():
                raise refusal(f"{column} is too little to be the fine aggregate: name it 'Sand' or 'Fly ash'")
            worth = units.WATER if kind is Kind.WATER else units.MASS
            self._keep(field, column, numbers, numbers.unit or self._mass_unit(column), worth)
            if add_up:
                found.append(self.fields.pop(field))
                self.refuse(numbers.values < 0, f"{column}: is negative")
        if found:
            header = " + ".join(part.header for part in found)
            self.fields[field] = Quantity(np.sum([part.values for part in found], axis=0), header)
            self.notes.append(f"{header} were added up.")

    def _read_addition(self, column: Column) -> None:
        numbers = self.numbers(column, addition_kind(self.family))
        unit = numbers.unit
        if unit is None and column.meaning.part == "share":
            unit = _scale(column, numbers, 1)
        elif unit is None:
            if self._may_be_share(numbers.values):
                raise refusal(f"{column} may be a mass or a share of the binder: add (kg/m³) or (%) to its header")
            unit = self._mass_unit(column)
        if unit in units.SHARE:
            self._keep(self.family.replacement_field, column, numbers, unit, units.SHARE)
        else:
            self._keep(self.family.addition_field, column, numbers, unit, units.MASS)

    def _may_be_share(self, values: Floats) -> bool:
        used = values[values > 0]
        if not len(used) or np.median(used) > 100:
            return False
        if "cement_kg_m3" not in self.fields or used.max() <= 1:
            return True
        # A series that replaces part of one binder content gives itself away, as does a constant "cement".
        cement = self.fields["cement_kg_m3"].values
        known = np.isfinite(cement) & (values >= 0) & (values < 100)
        if len(np.unique(values[known])) < 2:
            return False
        cement, values = cement[known], values[known]
        as_share = min(np.ptp(cement / (1 - values / 100)), np.ptp(cement))
        return bool(as_share < 2 < np.ptp(cement + values))

    def _read_superplasticizer(self, column: Column) -> None:
        numbers = self.numbers(column, Kind.SUPERPLASTICIZER)
        unit = numbers.unit or self._dose_unit(column, numbers.values[numbers.values > 0])
        if unit in units.DOSE_BY_BINDER:
            self._keep("superplasticizer_percent", column, numbers, unit, units.DOSE_BY_BINDER)
        else:
            self._keep("superplasticizer_kg_m3", column, numbers, unit, units.DOSE)

    def _dose_unit(self, column: Column, used: Floats) -> str:
        """A dose goes with the table's form, by mass among masses and by percent among ratios, if its size agrees."""
        by_weight = "cement_kg_m3" in self.fields
        expected = units.KG_M3 if by_weight else units.PERCENT
        if not len(used):
            return expected
        symbols = any(fine.meaning.kind is Kind.FA for fine in self.layout[Kind.FINE]) and not self._mass_units
        if symbols and by_weight and self.family.paper_form == "weights":
            return expected  # the paper's own headers
        if units.LB_YD3 not in self._mass_units:  # where doses are often in fluid ounces
            if by_weight == (used.max() >= _MOST_DOSE_PERCENT) and np.median(used) < 100:
                return expected
            if _SURELY_KG < np.median(used) < 100:
                return units.KG_M3
        raise refusal(
            f"{column} runs from {used.min():g} to {used.max():g}, which may be a mass or a share of the binder: "
            "add its unit to the header, such as (kg/m³) or (%)"
        )


def _scale(column: Column, numbers: Numbers, largest_fraction: float) -> str:
    """Fraction or percent, as most of the column says. The other cells then fall outside what is possible."""
    values = numbers.values
    fractions, percents = ((values > 0) & (values < largest_fraction)).sum(), (values > largest_fraction).sum()
    if fractions == percents and (values > 0).any():
        raise refusal(f"{column} may hold fractions or percentages: write it all one way, or add (%) to its header")
    return units.PERCENT if percents > fractions else units.FRACTION


def _label(family: Family, field: str) -> str:
    labels = {BINDER: "total binder", TEMPERATURE: "curing temperature"}
    label = labels.get(field) or INPUT_NAMED[field].label
    return label[0].lower() + label[1:]
