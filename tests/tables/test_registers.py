"""Registers as plants keep them: tickets, mix codes, designs apart, and classes. Their numbers are made up."""

import datetime as dt
import random
from contextlib import suppress

import pytest

from mixstrength import InvalidInputError
from mixstrength.tables import read_mix_designs, read_mixes, read_plant_tests
from tests.tables.support import STRENGTH, workbook

DESIGNS = [
    ["Mix code", "Cement", "GGBS", "Water", "Sand", "Gravel"],
    ["A", 266, 114, 171, 782, 1040],
    ["B", 380, 0, 171, 790, 1040],
]
A = {"cement_kg_m3": 266, "ggbfs_kg_m3": 114, "water_kg_m3": 171}
A |= {"fine_aggregate_kg_m3": 782, "coarse_aggregate_kg_m3": 1040}
RESULTS = [
    ["Ticket", "Date", "Mix code", "Class", "7 day cube", "28 day cube"],
    [101, "2026-03-02", "A", "C25/30", 26.5, 41.5],
    [102, "2026-03-02", "B", "C30/37", 36, 52],
    [103, "2026-03-14", "a", "C25/30", 24, ""],
    [104, "2026-03-20", "B", "C30/37", "", ""],
]


def text(lines):
    return "".join("\t".join(map(str, line)) + "\n" for line in lines).encode()


def en206(name):
    return {"code": "en206", "strength_class": name}


def asked(content, **how):
    with pytest.raises(InvalidInputError) as refusal:
        read_plant_tests(content, **how)
    return {each["key"]: each["choices"] for each in refusal.value.details["table"]["columns"] if each["question"]}


@pytest.mark.parametrize("lines", [RESULTS, [*RESULTS[:2], [], ["March"], RESULTS[0], *RESULTS[2:]]])
def test_results_by_code_need_no_weights(lines):
    plant = read_plant_tests(text(lines))
    labels = {"id": "A", "batch": "101", "mix_code": "A", "cast_on": "2026-03-02"}
    assert plant.tests[1] == labels | {"age_days": 28, "strength_mpa": 41.5}
    assert (plant.strength_mpa.tolist(), plant.history.weighed.any()) == ([26.5, 41.5, 36, 52, 24], False)
    assert plant.history.specifications == {"A": en206("C25/30"), "B": en206("C30/37")}


def test_designs_give_the_same_from_a_sheet_a_table_or_each_row(slag):
    weights = {line[0]: line[1:] for line in DESIGNS}
    whole = text([[*line, *weights.get(line[2], weights["A"])] for line in RESULTS])
    book, designs = workbook(DESIGNS, RESULTS, names=["Designs", "Cubes"]), read_mix_designs(text(DESIGNS)).mix_designs
    assert designs[0] == A | {"mix_code": "A", "superplasticizer_kg_m3": 0}
    assert read_plant_tests(book).mix_designs == read_plant_tests(book, sheet="Cubes").mix_designs == designs
    by_code = read_plant_tests(text(RESULTS))
    strengths = {
        slag.predict(A, specimen="cube", **options).strength_mpa
        for options in (
            {"plant_tests": read_plant_tests(whole).history},
            {"plant_tests": read_plant_tests(book).history},
            {"plant_tests": by_code.history, "mix_designs": designs},
            {"plant_tests": by_code.tests, "mix_designs": designs},
        )
    }
    assert len(strengths) == 1
    assert strengths != {slag.predict(A, specimen="cube").strength_mpa}


def test_actual_weights_outrank_the_design_and_a_row_without_any_takes_it():
    results = [[*DESIGNS[0], "28 day"], ["B", 372, 0, 171, 790, 1040, 50.5], ["A", *[""] * 5, 41.5]]
    assert read_plant_tests(workbook(results, DESIGNS)).mixes.column("cement_kg_m3").tolist() == [372, 266]


