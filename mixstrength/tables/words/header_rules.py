"""What a header means: the first of `RULES` that has an answer decides."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from mixstrength.concrete.cements import cement_named
from mixstrength.concrete.materials import (
    ADDITIONS,
    CEMENT,
    COARSE_AGGREGATE,
    FINE_AGGREGATE,
    FLY_ASH,
    SUPERPLASTICIZER,
    WATER,
)
from mixstrength.tables.words import units
from mixstrength.tables.words.header_names import (
    ANY_ADDITION,
    CEMENT_GRADES,
    NUMBERED,
    SHARE,
    HeaderText,
    age_in,
    bare_name,
    kind_named,
    shape_in,
)
from mixstrength.tables.words.kinds import IDENTIFIERS, MEASURES, PROPORTIONS, Kind, Meaning, What
from mixstrength.tables.words.tokens import Token, Tokens, tokens_of

AVERAGE = "average"  # among a strength's `part`
_LARGEST_SAND_MM = 5
_LONGEST_HEADER = 120
_MATERIAL = f"{ANY_ADDITION} uncovered some_material admixture scm cement_name"
_NO_RESULT = (
    f"{NUMBERED} remark note type class ratio volume unit target specified predicted exposure humidity setting total "
    "count statistic running property other_test kilonewton"
)
_NO_INPUT = f"{_NO_RESULT} mm length mm2 cm2 m3 yd3"
_WHOLE = "mix batch concrete measured aggregate powder cube cylinder specimen sample"

_SPELT: dict[str, What] = {"age": Kind.AGE, "temperature": Kind.TEMPERATURE, "superplasticizer": SUPERPLASTICIZER}


def _earlier_result(header: HeaderText) -> Meaning | None:
    return Meaning(Kind.DESCRIPTION) if header.words.at(0).means("predicted") else None


def _specification(header: HeaderText) -> Meaning | None:
    """`Strength class`, `Grade`, `f'c`, `Specified strength`. With an age or a specimen, f'c is a result."""
    age_days, rest = age_in(header.tokens)
    _, words, unit = HeaderText.of(rest)
    is_named = words.has("class") or words.without("f_c").has("specified") or (words.has("f_c") and not age_days)
    if is_named and words.only("class specified f_c strength concrete mix target") and unit in (None, *units.STRESS):
        return Meaning(Kind.SPECIFICATION, unit, "cylinder" if words.has("f_c") else "")
    return None


def _is_specimen_mark(token: Token) -> bool:
    return token.text in (*"abcde", "i", "ii", "iii") or (token.number is not None and len(token.text) == 1)


def _strength(header: HeaderText) -> Meaning | None:
    """`CS`, `Cube strength (MPa)`, `7 day`, `f28`, `28d #2` and the like."""
    age_days, rest = age_in(header.tokens)
    sizes = {
        at for at, number, _ in rest.amounts() if number in (100, 150) or rest.around(at, 1, 1).has("mm length times")
    }
    rest = Tokens(each for at, each in enumerate(rest) if at not in sizes)
    marks = [
        AVERAGE if each.means("average") else each.text
        for each in rest
        if each.means("average") or _is_specimen_mark(each)
    ]
    _, words, unit = HeaderText.of(Tokens(each for each in rest if not _is_specimen_mark(each) and each.text != "s"))
    allowed = "strength strength_symbol f_c concrete measured test tested cube cylinder specimen sample average number"
    allowed += " mm length times" * bool(sizes) + " standard curing" * (words.has("standard") and words.has("curing"))
    if not words.only(allowed) or words.has("unusual") or unit not in (None, *units.STRESS):
        return None
    specimen = shape_in(words)
    has_duration = any(each.unit in units.TIME for each in header.tokens)
    is_named = unit or words.has("strength f_c") or (specimen and marks and not header.tokens.has("amount"))
    if is_named or (age_days and (specimen or has_duration or words.has("strength_symbol test"))):
        return Meaning(Kind.STRENGTH, unit, " ".join(marks), age_days=age_days, specimen=specimen)
    return None


