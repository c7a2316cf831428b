"""Verdicts, trial mixes, the frontier and the printed comparison."""

import re
from datetime import date

import pytest
from playwright.sync_api import Route, expect

from tests.browser.browsers import chromium_only
from tests.browser.support import CASES, TENTH, Api, Screen, generated_tests

VIEW = "design"
TARGET, SPECIFIED, SLAG = "Target mean strength", "Specified strength f′c", "Slag (GGBFS) share of binder"
PRICES = "fieldset:has-text('Prices')"


def reachable_mpa(api: Api) -> int:
    """A target that the example itself meets, so that trial mixes exist whatever the model."""
    return int(api.ask("design", reference_mix=api.example, target_mean_mpa=30)["reference"]["assured_mean_mpa"])


def assert_verdict(screen: Screen, api: Api, **requirement: object) -> None:
    check = api.ask("check", mix=api.example, **requirement)
    verdict, required, _ = screen.shown("#verdict").locator("dd").all_inner_texts()
    assert verdict.lower() == check["verdict"]
    assert f"probability is {check['probability_text']}" in screen.text("#verdict li >> nth=0")
    assert float(required.split()[0]) == pytest.approx(check["required_mean_mpa"], abs=TENTH)
    words = [{True: "Met", False: "Not met", None: "Open"}[rule["passed"]] for rule in check["rules"]]
    assert screen.page.locator("#verdict li b").all_inner_texts() == words


def headings(screen: Screen) -> list[str]:
    return screen.page.locator("#comparison thead th > :first-child").all_inner_texts()


def test_each_kind_of_requirement_gets_the_services_verdict(screen: Screen, api: Api) -> None:
    for target_mpa in (5, 42):
        screen.require(TARGET, target_mpa)
        assert_verdict(screen, api, target_mean_mpa=target_mpa)

    screen.choose("EN 206")
    screen.select("Strength class", "C30/37")
    screen.select("Carbonation", "XC4")
    screen.require("Also a mean of", 15)
    expect(screen.field("At an age of", "#requirement")).to_have_attribute("aria-invalid", "true")
    screen.require("At an age of", 2)
    specification = {"code": "en206", "strength_class": "C30/37", "exposure_classes": ["XC4"]}
    assert_verdict(screen, api, specification=specification, other_ages=[{"age_days": 2, "target_mean_mpa": 15}])

    screen.require("Also a mean of", "")
    screen.choose("ACI 301 / 318")
    screen.require(SPECIFIED, 30)
    screen.require("Standard deviation", 4)
    screen.require("Number of tests", 3)
    expect(screen.field("Number of tests", "#requirement")).to_have_accessible_description(re.compile("at least 15"))
    expect(screen.page.locator("#verdict dd, #comparison:visible")).to_have_count(0)
    screen.require("Number of tests", 30)
    screen.select("Freezing and thawing", "F2")
    expect(screen.field("Largest aggregate", "#requirement")).to_have_accessible_description(re.compile("Choose it"))
    assert not re.search(r"air [\d.]+–|Change the reference’s air", screen.text("#work"))
    record = {"standard_deviation_mpa": 4, "test_count": 30, "exposure_classes": ["F2"]}
    assert_verdict(screen, api, specification={"code": "aci", "specified_strength_mpa": 30} | record)


def test_a_strength_typed_in_psi_keeps_its_figure_and_its_rules(screen: Screen, api: Api) -> None:
    screen.choose("US")
    screen.choose("ACI 301 / 318")
    screen.require(SPECIFIED, 4000)
    assert set(re.findall(r"\b52\d0 psi", screen.text("#design-message"))) == {"5200 psi"}
    assert screen.text("#verdict dd >> nth=1") == "5200 psi"
    assert "MPa" not in screen.text("main")
    screen.require(SPECIFIED, 40)
    expect(screen.field(SPECIFIED, "#requirement")).to_have_accessible_description(re.compile("500 psi, not 40"))

    screen.require(SPECIFIED, 3000)  # 20.7 MPa, which the MPa rules put in a lower band
    screen.choose("SI")
    assert_verdict(screen, api, specification={"code": "aci", "specified_strength_psi": 3000})


