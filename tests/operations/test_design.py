"""Designs, for any sound model. All plant tests here are generated."""

import itertools
import random

import numpy as np
import pytest

import mixstrength
from mixstrength import InvalidInputError
from mixstrength.concrete.carbon import per_m3
from mixstrength.concrete.materials import ADDITIONS
from tests import support
from tests.support import generated_tests, plant

NAMES = [addition.name for addition in ADDITIONS]
PRICES = {"cement": 0.12, "addition": 0.09, "fine_aggregate": 0.012, "coarse_aggregate": 0.015}
WIDE = {"replacement_percent": 30, "binder_percent": 45}
SPECIFICATIONS = [
    {"code": "en206", "strength_class": "C20/25"},
    {"code": "en206", "strength_class": "C25/30", "exposure_classes": ["XC4", "XF3"], "standard_deviation_mpa": 3},
    {"code": "aci", "specified_strength_psi": 3000, "exposure_classes": ["S2"]},
    {"code": "aci", "specified_strength_mpa": 30, "exposure_classes": ["F3"], "nominal_max_aggregate_mm": 19},
]


def mix_of(model, ratio=0.45, percent=15, **changes):
    """With a superplasticizer, so that the rules for placing leave it the whole step."""
    return support.mix_of(model, ratio, percent, **{"superplasticizer_percent": 0.5} | changes)


def six_mixes(model, **changes):
    return support.six_mixes(model, **{"superplasticizer_percent": 0.5} | changes)


def at_plant(model, factor=1.0, **changes):
    return plant(generated_tests(model, six_mixes(model, **changes), factor))


def share_of(model, share, mix=None):
    """A target that is this share of what the mix gives."""
    return round(share * model.predict(mix or mix_of(model)).strength_mpa, 1)


def codes(findings):
    return [finding.code for finding in findings]


def as_printed(trial):
    """Whole kilograms, and ratios as a batch sheet has them."""
    decimals = {"water_binder_ratio": 3, "superplasticizer_kg_m3": 2, "superplasticizer_percent": 6}
    for form in (trial.weights, trial.ratios):
        yield {
            name: round(value, decimals.get(name, 0 if name.endswith("kg_m3") else 1)) for name, value in form.items()
        }


def test_the_least_request_gives_distinct_mixes_best_first(model):
    design = model.design(model.info.example, target_mean_mpa=share_of(model, 0.6, model.info.example))
    carbon = [trial.carbon_kg_co2e_m3 for trial in design.mixes]
    assert (len(carbon), carbon, design.additions) == (3, sorted(carbon), [model.info.family])
    for one, other in itertools.combinations(design.mixes, 2):
        assert abs(one.replacement_percent - other.replacement_percent) > 4.9
    saving = 100 * (1 - carbon[0] / design.reference.carbon_kg_co2e_m3)
    assert design.mixes[0].carbon_saving_percent == pytest.approx(saving, abs=0.06)
    assert (design.obstacles, design.remedy, design.binding_limits) == ([], [], [])
    assert len(design.frontier) > 10
    for name in ("carbon_kg_co2e_m3", "assured_mean_mpa"):
        assert (np.diff([getattr(point, name) for point in design.frontier]) >= 0).all()


def random_request(model, chance):
    """A reference, what it must meet, and the options of a design."""
    water, air, factor = round(chance.uniform(155, 190), 1), round(chance.uniform(4.5, 6), 1), chance.uniform(1.3, 1.6)
    mix = mix_of(model, 0.42, water_kg_m3=water, air_percent=air, superplasticizer_percent=0.7)
    reference = getattr(model.sweep(mix, "age_days", values=[28]).reference, chance.choice(["ratios", "weights"]))
    specimen, specification = chance.choice(["cylinder", "cube"]), chance.choice([None, *SPECIFICATIONS])
    tests = generated_tests(
        model,
        six_mixes(model, air_percent=air, superplasticizer_percent=0.7),
        factor * (1.25 if specimen == "cube" else 1),
    )
    needs = {"specification": specification} if specification else {"target_mean_mpa": share_of(model, factor, mix)}
    if chance.random() < 0.5:
        needs["other_ages"] = [{"age_days": 3, "target_mean_mpa": share_of(model, 0.8, mix | {"age_days": 3})}]
    additions = [model.info.family, *chance.sample(NAMES, chance.randrange(4))]
    objective = chance.choice(["carbon", "replacement"])
    return reference, needs | plant(tests, specimen), {"additions": additions, "objective": objective}


