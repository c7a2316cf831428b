"""The Open Inference Protocol's messages: tensors, in JSON or in binary, to columns of mixes and back."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal, get_args

import numpy as np
import orjson
import simdjson
from numpy.typing import NDArray
from pydantic import BaseModel, Field, SkipValidation, ValidationError

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.fields import CEMENT_CLASS, CEMENT_TYPE, FIELDS
from mixstrength.concrete.labels import LABEL_FIELDS
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.limits import MAX_BATCH_ROWS
from mixstrength.schemas.misspellings import unknown_field
from mixstrength.schemas.records import Records

from .json_text import parse_json, refuse_clutter, refuse_swarm

Column = NDArray[Any] | list[Any]  # numbers, or cells of any kind
Datatype = Literal[
    "FP64", "FP32", "FP16", "INT64", "INT32", "INT16", "INT8", "UINT64", "UINT32", "UINT16", "UINT8", "BOOL", "BYTES"
]
Output = Literal["strength_mpa", "lower_mpa", "upper_mpa", "in_range"]

JSON_LENGTH = "Inference-Header-Content-Length"  # the header that says where a body's binary tensors begin
_TEXTS = (CEMENT_TYPE, *LABEL_FIELDS, "id")
INPUTS: Mapping[str, Datatype] = {name: "BYTES" if name in _TEXTS else "FP64" for name in (*FIELDS, *_TEXTS)}
OUTPUTS: Mapping[Output, Datatype] = {name: "BOOL" if name == "in_range" else "FP64" for name in get_args(Output)}

_DTYPES = {name: np.dtype(name.lower().replace("fp", "float")) for name in get_args(Datatype) if name != "BYTES"}
_MOST_MEMBERS = 10
_TEXT_LENGTH = struct.Struct("<I")


class _Message(BaseModel, extra="forbid", strict=True, defer_build=True):
    parameters: dict[str, Any] | None = None

    def parameter(self, name: str, default: object = None) -> Any:
        return (self.parameters or {}).get(name, default)


class Tensor(_Message):
    """One value for each mix. In binary it has no `data`, and its `parameters` give its `binary_data_size`."""

    name: str = Field(max_length=100)
    shape: list[Annotated[int, Field(ge=0, le=MAX_BATCH_ROWS)]] = Field(min_length=1, max_length=2)
    datatype: Datatype
    data: SkipValidation[list[Any] | None] = None


class RequestedOutput(_Message):
    name: Output


class InferenceRequest(_Message):
    """An input for each field of a mix, under that field's name. `parameters` are the options of a batch."""

    id: str | None = Field(default=None, max_length=200)
    inputs: list[Tensor] = Field(min_length=1, max_length=len(INPUTS))
    outputs: list[RequestedOutput] | None = Field(default=None, max_length=len(OUTPUTS))


class InferenceResponse(_Message):
    model_name: str
    model_version: str
    id: str | None = None
    outputs: list[Tensor]


def read_request(body: bytes, json_length: str | None) -> tuple[InferenceRequest, UncheckedMixes]:
    """`json_length` is the value of the `JSON_LENGTH` header."""
    if json_length is not None and not (json_length.isdecimal() and int(json_length[:20]) <= len(body)):
        raise InvalidInputError.at(JSON_LENGTH, f"must be the length of the body's JSON, at most {len(body)}")
    text = body if json_length is None else body[: int(json_length[:20])]
    request = _parsed(text)
    return request, _mixes(dict(_columns(request.inputs, memoryview(body)[len(text) :])))


def write_response(
    request: InferenceRequest, columns: Mapping[Output, NDArray[Any]], members: Mapping[str, object]
) -> tuple[bytes, list[bytes]]:
    """The JSON of an `InferenceResponse` with these `members`, and the binary tensors that follow it."""
    tensors, binaries, all_binary = [], [], request.parameter("binary_data_output")
    for output in request.outputs or (RequestedOutput(name=name) for name in OUTPUTS):
        column = np.ascontiguousarray(columns[output.name])
        tensor: dict[str, object] = {"name": output.name, "shape": column.shape, "datatype": OUTPUTS[output.name]}
        if output.parameter("binary_data", all_binary) is True:
            binaries.append(column.astype(column.dtype.newbyteorder("<"), copy=False).tobytes())
            tensors.append(tensor | {"parameters": {"binary_data_size": column.nbytes}})
        else:
            tensors.append(tensor | {"data": column})
    label = {} if request.id is None else {"id": request.id}
    return orjson.dumps({**members, **label, "outputs": tensors}, option=orjson.OPT_SERIALIZE_NUMPY), binaries


