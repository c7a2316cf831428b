"""`mixstrength calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options as shared
from .inputs import load, with_plant
from .printing import print_table, say, say_model, say_warnings

if TYPE_CHECKING:
    from mixstrength import Calibration
    from mixstrength.schemas.calibration import TestReview

_MOST_SUSPECTS = 50


@click.command()
@shared.family_argument
@click.argument("table", type=shared.TABLE, required=False)
@shared.plant_options
@shared.model_options
@shared.json_option
def calibrate(family: str, table: Path | None, as_json: bool, **options: Any) -> None:
    """Compare your plant's tests with the model.

    TABLE, or --plant-tests, holds mixes with their measured strengths, in one column or in a column for each age.
    Nothing is stored: give the same table to the other commands as --plant-tests.
    """
    if sum(bool(source) for source in (table, options["plant_tests"], options.get("plant"))) != 1:
        raise click.UsageError("give one table of plant tests")
    model = load(family, options)
    result = model.calibrate(
        **shared.given(with_plant(model, options | {"plant_tests": table or options["plant_tests"]}))
    )
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _show(result)


def _name(test: "TestReview") -> str:
    return str(test.id or f"line {test.line}")


def _show(result: "Calibration") -> None:
    side = "above" if result.bias_percent >= 0 else "below"
    with_tests = (
        "Tests of a second mix would show the error with them."
        if result.rmse_with_tests_mpa is None
        else f"With them, each mix predicted from the others: {result.rmse_with_tests_mpa:.1f} MPa."
    )
    say(
        f"Tests: {result.test_count} ({result.specimen}). Mixes: {result.mix_count}.",
        f"The plant lies {abs(result.bias_percent):.1f}% {side} the uncalibrated model.",
        *(f"Its level changed by {each.change_percent:+.1f}% on {each.began_on}." for each in result.shifts),
        f"Batches of one mix scatter by about {result.scatter_percent:.1f}%.",
        f"Error (RMSE) without the tests: {result.rmse_without_tests_mpa:.1f} MPa. {with_tests}",
    )
    in_mpa = (f"{name}\nMPa" for name in ("Mean", "Deviation", "Uncalibrated", "Calibrated"))
    print_table(
        ["Mix", "Age\ndays", "w/b", "Replaced\n%", "Tests", *in_mpa],
        (
            [
                _name(first := result.tests[mix.first_test]),
                f"{mix.age_days:g}",
                f"{mix.water_binder_ratio:.2f}",
                f"{mix.replacement_percent:.0f}",
                str(mix.count),
                *(
                    "" if mpa is None else f"{mpa:.1f}"
                    for mpa in (mix.mean_mpa, mix.standard_deviation_mpa, first.uncalibrated_mpa, mix.calibrated_mpa)
                ),
            ]
            for mix in result.mixes
        ),
        text_columns=(0,),
    )
    for each in result.suspects[:_MOST_SUSPECTS]:
        named = f" ({each.id})" if each.id else ""
        expected = f"where {each.expected_mpa:.1f} is expected"
        say(f"SUSPECT: {each.strength_mpa:g} MPa{named}, {expected}. Check line {each.line}.")
    if result.suspects:
        more = " --json lists them all." if len(result.suspects) > _MOST_SUSPECTS else ""
        say(f"Suspect results take no part in predictions, nor in the figures above.{more}")
    say_warnings(warning for mix in result.mixes for warning in result.tests[mix.first_test].warnings)
    say_model(result.model)
