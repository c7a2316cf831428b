"""Nothing vanishes, no default overrides what a table may be saying, and any question can be answered."""

import random

import pandas as pd
import pytest

from mixstrength import InvalidInputError
from mixstrength.tables import parse_columns, read_mix, read_mixes, read_plant_tests
from tests.tables.support import STRENGTH, records, workbook

HEADER = ["Mix", "Cement", "Slag", "Water", "Sand", "Gravel"]
ROWS = [["A", 266, 114, 171, 782, 1040], ["B", 190, 190, 171, 777, 1040], ["C", 380, 0, 171, 790, 1040]]


def text(*lines):
    return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()


def with_column(header, cells):
    return text([*HEADER, header], *([*row, cell] for row, cell in zip(ROWS, cells, strict=True)))


def asked(content, **how):
    with pytest.raises(InvalidInputError) as refusal:
        read_mixes(content, **how)
    return {each["key"]: each["choices"] for each in refusal.value.details["table"]["columns"] if each["question"]}


@pytest.mark.parametrize(
    ("header", "cells", "field", "values"),
    [
        ("Zeit", (2, 5, 33), "age_days", (2, 5, 33)),
        ("Zeit", (12, 24, 48), "age_days:hours", (0.5, 1, 2)),
        ("", (7, 28, 56), "age_days", (7, 28, 56)),
        ("Lämpö", (5, 20, 35.5), "curing_temperature_c", (5, 20, 35.5)),
        ("Regime", ("5 °C", "20 °C", "104 °F"), "curing_temperature_c", (5, 20, 40)),
        ("Ilma", (1.5, 4.8, 6.1), "air_percent", (1.5, 4.8, 6.1)),
        ("X", (0, 40, 62.5), "fly_ash_kg_m3", (0, 40, 62.5)),
        ("Day no", (1, 2, 3), "age_days", (1, 2, 3)),
        ("Test", (7, 28, 56), "age_days", (7, 28, 56)),
        ("Target fly ash", (0, 40, 62.5), "fly_ash_kg_m3", (0, 40, 62.5)),
        ("Class F", (0, 40, 62.5), "fly_ash_kg_m3", (0, 40, 62.5)),
        ("Age (months)", (1, 2, 12), "age_days", (30.4375, 60.875, 365.25)),
    ],
)
def test_numbers_that_could_be_an_input_raise_a_question(header, cells, field, values):
    content, key = with_column(header, cells), header or "#7"
    assert field in asked(content)[key]
    mixes = read_mixes(content, columns={key: field})[0]
    assert tuple(mix[field.partition(":")[0]] for mix in mixes) == values
    assert read_mixes(content, columns={"#G": "ignore"})[0] == read_mixes(content, columns={"*": "ignore"})[0]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        *((name, (7, 28, 90)) for name in ("Slump", "Cost", "Price €/m³", "Order", "Truck no", "Volume (m³)", "f'c")),
        *((name, (7, 28, 90)) for name in ("Max size (mm)", "Flexural strength", "Load (kN)", "CO2", "Job #")),
        *((name, (7, 28, 90)) for name in ("Target slag", "Fly ash price", "Setting (hours)")),
        ("Fibre type", ("none", "-", "")),
        ("Tiheys", (2380, 2400, 2410)),
        ("Numero", (50211, 50214, 50290)),
        ("Koodi", ("007", "012", "028")),
        ("Huomio", ("ok", "wet", 7)),
        ("Tyhjä", (0, 0, "-")),
    ],
)
def test_harmless_columns_raise_none(header, cells):
    mixes, _, notes = read_mixes(with_column(header, cells))
    assert mixes == read_mixes(text(HEADER, *ROWS))[0]
    assert f"Not used: {header!r}." in notes


@pytest.mark.parametrize(
    ("header", "field"),
    [("No. of days", "age_days"), ("Fly ash class F", "fly_ash_kg_m3"), ("PFA (kg) actual", "fly_ash_kg_m3")],
)
def test_a_harmless_word_does_not_hide_an_input(header, field):
    assert [mix[field] for mix in read_mixes(with_column(header, (3, 7, 56.5)))[0]] == [3, 7, 56.5]


