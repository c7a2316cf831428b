import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from mixstrength.training.data import load
from mixstrength.training.folds import grouped_folds
from mixstrength.training.recipes import FitOptions, fit_parameters

import mixstrength
from tests.strength.blends import assert_physical
from tests.support import mix_of
from tests.training.generated_results import generated_results
from tests.training.generated_tables import write_all

QUICK = ("--folds", 2, "--population", 4, "--iterations", 2)

NOT_IN_THE_PAPERS = ["cement_type", "cement_strength_class", "air_percent"]


def cells(markdown, label):
    """The numbers in the first row of a table that has this label."""
    line = next(line for line in markdown.splitlines() if line.startswith(f"| {label} "))
    return [float(cell) for cell in line.split("|")[2:-1] if cell.strip()]


@pytest.fixture
def fit(train, tmp_path):
    def run(family, table, *options):
        table.to_csv(tmp_path / "results.csv", index=False)
        train("fit", family, "--data", tmp_path / "results.csv", "--out", tmp_path / "out", *QUICK, *options)
        return mixstrength.load(family, models=tmp_path / "out")

    return run


@pytest.mark.parametrize("learner", ["network", "booster"])
def test_offline_it_trains_on_yeh_says_so_and_predicts_held_out_mixes(train, tmp_path, learner):
    effort = "--population", 3, "--iterations", 1
    output = train("fit", "ggbfs", "--learner", learner, "--folds", 3, *effort, "--out", tmp_path)
    assert "Only Yeh's table" in output
    model = mixstrength.load("ggbfs", models=tmp_path)
    assert [source.name for source in model.info.sources] == ["Yeh"]
    assert (model.info.metrics.held_out, model.info.metrics.scope) == ("mixes", "all results")
    assert 3 < model.info.metrics.rmse_mpa < 7
    alone, with_learner = cells(model.card, "Over results")
    assert with_learner == model.info.metrics.rmse_mpa < 0.95 * alone
    assert "CC BY 4.0" in model.card
    assert_physical(model)
    # It has met one source only, so its interval must allow for another plant.
    interval = model.predict(mix_of(model)).interval
    assert interval.upper_mpa / interval.lower_mpa > 2


def test_rha_without_its_tables_says_what_to_do(train, tmp_path):
    assert "mixstrength-train download" in train("fit", "rha", "--out", tmp_path, exit_code=1)


@pytest.mark.parametrize("recipe", ["anchored", "published"])
@pytest.mark.parametrize("family", ["ggbfs", "rha"])
def test_the_same_seed_gives_the_same_model(fit, family, recipe):
    table = generated_results(30, addition=family)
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
    assert_physical(model)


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


def generated_blends(rows):
    """Fly ash is half as good as cement, each 1 % of air costs 6 %, and strength goes with the cement's class."""
    table, rng = generated_results(rows), np.random.default_rng(1)
    table["fly_ash_percent"], table["air_percent"] = rng.choice([0, 15, 30], rows), rng.choice([2, 4, 6], rows)
    table["cement_strength_class"] = rng.choice([32.5, 42.5], rows)
    table["strength_mpa"] *= np.exp(-0.005 * table["fly_ash_percent"] - 0.06 * (table["air_percent"] - 2))
    table["strength_mpa"] *= table["cement_strength_class"] / 42.5
    return table.round({"strength_mpa": 1})


@pytest.mark.parametrize("learner", ["network", "booster"])
def test_a_users_blends_air_and_class_are_learnt_and_other_additions_refused(fit, learner):
    model = fit("ggbfs", generated_blends(200), "--learner", learner)
    mix = mix_of(model, percent=10, cement_strength_class=42.5, superplasticizer_percent=0.7)
    changes = {"fly_ash_percent": (30, 0.86), "air_percent": (6, 0.79), "cement_strength_class": (32.5, 0.765)}
    for name, (value, expected) in changes.items():
        answer = model.predict(mix | {name: value})
        assert answer.strength_mpa / model.predict(mix).strength_mpa == pytest.approx(expected, abs=0.04)
        assert answer.warnings == []
    assert_physical(model)
    assert "The learner's share" in model.card
    for unseen in ({"silica_fume_percent": 5}, {"cement_type": "CEM III/A"}):
        with pytest.raises(mixstrength.InvalidInputError, match="never saw"):
            model.predict(mix | unseen)


def test_a_table_without_the_familys_addition_gives_a_model_without_it(fit):
    model = fit("rha", generated_results(60, addition="fly_ash"))
    assert model.predict(model.info.example).strength_mpa > 30
    with pytest.raises(mixstrength.InvalidInputError, match="rha_percent: this model never saw"):
        model.predict(mix_of(model))


def test_a_class_changes_nothing_where_the_table_named_none(fit):
    model = fit("ggbfs", generated_results(60))
    assert model.info.unused_inputs == ["cement_type", "cement_strength_class"]
    assert model.predict(mix_of(model, cement_strength_class=52.5)) == model.predict(mix_of(model))


def test_the_papers_model_leaves_other_blends_out_and_says_so(fit, train, tmp_path):
    table = generated_blends(250)
    model = fit("ggbfs", table, "--recipe", "published")
    kept = ((table["fly_ash_percent"] == 0) & (table["air_percent"] == 2)).sum()
    assert model.info.sources[0].rows == kept
    assert f"Another {250 - kept} results" in model.card
    with pytest.raises(mixstrength.InvalidInputError, match="use the anchored recipe"):
        model.predict(mix_of(model, fly_ash_percent=10))
    arguments = "--data", tmp_path / "results.csv", "--recipe", "published", "--out", tmp_path
    assert "use anchored" in train("fit", "rha", *arguments, exit_code=1)