def _ratio(header: HeaderText) -> Meaning | None:
    """One material over others. A ratio to cement may or may not mean one to the whole binder."""
    words = header.words.without("ratio effective and")
    over, under = words.at(0), Tokens(words[1:])
    if over.means("water") and under:
        if under.only("cement"):
            return Meaning(Kind.WATER_CEMENT)
        added = Tokens(each for each in under[1:] if each.text not in "sp")
        if under.only("binder") or (under[0].means("cement") and added.only(f"{ANY_ADDITION} fa scm")):
            return header.meaning(Kind.WATER_BINDER)
    is_base = under.only("cement binder aggregate fa coarse_aggregate") or str(under) == "a"
    if not (under and is_base and header.tokens.has("per")):
        return None
    if over.means(ANY_ADDITION) and under.only("cement"):
        return Meaning(Kind.UNKNOWN)
    is_derived = over.means("aggregate fine_aggregate coarse_aggregate binder") or over.text == "s"
    return Meaning(Kind.DESCRIPTION) if is_derived or (over.means("fa") and not under.has("binder")) else None


def _named_by_its_unit(header: HeaderText) -> Meaning | None:
    """`Days`, `Time (h)`, `Curing (°C)`, `SCM (%)`."""
    _, words, unit = header
    if unit in ("months", "years"):  # too coarse to be taken for the age unasked
        return None if words.has("figure") else header.meaning(Kind.UNKNOWN, Kind.AGE)
    if words.has("unusual"):
        return None
    if unit in units.TIME and unit != "minutes" and words.only("time curing test count"):
        return header.meaning(Kind.AGE)
    if unit in units.DEGREES and words and words.only("curing"):
        return header.meaning(Kind.TEMPERATURE)
    if unit in units.SHARE and words and words.only("scm"):
        return Meaning(Kind.REPLACEMENT, unit, part="any")
    return None


def _cement_as_sold(header: HeaderText) -> Meaning | None:
    """`CEM III/A`, `Cement (CEM I 42.5N)`, `Type IL cement`, `PSC`, `OPC 53`."""
    name = Tokens(each for each in header.tokens if not each.unit).without("cement amount filler")
    if name.has("cement_name") or any(each.number in CEMENT_GRADES for each in name):
        text = str(name).replace("( )", "").replace(" ", "").removeprefix("(")
        for sold_as in (text, f"opc {text.strip('()')}") if header.words.has("cement") else (text,):
            with suppress(ValueError):
                return Meaning(CEMENT, header.unit, text, cement=cement_named(sold_as))
    return None


def _listed_name(header: HeaderText) -> Meaning | None:
    tokens = header.tokens
    kind = None if header.words.has("unusual") else kind_named(bare_name(header))
    if kind in (*IDENTIFIERS, Kind.SPECIMEN) and (header.unit or tokens.has("amount")):
        return None  # such as a batch's weight
    is_share = tokens.has(SHARE) or any(tokens.at(at + 1).means("binder") for at in tokens.places("per"))
    return Meaning(kind, header.unit, is_share=is_share) if kind else None


def _one_of_several(header: HeaderText) -> Meaning | None:
    """`20 mm`, `Sand 2`, `Crushed stone`, `Age 2`."""
    parts = "figure rock mm length number"
    words, whole = header.words, header.words.without(parts)
    kind, sizes = kind_named(whole), [number for _, number, _ in words.amounts()]
    is_sieved = words.has("mm") or (whole and len(sizes) > 1 and not words.has("length"))  # as in Aggregate 4/16
    if sizes and is_sieved and whole.only("aggregate"):
        kind = COARSE_AGGREGATE if max(sizes) > _LARGEST_SAND_MM else FINE_AGGREGATE
    is_numbered = kind in (Kind.AGE, Kind.TESTED) and len(words) == len(whole) + 1 == len(whole) + len(sizes)
    if kind and (is_numbered or (kind in (FINE_AGGREGATE, COARSE_AGGREGATE) and (sizes or words.has("rock")))):
        return Meaning(kind, header.unit, " ".join(each.text for each in words if each.means(parts)))
    return None


def _result_of_other_curing(header: HeaderText) -> Meaning | None:
    is_cured = header.words.has("curing") and header.words.has("site unusual") and header.unit not in units.DEGREES
    return header.meaning(Kind.UNKNOWN, Kind.STRENGTH) if is_cured and age_in(header.tokens)[0] else None


