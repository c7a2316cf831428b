"""What a server is told, and the models that follow from it."""

import os
from pathlib import Path

from pydantic import BaseModel, PositiveInt

from mixstrength.errors import ModelFileError
from mixstrength.model import Model, load
from mixstrength.schemas.options import Recipe
from mixstrength.strength.families import FAMILIES


class Settings(BaseModel, frozen=True):
    """Each field is read from `MIXSTRENGTH_<FIELD>`, which is how `serve` reaches its workers too."""

    recipe: Recipe | None = None
    models: Path | None = None
    max_batches: PositiveInt = 8

    @classmethod
    def from_environment(cls) -> "Settings":
        given = {name: os.environ.get(f"MIXSTRENGTH_{name.upper()}") for name in cls.model_fields}
        return cls.model_validate({name: value for name, value in given.items() if value})

    def load_models(self) -> dict[str, Model]:
        """The shipped models, or those in the user's folder. A family that the folder lacks is left out."""
        folder = self.models
        families = [name for name in FAMILIES if folder is None or os.path.lexists(folder / name)]
        if folder and not families:
            expected = " or ".join(str(folder / name / "model.json") for name in FAMILIES)
            raise ModelFileError(f"{folder} holds no model: expected {expected}, as `mixstrength-train fit` writes")
        return {name: load(name, recipe=self.recipe, models=folder) for name in families}
