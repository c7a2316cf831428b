"""What a column's header means."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from functools import lru_cache

from mixstrength.concrete.specimens import Specimen
from mixstrength.tables import units


class Kind(StrEnum):
    CEMENT = "cement"
    GGBFS = "slag"
    RHA = "rice husk ash"
    REPLACEMENT = "replacement level"  # of whichever addition the family has
    BINDER = "binder"
    WATER_BINDER = "water/binder ratio"
    WATER = "water"
    FINE = "fine aggregate"
    FA = "FA"  # fine aggregate or fly ash: the other columns decide
    COARSE = "coarse aggregate"
    SUPERPLASTICIZER = "superplasticizer"
    AGE = "age"
    TEMPERATURE = "curing temperature"
    AIR = "air content"
    STRENGTH = "strength"
    SPECIMEN = "specimen"
    STUDY = "study"
    LABEL = "label"
    UNMODELLED = "a material that the model does not cover"
    DESCRIPTION = "description"  # known to be no input, such as a slump or a cement's type
    UNKNOWN = "unknown"


MATERIALS = (
    *(Kind.CEMENT, Kind.GGBFS, Kind.RHA, Kind.BINDER, Kind.WATER),
    *(Kind.FINE, Kind.FA, Kind.COARSE, Kind.SUPERPLASTICIZER),
)


@dataclass(frozen=True)
class Meaning:
    kind: Kind
    unit: str | None = None
    part: str = ""  # tells one of several sands, stones or specimens from the others
    age_days: float | None = None  # of a strength
    specimen: Specimen | None = None
    resembles: Kind | None = None  # an input that an unknown header may stand for


_SLAG = r"(?:ground )?(?:granulated )?(?:blast ?furnace )?slag(?: cement| powder)?|g?g?bfs|ggbs|gbs|huttensand|escoria"
_RHA = r"rha|rice (?:husk|hull) ash"
_BINDER = r"(?:b|cm|binders?|cementitious(?: materials?)?)"
_AGG = r"agg(?:regates?|r|s)?"
_SHARE = rf"(?: (?:replacement|replaced|substitution|share|proportion|level|ratio|{_BINDER}|cement))*"
_NAMES = {
    Kind.WATER_BINDER: rf"(?:w|water) ?(?:{_BINDER}|c (?:s|slag|p|rha))(?: ?(?:ratio|r))?",
    Kind.CEMENT: r"c|o?pc|(?:ordinary )?(?:portland )?cement(?: o?pc)?|(?:cement )?cem i|zement|ciment|[ce]{2}mento",
    Kind.GGBFS: rf"(?:replacement )?(?:{_SLAG})(?: (?:{_SLAG}))?{_SHARE}",
    Kind.RHA: rf"(?:replacement )?(?:{_RHA})(?: (?:{_RHA}))?{_SHARE}",
    Kind.REPLACEMENT: rf"(?:cement )?(?:replacement|substitution){_SHARE}",
    Kind.BINDER: _BINDER,
    Kind.WATER: r"w|(?:(?:free|mix|mixing|eff|effective|net) )?water(?: eff)?|wasser|eau|agua",
    Kind.FA: r"f ?a",
    Kind.FINE: rf"(?:nfa|fine(?: ?{_AGG})?|(?:fine |coarse |m )?sand)(?: sand| fa)?|{_AGG} fine|sable|arena",
    Kind.COARSE: rf"(?:n?c ?a|coarse(?: ?{_AGG})?|gravel|stone)(?: gravel| stone| ca)?|{_AGG} coarse|kies|grava",
    Kind.SUPERPLASTICIZER: r"(?:sp|hrwra?|pce|(?:super ?)?plastici[sz]ers?|(?:high range )?water reducer)"
    rf"(?: sp| admixture)?(?: {_BINDER})?",
    Kind.AGE: r"(?:(?:test|testing|curing|concrete|specimen) )?age(?: test| testing)?|curing (?:time|period|duration)"
    r"|alter|edad|idade",
    Kind.TEMPERATURE: r"t|(?:(?:curing|cure) )?temp(?:erature|eratur|eratura)?(?: curing)?",
    Kind.AIR: r"(?:(?:entrained|entrapped|fresh|measured|target|design) )?air(?: voids?| volume)?|luftgehalt",
    Kind.SPECIMEN: r"(?:specimen|sample)(?: type| shape)?|shape",
    Kind.STUDY: r"(?:study|lab|laboratory|plant|source|reference|ref)(?: id| no| number| name)?|doi",
    Kind.LABEL: r"(?:mix|mixture|batch|sample|specimen|test|trial) ?(?:id|no|nr|number|name|code|mark|ref)?|id|name|no",
}
_FILLER = (
    r"\b(?:content|dosage|dose|amount|quantity|qty|mass|weight|wt|total|ssd|of|by|in|at|to|the"
    r"|component \d|a m3 mixture|megapascals)\b"  # these three are from Yeh's public table
)
_PART = (
    r"\b(?:\d+(?: \d+)*(?: ?mm| inch)?|no(?= \d)"
    r"|natural|crushed|river|dune|washed|manufactured|limestone|granite|basalt)\b"
)
_GRADE = r"\b(?:(?:class|type|grade|no) (?:[a-fn]|i(?: ii)?|\d{1,3})|[345]2 5 ?[nr]?|[345]3 grade)\b"
_PROPERTY = (
    r"\b(?:cost|price|moisture|absorption|abs|density|gravity|sg|fineness|blaine|modulus|size|carbon|e?co2e?|gwp"
    r"|activity|loi|solids)\b"
)
_REMARK = (
    r"\b(?:type|class|grade|brand|name|supplier|source|id|no|lot|code|notes?|comments?|remarks?|slump|flow|air|yield"
    r"|volume|saving|shrinkage|creep|chloride|tensile|flexural|split\w*|target|specified|required|predicted|lower|upper"
    r"|characteristic|fck|load|unit|sum|humidity|setting|diameter|height|year|rows?|line|index|unnamed)\b"
)
_WHOLE = r"(?:(?:mix|batch|concrete|fresh|aggregates?|paste|cube|cylinder|specimen|sample) ?)*"
_UNMODELLED = (
    r"\b(?:fly ?ash|p?fa|ash|flugasche|silica ?fume|micro ?silica|nano ?silica|c?sf|(?:meta ?)?kaolin|mk|clay|lime"
    r"|limestone|filler|powder|dust|pozzolans?|zeolite|pofa|scms?\d?|fib(?:er|re)s?|rca|rfa|recycled|lightweight"
    r"|rubber|glass|aea|accelerat\w+|retard\w+|admix\w*|additives?|latex|polymer|air entrain\w+"
    r"|cem i{2,3}|cement \d|ppc)\b"
)
_STRENGTH = (
    r"(?:(?:concrete|measured|actual|tested|test|compressive|compression|comp|crushing|strength|str|results?"
    r"|cs|ucs|fcm?|fcu|f c|f|r) ?)*"
)
SHAPES: dict[Specimen, str] = {"cube": r"\b(?:cubes?|fcu)\b", "cylinder": r"\b(?:cylinders?|cyl)\b"}
_SPELT = {"age": Kind.AGE, "temperature": Kind.TEMPERATURE, "superplasticizer": Kind.SUPERPLASTICIZER}
_HINTS = {
    Kind.AGE: r"\b(?:age[ds]?|maturity|duration|months|years|cur(?:ed|ing) for|test(?:ing)? date|date test\w*)\b",
    Kind.TEMPERATURE: r"\btemp(?!l)|°|\bdeg|\bcur(?:ed?|ing)\b",
    Kind.SUPERPLASTICIZER: r"plasti|\b(?:sp|hrwra?|wra?|reducer)\b",
}
_LARGEST_SAND_MM = 5
_LONGEST_HEADER = 120


def meaning_of(header: str) -> Meaning:
    return _meaning_of(header[:_LONGEST_HEADER])


@lru_cache(maxsize=4096)
def _meaning_of(header: str) -> Meaning:
    text = units.plain(header)
    if strength := _strength(text):
        return strength
    if re.search(rf"\b(?:w|water|{_SLAG}|{_RHA}) ?(?:/|to) ?(?:c|cement)\b", text):
        return Meaning(Kind.UNKNOWN)  # a ratio to cement may or may not mean one to the whole binder
    rest, unit = units.split_unit(text)
    name = _words(rest)
    if unit in units.TIME and name in ("", "t", "time", "curing", "cure", "test"):
        return Meaning(Kind.AGE, unit)
    if unit in units.DEGREES and name in ("curing", "cure"):
        return Meaning(Kind.TEMPERATURE, unit)
    if kind := _named(name) or _glossed(rest):
        is_share = kind in (Kind.GGBFS, Kind.RHA) and re.search(r"/ ?b|repl|subst|share|ratio|level|proportion", rest)
        return Meaning(kind, unit, part="share" if is_share else "")
    part, whole = " ".join(re.findall(_PART, name)), _words(re.sub(_PART, " ", name))
    if "mm" in part and re.fullmatch(f"(?:{_AGG})?", whole):
        whole = "coarse" if max(map(int, re.findall(r"\d+", part))) > _LARGEST_SAND_MM else "fine"
    if (kind := _named(whole)) in (Kind.FINE, Kind.COARSE):
        return Meaning(kind, unit, part)
    return _unlisted(text, name, unit)


def _words(text: str) -> str:
    return " ".join(re.sub(_FILLER, " ", re.sub(r"[\W_]+", " ", text)).split())


def _named(name: str) -> Kind | None:
    return next((kind for kind, pattern in _NAMES.items() if re.fullmatch(pattern, name)), None)


def _strength(text: str) -> Meaning | None:
    """`CS`, `Cube strength (MPa)`, `7 day`, `f28`, `28d #2` and the like."""
    age_days = None
    if age := re.search(r"(\d+(?:\.\d+)?)[ -]?(days?|d|hours?|hrs?|h|weeks?)\b", text):
        age_days = float(age[1]) * units.TIME[units.unit_named(age[2]) or "days"]
    elif age := re.search(
        r"(?:(?<=\bf)|(?<=\br)|(?<=\bfc)|(?<=f'c)|(?<=\bcs)|(?<=fc[mu]))(\d+)\b|(?<=day )(\d+)", text
    ):
        age_days = float(age[1] or age[2])
    elif age := re.search(r"(?<![\d#.])\b(7|14|28|56|90|91)\b(?![.\d])", text):
        age_days = float(age[1])
    rest, unit = units.split_unit(re.sub(r"\bday\b", " ", text.replace(age[0], " ", 1)) if age else text)
    specimen = next((shape for shape, pattern in SHAPES.items() if re.search(pattern, rest)), None)
    name = _words(re.sub(r"\b(?:cubes?|cylinders?|cyl|specimen)\b|\d+(?: ?x ?\d+)? ?mm", " ", rest))
    parts = r"\b(?:\d|[ab]|average|avg|mean)\b"
    part, name = " ".join(re.findall(parts, name)), _words(re.sub(parts, " ", name))
    if not re.fullmatch(_STRENGTH, name) or (unit and unit not in units.STRESS):
        return None
    says_so = unit or re.search(r"str|result|\b(?:u?cs|fc[mu]?|f c)\b", name) or (specimen and part)
    if not says_so and not (age_days and (name in ("f", "r") or specimen or re.search("[dhw]", text))):
        return None
    if name == "f c" and not age_days and not specimen:
        return Meaning(Kind.DESCRIPTION)  # f'c is the strength that was specified
    return Meaning(Kind.STRENGTH, unit, part, age_days, specimen)


def _glossed(text: str) -> Kind | None:
    """A name with a grade, or with another name for itself in brackets: `Type I cement`, `Water (W)`."""
    kinds = {_named(name) for piece in re.split(r"[()]", text) if (name := _ungraded(_words(piece)))}
    return kinds.pop() if len(kinds) == 1 else None


def _ungraded(name: str) -> str:
    return " ".join(re.sub(_GRADE, " ", name).split())


def _unlisted(text: str, name: str, unit: str | None) -> Meaning:
    """A header that names no input. It is harmless, or another material, or perhaps an input by another name."""
    is_dose = unit in units.DOSE or unit in units.WATER or (unit in units.DOSE_BY_BINDER and unit not in units.SHARE)
    is_material = re.search(rf"{_UNMODELLED}|\b(?:{_SLAG}|{_RHA})\b", name)
    close = next((_SPELT[found] for word in name.split() for found in get_close_matches(word, _SPELT, 1, 0.8)), None)
    hinted = next((kind for kind, pattern in _HINTS.items() if re.search(pattern, text)), close)
    if hinted in (Kind.AGE, Kind.TEMPERATURE):
        return Meaning(Kind.UNKNOWN, resembles=hinted)
    # "Class F fly ash" and "Fibre volume (%)" are amounts of a material. "Fly ash class" only describes one.
    describes = _PROPERTY if unit and (is_material or hinted) else f"{_PROPERTY}|{_REMARK}"
    if re.search(describes, _ungraded(name)) or (is_dose and re.fullmatch(_WHOLE, name)):
        return Meaning(Kind.DESCRIPTION)
    if unit in units.DEGREES or (unit in units.TIME and not re.search(r"\d", name)):  # not "Abrasion, 28 d"
        return Meaning(Kind.UNKNOWN, resembles=Kind.AGE if unit in units.TIME else Kind.TEMPERATURE)
    is_aggregate = re.search(rf"\b(?:sand|gravel|stone|{_AGG})\b", name) and not re.search(r"ratio|share|/", text)
    if is_dose or is_material or (is_aggregate and not unit and not re.fullmatch(_WHOLE, name)):
        return Meaning(Kind.UNMODELLED, unit, resembles=hinted)
    return Meaning(Kind.UNKNOWN, resembles=hinted)