def _parsed(text: bytes) -> InferenceRequest:
    """simdjson reads numbers straight into arrays. What it cannot take goes to `parse_json`, which says why."""
    refuse_swarm(text)
    try:
        message: object = _members(simdjson.Parser().parse(text))
    except (ValueError, RuntimeError):
        message = parse_json(text)
    refuse_clutter(message)
    try:
        return InferenceRequest.model_validate(message)
    except ValidationError as error:
        faults = ((".".join(map(str, each["loc"]))[:100], each["msg"]) for each in error.errors())
        raise InvalidInputError(FieldError(field=field, message=message) for field, message in faults) from None


def _members(part: object) -> dict[str, object]:
    """Of the request, or of one of its inputs."""
    if not isinstance(part, simdjson.Object) or len(part) > _MOST_MEMBERS or len(set(part)) < len(part):
        raise ValueError
    return {name: _value(name, part) for name in part}


def _value(name: str, part: simdjson.Object) -> object:
    value = part[name]
    if isinstance(value, simdjson.Array):
        if name == "inputs" and len(value) <= len(INPUTS):
            return [_members(tensor) for tensor in value]
        if name == "data" and part.get("name") not in _TEXTS:
            with suppress(TypeError):  # a cell is not a number
                return np.frombuffer(value.as_buffer(of_type="d"))
    return parse_json(value.mini, name) if isinstance(value, simdjson.Array | simdjson.Object) else value


def _columns(tensors: Sequence[Tensor], binary: memoryview) -> Iterator[tuple[str, Column]]:
    rows, names = tensors[0].shape[0], [tensor.name for tensor in tensors]
    for tensor in tensors:
        name, size = tensor.name, tensor.parameter("binary_data_size")
        if name not in INPUTS:
            code, message = unknown_field(name, INPUTS)
            raise InvalidInputError.at(name, message, code)
        if names.count(name) > 1:
            raise InvalidInputError.at(name, "is given twice", "given_twice")
        if tensor.shape not in ([rows], [rows, 1]):
            message = f"has the shape {tensor.shape}, but each input needs one value for each of the {rows} rows"
            raise InvalidInputError.at(name, message, "wrong_shape")
        if size is None and isinstance(tensor.data, list | np.ndarray):
            column = _flat(tensor.data) if len(tensor.shape) == 2 else tensor.data
        elif tensor.data is None and type(size) is int and 0 <= size <= len(binary):
            column, binary = _from_binary(tensor, binary[:size]), binary[size:]
        else:
            message = "needs either a list of data, or a binary_data_size that the rest of the body can fill"
            raise InvalidInputError.at(name, message, "required")
        if len(column) != rows:
            raise InvalidInputError.at(name, f"does not hold the {rows} values that its shape says", "wrong_shape")
        yield name, column
    if binary:
        raise InvalidInputError.at("", f"the body has {len(binary)} bytes more than its inputs take", "wrong_shape")


def _flat(cells: Column) -> Column:
    if isinstance(cells, list):
        return [cell[0] if type(cell) is list and len(cell) == 1 else cell for cell in cells]
    return cells


def _from_binary(tensor: Tensor, content: memoryview) -> Column:
    try:
        if tensor.datatype == "BYTES":
            return list(_texts(content, most=tensor.shape[0] + 1))
        return np.frombuffer(content, _DTYPES[tensor.datatype].newbyteorder("<"))
    except (ValueError, struct.error):
        kind = "texts in UTF-8, each after its length" if tensor.datatype == "BYTES" else f"{tensor.datatype} values"
        raise InvalidInputError.at(tensor.name, f"its binary data are not whole {kind}", "wrong_shape") from None


def _texts(content: memoryview, most: int) -> Iterator[str]:
    end = 0
    for _ in range(most):
        if end == len(content):
            return
        start = end + _TEXT_LENGTH.size
        end = start + _TEXT_LENGTH.unpack_from(content, end)[0]
        if end > len(content):
            raise ValueError
        yield str(content[start:end], "utf-8")


def _mixes(columns: Mapping[str, Column]) -> UncheckedMixes:
    """Columns of plain numbers are copied in. All others are read as rows of JSON are, which words their faults."""
    # A cement's name may hold its class, so those two are read together.
    by_row = (*_TEXTS, CEMENT_CLASS) if CEMENT_TYPE in columns else _TEXTS
    rows = len(next(iter(columns.values())))
    if others := {name: column for name, column in columns.items() if name in by_row or not _is_finite(column)}:
        mixes = Records(_records(others, rows), "mix").unchecked()
    else:
        mixes = UncheckedMixes(np.full((len(FIELDS), rows), np.nan))
    for name in columns.keys() - others.keys():
        mixes.values[FIELDS.index(name)] = columns[name]
    return mixes


def _records(columns: Mapping[str, Column], rows: int) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [{} for _ in range(rows)]
    for name, column in columns.items():
        checkpoint()
        for record, cell in zip(records, column if isinstance(column, list) else column.tolist(), strict=True):
            if cell != "" or name not in _TEXTS:  # a tensor has no other way to leave a text out
                record[name] = cell
    return records


def _is_finite(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype != bool and bool(np.isfinite(column).all())
