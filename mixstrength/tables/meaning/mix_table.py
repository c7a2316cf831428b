"""Bring a table's columns to one of the two forms of a mix, and word what is wrong with its rows."""

from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.cements import CEMENTS
from mixstrength.concrete.faults import Fault
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    BINDER,
    CEMENT_CLASS,
    CEMENT_TYPE,
    FIELDS,
    INPUT_NAMED,
    REPLACEMENT,
    TEMPERATURE,
    VOLUME,
    WATER_BINDER,
    Form,
    form_fields,
)
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    MATERIALS,
    SUPERPLASTICIZER,
    WATER,
)
from mixstrength.concrete.mix_designs import NO_DESIGNS, MixDesigns
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.concrete.specimens import Specimen
from mixstrength.concrete.validation import Checked, UncheckedMixes, check_mixes
from mixstrength.tables.account import listed
from mixstrength.tables.files.grid import Cells
from mixstrength.tables.meaning import identities
from mixstrength.tables.meaning.amounts import CEMENT_SHARE, read_amounts, refuse_lost_cells
from mixstrength.tables.meaning.conditions import read_air, read_cement, read_curing, refuse_other_materials
from mixstrength.tables.meaning.dates import casting_dates
from mixstrength.tables.meaning.findings import escaped
from mixstrength.tables.meaning.layout import Layout, layouts_of
from mixstrength.tables.meaning.specimens import shapes_of_rows
from mixstrength.tables.meaning.titles import add_stated_columns
from mixstrength.tables.meaning.unread_columns import doubt_unread
from mixstrength.tables.structure.source import Source
from mixstrength.tables.words.kinds import IGNORE, Kind

Record = dict[str, Any]  # a mix or a test, as a request takes it

_CEMENT, _WATER = CEMENT.mass_field, WATER.mass_field
_DOSE_KG, _DOSE_PERCENT = SUPERPLASTICIZER.mass_field, SUPERPLASTICIZER.percent_field
_AGGREGATES = {FINE_AGGREGATE.mass_field: "Sand (kg/m³)", COARSE_AGGREGATE.mass_field: "Coarse aggregate (kg/m³)"}
_MAY_BE_EMPTY = (AIR, CEMENT_TYPE, CEMENT_CLASS)
_WEIGHTS = {*FIELDS, BINDER, REPLACEMENT, CEMENT_SHARE} - {AGE, TEMPERATURE, *_MAY_BE_EMPTY}
_FULL_M3 = 0.97  # with its air, a mix that makes this much lacks no material
_READ_HERE = "table"
# What each mass stays within, in nearly all concrete.
_USUAL_KG_M3 = {CEMENT: (50, 900), WATER: (90, 320), FINE_AGGREGATE: (300, 1400), COARSE_AGGREGATE: (300, 1600)}


def mix_tables_of(source: Source, family: str, specimen: Specimen | None = None) -> list["MixTable"]:
    """Mixes to predict, on `specimen`. A row that names the other one is refused."""
    tables = [MixTable(layout) for layout in layouts_of(source, family)]
    source.check_answers()
    for table in tables:
        for column, shape, rows in shapes_of_rows(table.layout) if specimen else ():
            if shape != specimen:
                table.faults.add(rows, f"{column}: is a {shape}, but strengths were asked for on a {specimen}")
    return tables


def records_of(mixes: Mixes, stated: Floats, form: Form, additions: Collection[str], ids: Cells) -> list[Record]:
    """The mixes as a request takes them. One that the table gives by its code has only what `stated` has of it."""
    by_code = np.isnan(sum((stated[ROW[name]] for name in _AGGREGATES), stated[ROW[_WATER]]))
    weighed = iter(mixes.take(~by_code).records(form, naming=additions))
    records = [{} if is_by_code else next(weighed) for is_by_code in by_code.tolist()]
    for name, values in zip(FIELDS, stated, strict=True):
        for row in np.flatnonzero(by_code & ~np.isnan(values)).tolist():
            records[row][name] = round(float(values[row]), 6)
    for row, (record, label) in enumerate(zip(records, ids.tolist(), strict=True)):
        if by_code[row] and CEMENT_TYPE in record:
            record[CEMENT_TYPE] = CEMENTS[int(record[CEMENT_TYPE])].sold_as(record.get(CEMENT_CLASS, 42.5))
        record |= ({"id": label} if label else {}) | (mixes.labels.of_row(row) if mixes.labels else {})
    return records


