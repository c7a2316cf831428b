"""Predict for every row of a table, and add the results as columns."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from mixstrength.concrete.arrays import Bools
from mixstrength.operations.context import Context
from mixstrength.strength.predictor import Predictor
from mixstrength.tables.formats import media_type_and_suffix, read_sheet
from mixstrength.tables.layout import specimens
from mixstrength.tables.mixtable import MixTable
from mixstrength.tables.sheet import Format, Limits, Sheet
from mixstrength.tables.vocabulary import Kind

RESULT_COLUMNS = ("predicted_strength_mpa", "lower_mpa", "upper_mpa", "warnings", "error")
_SHOWN_ERRORS = 5


@dataclass(frozen=True)
class PredictedFile:
    content: bytes
    media_type: str
    suffix: str
    row_count: int
    refused_count: int
    warning_counts: dict[str, int]  # by code
    notes: list[str]  # which columns were read as what
    first_errors: list[str]


@dataclass(frozen=True)
class Predicted:
    """`kept` gives the header of each input column that goes back out, by its position."""

    table: MixTable
    kept: dict[int, str]
    results: list[pl.Series]
    warning_counts: dict[str, int]
    notes: list[str]


def predict_file(
    content: bytes,
    context: Context,
    *,
    output: Format | None = None,
    max_rows: int | None = None,
    max_unpacked_bytes: int | None = None,
) -> PredictedFile:
    """A CSV, Excel or Arrow table with `RESULT_COLUMNS` added, in its own format unless `output` names another."""
    sheet = read_sheet(content, Limits(max_rows, max_unpacked_bytes))
    predicted = predict_sheet(sheet, context)
    output = output or sheet.dialect.format
    refused = sorted(predicted.table.faults)
    return PredictedFile(
        _written(predicted, output),
        *media_type_and_suffix(output, sheet.dialect),
        row_count=len(sheet.lines),
        refused_count=len(refused),
        warning_counts=predicted.warning_counts,
        notes=predicted.notes,
        first_errors=[predicted.results[-1][row] for row in refused[:_SHOWN_ERRORS]],
    )


def predict_sheet(sheet: Sheet, context: Context) -> Predicted:
    predictor = context.predictor
    table = MixTable(predictor.family, sheet)
    for column in table.layout[Kind.SPECIMEN]:
        for shape, rows in specimens(column).items():
            if shape != context.specimen:
                table.refuse(rows, f"{column}: is a {shape}, but strengths were asked for on a {context.specimen}")
    mixes, valid = table.check(predictor.check)
    estimates = context.estimate(mixes)
    strengths = estimates.strengths_mpa
    if table.faults:
        strengths = np.full((3, len(valid)), np.nan)
        strengths[:, valid] = estimates.strengths_mpa
    warnings, counts = _warnings(predictor, context, estimates.broken, valid)
    errors = [f"{sheet.place(row)}: {'; '.join(faults)}" for row, faults in table.faults.items()]
    error_numbers = np.zeros(len(valid), dtype=np.uint32)
    error_numbers[list(table.faults)] = np.arange(1, len(errors) + 1)
    results = [
        *(pl.Series(values, nan_to_null=bool(errors)) for values in strengths),
        warnings,
        pl.Series([None, *errors], dtype=pl.String)[error_numbers],
    ]
    notes = [*table.all_notes(), f"Strengths are for a {context.specimen}."]
    if context.suspect_warning:
        notes.append(f"Warning: {context.suspect_warning['message']}.")
    return Predicted(table, kept_columns(sheet.headers), results, counts, notes)


def kept_columns(headers: tuple[str, ...]) -> dict[int, str]:
    """Earlier results give way to new ones. A user's own column that happens to share a name is kept apart."""
    names = [header.strip().lower() for header in headers]
    fed_back = RESULT_COLUMNS[0] in names
    return {
        number: f"{header} (input)" if name in RESULT_COLUMNS else header
        for number, (header, name) in enumerate(zip(headers, names, strict=True))
        if not (fed_back and name in RESULT_COLUMNS)
    }


def _warnings(predictor: Predictor, context: Context, broken: Bools, valid: Bools) -> tuple[pl.Series, dict[str, int]]:
    """Each row's warnings as text. Few sets of rules are ever broken together, so each set is worded once."""
    rules = predictor.rules.rules
    texts = [f"{rule.code}: {rule.field} outside {rule.min:g} to {rule.max:g}" for rule in rules]
    counts: Counter[str] = Counter()
    sets = np.zeros(broken.shape[1], dtype=np.uint32)
    for bit, (rule, rows) in enumerate(zip(rules, broken, strict=True)):
        if count := int(np.count_nonzero(rows)):
            counts[rule.code] += count
            sets |= rows * np.uint32(1 << bit)
    always = [context.suspect_warning["code"]] if context.suspect_warning and len(sets) else []
    counts.update(dict.fromkeys(always, len(sets)))

    present = np.unique(sets[sets > 0]).tolist()
    worded = [
        "; ".join([*(text for bit, text in enumerate(texts) if found >> bit & 1), *always]) or None
        for found in (0, *present)
    ]
    number_of_set = np.ones(1 << len(rules), dtype=np.uint32)  # 0 is for a refused row, and 1 for no broken rule
    number_of_set[present] = np.arange(2, len(present) + 2)
    numbers = np.zeros(len(valid), dtype=np.uint32)
    numbers[valid] = number_of_set.take(sets)
    return pl.Series([None, *worded], dtype=pl.String)[numbers], dict(counts)


def _written(predicted: Predicted, output: Format) -> bytes:
    table, sheet = predicted.table, predicted.table.sheet
    headers = [*predicted.kept.values(), *RESULT_COLUMNS]
    columns = [*(sheet.columns[number] for number in predicted.kept), *predicted.results]
    if output == "arrow":
        from mixstrength.tables.arrow import write_arrow

        return write_arrow(headers, columns, sheet.dialect)
    if output != "xlsx":
        from mixstrength.tables.delimited import write_delimited

        return write_delimited(headers, columns, sheet.dialect, table.mark, tabs=output == "tsv")
    from mixstrength.tables.workbook import plain_cells, write_workbook

    inputs = {column.header for column in (*table.inputs, *table.layout[Kind.STRENGTH])}
    cells = [
        sheet.cells[number] if sheet.cells else plain_cells(sheet.columns[number], table.mark, header in inputs)
        for number, header in predicted.kept.items()
    ]
    return write_workbook(headers, [*cells, *map(plain_cells, predicted.results)])
