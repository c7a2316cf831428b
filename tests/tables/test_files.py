"""Files as people save them, and what comes back."""

import contextlib
import csv
import datetime as dt
import io
import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from mixstrength import InvalidInputError
from mixstrength.tables import RESULT_COLUMNS, Limits, TableTooLargeError
from tests.tables.support import workbook

HEADER = "Mix,Cement (kg/m³),Slag (kg/m³),Water (kg/m³),Sand (kg/m³),Gravel (kg/m³),Curing temperature (°C)"
ROW = "007,240,160,170.5,760,1040,10"
CLEAN = f"{HEADER}\n{ROW}\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
CELLS = ["007", 240, 160, 170.5, 760, 1040, 10]
ODS = (Path(__file__).parent / "saved/register.ods").read_bytes()
MIX = {
    "cement_kg_m3": 240,
    "ggbfs_kg_m3": 160,
    "water_kg_m3": 170.5,
    "fine_aggregate_kg_m3": 760,
    "coarse_aggregate_kg_m3": 1040,
    "curing_temperature_c": 10,
}


def old_workbook(lines):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Mixes")
    for row, line in enumerate(lines):
        for column, value in enumerate(line):
            sheet.write(row, column, value)
    book.save(output := io.BytesIO())
    return output.getvalue()


def arrow(frame, stream=False):
    return (frame.write_ipc_stream(None) if stream else frame.write_ipc(None)).getvalue()


FILES = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "titles": f'sep=,\nPlant 2, March\n"Two\nlines"\n\n{CLEAN}',
    "blank rows": f"{HEADER}\n\n  \n{ROW}\n,,,,,,\n",
    "ruled lines": f"```\n{HEADER}\n-----\n{ROW}\n```\n",
    "totals": f"{CLEAN}Total,240,160,170.5,760,1040,10\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", ", ").replace("240", '"240"'),
    "thousands comma": CLEAN.replace("1040", '"1,040"'),
    "thousands point": EUROPEAN.replace("1040", "1.040"),
    "thousands space": EUROPEAN.replace("1040", "1\N{NO-BREAK SPACE}040,0"),
    "full-width digits": CLEAN.replace("240", "２４０"),
    "units row": "Mix,Cement,Slag,Water,Sand,Gravel,Temp\n,kg/m³,kg/m³,kg/m³,kg/m³,kg/m³,°F\n" + ROW[:-2] + "50",
    "row of no units": f"{HEADER}\n,-,-,-,-,-,-\n{ROW}\n",
    "group row": f",Binder,,,Aggregates,,\n{CLEAN}",
    "inch mark": f'{HEADER},Notes\n{ROW},3/4" stone\n',
    "xlsx": workbook([["Read me"]], [["Title"], [], [None, *HEADER.split(",")], [None, *CELLS]]),
    "xlsx of text": workbook([line.split(";") for line in EUROPEAN.splitlines()]),
    "xls": old_workbook([HEADER.split(","), CELLS]),
    "arrow": arrow(pl.DataFrame([CELLS], schema=HEADER.split(","), orient="row")),
    "arrow stream": arrow(pl.DataFrame([CELLS], schema=HEADER.split(","), orient="row"), stream=True),
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_strength(rows, slag, name):
    (row,) = rows(FILES[name])
    expected = slag.predict(MIX)
    found = [float(row[column].replace(",", ".")) for column in RESULT_COLUMNS[:3]]
    assert found == [expected.strength_mpa, expected.interval.lower_mpa, expected.interval.upper_mpa]
    assert row["Mix"] == "007"


def test_a_csv_goes_back_as_it_came(predicted, slag):
    content = predicted(FILES["windows"]).content
    strength = f"{slag.predict(MIX).strength_mpa:g}".replace(".", ",")
    header, row = EUROPEAN.splitlines()
    assert content.decode().startswith(
        f"\ufeff{header};{';'.join(RESULT_COLUMNS)};assumed_age_days\r\n{row};{strength};"
    )


