"""Refuse impossible or ambiguous mixes, a whole table at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.cements import STRENGTH_CLASSES, NamedCement
from mixstrength.concrete.faults import Fault, errors_by_row
from mixstrength.concrete.fields import (
    AIR,
    CEMENT_CLASS,
    CEMENT_TYPE,
    FIELDS,
    INPUT_NAMED,
    INPUTS,
    SAND_SHARE,
    TOTAL_REPLACEMENT,
    TOTALS,
    VOLUME,
    WATER_BINDER,
    Form,
    Input,
)
from mixstrength.concrete.labels import NO_LABELS, Labels
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    FINE_AGGREGATE,
    GGBFS,
    SUPERPLASTICIZER,
    WATER,
    Material,
)
from mixstrength.concrete.mixes import ADDITION_ROWS, PERCENT_ROWS, ROW, Mixes
from mixstrength.errors import FieldError, InvalidInputError

POSSIBLE_VOLUME_M3 = (0.5, 1.6)
_MOST_ERRORS = 100
# Slag sets with 5 % of clinker to start it. The others only react with the lime that clinker frees, and need 10 %.
_CLINKER_PER_SLAG, _CLINKER_PER_OTHER = 5 / 95, 10 / 90
_ROUNDING = 1e-9  # a ratio worked out from weights must not miss the end of its own range

_OTHER_FORM = {form: np.array([[spec.form not in (form, None)] for spec in INPUTS]) for form in ("weights", "ratios")}
# Each field's default, lowest and highest; then the same for the form with ratios. A field of the other form has −∞
# for all three, so that it passes only when it is absent. So has an unknown class, which is looked at apart.
_SPECS = np.array([[[getattr(spec, end)] for spec in INPUTS] for end in ("default", "lowest", "highest")], dtype=float)
_SPECS[:2, ROW[CEMENT_CLASS]] = -np.inf
_OF_WEIGHTS, _OF_RATIOS = (np.where(other, -np.inf, _SPECS) for other in _OTHER_FORM.values())
# Under these, a share that is not 0 is taken for a fraction that was meant as a percentage.
_FRACTIONS = {AIR: 0.2} | {addition.percent_field: 1.0 for addition in ADDITIONS}
_LEAST_SHARES = np.array([[_FRACTIONS.get(name, 0.0)] for name in FIELDS])
_ADDITION_FIELDS = np.array([ROW[field] for each in ADDITIONS for field in (each.mass_field, each.percent_field)])
_RATIO_ROWS = slice(ROW[WATER_BINDER], PERCENT_ROWS.stop)  # any of these marks the form with ratios
_CLASSES = np.array(STRENGTH_CLASSES)[:, None]
_NO_NAME = (np.nan, np.nan)
_FORMS = (
    "give either batch weights (cement_kg_m3, and the additions and superplasticizer in kg/m³) or "
    f"ratios ({WATER_BINDER}, and the additions and superplasticizer in percent)"
)


@dataclass(frozen=True)
class ColumnBounds:
    """A column of `Mixes` that must lie within `min` and `max`, and the fault of a mix in which it does not."""

    column: str
    min: float
    max: float
    code: str
    message: str  # may have one %g, for the column's value
    field: str
    ratios_field: str = ""  # where the form with ratios has another


_RATIO = INPUT_NAMED[WATER_BINDER]
_POSSIBLE = (
    ColumnBounds(
        VOLUME,
        *POSSIBLE_VOLUME_M3,
        "impossible_yield",
        "the weights make %.2f m³, outside {}–{}: give kg for 1 m³ of concrete".format(*POSSIBLE_VOLUME_M3),
        VOLUME,
    ),
    ColumnBounds(
        WATER_BINDER,
        _RATIO.lowest,
        _RATIO.highest,
        "impossible_water_binder_ratio",
        f"water/binder comes to %.3g, outside {_RATIO.lowest:g}–{_RATIO.highest:g}: check the binder and the water",
        CEMENT.mass_field,
    ),
    ColumnBounds(
        SAND_SHARE, 0, 1, "no_aggregate", "the mix has no aggregate, so it is not concrete", FINE_AGGREGATE.mass_field
    ),
)


@dataclass(frozen=True)
class UncheckedMixes:
    """Mixes as a user sent them. `values` has a row for each of `FIELDS`, and NaN where a mix leaves that field out.

    `faults` are those that were found in reading them. Such a row gets no others.
    """

    values: Floats
    ids: Sequence[str | int | None] | None = None
    faults: Sequence[Fault] = ()
    labels: Labels = NO_LABELS

    @classmethod
    def of(cls, mixes: Mixes, form: Form) -> "UncheckedMixes":
        """What a user would have sent for these mixes."""
        return cls(np.where(_OTHER_FORM[form], np.nan, mixes.values[: len(FIELDS)]), labels=mixes.labels)

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def with_cements(self, named: Sequence[NamedCement | None]) -> "UncheckedMixes":
        """These mixes, with each one's cement and any class that its name holds."""
        values = self.values.copy()
        values[ROW[CEMENT_TYPE]], named_class = np.array([each or _NO_NAME for each in named]).T
        stated_class = self.values[ROW[CEMENT_CLASS]]
        values[ROW[CEMENT_CLASS]] = np.where(named_class > 0, named_class, stated_class)
        message = f"is %g, and must agree with the %g in {CEMENT_TYPE}"
        conflict = _fault(
            abs(stated_class - named_class) > 0, "unknown_class", CEMENT_CLASS, message, stated_class, named_class
        )
        return replace(self, values=values, faults=[*self.faults, conflict] if len(conflict.rows) else self.faults)


