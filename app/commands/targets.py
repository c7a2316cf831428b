"""The options that say what a mix must meet, for `check` and `design`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import click

from .options import given, together

_ACI_ONLY = ("specified_strength_mpa", "specified_strength_psi")
_SPECIFICATION = (
    *(*_ACI_ONLY, "strength_class", "exposure_classes", "nominal_max_aggregate_mm", "counted_in_full"),
    "plain_concrete",
    *("standard_deviation_mpa", "standard_deviation_psi", "test_count"),
)
_OTHER_AGE = ("age_days", "curing_temperature_c", "target_mean_mpa")


def listed(texts: Iterable[str]) -> list[str]:
    """An option that may be repeated, or hold several names with commas between."""
    return [name.strip() for text in texts for name in text.split(",")]


def _other_ages(_context: click.Context, _option: click.Parameter, texts: Iterable[str]) -> list[dict[str, float]]:
    ages = []
    for text in texts:
        if not (match := re.fullmatch(r"({0})(?:@({0}))?=({0})".format(r"\d*\.?\d+"), text.replace(" ", ""))):
            raise click.BadParameter(f"{text!r} is not DAYS=MPA or DAYS@°C=MPA, such as 2=15 or 2@10=15")
        ages.append({name: float(number) for name, number in zip(_OTHER_AGE, match.groups(), strict=True) if number})
    return ages


target_options = together(
    click.option("--target-mean-mpa", type=float, help="A required mean strength, in place of a specification."),
    click.option("--specified-strength-mpa", type=float, help="ACI 301: f'c on cylinders."),
    click.option("--specified-strength-psi", type=float, help="ACI 301: the same in psi."),
    click.option(
        "--strength-class",
        metavar="CLASS",
        callback=lambda _context, _option, text: text and text.upper().replace(" ", ""),
        help="EN 206, such as C30/37.",
    ),
    click.option(
        "--exposure",
        "exposure_classes",
        multiple=True,
        metavar="CLASS",
        callback=lambda _context, _option, texts: listed(map(str.upper, texts)),
        help="Of ACI 318-19, such as F1, or of EN 206, such as XC4. Repeatable.",
    ),
    click.option("--nominal-max-aggregate-mm", type=float, help="ACI 318-19: sets the air of F1, F2 and F3."),
    click.option("--plain-concrete", is_flag=True, default=None, help="ACI 318-19: unreinforced, which eases F3."),
    click.option(
        "--counted-in-full",
        multiple=True,
        metavar="ADDITION",
        callback=lambda _context, _option, texts: listed(texts),
        help="EN 206: count it wholly as cement, not by its k-value. Repeatable.",
    ),
    click.option(
        "--standard-deviation-mpa", type=float, help="The plant's batch-to-batch scatter.  [default: from plant tests]"
    ),
    click.option("--standard-deviation-psi", type=float, help="ACI 301: the same in psi."),
    click.option("--test-count", type=int, help="ACI 301: the tests behind that deviation, 15 or more."),
    click.option(
        "--other-age",
        "other_ages",
        multiple=True,
        metavar="DAYS[@°C]=MPA",
        callback=_other_ages,
        help="A mean that must be reached as well, such as 2=15, or 2@10=15 when cured at 10 °C. Repeatable.",
    ),
)


def with_specification(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were set, with `target_options` gathered into a specification."""
    stated = given(options)
    specification = {name: stated.pop(name) for name in _SPECIFICATION if name in stated}
    is_aci = any(name in specification for name in _ACI_ONLY)
    if sum((is_aci, "strength_class" in specification, "target_mean_mpa" in stated)) != 1:
        raise click.UsageError(
            "give one of --target-mean-mpa, --strength-class (EN 206), or --specified-strength-mpa or -psi (ACI)"
        )
    if "target_mean_mpa" not in stated:
        return stated | {"specification": {"code": "aci" if is_aci else "en206", **specification}}
    if specification:
        raise click.UsageError("exposure classes and a test record go with a specification, not a target mean")
    return stated
