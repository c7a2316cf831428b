import csv
import io

import openpyxl

STRENGTH = "predicted_strength_mpa"


def records(content):
    """The lines of a returned CSV that have a result or an error, each under the header above it."""
    text = content.decode("utf-8-sig")
    before, after = text[text.index(STRENGTH) - 1], text[text.index(STRENGTH) + len(STRENGTH)]
    lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=after if before == "\n" else before))
    if any(STRENGTH in line and "error" not in line for line in lines):  # transposed
        lines = list(zip(*(line + [""] * (max(map(len, lines)) - len(line)) for line in lines), strict=True))
    found, header = [], ()
    for line in lines:
        row = dict(zip(header, line, strict=False))
        if STRENGTH in line:
            header = line
        elif row.get(STRENGTH) or row.get("error"):
            found.append(row)
    return found


def workbook(*sheets, formats=None, merges=(), names=()):
    """`formats` and `merges` are for the last sheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, lines in enumerate(sheets):
        sheet = book.create_sheet(names[number] if names else None)
        for line in lines:
            sheet.append(line)
    for cell, code in (formats or {}).items():
        sheet[cell].number_format = code
    for span in merges:
        sheet.merge_cells(span)
    book.save(output := io.BytesIO())
    return output.getvalue()