def test_mixes_may_be_given_by_code_alone(slag, rows):
    designs = read_mix_designs(text(DESIGNS)).mix_designs
    known, unknown = rows("Mix code,Age\nA,7\nZ,7\n", mix_designs=designs)
    assert float(known[STRENGTH]) == slag.predict(A | {"age_days": 7}).strength_mpa
    assert "Z has no design" in unknown["error"]
    assert [mix["mix_code"] for mix in read_mixes(b"Mix code\nA\nB\n")[0]] == ["A", "B"]


def test_a_note_of_another_material_is_not_hidden_by_a_code():
    with pytest.raises(InvalidInputError, match="says 'fibres'"):
        read_mixes(b"Mix code,Notes\nA,with fibres\n")


def test_a_mix_carries_its_ticket_and_its_date():
    (mix,) = read_mixes(text([["Ticket", "Cast", *DESIGNS[0]], [27.0, "14/03/2026", *DESIGNS[1]]]))[0]
    assert mix.items() >= {"id": "A", "batch": "27", "mix_code": "A", "cast_on": "2026-03-14"}.items()


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([*DESIGNS, ["A", 300, 80, 171, 782, 1040]], "A has two different designs"),
        ([*DESIGNS, ["", 300, 80, 171, 782, 1040]], "line 4: has no mix code"),
        ([*DESIGNS, ["C3", "see lab book"]], "line 4: 'Cement'"),
        ([line[1:] for line in DESIGNS], "needs these columns: Mix code"),
    ],
)
def test_a_bad_design_refuses_its_table(lines, reason):
    with pytest.raises(InvalidInputError, match=reason):
        read_mix_designs(text(lines))


def test_weights_under_unknown_headers_do_not_pass_for_a_register():
    header = ["Mix", "Sementti", "Kuona", "Vesi", "Hiekka", "Sora", "28 day"]
    with pytest.raises(InvalidInputError, match="needs these columns"):
        read_plant_tests(text([header, [*DESIGNS[1], 41.5]]))


def batches(header, *lines):
    tests = read_plant_tests(text([[*header, "7 day", "28 day"], *([*line, 26, 41] for line in lines)])).tests
    assert [test.get("batch") for test in tests[::2]] == [test.get("batch") for test in tests[1::2]]
    return [test.get("batch") for test in tests[::2]]


def test_a_row_is_one_batch_and_keeps_its_name_as_the_table_grows():
    days = [["2026-03-02", "A"], ["2026-03-02", "A"], ["2026-03-02", "B"], ["2026-03-03", "A"]]
    assert batches(["Date", "Mix code"], *days[:3]) == ["A #1", "A #2", "B #1"]
    assert batches(["Date", "Mix code"], *days) == ["A #1", "A #2", "B #1", "A #1"]


def test_batch_1_of_two_mixes_is_two_batches():
    assert batches(["Batch", *DESIGNS[0]], [1, *DESIGNS[1]], [1, *DESIGNS[2]], [2, *DESIGNS[2]]) == [
        "A #1",
        "B #1",
        "2",
    ]


def test_the_specimens_of_a_named_batch_keep_their_mean_when_one_strays():
    plant = read_plant_tests(text([["Ticket", "Mix code", "28d A", "28d B", "28d C"], [1, "A", 25, 34, 36]]))
    assert [(test["batch"], test["strength_mpa"]) for test in plant.tests] == [("1", 25), ("1", 34), ("1", 36)]


