"""What a table holds: mixes, mix designs, a plant's tests, or results to train on. It is bytes, or a DataFrame."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np

from mixstrength.concrete.labels import Label
from mixstrength.tables.files.grid import refusal
from mixstrength.tables.meaning import identities
from mixstrength.tables.meaning.findings import described
from mixstrength.tables.meaning.layout import Layout, layouts_of
from mixstrength.tables.meaning.mix_table import Record, mix_tables_of
from mixstrength.tables.meaning.plant_tests import PlantTests, plant_tests_of, read_designs
from mixstrength.tables.meaning.specifications import Specifications, highest_by_code
from mixstrength.tables.structure.source import How, Source, read_source
from mixstrength.tables.words.kinds import Kind

Columns = Mapping[str, str] | None

_MOST_LEFT_OUT = 1000


class DesignTable(NamedTuple):
    mix_designs: list[Record]  # as the option of that name takes them
    notes: list[str]
    specifications: Specifications


def read_mixes(table: Any, family: str = "ggbfs", **how: Unpack[How]) -> tuple[list[Record], list[str], list[str]]:
    """A table's mixes, which must all be possible, as `/predict` takes them; each one's place; and the notes."""
    source = read_source(table, how)
    tables = mix_tables_of(source, family)
    mixes = [mix for each in tables for mix in each.all_or_raise(identities.ids(each.layout, each.batches))[1]]
    places = [place for each in source.tables for place in each.places(np.arange(len(each)))]
    return mixes, places, source.account.notes()


def read_mix(table: Any, family: str = "ggbfs", **how: Unpack[How]) -> tuple[Record, list[str]]:
    """The one mix in a table, and the notes on how its columns were read."""
    mixes, _, notes = read_mixes(table, family, **how)
    if len(mixes) != 1:
        raise refusal(f"must hold one mix, not {len(mixes)}")
    return mixes[0], notes


def read_mix_designs(table: Any, family: str = "ggbfs", **how: Unpack[How]) -> DesignTable:
    """A table with a row for each mix code: its weights, and any strength class. Any bad row refuses it."""
    source = read_source(table, how)
    return _design_table(source, layouts_of(source, family))


def _design_table(source: Source, layouts: Sequence[Layout]) -> DesignTable:
    _, records, specified = read_designs(layouts)
    source.check_answers()
    specifications = highest_by_code(specified, source.account)
    return DesignTable(records, source.account.notes(), specifications)


def read_results(table: Any, family: str = "ggbfs", **how: Unpack[How]) -> PlantTests:
    """A table of results to train on, with the study that each comes from."""
    return plant_tests_of(read_source(table, how, measured=True), family, for_training=True)


def read_plant_tests(table: Any, family: str = "ggbfs", *, ask_all: bool = False, **how: Unpack[How]) -> PlantTests:
    """A plant's tests, from a file's bytes or a DataFrame. `history` is ready to be given as `plant_tests`.

    A doubt about the dates or a grade is a warning among the notes. With `ask_all` it is a question like any other.
    """
    return plant_tests_of(read_source(table, how, measured=True, ask_all=ask_all), family)


def plant_table(content: bytes, family: str, *, ask_all: bool, of_designs: bool, **how: Unpack[How]) -> dict[str, Any]:
    """What a table of tests, or `of_designs`, holds: the members of `schemas.plants.PlantTable`."""
    source = read_source(content, how, measured=not of_designs, ask_all=ask_all)
    account = source.account
    answer: dict[str, Any] = {"plant_tests": [], "specimen": None, "labels": [], "lines": [], "sheets": []}
    # Codes and weights, with nothing that could be a strength, are designs.
    kinds = {column.kind for table in source.tables for column in table.columns if column.header}
    if of_designs or (Kind.MIX_CODE in kinds and not kinds & {Kind.STRENGTH, Kind.UNKNOWN, Kind.CAST, Kind.BATCH}):
        layouts: Sequence[Layout] = layouts_of(source, family)
        specifications: Mapping[Label | None, Mapping[str, Any]]
        designs, _, specifications = _design_table(source, layouts)
    else:
        read = plant_tests_of(source, family)
        answer = dict(zip(answer, (read.tests, read.specimen, read.labels, read.lines, read.sheets), strict=True))
        layouts, designs, specifications = read.layouts, read.mix_designs, read.history.specifications
    left_out = sorted(account.left_out, key=lambda each: not each.may_be_result)[:_MOST_LEFT_OUT]
    return answer | {
        "mix_designs": designs,
        "specifications": {code: each for code, each in specifications.items() if code is not None},
        "specification": specifications.get(None),
        **described(layouts),
        "notes": account.notes(),
        "left_out": [each._asdict() | {"test": account.unread_tests.get(each)} for each in left_out],
        "left_out_count": len(account.left_out),
    }
