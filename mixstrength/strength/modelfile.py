"""A model on disk: `model.json`, XGBoost's JSON where it has trees, and a card for people."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
from pydantic import BaseModel, ValidationError

from mixstrength.errors import ModelFileError
from mixstrength.schemas.options import Recipe
from mixstrength.schemas.results import HeldOutMetrics, Ranges, Source
from mixstrength.strength import format1, format2
from mixstrength.strength.curve import Curve
from mixstrength.strength.plant.kernel import Priors
from mixstrength.strength.scatter import Scatter
from mixstrength.strength.writing import write_whole

FORMAT_VERSION = 3
MODEL_FILE = "model.json"
CARD_FILE = "MODEL_CARD.md"
_MIGRATIONS = (format1.migrated, format2.migrated)


class Parameters(BaseModel, frozen=True):
    """All that a prediction depends on."""

    family: str
    recipe: Recipe
    curve: Curve
    scatter: Scatter
    plant_priors: Priors
    ranges: Ranges
    # Columns of `Mixes` that the model can answer within these values only, such as an addition that it never saw.
    answerable: dict[str, tuple[float, float]]
    unused_inputs: list[str]


class CheckPrediction(BaseModel, frozen=True):
    """What the model answered when it was trained. Loading it must give the same."""

    mix: dict[str, float | str]
    strength_mpa: float
    lower_mpa: float | None = None
    upper_mpa: float | None = None


class ModelFile(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    algorithm: str
    seed: int
    summary: str
    sources: list[Source]
    metrics: HeldOutMetrics
    checks: list[CheckPrediction]
    parameters: Parameters

    def files(self) -> tuple[str, dict[str, bytes]]:
        """The version, which is derived from the content, and the files, with `model.json` last."""
        content = self.model_dump(mode="json") | {"format_version": FORMAT_VERSION}
        files = {}
        for learner in _boosters(content):
            trees = msgspec.json.encode(learner.pop("xgboost_json"))
            learner["xgboost_file"] = _trees_name(trees)
            files[learner["xgboost_file"]] = trees
        version = _version(content)
        files[MODEL_FILE] = msgspec.json.format(msgspec.json.encode({"version": version} | content), indent=2) + b"\n"
        return version, files


def write(folder: Path, model: ModelFile, card: str) -> None:
    """Replace the model in `folder`. Interrupted at any point, it leaves the old model or the new one, whole.

    Trees are named after their content, so the rename of `model.json` is the one step that changes the model.
    """
    folder.mkdir(parents=True, exist_ok=True)
    files = model.files()[1] | {CARD_FILE: card.encode()}
    write_whole(folder, files)
    for stale in folder.glob(f"xgboost-{'[0-9a-f]' * 12}.json"):
        if stale.name not in files:
            stale.unlink()


def read(folder: Path) -> tuple[str, ModelFile]:
    """The version and the model, or a `ModelFileError` that names the file at fault."""
    path = folder / MODEL_FILE
    try:
        content = msgspec.json.decode(_read_bytes(path))
        if content["format_version"] > FORMAT_VERSION:
            raise ModelFileError(
                f"{path} has format version {content['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade mixstrength"
            )
        version = content.pop("version")
        if version != _version(content):
            raise ModelFileError(f"{path} is damaged: its content does not match its version")
        for migrated in _MIGRATIONS[content["format_version"] - 1 :]:
            content = migrated(content)
        for learner in _boosters(content):
            trees_path = folder / learner.pop("xgboost_file")
            trees = _read_bytes(trees_path)
            if trees_path.name != _trees_name(trees):
                raise ModelFileError(f"{trees_path} is damaged: its content does not match its name")
            learner["xgboost_json"] = msgspec.json.decode(trees)
        return version, ModelFile.model_validate(content)
    except (msgspec.DecodeError, UnicodeError, ValidationError, KeyError, TypeError) as error:
        raise ModelFileError(f"{path} is damaged: {type(error).__name__}: {error}") from error


def _boosters(content: dict[str, Any]) -> list[dict[str, Any]]:
    return [learner for learner in content["parameters"]["curve"]["learners"] if learner["kind"] == "booster"]


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelFileError(f"{path} cannot be read: {error.strerror}") from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _version(content: dict[str, Any]) -> str:
    return _digest(msgspec.json.encode(content, order="sorted"))


def _trees_name(trees: bytes) -> str:
    return f"xgboost-{_digest(trees)}.json"
