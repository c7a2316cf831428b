import numpy as np
import pytest

import mixstrength
from mixstrength import InvalidInputError
from tests.support import generated_tests, mix_of, plant, six_mixes


def test_each_point_is_what_predict_gives_and_keeps_the_volume(model):
    tests = plant(generated_tests(model, six_mixes(model), 0.8), "cube")
    for vary in model.info.sweep_fields:
        sweep = model.sweep(model.info.example, vary, **tests)
        assert len(sweep.points) == 41 or (vary.endswith("_percent") and len(sweep.points) > 20)  # some cannot set
        assert sweep.reference.prediction == model.predict(model.info.example, **tests)
        for point in sweep.points[::8]:
            assert point.prediction.strength_mpa == pytest.approx(
                model.predict(point.mix, **tests).strength_mpa, abs=0.011
            )
            assert point.volume_m3 == sweep.reference.volume_m3
            assert point.weights["water_kg_m3"] == model.info.example["water_kg_m3"]


def test_carbon_and_yield_match_a_hand_calculation(rha):
    reference = rha.sweep(rha.info.example, "age_days", values=[7]).reference
    assert reference.carbon_kg_co2e_m3 == pytest.approx(340.2 + 4.635 + 0.031 + 13.728 + 5.64, abs=0.01)
    assert reference.volume_m3 == pytest.approx(
        0.12857 + 0.02093 + 0.165 + 0.26616 + 0.39552 + 0.00278 + 0.02, abs=1e-4
    )
    own = rha.sweep(rha.info.example, "age_days", values=[7], carbon_factors={"cement": 0.74}).reference
    assert own.carbon_kg_co2e_m3 == pytest.approx(reference.carbon_kg_co2e_m3 - 40.5, abs=0.01)


def test_replacement_keeps_the_binder_and_lowers_carbon(model):
    points = model.sweep(mix_of(model), f"{model.info.family}_percent", values=[0, 10, 30]).points
    assert [point.replacement_percent for point in points] == [0, 10, 30]
    assert len({point.binder_kg_m3 for point in points}) == 1
    assert (np.diff([point.carbon_kg_co2e_m3 for point in points]) < 0).all()


def test_the_age_at_which_a_strength_is_reached(model):
    mix = mix_of(model)
    target_mpa = model.predict(mix | {"age_days": 5}).strength_mpa
    ages = model.sweep(mix, "age_days", target_mpa=target_mpa).age_to_strength
    assert ages.median_age_days == pytest.approx(5, abs=0.11)
    assert ages.lower_bound_age_days is None or ages.lower_bound_age_days > 10
    assert model.sweep(mix, "age_days", target_mpa=150).age_to_strength.median_age_days is None


@pytest.mark.parametrize(
    ("vary", "value", "says"),
    [
        ("water_binder_ratio", 45, "send 0.45"),
        ("water_binder_ratio", 0, "between"),
        ("ggbfs_percent", 0.4, "send 40"),
        ("age_days", -1, "between"),
    ],
)
def test_an_impossible_value_is_named(ggbfs, vary, value, says):
    with pytest.raises(InvalidInputError, match=f"values.1: .*{says}"):
        ggbfs.sweep(mix_of(ggbfs), vary, values=[1, value])


def test_a_model_cannot_sweep_what_it_never_saw_vary():
    model = mixstrength.load("ggbfs", recipe="published")
    with pytest.raises(InvalidInputError, match="anchored"):
        model.sweep(mix_of(model), "age_days")
