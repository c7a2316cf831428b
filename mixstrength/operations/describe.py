"""Say what a model is, and see that it still answers as it did when it was trained."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mixstrength.concrete.cements import COMMON_CEMENTS, STRENGTH_CLASSES
from mixstrength.concrete.fields import CEMENT_CLASS, CEMENT_TYPE, HELD, INPUTS
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.operations.sweep import sweep_fields
from mixstrength.schemas.options import Recipe
from mixstrength.schemas.records import Records
from mixstrength.schemas.results import InputInfo, ModelInfo
from mixstrength.strength.families import FAMILIES
from mixstrength.strength.modelfile import CheckPrediction, ModelFile
from mixstrength.strength.predictor import Predictor

_ADDITION_OF = {field: each for each in ADDITIONS for field in (each.mass_field, each.percent_field)}


def describe(stored: ModelFile, tag: Mapping[str, Any], recipes: Sequence[Recipe]) -> ModelInfo:
    answerable, family = stored.parameters.answerable, FAMILIES[stored.parameters.family]
    cements = list(COMMON_CEMENTS[: 1 if HELD in answerable else None])
    choices = {CEMENT_TYPE: cements, CEMENT_CLASS: list(STRENGTH_CLASSES)}
    inputs = [
        InputInfo(
            name=spec.name,
            label=spec.label,
            unit=spec.unit,
            default=cements[0] if spec.name == CEMENT_TYPE else spec.default,
            form=spec.form,
            material=addition and addition.name,
            choices=choices.get(spec.name),
        )
        for spec in INPUTS
        if not ((addition := _ADDITION_OF.get(spec.name)) and addition.percent_field in answerable)
    ]
    fixed = {name: low for name, (low, high) in answerable.items() if low == high}
    example = dict(family.example) | {spec.name: fixed[spec.name] for spec in INPUTS if fixed.get(spec.name)}
    example |= {name: 0 for name in example if name in _ADDITION_OF and _ADDITION_OF[name].percent_field in answerable}
    return ModelInfo(
        **tag,
        material=family.addition.label,
        summary=stored.summary,
        inputs=inputs,
        recipes=list(recipes),
        sweep_fields=sweep_fields(stored.parameters),
        example=example,
        ranges=stored.parameters.ranges,
        metrics=stored.metrics,
        sources=stored.sources,
        seed=stored.seed,
        format_version=stored.format_version,
    )


def verify(predictor: Predictor, checks: Sequence[CheckPrediction]) -> bool:
    checked = predictor.check(Records([check.mix for check in checks], "mix").unchecked())
    recorded = np.array([(check.strength_mpa, check.lower_mpa, check.upper_mpa) for check in checks], dtype=float)
    answered = predictor.estimate(checked.mixes).strengths_mpa.T
    return not checked.faults and not (np.abs(answered - recorded.reshape(-1, 3)) > 0.011).any()
