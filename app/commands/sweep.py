"""`mixstrength sweep`."""

from typing import TYPE_CHECKING, Any

import click

from . import options as shared
from .inputs import load, read_mix, with_plant
from .printing import codes, print_table, say, say_model, say_per_kg, say_warnings, span, strength

if TYPE_CHECKING:
    from mixstrength import Sweep


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


@click.command(epilog=shared.MIX_HELP)
@shared.family_argument
@shared.mix_argument
@click.option(
    "--vary",
    required=True,
    metavar="FIELD",
    help="A share such as fly_ash_percent, or water_binder_ratio, age_days, curing_temperature_c or air_percent.",
)
@click.option("--values", type=_numbers, metavar="A,B,...", help="[default: 41 across the model's range]")
@click.option("--target-mpa", type=float, help="Also find the age at which the mix reaches this strength.")
@shared.carbon_option
@shared.plant_options
@shared.model_options
@shared.json_option
def sweep(family: str, mix: tuple[str, ...], vary: str, as_json: bool, **options: Any) -> None:
    """Show strength and carbon as one input varies.

    The aggregates take up the change in volume.
    """
    model = load(family, options)
    result = model.sweep(read_mix(model, mix), vary, **shared.given(with_plant(model, options)))
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _show(result)


def _show(result: "Sweep") -> None:
    reference = result.reference
    say(f"As given: {strength(reference.prediction)}, {reference.carbon_kg_co2e_m3:.0f} kg CO₂e/m³.")
    if ages := result.age_to_strength:
        median, lower = (
            "not within the model's ages" if days is None else f"at {days:.1f} days"
            for days in (ages.median_age_days, ages.lower_bound_age_days)
        )
        say(f"The median reaches {ages.target_mpa:g} MPa {median}; the interval's lower end, {lower}.")
    print_table(
        [
            result.vary,
            "Strength\nMPa",
            f"{reference.prediction.interval.level:.0%} interval\nMPa",
            "Carbon\nkg CO₂e/m³",
            "Warnings",
        ],
        (
            [
                f"{point.value:.4g}",
                f"{point.prediction.strength_mpa:.1f}",
                span(point.prediction.interval),
                f"{point.carbon_kg_co2e_m3:.0f}",
                codes(point.prediction.warnings),
            ]
            for point in result.points
        ),
        text_columns=(4,),
    )
    say_warnings(warning for point in (reference, *result.points) for warning in point.prediction.warnings)
    say_per_kg("Carbon factors, kg CO₂e per kg", result.carbon_factors)
    say_model(reference.prediction.model)
