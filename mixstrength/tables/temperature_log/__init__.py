"""Read a temperature logger's file: `columns` finds what each column holds, `times` when each reading was made."""

import datetime as dt
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.maturity import TemperatureLog
from mixstrength.tables.account import quoted
from mixstrength.tables.files.grid import refusal
from mixstrength.tables.meaning.findings import described
from mixstrength.tables.structure.source import How
from mixstrength.tables.structure.table import Column
from mixstrength.tables.temperature_log.columns import TIMES, Log, is_air, is_numeric
from mixstrength.tables.temperature_log.times import hours_of
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import distinct, median
from mixstrength.tables.words.kinds import Kind
from mixstrength.tables.words.tokens import tokens_of

_MOST_SENSORS = 50
_SILENT_HOURS = 2  # a sensor that is silent for longer than this, at either end, is warned of


@dataclass(frozen=True)
class LogReadings:
    """`log` is what `maturity` takes: the coldest sensor at each reading. `cast_at` is None without timestamps."""

    log: TemperatureLog
    sensors: list[str]
    cast_at: dt.datetime | None
    notes: list[str]
    columns: list[dict[str, Any]]  # as a question gives them, so that any reading can be changed
    fields: list[dict[str, str]]


def read_log(table: Any, *, cast_at: dt.datetime | str | None = None, **how: Unpack[How]) -> LogReadings:
    """`table` is a file's bytes or a DataFrame. Without `cast_at`, the first timestamp is taken as the casting."""
    log = Log(table, how)
    hours, cast_at = hours_of(log, cast_at)
    rows_of, lines = _rows_of_each_sensor(log, hours), log.table.lines
    temperatures_c = {column: _temperature_c(log, column, hours >= 0) for column in log.kinds[Kind.TEMPERATURE]}
    log.conclude()
    sensors: dict[str, Floats] = {}
    for column, temperature_c in temperatures_c.items():
        for label, rows in rows_of.items():
            rows = rows[~np.isnan(temperature_c[rows])]
            if is_air(tokens_of(label)):
                log.remark(f"Not used: the readings of {quoted(label)}.")
            elif len(rows):
                TemperatureLog(hours[rows], temperature_c[rows], lines[rows])  # refuses what cannot be, by line
                sensors[f"{label} {column.key}".strip()] = own = np.full(len(hours), np.nan)
                own[rows] = temperature_c[rows]
    if not sensors:
        raise refusal("holds no reading of the concrete" + " from its casting on" * bool((hours < 0).any()))
    rows = np.flatnonzero(~np.isnan(list(sensors.values())).all(axis=0))
    rows = rows[np.argsort(hours[rows], kind="stable")] if len(rows_of) > 1 else rows
    coldest_c = np.min([_bridged(log, name, hours[rows], each[rows]) for name, each in sensors.items()], axis=0)
    if len(sensors) > 1:
        log.remark(f"At each reading, the coldest of {len(sensors)} sensors was taken.")
    coldest = TemperatureLog(hours[rows], coldest_c, lines[rows])
    return LogReadings(coldest, list(sensors), cast_at, log.account.notes(), **described([log]))


def _rows_of_each_sensor(log: Log, hours: Floats) -> dict[str, Ints]:
    """Some loggers write a row for each sensor, with a column that names it. They take turns, or follow each other."""
    timed = np.flatnonzero(~np.isnan(hours))
    steps = np.diff(hours[timed])
    for column in (each for each in log.kinds[Kind.DESCRIPTION] if not is_numeric(each) or each.words.has("sensor id")):
        names, codes = distinct(column.cells[timed])
        take_turns = 2 * np.count_nonzero(np.diff(codes)) > len(codes)
        groups = [timed[codes == code] for code in range(len(names))] if len(names) <= _MOST_SENSORS else []
        each_advances = all(len(rows) > 1 and (np.diff(hours[rows]) > 0).all() for rows in groups)
        if groups and each_advances and (take_turns or (steps <= 0).any()):
            log.note_read(column, "the name of each row's sensor")
            return dict(zip(names, groups, strict=True))
    log.refuse(log.of(*TIMES)[-1], timed[1:][steps < 0], "is earlier than the reading above: the log runs backward")
    return {"": timed}


def _temperature_c(log: Log, column: Column, wanted: Bools) -> Floats:
    unit = column.unit or _degrees(log)
    values = column.numbers.values[wanted]
    # In °F, concrete that reads less would have been frozen for most of its life.
    if unit not in units.DEGREES and median(values[~np.isnan(values)]) > units.ZERO["°F"]:
        log.ask(column, "may be in °C or in °F", "temperature:C", "temperature:F")
    unit = unit if unit and unit in units.DEGREES else "°C"
    log.note_read(column, f"the concrete's temperature, in {unit}", "temperature")
    return log.values(column, column.converted(unit, units.DEGREES), wanted).round(4)


def _degrees(log: Log) -> str | None:
    """The one unit of temperature that the headers, the lines above them and any column of units name."""
    named = {column.meaning.unit for column in log.columns} | {word.unit for word in log.table.title_words}
    named |= {units.unit_named(text) for each in log.kinds[Kind.DESCRIPTION] for text in each.first(1)}
    named.intersection_update(units.DEGREES)
    return named.pop() if len(named) == 1 else None


def _bridged(log: Log, name: str, hours: Floats, temperature_c: Floats) -> Floats:
    """A sensor's gaps are filled in a straight line, so that warmer ones do not govern there. Infinite beyond it."""
    read = ~np.isnan(temperature_c)
    first, last = hours[read][[0, -1]]
    if max(first - hours[0], hours[-1] - last) > _SILENT_HOURS:
        log.remark(
            f"Warning: {quoted(name)} has readings only from {first:.0f} to {last:.0f} hours. "
            "Outside those, the other sensors govern, and may be warmer."
        )
    return np.where(read, temperature_c, np.interp(hours, hours[read], temperature_c[read], np.inf, np.inf))
