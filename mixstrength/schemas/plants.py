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


class PlantTable(Result):
    """What was read from a table of tests."""

    plant_tests: list[dict[str, Any]] = Field(description="As any request takes them, with any `id` and `cast_on`.")
    specimen: Specimen | None = Field(description="Null where the table does not say.")
    labels: list[str] = Field(description="For each test, its id or else its line.")
    lines: list[int]
    sheets: list[str | None]
    notes: list[str] = Field(description="Which columns were read as what. Any that begin `Warning:` come first.")
    left_out: list[LeftOut] = Field(description="The first 1,000 cells, rows and sheets that were not used.")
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
