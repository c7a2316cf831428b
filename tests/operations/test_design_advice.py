"""Designs that a plant could batch, and advice that works. All plant tests here are generated."""

import itertools
import random
from pathlib import Path

import pytest

from mixstrength import InvalidInputError
from mixstrength.concrete.materials import BINDERS, MATERIALS
from tests.support import generated_tests, mix_of, plant, six_mixes

CUBES = Path(__file__).parent / "plant-cases" / "cubes_32.tsv"
REFERENCE = {"cement_kg_m3": 252, "ggbfs_kg_m3": 108, "water_kg_m3": 170, "superplasticizer_kg_m3": 2}
REFERENCE |= {"fine_aggregate_kg_m3": 799, "coarse_aggregate_kg_m3": 1040}
XC3 = {"code": "en206", "strength_class": "C30/37", "exposure_classes": ["XC3"]}
SPANS = {"binder_kg_m3": (280, 520), "cement_kg_m3": (180, 420), "water_binder_ratio": (0.3, 0.6)}
SPANS |= {"replacement_percent": (5, 60)}


def codes(findings):
    return [finding.code for finding in findings]


def figures(mix):
    return mix.model_dump() | mix.weights | mix.ratios


def assert_placeable(mix):
    """By the rules as a handbook gives them."""
    of = figures(mix)
    paste = [each for each in MATERIALS if "aggregate" not in each.name]
    assert sum(of.get(each.mass_field, 0) / each.specific_gravity for each in paste) <= 380.01
    assert mix.binder_kg_m3 <= 550
    if not of["superplasticizer_kg_m3"]:
        assert mix.water_binder_ratio >= 0.4
        assert of.get("silica_fume_percent", 0) / 5 + of.get("rha_percent", 0) / 15 <= 1 + 1e-6


def random_request(model, chance):
    mix = mix_of(model, chance.uniform(0.41, 0.55), 10, superplasticizer_percent=chance.choice([0, 0.6]))
    mix["water_kg_m3"] = chance.randint(160, 200)
    reference = getattr(model.sweep(mix, "age_days", values=[28]).reference, chance.choice(["ratios", "weights"]))
    options = {"target_mean_mpa": round(model.predict(mix).strength_mpa * chance.uniform(0.6, 1.1), 1)}
    if chance.random() < 0.4:
        options = {"specification": XC3}
    if chance.random() < 0.5:
        options |= plant(generated_tests(model, [mix] * 3, 1.2))
    options["additions"] = [model.info.family, *chance.sample(["fly_ash", "silica_fume"], chance.randrange(2))]
    options["step"] = {"replacement_percent": chance.choice([6, 15, 30]), "binder_percent": chance.choice([10, 20, 60])}
    return reference, options


def test_every_trial_and_planned_mix_keeps_every_limit_and_a_tighter_limit_is_never_better(model):
    chance, trials, planned = random.Random(model.info.family), 0, 0
    for _ in range(12):
        reference, options = random_request(model, chance)
        bounds, least_carbon = {}, 0
        for name in (None, *chance.sample(list(SPANS), 2)):
            if name:
                bounds[name] = {chance.choice(["min", "max"]): round(chance.uniform(*SPANS[name]), 2)}
            design = model.design(reference, bounds=bounds, **options)
            start, step = design.reference, options["step"]
            for mix in (*design.mixes, *design.plan):
                assert_placeable(mix)
                for field, bound in bounds.items():
                    assert bound.get("min", 0) - 1e-6 <= figures(mix)[field] <= bound.get("max", 999) + 1e-6
                assert abs(mix.binder_kg_m3 / start.binder_kg_m3 - 1) <= step["binder_percent"] / 100 + 1e-3
                assert abs(mix.replacement_percent - start.replacement_percent) <= step["replacement_percent"] + 0.01
                if "specification" in options:
                    assert all(rule.passed for rule in model.check(mix.mix, specification=XC3).rules[1:])
            carbon = design.mixes[0].carbon_kg_co2e_m3 if design.mixes else float("inf")
            assert carbon >= 0.998 * least_carbon  # the search is over whole kilograms
            least_carbon, trials, planned = carbon, trials + len(design.mixes), planned + len(design.plan)
    assert min(trials, planned) > 30


