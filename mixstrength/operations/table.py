"""Predict for every row of a table, and add the results as columns."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import INPUT_NAMED
from mixstrength.errors import InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.predict import Predictions
from mixstrength.strength.ranges import Rule
from mixstrength.tables.answered.file import ASSUMED, RESULT_COLUMNS, PredictedFile, written
from mixstrength.tables.answered.frames import Frame, with_results
from mixstrength.tables.files.formats import media_type_and_suffix
from mixstrength.tables.files.frames import is_frame
from mixstrength.tables.files.grid import Coded, Format, TableTooLargeError, Values
from mixstrength.tables.meaning.mix_table import mix_tables_of
from mixstrength.tables.meaning.plant_tests import PlantTests
from mixstrength.tables.reading import Columns, read_mix_designs, read_plant_tests
from mixstrength.tables.structure.source import How, Source, frame_source, read_source
from mixstrength.tables.words.given_columns import Answers, for_two_tables

_SHOWN_ERRORS = 5
_OF_THE_PLANT = {
    "suspect_plant_test": "A plant test of {value:g} MPa that bears on this mix is far from the others.",
    "plant_results_left_out": "{value:g} of the plant's results could not be read.",
}


@dataclass(frozen=True)
class _Predicted:
    added: list[dict[str, Values]]  # for each of the source's tables
    errors: list[str]
    warning_counts: dict[str, int]
    mark: str | None


def predict_file(
    model: ConditionedModel, content: bytes, *, output: Format | None = None, **how: Unpack[How]
) -> PredictedFile:
    if not isinstance(content, bytes):
        raise InvalidInputError.at("content", f"must be a file's bytes, not a {type(content).__name__}", "wrong_type")
    if output not in (None, "csv", "tsv", "xlsx", "arrow"):
        raise InvalidInputError.at("format", "must be csv, tsv, xlsx or arrow", "unknown_choice")
    source = read_source(content, how)
    predicted, output = _predict(model, source), output or source.dialect.format
    return PredictedFile(
        written(source, predicted.added, output, predicted.mark),
        *media_type_and_suffix(output, source.dialect),
        row_count=sum(map(len, source.tables)),
        refused_count=len(predicted.errors),
        warning_counts=predicted.warning_counts,
        notes=source.account.notes(),
        first_errors=predicted.errors[:_SHOWN_ERRORS],
        model_version=model.tag["version"],
    )


def predict_frame(
    model_for: Callable[[Mapping[str, Any]], ConditionedModel],
    family: str,
    frame: Frame,
    columns: Columns,
    **options: Any,
) -> Frame:
    """The options' `plant_tests` and `mix_designs` may be frames too."""
    notes: list[str] = []
    for name in ("plant_tests", "mix_designs"):
        if is_frame(options.get(name)):
            for_mixes, for_own = for_two_tables(columns)
            options[name], own_notes = read_companion(name, options[name], family, **for_own)
            columns, notes = for_mixes["columns"], [*notes, *own_notes]
    predicted = _predict(model_for(options), source := frame_source(frame, Answers(columns)))
    return with_results(frame, predicted.added[0], [*source.account.notes(), *notes])


def read_companion(name: str, table: Any, family: str, **how: Any) -> tuple[object, list[str]]:
    """The option `plant_tests` or `mix_designs`, from a table beside the mixes. Its notes and faults name it."""
    try:
        read = (read_plant_tests if name == "plant_tests" else read_mix_designs)(table, family, **how)
    except TableTooLargeError:
        raise
    except InvalidInputError as refusal:
        raise InvalidInputError((each.within(name) for each in refusal.errors), refusal.details) from None
    title = name.replace("_", " ").capitalize()
    return read.history if isinstance(read, PlantTests) else read.mix_designs, [
        f"{title}: {note}" for note in read.notes
    ]


def _predict(model: ConditionedModel, source: Source) -> _Predicted:
    tables = mix_tables_of(source, model.tag["family"], model.specimen)
    for table in tables:
        table.layout.conclude()
    added, errors, counts, suspects = [], [], Counter[str](), set[int]()
    for table in tables:
        predictions = Predictions(model, table.unchecked())
        table.take_faults(predictions.checked)
        valid, estimates = predictions.checked.valid, predictions.estimates
        rows, faults = table.faults.worded()
        faults = list(map(": ".join, zip(table.layout.table.places(rows), faults, strict=True)))
        numbers = np.zeros(len(valid), np.intp)
        numbers[rows] = np.arange(1, len(rows) + 1)
        results: list[Values] = [_spread(values, valid) for values in estimates.strengths_mpa]
        results += [_warnings(predictions), Coded(["", *faults], numbers)]
        assumed = {ASSUMED[name]: np.where(valid, INPUT_NAMED[name].default or 0, np.nan) for name in table.assumed}
        added.append(dict(zip(RESULT_COLUMNS, results, strict=True)) | assumed)
        errors += faults
        counts += predictions.warning_counts
        suspects.update(np.unique(predictions.suspect_tests).tolist())
    source.account.remarks.append(f"Strengths are for a {model.specimen}.")
    of_plant = [*map(model.suspect_warning, sorted(suspects - {-1})[:_SHOWN_ERRORS]), *model.warnings]
    source.account.remarks += [f"Warning: {warning['message']}." for warning in of_plant]
    return _Predicted(added, errors, dict(counts), tables[0].layout.mark)


def _spread(values: Floats, valid: Bools) -> Floats:
    if len(values) == len(valid):
        return values
    spread = np.full(len(valid), np.nan)
    spread[valid] = values
    return spread


def _warnings(predictions: Predictions) -> Coded:
    """Each row's warnings as sentences. Few sets of them ever come together, so each set is worded once."""
    model, valid = predictions.model, predictions.checked.valid
    sentences, sets = list[str](), np.zeros(len(predictions.checked.mixes), np.int64)
    for rule, rows in zip(model.predictor.rules.rules, predictions.estimates.broken, strict=True):
        if rows.any():
            sets[rows] += 1 << len(sentences)
            sentences.append(_sentence(rule))
    # Below these bits is the suspect test that bears on the row, counted from 1.
    bits = len(model.history or ()).bit_length()
    present, places = np.unique((sets << bits) + predictions.suspect_tests + 1, return_inverse=True)
    worded = []
    for rules, suspect in (divmod(each, 1 << bits) for each in present.tolist()):
        of_plant = [model.suspect_warning(suspect - 1), *model.warnings] if suspect else model.warnings
        texts = [text for bit, text in enumerate(sentences) if rules >> bit & 1]
        texts += [f"{warning['code']}: {_OF_THE_PLANT[warning['code']].format(**warning)}" for warning in of_plant]
        worded.append("; ".join(texts))
    codes = np.zeros(len(valid), np.intp)
    codes[valid] = np.array([number if text else 0 for number, text in enumerate(worded, 1)], np.intp)[places]
    return Coded(["", *worded], codes)


def _sentence(rule: Rule) -> str:
    spec, text = INPUT_NAMED.get(rule.field), rule.message
    label = spec.label if spec else rule.field.split("_")[0]
    unit = spec.unit if spec else {"m3": "kg/m³", "percent": "%"}.get(rule.field.rpartition("_")[2], "")
    span = f"{rule.min:g}–{rule.max:g}"
    text = text.replace(f"{rule.field} is outside {span}", f"{label} is outside {span} {unit}".rstrip())
    return f"{rule.code}: {text[0].upper()}{text[1:]}."
