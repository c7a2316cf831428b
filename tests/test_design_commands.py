"""`mixstrength check` and `mixstrength design`, against the library's own answers."""

import re

import pytest

import mixstrength
from tests.test_commands import FIELDS, MIX, TESTS, answer, run


@pytest.fixture(scope="module")
def model():
    return mixstrength.load("rha")


@pytest.mark.parametrize(
    ("words", "specification"),
    [
        (
            "--strength-class c30/37 --exposure xc4 --counted-in-full rha --standard-deviation-mpa 4",
            {"code": "en206", "strength_class": "C30/37", "exposure_classes": ["XC4"]}
            | {"counted_in_full": ["rha"], "standard_deviation_mpa": 4},
        ),
        (
            "--specified-strength-psi 4000 --exposure f1,S1 --exposure W2 --nominal-max-aggregate-mm 19 "
            "--standard-deviation-psi 500 --test-count 20",
            {"code": "aci", "specified_strength_psi": 4000, "exposure_classes": ["F1", "S1", "W2"]}
            | {"nominal_max_aggregate_mm": 19, "standard_deviation_psi": 500, "test_count": 20},
        ),
    ],
)
def test_check(model, words, specification):
    other_ages = [
        {"age_days": 2, "target_mean_mpa": 15},
        {"age_days": 1.5, "curing_temperature_c": 0, "target_mean_mpa": 5},
    ]
    expected = model.check(MIX, specification=specification, other_ages=other_ages)
    words = ("check", "rha", *FIELDS, *words.split(), "--other-age", "2=15", "--other-age", "1.5@0=5")
    assert answer(*words) == expected.model_dump()
    printed = " ".join(run(*words).stdout.split())
    assert printed.startswith(f"Verdict: {expected.verdict}")
    assert all(each.message in printed for each in expected.rules + expected.findings)


def test_design(model):
    words = (
        *("design", "rha", *FIELDS, "--plant-tests", TESTS, "--target-mean-mpa", 35, "--objective", "cost"),
        *("--price", "cement=0.12", "--price", "addition=0.05", "--price", "fly_ash=0.04", "--confidence", 0.8),
        *("--addition", "rha,fly_ash", "--max-fly-ash-percent", 10, "--count", 2),
        *("--max-replacement-percent", 15, "--min-binder-kg-m3", 340),
    )
    expected = model.design(
        MIX,
        plant_tests=model.read_plant_tests(TESTS.read_bytes()).history,
        target_mean_mpa=35,
        objective="cost",
        prices={"cement": 0.12, "addition": 0.05, "fly_ash": 0.04},
        confidence=0.8,
        additions=["rha", "fly_ash"],
        count=2,
        bounds={"replacement_percent": {"max": 15}, "binder_kg_m3": {"min": 340}, "fly_ash_percent": {"max": 10}},
    )
    assert answer(*words) == expected.model_dump()
    assert f"{expected.mixes[0].cost_per_m3:.2f}" in run(*words).stdout
    assert answer("design", "rha", *FIELDS, "--target-mean-mpa", 20, "--addition", "none")["additions"] == []


def test_a_printed_trial_passes_its_check(model):
    mix = (
        "water_binder_ratio=0.47 rha_percent=10 water_kg_m3=168.4 fine_aggregate_kg_m3=760 coarse_aggregate_kg_m3=1050"
    )
    needs = ("--plant-tests", TESTS, "--specified-strength-psi", 2500, "--exposure", "W2")
    printed = run("design", "rha", *mix.split(), *needs).stdout.partition("To test")[0]
    rows = {label: cells for label, *cells in (re.split(r"\s{2,}", line) for line in printed.splitlines())}
    labels = {f"{spec.label}, {spec.unit}": spec.name for spec in model.info.inputs}
    assert ("Required mean: 5200 psi" in printed, rows["Meets the requirement"][1]) == (True, "yes")
    for column in range(1, len(rows["Cement, kg/m³"])):
        fields = [f"{name}={rows[label][column]}" for label, name in labels.items() if label in rows]
        assert answer("check", "rha", *fields, *needs)["verdict"] == "likely"


def test_the_trials_come_first_and_the_frontier_on_request():
    words = ("design", "rha", *FIELDS, "--plant-tests", TESTS, "--target-mean-mpa", 35)
    brief, whole = run(*words).stdout, run(*words, "--frontier").stdout
    assert "Trial 1" in brief.strip().splitlines()[0]
    assert ("At 3 days" in brief, "each assured mean" in brief, "each assured mean" in whole) == (True, False, True)


def test_the_step_and_a_trial_batch(model):
    words = ("design", "rha", *FIELDS, "--target-mean-mpa", 20, "--step-binder-percent", 5, "--batch-volume-l", 40)
    words += ("--fine-moisture-percent", 5, "--fine-absorption-percent", 1.2)
    batch = {"volume_l": 40, "fine_aggregate": {"moisture_percent": 5, "absorption_percent": 1.2}}
    expected = model.design(MIX, target_mean_mpa=20, step={"binder_percent": 5}, trial_batch=batch)
    assert answer(*words) == expected.model_dump()
    assert f"{expected.mixes[0].batch_kg['water']:.3f}" in run(*words).stdout


def test_a_design_that_finds_nothing_fails_and_says_what_to_do(model):
    assert "Trial" not in run("design", "rha", *FIELDS, "--target-mean-mpa", 199, status=1).stdout
    within_doubt = model.design(MIX, target_mean_mpa=10).frontier[-1].assured_mean_mpa + 2
    assert "Test at, days" in run("design", "rha", *FIELDS, "--target-mean-mpa", within_doubt, status=1).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--other-age 2", "DAYS=MPA"),
        ("--exposure F1", "go with a specification"),
        ("--strength-class C25/30", "one of"),
    ],
)
def test_a_wrong_command_line(words, message):
    assert message in run("check", "rha", *FIELDS, "--target-mean-mpa", 40, *words.split(), status=2).output
