"""What a mix may hold, and what is refused."""

from typing import get_type_hints

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixstrength
from mixstrength import InvalidInputError, RefusedRow
from mixstrength.concrete.cements import CEMENTS, COMMON_CEMENTS, cement_named
from mixstrength.concrete.fields import FIELDS
from mixstrength.concrete.materials import ADDITIONS, FLY_ASH, GGBFS
from tests.support import mix_of, quick

BASE = {"water_kg_m3": 170, "fine_aggregate_kg_m3": 760, "coarse_aggregate_kg_m3": 1020}


def refusal_of(model, mix):
    with pytest.raises(InvalidInputError) as refusal:
        model.predict(mix)
    return refusal.value.errors


def test_the_typed_mix_has_every_field(ggbfs):
    assert set(get_type_hints(mixstrength.Mix)) == {*FIELDS, "id", "batch", "mix_code", "cast_on"}
    assert ggbfs.predict(mixstrength.Mix(**BASE, cement_kg_m3=380, ggbfs_kg_m3=0, id=12)).id == 12


@quick
@given(percents=st.lists(st.sampled_from([0, 0, 5, 12]), min_size=6, max_size=6), air=st.sampled_from([2, 5.5]))
def test_any_blend_is_the_same_mix_as_weights_and_as_ratios(model, percents, air):
    shared = BASE | {"air_percent": air, "cement_type": "CEM II/A-LL", "curing_temperature_c": 12}
    ratios = {each.percent_field: percent for each, percent in zip(ADDITIONS, percents, strict=True)}
    weights = {each.mass_field: 4 * percent for each, percent in zip(ADDITIONS, percents, strict=True)}
    answer = model.predict(shared | ratios | {"water_binder_ratio": 0.425}, explain=True)
    assert (
        answer.strength_mpa == model.predict(shared | weights | {"cement_kg_m3": 400 - 4 * sum(percents)}).strength_mpa
    )
    parts = answer.explanation
    assert parts.law_mpa * parts.learner_factor * parts.plant_factor == pytest.approx(answer.strength_mpa, abs=0.007)


@pytest.mark.parametrize(
    "name",
    ["natural_pozzolan_kg_m3", "lime_kg_m3", "kaolin_percent", "ash_kg_m3", "rca_kg_m3", "nano_silica_percent"],
)
def test_a_material_that_is_not_covered_is_refused_by_name_without_a_hint(ggbfs, name):
    mix = mix_of(ggbfs) | {name: 20}
    (error,) = refusal_of(ggbfs, mix)
    assert (error.field, error.code, "did you mean" in error.message) == (name, "material_not_covered", False)
    assert ggbfs.predict_batch([mix])[0].errors == [error]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("flyash_percent", "fly_ash_percent"), ("slag", "ggbfs_kg_m3"), ("air", "air_percent"), ("Age_Days", "age_days")],
)
def test_another_spelling_of_the_same_thing_gets_a_hint(ggbfs, typed, meant):
    assert f"did you mean {meant}?" in refusal_of(ggbfs, mix_of(ggbfs) | {typed: 20})[0].message


@pytest.mark.parametrize("addition", ADDITIONS, ids=lambda addition: addition.name)
def test_a_binder_that_cannot_set_is_refused(model, addition):
    for cement in (0, 10):
        (error,) = refusal_of(model, BASE | {"cement_kg_m3": cement, addition.mass_field: 350})
        assert error.code == "binder_cannot_set"


def test_shares_of_over_a_hundred_percent_are_refused(ggbfs):
    assert refusal_of(ggbfs, mix_of(ggbfs, percent=70, fly_ash_percent=50))[0].code == "binder_cannot_set"


@pytest.mark.parametrize(
    ("sold_as", "name", "strength_class"),
    [
        ("cem ii/a-ll 42,5 R", "CEM II/A-LL 42.5 R", 42.5),
        ("CEM III/B 32.5 N-LH/SR", "CEM III/B", 32.5),
        ("CEM II/B-M (S-LL) 52.5N", "CEM II/B-M (S-LL)", 52.5),
        ("CEM II/A-L 32.5L", "CEM II/A-L 32.5 L", 32.5),
        ("CEM I 42.5 N-SR 3", "CEM I", 42.5),
        ("ASTM C595 Type IL (12)", "Type IL(12)", None),
        ("Type I/II", "Type I/II", None),
        ("Ordinary Portland cement", None, None),
        ("ASTM C1157 Type HE", "Type HE", None),
        ("Type IL(10)(HE)", "Type IL(10)(HE)", None),
        ("Type IS(43)", "Type IS(43)", None),
        ("Type IT(L12)(S10)", "Type IT(S10)(L12)", None),
        ("CEM VI (S-LL) 42,5 N", "CEM VI (S-LL)", 42.5),
        ("CEM II/B-M (S-V-LL)", "CEM II/B-M (S-V-LL)", None),
        ("CEM III/B 32.5 L-LH", "CEM III/B 32.5 L", 32.5),
        ("CEM I-SR 3 52.5R", "CEM I 52.5 R", 52.5),
        ("OPC 53", None, 52.5),
        ("43 grade OPC", None, 42.5),
        ("Portland slag cement", "PSC", None),
        ("PPC", "PPC", None),
        ("P·O 42.5", "P.O", 42.5),
    ],
)
def test_a_cement_is_known_as_it_is_sold(ggbfs, sold_as, name, strength_class):
    mix = ggbfs.sweep(mix_of(ggbfs, cement_type=sold_as), "age_days", values=[7]).reference.mix
    assert (mix.get("cement_type"), mix.get("cement_strength_class")) == (name, strength_class)


