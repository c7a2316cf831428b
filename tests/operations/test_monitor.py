"""`monitor` through the library. Every result here is made up."""

from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixstrength import InvalidInputError
from mixstrength.concrete.codes.aci import MPA_PER_PSI
from tests.operations.generated_registers import FIRST_DAY, GeneratedRegister
from tests.support import quick

C30_37 = {"code": "en206", "strength_class": "C30/37"}


def series(strengths_mpa, code="A", first=1, **fields):
    """A batch a day, whose ticket is its day of January 2026."""
    return [
        {"batch": day, "mix_code": code, "cast_on": date(2025, 12, 31) + timedelta(day), "strength_mpa": mpa} | fields
        for day, mpa in enumerate(strengths_mpa, first)
    ]


def only_mix(model, tests, specification=C30_37, specimen="cube", **options):
    (mix,) = model.monitor(tests, specimen=specimen, specification=specification, **options).mixes
    return mix


def findings(report):
    return {finding.code: finding.names for finding in report.findings}


def test_each_rule_gives_its_figures_its_period_and_its_batches(ggbfs):
    mix = only_mix(ggbfs, series([46, 48, 32, 41, 47, 50])[::-1])
    each, of_three = mix.rules
    assert (mix.count, mix.mean_mpa, mix.standard_deviation_mpa, mix.conforms) == (6, 44, 6.6, False)
    assert (each.limit_mpa, each.value_mpa, [breach.batches for breach in each.breaches]) == (33, 32, [[3]])
    assert (of_three.limit_mpa, of_three.first_cast_on, of_three.last_cast_on) == (41, "2026-01-01", "2026-01-06")
    assert [(each.batches, each.value_mpa) for each in of_three.breaches] == [([3, 4, 5], 40), ([2, 3, 4], 40.33)]
    assert mix.results.running_mean_mpa == [None, None, 42, 40.33, 40, 46]


@pytest.mark.parametrize(
    ("strengths_mpa", "conforms"), [([45], None), ([45, 34], None), ([45, 32], False), ([45, 33, 45], True)]
)
def test_too_few_results_settle_nothing_unless_one_fails(ggbfs, strengths_mpa, conforms):
    assert only_mix(ggbfs, series(strengths_mpa)).conforms is conforms


@pytest.mark.parametrize(("low_psi", "conforms"), [(3510, True), (3500, True), (3490, False)])
@pytest.mark.parametrize(("specimen", "factor"), [("cylinder", 1), ("cube", 1.25)])
def test_a_limit_in_psi_holds_exactly_on_either_specimen(ggbfs, specimen, factor, low_psi, conforms):
    tests = series([psi * MPA_PER_PSI * factor for psi in (4600, low_psi, 4700)])
    mix = only_mix(ggbfs, tests, {"code": "aci", "specified_strength_psi": 4000}, specimen)
    assert mix.conforms is conforms
    assert f"must reach {3500 * factor:.0f} psi" in mix.rules[0].message


def test_continuous_production_is_judged_on_the_last_fifteen(ggbfs):
    mix = only_mix(ggbfs, series([48, *[52, 44] * 17, 42, *[45, 39] * 7]))  # σ = 4, and 37 + 1.48 × 4 = 42.92
    rule = mix.rules[1]
    assert (rule.passed, rule.limit_mpa, rule.value_mpa, rule.standard_deviation_mpa) == (False, 42.92, 42, 4)
    assert (rule.count, rule.first_cast_on, rule.breaches[0].batches) == (15, "2026-02-05", list(range(36, 51)))


def test_a_test_is_the_mean_of_its_specimens(ggbfs):
    mix = only_mix(ggbfs, series([48, 31, 47]) + series([50, 37, 47]))
    assert (mix.results.strength_mpa, mix.conforms) == ([49, 34, 47], True)


def test_a_suspect_result_counts_in_conformity(ggbfs):
    report = ggbfs.monitor(series([*[47, 49, 48] * 6, 4.8, 48]), specimen="cube", specification=C30_37)
    assert [suspect.batch for suspect in report.suspects] == [19]
    assert (report.mixes[0].count, report.mixes[0].rules[0].breaches[0].batches) == (20, [19])


def test_the_result_that_counts_is_that_of_standard_curing_near_the_specified_age(ggbfs):
    tests = series([30, 31], curing_temperature_c=5) + series([45]) + series([46], first=2, age_days=29)
    tests += series([55], first=3, age_days=56) + series([33], first=4, age_days=7)
    report = ggbfs.monitor(tests, specimen="cube", specification=C30_37)
    assert report.mixes[0].results.strength_mpa == [45, 46]
    assert [forecast.batch for forecast in report.forecasts] == [4]
    assert findings(report)["not_at_specified_age"] == ["A"]

    later = ggbfs.monitor(tests, specimen="cube", specification=C30_37, age_days=56)
    assert later.mixes[0].results.strength_mpa == [55]
    assert {each.batch: each.early_age_days for each in later.forecasts} == {1: 28, 2: 29, 4: 7}


