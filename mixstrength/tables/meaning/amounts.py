"""Read the materials and ratios in the API's units. Where a header names no unit, the whole column settles it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import BINDER, REPLACEMENT, WATER_BINDER
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    FLY_ASH,
    LIMESTONE,
    MATERIALS,
    RHA,
    SUPERPLASTICIZER,
    WATER,
    Material,
)
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.structure.source import Column
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import median
from mixstrength.tables.words.given_columns import IGNORE
from mixstrength.tables.words.kinds import PROPORTIONS, Kind, What, name_of

CEMENT_SHARE = CEMENT.percent_field  # read only to check the additions against
_MOST_DOSE_PERCENT = 3.0  # the slag paper's database ends at 2.9 %
_SURELY_KG = 5.0
_LEAST_SAND, _MOST_POWDER = 250.0, 450.0  # in kg or pounds; fly ash is seldom more, and stone seldom less
_STRAY_SHARE = 0.1  # of a column's cells: fewer do not speak for it
_POUNDS_M3 = (1.45, 2.0)  # what a cubic yard's pounds make when they are taken for kilograms


@dataclass(frozen=True)
class Quantity:
    """One field's values, which are NaN where a cell is `empty` or unreadable, and the columns that gave them."""

    values: Floats
    empty: Bools
    columns: Sequence[Column]
    parts: Sequence["Quantity"] = ()

    def __str__(self) -> str:
        return " + ".join(map(str, self.columns))


class Fields(dict[str, Quantity]):
    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def read(self, field: str, column: Column, unit: str, worth: Mapping[str, float]) -> None:
        layout, what = self.layout, name_of(column.meaning.kind)
        if unit not in worth:
            layout.ask(column, f"is in {unit}, but {what} is read in {' or '.join(worth)}", field)
            unit = next(iter(worth))
        numbers = layout.converted(column, unit, worth)
        empty = np.isnan(numbers.values)
        if numbers.unreadable:
            empty &= ~layout.refuse_unreadable(column, numbers)
        layout.note_read(column, field, f"{what}, {'as' if unit == units.FRACTION else 'in'} {unit}")
        self.keep(field, Quantity(numbers.values, empty, [column]))

    def keep(self, field: str, new: Quantity) -> None:
        """Parts of one material, such as 10 mm and 20 mm stone, are added up."""
        if (old := self.setdefault(field, new)) is new:
            return
        columns = [*old.columns, *new.columns]
        told = len({each.meaning.stated for each in columns} - {""}) == len(columns)
        parts = {each.meaning.part for each in columns} - {""}
        if not isinstance(columns[0].meaning.kind, Material) or not (told or len(parts) == len(columns)):
            column, other = (old.columns[0], new) if new.columns[0].meaning.stated else (new.columns[0], old)
            how = ", and are added up if both are given as it" if isinstance(column.meaning.kind, Material) else ""
            self.layout.ask(column, f"and {other} both give the {name_of(column.meaning.kind)}{how}", IGNORE, field)
            return
        pieces = [*(old.parts or [old]), new]
        empty = old.empty & new.empty
        total = np.where(old.empty, 0, old.values) + np.where(new.empty, 0, new.values)
        self[field] = Quantity(np.where(empty, np.nan, total), empty, columns, pieces)

    def volume_m3(self) -> Floats:
        """What the masses fill, without air. An empty cell adds nothing."""
        volume = np.zeros(len(self.layout.table))
        for material in (each for each in MATERIALS if each.mass_field in self):
            volume += np.nan_to_num(self[material.mass_field].values, posinf=0, neginf=0) / (
                1000 * material.specific_gravity
            )
        return volume


