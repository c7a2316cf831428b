"""Predict: the one way from mixes as they were sent to results."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from mixstrength.concrete.arrays import Ints
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.schemas.results import Prediction, RefusedRow
from mixstrength.strength.predictor import Estimates
from mixstrength.strength.scatter import LEVEL

Answer = dict[str, Any]  # in the shape of `Prediction`

_CHUNK_ROWS = 1024


class Predictions(Sequence[Prediction | RefusedRow]):
    """A result for each mix, in order. It holds columns, and makes a row's object when that row is read.

    `estimates` line up with `checked.mixes`, the rows that were not refused.
    """

    def __init__(self, model: ConditionedModel, given: UncheckedMixes) -> None:
        self.model, self.ids = model, given.ids
        self.checked = model.check(given)
        self.estimates = model.estimate(self.checked.mixes)

    def __len__(self) -> int:
        return len(self.checked.valid)

    @overload
    def __getitem__(self, index: int) -> Prediction | RefusedRow: ...
    @overload
    def __getitem__(self, index: slice) -> list[Prediction | RefusedRow]: ...
    def __getitem__(self, index: int | slice) -> Prediction | RefusedRow | list[Prediction | RefusedRow]:
        rows = range(len(self))[index]
        return list(self._results(rows)) if isinstance(rows, range) else next(self._results([rows]))

    def __iter__(self) -> Iterator[Prediction | RefusedRow]:
        for start in range(0, len(self), _CHUNK_ROWS):
            yield from self[start : start + _CHUNK_ROWS]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Predictions) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Predictions: {len(self):,} mixes, {len(self) - len(self.checked.mixes):,} refused>"

    def answers(self, rows: Sequence[int] | None = None) -> list[Answer | InvalidInputError]:
        """These rows, or all, as plain dicts. A refused row is its error."""
        mixes, estimates, valid = self.checked.mixes, self.estimates, self.checked.valid
        if rows is not None:
            places = self._places[rows][valid[rows]]
            mixes, estimates = mixes.take(places), estimates.take(places)
        rows = range(len(self)) if rows is None else rows
        answered = iter(answers(self.model, mixes, estimates))
        found: list[Answer | InvalidInputError] = []
        for row in rows:
            if self.checked.faults and not valid[row]:
                found.append(InvalidInputError(self.checked.errors[row]))
            else:
                found.append(answer := next(answered))
                if self.ids and self.ids[row] is not None:
                    answer["id"] = self.ids[row]
        return found

    @cached_property
    def _places(self) -> Ints:
        return np.cumsum(self.checked.valid) - 1

    def _results(self, rows: Sequence[int]) -> Iterator[Prediction | RefusedRow]:
        for row, answer in zip(rows, self.answers(rows), strict=True):
            if isinstance(answer, dict):
                yield Prediction.model_validate(answer)
            else:
                yield RefusedRow(errors=answer.errors, id=self.ids[row] if self.ids else None)


def answers(model: ConditionedModel, mixes: Mixes, estimates: Estimates) -> list[Answer]:
    """One answer for each of `mixes`, whose `estimates` these are."""
    rules, specimen, tag = model.predictor.rules, model.specimen, model.tag
    warnings = rules.warnings(mixes, estimates.broken)
    if model.warnings:
        for found in warnings:
            found += model.warnings
    answered = [
        {
            "strength_mpa": median,
            "specimen": specimen,
            "interval": {"level": LEVEL, "lower_mpa": lower, "upper_mpa": upper},
            "in_range": inside,
            "warnings": found,
            "model": tag,
        }
        for median, lower, upper, inside, found in zip(
            *estimates.strengths_mpa.tolist(), rules.in_range(estimates.broken).tolist(), warnings, strict=True
        )
    ]
    if model.explain:
        for answer, (law_mpa, learner, plant) in zip(answered, estimates.parts.T.tolist(), strict=True):
            answer["explanation"] = {"law_mpa": law_mpa, "learner_factor": learner, "plant_factor": plant}
    return answered