def test_since_leaves_old_failures_behind(ggbfs):
    tests = series([30, 45, 46, 47, 48])
    assert only_mix(ggbfs, tests, since="2026-01-02").rules[1].breaches[0].batches == [1, 2, 3]
    mix = only_mix(ggbfs, tests, since="2026-01-04")
    assert (mix.conforms, mix.count, mix.results.running_mean_mpa) == (True, 2, [46, 47])
    with pytest.raises(InvalidInputError, match="since: no batch"):
        only_mix(ggbfs, tests, since="2026-02-01")


def test_each_code_has_its_own_specification_and_what_is_missing_is_named(ggbfs):
    tests = series([45, 46, 47]) + series([30, 31, 32], "b", 4) + series([40], 7, 7)
    specifications = {"A": C30_37, "B": C30_37, "typo": C30_37}
    report = ggbfs.monitor(tests, specimen="cube", specifications=specifications)
    assert [(mix.mix_code, mix.conforms) for mix in report.mixes] == [("b", False), ("7", None), ("A", True)]
    assert findings(report) == {"unknown_mix_code": ["typo"], "no_specification": ["7"], "no_design": ["A", "b", "7"]}
    with pytest.raises(InvalidInputError, match=r"specifications\.A: give either specified_strength"):
        ggbfs.monitor(tests, specimen="cube", specifications={"A": {"code": "aci"}})


def test_it_needs_results(ggbfs):
    with pytest.raises(InvalidInputError, match="plant_tests: is required"):
        ggbfs.monitor(specification=C30_37)


@pytest.mark.parametrize("weights", [True, False])
def test_a_low_batch_is_alarmed_and_a_step_is_dated(model, weights):
    register = GeneratedRegister(np.random.default_rng(1), 3, batch_sd=0.04)
    tests = register.tests(300, 150, lambda ticket, day: (0.6 if ticket == 290 else 1) * (1.12 if day < 70 else 1))
    report = model.monitor(tests, **register.options(weights=weights))
    first = report.forecasts[0]
    assert sorted(each.batch for each in report.forecasts) == list(range(259, 301))
    assert (first.batch, first.reasons) == (290, ["may_fail", "low_early_result"])
    assert first.strength_mpa == pytest.approx(0.6 * register.mean_mpa(first.mix_code), rel=0.15)
    assert sum(each.alarm for each in report.forecasts) <= 2
    assert all((mix.spare_binder_kg_m3 is not None) == weights for mix in report.mixes)

    (shift,) = report.shifts
    assert abs((date.fromisoformat(shift.began_on) - FIRST_DAY).days - 70) <= 7
    assert report.level.level_percent[30] - report.level.level_percent[110] == pytest.approx(11, abs=4)
    signals = np.flatnonzero(np.array(report.cusum.falling) > report.cusum.decision_interval)
    assert any(70 <= day <= 80 for day in signals)


