"""Predict: the one way from mixes as they were sent to results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from sys import getsizeof
from typing import Any, overload

import numpy as np

from mixstrength.concrete.arrays import Ints
from mixstrength.concrete.faults import errors_by_row
from mixstrength.concrete.fields import CEMENT_TYPE
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.operations.conditioned import SUSPECT_TEST, ConditionedModel
from mixstrength.schemas.results import Prediction, RefusedRow
from mixstrength.strength.predictor import Estimates
from mixstrength.strength.scatter import INTERVAL_LEVEL

Answer = dict[str, Any]  # in the shape of `Prediction`, or of `RefusedRow`

_CHUNK_ROWS = 1024


class Predictions(Sequence[Prediction | RefusedRow]):
    """A result for each mix, in order. It holds columns, and makes a row's object when that row is read.

    `estimates` line up with `checked.mixes`, the rows that were not refused.
    """

    def __init__(self, model: ConditionedModel, unchecked: UncheckedMixes) -> None:
        self.model, self.ids = model, unchecked.ids
        self.checked = model.check(unchecked)
        self.estimates = model.estimate(self.checked.mixes)

    def __len__(self) -> int:
        return len(self.checked.valid)

    @overload
    def __getitem__(self, index: int) -> Prediction | RefusedRow: ...
    @overload
    def __getitem__(self, index: slice) -> list[Prediction | RefusedRow]: ...
    def __getitem__(self, index: int | slice) -> Prediction | RefusedRow | list[Prediction | RefusedRow]:
        rows = range(len(self))[index]
        if isinstance(rows, int):
            return self[rows : rows + 1][0]
        if rows.step != 1:
            return [self[row] for row in rows]
        answered = self.answers(rows.start, rows.stop) if rows else []
        return [(RefusedRow if "errors" in answer else Prediction).model_validate(answer) for answer in answered]

    def __iter__(self) -> Iterator[Prediction | RefusedRow]:
        for start in range(0, len(self), _CHUNK_ROWS):
            yield from self[start : start + _CHUNK_ROWS]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Predictions) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Predictions: {len(self):,} mixes, {self.refused_count:,} refused>"

    @property
    def refused_count(self) -> int:
        return len(self) - len(self.checked.mixes)

    @property
    def warning_counts(self) -> Counter[str]:
        """How many warnings of each code the results have."""
        counts = Counter({warning["code"]: len(self.checked.mixes) for warning in self.model.warnings})
        for rule, broken in zip(self.model.predictor.rules.rules, self.estimates.broken, strict=True):
            counts[rule.code] += int(np.count_nonzero(broken))
        counts[SUSPECT_TEST] = int(np.count_nonzero(self.suspect_tests >= 0))
        return +counts

    @cached_property
    def suspect_tests(self) -> Ints:
        """For each mix that was not refused, the suspect test that bears on it, or −1."""
        return self.model.suspect_of(self.checked.mixes)

    @property
    def held_bytes(self) -> int:
        """About as much memory as this keeps in use."""
        tested = self.model.history.mixes.values.nbytes if self.model.history else 0
        faults = sum(fault.rows.nbytes * (1 + len(fault.numbers)) for fault in self.checked.faults)
        ids = sum(map(getsizeof, self.ids)) if self.ids else 0
        return 2 * tested + self.checked.mixes.values.nbytes * 4 // 3 + faults + ids

    def answers(self, start: int, stop: int) -> list[Answer]:
        """The rows from `start` to before `stop`, in the shape of `Prediction` or of `RefusedRow`."""
        mixes, estimates, stop = self.checked.mixes, self.estimates, min(stop, len(self))
        if stop - start < len(self):
            places = np.arange(*self._answered_before[[start, stop]])
            mixes, estimates = mixes.take(places), estimates.take(places)
        answered = answers(self.model, mixes, estimates)
        if errors := errors_by_row(self.checked.faults, start, stop):
            good = iter(answered)
            answered = [{"errors": errors[row]} if row in errors else next(good) for row in range(start, stop)]
        for answer, label in zip(answered, self.ids[start:stop] if self.ids else (), strict=False):
            if label is not None:
                answer["id"] = label
        return answered

    @cached_property
    def _answered_before(self) -> Ints:
        return np.append(0, self.checked.valid.cumsum())


def answers(model: ConditionedModel, mixes: Mixes, estimates: Estimates) -> list[Answer]:
    """One answer for each of `mixes`, whose `estimates` these are."""
    rules, specimen, tag = model.predictor.rules, model.specimen, tag_of(model)
    warnings = rules.warnings(mixes, estimates.broken)
    if model.plant:
        for row in np.flatnonzero((suspects := model.suspect_of(mixes)) >= 0).tolist():
            warnings[row].append(model.suspect_warning(int(suspects[row])))
    if model.warnings:
        for own in warnings:
            own += model.warnings
    answered = [
        {
            "strength_mpa": median,
            "specimen": specimen,
            "interval": {"level": INTERVAL_LEVEL, "lower_mpa": lower, "upper_mpa": upper},
            "in_range": inside,
            "warnings": own,
            "model": tag,
        }
        for median, lower, upper, inside, own in zip(
            *estimates.strengths_mpa.tolist(), rules.in_range(estimates.broken).tolist(), warnings, strict=True
        )
    ]
    if len(rows := model.predictor.cement_type_unused(mixes).nonzero()[0]):
        without_cement = tag_of(model, CEMENT_TYPE)
        for row in rows.tolist():
            answered[row]["model"] = without_cement
    if model.explain:
        for answer, (law_mpa, learner, plant) in zip(answered, estimates.parts.T.tolist(), strict=True):
            answer["explanation"] = {"law_mpa": law_mpa, "learner_factor": learner, "plant_factor": plant}
    return answered


def tag_of(model: ConditionedModel, *also_unused: str) -> dict[str, Any]:
    """The `model` member of an answer, with the inputs that had no effect on it."""
    return {**model.tag, "unused_inputs": list(dict.fromkeys([*model.predictor.unused_inputs, *also_unused]))}