@pytest.mark.parametrize(
    ("header", "cell", "answer", "specification"),
    [
        ("Strength class", "C 30/37 XC3", None, en206("C30/37")),
        ("f'c (MPa)", "35", None, {"code": "aci", "specified_strength_mpa": 35}),
        ("Specified strength", "4,000 psi", None, {"code": "aci", "specified_strength_psi": 4000}),
        ("Grade", "M30", "specification:cube", en206("C25/30")),
        ("fck", "30", "specification:fck", en206("C30/37")),
        ("Grade", "C30", "specification:cylinder", {"code": "aci", "specified_strength_mpa": 30}),
    ],
)
def test_a_column_of_grades_is_the_specification(header, cell, answer, specification):
    content = text([["Mix code", header, "28 day"], ["A", cell, 41.5]])
    if answer:
        assert answer in asked(content, ask_all=True)[header]
        assert read_plant_tests(content).history.specifications == {}
    plant = read_plant_tests(content, columns={header: answer} if answer else None, ask_all=True)
    assert plant.history.specifications == {"A": specification}


def test_a_code_with_two_classes_is_held_to_the_higher():
    plant = read_plant_tests(text([*RESULTS, [105, "2026-03-21", "A", "C30/37", 30, 44]]))
    assert plant.history.specifications["A"] == en206("C30/37")
    assert plant.notes[0] == "Warning: mix 'A' has several specified strengths. The highest stands."


def test_a_table_of_designs_may_give_their_classes():
    lines = [[*DESIGNS[0], "Class", "Exposure"], [*DESIGNS[1], "C25/30", "XC2, XF1"]]
    assert read_mix_designs(text(lines)).specifications == {"A": en206("C25/30") | {"exposure_classes": ["XC2", "XF1"]}}


def test_a_class_among_the_results_keeps_the_exposure_of_its_design():
    designs = [[*DESIGNS[0], "Class", "Exposure"], [*DESIGNS[1], "C20/25", "XC2"]]
    plant = read_plant_tests(workbook(RESULTS, designs))
    assert not any(note.startswith("Not used") for note in plant.notes)
    specifications = plant.history.specifications
    assert specifications == {"A": en206("C25/30") | {"exposure_classes": ["XC2"]}, "B": en206("C30/37")}


def test_different_concretes_are_never_pooled_for_want_of_a_code():
    def content(header, *names):
        return text([["Date", header, "28 day cube"], *(["2026-03-14", name, 41.5] for name in names)])

    plant = read_plant_tests(content("Grade", "M30", "M33", "M30"), ask_all=True)
    assert [test["mix_code"] for test in plant.tests] == ["M30", "M33", "M30"]
    assert plant.history.specifications == {"M30": en206("C25/30")}
    assert asked(content("Resepti", "P1", "P2", "P1")) == {"Resepti": ["mix_code", "ignore"]}


@pytest.mark.parametrize("corner", ["Mix code", "Mix", "Code", "Material"])
def test_designs_may_stand_in_columns(corner):
    lines = zip(*[[corner, *DESIGNS[0][1:]], *DESIGNS[1:]], strict=True)
    assert read_mix_designs(text(lines)).mix_designs == read_mix_designs(text(DESIGNS)).mix_designs


def test_one_grades_sheet_with_its_suppliers_its_statistics_and_slips_of_the_year():
    days = [dt.date(2019 if at < 4 else 2026, 4, 10 + at) for at in range(8)]
    lines = [["Plant:", "North", "", "Grade:", 30, "", "Year", 2025], ["Cement", "Works", "", "GGBS", "Mill", "PFA"]]
    lines += [
        ["Sand", "Pit"],
        ["Agg", "Quarry"],
        ["Date", "7 days", "", "", "AVG.", "28 days", "", "", "AVG.", "Group of 4"],
    ]
    lines += [[day, 26, 27, "", 26.5, 38 + at, 39 + at, "", 38.5 + at, "", 39.1] for at, day in enumerate(days)]
    lines += [
        [],
        ["", "", "", "", 8, "", "", "", 8],
        ["X-Bar", "", "", "", 26.5, "", "", "", 42],
        ["CV", "", "", "", 4],
    ]
    content = workbook(lines, merges=["B5:D5", "F5:H5"])
    answers = {key: choices[0] for key, choices in asked(content, ask_all=True).items()}
    assert answers == {"Date": "cast_on:2025", "#title-grade": "specification:cube"}
    plant = read_plant_tests(content, columns=answers, ask_all=True)
    assert plant.strength_mpa.tolist() == [mpa for at in range(8) for mpa in (26.5, 38.5 + at)]
    assert (plant.specimen, plant.history.specifications) == ("cube", {"C25/30": en206("C25/30")})
    assert [test["cast_on"] for test in plant.tests[::2]] == [f"2025-04-{10 + at}" for at in range(8)]


