"""Each kind of workbook comes back whole, and its formatting is read for what it means."""

import datetime as dt
import io
import re
import shutil
import subprocess
import zipfile
from html import escape
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from mixstrength.tables import RESULT_COLUMNS
from mixstrength.tables.files.new_workbook import workbook_of
from tests.tables.support import STRENGTH, records

CASES, SAVED = Path(__file__).with_name("cases"), Path(__file__).with_name("saved")
MIXES = [["Mix", "Cement", "Slag", "Water", "Sand", "Stone", "Age (days)"], ["A", 266, 114, 171, 782, 1040, 7]]
FORMATS = {dt.datetime: "yyyy-mm-dd hh:mm", dt.timedelta: "[h]:mm"}


class Formula(str):
    pass


# Each as Excel and as OpenDocument write it.
FORMULAS = {
    Formula("=1-(2+3)"): "=1-(2+3)",
    Formula('=IF($A$1="a;b",2.5,-B7)'): '=IF([.$A$1]="a;b";2.5;-[.B7])',
    Formula("=SUM('Mixes'!B2:F2)/'Mixes'!D$2"): "=SUM([$Mixes.B2:.F2])/[$Mixes.D$2]",
}


def cells_of(rows):
    return [(row, at, cell) for row, cells in enumerate(rows) for at, cell in enumerate(cells) if cell is not None]


def xlsx(sheets):
    book = xlsxwriter.Workbook(output := io.BytesIO(), {"in_memory": True, "strings_to_formulas": False})
    for name, (rows, hidden) in sheets.items():
        sheet = book.add_worksheet(name)
        if hidden:
            sheet.hide()
        for row, at, cell in cells_of(rows):
            write = sheet.write_formula if isinstance(cell, Formula) else sheet.write
            write(row, at, cell, book.add_format({"num_format": FORMATS.get(type(cell), "General")}))
    book.close()
    return output.getvalue()


def rewritten(content, edit, **more):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(output := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, edit(name, source.read(name)))
        for name, member in more.items():
            copy.writestr(f"xl/{name}.bin", member)
    return output.getvalue()


def xlsm(sheets):
    def edit(name, markup):
        link = b'<Relationship Id="rId99" Type="http://x/vbaProject" Target="vbaProject.bin"/></Relationships>'
        markup = markup.replace(b"</Relationships>", link) if name.endswith("workbook.xml.rels") else markup
        return markup.replace(b"openxmlformats-officedocument.spreadsheetml.sheet", b"ms-excel.sheet.macroEnabled")

    return rewritten(xlsx(sheets), edit, vbaProject=b"macros")


def prefixed(sheets):
    def edit(name, markup):
        is_main = re.search(r"(workbook|sheet\d|Strings)\.xml$", name)
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", markup).replace(b"xmlns=", b"xmlns:x=") if is_main else markup

    return rewritten(xlsx(sheets), edit)


def places_last(sheets):
    return rewritten(xlsx(sheets), lambda _, markup: re.sub(rb'<(c|row) r="(\w+)"([^>]*)>', rb"<\1\3 r='\2'>", markup))


def xls(sheets):
    book = xlwt.Workbook()
    added = {name: book.add_sheet(name) for name in sheets}
    for name, (rows, hidden) in sheets.items():
        added[name].visibility = int(hidden)
        for row, at, cell in cells_of(rows):
            style = xlwt.easyxf(num_format_str=FORMATS.get(type(cell), "General"))
            cell = cell / dt.timedelta(days=1) if isinstance(cell, dt.timedelta) else cell
            added[name].write(row, at, xlwt.Formula(cell[1:]) if isinstance(cell, Formula) else cell, style)
    book.save(output := io.BytesIO())
    return output.getvalue()


def ods_cell(cell):
    if isinstance(cell, Formula):
        stated = f'table:formula="of:{escape(FORMULAS[cell])}" office:value-type="float" office:value="1"'
    elif isinstance(cell, bool):
        stated = f'office:value-type="boolean" office:boolean-value="{str(cell).lower()}"'
    elif isinstance(cell, dt.datetime):
        stated = f'office:value-type="date" office:date-value="{cell.isoformat()}"'
    elif isinstance(cell, dt.timedelta):
        stated = f'table:style-name="hours" office:time-value="PT{cell // dt.timedelta(hours=1)}H00M00S"'
    elif isinstance(cell, int | float):
        stated = f'office:value-type="float" office:value="{cell}"'
    else:
        return f"<table:table-cell><text:p>{escape(cell or '')}</text:p></table:table-cell>"
    return f"<table:table-cell {stated}/>"