def test_water_that_was_added_later_raises_a_question():
    assert "Water added on site" in asked(with_column("Water added on site", (0, 10, 15)))


def test_the_question_lists_every_column_with_its_first_values():
    with pytest.raises(InvalidInputError) as refusal:
        read_mixes(workbook([["Notes"]], [HEADER[:-1], *(row[:-1] for row in ROWS)], names=["Read me", "Mixes"]))
    table = refusal.value.details["table"]
    assert (table["sheet"], table["sheets"]) == ("Mixes", ["Read me", "Mixes"])
    assert table["missing"] == ["Coarse aggregate (kg/m³)"]
    assert table["columns"][2] == {
        "key": "Slag",
        "header": "Slag",
        "values": ["114", "190", "0"],
        "read_as": "ggbfs_kg_m3",
        "described": "slag (GGBFS), in kg/m³",
        "question": None,
        "choices": ["ggbfs_kg_m3", "ignore"],
    }
    assert table["rows"][1] == ["A", "266", "114", "171", "782"]


def test_titles_that_state_ages_are_answered_at_once():
    content = text(["7-day results"], HEADER, ROWS[0], [], ["28-day results"], HEADER, ROWS[1], ["After 72 h"], ROWS[2])
    assert asked(content) == {"#title-age": ["age_days", "ignore"]}
    assert [mix["age_days"] for mix in read_mixes(content, columns={"#title-age": "age_days"})[0]] == [7, 28, 3]
    assert "#title-temperature" in asked(text(HEADER, *ROWS, [], ["* all stored at 5 °C"]))
    assert "#title-air" in asked(text(["Air-entrained paving"], HEADER, *ROWS))
    paving = text(["CEM III/A, with 6 % air"], HEADER, ROWS[0])
    mix = read_mix(paving, columns={key: choices[0] for key, choices in asked(paving).items()})[0]
    assert (mix["cement_type"], mix["air_percent"]) == ("CEM III/A", 6)
    assert read_mix(text(["CEM I, non-air-entrained"], HEADER, ROWS[0]))
    assert "#title-age" in asked(workbook([HEADER, *ROWS], names=["3 days"]))


@pytest.mark.parametrize(
    ("header", "cells", "field", "values"),
    [
        ("Test at", ("3 days", "1 week", "36 hours"), "age_days", (3, 7, 1.5)),
        ("Remarks", ("tested at 2 days", "", "good finish"), "age_days", (2, 28, 28)),
        ("Specimen ID", ("A_7d", "B-28D", "C 56d"), "age_days", (7, 28, 56)),
        ("Notes", ("cured at 5°C", "ok", "Tank at 95 °F"), "curing_temperature_c", (5, 20, 35)),
        ("Comment", ("air entrained 6%", "4.5 % air", ""), "air_percent", (6, 4.5, 2)),
        ("Binder type", ("CEM III/B 32.5", "CEM I", "Type IL"), "cement_type", ("CEM III/B", "CEM I", "Type IL")),
    ],
)
def test_a_rows_own_text_that_states_an_input_raises_a_question(header, cells, field, values):
    content = with_column(header, cells)
    ((key, choices),) = asked(content).items()
    assert choices == [field, "ignore"]
    assert tuple(mix[field] for mix in read_mixes(content, columns={key: field})[0]) == values
    for passed_over in (key, header, "*"):
        assert read_mixes(content, columns={passed_over: "ignore"})[0] == read_mixes(text(HEADER, *ROWS))[0]