@pytest.mark.parametrize(
    ("name", "suffix"), [("clean", ".csv"), ("unicode text", ".tsv"), ("xls", ".xlsx"), ("arrow stream", ".arrows")]
)
def test_results_keep_the_format_and_can_be_fed_back(predicted, rows, name, suffix):
    first = predicted(FILES[name])
    assert first.suffix == suffix
    assert rows(first.content) == rows(FILES[name])


def test_a_users_own_error_column_is_kept(rows):
    (row,) = rows(f"{HEADER},error\n{ROW},mine\n")
    assert (row["error (input)"], row["error"]) == ("mine", "")


def test_a_bad_row_names_its_line_and_the_rest_are_answered(predicted, rows):
    table = f'Title\n{HEADER}\n"A\nB"{ROW[3:]}\n\n{ROW.replace("760", "x")}\n{ROW.replace(".", ",")}\n{ROW}\n'
    first, typo, shifted, last = rows(table)
    assert typo["error"] == "line 6: 'Sand (kg/m³)': 'x' is not a number"
    assert shifted["error"].startswith("line 7: has 8 cells under 7 headers")
    assert typo["predicted_strength_mpa"] == shifted["predicted_strength_mpa"] == ""
    assert first["predicted_strength_mpa"] == last["predicted_strength_mpa"] != ""
    assert (predicted(table).row_count, predicted(table).refused_count) == (4, 2)


def test_warnings_are_those_of_single_predictions(predicted, rows, slag):
    table = f"{HEADER}\n{ROW[:-2]}20\nbad\n{ROW.replace('1040', '500')}\n"
    usual, refused, unusual = rows(table)
    codes = [warning.code for warning in slag.predict(MIX | {"coarse_aggregate_kg_m3": 500}).warnings]
    assert usual["warnings"] == refused["warnings"] == ""
    assert [text.split(":")[0] for text in unusual["warnings"].split("; ")] == codes
    assert predicted(table).warning_counts == {code: codes.count(code) for code in codes}


def test_a_row_of_cubes_gets_no_cylinder_strength(rows):
    cube, cylinder = rows(f"{HEADER},Specimen\n{ROW},150 mm cube\n{ROW},Cylinder\n")
    assert "is a cube" in cube["error"]
    assert not cylinder["error"]


def test_formulas_stay_text(predicted, rows):
    table = f"{HEADER},=A1,Change\n{ROW},=1+1,-5\n"
    (row,) = rows(table)
    assert (row["'=A1"], row["Change"]) == ("'=1+1", "-5")
    sheet = openpyxl.load_workbook(io.BytesIO(predicted(table, output="xlsx").content)).active
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("H1", "H2", "A2", "B2")] == [
        *(("=A1", "s"), ("=1+1", "s"), ("007", "s"), (240, "n"))
    ]


def test_excels_formats_are_read_and_kept(predicted, rows, slag):
    cast = dt.datetime(2026, 3, 14)
    lines = [
        ["Mix", "w/b", "Slag (%)", "Water", "Sand", "Gravel", "SP (%)", "Cast"],
        [7, 0.45, 0.4, 170, 780, 1040, 0.005, cast],
    ]
    content = workbook(lines, formats={"A2": "000", "C2": "0%", "G2": "0.0%"})
    (row,) = rows(content)
    assert (row["Mix"], row["Cast"]) == ("007", "2026-03-14")
    assert float(row["predicted_strength_mpa"]) == slag.predict(slag.info.example).strength_mpa
    sheet = openpyxl.load_workbook(io.BytesIO(predicted(content).content)).active
    assert [cell.value for cell in sheet[2]][:8] == lines[1]
    assert sheet["C2"].number_format == "0%"


