"""Checks against the standards' tables. All plant tests here are generated."""

import json
from datetime import date, timedelta
from pathlib import Path
from statistics import NormalDist
from typing import get_args

import numpy as np
import pytest

from mixstrength import InvalidInputError
from mixstrength.concrete.codes import aci, en206
from mixstrength.schemas.wording import probability_text
from tests.support import generated_tests, mix_of, plant, six_mixes

CASES = Path(__file__).parent / "plant-cases"
PSI_PER_MPA = 145.0377
# Largest w/cm, and least f'c in MPa and psi; then f'cr without a record for that f'c.
ACI_CLASSES = {
    name: row
    for names, *row in [
        ("F0 S0 W0 W1 C0 C1", None, 17, 2500, 24, 3500),
        ("F1", 0.55, 24, 3500, 32.3, 4700),
        ("S1 W2", 0.50, 28, 4000, 36.3, 5200),
        ("F2 S2 S3-1", 0.45, 31, 4500, 39.3, 5700),
        ("F3 C2 S3-2", 0.40, 35, 5000, 43.3, 6200),
    ]
    for name in names.split()
}
ACI_AIR = {
    "F1": {9.5: 6, 12.5: 5.5, 19: 5, 25: 4.5, 37.5: 4.5, 50: 4, 75: 3.5},
    "F2": {9.5: 7.5, 12.5: 7, 19: 6, 25: 6, 37.5: 5.5, 50: 5, 75: 4.5},
    "F3": {9.5: 7.5, 12.5: 7, 19: 6, 25: 6, 37.5: 5.5, 50: 5, 75: 4.5},
}
EN_STRENGTHS = {8: 10, 12: 15, 16: 20, 20: 25, 25: 30, 28: 35, 30: 37, 32: 40, 35: 45, 40: 50}
EN_STRENGTHS |= {45: 55, 50: 60, 55: 67, 60: 75, 70: 85, 80: 95, 90: 105, 100: 115}
# Largest w/c, least fck on cylinders, least cement and least air.
EN_CLASSES = {
    "X0": (None, 12, None, None),
    "XC1": (0.65, 20, 260, None),
    "XC2": (0.60, 25, 280, None),
    "XC3": (0.55, 30, 280, None),
    "XC4": (0.50, 30, 300, None),
    "XS1": (0.50, 30, 300, None),
    "XS2": (0.45, 35, 320, None),
    "XS3": (0.45, 35, 340, None),
    "XD1": (0.55, 30, 300, None),
    "XD2": (0.55, 30, 300, None),
    "XD3": (0.45, 35, 320, None),
    "XF1": (0.55, 30, 300, None),
    "XF2": (0.55, 25, 300, 4),
    "XF3": (0.50, 30, 320, 4),
    "XF4": (0.45, 30, 340, 4),
    "XA1": (0.55, 30, 300, None),
    "XA2": (0.50, 30, 320, None),
    "XA3": (0.45, 35, 360, None),
}


def by_aci(*classes, mpa=15, **more):
    return {"code": "aci", "specified_strength_mpa": mpa, "exposure_classes": list(classes)} | more


def by_en(*classes, strength_class="C8/10", **more):
    return {"code": "en206", "strength_class": strength_class, "exposure_classes": list(classes)} | more


def weights(cement=400, water=160, air_percent=2, cement_type="Portland", **additions):
    fixed = {"ggbfs_kg_m3": 0, "fine_aggregate_kg_m3": 740, "coarse_aggregate_kg_m3": 1030}
    given = {"cement_kg_m3": cement, "water_kg_m3": water, "air_percent": air_percent, "cement_type": cement_type}
    return fixed | given | {f"{name}_kg_m3": mass for name, mass in additions.items()}


def rules(model, mix, specification, **options):
    return {rule.code: rule for rule in model.check(mix, specification=specification, **options).rules}


def codes(result):
    return [finding.code for finding in result.findings]


def strong_plant(model, mix):
    return plant(generated_tests(model, [mix] * 6, 1.6))


def test_the_tables_here_hold_every_class():
    assert set(ACI_CLASSES) == set(get_args(aci.ExposureClass))
    assert set(EN_CLASSES) == set(get_args(en206.ExposureClass))
    assert {f"C{cylinder}/{cube}" for cylinder, cube in EN_STRENGTHS.items()} == set(get_args(en206.StrengthClass))


