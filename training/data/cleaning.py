"""The rules that all sources share. None looks at how well a row is predicted, and each is counted for the card."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, AIR, CEMENT_CLASS, CEMENT_TYPE, VOLUME, YIELD_TOLERANCE_M3

from .tidy import ADDITIONS, BINDERS, CEMENT, COARSE, FINE, STRENGTH, WATER, Ledger, as_mixes

_CUBE_FACTORS = (0.8, 0.85)  # what compilers multiply cube strengths by
_NOMINAL_SAND_SHARE = 0.42
_STRONGEST_MPA = 200


def misses_yield(rows: pd.DataFrame) -> Bools:
    return ~(np.abs(as_mixes(rows).column(VOLUME) - 1) <= YIELD_TOLERANCE_M3)


def linked_groups(count: int, first: Ints, second: Ints) -> Ints:
    """A number for each of `count` rows, shared by all that these pairs connect."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    groups: Ints = connected_components(links, directed=False)[1]
    return groups


def clean(rows: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """Drop what cannot be concrete, merge the studies that common results link, and keep each result once.

    Of a result that stands twice, the earlier row stays.
    """
    rows = ledger.drop(rows, ~(rows[[CEMENT, WATER, STRENGTH]] > 0).all(axis=1), "no cement, water or strength")
    rows = ledger.drop(rows, rows[STRENGTH] > _STRONGEST_MPA, f"a strength over {_STRONGEST_MPA} MPa")
    rows = _with_nominal_aggregates(rows.assign(weighed=rows[FINE].notna()))
    rows = ledger.drop(rows, misses_yield(rows), "the weights miss 1 m³ by over 10 %")

    first, second = _same_paste(rows)
    source, study = (pd.factorize(rows[name])[0] for name in ("source", "study"))
    weighed, ratio_only, pooled = (rows[name].to_numpy(bool) for name in ("weighed", "ratio_only", "pooled"))

    def differ(name: str) -> Floats:
        values = rows[name].to_numpy(float)
        gaps: Floats = np.abs(values[first] - values[second])
        return gaps

    both_weighed = weighed[first] & weighed[second]
    fine, coarse = (both_weighed & (differ(name) <= 2) for name in (FINE, COARSE))
    same_mix, some_ratio = fine & coarse, ratio_only[first] | ratio_only[second]
    same_test = (differ(AGE) == 0) & ~some_ratio & ~(differ(CEMENT_CLASS) > 0)

    # The same result twice: perhaps rounded, converted from cubes, or with one aggregate mistyped.
    ratio = rows[STRENGTH].to_numpy()[first] / rows[STRENGTH].to_numpy()[second]
    twins = same_test & (np.abs(ratio - 1) < 0.002) & np.where(study[first] != study[second], fine | coarse, same_mix)
    twins |= same_test & (ratio == 1) & ~weighed[first] & ~weighed[second]
    # A pooled table has so many results for one mix that some stand in this ratio by chance.
    convertible = same_test & same_mix & ~(pooled[first] & pooled[second])
    first_on_cubes, second_on_cubes = (
        convertible & (np.abs(np.outer(each, np.reciprocal(_CUBE_FACTORS)) - 1) < 0.002).any(axis=1)
        for each in (1 / ratio, ratio)
    )
    converted = first_on_cubes | second_on_cubes
    other_source = same_mix & (source[first] != source[second])
    # Two compilers may have converted one result differently, or read it off a chart.
    twins |= same_test & other_source & ~converted

    linked = twins | converted | other_source | (same_mix & some_ratio)
    groups = linked_groups(study.max() + 1, study[first[linked]], study[second[linked]])[study]
    merged = rows.assign(study=rows["study"].groupby(groups).transform("first"))
    ledger.note(rows, merged["study"] != rows["study"], "joined to another study that has the same mixes")

    on_cubes = np.isin(np.arange(len(rows)), [*first[first_on_cubes], *second[second_on_cubes]])
    repeated = np.isin(np.arange(len(rows)), second[twins & ~on_cubes[first]])
    merged = ledger.drop(merged, on_cubes, "the cube value of a result that also stands converted to cylinders")
    return ledger.drop(merged, repeated[~on_cubes], "a duplicate")


def _same_paste(rows: pd.DataFrame) -> tuple[Ints, Ints]:
    """The pairs of rows, earlier first, whose binder and water agree within 1.5 %, and their shares within 0.3 %."""
    binder = rows[BINDERS].sum(axis=1).to_numpy()
    shares = rows[ADDITIONS].to_numpy() / binder[:, None]
    points = np.column_stack(
        [np.log(binder) / 0.015, np.log(rows[WATER]) / 0.015, shares / 0.003, rows[[AIR, CEMENT_TYPE]] * 9]
    )
    first, second = KDTree(points).query_pairs(1.0, p=np.inf, output_type="ndarray").T
    return first, second


def _with_nominal_aggregates(rows: pd.DataFrame) -> pd.DataFrame:
    """A mix needs aggregates. Where a table has none they fill the cubic metre, and are marked as unrecorded."""
    nominal = as_mixes(rows.assign(**{FINE: _NOMINAL_SAND_SHARE, COARSE: 1 - _NOMINAL_SAND_SHARE})).filled_to(1.0)
    return rows.assign(**{name: rows[name].where(rows["weighed"], nominal.column(name)) for name in (FINE, COARSE)})
