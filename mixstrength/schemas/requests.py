"""The shape of each request, and its check by pydantic."""

from collections.abc import Mapping
from datetime import date, datetime
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, Required, cast, get_type_hints

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    SkipValidation,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
)
from typing_extensions import TypedDict

from mixstrength.concrete.cements import STRENGTH_CLASSES, cement_number
from mixstrength.concrete.fields import AGE, AIR, CEMENT_CLASS, CEMENT_TYPE, INPUTS, TEMPERATURE, WATER_BINDER, Input
from mixstrength.concrete.labels import BATCH, CAST_ON, MIX_CODE
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.specimens import POSSIBLE_STRENGTH_MPA
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.base import Number, closed
from mixstrength.schemas.limits import (
    MAX_BATCH_ROWS,
    MAX_ID_CHARACTERS,
    MAX_MIX_DESIGNS,
    MAX_PLAN_MIXES,
    MAX_PLANT_TESTS,
)
from mixstrength.schemas.misspellings import unknown_field
from mixstrength.schemas.options import PlantOptions, PredictOptions, SweepOptions
from mixstrength.schemas.plans import PlanOptions
from mixstrength.schemas.specifications import CheckOptions, DesignOptions

Analysis = Literal["calibrate", "plan", "sweep", "check", "design"]
Operation = Literal["predict", "batch", Analysis]
Shape = Operation | Literal["mix", "plant_test", "options"]
Request = dict[str, Any]

SWEEP_FIELDS = (*(addition.percent_field for addition in ADDITIONS), WATER_BINDER, AGE, TEMPERATURE, AIR)

_MOST_ERRORS = 100
_CODES = {
    "missing": "required",
    "finite_number": "not_a_number",
    "float_type": "not_a_number",
    "literal_error": "unknown_choice",
    "union_tag_invalid": "unknown_choice",
    "value_error": "invalid",
    "too_long": "too_many",
    "too_short": "too_few",
} | dict.fromkeys(("greater_than", "greater_than_equal", "less_than", "less_than_equal"), "out_of_bounds")
_ENDS = {"ge": "min", "gt": "min", "min_length": "min", "le": "max", "lt": "max", "max_length": "max"}


def is_label(value: object) -> bool:
    return len(value) <= MAX_ID_CHARACTERS if isinstance(value, str) else type(value) is int and abs(value) < 2**63


def _label(value: object) -> object:
    if is_label(value):
        return value
    raise ValueError(f"must be a whole number, or text of up to {MAX_ID_CHARACTERS} characters")


def _day(value: object) -> date:
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    try:
        return datetime.fromisoformat(cast(str, value)).date()
    except (TypeError, ValueError):
        raise ValueError("must be an ISO date, such as 2026-03-31") from None


_ID = Annotated[
    Any,
    PlainValidator(_label),
    WithJsonSchema({"type": ["string", "integer"], "description": "Your own label, returned unchanged."}),
]
_DAY = Annotated[Any, PlainValidator(_day), WithJsonSchema({"type": "string", "format": "date"})]
_CEMENT = Annotated[
    str,
    Field(strict=True, description="As it is sold; Portland by default.", examples=["CEM II/A-LL", "Type IL"]),
    AfterValidator(cement_number),
]


@cache
def request_type(shape: Shape) -> Any:
    """The request as a TypedDict, which pydantic checks several times faster than a model."""
    name = shape.title().replace("_", "") + ("" if shape in ("mix", "plant_test") else "Request")
    return closed(cast(Any, TypedDict)(name, _fields(shape), total=False))


def parse(shape: Shape, body: object) -> Request:
    """Check the names and types in `body`. Its lists of mixes, and the rules of concrete, are checked afterwards."""
    try:
        return _adapter(shape).validate_python(body)
    except ValidationError as error:
        details = error.errors(include_url=False)[:_MOST_ERRORS]
        raise InvalidInputError(_field_error(shape, detail) for detail in details) from None


def parse_field(shape: Shape, name: str, value: object) -> object:
    """One field's value, or its `FieldError`."""
    try:
        return _field_adapter(shape, name).validate_python(value)
    except ValidationError as error:
        return _field_error(shape, error.errors(include_url=False)[0]).within(name)


