"""Everything that `mixstrength` raises on purpose."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, Field

OTHER_VERSION = "other_version"  # the code of a `model_version` that is not the model's, which HTTP answers with 409


def optional(description: str | None = None) -> Any:
    """A member of an answer that is left out, not null, where it does not apply."""
    return Field(default=None, exclude_if=lambda value: value is None, description=description)


class FieldError(BaseModel, frozen=True, defer_build=True):
    """What is wrong with one input. `field` is a dotted path, such as `plant_tests.2.age_days`."""

    field: str
    message: str
    code: str = Field(default="invalid", description="The kind of fault. More codes may be added.")
    value: float | None = optional("What was given or worked out, in the field's unit.")
    min: float | None = optional()
    max: float | None = optional()

    def within(self, path: str) -> "FieldError":
        """The same error, seen from the request that holds the mix at `path`."""
        return self.model_copy(update={"field": ".".join(part for part in (path, self.field) if part)})

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class MixstrengthError(Exception):
    """The root of the library's exceptions."""


class InvalidInputError(MixstrengthError, ValueError):
    """The input is impossible or ambiguous. `errors` names each cause, and `details` may hold a question to answer."""

    def __init__(self, errors: Iterable[FieldError], details: Mapping[str, Any] | None = None) -> None:
        self.errors, self.details = list(errors), dict(details or {})
        super().__init__(self.errors, self.details)

    @classmethod
    def at(cls, field: str, message: str, code: str = "invalid", **numbers: float) -> "InvalidInputError":
        """One cause. `numbers` are its `value`, `min` and `max`."""
        return cls([FieldError(field=field, message=message, code=code, **numbers)])

    def __str__(self) -> str:
        shown = "; ".join(map(str, self.errors[:5]))
        return shown if len(self.errors) <= 5 else f"{shown}; and {len(self.errors) - 5} more"


class ModelFileError(MixstrengthError):
    """A model is missing, damaged or written by a newer release. The message names the file."""


class ServiceError(MixstrengthError):
    """The service did not give an answer. `status_code` and `request_id` are those of its refusal, if any."""

    def __init__(
        self, message: str, *, status_code: int | None = None, request_id: str | None = None, retry_after_s: int = 0
    ) -> None:
        super().__init__(message)
        self.status_code, self.request_id, self.retry_after_s = status_code, request_id, retry_after_s


class ServiceUnavailableError(ServiceError):
    """The service could not be reached, or was still busy after every retry."""


class ServiceTimeoutError(ServiceError):
    """The service took the request and did not answer in time."""
