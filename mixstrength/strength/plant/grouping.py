"""Sort a plant's tests into mix designs and batches. Groups are numbered from 0, with no gaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, BINDER, TEMPERATURE
from mixstrength.concrete.labels import Label, Labels, Names, key_of, keys_of
from mixstrength.concrete.mixes import Mixes, distinct
from mixstrength.strength.curve import Curve
from mixstrength.strength.plant.kernel import WARMTH, Points, Priors, distances

_CHUNK_ROWS = 256
_MOST_CLUSTERS = 500  # beyond these, only all but equal weights are gathered
_EVERYDAY_MIX = Mixes.of(cement_kg_m3=350, water_kg_m3=175, fine_aggregate_kg_m3=790, coarse_aggregate_kg_m3=1050)


@dataclass(frozen=True)
class Tests:
    """A plant's n results, as the process sees them."""

    __test__ = False  # not a pytest class

    mixes: Mixes  # with weights that stand in for any that are unknown
    points: Points
    weighed: Bools  # false where no result of its code has weights
    offset: Floats  # of such a code from the mix that stands in for it, and otherwise 0
    y: Floats  # ln strength, less the curve and `offset`
    day: Floats  # NaN for no date
    design: Ints
    batch: Ints
    design_of_code: dict[str, int]  # by `key_of`

    @classmethod
    def of(
        cls,
        curve: Curve,
        priors: Priors,
        tested: Mixes,
        strength_mpa: Floats,
        ids: Sequence[Label | None] | None = None,
        lines: Sequence[int] | None = None,
    ) -> "Tests":
        """From results on cylinders."""
        code, day = numbered(tested.labels.mix_code, len(tested)), days_of(tested.labels, len(tested))
        # A few dates that are yet to come are slips. As the latest, they would make all the rest old.
        to_come = day > (np.datetime64("today") + 1).astype(float)
        if 4 * to_come.sum() <= (day == day).sum():
            day[to_come] = np.nan
        mixes, weighed = with_stand_ins(tested)
        on_curve = curve.read(mixes)
        points, y = Points.of(mixes, on_curve), np.log(strength_mpa) - on_curve.ln_strength
        weights, age = mixes.mix_ids(), mixes.column(AGE)
        # Weights that keep recurring are designs' own, with no error of batching, and can be told apart more finely.
        fineness = 2 if 4 * groups(weights, age).max() < len(weights) else 1
        design = designs_of(fineness * (points.coordinates * priors.per_tolerance)[:, :WARMTH], code, weighed)
        alike = groups(weights, design, np.nan_to_num(day), numbered(ids, len(tested)))
        batch = groups(
            np.nan_to_num(day), design, _batches(numbered(tested.labels.batch, len(tested)), lines, alike, age)
        )
        offset, codes = means(design, y)[design] * ~weighed, tested.labels.mix_code
        of_code = (
            {} if codes is None else {key_of(codes[row]): design[row] for row in first_of_each(code) if code[row] >= 0}
        )
        return cls(mixes, points, weighed, offset, y - offset, day, design, batch, of_code)


def days_of(labels: Labels, count: int) -> Floats:
    days = labels.cast_day
    return np.full(count, np.nan) if days is None else days


def groups(*columns: Floats | Ints | Bools) -> Ints:
    return distinct(np.array(columns, float))


def first_of_each(group: Ints) -> Ints:
    """Where each of the numbers 0, 1, 2… first stands."""
    return np.unique(group, return_index=True)[1]


def sums(group: Ints, values: Floats) -> Floats:
    """Of `values` (n, …) over each group: (groups, …)."""
    width = values[0].size
    totals = np.bincount((group[:, None] * width + np.arange(width)).ravel(), values.ravel())
    return totals.astype(float, copy=False).reshape(-1, *values.shape[1:])


def means(group: Ints, values: Floats) -> Floats:
    return (sums(group, values).T / np.bincount(group)).T


