"""What was read from a temperature logger's file."""

from datetime import datetime
from typing import Any

from pydantic import Field

from mixstrength.schemas.base import Result


class LoggerTable(Result):
    """What was read from a temperature logger's file."""

    log: list[dict[str, float]] = Field(
        description="As `/maturity` takes it: the `hours` from casting, and the coldest sensor's `temperature_c`."
    )
    sensors: list[str] = Field(description="Those that were taken to be in the concrete.")
    cast_at: datetime | None = Field(description="On the logger's clock. Null for a log without dates.")
    notes: list[str] = Field(description="Which columns were read as what. Any that begin `Warning:` come first.")
    columns: list[dict[str, Any]] = Field(
        description="As in a question. To change a reading, give its `key` in `column`."
    )
    fields: list[dict[str, str]] = Field(description="Each `value` that a column may be given as, with its `label`.")