@pytest.mark.parametrize(
    ("header", "cells", "refused"),
    [
        ("Notes", ("steam cured", "", "cured at 10 °C"), [True, False, False]),
        ("Notes", ("cured at 10 °C", "ambient 30 °C", "cured at 60 °C then 20 °C"), [False, True, True]),
        ("Aggregate type", ("granite", "lightweight", "Recycled"), [False, True, True]),
        ("Remarks", ("with steel fibres", "no fibres", "recycled water"), [True, False, False]),
        ("Fibre type", ("steel", "none", ""), [True, False, False]),
        ("Type", ("AE", "non-AE", "4000 psi w/ air"), [True, False, True]),
    ],
)
def test_a_note_that_the_model_cannot_follow_costs_its_row(slag, header, cells, refused):
    content = with_column(header, cells)
    answered = slag.predict_file(content, columns={key: choices[0] for key, choices in asked(content).items()})
    assert [bool(row["error"]) for row in records(answered.content)] == refused


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Notes", ("delayed 2 hours", "ambient 31 °C", "demoulded at 24 h")),
        ("Notes", ("30 MPa at 28 days", "cured at 20 °C", "CEM I and no air pockets")),
        ("Setting time", ("5 hours", "6 hours", "7 hours")),
        ("Operator", ("AE", "JB", "AE")),
        ("Trial", ("1c", "1d", "2d")),
    ],
)
def test_text_about_other_things_raises_none(header, cells):
    assert read_mixes(with_column(header, cells))[0] == read_mixes(text(HEADER, *ROWS))[0]


def test_a_table_without_a_header_is_read_by_place():
    fields = ["id", "cement_kg_m3", "ggbfs_kg_m3", "water_kg_m3", "fine_aggregate_kg_m3", "coarse_aggregate_kg_m3"]
    columns = {f"#{number}": field for number, field in enumerate(fields, 1)}
    assert read_mixes(text(*ROWS), columns=columns)[0] == read_mixes(text(HEADER, *ROWS))[0]


def test_pounds_without_a_unit_are_not_taken_for_kilograms():
    content = text(HEADER, ["A", 450, 190, 288, 1318, 1753])
    assert asked(content)["Sand"][0] == "fine_aggregate_kg_m3:lb/yd3"
    assert read_mix(content, columns={"Sand": "fine_aggregate_kg_m3:lb/yd3"})[0]["cement_kg_m3"] == pytest.approx(
        267, abs=0.1
    )
    assert read_mix(b"Batch weights in lb/yd3\n" + content)[0]["cement_kg_m3"] == pytest.approx(267, abs=0.1)


def test_two_columns_are_added_up_only_when_both_are_given():
    content = with_column("Sand", (10, 20, 30))
    assert asked(content).keys() == {"#7"}
    assert asked(content, columns={"Sand": "fine_aggregate_kg_m3"})
    both = dict.fromkeys(("#5", "#7"), "fine_aggregate_kg_m3")
    assert [mix["fine_aggregate_kg_m3"] for mix in read_mixes(content, columns=both)[0]] == [792, 797, 820]


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ({"columns": {"Slog": "ignore"}}, "no column is named 'Slog'"),
        ({"columns": {"Slag": "slag"}}, "use one of cement_kg_m3"),
        ({"columns": {"Slag": "ggbfs_kg_m3:psi"}}, "is not a unit of"),
        ({"columns": ["Slag=ignore"]}, "must map"),
        ({"sheet": "March"}, "Only a workbook has sheets"),
    ],
)
def test_a_slip_in_an_answer_is_refused(how, reason):
    with pytest.raises(InvalidInputError, match=reason):
        read_mixes(text(HEADER, *ROWS), **how)


def test_answers_as_text():
    assert parse_columns(["a=b=age_days", " T = ignore"]) == {"a=b": "age_days", "T": "ignore"}
    for texts in (["Time"], ["T=ignore", "T=age_days"]):
        with pytest.raises(InvalidInputError):
            parse_columns(texts)


def test_a_frame_takes_columns_too(slag):
    frame = pd.DataFrame(ROWS, columns=HEADER).assign(Time=[1, 3, 5])
    expected = slag.predict_table(frame.rename(columns={"Time": "Age"}))[STRENGTH]
    assert slag.predict_table(frame, columns={"Time": "age_days"})[STRENGTH].equals(expected)


def test_sheets_are_read_together_or_named():
    prices = [["Cement", "Sand"], [0.12, 0.02]]
    content = workbook([HEADER, ROWS[0]], prices, [HEADER[::-1], ROWS[1][::-1]], names=["Jan", "Prices", "Feb"])
    mixes, places, notes = read_mixes(content)
    assert ([mix["id"] for mix in mixes], places) == (["A", "B"], ["sheet 'Jan', line 2", "sheet 'Feb', line 2"])
    assert "Left out: sheet 'Prices': holds no table of mixes." in notes
    assert [mix["id"] for mix in read_mixes(content, sheet="feb")[0]] == ["B"]
    with pytest.raises(InvalidInputError, match="The workbook has 'Jan', 'Prices', 'Feb'"):
        read_mixes(content, sheet="Mar")


