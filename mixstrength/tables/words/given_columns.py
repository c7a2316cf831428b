"""What the user says that columns are, which outranks their headers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from mixstrength.concrete.fields import BINDER, INPUT_NAMED
from mixstrength.concrete.labels import CAST_ON
from mixstrength.concrete.materials import ADDITIONS, MATERIALS, SUPERPLASTICIZER
from mixstrength.concrete.specimens import SPECIMEN_FACTOR
from mixstrength.errors import InvalidInputError
from mixstrength.tables.files.grid import column_letters, refusal
from mixstrength.tables.words import units
from mixstrength.tables.words.header_names import age_in, shape_in
from mixstrength.tables.words.header_rules import meaning_of
from mixstrength.tables.words.kinds import IGNORE, SPECIFICATION, STRENGTH, Kind, Meaning, What, field_of, name_of
from mixstrength.tables.words.lexicon import plain
from mixstrength.tables.words.tokens import tokens_of

THE_REST = "*"
DATE_ORDERS = {"dmy": "the day first", "mdy": "the month first"}
GRADE_BASES = {"cube": "on cubes, by EN 206", "fck": "on cylinders, by EN 206", "cylinder": "f'c, by ACI 318"}
_MOST_WORDS = 30_000  # different texts that are tried as headers
_SHARES = {each.percent_field: each for each in (*ADDITIONS, SUPERPLASTICIZER)}
_KIND_OF: dict[str, What] = {
    **{material.mass_field: material for material in MATERIALS},
    **_SHARES,
    **{kind.field: kind for kind in Kind if kind.field},
}
_DETAILS: dict[str, Iterable[str]] = {CAST_ON: DATE_ORDERS, SPECIFICATION: GRADE_BASES, "specimen": SPECIMEN_FACTOR}
_LABELS = {BINDER: "Total binder (kg/m³)", STRENGTH: "Measured strength (MPa)", IGNORE: "Not used"}


class SharedColumns(dict[str, str]):
    """Answers for two tables at once, so that a header may be missing from either."""


def parse_columns(texts: Iterable[str]) -> dict[str, str]:
    """`HEADER=FIELD` texts as a table's `columns`."""
    columns: dict[str, str] = {}
    for text in texts:
        header, equals, answer = text.rpartition("=")
        if not equals or columns.setdefault(header.strip(), answer.strip()) != answer.strip():
            problem = "names a column that was given as something else" if equals else "is not HEADER=FIELD"
            raise InvalidInputError.at("column", f"{text[:200]!r} {problem}", "unknown_choice")
    return columns


