"""pandas and polars DataFrames. Neither is a dependency, so a frame is known by its shape."""

import csv
import io
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np

from mixstrength.errors import InvalidInputError
from mixstrength.tables.answered.file import ADDED_COLUMNS, Added, kept_columns
from mixstrength.tables.files.grid import NO_LIMITS, Cells, Coded, Values, objects, texts_of
from mixstrength.tables.structure.source import Source, typed_source
from mixstrength.tables.words.given_columns import Answers

Frame = TypeVar("Frame")


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and (hasattr(value, "iloc") or hasattr(value, "get_columns"))


def frame_source(frame: Any, columns: Mapping[str, str] | None) -> Source:
    if not is_frame(frame):
        raise InvalidInputError.at(
            "frame", f"must be a pandas or polars DataFrame, not a {type(frame).__name__}", "wrong_type"
        )
    if hasattr(frame, "iloc"):
        loaders = [partial(_pandas_cells, column) for _, column in frame.items()]
    else:
        loaders = [partial(_polars_cells, column) for column in frame.get_columns()]
    return typed_source(_headers(frame), loaders, len(frame), Answers(columns))


def _headers(frame: Any) -> list[str]:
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


def with_results(frame: Frame, added: Added, notes: Sequence[str]) -> Frame:
    """A copy of `frame` with these columns."""
    table: Any = frame
    headers = _headers(table)
    kept = kept_columns(headers)
    if hasattr(table, "iloc"):
        renamed = {table.columns[at]: header for at, header in kept.items() if header != headers[at]}
        copy = (
            table.iloc[:, list(kept)]
            .rename(columns=renamed)
            .assign(**{name: _for_pandas(each) for name, each in added.items()})
        )
        copy.attrs["notes"] = notes
    else:
        polars = sys.modules["polars"]
        copy = polars.DataFrame(
            {header: table.to_series(at) for at, header in kept.items()}
            | {name: _for_polars(polars, each) for name, each in added.items()}
        )
    result: Frame = copy
    return result


def _for_pandas(values: Values) -> Cells:
    return objects([None, *values.texts[1:]])[values.codes] if isinstance(values, Coded) else np.array(values)


def _for_polars(polars: Any, values: Values) -> Any:
    if isinstance(values, Coded):
        return polars.Series([None, *values.texts[1:]], dtype=polars.String).gather(values.codes)
    return polars.Series(values, nan_to_null=True)


def to_bytes(frame: Any) -> bytes:
    """A frame as a file to send: Arrow, or without pyarrow, CSV."""
    columns = frame_source(frame, None).tables[0].columns
    if find_spec("pyarrow"):
        from mixstrength.tables.files.arrow import write_arrow

        return write_arrow([column.header for column in columns], [column.cells for column in columns])
    rows = zip(*([column.header, *texts_of(column.cells)] for column in columns), strict=True)
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def with_answer(frame: Frame, content: bytes, notes: Sequence[str]) -> Frame:
    """A copy of `frame` with the results in `content`, which is the service's answer to `to_bytes(frame)`."""
    if find_spec("pyarrow"):
        from mixstrength.tables.files.arrow import cells_of, read_arrow

        names, arrays = read_arrow(content, NO_LIMITS, stream=False)
        columns = {name: cells_of(array) for name, array in zip(names, arrays, strict=True) if name in ADDED_COLUMNS}
    else:
        names, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        columns = {
            name: objects(row[at] if at < len(row) else "" for row in rows)
            for at, name in enumerate(names)
            if name in ADDED_COLUMNS
        }
        # In a file, a row that is empty or sums up the others is passed over.
        columns["error"][(columns["error"] == "") & (columns[ADDED_COLUMNS[0]] == "")] = "holds no mix"
    added: dict[str, Values] = {}
    for name, cells in columns.items():
        if name in ("warnings", "error"):
            added[name] = Coded(["", *cells.tolist()], np.where(cells == "", 0, np.arange(1, len(cells) + 1)))
        else:
            added[name] = np.where(cells == "", np.nan, cells).astype(float) if cells.dtype == object else cells
    return with_results(frame, added, notes)
