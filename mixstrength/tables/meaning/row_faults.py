"""What is wrong with a table's rows, kept by kind and worded a column at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from mixstrength.concrete.arrays import Bools, Ints
from mixstrength.tables.account import quoted
from mixstrength.tables.files.grid import Cells, objects, texts_of

_MOST_QUOTED = 1000  # cells of one column, so that a table of words costs little more than one of numbers


def escaped(text: object) -> str:
    return str(text).replace("%", "%%")


class RowFaults:
    def __init__(self, count: int) -> None:
        self.bad = np.zeros(count, bool)
        self.bad_besides_weights = self.bad.copy()
        self._found: list[tuple[Ints, str, Sequence[Cells]]] = []

    def add(self, rows: Bools | Ints, message: str, *columns: Cells) -> None:
        """With `columns`, which span the whole table, `message` takes each row's own by `%`. A cell goes as `%s`."""
        at = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)
        if len(at):
            self.add_taken(at, message, [column[at] for column in columns])

    def add_taken(self, rows: Ints, message: str, values: Sequence[Cells]) -> None:
        self.bad[rows] = self.bad_besides_weights[rows] = True
        self._found.append((rows, message, values))

    @contextmanager
    def of_weights(self) -> Iterator[None]:
        """The faults that are added within this leave a row's results true, if it has a mix code."""
        before = self.bad_besides_weights.copy()
        yield
        self.bad_besides_weights = before

    def worded(self, among: Bools | bool = True) -> tuple[Ints, list[str]]:
        """The bad rows, and all the faults of each."""
        texts = np.empty(len(self.bad) if self._found else 0, dtype=object)
        seen = np.zeros(len(texts), bool)
        for rows, message, values in self._found:
            words, again = _words(message, values, len(rows)), seen[rows]
            words[again] = texts[rows[again]] + "; " + words[again]
            texts[rows], seen[rows] = words, True
        rows = np.flatnonzero(self.bad & among)
        return rows, texts[rows].tolist()


def _words(message: str, values: Sequence[Cells], count: int) -> Cells:
    if not values:
        return objects([message]).repeat(count)
    if values[0].dtype == object:
        words = objects([message % "the cell"]).repeat(count)
        words[:_MOST_QUOTED] = [message % quoted(text, 40) for text in texts_of(values[0][:_MOST_QUOTED])]
        return words
    if len(values) == 1:
        numbers, codes = np.unique(values[0], return_inverse=True)
        return objects(map(message.__mod__, numbers.tolist()))[codes]
    return objects(map(message.__mod__, zip(*(each.tolist() for each in values), strict=True)))
