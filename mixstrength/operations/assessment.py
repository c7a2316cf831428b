"""Mixes that the product makes up, as sweeps and designs report them."""

from collections.abc import Mapping
from typing import Any, get_args

from mixstrength.concrete.carbon import per_m3
from mixstrength.concrete.families import WATER_BINDER, Form
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.predict import answers
from mixstrength.strength.predictor import Context, Predictor


def form_of(mix: Mapping[str, float]) -> Form:
    return "ratios" if WATER_BINDER in mix else "weights"


def assessed(
    predictor: Predictor, mixes: Mixes, context: Context, form: Form, factors: Mapping[str, float]
) -> list[dict[str, Any]]:
    """Each mix in the shape of `AssessedMix`."""
    decimals = {"volume_m3": 4, "binder_kg_m3": 1, WATER_BINDER: 4, "replacement_percent": 2}
    forms: dict[str, Any] = {each: mixes.records(each) for each in get_args(Form)}
    columns = forms | {
        "mix": forms[form],
        "prediction": answers(predictor, mixes, predictor.estimate(mixes, context), context),
        "carbon_kg_co2e_m3": per_m3(mixes, factors).round(2).tolist(),
    }
    columns |= {name: mixes.column(name).round(places).tolist() for name, places in decimals.items()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
