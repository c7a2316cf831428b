"""A plant's results as columns, whether they came as JSON or as a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.faults import Fault
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import POSSIBLE_STRENGTH_MPA, Specimen
from mixstrength.concrete.validation import Checker
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.limits import MAX_PLANT_TESTS
from mixstrength.schemas.records import Records, listed

_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True, eq=False)
class History:
    """One entry for each test. `specimen` is None where the results do not say, and `cast_on` NaT for no date."""

    mixes: Mixes
    strength_mpa: Floats
    ids: Sequence[str | int | None] | None = None
    cast_on: NDArray[np.datetime64] | None = None
    lines: Sequence[int] | None = None
    specimen: Specimen | None = None
    left_out: Sequence[str] = ()  # from a table: each result that could not be read, and why

    @classmethod
    def of(cls, plant_tests: object, check: Checker) -> "History":
        """A request's `plant_tests`, all of which must be possible."""
        records = Records(listed(plant_tests, "plant_tests", MAX_PLANT_TESTS), "plant_test")
        strength_mpa, days = records.numbers("strength_mpa"), records.others("cast_on")
        given = records.unchecked()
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
        cast_on = None if days is None else np.array([day.toordinal() if day else np.nan for day in days])
        dates = None if cast_on is None else (cast_on - _EPOCH).astype("datetime64[D]")
        return cls(check(given).all_or_raise("plant_tests.{}"), strength_mpa, given.ids, dates)

    def __len__(self) -> int:
        return len(self.strength_mpa)

    @property
    def day_numbers(self) -> Floats | None:
        """`cast_on` in days since 1970, with NaN for no date.

        A few dates that are yet to come are slips, and count as none. As the latest, they would outweigh all the rest.
        """
        if self.cast_on is None:
            return None
        unknown, to_come = np.isnat(self.cast_on), self.cast_on > np.datetime64("today") + 1
        if 4 * to_come.sum() <= (~unknown).sum():
            unknown |= to_come
        return np.where(unknown, np.nan, self.cast_on.astype("datetime64[D]").astype(float))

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