def test_every_trial_as_printed_passes_the_check_it_was_made_for(model):
    chance, checked = random.Random(0), 0
    for _ in range(12):
        reference, needs, options = random_request(model, chance)
        for trial in model.design(reference, **needs, **options).mixes:
            check, checked = model.check(trial.mix, **needs), checked + 1
            assert (check.prediction, check.rules) == (trial.prediction, trial.rules)
            assert (trial.meets, trial.unmet) == (True, [])
            assert {model.check(each, **needs).verdict for each in (trial.mix, *as_printed(trial))} == {"likely"}
            assert trial.volume_m3 == pytest.approx(1, abs=0.002)
            assert all(trial.mix[kept] == reference[kept] for kept in ("water_kg_m3", "air_percent"))
            sand_to_stone = trial.mix["fine_aggregate_kg_m3"] / trial.mix["coarse_aggregate_kg_m3"]
            assert sand_to_stone == pytest.approx(740 / 1030, abs=0.002)
    assert checked > 24


@pytest.mark.parametrize("objective", ["carbon", "cost", "replacement"])
@pytest.mark.parametrize("share", [0.55, 0.7])
def test_a_full_grid_over_three_additions_finds_nothing_much_better(model, objective, share):
    own, target_mpa = model.info.family, share_of(model, share)
    prices = PRICES | {own: PRICES["addition"], "fly_ash": 0.05, "silica_fume": 0.4}
    options = {"additions": [own, "fly_ash", "silica_fume"], "objective": objective, "prices": prices}
    best = model.design(mix_of(model), target_mean_mpa=target_mpa, **options).mixes[0]

    axes = (175 / 0.45 * np.linspace(0.8, 1.2, 53), np.r_[0, 3:31], np.r_[0, 3:16], [0, 3, 4, 5])
    binder, *percents = (axis.ravel() for axis in np.meshgrid(*axes))
    shares = np.array([dict(zip(options["additions"], percents, strict=True)).get(name, 0 * binder) for name in NAMES])
    conditioned = model.conditioned({})
    grid = conditioned.mixes([mix_of(model)], "").repeat(len(binder)).reproportion(binder, shares, 1.0)
    allowed = (shares.sum(axis=0) <= 30) & (conditioned.estimate(grid).assured_mean_mpa(0.9) >= target_mpa)
    if objective == "replacement":
        assert shares.sum(axis=0)[allowed].max() <= best.replacement_percent + 1
    elif objective == "cost":
        assert per_m3(grid, prices)[allowed].min() >= 0.985 * best.cost_per_m3
    else:
        factors = model.design(mix_of(model), target_mean_mpa=target_mpa).carbon_factors
        assert per_m3(grid, factors)[allowed].min() >= 0.985 * best.carbon_kg_co2e_m3


def test_tests_and_a_lower_confidence_both_save_carbon(model):
    def least_carbon(**options):
        return model.design(mix_of(model), target_mean_mpa=share_of(model, 0.75), **options).mixes[0].carbon_kg_co2e_m3

    assert max(least_carbon(confidence=0.6), least_carbon(**at_plant(model))) < 0.95 * least_carbon()


