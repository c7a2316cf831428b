"""`mixstrength check`."""

from typing import TYPE_CHECKING, Any

import click

from mixstrength.schemas.wording import amount

from . import options as shared
from .inputs import load, read_mix, with_plant
from .printing import say, say_model, say_warnings, strength
from .targets import target_options, with_specification

if TYPE_CHECKING:
    from mixstrength import Check

_OUTCOMES = {True: "met", False: "NOT MET", None: "cannot tell"}


@click.command(epilog=shared.MIX_HELP)
@shared.family_argument
@shared.mix_argument
@target_options
@shared.plant_options
@shared.model_options
@shared.json_option
def check(family: str, mix: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Check a mix against a specification or a target mean.

    The verdict is likely, uncertain or unlikely, and the exit status is 0 for each.
    """
    model = load(family, options)
    result = model.check(read_mix(model, mix), **with_specification(with_plant(model, options)))
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _show(result)


def _show(result: "Check") -> None:
    mean = result.rules[0]
    required, predicted = (amount(figure or 0, mean.unit) for figure in (mean.min, mean.value))
    say(
        f"Verdict: {result.verdict}. {result.verdict_reason}",
        f"Required mean {required}, predicted mean {predicted}.",
        *(finding.message for finding in result.findings if finding.message != result.verdict_reason),
        "",
        *(f"[{_OUTCOMES[rule.passed]}] {rule.message} ({rule.edition})" for rule in result.rules),
        "",
        f"Prediction: {strength(result.prediction)}.",
    )
    say_warnings(result.prediction.warnings)
    say(result.note)
    say_model(result.prediction.model)
