"""Read the materials and ratios in the API's units. Where a header names no unit, the whole column settles it."""

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import REPLACEMENT, WATER_BINDER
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
from mixstrength.tables.meaning.findings import escaped
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import median
from mixstrength.tables.words.kinds import Kind, field_of

CEMENT_SHARE = CEMENT.percent_field  # read only to check the additions against
_MOST_DOSE_PERCENT = 3.0  # the slag paper's database ends at 2.9 %
_SURELY_KG = 5.0
_LEAST_SAND, _MOST_POWDER = 250.0, 450.0  # in kg or pounds; fly ash is seldom more, and stone seldom less
_STRAY_SHARE = 0.1  # of a column's cells: fewer do not speak for it
_ODD_VOLUME = 0.15  # as a share of the table's usual one
_POUNDS_M3 = (1.45, 2.0)  # what a cubic yard's pounds make when they are taken for kilograms


def read_amounts(layout: Layout) -> None:
    kinds = layout.kinds
    for column in layout.of(CEMENT, Kind.BINDER, WATER, FINE_AGGREGATE, COARSE_AGGREGATE):
        _read_mass(layout, column)
    ratios = kinds[Kind.WATER_BINDER]
    if not (layout.is_by_code or ratios or layout.of(*ADDITIONS, Kind.REPLACEMENT) or (kinds[CEMENT] and kinds[WATER])):
        ratios = kinds[Kind.WATER_CEMENT]  # with no addition, the two ratios are one
    for column in ratios:
        layout.read(WATER_BINDER, column, column.unit or _scale(layout, column, WATER_BINDER, 3), units.RATIO)
    for addition in ADDITIONS:
        for column in kinds[addition]:
            _read_addition(layout, addition, column)
    for column in kinds[Kind.REPLACEMENT]:
        unit = units.FRACTION if 0 < column.used.max(initial=0) <= 1 else column.unit
        layout.read(REPLACEMENT, column, unit or _scale(layout, column, layout.addition.percent_field, 1), units.SHARE)
    for column in kinds[SUPERPLASTICIZER]:
        _read_superplasticizer(layout, column)
    _doubt_kilograms(layout)


def refuse_lost_cells(layout: Layout) -> None:
    """A short line may only leave out its last cells. If its weights are odd, it lost one, and the rest have moved."""
    if layout.is_short.any():
        volume = layout.volume_m3()
        usual = median(volume[(volume > 0) & ~layout.is_short]) or median(volume[volume > 0])
        is_odd = (volume > 0) & (abs(volume - usual) > _ODD_VOLUME * usual)
        layout.faults.add(layout.is_short & is_odd, "has fewer cells than there are headers, so one may be missing")


def _mass_unit(layout: Layout, column: Column, field: str) -> str:
    if len(layout.mass_units) > 1 and not column.stated:
        text = "names no unit, and other columns are in both kg/m³ and lb/yd³"
        layout.ask(column, text, field, f"{field}:lb/yd3")
    return units.LB_YD3 if layout.mass_units == {units.LB_YD3} else units.KG_M3


def _read_mass(layout: Layout, column: Column) -> None:
    kind, unit, field = column.kind, column.unit, field_of(column.kind)
    if kind is CEMENT and unit in units.SHARE:
        layout.read(CEMENT_SHARE, column, unit or "", units.SHARE)
        return
    used = column.used if layout.has_symbols and kind is FINE_AGGREGATE else ()
    if len(used) and np.max(used) < _LEAST_SAND and not (column.stated or column.meaning.part):
        layout.ask(column, "is too little to be the fine aggregate", FLY_ASH.mass_field, field)
    layout.read(field, column, unit or _mass_unit(layout, column, field), units.WATER if kind is WATER else units.MASS)


def _read_addition(layout: Layout, addition: Material, column: Column) -> None:
    unit, mass, share = column.unit, addition.mass_field, addition.percent_field
    if addition is LIMESTONE and not column.stated and np.any(column.used > _MOST_POWDER):
        layout.ask(column, "may be limestone powder or an aggregate", COARSE_AGGREGATE.mass_field, mass)
    if unit is None and column.meaning.is_share:
        unit = units.PERCENT if column.stated else _scale(layout, column, share, 1)
    elif unit is None:
        if not column.stated and _may_be_share(layout, column.numbers.values):
            layout.ask(column, "may be a mass or a share of the binder", mass, share, f"{share}:fraction")
        unit = _mass_unit(layout, column, mass)
    field, worth = (share, units.SHARE) if unit in units.SHARE else (mass, units.MASS)
    layout.read(field, column, unit, worth)


