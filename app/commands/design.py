"""`mixstrength design`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from mixstrength.concrete.materials import ADDITIONS
from mixstrength.schemas.wording import amount

from . import options as shared
from .inputs import load, read_mix, with_plant
from .new_mixes import age_row, new_mix_options, planned_names, weight_rows, with_step_and_batch
from .printing import print_table, say, say_model, say_per_kg, say_warnings
from .targets import listed, target_options, with_specification

if TYPE_CHECKING:
    from mixstrength.concrete.codes.aci import Unit
    from mixstrength.schemas.designs import Design, RuleResult, TrialMix

_BOUNDED = (
    *("binder_kg_m3", "cement_kg_m3", "water_binder_ratio", "replacement_percent"),
    *(addition.percent_field for addition in ADDITIONS),
)
_IN_THE_TABLE = ("mean_strength", "other_age_strength")
_ENDS = ("min", "max")
_bound_options = shared.together(
    *(
        click.option(f"--{end}-{field.replace('_', '-')}", type=float, help="Your own limit.")
        for field in _BOUNDED
        for end in _ENDS
    )
)


@click.command(epilog=shared.MIX_HELP)
@shared.family_argument
@shared.mix_argument
@target_options
@click.option(
    "--objective",
    type=click.Choice(["carbon", "cost", "replacement"]),
    help="Least carbon, least cost or most replacement.  [default: carbon]",
)
@click.option("--confidence", type=float, help="Probability that the mean reaches the target.  [default: 0.9]")
@click.option("--count", type=int, help="The most trial mixes to propose.  [default: 3]")
@click.option(
    "--addition",
    "additions",
    multiple=True,
    metavar="NAME",
    help=f"One that the plant has: {', '.join(each.name for each in ADDITIONS)}; or none. Repeatable.  "
    "[default: those in MIX, and the family's own]",
)
@_bound_options
@new_mix_options
@click.option("--frontier", "with_frontier", is_flag=True, help="Also print the least carbon for each strength.")
@shared.per_kg_option("--price", "prices", "Per kg, in any currency; cement and each addition are required.")
@shared.carbon_option
@shared.plant_options
@shared.model_options
@shared.json_option
def design(family: str, mix: tuple[str, ...], as_json: bool, with_frontier: bool, **options: Any) -> None:
    """Propose trial mixes with the least carbon or cost.

    They keep the water, air and sand share of MIX, your reference, and stay within a step of it. A limit of your own
    only restricts: the step is the way to go further. The exit status is 1 if none qualifies.
    """
    options = with_step_and_batch(options)
    model = load(family, options)
    bounds = {field: shared.given({end: options.pop(f"{end}_{field}") for end in _ENDS}) for field in _BOUNDED}
    options["bounds"] = shared.given(bounds)
    additions = listed(options.pop("additions"))
    chosen: dict[str, Any] = {"additions": [name for name in additions if name != "none"]} if additions else {}
    result = model.design(read_mix(model, mix), **with_specification(with_plant(model, options)), **chosen)
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _show(result, with_frontier)
    if not result.mixes:
        raise click.exceptions.Exit(1)


def _show(result: "Design", with_frontier: bool) -> None:
    reference, needed = result.reference, result.requirement
    columns = {"Reference": reference} | {f"Trial {number}": mix for number, mix in enumerate(result.mixes, 1)}
    mixes, figures = list(columns.values()), _figures(needed.unit)
    rows = weight_rows(mixes) + [[name, *map(figure, mixes)] for name, figure in figures.items() if figure(reference)]
    for early in zip(*(mix.early_strengths for mix in mixes), strict=True):
        cells = (f"{_strength(needed.unit, each.strength_mpa)} ({each.percent_of_reference:.0f} %)" for each in early)
        rows.append([f"At {early[0].age_days:g} days, {needed.unit}", *cells])
    for rules in zip(*(mix.rules for mix in mixes), strict=True):
        rows += [[_limit(rules[0]), *map(_outcome, rules)]] if rules[0].value is not None else []
    rows.append(["Meets the requirement", *("yes" if mix.meets else "NO" for mix in mixes)])
    print_table(["", *columns], rows, text_columns=(0,))
    say(
        result.message,
        f"Required mean: {amount(needed.required_mean, needed.unit)} on a {needed.specimen} ({needed.derivation}).",
        *(f"Reference: {finding.message}" for finding in reference.unmet if finding.code not in _IN_THE_TABLE),
    )
    if plan := result.plan:
        print_table(["To test", *planned_names(plan)], [*weight_rows(plan), age_row(plan)], text_columns=(0,))
    if with_frontier and result.frontier:
        say("The least carbon for each assured mean:")
        shown = [name for name in figures if name.startswith(("Assured", "Carbon, ", "w/b", "Binder", "Replaced"))]
        rows = [[*(figures[name](mix) for name in shown), _shortfall(mix)] for mix in result.frontier]
        print_table([*shown, "Meets the requirement"], rows, text_columns=(len(shown),))
    say_warnings(warning for mix in mixes for warning in mix.prediction.warnings)
    say_per_kg("Carbon factors, kg CO₂e per kg", _used(result.carbon_factors, mixes))
    if result.prices:
        say_per_kg("Prices per kg", result.prices)
    say(result.note)
    say_model(reference.prediction.model)


def _used(per_kg: dict[str, float], mixes: Sequence["TrialMix"]) -> dict[str, float]:
    return {name: figure for name, figure in per_kg.items() if any(mix.weights.get(f"{name}_kg_m3") for mix in mixes)}


def _strength(unit: "Unit", *figures_mpa: float) -> str:
    """In the unit of the specification."""
    from mixstrength.concrete.codes.aci import MPA_PER_UNIT

    return "–".join(amount(each / MPA_PER_UNIT[unit], unit).removesuffix(f" {unit}") for each in figures_mpa)


def _figures(unit: "Unit") -> dict[str, Callable[["TrialMix"], str]]:
    strengths = partial(_strength, unit)
    return {
        "w/b": lambda mix: f"{mix.water_binder_ratio:.3f}",
        "Binder, kg/m³": lambda mix: f"{mix.binder_kg_m3:.0f}",
        "Replaced, %": lambda mix: f"{mix.replacement_percent:.1f}",
        f"Strength, {unit}": lambda mix: strengths(mix.prediction.strength_mpa),
        f"Interval, {unit}": lambda mix: strengths(
            mix.prediction.interval.lower_mpa, mix.prediction.interval.upper_mpa
        ),
        f"Assured mean, {unit}": lambda mix: strengths(mix.assured_mean_mpa),
        "Carbon, kg CO₂e/m³": lambda mix: f"{mix.carbon_kg_co2e_m3:.0f}",
        "Carbon saving, %": lambda mix: f"{mix.carbon_saving_percent:.1f}",
        "Cost per m³": lambda mix: "" if mix.cost_per_m3 is None else f"{mix.cost_per_m3:.2f}",
        "Cost saving, %": lambda mix: "" if mix.cost_saving_percent is None else f"{mix.cost_saving_percent:.1f}",
    }


def _limit(rule: "RuleResult") -> str:
    ends = " to ".join(f"{end:.5g}" for end in (rule.min, rule.max) if end is not None)
    name = f"Probability of the {rule.rule}" if rule.probability_text else rule.rule[0].upper() + rule.rule[1:]
    return " ".join(filter(None, [f"{name},", ends, rule.unit]))


def _outcome(rule: "RuleResult") -> str:
    return rule.probability_text or f"{rule.value:g}{'' if rule.passed else ' NO'}"


def _shortfall(mix: "TrialMix") -> str:
    return "yes" if mix.meets else f"no: {', '.join(dict.fromkeys(each.code.replace('_', ' ') for each in mix.unmet))}"