def test_a_plan_about_a_reference_keeps_the_step_and_can_be_placed(rha):
    plan = rha.plan(reference_mix=mix_of(rha, 0.42, 10), count=20, step={"binder_percent": 10})
    for mix in plan.mixes:
        assert_placeable(mix)
        assert (mix.binder_kg_m3, mix.test_ages_days) == (pytest.approx(175 / 0.42, rel=0.1), [28])


def test_the_rules_for_placing_yield_to_what_the_plant_has_made(ggbfs):
    def richest(ratio, dose, tested=None):
        tests = plant(generated_tests(ggbfs, [tested])) if tested else {}
        mix, step = mix_of(ggbfs, ratio, superplasticizer_percent=dose), {"binder_percent": 80}
        return max(each.binder_kg_m3 for each in ggbfs.design(mix, target_mean_mpa=9, step=step, **tests).frontier)

    assert richest(0.45, 0) == pytest.approx(175 / 0.40, abs=2)
    assert richest(0.36, 0) == pytest.approx(175 / 0.36, abs=2)
    assert richest(0.45, 0, mix_of(ggbfs, 0.37)) == pytest.approx(175 / 0.37, abs=2)
    assert richest(0.45, 1) == pytest.approx(550, abs=2)
    assert richest(0.45, 1, mix_of(ggbfs, 0.30, superplasticizer_percent=1)) == pytest.approx(175 / 0.30, abs=2)


@pytest.mark.parametrize(("doses", "expected"), [((0, 0.3, 1.3), 0.8), ((0.5, 0.3, 0.2), 0.3)])
def test_the_superplasticizer_follows_the_plants_own_mixes_where_they_show_a_rise(ggbfs, doses, expected):
    binders = (300, 390, 490)
    mixes = [mix_of(ggbfs, 175 / kg, superplasticizer_percent=dose) for kg, dose in zip(binders, doses, strict=True)]
    options = plant(generated_tests(ggbfs, mixes)) | {"bounds": {"binder_kg_m3": {"min": 440, "max": 440}}}
    design = ggbfs.design(mixes[1], target_mean_mpa=20, **options)
    assert design.mixes[0].ratios["superplasticizer_percent"] == pytest.approx(expected, abs=0.01)
    assert ("dose_follows_plant" in codes(design.findings)) == (expected != 0.3)


@pytest.mark.parametrize("additions", [[], ["ggbfs"], ["ggbfs", "limestone"]])
def test_each_trial_is_a_real_alternative_and_shows_its_early_strength(ggbfs, additions):
    options = plant(generated_tests(ggbfs, six_mixes(ggbfs), 1.3)) | {"additions": additions, "count": 10}
    design = ggbfs.design(REFERENCE, specification=XC3, **options)
    assert (len(design.mixes) > 1, "few_alternatives" in codes(design.findings)) == (
        bool(additions),
        len(additions) < 2,
    )
    for better, worse in itertools.combinations(design.mixes, 2):
        assert any(worse.weights.get(each.mass_field, 0) < better.weights.get(each.mass_field, 0) for each in BINDERS)
    for early, of_reference in zip(design.mixes[0].early_strengths, design.reference.early_strengths, strict=True):
        young = design.mixes[0].mix | {"age_days": early.age_days}
        assert early.strength_mpa == ggbfs.predict(young, **plant(options["plant_tests"])).strength_mpa
        assert early.percent_of_reference == round(100 * early.strength_mpa / of_reference.strength_mpa, 1)
    assert [each.age_days for each in design.reference.early_strengths] == [3, 7]