def test_each_strength_may_have_its_own_date_of_testing():
    header = ["Mix code", "Cast", "Test date", "Strength", "Test date", "Strength"]
    tests = read_plant_tests(text([header, ["A", "2026-03-02", "2026-03-09", 26, "2026-03-30", 41]])).tests
    assert [(test["age_days"], test["strength_mpa"]) for test in tests] == [(7, 26), (28, 41)]


def test_over_http_the_order_of_dates_is_asked_and_an_unreadable_result_comes_with_its_test(http):
    content = text([RESULTS[0], [101, "02/03/2026", "A", "C25/30", 26.5, "4I.5"]])
    post = lambda content, **query: http.post("/plant-tests/ggbfs", params=query, content=content)  # noqa: E731
    question = post(content, ask_all=True).json()["table"]
    assert [each["choices"] for each in question["columns"] if each["question"]] == [
        ["cast_on:dmy", "cast_on:mdy", "ignore"]
    ]
    assert {"value": "cast_on:dmy", "label": "Date of casting: the day first"} in question["fields"]
    read = post(content, ask_all=True, column="Date=cast_on:dmy").json()
    labels = {"id": "A", "batch": "101", "mix_code": "A", "cast_on": "2026-03-02"}
    assert [each["test"] for each in read["left_out"]] == [labels | {"age_days": 28}]
    assert [each["read_as"] for each in read["columns"][:4]] == ["batch", "cast_on", "mix_code", "specification"]
    assert "cast_on:mdy" in read["columns"][1]["choices"]
    assert read["specifications"] == {"A": en206("C25/30")}
    designs = post(text(DESIGNS)).json()
    assert (designs["plant_tests"], designs["mix_designs"]) == ([], read_mix_designs(text(DESIGNS)).mix_designs)
    assert post(content, ask_all="perhaps").status_code == 422


def test_results_with_weights_of_their_own_outlast_a_bad_sheet_of_designs():
    results = [[*DESIGNS[0], "28 day"], [*DESIGNS[1], 41.5]]
    plant = read_plant_tests(workbook(results, [*DESIGNS, ["C", 300, "?", 171, 782, 1040]]))
    assert (plant.strength_mpa.tolist(), plant.mix_designs) == ([41.5], [])
    assert plant.notes[0].startswith("Warning: the mix designs were not used: sheet 'Sheet1', line 4: 'GGBS'")


HEADERS = [*DESIGNS[0], *RESULTS[0], "Mix", "Age", "Age 2", "Strength", "Test date", "Specimen", "f'c", "Air", "w/b"]
HEADERS += ["Exposure", "Cement type", "Notes", "Unit", "Avg", "Sample", "Binder", "Temp", "", "Foo"]
CELLS = ["", "", "-", "A", "B", 0, 7, 28, 41.5, 171, 782, "2026-03-02", "02/03/2026", "C25/30", "M30", "4000 psi"]
CELLS += ["cube", "CEM I", "Average", "pending", "7 days", "XC2", "1e999", "Grade: 30", "1,2,3", "٣"]


def muddled(rng):
    lines = [list(line) for line in rng.choice([DESIGNS, RESULTS, [["Mix code"], ["A"]]])]
    for _ in range(rng.randint(0, 4)):
        cell, at = rng.choice(CELLS), rng.randint(0, len(lines[0]))
        for number, line in enumerate(lines):
            line.insert(at, rng.choice([cell, cell, rng.choice(CELLS)]) if number else rng.choice(HEADERS))
    for _ in range(rng.randint(0, 2)):
        lines.insert(rng.randint(0, len(lines)), rng.choices(CELLS + HEADERS, k=rng.randint(0, 6)))
    return text(lines)


