"""What a column's header means. The materials' own names are declared with them."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import StrEnum
from functools import lru_cache

from mixstrength.concrete.cements import cement_number
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    MATERIALS,
    SUPERPLASTICIZER,
    WATER,
    Material,
)
from mixstrength.concrete.specimens import Specimen
from mixstrength.tables.words import units


class Kind(StrEnum):
    """What a column may hold, beside a material."""

    REPLACEMENT = "replacement level"  # all the additions together
    BINDER = "total binder"
    WATER_BINDER = "water/binder ratio"
    WATER_CEMENT = "water/cement ratio"
    FA = "FA"  # fine aggregate or fly ash: the other columns decide
    ASH = "ash"  # fly ash or rice husk ash
    AGE = "age"
    TEMPERATURE = "curing temperature"
    AIR = "air content"
    AIR_ENTRAINER = "air-entraining agent"
    CEMENT_TYPE = "cement type"
    CEMENT_CLASS = "cement strength class"
    CAST = "date of casting"
    TESTED = "date of testing"
    STRENGTH = "strength"
    SPECIMEN = "specimen"
    STUDY = "study"
    LABEL = "id"
    BATCH = "batch"
    UNCOVERED = "a material that is not covered"
    DESCRIPTION = "description"  # known to be no input, such as a slump or a cost
    UNKNOWN = "unknown"


What = Kind | Material
PROPORTIONS: frozenset[What] = frozenset(
    {*MATERIALS, Kind.REPLACEMENT, Kind.BINDER, Kind.WATER_BINDER, Kind.WATER_CEMENT, Kind.FA, Kind.ASH}
)
MEASURES: frozenset[What] = PROPORTIONS | {Kind.AGE, Kind.TEMPERATURE, Kind.AIR, Kind.STRENGTH}


@dataclass(frozen=True)
class Meaning:
    kind: What
    unit: str | None = None
    part: str = ""  # tells one of several sands, stones, cements or specimens from the others
    is_share: bool = False  # of the binder, though it names no unit
    age_days: float | None = None  # of a strength
    specimen: Specimen | None = None
    cement: int | None = None  # the type that a cement's header names, as `cement_number` gives it
    resembles: What | None = None  # what an unknown header may stand for
    stated: str = ""  # the key by which the user said what it is. Nothing is then asked about it
    optional: bool = False  # an empty cell means none


def name_of(kind: What) -> str:
    return kind.label[0].lower() + kind.label[1:] if isinstance(kind, Material) else str(kind)


_BINDER = r"(?:b|cm|tcm|binders?|cementitious(?: materials?)?|bindemittel)"
_AGG = r"agg(?:regates?|r|s)?"
_SHARE = rf"(?: (?:replacement|replaced|substitution|share|proportion|level|ratio|{_BINDER}|cement))*"
_ADDITION = "|".join(addition.headers for addition in ADDITIONS)
_NUMBERED = r" ?(?:id|no|nr|num|number|name|code|mark|ref|reference|designation|series)?"
_NAMES: dict[What, str] = {
    Kind.WATER_BINDER: rf"(?:w|water) ?(?:{_BINDER}|c (?:s|slag|p|rha|fa))(?: ?(?:ratio|r))?(?: eff\w*)?|wbr",
    Kind.FA: rf"f ?a{_SHARE}",
    Kind.ASH: rf"ash{_SHARE}",
    **{each: rf"(?:replacement )?(?:{each.headers})(?: (?:{each.headers}))?{_SHARE}" for each in ADDITIONS},
    **{each: each.headers for each in (CEMENT, WATER, FINE_AGGREGATE, COARSE_AGGREGATE)},
    SUPERPLASTICIZER: rf"(?:{SUPERPLASTICIZER.headers})(?: sp| admixture)?(?: {_BINDER})?",
    Kind.REPLACEMENT: rf"(?:cement |scm )?(?:replacement|substitution){_SHARE}",
    Kind.BINDER: _BINDER,
    Kind.AGE: r"(?:(?:test|testing|curing|concrete|specimen|sample|break) )?age(?: test| testing)?"
    r"|curing (?:time|period|duration)|(?:pruf)?alter|edad|idade",
    Kind.TEMPERATURE: r"t|(?:(?:curing|cure) |lagerungs)?temp(?:erature|eratur|eratura)?(?: curing)?",
    Kind.AIR: r"(?:(?:entrained|entrapped|fresh|measured|target|design) )?air(?: voids?| volume)?|luft(?:poren)?gehalt",
    Kind.AIR_ENTRAINER: r"aea?|air entrain(?:er|ment|ing)(?: agent| admixture)?|air entrained|ae agent|lp mittel",
    Kind.CEMENT_TYPE: r"(?:cement|cem|o?pc) type|type cement|zementart",
    Kind.CEMENT_CLASS: r"(?:cement|o?pc) (?:strength )?(?:class|grade)",
    Kind.CAST: r"(?:date )?(?:cast|casting|made|mou?lded|pour|poured|sampled|sampling|batched|batching|production)"
    r"(?: date| on)?|(?:batch |sample )?date|datum|fecha|herstelldatum",
    Kind.TESTED: r"(?:date )?(?:tested|testing|broken|crushed|crushing)(?: date| on)?|(?:test|break) date|date test"
    r"|prufdatum",
    Kind.SPECIMEN: r"(?:specimen|sample)(?: type| shape)?|shape",
    Kind.STUDY: r"(?:study|lab|laboratory|plant|source|reference|ref)(?: id| no| number| name)?|doi",
    Kind.LABEL: rf"(?:mix|mixture|mix design|mischung|mezcla|trial|specimen|test){_NUMBERED}|id|name|no|label",
    Kind.BATCH: rf"(?:batch|sample|set|ticket|docket){_NUMBERED}",
}
_FILLER = (
    r"\b(?:content|dosage|dose|amount|quantity|qty|mass|weight|wt|total|ssd|of|by|in|at|to|the|input|output|actual"
    r"|component \d|a m3 mixture|megapascals)\b"  # these three are from Yeh's public table
)
_PART = (
    r"\b(?:\d+(?: \d+)*(?: ?mm| inch)?|no(?= \d)"
    r"|natural|crushed|river|dune|washed|manufactured|limestone|granite|basalt)\b"
)
_GRADE = r"\b(?:(?:class|type|grade|no) (?:[a-fn]|i(?: ii)?|\d{1,3})|[345]2 5 ?[nr]?|[345]3 grade)\b"
_SOLD_AS = r"(?i)\b(?:cem ?[iv]+|type [iv]+[lsp]?|plc)\b.*"
_PROPERTY = (
    r"\b(?:costs?|prices?|moisture|absorption|abs|densit\w*|gravity|sg|fineness|blaine|modulus|size|carbon|e?co2e?|gwp"
    r"|activity|loi|solids|preis|kosten|costo|prix|\w*dichte|densidad|(?:si|al|fe|ca|mg|na|k|s)2?o[23]?)\b"
)
OTHER_TEST = (
    r"\b(?:tensile|flexur\w+|split\w*|shrinkage|creep|chloride|abrasion"
    r"|permeability|resistivity|upv|rebound|viscosity|segregation|bleeding)\b"
)
_REMARK = (
    r"\b(?:type\d?|class|grade|brand|name|supplier|source|id|no|nr|num|number|lot|code|notes?|comments?|remarks?|yield"
    r"|slump|flow|spread|workability|consisten\w+|\w*(?:ausbreit|setz)mass|asentamiento|affaissement|abatimento|vebe|funnel|box"
    r"|volume|saving|target|specified|design|nominal|required|predicted|lower|upper|assumed|characteristic|fck|load|unit|sum|ratio"
    r"|humidity|rh|setting|diameter|dia|dimensions?|height|length|width|area|year|rows?|line|index|serial|item|page"
    r"|ticket|docket|lieferschein|truck|order|job|project|contract|invoice|customer|client|site|location|category"
    r"|operator|technician|driver|sd|std|stdev|deviation|cov|cv|range|min|max|count|error|margin|exposure|cover"
    r"|mm|cm|kn|gpa|m3|yd3|cy|usd|eur|gbp|inr|coulombs?)\b|^(?:sl|s n|sr)$"
)
_WHOLE = r"(?:(?:mix|batch|concrete|fresh|aggregates?|paste|powder|cube|cylinder|specimen|sample) ?)*"
_UNCOVERED = (
    r"\b(?:ash|slag|nano\w*|kaolin|clay|lime|filler\d?|powder|dust|pozzolans?|zeolite|pofa|scms?\d?|fib(?:er|re)s?|rca"
    r"|rfa|recycled|lightweight|rubber|glass|accelerat\w+|retard\w+|admix\w*|additives?|latex|polymer|pigments?|ppc"
    rf"|vma|cem i{{2,3}}|cement \d|{_ADDITION})\b"
)
_STRENGTH = (
    r"(?:(?:concrete|measured|actual|tested|test|compressive|compression|comp|crushing|strength|str|results?|breaks?"
    r"|(?:water|wet|moist|standard|lab|laboratory) cur(?:ing|ed)"
    r"|(?:druck)?festigkeit|resistencia|cs|ucs|fcm?|fcu|f c|f|r) ?)*"
)
SHAPES: dict[Specimen, str] = {"cube": r"\b(?:cubes?|fcu|wurfel)\b", "cylinder": r"\b(?:cylinders?|cyl|zylinder)\b"}
AVERAGES = ("average", "avg", "ave", "av", "mean")
_SPELT: dict[str, What] = {"age": Kind.AGE, "temperature": Kind.TEMPERATURE, "superplasticizer": SUPERPLASTICIZER}
_HINTS: dict[What, str] = {
    Kind.AGE: r"\b(?:age[ds]?|maturity|duration|months|years|cur(?:ed|ing) for)\b",
    Kind.TEMPERATURE: r"\btemp(?!l)|°|\bdeg|\bcur(?:ed?|ing)\b|lagerung|steam|autoclav",
    SUPERPLASTICIZER: r"plasti[cs]i|\b(?:sp|hrwra?|wra?|reducer)\b|^(?:chemical )?admix\w*(?: ?[(,].*| kg.*)?$",
    Kind.AIR: r"\b(?:air|voids?)\b",
    Kind.CEMENT_CLASS: r"\bcemen\w* .*\b(?:class|strength)\b",
    WATER: r"^(?:\w+ )?water\b",
    # Never a bare slag or ash, of which there are many kinds.
    **{each: each.label.lower() for each in ADDITIONS[1:]},
}
_LARGEST_SAND_MM = 5
_LONGEST_HEADER = 120


def meaning_of(name: str, group: str = "") -> Meaning:
    """`group` is what stands above the name, over one column or several."""
    return _under(name[:_LONGEST_HEADER], group[:_LONGEST_HEADER]) if group else _meaning_of(name[:_LONGEST_HEADER])


@lru_cache(maxsize=4096)
def _under(name: str, group: str) -> Meaning:
    own, above, both = _meaning_of(name), _meaning_of(group), _meaning_of(f"{group} {name}"[:_LONGEST_HEADER])
    text, unit = units.split_unit(re.sub(r"\b\d[\d.]* ?(?:%|°|kg|lb)\S*", " ", units.plain(group)))  # 6 % is no unit
    unit = units.unit_named(group) or unit
    if both.kind is Kind.STRENGTH and (own.kind is Kind.STRENGTH or own.kind not in MEASURES or len(name) == 1):
        return both
    if own.kind in (*MEASURES, Kind.UNKNOWN, Kind.UNCOVERED) and re.search(f"{_PROPERTY}|{OTHER_TEST}", _words(text)):
        return Meaning(Kind.DESCRIPTION)  # such as each material's cost
    has_run_on = unit in units.DOSE or unit in units.SHARE or re.search(r"\b(?:mix|proportions|materials)\b", text)
    if own.kind is Kind.STRENGTH and not re.search(r"(?i)str|result|mpa|psi|n/mm|cube|cyl", name):
        is_sure = has_run_on or above.kind in PROPORTIONS
        return own if is_sure else Meaning(Kind.UNKNOWN, age_days=own.age_days, resembles=Kind.STRENGTH)
    if both.kind not in (Kind.UNKNOWN, Kind.DESCRIPTION, Kind.UNCOVERED, Kind.STRENGTH):
        return both  # one name over two rows
    if above.kind is Kind.UNCOVERED and own.kind in PROPORTIONS and re.search(r"recycl|lightw|rca|fib", text):
        return above
    if own.kind is Kind.TEMPERATURE and _words(text) and not (has_run_on or re.search(r"(?i)cur|test", text + name)):
        return Meaning(Kind.UNKNOWN, own.unit, resembles=Kind.TEMPERATURE)  # it may be the air's, or the fresh mix's
    if own.kind is Kind.UNKNOWN and not own.resembles and (both.kind is Kind.UNCOVERED or both.resembles):
        return both
    if own.kind is Kind.FA and above.kind is Kind.BINDER:
        return replace(_meaning_of("fly ash"), unit=own.unit or unit)
    fits = {Kind.AGE: units.TIME, Kind.TEMPERATURE: units.DEGREES, Kind.STRENGTH: units.STRESS, Kind.AIR: units.SHARE}
    amounts = units.WATER | units.DOSE | units.DOSE_BY_BINDER if own.kind in PROPORTIONS else {}
    suits = units.RATIO if own.kind in (Kind.WATER_BINDER, Kind.WATER_CEMENT) else fits.get(own.kind, amounts)  # type: ignore[arg-type]
    is_only_unit = bool(units.unit_named(group))
    takes_unit = is_only_unit or (unit in suits and not (unit in units.SHARE and own.kind is Kind.WATER_BINDER))
    return replace(own, unit=unit) if unit and not own.unit and takes_unit else own


@lru_cache(maxsize=4096)
def _meaning_of(header: str) -> Meaning:
    text = units.plain(header)
    if strength := _strength(text):
        return strength
    if to_cement := re.search(rf"\b(w|water|{_ADDITION}) ?(?:/|to|:|-) ?(?:c|cement)\b(?! ?\+)", text):
        # A ratio to cement may or may not mean one to the whole binder.
        if to_cement[1] in ("w", "water"):
            return Meaning(Kind.WATER_CEMENT)
        if "/" in to_cement[0]:
            return Meaning(Kind.UNKNOWN)
    rest, unit = units.split_unit(text)
    name = _words(rest)
    if unit in ("months", "years"):  # too coarse to be taken for the age unasked
        return Meaning(Kind.UNKNOWN, unit, resembles=Kind.AGE)
    is_count = re.fullmatch(r"(?:no\.?|number|#) of\W*", rest)
    if unit in units.TIME and (is_count or name in ("", "t", "time", "curing", "cure", "test", "cured")):
        return Meaning(Kind.AGE, unit)
    if unit in units.TIME and name in ("no", "nr", "number"):  # it may count the days of a campaign
        return Meaning(Kind.UNKNOWN, unit, resembles=Kind.AGE)
    if unit in units.DEGREES and name in ("curing", "cure"):
        return Meaning(Kind.TEMPERATURE, unit)
    if name in ("scm", "scms") and unit in units.SHARE:
        return Meaning(Kind.REPLACEMENT, unit, part="any")
    if name == "water cement ratio":
        return Meaning(Kind.WATER_CEMENT)
    if cement := _cement(rest, unit):
        return cement
    if kind := _named(name) or _glossed(rest):
        is_share = bool(re.search(r"/ ?b|repl|subst|share|ratio|level|proportion", rest))
        return Meaning(kind, unit, is_share=is_share)
    part, whole = " ".join(re.findall(_PART, name)), _words(re.sub(_PART, " ", name))
    if "mm" in part and re.fullmatch(f"(?:{_AGG})?", whole):
        whole = "coarse" if max(map(int, re.findall(r"\d+", part))) > _LARGEST_SAND_MM else "fine"
    if (kind := _named(whole)) and kind in (FINE_AGGREGATE, COARSE_AGGREGATE):
        return Meaning(kind, unit, part)
    return _unlisted(text, name, unit)


def _words(text: str) -> str:
    return " ".join(re.sub(_FILLER, " ", re.sub(r"[\W_]+", " ", text)).split())


def _named(name: str) -> What | None:
    return next((kind for kind, pattern in _NAMES.items() if re.fullmatch(pattern, name)), None)


def _cement(text: str, unit: str | None) -> Meaning | None:
    """A cement under the name that it is sold by: `CEM III/A`, `Cement (CEM I 42.5N)`, `Type IL cement`."""
    sold_as = re.search(_SOLD_AS, text)
    if sold_as and _words(text[: sold_as.start()]) in ("", "cement", "portland cement", "opc"):
        with suppress(ValueError):
            number = cement_number(re.sub(r"portland|content|\( *\)", "", sold_as[0]))
            return Meaning(CEMENT, unit, str(number), cement=number)
    return None


def _strength(text: str) -> Meaning | None:
    """`CS`, `Cube strength (MPa)`, `7 day`, `f28`, `28d #2` and the like."""
    age_days = None
    if age := re.search(r"(\d+(?:\.\d+)?)(?:th)?[ -]?(days?|d|tagen?|dias|jours|hours?|hrs?|h|weeks?)\b", text):
        age_days = float(age[1]) * units.TIME[units.unit_named(age[2]) or "days"]
    elif age := re.search(
        r"(?:(?<=\bf)|(?<=\br)|(?<=\bfc)|(?<=f'c)|(?<=\bcs)|(?<=fc[mu]))(\d+)\b|(?<=day )(\d+)", text
    ):
        age_days = float(age[1] or age[2])
    elif age := re.search(r"(?<![\d#.])\b(7|14|21|28|56|90|91|180|365)\b(?![.\d])", text):
        age_days = float(age[1])
    rest = re.sub(r"\bdays?\b", " ", text.replace(age[0], " ", 1)) if age else text
    rest, unit = units.split_unit(re.sub(r"(?<= )(?<!\bf )c$", "3", rest))  # a specimen's letter, not °C
    specimen = next((shape for shape, pattern in SHAPES.items() if re.search(pattern, rest)), None)
    shapes = "|".join(SHAPES.values()).replace("|fcu", "")
    name = _words(re.sub(rf"{shapes}|\b(?:specimen|sample|no|1[05]0(?: ?x ?\d+)*)\b|\d+(?: ?x ?\d+)* ?mm", " ", rest))
    parts = rf"\b(?:s?\d|[abde]|(?<!f )c|i{{1,3}}|{'|'.join(AVERAGES)})\b"
    part, name = " ".join(re.findall(parts, name)), _words(re.sub(parts, " ", name))
    if not re.fullmatch(_STRENGTH, name) or (unit and unit not in units.STRESS):
        return None
    is_named = re.search(r"str|result|compressi|festig|resist|\b(?:u?cs|fc[mu]?|f c)\b", name)
    says_so = unit or is_named or (specimen and part)
    if not says_so and not (age_days and (name in ("f", "r") or specimen or re.search("[dhwtj]", text))):
        return None
    if name == "f c" and not age_days and not specimen:
        return Meaning(Kind.DESCRIPTION)  # f'c is the strength that was specified
    return Meaning(Kind.STRENGTH, unit, part, age_days=age_days, specimen=specimen)


def _glossed(text: str) -> What | None:
    """A name with a grade, or with another name for itself in brackets: `Class F fly ash`, `Water (W)`."""
    kinds = {_named(name) for piece in re.split(r"[()]", text) if (name := _ungraded(_words(piece)))}
    if len(kinds) > 1 and kinds & {FINE_AGGREGATE, *ADDITIONS}:
        kinds.discard(Kind.FA)
    return kinds.pop() if len(kinds) == 1 else None


def _ungraded(name: str) -> str:
    return " ".join(re.sub(_GRADE, " ", name).split())


def _described(name: str, unit: str | None) -> What | None:
    """The input that a header such as `Target fly ash` or `Fibre type` names. It may be the only column that does."""
    rest = _words(re.sub(_REMARK, " ", name))
    if not rest and unit in units.TIME and "setting" not in name:
        return Kind.AGE
    if re.fullmatch(r"(?:\w+ )?fib(?:er|re)s?", rest):
        return Kind.UNCOVERED
    return kind if (kind := _named(rest)) in (*ADDITIONS, SUPERPLASTICIZER) else None


def _unlisted(text: str, name: str, unit: str | None) -> Meaning:
    """A header that names no input. It is harmless, or another material, or perhaps an input by another name."""
    is_dose = unit in units.DOSE or unit in units.WATER or (unit in units.DOSE_BY_BINDER and unit not in units.SHARE)
    is_material = re.search(_UNCOVERED, name)
    close = next((_SPELT[found] for word in name.split() for found in get_close_matches(word, _SPELT, 1, 0.8)), None)
    hinted = next((kind for kind, pattern in _HINTS.items() if re.search(pattern, text)), close)
    if name.startswith("assumed "):
        return Meaning(Kind.DESCRIPTION)  # among an earlier result's columns
    if unit not in units.DEGREES and re.search(r"\d ?(?:d|days?)\b", text) and re.search(r"(?:field|site) cure", name):
        return Meaning(Kind.UNKNOWN, unit, resembles=Kind.STRENGTH)  # its curing is not known
    if hinted in (Kind.AGE, Kind.TEMPERATURE, Kind.CEMENT_CLASS) or (hinted is Kind.AIR and not is_material):
        return Meaning(Kind.UNKNOWN, unit, resembles=hinted)
    is_time = (unit in units.TIME and not re.search(r"\d|setting", name)) or name in ("time min", "time minutes")
    if is_time and not hinted:
        return Meaning(Kind.UNKNOWN, unit, resembles=Kind.AGE)
    if re.fullmatch(r"class [cfn]|grade (?:80|100|120)", name):
        return Meaning(Kind.UNKNOWN, unit)  # how fly ash and slag are sold in North America
    # "Fibre volume (%)" is an amount of a material. "Fly ash class" only describes one.
    is_amount = (unit and (is_material or hinted)) or (is_material and re.search(r"\b(?:volume|ratio|m3)\b", name))
    describes = _PROPERTY if is_amount else f"{_PROPERTY}|{OTHER_TEST}|{_REMARK}|[$€£₹#]"
    is_whole = bool(re.fullmatch(_WHOLE, name))
    if re.search(r"\bwater\b", name) and re.search(r"\b(?:added|addition|extra|trim)\b", name):
        return Meaning(Kind.UNKNOWN, unit, resembles=WATER)
    if re.search(describes, f"{_ungraded(name) or name}{re.sub('[^$€£₹#]', '', text)}"):
        return Meaning(Kind.DESCRIPTION, resembles=_described(name, unit))
    if unit in units.STRESS or (re.search(r"strength|\bcubes?\b|\bcyl|retest", name) and not is_whole):
        return Meaning(Kind.UNKNOWN, unit, resembles=Kind.STRENGTH)
    if is_whole and (name or re.search(r"total|weight|mass", text)):
        return Meaning(Kind.DESCRIPTION if name not in ("aggregate", "aggregates", "powder") else Kind.UNKNOWN, unit)
    if hinted or unit in units.DEGREES:
        return Meaning(Kind.UNKNOWN, unit, resembles=hinted or Kind.TEMPERATURE)
    if re.fullmatch(rf"\(?(?:[abs]|[cf]a|{_AGG}|sand|{_BINDER}) ?/ ?(?:[abc]|[cf]a|{_AGG}|{_BINDER})\W*", text):
        return Meaning(Kind.DESCRIPTION)  # a ratio of what other columns give
    is_aggregate = re.search(rf"\b(?:sand|gravel|stone|{_AGG})\b", name) and not re.search(r"share|/", text)
    if (is_dose and name) or is_material or (is_aggregate and not unit):
        return Meaning(Kind.UNCOVERED, unit, part="named" if is_material else "")
    return Meaning(Kind.UNKNOWN, unit)
