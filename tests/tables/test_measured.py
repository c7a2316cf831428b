"""Tables of plant tests and of results to train on."""

import io

import pandas as pd
import pytest

from mixstrength import InvalidInputError
from mixstrength.tables import TableTooLargeError, read_plant_tests, read_results
from tests.tables.support import workbook


def table(headers, *lines):
    mixes = [f"M{number},405,45,165,700,1060,{line}" for number, line in enumerate(lines, 1)]
    return "\n".join([f"Mix ID,Cement,RHA,Water,Sand,Gravel,{headers}", *mixes]).encode()


def ages_and_strengths(content):
    return [(test["age_days"], test["strength_mpa"]) for test in read_plant_tests(content).tests]


@pytest.mark.parametrize(
    "headers", ["7 day,28 day", "7d strength (MPa),28-Day Strength (N/mm²)", "f7,f28", "fc_cyl_7d_mpa,Day 28"]
)
def test_a_column_for_each_age_gives_a_test_for_each_filled_cell(headers):
    content = table(headers, "30,45", ",", "31,-")
    assert ages_and_strengths(content) == [(7, 30), (28, 45), (7, 31)]
    plant = read_plant_tests(content)
    assert (plant.labels, plant.lines) == (["M1", "M1", "M3"], [2, 2, 4])


def test_the_order_of_the_age_columns_does_not_matter():
    assert ages_and_strengths(table("f28,f7", "45,30")) == [(7, 30), (28, 45)]


def test_ages_may_stand_in_a_second_header_row():
    content = b"Cement,RHA,Water,Sand,Gravel,Strength (psi),\n,,,,,7 days,28 days\n405,45,165,700,1060,900,6000\n"
    assert ages_and_strengths(content) == [(7, pytest.approx(6.20528)), (28, pytest.approx(41.36854))]


@pytest.mark.parametrize(("header", "cell"), [("Strength (psi)", '"6,000"'), ("CS", "6000"), ("Result", "6 ksi")])
def test_psi(header, cell):
    assert ages_and_strengths(table(f"Age,{header}", f"56,{cell}")) == [(56, pytest.approx(41.36854))]


def test_an_average_stands_for_its_specimens():
    assert ages_and_strengths(table("28d #1,28d #2,28d avg", "40,44,42")) == [(28, 42)]


def test_a_specified_strength_is_not_a_result():
    assert ages_and_strengths(table("f'c (MPa),Target strength,Measured strength", "30,38,41")) == [(28, 41)]


