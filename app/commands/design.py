"""`mixstrength design`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from mixstrength.concrete.materials import ADDITIONS, SUPERPLASTICIZER
from mixstrength.schemas.wording import amount

from . import options as shared
from .inputs import load, read_mix, with_plant
from .printing import print_table, say, say_model, say_per_kg, say_warnings
from .targets import listed, target_options, with_specification

if TYPE_CHECKING:
    from mixstrength.concrete.codes.aci import Unit
    from mixstrength.schemas.designs import Design, RuleResult, TrialMix
    from mixstrength.schemas.results import AssessedMix, InputInfo

_BOUNDED = (
    *("binder_kg_m3", "cement_kg_m3", "water_binder_ratio", "replacement_percent"),
    *(addition.percent_field for addition in ADDITIONS),
)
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
@click.option("--count", type=int, help="Trial mixes to propose.  [default: 3]")
@click.option(
    "--addition",
    "additions",
    multiple=True,
    metavar="NAME",
    help=f"One that the plant has: {', '.join(each.name for each in ADDITIONS)}; or none. Repeatable.  "
    "[default: those in MIX, and the family's own]",
)
@_bound_options
@shared.per_kg_option("--price", "prices", "Per kg, in any currency; cement and each addition are required.")
@shared.carbon_option
@shared.plant_options
@shared.model_options
@shared.json_option
def design(family: str, mix: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Propose trial mixes with the least carbon or cost.

    They keep the water, air and sand share of MIX, your reference, and stay within a practical step of it or of a
    tested mix. A limit of your own that lies further out widens that step. The exit status is 1 if none qualifies.
    """
    model = load(family, options)
    bounds = {field: shared.given({end: options.pop(f"{end}_{field}") for end in _ENDS}) for field in _BOUNDED}
    options["bounds"] = shared.given(bounds)
    additions = listed(options.pop("additions"))
    chosen: dict[str, Any] = {"additions": [name for name in additions if name != "none"]} if additions else {}
    result = model.design(read_mix(model, mix), **with_specification(with_plant(model, options)), **chosen)
    if as_json:
        click.echo(result.model_dump_json(indent=2))
    else:
        _show(result, model.info.inputs)
    if not result.mixes:
        raise click.exceptions.Exit(1)


def _show(result: "Design", inputs: Sequence["InputInfo"]) -> None:
    reference, needed = result.reference, result.requirement
    columns = {"Reference": reference} | {f"Trial {number}": mix for number, mix in enumerate(result.mixes, 1)}
    mixes = list(columns.values())
    say(
        f"Required mean: {amount(needed.required_mean, needed.unit)} on a {needed.specimen} ({needed.derivation}).",
        result.message,
    )
    figures = _figures(needed.unit)
    rows = [[name, *map(figure, mixes)] for name, figure in figures.items() if figure(reference)]
    for rules in list(zip(*(mix.rules for mix in mixes), strict=True))[1:]:
        rows += [[_limit(rules[0]), *map(_outcome, rules)]] if rules[0].value is not None else []
    rows.append(["Meets the requirement", *("yes" if mix.meets else "NO" for mix in mixes)])
    print_table(["", *columns], [*_weights(mixes, inputs), *rows], text_columns=(0,))
    say(*(f"Reference: {finding.message}" for finding in reference.unmet))
    if result.plan:
        say("The mixes to test:")
        names = [f"Test {number}" for number, _ in enumerate(result.plan, 1)]
        print_table(["", *names], _weights(result.plan, inputs), text_columns=(0,))
    if result.frontier:
        say("The least carbon for each assured mean:")
        shown = [name for name in figures if name.startswith(("Assured", "Carbon, ", "w/b", "Binder", "Replaced"))]
        rows = [[*(figures[name](mix) for name in shown), _shortfall(mix)] for mix in result.frontier]
        print_table([*shown, "Meets the requirement"], rows, text_columns=(len(shown),))
    say_warnings(warning for mix in mixes for warning in mix.prediction.warnings)
    say_per_kg("Carbon factors, kg CO₂e per kg", result.carbon_factors)
    if result.prices:
        say_per_kg("Prices per kg", result.prices)
    say(result.note)
    say_model(reference.prediction.model)


def _figures(unit: "Unit") -> dict[str, Callable[["TrialMix"], str]]:
    """Strengths are in the unit of the specification."""
    from mixstrength.concrete.codes.aci import MPA_PER_UNIT

    def strengths(*figures_mpa: float) -> str:
        return "–".join(amount(each / MPA_PER_UNIT[unit], unit).removesuffix(f" {unit}") for each in figures_mpa)

    return {
        "w/b": lambda mix: f"{mix.water_binder_ratio:.3f}",
        "Binder, kg/m³": lambda mix: f"{mix.binder_kg_m3:.0f}",
        "Replaced, %": lambda mix: f"{mix.replacement_percent:.1f}",
        f"Strength, {unit}": lambda mix: strengths(mix.prediction.strength_mpa),
        f"Interval, {unit}": lambda mix: strengths(
            mix.prediction.interval.lower_mpa, mix.prediction.interval.upper_mpa
        ),
        f"Assured mean, {unit}": lambda mix: strengths(mix.assured_mean_mpa),
        "Reaches the required mean": lambda mix: mix.probability_text,
        "Carbon, kg CO₂e/m³": lambda mix: f"{mix.carbon_kg_co2e_m3:.0f}",
        "Carbon saving, %": lambda mix: f"{mix.carbon_saving_percent:.1f}",
        "Cost per m³": lambda mix: "" if mix.cost_per_m3 is None else f"{mix.cost_per_m3:.2f}",
        "Cost saving, %": lambda mix: "" if mix.cost_saving_percent is None else f"{mix.cost_saving_percent:.1f}",
    }


def _weights(mixes: Sequence["AssessedMix"], inputs: Sequence["InputInfo"]) -> list[list[str]]:
    """In whole kilograms, at which a trial still passes its check."""

    def cell(mix: "AssessedMix", name: str) -> str:
        value, whole = mix.weights.get(name, 0), name.endswith("kg_m3") and name != SUPERPLASTICIZER.mass_field
        return value if isinstance(value, str) else f"{round(value, 0 if whole else 2):g}"

    used = [spec for spec in inputs if any(spec.name in mix.weights for mix in mixes)]
    return [[f"{spec.label}, {spec.unit}".rstrip(", "), *(cell(mix, spec.name) for mix in mixes)] for spec in used]


def _limit(rule: "RuleResult") -> str:
    ends = " to ".join(f"{end:g}" for end in (rule.min, rule.max) if end is not None)
    return f"{rule.rule[0].upper()}{rule.rule[1:]}, {ends} {rule.unit or ''}".rstrip()


def _outcome(rule: "RuleResult") -> str:
    return rule.probability_text or f"{rule.value:g}{'' if rule.passed else ' NO'}"


def _shortfall(mix: "TrialMix") -> str:
    return "yes" if mix.meets else f"no: {', '.join(dict.fromkeys(each.code.replace('_', ' ') for each in mix.unmet))}"
