import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixstrength import InvalidInputError
from mixstrength.concrete.carbon import per_m3
from mixstrength.concrete.mixes import Mixes
from tests.library.support import generated_tests, mix_of, plant, quick, six_mixes

PRICES = {"cement": 0.12, "addition": 0.09, "fine_aggregate": 0.012, "coarse_aggregate": 0.015}


def test_the_least_body_gives_distinct_mixes_best_first(model):
    design = model.design(model.info.example, target_mean_mpa=40)
    carbon = [trial.carbon_kg_co2e_m3 for trial in design.mixes]
    assert len(carbon) == 3
    assert carbon == sorted(carbon)
    for one, other in itertools.combinations(design.mixes, 2):
        assert (
            abs(one.replacement_percent - other.replacement_percent) > 4.9
            or abs(one.binder_kg_m3 - other.binder_kg_m3) > 30
        )
    saving = 100 * (1 - carbon[0] / design.reference.carbon_kg_co2e_m3)
    assert design.mixes[0].carbon_saving_percent == pytest.approx(saving, abs=0.06)
    assert len(design.frontier) > 10
    for name in ("carbon_kg_co2e_m3", "assured_mean_mpa"):
        assert (np.diff([getattr(point, name) for point in design.frontier]) >= 0).all()


@quick
@given(
    target_mpa=st.floats(20, 36),
    water=st.integers(155, 190),
    factor=st.sampled_from([None, 0.9, 1.2]),
    form=st.sampled_from(["mix", "weights"]),
)
def test_a_designed_mix_sent_back_meets_its_target_without_warnings(model, target_mpa, water, factor, form):
    tests = plant(generated_tests(model, six_mixes(model), factor)) if factor else {}
    reference = getattr(model.sweep(mix_of(model, water_kg_m3=water), "age_days", values=[28]).reference, form)
    design = model.design(reference, target_mean_mpa=target_mpa, **tests)
    assert design.mixes
    for trial in design.mixes:
        assert model.predict(trial.mix, **tests) == trial.prediction
        assert (trial.prediction.warnings, trial.prediction.strength_mpa > target_mpa) == ([], True)
        assert model.check(trial.mix, target_mean_mpa=target_mpa, **tests).verdict == "likely"
        assert trial.volume_m3 == pytest.approx(1, abs=0.002)
        assert trial.mix["water_kg_m3"] == water
        assert trial.mix["fine_aggregate_kg_m3"] / trial.mix["coarse_aggregate_kg_m3"] == pytest.approx(
            740 / 1030, abs=0.002
        )


@pytest.mark.parametrize("objective", ["carbon", "cost", "replacement"])
@pytest.mark.parametrize(("target_mpa", "factor"), [(25, None), (33, None), (38, None), (40, 1.1), (52, 1.3)])
def test_a_brute_force_grid_finds_nothing_over_one_percent_better(model, objective, target_mpa, factor):
    tests = plant(generated_tests(model, six_mixes(model), factor)) if factor else {}
    design = model.design(mix_of(model), target_mean_mpa=target_mpa, objective=objective, prices=PRICES, **tests)
    best, predictor = design.mixes[0], model.predictor

    binder, percent = (axis.ravel() for axis in np.meshgrid(np.arange(180, 900, 1.5), np.arange(0, 90, 0.5)))
    addition = binder * percent / 100
    paste_m3 = (
        (binder - addition) / 3150 + addition / (1000 * predictor.family.addition.specific_gravity) + 0.175 + 0.02
    )
    scale = (1 - paste_m3) / (740 / 2630 + 1030 / 2680)
    grid = Mixes.of(
        cement_kg_m3=binder - addition,
        **{predictor.family.addition.mass_field: addition},
        water_kg_m3=175,
        fine_aggregate_kg_m3=740 * scale,
        coarse_aggregate_kg_m3=1030 * scale,
    )
    estimates = model.context(tests).estimate(grid)
    near = predictor.parameters.dense_region.contains(np.column_stack([175 / binder, percent]))
    allowed = near & ~estimates.broken.any(axis=0) & (estimates.assured_mean_mpa(0.9) >= target_mpa)
    if objective == "replacement":
        assert percent[allowed].max() <= 1.01 * best.replacement_percent
    else:
        per_kg, found = (
            (PRICES | {model.info.family: PRICES["addition"]}, best.cost_per_m3)
            if objective == "cost"
            else (design.carbon_factors, best.carbon_kg_co2e_m3)
        )
        assert per_m3(grid, per_kg)[allowed].min() >= 0.99 * found