@pytest.mark.parametrize("content", [table("Cube strength", "50"), table("Strength,Specimen", "50,cube")])
def test_the_table_may_name_its_specimen(content):
    plant = read_plant_tests(content)
    assert plant.specimen_given(None) == "cube"
    with pytest.raises(InvalidInputError, match="says cube"):
        plant.specimen_given("cylinder")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (table("Strength", "abc", "0"), "holds no results; line 2: 'Strength': 'abc' is not a number; line 3"),
        (table("Strength", "420"), "too much for MPa"),
        (table("Slump", "40"), "needs these columns: a column of measured strength"),
        (table("Strength"), "holds no results"),
        (table("Strength (MPa),Strength (psi)", "40,5800"), "both give the strength"),
        (table("Strength,7 day", "40,30"), "only one of"),
        (table("Age,28 day", "7,30"), "line 2: 'Age': differs"),
        (table("7 day cube,28 day cylinder", "30,40"), "both cubes and cylinders"),
        (table("Strength,Fibres", "40,50"), "line 2: 'Fibres'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_in_doubt_or_with_no_result_is_refused(content, reason):
    with pytest.raises(InvalidInputError, match=reason):
        read_plant_tests(content)


def test_only_plant_tests_have_a_limit():
    content = table("Strength", *["40"] * 100_001)
    assert len(read_results(content).mixes) == 100_001
    with pytest.raises(TableTooLargeError):
        read_plant_tests(content)


def test_studies_follow_their_results():
    assert read_results(table("Lab,f7,f28", "A,30,40", "B,,42")).study == ["A", "A", "B"]
    assert read_results(table("CS", "40")).study is None
    (lost,) = read_results(table("Lab,CS", "A,40", ",42")).left_out
    assert (lost.line, lost.reason) == (3, "'Lab': is empty")


def test_one_bad_cell_costs_one_result_and_a_possible_low_one_is_called_out():
    plant = read_plant_tests(table("7 day,28 day", "30,pending", "#DIV/0!,44", "<5,45", "31,0", "29*,46"))
    assert plant.strength_mpa.tolist() == [30, 44, 45, 31, 29, 46]
    assert sorted((each.line, each.value, each.may_be_result) for each in plant.left_out) == [
        *((2, "pending", False), (3, "#DIV/0!", False), (4, "<5", True), (5, "0", True))
    ]
    assert plant.notes[0].startswith("Warning: what may be a real result was left out: line 4 ('<5' under '7 day')")


def test_a_result_whose_mix_is_unreadable_is_called_out(slag):
    content = table("Strength", "40", "19").replace(b"M2,405", b"M2,4o5")
    assert read_plant_tests(content).notes[0] == (
        "Warning: what may be a real result was left out: line 3 ('19 MPa'): 'Cement': '4o5' is not a number."
    )
    frame = pd.read_csv(io.BytesIO(content))
    assert "plant_results_left_out" in slag.predict_table(frame, plant_tests=frame, specimen="cube")["warnings"][0]


@pytest.mark.parametrize(
    ("headers", "lines", "expected"),
    [
        ("28d #1,28d #2,28d #3", ["40,41,45"], [42]),
        ("28d #1,28d #2,28d #3", ["40,14,42"], [41, 14]),
        ("28d #1,28d #2", ["40,20"], [40, 20]),
        ("28 day,,,Average", ["40,41,45,42"], [42]),
        ("Ticket,Strength", ["T1,40", "T1,42", "T2,44"], [41, 44]),
        ("Strength", ["40", "42"], [40, 42]),
    ],
)
def test_specimens_of_one_batch_are_one_test_and_a_stray_stands_alone(headers, lines, expected):
    assert read_plant_tests(table(headers, *lines)).strength_mpa.tolist() == expected


def test_specimens_may_stand_in_rows_under_their_mix():
    content = table("Age,Strength", "7,30\n,,,,,,,32\n,,,,,,28,44\n,,,,,,,46\n,,,,,,Average,45", "7,29")
    assert ages_and_strengths(content) == [(7, 31), (28, 45), (7, 29)]


def test_an_unnamed_number_below_the_results_is_not_one_of_them():
    plant = read_plant_tests(table("Strength", "40", "50\n,,,,,,45"))
    assert (plant.strength_mpa.tolist(), [each.line for each in plant.left_out]) == ([40, 50], [4])


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2026-03-02", "", "2026-03-14T08:00"], ["2026-03-02", None, "2026-03-14"]),
        (["02/03/2026", "14/03/2026"], ["2026-03-02", "2026-03-14"]),
        (["03/02/26", "03/14/26"], ["2026-03-02", "2026-03-14"]),
        (["2.3.2026", "2-Mar-26", "March 2nd 2026", "46083"], ["2026-03-02"] * 4),
        (["02/03/2026", "04/03/2026"], [None, None]),
    ],
)
def test_dates_of_casting(cells, dates):
    tests = read_plant_tests(table("Cast,Strength", *(f"{cell},40" for cell in cells))).tests
    assert [test.get("cast_on") for test in tests] == dates


def test_the_age_comes_from_dates_only_where_their_order_is_plain():
    assert ages_and_strengths(table("Cast,Tested,Strength", "02/03/2026,09/03/2026,30")) == [(7, 30)]
    doubtful = table("Cast,Tested,Strength", "02/03/2026,10/03/2026,30")
    with pytest.raises(InvalidInputError, match="the day first or the month first"):
        read_plant_tests(doubtful)
    assert read_plant_tests(doubtful, columns={"Cast": "cast_on:dmy"}).tests[0]["age_days"] == 8


def test_tests_of_both_forms_read_back_from_the_names_of_their_fields():
    common = {"water_kg_m3": 170, "fine_aggregate_kg_m3": 780, "coarse_aggregate_kg_m3": 1040, "strength_mpa": 40}
    tests = [
        common | {"cement_kg_m3": 300, "fly_ash_kg_m3": 40, "id": "a", "cast_on": "2026-03-02"},
        common | {"water_binder_ratio": 0.5, "ggbfs_percent": 25, "cement_strength_class": 42.5},
    ]
    first, second = read_plant_tests(pd.DataFrame(tests).to_csv(index=False).encode()).tests
    assert first.items() >= tests[0].items()
    assert (second["cement_kg_m3"], second["ggbfs_kg_m3"], second["cement_strength_class"]) == (255, 85, 42.5)


def test_a_sheet_that_repeats_the_others_is_not_counted_twice():
    header, *lines = (line.split(",") for line in table("CS", *range(40, 46)).decode().splitlines())
    plant = read_plant_tests(workbook([header, *lines[:3]], [header, *lines[3:]], [header, *lines], names="ABC"))
    assert (plant.strength_mpa.tolist(), plant.sheets) == (list(range(40, 46)), list("AAABBB"))
    assert "Left out: sheet 'C': only repeats the results of other sheets." in plant.notes