@pytest.mark.parametrize("name", ACI_CLASSES)
def test_aci_exposure_classes(ggbfs, name):
    ratio, mpa, psi, required_mpa, required_psi = ACI_CLASSES[name]
    in_psi = {"code": "aci", "specified_strength_psi": 2000, "exposure_classes": [name]}
    for specification, unit, least, required in (
        (by_aci(name), "MPa", mpa, required_mpa),
        (in_psi, "psi", psi, required_psi),
    ):
        for specimen, factor in (("cylinder", 1), ("cube", 1.25)):
            result = ggbfs.check(weights(), specification=specification, specimen=specimen)
            needed = result.requirement
            assert (needed.unit, needed.specified_strength) == (unit, least)
            assert needed.required_mean == result.rules[0].min == pytest.approx(required * factor, abs=1e-6)
            per_mpa = 1 if unit == "MPa" else PSI_PER_MPA
            assert result.required_mean_mpa == pytest.approx(required * factor / per_mpa, abs=0.006)
            assert result.rules[0].value == pytest.approx(result.predicted_mean_mpa * per_mpa, abs=0.51)
            assert "strength_raised" in codes(result)
    found = rules(ggbfs, weights(), by_aci(name))
    assert ("air_content" in found) == (name in ACI_AIR)
    assert ("slag_share" in found) == (name == "F3")
    assert ("cement_type" in found) == (name in ("S1", "S2", "S3-1", "S3-2"))
    assert ("water_cementitious_ratio" in found) == bool(ratio)
    for more, passed in ((0, True), (0.01, False)) if ratio else ():
        assert (
            rules(ggbfs, weights(water=400 * (ratio + more)), by_aci(name))["water_cementitious_ratio"].passed is passed
        )


def test_a_figure_in_psi_stays_in_psi(ggbfs):
    specification = {"code": "aci", "specified_strength_psi": 4000}
    assert "must reach 5200 psi" in ggbfs.check(weights(), specification=specification).reasons[0]
    record = {"standard_deviation_psi": 600, "test_count": 30}
    assert ggbfs.check(weights(), specification=specification | record).requirement.required_mean == 4898
    assert "5200 psi" in ggbfs.design(weights(), specification=specification).message


@pytest.mark.parametrize(("name", "size_mm"), [(name, size) for name in ACI_AIR for size in ACI_AIR[name]])
def test_aci_air(ggbfs, name, size_mm):
    target, specification = ACI_AIR[name][size_mm], by_aci(name, nominal_max_aggregate_mm=size_mm)
    in_psi = {"code": "aci", "exposure_classes": [name], "nominal_max_aggregate_mm": size_mm}
    for strength, lower in (
        (specification | {"specified_strength_mpa": 34.9, "plain_concrete": True}, 1.5),
        (specification | {"specified_strength_mpa": 35}, 2.5),
        (in_psi | {"specified_strength_psi": 5000}, 2.5),
    ):
        rule = rules(ggbfs, weights(), strength)["air_content"]
        assert (rule.passed, rule.min, rule.max) == (False, max(target - lower, 2.5), target + 1.5)
    for air, passed in ((rule.min - 0.1, False), (rule.min, True), (rule.max, True), (rule.max + 0.1, False)):
        assert rules(ggbfs, weights(air_percent=air), strength)["air_content"].passed is passed


@pytest.mark.parametrize(("air", "verdict"), [(2, "unlikely"), (5, "uncertain"), (6.5, "likely"), (9.5, "unlikely")])
def test_without_the_aggregates_size_no_range_of_air_is_shown_and_the_size_is_asked_for(ggbfs, air, verdict):
    mix = weights(air_percent=air, water=150)
    result = ggbfs.check(mix, specification=by_aci("F1", "F2"), **strong_plant(ggbfs, mix))
    rule = result.rules[-1]
    assert (result.verdict, rule.min, rule.max, rule.field) == (verdict, None, None, "nominal_max_aggregate_mm")
    assert ("Give the nominal maximum size" in result.verdict_reason) == (verdict != "likely")


@pytest.mark.parametrize(("classes", "ratio", "mpa"), [(["F3"], 0.45, 31), (["F3", "C2"], 0.40, 35)])
def test_f3_is_easier_for_plain_concrete_but_keeps_its_caps(ggbfs, classes, ratio, mpa):
    result = ggbfs.check(weights(), specification=by_aci(*classes, plain_concrete=True))
    assert min(rule.max for rule in result.rules if rule.code == "water_cementitious_ratio") == ratio
    assert (result.requirement.specified_strength, "slag_share" in [rule.code for rule in result.rules]) == (mpa, True)


