"""The hours from casting of each reading, from timestamps or from the time elapsed."""

import datetime as dt
import re
from collections import defaultdict
from itertools import count

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.errors import InvalidInputError
from mixstrength.tables.files.grid import chunks, objects, refusal, texts_of
from mixstrength.tables.structure.table import Column
from mixstrength.tables.temperature_log.columns import SAMPLE_ROWS, TIMES, Log, is_numeric, matching
from mixstrength.tables.words import units
from mixstrength.tables.words.cells import read_dates
from mixstrength.tables.words.given_columns import DATE_ORDERS
from mixstrength.tables.words.kinds import Kind

_EPOCH = dt.datetime(1970, 1, 1)
_UNIX_SECONDS, _EXCEL_DAYS, _EXCEL_EPOCH_DAYS = (1e9, 4e9), (36_000, 73_000), -25_569  # from about 2000 to 2100
_DATE_AND_HOUR = re.compile(r"(.*?)[\sT,_]*(\d+)")
_CLOCK_ALONE = re.compile(r"\s*\d+:")
_PAST_THE_HOUR = re.compile(
    r"(?i)(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?\s*(?:(?P<half>[ap])\.? ?m\.?)?"
    r"\s*(?:[a-z]{1,4})?\s*(?:(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?"
)


def hours_of(log: Log, cast_at: dt.datetime | str | None) -> tuple[Floats, dt.datetime | None]:
    """NaN for a row that is no reading, and below 0 before the casting. With it, the casting's time if it is known."""
    cast_hours, stamps, elapsed = _moment(cast_at), _date_and_time(log.kinds[Kind.TIMESTAMP]), log.kinds[Kind.ELAPSED]
    _check_one_log(log)
    # The logger's own count is the better, since summer time does not move it.
    used = [each for each in elapsed if each.meaning.unit in units.CLOCK and not cast_at][:1] or stamps or elapsed[:1]
    for column in (each for each in log.of(*TIMES) if each not in used):
        log.move(column, Kind.DESCRIPTION)
        column.read_as = None
    hours, zone_hours, has_date = _read(log, used, cast_hours)
    _check_untimed(log, used[0], hours)
    start, names = int(np.nanargmin(hours - zone_hours)), " with ".join(map(str, used))
    if cast_at and not has_date:
        raise InvalidInputError.at("cast_at", f"needs a log with dates, and {names} has none", "conflict")
    if used[0].kind is Kind.ELAPSED and not has_date:
        log.remark(f"{names} was read as the time from casting, in {used[0].unit if is_numeric(used[0]) else 'hours'}.")
        on_clock, _, has_date = _read(log, stamps, None) if stamps else (hours, None, False)
        return hours, _time(on_clock[start] - hours[start]) if has_date else None
    origin = cast_hours or hours[start]
    taken = f"The casting was at {_time(origin)}" if cast_at else "The first reading was taken as the casting"
    log.remark(f"{names} was read as the time. {taken}.")
    return (hours - origin - (zone_hours - zone_hours[start])).round(6), _time(origin) if has_date else None


def _check_one_log(log: Log) -> None:
    """Logs that stand side by side each have their own times."""
    read = [column for column in log.columns if column.read_as]
    if second := re.search("ts+(t)t*s", "".join("t" if column.kind in TIMES else "s" for column in read)):
        doubt = "seems to begin a second log, whose sensors must be ignored too unless they share the first one's times"
        log.ask(read[second.start(1)], doubt)
        log.raise_questions()


def _read(log: Log, columns: list[Column], cast_hours: float | None) -> tuple[Floats, Floats, bool]:
    """Each row's hours on the logger's clock, the hours of its time zone, and whether they count from 1970."""
    if len(columns) > 1 or not is_numeric(columns[0]):
        return _stamped(log, columns, cast_hours)
    hours, has_date = _counted(log, columns[0])
    return hours, np.zeros(len(hours)), has_date


def _time(hours: float) -> dt.datetime | None:
    return _EPOCH + dt.timedelta(seconds=round(hours * 3600)) if 0 < hours < _UNIX_SECONDS[1] / 3600 else None


def _moment(cast_at: dt.datetime | str | None) -> float | None:
    """In hours since 1970, on the logger's own clock."""
    try:
        moment = dt.datetime.fromisoformat(str(cast_at)).replace(tzinfo=None) if cast_at else None
    except ValueError:
        raise InvalidInputError.at(
            "cast_at", "must be a date and time, such as 2026-05-14T14:40", "wrong_type"
        ) from None
    return (moment - _EPOCH) / dt.timedelta(hours=1) if moment else None


def _date_and_time(stamps: list[Column]) -> list[Column]:
    """One column that has both, or else one of each."""
    clocks = [column for column in stamps if any(":" in text for text in column.first(SAMPLE_ROWS))]
    whole = [column for column in clocks if not all(_CLOCK_ALONE.match(text) for text in column.first(1))]
    return whole[:1] or [column for column in stamps if column not in clocks][:1] + clocks[:1]


