"""No stale strength, no markup from users, and no one shut out."""

import re
from collections.abc import Callable
from graphlib import TopologicalSorter

import pytest
from playwright.sync_api import Page, Route, expect

from tests.browser.browsers import chromium_only
from tests.browser.support import PHONE, ROOT, Api, Screen, generated_history, generated_tests
from tests.servers import Server


@chromium_only("hold a request by its body")
def test_a_slow_earlier_reply_never_overwrites_a_newer_one(screen: Screen, api: Api) -> None:
    page, held = screen.page, list[Route]()

    def hold_earlier(route: Route) -> None:
        if route.request.post_data_json["mix"]["age_days"] == 3:
            held.append(route)
        else:
            route.continue_()

    page.route("**/sweep/*", hold_earlier)
    with page.expect_request("**/sweep/*"):
        screen.field("Age").fill("3")
    expect(page.locator("#strength")).to_be_hidden()
    expect(page.locator("canvas:visible")).to_have_count(0)
    screen.enter("Age", 90)

    assert held
    for route in held:
        route.fulfill(response=route.fetch())
    page.evaluate("fetch('models').then((response) => response.json())")  # arrives after the replies just released
    newer = api.predict(age_days=90)
    screen.assert_shows(newer)
    assert screen.series("#by-age")["This mix"] == [[90, newer["strength_mpa"]]]


def test_a_stopped_server_gives_a_message_and_no_strength(page: Page, start_server: Callable[..., Server]) -> None:
    server = start_server()
    screen = Screen(page).open(server.url)
    screen.require("Target mean strength", 25)
    server.stop()
    screen.enter("Water", 180)

    assert "cannot be reached" in screen.text("#readout")
    assert not re.search(r"\d MPa", screen.text("main"))
    expect(page.locator("canvas:visible, table:visible")).to_have_count(0)


def test_trying_again_recovers(screen: Screen, api: Api) -> None:
    screen.page.route("**/sweep/*", lambda route: route.abort())
    screen.enter("Water", 180)
    screen.page.unroute("**/sweep/*")
    screen.press("Try again")
    screen.assert_shows(api.predict(water_kg_m3=180))
    expect(screen.page.locator("canvas:visible")).to_have_count(2)


def test_an_error_with_a_new_code_is_in_the_pages_names_and_units(screen: Screen) -> None:
    message = "needs a cement_kg_m3 between 200 and 300 kg/m³, at 10–20 °C"
    error = {"field": "mix.water_kg_m3", "code": "invented_later", "message": message, "value": 1}
    screen.page.route("**/sweep/*", lambda route: route.fulfill(status=422, json={"errors": [error]}))
    screen.choose("US")
    screen.enter("Water", 300)
    assert "Water: Needs a cement between 337.1 and 505.7 lb/yd³, at 50–68 °F" in screen.text("#standing")


def test_a_name_stays_text(screen: Screen) -> None:
    name = "<script>document.body.remove()</script><img src=x>"
    screen.enter("Mix name", name)
    expect(screen.page).to_have_url(re.compile("script"))
    screen.open(screen.page.url)
    screen.offer(generated_tests().replace("P1", name).replace("Notes", "<img src=x>"))
    assert "<img src=x>" in screen.text("#plant-messages")
    screen.press("Add to the plant")
    screen.correct("Plant name", name)
    screen.require("Target mean strength", 25)

    assert screen.field("Mix name").input_value() == name
    assert name in screen.text("#comparison")
    assert name in screen.text("#standing")
    assert screen.shown("#grid").locator("td input:not([type])").first.input_value() == name
    expect(screen.page.locator("body script, body img")).to_have_count(0)


def test_a_trial_mix_can_be_had_by_keyboard_alone(screen: Screen, api: Api) -> None:
    keyboard = screen.page.keyboard

    def tab_to(selector: str) -> None:
        for _ in range(60):
            keyboard.press("Tab")
            if screen.page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("nav [value=design]")
    keyboard.press("Enter")
    tab_to("#specimen input")
    keyboard.press("ArrowRight")
    tab_to("#mix-fields input")
    keyboard.type("0.5")
    tab_to("#requirement-fields input")
    keyboard.type("30")
    screen.settle()
    tab_to("[aria-label='Load Trial 1']")
    keyboard.press("Enter")
    screen.settle()

    reference = api.example | {"water_binder_ratio": 0.5}
    design = api.ask("design", reference_mix=reference, target_mean_mpa=30, specimen="cube")
    screen.assert_shows(design["mixes"][0]["prediction"])
    expect(screen.page.get_by_role("button", name="Loaded Trial 1")).to_be_focused()
    tab_to("#frontier-mixes")


def test_the_views_fit_a_phone_and_axe_finds_nothing_serious(page: Page, server_url: str) -> None:
    def open_all() -> None:
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")

    page.set_viewport_size(PHONE)
    screen = Screen(page).open(server_url)
    screen.add_tests(generated_history(8))
    screen.correct("Strength, row 1", 170)
    screen.field("Use row 2", "#grid").uncheck()
    screen.offer(generated_history(2).replace("Water", "Вода"), until="first rows")
    open_all()
    screen.assert_accessible()

    screen.choose("ACI 301 / 318")
    screen.require("Specified strength f′c", 20)
    open_all()
    screen.assert_accessible()
    page.locator("#comparison .scroller").evaluate("(frame) => { frame.scrollIntoView(); frame.scrollLeft = 999; }")
    expect(page.locator("#comparison tbody th").first).to_be_in_viewport(ratio=0.9)

    screen.view("Predict")
    page.locator("#entry").scroll_into_view_if_needed()
    expect(page.locator("#interval")).to_be_in_viewport()
    screen.enter("Water", -1)
    screen.assert_accessible()


def test_no_modules_import_each_other_in_a_circle() -> None:
    imports = {
        module: {(module.parent / path).resolve() for path in re.findall(r'from "(\..*)";', module.read_text("utf-8"))}
        for module in (ROOT / "app" / "static").resolve().rglob("*.js")
    }
    assert any(imports.values())
    assert set(TopologicalSorter(imports).static_order()) == set(imports)  # it raises on a circle
