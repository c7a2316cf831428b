"""Laboratories do not scatter evenly about the median, and each end of the interval must follow its own side."""

import numpy as np
import pytest

import mixstrength
from tests.support import mix_of
from tests.training.generated_results import generated_results

QUICK = ("--folds", 2, "--population", 3, "--iterations", 1)


@pytest.mark.parametrize("long_side", [-1, 1])
def test_the_interval_is_longer_on_the_side_where_laboratories_stray(train, tmp_path, long_side):
    table, studies = generated_results(900), np.arange(900) % 300
    levels = long_side * np.random.default_rng(1).exponential(0.2, 300)
    table = table.assign(study=[f"lab {n}" for n in studies], strength_mpa=table.strength_mpa * np.exp(levels[studies]))
    table.to_csv(tmp_path / "results.csv", index=False)
    train("fit", "rha", "--data", tmp_path / "results.csv", "--out", tmp_path / "out", *QUICK)
    model = mixstrength.load("rha", models=tmp_path / "out")

    mixes = table.drop(columns=["study", "strength_mpa"]).to_dict("records")
    answers = model.predict_batch(mixes)
    median, lower, upper = np.array([(a.strength_mpa, a.interval.lower_mpa, a.interval.upper_mpa) for a in answers]).T
    below, above = np.log(median / lower).mean(), np.log(upper / median).mean()
    assert (above / below) ** long_side > 1.5
    assert (table.strength_mpa < lower).mean() == pytest.approx(0.05, abs=0.035)
    assert (table.strength_mpa > upper).mean() == pytest.approx(0.05, abs=0.035)


def test_a_checks_probability_has_the_same_skew_as_the_interval(model):
    """Without tests, nearly all the doubt is about the mean, so it passes each end about as often as a result does."""
    mix = mix_of(model)
    interval = model.predict(mix).interval
    assert model.check(mix, target_mean_mpa=interval.lower_mpa).probability == pytest.approx(0.952, abs=0.005)
    assert model.check(mix, target_mean_mpa=interval.upper_mpa).probability == pytest.approx(0.048, abs=0.005)
