"""Report what a plant's tests say."""

from typing import Any, TypeVar

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    REPLACEMENT,
    STANDARD_AGE_DAYS,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
    WATER_BINDER,
)
from mixstrength.concrete.labels import Labels, iso_dates
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.errors import InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.schemas.calibration import Calibration, MixReview, Shift, Suspect, TestReview
from mixstrength.schemas.history import History
from mixstrength.schemas.requests import Request
from mixstrength.schemas.results import MixWarning
from mixstrength.strength.plant.grouping import first_of_each, groups, means, sums
from mixstrength.strength.plant.process import Plant

_Review = TypeVar("_Review", MixReview, TestReview)

# Each held-out score repeats the whole conditioning, so a long history is scored on fewer, larger folds.
_MOST_GROUPS_ONE_BY_ONE, _MOST_TESTS_ONE_BY_ONE = 40, 150
_FOLDS, _GROUPS_TO_REFIT, _TESTS_TO_REFIT = 5, 1000, 50_000
_AGES_PER_DOUBLING, _SAME_CURING_C = 4, 6.0  # so 26 to 30 days are one age, and 17 to 23 °C one curing


def calibrate(model: ConditionedModel, request: Request) -> Calibration:
    history, plant = model.history, model.plant
    if not history or not plant:
        raise InvalidInputError.at("plant_tests", "is required, with at least one test, or else plant", "required")
    mixes, labels = history.mixes, history.mixes.labels
    age, curing = mixes.column(AGE) / STANDARD_AGE_DAYS, mixes.column(TEMPERATURE) - STANDARD_TEMPERATURE_C
    group = groups(plant.design, (_AGES_PER_DOUBLING * np.log2(age)).round(), (curing / _SAME_CURING_C).round())

    # Tests that agree in everything that a prediction reads are predicted once.
    alike = groups(plant.design, mixes.mix_ids(), age, curing)
    distinct = mixes.labelled(Labels(mix_code=labels.mix_code)).take(first_of_each(alike))
    calibrated = model.estimate(distinct)
    calibrated_mpa = calibrated.strengths_mpa[0][alike]
    uncalibrated_mpa = model.untested.estimate(distinct, model.specimen).strengths_mpa[0][alike]
    from_others_mpa = _from_other_designs(model, history, plant.design, int(group.max()) + 1)
    # One mistyped result would swamp both errors, and hide what the tests are worth.
    sound = ~plant.suspect | plant.suspect.all()
    scored = sound & ~np.isnan(from_others_mpa)
    rmse_without, r_squared_without = _scores(history, uncalibrated_mpa, scored if scored.any() else sound)
    rmse_with, r_squared_with = _scores(history, from_others_mpa, scored) if scored.any() else (None, None)

    described = {name: mixes.column(name).round(4) for name in (AGE, WATER_BINDER, REPLACEMENT, TEMPERATURE)}
    described |= {"uncalibrated_mpa": uncalibrated_mpa, "calibrated_mpa": calibrated_mpa}
    warnings = [
        [MixWarning(**each) for each in own] for own in model.predictor.rules.warnings(distinct, calibrated.broken)
    ]
    shares = [
        {each.percent_field: percent for each, percent in zip(ADDITIONS, percents, strict=True) if percent}
        for percents in distinct.addition_percents.T.round(4).tolist()
    ]
    tests = {
        "index": range(len(history)),
        "id": history.ids,
        "line": history.lines,
        "batch": labels.batch,
        "mix_code": labels.mix_code,
        "cast_on": None if history.cast_on is None else iso_dates(history.cast_on),
        "strength_mpa": history.strength_mpa,
        "suspect": plant.suspect,
        AIR: mixes.column(AIR).round(4),
        "addition_percents": [shares[number] for number in alike.tolist()],
        "warnings": [warnings[number] for number in alike.tolist()],
    }
    return Calibration(
        specimen=model.specimen,
        test_count=len(history),
        mix_count=int(plant.design.max()) + 1,
        batch_count=int(plant.batch.max()) + 1,
        bias_percent=round(100 * float(np.expm1(np.mean(np.log(calibrated_mpa / uncalibrated_mpa)))), 1),
        scatter_percent=round(100 * plant.scatter, 1),
        rmse_without_tests_mpa=rmse_without,
        rmse_with_tests_mpa=rmse_with,
        r_squared_without_tests=r_squared_without,
        r_squared_with_tests=r_squared_with,
        suspect_tests=model.suspects.tolist(),
        suspects=suspects_of(model),
        shifts=shifts_of(model),
        mixes=_mix_reviews(history, plant, group, described),
        tests=_reviews(TestReview, tests | described),
        model=model.tag,
    )


