"""Whether a table's rows are of cubes or of cylinders. A word that is not known for either is asked about."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mixstrength.concrete.arrays import Bools
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.tables.files.grid import Cells, objects
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words.cells import SAMPLE_ROWS, distinct, saying
from mixstrength.tables.words.header_names import shape_in
from mixstrength.tables.words.kinds import STRENGTH, Kind
from mixstrength.tables.words.tokens import Tokens, tokens_of

_SIZE = "figure mark mm length times"


def _shape_by_size(text: str) -> str:
    """`150 x 150 x 150` is a cube, and `150 x 300` a cylinder. Any other text stays."""
    tokens = tokens_of(text, is_header=False)
    sizes = [number for _, number, _ in tokens.amounts()] if tokens.only(_SIZE) else []
    if len(sizes) == 3 and len(set(sizes)) == 1:
        return "cube"
    return "cylinder" if len(sizes) == 2 and max(sizes) == 2 * min(sizes) else text


def _in_words(cells: Cells) -> Cells:
    """With each size as the name of its shape."""
    cells, rows = cells.astype(object), np.flatnonzero(saying(cells, lambda words: words.has("times")))
    texts, codes = distinct(cells[rows])
    cells[rows] = objects(map(_shape_by_size, texts))[codes]
    return cells


def _is_compressed(tokens: Tokens) -> bool:
    return bool(words := tokens.without(_SIZE)) and words.only("cube cylinder strength")


def _is_other_test(tokens: Tokens) -> bool:
    return tokens.has("other_test") or (bool(words := tokens.without(_SIZE)) and words.only("other_specimen"))


def _is_unknown(tokens: Tokens) -> bool:
    """A word or a size, as against an id such as A or S12, or a note such as `7 days`."""
    words = (
        each for at, each in enumerate(tokens) if not (each.concepts or each.is_joined or tokens.at(at + 1).is_joined)
    )
    is_worded = tokens.has("mm times") or any(len(each.text) > 1 or not each.text.isascii() for each in words)
    return is_worded and not shape_in(tokens) and not _is_other_test(tokens)


def shapes_of_rows(layout: Layout) -> Iterator[tuple[Column, Specimen, Bools]]:
    """The rows that name each shape."""
    for column in layout.kinds[Kind.SPECIMEN]:
        cells = _in_words(column.cells)
        stated, unknown = column.meaning.specimen, saying(cells, _is_unknown)
        if unknown.any() and not stated:
            if column.stated:
                layout.refuse(column, unknown, "is neither a cube nor a cylinder")
            else:
                text = f"says {column.cells[unknown][0][:40]!r}, which is not known for a cube or a cylinder"
                layout.ask(column, text, *(f"specimen:{shape}" for shape in SPECIMEN_FACTOR), "id")
        named = {shape: saying(cells, partial(Tokens.has, names=shape)) for shape in SPECIMEN_FACTOR}
        if stated:
            named[stated] |= ~(named["cube"] | named["cylinder"])
        for shape, rows in named.items():
            if rows.any():
                layout.note_read(column)
                yield column, shape, rows


def _tells_specimens(column: Column) -> bool:
    """Beams alone may be where the concrete went, and 300 x 600 a column's section, unless the header says more."""
    first, words = column.cells[:SAMPLE_ROWS], column.words
    first = _in_words(first) if words.has("specimen sample") else first
    named, other = saying(first, _is_compressed), saying(first, _is_other_test)
    if not (named.any() or (other.any() and words.has("test"))):
        return False
    is_id = column.kind is Kind.LABEL and saying(first, lambda name: name.at(len(name) - 1).number).any()  # Cube 7
    return not is_id and bool(2 * (named | other).sum() > (first != "").sum())


def sort_specimens(layout: Layout) -> None:
    """A register may say under any header what each specimen was, and list beams and cores among its cubes."""
    for column in layout.of(Kind.DESCRIPTION, Kind.UNKNOWN, Kind.LABEL):
        if not column.stated and column.cells.dtype == object and _tells_specimens(column):
            layout.move(column, Kind.SPECIMEN)
    for column in layout.kinds[Kind.SPECIMEN]:
        reason = "is not a compression test of a cast cube or cylinder"
        layout.refuse(column, saying(column.cells, _is_other_test), reason)


def shapes_tested(layout: Layout) -> set[Specimen]:
    """As the strengths' headers or the rows say; or else a title; or else the user, of the grade."""
    columns = [each for each in layout.kinds[Kind.STRENGTH] if each.meaning.specimen]
    shapes = {shape for each in columns if (shape := each.meaning.specimen)}
    for column in columns if len(shapes) > 1 else ():
        layout.ask(column, "stands in a table of both cubes and cylinders, of which one kind is read", STRENGTH)
    if shapes := shapes | {shape for _, shape, _ in shapes_of_rows(layout)}:
        return shapes
    titled = [shape for shape in SPECIMEN_FACTOR if layout.table.title_words.has(shape)]
    if len(titled) == 1:
        column = layout.add("the text above or below the table", "#title-specimen", np.array(titled, object))
        if column.kind is not Kind.DESCRIPTION or not column.stated:
            layout.note_read(column, f'saying {titled[0]}s, which "{column.key}=ignore" undoes', "specimen")
            return {column.meaning.specimen or titled[0]}
    bases = {each.meaning.part for each in layout.kinds[Kind.SPECIFICATION] if each.stated}
    return {shape for shape in SPECIMEN_FACTOR if shape in bases}