def test_no_cement_is_taken_for_another():
    assert [cement_named(cement.sold_as(42.5)).number for cement in CEMENTS] == list(range(len(CEMENTS)))


@pytest.mark.parametrize(
    ("name", "additions", "most_percent"),
    [
        ("CEM II/C-M (V-LL)", [FLY_ASH], 44),
        ("CEM II/C-M (S-V)", [GGBFS, FLY_ASH], 50),
        ("CEM II/B-M (S-V-LL)", [FLY_ASH], 23),
        ("CEM II/A-M (S-LL)", ADDITIONS, 20),
        ("CEM I", ADDITIONS, 0),
    ],
)
def test_a_composite_cement_may_hold_more_than_an_even_split(name, additions, most_percent):
    assert CEMENTS[cement_named(name).number].most_percent(additions) == most_percent


def test_every_cement_that_a_form_offers_is_taken(ggbfs):
    results = ggbfs.predict_batch(mix_of(ggbfs, cement_type=name) for name in COMMON_CEMENTS)
    assert not any(isinstance(result, RefusedRow) for result in results)


@pytest.mark.parametrize(
    ("change", "field", "says"),
    [
        ({"cement_type": "CEM II/B-P 32.5"}, "cement_type", "natural pozzolan"),
        ({"cement_type": "CEM III"}, "cement_type", "does not say what"),
        ({"cement_type": "aluminate"}, "cement_type", "not a cement that is known"),
        ({"cement_type": 3}, "cement_type", "string"),
        ({"cement_strength_class": 43}, "cement_strength_class", "32.5, 42.5, 52.5"),
        ({"cement_type": "CEM I 52.5", "cement_strength_class": 42.5}, "cement_strength_class", "agree"),
        ({"air_percent": 0.06}, "air_percent", "send 6"),
        ({"air_percent": 45}, "air_percent", "between 0 and 20"),
    ],
)
def test_doubtful_air_or_cement_is_refused(ggbfs, change, field, says):
    (error,) = refusal_of(ggbfs, mix_of(ggbfs) | change)
    assert (error.field, says in error.message) == (field, True)


def test_an_error_has_its_numbers(ggbfs):
    (error,) = refusal_of(ggbfs, mix_of(ggbfs, age_days=0.01))
    assert (error.code, error.value, error.min, error.max) == ("out_of_bounds", 0.01, 0.1, 36_500)


def test_air_counts_in_the_yield_and_a_blended_cement_in_the_carbon(ggbfs):
    plain, aired, blended = (
        ggbfs.sweep(mix_of(ggbfs, 0.5, 0, **change), "age_days", values=[7]).reference
        for change in ({}, {"air_percent": 6}, {"cement_type": "Type IS(50)"})
    )
    assert aired.volume_m3 - plain.volume_m3 == pytest.approx(0.04)
    assert plain.carbon_kg_co2e_m3 - blended.carbon_kg_co2e_m3 == pytest.approx(175 * (0.840 - 0.155), abs=0.02)


CELLS = st.sampled_from(
    [None, True, "7", [], float("nan"), float("inf"), 10**400, -1, 0, 0.4, 45, np.float64(30), 1e300]
)


@quick
@given(changes=st.lists(st.dictionaries(st.sampled_from([*FIELDS, "id", "other"]), CELLS, max_size=2), max_size=8))
def test_a_batch_refuses_just_what_a_lone_request_does(ggbfs, changes):
    mixes = [mix_of(ggbfs) | change for change in changes]
    for mix, result in zip(mixes, ggbfs.predict_batch(mixes), strict=True):
        if isinstance(result, RefusedRow):
            assert {(e.field, e.code) for e in result.errors} == {(e.field, e.code) for e in refusal_of(ggbfs, mix)}
        else:
            assert result == ggbfs.predict(mix)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Type 1L", "Type IL"),
        ("type 3", "Type III"),
        ("CEM 3/A 32.5 R", "CEM III/A 32.5R"),
        ("CEM I 52,5 N CE PM-CP2 NF", "CEM I 52.5N"),
        ("SRC", "Type V"),
    ],
)
def test_a_cement_is_known_as_people_type_it(typed, name):
    assert cement_named(typed) == pytest.approx(cement_named(name), nan_ok=True)
