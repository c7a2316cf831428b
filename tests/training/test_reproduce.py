"""Whole reproductions, on budgets of a few seconds."""

import json
import re
import socket
from dataclasses import replace
from functools import partial

import dask
import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import LocalCluster
from mixstrength.training.cli import main
from mixstrength.training.data import load
from mixstrength.training.learners import boosting
from mixstrength.training.learners.trees import PAPER_PARAMETERS
from mixstrength.training.reproduce import ggbfs_study, rha_study
from mixstrength.training.reproduce.budgets import BUDGETS, QUICK
from mixstrength.training.reproduce.jobs import ClusterError, Jobs, workers
from mixstrength.training.reproduce.run import reproduce
from mixstrength.training.reproduce.sample import select

TINY = replace(
    QUICK,
    folds=2,
    hidden_sizes=(2, 3),
    swarm_sizes=(5,),
    bp_repeats=1,
    pso_repeats=1,
    pso_iterations=15,
    splits=3,
    populations=(3, 4),
    tuning_iterations=1,
    fold_population=3,
)
MARKUP = "<img src=x onerror=alert(1)>"


def generated_table(file, rows=60, **columns):
    """Generated results under the papers' headers. Strength follows water and cement alone."""
    rng = np.random.default_rng(0)
    water, cement = rng.integers(150, 200, rows), rng.integers(300, 480, rows)
    table = {"FA": rng.integers(680, 760, rows), "CA": rng.integers(1000, 1080, rows), "SP": 1}
    if file.stem.startswith("ggbfs"):
        table |= {"T": rng.choice([10, 20, 35], rows), "w/b": 100 * water / cement, "W": water, "GGBFS/B": 30}
    else:
        table |= {"Water": water, "Cement": cement, "RHA": rng.integers(0, 60, rows), "Age": 28}
    table |= {"CS": 22 * cement / water + rng.normal(0, 1, rows)}
    pd.DataFrame(table | columns).to_csv(file, index=False)
    return file


