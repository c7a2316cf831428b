"""Sharing a mix by its address."""

import re

from playwright.sync_api import Browser, Page, expect

from tests.browser.browsers import CONTEXT
from tests.browser.support import Api, Screen, generated_tests

# As the page of release 0.1.0 wrote them.
RELEASED = {
    "ggbfs": "family=ggbfs&name=Pier+4&specimen=cube&units=si&water_binder_ratio=0.5&ggbfs_percent=30&water_kg_m3=170"
    "&fine_aggregate_kg_m3=800&coarse_aggregate_kg_m3=1040&superplasticizer_percent=0.5&age_days=3"
    "&curing_temperature_c=20",
    "rha": "family=rha&name=Pier+4&specimen=cube&units=si&cement_kg_m3=400&rha_kg_m3=0&water_kg_m3=165"
    "&fine_aggregate_kg_m3=700&coarse_aggregate_kg_m3=1060&superplasticizer_kg_m3=3&age_days=3",
}


def test_an_address_shares_the_mix_but_no_results(screen: Screen, browser: Browser) -> None:
    screen.choose("US")
    screen.select("Add to the binder", "Silica fume")
    screen.enter("Silica fume share of binder", 5)
    screen.page.locator("#tucked summary").click()
    screen.enter("Cement type", "Type IS(40)")
    screen.enter("Mix name", "Pier 4 & deck")
    screen.enter("Age to reach", 2000, "#ages")
    reached = screen.text("#reached")
    values, untested = screen.mix_values(), screen.strengths()
    screen.add_tests(generated_tests())
    screen.shown("#options summary").click()
    screen.enter("Cement", 0.7, "fieldset:has-text('Carbon factors')")
    screen.view("Predict")
    expect(screen.page).to_have_url(re.compile("view=predict.*tests=yes&factors=yes"))
    address = screen.page.url
    assert not re.search("P1|37.5|My.plant", address)
    assert not screen.reload().text("#notice")

    with browser.new_context(**CONTEXT) as readers:
        reader = Screen(readers.new_page()).open(address)
        assert (reader.mix_values(), reader.strengths()) == (values, untested)
        assert reader.field("Mix name").input_value() == "Pier 4 & deck"
        assert reader.text("#reached") == reached
        assert re.search("strength will differ.*own carbon factors.*carbon will differ", reader.text("#notice"))

        # The page's own reader, on every way of cutting it off after its version.
        whole = address[address.index("#") :]
        cuts = [whole[:length] for length in range(len("#v=2"), len(whole))]
        faults = reader.page.evaluate(
            "async (cuts) => { const { fromAddress } = await import('./static/address.js');"
            "return cuts.map((cut) => fromAddress(cut).fault); }",
            cuts,
        )
        assert all("cut off" in fault for fault in faults)
        reader.page.goto(address.replace("age_days", "age"))
        expect(reader.page.locator("#notice")).to_contain_text("cannot read the mix")


def test_the_last_releases_addresses_open_unless_they_are_cut_off(page: Page, server_url: str) -> None:
    screen = Screen(page)
    for family, address in RELEASED.items():
        api = Api(server_url, family)
        mix = {name: float(value) for name, value in re.findall(r"&(\w+)=([\d.]+)", address)}
        screen.open(f"{server_url}/#{address}")
        screen.assert_shows(api.ask("predict", **mix, specimen="cube"))
        assert api.info["version"] in screen.text("#model-line")
        assert not screen.text("#notice")

        page.goto(f"{server_url}/#{address[: address.index('&age_days')]}")
        expect(page.locator("#notice")).to_contain_text("cut off")
        assert screen.field("Mix name").input_value() == "Pier 4"


def test_a_shared_mix_does_not_replace_the_readers_own(screen: Screen, server_url: str) -> None:
    screen.enter("Water", 163)
    screen.enter("Mix name", "My own")
    own = screen.mix_values(), screen.strengths()

    shared = Screen(screen.page.context.new_page()).open(f"{server_url}/#{RELEASED['rha']}")
    shared.enter("Water", 175)
    assert "“My own”, is kept" in shared.reload().text("#shared")
    assert shared.field("Water").input_value() == "175"
    shared.assert_accessible()
    next_visit = Screen(screen.page.context.new_page()).open(server_url)
    assert (next_visit.mix_values(), next_visit.strengths()) == own

    shared.press("Back to my mix")
    assert (shared.mix_values(), shared.strengths()) == own
    shared.open(f"{server_url}/#{RELEASED['ggbfs']}").press("Make this my mix")
    assert Screen(screen.page.context.new_page()).open(server_url).field("Mix name").input_value() == "Pier 4"


def test_back_returns_to_the_last_view_and_keeps_the_mix(screen: Screen) -> None:
    screen.view("Check and design")
    screen.enter("Water", 163)
    screen.view("Production")
    for view in ("Check and design", "Predict"):
        screen.page.go_back()
        expect(screen.page.locator("nav [aria-current]")).to_have_text(view)
    assert screen.field("Water").input_value() == "163"
    expect(screen.page.locator("#shared")).to_be_hidden()
