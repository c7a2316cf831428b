"""A plant's results are never lost: not to a restart, a second tab, a failing storage or another release."""

import csv
import json
import random
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Page, Playwright, expect

from tests.browser.browsers import chromium_only, download, launch_on
from tests.browser.support import Api, Screen, generated_history

VIEW = "results"
KEPT = json.loads(Path(__file__).with_name("kept-version-1.json").read_text(encoding="utf-8"))
STORE = """const stored = await import(new URL("/static/vendor/idb-keyval.js", location));
    const store = stored.createStore("mixstrength", "plants");"""


def put(page: Page, plants: dict[str, Any]) -> None:
    page.evaluate(f"async (plants) => {{ {STORE} await stored.setMany(Object.entries(plants), store); }}", plants)


def held(page: Page) -> dict[str, Any]:
    return page.evaluate(f"async () => {{ {STORE} return Object.fromEntries(await stored.entries(store)); }}")


def export(screen: Screen, button: str = "Export") -> str:
    return download(screen.shown("#plant").page.get_by_role("button", name=button, exact=True))[1].decode("utf-8-sig")


def test_edited_results_survive_a_restart_and_export_as_they_are_used(
    playwright: Playwright, api: Api, server_url: str, tmp_path: Path
) -> None:
    tests = api.plant(generated_history(6))["plant_tests"]
    with launch_on(playwright, tmp_path) as first:
        screen = Screen(first.new_page()).open(server_url)
        screen.add_tests(generated_history(6))
        screen.correct("Plant name", "North works")
        screen.correct("Strength, row 1", 35.5)
        screen.correct("Label, row 2", '=HYPERLINK("x"), Béton')
        screen.field("Use row 3", "#grid").uncheck()
        screen.press("Delete row 6")
        screen.enter("Water", 165)
        screen.saved()

    with launch_on(playwright, tmp_path) as second:
        screen = Screen(second.new_page()).open(server_url)
        used = [tests[0] | {"strength_mpa": 35.5}, tests[1], *tests[3:5]]
        expected = api.predict(water_kg_m3=165, plant_tests=used, specimen="cube")
        screen.assert_shows(expected)
        assert "4 results of “North works”" in screen.text("#standing")

        screen.offer(generated_history(6))
        assert screen.previewed() == {"The same": 5, "Deleted before": 1}

        exported = export(screen)
        rows = list(csv.DictReader(exported.splitlines()))
        assert rows[1]["id"] == '\'=HYPERLINK("x"), Béton'
        assert (rows[2]["strength_mpa"], rows[2]["notes"]) == ("", f"left out: {tests[2]['strength_mpa']:g} MPa")
        assert api.predict(water_kg_m3=165, **api.plant(exported)) == expected

        screen.page.once("dialog", lambda dialog: dialog.dismiss())
        screen.press("Erase this plant")
        assert len(held(screen.page)) == 1
        screen.page.once("dialog", lambda dialog: dialog.accept())
        with screen.page.expect_event("load"):
            screen.page.get_by_role("button", name="Erase everything that this page keeps").click()
        screen.ready().assert_shows(api.predict())
        assert held(screen.page) == {}


def test_two_tabs_keep_each_others_changes(context: BrowserContext, screen: Screen, server_url: str) -> None:
    header, *lines = generated_history(5).splitlines()
    screen.add_tests("\n".join([header, *lines[:3]]))
    screen.saved()
    # This tab hears nothing from the first, as if both were changed at the same moment.
    deaf = context.new_page()
    deaf.add_init_script("Object.defineProperty(BroadcastChannel.prototype, 'onmessage', { set() {} })")
    other = Screen(deaf).open(server_url)

    screen.page.bring_to_front()
    screen.add_tests(lines[3])
    screen.correct("Strength, row 1", 33)
    screen.correct("Strength, row 2", 34)
    screen.saved()
    deaf.bring_to_front()
    other.correct("Water, row 1", 155)
    other.correct("Strength, row 2", 36)
    other.add_tests(lines[4])
    other.saved()

    screen.page.bring_to_front()
    expect(screen.page.locator("#grid tbody tr")).to_have_count(5)
    screen.press("Undo", "#plant-tools")  # its own change to row 2, which the other tab has changed since
    screen.saved()
    expected = [33, 36, *(float(line.split("\t")[-1]) for line in lines[2:])]
    assert screen.results() == other.results() == screen.reload().results() == expected
    assert screen.field("Water, row 1", "#grid").input_value() == "155"


@chromium_only("fill its storage")
def test_full_storage_says_so_and_saves_once_there_is_room(page: Page, server_url: str) -> None:
    tools = page.context.new_cdp_session(page)
    tools.send("Storage.overrideQuotaForOrigin", {"origin": server_url, "quotaSize": 20_000})
    screen = Screen(page).open(server_url)
    screen.add_tests(generated_history(400))
    expect(page.locator("#storage-fault")).to_contain_text("storage is full")
    assert screen.text("#plant-saved") == "Not saved"
    assert len(export(screen, "Export now").splitlines()) == 401

    tools.send("Storage.overrideQuotaForOrigin", {"origin": server_url})
    screen.press("Save again")
    screen.saved()
    assert "400 results" in screen.reload().text("#standing")