def _resembled(header: HeaderText) -> What | None:
    """The input that a header has a word of, or nearly."""
    tokens, words, unit = header
    # Never a bare slag or ash after another word, since there are many kinds.
    additions = Tokens(each for at, each in enumerate(words) if not (at and each.means("some_material")))
    spelt = Tokens(each for each in words if len(each.text) > 1)  # a lone T, W or C may be anything
    is_admixture = words.at(0).means("admixture") and (len(words) == 1 or tokens.at(1).means("mark"))
    hints: dict[What, bool] = {
        Kind.AGE: words.has("age maturity"),
        Kind.TEMPERATURE: words.has("curing degrees ambient") or spelt.has("temperature") or unit in units.DEGREES,
        SUPERPLASTICIZER: words.has("superplasticizer reducer") or is_admixture,
        Kind.AIR: words.has("air voids air_entrainer"),
        Kind.CEMENT_CLASS: spelt.has("cement") and words.has("class strength"),
        WATER: Tokens(spelt[:2]).has("water"),
        **{each: additions.has(each.name) for each in ADDITIONS},
    }
    unknown = (each.text for each in words if not each.concepts)
    misspelt = (_SPELT[close] for word in unknown for close in get_close_matches(word, _SPELT, 1, 0.8))
    return next((kind for kind, is_hinted in hints.items() if is_hinted), None) or next(misspelt, None)


def _like_a_condition(header: HeaderText) -> Meaning | None:
    """`Design age`, `Ambient temp`, `Water added on site`: such words outweigh any that are harmless."""
    words, kind = header.words, _resembled(header)
    if kind in (Kind.AGE, Kind.TEMPERATURE, Kind.CEMENT_CLASS) or (kind is Kind.AIR and not words.has(_MATERIAL)):
        return header.meaning(Kind.UNKNOWN, kind)
    if not kind and header.unit in units.TIME and not words.has("figure setting"):
        return header.meaning(Kind.UNKNOWN, Kind.AGE)
    return header.meaning(Kind.UNKNOWN, WATER) if words.has("water") and words.has("later") else None


def _grade_alone(header: HeaderText) -> Meaning | None:
    """`Class F` and `Grade 100` are how fly ash and slag are sold in North America."""
    is_grade = header.words.at(0).means("class") and not bare_name(header)
    return header.meaning(Kind.UNKNOWN) if is_grade else None


def _like_a_strength(header: HeaderText) -> Meaning | None:
    """A result under words, or in a unit, that are not known. `Cube weight` and `28 day density` are none."""
    tokens, words, unit = header
    if words.has(f"{_NO_RESULT} date") or tokens.has("amount"):
        return None
    is_dated = any(tokens.at(following).unit in units.TIME for _, _, following in tokens.amounts())
    is_shaped = words.has("cube cylinder") and not words.only(f"{_WHOLE} mm length")
    is_like = unit in units.STRESS or words.has("strength retest") or is_shaped or (is_dated and unit != units.PERCENT)
    return header.meaning(Kind.UNKNOWN, Kind.STRENGTH) if is_like else None


def _harmless(header: HeaderText) -> Meaning | None:
    """`Fly ash class` only describes a material, while `Fibre volume (%)` is an amount of one."""
    words, unit = bare_name(header) or header.words, header.unit
    is_material = words.has(_MATERIAL)
    is_amount = (unit and (is_material or _resembled(header))) or (is_material and words.has("volume ratio m3"))
    if not words.has("property" if is_amount else _NO_INPUT):
        return None
    # `Target fly ash` or `Fibre type` may be the only column that names the material.
    rest = Tokens(each for each in words if each.means("property other_test") or not each.means(_NO_INPUT))
    kind = Kind.UNCOVERED if rest.has("uncovered") and not rest.has("property") else kind_named(rest)
    return Meaning(Kind.DESCRIPTION, resembles=kind if kind in (*ADDITIONS, SUPERPLASTICIZER, Kind.UNCOVERED) else None)


def _whole_mix(header: HeaderText) -> Meaning | None:
    """`Total`, `Batch weight`, `Total aggregate`. A bare `Aggregate` may be the stone."""
    words = header.words
    if not words.only(_WHOLE) or not (words or header.tokens.has("total weight")):
        return None
    return header.meaning(Kind.UNKNOWN if words and words.only("aggregate powder") else Kind.DESCRIPTION)


