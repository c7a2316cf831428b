"""Read pandas and polars DataFrames. Neither is a dependency, so a frame is known by its shape."""

import csv
import io
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from mixstrength.errors import InvalidInputError
from mixstrength.tables.files.grid import Cells, objects, texts_of


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and (hasattr(value, "iloc") or hasattr(value, "get_columns"))


def loaders_of(frame: Any) -> list[Callable[[], Cells]]:
    """For each column, what gives its cells."""
    if not is_frame(frame):
        message = f"must be a pandas or polars DataFrame, not a {type(frame).__name__}"
        raise InvalidInputError.at("frame", message, "wrong_type")
    if hasattr(frame, "iloc"):
        return [partial(_pandas_cells, column) for _, column in frame.items()]
    return [partial(_polars_cells, column) for column in frame.get_columns()]


def headers_of(frame: Any) -> list[str]:
    return [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]


def _pandas_cells(column: Any) -> Cells:
    if column.dtype.kind in "iuf":
        return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    return objects(
        "" if missing else _cell(cell) for cell, missing in zip(column.tolist(), column.isna().tolist(), strict=True)
    )


def _polars_cells(column: Any) -> Cells:
    if column.dtype.is_numeric():
        return np.asarray(column.cast(float).to_numpy())
    return objects("" if cell is None else _cell(cell) for cell in column.to_list())


def _cell(value: object) -> object:
    return str(value) if isinstance(value, np.ndarray | np.generic) else value


def to_bytes(frame: Any) -> bytes:
    """A frame as a file to send: Arrow, or without pyarrow, CSV."""
    columns = [load() for load in loaders_of(frame)]
    if find_spec("pyarrow"):
        from mixstrength.tables.files.arrow import write_arrow

        return write_arrow(headers_of(frame), columns)
    rows = [headers_of(frame), *zip(*map(texts_of, columns), strict=True)]
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")
