import math
import subprocess
import sys

import pytest

import mixstrength
from mixstrength import InvalidInputError, RefusedRow
from tests.support import mix_of, width


def test_the_public_names_are_these():
    assert {"load", "Client", "Model", "Prediction", "InvalidInputError"} <= set(mixstrength.__all__)
    assert all(getattr(mixstrength, name).__name__ == name for name in mixstrength.__all__)


def test_predicting_imports_no_heavy_library():
    script = (
        "import sys, mixstrength; model = mixstrength.load('rha'); model.predict(model.info.example);"
        "print(sorted({'app', 'training', 'xgboost', 'scipy', 'pandas', 'polars', 'httpx'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("recipe", ["anchored", "published"])
@pytest.mark.parametrize("family", ["ggbfs", "rha"])
def test_every_shipped_model_answers_its_example(family, recipe):
    model = mixstrength.load(family, recipe=recipe)
    answer = model.predict(model.info.example)
    assert 25 < answer.strength_mpa < 75
    assert answer.interval.lower_mpa < answer.strength_mpa < answer.interval.upper_mpa
    assert (answer.in_range, answer.warnings, answer.model.recipe) == (True, [], recipe)
    assert answer.model.version in model.card


def test_ratios_and_batch_weights_are_the_same_mix(model):
    shared = {"water_kg_m3": 180, "fine_aggregate_kg_m3": 700, "coarse_aggregate_kg_m3": 1050}
    name = model.info.family
    ratios = {"water_binder_ratio": 0.45, f"{name}_percent": 20, "superplasticizer_percent": 0.5}
    weights = {"cement_kg_m3": 320, f"{name}_kg_m3": 80, "superplasticizer_kg_m3": 2}
    assert model.predict(shared | ratios) == model.predict(shared | weights)


def test_a_cube_is_a_cylinder_over_0_8(model):
    cylinder, cube = (model.predict(mix_of(model), specimen=specimen) for specimen in ("cylinder", "cube"))
    assert cube.specimen == "cube"
    assert cube.strength_mpa == pytest.approx(cylinder.strength_mpa / 0.8, abs=0.02)


@pytest.mark.parametrize(
    ("change", "field", "says"),
    [
        ({"water_binder_ratio": 45}, "water_binder_ratio", "send 0.45"),
        ({"ggbfs_percent": 0.4}, "ggbfs_percent", "send 40"),
        ({"water_kg_m3": -170}, "water_kg_m3", "between"),
        ({"water_kg_m3": math.nan}, "water_kg_m3", "finite"),
        ({"water_kg_m3": True}, "water_kg_m3", "number"),
        ({"age_days": None}, "age_days", "number"),
        ({"age_days": 0}, "age_days", "between"),
        ({"age": 7}, "age", "did you mean age_days"),
        ({"cement_kg_m3": 300}, "cement_kg_m3", "not both"),
        ({"superplasticizer_kg_m3": 2}, "superplasticizer_kg_m3", "not both"),
        ({"curing_temperature_c": -1}, "curing_temperature_c", "between 0 and 100"),
        ({"coarse_aggregate_kg_m3": 3000}, "volume_m3", "1 m³"),
        ({"plant_tests": []}, "specimen", "required"),
    ],
)
def test_impossible_or_ambiguous_input_is_refused_with_its_cause(ggbfs, change, field, says):
    with pytest.raises(InvalidInputError) as refusal:
        ggbfs.predict(mix_of(ggbfs) | change)
    assert [error.field for error in refusal.value.errors] == [field]
    assert says in str(refusal.value)


def test_a_missing_addition_is_not_taken_for_zero(rha):
    with pytest.raises(InvalidInputError, match="rha_kg_m3: is required"):
        rha.predict({name: value for name, value in rha.info.example.items() if name != "rha_kg_m3"})


def test_every_corner_of_the_papers_ranges_is_answered(model):
    corners = [{}]
    for name, limits in model.info.ranges.published.items():
        corners = [corner | {name: value} for corner in corners for value in (limits.min, limits.max)]
    results = model.predict_batch(corners)
    assert len(results) == 2**7
    assert all(0 < result.interval.lower_mpa <= result.strength_mpa < 200 for result in results)


def test_out_of_range_is_answered_with_a_warning_and_a_wider_interval(ggbfs):
    answer = ggbfs.predict(mix_of(ggbfs, 0.8, water_kg_m3=310, fine_aggregate_kg_m3=500, coarse_aggregate_kg_m3=900))
    warning, of_paper = answer.warnings
    assert (warning.source, of_paper.source) == ("data", "paper")
    assert (warning.code, warning.field, warning.value, of_paper.max) == ("out_of_range", "water_kg_m3", 310, 295)
    assert not answer.in_range
    assert width(answer) > width(ggbfs.predict(mix_of(ggbfs, 0.8)))


def test_ranges_apply_to_what_is_derived_from_weights(ggbfs):
    weights = {"cement_kg_m3": 30, "ggbfs_kg_m3": 370, "water_kg_m3": 175}
    answer = ggbfs.predict(weights | {"fine_aggregate_kg_m3": 740, "coarse_aggregate_kg_m3": 1030})
    assert ("ggbfs_percent", 92.5) in [(warning.field, warning.value) for warning in answer.warnings]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"fine_aggregate_kg_m3": 450, "coarse_aggregate_kg_m3": 800}, "implausible_yield"),
        ({"curing_temperature_c": 10}, "temperature_from_maturity_law"),
        ({"curing_temperature_c": 45}, "temperature_from_maturity_law"),
    ],
)
def test_other_warnings_leave_a_mix_in_range(ggbfs, change, code):
    answer = ggbfs.predict(mix_of(ggbfs) | change)
    assert ([warning.code for warning in answer.warnings], answer.in_range) == ([code], True)


