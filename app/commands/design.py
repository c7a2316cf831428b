"""`mixstrength design`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from . import options as shared
from .inputs import load, read_mix, with_plant
from .printing import print_table, probability, say, say_model, say_per_kg, say_warnings, span

if TYPE_CHECKING:
    from mixstrength.schemas.designs import Design, TrialMix
    from mixstrength.schemas.results import InputInfo

_BOUNDED = ("binder_kg_m3", "cement_kg_m3", "water_binder_ratio", "replacement_percent")
_ENDS = ("min", "max")
_bound_options = shared.together(
    *(
        click.option(f"--{end}-{field.replace('_', '-')}", type=float, help="Your own limit.")
        for field in _BOUNDED
        for end in _ENDS
    )
)
_FIGURES: dict[str, Callable[["TrialMix"], str]] = {
    "w/b": lambda mix: f"{mix.water_binder_ratio:.3f}",
    "Replaced, %": lambda mix: f"{mix.replacement_percent:.1f}",
    "Strength, MPa": lambda mix: f"{mix.prediction.strength_mpa:.1f}",
    "Interval, MPa": lambda mix: span(mix.prediction.interval),
    "Assured mean, MPa": lambda mix: f"{mix.assured_mean_mpa:.1f}",
    "Reaches the required mean": lambda mix: probability(mix.probability),
    "Carbon, kg CO₂e/m³": lambda mix: f"{mix.carbon_kg_co2e_m3:.0f}",
    "Carbon saving, %": lambda mix: f"{mix.carbon_saving_percent:.1f}",
    "Cost per m³": lambda mix: "" if mix.cost_per_m3 is None else f"{mix.cost_per_m3:.2f}",
    "Cost saving, %": lambda mix: "" if mix.cost_saving_percent is None else f"{mix.cost_saving_percent:.1f}",
}
_FRONTIER = ("Assured mean, MPa", "Carbon, kg CO₂e/m³", "w/b", "Replaced, %")


@click.command(epilog=shared.MIX_HELP)
@shared.family_argument
@shared.mix_argument
@shared.target_options
@click.option(
    "--objective",
    type=click.Choice(["carbon", "cost", "replacement"]),
    help="Least carbon, least cost or most replacement.  [default: carbon]",
)
@click.option("--confidence", type=float, help="Probability that the mean reaches the target.  [default: 0.9]")
@click.option("--count", type=int, help="Trial mixes to propose.  [default: 3]")
@_bound_options
@shared.per_kg_option("--price", "prices", "Per kg, in any currency; cement and addition are required.")
@shared.carbon_option
@shared.plant_options
@shared.model_options
@shared.json_option
def design(family: str, mix: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Propose trial mixes with the least carbon or cost.

    They keep the water content and sand share of MIX, your reference. The exit status is 1 if none qualifies.
    """
    model = load(family, options)
    bounds = {field: shared.given({end: options.pop(f"{end}_{field}") for end in _ENDS}) for field in _BOUNDED}
    options["bounds"] = shared.given(bounds)
    result = model.design(read_mix(model, mix), **shared.with_specification(with_plant(model, options)))
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _show(result, model.info.inputs)
    if not result.mixes:
        raise click.exceptions.Exit(1)


def _show(result: "Design", inputs: Sequence["InputInfo"]) -> None:
    reference, mixes = result.reference, [result.reference, *result.mixes]
    say(
        f"Required mean: {result.required_mean_mpa:.1f} MPa on a {reference.prediction.specimen}, "
        f"with {result.confidence:.0%} confidence.",
        result.message,
    )
    weights = [
        [f"{spec.label}, {spec.unit}", *(f"{round(mix.weights[spec.name], 1):g}" for mix in mixes)]
        for spec in inputs
        if spec.name in reference.weights
    ]
    figures = [[name, *map(figure, mixes)] for name, figure in _FIGURES.items() if figure(reference)]
    trials = [f"Trial {number}" for number in range(1, len(mixes))]
    print_table(["", "Reference", *trials], [*weights, *figures], text_columns=(0,))
    if result.frontier:
        say("The least carbon for each assured mean:")
        print_table(
            [*_FRONTIER, "Binder, kg/m³"],
            ([*(_FIGURES[name](mix) for name in _FRONTIER), f"{mix.binder_kg_m3:.0f}"] for mix in result.frontier),
        )
    say_warnings(warning for mix in mixes for warning in mix.prediction.warnings)
    say_per_kg("Carbon factors, kg CO₂e per kg", result.carbon_factors)
    if result.prices:
        say_per_kg("Prices per kg", result.prices)
    say(result.note)
    say_model(reference.prediction.model)