def test_a_verdict_says_what_decides_it_and_a_probability_what_it_is_for(ggbfs):
    result = ggbfs.check(weights(water=190), specification=by_aci("S2"), **strong_plant(ggbfs, weights(water=190)))
    assert (result.probability_text, result.probability_rule) == ("over 99 %", "required mean strength")
    assert (result.verdict, result.deciding_code) == ("unlikely", "water_cementitious_ratio")
    assert result.verdict_reason == result.rules[1].message


@pytest.mark.parametrize(
    ("binder", "broken"),
    [
        ({"cement": 200, "ggbfs": 200}, []),
        ({"cement": 196, "ggbfs": 204}, ["slag", "all_additions"]),
        ({"cement": 260, "fly_ash": 100, "silica_fume": 40}, []),
        ({"cement": 296, "fly_ash": 104}, ["pozzolan"]),
        ({"cement": 292, "fly_ash": 40, "rha": 40, "metakaolin": 28}, ["pozzolan"]),
        ({"cement": 356, "silica_fume": 44}, ["silica_fume"]),
        ({"cement": 256, "fly_ash": 101.6, "silica_fume": 41.6}, ["pozzolan_and_silica_fume"]),
        ({"cement": 180, "ggbfs": 140, "fly_ash": 80}, ["all_additions"]),
        ({"cement": 200, "ggbfs": 200, "limestone": 40}, []),
        ({"cement": 190, "ggbfs": 210, "limestone": 40}, ["slag", "all_additions"]),
        ({"cement": 320, "ggbfs": 80, "cement_type": "Type IS(40)"}, ["slag", "all_additions"]),
        ({"cement": 340, "ggbfs": 60, "cement_type": "Type IS(40)"}, []),
        ({"cement": 380, "fly_ash": 20, "cement_type": "Type IP(25)"}, ["pozzolan"]),
        ({"cement": 400, "cement_type": "CEM III/A"}, ["slag", "all_additions"]),
        ({"cement": 200, "ggbfs": 200, "cement_type": "Type IL"}, []),
        ({"cement": 400, "cement_type": "CEM II/C-M (V-LL)"}, ["pozzolan", "pozzolan_and_silica_fume"]),
        ({"cement": 400, "cement_type": "CEM II/C-M (S-V)"}, []),
        ({"cement": 400, "cement_type": "CEM II/C-M (S-LL)"}, []),
        ({"cement": 400, "cement_type": "CEM II/A-M (V-LL)"}, []),
    ],
)
def test_f3_caps_each_addition_and_their_totals(ggbfs, binder, broken):
    found = rules(ggbfs, weights(**binder, air_percent=6), by_aci("F3"))
    assert [code for code, rule in found.items() if code.endswith("share") and not rule.passed] == [
        f"{name}_share" for name in broken
    ]


def test_limestone_counts_in_w_cm_only_within_the_cement(ggbfs):
    mixes = (weights(360, 180, limestone=40), weights(400, 180, cement_type="Type IL"))
    assert [rules(ggbfs, mix, by_aci("S2"))["water_cementitious_ratio"].value for mix in mixes] == [0.5, 0.45]


@pytest.mark.parametrize(("cylinder", "cube"), EN_STRENGTHS.items())
def test_en_strength_classes(ggbfs, cylinder, cube):
    for specimen, fck, margin in (("cylinder", cylinder, 8), ("cube", cube, 10)):
        for deviation, required, pass_mark in ((None, margin, None), (4, 8, 5.92), (2, 6, 2.96)):
            record = {"standard_deviation_mpa": deviation} if deviation else {}
            specification = by_en(strength_class=f"C{cylinder}/{cube}", **record)
            result = ggbfs.check(weights(), specification=specification, specimen=specimen)
            assert result.required_mean_mpa == fck + required
            assert result.requirement.pass_mark == (pass_mark and pytest.approx(fck + pass_mark))
            assert ("deviation_raised" in codes(result), "pass_mark" in codes(result)) == (
                deviation == 2,
                bool(deviation),
            )