def test_only_the_step_takes_a_design_further_from_the_reference(ggbfs):
    def design(**options):
        return ggbfs.design(mix_of(ggbfs, percent=30), target_mean_mpa=10, **options)

    def reach(design):
        found = np.array([(each.binder_kg_m3, each.replacement_percent) for each in design.mixes + design.frontier])
        return [found[:, 0].min(), found[:, 0].max(), found[:, 1].max()]

    binder = 175 / 0.45
    usual = pytest.approx([0.8 * binder, 1.2 * binder, 45], rel=0.01)
    assert reach(design()) == usual
    assert reach(design(**plant(generated_tests(ggbfs, [mix_of(ggbfs, 0.35, 70)] * 2)))) == usual
    bounds = {"water_binder_ratio": {"min": 0.25}, "ggbfs_percent": {"min": 20, "max": 60}}
    bounded = design(bounds=bounds)
    assert reach(bounded) == usual
    beyond = [(each.field, each.min, each.max, each.value) for each in bounded.findings if "beyond" in each.code]
    assert beyond == [("water_binder_ratio", 0.25, None, 0.375), ("ggbfs_percent", None, 60, 45)]
    wide = design(step={"replacement_percent": 30, "binder_percent": 10})
    assert reach(wide) == pytest.approx([0.9 * binder, 1.1 * binder, 60], rel=0.01)
    assert [each.replacement_percent for each in design(step={"replacement_percent": 0}).mixes] == [
        pytest.approx(30, abs=0.3)
    ]


@pytest.mark.parametrize(
    ("reference", "options", "searched"),
    [
        ({"fly_ash_percent": 20}, {}, ["ggbfs", "fly_ash"]),
        ({"fly_ash_percent": 20}, {"additions": ["limestone", "ggbfs"]}, ["ggbfs", "limestone"]),
        ({}, {"additions": []}, []),
        ({}, {"bounds": {"metakaolin_percent": {"max": 8}}}, ["ggbfs"]),
        ({"fly_ash_percent": 20, "ggbfs_percent": 0}, {"prices": {"cement": 0.1, "fly_ash": 0.05}}, ["fly_ash"]),
    ],
)
def test_only_the_additions_that_the_plant_has_are_used(ggbfs, reference, options, searched):
    design = ggbfs.design(mix_of(ggbfs) | reference, target_mean_mpa=18, **options)
    used = {name for each in design.mixes + design.frontier for name in NAMES if each.weights.get(f"{name}_kg_m3")}
    assert (design.additions, used <= set(searched), bool(used)) == (searched, True, bool(searched))


def test_each_additions_price_and_carbon_steer_the_design(ggbfs):
    def fly_ash(**options):
        design = ggbfs.design(mix_of(ggbfs), target_mean_mpa=15, additions=["ggbfs", "fly_ash"], **options)
        return design.mixes[0].mix.get("fly_ash_percent", 0)

    assert fly_ash(carbon_factors={"fly_ash": 2}) == 0 < fly_ash(carbon_factors={"ggbfs": 2})
    dear, cheap = (fly_ash(objective="cost", prices=PRICES | {"fly_ash": price}) for price in (1, 0.001))
    assert dear == 0 < cheap


@pytest.mark.parametrize("form", ["ratios", "weights"])
@pytest.mark.parametrize(
    ("name", "bound", "room"),
    [
        ("replacement_percent", {"max": 8}, 0),
        ("replacement_percent", {"min": 17.5, "max": 17.5}, 0.04),
        ("replacement_percent", {"max": 0}, 0),
        ("fly_ash_percent", {"min": 20, "max": 24}, 0),
        ("binder_kg_m3", {"min": 520}, 0),
        ("binder_kg_m3", {"min": 450, "max": 450}, 1),
        ("cement_kg_m3", {"min": 400}, 0),
        ("cement_kg_m3", {"min": 333, "max": 333}, 1),
        ("water_binder_ratio", {"max": 0.33}, 0),
        ("water_binder_ratio", {"min": 0.42, "max": 0.42}, 0.001),
    ],
)
def test_the_users_bounds_hold(ggbfs, name, bound, room, form):
    reference = getattr(ggbfs.sweep(mix_of(ggbfs), "age_days", values=[28]).reference, form)
    design = ggbfs.design(
        reference, target_mean_mpa=20, bounds={name: bound}, additions=["ggbfs", "fly_ash"], step=WIDE
    )
    assert design.mixes
    for trial in design.mixes + design.frontier:
        value = (trial.model_dump() | trial.ratios | trial.weights)[name]
        assert bound.get("min", 0) - room <= value <= bound.get("max", np.inf) + room


