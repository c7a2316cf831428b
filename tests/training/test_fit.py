import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from mixstrength.training.data import load
from mixstrength.training.folds import grouped_folds
from mixstrength.training.recipes import Plan, fit_parameters

import mixstrength
from tests.library.support import mix_of
from tests.library.test_physics import assert_physical
from tests.training.generated_results import generated_results

QUICK = ("--folds", 2, "--population", 5, "--iterations", 3)


@pytest.fixture
def fit(train, tmp_path):
    def run(family, table, *options):
        table.to_csv(tmp_path / "results.csv", index=False)
        train("fit", family, "--data", tmp_path / "results.csv", "--out", tmp_path / "out", *QUICK, *options)
        return mixstrength.load(family, models=tmp_path / "out")

    return run


@pytest.mark.parametrize(("learner", "most_mpa"), [("network", 6.5), ("booster", 6.0)])
def test_offline_it_trains_on_yeh_says_so_and_predicts_held_out_mixes(train, tmp_path, learner, most_mpa):
    effort = ("--population", 4, "--iterations", 1) if learner == "booster" else ()
    output = train("fit", "ggbfs", "--learner", learner, "--folds", 5, *effort, "--out", tmp_path)
    assert "Only Yeh's table" in output
    model = mixstrength.load("ggbfs", models=tmp_path)
    assert [source.name for source in model.info.sources] == ["Yeh"]
    assert (model.info.metrics.held_out, model.info.metrics.scope) == ("mixes", "all results")
    assert 3 < model.info.metrics.rmse_mpa < most_mpa
    assert "CC BY 4.0" in model.card
    assert_physical(model, mix_of(model, percent=40, superplasticizer_percent=1))
    # It has met one source only, so its interval must allow for another plant.
    interval = model.predict(mix_of(model)).interval
    assert interval.upper_mpa / interval.lower_mpa > 2


def test_rha_without_its_tables_says_what_to_do(train, tmp_path):
    assert "mixstrength-train download" in train("fit", "rha", "--out", tmp_path, exit_code=1)


@pytest.mark.parametrize("recipe", ["anchored", "published"])
@pytest.mark.parametrize("family", ["ggbfs", "rha"])
def test_the_same_seed_gives_the_same_model(fit, family, recipe):
    table = generated_results(60, addition=family)
    first, again, other = (fit(family, table, "--recipe", recipe, "--seed", seed).info.version for seed in (1, 1, 2))
    assert first == again != other


def test_a_known_temperature_effect_is_recovered(fit):
    def effect(temperature_c):  # unlike the maturity law: a gain up to 45 °C, and little loss from cold
        return np.exp(0.008 * (temperature_c - 20) - 0.00016 * (temperature_c - 20) ** 2)

    model = fit("ggbfs", generated_results(250, heat_effect=effect))
    standard = model.predict(mix_of(model)).strength_mpa
    for temperature_c in (5, 10, 35, 50, 65):
        answer = model.predict(mix_of(model, curing_temperature_c=temperature_c))
        assert answer.strength_mpa / standard == pytest.approx(effect(temperature_c), abs=0.03)
        assert answer.warnings == []
    assert_physical(model, mix_of(model, curing_temperature_c=50))


def test_a_users_model_has_its_own_ranges_and_a_textbook_rate_of_gain(fit):
    table = generated_results(80)
    model = fit("ggbfs", table)
    assert model.info.ranges.published == {}
    assert model.info.ranges.effective["water_kg_m3"].max == table["water_kg_m3"].max()
    mix = mix_of(model, percent=0, superplasticizer_percent=0.5)
    early, standard = model.predict(mix | {"age_days": 7}), model.predict(mix)
    assert standard.strength_mpa == pytest.approx(45, rel=0.04)
    assert standard.interval.upper_mpa / standard.interval.lower_mpa < 1.4
    assert [warning.field for warning in early.warnings] == ["age_days"]
    assert early.strength_mpa / standard.strength_mpa == pytest.approx(0.72, abs=0.08)


def test_a_table_of_cubes_answers_in_cubes(fit):
    model = fit("ggbfs", generated_results(60), "--specimen", "cube")
    assert model.predict(mix_of(model, percent=0), specimen="cube").strength_mpa == pytest.approx(45, rel=0.05)