def test_a_loaded_mix_is_judged_and_the_reference_stays(screen: Screen, api: Api) -> None:
    target_mpa, start = reachable_mpa(api), screen.mix_values()
    design = api.ask("design", reference_mix=api.example, target_mean_mpa=target_mpa)
    columns = [design["reference"], *design["mixes"]]
    screen.require(TARGET, target_mpa)

    before = screen.page.url
    screen.press("Load Trial 1")
    expect(screen.page).not_to_have_url(before)
    screen.page.evaluate("(url) => history.replaceState(null, '', url)", before)  # as if it had not caught up yet
    screen.reload()
    screen.assert_shows(columns[1]["prediction"])
    assert screen.compared("Cement") == pytest.approx([each["weights"]["cement_kg_m3"] for each in columns], abs=TENTH)
    assert screen.compared("Carbon saved") == [each["carbon_saving_percent"] for each in columns]
    frontier = [[each["assured_mean_mpa"], each["carbon_kg_co2e_m3"]] for each in design["frontier"]]
    assert screen.series("#frontier")["Frontier"] == frontier

    canvas = screen.page.locator("#frontier canvas")
    weakest = canvas.evaluate(
        "(canvas, [x, y]) => { const { scales } = Chart.getChart(canvas);"
        "return { x: scales.x.getPixelForValue(x), y: scales.y.getPixelForValue(y) }; }",
        frontier[0],
    )
    canvas.click(position=weakest)
    expect(screen.field("Mix name")).to_have_value("Frontier mix")
    screen.settle()
    screen.assert_shows(design["frontier"][0]["prediction"])
    assert not design["frontier"][0]["meets"]
    assert "Meets" not in screen.text("#comparison thead th >> nth=-1")
    assert re.search("Frontier mix (does|may) not meet the requirement", screen.text("#comparison"))

    screen.press("Back to the reference")
    assert screen.mix_values() == start
    screen.press("Load Trial 1")
    screen.press("Make this the reference")
    assert screen.text("#comparison thead").count("Trial 1") == 1


def test_trial_mixes_follow_the_age_in_the_form(screen: Screen) -> None:
    screen.enter("Age", 7)
    screen.choose("ACI 301 / 318")
    screen.require(SPECIFIED, 5)
    screen.press("Load Trial 1")
    screen.choose("EN 206")
    screen.select("Strength class", "C12/15")
    assert "28 days" in screen.text("#design-message .error")
    expect(screen.page.get_by_role("button", name="Back to the reference")).to_be_visible()

    screen.enter("Age", 28)
    assert headings(screen)[:2] == ["Reference", "Trial 1"]
    assert "at 28 days" in screen.text("#design-message")


def test_options_reach_the_design_and_never_take_its_trials_away(screen: Screen, api: Api) -> None:
    target_mpa = reachable_mpa(api)
    screen.require(TARGET, target_mpa)
    screen.page.locator("#options summary").click()
    cements = screen.compared("Cement")
    screen.select("Objective", "cost")
    screen.enter("Cement", 0.15, PRICES)
    assert screen.compared("Cement") == cements
    assert "Costs need a price for slag" in screen.text("#design-message")

    screen.page.get_by_role("checkbox", name="Fly ash").check()
    screen.enter("Slag (GGBFS)", 0.09, PRICES)
    screen.enter("Fly ash", 0.05, PRICES)
    screen.enter("Cement", 0.7, "fieldset:has-text('Carbon factors')")
    screen.require("Replacement, max.", 45)
    screen.select("Model", "rha", "header")
    screen.select("Model", "ggbfs", "header")
    options = {"objective": "cost", "additions": ["ggbfs", "fly_ash"], "carbon_factors": {"cement": 0.7}}
    options |= {
        "prices": {"cement": 0.15, "ggbfs": 0.09, "fly_ash": 0.05},
        "bounds": {"replacement_percent": {"max": 45}},
    }
    design = api.ask("design", reference_mix=api.example, target_mean_mpa=target_mpa, **options)
    assert screen.compared("Cost per") == [each["cost_per_m3"] for each in (design["reference"], *design["mixes"])]
    assert screen.numbers("#carbon") == pytest.approx([design["reference"]["carbon_kg_co2e_m3"]], abs=0.51)

    screen.require("Binder, max.", 300)
    screen.require("Cement, min.", 320)
    assert re.search("No mix meets.*cannot all be kept.*would admit", screen.text("#design-message"), re.DOTALL)
    assert headings(screen) == ["Reference"]

    screen.choose("US")
    screen.require("Binder, min.", 900)
    assert "The least is above the most" in screen.text("#design-message")
    screen.require("Binder, min.", 9000)
    assert not re.search(r"_|kg/m³", screen.text("#work"))


def test_advice_about_the_air_works_while_a_trial_is_loaded(screen: Screen) -> None:
    screen.add_tests(generated_tests())
    screen.choose("ACI 301 / 318")
    screen.require(SPECIFIED, 25)
    screen.press("Load Trial 1")
    screen.select("Freezing and thawing", "F1")
    screen.select("Largest aggregate", "19")
    (advised,) = re.findall(r"air content to ([\d.]+) %", screen.text("#design-message"))

    screen.page.locator("#tucked summary").click()
    screen.enter("Air content", advised)
    assert "Trial 1" in headings(screen)
    screen.enter("Air content", 2)
    screen.press(f"Do so: change the reference’s air content to {advised} %")
    assert set(screen.compared("Air content")) == {float(advised)}
    assert "Trial 1" in headings(screen)


def test_meets_is_said_only_of_a_mix_that_is_likely(screen: Screen) -> None:
    def standing() -> tuple[str, str]:
        return screen.text("#comparison thead th:has([aria-label^=Loaded]) span >> nth=-1"), screen.text(
            "#verdict dd >> nth=0"
        )

    screen.require(TARGET, 25)
    screen.press("Load Trial 1")
    assert standing() == ("Meets", "Likely")
    screen.press("Back to the reference")
    screen.page.locator("#options summary").click()
    screen.select("Confidence in the mean", "0.8")
    screen.press("Load Trial 1")
    assert standing() == ("Meets at 80 % only", "Uncertain")


