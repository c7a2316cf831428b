"""Numbers in words, wherever an answer or a command shows them."""

from math import ceil, floor

_UNITS = {"_kg_m3": "kg/m³", "_m3": "m³", "_percent": "%", "_days": "days", "_c": "°C"}
_NAMES = {"water_binder_ratio": "w/b", "ggbfs": "slag", "rha": "RHA"}


def probability_text(probability: float) -> str:
    """Rounded toward a half, so that it never shows a threshold that it missed; and never 0 or 100 %."""
    percent = round(100 * probability, 6)
    if not 1 <= percent <= 99:
        return "over 99 %" if percent > 99 else "under 1 %"
    return f"{floor(percent) if percent > 50 else ceil(percent)} %"


def amount(value: float, unit: str | None, decimals: int | None = None) -> str:
    """A strength has the decimals that its unit is read to."""
    decimals = {"MPa": 1, "psi": 0}.get(unit or "") if decimals is None else decimals
    number = f"{value:g}" if decimals is None else f"{value:.{decimals}f}"
    unit = "day" if (number, unit) == ("1", "days") else unit
    return f"{number} {unit}" if unit else number


def listing(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def name_of(field: str) -> str:
    """A field in words, without its unit."""
    name = next((field.removesuffix(ending) for ending in _UNITS if field.endswith(ending)), field)
    return _NAMES.get(name, name.replace("_", " "))


def unit_of(field: str) -> str | None:
    """A field's name ends in its unit."""
    return next((unit for ending, unit in _UNITS.items() if field.endswith(ending)), None)
