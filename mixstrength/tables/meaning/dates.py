"""Read the dates of casting and testing. Their order of day and month is never guessed."""

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.labels import CAST_ON, Dates
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.structure.table import Column
from mixstrength.tables.words.cells import read_dates
from mixstrength.tables.words.given_columns import DATE_ORDERS
from mixstrength.tables.words.kinds import Kind, name_of

TEST_AGES_DAYS = (1, 2, 3, 4, 5, 7, 14, 21, 28, 56, 60, 90, 91, 120, 180, 360, 365)
_IN_DOUBT = "may give the day first or the month first", *(f"{CAST_ON}:{order}" for order in DATE_ORDERS)
_LEAST_RUN = 3  # fewer dates of another year are slips of their own


def _aptness(column: Column) -> tuple[bool, ...]:
    """As the date of casting: one that says `cast`, before a bare `Date`."""
    return column.stated, "cast" in column.header.lower(), column.words.has("cast batch sample")


def _readings(*columns: Column) -> list[list[Dates]]:
    """The columns' dates, once for each order of day and month that reads the most of them, and reads differently."""
    orders = [order for column in columns if (order := column.meaning.unit) in DATE_ORDERS][:1] or list(DATE_ORDERS)
    read = [read_dates(column.cells, orders) for column in columns]
    ways = [[_in_year(dates[order], each) for dates, each in zip(read, columns, strict=True)] for order in orders]
    counts = [sum(int((~np.isnat(dates)).sum()) for dates in way) for way in ways]
    ways = [way for way, count in zip(ways, counts, strict=True) if count == max(counts)]
    return ways[:1] if np.array_equal(ways[0], ways[-1], equal_nan=True) else ways


def _in_year(dates: Dates, column: Column) -> Dates:
    """The same days and months, in the year that the user gave."""
    if not (column.stated and (year := column.meaning.part)):
        return dates
    months = dates.astype("datetime64[M]")
    moved: Dates = np.datetime64(year, "M") + (months - dates.astype("datetime64[Y]")) + (dates - months)
    return moved


def ages_from_dates(layout: Layout, tested: Column) -> tuple[Floats, Column]:
    """In days, and the column of casting. The order that gives the usual ages of testing is the one."""
    cast = max(layout.kinds[Kind.CAST], key=_aptness)
    ways = _readings(cast, tested)
    ages = [(end - start) / np.timedelta64(1, "D") for start, end in ways]
    usual = [np.isin(each, TEST_AGES_DAYS).sum() for each in ages]
    best, differ = int(np.argmax(usual)), not np.array_equal(ages[0], ages[-1], equal_nan=True)
    if differ and not max(usual) > 2 * min(usual):
        layout.ask(cast, *_IN_DOUBT)
    elif differ or len(ways) == 1:
        layout.cast_on = ways[best][0]
    for column, dates in zip((cast, tested), ways[best], strict=True):
        layout.note_read(column, f"the {name_of(column.kind)}, to work out the age")
        layout.refuse(column, np.isnat(dates) & column.filled, "is not a date")
    return ages[best], cast


def casting_dates(layout: Layout, *, measured: bool) -> Dates:
    """A date only places a result, so a doubtful one is left out, and its result kept."""
    dates = np.full(len(layout.table), "NaT", "datetime64[D]")
    if layout.cast_on is not None or not layout.kinds[Kind.CAST]:
        return dates if layout.cast_on is None else layout.cast_on
    column = max(layout.kinds[Kind.CAST], key=_aptness)
    first, *others = _readings(column)
    if others and layout.kinds[Kind.TESTED]:  # those dates may show the order
        first, *others = _readings(column, layout.kinds[Kind.TESTED][0])
    if others:
        layout.ask(column, *_IN_DOUBT, can_wait=True)
    elif not np.isnat(dates := first[0]).all():
        layout.note_read(column)
        unread = np.flatnonzero(np.isnat(dates) & column.filled)
        layout.leave_out(unread, column, "is not a date, so its row has none")
        if measured and not column.stated:
            _doubt_the_years(layout, column, dates)
    return dates


def _doubt_the_years(layout: Layout, column: Column, dates: Dates) -> None:
    """A day and a month that are typed without a year get that of the typing, so a register's years may jump."""
    rows = np.flatnonzero(~np.isnat(dates))
    years = dates[rows].astype("datetime64[Y]")
    jumps, steps = np.flatnonzero(years[1:] != years[:-1]) + 1, np.diff((dates[rows] - years).astype(int))
    if len(jumps) != 1 or not _LEAST_RUN <= jumps[0] <= len(rows) - _LEAST_RUN:
        return
    if 0 <= steps[jumps[0] - 1] <= 31 and (steps >= 0).mean() > 0.9:
        titled = [each.text for each in layout.table.title_words if 1990 < (each.number or 0) < 2100]
        choices = (f"{CAST_ON}:{year}" for year in (*titled[:1], years[-1], years[0]))
        place = layout.table.places(rows[jumps])[0]
        text = f"jumps from {years[0]} to {years[-1]} at {place}, while its days and months run on through one year"
        layout.ask(column, text, *choices, CAST_ON, can_wait=True)