def test_a_codes_limits_are_kept_exactly(model):
    specification = {"code": "aci", "specified_strength_mpa": 35, "exposure_classes": ["F3"]}
    reference = mix_of(model, 0.42, {"ggbfs": 45, "rha": 20}[model.info.family], air_percent=6)
    tests = at_plant(model, 1.8, air_percent=6)
    design = model.design(reference, specification=specification, objective="replacement", **tests)
    assert design.mixes[0].replacement_percent == {"ggbfs": 50, "rha": 25}[model.info.family]
    assert all(trial.water_binder_ratio <= 0.4 for trial in design.mixes + design.frontier)
    assert (design.reference.verdict, codes(design.reference.unmet)) == ("unlikely", ["water_cementitious_ratio"])


def test_the_references_air_is_judged_as_a_check_judges_it(ggbfs):
    def design(air_percent, **size):
        specification = {"code": "aci", "specified_strength_mpa": 31, "exposure_classes": ["F2"]} | size
        tests = at_plant(ggbfs, 1.6, air_percent=5)
        return ggbfs.design(mix_of(ggbfs, air_percent=air_percent), specification=specification, **tests)

    assert design(4.46, nominal_max_aggregate_mm=19).mixes
    for air_percent in (2, 5):
        unsized = design(air_percent)
        asked = [(each.code, each.field, each.min, each.value) for each in unsized.obstacles + unsized.remedy]
        assert asked == [("aggregate_size_needed", "nominal_max_aggregate_mm", None, None)] * 2


def test_the_frontier_says_which_mixes_fall_short(model):
    design = model.design(mix_of(model), target_mean_mpa=share_of(model, 0.95), **at_plant(model))
    assert {point.meets for point in design.frontier} == {True, False}
    for point in design.frontier:
        assert point.meets == (point.probability >= 0.9) == (point.verdict == "likely")
        assert codes(point.unmet) == ([] if point.meets else ["mean_strength"])


@pytest.mark.parametrize("temperature_c", [10, 15, 27, 30])
def test_a_design_is_made_wherever_a_check_is_likely(model, temperature_c):
    mix = mix_of(model, curing_temperature_c=temperature_c)
    for options in (
        {"target_mean_mpa": share_of(model, 0.5, mix)},
        {"target_mean_mpa": share_of(model, 0.85, mix)} | at_plant(model, curing_temperature_c=temperature_c),
    ):
        assert model.check(mix, **options).verdict == "likely"
        best = model.design(mix, **options).mixes[0]
        assert (best.carbon_saving_percent > 0, best.mix["curing_temperature_c"]) == (True, temperature_c)


def test_when_doubt_binds_the_answer_is_the_plan(model):
    mix = mix_of(model)
    target_mpa = model.design(mix, target_mean_mpa=10).frontier[-1].assured_mean_mpa + 2
    design = model.design(mix, target_mean_mpa=target_mpa)
    assert (design.mixes, codes(design.findings)) == ([], ["no_mix", "doubt_binds"])
    assert (codes(design.remedy)[0], [each.test_ages_days for each in design.plan]) == ("test_plan", [[28]] * 5)
    tests = generated_tests(model, [each.mix for each in design.plan])
    assert model.design(mix, target_mean_mpa=target_mpa, **plant(tests)).mixes