def _counted(log: Log, column: Column) -> tuple[Floats, bool]:
    """Hours, and whether they count from 1970, as Unix times and Excel's dates do."""
    every = np.ones(len(log.table), bool)
    values = log.values(column, column.numbers, every)
    least = np.nanmin(values, initial=np.inf)
    for per_second in (1, 1000):
        if _UNIX_SECONDS[0] < least / per_second < _UNIX_SECONDS[1]:
            return values / per_second / 3600, True
    if column.unit not in units.CLOCK:
        if _EXCEL_DAYS[0] < least < _EXCEL_DAYS[1] and np.nanmax(values) - least < 1000:
            return (values + _EXCEL_EPOCH_DAYS) * 24, True
        log.ask(column, "has no unit of time", *(f"elapsed:{unit}" for unit in ("hours", "minutes", "seconds", "days")))
        log.raise_questions()
    return (24 * log.values(column, column.converted(column.unit or "", units.CLOCK), every)).round(6), False


def _stamped(log: Log, columns: list[Column], cast_hours: float | None) -> tuple[Floats, Floats, bool]:
    (heads, head_of), (tails, tail_of) = _halves(columns)
    dates, hour = zip(*map(_date_and_hour, heads), strict=True)
    past, half_day, zone = np.array(list(map(_past_the_hour, tails)))[tail_of].T
    clock = np.array(hour)[head_of]
    clock = np.where(np.isnan(half_day), clock, clock % 12 + half_day) + past
    stated = [order for column in columns if (order := column.meaning.unit) in DATE_ORDERS]
    days = {
        order: np.where(np.isnat(each), np.nan, each.astype(float))[head_of]
        for order, each in read_dates(objects(dates), stated[:1] or list(DATE_ORDERS)).items()
    }
    if np.isnan(list(days.values())).all():
        return np.where(np.array([not date for date in dates])[head_of], clock, np.nan), zone, False

    def oddity(order: str) -> tuple[int, float]:
        """Read the wrong way round, dates are impossible or leap by months."""
        read = days[order][~np.isnan(days[order])] * 24
        return -len(read), float(np.abs(np.diff(read, prepend=read[:1] if cast_hours is None else cast_hours)).sum())

    order = min(days, key=oddity)
    others = [other for other in days if not np.array_equal(days[other], days[order], equal_nan=True)]
    hours = days[order] * 24 + np.where(clock <= 24, clock, np.nan)
    if others and oddity(others[0]) == oddity(order) and cast_hours is None and columns[0].kind is Kind.TIMESTAMP:
        return hours, zone, False  # all on one day, which may be 3 April or 4 March
    if others:
        log.remark(f"Dates were read with {DATE_ORDERS[order]}.")
    return hours, zone, True


def _halves(columns: list[Column]) -> list[tuple[list[str], Ints]]:
    """What stands before each timestamp's first colon, and after it: the different texts, and each row's among them.

    However long the log, each half has few different texts to read. A date alone is at midnight.
    """
    seen = [defaultdict[str, int](count().__next__) for _ in range(2)]
    codes = np.empty((2, len(columns[0].cells)), np.intp)
    for rows in chunks(codes.shape[1], 10):
        texts = texts_of(columns[0].cells[rows])
        if len(columns) > 1:
            texts = [
                time and f"{date} {time}" for date, time in zip(texts, texts_of(columns[1].cells[rows]), strict=True)
            ]
        halves = [text.partition(":") if ":" in text or not text else (f"{text} 0", ":", "00") for text in texts]
        codes[0, rows], codes[1, rows] = [seen[0][each[0]] for each in halves], [seen[1][each[2]] for each in halves]
    return [(list(texts), places) for texts, places in zip(seen, codes, strict=True)]


def _date_and_hour(head: str) -> tuple[str, float]:
    parts = _DATE_AND_HOUR.fullmatch(head.strip()[:60])
    return (parts[1], float(parts[2])) if parts else ("", np.nan)


def _past_the_hour(tail: str) -> tuple[float, float, float]:
    """All in hours: the minutes and seconds, 0 or 12 for a.m. or p.m., and the time zone."""
    if not (parts := _PAST_THE_HOUR.fullmatch(tail.strip()[:60])):
        return np.nan, np.nan, 0
    past = int(parts["minutes"]) / 60 + float((parts["seconds"] or "0").replace(",", ".")) / 3600
    zone = int(parts["zone_hours"] or 0) + int(parts["zone_minutes"] or 0) / 60
    return past, {"a": 0, "p": 12}.get((parts["half"] or "").lower(), np.nan), -zone if parts["sign"] == "-" else zone


def _check_untimed(log: Log, column: Column, hours: Floats) -> None:
    """A row that has a word for its time, such as Average, is left out. Any other reading must have a time."""
    untimed = np.flatnonzero(np.isnan(hours))
    read = [matching(sensor.cells[untimed], r"^\W*\d") for sensor in log.kinds[Kind.TEMPERATURE]]
    untimed, up_to_it = untimed[np.any(read, axis=0)], log.columns[: log.columns.index(column) + 1]
    worded = np.any([matching(each.cells[untimed], r"^\W*[^\W\d]\D*$") for each in up_to_it], axis=0)
    log.refuse(column, untimed[~worded], "is not a time that can be read")
    if np.isnan(hours).all():
        raise refusal("holds no reading with a time")
    log.leave_out(untimed, None, "has no time")