def read_or_refuse(model, seed):
    content = muddled(random.Random(seed))
    for read in (lambda table: read_plant_tests(table).tests, read_mix_designs, read_mixes, model.predict_file):
        with suppress(InvalidInputError):
            yield read(content)


def test_a_muddled_register_is_read_or_refused_and_never_crashes(slag):
    assert sum(len(list(read_or_refuse(slag, seed))) for seed in range(60)) > 40


def psi_register(header, *cells):
    lines = [[number, "A", *cells, 5600 + 10 * number, 6900 + 10 * number] for number in range(1, 7)]
    return text([["Ticket", "Mix code", *header, "28 day psi", "56 day psi"], *lines])


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (psi_register(["f'c (psi)", "Spec age (days)"], 6000, 56), {}),
        (psi_register(["f'c (psi)", "Design age"], 6000, "8 weeks"), {}),
        (psi_register(["f'c"], "6000 psi @ 56 days"), {}),
        (psi_register(["f'c at 56 days (psi)"], 6000), {"f'c at 56 days (psi)": "specification"}),
    ],
)
def test_a_code_is_judged_at_the_age_that_is_specified(slag, content, columns):
    history = read_plant_tests(content, columns=columns).history
    (mix,) = slag.monitor(history, specimen="cylinder").mixes
    assert (mix.age_days, mix.conforms) == (56, True)
    with pytest.raises(InvalidInputError, match="is 56, but the mix is at 28 days"):
        slag.check(A, specification=history.specifications["A"])


@pytest.mark.parametrize(("cell", "due"), [("C32/40 (56 days)", 56), ("C35/45 @56d", 56), ("C30/37 D 20", None)])
def test_a_class_may_name_its_age(cell, due):
    (specification,) = read_plant_tests(psi_register(["Class"], cell)).history.specifications.values()
    assert (specification["strength_class"], specification.get("age_days")) == (cell[:6], due)


@pytest.mark.parametrize("header", ["Design Strength (psi)", "Design PSI", "Required Strength (psi)"])
def test_a_design_strength_is_offered_as_the_specification(header):
    content = psi_register([header], 4000)
    assert "specification:cylinder" in asked(content, ask_all=True)[header]
    history = read_plant_tests(content, columns={header: "specification:cylinder"}, ask_all=True).history
    assert history.specifications == {"A": {"code": "aci", "specified_strength_psi": 4000}}


def test_a_sheet_that_is_named_for_a_design_outranks_the_class():
    results = [["Ticket", "Class", "28 day cube"], [101, "C25/30", 41.5]]
    history = read_plant_tests(workbook(results, DESIGNS, names=["A", "Designs"])).history
    assert (history.weighed.all(), history.specifications) == (True, {"A": en206("C25/30")})


@pytest.mark.parametrize("cement", [26600, "26O", "", -266])
def test_wrong_weights_do_not_hide_a_result_that_has_a_code(cement):
    header = [*DESIGNS[0], "Age", "Strength (MPa)"]
    lines = [[*DESIGNS[1], 28, 41.5], ["A", cement, *DESIGNS[1][2:], 28, 15.1], ["A", cement, *DESIGNS[1][2:], "", 16]]
    plant = read_plant_tests(text([header, *lines]))
    assert (plant.strength_mpa.tolist(), plant.history.weighed.tolist()) == ([41.5, 15.1], [True, False])
    assert [each.line for each in plant.left_out] == [4]
    assert any(note.startswith("Warning:") and "line 3" in note for note in plant.notes)


