"""Tables of plant tests and of results to train on."""

import pytest

from mixstrength import InvalidInputError
from mixstrength.tables import TableTooLargeError, read_plant_tests, read_results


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
