"""What to say of a field that is not known. A material is never offered in place of another."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from mixstrength.concrete.fields import FIELDS
from mixstrength.concrete.materials import ADDITIONS, MATERIALS

UNKNOWN_FIELD = ("unknown_field", "is not a known field")
_AMOUNT = re.compile(r"_(kg_m3|percent|kg|pct)$")
_MATERIAL_NAMED = {name.replace(" ", "_"): each for each in MATERIALS for name in (each.name, *each.aliases)}


def unknown_field(name: str, known: Collection[str]) -> tuple[str, str]:
    """The error's code and message."""
    typed = name[:100].lower()
    stem = _AMOUNT.sub("", typed)
    if spelt := _misspelt(stem, _MATERIAL_NAMED):
        material = _MATERIAL_NAMED[spelt]
        is_share = typed.endswith(("percent", "pct")) and material.percent_field in FIELDS
        meant = material.percent_field if is_share else material.mass_field
    else:
        others = sorted(set(known) - {field for each in MATERIALS for field in (each.mass_field, each.percent_field)})
        meant = _misspelt(typed, others) or next((other for other in others if stem in other.split("_")), "")
    if meant in known and meant != name:
        return UNKNOWN_FIELD[0], f"{UNKNOWN_FIELD[1]}: did you mean {meant}?"
    if stem != typed and not spelt:
        covered = ", ".join(addition.name for addition in ADDITIONS)
        return "material_not_covered", f"{stem} is not a material that is covered; the additions are {covered}"
    return UNKNOWN_FIELD


def _misspelt(typed: str, names: Collection[str]) -> str:
    """The name that `typed` is within a slip of the hand of, if any."""
    close = get_close_matches(typed, [name for name in names if abs(len(name) - len(typed)) <= 2], 1, 0.82)
    return close[0] if close else ""
