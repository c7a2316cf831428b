"""Predicting a spreadsheet of mixes."""

import io
import json

import xlsxwriter
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.browser.browsers import download
from tests.browser.support import Api, Screen, generated_tests
from tests.generated import generated_mixes, table_bytes

VIEW = "spreadsheet"


def results(screen: Screen) -> tuple[str, bytes]:
    return download(screen.page.get_by_role("link", name="Download results"))


def test_a_dropped_spreadsheet_comes_back_and_follows_the_plant_tests(screen: Screen, api: Api) -> None:
    mixes = generated_mixes("ggbfs", 4)
    mixes[2]["water_kg_m3"] = -1.0
    table = table_bytes(mixes, "CSV")
    dragged = screen.page.evaluate_handle(
        "(text) => { const data = new DataTransfer(); data.items.add(new File([text], 'week 9.csv')); return data; }",
        table.decode(),
    )
    screen.shown("#spreadsheet .drop").dispatch_event("drop", {"dataTransfer": dragged})
    screen.settle()

    assert "3 rows predicted" in screen.text("#sheet-result")
    assert "1 row refused" in screen.text("#sheet-result")
    assert results(screen) == ("week 9-predicted.csv", api.send("predict/{}/batch", files={"file": table}).content)

    screen.add_tests(generated_tests())
    screen.view("Spreadsheet")
    parts = {"file": table, "plant_tests": json.dumps(api.plant(generated_tests())["plant_tests"]).encode()}
    assert results(screen)[1] == api.send("predict/{}/batch", files=parts, data={"specimen": "cylinder"}).content


def test_a_workbooks_sheet_and_columns_can_be_chosen(screen: Screen, api: Api) -> None:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        for name, cement in (("January", 300), ("February", 320)):
            sheet = workbook.add_worksheet(name)
            sheet.write_row(0, 0, ["Cement", "Slag", "Water", "Sand", "Coarse aggregate", "Ambient temp"])
            sheet.write_row(1, 0, [cement, 100, 170, 780, 1040, 8])
    upload = {"name": "mixes.xlsx", "mimeType": "application/octet-stream", "buffer": content.getvalue()}
    screen.field("Choose a spreadsheet", "#spreadsheet").set_input_files(upload)
    expect(screen.page.locator("#sheet-result")).to_contain_text("mixes.xlsx was not predicted")
    expect(screen.page.get_by_role("link", name="Download results")).to_have_count(0)

    screen.page.locator("#sheet-result").get_by_role("combobox", name="Sheet").select_option("February")
    expect(screen.page.locator("#sheet-result .first-rows")).to_contain_text("320")
    screen.assert_accessible()
    screen.select("Read Ambient temp as", "curing_temperature_c")
    screen.press("Read with these columns")
    assert "1 row predicted" in screen.text("#sheet-result")
    name, predicted = results(screen)
    assert name == "mixes-predicted.xlsx"
    weights = {"cement_kg_m3": 320, "ggbfs_kg_m3": 100, "water_kg_m3": 170, "curing_temperature_c": 8}
    expected = api.ask("predict", **weights, fine_aggregate_kg_m3=780, coarse_aggregate_kg_m3=1040)
    assert (
        expected["strength_mpa"]
        in CalamineWorkbook.from_filelike(io.BytesIO(predicted))
        .get_sheet_by_name("February", load_merged_cells=False)
        .to_python()[1]
    )