@pytest.mark.parametrize(
    "content", [HEADER, workbook([HEADER.split(",")]), arrow(pl.DataFrame([MIX]).clear())], ids=len
)
def test_a_table_without_rows_gives_none(rows, content):
    assert rows(content) == []


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b" \n", "is empty"),
        (b"1,2,3\n4,5,6\n", "has no header"),
        (bytes(range(256)) * 9, "not a CSV"),
        (FILES["xlsx"][:900], "not a readable Excel workbook"),
        (FILES["xls"][:900], "not a readable Excel workbook"),
        (FILES["arrow"][:300], "not a readable Arrow table"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_the_reason(predicted, content, reason):
    with pytest.raises(InvalidInputError, match=reason):
        predicted(content)


@pytest.mark.parametrize(
    "content",
    [CLEAN + f"{ROW}\n" * 2, workbook([HEADER.split(","), *[CELLS] * 3]), arrow(pl.DataFrame([MIX] * 3))],
    ids=["csv", "xlsx", "arrow"],
)
def test_the_row_limit(predicted, content):
    assert predicted(content, limits=Limits(rows=3)).row_count == 3
    with pytest.raises(TableTooLargeError, match="more than 2 rows"):
        predicted(content, limits=Limits(rows=2))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(predicted):
    content = io.BytesIO(FILES["xlsx"])
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2_000_000)
    with pytest.raises(TableTooLargeError, match="unpacks"):
        predicted(content.getvalue(), limits=Limits(unpacked_bytes=1_000_000))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(name=st.sampled_from(["arrow", "arrow stream"]), at=st.floats(0, 0.999), byte=st.integers(0, 255))
def test_a_damaged_arrow_table_never_crashes(predicted, name, at, byte):
    content = bytearray(FILES[name])
    content[int(at * len(content))] = byte
    with contextlib.suppress(InvalidInputError, TableTooLargeError):
        assert predicted(bytes(content), limits=Limits(rows=10)).row_count <= 1


