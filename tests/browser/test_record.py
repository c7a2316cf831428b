"""A register can be pasted again and again: no result is counted twice, lost, or brought back."""

import random
from typing import Any

from playwright.sync_api import expect

from tests.browser.support import CASES, PHONE, Screen, generated_history, generated_register

VIEW = "results"


def case(name: str) -> str:
    return (CASES / name).read_text(encoding="utf-8")


def cell(screen: Screen, label: str) -> str:
    return screen.field(label, "#grid").input_value()


def answer(screen: Screen, column: str, choice: str) -> None:
    screen.select(f"Read {column} as", choice)
    screen.press("Read with these columns")
    screen.await_intake()


def test_rounded_copies_are_the_same_and_a_corrected_value_replaces_the_old_one(screen: Screen) -> None:
    screen.add_tests(CASES / "calculated_12.xlsx")
    screen.offer(case("calculated_17.tsv"))
    assert screen.previewed() == {"New": 5, "The same": 12}
    assert screen.text("#grid-place") == "1–12 of 12"
    screen.page.get_by_role("button", name="Add to the plant").dblclick()
    assert "5 new results" in screen.text("#plant-messages")

    screen.offer(case("calculated_17.tsv").replace("\t53.9", "\t58.9").replace("\t52.6", "\t57.6"))
    assert screen.previewed() == {"Changed": 2, "The same": 15}
    assert "→ 58.9 MPa" in screen.rows("#preview")[0][1]
    screen.page.locator("#preview select").last.select_option("keep")
    screen.page.set_viewport_size(PHONE)
    screen.assert_accessible()
    screen.press("Add to the plant")
    assert (screen.text("#grid-place"), screen.results()[0]) == ("13–17 of 17", 52.6)
    screen.press("Previous rows")
    assert screen.results()[1] == 58.9


def test_it_asks_whether_the_day_comes_first_and_a_wrong_answer_is_mended(screen: Screen) -> None:
    screen.offer(case("early_dates_12.tsv"), until="first rows")
    assert "=" not in screen.text("#plant-messages")
    answer(screen, "Cast on", "cast_on:mdy")
    screen.press("Add to the plant")
    assert cell(screen, "Cast on, row 2") == "2026-02-11"

    screen.offer(case("early_dates_17.tsv"))
    assert screen.previewed() == {"New": 5, "Changed": 11, "The same": 1}
    screen.press("Add to the plant")
    screen.press("Previous rows")
    assert (cell(screen, "Cast on, row 2"), screen.text("#grid-place")) == ("2026-11-02", "1–12 of 17")


def test_a_columns_reading_can_be_changed_afterwards_and_is_never_reused(screen: Screen) -> None:
    table = case("time_column.tsv")
    screen.offer(table, until="first rows")
    answer(screen, "Time", "ignore")
    screen.press("Add to the plant")
    assert cell(screen, "Age, row 1") == "28"

    screen.press("Undo, and read it differently")
    screen.page.get_by_text("Change how a column is read").click()
    answer(screen, "Time", "age_days")
    screen.press("Add to the plant")
    assert cell(screen, "Age, row 1") == "7"
    screen.press("Undo", "#plant-tools")
    screen.offer(table, until="first rows")


def test_a_double_click_deletes_one_row_which_can_be_had_back(screen: Screen) -> None:
    screen.add_tests(generated_history(5))
    results = screen.results()
    screen.page.get_by_role("button", name="Delete row 2").dblclick()
    assert screen.results() == [results[0], *results[2:]]
    assert "Deleted row 2: T2, 2026-03-18, 7 days, 26 MPa" in screen.text("#grid-message")
    screen.correct("Strength, row 1", 33)  # a later change, which stays
    screen.press("Delete row 4")
    screen.press("Undo deleting row 4")
    assert screen.results() == [33, *results[2:]]


def test_an_unreadable_result_and_a_wrong_year_are_flagged_and_corrected_in_place(screen: Screen) -> None:
    header, *lines = generated_history(5).splitlines()
    lines[1] = lines[1].rpartition("\t")[0] + "\t5O.2"
    lines[2] = lines[2].replace("2026", "2062")
    table = "\n".join([header, *lines])
    screen.offer(table)
    assert all(text in screen.text("#preview") for text in ("1 result could not be read", "yet to come"))
    screen.press("Add to the plant")
    assert cell(screen, "Strength, row 2") == "5O.2"
    expect(screen.page.locator("#grid [aria-invalid=true]")).to_have_count(2)
    assert "4 results of" in screen.text("#standing")

    screen.correct("Strength, row 2", 50.2)
    screen.correct("Cast on, row 3", "29 May 2026")
    expect(screen.field("Cast on, row 3", "#grid")).to_have_value("2026-05-29")
    screen.correct("Cast on, row 4", "3/8/26")
    screen.press("3 August 2026")
    assert cell(screen, "Cast on, row 4") == "2026-08-03"
    screen.correct("Cast on, row 5", "31/31/2026")
    expect(screen.page.locator("#grid-message")).to_contain_text("not taken as a date")
    expect(screen.page.locator("#grid [aria-invalid=true]")).to_have_count(0)
    assert "5 results of" in screen.text("#standing")

    screen.offer(table)
    assert screen.previewed() == {"The same": 5}