@pytest.mark.parametrize("name", EN_CLASSES)
def test_en_exposure_classes(ggbfs, name):
    ratio, fck, cement, air = EN_CLASSES[name]
    for specimen, least in (("cylinder", fck), ("cube", EN_STRENGTHS[fck])):
        result = ggbfs.check(weights(), specification=by_en(name), specimen=specimen)
        assert (result.requirement.specified_strength, result.requirement.exposure_edition) == (
            least,
            "EN 206-1:2000, Table F.1",
        )
        assert {"strength_raised", "national_limits"} <= set(codes(result))
    if not ratio:
        assert len(result.rules) == 1
        return
    expected = {"water_cement_ratio", "cement_content", *(["air_content"] if air else [])}
    at_limits = weights(cement, cement * ratio, air or 2)
    past_limits = weights(cement - 1, cement * (ratio + 0.01), (air or 2) - 0.1)
    for mix, passed in ((at_limits, True), (past_limits, False)):
        found = rules(ggbfs, mix, by_en(name))
        assert {code for code, rule in found.items() if rule.exposure_class and rule.passed is passed} == expected


@pytest.mark.parametrize(
    ("binder", "in_full", "counted"),
    [
        ({"fly_ash": 60}, [], 324),
        ({"fly_ash": 150}, [], 340),
        ({"fly_ash": 150, "cement_type": "CEM II/A-LL"}, [], 330),
        ({"fly_ash": 60, "cement_type": "CEM III/A"}, [], 300),
        ({"ggbfs": 100}, [], 360),
        ({"ggbfs": 350}, [], 480),
        ({"silica_fume": 20}, [], 320),
        ({"silica_fume": 50}, [], 333),
        ({"rha": 20, "metakaolin": 20, "limestone": 20}, [], 300),
        ({"ggbfs": 50, "fly_ash": 50}, [], 350),
        ({"ggbfs": 50, "fly_ash": 50, "limestone": 20}, ["ggbfs", "limestone"], 390),
    ],
)
def test_additions_count_by_their_k_values(ggbfs, binder, in_full, counted):
    found = rules(ggbfs, weights(300, 170, **binder), by_en("XC3", counted_in_full=in_full))
    assert (found["cement_content"].value, found["water_cement_ratio"].value) == (counted, round(170 / counted, 2))


@pytest.mark.parametrize("name", [name for name in EN_CLASSES if name != "X0"])
def test_silica_fume_counts_once_in_the_open_xc_and_xf_classes_and_saves_30_kg_at_most(ggbfs, name):
    k, least = 1 if name in ("XC1", "XC2", "XC3", "XC4", "XF1", "XF2", "XF3") else 2, EN_CLASSES[name][2]
    for cement, counted in ((least - 30, least - 30 + 25 * k), (least - 31, least - 31)):
        found = rules(ggbfs, weights(cement, 160, silica_fume=25), by_en(name))
        assert found["water_cement_ratio"].value == pytest.approx(160 / (cement + 25 * k), abs=0.0051)
        assert found["cement_content"].value == counted


def test_limits_are_judged_at_the_precision_of_a_batch_sheet(model):
    tests = plant(generated_tests(model, six_mixes(model), 1.6))
    for binder, verdict, shown in ((377.78, "likely", 0.45), (377, "likely", 0.45), (373, "unlikely", 0.46)):
        result = model.check(weights(binder, 170), specification=by_aci("S2"), **tests)
        assert (result.verdict, result.rules[1].value, result.rules[1].rule) == (verdict, shown, "S2: largest w/cm")


@pytest.mark.parametrize(
    ("specification", "specimen", "required_mpa"),
    [
        (by_aci(mpa=30), "cylinder", 38.3),
        (by_aci(mpa=30, standard_deviation_mpa=4, test_count=30), "cylinder", 35.82),
        (by_aci(mpa=30, standard_deviation_psi=580, test_count=30), "cylinder", 35.82),
        (by_aci(mpa=30, standard_deviation_mpa=5, test_count=30), "cube", 35.82 / 0.8),
        (by_aci("W2", "C2"), "cylinder", 43.3),
        (by_en("XC1", "XS2", strength_class="C25/30"), "cube", 55),
    ],
)
def test_the_required_mean_ignores_the_models_own_doubt(ggbfs, specification, specimen, required_mpa):
    for tests in ([], generated_tests(ggbfs, six_mixes(ggbfs))):
        result = ggbfs.check(mix_of(ggbfs), specification=specification, **plant(tests, specimen))
        assert result.required_mean_mpa == pytest.approx(required_mpa, abs=0.01)


