"""Load a model and use it in process."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, Unpack, get_args

import numpy as np

from mixstrength.concrete.families import Recipe, Specimen, family_named
from mixstrength.errors import InvalidInputError, ModelFileError
from mixstrength.operations.calibrate import calibrate
from mixstrength.operations.check import check
from mixstrength.operations.design import design
from mixstrength.operations.predict import predict_batch, predict_each
from mixstrength.operations.sweep import sweep
from mixstrength.schemas.options import CheckOptions, DesignOptions, Mix, PlantOptions, SweepOptions
from mixstrength.schemas.requests import sweep_fields
from mixstrength.schemas.results import (
    Batch,
    Calibration,
    Check,
    Design,
    InputInfo,
    ModelInfo,
    ModelTag,
    Prediction,
    RefusedRow,
    Sweep,
)
from mixstrength.strength import modelfile
from mixstrength.strength.predictor import Predictor

_Frame = TypeVar("_Frame")

_PACKAGE = Path(__file__).parent
# A wheel carries the models inside the package; a checkout has them beside it.
_SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent / "models"


class Model:
    """One family's model. Make it with `load`. It holds no state, so threads may share it."""

    def __init__(self, folder: Path) -> None:
        version, stored = modelfile.read(folder)
        parameters = stored.parameters
        family = family_named(parameters.family)
        tag: dict[str, Any] = {
            "family": family.name,
            "algorithm": stored.algorithm,
            "recipe": parameters.recipe,
            "version": version,
            "unused_inputs": parameters.unused_inputs,
        }
        self.predictor = Predictor(parameters, tag)
        self.info = ModelInfo(
            **tag,
            material=family.material,
            summary=stored.summary,
            inputs=[InputInfo.model_validate(spec, from_attributes=True) for spec in family.inputs],
            sweep_fields=[name for name in sweep_fields(family) if name not in parameters.fixed_inputs],
            example=dict(family.example) | {k: v for k, v in parameters.fixed_inputs.items() if k in family.fields},
            ranges=parameters.ranges,
            metrics=stored.metrics,
            sources=stored.sources,
            seed=stored.seed,
            format_version=stored.format_version,
        )
        card = folder / modelfile.CARD_FILE
        self.card = card.read_text(encoding="utf-8", errors="replace") if card.is_file() else stored.summary

        mixes = self.predictor.mixes([check.mix for check in stored.checks], "")
        answered = self.predictor.estimate(mixes, self.predictor.unknown_plant()).strengths_mpa
        recorded = [(check.strength_mpa, check.lower_mpa, check.upper_mpa) for check in stored.checks]
        if not np.allclose(answered.T, recorded, rtol=0, atol=0.011):
            raise ModelFileError(f"{folder / modelfile.MODEL_FILE} does not reproduce its own check predictions")

    def predict(self, mix: Mix, **options: Unpack[PlantOptions]) -> Prediction:
        """One mix's strength, interval and warnings."""
        (result,) = predict_each(self.predictor, [{**mix, **options}])
        if isinstance(result, InvalidInputError):
            raise result
        return Prediction.model_validate(result)

    def predict_batch(self, mixes: Iterable[Mix], **options: Unpack[PlantOptions]) -> list[Prediction | RefusedRow]:
        """A result for each mix, in order. A bad mix gives a `RefusedRow`, and the rest are answered."""
        chunks = predict_batch(self.predictor, {"mixes": list(mixes), **options})
        shared = {"model": ModelTag(**self.predictor.tag)}  # a copy for each row would take half as long again
        batches = (Batch.model_validate({"results": [result | shared for result in chunk]}) for chunk in chunks)
        return [result for batch in batches for result in batch.results]

    def predict_table(self, frame: _Frame, **options: Any) -> _Frame:
        """A copy of a pandas or polars DataFrame with result columns added. `plant_tests` may be a frame too."""
        from mixstrength.tables import predict_frame  # loads polars

        return predict_frame(self.predictor, frame, options)

    def calibrate(self, plant_tests: Iterable[Mix], *, specimen: Specimen) -> Calibration:
        """What the plant's tests say: its bias, the error with and without them, and suspect results."""
        return calibrate(self.predictor, {"plant_tests": list(plant_tests), "specimen": specimen})

    def sweep(self, mix: Mix, vary: str, **options: Unpack[SweepOptions]) -> Sweep:
        """Strength, interval and carbon as one of `info.sweep_fields` varies."""
        return sweep(self.predictor, {"mix": mix, "vary": vary, **options})

    def check(self, mix: Mix, **options: Unpack[CheckOptions]) -> Check:
        """Whether the mix is likely to meet `target_mean_mpa` or a `specification`."""
        return check(self.predictor, {"mix": mix, **options})

    def design(self, reference_mix: Mix, **options: Unpack[DesignOptions]) -> Design:
        """Trial mixes, made from the reference, that meet `target_mean_mpa` or a `specification`."""
        return design(self.predictor, {"reference_mix": reference_mix, **options})


def load(family: str, *, recipe: Recipe | None = None, models: str | PathLike[str] | None = None) -> Model:
    """A shipped model, `anchored` by default, or the one that `fit --out models` wrote."""
    name = family_named(family).name
    if recipe and models is not None:
        raise InvalidInputError.at("recipe", "give a recipe or a models folder, not both")
    if recipe and recipe not in get_args(Recipe):
        raise InvalidInputError.at("recipe", f"unknown recipe {recipe!r}: use {' or '.join(get_args(Recipe))}")
    folder = (_SHIPPED / (recipe or "anchored") if models is None else Path(models)) / name
    model = Model(folder)
    if model.info.family != name:
        raise ModelFileError(f"{folder / modelfile.MODEL_FILE} holds a {model.info.family} model, not a {name} model")
    return model
