"""What a spreadsheet's number format does to a number's meaning."""

import re
from functools import lru_cache

GENERAL = "General"


@lru_cache(maxsize=1024)
def effect_of(code: str) -> tuple[float, int, str] | None:
    """The factor, the least digits and the unit that a format shows, or None if it only rounds."""
    section = re.sub(r"\[[^\]]*\]|[_*].", "", code[:200].split(";")[0])
    bare = re.sub(r'"[^"]*"|\\.', "", section)
    if "%" in bare:
        return 100, 0, "%"
    if len(bare) > 1 and not section.strip("0"):
        return 1, len(bare), ""
    after = re.search(r'(?:[0#?]|General)((?:"[^"]*"|\\.|[^0#?"\\])*+)$', section)
    unit = re.sub(r'["\\]', "", after[1]).strip() if after else ""
    return (1, 0, f" {unit}") if re.search(r"[^\W\d_]|[%°]", unit) else None


def shown(value: object, code: str) -> object:
    """A number as text where its format says more than it does: 40%, 24 h, or the id 007. It is never rounded."""
    if type(value) not in (int, float) or (effect := effect_of(code)) is None:
        return value
    factor, digits, unit = effect
    return f"{value * factor:.15g}".zfill(digits) + unit  # type: ignore[operator]