def _like_a_material(header: HeaderText) -> Meaning | None:
    kind = None if header.words.has("uncovered") else _resembled(header)
    return header.meaning(Kind.UNKNOWN, kind) if kind else None


def _other_material(header: HeaderText) -> Meaning | None:
    tokens, words, unit = header
    is_named = words.has(_MATERIAL) or (words.at(0).text == "cement" and words.at(1).means("figure"))
    is_dose = unit in (*units.WATER, *units.DOSE, *units.DOSE_BY_BINDER) and unit not in units.SHARE
    is_aggregate = words.has("aggregate fine_aggregate coarse_aggregate") and not tokens.has("share per other_unit")
    if is_named or (is_dose and words) or (is_aggregate and not unit):
        return Meaning(Kind.UNCOVERED, unit, part="named" if is_named else "")
    return None


RULES: tuple[Callable[[HeaderText], Meaning | None], ...] = (
    _earlier_result,
    # Headers that are understood in full.
    _specification,
    _strength,
    _ratio,
    _named_by_its_unit,
    _cement_as_sold,
    _listed_name,
    _one_of_several,
    # Headers that are understood in part. What could change a strength comes before what is harmless.
    _result_of_other_curing,
    _like_a_condition,
    _grade_alone,
    _like_a_strength,
    _harmless,
    _whole_mix,
    _like_a_material,
    _other_material,
)


@lru_cache(maxsize=8192)
def meaning_of(name: str, group: str = "") -> Meaning:
    """`group` is what stands above the name, over one column or several."""
    if group:
        return _under(name[:_LONGEST_HEADER], group[:_LONGEST_HEADER])
    header = HeaderText.of(tokens_of(name[:_LONGEST_HEADER]))
    return next(filter(None, (rule(header) for rule in RULES)), header.meaning(Kind.UNKNOWN))


def _under(name: str, group: str) -> Meaning:
    """A group may complete a name, lend it a unit, or make it something else, as `Cost` does over `Cement`."""
    own, above, both = meaning_of(name), meaning_of(group), meaning_of(f"{group} {name}")
    tokens, below = tokens_of(group), tokens_of(name)
    named = (each.unit for at, each in enumerate(tokens) if tokens.at(at - 1).number is None)  # 6 % is no unit
    unit = units.unit_named(group) or next(filter(None, named), None)
    is_of_the_mix = unit in units.DOSE or unit in units.SHARE or tokens.has("mix share")
    if both.kind is Kind.STRENGTH and (own.kind is Kind.STRENGTH or own.kind not in MEASURES or len(name) == 1):
        return both
    if own.kind in (*MEASURES, Kind.UNKNOWN, Kind.UNCOVERED) and tokens.has("property other_test"):
        return Meaning(Kind.DESCRIPTION)
    if own.kind is Kind.STRENGTH and not (own.unit or own.specimen or below.has("strength")):
        is_sure = is_of_the_mix or above.kind in PROPORTIONS
        return own if is_sure else Meaning(Kind.UNKNOWN, age_days=own.age_days, resembles=Kind.STRENGTH)
    if both.kind not in (Kind.UNKNOWN, Kind.DESCRIPTION, Kind.UNCOVERED, Kind.STRENGTH):
        return both  # one name over two rows
    if above.kind is Kind.UNCOVERED and own.kind in PROPORTIONS and tokens.has("uncovered"):
        return above
    is_curing = is_of_the_mix or Tokens(tokens + below).has("curing test tested")
    if own.kind is Kind.TEMPERATURE and HeaderText.of(tokens).words and not is_curing:
        return Meaning(Kind.UNKNOWN, own.unit, resembles=Kind.TEMPERATURE)  # it may be the air's, or the fresh mix's
    if own.kind is Kind.UNKNOWN and not own.resembles and (both.kind is Kind.UNCOVERED or both.resembles):
        return both
    if own.kind is Kind.FA and above.kind is Kind.BINDER:
        return Meaning(FLY_ASH, own.unit or unit)
    amounts = units.WATER | units.DOSE | units.DOSE_BY_BINDER if own.kind in PROPORTIONS else {}
    suits = own.kind is not Kind.WATER_BINDER and unit in units.OF_KIND.get(own.kind, amounts)
    return replace(own, unit=unit) if unit and not own.unit and (suits or units.unit_named(group)) else own