def ods(sheets):
    names = {"number": "datastyle"} | {name: name for name in ("office", "style", "table", "text")}
    spaces = " ".join(f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for short, n in names.items())
    styles = (
        '<number:time-style style:name="N1" number:truncate-on-overflow="false"/>'
        '<style:style style:name="hours" style:data-style-name="N1"/>'
        '<style:style style:name="True"><style:table-properties table:display="false"/></style:style>'
    )
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="{hidden}">'
        + "".join(f"<table:table-row>{''.join(map(ods_cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for name, (rows, hidden) in sheets.items()
    )
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f"<office:document-content {spaces}>{styles}{tables}</office:document-content>")
    return output.getvalue()


def opened(content, **how):
    return openpyxl.load_workbook(io.BytesIO(content), **how)


CELL = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(10**6), 10**6).map(lambda number: number / 8),
    st.text("aé财<&>\"'=+-0", min_size=1, max_size=6),
    st.sampled_from(list(FORMULAS)),
    st.integers(0, 9000).map(lambda hours: dt.datetime(2026, 1, 1) + dt.timedelta(hours=hours)),
    st.integers(1, 99).map(lambda hours: dt.timedelta(hours=hours)),
)
SHEET = st.tuples(st.lists(st.lists(CELL, max_size=4), max_size=4), st.booleans())


@pytest.mark.parametrize("saved_as", [xlsx, xlsm, prefixed, places_last, xls, ods])
@settings(derandomize=True, max_examples=12, deadline=None)
@given(others=st.lists(SHEET, min_size=1, max_size=3), note=CELL, only=st.sampled_from([None, "mixes"]))
def test_every_cell_of_every_sheet_comes_back(predicted, saved_as, others, note, only):
    sheets = {"Mixes": ([[*MIXES[0], "Slump"], [*MIXES[1], note]], False)}
    sheets |= {f"Other {number}": sheet for number, sheet in enumerate(others)}
    book = opened(predicted(saved_as(sheets), sheet=only, columns={"Slump": "ignore"}).content)
    assert book.sheetnames == list(sheets)
    assert (book["Mixes"]["I1"].value, book["Mixes"]["I2"].data_type) == (STRENGTH, "n")
    for name, (rows, hidden) in sheets.items():
        back = [cell for row in book[name].iter_rows(max_col=8) for cell in row if cell.value is not None]
        assert [(cell.row - 1, cell.column - 1, cell.value, cell.data_type == "f") for cell in back] == [
            (row, at, cell, isinstance(cell, Formula)) for row, at, cell in cells_of(rows)
        ]
        assert (book[name].sheet_state == "hidden") == hidden


def test_macros_are_left_out_with_a_warning(predicted):
    result = predicted(xlsm({"Mixes": (MIXES, False)}))
    archive = zipfile.ZipFile(io.BytesIO(result.content))
    assert not re.search(
        b"vbaProject|macroEnabled", b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    )
    assert (result.suffix, result.notes[0]) == (
        ".xlsx",
        "Warning: the macros were left out, since an .xlsx cannot hold them.",
    )