def test_a_batchs_mean_replaces_its_specimens_once_their_typo_is_corrected(screen: Screen) -> None:
    table = "Ticket,Date cast,Mix code,28 day cube A,28 day cube B\n1,15/01/2026,A,38,3.9\n2,16/01/2026,A,4O,41"
    screen.add_tests(table)
    assert screen.text("#grid-place") == "1–4 of 4"
    screen.offer(table.replace("3.9", "39").replace("4O", "40"))
    assert screen.previewed() == {"Changed": 2}
    assert "also replaces 3.9 MPa" in screen.text("#preview")
    screen.press("Add to the plant")
    assert screen.results() == [38.5, 40.5]
    screen.press("Undo", "#plant-tools")
    assert screen.text("#grid-place") == "1–4 of 4"


def test_further_undated_batches_of_a_mix_replace_none(screen: Screen) -> None:
    header, *lines = case("cubes_32.tsv").splitlines()[:3]
    screen.add_tests("\n".join([header, *lines]))
    further = "\n".join([header, *(line.replace(".", ".2") for line in lines)])
    screen.offer(further)
    assert screen.previewed() == {"New": 4}
    screen.press("Add to the plant")
    assert cell(screen, "Batch, row 3") == cell(screen, "Batch, row 4") != cell(screen, "Batch, row 7")
    screen.offer(further)
    assert screen.previewed() == {"The same": 4}


def test_a_register_by_code_is_known_again_when_it_gains_its_weights(screen: Screen) -> None:
    screen.add_tests(generated_register(9)[0])
    screen.offer(generated_register(9, weighed=True)[0])
    assert screen.previewed() == {"Changed": 14}
    screen.press("Add to the plant")
    assert 170 < float(cell(screen, "Cement, row 1")) < 180


def test_any_later_copy_of_a_register_adds_only_what_is_new(screen: Screen) -> None:
    """Copies overlap in part, are rounded, shuffled and corrected here and there, and have twin specimens."""
    chance, trials = random.Random(0), list[dict[str, Any]]()
    for trial in range(60):
        labels = (("batch", "mix_code", "cast_on"), ("batch",), ("id", "cast_on"), ("cast_on",))[trial % 4]
        register = []
        for batch in range(24):
            mix = {"cement_kg_m3": 250 + 20 * (batch % 3), "ggbfs_kg_m3": 100, "water_kg_m3": 170}
            named = {"batch": batch, "id": f"M{batch % 3}", "mix_code": f"M{batch % 3}"}
            named["cast_on"] = f"2026-01-{13 + batch // 2}"
            test = mix | {name: named[name] for name in labels}
            register += [test | {"age_days": age, "strength_mpa": age + chance.uniform(20, 23)} for age in (7, 28, 28)]
        first, kept_count = 6 * chance.randrange(4), 6 * chance.randrange(8, 12)
        later = [test | {"strength_mpa": round(test["strength_mpa"], 1)} for test in register[first:]]
        for at in chance.sample(range(kept_count - first), 3):
            later[at]["strength_mpa"] += 10
        chance.shuffle(later)
        expected = {"new": len(register) - kept_count, "changed": 3, "same": kept_count - first - 3, "deleted": 0}
        trials.append({"kept": register[:kept_count], "later": later, "expected": expected})

    # One strength of a new week happens to be that of a year before, and another that of the day and month swapped.
    old = [mix | {"cast_on": day, "age_days": 28, "strength_mpa": 40} for day in ("2025-04-02", "2026-03-04")]
    old += [old[0] | {"strength_mpa": mpa} for mpa in range(30, 36)]
    week = [old[0] | {"cast_on": f"2026-04-0{day}"} for day in range(1, 8)]
    trials.append({"kept": old, "later": week, "expected": {"new": 7, "changed": 0, "same": 0, "deleted": 0}})

    counts = screen.page.evaluate(
        """async (trials) => {
            const { compared } = await import("./static/plant/matching.js");
            const entries = (tests) => tests.map((test) => ({ test }));
            return trials.map(({ kept, later }) => Object.fromEntries(
                Object.entries(compared(entries(kept), entries(later))).map(([name, { length }]) => [name, length])));
        }""",
        trials,
    )
    assert counts == [trial["expected"] for trial in trials]