def test_mixes_that_are_richer_only_for_doubt_say_so(ggbfs):
    assured_mpa = ggbfs.design(mix_of(ggbfs), target_mean_mpa=10).reference.assured_mean_mpa
    options = {"target_mean_mpa": 1.12 * assured_mpa, "bounds": {"replacement_percent": {"max": 15}}}
    design = ggbfs.design(mix_of(ggbfs), **options)
    assert (design.mixes[0].carbon_saving_percent < 0, codes(design.findings)[1]) == (True, "doubt_is_costly")
    assert [each.replacement_percent <= 15 for each in design.plan] == [True] * 5


@pytest.mark.parametrize(
    ("reference", "options", "conflict"),
    [
        ({}, {"target_mean_mpa": 190}, [("mean_strength", None, 190, None)]),
        (
            {},
            {"bounds": {"binder_kg_m3": {"max": 250}, "cement_kg_m3": {"min": 300}}},
            [("bound", "binder_kg_m3", None, 250), ("bound", "cement_kg_m3", 300, None)],
        ),
        (
            {},
            {"bounds": {"binder_kg_m3": {"min": 280, "max": 280}, "cement_kg_m3": {"min": 300}}},
            [("bound", "binder_kg_m3", None, 280), ("bound", "cement_kg_m3", 300, None)],
        ),
        (
            {},
            {"bounds": {"ggbfs_percent": {"min": 30}, "replacement_percent": {"max": 20}}},
            [("bound", "replacement_percent", None, 20), ("bound", "ggbfs_percent", 30, None)],
        ),
        (
            {},
            {"specification": SPECIFICATIONS[2], "bounds": {"water_binder_ratio": {"min": 0.5}}},
            [("bound", "water_binder_ratio", 0.5, None), ("water_cementitious_ratio", None, None, 0.45)],
        ),
        (
            {"water_binder_ratio": 0.7},
            {"specification": SPECIFICATIONS[2]},
            [("water_cementitious_ratio", None, None, 0.45), ("practical_step", "binder_kg_m3", None, 300)],
        ),
        ({}, {"specification": SPECIFICATIONS[3]}, [("air_content", "air_percent", 3.5, None)]),
    ],
)
def test_when_nothing_qualifies_the_limits_that_conflict_are_named(ggbfs, reference, options, conflict):
    options = options if options.keys() & {"specification", "target_mean_mpa"} else options | {"target_mean_mpa": 15}
    design = ggbfs.design(mix_of(ggbfs) | reference, **options)
    assert [(each.code, each.field, each.min, each.max) for each in design.obstacles] == conflict
    assert (design.mixes, design.plan, "test_plan" in codes(design.remedy)) == ([], [], False)
    assert design.binding_limits == [each.message for each in design.obstacles]
    assert all(each.message in design.message for each in design.obstacles + design.remedy)


def test_a_reference_outside_the_data_is_told_what_to_change(ggbfs):
    most = ggbfs.info.ranges.trained["superplasticizer_percent"].max
    design = ggbfs.design(mix_of(ggbfs, superplasticizer_percent=most + 1), target_mean_mpa=10)
    assert [(each.code, each.max) for each in design.obstacles] == [("outside_data", most)]
    assert [(each.code, each.field, each.value) for each in design.remedy] == [
        ("change_input", "superplasticizer_percent", most)
    ]


def test_the_remedy_admits_a_mix_and_half_of_it_does_not(ggbfs):
    chance, tried = np.random.default_rng(0), 0
    spans = {"binder_kg_m3": (250, 520), "cement_kg_m3": (150, 450), "water_binder_ratio": (0.3, 0.7)}
    spans |= {"replacement_percent": (5, 70), "fly_ash_percent": (5, 40)}
    for _ in range(24):
        names = chance.choice(list(spans), 2, replace=False).tolist()
        bounds = {name: {str(chance.choice(["min", "max"])): round(chance.uniform(*spans[name]), 2)} for name in names}
        options = {"target_mean_mpa": share_of(ggbfs, chance.uniform(0.5, 1.1)), "bounds": bounds}
        options["additions"] = ["ggbfs", "fly_ash"]
        remedy = [each for each in ggbfs.design(mix_of(ggbfs), **options).remedy if each.code != "test_plan"]
        if remedy and codes(remedy) != ["change_reference"]:
            tried += 1
            assert ggbfs.design(mix_of(ggbfs), **moved(options, remedy, 1)).mixes
            if all(abs(each.value / (each.min or each.max) - 1) > 0.25 for each in remedy):
                assert not ggbfs.design(mix_of(ggbfs), **moved(options, remedy, 0.5)).mixes
    assert tried > 8