def test_tests_and_a_lower_confidence_both_save_carbon(model):
    def least_carbon(**options):
        return model.design(mix_of(model), target_mean_mpa=36, **options).mixes[0].carbon_kg_co2e_m3

    assert least_carbon(confidence=0.6) < 0.92 * least_carbon()
    assert least_carbon(**plant(generated_tests(model, six_mixes(model)))) < 0.92 * least_carbon()


def test_plant_tests_open_a_corner_that_the_data_leave_thin(ggbfs):
    corner = {
        "target_mean_mpa": 10,
        "bounds": {"water_binder_ratio": {"min": 0.75}, "replacement_percent": {"min": 80}},
    }
    reference = mix_of(ggbfs, water_kg_m3=200)
    assert "near the data or the plant's tests" in ggbfs.design(reference, **corner).binding_limits
    tests = generated_tests(ggbfs, [mix_of(ggbfs, 0.78, 82, water_kg_m3=200)] * 2)
    assert ggbfs.design(reference, **corner, **plant(tests)).mixes


@pytest.mark.parametrize(
    ("bounds", "column", "least", "most"),
    [
        ({"replacement_percent": {"max": 8}}, "replacement_percent", 0, 8),
        ({"replacement_percent": {"min": 20, "max": 20}}, "replacement_percent", 19.95, 20.05),
        ({"binder_kg_m3": {"min": 480}}, "binder_kg_m3", 480, 900),
        ({"binder_kg_m3": {"min": 450, "max": 450}}, "binder_kg_m3", 449, 451),
        ({"water_binder_ratio": {"max": 0.36}}, "water_binder_ratio", 0, 0.36),
    ],
)
def test_the_users_bounds_hold(model, bounds, column, least, most):
    design = model.design(model.info.example, target_mean_mpa=28, bounds=bounds)
    assert design.mixes
    assert all(least <= getattr(trial, column) <= most for trial in design.mixes + design.frontier)


def test_a_specifications_limits_hold_and_its_air_is_mentioned(model):
    specification = {"code": "aci", "specified_strength_mpa": 35, "exposure_classes": ["F3"]}
    tests = plant(generated_tests(model, six_mixes(model), 1.4))
    design = model.design(mix_of(model), specification=specification, objective="replacement", **tests)
    assert design.mixes[0].replacement_percent == {"ggbfs": 50, "rha": 25}[model.info.family]
    assert all(trial.water_binder_ratio <= 0.4 for trial in design.mixes)
    assert "entrained air" in design.message


@pytest.mark.parametrize(
    ("reference", "options", "binds"),
    [
        ({}, {"target_mean_mpa": 150}, "required strength"),
        ({}, {"target_mean_mpa": 35, "bounds": {"binder_kg_m3": {"max": 300}}}, "bounds.binder_kg_m3"),
        ({}, {"target_mean_mpa": 20, "bounds": {"replacement_percent": {"min": 90}}}, "bounds.replacement_percent"),
        ({"water_kg_m3": 120}, {"target_mean_mpa": 30}, "range of water_kg_m3"),
        ({"curing_temperature_c": 40}, {"target_mean_mpa": 30}, "standard curing"),
    ],
)
def test_when_nothing_qualifies_the_answer_names_the_limit(ggbfs, reference, options, binds):
    design = ggbfs.design(mix_of(ggbfs) | reference, **options)
    assert design.mixes == []
    assert binds in "; ".join(design.binding_limits)
    assert binds in design.message
    assert "Plant tests would help" in design.message


def test_cost_needs_prices(rha):
    with pytest.raises(InvalidInputError, match="prices"):
        rha.design(rha.info.example, target_mean_mpa=30, objective="cost")