class Amounts:
    """Fills `fields` from a layout's columns of proportions."""

    def __init__(self, fields: Fields) -> None:
        self._fields, self._layout = fields, (layout := fields.layout)
        columns = [column for column in layout.table.columns if column.meaning.kind in PROPORTIONS]
        self._mass_units = set(units.MASS).intersection(map(layout.unit_of, columns))
        if not self._mass_units and any(each.unit == units.LB_YD3 for each in layout.table.title_words):
            self._mass_units = {units.LB_YD3}
        self.in_pounds = units.LB_YD3 in self._mass_units
        kinds = layout.kinds
        for kind in (CEMENT, Kind.BINDER, WATER, FINE_AGGREGATE, COARSE_AGGREGATE):
            for column in kinds[kind]:
                self._read_mass(kind, column)
        ratios = kinds[Kind.WATER_BINDER]
        if not layout.is_by_code and not (
            ratios or any(kinds[each] for each in (*ADDITIONS, Kind.REPLACEMENT)) or (kinds[CEMENT] and kinds[WATER])
        ):
            ratios = kinds[Kind.WATER_CEMENT]  # with no addition, the two ratios are one
        for column in ratios:
            fields.read(
                WATER_BINDER, column, layout.unit_of(column) or self._scale(column, WATER_BINDER, 3), units.RATIO
            )
        for addition in ADDITIONS:
            for column in kinds[addition]:
                self._read_addition(addition, column)
        for column in kinds[Kind.REPLACEMENT]:
            field = layout.addition.percent_field
            unit = units.FRACTION if 0 < layout.used(column).max(initial=0) <= 1 else layout.unit_of(column)
            fields.read(REPLACEMENT, column, unit or self._scale(column, field, 1), units.SHARE)
        for column in kinds[SUPERPLASTICIZER]:
            self._read_superplasticizer(column)
        self._doubt_kilograms()

    def _mass_unit(self, column: Column, field: str) -> str:
        if len(self._mass_units) > 1 and not column.meaning.stated:
            text = "names no unit, and other columns are in both kg/m³ and lb/yd³"
            self._layout.ask(column, text, field, f"{field}:lb/yd3")
        return units.LB_YD3 if self._mass_units == {units.LB_YD3} else units.KG_M3

    def _read_mass(self, kind: What, column: Column) -> None:
        layout, unit = self._layout, self._layout.unit_of(column)
        field = kind.mass_field if isinstance(kind, Material) else BINDER
        if kind is CEMENT and unit in units.SHARE:
            self._fields.read(CEMENT_SHARE, column, unit or "", units.SHARE)
            return
        used = layout.used(column) if layout.has_symbols and kind is FINE_AGGREGATE else ()
        if len(used) and np.max(used) < _LEAST_SAND and not (column.meaning.stated or column.meaning.part):
            layout.ask(column, "is too little to be the fine aggregate", FLY_ASH.mass_field, field)
        self._fields.read(
            field, column, unit or self._mass_unit(column, field), units.WATER if kind is WATER else units.MASS
        )

    def _read_addition(self, addition: Material, column: Column) -> None:
        layout, meaning = self._layout, column.meaning
        unit, mass, share = layout.unit_of(column), addition.mass_field, addition.percent_field
        if addition is LIMESTONE and not meaning.stated and np.any(layout.used(column) > _MOST_POWDER):
            layout.ask(column, "may be limestone powder or an aggregate", COARSE_AGGREGATE.mass_field, mass)
        if unit is None and meaning.is_share:
            unit = units.PERCENT if meaning.stated else self._scale(column, share, 1)
        elif unit is None:
            if not meaning.stated and self._may_be_share(layout.numbers(column).values):
                layout.ask(column, "may be a mass or a share of the binder", mass, share, f"{share}:fraction")
            unit = self._mass_unit(column, mass)
        self._fields.read(
            share if unit in units.SHARE else mass, column, unit, units.SHARE if unit in units.SHARE else units.MASS
        )

    def _may_be_share(self, values: Floats) -> bool:
        used = values[values > 0]
        if not len(used) or median(used) > 100:
            return False
        if CEMENT.mass_field not in self._fields or used.max() <= 1:
            return True
        # A series that replaces part of one binder content gives itself away, as does a constant "cement".
        cement = self._fields[CEMENT.mass_field].values
        known = np.isfinite(cement) & (values >= 0) & (values < 100)
        if not known.any() or not np.ptp(values[known]):
            return False
        others = sum(self._fields[each.mass_field].values for each in MATERIALS if each.mass_field in self._fields)
        if np.ptp((others + values)[known]) < 1:  # the other masses make room for it, kilogram for kilogram
            return False
        cement, values = cement[known], values[known]
        as_share = min(np.ptp(cement / (1 - values / 100)), np.ptp(cement))
        return bool(as_share < 2 < np.ptp(cement + values))

    def _read_superplasticizer(self, column: Column) -> None:
        unit, mass, share = self._layout.unit_of(column), SUPERPLASTICIZER.mass_field, SUPERPLASTICIZER.percent_field
        if unit is None and column.meaning.stated:
            unit = units.PERCENT if column.meaning.is_share else self._mass_unit(column, mass)
        unit = unit or self._dose_unit(column)
        by_binder = unit in units.DOSE_BY_BINDER
        self._fields.read(share if by_binder else mass, column, unit, units.DOSE_BY_BINDER if by_binder else units.DOSE)

    def _dose_unit(self, column: Column) -> str:
        """A dose goes with the table's form, by mass among masses and by percent among ratios, if its size agrees."""
        layout, used = self._layout, self._layout.used(column)
        by_weight = CEMENT.mass_field in self._fields
        expected = units.KG_M3 if by_weight else units.PERCENT
        if not len(used) or (by_weight and layout.has_symbols and not self._mass_units and layout.addition is RHA):
            return expected  # nothing to judge, or the ash paper's own headers
        large, typical = int((used >= _MOST_DOSE_PERCENT).sum()), median(used)
        if not self.in_pounds and typical < 100:  # among pounds, doses are often in fluid ounces
            if typical > _SURELY_KG or (
                by_weight and large >= min(max(2, _STRAY_SHARE * len(used)), len(used) / 2 + 0.5)
            ):
                return units.KG_M3
            if not by_weight and large <= _STRAY_SHARE * len(used):
                values = layout.numbers(column).values
                message = f"{str(column).replace('%', '%%')}: %g is too much for a column of percentages"
                layout.faults.add(values >= _MOST_DOSE_PERCENT, message, values)
                return units.PERCENT
        mass, share = SUPERPLASTICIZER.mass_field, SUPERPLASTICIZER.percent_field
        choices = [f"{share}:oz/cwt", f"{mass}:oz/yd3", mass] if self.in_pounds else [mass, share, f"{mass}:L/m3"]
        text = f"runs from {used.min():g} to {used.max():g}, which may be a mass or a share of the binder"
        layout.ask(column, text, *choices, f"{share}:mL/100 kg", f"{mass}:mL/m3")
        return expected

    def _scale(self, column: Column, field: str, largest_fraction: float) -> str:
        """Fraction or percent, as most of the column says. The other cells then fall outside what is possible."""
        used = self._layout.used(column)
        fractions, percents = (used < largest_fraction).sum(), (used > largest_fraction).sum()
        if fractions == percents and len(used):
            self._layout.ask(column, "may hold fractions or percentages", f"{field}:%", f"{field}:fraction")
        return units.PERCENT if percents > fractions else units.FRACTION

    def _doubt_kilograms(self) -> None:
        fine = self._layout.kinds[FINE_AGGREGATE]
        if not fine or self._mass_units or any(each.meaning.stated for each in fine):
            return
        if _POUNDS_M3[0] < (volume := median(self._fields.volume_m3()[:2000])) < _POUNDS_M3[1]:
            text = f"and the other masses make {volume:.1f} m³ as kg/m³, so they may all be in lb/yd³"
            self._layout.ask(fine[0], text, f"{FINE_AGGREGATE.mass_field}:lb/yd3", FINE_AGGREGATE.mass_field)
