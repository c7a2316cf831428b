"""`mixstrength maturity`."""

import datetime as dt
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options as shared
from .inputs import how_to_read, load, mix_table, read_mix, reading, tell, with_plant
from .printing import print_table, say, say_model, say_warnings, strength

if TYPE_CHECKING:
    from mixstrength import MaturityEstimate

_SHOWN_POINTS = 12


@click.command(epilog=shared.MIX_HELP)
@shared.family_argument
@shared.mix_argument
@click.option(
    "--log",
    "log_path",
    required=True,
    type=shared.TABLE,
    metavar="TABLE",
    help="A logger's file, with times and temperatures. Of several sensors in the concrete, the coldest governs.",
)
@click.option("--target-mpa", type=float, help="Also find when the concrete reaches this strength.")
@click.option("--later-temperature-c", type=float, help="After the log's end.  [default: as in its last day]")
@click.option("--cast-at", metavar="TIME", help="Such as 2026-05-14T14:40.  [default: the log's first reading]")
@click.option(
    "--log-column",
    multiple=True,
    metavar="HEADER=FIELD",
    help="Say what a column of the log is: time, elapsed:hours, temperature:C, temperature:F or ignore. Repeatable.",
)
@click.option("--log-sheet", metavar="NAME", help="The sheet of a workbook that holds the log.")
@shared.plant_options
@shared.model_options
@shared.json_option
def maturity(family: str, mix: tuple[str, ...], log_path: Path, as_json: bool, **options: Any) -> None:
    """Follow a logged temperature: how strong the concrete is now, and when it will reach a target."""
    from mixstrength.tables import parse_columns

    model = load(family, options)
    how, columns = how_to_read(), parse_columns(options.pop("log_column"))
    if mix_table(mix) or options["plant_tests"]:  # --column and --sheet are then for that table
        how |= {"columns": {}, "sheet": None}
    how |= {"columns": how["columns"] | columns, "sheet": options.pop("log_sheet") or how["sheet"]}
    with reading(log_path, "--log-column") as content:
        read = model.read_log(content, cast_at=options.pop("cast_at"), **how)
    tell(log_path, read.notes)
    result = model.maturity(read_mix(model, mix), read.log, **shared.given(with_plant(model, options)))
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _show(result, read.cast_at)


def _show(result: "MaturityEstimate", cast_at: dt.datetime | None) -> None:
    def when(hours: float | None) -> str:
        if hours is None:
            return "not within the model's ages"
        clock = f" ({cast_at + dt.timedelta(hours=hours):%Y-%m-%d %H:%M})" if cast_at else ""
        return f"at {hours:.1f} hours{clock}"

    say(f"The log ends {when(result.hours)}, which is worth {result.equivalent_age_days:.1f} days at 20 °C.")
    say(f"Strength then: {strength(result)}.")
    if target := result.hours_to_target:
        say(f"The median reaches {target.target_mpa:g} MPa {when(target.median)}.")
        say(f"The interval's lower end, which is the one to act on, reaches it {when(target.cautious)}.")
        if target.cautious is None or target.cautious > result.hours:
            say(f"After the log, the concrete was taken to stay at {target.later_temperature_c:.1f} °C.")
    step = -(-len(result.points) // _SHOWN_POINTS)
    print_table(
        [
            "Hours",
            "Temperature\n°C",
            "Equivalent age\ndays",
            "Strength\nMPa",
            f"{result.interval.level:.0%} interval\nMPa",
        ],
        (
            [
                f"{point.hours:.1f}",
                f"{point.temperature_c:.1f}",
                f"{point.equivalent_age_days:.2f}",
                f"{point.strength_mpa:.1f}",
                f"{point.lower_mpa:.1f}–{point.upper_mpa:.1f}",
            ]
            for point in result.points[::-step][::-1]
        ),
    )
    say_warnings(result.warnings)
    say_model(result.model)