def test_lines_are_counted_through_a_long_file(predicted):
    result = predicted(CLEAN + f"{ROW}\n" * 60_000 + "bad\n")
    assert (result.row_count, result.first_errors[0][:11]) == (60_002, "line 60003:")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    notes=st.lists(st.text(st.sampled_from("b0é财 ,;\t\"\n'")).map(lambda text: f"x{text}"), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    order=st.permutations(range(8)),
)
def test_other_columns_pass_through_in_any_order(rows, slag, notes, separator, order):
    lines = [[*HEADER.split(","), "Notes"], *([*CELLS, note] for note in notes)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([line[at] for at in order] for line in lines)
    result = rows(text.getvalue())
    assert [row["Notes"] for row in result] == notes
    assert {float(row["predicted_strength_mpa"]) for row in result} == {slag.predict(MIX).strength_mpa}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(cells=st.lists(st.text("0123456789.,-+e% dkg", max_size=6) | st.text(max_size=3), min_size=1, max_size=3))
def test_any_cell_gets_an_answer_or_an_error(rows, cells):
    lines = [HEADER.split(","), *([*CELLS[:2], cell, *CELLS[3:]] for cell in cells)]
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(lines)
    result = rows(text.getvalue().encode("utf-8-sig"))
    assert [bool(row["error"]) != bool(row["predicted_strength_mpa"]) for row in result] == [True] * len(cells)


@pytest.mark.parametrize("compression", ["lz4", "zstd"])
def test_compressed_arrow_is_measured_before_it_is_unpacked(predicted, compression):
    content = io.BytesIO()
    pl.DataFrame([MIX | {"note": " " * 3_000_000}]).write_ipc(content, compression=compression)
    assert predicted(content.getvalue(), limits=Limits(unpacked_bytes=4_000_000)).row_count == 1
    # Cut short, it cannot be unpacked, so only a check beforehand can find it too large.
    with pytest.raises(TableTooLargeError, match="unpacks"):
        predicted(content.getvalue()[:-20], limits=Limits(unpacked_bytes=1_000_000))


def test_one_endless_row_is_refused(predicted):
    with pytest.raises(TableTooLargeError, match="cells"):
        predicted(CLEAN + "," * 10_000, limits=Limits(rows=100))


@pytest.mark.parametrize("notes", [('"approx', "fine", 'stone 3/4"'), ('"big" stones', "fine", '"')])
def test_a_stray_quote_is_text(rows, notes):
    result = rows(f"{HEADER},Notes\n" + "".join(f"{ROW},{note}\n" for note in notes))
    assert [(row["Notes"], row["error"]) for row in result] == [(note, "") for note in notes]


def test_a_csv_keeps_its_title_its_blank_rows_and_its_line_numbers(predicted):
    lines = ["sep=,", "Plant 2", "", HEADER, ROW, "", ROW.replace("760", "3760"), "", "* signed"]
    answered = predicted("\n".join(lines)).content.decode().splitlines()
    assert [after[: len(before)] for before, after in zip(lines, answered, strict=True)] == lines
    assert [answered[at] for at in (0, 1, 2, 5, 7, 8)] == [lines[at] for at in (0, 1, 2, 5, 7, 8)]
    assert "line 7: the weights make 2.1" in answered[6]
    assert "'Sand (kg/m³)' is the likely cell" in answered[6]


def test_a_row_lists_all_its_faults_and_shows_what_was_assumed(rows):
    good, bad = rows(f"{CLEAN}007,x,160,,760,1040,500\n")
    assert (good["assumed_age_days"], "assumed_curing_temperature_c" in good) == ("28", False)
    assert [fault.split(":")[0] for fault in bad["error"].removeprefix("line 3: ").split("; ")] == [
        *("'Cement (kg/m³)'", "'Water (kg/m³)'", "'Curing temperature (°C)'")
    ]


def test_a_workbook_comes_back_whole(predicted):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["Read me"]], [["Title"], [], HEADER.split(","), CELLS, CELLS])))
    sheet = book.worksheets[1]
    sheet.auto_filter.ref, sheet["A1"].font, sheet["I4"].font = "A3:G5", *[openpyxl.styles.Font(bold=True)] * 2
    sheet["A7"] = "=1+1"
    book.save(content := io.BytesIO())
    first, sheet = openpyxl.load_workbook(io.BytesIO(predicted(content.getvalue()).content)).worksheets
    assert (first["A1"].value, sheet["A1"].font.b, sheet["A7"].value) == ("Read me", True, "=1+1")
    assert [cell.value for cell in sheet[3]][7:12] == list(RESULT_COLUMNS)
    assert sheet["I4"].value == sheet["I5"].value < sheet["H4"].value
    assert sheet.auto_filter.ref == "A3:M5"  # or sorting would part the results from their mixes


def test_an_excel_table_takes_in_the_results(predicted):
    pl.DataFrame([MIX]).write_excel(content := io.BytesIO())
    sheet = openpyxl.load_workbook(io.BytesIO(predicted(content.getvalue()).content)).active
    (table,) = sheet.tables.values()
    assert (table.ref, table.column_names) == ("A1:L2", [cell.value for cell in sheet[1]])


def edited(content, part, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(output := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, re.sub(old, new, source.read(name)) if name == part else source.read(name))
    return output.getvalue()


def test_cells_that_do_not_say_where_they_are(predicted, rows):
    content = edited(workbook([HEADER.split(","), CELLS]), "xl/worksheets/sheet1.xml", rb' r="\w+"', b"")
    assert rows(predicted(content).content) == rows(CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        edited(FILES["xlsx"], "xl/worksheets/sheet2.xml", b'"H4"', b'"CZ900000"'),
        edited(FILES["xlsx"], "xl/worksheets/sheet2.xml", b'r="H4"', b"r = 'Z900000'"),
        edited(ODS, "content.xml", b"<table:table-row ", b'<table:table-row table:number-rows-repeated="900000000" '),
    ],
    ids=["far", "far, in other words", "repeated"],
)
def test_a_small_file_that_spans_too_many_cells_is_refused(predicted, content):
    with pytest.raises(TableTooLargeError, match="cells"):
        predicted(content, limits=Limits(rows=100_000))