def numbered(labels: Names | Sequence[Label | None] | None, count: int) -> Ints:
    """The same number for the same label, and −1 for none."""
    if labels is None:
        return np.full(count, -1)
    numbers = {"": -1}
    return np.array([numbers.setdefault(key, len(numbers) - 1) for key in keys_of(labels)])


def nearest(places: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """For each of `places` (n, c), the nearest of `centres`, and how far it is."""
    chunks = np.split(places, range(_CHUNK_ROWS, len(places), _CHUNK_ROWS))
    which = np.concatenate([distances(some, centres).argmin(axis=1) for some in chunks])
    return which, np.linalg.norm(places - centres[which], axis=1)


def designs_of(places: Floats, code: Ints, weighed: Bools) -> Ints:
    """Each code is a design. Tests without one are gathered where their `places` (n, c) lie within 1 of a centre."""
    cluster, code = np.zeros(len(code), np.intp), code.copy()
    if (uncoded := code < 0).any():
        gathered = groups(_clusters(places[uncoded]))
        if (coded := ~uncoded & weighed).any():
            codes, of_code = np.unique(code[coded], return_inverse=True)
            which, apart = nearest(means(gathered, places[uncoded]), means(of_code, places[coded]))
            code[uncoded] = np.where(apart <= 1, codes[which], -1)[gathered]
        cluster[uncoded] = gathered
    return groups(code, cluster * (code < 0))


def with_stand_ins(tested: Mixes) -> tuple[Mixes, Bools]:
    """A result without weights takes those of another of its code. Failing that, marked false, an everyday mix's."""
    known = ~np.isnan(tested.column(BINDER))
    if known.all():
        return tested, known
    code = numbered(tested.labels.mix_code, len(tested))
    lender = np.full(code.max() + 1, -1)
    lender[code[known & (code >= 0)]] = np.flatnonzero(known & (code >= 0))
    source = np.where(known, np.arange(len(code)), lender[code])
    mixes = Mixes.joined([Mixes(tested.values), _EVERYDAY_MIX]).take(source)
    mixes = mixes.replace(**{name: tested.column(name) for name in (AGE, TEMPERATURE)})
    return mixes.labelled(tested.labels), source >= 0


def _batches(ticket: Ints, lines: Sequence[int] | None, alike: Ints, age_days: Floats) -> Ints:
    """A ticket is a batch, and so is a table's row. So are other `alike` tests at different ages, paired in order."""
    line = np.arange(len(ticket)) if lines is None else groups(np.array(lines))
    row = np.where((ticket < 0) & (np.bincount(line)[line] > 1), line, -1)
    loose = (ticket < 0) & (row < 0)
    repeat = groups(loose, alike, age_days)
    order, turn = repeat.argsort(kind="stable"), np.empty_like(repeat)
    turn[order] = np.arange(len(order)) - repeat[order].searchsorted(repeat[order])
    return groups(ticket, row, alike * loose, turn * loose)


def _clusters(places: Floats) -> Ints:
    """Mean shift with a radius of 1, from the most crowded cells of a fine grid."""
    places = places[:, (np.ptp(places, axis=0) > 0) | (np.arange(places.shape[1]) == 0)]
    cell = distinct((3 * places.T).round())
    count, places = np.bincount(cell), means(cell, places)
    cluster, free = np.arange(len(count)), np.ones(len(count), bool)
    for seed in islice((seed for seed in np.argsort(-count, kind="stable") if free[seed]), _MOST_CLUSTERS):
        checkpoint()
        members = around = np.flatnonzero(free & (distances(places[seed, None], places)[0] < 2))
        centre = places[seed]
        for _ in range(3 if len(around) > 1 else 0):
            members = around[(((places[around] - centre) ** 2).sum(axis=1) <= 1) | (around == seed)]
            centre = count[members] @ places[members] / count[members].sum()
        cluster[members], free[members] = seed, False
    return cluster[cell]
