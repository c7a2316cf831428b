"""Refuse impossible or ambiguous mixes, a whole table at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.families import AGE, STANDARD_TEMPERATURE_C, TEMPERATURE, WATER_BINDER, Family, Form, Input
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import FieldError

POSSIBLE_VOLUME_M3 = (0.5, 1.6)
POSSIBLE_STRENGTH_MPA = (0.1, 2000.0)  # a result typed ten times too large is flagged, not refused


@dataclass(frozen=True)
class Checked:
    """`mixes` holds the rows that `valid` marks, in order. `errors` holds the others, by row number."""

    mixes: Mixes
    valid: Bools
    errors: dict[int, list[FieldError]]


def given_table(family: Family, records: Sequence[Mapping[str, object]]) -> Floats:
    """Records whose types pydantic has checked, as the table that `check_mixes` takes."""
    return np.array([[record.get(field, np.nan) for record in records] for field in family.fields], dtype=float)


def table_of(mixes: Mixes, form: Form) -> Floats:
    """The table that `check_mixes` would turn into these mixes, had they been sent in `form`."""
    table = mixes.matrix(mixes.family.fields).T
    table[[spec.form not in (form, None) for spec in mixes.family.inputs]] = np.nan
    return table


def check_mixes(family: Family, given: Floats, fixed: Mapping[str, float]) -> Checked:
    """Check `given`, which has a row for each of `family.fields` and NaN where a mix leaves that field out.

    `fixed` holds the inputs that the model can answer at one value only.
    """
    limits = _limits(family)
    present = given == given
    in_ratios = present[limits.ratios].any(axis=0)
    filled = np.where(present, given, limits.defaults)
    # NaN compares false, so a required field that is absent fails here too.
    faulty = ~((filled >= limits.lowest) & (filled <= limits.highest))
    faulty = np.where(np.where(in_ratios, limits.weights_only, limits.ratios_only), present, faulty)
    column = dict(zip(family.fields, filled, strict=True))
    percent = column[family.replacement_field]
    faulty[limits.replacement] |= (percent > 0) & (percent < 1)
    for field, value in fixed.items():
        if field in column:
            faulty[family.fields.index(field)] |= np.abs(column[field] - value) > 1e-6

    with np.errstate(all="ignore"):  # faulty rows are computed too, then dropped
        mixes = _as_mixes(family, column, in_ratios)
    volume, ratio = mixes.column("volume_m3"), mixes.column(WATER_BINDER)
    possible = (volume >= POSSIBLE_VOLUME_M3[0]) & (volume <= POSSIBLE_VOLUME_M3[1])
    possible &= (ratio >= limits.ratio.lowest - 1e-9) & (ratio <= limits.ratio.highest + 1e-9)
    possible &= mixes.column("sand_share") >= 0
    valid = possible & ~faulty.any(axis=0)
    if valid.all():
        return Checked(mixes, valid, {})

    errors: dict[int, list[FieldError]] = defaultdict(list)
    for number, row in np.argwhere(faulty).tolist():
        spec = family.inputs[number]
        message = _field_message(family, spec, float(given[number, row]), bool(in_ratios[row]), fixed)
        errors[row].append(FieldError(field=spec.name, message=message))
    for row in np.flatnonzero(~valid).tolist():
        if row not in errors:
            errors[row].extend(_whole_mix_errors(mixes.take(slice(row, row + 1)), limits.ratio))
    return Checked(mixes.take(valid), valid, dict(errors))


class _Limits:
    """A family's inputs as arrays that line up with a table."""

    def __init__(self, family: Family) -> None:
        inputs = family.inputs
        self.lowest = np.array([[spec.lowest] for spec in inputs], dtype=float)
        self.highest = np.array([[spec.highest] for spec in inputs], dtype=float)
        self.defaults = np.array([[spec.default] for spec in inputs], dtype=float)
        self.weights_only = np.array([[spec.form == "weights"] for spec in inputs])
        self.ratios_only = np.array([[spec.form == "ratios"] for spec in inputs])
        self.replacement = family.fields.index(family.replacement_field)
        ratio = family.fields.index(WATER_BINDER)
        self.ratio = inputs[ratio]
        self.ratios = slice(ratio, self.replacement + 1)  # either of these two marks the ratio form


_limits = cache(_Limits)


def _as_mixes(family: Family, column: Mapping[str, Floats], in_ratios: Bools) -> Mixes:
    one_percent = column["water_kg_m3"] / column[WATER_BINDER] / 100
    percent = column[family.replacement_field]
    return Mixes.from_weights(
        family,
        cement_kg_m3=np.where(in_ratios, one_percent * (100 - percent), column["cement_kg_m3"]),
        addition_kg_m3=np.where(in_ratios, one_percent * percent, column[family.addition_field]),
        water_kg_m3=column["water_kg_m3"],
        fine_aggregate_kg_m3=column["fine_aggregate_kg_m3"],
        coarse_aggregate_kg_m3=column["coarse_aggregate_kg_m3"],
        superplasticizer_kg_m3=np.where(
            in_ratios, one_percent * column["superplasticizer_percent"], column["superplasticizer_kg_m3"]
        ),
        age_days=column[AGE],
        curing_temperature_c=column.get(TEMPERATURE, STANDARD_TEMPERATURE_C),
    )


def _field_message(family: Family, spec: Input, value: float, in_ratios: bool, fixed: Mapping[str, float]) -> str:
    forms = (
        f"give either batch weights (cement_kg_m3, {family.addition_field}, superplasticizer_kg_m3) or "
        f"ratios ({WATER_BINDER}, {family.replacement_field}, superplasticizer_percent)"
    )
    if spec.form == ("weights" if in_ratios else "ratios"):
        return f"belongs to the other form: {forms}, not both"
    if spec.name in fixed and (np.isnan(value) or spec.lowest <= value <= spec.highest):
        return (
            f"this model was trained at {fixed[spec.name]:g} {spec.unit} only and cannot answer for another value: "
            "use the anchored recipe"
        )
    if np.isnan(value):
        return f"is required: {forms}" if spec.form else "is required"
    if spec.name == WATER_BINDER and spec.lowest <= value / 100 <= spec.highest:
        return f"{value:g} looks like a percentage: send {value / 100:g}"
    if spec.name == family.replacement_field and 0 < value < 1:
        return f"{value:g} looks like a fraction: send {value * 100:g} for {value * 100:g} %"
    return f"must be between {spec.lowest:g} and {spec.highest:g} {spec.unit}".rstrip() + f", not {value:g}"


def _whole_mix_errors(mix: Mixes, ratio: Input) -> Iterator[FieldError]:
    volume_m3, water_binder, sand_share = mix.matrix(["volume_m3", WATER_BINDER, "sand_share"])[0]
    least_m3, most_m3 = POSSIBLE_VOLUME_M3
    if not least_m3 <= volume_m3 <= most_m3:
        yield FieldError(
            field="volume_m3",
            message=f"the weights make {volume_m3:.2f} m³, outside {least_m3}–{most_m3}: give kg for 1 m³ of concrete",
        )
    elif np.isnan(sand_share):
        yield FieldError(field="fine_aggregate_kg_m3", message="the mix has no aggregate, so it is not concrete")
    else:
        yield FieldError(
            field="cement_kg_m3",
            message=f"water/binder comes to {water_binder:.3g}, outside {ratio.lowest:g}–{ratio.highest:g}: "
            "check the binder and the water",
        )
