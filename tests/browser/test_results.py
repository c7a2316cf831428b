"""A plant's results: adding, correcting and reviewing them."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from tests.browser.support import (
    GENERATED_TESTS,
    MPA_PER_PSI,
    TENTH,
    Api,
    Screen,
    generated_history,
    generated_tests,
)
from tests.servers import Server

VIEW = "results"


def test_results_narrow_the_band_and_a_suspect_is_marked_until_it_is_corrected(screen: Screen, api: Api) -> None:
    before, band_before = screen.strengths(), screen.series("#by-age")["90 % interval"]
    plant = api.plant(generated_tests(mistyped=True))
    calibration = api.ask("calibrate", **plant)
    (suspect,) = calibration["suspect_tests"]
    screen.add_tests(generated_tests(mistyped=True))

    screen.assert_shows(api.predict(**plant))
    series = screen.series("#by-age")
    assert series["Without tests"] == band_before
    trusted = [test for test in calibration["tests"] if not test["suspect"]]
    drawn = series.get("Test, similar mix", []) + series["Test, other mix"]
    assert sorted(drawn) == sorted([test["age_days"], test["strength_mpa"]] for test in trusted)
    assert len(series["Suspect, off the scale"]) == 1
    slag = [x for name, points in screen.series("#by-input").items() if name.startswith("Test") for x, _ in points]
    assert sorted(slag) == [30, 40, 50]
    assert screen.series("#against")["Result"] == [[test["calibrated_mpa"], test["strength_mpa"]] for test in trusted]
    assert "casting dates" in screen.text("#over-time")
    assert screen.text("#grid tr:has-text('Suspect') th") == str(suspect + 1)

    screen.correct(f"Strength, row {suspect + 1}", 51.1)
    screen.assert_shows(api.predict(**api.plant(generated_tests())))
    screen.offer(generated_tests(mistyped=True))
    assert screen.previewed() == {"The same": 9}
    screen.select("Plant", "None: published data alone", "header")
    assert screen.strengths() == before


def test_pasting_adds_and_every_change_can_be_undone(screen: Screen, api: Api) -> None:
    header, *lines = generated_history(6).splitlines()
    plant = api.plant(generated_history(6))
    tests = plant["plant_tests"]
    screen.add_tests("\n".join([header, *lines[:4]]))
    screen.offer(lines[4], until="under the headers of your last paste")
    screen.press("Add to the plant")
    screen.add_tests(generated_history(6))
    assert screen.results() == [test["strength_mpa"] for test in tests]
    start = screen.strengths()

    screen.field("Use row 2", "#grid").uncheck()
    screen.correct("Water, row 3", 150)
    screen.press("Delete row 1")
    screen.choose("US")
    screen.correct("Strength, row 3", 6000)
    screen.choose("SI")
    screen.enter("Result", 44, "#entry")
    screen.press("Add this cube result")
    edited = [tests[2] | {"water_kg_m3": 150}, tests[3] | {"strength_mpa": 6000 * MPA_PER_PSI}, *tests[4:]]
    screen.assert_shows(api.predict(plant_tests=[*edited, api.example | {"strength_mpa": 44}], specimen="cube"))

    for _ in range(5):
        screen.press("Undo", "#plant-tools")
    assert (screen.results(), screen.strengths()) == ([test["strength_mpa"] for test in tests], start)


def test_a_bad_cell_is_marked_and_gives_no_strength(screen: Screen) -> None:
    screen.add_tests(generated_history(30))
    start = screen.strengths()
    screen.correct("Strength, row 2", "4x")
    assert "“4x” was not taken" in screen.text("#grid-message")
    assert screen.strengths() == start

    screen.field("Use row 1", "#grid").uncheck()  # so that rows and the request's tests are numbered apart
    screen.press("Next rows")
    screen.correct("Age, row 14", -7)
    screen.saved()
    screen.reload()
    assert screen.text("#strength") == "–"
    assert re.search("T14.*Age: Must be between", screen.text("#standing"))
    screen.press("Go to the field")
    expect(screen.field("Age, row 14", "#grid")).to_be_focused()


def test_a_table_is_added_only_once_it_is_understood(screen: Screen, api: Api) -> None:
    before, table = screen.strengths(), generated_history(4)
    foreign = table.replace("Water", "Вода").replace("Cube strength", "Strength")
    screen.offer(foreign, until="first rows")
    assert table.splitlines()[1].split("\t")[-1] in screen.text("#intake .first-rows")
    screen.select("Read Вода as", "water_kg_m3")
    screen.press("Read with these columns")
    expect(screen.page.locator("#plant-messages")).to_contain_text("does not say what was tested")
    assert screen.strengths() == before

    screen.press("They are cubes", "#intake")
    screen.press("Add to the plant")
    screen.assert_shows(api.predict(**api.plant(table)))
    expect(screen.page.get_by_role("radio", name="Cylinder")).to_be_disabled()

    screen.offer(GENERATED_TESTS, until="holds cubes, so they are not added")
    screen.press("Keep them as a new plant")
    screen.press("Add to the plant")
    screen.assert_shows(api.predict(**api.plant(generated_tests())))
    screen.select("Plant", "My plant (4 results)", "header")
    screen.assert_shows(api.predict(**api.plant(table)))


def test_a_file_in_another_alphabet_can_be_made_legible(screen: Screen, tmp_path: Path) -> None:
    (tmp_path / "old.tsv").write_bytes(generated_history(4).replace("Water", "Вода").encode("cp1251"))
    screen.offer(tmp_path / "old.tsv", until="letters look wrong")
    screen.page.get_by_role("combobox", name="its alphabet").select_option("Cyrillic")
    screen.select("Read Вода as", "water_kg_m3")
    screen.press("Read with these columns")
    screen.await_intake("'Вода' was read as water")


def test_a_long_history_is_paged_and_shows_its_change_of_level(screen: Screen, api: Api, tmp_path: Path) -> None:
    table = generated_history(1200, fall=0.15)
    plant = api.plant(table)
    (shift,) = api.ask("calibrate", **plant)["shifts"]
    (tmp_path / "year.tsv").write_text(table)
    screen.add_tests(tmp_path / "year.tsv")
    assert shift["began_on"] in screen.text("#review-messages")
    assert len(screen.results()) == 12
    over_time = screen.series("#over-time")
    assert "Change of level" in over_time
    assert 100 < len(over_time["Result"]) < 1200

    screen.enter("Find a label or a date", "T1199", "#grid")
    assert screen.results() == [plant["plant_tests"][1198]["strength_mpa"]]

    # What is asked before the new strength shows: the prediction with the results, and the one without.
    screen.view("Predict")
    asked = screen.page.evaluate(
        """() => new Promise((resolve) => {
            const [asked, send] = [[], fetch];
            window.fetch = (url, settings) => (asked.push(settings.body instanceof Blob), send(url, settings));
            const strength = document.querySelector("#strength");
            new MutationObserver(() => resolve([...asked])).observe(strength, { childList: true });
            const field = document.querySelector("#mix-fields input");
            field.value = "0.5";
            field.dispatchEvent(new Event("input"));
        })"""
    )
    assert asked == [True, False]
    screen.assert_shows(api.predict(water_binder_ratio=0.5, **plant))


def test_a_mix_to_test_next_can_be_loaded(screen: Screen, api: Api) -> None:
    screen.add_tests(generated_tests())
    plan = api.ask("plan", reference_mix=api.example, count=3, **api.plant(generated_tests()))
    screen.press("Load Test mix 2", "#plan")
    screen.assert_shows(plan["mixes"][1]["prediction"])
    cements = [float(text) for text in screen.page.locator("#plan td:nth-of-type(2)").all_inner_texts()]
    assert cements == pytest.approx([mix["weights"]["cement_kg_m3"] for mix in plan["mixes"]], abs=TENTH)


def test_a_named_plant_behind_a_key_and_a_prefix(
    page: Page, api: Api, start_server: Callable[..., Server], tmp_path: Path
) -> None:
    table, key = generated_history(20), "a-key-for-this-test-only"
    (tmp_path / "north.tsv").write_text(table.replace("Cube strength", "Strength"))
    (tmp_path / "south.csv").write_text("Cement,Water\n300,170\n")
    server = start_server("--plants", tmp_path, "--root-path", "/strength", env={"MIXSTRENGTH_API_KEYS": key})
    page.goto(f"{server.url}/strength/")
    for typed in ("a-wrong-one", key):
        page.get_by_label("API key").fill(typed)
        page.get_by_role("button", name="Use key").click()
        if typed != key:
            expect(page.get_by_role("dialog")).to_contain_text("refused")
    screen = Screen(page).ready()

    screen.select("Plant", "south (cannot be read)", "header")
    assert screen.text("#strength") == "–"
    screen.select("Plant", "north (20 results)", "header")
    assert screen.text("#strength") == "–"  # its table does not say what was tested
    screen.select("What the server’s plant tests", "cube", "header")
    screen.reload()
    screen.assert_shows(api.predict(**api.plant(table)))
    assert "T12" in screen.text("#grid")
    expect(page.locator("#grid td input")).to_have_count(0)
    assert key not in page.url + page.evaluate("JSON.stringify(localStorage)")

    with page.context.expect_page() as card:
        page.get_by_role("link", name="Model card").click()
    expect(card.value.locator("main")).to_contain_text(api.info["version"])
