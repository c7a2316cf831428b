"""Mixes and results that name a design by its code. The strengths are made up."""

import pytest

import mixstrength
from mixstrength import InvalidInputError, RefusedRow

WEIGHTS = {"cement_kg_m3": 250, "ggbfs_kg_m3": 100, "water_kg_m3": 170}
WEIGHTS |= {"fine_aggregate_kg_m3": 790, "coarse_aggregate_kg_m3": 1040}
WINTER = {"water_binder_ratio": 0.42, "fly_ash_percent": 20, "water_kg_m3": 160, "air_percent": 5}
WINTER |= {"fine_aggregate_kg_m3": 730, "coarse_aggregate_kg_m3": 1030, "cement_type": "CEM II/A-LL 42.5 R"}
DESIGNS = [WEIGHTS | {"mix_code": "C30"}, WINTER | {"mix_code": 40}]


@pytest.fixture(scope="module")
def model():
    return mixstrength.load("ggbfs")


@pytest.mark.parametrize(
    ("by_code", "in_full"),
    [
        ({"mix_code": "C30"}, WEIGHTS),
        ({"mix_code": " c30", "age_days": 7}, WEIGHTS | {"age_days": 7}),
        ({"mix_code": "40"}, WINTER),
        ({"mix_code": "C30", "cement_kg_m3": 262}, WEIGHTS | {"cement_kg_m3": 262}),
        ({"mix_code": 40, "water_binder_ratio": 0.45}, WINTER | {"water_binder_ratio": 0.45}),
        ({"mix_code": 40, "cement_type": "CEM I"}, WINTER | {"cement_type": "CEM I"}),
        (
            {"mix_code": "C30", "cement_kg_m3": 280, "fly_ash_kg_m3": 70},
            WEIGHTS | {"cement_kg_m3": 280, "ggbfs_kg_m3": 0, "fly_ash_kg_m3": 70},
        ),
    ],
)
def test_a_mix_takes_what_it_leaves_out_from_its_design(model, by_code, in_full):
    assert model.predict(by_code, mix_designs=DESIGNS) == model.predict(in_full)
    assert model.predict_batch([by_code], mix_designs=DESIGNS)[0] == model.predict(in_full)


def test_results_by_code_act_as_those_with_weights(model):
    results = [{"mix_code": "C30", "strength_mpa": mpa} for mpa in (47.0, 49.5, 46.0)]
    options = {"specimen": "cube", "mix_designs": DESIGNS}
    by_code = model.predict({"mix_code": "C30"}, plant_tests=results, **options)
    weighed = [WEIGHTS | result for result in results]
    assert by_code == model.predict(WEIGHTS | {"mix_code": "C30"}, plant_tests=weighed, specimen="cube")
    assert by_code.strength_mpa == pytest.approx(47.5, rel=0.03)


def test_a_null_label_is_no_label(model):
    assert model.predict(WEIGHTS | dict.fromkeys(("batch", "mix_code", "cast_on"))) == model.predict(WEIGHTS)
    with pytest.raises(InvalidInputError, match="batch: must be a whole number, or text"):
        model.predict(WEIGHTS | {"batch": 1.5})


def test_a_named_plant_may_keep_its_results_by_code(model, tmp_path):
    rows = "".join(f"{ticket},C30,28,{mpa}\n" for ticket, mpa in enumerate((47.0, 49.5, 46.0)))
    (tmp_path / "north.csv").write_text(f"Ticket,Mix code,Age (days),Cube strength (MPa)\n{rows}")
    named = mixstrength.load("ggbfs", plants=tmp_path)
    assert [plant.state for plant in named.plants()] == ["ready"]
    predicted = named.predict({"mix_code": "C30"}, plant="north", mix_designs=DESIGNS)
    assert predicted.strength_mpa == pytest.approx(47.5, rel=0.03)
    with pytest.raises(InvalidInputError, match="line 2, mix_code: C30 has no design"):
        named.predict(WEIGHTS, plant="north")


def test_a_code_with_no_design_is_named_and_costs_only_its_row(model):
    known, unknown = model.predict_batch([{"mix_code": "C30"}, {"mix_code": "C35 100%"}], mix_designs=DESIGNS)
    assert known == model.predict(WEIGHTS)
    assert isinstance(unknown, RefusedRow)
    assert [(error.code, error.message[:8]) for error in unknown.errors] == [("unknown_mix_code", "C35 100%")]
    with pytest.raises(InvalidInputError, match=r"plant_tests\.0\.mix_code: C35 has no design"):
        model.predict(WEIGHTS, plant_tests=[{"mix_code": "C35", "strength_mpa": 40}], specimen="cube")


@pytest.mark.parametrize(
    ("designs", "message"),
    [
        ([WEIGHTS], r"mix_designs\.0\.mix_code: is required"),
        ([*DESIGNS, WINTER | {"mix_code": "c30"}], r"mix_designs\.2\.mix_code: c30 has two different designs"),
        ([WEIGHTS | {"mix_code": "A", "water_kg_m3": -1}], r"mix_designs\.0\.water_kg_m3"),
    ],
)
def test_designs_must_be_possible_and_each_have_a_code_of_its_own(model, designs, message):
    with pytest.raises(InvalidInputError, match=message):
        model.predict(WEIGHTS, mix_designs=designs)
