"""The shape of each request, and its check by pydantic."""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import cached_property
from inspect import Parameter, signature
from typing import Annotated, Any, Required, cast, get_args, get_type_hints

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    SkipValidation,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
)
from pydantic_core import PydanticKnownError
from typing_extensions import TypedDict

from mixstrength.concrete.cements import STRENGTH_CLASSES, cement_named
from mixstrength.concrete.fields import CEMENT_CLASS, CEMENT_TYPE, INPUTS, Input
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
from mixstrength.schemas.options import PredictOptions

Request = dict[str, Any]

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


class Shape:
    """The fields that a request, or a mix in it, may have. pydantic's check of them is built on first use."""

    def __init__(self, name: str, fields: Mapping[str, Any]) -> None:
        self.name, self.fields = name, fields
        self._field_adapters: dict[str, TypeAdapter[object]] = {}

    @classmethod
    def of_function(cls, function: Callable[..., object]) -> "Shape":
        """An operation's request: its arguments after the model, and the TypedDict of its options."""
        _, *arguments, options = signature(function).parameters.values()
        fields = {each.name: _NESTED.get(each.name, each.annotation) for each in arguments}
        fields |= {each.name: Required[fields[each.name]] for each in arguments if each.default is Parameter.empty}
        return cls(f"{function.__name__.title()}Request", fields | _options(*get_args(options.annotation)))

    @cached_property
    def type(self) -> Any:
        """A TypedDict, which pydantic checks several times faster than a model."""
        return closed(cast(Any, TypedDict)(self.name, self.fields, total=False))

    def parse(self, body: object) -> Request:
        """Check the names and types in `body`. Its mixes are left as they are, for `Records`."""
        try:
            return self._adapter.validate_python(body)
        except ValidationError as error:
            raise InvalidInputError(map(self._error, error.errors(include_url=False)[:_MOST_ERRORS])) from None

    def parse_field(self, name: str, value: object) -> object:
        """One field's value, or its `FieldError`."""
        if name not in self._field_adapters:
            self._field_adapters[name] = TypeAdapter(self.fields[name])
        try:
            return self._field_adapters[name].validate_python(value)
        except ValidationError as error:
            return self._error(error.errors(include_url=False)[0]).within(name)

    @cached_property
    def _adapter(self) -> TypeAdapter[Request]:
        return TypeAdapter(self.type)

    def _error(self, detail: Mapping[str, Any]) -> FieldError:
        path = [str(part)[:100] for part in detail["loc"] if part != "[key]"]
        field, code = ".".join(path), _CODES.get(detail["type"], "wrong_type")
        if detail["type"] == "extra_forbidden":
            code, message = unknown_field(path[-1], (self if len(path) == 1 else MIX).fields)
            return FieldError(field=field, code=code, message=message)
        message = detail["msg"].replace("Input should be", "must be").replace("Field required", "is required")
        numbers = {_ENDS[name]: end for name, end in detail.get("ctx", {}).items() if name in _ENDS}
        if code == "out_of_bounds" and abs(detail["input"]) < 1e300:
            numbers["value"] = detail["input"]
        return FieldError(field=field, code=code, message=message.removeprefix("Value error, "), **numbers)


def is_label(value: object) -> bool:
    return len(value) <= MAX_ID_CHARACTERS if isinstance(value, str) else type(value) is int and abs(value) < 2**63


def _label(description: str) -> Any:
    def label(value: object) -> object:
        if is_label(value):
            return value
        raise ValueError(f"must be a whole number, or text of up to {MAX_ID_CHARACTERS} characters")

    schema = {"type": ["string", "integer"], "description": description}
    return Annotated[Any, PlainValidator(label), WithJsonSchema(schema)]


def _day(value: object) -> date:
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    try:
        return datetime.fromisoformat(cast(str, value)).date()
    except (TypeError, ValueError):
        raise ValueError("must be an ISO date, such as 2026-03-31") from None


def _mapping(mix: object) -> object:
    if isinstance(mix, Mapping):
        return mix
    raise PydanticKnownError("dict_type")


def _number(spec: Input) -> Any:
    # The limits are documented here and enforced with the rules that span fields, which word them better.
    schema: dict[str, Any] = {"minimum": spec.lowest, "maximum": spec.highest}
    description = f"{spec.label}, {spec.unit or 'as a fraction'}."
    if spec.name == CEMENT_CLASS:
        description = f"That of the cement as it is sold, if it is known: {', '.join(map(str, STRENGTH_CLASSES))}."
    if spec.form:
        description += f" Only in the form with {spec.form}."
    if spec.default is not None:
        description += f" {spec.default:g} by default."
    elif spec.required:
        description += " Required, unless the design of `mix_code` gives it."
    return Annotated[Number, Field(title=spec.label, description=description, json_schema_extra=schema)]


def _rows(row: Any, most: int, description: str) -> Any:
    """A list that is documented here, and read by `Records`."""
    rows = cast(Any, list)[row]
    return Annotated[rows, SkipValidation, Field(description=description, json_schema_extra={"maxItems": most})]


def _options(options: type) -> dict[str, Any]:
    return {name: _NESTED.get(name, kind) for name, kind in get_type_hints(options, include_extras=True).items()}


Day = Annotated[Any, PlainValidator(_day), WithJsonSchema({"type": "string", "format": "date"})]
_CEMENT = Field(strict=True, description="As it is sold; Portland by default.", examples=["CEM II/A-LL", "Type IL"])
_STRENGTH = Field(ge=POSSIBLE_STRENGTH_MPA[0], le=POSSIBLE_STRENGTH_MPA[1], description="Measured, MPa. Required.")

MIX = Shape(
    "Mix",
    {spec.name: _number(spec) for spec in INPUTS}
    | {
        CEMENT_TYPE: Annotated[str, _CEMENT, AfterValidator(cement_named)],
        "id": _label("Your own label, returned unchanged."),
        "batch": _label("The ticket. A mix that names a tested batch is forecast for that batch.") | None,
        "mix_code": _label("The design that it belongs to.") | None,
        "cast_on": Day | None,
    },
)
PLANT_TEST = Shape("PlantTest", {**MIX.fields, "strength_mpa": Annotated[Number, _STRENGTH]})
# The members that hold mixes, in any request.
_NESTED: dict[str, Any] = {
    **dict.fromkeys(("mix", "reference_mix"), Annotated[MIX.type, SkipValidation, AfterValidator(_mapping)]),
    "mixes": _rows(MIX.type, MAX_PLAN_MIXES, "To choose among."),
    "plant_tests": _rows(PLANT_TEST.type, MAX_PLANT_TESTS, "The user's own results, which correct the prediction."),
    "mix_designs": _rows(MIX.type, MAX_MIX_DESIGNS, "Mixes with their `mix_code`, which others may then give alone."),
}
OPTIONS = Shape("Options", _options(PredictOptions))
PREDICT = Shape("PredictRequest", {**MIX.fields, **OPTIONS.fields})
# A bad row does not fail a batch, so its schema admits anything.
_ANY_ROWS = _rows(Any, MAX_BATCH_ROWS, "Mixes, as /predict takes.")
BATCH = Shape("BatchRequest", {"mixes": Required[_ANY_ROWS], **OPTIONS.fields})
