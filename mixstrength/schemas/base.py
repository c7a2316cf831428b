"""What every request and every answer is built from."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, with_config

Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Megapascals = Annotated[Number, Field(ge=1, le=200)]

# A misspelt option must not fall back to its default.
closed = with_config(ConfigDict(extra="forbid"))


class Result(BaseModel, defer_build=True):
    """A part of an answer. Its schema is built on first use, which keeps the commands quick to start."""