def test_a_large_logo_is_no_obstacle(predicted):
    content = io.BytesIO(FILES["xlsx"])
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr("xl/media/logo.png", logo := random.Random(0).randbytes(3_000_000))
    assert zipfile.ZipFile(io.BytesIO(predicted(content.getvalue()).content)).read("xl/media/logo.png") == logo


@pytest.mark.parametrize("output", ["csv", "tsv", "xlsx", "arrow"])
@pytest.mark.parametrize("name", ["windows", "titles", "xlsx", "xls", "arrow"])
def test_any_format_gives_any_other(predicted, rows, name, output):
    (row,), (expected,) = rows(predicted(FILES[name], output=output).content), rows(CLEAN)
    assert (row["Mix"], row[RESULT_COLUMNS[0]].replace(",", ".")) == ("007", expected[RESULT_COLUMNS[0]])


def test_without_pyarrow_frames_travel_as_csv_and_arrow_names_its_step():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd, pytest, mixstrength
from mixstrength.tables.answered.frames import with_answer
from mixstrength.tables.files.frames import to_bytes
model = mixstrength.load("ggbfs")
frame = pd.DataFrame([model.info.example | {"id": "A"}, {}, model.info.example | {"water_kg_m3": -1}])
answered, expected = with_answer(frame, model.predict_file(to_bytes(frame)).content, []), model.predict_table(frame)
assert answered["predicted_strength_mpa"].equals(expected["predicted_strength_mpa"])
assert answered["error"].isna().equals(expected["error"].isna())
with pytest.raises(mixstrength.InvalidInputError, match=r'pip install ".\\[arrow]"'):
    model.predict_file(to_bytes(frame), output="arrow")
assert not {"polars", "openpyxl"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_first_row_that_is_named_like_a_unit_is_a_row(rows):
    assert [row["Mix"] for row in rows(f"{HEADER}\nC,x,x,x,x,x,x\n{ROW}\n")] == ["C", "007"]


@pytest.mark.parametrize(
    ("text", "is_formula"),
    [
        *((text, True) for text in ("+1+B2", "-2+3", "-1*A1", "@A1", " =1", "-A1", "-1%/A1", "+1&B2", "-1e1/A1")),
        *((text, False) for text in ("-5", "+1.5%", "-5 °C", "-0,5 kg/m³", "-1e-3", "-", "---", "a=1")),
    ],
)
def test_only_what_a_spreadsheet_would_run_is_marked_as_text(rows, text, is_formula):
    (row,) = rows(f'{HEADER}\n"{text}"{ROW[3:]}\n')
    assert row["Mix"] == "'" * is_formula + text


@pytest.mark.parametrize("count", [1, 200])
@pytest.mark.parametrize(
    ("saved_as", "note", "encoding"),
    [
        *(
            ("cp1252", "", None),
            ("cp1252", "Béton prêt", None),
            ("gb18030", "混凝土试块", None),
            ("cp949", "콘크리트 공시체", None),
        ),
        *(("cp1251", "Бетон", "cp1251"), ("cp1250", "Żwir", "windows-1250"), ("utf-8", "Бетон", "cp1251")),
    ],
)
def test_encodings(rows, count, saved_as, note, encoding):
    header = HEADER if saved_as == "cp1252" else HEADER.replace("³", "3").replace("°", "")
    table = f"{header},Slump\n" + f"{ROW},{note}\n" * count
    assert rows(table.encode(saved_as), encoding=encoding) == rows(table)


def test_unknown_headers_in_a_code_page_name_the_option(predicted):
    content = "Цемент,Шлак,Вода,Песок,Щебень\n240,160,170,760,1040\n".encode("cp1251")
    with pytest.raises(InvalidInputError, match=r"was read as cp1252.* option encoding"):
        predicted(content)
    with pytest.raises(InvalidInputError, match="encoding: 'klingon' is not a known code page"):
        predicted(content, encoding="klingon")
