"""What became of a plant's table."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import FieldError
from mixstrength.schemas.base import Result


class LeftOut(Result):
    line: int | None = Field(description="Null for a whole sheet.")
    sheet: str | None
    column: str | None = Field(description="Null for a whole row.")
    value: str
    reason: str
    may_be_result: bool = Field(description="Whether a real strength may have been lost with it.")


class LeftOutOfTable(LeftOut):
    test: dict[str, Any] | None = Field(default=None, description="For an unreadable result, all else of its test.")


class PlantTable(Result):
    """What was read from a table of tests, or of mix designs."""

    plant_tests: list[dict[str, Any]] = Field(description="As any request takes them, with any `id` and labels.")
    specimen: Specimen | None = Field(description="Null where the table does not say.")
    labels: list[str] = Field(description="For each test, its id or else its line.")
    lines: list[int]
    sheets: list[str | None]
    notes: list[str] = Field(description="Which columns were read as what. Any that begin `Warning:` come first.")
    mix_designs: list[dict[str, Any]] = Field(default=[], description="As any request takes them.")
    specifications: dict[str, dict[str, Any]] = Field(default={}, description="By mix code, as `/monitor` takes them.")
    specification: dict[str, Any] | None = Field(default=None, description="Of the tests that have no code.")
    columns: list[dict[str, Any]] = Field(default=[], description="How each was read, as a question gives them.")
    fields: list[dict[str, str]] = Field(default=[], description="Each answer's `value` and `label`.")
    left_out: list[LeftOutOfTable] = Field(description="The first 1,000 cells, rows and sheets that were not used.")
    left_out_count: int


class NamedPlant(Result):
    name: str = Field(description="What a request gives as `plant`.")
    state: Literal["ready", "bad"]
    errors: list[FieldError] = Field(default=[], description="Why it is bad.")
    modified: datetime | None = None
    tests: int = 0
    specimen: Specimen | None = Field(default=None, description="Null where the table does not say: a request must.")
    notes: list[str] = Field(default=[], description="Which columns were read as what.")
    left_out: list[LeftOut] = Field(default=[], description="The first 100 cells, rows and sheets that were not used.")
    left_out_count: int = 0


class NamedPlants(Result):
    plants: list[NamedPlant]