def test_a_design_that_is_pending_or_has_failed_says_so(screen: Screen) -> None:
    page, held = screen.page, list[Route]()
    page.route("**/design/*", lambda route: held.append(route))
    with page.expect_request("**/design/*"):
        screen.field(TARGET, "#requirement").fill("20")
    expect(page.locator("#design .waiting")).to_be_visible()
    expect(page.get_by_role("button", name="Print comparison")).to_be_disabled()

    held[0].fulfill(status=500, body="")
    expect(page.locator("#design-message")).to_contain_text("error 500")
    page.unroute("**/design/*")
    screen.press("Try again")
    assert "Trial 1" in headings(screen)


def test_the_sheet_says_what_to_test_at_what_age_and_what_to_weigh_out(screen: Screen) -> None:
    screen.add_tests(CASES / "cubes_32.tsv")
    screen.press("Enter as batch weights", "#mix")
    weights = {"cement": 252, "ggbfs": 108, "fine_aggregate": 799, "superplasticizer": 2}
    for label, kg in zip(
        ("Cement", "Slag (GGBFS)", "Fine aggregate", "Superplasticizer"), weights.values(), strict=True
    ):
        screen.enter(label, kg)
    screen.choose("EN 206")
    screen.select("Strength class", "C30/37")
    screen.select("Carbonation", "XC3")
    screen.require("Also a mean of", 15)
    screen.require("At an age of", 2)
    assert "Test the reference at 2 days" in screen.text("#design-message")

    screen.enter("Batch volume", 40, "#batch")
    screen.enter("Fine aggregate, moisture", 5, "#batch")
    expect(screen.field("Fine aggregate, absorption", "#batch")).to_have_attribute("aria-invalid", "true")
    assert "Reference" in headings(screen)
    screen.enter("Fine aggregate, absorption", 1.2, "#batch")
    screen.assert_accessible()

    screen.page.emulate_media(media="print")
    expect(screen.page.locator("#design-plan:visible, #batch-weights:visible")).to_have_count(2)
    assert screen.rows("#proving-mixes")[0][:2] == ["Test mix 1, the reference", "2"]
    name, cement, _, water, sand, *_ = screen.rows("#batch-weights")[0]
    wet_sand_kg = 0.04 * 799 * 1.05 / 1.012
    assert name == "Reference"
    assert [float(cement), float(sand), float(water)] == pytest.approx(
        [0.04 * 252, wet_sand_kg, 0.04 * (170 + 799) - wet_sand_kg], abs=0.011
    )
    assert "5 % moisture, with 1.2 % absorption" in screen.text("#batch")


@chromium_only("print")
def test_the_printed_sheet_has_the_mix_that_was_checked_and_all_that_it_rests_on(screen: Screen, api: Api) -> None:
    page = screen.page
    screen.add_tests(generated_tests())
    screen.shown("#tucked summary").click()
    for label, value in {"Air content": 6, "Water/binder ratio": 0.38, "Coarse aggregate": 900}.items():
        screen.enter(label, value)
    screen.choose("ACI 301 / 318")
    screen.require(SPECIFIED, 35)
    screen.select("Freezing and thawing", "F3")  # it has the most rules
    screen.select("Largest aggregate", "19")
    page.locator("#options summary").click()
    screen.require("Binder, max.", 560)
    for material in ("Cement", "Slag (GGBFS)"):
        screen.enter(material, 0.1, PRICES)
    screen.press("Load Trial 1")
    screen.enter(SLAG, 60)
    assert screen.field("Mix name").input_value() == "Trial 1, edited"
    slag_kg_m3 = float(screen.field("Slag (GGBFS)", "#derived-fields").inner_text())

    page.emulate_media(media="print")
    expect(page.locator("section:visible")).to_have_id("design")
    assert (headings(screen)[-1], screen.compared("Slag")[-1]) == ("Current mix", slag_kg_m3)
    assert screen.cells("F3: slag in all at most 50 %")[-1] == "60 Not met"
    assert "Falls short" in screen.text("#comparison thead th >> nth=-1")
    assert set(screen.compared("Air content")) == {6}
    sheet = screen.text("body")
    for fact in (
        "f′c = 35 MPa",
        "w/cm at most 0.4",
        "binder max. 560 kg/m³",
        "saturated and surface-dry",
        api.info["version"],
    ):
        assert fact in sheet
    assert re.search(rf"Printed \d+ \w+ {date.today().year}", sheet)
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1

    page.emulate_media(media="screen")
    page.route("**/design/*", lambda route: None)
    screen.field(SPECIFIED, "#requirement").fill("36")
    page.emulate_media(media="print")
    expect(page.locator("#strength")).to_be_visible()  # while a design is awaited, the mix is printed
    expect(page.locator("#design")).to_be_hidden()
