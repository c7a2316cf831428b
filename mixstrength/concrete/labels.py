"""What places a mix in a plant's production: its batch, its mix design and the day of casting."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixstrength.concrete.arrays import Bools, Floats, Ints

Label = str | int
Names = NDArray[np.object_]  # a `Label` for each mix, or None
Dates = NDArray[np.datetime64]  # in days, or NaT

BATCH, MIX_CODE, CAST_ON = LABEL_FIELDS = ("batch", "mix_code", "cast_on")
_BLANKS = np.array([None]), np.array([None]), np.array(["NaT"], "datetime64[D]")


@dataclass(frozen=True, eq=False)
class Labels:
    """Each column has an entry for each mix, or is None where no mix has one."""

    batch: Names | None = None
    mix_code: Names | None = None
    cast_on: Dates | None = None

    @classmethod
    def of(cls, batch: Any = None, mix_code: Any = None, cast_on: Any = None) -> "Labels":
        """From sequences with None for a blank. Dates are `date`s or numpy's."""
        names = (None if cells is None else np.array(cells, object) for cells in (batch, mix_code))
        batch, mix_code = (cells if cells is not None and any(keys_of(cells)) else None for cells in names)
        dates = None if cast_on is None else np.array(cast_on, "datetime64[D]")
        return cls(batch, mix_code, None if dates is None or np.isnat(dates).all() else dates)

    @classmethod
    def joined(cls, parts: Sequence["Labels"], lengths: Sequence[int]) -> "Labels":
        def join(columns: Sequence[Any], blank: Any) -> Any:
            filled = [blank.repeat(n) if part is None else part for part, n in zip(columns, lengths, strict=True)]
            return None if all(part is None for part in columns) else np.concatenate(filled)

        return cls(*map(join, zip(*(part._columns for part in parts), strict=True), _BLANKS))

    def __bool__(self) -> bool:
        return not (self.batch is None and self.mix_code is None and self.cast_on is None)

    @property
    def cast_day(self) -> Floats | None:
        """`cast_on` in days since 1970, with NaN for no date."""
        return None if self.cast_on is None else np.where(np.isnat(self.cast_on), np.nan, self.cast_on.astype(float))

    def take(self, rows: Ints | Bools | slice) -> "Labels":
        return self._mapped(lambda column: column[rows])

    def repeat(self, times: int) -> "Labels":
        return self._mapped(lambda column: column.repeat(times))

    def of_row(self, row: int) -> dict[str, Any]:
        """The labels that one mix has, as a request gives them."""
        cells = (None if column is None else column.item(row) for column in self._columns)
        stated = {name: cell for name, cell in zip(LABEL_FIELDS, cells, strict=True) if cell is not None}
        return stated | {CAST_ON: stated[CAST_ON].isoformat()} if CAST_ON in stated else stated

    @property
    def _columns(self) -> tuple[Any, Any, Any]:
        return self.batch, self.mix_code, self.cast_on

    def _mapped(self, change: Callable[[Any], Any]) -> "Labels":
        return Labels(*(None if column is None else change(column) for column in self._columns)) if self else self


NO_LABELS = Labels()


def iso_dates(dates: Dates) -> list[str | None]:
    """A long record has few days, so those that are equal share one text."""
    days, place = np.unique(dates, return_inverse=True)
    texts: list[str | None] = np.array([day and day.isoformat() for day in days.tolist()], object)[place].tolist()
    return texts


def key_of(label: Label | None) -> str:
    """What labels are compared by, so that 27345 is "27345" and C30 is c30. It is empty for no label."""
    return "" if label is None else str(label).strip().casefold()


def keys_of(labels: Iterable[Label | None]) -> Iterable[str]:
    return map(key_of, labels)
