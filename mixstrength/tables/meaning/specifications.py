"""Read a column of strength classes, grades or f'c as the specification of each mix code."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from mixstrength.concrete.codes import en206
from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS
from mixstrength.concrete.labels import Label, key_of
from mixstrength.schemas.limits import MAX_ID_CHARACTERS
from mixstrength.tables.account import Account, quoted
from mixstrength.tables.files.grid import Cells, blank, texts_of
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.titles import add_stated_grade
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import distinct
from mixstrength.tables.words.given_columns import GRADE_BASES
from mixstrength.tables.words.kinds import SPECIFICATION, Kind
from mixstrength.tables.words.tokens import Tokens, tokens_of

Specification = dict[str, Any]  # as `/check` takes it
Specifications = dict[Label | None, Specification]  # by mix code, with None for the rows that have none
Specified = tuple[str, Specification]  # a mix code, or none, and what one row asks of it

_CLASSES = {name: tuple(map(float, name[1:].split("/"))) for name in get_args(en206.StrengthClass)}  # cylinder, cube
_LEAST_MPA, _MOST_MPA = 7.5, 200
_MOST_GRADES = 1000
_BASES = [f"{SPECIFICATION}:{basis}" for basis in GRADE_BASES]
_EXPOSURES, _EXPOSURE_NAMES = "exposure_classes", list(en206.EXPOSURES)


def _dated(tokens: Tokens) -> tuple[float | None, Tokens]:
    """The age in days that `C32/40 at 56 days` names, and the other tokens. The 37 of `C30/37 D 20` is none."""
    for at, number, following in tokens.amounts():
        if (unit := tokens.at(following).unit) in units.TIME and tokens.at(at - 1).text not in ("/", "c"):
            return number * units.TIME[unit], Tokens((*tokens[:at], *tokens[following + 1 :]))
    return None, tokens


def _figures(text: str) -> list[float]:
    """4,000 is four thousand, since no grade has three decimals."""
    figures = (each.text.lstrip("-") for each in _dated(tokens_of(text))[1] if each.means("figure"))
    return [float(each.replace(",", "" if each[-4:-3] == "," else ".")) for each in figures]


def _specification(text: str, column: Column, on_cubes: bool) -> Specification | str | None:
    """Or why it is not one; or None for a grade that does not say what it is measured on."""
    figures, basis = _figures(text), column.meaning.part
    if names := [name for name, pair in _CLASSES.items() if pair == tuple(figures[:2]) and "l" not in text[:2].lower()]:
        return {"code": "en206", "strength_class": names[0]}
    unit = next((each.unit for each in tokens_of(text) if each.unit in units.STRESS), None) or column.meaning.unit
    unit = unit if unit in units.STRESS else "psi" if figures and figures[0] > _MOST_MPA else "MPa"
    if len(figures) != 1 or not _LEAST_MPA <= (mpa := figures[0] * units.STRESS[unit]) <= _MOST_MPA:
        return "is not a strength class or a grade"
    if basis == "cylinder" or (not basis and unit in ("psi", "ksi")):
        name, strength = ("psi", mpa / units.STRESS["psi"]) if unit in ("psi", "ksi") else ("mpa", mpa)
        return {"code": "aci", f"specified_strength_{name}": round(strength, 6)}
    if not basis and (not on_cubes or text.lstrip()[:1] in "Cc" or column.words.has("specified")):
        return None  # C30 and fck may be the first figure of C30/37, even where cubes are tested
    names = [name for name, pair in _CLASSES.items() if pair[basis != "fck"] == mpa]
    return {"code": "en206", "strength_class": names[0]} if names else "is not the strength of any class of EN 206"


def _due(age_days: float | None) -> Specification:
    return {AGE: age_days} if age_days and age_days != STANDARD_AGE_DAYS else {}


def _strength_mpa(specification: Specification) -> float:
    if name := specification.get("strength_class"):
        return _CLASSES[name][0]
    return float(
        specification.get("specified_strength_mpa") or specification["specified_strength_psi"] * units.STRESS["psi"]
    )


def _name(text: str, specification: Specification | str | None) -> str:
    """What a grade is called where it stands for a mix code: as it was written, unless that is a bare figure."""
    text = " ".join(text.strip(" -–—").split())[:MAX_ID_CHARACTERS]
    if isinstance(specification, dict) and (text.isdecimal() or "/" in text) and not _dated(tokens_of(text))[0]:
        return str(specification.get("strength_class", text))
    return text


def highest_by_code(specified: Iterable[Specified], account: Account) -> Specifications:
    """A code that is specified twice is held to the higher strength, and to every exposure class."""
    by_key: dict[str, list[Specified]] = defaultdict(list)
    for code, each in specified:
        by_key[key_of(code)].append((code, each))
    specifications: Specifications = {}
    for own in by_key.values():
        code, strengths = own[0][0], {_strength_mpa(each): each for _, each in own}
        specifications[code or None] = highest = dict(strengths[max(strengths)])
        if len(strengths) > 1:
            account.remarks.append(f"Warning: mix {quoted(code)} has several specified strengths. The highest stands.")
        highest[_EXPOSURES] = [name for name in _EXPOSURE_NAMES if any(name in each[_EXPOSURES] for _, each in own)]
        if not highest[_EXPOSURES] or highest["code"] != "en206":
            del highest[_EXPOSURES]
    return specifications


class Grades:
    """`names` has each row's class or f'c, or is empty there."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._named = layout, dict[str, Specification]()
        self.names = blank(len(layout.table))
        if not any(self._read(column) for column in layout.kinds[Kind.SPECIFICATION]):
            earlier = len(layout.kinds[Kind.SPECIFICATION])
            add_stated_grade(layout)
            for column in layout.kinds[Kind.SPECIFICATION][earlier:]:
                self._read(column)
        for column in layout.kinds[Kind.DESCRIPTION] if not (self.names != "").any() else ():
            is_stress = column.words.has("strength mpa psi ksc")
            if (
                is_stress
                and column.words.has("target")
                and not column.stated
                and len(column.used)
                and not (column.used % 5).any()
            ):
                layout.ask(column, "may be the specified strength", *_BASES, can_wait=True)
        self._exposures = [""] * len(self.names)
        for column in layout.kinds[Kind.EXPOSURE][:1] if self._named else ():
            layout.note_read(column, "the exposure classes")
            self._exposures = texts_of(column.cells)
        self._ages_days = np.zeros(len(self.names))
        for column in layout.kinds[Kind.UNKNOWN] if self._named else ():
            if column.meaning.resembles is Kind.AGE and column.words.has("specified target"):
                unit = column.unit if column.unit and column.unit in units.TIME else "days"
                self._ages_days = np.nan_to_num(column.converted(unit, units.TIME).values)
                layout.note_read(column, f"the specified age, in {unit}")

    def _read(self, column: Column) -> bool:
        """Whether it holds grades at all. A bare `Class` may be that of the fly ash."""
        layout, (texts, codes) = self._layout, distinct(column.cells)
        on_cubes = {each.meaning.specimen for each in layout.kinds[Kind.STRENGTH]} == {"cube"}
        read = [_specification(text, column, on_cubes) for text in texts[:_MOST_GRADES]]
        are_graded = [any(figure >= _LEAST_MPA for figure in _figures(text)) for text in texts[:_MOST_GRADES]]
        if len(texts) > _MOST_GRADES or not (any(are_graded) or column.stated):
            return False
        if None in read:
            text = f"says {quoted(texts[read.index(None)], 40)}, which may be a strength on cubes or on cylinders"
            layout.ask(column, text, *_BASES, can_wait=True)
        names = [_name(text, each) for text, each in zip(texts, read, strict=True)]
        for text, name, each in zip(texts, names, read, strict=False):
            if isinstance(each, dict):
                days = _dated(tokens_of(text))[0] or _dated(column.words)[0]
                self._named[name] = each | _due(days)
                layout.note_read(column)
            elif each and name:
                layout.remark(f"Warning: {column}: {quoted(name, 40)} {each}, so it specifies nothing.")
        self.names = np.array(names, object)[codes]
        return True

    def specified(self, codes: Cells) -> list[Specified]:
        if not self._named:
            return []
        rows = dict.fromkeys(
            zip(codes.tolist(), self.names.tolist(), self._exposures, self._ages_days.tolist(), strict=True)
        )
        return [
            (
                code,
                self._named[name]
                | _due(days)
                | {_EXPOSURES: [each for each in _EXPOSURE_NAMES if each in exposure.upper()]},
            )
            for code, name, exposure, days in rows
            if name in self._named
        ]