class MixTable:
    """`has_ages` says that each strength has an age of its own. `layout.conclude()` comes before `unchecked()`."""

    def __init__(self, layout: Layout, *, measured: bool = False, has_ages: bool = False) -> None:
        self.layout, self.faults, self.fields = layout, layout.faults, layout.fields
        fields = self.fields
        layout.is_by_code &= measured or bool(layout.kinds[Kind.MIX_CODE])
        add_stated_columns(layout, needs_age=not has_ages)
        with self.faults.of_weights():
            read_amounts(layout)
        refuse_lost_cells(layout)
        read_curing(layout, dated=not has_ages)
        read_air(layout)
        read_cement(layout)
        refuse_other_materials(layout)
        self.additions = [each for each in ADDITIONS if fields.keys() & {each.mass_field, each.percent_field}]
        self.addition_names = [each.name for each in self.additions]
        self.batches, self.codes = identities.batches(layout), identities.mix_codes(layout)
        self.cast_on = casting_dates(layout, measured=measured)
        self._require_columns()
        doubt_unread(layout, needs_age=not has_ages, measured=measured)
        self.assumed = [name for name in (AGE, TEMPERATURE) if name not in fields and not (name == AGE and has_ages)]
        self.form: Form = "ratios" if fields.keys() <= set(form_fields("ratios")) else "weights"
        if layout.is_by_code and fields.keys() <= set(form_fields("weights")):
            self.form = "weights"
        for name in fields.keys() - set(form_fields(self.form)) if layout.is_by_code else ():
            layout.ask(fields[name].columns[0], "cannot be used without the other weights", IGNORE)

    def unchecked(self) -> UncheckedMixes:
        """The table as `check_mixes` takes it, with the rows that are already known to be bad."""
        self._remark_defaults()
        values = {name: quantity.values for name, quantity in self.fields.items()}
        empty = {name: quantity.empty for name, quantity in self.fields.items()}
        # A row with a code and no weights has those of its design.
        weighed = [~empty[name] for name in values if name in _WEIGHTS and not self.layout.is_by_code]
        self.by_code = (self.codes != "") & ~np.any([*weighed, np.zeros(len(self.codes), bool)], axis=0)
        if self.layout.is_by_code:
            self.faults.add(~self.by_code, "has no mix code")
        with self.faults.of_weights():
            values = self._in_one_form(values, empty)
        for name in (name for name in (AGE, TEMPERATURE) if name in empty):
            self._refuse_empty(empty[name], name)
        if not self.additions and not self.layout.is_by_code:
            plain = self.layout.addition
            values[plain.mass_field if self.form == "weights" else plain.percent_field] = np.zeros(1)
        self.values = np.empty((len(FIELDS), len(self.layout.table)))
        for number, name in enumerate(FIELDS):
            self.values[number] = values.get(name, np.nan)
            if name in _WEIGHTS and not self.layout.is_by_code:
                self.values[number, self.by_code] = np.nan
        self.labels = identities.labels_of(self.batches, self.codes, self.cast_on)
        return self._unchecked()

    def _unchecked(self) -> UncheckedMixes:
        bad = np.flatnonzero(self.faults.bad)
        return UncheckedMixes(
            self.values, faults=[Fault(_READ_HERE, "", "", bad)] if len(bad) else (), labels=self.labels
        )

    def all_or_raise(self, ids: Cells) -> tuple[Mixes, list[Record]]:
        """The mixes, which must all be possible, and the same as a request takes them."""
        self.layout.conclude()
        self.take_faults(checked := NO_DESIGNS.check_results(self.unchecked(), check_mixes))
        self.layout.raise_faults()
        additions = self.addition_names or [self.layout.addition.name]
        return checked.mixes, records_of(checked.mixes, self.values, self.form, additions, ids)

    def as_tested(self, designs: MixDesigns, *, needs_weights: bool) -> Checked:
        """Conformity needs no weights, so a row with a code keeps its results when only those are wrong."""
        self.take_faults(checked := designs.check_results(self.unchecked(), check_mixes))
        rows, reasons = self.faults.worded(
            ~(self.faults.bad_besides_weights | self.layout.is_short) & (self.codes != "")
        )
        if needs_weights or not reasons:
            return checked
        named = listed(
            [f"{place} ({why})" for place, why in zip(self.layout.table.places(rows), reasons, strict=True)], 5
        )
        self.layout.remark(
            f"Warning: these rows count by their mix code, since their weights cannot be right: {named}."
        )
        self.values[np.ix_(np.isin(FIELDS, list(_WEIGHTS)), rows)] = np.nan
        self.faults.bad[rows] = False
        checked = designs.check_results(self._unchecked(), check_mixes)
        self.faults.bad = ~checked.valid
        return checked

    def take_faults(self, checked: Checked) -> None:
        """Word the faults that a check of `unchecked()` found by the table's own headers."""
        for fault in checked.faults:
            if fault.code == _READ_HERE:  # such rows were not checked, and may have more faults
                more = check_mixes(UncheckedMixes(self.values[:, fault.rows])).faults
                for other in (each for each in more if each.code == "out_of_bounds"):
                    self._take(other, fault.rows[other.rows])
            else:
                self._take(fault, fault.rows)

    def _take(self, fault: Fault, rows: Ints) -> None:
        with self.faults.of_weights() if fault.field in (*_WEIGHTS, VOLUME) else nullcontext():
            if fault.field == VOLUME:
                for name, among in self._likely_cells(rows).items():
                    blame = f"; {escaped(self._header(name))} is the likely cell" if name else ""
                    self.faults.add_taken(rows[among], fault.message + blame, [each[among] for each in fault.numbers])
            else:
                header = escaped(self._header(fault.field)) if fault.numbers else self._header(fault.field)
                self.faults.add_taken(rows, f"{header}: {fault.message}", fault.numbers)

    def _likely_cells(self, rows: Ints) -> dict[str, Bools]:
        """The one mass that lies far from what is usual, in the rows that have only one."""
        materials = [each for each in MATERIALS if each.mass_field in self.fields]
        odd = np.zeros((len(materials), len(rows)), bool)
        for at, material in enumerate(materials):
            (least, most), masses = _USUAL_KG_M3.get(material, (0, 600)), self.fields[material.mass_field].values[rows]
            odd[at] = (masses < least) | (masses > most)
        alone = odd.sum(axis=0) == 1
        blamed = {"": ~alone} | {each.mass_field: row & alone for each, row in zip(materials, odd, strict=True)}
        return {name: among for name, among in blamed.items() if among.any()}

    def _header(self, name: str) -> str:
        twin = name.replace("_kg_m3", "_percent") if "_kg_m3" in name else name.replace("_percent", "_kg_m3")
        columns = (column for column in self.layout.columns if column.read_as and column.read_as[0] == name)
        return str(self.fields.get(name) or self.fields.get(twin) or next(columns, name))

    def _require_columns(self) -> None:
        has, missing = self.fields.keys(), self.layout.missing
        if self.layout.is_by_code:
            return
        missing += [label for name, label in _AGGREGATES.items() if name not in has]
        if not has & {_WATER, WATER_BINDER}:
            missing.append("Water (kg/m³)")
        if BINDER in has or {_WATER, WATER_BINDER} <= has:
            return
        shares = [each.percent_field for each in self.additions if each.mass_field not in has]
        if _CEMENT not in has:
            missing.append("Water (kg/m³)" if WATER_BINDER in has else "Cement (kg/m³), Binder (kg/m³) or w/b")
        elif shares and not (column := self.fields[_CEMENT].columns[0]).stated:
            self.layout.ask(column, f"may or may not include the {self._header(shares[0])}", BINDER, _CEMENT)

    def _remark_defaults(self) -> None:
        remarks, is_weighed = self.layout.account.remarks, not self.layout.is_by_code
        if not is_weighed:
            remarks.append("The table has no weights, so each row stands for the design of its mix code.")
        if is_weighed and not self.additions:
            remarks.append("No column gives an addition, so the mixes are plain concrete.")
        if is_weighed and not self.fields.keys() & {_DOSE_KG, _DOSE_PERCENT}:
            remarks.append("No column gives a superplasticizer, so none was assumed.")
        for spec in map(INPUT_NAMED.__getitem__, (*self.assumed, *[AIR] * (is_weighed and AIR not in self.fields))):
            remarks.append(f"No column gives the {spec.label.lower()}, so {spec.default:g} {spec.unit} was assumed.")
        for quantity in (each for each in self.fields.values() if each.parts):
            remarks.append(f"{quantity} were added up.")

    def _in_one_form(self, values: dict[str, Floats], empty: dict[str, Bools]) -> dict[str, Floats]:
        self._settle_empty_materials(values, empty)
        own = set(form_fields(self.form))
        if self.layout.is_by_code or {name for name in own if INPUT_NAMED[name].required} <= values.keys() <= own:
            for name in (name for name in values if name in _WEIGHTS):
                self._refuse_empty(empty[name], name)
            return values
        self.form = "weights"
        with np.errstate(all="ignore"):  # bad rows are worked out too, then dropped
            return self._as_weights(values, empty)

    def _settle_empty_materials(self, values: dict[str, Floats], empty: dict[str, Bools]) -> None:
        """Among several additions or sizes of stone, an empty cell is none if the table or the yield says so."""
        fields, count = self.fields, len(self.layout.table)
        if self.layout.is_by_code or not any(quantity.parts or quantity.empty.any() for quantity in fields.values()):
            return
        air = np.nan_to_num(values.get(AIR, np.full(count, np.nan)), nan=INPUT_NAMED[AIR].default or 0)
        by_mass = ~empty.get(_CEMENT, np.ones(count, bool))
        is_full = ~by_mass | (self.layout.volume_m3() + air / 100 >= _FULL_M3)
        for part in (part for quantity in fields.values() for part in quantity.parts):
            self.faults.add(part.values < 0, f"{part}: is negative")
            if not (part.columns[0].stated or part.empty.all()):
                self.faults.add(part.empty & ~is_full, f"{part}: is empty: write 0 for none")
        for material in (*self.additions, SUPERPLASTICIZER):
            names = [name for name in (material.mass_field, material.percent_field) if name in fields]
            blank = np.all([empty[name] for name in names], axis=0)
            if not names or not blank.any():
                continue
            quantity = fields[names[0]]
            columns = [column for name in names for column in fields[name].columns]
            if not any(column.meaning.optional for column in columns):
                zeros = sum(int((values[name] == 0).sum()) for name in names)
                is_custom = blank.all() or blank.sum() > max(zeros, 1) or all(each.header in FIELDS for each in columns)
                several = material is not SUPERPLASTICIZER and len(self.additions) > 1
                if (blank & ~(none := several & (is_custom | (by_mass & is_full)))).sum() > 1:
                    answer = f"{columns[0].key[:120]}={names[0]}:optional"
                    self.layout.remark(f'If an empty {quantity} means none, give it as "{answer}".')
                blank &= none
            if blank.any():
                values[names[0]], empty[names[0]] = np.where(blank, 0, quantity.values), quantity.empty & ~blank
                self.layout.remark(f"Where {quantity} is empty, none was assumed.")

    def _refuse_empty(self, rows: Bools, *names: str) -> None:
        if (rows := rows & ~self.by_code if names[0] in _WEIGHTS else rows).any():
            headers = " or ".join(str(self.fields[name]) for name in names if name in self.fields)
            may_be_none = names[0] in INPUT_NAMED and INPUT_NAMED[names[0]].default == 0
            self.faults.add(rows, f"{headers}: is empty" + (": write 0 for none" if may_be_none else ""))

    def _as_weights(self, values: Mapping[str, Floats], empty: Mapping[str, Bools]) -> dict[str, Floats]:
        """Batch weights from any sufficient set of masses and ratios. What is given twice must agree."""
        absent = np.full(len(self.layout.table), np.nan)
        get: Callable[[str], Floats] = lambda name: values.get(name, absent)  # noqa: E731

        def lack(*names: str) -> Bools:
            lacking: Bools = np.all([empty.get(name, np.isnan(absent)) for name in names], axis=0)
            return lacking

        weighed = [
            _first(get(each.mass_field), np.where(get(each.percent_field) == 0, 0, absent)) for each in self.additions
        ]
        masses = sum(weighed, get(_CEMENT))
        binder = _first(masses, get(BINDER), get(_WATER) / get(WATER_BINDER))
        if _CEMENT in values and self.fields[_CEMENT].columns[0].stated:
            known = sum(map(np.nan_to_num, weighed), get(_CEMENT))
            shares = sum(np.where(lack(each.mass_field), get(each.percent_field), 0) for each in self.additions)
            binder = _first(binder, known / (1 - shares / 100))
        weights = {name: values[name] for name in (*_AGGREGATES, AGE, TEMPERATURE, *_MAY_BE_EMPTY) if name in values}
        for name in _AGGREGATES:
            self._refuse_empty(empty[name], name)
        implied = {}
        for material in (*self.additions, *([SUPERPLASTICIZER] if values.keys() & {_DOSE_KG, _DOSE_PERCENT} else [])):
            mass, share = material.mass_field, material.percent_field
            weights[mass] = _first(get(mass), binder * get(share) / 100)
            self._refuse_empty(lack(mass, share), mass, share)
            implied[share] = 100 * weights[mass] / binder, 0.1 if material is SUPERPLASTICIZER else 1.0
            if material is not SUPERPLASTICIZER:
                message = f"{escaped(self._header(share))}: %g looks like a fraction, not a percentage"
                self.faults.add((get(share) > 0) & (get(share) < 1), message, get(share))
        added = sum((weights[each.mass_field] for each in self.additions), np.zeros(len(absent)))
        weights[_CEMENT] = np.where(np.isnan(masses), binder - added, get(_CEMENT))
        weights[_WATER] = _first(get(_WATER), get(WATER_BINDER) * binder)
        self._refuse_empty(lack(_WATER, WATER_BINDER), _WATER, WATER_BINDER)
        self._refuse_empty(np.isnan(binder) & ~self.faults.bad, _CEMENT, BINDER, WATER_BINDER, _WATER)

        # Each tolerance allows for rounding as people do it: w/b to two decimals, shares to whole percent.
        implied |= {WATER_BINDER: (weights[_WATER] / binder, 0.0101), REPLACEMENT: (100 * added / binder, 1.0)}
        implied |= {CEMENT_SHARE: (100 * weights[_CEMENT] / binder, 1.0)}
        for name, (made, tolerance) in (
            *implied.items(),
            (BINDER, (binder, 0.01 * binder)),
            (_CEMENT, (weights[_CEMENT], 0.02 * binder)),
        ):
            if name in values:
                message = f"{escaped(self._header(name))}: is %.4g, but the other columns make it %.4g"
                self.faults.add(np.abs(values[name] - made) > tolerance, message, values[name], made)
        return weights


def _first(values: Floats, *others: Floats) -> Floats:
    for other in others:
        values = np.where(np.isnan(values), other, values)
    return values
