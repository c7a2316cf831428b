"""Bring a table's columns to one of the two forms of a mix, and sort its rows into possible and refused."""

from collections.abc import Callable, Mapping

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import (
    AGE,
    FIELDS,
    INPUTS,
    TEMPERATURE,
    WATER_BINDER,
    Form,
    form_fields,
)
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.validation import Checked, Given, check_mixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.strength.families import Family
from mixstrength.tables.formats import read_sheet
from mixstrength.tables.layout import as_text
from mixstrength.tables.quantities import BINDER, Quantities
from mixstrength.tables.sheet import Limits, Sheet, refusal
from mixstrength.tables.units import PERCENT
from mixstrength.tables.vocabulary import Kind

_CEMENT, _WATER = "cement_kg_m3", "water_kg_m3"
_DOSE_KG, _DOSE_PERCENT = "superplasticizer_kg_m3", "superplasticizer_percent"
_AGGREGATES = ("fine_aggregate_kg_m3", "coarse_aggregate_kg_m3")
_MOST_ERRORS = 100
_MOST_ENTRAPPED_AIR_PERCENT = 3.5
_MOST_AIR_FRACTION = 0.2


class MixTable(Quantities):
    """`given` is the table as `check_mixes` takes it, in `form`."""

    def __init__(self, family: Family, sheet: Sheet, *, measured: bool = False) -> None:
        super().__init__(family, sheet, measured=measured)
        self._require_columns()
        self._refuse_other_materials()
        self._refuse_entrained_air()
        values = {field: quantity.values for field, quantity in self.fields.items()}
        self.form: Form = "ratios" if set(values) <= set(form_fields("ratios")) else "weights"
        needed = {spec.name for spec in INPUTS if spec.required and spec.form in (None, self.form)}
        if needed <= set(values) <= set(form_fields(self.form)):
            for field in values:
                self._refuse_empty(np.isnan(values[field]), field)
        else:
            self.form = "weights"
            with np.errstate(all="ignore"):  # bad rows are worked out too, then dropped
                values = self._as_weights(values)
        self.given = np.empty((len(FIELDS), len(sheet.lines)))
        for number, field in enumerate(FIELDS):
            self.given[number] = values.get(field, np.nan)

    def check(self, check: Callable[[Given], Checked] = check_mixes) -> tuple[Mixes, Bools]:
        """The possible mixes, and which rows they are. What is wrong with the others joins `faults`."""
        valid = np.ones(len(self.sheet.lines), dtype=bool)
        valid[list(self.faults)] = False
        given = self.given[:, valid] if self.faults else self.given
        checked = check(Given(given))
        rows = np.flatnonzero(valid)
        for row, errors in checked.errors.items():
            self.faults[int(rows[row])] += [f"{self._header(error.field)}: {error.message}" for error in errors]
        valid[rows] = checked.valid
        return checked.mixes, valid

    def raise_faults(self) -> None:
        """Refuse the whole table if any row is bad."""
        if self.faults:
            raise InvalidInputError(
                FieldError(field=self.sheet.place(row), message="; ".join(self.faults[row]))
                for row in sorted(self.faults)[:_MOST_ERRORS]
            )

    def all_notes(self, read: tuple[Kind, ...] = (), *, has_ages: bool = False) -> list[str]:
        """How each column was read, which defaults were taken, and which columns played no part."""
        notes = list(self.notes)
        given = {*self.fields, *([AGE] if has_ages else [])}
        if not given & {_DOSE_KG, _DOSE_PERCENT}:
            notes.append("No column gives a superplasticizer, so none was assumed.")
        notes += [
            f"No column gives the {spec.label.lower()}, so {spec.default:g} {spec.unit} was assumed."
            for spec in INPUTS
            if spec.name in (AGE, TEMPERATURE) and spec.name not in given
        ]
        others = (Kind.LABEL, Kind.STUDY, Kind.SPECIMEN, Kind.STRENGTH, Kind.DESCRIPTION, Kind.UNKNOWN)
        unread = [str(column) for kind in others if kind not in read for column in self.layout[kind] if column.header]
        return [*notes, f"Not used: {', '.join(unread)}."] if unread else notes

    def _header(self, field: str) -> str:
        return self.fields[field].header if field in self.fields else field

    def _require_columns(self) -> None:
        has, family = set(self.fields), self.family
        material, mass, share = family.name.upper(), family.addition_field, family.replacement_field
        missing = [
            name for field, name in zip(_AGGREGATES, ("Sand", "Coarse aggregate"), strict=True) if field not in has
        ]
        missing = [f"{name} (kg/m³)" for name in missing]
        if not has & {mass, share}:
            missing.append(f"{material} (kg/m³) or {material} (%), with 0 for plain concrete")
        if not has & {_WATER, WATER_BINDER}:
            missing.append("Water (kg/m³)")
        elif not (BINDER in has or {_WATER, WATER_BINDER} <= has or {_CEMENT, mass} <= has):
            if {_CEMENT, share} <= has:
                raise refusal(
                    f"{self._header(_CEMENT)} may or may not include the {self._header(share)}: name it "
                    f"'Binder (kg/m³)' if it does, and otherwise give {material} in kg/m³"
                )
            if _CEMENT not in has:
                missing.append("Water (kg/m³)" if WATER_BINDER in has else "Cement (kg/m³), Binder (kg/m³) or w/b")
        if missing:
            unknown = [str(c) for c in (*self.layout[Kind.UNKNOWN], *self.layout[Kind.UNMODELLED]) if c.header][:20]
            hint = f". Not understood as inputs of the {family.name} model: {', '.join(unknown)}" if unknown else ""
            raise refusal(f"needs these columns: {'; '.join(missing)}{hint}")

    def _refuse_other_materials(self) -> None:
        for column in self.layout[Kind.UNMODELLED]:
            numbers = self.numbers(column, Kind.UNMODELLED)
            used = np.abs(numbers.values) > 0
            if numbers.faults:
                denied = as_text(column).str.contains(r"(?i)^\s*(?:no?|n/?a|nan|false)\s*$").fill_null(False)
                used[list(numbers.faults)] = True
                used &= ~denied.to_numpy()
            what = "fly ash, as another column is the sand" if column.meaning.kind is Kind.FA else "another material"
            self.notes.append(f"{column} was read as {what}, which must be zero or empty.")
            rename = f" (if it is the {kind}, name it so)" if (kind := column.meaning.resembles) else ""
            self.refuse(used, f"{column}: the {self.family.name} model does not cover this material{rename}")

    def _refuse_entrained_air(self) -> None:
        """It costs several percent of strength for each percent of air, and the models cannot see it."""
        for column in self.layout[Kind.AIR]:
            numbers = self.numbers(column, Kind.UNMODELLED)
            air = np.nan_to_num(numbers.values)
            air_percent = air * 100 if numbers.unit != PERCENT and (air < _MOST_AIR_FRACTION).all() else air
            said_yes = as_text(column).str.contains(r"(?i)^\s*(?:y|yes|true|ae|entrained)\s*$").fill_null(False)
            most = f"{_MOST_ENTRAPPED_AIR_PERCENT:g} %"
            self.notes.append(f"{column} was read as the air content, which must be {most} or less.")
            self.refuse(
                (air_percent > _MOST_ENTRAPPED_AIR_PERCENT) | said_yes.to_numpy(),
                f"{column}: the model does not cover air-entrained concrete, which is weaker; it takes up to {most}",
            )

    def _refuse_empty(self, empty: Bools, *fields: str) -> None:
        if empty.any():
            headers = " or ".join(self._header(field) for field in fields if field in self.fields)
            may_be_none = fields[0] in (
                self.family.addition_field,
                self.family.replacement_field,
                _DOSE_KG,
                _DOSE_PERCENT,
            )
            self.refuse_empty_rows(empty, f"{headers}: is empty" + (": write 0 for none" if may_be_none else ""))

    def _as_weights(self, values: Mapping[str, Floats]) -> dict[str, Floats]:
        """Batch weights from any sufficient set of masses and ratios. What is given twice must agree."""
        mass, share = self.family.addition_field, self.family.replacement_field
        absent = np.full(len(self.sheet.lines), np.nan)
        cement, addition, percent, total, water, ratio, dose, dose_percent = (
            values.get(field, absent)
            for field in (_CEMENT, mass, share, BINDER, _WATER, WATER_BINDER, _DOSE_KG, _DOSE_PERCENT)
        )
        binder = _first(cement + addition, total, water / ratio)
        addition = _first(addition, binder * percent / 100)
        weights = {_CEMENT: binder - addition, mass: addition, _WATER: _first(water, ratio * binder)}
        self._refuse_empty(np.isnan(values.get(mass, absent)) & np.isnan(percent), mass, share)
        self._refuse_empty(np.isnan(binder), _CEMENT, BINDER, WATER_BINDER, _WATER)
        self._refuse_empty(np.isnan(weights[_WATER]), _WATER, WATER_BINDER)
        if values.keys() & {_DOSE_KG, _DOSE_PERCENT}:
            weights[_DOSE_KG] = _first(dose, binder * dose_percent / 100)
            self._refuse_empty(np.isnan(dose) & np.isnan(dose_percent), _DOSE_KG, _DOSE_PERCENT)
        for field in (field for field in (*_AGGREGATES, AGE, TEMPERATURE) if field in values):
            weights[field] = values[field]
            self._refuse_empty(np.isnan(values[field]), field)

        fraction = f"{_escaped(self._header(share))}: %g looks like a fraction, not a percentage"
        self.refuse((percent > 0) & (percent < 1), fraction, percent)
        # Each tolerance allows for rounding as people do it: w/b to two decimals, shares to whole percent.
        for field, implied, tolerance in (
            (WATER_BINDER, weights[_WATER] / binder, 0.0101),
            (share, 100 * addition / binder, 1.0),
            (BINDER, binder, 0.01 * binder),
            (_CEMENT, weights[_CEMENT], 0.02 * binder),
            (_DOSE_PERCENT, 100 * dose / binder, 0.1),
        ):
            if field in values:
                message = f"{_escaped(self._header(field))}: is %.4g, but the other columns make it %.4g"
                self.refuse(np.abs(values[field] - implied) > tolerance, message, values[field], implied)
        return weights


def read_mix(family: Family, content: bytes) -> tuple[dict[str, float], list[str]]:
    """The one mix in a table, as `/predict` takes it, and the notes on how its columns were read."""
    table = MixTable(family, read_sheet(content, Limits()))
    if len(table.sheet.lines) != 1:
        raise refusal(f"must hold one mix, not {len(table.sheet.lines)}")
    mixes, _ = table.check()
    table.raise_faults()
    return mixes.records(table.form, naming=[family.name])[0], table.all_notes()


def _first(values: Floats, *others: Floats) -> Floats:
    for other in others:
        values = np.where(np.isnan(values), other, values)
    return values


def _escaped(header: str) -> str:
    return header.replace("%", "%%")
