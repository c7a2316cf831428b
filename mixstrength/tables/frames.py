"""Predict for a pandas or polars DataFrame."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import polars as pl

from mixstrength.errors import InvalidInputError
from mixstrength.operations.context import Context
from mixstrength.strength.families import Family
from mixstrength.tables.measured import plant_tests_in
from mixstrength.tables.predict import RESULT_COLUMNS, kept_columns, predict_sheet
from mixstrength.tables.sheet import Sheet, typed_sheet

Frame = TypeVar("Frame")


def predict_frame(
    context_of: Callable[[object], Context], family: Family, frame: Frame, options: Mapping[str, Any]
) -> Frame:
    """A copy of `frame` with `RESULT_COLUMNS` added. The options' `plant_tests` may be a frame too."""
    request = dict(options)
    if is_frame(options.get("plant_tests")):
        plant = plant_tests_in(family, frame_sheet(options["plant_tests"]))
        request |= {"plant_tests": plant.tests, "specimen": plant.specimen_given(options.get("specimen"))}
    sheet = frame_sheet(frame)
    predicted = predict_sheet(sheet, context_of(request))
    return with_results(frame, predicted.results, predicted.notes)


def with_results(frame: Frame, results: Sequence[pl.Series], notes: Sequence[str]) -> Frame:
    """A copy of `frame` with `results` as its `RESULT_COLUMNS`."""
    named = dict(zip(RESULT_COLUMNS, results, strict=True))
    kept = kept_columns(tuple(map(str, cast(Any, frame).columns)))
    if isinstance(frame, pl.DataFrame):
        return cast(Frame, pl.DataFrame({header: frame.to_series(number) for number, header in kept.items()} | named))
    renamed = {str(cast(Any, frame).columns[number]): header for number, header in kept.items()}
    copy = cast(Any, frame).iloc[:, list(kept)].rename(columns=renamed)
    copy = copy.assign(**{name: column.to_numpy(writable=True) for name, column in named.items()})
    copy.attrs["notes"] = notes
    return cast(Frame, copy)


def is_frame(value: object) -> bool:
    # pandas is not a dependency, so its frames are known by their shape.
    return isinstance(value, pl.DataFrame) or (hasattr(value, "iloc") and hasattr(value, "columns"))


def frame_sheet(frame: Any) -> Sheet:
    if not is_frame(frame):
        raise InvalidInputError.at("frame", f"must be a pandas or polars DataFrame, not a {type(frame).__name__}")
    if isinstance(frame, pl.DataFrame):
        return typed_sheet(frame.columns, frame.get_columns())
    return typed_sheet([str(name) for name in frame.columns], [_series(column) for _, column in frame.items()])


def _series(column: Any) -> pl.Series:
    """polars' own conversion refuses a column of mixed numbers and text."""
    if column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(dtype=float, na_value=float("nan")), nan_to_null=True)
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pl.Series([None if missing else str(cell) for cell, missing in cells], dtype=pl.String)