def for_two_tables(
    columns: Mapping[str, str] | None,
    sheet: str | None = None,
    tests_columns: Mapping[str, str] | None = None,
    tests_sheet: str | None = None,
    *,
    is_workbook: bool = False,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The `columns` and `sheet` of a table of mixes, and of the plant tests that come with it.

    An answer by header holds for both. One by place is for the mixes, and so is `sheet` if they are in a workbook.
    """
    by_header = {key: answer for key, answer in (columns or {}).items() if not str(key).startswith("#")}
    return (
        {"columns": SharedColumns(columns or {}), "sheet": sheet if is_workbook or tests_sheet else None},
        {
            "columns": SharedColumns({**by_header, **(tests_columns or {})}),
            "sheet": tests_sheet or (None if is_workbook else sheet),
        },
    )


def _label_of(answer: str) -> str:
    field, _, detail = answer.partition(":")
    if detail:
        said = DATE_ORDERS | (GRADE_BASES if field == SPECIFICATION else {})
        words = said.get(detail, f"all in {detail}" if detail.isdigit() else detail)
        return f"{_label_of(field).partition(' (')[0]}: {words}"
    if spec := INPUT_NAMED.get(field):
        return f"{spec.label} ({spec.unit})" if spec.unit else spec.label
    return _LABELS.get(field) or name_of(_KIND_OF[field]).capitalize()


def _key(text: str) -> str:
    return plain(text[:400]).replace(" ", "")


class Answers:
    """The meaning of any header, in the light of a table's `columns`."""

    by_header: Callable[[str, str], Meaning] = staticmethod(meaning_of)

    def __init__(self, columns: Mapping[str, str] | None) -> None:
        if not isinstance(columns, Mapping | None):
            raise InvalidInputError.at("columns", "must map each header to a field, or to 'ignore'", "wrong_type")
        self._given = {_key(str(key)): (str(key), str(answer)) for key, answer in (columns or {}).items()}
        self._used, self._looked_up = {THE_REST}, set[str]()
        self.shared = isinstance(columns, SharedColumns)
        for key, (header, answer) in self._given.items():
            self.stated(answer, Meaning(Kind.UNKNOWN), header)
            if key == THE_REST and answer != IGNORE:
                raise InvalidInputError.at(
                    "column", f"{THE_REST} stands for every column in doubt: it takes {IGNORE}", "unknown_choice"
                )

    def meaning(self, name: str, group: str = "", number: int | None = None) -> Meaning:
        """`number` is the column's place, from 0."""
        self._looked_up.add(name)
        if len(self._looked_up) > _MOST_WORDS:
            raise refusal("has too much text where headers or numbers belong: name one sheet, or split it")
        by_header = self.by_header(name, group)
        if not self._given:
            return by_header
        places = () if number is None else (f"#{number + 1}", f"#{column_letters(number).lower()}")
        # A material's name under `Specific gravity` is not the one that is meant.
        bare = () if group and by_header.kind is Kind.DESCRIPTION and meaning_of(name) != by_header else (_key(name),)
        for key in (*places, _key(f"{group} {name}"), *bare):
            if key in self._given and key != THE_REST:
                self._used.add(key)
                return replace(self.stated(self._given[key][1], by_header, name), stated=key)
        return by_header

    @property
    def ignore_the_rest(self) -> bool:
        return THE_REST in self._given

    @property
    def by_place(self) -> bool:
        return sum(key.startswith("#") and key[1:].isalnum() and len(key) < 6 for key in self._given) > 2

    def unused(self) -> list[str]:
        """To ignore what a title may state is no slip where it states nothing."""
        unused = ((key, *given) for key, given in self._given.items() if key not in self._used)
        return [header for key, header, answer in unused if not (key.startswith("#title-") and answer == IGNORE)]

    def ways(self, key: str, header: str, field: str) -> Iterable[str]:
        """What else a column that is read as `field` is offered as, so that an answer can be taken back."""
        if field == IGNORE:
            field = SPECIFICATION if key == "#title-grade" else field_of(meaning_of(header).kind)
        return (f"{field}:{detail}" for detail in _DETAILS.get(field, ()))

    def labels(self, choices: Iterable[str]) -> dict[str, str]:
        """Every field, and these choices, in words."""
        return {answer: _label_of(answer) for answer in (*_KIND_OF, *choices)}

    def stated(self, answer: str, by_header: Meaning, header: str) -> Meaning:
        """`FIELD`, or `FIELD:` with a unit, an age, a date's order or year, a shape, a basis or `optional`."""
        field, _, detail = (part.strip() for part in answer.lower().partition(":"))
        if field not in _KIND_OF:
            message = f"{field[:60]!r} is not what a column can be given as: use one of {', '.join(_KIND_OF)}"
            raise InvalidInputError.at("column", message, "unknown_field")
        kind, optional = _KIND_OF[field], "optional" in detail
        detail = detail.replace("optional", "").strip(" ,:")
        stated = Meaning(kind, is_share=field in _SHARES, optional=optional)
        own_unit = by_header.unit or units.unit_in(header)
        if kind is Kind.STRENGTH and (own := meaning_of(f"strength {detail}")).kind is kind:
            named_days = age_in(tokens_of(header))[0] if own_unit else None
            return replace(
                stated,
                unit=own.unit or (own_unit if own_unit in units.STRESS else None),
                age_days=own.age_days or by_header.age_days or named_days,
                specimen=own.specimen or by_header.specimen or shape_in(tokens_of(header)),
                part=own.part or by_header.part,
            )
        words = detail.split()
        order = next((word for word in words if word in DATE_ORDERS), None)
        year = next((word for word in words if word.isdecimal() and len(word) == 4), "")
        if kind in (Kind.CAST, Kind.TESTED) and len(words) == bool(order) + bool(year):
            return replace(stated, unit=order, part=year)
        if kind is Kind.SPECIMEN and detail in SPECIMEN_FACTOR:
            return replace(stated, specimen=shape_in(tokens_of(detail)))
        if kind is Kind.SPECIFICATION and detail in GRADE_BASES:
            return replace(stated, part=detail, unit=own_unit if own_unit in units.STRESS else None)
        # The unit that a header names still counts, if it suits what the column is given as.
        allowed = units.DOSE_BY_BINDER if stated.is_share else units.OF_KIND.get(kind, units.WATER | units.DOSE)
        if detail and units.unit_named(detail) not in allowed:
            raise InvalidInputError.at("column", f"{detail[:60]!r} is not a unit of {field}", "unknown_choice")
        unit = units.unit_named(detail) if detail else own_unit
        stated = replace(stated, unit=unit if unit in allowed else None)
        return replace(stated, cement=by_header.cement, part=by_header.part) if kind is by_header.kind else stated
