"""`mixstrength calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options as shared
from .inputs import load, with_plant
from .printing import print_table, say, say_model, say_warnings

if TYPE_CHECKING:
    from mixstrength import Calibration
    from mixstrength.schemas.calibration import Suspect

_MOST_SUSPECTS, _MOST_ROWS = 20, 60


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


def _show(result: "Calibration") -> None:
    """Trouble first."""
    say(*map(_suspect, result.suspects[:_MOST_SUSPECTS]))
    if result.suspects:
        more = f" --json lists all {len(result.suspects):,}." if len(result.suspects) > _MOST_SUSPECTS else ""
        say(f"A suspect result says little about other batches, and is left out of the figures below.{more}")
    side = "above" if result.bias_percent >= 0 else "below"
    say(
        *(f"The plant's level changed by {each.change_percent:+.1f}% on {each.began_on}." for each in result.shifts),
        f"Tests: {result.test_count} ({result.specimen}). Batches: {result.batch_count}. Mixes: {result.mix_count}.",
        f"The plant lies {abs(result.bias_percent):.1f}% {side} the uncalibrated model.",
        f"Batches of one mix scatter by about {result.scatter_percent:.1f}%.",
        f"Error (RMSE) without the tests: {_error(result.rmse_without_tests_mpa, result.r_squared_without_tests)}.",
        "Tests of a second mix would show the error with them."
        if result.rmse_with_tests_mpa is None
        else "With them, each mix predicted from the others: "
        f"{_error(result.rmse_with_tests_mpa, result.r_squared_with_tests)}.",
    )
    most_tested = sorted(result.mixes, key=lambda mix: -mix.count)[:_MOST_ROWS]
    shown = sorted(most_tested, key=lambda mix: (mix.design, mix.age_days))
    names = {mix.design: mix.mix_code or mix.id or f"line {result.tests[mix.first_test].line}" for mix in shown[::-1]}
    in_mpa = (f"{name}\nMPa" for name in ("Mean", "Deviation", "Uncalibrated", "Calibrated"))
    print_table(
        ["Mix", "Age\ndays", "w/b", "Replaced\n%", "Tests", *in_mpa],
        (
            [
                str(names[mix.design]),
                f"{mix.age_days:.3g}" if mix.age_days < 100 else f"{mix.age_days:.0f}",
                f"{mix.water_binder_ratio:.2f}",
                f"{mix.replacement_percent:.0f}",
                str(mix.count),
                *(
                    "" if mpa is None else f"{mpa:.1f}"
                    for mpa in (mix.mean_mpa, mix.standard_deviation_mpa, mix.uncalibrated_mpa, mix.calibrated_mpa)
                ),
            ]
            for mix in shown
        ),
        text_columns=(0,),
    )
    if len(shown) < len(result.mixes):
        say(f"These are the {len(shown)} most tested. --json lists all {len(result.mixes):,}.")
    say_warnings(warning for mix in shown for warning in result.tests[mix.first_test].warnings)
    say_model(result.model)


def _suspect(suspect: "Suspect") -> str:
    batch = None if suspect.batch is None else f"batch {suspect.batch}"
    labels = dict.fromkeys([batch, suspect.id, suspect.mix_code, suspect.cast_on])
    names = ", ".join(str(label) for label in labels if label is not None)
    result = f"{suspect.strength_mpa:g} MPa{f' ({names})' if names else ''} at {suspect.age_days:g} days"
    return f"SUSPECT: {result}, where {suspect.expected_mpa:.1f} is expected. Check line {suspect.line}."


def _error(rmse_mpa: float, r_squared: float | None) -> str:
    return f"{rmse_mpa:.1f} MPa" + ("" if r_squared is None else f", R² {r_squared:.2f}")