@pytest.mark.parametrize(
    ("header", "cells", "specimen"),
    [
        ("Specimen", ("cube 100", "Core", "beam 150x150x600"), "cube"),
        ("Type", ("Cylinder", "Split", "Beam"), "cylinder"),
        ("Test", ("Compression", "Flexural", "Indirect tensile"), None),
    ],
)
def test_cores_beams_and_tensile_tests_are_left_out(header, cells, specimen):
    plant = read_plant_tests(
        table(f"Strength,{header}", *(f"{mpa},{cell}" for mpa, cell in zip((45, 4, 5), cells, strict=True)))
    )
    assert ([test["strength_mpa"] for test in plant.tests], plant.specimen) == ([45], specimen)
    assert [each.line for each in plant.left_out] == [3, 4]


def test_what_was_poured_is_no_specimen():
    assert len(ages_and_strengths(table("Compressive,Type", "45,Beam", "44,Core", "43,Slab"))) == 3


def test_cubes_and_cylinders_are_told_apart_under_any_header():
    with pytest.raises(InvalidInputError, match="cube"):
        read_plant_tests(table("Strength,Mould", "45,150 mm cube", "37,Cylinder"))


def test_field_cured_results_are_asked_about_as_strengths():
    content = table("7d field cured,7d lab cured", "17,28")
    with pytest.raises(InvalidInputError, match="'7d field cured' may be a compressive strength"):
        read_plant_tests(content)
    assert read_plant_tests(content, columns={"7d field cured": "ignore"}).strength_mpa.tolist() == [28]


@pytest.mark.parametrize(
    ("headers", "lines"),
    [
        ("Age,Age unit,Strength", ("24,h,12", "28,d,41.37")),
        ("Age,Age unit,Strength", ("24,h,12", "28,d,41.37", "3,moons,50", "4,moons,51")),
        ("Age,Unit,Strength,Unit", ("24,hours,12,MPa", "4,weeks,6000,psi")),
        ("Age,Yksikkö,Strength", ("24,hours,12", "28,days,41.37")),
    ],
)
def test_a_column_of_units_holds_for_its_numbers(headers, lines):
    assert ages_and_strengths(table(headers, *lines)) == [(1, 12), (28, pytest.approx(41.37, abs=0.005))]


def test_a_column_of_units_holds_for_all_the_masses_but_a_class_is_no_unit():
    content = b"Units,Cement,RHA,Water,Sand,Gravel,Temp,Class,28d\nlb/yd3,600,100,300,1200,1800,23,F,45\n"
    (test,) = read_plant_tests(content, columns={"Temp": "curing_temperature_c:°C"}).tests
    assert (round(test["cement_kg_m3"]), round(test["water_kg_m3"]), test["curing_temperature_c"]) == (356, 178, 23)


@pytest.mark.parametrize(
    "content",
    [
        table("28d,Cure", "45,Lab", "31,Field", "44,standard"),
        table("28d", "45", "31", "44").replace(b"M2", b"Field cured\nM2").replace(b"M3", b"Lab cured\nM3"),
    ],
)
def test_field_cured_results_do_not_pass_for_standard_ones(content):
    with pytest.raises(InvalidInputError) as refusal:
        read_plant_tests(content)
    (key,) = (each["key"] for each in refusal.value.details["table"]["columns"] if each["question"])
    plant = read_plant_tests(content, columns={key: "curing_temperature_c"})
    assert [(test["strength_mpa"], test["curing_temperature_c"]) for test in plant.tests] == [(45, 20), (44, 20)]
    assert [each.value for each in plant.left_out if each.may_be_result] == ["31 MPa"]


def test_several_plants_in_one_table_are_warned_of():
    assert any("names 2 plants" in note for note in read_plant_tests(table("28d,Plant", "45,North", "31,South")).notes)


@pytest.mark.parametrize("weights", ["266,114,171,782", "266,171,782,1040", "114,171,782,1040"])
def test_a_row_that_lost_a_weight_does_not_give_its_results_another_age(weights):
    header, whole = "Mix code,Cement,GGBS,Water,Sand,Gravel,7 day (MPa),28 day (MPa)", "A,266,114,171,782,1040"
    plant = read_plant_tests(f"{header}\n{whole},26.5,41.5\nA,{weights},27.5,42.5\n{whole},28.5\n".encode())
    assert (plant.strength_mpa.tolist(), [each.line for each in plant.left_out]) == ([26.5, 41.5, 28.5], [3])