def test_the_ggbfs_papers_own_headers(fit):
    table = generated_results(120, heat_effect=lambda temperature_c: 1 + 0 * temperature_c).drop(columns="age_days")
    table["water_binder_ratio"] *= 100
    table.columns = ["w/b", "GGBFS/B", "W", "FA", "CA", "SP", "CS", "T"]
    model = fit("ggbfs", table, "--recipe", "published")
    assert (model.info.algorithm, model.info.unused_inputs) == ("pso-bp-ann", ["age_days"])
    assert np.shape(model.predictor.parameters.curve.learner.hidden_weights) == (7, 15)
    assert model.predict(mix_of(model, percent=20, superplasticizer_percent=0.7)).strength_mpa == pytest.approx(
        41.5, rel=0.15
    )


def test_the_rha_papers_own_headers_and_another_optimiser(fit):
    made = generated_results(150, ages=(7, 28, 90), addition="rha")
    binder = made["water_kg_m3"] / made["water_binder_ratio"]
    ash = binder * made["rha_percent"] / 100
    columns = [made["water_kg_m3"], binder - ash, made["fine_aggregate_kg_m3"], made["coarse_aggregate_kg_m3"], ash]
    columns += [made["age_days"], binder * made["superplasticizer_percent"] / 100, made["strength_mpa"]]
    table = pd.DataFrame(dict(zip(["Water", "Cement", "FA", "CA", "RHA", "Age", "SP", "CS"], columns, strict=True)))
    model = fit("rha", table.round(1), "--recipe", "published", "--optimiser", "ngo")
    assert (model.info.algorithm, model.info.unused_inputs) == ("ngo-xgboost", [])
    assert model.predict(mix_of(model, percent=20)).strength_mpa == pytest.approx(41.5, rel=0.15)


def test_too_few_mixes_are_refused(train, tmp_path):
    generated_results(8).to_csv(tmp_path / "few.csv", index=False)
    assert "plant tests" in train("fit", "ggbfs", "--data", tmp_path / "few.csv", "--out", tmp_path, exit_code=1)


def test_the_spread_between_studies_is_recovered(tmp_path):
    generated_results(500, studies=40).to_csv(tmp_path / "labs.csv", index=False)
    parameters = fit_parameters(load("ggbfs", tmp_path / "labs.csv"), "law", Plan())
    assert parameters.scatter.level_sd == pytest.approx(0.2, abs=0.04)
    assert np.hypot(*parameters.plant_priors.own_sds[:2]) < 0.04


def test_folds_hold_each_group_out_whole_and_once():
    groups = np.random.default_rng(0).integers(23, size=200)
    folds = grouped_folds(groups, 10, seed=1)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(200))
    assert all(not set(groups[train]) & set(groups[held]) and len(train) + len(held) == 200 for train, held in folds)


def test_evaluate_shows_that_random_splits_flatter_and_that_tests_help(train, tmp_path):
    generated_results(260, studies=12, ages=(7, 28, 28, 28), addition="rha").to_csv(tmp_path / "labs.csv", index=False)
    output = train(
        "evaluate", "rha", "--data", tmp_path / "labs.csv", "--folds", 3, "--population", 3, "--iterations", 1
    )

    def figures(line):
        return [float(re.match(r"[\d.]+", cell.strip())[0]) for cell in line.split("|")[-4:-1]]

    lines = output[output.index("### With up to 5") :].splitlines()
    (constant, _, without), (constant_tested, _, tested) = (
        figures(next(line for line in lines if line.startswith(f"| {count} "))) for count in (0, 5)
    )
    assert tested < 2.5 < without < constant
    assert tested < constant_tested
    for heading in ("Random rows", "Each study whole", "by study", "4–14 days", "With up to 10", "Plain controls"):
        assert heading in output


def test_without_the_train_extra_the_command_says_how_to_install_it():
    script = "import sys; sys.modules['pandas'] = None;"
    script += "from mixstrength.training.cli import main; main(['fit', 'rha', '--out', '.'])"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert 'pip install ".[train]"' in result.stderr
