"""What `anchored` must do on any blend."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mixstrength.training.evaluation.whole_models import random_mixes

from mixstrength.concrete.cements import CEMENTS
from mixstrength.concrete.materials import ADDITIONS, BINDERS
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.validation import UncheckedMixes
from tests.strength.blends import ROUNDING, assert_physical, random_blends, scaled
from tests.support import generated_tests, mix_of, plant, quick, six_mixes

BASE = {"water_kg_m3": 170, "fine_aggregate_kg_m3": 760, "coarse_aggregate_kg_m3": 1020}
AGES_DAYS = np.geomspace(0.1, 2000, 40).tolist()
blends = st.fixed_dictionaries(
    {
        "water_binder_ratio": st.floats(0.25, 0.8),
        "water_kg_m3": st.floats(140, 210),
        "fine_aggregate_kg_m3": st.floats(600, 900),
        "coarse_aggregate_kg_m3": st.floats(850, 1150),
        "ggbfs_percent": st.sampled_from([0, 20, 40]),
    },
    optional={
        **{addition.percent_field: st.integers(2, 7) for addition in ADDITIONS[1:]},
        "curing_temperature_c": st.floats(2, 70),
        "cement_strength_class": st.sampled_from([32.5, 42.5, 52.5]),
        "cement_type": st.sampled_from(["CEM II/A-LL", "CEM II/B-V", "CEM III/A", "Type III", "Type V"]),
    },
)


def strengths(model, mixes, **options):
    results = model.predict_batch(mixes, **options)
    assert all(0 < r.interval.lower_mpa <= r.strength_mpa <= r.interval.upper_mpa < np.inf for r in results)
    return np.array([result.strength_mpa for result in results])


def ratio(model, mix, change):
    return model.predict(mix | change).strength_mpa / model.predict(mix).strength_mpa


def test_strength_never_falls_with_age_nor_rises_with_water_binder_ratio_or_air(model):
    assert_physical(model, 20_000)


@pytest.mark.parametrize("binder", BINDERS, ids=lambda binder: binder.name)
def test_the_law_never_rises_when_one_binder_is_cut(model, binder):
    curve, mixes = model.predictor.parameters.curve, random_blends(3000).replace(curing_temperature_c=20)
    assert (curve.read(scaled(mixes, 0.9, binder.mass_field)).ln_law <= curve.read(mixes).ln_law + 1e-7).all()


def test_the_law_at_other_ages_is_the_law(model):
    curve, mixes, ages_days = model.predictor.parameters.curve, random_blends(50), np.array([0.5, 7, 28, 400])
    for mix in (mixes.take([row]) for row in range(len(mixes))):
        on_curve = curve.read(mix)
        assert curve.ln_law_at(mix, on_curve.equivalent_age_days)[0] == pytest.approx(on_curve.ln_law)
    standard = mixes.replace(curing_temperature_c=20)
    expected = [curve.read(standard.replace(age_days=days)).ln_law for days in ages_days]
    assert curve.ln_law_at(standard, ages_days) == pytest.approx(np.array(expected))


@quick
@given(mix=blends, slope=st.floats(-4, 6), gain=st.floats(-0.8, 0.3))
def test_nor_does_it_fall_with_age_after_plant_tests_that_say_otherwise(model, mix, slope, gain):
    def perverse(mix):
        return np.exp(slope * (mix["water_binder_ratio"] - 0.47) + gain * (1 - np.sqrt(28 / mix["age_days"])))

    tested = [mix for age in (3, 28, 90) for mix in six_mixes(model, age_days=age)]
    tests = plant(generated_tests(model, tested, perverse))
    assert (np.diff(strengths(model, [mix | {"age_days": age} for age in AGES_DAYS], **tests)) >= 0).all()


@quick
@given(mix=blends)
def test_doubt_about_a_young_mix_never_passes_for_strength(model, mix):
    standard = mix | {"curing_temperature_c": 20}
    uppers = [
        answer.interval.upper_mpa for answer in model.predict_batch([standard | {"age_days": age} for age in AGES_DAYS])
    ]
    assert uppers == sorted(uppers)


@quick
@given(mix=blends)
def test_going_from_2_to_6_percent_of_air_costs_10_to_25_percent(model, mix):
    assert 0.75 <= ratio(model, mix, {"air_percent": 6}) <= 0.9


@quick
@given(mix=blends)
def test_a_higher_class_is_stronger_and_an_unknown_one_lies_between(model, mix):
    unknown = {name: value for name, value in mix.items() if name != "cement_strength_class"}
    low, middle, high = strengths(model, [mix | {"cement_strength_class": each} for each in (32.5, 42.5, 52.5)])
    assert 1.05 * low < middle < high / 1.05
    assert low / 1.05 < model.predict(unknown).strength_mpa < 1.05 * high


@pytest.mark.parametrize("cement", ["CEM II/B-V", "CEM III/A", "Type IS(70)"])
def test_what_a_cement_holds_slows_its_gain_and_leaves_28_days_alone(model, cement):
    early, standard = (ratio(model, mix_of(model, percent=0, age_days=age), {"cement_type": cement}) for age in (2, 28))
    assert early < 0.9
    assert standard == 1


@pytest.mark.parametrize(("percent", "expected"), [(0, (0.51, 0.72, 1.17)), (55, (0.29, 0.54, 1.32))])
def test_slag_gains_strength_about_as_the_medians_of_the_tables_do(ggbfs, percent, expected):
    ratios = [ratio(ggbfs, mix_of(ggbfs, 0.5, percent), {"age_days": age}) for age in (3, 7, 90)]
    assert ratios == pytest.approx(expected, abs=0.08)


@pytest.mark.parametrize("percent", [0, 10, 20])
def test_rha_follows_plain_concrete_to_28_days(rha, percent):
    assert ratio(rha, mix_of(rha, 0.5, percent), {"age_days": 7}) == pytest.approx(0.72, abs=0.06)


def test_cold_lowers_early_strength_and_more_so_with_slag(ggbfs):
    plain, slag = (ratio(ggbfs, mix_of(ggbfs, 0.45, p, age_days=7), {"curing_temperature_c": 5}) for p in (0, 50))
    assert slag < plain - 0.1 < 0.8


# The least share of its 28-day strength that any mix reached, from the Japan Cement Association's report F-51 by way
# of I. Rhee's corpus (CC BY 4.0). Two constants were set with these in view, so this guards a fit and is no validation.
@pytest.mark.parametrize(
    ("percent", "temperature_c", "age_days", "measured"),
    [
        (0, 10, 1, 0.043),
        (0, 10, 3, 0.307),
        (0, 20, 1, 0.164),
        (0, 30, 1, 0.292),
        (45, 10, 1, 0.023),
        (45, 10, 3, 0.155),
        (45, 20, 1, 0.085),
        (45, 20, 3, 0.269),
        (45, 20, 7, 0.504),
    ],
)
def test_a_slow_cement_lies_above_the_lower_limit_when_young_and_cold(
    model, percent, temperature_c, age_days, measured
):
    mix = mix_of(model, 0.6, 0) | {"ggbfs_percent": percent}
    young = model.predict(mix | {"age_days": age_days, "curing_temperature_c": temperature_c}).interval
    assert young.lower_mpa < measured * model.predict(mix).strength_mpa < young.upper_mpa


def test_the_first_days_median_is_that_of_the_studies(model):
    """The median plain mix in the public tables has about 0.4 of its 28-day strength at a day, at a w/b near 0.4."""
    assert ratio(model, mix_of(model, 0.4, 0), {"age_days": 1}) == pytest.approx(0.4, abs=0.04)


def with_every_cement(addition, percent, age_days):
    binder = {"cement_kg_m3": 4 * (100 - percent), addition.mass_field: 4 * percent}
    return Mixes.of(**binder, **BASE, age_days=age_days, cement_type=np.arange(len(CEMENTS)))


@quick
@given(addition=st.sampled_from(ADDITIONS), percent=st.floats(1, 90), age_days=st.sampled_from([0.5, 2, 28, 365]))
def test_an_addition_never_does_more_on_a_blended_cement_than_on_portland(model, addition, percent, age_days):
    curve = model.predictor.parameters.curve
    plain, added = (curve.read(with_every_cement(addition, each, age_days)).ln_strength for each in (0, percent))
    assert (added - plain <= added[0] - plain[0] + ROUNDING).all()


@quick
@given(addition=st.sampled_from(ADDITIONS), percent=st.floats(1, 95))
def test_a_binder_is_refused_or_warned_of_however_its_constituents_are_named(model, addition, percent):
    blended = with_every_cement(addition, percent, 28)
    held_kg_m3 = blended.held_percents / 100 * blended.column("cement_kg_m3")
    masses = {
        each.mass_field: blended.column(each.mass_field) + kg for each, kg in zip(ADDITIONS, held_kg_m3, strict=True)
    }
    opened = blended.replace(
        **masses, cement_kg_m3=blended.column("cement_kg_m3") - held_kg_m3.sum(axis=0), cement_type=0
    )

    rules = model.predictor.rules
    of_shares = [rule.source == "data" and rule.field.endswith("percent") for rule in rules.rules]
    sets = [model.predictor.check(UncheckedMixes.of(each, "weights")).valid for each in (blended, opened)]
    warned = [rules.judge(each)[0][of_shares].any(axis=0) for each in (blended, opened)]
    assert (sets[0] == sets[1]).all()
    assert (warned[0] == warned[1]).all()
    assert (warned[0] | ~sets[0])[blended.column("total_replacement_percent") > 88].all()


def test_slag_on_slag_cement_is_no_free_saving(model):
    mix = mix_of(model, percent=0) | {"ggbfs_percent": 70}
    portland, blended = (model.predict(mix | {"cement_type": name}) for name in ("CEM I", "CEM III/B"))
    assert blended.strength_mpa < 0.7 * portland.strength_mpa
    assert ["data" in {warning.source for warning in each.warnings} for each in (portland, blended)] == [False, True]
    assert blended.interval.lower_mpa / blended.strength_mpa < portland.interval.lower_mpa / portland.strength_mpa
    assert model.predict_batch([mix | {"cement_type": "CEM III/C"}])[0].errors[0].code == "binder_cannot_set"


@pytest.mark.parametrize(
    "names",
    [
        ("Type V", "Type I", "Type III"),
        ("LH", "GU", "HE"),
        ("CEM III/A 42.5 L", "CEM III/A 42.5 N", "CEM III/A 42.5 R"),
    ],
)
def test_rapid_and_slow_cements_keep_their_pace_and_meet_at_28_days(model, names):
    slow, normal, rapid = strengths(model, [mix_of(model, age_days=2, cement_type=name) for name in names])
    assert 1.05 * slow < normal < rapid / 1.05
    assert len(set(strengths(model, [mix_of(model, cement_type=name) for name in names]))) == 1


@pytest.mark.parametrize(
    ("change", "unused"),
    [
        ({"cement_type": "Type III"}, True),
        ({"cement_type": "Type III", "age_days": 3}, False),
        ({"cement_type": "Type II", "age_days": 3}, True),
        ({"cement_type": "CEM III/A", "ggbfs_percent": 0}, True),
        ({"cement_type": "CEM III/A"}, False),
        ({"cement_type": "CEM I 52.5"}, False),
    ],
)
def test_a_cement_is_listed_as_unused_just_where_it_changes_no_strength(ggbfs, change, unused):
    mix = mix_of(ggbfs) | change
    named, unnamed = ggbfs.predict_batch([mix, {name: mix[name] for name in mix.keys() - {"cement_type"}}])
    assert ("cement_type" in named.model.unused_inputs) == (named.strength_mpa == unnamed.strength_mpa) == unused
    assert "cement_type" not in unnamed.model.unused_inputs


def test_the_dose_is_unused_until_a_plants_tests_give_it_an_effect(ggbfs):
    dosed = [mix | {"superplasticizer_percent": dose} for dose in (0, 1.5) for mix in six_mixes(ggbfs)]
    tests = plant(generated_tests(ggbfs, dosed, lambda mix: 1 + mix["superplasticizer_percent"] / 10))
    for options, unused in (({}, True), (tests, False)):
        without, with_dose = ggbfs.predict_batch([dosed[0], dosed[6]], **options)
        assert (without.strength_mpa == with_dose.strength_mpa) == unused
        assert ("superplasticizer_percent" in with_dose.model.unused_inputs) == unused


def test_the_families_agree_and_each_learner_does_real_work(ggbfs, rha):
    mixes, predictors = random_mixes(seed=7), (ggbfs.predictor, rha.predictor)
    inside = mixes.take(np.all([each.rules.in_range(each.rules.judge(mixes)[0]) for each in predictors], axis=0))
    first, second = (each.estimate(inside) for each in predictors)
    assert np.quantile(np.abs(first.ln_median - second.ln_median), 0.95) < np.log(1.08)
    assert 0.02 < min(first.ln_learned.std(), second.ln_learned.std()) < 0.1


@pytest.mark.parametrize(("percent", "measured"), [(0, 1.28), (30, 1.15), (50, 1.29), (70, 1.21)])
@pytest.mark.parametrize("water_binder", [0.4, 0.5])
def test_heat_gives_the_7_day_gains_that_were_measured_at_45_c(ggbfs, water_binder, percent, measured):
    mix = mix_of(ggbfs, water_binder, percent, age_days=7)
    assert ratio(ggbfs, mix, {"curing_temperature_c": 45}) == pytest.approx(measured, abs=0.16)


def test_heat_lowers_final_strength(model):
    assert ratio(model, mix_of(model, age_days=365), {"curing_temperature_c": 60}) == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    ("change", "most_mpa"),
    [
        ({"age_days": 0.2}, 0.5),
        ({"age_days": 1, "curing_temperature_c": 2}, 0.5),
        ({"water_binder_ratio": 1.5}, 10),
        ({"water_binder_ratio": 3}, 3),
        ({"ggbfs_percent": 95}, 20),
        ({"fly_ash_percent": 85}, 8),
        ({"rha_percent": 85}, 8),
        ({"limestone_percent": 85}, 4),
    ],
)
def test_a_mix_that_is_barely_concrete_is_weak_and_warned_of(model, change, most_mpa):
    answer = model.predict(mix_of(model, percent=0) | change)
    assert answer.strength_mpa < most_mpa
    assert answer.warnings


def test_a_dose_that_no_study_used_is_outside_the_data(rha):
    answer = rha.predict(rha.info.example | {"superplasticizer_kg_m3": 70})
    assert "data" in {warning.source for warning in answer.warnings if "superplasticizer" in warning.field}