def test_the_verdict_follows_the_probability_and_tests_settle_it(model):
    mix = mix_of(model)
    median = model.predict(mix).strength_mpa
    results = [model.check(mix, target_mean_mpa=median * share) for share in (0.4, 0.88, 1, 2)]
    assert [result.verdict for result in results] == ["likely", "uncertain", "uncertain", "unlikely"]
    assert results[2].probability == pytest.approx(0.5, abs=0.001)
    assert codes(results[1]) == ["no_plant_tests"]
    tested = model.check(mix, target_mean_mpa=median * 0.88, **plant(generated_tests(model, six_mixes(model))))
    assert tested.verdict == "likely"


@pytest.mark.parametrize(
    ("probability", "text"),
    [(0, "under 1 %"), (0.104, "11 %"), (0.57, "57 %"), (0.8999, "89 %"), (0.99, "99 %"), (0.9901, "over 99 %")],
)
def test_a_probability_never_shows_a_threshold_that_it_missed(probability, text):
    assert probability_text(probability) == text


def test_every_age_must_be_met(model):
    mix, specification = mix_of(model, age_days=56), by_en(strength_class="C8/10")
    early_mpa = model.predict(mix | {"age_days": 3}).strength_mpa
    for share, verdict in ((0.3, "likely"), (1, "uncertain"), (3, "unlikely")):
        other = {"age_days": 3, "target_mean_mpa": share * early_mpa}
        result = model.check(mix, specification=specification, other_ages=[other])
        assert (result.verdict, result.rules[0].passed) == (verdict, True)
        assert (result.rules[1].code, result.rules[1].age_days, result.rules[1].value) == (
            "other_age_strength",
            3,
            early_mpa,
        )
        assert "specified_at_other_age" in codes(result)
    cold = model.check(mix, specification=specification, other_ages=[other | {"curing_temperature_c": 5}])
    assert (cold.rules[0].value, cold.rules[1].value < early_mpa) == (result.rules[0].value, True)


def test_an_age_outside_the_data_holds_the_verdict_back(ggbfs):
    result = ggbfs.check(mix_of(ggbfs), target_mean_mpa=10, other_ages=[{"age_days": 3000, "target_mean_mpa": 10}])
    assert result.verdict == "uncertain"
    assert [(each.field, each.value) for each in result.findings if each.code == "outside_data"] == [("age_days", 3000)]


def test_only_the_range_of_the_data_holds_a_verdict_back(ggbfs):
    past_paper = mix_of(ggbfs, coarse_aggregate_kg_m3=1200, fine_aggregate_kg_m3=600)
    result = ggbfs.check(past_paper, target_mean_mpa=10)
    assert ([warning.source for warning in result.prediction.warnings], result.verdict) == (["paper"], "likely")
    assert ggbfs.design(past_paper, target_mean_mpa=10).mixes
    past_data = mix_of(ggbfs, coarse_aggregate_kg_m3=200, fine_aggregate_kg_m3=1550)
    result = ggbfs.check(past_data, target_mean_mpa=5)
    assert (result.verdict, result.rules[0].passed, set(codes(result))) == ("uncertain", True, {"outside_data"})
    assert ggbfs.check(past_data, target_mean_mpa=5, **strong_plant(ggbfs, past_data)).verdict == "likely"


def test_weights_that_miss_their_yield_are_never_likely(ggbfs):
    result = ggbfs.check(mix_of(ggbfs, fine_aggregate_kg_m3=500, coarse_aggregate_kg_m3=800), target_mean_mpa=10)
    assert (result.verdict, codes(result)) == ("uncertain", ["implausible_yield"])


@pytest.mark.parametrize("temperature_c", [24, 45])
def test_heat_earns_credit_only_from_tests_but_cold_counts(ggbfs, temperature_c):
    mixes = [mix_of(ggbfs, age_days=3, curing_temperature_c=each) for each in (20, temperature_c, 8)]
    standard, hot, cold = (ggbfs.check(mix, target_mean_mpa=20) for mix in mixes)
    assert hot.prediction.strength_mpa > standard.prediction.strength_mpa
    assert (hot.probability, hot.predicted_mean_mpa) == (standard.probability, standard.predicted_mean_mpa)
    assert ("heat_not_credited" in codes(hot), cold.probability < standard.probability) == (True, True)
    tested = ggbfs.check(mixes[1], target_mean_mpa=20, **plant(generated_tests(ggbfs, [mixes[1]] * 3)))
    assert (tested.predicted_mean_mpa, "heat_not_credited" in codes(tested)) == (tested.prediction.strength_mpa, False)


