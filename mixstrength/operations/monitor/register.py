"""A plant's results as a producer files them: by mix code, in the order of casting, one test to a batch and age."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints, sums_by
from mixstrength.concrete.fields import AGE, STANDARD_TEMPERATURE_C, TEMPERATURE
from mixstrength.concrete.labels import Label, iso_dates, key_of
from mixstrength.concrete.mixes import distinct
from mixstrength.schemas.history import History

# Specimens that fall due on a holiday are tested a little early or late: 26 to 30 days count as 28.
AGE_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class Register:
    """Columns of shape (tests,), oldest first. A test is the mean of one batch's specimens at one age and curing."""

    history: History
    batch_names: Sequence[Label]  # of the whole history, by number
    row: Ints  # of its first specimen, in `history`
    batch: Ints
    day: Floats  # since 1970. An undated batch has that of the one above it
    strength_mpa: Floats

    @classmethod
    def of(cls, history: History, batch: Ints, day: Floats) -> "Register":
        """`batch` numbers each result's batch. Within a day, and without dates, the register's own order stands."""
        test = distinct(np.array([batch, history.mixes.column(AGE), history.mixes.column(TEMPERATURE)]))
        _, row, count = np.unique(test, return_index=True, return_counts=True)
        dated_above = np.maximum.accumulate(np.where(np.isnan(day), 0, np.arange(len(day))))
        day = np.nan_to_num(day[dated_above[row]], nan=-np.inf)
        strength_mpa = sums_by(test, history.strength_mpa) / count
        return cls(history, _batch_names(history, batch), row, batch[row], day, strength_mpa).take(
            np.lexsort([row, day])
        )

    def __len__(self) -> int:
        return len(self.row)

    def take(self, some: Ints | slice) -> "Register":
        return replace(
            self, row=self.row[some], batch=self.batch[some], day=self.day[some], strength_mpa=self.strength_mpa[some]
        )

    def since(self, day: float) -> "Register":
        return self.take(slice(self.day.searchsorted(day), None))

    def split(self, group: Ints) -> Iterator["Register"]:
        """The tests of each group, which `group` numbers for each result of the history."""
        order = group[self.row].argsort(kind="stable")
        return map(self.take, np.split(order, np.flatnonzero(np.diff(group[self.row[order]])) + 1))

    def at_age(self, age_days: float, least_mpa: float) -> "Register":
        """One for each batch that was tested at this age: that of the most standard curing, then the nearest age.

        A batch that was only tested later counts if it is still under `least_mpa`, since it was no stronger before.
        """
        late = self.age_days / age_days - 1
        in_time = np.abs(late) <= AGE_TOLERANCE
        failing_late = (late > 0) & (self.strength_mpa < least_mpa) & ~np.isin(self.batch, self.batch[in_time])
        return self._best_of_each_batch(np.flatnonzero(in_time | failing_late), np.abs(late))

    def awaiting(self, age_days: float) -> "Register":
        """The latest test of each batch that has only been tested before this age."""
        reached = self.batch[self.age_days >= (1 - AGE_TOLERANCE) * age_days]
        return self._best_of_each_batch(np.flatnonzero(~np.isin(self.batch, reached)), -self.age_days)

    @cached_property
    def age_days(self) -> Floats:
        return self.history.mixes.column(AGE)[self.row]

    @property
    def curing_c(self) -> Floats:
        return self.history.mixes.column(TEMPERATURE)[self.row]

    @cached_property
    def cast_on(self) -> list[str | None]:
        days = self.history.cast_on
        return [None] * len(self) if days is None else iso_dates(days[self.row])

    @cached_property
    def names(self) -> list[Label]:
        return [self.batch_names[batch] for batch in self.batch.tolist()]

    def _best_of_each_batch(self, positions: Ints, demerit: Floats) -> "Register":
        off_standard_c = np.abs(self.curing_c[positions] - STANDARD_TEMPERATURE_C)
        ranked = positions[np.lexsort([demerit[positions], off_standard_c])]
        return self.take(np.sort(ranked[np.unique(self.batch[ranked], return_index=True)[1]]))


def by_code(tests: Register, design: Ints) -> Iterator[tuple[str, Register]]:
    """Each design's tests, under its code. One that has no code is named by its first batch."""
    codes = tests.history.mixes.labels.mix_code
    for own in tests.split(design):
        stated = () if codes is None else (str(code) for code in codes[own.row] if key_of(code))
        yield next(iter(stated), None) or f"mix of {own.take(slice(1)).names[0]}", own


def _batch_names(history: History, batch: Ints) -> list[Label]:
    """Each batch's ticket, or else its id. Its line is added to a name that is shared, and stands in for none."""
    rows, lines = np.unique(batch, return_index=True)[1].tolist(), history.lines
    columns = [labels for labels in (history.mixes.labels.batch, history.ids) if labels is not None]
    names = [next((labels[row] for labels in columns if labels[row] is not None), None) for row in rows]
    uses = Counter(names)

    def known_by(name: Label | None, row: int) -> Label:
        if name is None:
            return f"line {lines[row]}" if lines else f"plant_tests.{row}"
        return f"{name} (line {lines[row]})" if lines and uses[name] > 1 else name

    return list(map(known_by, names, rows))