def test_one_dose_does_not_settle_a_column(rows):
    doses = [0.8] * 100 + [8] + [0.8] * 99
    assert "SP" in asked(text([*HEADER, "SP"], *([*ROWS[0], dose] for dose in doses)))
    ratios = text(
        ["w/b", "Slag %", "Water", "Sand", "Gravel", "SP"], *([0.45, 30, 171, 782, 1040, dose] for dose in doses)
    )
    assert [number for number, row in enumerate(rows(ratios)) if row["error"]] == [100]


@pytest.mark.parametrize("label", ["CV", "Max", "SD", "Range"])
def test_a_mix_may_have_the_name_of_a_statistic(label):
    assert len(read_mixes(text(HEADER, *ROWS, [label, 300, 50, 160, 800, 1050], ["SD", 96, 96, 0, 7, 0]))[0]) == 4


@pytest.mark.parametrize("seed", range(60))
def test_a_cell_put_anywhere_is_read_carried_along_or_listed(seed):
    rng = random.Random(seed)
    lines = [[], [], [*HEADER, "28 day"], *([*row, 40 + at] for at, row in enumerate(ROWS)), [], []]
    lines = [[*line, *[""] * (9 - len(line))] for line in lines]
    row, column = rng.choice([0, 1, 3, 4, 5, 6, 7]), rng.randrange(9)
    lines[row][column] = cell = rng.choice(["zzz", 17.5])
    try:
        plant = read_plant_tests(rng.choice([text(*lines), workbook(lines)]))
    except InvalidInputError as refusal:
        columns = refusal.details["table"]["columns"]
        assert any(each["question"] and str(cell) in [*each["values"], *each["header"].split()] for each in columns)
        return
    is_read = any(cell in test.values() or str(cell) in test.values() for test in plant.tests)
    is_listed = any(each.line == row + 1 for each in plant.left_out)
    is_carried = any(
        note.startswith("Not used") and (f"#{column + 1}" in note or "zzz" in note) for note in plant.notes
    )
    is_heading = row == 1 and any(str(cell) in note for note in plant.notes)
    assert is_read or is_listed or is_carried or is_heading


def test_a_list_of_materials_with_their_units_last():
    amounts = zip(HEADER[1:], ROWS[0][1:], ["kg", "kg", "L", "kg", "kg"], strict=True)
    mix = read_mix(text(["Material", "Quantity", "Unit"], *amounts, ["Age", 48, "h"]))[0]
    assert (mix["water_kg_m3"], mix["age_days"]) == (171, 2)


@pytest.mark.parametrize(
    ("title", "headers", "cells", "reason"),
    [
        ("", ["R1", "R2", "R3"], [44, 45, 46], "may be specimen 1, not day 1"),
        ("", ["Strength 1", "Strength 3"], [9, 21], "may be day 1, not specimen 1"),
        ("Flexural strengths", ["7 day", "28 day"], [3.5, 4.5], "may not be a compressive strength"),
        ("", ["28 day", "Rk (MPa)"], [45, 31], "may be a compressive strength"),
    ],
)
def test_strengths_in_doubt(title, headers, cells, reason):
    with pytest.raises(InvalidInputError, match=reason):
        read_plant_tests(text([title], [*HEADER, *headers], [*ROWS[0], *cells]))


def test_a_header_that_is_known_only_by_the_answers_may_be_repeated():
    header = ["Mix", "Sementti", "Kuona", "Vesi", "Hiekka", "Sora"]
    fields = [f"{name}_kg_m3" for name in ("cement", "ggbfs", "water", "fine_aggregate", "coarse_aggregate")]
    mixes = read_mixes(text(header, ROWS[0], header, *ROWS[1:]), columns=dict(zip(header[1:], fields, strict=True)))[0]
    assert mixes == read_mixes(text(HEADER, *ROWS))[0]