@dataclass(frozen=True)
class Checked:
    """`mixes` holds the rows that `valid` marks, in order. `faults` say what is wrong with the others."""

    mixes: Mixes
    valid: Bools
    faults: Sequence[Fault] = ()

    def errors(self, row: int) -> list[FieldError]:
        return [FieldError(**error) for error in errors_by_row(self.faults, row, row + 1)[row]]

    def all_or_raise(self, path: str) -> Mixes:
        """The mixes, which must all be possible. `path` leads each error's field, with `{}` for the row."""
        if self.faults:
            bad_rows = np.flatnonzero(~self.valid)[:_MOST_ERRORS].tolist()
            errors = (error.within(path.format(row)) for row in bad_rows for error in self.errors(row))
            raise InvalidInputError(islice(errors, _MOST_ERRORS))
        return self.mixes


class Checker:
    """Checks tables of mixes. `limits` are a model's own, and `addition` is the one to ask for if a mix names none."""

    def __init__(self, limits: Sequence[ColumnBounds] = (), addition: Material = GGBFS) -> None:
        self._limits, self._addition = (*_POSSIBLE, *limits), addition
        self._rows = np.array([ROW[limit.column] for limit in self._limits])
        self._lowest = np.array([[limit.min - _ROUNDING] for limit in self._limits])
        self._highest = np.array([[limit.max + _ROUNDING] for limit in self._limits])

    def __call__(self, given: UncheckedMixes) -> Checked:
        present = given.values == given.values
        in_ratios = np.logical_or.reduce(present[_RATIO_ROWS])
        ratio_count = np.count_nonzero(in_ratios)
        specs = _OF_RATIOS if ratio_count else _OF_WEIGHTS
        defaults, lowest, highest = np.where(in_ratios, specs, _OF_WEIGHTS) if 0 < ratio_count < len(given) else specs
        values = np.empty((len(ROW), len(given)))
        filled = values[: len(FIELDS)]
        filled[:] = defaults
        np.copyto(filled, given.values, where=present)
        # NaN compares false, so a required field that is absent fails here too.
        sound = (filled >= lowest) & (filled <= highest) & ((filled <= 0) | (filled >= _LEAST_SHARES))
        values[ROW[CEMENT_CLASS]] = stated_class = given.values[ROW[CEMENT_CLASS]]
        if np.count_nonzero(present[ROW[CEMENT_CLASS]]):
            sound[ROW[CEMENT_CLASS]] = (stated_class == _CLASSES).any(axis=0) | np.isnan(stated_class)
        named = np.logical_or.reduce(present.take(_ADDITION_FIELDS, axis=0))
        with np.errstate(all="ignore"):  # faulty rows are worked out too, then dropped
            if ratio_count:
                _weigh(values, in_ratios)
            mixes = Mixes.completed(values, given.labels)
            sets = _can_set(mixes)
        within = self._within(mixes)
        good = np.logical_and.reduce(np.concatenate([sound, within])) & named & sets
        if not given.faults and np.count_nonzero(good) == len(good):
            return Checked(mixes, good)

        faulty, unnamed = ~sound, ~named
        unread = np.zeros(len(given), bool)
        for fault in given.faults:
            unread[fault.rows] = True
        faults = [*given.faults]
        for number in np.flatnonzero(faulty.any(axis=1)).tolist():
            faults += _field_faults(INPUTS[number], given.values[number], faulty[number] & ~unread, in_ratios)
        message = "is required: name at least one addition, with 0 for plain concrete"
        faults.append(_fault(unnamed & ~unread & ~in_ratios, "required", self._addition.mass_field, message))
        faults.append(_fault(unnamed & ~unread & in_ratios, "required", self._addition.percent_field, message))
        whole = ~(unread | unnamed | faulty.any(axis=0))
        faults += self._whole_mix_faults(mixes, whole, in_ratios, ~within, ~sets)
        valid = good & ~unread
        return Checked(mixes.take(valid), valid, [fault for fault in faults if len(fault.rows)])

    def answerable(self, mixes: Mixes) -> Checked:
        """Mixes that are known to be possible, against the model's own limits."""
        beyond = ~self._within(mixes)
        bounds = zip(self._limits, beyond, strict=True)
        faults = [_limit_fault(limit, limit.field, mixes, past) for limit, past in bounds if past.any()]
        valid = ~np.logical_or.reduce(beyond)
        return Checked(mixes.take(valid) if faults else mixes, valid, faults)

    def _within(self, mixes: Mixes) -> Bools:
        limited = mixes.values.take(self._rows, axis=0)
        within: Bools = (limited >= self._lowest) & (limited <= self._highest)
        return within

    def _whole_mix_faults(
        self, mixes: Mixes, rows: Bools, in_ratios: Bools, beyond: Bools, unset: Bools
    ) -> Iterator[Fault]:
        """An impossible mix has one fault, since the others would follow from it."""
        for limit, past in zip(_POSSIBLE, beyond, strict=False):
            yield _limit_fault(limit, limit.field, mixes, rows & past)
            rows = rows & ~past
        message = "the cement's clinker is %.3g %% of the binder, which is too little to make the additions set"
        percent = (100 - mixes.column(TOTAL_REPLACEMENT)).round(6)
        yield _fault(rows & unset, "binder_cannot_set", CEMENT.mass_field, message, percent.clip(0))
        rows = rows & ~unset
        for limit, past in islice(zip(self._limits, beyond, strict=True), len(_POSSIBLE), None):
            yield _limit_fault(limit, limit.field, mixes, rows & past & ~in_ratios)
            yield _limit_fault(limit, limit.ratios_field or limit.field, mixes, rows & past & in_ratios)


