"""The shape of each request, per family, and its check by pydantic."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, Required, cast, get_type_hints

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from mixstrength.concrete.families import AGE, TEMPERATURE, WATER_BINDER, Family, Input, Specimen
from mixstrength.concrete.validation import POSSIBLE_STRENGTH_MPA
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.schemas.limits import MAX_BATCH_ROWS, MAX_PLANT_TESTS
from mixstrength.schemas.options import CheckOptions, DesignOptions, Number, PlantOptions, SweepOptions, closed

Operation = Literal["predict", "batch", "calibrate", "sweep", "check", "design"]
Shape = Operation | Literal["mix", "plant_test"]
Request = dict[str, Any]

_MOST_ERRORS = 100


def sweep_fields(family: Family) -> tuple[str, ...]:
    """The inputs that a sweep may vary."""
    return tuple(name for name in (family.replacement_field, WATER_BINDER, AGE, TEMPERATURE) if name in family.fields)


@cache
def request_type(family: Family, shape: Shape) -> Any:
    """The request as a TypedDict, which pydantic checks several times faster than a model."""
    name = f"{family.name}_{shape}".title().replace("_", "")
    fields = _fields(family, shape)
    return closed(
        cast(Any, TypedDict)(name if shape in ("mix", "plant_test") else f"{name}Request", fields, total=False)
    )


def parse(family: Family, shape: Shape, body: object) -> Request:
    """Check the names and types in `body`. Its mixes' numbers are left to `mixstrength.concrete.validation`."""
    try:
        request = _adapter(family, shape).validate_python(body)
    except ValidationError as error:
        details = error.errors(include_url=False, include_input=False, include_context=False)[:_MOST_ERRORS]
        raise InvalidInputError(_field_error(family, shape, detail) for detail in details) from None
    if "plant_tests" in request and "specimen" not in request:
        raise InvalidInputError.at(
            "specimen", "is required with plant_tests: say whether they are of a 'cylinder' or a 'cube'"
        )
    return request


@cache
def _adapter(family: Family, shape: Shape) -> TypeAdapter[Request]:
    return TypeAdapter(request_type(family, shape))


def _fields(family: Family, shape: Shape) -> dict[str, Any]:
    numbers = {spec.name: _number(spec) for spec in family.inputs}
    if shape == "mix":
        return numbers
    if shape == "plant_test":
        least, most = POSSIBLE_STRENGTH_MPA
        strength = Annotated[Number, Field(ge=least, le=most, description="The measured strength, MPa.")]
        return numbers | {"strength_mpa": Required[strength]}

    mix = Required[request_type(family, "mix")]
    test_list = cast(Any, list)[request_type(family, "plant_test")]
    tests = Field(max_length=MAX_PLANT_TESTS, description="The user's own results, which correct the prediction.")
    # A batch's rows are checked one by one, so that a bad row cannot fail the others.
    rows = Annotated[list[Any], Field(max_length=MAX_BATCH_ROWS, strict=True, description="Mixes, as /predict takes.")]
    own: dict[str, tuple[type, dict[str, Any]]] = {
        "predict": (PlantOptions, numbers),
        "batch": (PlantOptions, {"mixes": Required[rows]}),
        "calibrate": (PlantOptions, {}),
        "sweep": (SweepOptions, {"mix": mix, "vary": Required[cast(Any, Literal)[sweep_fields(family)]]}),
        "check": (CheckOptions, {"mix": mix}),
        "design": (DesignOptions, {"reference_mix": mix}),
    }
    options, fields = own[shape]
    fields |= get_type_hints(options, include_extras=True) | {"plant_tests": Annotated[test_list, tests]}
    if shape == "calibrate":
        fields["specimen"] = Required[Specimen]
        fields["plant_tests"] = Required[Annotated[test_list, tests, Field(min_length=1)]]
    return fields


def _number(spec: Input) -> Any:
    # The limits are documented here and enforced with the rules that span fields, which word them better.
    schema: dict[str, Any] = {"minimum": spec.lowest, "maximum": spec.highest}
    description = f"{spec.label}, {spec.unit}." if spec.unit else f"{spec.label}, as a fraction."
    if spec.form:
        description += f" Only in the form with {spec.form}."
    if spec.default is not None:
        description += f" {spec.default:g} by default."
    number = Annotated[Number, Field(title=spec.label, description=description, json_schema_extra=schema)]
    return Required[number] if spec.form is None and spec.default is None else NotRequired[number]


def _field_error(family: Family, shape: Shape, detail: Mapping[str, Any]) -> FieldError:
    path = [str(part) for part in detail["loc"]]
    message = detail["msg"].replace("Input should be", "must be").replace("Field required", "is required")
    if detail["type"] == "extra_forbidden":
        known = {*family.fields, *request_type(family, shape).__annotations__} - {path[-1]}
        typed = path[-1][:100].lower()
        close = sorted(name for name in known if typed and typed in name) or get_close_matches(typed, known, n=1)
        message = "is not a known field" + (f": did you mean {close[0]}?" if close else "")
    return FieldError(field=".".join(path), message=message)
