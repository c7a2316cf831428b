"""Read a request's plant tests, and report what they say."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.families import AGE, WATER_BINDER, Specimen
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.requests import parse
from mixstrength.schemas.results import Calibration, TestReview
from mixstrength.strength.plant import SUSPECT_Z, Update
from mixstrength.strength.predictor import Context, Predictor

_CREDIBLE_RATIO = 5.0  # no study lies this far from the curve


@dataclass(frozen=True)
class _Tests:
    mixes: Mixes
    strength_mpa: Floats
    ln_uncalibrated: Floats
    update: Update
    specimen: Specimen

    @classmethod
    def of(cls, predictor: Predictor, request: Mapping[str, Any]) -> "_Tests":
        tests, specimen = request["plant_tests"], request["specimen"]
        mixes = predictor.mixes(tests, "plant_tests.{}")
        strength_mpa = np.array([test["strength_mpa"] for test in tests])
        ln_uncalibrated = predictor.estimate(mixes, predictor.unknown_plant(specimen)).ln_median
        # Results that are all wrong agree with each other, so no outlier rule would catch them.
        ratios = strength_mpa / np.exp(ln_uncalibrated)
        if max((ratios > _CREDIBLE_RATIO).sum(), (ratios < 1 / _CREDIBLE_RATIO).sum()) > max(1, len(ratios) / 2):
            raise InvalidInputError.at(
                "plant_tests",
                f"most results are about {np.median(ratios):.2g} times what such mixes give: "
                "check that strength_mpa is in MPa, and the ages",
            )
        return cls(mixes, strength_mpa, ln_uncalibrated, predictor.update(mixes, strength_mpa, specimen), specimen)

    def context(self) -> Context:
        suspects = np.flatnonzero(self.update.suspect).tolist()
        trusted = self.mixes.take(~self.update.suspect)
        if not suspects:
            return Context(self.update.plant, self.specimen, None, trusted)
        first = suspects[0]
        expected, margin = np.log(self.strength_mpa) - self.update.miss, SUSPECT_Z * self.update.tolerance
        others = f", as are {len(suspects) - 1} more" if len(suspects) > 1 else ""
        warning = {
            "code": "suspect_plant_test",
            "field": f"plant_tests.{first}.strength_mpa",
            "value": float(self.strength_mpa[first]),
            "min": round(float(np.exp(expected[first] - margin[first])), 2),
            "max": round(float(np.exp(expected[first] + margin[first])), 2),
            "message": f"the plant test of {self.strength_mpa[first]:g} MPa is far from what the model and the other "
            f"tests give{others}; such results count for little, so check them",
        }
        return Context(self.update.plant, self.specimen, warning, trusted)


def context_of(predictor: Predictor, request: Mapping[str, Any]) -> Context:
    """The context of a parsed request: its specimen, and its plant where it has tests."""
    if request.get("plant_tests"):
        return _Tests.of(predictor, request).context()
    return predictor.unknown_plant(request.get("specimen", "cylinder"))


def calibrate(predictor: Predictor, body: object) -> Calibration:
    tests = _Tests.of(predictor, parse(predictor.family, "calibrate", body))
    mixes, update = tests.mixes, tests.update
    calibrated = predictor.estimate(mixes, tests.context())
    from_other_mixes = np.log(tests.strength_mpa) - update.leave_mix_out()
    mix_count = int(mixes.mix_ids().max()) + 1
    # One mistyped result would swamp both errors, and hide what the tests are worth.
    trusted = ~update.suspect if not update.suspect.all() else update.suspect

    def rmse_mpa(ln_predicted: Floats) -> float:
        return round(float(np.sqrt(np.mean((np.exp(ln_predicted) - tests.strength_mpa)[trusted] ** 2))), 2)

    columns = {
        "strength_mpa": tests.strength_mpa.tolist(),
        "uncalibrated_mpa": np.exp(tests.ln_uncalibrated).round(2).tolist(),
        "calibrated_mpa": calibrated.strengths_mpa[0].tolist(),
        "suspect": update.suspect.tolist(),
        "warnings": predictor.rules.warnings(mixes, calibrated.broken),
    } | {name: mixes.column(name).round(4).tolist() for name in (AGE, WATER_BINDER, "replacement_percent")}
    return Calibration(
        specimen=tests.specimen,
        test_count=len(mixes),
        mix_count=mix_count,
        bias_percent=round(100 * float(np.expm1(np.mean(calibrated.ln_median - tests.ln_uncalibrated))), 1),
        rmse_without_tests_mpa=rmse_mpa(tests.ln_uncalibrated),
        rmse_with_tests_mpa=rmse_mpa(from_other_mixes) if mix_count > 1 else None,
        suspect_tests=np.flatnonzero(update.suspect).tolist(),
        tests=[
            TestReview(index=index, **dict(zip(columns, row, strict=True)))
            for index, row in enumerate(zip(*columns.values(), strict=True))
        ],
        model=predictor.tag,
    )