check_mixes = Checker()


def _can_set(mixes: Mixes) -> Bools:
    """Whether there is clinker enough for the additions, those in the cement included."""
    additions, slag = mixes.operand(TOTAL_REPLACEMENT), mixes.operand(TOTALS[GGBFS.percent_field])
    return 100 - additions >= _CLINKER_PER_SLAG * slag + _CLINKER_PER_OTHER * (additions - slag) - _ROUNDING


def _weigh(values: Floats, in_ratios: Bools) -> None:
    """Work out, in place, the batch weights of the mixes that came as ratios."""
    percents, dose = values[PERCENT_ROWS], values[ROW[SUPERPLASTICIZER.mass_field]]
    one_percent = values[ROW[WATER.mass_field]] / values[ROW[WATER_BINDER]] / 100
    np.multiply(one_percent, 100 - np.add.reduce(percents), out=values[0], where=in_ratios)
    np.multiply(one_percent, percents, out=values[ADDITION_ROWS], where=in_ratios)
    np.multiply(one_percent, values[ROW[SUPERPLASTICIZER.percent_field]], out=dose, where=in_ratios)


def _fault(rows: Bools, code: str, field: str, message: str, *numbers: Floats, **ends: float) -> Fault:
    at = np.flatnonzero(rows)
    return Fault(code, field, message, at, tuple(column[at] for column in numbers), **ends)


def _limit_fault(limit: ColumnBounds, field: str, mixes: Mixes, rows: Bools) -> Fault:
    values = np.nan_to_num(mixes.column(limit.column))  # no binder at all makes w/b infinite
    if "%" not in limit.message:
        return _fault(rows, limit.code, field, limit.message)
    return _fault(rows, limit.code, field, limit.message, values, min=limit.min, max=limit.max)


def _field_faults(spec: Input, value: Floats, rows: Bools, in_ratios: Bools) -> Iterator[Fault]:
    """Each row gets the first of these faults that fits it."""
    between = f"must be between {spec.lowest:g} and {spec.highest:g} {spec.unit}".rstrip().replace("%", "%%")
    classes = ", ".join(map(str, STRENGTH_CLASSES))
    kinds: list[tuple[Bools | bool, str, str, tuple[Floats, ...]]] = [
        (in_ratios == (spec.form == "weights") if spec.form else False, "mixed_forms",
         f"belongs to the other form: {_FORMS}, not both", ()),
        (np.isnan(value), "required", f"is required: {_FORMS}" if spec.form else "is required", ()),
        (spec.name == CEMENT_CLASS, "unknown_class",
         f"must be one of {classes}, not %g", (value,)),
        (spec.name == WATER_BINDER and (value >= 100 * spec.lowest) & (value <= 100 * spec.highest),
         "looks_like_percentage", "%g looks like a percentage: send %g", (value, value / 100)),
        ((value > 0) & (value < _FRACTIONS.get(spec.name, 0)), "looks_like_fraction",
         "%g looks like a fraction: send %g, as it is a percentage", (value, value.clip(0, 1) * 100)),
        (True, "out_of_bounds", f"{between}, not %g", (value,)),
    ]  # fmt: skip
    for fits, code, message, numbers in kinds:
        ends = {"min": spec.lowest, "max": spec.highest} if numbers else {}
        yield _fault(rows & fits, code, spec.name, message, *numbers, **ends)
        rows = rows & ~np.asarray(fits)