def test_a_low_result_that_would_fail_holds_back_its_mix_and_weaker_ones_like_it(model):
    mix, *others = six_mixes(model, superplasticizer_percent=0.5)
    tests = generated_tests(model, [mix, *others] * 3)
    failure = round(tests[0]["strength_mpa"] / 3, 1)
    options = plant([*tests, mix | {"strength_mpa": failure}]) | {"target_mean_mpa": failure + 2}
    result = model.check(mix, **options)
    assert (result.verdict, result.rules[0].passed) == ("uncertain", True)
    assert [(each.code, each.value) for each in result.findings] == [("suspect_low_result", failure)]
    weaker, stronger = (mix | {"water_binder_ratio": ratio} for ratio in (0.42, 0.36))
    verdicts = [model.check(each, **options).verdict for each in (weaker, stronger, others[-1])]
    assert verdicts == ["uncertain", "likely", "likely"]
    assert model.check(mix, **options | {"target_mean_mpa": failure - 2}).verdict == "likely"
    assert model.check(mix, **options | plant([*tests, mix | {"strength_mpa": failure * 9}])).verdict == "likely"

    filled = model.design(mix, **options).reference
    assert (filled.meets, [each.code for each in filled.unmet]) == (False, ["suspect_low_result"])
    pinned = {
        name: dict.fromkeys(("min", "max"), getattr(filled, name))
        for name in ("water_binder_ratio", "replacement_percent")
    }
    design = model.design(mix, bounds=pinned, **options)
    assert (design.mixes, "suspect_low_result" in [each.code for each in design.obstacles]) == ([], True)


@pytest.mark.parametrize(("strength_class", "verdict"), [("C40/50", "likely"), ("C45/55", "uncertain")])
def test_under_a_code_a_low_result_fails_by_the_rule_for_one_result(ggbfs, strength_class, verdict):
    tests = [*record_of(weights(), 64, 2, 12), weights() | {"strength_mpa": 39}]
    specification = by_en(strength_class=strength_class, standard_deviation_mpa=3)
    for mix in (weights(), weights(385)):
        assert ggbfs.check(mix, specification=specification, **plant(tests)).verdict == verdict


def record_of(mix, mean_mpa, deviation_mpa, count):
    """Results with exactly this mean and deviation."""
    normal = np.random.default_rng(count).permutation([NormalDist().inv_cdf((n + 0.5) / count) for n in range(count)])
    return [mix | {"strength_mpa": mpa} for mpa in (mean_mpa + deviation_mpa * normal / normal.std(ddof=1)).tolist()]


def test_a_long_record_of_the_very_mix_sets_its_required_mean(ggbfs):
    mix = weights(245, 172, ggbfs=105)
    options = plant(record_of(mix, 49.5, 8.4, 60), "cube")
    own, told = (
        ggbfs.check(mix, specification=by_en(strength_class="C30/37", **stated), **options)
        for stated in ({}, {"standard_deviation_mpa": 8.4})
    )
    assert (own.verdict, own.required_mean_mpa, own.probability) == ("unlikely", 53.8, told.probability)
    assert (own.requirement.deviation_source, told.requirement.deviation_source) == ("mix_record", "stated")
    assert "from 60 results of this mix" in own.reasons[0]
    design = ggbfs.design(mix, specification=by_en(strength_class="C30/37"), **options)
    assert (design.requirement, design.reference.meets) == (own.requirement, False)


