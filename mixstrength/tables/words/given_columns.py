"""What the user says that columns are, which outranks their headers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    BINDER,
    CEMENT_CLASS,
    CEMENT_TYPE,
    INPUT_NAMED,
    TEMPERATURE,
    WATER_BINDER,
)
from mixstrength.concrete.materials import ADDITIONS, MATERIALS, SUPERPLASTICIZER
from mixstrength.errors import InvalidInputError
from mixstrength.tables.files.grid import column_letters, refusal
from mixstrength.tables.words import units
from mixstrength.tables.words.vocabulary import Kind, Meaning, What, meaning_of, name_of

IGNORE, OTHER, STRENGTH, THE_REST = "ignore", "other_material", "strength_mpa", "*"
DATE_ORDERS = ("dmy", "mdy")
_MOST_WORDS = 30_000  # different texts that are tried as headers
_SHARES = {each.percent_field: each for each in (*ADDITIONS, SUPERPLASTICIZER)}
KIND_OF: dict[str, What] = {
    **{material.mass_field: material for material in MATERIALS},
    **_SHARES,
    BINDER: Kind.BINDER,
    WATER_BINDER: Kind.WATER_BINDER,
    AGE: Kind.AGE,
    TEMPERATURE: Kind.TEMPERATURE,
    AIR: Kind.AIR,
    CEMENT_TYPE: Kind.CEMENT_TYPE,
    CEMENT_CLASS: Kind.CEMENT_CLASS,
    STRENGTH: Kind.STRENGTH,
    "id": Kind.LABEL,
    "batch": Kind.BATCH,
    "cast_on": Kind.CAST,
    "tested_on": Kind.TESTED,
    "specimen": Kind.SPECIMEN,
    "study": Kind.STUDY,
    "air_entrainer": Kind.AIR_ENTRAINER,
    OTHER: Kind.UNCOVERED,
    IGNORE: Kind.DESCRIPTION,
}
_LABELS = {BINDER: "Total binder (kg/m³)", STRENGTH: "Measured strength (MPa)", IGNORE: "Not used"}
# The units of a header that still count when its column is given as this.
_UNITS: dict[What, Mapping[str, float]] = {
    Kind.AGE: units.TIME,
    Kind.TEMPERATURE: units.DEGREES,
    Kind.STRENGTH: units.STRESS,
    Kind.AIR: units.SHARE,
    Kind.WATER_BINDER: units.RATIO,
}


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


def label_of(field: str) -> str:
    if spec := INPUT_NAMED.get(field):
        return f"{spec.label} ({spec.unit})" if spec.unit else spec.label
    return _LABELS.get(field) or name_of(KIND_OF[field]).capitalize()


def field_of(kind: What) -> str | None:
    return next((field for field, each in KIND_OF.items() if each is kind), None)


def _key(text: str) -> str:
    return units.plain(text[:400]).replace(" ", "")


class Answers:
    """The meaning of any header, in the light of a table's `columns`."""

    def __init__(self, columns: Mapping[str, str] | None) -> None:
        if not isinstance(columns, Mapping | None):
            raise InvalidInputError.at("columns", "must map each header to a field, or to 'ignore'", "wrong_type")
        self._given = {_key(str(key)): (str(key), str(answer)) for key, answer in (columns or {}).items()}
        self._used, self._looked_up = {THE_REST}, set[str]()
        self.shared = isinstance(columns, SharedColumns)
        for key, (header, answer) in self._given.items():
            _stated(answer, Meaning(Kind.UNKNOWN), header)
            if key == THE_REST and answer != IGNORE:
                raise InvalidInputError.at(
                    "column", f"{THE_REST} stands for every column in doubt: it takes {IGNORE}", "unknown_choice"
                )

    def meaning(self, name: str, group: str = "", number: int | None = None) -> Meaning:
        """`number` is the column's place, from 0."""
        if name not in self._looked_up:
            checkpoint()
            self._looked_up.add(name)
            if len(self._looked_up) > _MOST_WORDS:
                raise refusal("has too much text where headers or numbers belong: name one sheet, or split it")
        found = meaning_of(name, group)
        if not self._given:
            return found
        places = () if number is None else (f"#{number + 1}", f"#{column_letters(number).lower()}")
        # A material's name under `Specific gravity` is not the one that is meant.
        bare = () if group and found.kind is Kind.DESCRIPTION and meaning_of(name) != found else (_key(name),)
        for key in (*places, _key(f"{group} {name}"), *bare):
            if key in self._given and key != THE_REST:
                self._used.add(key)
                return replace(_stated(self._given[key][1], found, name), stated=key)
        return found

    @property
    def ignore_the_rest(self) -> bool:
        return THE_REST in self._given

    @property
    def by_place(self) -> bool:
        return sum(bool(re.fullmatch(r"#(?:\d+|[a-z]{1,3})", key)) for key in self._given) > 2

    def unused(self) -> list[str]:
        return [header for key, (header, _) in self._given.items() if key not in self._used]


def _stated(answer: str, found: Meaning, header: str) -> Meaning:
    """`FIELD`, or `FIELD:` with a unit, a strength's age, a date's order or `optional`."""
    field, _, detail = (part.strip() for part in answer.lower().partition(":"))
    if field not in KIND_OF:
        message = f"{field[:60]!r} is not what a column can be given as: use one of {', '.join(KIND_OF)}"
        raise InvalidInputError.at("column", message, "unknown_field")
    kind, optional = KIND_OF[field], "optional" in detail
    detail = detail.replace("optional", "").strip(" ,:")
    stated = Meaning(kind, is_share=field in _SHARES, optional=optional)
    own = meaning_of(f"strength {detail}") if kind is Kind.STRENGTH else None
    if own and own.kind is Kind.STRENGTH:
        aged = re.search(r"(?<![\d.])(\d{1,4}) ?(?:d|days?)(?![a-z])", units.plain(header))
        age_days = own.age_days or found.age_days or (float(aged[1]) if aged else None)
        unit = own.unit or found.unit or units.split_unit(units.plain(header))[1]
        stated = replace(
            stated, age_days=age_days, specimen=own.specimen or found.specimen, part=own.part or found.part
        )
        return replace(stated, unit=unit if unit in units.STRESS else None)
    if kind in (Kind.CAST, Kind.TESTED) and detail in DATE_ORDERS:
        return replace(stated, unit=detail)
    allowed = units.DOSE_BY_BINDER if stated.is_share else _UNITS.get(kind, units.WATER | units.DOSE)
    if detail and units.unit_named(detail) not in allowed:
        raise InvalidInputError.at("column", f"{detail[:60]!r} is not a unit of {field}", "unknown_choice")
    unit = units.unit_named(detail) if detail else found.unit or units.split_unit(units.plain(header))[1]
    return replace(stated, unit=unit if unit in allowed else None, cement=found.cement if kind is found.kind else None)
