"""The scoring of plant tests, on generated studies."""

from dataclasses import replace

import numpy as np
import pytest
from mixstrength.training.data import load
from mixstrength.training.evaluation.plant_baselines import abrams, one_offset
from mixstrength.training.evaluation.plant_report import sections_of
from mixstrength.training.evaluation.plant_trials import OURS, PLANNED, Trial, play
from mixstrength.training.evaluation.scores import Scores

from tests.training.generated_results import generated_results

# Misses of 3 and 4 in one study, and of 12 in another. The first result is under its interval, and the last over it.
SCORES = Scores(np.array([7, 7, 2]), np.array([30.0, 44, 62]), np.array([[33.0, 40, 50], [31, 35, 45], [36, 45, 55]]))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Thirteen mixes at 7 and 28 days."""
    path, at_28_days = tmp_path_factory.mktemp("study") / "results.csv", generated_results(40)
    at_7_days = at_28_days.assign(age_days=7, strength_mpa=at_28_days["strength_mpa"] * 0.7)
    path.write_text(at_28_days.to_csv(index=False) + at_7_days.to_csv(index=False, header=False))
    dataset = load("ggbfs", path, specimen="cylinder")
    dataset = dataset.take(np.flatnonzero(dataset.mix_id < 13))
    return replace(dataset, study=np.zeros(len(dataset), int), pooled=np.zeros(len(dataset), bool))


def test_errors_and_coverage_are_those_worked_by_hand():
    assert SCORES.rmse_mpa(by_group=False) == pytest.approx([np.sqrt((9 + 16 + 144) / 3)])
    assert SCORES.rmse_mpa(by_group=True) == pytest.approx([(np.sqrt(12.5) + 12) / 2])
    assert SCORES.tails() == pytest.approx((1 / 3, 1 / 3))
    assert SCORES.tails(by_group=True) == pytest.approx((1 / 4, 1 / 2))
    assert (SCORES.coverage_text(), SCORES.coverage_text(by_group=True)) == ("33.3", "25.0")


def test_the_bootstrap_draws_whole_studies():
    drawn = np.unique(SCORES.rmse_mpa(by_group=True, resampled=True).round(6))
    assert drawn == pytest.approx([np.sqrt(12.5), (np.sqrt(12.5) + 12) / 2, 12])


def test_no_scored_result_has_a_say_in_its_own_prediction(ggbfs, study):
    def trials(dataset):
        return play(dataset, ggbfs.predictor, np.arange(len(dataset)), seed=0, baselines=False)

    before = trials(study)
    changed = (study.mix_id == study.mix_id[next(each for each in before if each.kind == "seven days").rows[0]]) & (
        study.mixes.column("age_days") == 28
    )
    after = trials(replace(study, strength_mpa=study.strength_mpa * np.where(changed, 1.2, 1)))
    scored, moved = set(), set()
    for one, other in zip(before, after, strict=True):
        same = all(np.array_equal(one.predicted_mpa[way], other.predicted_mpa[way]) for way in one.predicted_mpa)
        if changed[one.rows].any():
            assert same
            scored.add(one.kind)
        elif not same:
            moved.add(one.kind)
    assert scored == {"random", "plan", "seven days"}
    assert "random" in moved


def test_the_report_gives_each_methods_error_on_the_mixes_that_no_count_tested(study):
    rank = study.mix_id
    rows = np.flatnonzero(rank >= 3)
    measured_mpa, never_tested = study.strength_mpa[rows], rank[rows] >= PLANNED
    ours = measured_mpa + np.where(never_tested, 2, 50) + np.array([[0], [-3], [3]])
    trial = Trial("random", 3, 13, rows, rank[rows], {OURS: ours, "Abrams": measured_mpa[None] - 4})
    (line,) = (line for line in list(sections_of(study, [trial]))[-1].splitlines() if "every age" in line)
    cells = [cell.strip() for cell in line.strip("|").split("|")]
    assert cells == ["All, every age", "3", "1", "2.0 (2.0)", "", "4.0 (4.0)", "", "100.0"]


def test_each_baseline_is_exact_on_a_plant_of_its_own_form(ggbfs, study):
    mixes, tested = study.mixes, np.flatnonzero(study.mix_id < 5)
    by_curve = 1.2 * np.exp(ggbfs.predictor.parameters.curve.read(mixes).ln_strength)
    by_abrams = 90 * np.exp(-2 * mixes.column("water_binder_ratio")) * mixes.column("age_days") ** 0.2
    for baseline, true_mpa in ((one_offset, by_curve), (abrams, by_abrams)):
        tests = replace(study, strength_mpa=true_mpa).take(tested)
        assert baseline(ggbfs.predictor, tests, mixes) == pytest.approx(true_mpa)
