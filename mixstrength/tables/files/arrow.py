"""Read and write Arrow IPC, as a file or as a stream.

Arrays are built and read through their buffers, since pyarrow's own conversions load pandas wherever it is installed.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.tables.files.grid import Cells, Coded, Limits, TableTooLargeError, Values, objects, refusal, texts_of

try:
    import pyarrow as pa
except ImportError:
    raise refusal('needs pyarrow for the Arrow format: run pip install ".[arrow]" in a clone, or use CSV') from None

_DAMAGE = (pa.ArrowException, OSError, OverflowError, ValueError, KeyError)
_LZ4_FRAME, _ZSTD_FRAME = 0x184D2204, 0xFD2FB528
_INLINE_BYTES = 12


def _declared_bytes(content: bytes) -> int:
    """What the compressed buffers unpack to, which pyarrow tells only by unpacking them.

    Each is aligned to eight bytes, and is its unpacked length followed by a frame. Lengths that no buffer could
    have are other data that happen to look like one.
    """
    words = np.frombuffer(content, "<u8", len(content) // 8)
    starts = words[1:].view("<u4")[::2]
    lengths = words[:-1][(starts == _LZ4_FRAME) | (starts == _ZSTD_FRAME)]
    return int(lengths[lengths < 2**44].sum(dtype=float))


def read_arrow(content: bytes, limits: Limits, *, stream: bool) -> tuple[list[str], list[Any]]:
    """The names and the columns, validated."""
    limits.check_unpacked(_declared_bytes(content))
    options = pa.ipc.IpcReadOptions(use_threads=False)
    try:
        reader = (pa.ipc.open_stream if stream else pa.ipc.open_file)(content, options=options)
        batches, rows, unpacked = [], 0, 0
        for batch in reader if stream else map(reader.get_batch, range(reader.num_record_batches)):
            rows, unpacked = rows + batch.num_rows, unpacked + batch.get_total_buffer_size()
            limits.check_rows(rows)
            limits.check_cells(rows, batch.num_columns)
            limits.check_unpacked(unpacked)
            batch.validate(full=True)
            batches.append(batch)
        table = pa.Table.from_batches(batches, reader.schema)
        return table.column_names, table.columns
    except TableTooLargeError:
        raise
    except _DAMAGE as error:
        raise refusal("is not a readable Arrow table") from error


def cells_of(column: Any) -> Cells:
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        parts = [_numbers(chunk) for chunk in column.chunks if len(chunk)]
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0), *parts])
    try:
        return objects("" if cell is None else cell for cell in column.to_pylist())
    except _DAMAGE as error:  # such as a date outside the calendar
        raise refusal("is not a readable Arrow table") from error


def _numbers(chunk: Any) -> Floats:
    validity, data = chunk.buffers()
    kind = "f" if pa.types.is_floating(chunk.type) else "i" if pa.types.is_signed_integer(chunk.type) else "u"
    end = chunk.offset + len(chunk)
    with np.errstate(invalid="ignore"):
        values = np.frombuffer(data, f"{kind}{chunk.type.byte_width}", end)[chunk.offset :].astype(float, copy=False)
    if not chunk.null_count:
        return values
    present = np.unpackbits(np.frombuffer(validity, np.uint8), count=end, bitorder="little")[chunk.offset :]
    return np.where(present, values, np.nan)


def write_arrow(headers: Sequence[str], columns: Sequence[Any], *, stream: bool = False) -> bytes:
    """A column is pyarrow's own, or `Values`, or `Cells`."""
    named: dict[str, Any] = {}
    for number, (header, column) in enumerate(zip(headers, columns, strict=True), 1):
        array = _array(column) if isinstance(column, np.ndarray | Coded) else column
        named[f"{header} (column {number})" if header in named else header] = array
    table = pa.Table.from_arrays(list(named.values()), names=list(named))
    options, pieces = pa.ipc.IpcWriteOptions(use_threads=False), _Pieces()
    with (pa.ipc.new_stream if stream else pa.ipc.new_file)(pieces, table.schema, options=options) as writer:
        writer.write_table(table)
    return b"".join(pieces)


class _Pieces(list[Any]):
    """A file that keeps the buffers that it is given, so that they are copied once and pyarrow's pool stays empty."""

    closed = False
    write = list.append


def _array(values: Values | Cells) -> Any:
    if isinstance(values, np.ndarray) and values.dtype == object:
        if set(map(type, values[values != ""].tolist())) <= {int, float}:
            values = np.where(values == "", np.nan, values).astype(float)
        else:
            values = Coded(["", *texts_of(values)], np.where(values == "", 0, np.arange(1, len(values) + 1)))
    if isinstance(values, np.ndarray):
        buffers = [_validity(~np.isnan(values)), pa.py_buffer(np.ascontiguousarray(values))]
        return pa.Array.from_buffers(pa.float64(), len(values), buffers)
    # Views, so that a text that many rows share is held once. Each is a length, then a short text or where one lies.
    encoded = [text.encode(errors="replace") for text in values.texts]
    sizes = np.fromiter(map(len, encoded), np.int32, len(encoded))
    views = np.empty((len(sizes), 4), "<i4")
    views[:, 0], views[:, 1:] = sizes, np.array(encoded, f"S{_INLINE_BYTES}").view("<i4").reshape(-1, 3)
    long = sizes > _INLINE_BYTES
    views[long, 2], views[long, 3] = 0, (np.cumsum(sizes) - sizes)[long]
    rows = views.view("V16").ravel().take(values.codes)
    buffers = [_validity(values.codes > 0), pa.py_buffer(rows.view(np.uint8)), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string_view(), len(values), buffers)


def _validity(present: Bools) -> Any:
    return None if present.all() else pa.py_buffer(np.packbits(present, bitorder="little"))
