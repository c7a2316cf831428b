"""The units that a header or a cell may name, and what they are worth."""

from functools import lru_cache

from mixstrength.concrete.materials import SUPERPLASTICIZER
from mixstrength.tables.words.kinds import Kind, What
from mixstrength.tables.words.tokens import tokens_of

KG_M3 = "kg/m³"
LB_YD3 = "lb/yd³"
PERCENT = "%"
FRACTION = "a fraction"

_KG_M3_PER_LB_YD3 = 0.593276421
_MPA_PER_PSI = 0.006894757293168
_SP_KG_PER_LITRE = SUPERPLASTICIZER.specific_gravity

# Each maps a unit to its worth in the first one.
MASS = {KG_M3: 1.0, LB_YD3: _KG_M3_PER_LB_YD3}
WATER = MASS | {"L/m³": 1.0, "gal/yd³": 4.951132}
DOSE = MASS | {"L/m³": _SP_KG_PER_LITRE, "mL/m³": _SP_KG_PER_LITRE / 1000, "fl oz/yd³": 0.0386807 * _SP_KG_PER_LITRE}
SHARE = {PERCENT: 1.0, FRACTION: 100.0}
DOSE_BY_BINDER = SHARE | {"mL/100 kg": _SP_KG_PER_LITRE / 1000, "fl oz/cwt": 0.0651985 * _SP_KG_PER_LITRE}
RATIO = {FRACTION: 1.0, PERCENT: 0.01}
TIME = {"days": 1.0, "hours": 1 / 24, "minutes": 1 / 1440, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
CLOCK = TIME | {"seconds": 1 / 86_400}  # no age is given in these
DEGREES = {"°C": 1.0, "°F": 5 / 9}
STRESS = {"MPa": 1.0, "psi": _MPA_PER_PSI, "ksi": 1000 * _MPA_PER_PSI, "kgf/cm²": 0.0980665}
ZERO = {"°F": 32.0}
OF_KIND: dict[What, dict[str, float]] = {
    Kind.AGE: TIME,
    Kind.TEMPERATURE: DEGREES,
    Kind.STRENGTH: STRESS,
    Kind.SPECIFICATION: STRESS,
    Kind.AIR: SHARE,
    Kind.WATER_BINDER: RATIO,
    Kind.WATER_CEMENT: RATIO,
}


@lru_cache(maxsize=4096)
def unit_named(text: str) -> str | None:
    """The unit that `text` names and nothing else, as in a row of units or after a number."""
    tokens = tokens_of(f"({text[:40].strip().strip('()[]')})").without("mark")
    return tokens[0].unit if len(tokens) == 1 else None


def unit_in(text: str) -> str | None:
    """Of several, the last counts."""
    return next((each.unit for each in reversed(tokens_of(text)) if each.unit), None)
