"""Read a column of strength classes, grades or f'c as the specification of each mix code."""

from collections.abc import Iterator
from typing import Any, get_args

import numpy as np

from mixstrength.concrete.codes import en206
from mixstrength.concrete.labels import Label, key_of
from mixstrength.schemas.limits import MAX_ID_CHARACTERS
from mixstrength.tables.account import listed, quoted
from mixstrength.tables.files.grid import Cells, blank, texts_of
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.titles import add_stated_grade
from mixstrength.tables.structure.source import Column
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import distinct
from mixstrength.tables.words.given_columns import GRADE_BASES, SPECIFICATION
from mixstrength.tables.words.kinds import Kind
from mixstrength.tables.words.tokens import tokens_of

Specification = dict[str, Any]  # as `/check` takes it
Specifications = dict[Label | None, Specification]  # by mix code

_CLASSES = {name: tuple(map(float, name[1:].split("/"))) for name in get_args(en206.StrengthClass)}  # cylinder, cube
_LEAST_MPA, _MOST_MPA = 7.5, 200
_MOST_GRADES = 1000


def _figures(text: str) -> list[float]:
    """4,000 is four thousand, since no grade has three decimals."""
    figures = (each.text.lstrip("-") for each in tokens_of(text) if each.means("figure"))
    return [float(each.replace(",", "" if each[-4:-3] == "," else ".")) for each in figures]


def _specification(text: str, column: Column, on_cubes: bool) -> Specification | str | None:
    """Or why it is not one; or None for a grade that does not say what it is measured on."""
    figures, basis = _figures(text), column.meaning.part
    if names := [name for name, pair in _CLASSES.items() if pair == tuple(figures[:2]) and "l" not in text[:2].lower()]:
        return {"code": "en206", "strength_class": names[0]}
    unit = units.unit_in(text) or column.meaning.unit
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


def _strength_mpa(specification: Specification) -> float:
    if name := specification.get("strength_class"):
        return _CLASSES[name][0]
    return float(
        specification.get("specified_strength_mpa") or specification["specified_strength_psi"] * units.STRESS["psi"]
    )


def _name(text: str, specification: Specification | str | None) -> str:
    """What a grade is called where it stands for a mix code: as it was written, unless that is a bare figure."""
    text = " ".join(text.strip(" -–—").split())[:MAX_ID_CHARACTERS]
    if isinstance(specification, dict) and (text.isdecimal() or "/" in text):
        return str(specification.get("strength_class", text))
    return text


def merged(earlier: Specifications, later: Specifications) -> Specifications:
    """The later strength stands, and keeps any exposure classes that the code had."""
    both = {key_of(code): (code, each) for code, each in earlier.items()}
    for code, each in later.items():
        before = both.get(key_of(code), (code, each))[1]
        both[key_of(code)] = code, before | each if before["code"] == each["code"] == "en206" else each
    return dict(both.values())


class Grades:
    """`names` has each row's class or f'c, or is empty there."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._named = layout, dict[str, Specification]()
        self.names = blank(len(layout.table), 1)[:, 0]
        if not any(self._read(column) for column in layout.kinds[Kind.SPECIFICATION]):
            earlier = len(layout.kinds[Kind.SPECIFICATION])
            add_stated_grade(layout)
            for column in layout.kinds[Kind.SPECIFICATION][earlier:]:
                self._read(column)

    def _read(self, column: Column) -> bool:
        """Whether it holds grades at all. A bare `Class` may be that of the fly ash."""
        layout, (texts, codes) = self._layout, distinct(column.cells)
        on_cubes = {each.meaning.specimen for each in layout.kinds[Kind.STRENGTH]} == {"cube"}
        read = [_specification(text, column, on_cubes) for text in texts[:_MOST_GRADES]]
        are_graded = [any(figure >= _LEAST_MPA for figure in _figures(text)) for text in texts[:_MOST_GRADES]]
        if len(texts) > _MOST_GRADES or not (any(are_graded) or column.meaning.stated):
            return False
        if None in read:
            text = f"says {quoted(texts[read.index(None)], 40)}, which may be a strength on cubes or on cylinders"
            layout.ask(column, text, *(f"{SPECIFICATION}:{basis}" for basis in GRADE_BASES), can_wait=True)
        names = [_name(text, each) for text, each in zip(texts, read, strict=True)]
        for name, each in zip(names, read, strict=True):
            if isinstance(each, dict):
                self._named[name] = each
                layout.note_read(column, SPECIFICATION, "the specified strength")
            elif each and name:
                layout.account.remarks.append(f"Warning: {column}: {quoted(name, 40)} {each}, so it specifies nothing.")
        self.names = np.array(names, object)[codes]
        return True

    def by_code(self, codes: Cells) -> Specifications:
        """None stands for the rows that have no code."""
        named: dict[str, tuple[str, set[str]]] = {}
        exposures = dict(self._exposures(codes))
        for code, name in dict.fromkeys(zip(codes.tolist(), self.names.tolist(), strict=True)):
            if name in self._named:
                named.setdefault(key_of(code), (code, set()))[1].add(name)
        specifications: Specifications = {}
        for code, names in named.values():
            highest = max(names, key=lambda name: _strength_mpa(self._named[name]))
            if len(names) > 1:
                remark = f"Warning: mix {quoted(code)} is specified as {listed(sorted(names), 5)}. {highest} was taken."
                self._layout.account.remarks.append(remark)
            is_exposed = exposures.get(code) and self._named[highest]["code"] == "en206"
            specifications[code or None] = self._named[highest] | (
                {"exposure_classes": exposures[code]} if is_exposed else {}
            )
        return specifications

    def _exposures(self, codes: Cells) -> Iterator[tuple[str, list[str]]]:
        for column in self._layout.kinds[Kind.EXPOSURE][:1] if self._named else ():
            for code, text in dict.fromkeys(zip(codes.tolist(), texts_of(column.cells), strict=True)):
                if classes := [str(name) for name in en206.EXPOSURES if name in text.upper()]:
                    self._layout.note_read(column, "exposure_classes", "the exposure classes")
                    yield code, classes