def command(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(BUDGETS, "quick", TINY)
        return CliRunner().invoke(main, ["reproduce", *map(str, arguments)])


def finished(folder, family, **columns):
    table = generated_table(folder / f"{family} {MARKUP}.csv", **columns)
    result = command(family, "--data", table, "--out", folder / "out")
    assert result.exit_code == 0, result.output
    assert result.stdout.strip() == str(folder / "out" / "report.html")
    return folder / "out", table


@pytest.fixture(scope="module")
def ggbfs(tmp_path_factory):
    return finished(tmp_path_factory.mktemp("ggbfs"), "ggbfs")


@pytest.fixture(scope="module")
def rha(tmp_path_factory):
    return finished(tmp_path_factory.mktemp("rha"), "rha", study=np.arange(60) % 6)


def numbers(out):
    return json.loads((out / "results.json").read_bytes())


def table_of(out, name, *index):
    return pd.DataFrame(numbers(out)["tables"][name]).set_index(list(index))


@pytest.mark.parametrize(
    ("family", "figures", "phrases"),
    [
        (
            "ggbfs",
            {"hidden-neurons", "swarms", "predicted", "success-rate", "stability", "held-out"},
            ["Whole mixes held out", "never vary them: Slag", *(f"Table {n}" for n in range(1, 7))],
        ),
        (
            "rha",
            {"matrix", "convergence", "populations", "predicted", "residuals"}
            | {"rank-scores", "taylor", "sensitivity", "held-out"},
            ["Whole studies held out", "never vary them: Age", *(f"Figure {n})" for n in (1, 8, 9, 10, 11, 12, 13))],
        ),
    ],
)
def test_the_report_is_complete_self_contained_and_escaped(request, family, figures, phrases):
    out, _ = request.getfixturevalue(family)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert {file.stem for file in (out / "figures").iterdir()} == set(numbers(out)["figures"]) == figures
    assert page.count('src="data:image/png;base64,') == page.count("<img") == len(figures)
    assert page.count("<table>") == len(numbers(out)["tables"])
    assert "&lt;img src=x" in page
    assert [phrase for phrase in ["the data differ", *phrases] if phrase not in page] == []
    assert "yes" in table_of(out, "budget", "Setting")["Shortened"].tolist()


def test_ggbfs_tables_agree_with_each_other_and_with_the_plots(ggbfs):
    out, _ = ggbfs
    accuracy, stability = (table_of(out, name, "Model", "Source") for name in ("accuracy", "stability"))
    for model, sides in numbers(out)["figures"]["predicted"]["panels"].items():
        measured, predicted = np.array(sides["Test"])
        best, mean = accuracy.loc[model, "Here, best run"], accuracy.loc[model, "Here, mean"]
        assert (len(sides["Training"][0]), len(measured)) == (48, 12)
        assert best["Test RMSE"] == pytest.approx(np.sqrt(np.mean((measured - predicted) ** 2)))
        assert best["Test R²"] == pytest.approx(np.corrcoef(measured, predicted)[0, 1] ** 2)
        assert best["Test RMSE"] <= mean["Test RMSE"] == pytest.approx(stability.loc[model, "Here"]["Test mean"])
    spent = stability.xs("Here", level="Source")["Swarm evaluations"]
    assert spent["Random"] == spent["PSO"] == spent["Random-BP"] == spent["PSO-BP"] == 30 * 16
    held_out = table_of(out, "held-out", "Model")["RMSE"]
    assert held_out["PSO-BP"] < held_out["Mean strength"]


def test_rha_choices_follow_their_rules(rha):
    out, _ = rha
    searches = table_of(out, "populations", "Optimiser")
    for optimiser, choice in table_of(out, "choices", "Optimiser").iterrows():
        tried = searches.loc[optimiser].set_index("Population")
        assert choice["Picked by cross-validation"] == tried["CV RMSE"].idxmin()
        assert choice["Its test RMSE (flattered)"] == tried["Test RMSE"].min()
        shown = table_of(out, "accuracy", "Model", "Source").loc[f"{optimiser}-XGBoost", "Here"]
        assert shown["Test RMSE"] == choice["Its test RMSE (unbiased)"]
    assert searches.loc["Random", "Evaluations"] == searches.drop("Random")["Evaluations"].max()


def test_importance_finds_what_strength_depends_on_and_cosine_amplitude_does_not(rha):
    out, table = rha
    found = table_of(out, "sensitivity", "Input")
    for measure in ("Permutation importance, MPa", "Mean |SHAP|, MPa"):
        assert set(found[measure].nlargest(2).index) == {"Water, kg/m³", "Cement, kg/m³"}
    assert found.loc["Coarse aggregate, kg/m³", "Cosine amplitude"] > 0.95

    rows = pd.read_csv(table)[["Water", "Cement", "FA", "CA", "RHA", "CS"]]
    assert numbers(out)["figures"]["matrix"]["correlations"] == pytest.approx(rows.corr("spearman").to_numpy())
    ours = table_of(out, "statistics", "Variable", "Source").loc["Strength, MPa", "Here"]
    assert ours.tolist() == pytest.approx(rows["CS"].agg(["median", "max", "min", "mean", "std"]).tolist())


@pytest.mark.parametrize(
    "fit",
    [
        partial(ggbfs_study.fit_network, network=ggbfs_study.Network("PSO-BP", 10), seed=(0, 0)),
        partial(rha_study.fit_hybrid, optimiser="apo", population=3, iterations=1, shortcuts=True, seed=0),
    ],
)
def test_test_rows_take_no_part_in_scaling_tuning_or_fitting(rha, fit):
    sample = select(load("rha", rha[1]), folds=2, seed=0)
    train, test = split = sample.folds[0]
    x, y = sample.x.copy(), sample.y.copy()
    x[test], y[test] = 3 * x[test], 5 * y[test]
    plain, spoilt = (np.array(fit(*rows, split).predicted_mpa) for rows in ((sample.x, sample.y), (x, y)))
    assert np.array_equal(plain[train], spoilt[train])
    assert set(sample.dataset.study[train]).isdisjoint(sample.dataset.study[test])


def test_a_rerun_redoes_only_lost_and_half_written_jobs(ggbfs):
    out, table = ggbfs
    before = numbers(out)
    lost, cut, *kept = sorted((out / "jobs").iterdir())
    lost.unlink()
    cut.write_bytes(cut.read_bytes()[:10])
    written = [file.stat().st_mtime_ns for file in kept]
    reproduce(load("ggbfs", table), out, budget=TINY)
    assert numbers(out) == before
    assert lost.exists()
    assert [file.stat().st_mtime_ns for file in kept] == written


def test_finished_jobs_outlive_a_failure_and_other_inputs_are_other_jobs(tmp_path):
    def root(value: float) -> float:
        if value < 0:
            raise KeyboardInterrupt
        return value**0.5

    with joblib.parallel_config(backend="sequential"):
        with pytest.raises(KeyboardInterrupt):
            Jobs(tmp_path).run("roots", {value: partial(root, value) for value in (4, -1)})
        assert len(list(tmp_path.iterdir())) == 1
        assert Jobs(tmp_path).run("roots", {value: partial(root, value) for value in (4, 9)}) == {4: 2, 9: 3}


def test_a_dask_cluster_gives_the_same_numbers(ggbfs, rha, tmp_path):
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        for family, (out, table) in {"ggbfs": ggbfs, "rha": rha}.items():
            before = cluster.scheduler.n_tasks
            result = command(family, "--data", table, "--out", tmp_path, "--scheduler", cluster.scheduler_address)
            assert result.exit_code == 0, result.output
            assert cluster.scheduler.n_tasks > before
            assert numbers(tmp_path) == numbers(out)


def test_a_scheduler_that_does_not_answer_is_named():
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ClusterError, match=address), workers(address):
            pass


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 20}, "need 30 results at 28 days, .* and the table has 20"),
        ({"age_days": 7}, "need results at 28 days, and the table has none"),
        ({"CS": 40}, "must differ in their mixes and in their strengths"),
    ],
)
def test_unusable_tables_are_refused_with_the_cause(tmp_path, options, message):
    result = command("ggbfs", "--data", generated_table(tmp_path / "ggbfs.csv", **options), "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert re.search(message, result.stderr)
    assert not (tmp_path / "out").exists()


def test_the_ggbfs_study_takes_yehs_28_day_rows_when_nothing_is_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    sample = select(load("ggbfs"), folds=5, seed=0)
    assert set(sample.dataset.mixes.column("age_days")) == {28}
    assert "curing_temperature_c" not in sample.inputs
    assert sorted(np.concatenate([held for _, held in sample.folds])) == list(range(len(sample.y)))


def test_the_papers_budget_uses_its_populations_in_folds_and_says_when_candidates_run_out(rha, tmp_path, monkeypatch):
    monkeypatch.setitem(PAPER_PARAMETERS, "n_estimators", 1)
    monkeypatch.setattr(rha_study.papers, "RHA_POPULATIONS", {"ngo": 3, "apo": 4, "cfoa": 5})
    monkeypatch.setattr(boosting, "LEARNING_RATE", boosting.Span(0.3, 0.3, 0.01))  # so that most candidates repeat
    budget = replace(BUDGETS["paper"], folds=2, populations=(3,))
    with joblib.parallel_config(backend="sequential"):
        page = reproduce(load("rha", rha[1]), tmp_path, budget=budget).read_text(encoding="utf-8")
    assert table_of(tmp_path, "populations", "Optimiser")["Evaluations"][["NGO", "CFOA"]].tolist() == [3003, 1500]
    assert "APO 4, CFOA 5, NGO 3" in page
    assert "Rounding leaves 2,640 candidates" in page
    assert "Rounding leaves" not in (rha[0] / "report.html").read_text(encoding="utf-8")


def test_the_papers_budget_crosses_every_hidden_size_with_every_swarm(ggbfs, tmp_path):
    budget = replace(TINY, full_grid=BUDGETS["paper"].full_grid, splits=1)
    study = ggbfs_study.run(select(load("ggbfs", ggbfs[1]), folds=2, seed=0), budget, 0, Jobs(tmp_path))
    tried = {(network.hidden, network.coefficients) for network in study.searched if network.swarm == 5}
    assert tried == {(hidden, pair) for hidden in (2, 3) for pair in ggbfs_study.COEFFICIENTS}