@pytest.mark.parametrize(
    ("specification", "count", "source", "required_mpa"),
    [
        (by_aci(mpa=30), 14, "none", 38.3),
        (by_aci(mpa=30), 15, "mix_record", 30 + 1.34 * 1.16 * 2.5),
        (by_aci(mpa=30), 30, "mix_record", 30 + 1.34 * 2.5),
        (by_en(strength_class="C30/37"), 34, "none", 38),
        (by_en(strength_class="C30/37"), 35, "mix_record", 36),
    ],
)
def test_a_record_lowers_the_mean_only_from_the_count_that_its_code_takes(
    ggbfs, specification, count, source, required_mpa
):
    """Each batch has two specimens and a 7-day result, and another mix has a record too. None adds to the count."""
    batches = [test | {"batch": number} for number, test in enumerate(record_of(weights(), 45, 2.5, count))]
    tests = [test | {"strength_mpa": test["strength_mpa"] + apart} for test in batches for apart in (-0.5, 0.5)]
    tests += [test | {"age_days": 7, "strength_mpa": 0.7 * test["strength_mpa"]} for test in batches]
    tests += record_of(weights(340), 38, 2, 10)
    needed = ggbfs.check(weights(), specification=specification, **plant(tests)).requirement
    assert (needed.deviation_source, needed.required_mean) == (source, pytest.approx(required_mpa))
    assert needed.test_count == (count if source == "mix_record" else None)
    assert (f"has {count} of the {count + 1} results" in needed.derivation) == (source == "none")


@pytest.mark.parametrize(("specification", "usual_mpa"), [(by_aci(mpa=30), 38.3), (by_en("XC3"), 38)])
def test_without_a_record_a_plants_scatter_raises_the_mean_and_never_lowers_it(ggbfs, specification, usual_mpa):
    steady, scattered = (
        ggbfs.check(weights(360), specification=specification, **plant(record_of(weights(), 50, deviation, 60)))
        for deviation in (1.5, 8.5)
    )
    assert (steady.requirement.deviation_source, steady.required_mean_mpa) == ("none", usual_mpa)
    assert scattered.requirement.deviation_source == "plant_scatter"
    assert scattered.requirement.standard_deviation / scattered.required_mean_mpa == pytest.approx(0.17, abs=0.02)
    assert scattered.required_mean_mpa > usual_mpa + 3


@pytest.mark.parametrize(("past", "present"), [((50, 2, 200), (50, 6, 35)), ((65, 3.5, 60), (45, 3.5, 40))])
def test_a_record_is_of_the_present_after_a_rise_in_scatter_or_a_step_in_level(ggbfs, past, present):
    tests = [*record_of(weights(), *past), *record_of(weights(), *present)]
    dated = [test | {"cast_on": date(2025, 1, 1) + timedelta(day)} for day, test in enumerate(tests)]
    needed = ggbfs.check(weights(), specification=by_en("XC3"), **plant(dated[::-1])).requirement
    assert (needed.standard_deviation, needed.test_count) == present[1:]


def test_a_mix_is_judged_by_its_mean_and_not_by_one_good_batch(ggbfs):
    tests = [*record_of(weights(), 45, 4, 20), weights() | {"batch": "T1", "strength_mpa": 53}]
    named, plain = (ggbfs.check(weights() | more, target_mean_mpa=48, **plant(tests)) for more in ({"batch": "T1"}, {}))
    assert (named.verdict, named.probability) == ("unlikely", plain.probability)


@pytest.mark.parametrize("table", ["own_failures.csv", "own_failures_30.csv"])
def test_a_design_does_not_propose_the_mix_that_failed(ggbfs, table):
    mix = json.loads((CASES / "mix.json").read_text())
    tests = ggbfs.read_plant_tests((CASES / table).read_bytes())
    design = ggbfs.design(mix, specification=by_en(strength_class="C25/30"), plant_tests=tests.history)
    assert (design.reference.verdict, design.reference.meets) == ("unlikely", False)
    for trial in design.mixes:
        assert abs(trial.replacement_percent - 40) > 4 or abs(trial.binder_kg_m3 - 380) > 15


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({}, "either target_mean_mpa or specification"),
        ({"specification": {"code": "aci"}}, "either specified_strength_mpa"),
        ({"specification": by_aci(specified_strength_psi=4000)}, "either specified_strength_mpa"),
        ({"specification": by_aci(standard_deviation_mpa=4)}, "test_count"),
        ({"specification": by_aci(exposure_class=["F1"])}, "not a known field"),
        ({"specification": by_aci("XC4")}, "exposure_classes"),
        ({"specification": by_aci("F1", nominal_max_aggregate_mm=0.75)}, "nominal_max_aggregate_mm"),
        ({"specification": by_en()}, "other_ages"),
        ({"target_mean_mpa": 20, "other_ages": [{"age_days": 2}]}, "other_ages.0.target_mean_mpa"),
    ],
)
def test_an_unclear_requirement_is_refused(rha, options, says):
    with pytest.raises(InvalidInputError, match=says):
        rha.check(mix_of(rha, age_days=7), **options)