def test_blocked_storage_says_so_and_the_page_still_works(page: Page, api: Api, server_url: str) -> None:
    page.add_init_script(
        "for (const name of ['indexedDB', 'localStorage', 'sessionStorage'])"
        "Object.defineProperty(window, name, { get() { throw new DOMException('denied', 'SecurityError'); } });"
    )
    screen = Screen(page).open(server_url)
    assert "Results will not be kept" in screen.text("#storage-fault")
    expect(page.locator("#desk-unkept")).to_be_visible()

    screen.add_tests(generated_history(4))
    screen.assert_shows(api.predict(**api.plant(generated_history(4))))
    assert "not saved" in screen.text("#storage-fault")
    assert page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def test_version_1_opens_whole_and_a_newer_one_is_left_as_it_is(page: Page, api: Api, server_url: str) -> None:
    (own, plant), (future, unknown) = KEPT["plants"].items()
    page.goto(f"{server_url}/static/card.html#ggbfs")
    put(page, KEPT["plants"])
    page.evaluate("(desk) => localStorage.setItem('mixstrength.desk', JSON.stringify(desk))", KEPT["desk"])
    screen = Screen(page).open(server_url)

    used = [row["test"] for row in plant["rows"] if not row["left_out"]]
    expected = api.ask("predict", **KEPT["desk"]["state"]["mix"], plant_tests=used, specimen="cube")
    screen.assert_shows(expected)
    assert screen.results() == [57.1, 31, 30.5]
    assert all(text in screen.text("#design") for text in ("Pier 4", "C30/37", "XC4", "cement 0.15"))
    expect(page.get_by_role("option", name="From the future (saved by a newer release)")).to_be_disabled()

    screen.offer("D\t230\t150\t170\t790\t1040\t28\t56.2", until="under the headers of your last paste")
    screen.offer(f"Cast on\t{plant['layout']['headers']}\n2026-03-02\tA\t230\t150\t170\t790\t1040\t28\t97.1")
    assert screen.previewed() == {"The same": 1}  # as it was before its correction
    assert held(page)[own] == plant
    screen.correct("Plant name", "Renamed")
    screen.saved()
    migrated = held(page)[own]
    assert migrated == plant | {"version": 2, "codes": [], "name": "Renamed", "revision": migrated["revision"]}
    desk = page.evaluate("JSON.parse(localStorage.getItem('mixstrength.desk'))")
    assert desk["version"] == 2
    assert desk["state"].items() >= (KEPT["desk"]["state"] | {"family": "ggbfs"}).items()

    # A newer release, in another tab, now takes over this plant and the desk.
    newer = unknown | {"name": plant["name"]}
    put(page, {own: newer})
    page.evaluate("localStorage.setItem('mixstrength.desk', '{\"version\":3}')")
    screen.correct("Strength, row 1", 55)
    screen.enter("Water", 175)
    expect(page.locator("#storage-fault")).to_contain_text("newer release")
    assert held(page) == {own: newer, future: unknown}
    assert page.evaluate("localStorage.getItem('mixstrength.desk')") == '{"version":3}'
    rescued = api.plant(export(screen, "Export now"))  # its rows are of both forms
    used[0] = used[0] | {"strength_mpa": 55}
    assert api.predict(**rescued) == api.predict(plant_tests=used, specimen="cube")


def test_any_run_of_changes_can_be_undone_to_the_start(page: Page, server_url: str) -> None:
    chance = random.Random(0)
    runs = [[(chance.randrange(5), chance.randrange(1000)) for _ in range(25)] for _ in range(50)]
    page.goto(f"{server_url}/static/card.html#ggbfs")
    outcomes = page.evaluate(
        """async (runs) => {
            const { applied, edit, inverse, newRows } = await import(new URL("/static/plant/changes.js", location));
            const seen = ({ rows, codes }) => JSON.stringify([rows, codes]);
            const rowsOf = (...strengths) => newRows(strengths.map((strength_mpa) => ({ test: { strength_mpa } })));
            return runs.map((run) => {
                const start = { specimen: "cube", rows: rowsOf(30, 40), codes: [] };
                const made = [];
                let record = start;
                for (const [kind, number] of run) {
                    const row = record.rows[number % record.rows.length], { key, test, left_out } = row;
                    made.unshift([
                        { add: rowsOf(number), specimen: "cube" },
                        { rows: [{ key, row: edit(row, { deleted: true }) }] },
                        { rows: [{ key, test: edit(test, { strength_mpa: number }) }] },
                        { rows: [{ key, row: edit(row, { left_out: !left_out }) }] },
                        { codes: [{ mix_code: "C30", ...edit(record.codes[0], { design: { water_kg_m3: number } }) }] },
                    ][kind]);
                    record = applied(record, made[0]);
                }
                return [start, record, made.map(inverse).reduce(applied, record)].map(seen);
            });
        }""",
        runs,
    )
    assert all(start == undone != changed for start, changed, undone in outcomes)
