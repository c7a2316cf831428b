"""Read a temperature logger's file: `columns` finds what each column holds, `times` when each reading was made."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.maturity import TemperatureLog
from mixstrength.tables.account import listed, quoted
from mixstrength.tables.files.grid import NO_LIMITS, Limits, refusal
from mixstrength.tables.temperature_log.columns import ELAPSED, IGNORE, TEMPERATURE, TIMESTAMP, Column, LogTable, is_air
from mixstrength.tables.temperature_log.times import hours_of
from mixstrength.tables.words.cells import distinct, median
from mixstrength.tables.words.tokens import tokens_of
from mixstrength.tables.words.units import DEGREES, ZERO

_MOST_SENSORS, _MOST_NAMED = 50, 24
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


def read_log(
    table: Any,
    *,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    cast_at: dt.datetime | str | None = None,
    limits: Limits = NO_LIMITS,
) -> LogReadings:
    """`table` is a file's bytes or a DataFrame. Without `cast_at`, the first timestamp is taken as the casting."""
    logged = LogTable.of(table, columns, sheet, encoding, limits)
    hours, cast_at = hours_of(logged, cast_at)
    rows_of = _rows_of_each_sensor(logged, hours)
    sensors: dict[str, Floats] = {}
    for column in logged.read_as(TEMPERATURE):
        temperature_c = _temperature_c(logged, column, hours >= 0)
        for label, rows in rows_of.items():
            rows = rows[~np.isnan(temperature_c[rows])]
            if is_air(tokens_of(label)):
                logged.notes.append(f"Not used: the readings of {quoted(label)}.")
            elif len(rows):
                TemperatureLog(hours[rows], temperature_c[rows], logged.lines[rows])  # refuses what cannot be, by line
                sensors[f"{label} {column.key}".strip()] = own = np.full(len(hours), np.nan)
                own[rows] = temperature_c[rows]
    if not sensors:
        raise refusal("holds no reading of the concrete" + " from its casting on" * bool((hours < 0).any()))
    rows = np.flatnonzero(~np.isnan(list(sensors.values())).all(axis=0))
    rows = rows[np.argsort(hours[rows], kind="stable")] if len(rows_of) > 1 else rows
    coldest_c = np.min([_bridged(logged, name, hours[rows], each[rows]) for name, each in sensors.items()], axis=0)
    if len(sensors) > 1:
        logged.notes.append(f"At each reading, the coldest of {len(sensors)} sensors was taken.")
    if unused := [quoted(column.key) for column in logged.read_as(IGNORE)]:
        logged.notes.append(f"Not used: {listed(unused, _MOST_NAMED)}.")
    notes = sorted(dict.fromkeys(logged.notes), key=lambda note: not note.startswith("Warning:"))
    log = TemperatureLog(hours[rows], coldest_c, logged.lines[rows])
    return LogReadings(log, list(sensors), cast_at, notes, **logged.described({}))


def _rows_of_each_sensor(logged: LogTable, hours: Floats) -> dict[str, Ints]:
    """Some loggers write a row for each sensor, with a column that names it. They take turns, or follow each other."""
    timed = np.flatnonzero(~np.isnan(hours))
    advances = (np.diff(hours[timed]) > 0).all()
    for column in (column for column in logged.read_as(IGNORE) if column.may_name_sensors):
        names, codes = distinct(column.cells[timed])
        take_turns = 2 * np.count_nonzero(np.diff(codes)) > len(codes)
        groups = [timed[codes == code] for code in range(len(names))] if len(names) <= _MOST_SENSORS else []
        each_advances = all(len(rows) > 1 and (np.diff(hours[rows]) > 0).all() for rows in groups)
        if groups and each_advances and (take_turns or not advances):
            column.role = None
            return dict(zip(names, groups, strict=True))
    backward = np.zeros(len(hours), bool)
    backward[timed[1:]] = np.diff(hours[timed]) < 0
    logged.refuse(
        logged.read_as(TIMESTAMP, ELAPSED)[-1], backward, "is earlier than the reading above: the log runs backward"
    )
    return {"": timed}


def _temperature_c(logged: LogTable, column: Column, wanted: Bools) -> Floats:
    """NaN for a gap, and in the rows that are not `wanted`."""
    numbers = logged.numbers(column, wanted)
    values = np.where(wanted, numbers.values, np.nan)
    unit = column.unit or numbers.unit or logged.degrees
    if unit not in DEGREES:
        # In °F, this concrete would have been frozen for most of its life.
        if median(values[~np.isnan(values)]) > ZERO["°F"]:
            raise logged.asking({column: "may be in °C or in °F"}, [f"{TEMPERATURE}:C", f"{TEMPERATURE}:F"])
        unit = "°C"
    for other in numbers.units.keys() - {unit}:
        logged.refuse(column, numbers.units[other] & wanted, f"is not in {unit}")
    logged.notes.append(f"{quoted(column.key)} was read as the concrete's temperature, in {unit}.")
    return ((values - ZERO.get(unit, 0)) * DEGREES[unit]).round(4)


def _bridged(logged: LogTable, name: str, hours: Floats, temperature_c: Floats) -> Floats:
    """A sensor's gaps are filled in a straight line, so that warmer ones do not govern there. Infinite beyond it."""
    read = ~np.isnan(temperature_c)
    first, last = hours[read][[0, -1]]
    if max(first - hours[0], hours[-1] - last) > _SILENT_HOURS:
        logged.notes.append(
            f"Warning: {quoted(name)} has readings only from {first:.0f} to {last:.0f} hours. "
            "Outside those, the other sensors govern, and may be warmer."
        )
    return np.where(read, temperature_c, np.interp(hours, hours[read], temperature_c[read], np.inf, np.inf))
