"""A plant's results as columns, whether they came as JSON or as a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.faults import Fault
from mixstrength.concrete.fields import BINDER
from mixstrength.concrete.labels import Dates, Label
from mixstrength.concrete.mix_designs import NO_DESIGNS, MixDesigns, no_design
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import POSSIBLE_STRENGTH_MPA, Specimen
from mixstrength.concrete.validation import Checker, UncheckedMixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.limits import MAX_PLANT_TESTS
from mixstrength.schemas.records import Records, listed


@dataclass(frozen=True, eq=False)
class History:
    """One entry for each test. Batches, codes and dates are the labels of `mixes`.

    A result that has a code, and neither weights nor a design, has NaN for its weights: see `weighed`.
    """

    mixes: Mixes
    strength_mpa: Floats
    ids: Sequence[Label | None] | None = None
    lines: Sequence[int] | None = None  # in a table
    specimen: Specimen | None = None  # None where the results do not say
    left_out: Sequence[str] = ()  # from a table: each result that could not be used, and why
    unread_tests: Sequence[Mapping[str, Any]] = ()  # those of them that lack only a readable strength
    # With codes, what each test itself states, so that designs which come later can fill in the rest.
    stated: UncheckedMixes | None = None
    mix_designs: MixDesigns = NO_DESIGNS
    specifications: Mapping[Label | None, Mapping[str, Any]] = field(default_factory=dict)  # None: of any other code

    @classmethod
    def of(cls, plant_tests: object, check: Checker, mix_designs: MixDesigns = NO_DESIGNS) -> "History":
        """A request's `plant_tests`, all of which must be possible."""
        records = Records(listed(plant_tests, "plant_tests", MAX_PLANT_TESTS), "plant_test")
        (strength_mpa,), unchecked = records.numbers(["strength_mpa"]), records.unchecked()
        absent = np.isnan(strength_mpa)
        for fault in records.faults:
            absent[fault.rows] = False
        least, most = POSSIBLE_STRENGTH_MPA
        beyond = np.flatnonzero((strength_mpa < least) | (strength_mpa > most))
        message = f"must be between {least:g} and {most:g} MPa, not %g"
        for fault in (
            Fault("required", "strength_mpa", "is required", np.flatnonzero(absent)),
            Fault("out_of_bounds", "strength_mpa", message, beyond, (strength_mpa[beyond],), least, most),
        ):
            records.faults += [fault] if len(fault.rows) else []
        mixes = mix_designs.check_results(unchecked, check).all_or_raise("plant_tests.{}")
        return cls(mixes, strength_mpa, unchecked.ids, mix_designs=mix_designs)

    def __len__(self) -> int:
        return len(self.strength_mpa)

    @property
    def cast_on(self) -> Dates | None:
        return self.mixes.labels.cast_on

    @property
    def weighed(self) -> Bools:
        """The results whose weights are known, from themselves or from their designs."""
        return ~np.isnan(self.mixes.column(BINDER))

    def with_designs(self, mix_designs: MixDesigns, check: Checker) -> "History":
        """These designs outrank any that the results came with."""
        if not len(mix_designs):
            return self
        designs = self.mix_designs | mix_designs
        mixes = designs.check_results(self.stated, check).all_or_raise("plant_tests.{}") if self.stated else self.mixes
        return replace(self, mixes=mixes, mix_designs=designs)

    def only_weighed(self) -> "History":
        """As with any other fault, a table's results that have no weights are left out, and a request's refused."""
        weighed, codes = self.weighed, self.mixes.labels.mix_code
        if codes is None or weighed.all():
            return self
        kept, lost = np.flatnonzero(weighed), np.flatnonzero(~weighed).tolist()
        if self.lines is None or not len(kept):
            rows = sorted({codes[row]: row for row in lost[::-1]}.values())[:100]
            faults = ((f"plant_tests.{row}.mix_code", no_design(codes[row])) for row in rows)
            raise InvalidInputError(FieldError(field=at, message=why, code="unknown_mix_code") for at, why in faults)
        return replace(
            self,
            mixes=self.mixes.take(kept),
            strength_mpa=self.strength_mpa[kept],
            ids=self.ids and [self.ids[row] for row in kept.tolist()],
            lines=[self.lines[row] for row in kept.tolist()],
            left_out=[*(f"line {self.lines[row]}: {no_design(codes[row])}" for row in lost), *self.left_out],
            stated=None,
        )

    def specimen_given(self, stated: Specimen | None) -> Specimen:
        """The specimen that the caller or the results name. They must not disagree."""
        if stated and self.specimen and stated != self.specimen:
            message = f"is {stated}, but the table of plant tests says {self.specimen}"
            raise InvalidInputError.at("specimen", message, "conflict")
        if specimen := stated or self.specimen:
            return specimen
        message = "is required with plant tests: say whether they are of a 'cylinder' or a 'cube'"
        raise InvalidInputError.at("specimen", message, "required")

    def names_of(self, index: int) -> dict[str, str | int]:
        """What a user knows a test by: its `id` and its `line`, where it has them."""
        names = {"id": self.ids and self.ids[index], "line": self.lines and self.lines[index]}
        return {name: value for name, value in names.items() if isinstance(value, str | int)}