def test_a_trial_batch_is_the_worked_example_and_its_mass_does_not_depend_on_moisture(ggbfs):
    mix = REFERENCE | {"fine_aggregate_kg_m3": 780}
    wet = {"fine_aggregate": {"moisture_percent": 5, "absorption_percent": 1.2}}
    wet |= {"coarse_aggregate": {"moisture_percent": 0.5, "absorption_percent": 0.8}}
    weighed = ggbfs.design(mix, target_mean_mpa=30, trial_batch={"volume_l": 1000, **wet}).reference.batch_kg
    expected = {"cement": 252, "ggbfs": 108, "superplasticizer": 2}
    expected |= {"water": 143.8, "fine_aggregate": 809.3, "coarse_aggregate": 1036.9}
    assert weighed == pytest.approx(expected, abs=0.05)

    design = ggbfs.design(mix, target_mean_mpa=28, trial_batch={"volume_l": 40, **wet})
    assert design.mixes
    assert design.plan
    for each in (*design.mixes, *design.plan, *ggbfs.plan([mix], trial_batch={"volume_l": 40, **wet}).mixes):
        dry_kg = 0.04 * sum(kg for name, kg in each.weights.items() if name.endswith("kg_m3"))
        assert sum(each.batch_kg.values()) == pytest.approx(dry_kg, abs=0.004)


@pytest.mark.parametrize(
    ("state", "says"),
    [
        ({"moisture_percent": 28, "absorption_percent": 1}, "more water than the mix holds"),
        ({"moisture_percent": 0.05, "absorption_percent": 0.012}, "looks like a fraction"),
        ({"moisture_percent": 5}, "absorption_percent: is required"),
    ],
)
def test_an_impossible_trial_batch_is_refused(ggbfs, state, says):
    with pytest.raises(InvalidInputError, match=says):
        ggbfs.plan([REFERENCE], trial_batch={"volume_l": 40, "fine_aggregate": state})


def test_following_the_plan_for_a_second_age_settles_the_doubt(ggbfs):
    tests = ggbfs.read_plant_tests(CUBES.read_bytes()).history
    tests = [
        mix | {"strength_mpa": mpa} for mix, mpa in zip(tests.mixes.records("weights"), tests.strength_mpa, strict=True)
    ]
    options = {"specification": XC3, "other_ages": [{"age_days": 2, "target_mean_mpa": 15}]}
    before = ggbfs.design(REFERENCE, **options, **plant(tests, "cube"))
    (planned,) = before.plan
    assert (planned.is_reference, planned.test_ages_days) == (True, [2])
    assert "Test the reference at 2 days" in before.message

    after = ggbfs.design(
        REFERENCE, **options, **plant([*tests, planned.mix | {"age_days": 2, "strength_mpa": 18}], "cube")
    )
    assert after.reference.meets
    assert after.reference.rules[1].probability > max(0.99, before.reference.rules[1].probability)
    assert after.mixes[0].carbon_kg_co2e_m3 < before.mixes[0].carbon_kg_co2e_m3


def test_a_cold_age_is_planned_at_its_own_temperature(ggbfs):
    cold = {"age_days": 3, "curing_temperature_c": 10}
    options = plant(generated_tests(ggbfs, [REFERENCE] * 8)) | {"target_mean_mpa": 20}
    other = cold | {"target_mean_mpa": 0.97 * ggbfs.predict(REFERENCE | cold).strength_mpa}
    first = ggbfs.design(REFERENCE, other_ages=[other], **options).plan[0]
    assert (first.test_ages_days, first.test_temperatures_c) == ([3], [10])


def test_heat_that_earns_no_credit_yet_is_planned_for(ggbfs):
    hot = {"age_days": 1, "curing_temperature_c": 50}
    other = hot | {"target_mean_mpa": ggbfs.predict(REFERENCE | hot).strength_mpa}
    design = ggbfs.design(REFERENCE, target_mean_mpa=15, other_ages=[other])
    assert (codes(design.remedy)[0], "at 1 day (cured at 50 °C)" in design.message) == ("test_plan", True)


