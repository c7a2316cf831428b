"""A plant's week: alarms, conformity, spare binder, and the designs and specifications behind them."""

import re
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import expect

from tests.browser.browsers import NAME, download
from tests.browser.support import PHONE, TENTH, Api, Screen, generated_register

VIEW = "production"
REGISTER, DESIGNS = generated_register(90)


def report_of(api: Api, register: str, **options: Any) -> Any:
    specification = {"code": "en206", "strength_class": "C30/37"}
    return api.ask("monitor", **api.plant(register), specification=specification, **options)


def test_a_register_without_weights_shows_trouble_first_and_prints(screen: Screen, api: Api, tmp_path: Path) -> None:
    screen.add_tests(REGISTER)
    report = report_of(api, REGISTER)
    assert screen.rows("#alarms")[0][:2] == ["1090", "M2"]
    assert len(screen.rows("#alarms")) == sum(each["alarm"] for each in report["forecasts"])
    codes = screen.rows("#conformity")
    assert [[row[0], row[1], row[3]] for row in codes] == [
        ["M0", "Does not conform", "C30/37"],
        *([mix["mix_code"], "Conforms", "C30/37"] for mix in report["mixes"][1:]),
    ]
    assert [float(row[5]) for row in codes] == pytest.approx([mix["mean_mpa"] for mix in report["mixes"]], abs=TENTH)
    lean, drawn = report["mixes"][0], screen.series("#code-charts")
    assert sorted(y for _, y in drawn["Result"] + drawn["Under the limit"]) == sorted(lean["results"]["strength_mpa"])
    assert {y for _, y in drawn["Least result"]} == {33}
    assert [y for _, y in screen.series("#cusum")["Strength falling"]] == report["cusum"]["falling"]
    assert report["shifts"][0]["began_on"] in screen.text("#report-warnings")

    (tmp_path / "designs.tsv").write_text(DESIGNS)
    screen.field("Upload designs", "#codes").set_input_files(tmp_path / "designs.tsv")
    screen.press("Add to the plant")
    designs = api.send("plant-tests/{}?holds=mix_designs", content=DESIGNS.encode()).json()["mix_designs"]
    mixes = report_of(api, REGISTER, mix_designs=designs)["mixes"]
    spare = [mix["spare_binder_kg_m3"] for mix in mixes]
    assert ["<" not in row[2] for row in screen.rows("#conformity")] == [mix["spare_binder_suffices"] for mix in mixes]
    shown = ["–" if kg is None else f"{kg:+.1f}".replace("-", "−").replace("+0.0", "0.0") for kg in spare]
    assert [row[2].removeprefix("< ") for row in screen.rows("#conformity")] == shown != ["–"] * 3

    if NAME == "chromium":
        screen.page.emulate_media(media="print")
        expect(screen.page.locator("section:visible")).to_have_id("report")
        assert len(re.findall(rb"/Type\s*/Page\b", screen.page.pdf(format="A4"))) <= 2
        screen.page.emulate_media(media="screen")

    screen.choose("US")
    screen.page.set_viewport_size(PHONE)
    assert not re.search("MPa|kg/m³|_", screen.text("#report"))
    screen.assert_accessible()

    screen.choose("SI")
    screen.assert_shows(api.predict(**api.plant(REGISTER), mix_designs=designs))
    exported = download(screen.shown("#plant-export"))[1].decode("utf-8-sig")
    assert report_of(api, exported)["mixes"] == report["mixes"]


def test_a_design_and_a_specification_are_entered_by_code(screen: Screen) -> None:
    screen.add_tests(generated_register(30, 2)[0].replace("C30/37", "").replace("Strength class", "Notes"))
    assert {row[1] for row in screen.rows("#conformity")} == {"No specification"}
    assert re.search("published data alone.*56 results have only a mix code", screen.text("#standing"), re.DOTALL)

    screen.press("Enter the specification of M1", "#conformity")
    screen.select("Specified by", "en206", "#code-dialog")
    screen.select("Strength class", "C25/30", "#code-dialog")
    weights = {"Cement": 290, "Slag (GGBFS)": 100, "Water": 1700, "Fine aggregate": 790, "Coarse aggregate": 1040}
    for label, kg in weights.items():
        screen.enter(label, kg, "#code-dialog")
    screen.press("Save")
    expect(screen.page.locator("#code-message")).not_to_be_empty()
    screen.assert_accessible()
    screen.enter("Water", 170, "#code-dialog")
    screen.press("Save")
    expect(screen.page.locator("#codes-message")).to_contain_text("Saved: M1")

    screen.press("Edit All other codes")
    screen.select("Specified by", "aci", "#code-dialog")
    screen.enter("Specified strength f′c", 40, "#code-dialog")
    screen.press("Save")
    expect(screen.page.locator("#codes-message")).to_contain_text("Saved: All other codes")
    screen.saved()
    lean, rich = screen.reload().rows("#conformity")
    assert lean[:4] == ["M0", "Does not conform", "–", "f'c 40 MPa"]
    assert (rich[1], rich[3], rich[-1]) == ("Conforms", "C25/30", "390.0")
    assert float(rich[2]) > 0
