"""`mixstrength plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options as shared
from .inputs import load, read_mix, read_mixes, with_plant
from .new_mixes import age_row, new_mix_options, planned_names, weight_rows, with_step_and_batch
from .printing import print_table, say, say_model, say_warnings, span

if TYPE_CHECKING:
    from mixstrength import Plan


@click.command()
@shared.family_argument
@click.argument("table", type=shared.TABLE)
@click.option("--count", type=int, help="Mixes to propose.  [default: 5]")
@new_mix_options
@shared.plant_options
@shared.model_options
@shared.json_option
def plan(family: str, table: Path, as_json: bool, **options: Any) -> None:
    """Say which mixes to test next.

    TABLE holds the mixes that you care about, and those whose tests would remove the most doubt about all of them are
    chosen. A table of one row, or a .json file, is a reference mix, and the mixes are made about it.
    """
    options = with_step_and_batch(options)
    model = load(family, options)
    mixes, places = (
        ([read_mix(model, [str(table)])], []) if table.suffix.lower() == ".json" else read_mixes(model, table)
    )
    among = {"reference_mix": mixes[0]} if len(mixes) == 1 else {"mixes": mixes}
    result = model.plan(**among, **shared.given(with_plant(model, options)))
    if as_json:
        click.echo(result.model_dump_json(indent=2))
        return
    names = [
        f"{mix.prediction.id}\n{places[position]}" if mix.prediction.id else places[position]
        for mix, position in zip(result.mixes, result.positions or [], strict=False)
    ]
    _show(result, names or planned_names(result.mixes))


def _show(result: "Plan", names: list[str]) -> None:
    mixes = result.mixes
    say(f"A mix's mean is now known to within {result.doubt_percent:.1f}% (one standard deviation). Test these:")
    rows = [
        *weight_rows(mixes),
        age_row(mixes),
        ["w/b", *(f"{mix.water_binder_ratio:.3f}" for mix in mixes)],
        ["Expected, MPa", *(span(mix.prediction.interval) for mix in mixes)],
        ["Doubt left, %", *(f"{mix.doubt_after_percent:.1f}" for mix in mixes)],
    ]
    print_table(["", *names], rows, text_columns=(0,))
    say_warnings(warning for mix in mixes for warning in mix.prediction.warnings)
    say_model(result.model)
