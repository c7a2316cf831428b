"""Report what a plant's tests say."""

from typing import Any, TypeVar

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, AIR, REPLACEMENT, TEMPERATURE, WATER_BINDER
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import distinct
from mixstrength.errors import InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.schemas.calibration import Calibration, MixReview, TestReview
from mixstrength.schemas.history import History
from mixstrength.schemas.requests import Request
from mixstrength.schemas.results import MixWarning
from mixstrength.strength.plant.observations import first_of_each

_Review = TypeVar("_Review", MixReview, TestReview)

# Each held-out score repeats the whole conditioning, so a long history is scored on fewer, larger folds.
_MOST_CELLS_ONE_BY_ONE, _MOST_TESTS_ONE_BY_ONE = 150, 500
_FOLDS, _CELLS_TO_REFIT = 10, 4000


def calibrate(model: ConditionedModel, request: Request) -> Calibration:
    history, plant = model.history, model.predictor.plant
    if not history or not plant:
        raise InvalidInputError.at("plant_tests", "is required, with at least one test, or else plant", "required")
    mixes, mix_id = history.mixes, history.mixes.mix_ids()
    cell = distinct(np.array([mix_id, mixes.column(AGE), mixes.column(TEMPERATURE)]))
    first = first_of_each(cell)
    calibrated = model.estimate(mixes.take(first))
    calibrated_mpa = calibrated.strengths_mpa[0][cell]
    uncalibrated_mpa = model.untested.estimate(mixes.take(first), model.specimen).strengths_mpa[0][cell]
    # One mistyped result would swamp both errors, and hide what the tests are worth.
    trusted = ~plant.suspect if not plant.suspect.all() else plant.suspect
    from_others_mpa = _from_other_mixes(model, history, mix_id, cell)
    scored = trusted & ~np.isnan(from_others_mpa)

    def rmse_mpa(predicted_mpa: Floats, rows: Bools) -> float:
        return round(float(np.sqrt(np.mean((predicted_mpa - history.strength_mpa)[rows] ** 2))), 2)

    described = {name: mixes.column(name).round(4) for name in (AGE, WATER_BINDER, REPLACEMENT, TEMPERATURE, AIR)}
    of_cells = model.predictor.rules.warnings(mixes.take(first), calibrated.broken)
    warnings = [[MixWarning(**each) for each in found] for found in of_cells]
    shares = [
        {each.percent_field: percent for each, percent in zip(ADDITIONS, percents, strict=True) if percent}
        for percents in mixes.addition_percents[:, first].T.round(4).tolist()
    ]
    tests = {
        "index": range(len(history)),
        "id": history.ids,
        "line": history.lines,
        "cast_on": None if history.cast_on is None else [day and day.isoformat() for day in history.cast_on.tolist()],
        "strength_mpa": history.strength_mpa,
        "uncalibrated_mpa": uncalibrated_mpa,
        "calibrated_mpa": calibrated_mpa,
        "suspect": plant.suspect,
        "addition_percents": [shares[number] for number in cell.tolist()],
        "warnings": [warnings[number] for number in cell.tolist()],
    }
    described_cells = described | {"calibrated_mpa": calibrated_mpa}
    return Calibration(
        specimen=model.specimen,
        test_count=len(history),
        mix_count=int(mix_id.max()) + 1,
        bias_percent=round(100 * float(np.expm1(np.mean(np.log(calibrated_mpa / uncalibrated_mpa)))), 1),
        scatter_percent=round(100 * plant.process.standard_result_sd, 1),
        rmse_without_tests_mpa=rmse_mpa(uncalibrated_mpa, scored if scored.any() else trusted),
        rmse_with_tests_mpa=rmse_mpa(from_others_mpa, scored) if scored.any() else None,
        suspect_tests=model.suspects.tolist(),
        suspects=[
            {"index": row, "strength_mpa": history.strength_mpa[row], "expected_mpa": calibrated_mpa[row]}
            | history.names_of(row)
            for row in model.suspects.tolist()
        ],
        shifts=[
            {"began_on": str(np.datetime64(int(step.day), "D")), "change_percent": round(100 * step.change, 1)}
            for step in plant.steps
        ],
        mixes=_mix_reviews(history, np.flatnonzero(~plant.suspect), cell, described_cells),
        tests=_reviews(TestReview, tests | described),
        model=model.tag,
    )


def _from_other_mixes(model: ConditionedModel, history: History, mix_id: Ints, cell: Ints) -> Floats:
    """Each result as predicted by a plant that never saw its mix, in its scales or anywhere else. NaN if not scored."""
    mix_count, cells = int(mix_id.max()) + 1, int(cell.max()) + 1
    one_by_one = cells <= _MOST_CELLS_ONE_BY_ONE and len(history) <= _MOST_TESTS_ONE_BY_ONE
    folds = mix_count if one_by_one else min(mix_count, _FOLDS)
    scored_folds = folds if one_by_one else min(folds, max(1, _CELLS_TO_REFIT // cells))
    fold_of, day = np.random.default_rng(0).permutation(mix_count)[mix_id] % folds, history.day_numbers
    predicted_mpa = np.full(len(history), np.nan)
    for fold in range(scored_folds if mix_count > 1 else 0):
        held, kept = np.flatnonzero(fold_of == fold), fold_of != fold
        others = model.untested.at_plant(
            history.mixes.take(kept), history.strength_mpa[kept], model.specimen, None if day is None else day[kept]
        )
        _, first, of_held = np.unique(cell[held], return_index=True, return_inverse=True)
        estimates = others.estimate(history.mixes.take(held[first]), model.specimen)
        predicted_mpa[held] = estimates.strengths_mpa[0][of_held]
        if day is not None and others.plant:  # an old result is judged at the level of its time
            for step in others.plant.steps:
                predicted_mpa[held[day[held] < step.day]] /= 1 + step.change
    return predicted_mpa


def _mix_reviews(history: History, rows: Ints, cell: Ints, described: dict[str, Floats]) -> list[MixReview]:
    _, first, number, count = np.unique(cell[rows], return_index=True, return_inverse=True, return_counts=True)
    mean_mpa = np.bincount(number, history.strength_mpa[rows]) / count
    squares = np.bincount(number, (history.strength_mpa[rows] - mean_mpa[number]) ** 2)
    deviations_mpa = np.sqrt(squares / np.maximum(count - 1, 1)).round(2).tolist()
    first = rows[first]
    columns = {name: values[first] for name, values in described.items()} | {
        "id": history.ids and [history.ids[row] for row in first.tolist()],
        "first_test": first,
        "count": count,
        "mean_mpa": mean_mpa.round(2),
        "standard_deviation_mpa": [each if n > 1 else None for each, n in zip(deviations_mpa, count, strict=True)],
    }
    return sorted(_reviews(MixReview, columns), key=lambda review: review.first_test)


def _reviews(kind: type[_Review], columns: dict[str, Any]) -> list[_Review]:
    """Made one by one, so that a long history neither holds the interpreter nor stands twice in memory."""
    lists = {
        name: values.tolist() if isinstance(values, np.ndarray) else values
        for name, values in columns.items()
        if values is not None
    }
    # Validation would copy for each row what all can share, which more than doubles a long history's memory.
    reviews, names = [], set(kind.model_fields)
    for row in zip(*lists.values(), strict=True):
        checkpoint()
        reviews.append(kind.model_construct(names, **dict(zip(lists, row, strict=True))))
    return reviews
