"""Mixes that the product makes up, as sweeps, plans and designs report them."""

from collections.abc import Mapping
from typing import Any, get_args

from mixstrength.concrete.carbon import Carbon
from mixstrength.concrete.fields import BINDER, REPLACEMENT, VOLUME, WATER_BINDER, Form
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.predict import answers

_DECIMALS = {VOLUME: 4, BINDER: 1, WATER_BINDER: 4, REPLACEMENT: 2}


def form_of(mix: Mapping[str, Any]) -> Form:
    return "ratios" if WATER_BINDER in mix else "weights"


def assessed(model: ConditionedModel, mixes: Mixes, sent: Mapping[str, Any], carbon: Carbon) -> list[dict[str, Any]]:
    """Each mix in the shape of `AssessedMix`, with the form and the additions of the mix that was `sent`."""
    named = [each.name for each in ADDITIONS if each.mass_field in sent or each.percent_field in sent]
    forms: dict[str, Any] = {each: mixes.records(each, naming=named) for each in get_args(Form)}
    columns = forms | {
        "mix": forms[form_of(sent)],
        "prediction": answers(model, mixes, model.estimate(mixes)),
        "carbon_kg_co2e_m3": carbon.per_m3(mixes).round(2).tolist(),
    }
    columns |= {name: mixes.column(name).round(places).tolist() for name, places in _DECIMALS.items()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