def test_a_column_can_be_named_and_a_sheet_chosen(train, tmp_path):
    table = generated_results(40).rename(columns={"ggbfs_percent": "Bin 3"})
    with pd.ExcelWriter(tmp_path / "results.xlsx") as workbook:
        table[:5].to_excel(workbook, sheet_name="May", index=False)
        table[5:].to_excel(workbook, sheet_name="June", index=False)
    options = "--data", tmp_path / "results.xlsx", "--sheet", "June", "--column", "Bin 3=ggbfs_percent"
    assert "35 results" in train("fit", "ggbfs", *options, "--out", tmp_path, *QUICK)
    assert "--data" in train("fit", "ggbfs", "--sheet", "June", "--out", tmp_path, exit_code=1)


def test_the_public_tables_train_and_score_every_part(train, tmp_path):
    write_all(tmp_path)
    train("fit", "rha", "--data-dir", tmp_path, "--out", tmp_path, *QUICK)
    model = mixstrength.load("rha", models=tmp_path)
    assert len(model.info.sources) == 10
    assert model.info.ranges.trained["coarse_aggregate_kg_m3"].max == 1301
    assert "curing_temperature_c" not in model.info.ranges.trained
    assert_physical(model)


def test_a_table_of_cubes_answers_in_cubes(fit):
    model = fit("ggbfs", generated_results(60), "--specimen", "cube")
    assert model.predict(mix_of(model, percent=0), specimen="cube").strength_mpa == pytest.approx(45, rel=0.05)


def test_the_ggbfs_papers_own_headers(fit):
    table = generated_results(120, heat_effect=lambda temperature_c: 1 + 0 * temperature_c).drop(columns="age_days")
    table["water_binder_ratio"] *= 100
    table.columns = ["w/b", "GGBFS/B", "W", "FA", "CA", "SP", "CS", "T"]
    model = fit("ggbfs", table, "--recipe", "published")
    assert (model.info.algorithm, model.info.unused_inputs) == ("pso-bp-ann", ["age_days", *NOT_IN_THE_PAPERS])
    assert np.shape(model.predictor.parameters.curve.learners[0].hidden_weights) == (7, 15)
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
    assert (model.info.algorithm, model.info.unused_inputs) == (
        "ngo-xgboost",
        [*NOT_IN_THE_PAPERS, "curing_temperature_c"],
    )
    assert model.predict(mix_of(model, percent=20)).strength_mpa == pytest.approx(41.5, rel=0.15)


def test_too_few_mixes_are_refused(train, tmp_path):
    generated_results(8).to_csv(tmp_path / "few.csv", index=False)
    assert "plant tests" in train("fit", "ggbfs", "--data", tmp_path / "few.csv", "--out", tmp_path, exit_code=1)


def test_the_spread_between_studies_is_recovered(tmp_path):
    generated_results(500, studies=40).to_csv(tmp_path / "labs.csv", index=False)
    parameters = fit_parameters(load("ggbfs", tmp_path / "labs.csv"), "law", FitOptions())
    assert parameters.scatter.level_sd == pytest.approx(0.2, abs=0.04)
    assert np.hypot(*parameters.plant_priors.own_sds[:2]) < 0.04


def test_folds_hold_each_group_out_whole_and_once():
    groups = np.random.default_rng(0).integers(23, size=200)
    folds = grouped_folds(groups, 10, seed=1)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(200))
    assert all(not set(groups[train]) & set(groups[held]) and len(train) + len(held) == 200 for train, held in folds)


def test_evaluate_ranks_the_recipes_and_shows_what_class_and_random_splits_are_worth(train, tmp_path):
    table = generated_results(200, studies=12, ages=(7, 28, 28, 28), addition="rha")
    table["cement_strength_class"] = np.random.default_rng(0).choice([32.5, 52.5], len(table))
    table["strength_mpa"] *= (table["cement_strength_class"] / 42.5).round(2)
    table.to_csv(tmp_path / "labs.csv", index=False)
    page = tmp_path / "page.md"
    page.write_text("Before\n\n<!-- evaluate rha: Random splits -->\n| stale |\n\nAfter\n", encoding="utf-8")
    output = train("evaluate", "rha", "--data", tmp_path / "labs.csv", "--write", page, *QUICK)
    before, _, written, after = page.read_text(encoding="utf-8").split("\n\n")
    assert (before, after, "Each study whole" in written, written in output) == ("Before", "After\n", True, True)

    rows, studies, constant, law, published, anchored, _, _ = cells(output, "All results")
    assert (rows, studies) == (200, 12)
    assert max(law, anchored) < min(constant, published)
    *_, withheld, given, lower_by = cells(output, "All that state it")
    assert (given, lower_by) == (anchored, pytest.approx(100 * (1 - given / withheld), abs=0.2))
    assert lower_by > 15
    *_, below, above, inside, _ = cells(output, "4–7 days")
    assert below + above + inside == pytest.approx(100, abs=0.2)
    assert cells(output, "Random rows, as in the papers")[1] < cells(output, "Each study whole")[1]
    assert "With plant tests" in output


def test_without_the_train_extra_the_command_says_how_to_install_it():
    script = "import sys; sys.modules['pandas'] = None;"
    script += "from mixstrength.training.cli import main; main(['fit', 'rha', '--out', '.'])"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert 'pip install ".[train]"' in result.stderr
