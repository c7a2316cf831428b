"""Give a pandas or polars DataFrame back with result columns added."""

import csv
import io
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np

from mixstrength.tables.answered.file import ADDED_COLUMNS, Added, kept_columns
from mixstrength.tables.files.frames import headers_of
from mixstrength.tables.files.grid import NO_LIMITS, Cells, Coded, Values, objects

Frame = TypeVar("Frame")


def with_results(frame: Frame, added: Added, notes: Sequence[str]) -> Frame:
    """A copy of `frame` with these columns."""
    table: Any = frame
    headers = headers_of(table)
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