@cache
def _adapter(shape: Shape) -> TypeAdapter[Request]:
    return TypeAdapter(request_type(shape))


@cache
def _field_adapter(shape: Shape, name: str) -> TypeAdapter[object]:
    kind = _fields(shape)[name]
    return TypeAdapter(kind.__args__[0] if kind.__origin__ in (Required, NotRequired) else kind)


def _fields(shape: Shape) -> dict[str, Any]:
    of_mix = {spec.name: _number(spec) for spec in INPUTS} | {CEMENT_TYPE: _CEMENT, "id": _ID}
    of_mix |= dict.fromkeys((BATCH, MIX_CODE), _ID) | {CAST_ON: _DAY}
    if shape == "mix":
        return of_mix
    if shape == "plant_test":
        least, most = POSSIBLE_STRENGTH_MPA
        strength = Annotated[Number, Field(ge=least, le=most, description="The measured strength, MPa.")]
        return of_mix | {"strength_mpa": Required[strength]}

    mix = request_type("mix")
    tests = _rows(request_type("plant_test"), MAX_PLANT_TESTS, "The user's own results, which correct the prediction.")
    designs = _rows(mix, MAX_MIX_DESIGNS, "Mixes with their `mix_code`, which a test or a mix may then give alone.")
    # A bad row does not fail a batch, so its schema admits anything.
    any_rows = _rows(Any, MAX_BATCH_ROWS, "Mixes, as /predict takes.")
    own: dict[str, tuple[type, dict[str, Any]]] = {
        "predict": (PredictOptions, of_mix),
        "batch": (PredictOptions, {"mixes": Required[any_rows]}),
        "options": (PredictOptions, {}),
        "calibrate": (PlantOptions, {}),
        "plan": (PlanOptions, {"mixes": _rows(mix, MAX_PLAN_MIXES, "To choose among."), "reference_mix": mix}),
        "sweep": (SweepOptions, {"mix": Required[mix], "vary": Required[cast(Any, Literal)[SWEEP_FIELDS]]}),
        "check": (CheckOptions, {"mix": Required[mix]}),
        "design": (DesignOptions, {"reference_mix": Required[mix]}),
    }
    options, fields = own[shape]
    return fields | get_type_hints(options, include_extras=True) | {"plant_tests": tests, "mix_designs": designs}


def _rows(row: Any, most: int, description: str) -> Any:
    """A list that may be long. It is documented here, and read a column at a time by `schemas.records`."""
    rows = cast(Any, list)[row]
    return Annotated[rows, SkipValidation, Field(description=description, json_schema_extra={"maxItems": most})]


def _number(spec: Input) -> Any:
    # The limits are documented here and enforced with the rules that span fields, which word them better.
    schema: dict[str, Any] = {"minimum": spec.lowest, "maximum": spec.highest}
    description = f"{spec.label}, {spec.unit or 'as a fraction'}."
    if spec.name == CEMENT_CLASS:
        schema, description = {"enum": list(STRENGTH_CLASSES)}, "That of the cement as it is sold, if it is known."
    if spec.form:
        description += f" Only in the form with {spec.form}."
    if spec.default is not None:
        description += f" {spec.default:g} by default."
    number = Annotated[Number, Field(title=spec.label, description=description, json_schema_extra=schema)]
    return NotRequired[number]


def _field_error(shape: Shape, detail: Mapping[str, Any]) -> FieldError:
    path = [str(part)[:100] for part in detail["loc"] if part != "[key]"]
    field, code = ".".join(path), _CODES.get(detail["type"], "wrong_type")
    if detail["type"] == "extra_forbidden":
        code, message = unknown_field(path[-1], request_type(shape if len(path) == 1 else "mix").__annotations__)
        return FieldError(field=field, code=code, message=message)
    message = detail["msg"].replace("Input should be", "must be").replace("Field required", "is required")
    numbers = {_ENDS[name]: end for name, end in detail.get("ctx", {}).items() if name in _ENDS}
    if code == "out_of_bounds" and abs(detail["input"]) < 1e300:
        numbers["value"] = detail["input"]
    return FieldError(field=field, code=code, message=message.removeprefix("Value error, "), **numbers)
