"""A plant's mix designs, which give their weights to the mixes and results that name them by code."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mixstrength.concrete.arrays import Bools, Ints
from mixstrength.concrete.faults import Fault
from mixstrength.concrete.fields import AGE, AIR, CEMENT_CLASS, CEMENT_TYPE, FIELDS, TEMPERATURE, WATER_BINDER
from mixstrength.concrete.labels import MIX_CODE, Label, Names, key_of, keys_of
from mixstrength.concrete.materials import ADDITIONS, CEMENT, COARSE_AGGREGATE, FINE_AGGREGATE, WATER
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.concrete.validation import Checked, Checker, UncheckedMixes
from mixstrength.errors import InvalidInputError

_CURING = [ROW[AGE], ROW[TEMPERATURE]]
_CEMENT = [ROW[CEMENT_TYPE], ROW[CEMENT_CLASS]]
_BINDER = [ROW[CEMENT.mass_field], ROW[WATER_BINDER]]
_ADDITIONS = [ROW[field] for each in ADDITIONS for field in (each.mass_field, each.percent_field)]
_RATIOS = [ROW[WATER_BINDER], *(ROW[each.percent_field] for each in ADDITIONS)]
_REQUIRED = [ROW[each.mass_field] for each in (WATER, FINE_AGGREGATE, COARSE_AGGREGATE)]
_NOT_WEIGHTS = [*_CURING, *_CEMENT, ROW[AIR]]
_MOST_NAMED_CODES = 100
# Lets the checker look at the age and curing of a result that has no weights. Nothing is predicted from it.
_ANY_MIX = UncheckedMixes.of(
    Mixes.of(cement_kg_m3=350, water_kg_m3=175, fine_aggregate_kg_m3=800, coarse_aggregate_kg_m3=1050), "weights"
).values


@dataclass(frozen=True, eq=False)
class MixDesigns:
    """`mixes` has one mix for each code, in its labels. Make it with `of`."""

    mixes: Mixes

    @classmethod
    def of(cls, mixes: Mixes, path: str = "mix_designs.{}") -> "MixDesigns":
        """Each mix must have a code, and no code two designs. `path` leads an error's field, with `{}` for the row."""
        first: dict[str, int] = {}
        for row in range(len(mixes)):
            code, field = mixes.labels.of_row(row).get(MIX_CODE), f"{path.format(row)}.{MIX_CODE}"
            if not key_of(code):
                raise InvalidInputError.at(field, "is required: each design has its code", "required")
            earlier = first.setdefault(key_of(code), row)
            if not np.array_equal(mixes.values[:, earlier], mixes.values[:, row], equal_nan=True):
                raise InvalidInputError.at(field, f"{code} has two different designs: keep one", "conflict")
        return cls(mixes.take(np.fromiter(first.values(), np.intp)))

    def __len__(self) -> int:
        return len(self.mixes)

    def __or__(self, others: "MixDesigns") -> "MixDesigns":
        """Both sets. Where they share a code, that of `others` stands."""
        kept = [row for key, row in self._row_of.items() if key not in others._row_of]
        return MixDesigns(Mixes.joined([self.mixes.take(np.array(kept, np.intp)), others.mixes])) if kept else others

    def design(self, mix_code: Label) -> Mixes | None:
        row = self._row_of.get(key_of(mix_code))
        return None if row is None else self.mixes.take(slice(row, row + 1))

    def completed(self, unchecked: UncheckedMixes) -> UncheckedMixes:
        """Each mix takes from its code's design whatever it leaves out, but for its age and curing."""
        if unchecked.labels.mix_code is None or not len(self):
            return unchecked
        design = np.array([self._row_of.get(key, -1) for key in keys_of(unchecked.labels.mix_code)], np.intp)
        stated = ~np.isnan(unchecked.values)
        as_weights, as_ratios = (UncheckedMixes.of(self.mixes, form).values for form in ("weights", "ratios"))
        inherited = np.where(stated[_RATIOS].any(axis=0), as_ratios[:, design], as_weights[:, design])
        inherited[_CURING] = inherited[:, design < 0] = np.nan
        # A mix that states its own binder, or its own cement, takes no part of another.
        own_binder = stated[_BINDER].any(axis=0) & stated[_ADDITIONS].any(axis=0)
        inherited[_ADDITIONS] = np.where(own_binder, np.nan, inherited[_ADDITIONS])
        inherited[_CEMENT] = np.where(stated[ROW[CEMENT_TYPE]], np.nan, inherited[_CEMENT])
        return replace(unchecked, values=np.where(stated, unchecked.values, inherited))

    def check(self, unchecked: UncheckedMixes, check: Checker) -> Checked:
        """Mixes to predict. One that has only a code is refused, by that code, unless there is a design for it."""
        if (codes := unchecked.labels.mix_code) is None:
            return check(unchecked)
        unchecked = self.completed(unchecked)
        faults = _unknown_codes(codes, np.flatnonzero(_is_unweighed(unchecked)))
        return check(replace(unchecked, faults=[*unchecked.faults, *faults]))

    def check_results(self, unchecked: UncheckedMixes, check: Checker) -> Checked:
        """Tested mixes. One that has only a code, and no design, passes with NaN for its weights."""
        unchecked = self.completed(unchecked)
        unweighed = _is_unweighed(unchecked)
        if not unweighed.any():
            return check(unchecked)
        values = np.where(unweighed, _ANY_MIX, unchecked.values)
        values[_NOT_WEIGHTS] = unchecked.values[_NOT_WEIGHTS]
        checked = check(replace(unchecked, values=values))
        weights = np.setdiff1d(range(len(FIELDS)), _NOT_WEIGHTS)
        checked.mixes.values[np.ix_(weights, unweighed[checked.valid])] = np.nan
        return replace(checked, mixes=Mixes.completed(checked.mixes.values, checked.mixes.labels))

    @cached_property
    def _row_of(self) -> dict[str, int]:
        codes = self.mixes.labels.mix_code
        return {} if codes is None else {key: row for row, key in enumerate(keys_of(codes))}


NO_DESIGNS = MixDesigns(Mixes(np.empty((len(ROW), 0))))


def no_design(mix_code: object) -> str:
    return f"{mix_code} has no design: give its weights, or add it to mix_designs"


def _is_unweighed(unchecked: UncheckedMixes) -> Bools:
    """The mixes that have a code, and not all the weights that a mix needs."""
    if unchecked.labels.mix_code is None:
        return np.zeros(len(unchecked), bool)
    absent = np.isnan(unchecked.values)
    has_code = np.fromiter(map(bool, keys_of(unchecked.labels.mix_code)), bool, len(unchecked))
    unweighed: Bools = has_code & (absent[_REQUIRED].any(axis=0) | absent[_BINDER].all(axis=0))
    return unweighed


def _unknown_codes(codes: Names, rows: Ints) -> Iterator[Fault]:
    rows_of: dict[object, list[int]] = {}
    for row, code in zip(rows.tolist(), codes[rows], strict=True):
        rows_of.setdefault(code if code in rows_of or len(rows_of) < _MOST_NAMED_CODES else "it", []).append(row)
    for code, these in rows_of.items():
        yield Fault("unknown_mix_code", MIX_CODE, no_design(code), np.array(these))
