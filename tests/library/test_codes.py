import pytest

from mixstrength import InvalidInputError
from mixstrength.concrete.codes import aci, en206
from tests.library.support import generated_tests, mix_of, plant, six_mixes


@pytest.mark.parametrize(("tests", "k"), [(15, 1.16), (20, 1.08), (25, 1.03), (30, 1.0), (200, 1.0), (18, 1.112)])
def test_k_factor(tests, k):
    assert aci.k_factor(tests) == pytest.approx(k)


@pytest.mark.parametrize(
    ("specified", "deviation", "tests", "unit", "required"),
    [
        (30, 4, 30, "MPa", 35.82),
        (30, 2, 30, "MPa", 32.68),
        (30, 4, 15, "MPa", 37.3112),
        (35, 5, 30, "MPa", 43.15),
        (50, 6, 30, "MPa", 58.98),
        (4000, 600, 30, "psi", 4898),
        (6000, 800, 30, "psi", 7264),
    ],
)
def test_required_average_with_a_record(specified, deviation, tests, unit, required):
    assert aci.required_average_with_record(specified, deviation, tests, unit) == pytest.approx(required)


@pytest.mark.parametrize(
    ("unit", "specified", "required"),
    [("MPa", *pair) for pair in ((20, 27), (21, 29.3), (30, 38.3), (35, 43.3), (40, 49))]
    + [("psi", *pair) for pair in ((2500, 3500), (3000, 4200), (5000, 6200), (6000, 7300))],
)
def test_required_average_without_a_record(unit, specified, required):
    assert aci.required_average_without_record(specified, unit) == pytest.approx(required)


@pytest.mark.parametrize(
    ("classes", "ratio", "mpa", "psi"),
    [
        ("F0 S0 W0 W1 C0 C1", None, 17, 2500),
        ("F1", 0.55, 24, 3500),
        ("S1 W2", 0.50, 28, 4000),
        ("F2 S2 S3-1", 0.45, 31, 4500),
        ("F3 C2 S3-2", 0.40, 35, 5000),
    ],
)
def test_exposure_classes(classes, ratio, mpa, psi):
    for name in classes.split():
        assert aci.max_water_binder_ratio(name) == ratio
        assert (aci.min_specified_strength(name, "MPa"), aci.min_specified_strength(name, "psi")) == (mpa, psi)
        assert aci.needs_entrained_air(name) == (name in ("F1", "F2", "F3"))
        caps = [aci.max_replacement_percent(name, family) for family in ("ggbfs", "rha")]
        assert caps == ([50, 25] if name == "F3" else [None, None])


def test_en_206():
    assert [en206.characteristic_strength_mpa("C30/37", specimen) for specimen in ("cylinder", "cube")] == [30, 37]
    assert en206.mean_cylinder_strength_mpa(30) == 38
    assert en206.required_mean_with_record_mpa(37, 5) == pytest.approx(44.4)


def aci_spec(mpa=30, **more):
    return {"code": "aci", "specified_strength_mpa": mpa} | more


@pytest.mark.parametrize(
    ("specification", "specimen", "required_mpa"),
    [
        (aci_spec(), "cylinder", 38.3),
        (aci_spec(standard_deviation_mpa=4, test_count=30), "cylinder", 35.82),
        (aci_spec(standard_deviation_mpa=5, test_count=30), "cube", 35.82 / 0.8),
        (aci_spec(20, exposure_classes=["W2", "C2"]), "cylinder", 43.3),
        ({"code": "aci", "specified_strength_psi": 4000}, "cylinder", 35.85),
        ({"code": "en206", "strength_class": "C30/37"}, "cylinder", 38),
        ({"code": "en206", "strength_class": "C30/37"}, "cube", 47.5),
        ({"code": "en206", "strength_class": "C30/37", "standard_deviation_mpa": 5}, "cube", 44.4),
    ],
)
def test_the_required_mean_ignores_the_models_own_doubt(model, specification, specimen, required_mpa):
    for tests in ([], generated_tests(model, six_mixes(model))):
        result = model.check(mix_of(model), specification=specification, **plant(tests, specimen))
        assert result.required_mean_mpa == pytest.approx(required_mpa, abs=0.01)
        assert all(rule.edition for rule in result.rules)


def test_the_verdict_follows_the_probability_and_tests_settle_it(model):
    mix = mix_of(model)
    median = model.predict(mix).strength_mpa
    results = [model.check(mix, target_mean_mpa=median * share) for share in (0.5, 0.85, 1, 1.7)]
    assert [result.verdict for result in results] == ["likely", "uncertain", "uncertain", "unlikely"]
    assert results[2].probability == pytest.approx(0.5, abs=0.001)
    tested = model.check(mix, target_mean_mpa=median * 0.85, **plant(generated_tests(model, six_mixes(model))))
    assert tested.verdict == "likely"


def test_a_class_that_needs_air_is_never_likely(model):
    mix, tests = mix_of(model, 0.4), plant(generated_tests(model, six_mixes(model), 1.3))
    assert model.check(mix, specification=aci_spec(24), **tests).verdict == "likely"
    result = model.check(mix, specification=aci_spec(24, exposure_classes=["F1"]), **tests)
    assert (result.verdict, result.probability > 0.99) == ("uncertain", True)
    assert any("entrained air" in reason for reason in result.reasons)


def test_a_broken_limit_is_unlikely_however_strong_the_mix(model):
    tests = plant(generated_tests(model, six_mixes(model), 1.5))
    at_limit, past = (
        model.check(mix_of(model, ratio), specification=aci_spec(28, exposure_classes=["W2"]), **tests)
        for ratio in (0.5, 0.51)
    )
    assert (at_limit.verdict, past.verdict) == ("likely", "unlikely")
    assert [rule.rule for rule in past.rules if rule.passed is False] == ["W2: largest w/cm"]


def test_a_mix_out_of_range_is_never_likely(model):
    result = model.check(mix_of(model, coarse_aggregate_kg_m3=300, fine_aggregate_kg_m3=1450), target_mean_mpa=10)
    assert (result.verdict, result.probability > 0.99) == ("uncertain", True)


@pytest.mark.parametrize("temperature_c", [24, 45])
def test_heat_earns_no_credit_but_cold_counts(ggbfs, temperature_c):
    standard, hot, cold = (
        ggbfs.check(mix_of(ggbfs, age_days=3, curing_temperature_c=t), target_mean_mpa=20)
        for t in (20, temperature_c, 8)
    )
    assert hot.prediction.strength_mpa > standard.prediction.strength_mpa
    assert (hot.probability, hot.predicted_mean_mpa) == (standard.probability, standard.predicted_mean_mpa)
    assert cold.probability < standard.probability


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({}, "either target_mean_mpa or specification"),
        ({"specification": {"code": "aci"}}, "either specified_strength_mpa"),
        ({"specification": aci_spec(standard_deviation_mpa=4)}, "test_count"),
        ({"specification": aci_spec(exposure_class=["F1"])}, "not a known field"),
        ({"specification": {"code": "en206", "strength_class": "C30/37"}}, "28 days"),
    ],
)
def test_an_unclear_specification_is_refused(rha, options, says):
    with pytest.raises(InvalidInputError, match=says):
        rha.check(mix_of(rha, age_days=56), **options)
