"""`mixstrength monitor`, and the same registers over HTTP. They are all generated."""

import json
import shutil
from datetime import date, datetime
from pathlib import Path

import httpx
import openpyxl
import pytest

import mixstrength
from tests.test_commands import answer, run

ROOT = Path(__file__).parents[1]
REGISTER, DESIGNS = (ROOT / f"examples/ggbfs_generated_{name}.csv" for name in ("register", "designs"))
CASES = ROOT / "tests/operations/production-cases"
MONITOR = ("monitor", "ggbfs")


def table(folder, text, name="register.csv"):
    (folder / name).write_text(text.replace("  ", "").strip(), encoding="utf-8")
    return folder / name


@pytest.fixture
def two_codes(tmp_path):
    rows = "".join(f"{code}{at},{code},{mpa}\n" for code in "AB" for at, mpa in enumerate((33, 35, 34)))
    return table(tmp_path, f"Ticket,Mix code,28 day cylinder (MPa)\n{rows}")


def requirements(report):
    return {mix["mix_code"]: mix["requirement"] for mix in report["mixes"]}


def test_a_year_by_code_alarms_its_low_batch_and_dates_its_step():
    report = answer(*MONITOR, CASES / "results_by_code.csv", "--mix-designs", CASES / "designs.csv")
    first = report["forecasts"][0]
    assert (str(first["batch"]), first["alarm"], len(report["forecasts"])) == ("27345", True, 90)
    assert first["interval"]["lower_mpa"] < 35.4 < first["interval"]["upper_mpa"]  # what it was generated to give
    (shift,) = report["shifts"]
    assert abs((date.fromisoformat(shift["began_on"]) - date(2026, 7, 1)).days) <= 7
    assert len(report["mixes"]) == 15
    assert all(mix["spare_binder_kg_m3"] < 0 for mix in report["mixes"] if mix["conforms"] is False)


def test_the_report_is_one_screen_with_trouble_first():
    lines = run(*MONITOR, REGISTER, "--mix-designs", DESIGNS).stdout.splitlines()
    starts = [line.split()[0].rstrip(":,") for line in lines if line]
    assert starts.index("ALARMS") < starts.index("7188") < starts.index("STEP") < starts.index("C25-GEN")
    assert len(lines) <= 40


def test_the_command_the_library_the_client_and_http_agree(ggbfs, server_url):
    expected = answer(*MONITOR, REGISTER, "--mix-designs", DESIGNS)
    with mixstrength.Client(server_url) as client:
        read, designs = (client.read_plant_tests("ggbfs", path.read_bytes()) for path in (REGISTER, DESIGNS))
        options = {"specimen": read.specimen, "specifications": read.specifications, "mix_designs": designs.mix_designs}
        reports = [client.monitor("ggbfs", read.plant_tests, **options), ggbfs.monitor(read.plant_tests, **options)]
    over_http = httpx.post(f"{server_url}/monitor/ggbfs", json={"plant_tests": read.plant_tests} | options).json()
    for report in (over_http, *(each.model_dump(mode="json") for each in reports)):
        assert report | {"suspects": []} == expected | {"suspects": []}  # only a table's suspects have lines


def test_a_named_plant_needs_no_weights(tmp_path):
    shutil.copy(REGISTER, tmp_path / "north.csv")
    assert answer(*MONITOR, "--plants", tmp_path, "--plant", "north") == answer(*MONITOR, REGISTER)


def test_http_names_the_field_of_a_bad_specification(server_url):
    body = {"plant_tests": [{"mix_code": "A", "strength_mpa": 40}], "specimen": "cube"}
    refused = httpx.post(f"{server_url}/monitor/ggbfs", json=body | {"specifications": {"A": {"code": "en206"}}})
    assert refused.status_code == 422
    assert refused.json()["errors"][0]["field"].startswith("specifications.A")


def test_specifications_come_from_options_and_files(two_codes, tmp_path):
    words = ("--strength-class", "c25/30", "--specified-strength-psi", "b=4000", "--exposure", "A=XC1,xc2")
    by_code = requirements(answer(*MONITOR, two_codes, *words))
    assert (by_code["A"]["strength_class"], by_code["A"]["exposure_classes"]) == ("C25/30", ["XC1", "XC2"])
    assert (by_code["B"]["specified_strength"], by_code["B"]["unit"]) == (4000, "psi")

    file = table(tmp_path, json.dumps({"A": {"code": "aci", "specified_strength_mpa": 28}}), "specifications.json")
    by_code = requirements(answer(*MONITOR, two_codes, "--specifications", file, "--exposure", "S1"))
    assert (by_code["A"]["exposure_classes"], by_code["B"]) == (["S1"], None)
    assert "needs a strength class" in run(*MONITOR, two_codes, "--exposure", "XC4", status=2).stderr


def test_a_class_in_the_register_keeps_the_exposure_of_the_design(tmp_path):
    designs = """
        Mix code,Strength class,Exposure class,Cement (kg/m3),Water (kg/m3),Sand (kg/m3),Coarse aggregate (kg/m3)
        C25-GEN,C25/30,XC2,305,175,845,1035"""
    report = answer(*MONITOR, REGISTER, "--mix-designs", table(tmp_path, designs))
    assert requirements(report)["C25-GEN"]["exposure_classes"] == ["XC2"]


def test_a_plant_that_specifies_in_psi_reads_its_report_in_psi(two_codes, tmp_path):
    shown = run(*MONITOR, two_codes, "--specified-strength-psi", 5000, "-o", tmp_path / "report.xlsx").stdout
    header, first, *_ = openpyxl.load_workbook(tmp_path / "report.xlsx")["Rules"].values
    assert first[header.index("Limit (psi)")] == 4500
    assert "NOT CONFORMING, A: Each mean of 3 results must reach 5000 psi" in shown
    assert "MPa" not in shown


def test_the_workbook_has_a_sheet_for_each_part_and_keeps_text_as_text(tmp_path):
    register = """
        Ticket,Mix code,Date cast,Strength class,7 day cube (MPa),28 day cube (MPa)
        007,=1+1,2026-03-02,C30/37,22,31
        008,=1+1,2026-03-03,C30/37,23,"""
    run(*MONITOR, table(tmp_path, register), "-o", tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert " ".join(book.sheetnames) == "Forecasts Mixes Rules Breaches Results Level CUSUM Shifts Suspects Notes"
    cells = [(cell.value, cell.data_type) for cell in book["Results"][2][:4]]
    assert cells == [("=1+1", "s"), ("007", "s"), (datetime(2026, 3, 2), "d"), (31, "n")]
    assert book["Breaches"]["D2"].value == "007"


def test_the_report_never_replaces_the_register(tmp_path):
    register = table(tmp_path, "kept", "register.xlsx")
    assert "is also an input" in run(*MONITOR, register, "-o", register, status=2).stderr
    assert register.read_text() == "kept"


def test_a_result_that_cannot_be_read_stands_among_the_trouble(two_codes):
    two_codes.write_text(two_codes.read_text() + "\nB9,B,<10")
    shown = run(*MONITOR, two_codes, "--strength-class", "C25/30").stdout
    assert shown.index("LEFT OUT") < shown.index("'<10'") < shown.index("Conforms")
