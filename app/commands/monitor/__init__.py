"""`mixstrength monitor`."""

from pathlib import Path
from typing import Any

import click

from .. import options as shared
from ..inputs import load, read_designs, read_plant
from ..output import OUTPUT, check_output, save
from .screen import show
from .specifications import specification_options, with_specifications
from .workbook import report


@click.command()
@shared.family_argument
@click.argument("register", type=shared.TABLE, required=False)
@specification_options
@click.option("--age-days", type=float, help="The specified age, where a design gives no other.  [default: 28]")
@click.option("--since", metavar="DATE", help="Report on batches cast from this day on, such as 2026-07-01.")
@shared.plant_options
@shared.model_options
@click.option("-o", "--output", type=OUTPUT, help="Also write all of it to an .xlsx file.")
@shared.json_option
def monitor(family: str, register: Path | None, output: Path | None, as_json: bool, **options: Any) -> None:
    """Report a plant's production: alarms, conformity and spare binder.

    REGISTER holds results by mix code, with or without weights. A column of strength classes, or of f'c, gives the
    specifications, unless an option names the code. The exit status is 0 whatever the report says.
    """
    if sum(bool(source) for source in (register, options["plant_tests"], options["plant"])) != 1:
        raise click.UsageError("give one register")
    if output:
        check_output(output, [".xlsx"])
    model = load(family, options)
    in_tables = []
    if path := options["mix_designs"]:
        designs = read_designs(model, path)
        options["mix_designs"] = designs.mix_designs
        in_tables.append(designs.specifications)
    if path := register or options["plant_tests"]:
        options["plant_tests"] = read_plant(model, path, ask_all=True).history
        in_tables.append(options["plant_tests"].specifications)
    result = model.monitor(**with_specifications(options, in_tables))
    if output:
        save(output, report(result))
    if str(output) == "-":
        return
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        show(result)