def suspects_of(model: ConditionedModel) -> list[Suspect]:
    if not (history := model.history) or not model.plant:
        return []
    return [
        Suspect(
            index=row,
            **history.names_of(row),
            **history.mixes.labels.of_row(row),
            age_days=history.mixes.column(AGE)[row],
            strength_mpa=history.strength_mpa[row],
            expected_mpa=round(history.strength_mpa[row] / np.exp(model.plant.miss[row]), 2),
        )
        for row in model.suspects.tolist()
    ]


def shifts_of(model: ConditionedModel) -> list[Shift]:
    return [
        Shift(began_on=str(np.datetime64(int(shift.day), "D")), change_percent=round(100 * shift.change, 1))
        for shift in (model.plant.shifts if model.plant else ())
    ]


def _scores(history: History, predicted_mpa: Floats, rows: Bools) -> tuple[float, float | None]:
    """The RMSE in MPa, and R² = 1 − (mean squared error) / (variance of the results)."""
    measured_mpa = history.strength_mpa[rows]
    squared_error = float(np.mean((predicted_mpa[rows] - measured_mpa) ** 2))
    r_squared = round(1 - squared_error / float(measured_mpa.var()), 3) if np.ptp(measured_mpa) else None
    return round(squared_error**0.5, 2), r_squared


def _from_other_designs(model: ConditionedModel, history: History, design: Ints, group_count: int) -> Floats:
    """Each result as predicted for its day by a plant that never saw its design, in any way. NaN if not scored."""
    designs, predicted_mpa = int(design.max()) + 1, np.full(len(history), np.nan)
    folds = scored_folds = designs
    if group_count > _MOST_GROUPS_ONE_BY_ONE or len(history) > _MOST_TESTS_ONE_BY_ONE:
        folds = min(designs, _FOLDS)
        scored_folds = max(1, min(folds, _GROUPS_TO_REFIT // group_count, _TESTS_TO_REFIT // len(history)))
    shuffled = np.random.default_rng(0).permutation(designs)[design]
    fold_of = shuffled % folds
    for fold in range(scored_folds if designs > 1 else 0):
        held, kept = fold_of == fold, np.flatnonzero(fold_of != fold)
        if len(kept) > _TESTS_TO_REFIT:  # a second plant of that size would double the memory, so take some designs
            kept = np.sort(kept[shuffled[kept].argsort(kind="stable")[: _TESTS_TO_REFIT // 4]])
        ids = history.ids and [history.ids[row] for row in kept.tolist()]
        lines = history.lines and [history.lines[row] for row in kept.tolist()]
        others = model.untested.at_plant(
            history.mixes.take(kept), history.strength_mpa[kept], model.specimen, ids, lines
        )
        unseen = history.mixes.labelled(Labels(cast_on=history.cast_on)).take(held)
        predicted_mpa[held] = others.estimate(unseen, model.specimen).strengths_mpa[0]
    return predicted_mpa


def _mix_reviews(history: History, plant: Plant, group: Ints, described: dict[str, Floats]) -> list[MixReview]:
    """By design, in the order of their first tests, and then by age."""
    if not len(rows := np.flatnonzero(~plant.suspect)):
        return []
    group, codes = groups(group[rows]), history.mixes.labels.mix_code
    first, count, mean_mpa = rows[first_of_each(group)], np.bincount(group), means(group, history.strength_mpa[rows])
    squares = sums(group, (history.strength_mpa[rows] - mean_mpa[group]) ** 2)
    deviations_mpa = np.sqrt(squares / np.maximum(count - 1, 1)).round(2).tolist()
    columns = {
        name: means(group, each[rows]).round(2 if name.endswith("_mpa") else 4) for name, each in described.items()
    }
    reviews = _reviews(
        MixReview,
        columns
        | {
            "id": history.ids and [history.ids[row] for row in first.tolist()],
            "mix_code": None if codes is None else codes[first],
            "design": groups(first_of_each(plant.design))[plant.design[first]],
            "first_test": first,
            "count": count,
            "mean_mpa": mean_mpa.round(2),
            "standard_deviation_mpa": [each if n > 1 else None for each, n in zip(deviations_mpa, count, strict=True)],
        },
    )
    return sorted(reviews, key=lambda review: (review.design, review.age_days))


def _reviews(kind: type[_Review], columns: dict[str, Any]) -> list[_Review]:
    """Made one by one, so that a long history neither holds the interpreter nor stands twice in memory."""
    lists = {name: _shared(values) for name, values in columns.items() if values is not None}
    # Validation would copy for each row what all can share, which more than doubles a long history's memory.
    reviews, names = [], set(kind.model_fields)
    for row in zip(*lists.values(), strict=True):
        checkpoint()
        reviews.append(kind.model_construct(names, **dict(zip(lists, row, strict=True))))
    return reviews


def _shared(values: Any) -> Any:
    """An array's numbers as Python's own. Those that are equal are one object."""
    if not isinstance(values, np.ndarray) or values.dtype == object:
        return values
    distinct, place = np.unique(values, return_inverse=True)
    return distinct.astype(object)[place]
