"""Editing a mix: the readout, the charts, messages at fields, and units."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from tests.browser.support import KG_M3_PER_LB_YD3, MPA_PER_PSI, ROOT, TENTH, Api, Screen, strengths_of
from tests.servers import Server

SLAG = "Slag (GGBFS) share of binder"


def test_it_opens_on_the_example_with_a_readable_card(page: Page, api: Api, server_url: str) -> None:
    urls: list[str] = []
    page.on("request", lambda request: urls.append(request.url))
    screen = Screen(page).open(server_url)

    screen.assert_shows(api.predict())
    assert api.info["summary"] in screen.text("#model-line")
    assert {url for url in urls if not url.startswith(server_url)} <= {"about:blank"}
    expect(screen.field("Air content")).to_be_hidden()
    assert screen.field("Mix name").input_value() == "Worked example"
    screen.enter("Water", 175)
    assert screen.field("Mix name").input_value() == ""

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Model card").click()
    card = opened.value
    expect(card.get_by_role("heading", level=1)).to_be_visible()
    expect(card.get_by_role("table").first).to_be_visible()
    assert api.info["version"] in card.inner_text("main")
    assert not re.search(r"^#|\|--", card.inner_text("main"), re.MULTILINE)


def test_any_blend_is_predicted_and_no_edit_changes_the_model(screen: Screen, api: Api, server_url: str) -> None:
    screen.press("Remove slag (GGBFS)")
    screen.assert_shows(api.predict(ggbfs_percent=0))

    screen.select("Add to the binder", "Fly ash")
    screen.enter("Fly ash share of binder", 25)
    screen.page.locator("#tucked summary").click()
    screen.enter("Air content", 5)
    screen.enter("Cement type", "CEM II/A-LL")
    screen.select("Cement strength class", "52.5")
    screen.choose("Cube")
    blend = {"ggbfs_percent": 0, "fly_ash_percent": 25, "air_percent": 5}
    mix = api.example | blend | {"cement_type": "CEM II/A-LL", "cement_strength_class": 52.5}
    for section, vary in {"#by-age": "age_days", "#by-input": "fly_ash_percent"}.items():
        sweep = api.ask("sweep", mix=mix, vary=vary, specimen="cube")
        series = {name.split(",")[0]: points for name, points in screen.series(section).items()}
        for at, name in enumerate(["Median", "", "90 % interval"]):
            assert series[name] == [[each["value"], strengths_of(each["prediction"])[at]] for each in sweep["points"]]
    screen.assert_shows(sweep["reference"]["prediction"])
    assert screen.numbers("#carbon") == pytest.approx([sweep["reference"]["carbon_kg_co2e_m3"]], abs=0.51)
    assert screen.numbers("#yield") == pytest.approx([sweep["reference"]["volume_m3"]], abs=0.00051)

    screen.select("Add to the binder", "Rice husk ash")
    screen.enter("Rice husk ash share of binder", 10)
    screen.assert_shows(api.ask("predict", **mix, rha_percent=10, specimen="cube"))
    assert "by the model for slag" in screen.text("#standing").lower()
    screen.select("Model", "rha", "header")
    screen.assert_shows(Api(server_url, "rha").ask("predict", **mix, rha_percent=10, specimen="cube"))
    assert "by the model for rice husk ash" in screen.text("#standing").lower()


def test_other_ages_are_given_as_numbers_and_on_the_chart(screen: Screen, api: Api) -> None:
    screen.enter("Curing temperature", 8)
    screen.enter("Age to reach", 15, "#ages")
    screen.enter("Strength also at", 3, "#ages")

    sweep = api.ask("sweep", mix=api.example | {"curing_temperature_c": 8}, vary="age_days", target_mpa=15)
    ages = [sweep["age_to_strength"][f"{kind}_age_days"] for kind in ("median", "lower_bound")]
    assert screen.page.locator("#reached dd").all_inner_texts() == [f"{days:g} days" for days in ages]
    series = screen.series("#by-age")
    assert [series["Typical"][1], series["Cautious"][1]] == [[days, 15] for days in ages]
    assert {mpa for _, mpa in series["15 MPa"]} == {15}
    top_mpa = screen.page.locator("#by-age canvas").evaluate("(canvas) => Chart.getChart(canvas).scales.y.max")
    assert top_mpa < 1.5 * sweep["points"][-1]["prediction"]["strength_mpa"]
    early = screen.numbers("#second-age-answer dd >> nth=0") + screen.numbers("#second-age-answer dd >> nth=1")
    assert early == pytest.approx(strengths_of(api.predict(curing_temperature_c=8, age_days=3)), abs=TENTH)

    screen.enter("Age to reach", 150, "#ages")
    assert screen.page.locator("#reached dd").all_inner_texts() == ["over 365 days"] * 2


def test_warnings_and_errors_stand_at_their_fields(screen: Screen, api: Api) -> None:
    screen.enter("Water", api.info["ranges"]["trained"]["water_kg_m3"]["max"] + 10)
    expect(screen.field("Water")).to_have_accessible_description(re.compile("Outside the model’s data"))
    assert "extrapolation" in screen.text("#standing")

    screen.enter("Water", api.example["water_kg_m3"])
    for typed, advice in {"45": "enter 0.45", "": "Enter a number", "1,040": "1040", "0.4x": "Enter a number"}.items():
        screen.enter("Water/binder ratio", typed)
        expect(screen.field("Water/binder ratio")).to_have_accessible_description(re.compile(advice))
        assert screen.text("#strength") == screen.text("#interval") == "–"
        expect(screen.page.locator("canvas:visible")).to_have_count(0)

    screen.enter("Water/binder ratio", "0,5")
    screen.enter("Superplasticizer by mass of binder", "")
    screen.enter(SLAG, "")
    screen.assert_shows(api.predict(water_binder_ratio=0.5, superplasticizer_percent=0, ggbfs_percent=0))
    expect(screen.page.locator("#mix .error, #mix .warning")).to_have_count(0)


def test_a_warning_marks_a_field_that_can_be_seen_and_typed_in(screen: Screen, api: Api) -> None:
    def marked() -> list[str]:
        return screen.page.locator("#mix-fields [data-kind=warning]:visible label").all_inner_texts()

    for celsius in (8, 3):  # 3 °C is outside the paper's range too, which alone is only a note
        screen.enter("Curing temperature", celsius)
        assert marked() == ["Curing temperature"]
        expect(screen.field("Curing temperature")).to_have_accessible_description(re.compile("maturity law"))
    screen.enter("Curing temperature", 20)

    screen.page.locator("#tucked summary").click()
    screen.enter("Air content", api.info["ranges"]["trained"]["air_percent"]["max"] + 0.5)
    screen.reload()
    assert "Air content" in marked()
    screen.enter("Air content", 2)

    screen.select("Add to the binder", "Fly ash")
    screen.enter(SLAG, 70)
    screen.enter("Fly ash share of binder", 18)  # each is within the data, and their sum is not
    assert {SLAG, "Fly ash share of binder"} <= set(marked())
    assert "_" not in screen.text("main")
    screen.assert_accessible()


def test_a_fault_of_the_whole_mix_marks_the_field_that_caused_it(screen: Screen) -> None:
    def assert_marked(label: str) -> None:
        expect(screen.page.locator("[aria-invalid=true]")).to_have_count(1)
        expect(screen.field(label)).to_have_attribute("aria-invalid", "true")
        assert f"{label}: " in screen.text("#standing")

    screen.page.set_viewport_size({"width": 375, "height": 700})
    for label, wrong, right in ((SLAG, 99, 40), ("Coarse aggregate", 3900, 1040), ("Water", 1630, None)):
        screen.enter(label, wrong)
        assert_marked(label)
        if right:
            screen.enter(label, right)
    screen.reload()  # now the page does not know which field was edited
    assert_marked("Water")
    screen.press("Go to the field")
    expect(screen.field("Water")).to_be_focused()


def test_the_other_form_is_the_same_mix_and_gives_back_what_was_typed(screen: Screen) -> None:
    screen.press("Example with rice husk ash")
    for label, value in {"Cement": 240, "Rice husk ash": 75, "Water": 163}.items():
        screen.enter(label, value)
    values, strengths = screen.mix_values(), screen.strengths()
    for form in ("ratios", "batch weights"):
        screen.press(f"Enter as {form}")
        assert screen.strengths() == strengths
        assert "Outside" not in screen.text("#mix")
    assert screen.mix_values() == values

    screen.enter("Rice husk ash", 80)
    screen.enter("Fine aggregate", "")
    screen.press("Enter as ratios")
    assert screen.field("Rice husk ash share of binder").input_value() == "25"
    screen.enter("Water/binder ratio", "")
    screen.press("Enter as batch weights")
    assert screen.field("Cement").input_value() == screen.field("Rice husk ash").input_value() == ""
    assert screen.text("#strength") == "–"
    screen.press("Enter as ratios")
    assert screen.field("Rice husk ash share of binder").input_value() == "25"


def test_a_trace_of_an_addition_survives_a_change_of_form_with_no_service(screen: Screen, api: Api) -> None:
    weights = {"cement_kg_m3": 240, "ggbfs_kg_m3": 117, "silica_fume_kg_m3": 3, "superplasticizer_kg_m3": 2}
    screen.press("Enter as batch weights")
    screen.select("Add to the binder", "Silica fume")
    for label, kg in zip(("Cement", "Slag (GGBFS)", "Silica fume", "Superplasticizer"), weights.values(), strict=True):
        screen.enter(label, kg)
    others = {name: value for name, value in api.example.items() if not name.endswith(("percent", "ratio"))}
    assessed = api.ask("sweep", mix=others | weights, vary="age_days", values=[28])["reference"]

    screen.page.route("**/*/ggbfs", lambda route: route.abort())
    screen.press("Enter as ratios")
    screen.enter("Age", 7)
    assert "cannot be reached" in screen.text("#standing")
    screen.enter("Age", 28)
    screen.page.unroute("**/*/ggbfs")
    screen.reload()
    shares = ("water_binder_ratio", "ggbfs_percent", "silica_fume_percent")
    assert list(map(float, screen.mix_values()[:3])) == pytest.approx([assessed["ratios"][n] for n in shares], abs=1e-3)
    screen.assert_shows(assessed["prediction"])
    expect(screen.field("Silica fume share of binder")).to_have_accessible_description(re.compile("0.83 %, not 83"))


def test_us_units_convert_and_switching_twice_restores(screen: Screen, api: Api) -> None:
    screen.enter("Water", "171.2345")
    values, readout = screen.mix_values(), screen.text("#readout")
    in_psi = [mpa / MPA_PER_PSI for mpa in strengths_of(api.predict(water_kg_m3=171.2345))]

    screen.choose("US")
    assert screen.strengths() == pytest.approx(in_psi, abs=5.1)
    assert screen.series("#by-age")["This mix"][0][1] == pytest.approx(in_psi[0])
    assert float(screen.field("Water").input_value()) == pytest.approx(171.2345 / KG_M3_PER_LB_YD3, abs=0.01)
    assert screen.field("Curing temperature").input_value() == "68"
    assert not re.search("MPa|kg|m³|°C", screen.text("body"))
    screen.choose("SI")
    assert (screen.mix_values(), screen.text("#readout")) == (values, readout)

    screen.choose("US")
    screen.enter("Water", 300)
    screen.enter("Curing temperature", 50)
    typed = api.predict(water_kg_m3=300 * KG_M3_PER_LB_YD3, curing_temperature_c=10)
    assert screen.strengths() == pytest.approx([mpa / MPA_PER_PSI for mpa in strengths_of(typed)], abs=5.1)
    screen.enter("Curing temperature", 20)
    expect(screen.field("Curing temperature")).to_have_accessible_description(re.compile("32 and 212 °F, not 20"))


def test_a_limit_that_is_shown_is_inside_the_range(screen: Screen) -> None:
    screen.press("Example with rice husk ash")
    screen.choose("US")
    for label in ("Cement", "Water"):
        field = screen.page.locator("#mix .field").filter(has=screen.page.get_by_label(label, exact=True))
        for end in re.findall(r"[\d.]+", field.locator("div .hint").inner_text()):
            screen.enter(label, end)
            assert screen.text("#strength") != "–"
            assert "Outside" not in field.inner_text()


def test_a_papers_model_on_a_system_that_calls_scripts_plain_text(
    page: Page, start_server: Callable[..., Server], tmp_path: Path
) -> None:
    shutil.copytree(ROOT / "models" / "published" / "ggbfs", tmp_path / "models" / "ggbfs")
    (tmp_path / "sitecustomize.py").write_text(
        "import mimetypes\nfor suffix in ('.js', '.css', '.html'): mimetypes.add_type('text/plain', suffix)"
    )
    url = start_server("--models", tmp_path / "models", env={"PYTHONPATH": str(tmp_path)}).url
    screen = Screen(page).open(url)

    screen.assert_shows(Api(url).predict())
    expect(page.locator("#readout")).to_have_css("position", "sticky")
    expect(page.locator("#add-addition:visible, #ages:visible")).to_have_count(0)
    assert "one age only" in screen.text("#by-age")
    screen.enter("Age", 7)
    expect(screen.field("Age")).to_have_accessible_description(re.compile("28 days only"))
    assert screen.text("#strength") == "–"