@pytest.mark.parametrize(("earlier", "low_mpa"), [(3, 25), (15, 28)])
def test_an_early_result_far_under_its_code_is_an_alarm_without_a_specification(ggbfs, earlier, low_mpa):
    tests = series([*[33, 35, 34] * (earlier // 3), low_mpa, 34], age_days=7) + series([47, 49, 48] * (earlier // 3))
    low, sound = ggbfs.monitor(tests, specimen="cube").forecasts
    assert (low.reasons, low.probability_of_failing, sound.alarm) == (["low_early_result"], None, False)
    assert low.early_expected_mpa == pytest.approx(34, abs=1.5)


MIX = {"cement_kg_m3": 245, "ggbfs_kg_m3": 105, "water_kg_m3": 172}
MIX |= {"fine_aggregate_kg_m3": 794, "coarse_aggregate_kg_m3": 1052}


@pytest.mark.parametrize(("mean_mpa", "sign"), [(48, 1), (42, -1)])
def test_a_mix_less_its_spare_binder_is_just_likely(ggbfs, mean_mpa, sign):
    tests = series(mean_mpa + np.array([-2.0, 0, 2] * 14))
    plant = {"mix_designs": [MIX | {"mix_code": "A"}], "specimen": "cube"}
    mix = only_mix(ggbfs, tests, **plant)
    assert (mix.required_mean_mpa, mix.binder_kg_m3, np.sign(mix.spare_binder_kg_m3)) == (43, 350, sign)

    assert ("is for doubt" in mix.spare_binder_note) == (sign < 0)

    less = {"cement_kg_m3": 0.7, "ggbfs_kg_m3": 0.3, "fine_aggregate_kg_m3": -0.38, "coarse_aggregate_kg_m3": -0.5}
    trimmed = MIX | {name: MIX[name] - share * mix.spare_binder_kg_m3 for name, share in less.items()}
    assert 0.9 <= ggbfs.check(trimmed, plant_tests=tests, target_mean_mpa=43, **plant).probability < 0.96


def test_spare_binder_keeps_the_limits_of_exposure(ggbfs):
    tests = series([58, 60, 62] * 14, **MIX)  # cement + 0.6 × slag is 308, and 172 / 308 = 0.558
    free, held = (only_mix(ggbfs, tests, C30_37 | {"exposure_classes": classes}) for classes in ([], ["XC2"]))
    assert free.spare_binder_kg_m3 > 35
    assert held.spare_binder_kg_m3 == pytest.approx(350 - 172 / 0.60 / 0.88, abs=3)
    assert "XC2" in held.spare_binder_note


def test_results_with_neither_codes_nor_tickets_are_grouped_by_their_weights(ggbfs):
    tests = [MIX | {"cement_kg_m3": kg, "strength_mpa": kg / 5} for kg in (245, 300, 246, 301, 244)]
    report = ggbfs.monitor(tests, specimen="cube", specification=C30_37)
    assert [(mix.count, mix.conforms) for mix in report.mixes] == [(3, True), (2, None)]
    assert report.mixes[1].results.batch == ["plant_tests.1", "plant_tests.3"]
    assert report.cusum.cast_on == report.level.cast_on == []


def test_a_batch_that_is_tested_late_counts_only_if_it_still_fails(ggbfs):
    mix = only_mix(ggbfs, series([45, 46, 47]) + series([33, 32], first=4, age_days=35))
    assert (mix.results.batch, mix.rules[0].breaches[0].batches) == ([1, 2, 3, 5], [5])


def test_a_specification_that_no_code_takes_is_mentioned(ggbfs):
    report = ggbfs.monitor(series([45]), specimen="cube", specification=C30_37, specifications={"A": C30_37})
    assert "specification_not_used" in findings(report)


@quick
@given(st.lists(st.integers(28, 55), min_size=1, max_size=40), st.randoms(use_true_random=False))
def test_the_order_of_a_dated_register_changes_no_rule(ggbfs, strengths_mpa, random):
    tests = series(strengths_mpa)
    mix = only_mix(ggbfs, random.sample(tests, len(tests)))
    assert mix.results.strength_mpa == strengths_mpa
    assert mix.rules[0].breach_count == sum(mpa < 33 for mpa in strengths_mpa)


def test_exposure_raises_the_required_mean_but_not_the_rules(ggbfs):
    specification = {"code": "en206", "strength_class": "C25/30", "exposure_classes": ["XC4"]}
    report = ggbfs.monitor(series([35, 36, 31, 38]), specimen="cube", specification=specification)
    (mix,) = report.mixes
    assert (mix.specified, mix.conforms, mix.requirement.strength_class) == ("C25/30", True, "C30/37")
    assert findings(report)["strength_raised"] == ["A"]


@pytest.mark.parametrize(("early_c", "standard_c"), [(5, 20), (60, 20), (27, 27)])
def test_a_forecast_is_for_the_curing_that_is_judged(ggbfs, early_c, standard_c):
    early = series([24, 25, 26] * 2 + [25], age_days=3, curing_temperature_c=early_c)
    (forecast,) = ggbfs.monitor(
        early + series([47, 48, 49] * 2, curing_temperature_c=standard_c), specimen="cube"
    ).forecasts
    assert forecast.strength_mpa == pytest.approx(48, abs=1)


def test_a_mix_that_one_step_cannot_mend_needs_at_least_that_step(ggbfs):
    report = ggbfs.monitor(series([30, 32, 34] * 14, **MIX), specimen="cube", specification=C30_37)
    assert report.mixes[0].spare_binder_kg_m3 == pytest.approx(-0.2 * 350, abs=1)
    assert not report.mixes[0].spare_binder_suffices


@pytest.mark.parametrize("count", [1, 3, 8, 20])
def test_a_run_of_low_batches_does_not_become_what_is_usual(ggbfs, count):
    register = GeneratedRegister(np.random.default_rng(0), 1, batch_sd=0.03)
    tests = register.tests(150, 150, lambda ticket, _: 0.75 if ticket > 150 - count else 1)
    alarms = {each.batch for each in ggbfs.monitor(tests, specimen="cylinder").forecasts if each.alarm}
    assert alarms == set(range(151 - count, 151))


@pytest.mark.parametrize(("since", "conforms"), [("2026-01-01", None), ("2026-01-02", True)])
def test_a_code_with_an_unreadable_result_does_not_pass(ggbfs, since, conforms):
    results = enumerate(("<10", 48, 50, 47, 49), 1)
    rows = [f"{day},A,2026-01-0{day},{mpa}\n1{day},B,2026-01-0{day},{47 + day}\n" for day, mpa in results]
    table = "".join(["Ticket,Mix code,Date cast,28 day cube (MPa)\n", *rows]).encode()
    report = ggbfs.monitor(ggbfs.read_plant_tests(table).history, specification=C30_37, since=since)
    assert {mix.mix_code: mix.conforms for mix in report.mixes} == {"A": conforms, "B": True}
    assert "plant_results_left_out" in [finding.code for finding in report.findings]
