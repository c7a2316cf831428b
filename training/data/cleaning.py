"""Cleaning rules. None of them looks at how well a row is predicted, and each is counted for the model card."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from mixstrength.concrete.arrays import Bools, Ints
from mixstrength.concrete.fields import AGE, YIELD_TOLERANCE_M3
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.families import Family

MASSES = [
    f"{name}_kg_m3"
    for name in ("cement", "addition", "water", "fine_aggregate", "coarse_aggregate", "superplasticizer")
]
_BASIS_FACTORS = (1.0, 0.8, 0.85)  # what compilers multiply cube strengths by


@dataclass
class Ledger:
    """How many rows of each source each rule touched."""

    counts: dict[tuple[str, str], int] = field(default_factory=dict)

    def note(self, rows: pd.DataFrame, touched: ArrayLike, rule: str) -> None:
        for source, count in rows["source"][np.asarray(touched)].value_counts().items():
            self.counts[str(source), rule] = int(count)

    def drop(self, rows: pd.DataFrame, dropped: ArrayLike, reason: str) -> pd.DataFrame:
        self.note(rows, dropped, f"dropped: {reason}")
        return rows.loc[~np.asarray(dropped)].reset_index(drop=True)


def as_mixes(family: Family, rows: pd.DataFrame) -> Mixes:
    return Mixes.of(**{name.replace("addition", family.name): rows[name].to_numpy(float) for name in (*MASSES, AGE)})


def misses_yield(family: Family, rows: pd.DataFrame) -> Bools:
    return ~(np.abs(as_mixes(family, rows).column("volume_m3") - 1) <= YIELD_TOLERANCE_M3)


def alike(values: ArrayLike, *, within: float = 0.0, share: float = 0.0) -> Bools:
    """Which pairs of values agree, to an absolute and a relative tolerance. Unknown values agree with nothing."""
    column = np.asarray(values, dtype=float)[:, None]
    pairs: Bools = np.abs(column - column.T) <= within + share * np.maximum(column, column.T)
    return pairs


def linked_groups(links: Bools) -> Ints:
    groups: Ints = connected_components(links, directed=False)[1]
    return groups


def clean(family: Family, rows: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """Apply the rules that all sources share, and merge the studies that common results link."""
    rows = ledger.drop(rows, misses_yield(family, rows), "the weights miss 1 m³ by over 10 %")
    mixes = as_mixes(family, rows)
    fine, coarse = (alike(mixes.column(name), within=2) for name in MASSES[3:5])
    paste = alike(mixes.column("binder_kg_m3"), share=0.015) & alike(mixes.column("water_kg_m3"), share=0.015)
    paste &= alike(mixes.column("replacement_percent"), within=0.3)
    source, study = (pd.factorize(rows[name])[0] for name in ("source", "study"))
    other_study = ~alike(study)

    # The same result twice: perhaps rounded, converted from cubes, or with one aggregate mistyped.
    strength = rows["strength_mpa"].to_numpy()
    ratio = strength[:, None] / strength
    ratio_only = rows["ratio_only"].to_numpy()
    same_test = paste & alike(rows[AGE]) & ~ratio_only[:, None] & ~ratio_only
    equal, *converted = (np.abs(ratio / factor - 1) < 0.002 for factor in _BASIS_FACTORS)
    twins = same_test & equal & np.where(other_study, fine | coarse, fine & coarse)
    on_cylinders = same_test & fine & coarse & np.logical_or.reduce(converted)
    # Two compilers may have converted one result differently, or read it off a chart.
    twins |= same_test & fine & coarse & ~alike(source) & ~on_cylinders & ~on_cylinders.T

    ages_of_same_mix = paste & fine & coarse & ratio_only
    groups = linked_groups(~other_study | twins | on_cylinders | ages_of_same_mix)
    merged = rows.assign(study=rows["study"].groupby(groups).transform("first"))
    ledger.note(rows, merged["study"] != rows["study"], "joined to another study that has the same results")
    on_cubes = on_cylinders.any(axis=0)
    merged = ledger.drop(merged, on_cubes, "the cube value of a result that also stands converted to cylinders")
    return ledger.drop(merged, np.triu(twins[np.ix_(~on_cubes, ~on_cubes)], 1).any(axis=0), "a duplicate")
