"""The units that a header or a cell may name, and what they are worth."""

import re
import unicodedata
from functools import lru_cache

from mixstrength.concrete.materials import SUPERPLASTICIZER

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
DEGREES = {"°C": 1.0, "°F": 5 / 9}
STRESS = {"MPa": 1.0, "psi": _MPA_PER_PSI, "ksi": 1000 * _MPA_PER_PSI, "kgf/cm²": 0.0980665}
ZERO = {"°F": 32.0}

_PER = r" ?(?:/|per|[.·*])? ?"
# Other code pages show Windows' ³ as ł or і.
_M3 = r"(?:m ?[-−]?[3łі?]|cu\.? ?m|cubic met(?:er|re)|mc)"
_YD3 = r"(?:yd ?3?|cu\.? ?yd|cy|cubic yard)"
_ALONE = r"(?<=[( ])(?<!class )(?<!type )"  # fly ash comes in the classes C and F
_SPELLINGS = {  # where one spelling begins another, the longer comes first
    "mL/100 kg": rf"ml{_PER}100 ?kg",
    "fl oz/cwt": rf"(?:fl\.? ?)?oz{_PER}(?:cwt|100 ?lbs?)",
    "fl oz/yd³": rf"(?:fl\.? ?)?oz{_PER}{_YD3}",
    "kgf/cm²": rf"kgf?{_PER}cm2|ksc",
    KG_M3: rf"kgs?(?:{_PER}{_M3})?|kgm3",
    LB_YD3: rf"lbs?(?:{_PER}{_YD3})?|pcy",
    "mL/m³": rf"ml{_PER}{_M3}",
    "L/m³": rf"(?:lit(?:er|re)s?|ltr?|l(?!-))(?:{_PER}{_M3})?",
    "gal/yd³": rf"gal(?:lons?)?(?:{_PER}{_YD3})?",
    PERCENT: r"(?:wt\.? ?)?%|per ?cent(?:age)?|pct",
    FRACTION: r"fraction",
    "MPa": rf"mpa|n{_PER}mm ?[-−]?2",
    "psi": r"psi",
    "ksi": r"ksi",
    "°C": rf"(?:°|deg(?:rees?)?\.?) ?c|oc|celsius|{_ALONE}c(?=\)|$)",
    "°F": rf"(?:°|deg(?:rees?)?\.?) ?f|fahrenheit|{_ALONE}f(?=\)|$)|(?<=\()of(?=\))",
    "days": r"days?|(?<=.)d|tagen?|dias|jours",
    "hours": r"hours?|hrs?|(?<=.)h|stunden|horas|heures",
    "minutes": r"minutes",
    "weeks": r"weeks?|wks?",
    "months": r"months|(?<=\()month",
    "years": r"years|yrs|(?<=\()year",
}
_NAMES = list(_SPELLINGS)
# A unit that runs on, as in kg/batch or kg/ft3, is not one of ours.
_UNIT = re.compile(
    r"(?:(?<![a-z/])|(?=[%°]))(?:"
    + "|".join(f"({spelling})" for spelling in _SPELLINGS.values())
    + r")(?:(?<=%)|(?![a-z0-9/]| ?/| per ))"
)


def plain(text: str) -> str:
    """Lower case, without accents or typographic variants, and with one kind of bracket and of space."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|MPa)", " ", text).replace("º", "°").replace("˚", "°")
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(text.casefold().translate(str.maketrans("[]{}_’′⁄", "()() ''/", "^")).split())


def split_unit(text: str) -> tuple[str, str | None]:
    """Plain text without its unit, and that unit. Of several, the last counts."""
    found = list(_UNIT.finditer(text))
    if not found:
        return text, None
    last = found[-1]
    unit = _NAMES[(last.lastindex or 1) - 1]
    return _UNIT.sub(lambda match: " " if match.lastindex == last.lastindex else match[0], text), unit


@lru_cache(maxsize=1024)
def unit_named(text: str) -> str | None:
    """The unit that `text` names and nothing else, as in a row of units or after a number."""
    rest, unit = split_unit(f"({plain(text).strip('()')})")
    return None if rest.strip("() .") else unit


def mentions(text: str, unit: str) -> bool:
    """`text` is `plain`."""
    return any(_NAMES[(found.lastindex or 1) - 1] == unit for found in _UNIT.finditer(text))
