"""`mixstrength predict`."""

from pathlib import Path
from typing import Any, Literal

import click

from .inputs import how_to_read, load, reading, tell, with_plant
from .options import TABLE, family_argument, given, model_options, plant_options
from .output import OUTPUT, check_output, save

_FORMATS: dict[str, Literal["csv", "tsv", "xlsx", "arrow"]] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".txt": "tsv",
    ".xlsx": "xlsx",
    ".arrow": "arrow",
}


@click.command()
@family_argument
@click.argument("table", type=TABLE)
@plant_options
@model_options
@click.option(
    "-o",
    "--output",
    type=OUTPUT,
    default="-",
    help="A .csv, .tsv, .xlsx or .arrow file.  [default: CSV to standard output]",
)
def predict(family: str, table: Path, output: Path, **options: Any) -> None:
    """Predict the strength of each mix in a table.

    TABLE is CSV, TSV, Excel, ODS or Arrow, or - for standard input. It comes back with predicted_strength_mpa,
    lower_mpa, upper_mpa, warnings and error added. If a row is refused, the others are answered and the exit status
    is 1.
    """
    check_output(output, _FORMATS)
    model = load(family, options)
    options = given(with_plant(model, options))
    with reading(table) as content:
        result = model.predict_file(
            content, output=_FORMATS.get(output.suffix.lower(), "csv"), **how_to_read(), **options
        )
    tell(table, result.notes)
    save(output, result.content)

    summary = f"Predicted {result.row_count - result.refused_count:,} of {result.row_count:,} rows."
    if result.warning_counts:
        summary += f" Warnings: {', '.join(f'{code} {count:,}' for code, count in result.warning_counts.items())}."
    click.echo(summary, err=True)
    if result.refused_count:
        headline = f"{result.refused_count:,} refused, each with its reason in the error column:"
        raise click.ClickException("\n  ".join([headline, *result.first_errors]))