def test_a_remedy_widens_the_step_before_it_overrules_a_limit(ggbfs):
    (change,) = ggbfs.design(REFERENCE, target_mean_mpa=15, bounds={"ggbfs_percent": {"max": 0}}).remedy
    assert (change.field, change.max, change.value) == ("step.replacement_percent", 15, 31)


def test_a_reference_that_would_need_its_binder_doubled_is_the_wrong_one(ggbfs):
    design = ggbfs.design(mix_of(ggbfs, 0.95), target_mean_mpa=15, bounds={"water_binder_ratio": {"max": 0.45}})
    assert codes(design.remedy) == ["change_reference"]


def test_trials_say_what_doubt_costs_when_the_reference_is_just_short_at_its_median(ggbfs):
    mix = mix_of(ggbfs, 0.6, superplasticizer_percent=0.5)
    target_mpa, step = 1.03 * ggbfs.predict(mix).strength_mpa, {"binder_percent": 80}
    design = ggbfs.design(mix, target_mean_mpa=target_mpa, step=step)
    at_median = ggbfs.design(mix, target_mean_mpa=target_mpa, step=step, confidence=0.5)
    for_doubt = 100 * (1 - at_median.mixes[0].carbon_kg_co2e_m3 / design.mixes[0].carbon_kg_co2e_m3)
    assert (design.findings[1].code, design.findings[1].value) == ("doubt_is_costly", pytest.approx(for_doubt, abs=2))
    assert ("is for doubt" in design.message, bool(design.plan), at_median.plan) == (True, True, [])


@pytest.mark.parametrize("strength_class", ["C30/37", "C40/50", "C70/85", "C100/115"])
@pytest.mark.parametrize("bounds", [{}, {"binder_kg_m3": {"max": 340}}])
def test_without_tests_the_remedy_leads_with_testing_and_never_goes_under_a_code(ggbfs, strength_class, bounds):
    design = ggbfs.design(REFERENCE, specification=XC3 | {"strength_class": strength_class}, bounds=bounds)
    assert set(codes(design.remedy)) <= {"test_plan", "bound", "practical_step", "change_reference"}
    assert (codes(design.remedy)[0] == "test_plan") == bool(design.plan) == (strength_class in ("C30/37", "C40/50"))
    assert all(each.binder_kg_m3 <= 340 for each in design.plan if bounds)


def test_a_blend_that_lies_on_a_rule_for_placing_still_has_binder_to_spare(rha):
    mix = mix_of(rha, 0.45, 22.2, mix_code="A")
    tests = generated_tests(rha, [mix] * 6, 1.5)
    (code,) = rha.monitor(tests, specimen="cylinder", specification={"code": "en206", "strength_class": "C16/20"}).mixes
    assert code.spare_binder_kg_m3 == pytest.approx(0.2 * 175 / 0.45, abs=1)


def test_a_reference_that_breaks_the_users_limit_does_not_meet(ggbfs):
    reference = ggbfs.design(REFERENCE, target_mean_mpa=15, bounds={"binder_kg_m3": {"max": 340}}).reference
    assert not reference.meets
    assert [(each.code, each.value, each.max) for each in reference.unmet] == [("bound", 360, 340)]


def test_a_reference_may_be_given_by_its_code_and_no_trial_keeps_its_labels(ggbfs):
    tests = [test | {"mix_code": "C30", "batch": n} for n, test in enumerate(generated_tests(ggbfs, [REFERENCE] * 4))]
    options = plant(tests) | {"mix_designs": [REFERENCE | {"mix_code": "C30"}]}
    design = ggbfs.design({"mix_code": "C30", "batch": 2}, target_mean_mpa=30, **options)
    assert design.reference.binder_kg_m3 == 360
    for trial in design.mixes:
        assert not trial.mix.keys() & {"mix_code", "batch"}
        assert trial.prediction == ggbfs.predict(trial.mix, **options)
