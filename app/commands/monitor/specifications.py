"""The options that give each mix code its specification."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from ..inputs import json_object, reading
from ..options import given, together

_STRENGTHS = ("strength_class", "specified_strength_mpa", "specified_strength_psi")


def _by_code(name: str, metavar: str, text: str) -> Any:
    """An option whose values are split into a mix code, which is empty for all the others, and what is said of it."""

    def split(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[tuple[str, str]]:
        parts = (each.rpartition("=") for each in texts)
        return [(code.strip(), value.upper().replace(" ", "")) for code, _, value in parts]

    return click.option(name, multiple=True, metavar=f"[CODE=]{metavar}", callback=split, help=f"{text} Repeatable.")


specification_options = together(
    _by_code("--strength-class", "CLASS", "EN 206, such as C30/37. Without a code, it is for all that have none."),
    _by_code("--specified-strength-mpa", "NUMBER", "ACI 318: f'c on cylinders."),
    _by_code("--specified-strength-psi", "NUMBER", "ACI 318: the same in psi."),
    _by_code("--exposure", "CLASSES", "Such as XC4,XF1, whose limits the spare binder keeps. Without a code, for all."),
    click.option(
        "--specifications",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        metavar="FILE",
        help="A .json file that maps mix codes to specifications, as /check takes them.",
    ),
)


def with_specifications(options: Mapping[str, Any], in_tables: Iterable[Mapping[Any, Any]]) -> dict[str, Any]:
    """The options that were set, with `specification_options` laid over the tables', as the library takes them."""
    from mixstrength.concrete.labels import key_of

    request = given(options)
    stated = [each for table in in_tables for each in table.items()]
    if path := request.pop("specifications", None):
        with reading(path) as content:
            stated += json_object(content).items()
    for name in _STRENGTHS:
        standard, read = ("en206", str) if name == "strength_class" else ("aci", click.FLOAT)
        stated += [(code, {"code": standard, name: read(value)}) for code, value in request.pop(name, ())]
    by_key: dict[str, Any] = {}
    written = {key_of(code): str(code) for code, _ in (*stated, *request.get("exposure", ()))}
    for code, specification in stated:
        by_key[key_of(code)] = _laid_over(by_key.get(key_of(code), {}), specification)
    for code, classes in request.pop("exposure", ()):
        if not (base := by_key.get(key_of(code), by_key.get("", {}))) and (code or not by_key):
            raise click.UsageError(f"--exposure needs a strength class, or an f'c, for {code or 'the mixes'}")
        for key, each in ({key_of(code): base} if code else by_key).items():
            by_key[key] = each | {"exposure_classes": [*each.get("exposure_classes", []), *classes.split(",")]}
    of_others = by_key.pop("", None)
    by_code = {written[key]: specification for key, specification in by_key.items()}
    return request | given({"specification": of_others, "specifications": by_code})


def _laid_over(earlier: Mapping[str, Any], later: object) -> dict[str, Any]:
    """A new strength keeps the exposure that was given before it, if they are of one standard."""
    if not isinstance(later, dict):
        raise click.BadParameter("must map each mix code to a specification", param_hint="--specifications")
    kept = earlier if earlier.get("code") == later.get("code") else {}
    return {field: kept[field] for field in kept if field not in _STRENGTHS} | later
