"""What `design` and `plan` share: the step, the trial batch, and the rows that show a mix to be made."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from mixstrength.concrete.materials import MATERIALS, SUPERPLASTICIZER

from .options import given, together

if TYPE_CHECKING:
    from mixstrength.schemas.plans import BatchedMix, PlannedMix

_AGGREGATES, _STATES = ("fine", "coarse"), ("moisture", "absorption")
new_mix_options = together(
    click.option("--step-replacement-percent", type=float, help="Points that replacement may move.  [default: 15]"),
    click.option("--step-binder-percent", type=float, help="How far the binder may move.  [default: 20]"),
    click.option("--batch-volume-l", type=float, help="Also print what to weigh out for a batch of this volume."),
    *(
        click.option(f"--{size}-{state}-percent", type=float, help=f"The {size} aggregate's total {state}.")
        for size in _AGGREGATES
        for state in _STATES
    ),
)


def with_step_and_batch(options: dict[str, Any]) -> dict[str, Any]:
    """The options, with `new_mix_options` gathered as a request holds them."""
    step = given({name: options.pop(f"step_{name}") for name in ("replacement_percent", "binder_percent")})
    batch = {"volume_l": options.pop("batch_volume_l")}
    for size in _AGGREGATES:
        states = {f"{state}_percent": options.pop(f"{size}_{state}_percent") for state in _STATES}
        batch[f"{size}_aggregate"] = given(states)
    if given(batch) and batch["volume_l"] is None:
        raise click.UsageError("moisture and absorption go with --batch-volume-l")
    return options | {"step": step, "trial_batch": given(batch)}


def weight_rows(mixes: Sequence["BatchedMix"]) -> list[list[str]]:
    """In whole kilograms, at which a trial still passes its check; whatever is not standard; then any trial batch."""
    from mixstrength.concrete.fields import AGE, AIR, CEMENT_CLASS, CEMENT_TYPE, INPUT_NAMED, TEMPERATURE

    rows = []
    for each in MATERIALS:
        if any(masses := [mix.weights.get(each.mass_field, 0) for mix in mixes]):
            decimals = 2 if each == SUPERPLASTICIZER else 0
            rows.append([f"{each.label}, kg/m³", *(f"{round(mass, decimals):g}" for mass in masses)])
    for spec in (INPUT_NAMED[name] for name in (AIR, CEMENT_TYPE, CEMENT_CLASS, AGE, TEMPERATURE)):
        if any(mix.weights.get(spec.name, spec.default) != spec.default for mix in mixes):
            cells = (mix.weights.get(spec.name, "") for mix in mixes)
            rows.append([f"{spec.label}, {spec.unit}".rstrip(", "), *(str(cell).removesuffix(".0") for cell in cells)])
    for each in MATERIALS:
        if any(masses := [(mix.batch_kg or {}).get(each.name, 0) for mix in mixes]):
            rows.append([f"Weigh out: {each.label}, kg", *(f"{mass:.3f}" for mass in masses)])
    return rows


def age_row(mixes: Sequence["PlannedMix"]) -> list[str]:
    from mixstrength.concrete.fields import STANDARD_TEMPERATURE_C

    def ages(mix: "PlannedMix") -> str:
        curings = zip(mix.test_ages_days, mix.test_temperatures_c, strict=True)
        return ", ".join(f"{age:g}" + (f" at {c:g} °C" if c != STANDARD_TEMPERATURE_C else "") for age, c in curings)

    return ["Test at, days", *map(ages, mixes)]


def planned_names(mixes: Sequence["PlannedMix"]) -> list[str]:
    return ["Reference" if mix.is_reference else f"Test {number}" for number, mix in enumerate(mixes, 1)]
