"""The fate of every filled cell: read, carried along, or left out with a reason. The notes are derived from it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_MOST_NAMED = 5
_MOST_COLUMNS_NAMED = 200


class LeftOut(NamedTuple):
    """A cell, or without `column` a row, or without `line` a sheet. In a transposed table, a line is a column."""

    line: int | None
    sheet: str | None
    column: str | None
    value: str
    reason: str
    may_be_result: bool = False

    @property
    def described(self) -> str:
        return f"{quoted(self.column)}: {quoted(self.value, 40)} {self.reason}" if self.column else self.reason


def quoted(text: str, most: int = 80) -> str:
    if len(text) > most or not text.isalnum():
        text = " ".join(text[: 4 * most].split())
    return repr(text if len(text) <= most else f"{text[: most - 1]}…")


def listed(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


@dataclass
class Account:
    """A row is a heading, a record, or left out. A record's cell has its column's fate, unless it is left out."""

    sheets: list[str] = field(default_factory=list)
    read: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by column: what it was read as
    carried: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    unread_tests: dict[LeftOut, dict[str, Any]] = field(default_factory=dict)  # each lacks only its strength
    remarks: list[str] = field(default_factory=list)  # defaults that were taken, and the like

    def notes(self) -> list[str]:
        """Warnings come first, since a reader with little room keeps the first notes."""
        notes = [f"Sheet {quoted(name)} was read." for name in self.sheets[:1]]
        if len(self.sheets) > 1:
            notes = [f"Sheets {listed(list(map(quoted, self.sheets)), 24)} were read."]
        notes += [
            f"{column[0].upper()}{column[1:]} was read as {what}."
            for column, fates in self.read.items()
            for what in fates
        ]
        notes += self.remarks
        if carried := list(dict.fromkeys(self.carried)):
            notes.append(f"Not used: {listed(carried, _MOST_COLUMNS_NAMED)}.")
        by_reason = defaultdict(list)
        for entry in self.left_out:
            by_reason[entry.may_be_result, entry.reason].append(entry)
        for (may_be_result, reason), entries in list(by_reason.items())[:50]:
            more = f" and {len(entries) - _MOST_NAMED:,} more" if len(entries) > _MOST_NAMED else ""
            lead = "Warning: what may be a real result was left out" if may_be_result else "Left out"
            notes.append(f"{lead}: {', '.join(map(self._named, entries[:_MOST_NAMED]))}{more}: {reason}.")
        if others := [entry for entries in list(by_reason.values())[50:] for entry in entries]:
            lead = "Warning: " if any(entry.may_be_result for entry in others) else ""
            notes.append(f"{lead}{len(others):,} more were left out for other reasons, from {self._named(others[0])}.")
        return sorted(dict.fromkeys(notes), key=lambda note: not note.startswith("Warning:"))

    def _named(self, entry: LeftOut) -> str:
        if entry.line is None:
            return f"sheet {quoted(entry.sheet or '')}"
        sheet = f" of {quoted(entry.sheet)}" if entry.sheet and self.sheets != [entry.sheet] else ""
        column = f" under {quoted(entry.column)}" if entry.column else ""
        return f"line {entry.line}{sheet}" + (f" ({quoted(entry.value, 40)}{column})" if entry.value else "")