def _may_be_share(layout: Layout, values: Floats) -> bool:
    used = values[values > 0]
    if not len(used) or median(used) > 100:
        return False
    if CEMENT.mass_field not in layout.fields or used.max() <= 1:
        return True
    # A series that replaces part of one binder content gives itself away, as does a constant "cement".
    cement = layout.fields[CEMENT.mass_field].values
    known = np.isfinite(cement) & (values >= 0) & (values < 100)
    if not known.any() or not np.ptp(values[known]):
        return False
    others = sum(layout.fields[each.mass_field].values for each in MATERIALS if each.mass_field in layout.fields)
    if np.ptp((others + values)[known]) < 1:  # the other masses make room for it, kilogram for kilogram
        return False
    cement, values = cement[known], values[known]
    as_share = min(np.ptp(cement / (1 - values / 100)), np.ptp(cement))
    return bool(as_share < 2 < np.ptp(cement + values))


def _read_superplasticizer(layout: Layout, column: Column) -> None:
    unit, mass, share = column.unit, SUPERPLASTICIZER.mass_field, SUPERPLASTICIZER.percent_field
    if unit is None and column.stated:
        unit = units.PERCENT if column.meaning.is_share else _mass_unit(layout, column, mass)
    unit = unit or _dose_unit(layout, column)
    by_binder = unit in units.DOSE_BY_BINDER
    layout.read(share if by_binder else mass, column, unit, units.DOSE_BY_BINDER if by_binder else units.DOSE)


def _dose_unit(layout: Layout, column: Column) -> str:
    """A dose goes with the table's form, by mass among masses and by percent among ratios, if its size agrees."""
    used, in_pounds = column.used, units.LB_YD3 in layout.mass_units
    by_weight = CEMENT.mass_field in layout.fields
    expected = units.KG_M3 if by_weight else units.PERCENT
    if not len(used) or (by_weight and layout.has_symbols and not layout.mass_units and layout.addition is RHA):
        return expected  # nothing to judge, or the ash paper's own headers
    large, typical = int((used >= _MOST_DOSE_PERCENT).sum()), median(used)
    if not in_pounds and typical < 100:  # among pounds, doses are often in fluid ounces
        if typical > _SURELY_KG or (by_weight and large >= min(max(2, _STRAY_SHARE * len(used)), len(used) / 2 + 0.5)):
            return units.KG_M3
        if not by_weight and large <= _STRAY_SHARE * len(used):
            values = column.numbers.values
            message = f"{escaped(column)}: %g is too much for a column of percentages"
            layout.faults.add(values >= _MOST_DOSE_PERCENT, message, values)
            return units.PERCENT
    mass, share = SUPERPLASTICIZER.mass_field, SUPERPLASTICIZER.percent_field
    choices = [f"{share}:oz/cwt", f"{mass}:oz/yd3", mass] if in_pounds else [mass, share, f"{mass}:L/m3"]
    text = f"runs from {used.min():g} to {used.max():g}, which may be a mass or a share of the binder"
    layout.ask(column, text, *choices, f"{share}:mL/100 kg", f"{mass}:mL/m3")
    return expected


def _scale(layout: Layout, column: Column, field: str, largest_fraction: float) -> str:
    """Fraction or percent, as most of the column says. The other cells then fall outside what is possible."""
    used = column.used
    fractions, percents = (used < largest_fraction).sum(), (used > largest_fraction).sum()
    if fractions == percents and len(used):
        layout.ask(column, "may hold fractions or percentages", f"{field}:%", f"{field}:fraction")
    return units.PERCENT if percents > fractions else units.FRACTION


def _doubt_kilograms(layout: Layout) -> None:
    fine = layout.kinds[FINE_AGGREGATE]
    if not fine or layout.mass_units or any(each.stated for each in fine):
        return
    if _POUNDS_M3[0] < (volume := median(layout.volume_m3()[:2000])) < _POUNDS_M3[1]:
        text = f"and the other masses make {volume:.1f} m³ as kg/m³, so they may all be in lb/yd³"
        layout.ask(fine[0], text, f"{FINE_AGGREGATE.mass_field}:lb/yd3", FINE_AGGREGATE.mass_field)