@pytest.mark.parametrize("ticket", ["27000", "27000.0", "27000,0", "27000.00"])
def test_a_ticket_that_was_saved_as_a_float_is_whole(ticket):
    plant = read_plant_tests(text([["Ticket", "Product", "28 day cube"], [ticket, "A", 41.5], ["27,000", "A", 42.5]]))
    assert [(test["id"], test["batch"]) for test in plant.tests] == [("27000", "27000"), ("27,000", "27,000")]


def with_column(header, *cells):
    lines = [[*DESIGNS[1][1:], cell, 41.5 + number] for number, cell in enumerate(cells)]
    return text([[*DESIGNS[0][1:], header, "28 day (MPa)"], *lines])


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Test type", ["", "Flexural"]),
        ("Test", ["Compressive", "Split tensile"]),
        ("Remarks", ["tested at 28 days, one kept for later", "tested at 56 days"]),
    ],
)
def test_a_row_that_says_it_is_another_test_is_left_out(header, cells):
    plant = read_plant_tests(with_column(header, *cells))
    assert (plant.lines, [each.line for each in plant.left_out if each.may_be_result]) == ([2], [3])


def test_a_size_tells_the_specimen():
    assert read_plant_tests(with_column("Specimen size (mm)", "150x150x150")).specimen == "cube"
    assert read_plant_tests(with_column("Specimen", "100x200")).specimen == "cylinder"
    assert "Specimen" in asked(with_column("Specimen", "100x100x500"))
    assert read_plant_tests(with_column("Column size (mm)", "300x600")).specimen is None
    with pytest.raises(InvalidInputError, match="both cubes and cylinders"):
        read_plant_tests(with_column("Specimen size (mm)", "150x150x150", "150 x 300"))


@pytest.mark.parametrize(
    "title", ["Core results", "Mortar cubes", "Luftporenbeton", "Results after a year", "Resistenza a 7 giorni"]
)
def test_a_title_of_other_results_is_asked_about(title):
    assert asked(text([[title], [*DESIGNS[0][1:], "Strength (MPa)"], [*DESIGNS[1][1:], 41.5]]))


@pytest.mark.parametrize(
    ("header", "mpa"),
    [("Rc 7j (MPa)", 140), ("7 day (MN/m2)", 140), ("7 d (kp/cm²)", 13.73), ("7 day (lbf/in2)", 0.97)],
)
def test_less_common_names_and_units_of_strength(header, mpa):
    (test,) = read_plant_tests(text([["Mix code", header], ["A", 140]])).tests
    assert (test["age_days"], test["strength_mpa"]) == (7, pytest.approx(mpa, abs=0.01))


@pytest.mark.parametrize("mark", ['"', "〃", "-do-"])
def test_a_ditto_mark_is_the_cell_above(mark):
    rows = [[101, "2026-03-02", "A", "C25/30", 26.5, 41.5], [102, mark, mark, mark, 27, 20]]
    plant = read_plant_tests(workbook([RESULTS[0], *rows]))
    assert {(test["mix_code"], test["cast_on"]) for test in plant.tests} == {("A", "2026-03-02")}
    assert plant.history.specifications == {"A": en206("C25/30")}


def test_a_registers_temperature_may_be_the_fresh_concretes():
    def register(header):
        return text([["Mix code", header, "28 day"], ["A", 12, 41.5], ["A", 29, 43]])

    assert asked(register("Temp (°C)"))["Temp (°C)"][:2] == ["ignore", "curing_temperature_c"]
    assert read_plant_tests(register("Curing temp (°C)")).tests[0]["curing_temperature_c"] == 12


@pytest.mark.parametrize(("header", "cell"), [("28 day date", "2026-03-30"), ("Est. 28 day", 39.5), ("CUSUM", 12.5)])
def test_a_registers_own_workings_are_no_results(header, cell):
    (test,) = read_plant_tests(text([["Mix code", header, "28 day"], ["A", cell, 41.5]])).tests
    assert test["strength_mpa"] == 41.5