# LibreOffice saved the .xls and the .ods from the .xlsx.
@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_raised_and_struck_out_text_is_no_digit(predicted, rows, suffix):
    content = (SAVED / f"marks.{suffix}").read_bytes()
    plain, footnoted, corrected, void = rows(content)
    assert [row["Age (days)"] for row in (footnoted, corrected)] == ["7¹", "7"]
    assert corrected[STRENGTH] == plain[STRENGTH] != ""
    assert void["error"] == "line 5: 'Age (days)': '3' is struck out"
    sheet = opened(predicted(content).content, rich_text=True)["Mixes"]
    assert (sheet["G3"].value[1].font.vertAlign, sheet["G4"].value[0].font.strike) == ("superscript", True)
    assert (str(sheet["G4"].value), sheet["G5"].value, sheet["G5"].font.strike) == ("37", 3, True)
    assert [sheet[cell].value for cell in ("H2", "H3")] == [dt.timedelta(hours=6), dt.timedelta(hours=30)]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_formulas_are_carried_into_a_new_workbook(predicted, suffix):
    result = predicted((SAVED / f"marks.{suffix}").read_bytes())
    expected = openpyxl.load_workbook(SAVED / "marks.xlsx")["Sums"]
    assert expected["A9"].value == "=Margin*2"
    expected["A9"] = 0.24
    for row in opened(result.content)["Sums"]:
        for cell in row:
            assert str(cell.value).replace("'Mixes'", "Mixes") == str(expected[cell.coordinate].value)
    assert "came back as their values (1 of them)" in result.notes[0]


def test_results_are_not_put_in_hidden_columns(predicted):
    sheet = opened(predicted((CASES / "unused_columns_hidden.xlsx").read_bytes()).content).active
    hidden = [(each.min, each.max) for each in sheet.column_dimensions.values() if each.hidden or not each.width]
    assert hidden == [(sheet.max_column + 1, 16384)]


def test_text_in_a_report_stays_text():
    texts = ["=1+1", "+1+B2", "https://example.com", "<r><t>x</t></r>", "007"]
    report = workbook_of({"Week 1/2": [["Id", "Cast", "MPa"], *([text, dt.date(2026, 3, 2), None] for text in texts)]})
    sheet = opened(report)["Week 1 2"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]] == [(t, "s", None) for t in texts]
    assert (sheet["B2"].value, sheet["C2"].value, sheet["A1"].font.b) == (dt.datetime(2026, 3, 2), None, True)


@pytest.mark.skipif(not shutil.which("localc"), reason="needs LibreOffice")
def test_libreoffice_opens_the_results(predicted, tmp_path):
    names = ("filtered.xlsx", "hidden_sheet.xlsm", "prefixed_markup.xlsx", "unused_columns_hidden.xlsx")
    given = {name: (CASES / name).read_bytes() for name in (*names, "two_blocks.csv")}
    given |= {name: (SAVED / name).read_bytes() for name in ("marks.xls", "marks.ods")}
    for name, content in given.items():
        (tmp_path / f"{name}.xlsx").write_bytes(predicted(content, output="xlsx").content)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["localc", profile, "--headless", "--convert-to", "ods", *(f"{name}.xlsx" for name in given)]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)

    markup = {name: zipfile.ZipFile(tmp_path / f"{name}.ods").read("content.xml").decode() for name in given}
    for name, content in given.items():
        for row in records(predicted(content, output="csv").content):
            assert f"<text:p>{row[STRENGTH] or escape(row['error']).replace('&#x27;', '&apos;')}<" in markup[name]
    last = chr(ord("F") + len(RESULT_COLUMNS) + 2)
    assert f'target-range-address="Mixes.A1:Mixes.{last}3"' in markup["filtered.xlsx"]
    for name in ("hidden_sheet.xlsm", "prefixed_markup.xlsx"):
        assert all(each in markup[name] for each in ('office:value="0.12"', 'table:formula="of:=[.B2]+[.C2]"'))
    for name in ("marks.xls", "marks.ods"):
        assert re.search(r'of:=\[\$Mixes.B2\]-\(\[\$Mixes.C2\]\+\[\$Mixes.D2\]\)"[^>]*value="-19"', markup[name])


def test_a_lowered_digit_joins_a_letter_but_not_a_number(slag):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet, lowered = book.add_worksheet(), book.add_format({"font_script": 2})
        sheet.write_row(0, 0, ["Cement", "Slag", "Water", "Sand", "Gravel"])
        sheet.write_row(1, 0, [245, 105, 172, 794, 1052])
        sheet.write_rich_string(0, 5, "f", lowered, "28")
        sheet.write_rich_string(1, 5, "41", lowered, "2")
    (test,) = slag.read_plant_tests(content.getvalue()).tests
    assert (test["age_days"], test["strength_mpa"]) == (28, 41)
