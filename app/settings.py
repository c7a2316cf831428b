"""What a server is told, and the models that follow from it."""

import os
import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    DirectoryPath,
    Field,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from mixstrength.errors import InvalidInputError, ModelFileError
from mixstrength.model import Model, load
from mixstrength.schemas.options import Recipe
from mixstrength.strength.families import FAMILIES

_Listed = BeforeValidator(
    lambda given: re.split(r"\s*,[\s,]*", given.strip(" ,\r\n")) if isinstance(given, str) else given
)


class Settings(BaseModel, frozen=True, hide_input_in_errors=True):
    """Each field is read from `MIXSTRENGTH_<FIELD>`, which is how `serve` reaches its workers too."""

    host: str = "127.0.0.1"
    recipe: Recipe | None = None
    models: Path | None = None
    plants: DirectoryPath | None = None
    api_keys: Annotated[list[SecretStr], _Listed] = []
    allow_origin: Annotated[list[str], _Listed] = []
    root_path: str = ""
    max_batches: PositiveInt = 8
    stall_timeout_s: Annotated[float, Field(gt=0, le=3600)] = 30

    @classmethod
    def from_environment(cls) -> "Settings":
        given = {name: os.environ.get(f"MIXSTRENGTH_{name.upper()}") for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as error:
            first = error.errors()[0]
            variable = f"MIXSTRENGTH_{str(first['loc'][0]).upper()}" if first["loc"] else ""
            raise InvalidInputError.at(variable, first["msg"].removeprefix("Value error, ")) from None

    @field_validator("api_keys")
    @classmethod
    def _keys(cls, keys: list[SecretStr]) -> list[SecretStr]:
        if not all(re.fullmatch("[!-~]+", key.get_secret_value()) for key in keys):
            raise ValueError("must be keys with commas between them, each of ASCII characters without spaces")
        return keys

    @field_validator("allow_origin")
    @classmethod
    def _origins(cls, given: list[str]) -> list[str]:
        """As browsers write them."""
        origins = [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", each.lower().rstrip("/")) for each in given]
        if not all(re.fullmatch(r"\*|[a-z][a-z\d+.-]*://[^\s/?#*@]+", origin) for origin in origins):
            raise ValueError("must be a scheme and a host with no path, such as https://lab.example.com")
        return origins

    @field_validator("root_path")
    @classmethod
    def _prefix(cls, path: str) -> str:
        if not re.fullmatch(r"(/[\w~-][\w.~-]*)*/?", path, re.ASCII):
            raise ValueError("must be a path such as /strength")
        return path.rstrip("/")

    @model_validator(mode="after")
    def _plants_are_not_for_every_site(self) -> Self:
        if self.has_open_plants and "*" in self.allow_origin:
            raise ValueError("--allow-origin '*' would let any web site read the plants: set MIXSTRENGTH_API_KEYS")
        return self

    @property
    def has_open_plants(self) -> bool:
        return bool(self.plants and not self.api_keys)

    def load_models(self) -> dict[str, Model]:
        """The shipped models, or those in the user's folder. A family that the folder lacks is left out."""
        folder = self.models
        families = [name for name in FAMILIES if folder is None or os.path.lexists(folder / name)]
        if folder and not families:
            expected = " or ".join(str(folder / name / "model.json") for name in FAMILIES)
            raise ModelFileError(f"{folder} holds no model: expected {expected}, as `mixstrength-train fit` writes")
        return {name: load(name, recipe=self.recipe, models=folder, plants=self.plants) for name in families}
