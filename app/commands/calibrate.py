"""`mixstrength calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .inputs import load, read_plant
from .options import TABLE, family_argument, json_option, model_options, specimen_option, table_options
from .printing import codes, print_table, say, say_model, say_warnings

if TYPE_CHECKING:
    from mixstrength import Calibration
    from mixstrength.tables import PlantTests


@click.command()
@family_argument
@click.argument("table", type=TABLE, required=False)
@click.option("--plant-tests", type=TABLE, metavar="TABLE", help="The same as TABLE, as the other commands take it.")
@specimen_option
@table_options
@model_options
@json_option
def calibrate(family: str, table: Path | None, plant_tests: Path | None, as_json: bool, **options: Any) -> None:
    """Compare your plant's tests with the model.

    TABLE holds mixes with their measured strengths, in one column or in a column for each age. Nothing is stored: give
    the same table to the other commands as --plant-tests.
    """
    path = table or plant_tests
    if path is None or (table and plant_tests):
        raise click.UsageError("give one table of plant tests")
    model = load(family, options)
    plant = read_plant(model, path)
    result = model.calibrate(plant.tests, specimen=plant.specimen_given(options["specimen"]))
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _show(result, plant)


def _show(result: "Calibration", plant: "PlantTests") -> None:
    side = "above" if result.bias_percent >= 0 else "below"
    with_tests = (
        "Tests of a second mix would show the error with them."
        if result.rmse_with_tests_mpa is None
        else f"With them, each mix predicted from the others: {result.rmse_with_tests_mpa:.1f} MPa."
    )
    say(
        f"Tests: {result.test_count} ({result.specimen}). Mixes: {result.mix_count}.",
        f"Batches of one mix scatter by about {result.scatter_percent:.1f}%.",
        *(f"The level changed by {each.change_percent:+.1f}% on {each.began_on}." for each in result.shifts),
        f"The plant lies {abs(result.bias_percent):.1f}% {side} the uncalibrated model.",
        f"Error (RMSE) without the tests: {result.rmse_without_tests_mpa:.1f} MPa. {with_tests}",
    )
    print_table(
        ["Mix", "Age\ndays", "w/b", "Replaced\n%", "Measured\nMPa", "Uncalibrated\nMPa", "Calibrated\nMPa", "Flags"],
        (
            [
                label,
                f"{test.age_days:g}",
                f"{test.water_binder_ratio:.2f}",
                f"{test.replacement_percent:.0f}",
                *(f"{mpa:.1f}" for mpa in (test.strength_mpa, test.uncalibrated_mpa, test.calibrated_mpa)),
                f"{'SUSPECT ' if test.suspect else ''}{codes(test.warnings)}",
            ]
            for label, test in zip(plant.labels, result.tests, strict=True)
        ),
        text_columns=(0, 7),
    )
    if result.suspect_tests:
        lines = ", ".join(dict.fromkeys(str(plant.lines[index]) for index in result.suspect_tests))
        say(f"Suspect results count for little, but are not dropped. Check line {lines}.")
    say_warnings(warning for test in result.tests for warning in test.warnings)
    say_model(result.model)