def moved(options, remedy, share):
    options = options | {"bounds": {name: dict(bound) for name, bound in options["bounds"].items()}}
    for change in remedy:
        end = "min" if change.max is None else "max"
        value = share * change.value + (1 - share) * getattr(change, end)
        if change.code == "mean_strength":
            options["target_mean_mpa"] = value
        elif change.code == "practical_step":
            options["step"] = options.get("step", {}) | {change.field.removeprefix("step."): value}
        else:
            options["bounds"][change.field][end] = value
    return options


def test_prices_that_are_left_out_are_named(rha):
    design = rha.design(rha.info.example, target_mean_mpa=25, prices=PRICES)
    assert (
        design.unpriced
        == design.findings[codes(design.findings).index("unpriced")].names
        == ["water", "superplasticizer"]
    )
    assert design.reference.cost_per_m3 == pytest.approx(405 * 0.12 + 45 * 0.09 + 700 * 0.012 + 1060 * 0.015)


@pytest.mark.parametrize(
    ("options", "field", "code"),
    [
        ({"objective": "cost"}, "prices.cement", "required"),
        ({"prices": {"cement": 0.1}}, "prices.rha", "required"),
        ({"prices": PRICES, "additions": ["rha", "fly_ash"]}, "prices.fly_ash", "required"),
        ({"prices": {"cement": 0.1, "fly_ash": 0.1}, "additions": ["fly_ash"]}, "prices.rha", "required"),
        ({"bounds": {"replacement_percent": {"max": 120}}}, "bounds.replacement_percent.max", "out_of_bounds"),
        ({"bounds": {"rha_percent": {"max": 0.2}}}, "bounds.rha_percent.max", "looks_like_fraction"),
        ({"bounds": {"binder_kg_m3": {"min": 400, "max": 300}}}, "bounds.binder_kg_m3", "conflict"),
        ({"bounds": {"ggbfs_percent": {"min": 10}}, "additions": ["rha"]}, "bounds.ggbfs_percent.min", "conflict"),
        ({"bounds": {"fly_ash_percent": {"min": 10}}}, "bounds.fly_ash_percent.min", "conflict"),
        ({"step": {"binder_percent": 0.2}}, "step.binder_percent", "looks_like_fraction"),
        ({"carbon_factors": {"cement": 760}}, "carbon_factors.cement", "out_of_bounds"),
        ({"carbon_factors": {"fine_aggregate": 4.5}}, "carbon_factors.fine_aggregate", "out_of_bounds"),
        ({"additions": ["glass"]}, "additions.0", "unknown_choice"),
        ({"additions": ["fly_ash"], "recipe": "published"}, "additions", "material_not_in_model"),
    ],
)
def test_a_bad_request_is_refused_by_name(rha, options, field, code):
    with pytest.raises(InvalidInputError) as refusal:
        rha.design(rha.info.example, target_mean_mpa=30, **options)
    assert (refusal.value.errors[0].field, refusal.value.errors[0].code) == (field, code)


@pytest.mark.parametrize("family", ["ggbfs", "rha"])
def test_the_published_models_design_too(family):
    model = mixstrength.load(family, recipe="published")
    target = {"target_mean_mpa": share_of(model, 0.4, model.info.example)}
    assert model.check(model.design(model.info.example, **target).mixes[0].mix, **target).verdict == "likely"