@pytest.mark.parametrize("change", [{"age_days": 1}, {"curing_temperature_c": 5}, {"curing_temperature_c": 70}])
def test_the_interval_widens_where_data_are_thin(ggbfs, change):
    assert width(ggbfs.predict(mix_of(ggbfs) | change)) > 1.05 * width(ggbfs.predict(mix_of(ggbfs)))


@pytest.mark.parametrize("field", ["age_days", "curing_temperature_c"])
def test_the_published_network_refuses_what_its_table_never_varied(field):
    model = mixstrength.load("ggbfs", recipe="published")
    assert field in model.info.unused_inputs
    with pytest.raises(InvalidInputError, match=f"{field}: this model was trained at"):
        model.predict(mix_of(model) | {field: 7})


def test_a_batch_keeps_its_order_across_chunks_and_refuses_only_bad_rows(model):
    mixes = [mix_of(model, 0.35 + row / 20_000) for row in range(5000)]
    mixes[1], mixes[2500], mixes[4999] = "text", mix_of(model, 45), {}
    results = model.predict_batch(mixes)
    assert [row for row, result in enumerate(results) if isinstance(result, RefusedRow)] == [1, 2500, 4999]
    assert all(results[row] == model.predict(mixes[row]) for row in (0, 2, 2047, 2048, 2501, 4998))
    assert model.predict_batch([]) == []


def test_a_batchs_results_read_like_a_list(ggbfs):
    results = ggbfs.predict_batch([mix_of(ggbfs, id="a"), mix_of(ggbfs, 45, id="b"), mix_of(ggbfs, 0.5)])
    assert ([result.id for result in results], len(results)) == (["a", "b", None], 3)
    assert (results[-1], results[1:], results[3:]) == (list(results)[2], list(results)[1:], [])
    assert "id" not in results[2].model_dump()
    with pytest.raises(IndexError):
        results[3]


def test_one_model_answers_with_either_recipe(model):
    mix, published = model.info.example, mixstrength.load(model.info.family, recipe="published")
    assert model.predict(mix, recipe="published") == published.predict(mix) != model.predict(mix)
    assert published.predict(mix, recipe="anchored") == model.predict(mix)


@pytest.mark.parametrize("change", [{"fly_ash_percent": 20}, {"air_percent": 6}, {"cement_type": "CEM III/A"}])
def test_the_papers_model_refuses_other_materials_and_names_the_recipe_that_takes_them(model, change):
    with pytest.raises(InvalidInputError, match=f"{next(iter(change))}: .*anchored"):
        model.predict(mix_of(model) | change, recipe="published")


def test_only_the_datas_range_widens_the_interval(ggbfs):
    inside, outside = (ggbfs.predict(mix_of(ggbfs, coarse_aggregate_kg_m3=coarse)) for coarse in (1130, 1180))
    assert ([warning.source for warning in outside.warnings], outside.in_range) == (["paper"], False)
    assert width(outside) == pytest.approx(width(inside), rel=0.002)


def test_too_much_superplasticizer_is_outside_the_data(rha):
    warnings = rha.predict(rha.info.example | {"superplasticizer_kg_m3": 70}).warnings
    assert ("superplasticizer_percent", "data") in [(warning.field, warning.source) for warning in warnings]


@pytest.mark.parametrize("age_days", [0.5, 1, 3, 28, 365])
@pytest.mark.parametrize("water_binder", [0.28, 0.6])
def test_cooling_a_mix_never_raises_its_upper_limit(model, water_binder, age_days):
    mixes = [mix_of(model, water_binder, 25, age_days=age_days, curing_temperature_c=t) for t in range(20, -1, -1)]
    uppers = [answer.interval.upper_mpa for answer in model.predict_batch(mixes)]
    assert uppers == sorted(uppers, reverse=True)
