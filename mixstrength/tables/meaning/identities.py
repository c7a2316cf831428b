"""What each row is known by: its id, its batch and its mix code."""

import numpy as np

from mixstrength.concrete.arrays import Bools, Ints
from mixstrength.concrete.labels import BATCH, MIX_CODE, Dates, Labels
from mixstrength.concrete.mixes import distinct
from mixstrength.schemas.limits import MAX_ID_CHARACTERS
from mixstrength.tables.files.grid import Cells, blank, objects, texts_of
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words import cells
from mixstrength.tables.words.kinds import Kind

_ZERO_DECIMALS = ".0", ",0", ".00", ",00"  # three would be thousands


def _aptness(column: Column) -> tuple[bool, ...]:
    words = column.words
    return column.stated, column.header.lower() == "id", words.has("mix"), words.has("ticket")


def _texts(layout: Layout, columns: list[Column], field: str) -> Cells:
    """The cells of the aptest of these columns."""
    if not columns:
        return blank(len(layout.table))
    column = max(columns, key=_aptness)
    if not column.read_as:
        layout.note_read(column, f"the {field.replace('_', ' ')}", field)
    texts = [text.strip()[:MAX_ID_CHARACTERS] for text in texts_of(column.cells)]
    if field != "id" or column.kind is not Kind.LABEL:  # a program that has only floats writes ticket 27 as 27.0
        texts = [_whole(text) if text.endswith(_ZERO_DECIMALS) else text for text in texts]
    return objects(texts)


def _whole(number: str) -> str:
    return digits if (digits := number.rstrip("0")[:-1]).isdecimal() else number


def batches(layout: Layout) -> Cells:
    return _texts(layout, layout.kinds[Kind.BATCH], BATCH)


def mix_codes(layout: Layout, *, or_names: bool = False) -> Cells:
    """`or_names` takes a column such as `Mix` for the code, where there is no other."""
    names = [each for each in layout.kinds[Kind.LABEL] if or_names and each.words.has("mix")]
    return _texts(layout, layout.kinds[Kind.MIX_CODE] or names, MIX_CODE)


def _other_names(layout: Layout) -> list[Column]:
    """The columns of names that are not understood, or are only a `Code`."""
    codes = [
        each for each in layout.kinds[Kind.DESCRIPTION] if each.header and each.words.only("code") and not each.stated
    ]
    return codes + [each for each in layout.kinds[Kind.UNKNOWN] if each.header and not len(each.used)]


def design_codes(layout: Layout) -> Cells:
    """In a table of designs, whatever names the rows is their code."""
    return _texts(layout, layout.kinds[Kind.MIX_CODE] or layout.kinds[Kind.LABEL] or _other_names(layout)[:1], MIX_CODE)


def doubt_one_mix(layout: Layout) -> None:
    """Results with neither weights nor a code are all of one mix, unless a column of unknown names parts them."""
    for column in () if layout.source.answers.ignore_the_rest else _other_names(layout):
        names = cells.distinct(column.cells)[0]
        if len(names) > 1 and "" not in names and (len(names) < len(column.cells) or column.words.has("code")):
            layout.ask(column, "may be the mix code", MIX_CODE)


def ids(layout: Layout, batches: Cells) -> Cells:
    names = [*layout.kinds[Kind.LABEL], *(each for each in layout.kinds[Kind.MIX_CODE] if each.words.has("mix"))]
    return _texts(layout, names, "id") if names else batches


def studies(layout: Layout) -> Cells:
    return _texts(layout, layout.kinds[Kind.STUDY], "study")


def labels_of(batch: Cells, mix_code: Cells, cast_on: Dates) -> Labels:
    return Labels.of(_or_none(batch), _or_none(mix_code), cast_on)


def _or_none(names: Cells) -> Cells | None:
    return np.where(named, names, np.array(None)) if (named := names != "").any() else None


def _earlier(groups: Ints) -> Ints:
    """How many entries of the same group come before each."""
    order, earlier = np.argsort(groups, kind="stable"), np.empty(len(groups), np.intp)
    earlier[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return earlier


def told_apart(batch: Cells, names: Cells, days: Dates, mixes: Ints, whole: Bools) -> Cells:
    """Batches such that one name and one day are one batch. `mixes` numbers each row's mix.

    A name that several mixes share, such as batch 1 of each, gains its mix's. A row that is a `whole` batch and has no
    ticket is numbered within its day, so that its name stays as the table grows. Without a day, only a repeat is.
    """
    batch, day = batch.copy(), days.astype(float)
    ticket = distinct(np.array([cells.distinct(batch)[1], day]))
    mix_of = np.empty(len(batch), np.intp)
    mix_of[ticket] = mixes  # any one of each ticket's
    for row in np.flatnonzero(np.isin(ticket, ticket[mix_of[ticket] != mixes]) & (batch != "")).tolist():
        batch[row] = f"{names[row] or f'mix {mixes[row] + 1}'} #{batch[row]}"[-MAX_ID_CHARACTERS:]
    if (whole := whole & (batch == "")).any():
        label = cells.distinct(names)[1]
        within_day = _earlier(distinct(np.array([label, day])))
        is_repeat = _earlier(distinct(np.array([label, day, mixes]))) > 0
        for row in np.flatnonzero(whole & (is_repeat | ~np.isnat(days))).tolist():
            batch[row] = f"{names[row]} #{within_day[row] + 1}".strip()[-MAX_ID_CHARACTERS:]
    return batch
