"""The reader for the RHA compilation, which names no studies and is loose about its cement column."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mixstrength.concrete.arrays import Bools, Floats, Ints

from .catalogue import RHA_COMPILATION
from .cleaning import linked_groups, misses_yield
from .tidy import CEMENT, COARSE, FINE, RHA, STRENGTH, Ledger, read_csv


def read_rha_compilation(path: Path, ledger: Ledger) -> pd.DataFrame:
    names = {
        "rha_replacement_pct": "percent",
        "cement_kg_m3": "listed_kg_m3",
        "fine_aggregate": FINE,
        "coarse_aggregate": COARSE,
        "compressive_strength": STRENGTH,
    }
    rows = read_csv(RHA_COMPILATION, path, names)
    rows = ledger.drop(rows, rows[[*names.values(), "water_binder_ratio"]].isna().any(axis=1), "a value is missing")
    share, listed = rows["percent"].to_numpy() / 100, rows["listed_kg_m3"].to_numpy()

    # A figure that stays put while the ash rises, in mixes otherwise alike, is the whole binder.
    unmoved = _alike(listed) & _alike(rows[COARSE]) & _alike(rows["water_binder_ratio"]) & ~_alike(share)
    is_binder = unmoved.any(axis=1) & (share > 0)
    binder = np.where(is_binder, listed, listed / (1 - share))
    # A figure that makes 1 m³ only when read as the ash is the ash.
    as_ash = listed / np.where(share > 0, share, np.nan)
    is_ash = misses_yield(_weighed(rows, binder)) & ~misses_yield(_weighed(rows, as_ash))
    # Once that is known of a series, it holds for its other mixes, whose yield may pass either way.
    is_ash |= (_alike(as_ash, share=0.02) & _alike(rows[FINE]) & _alike(rows[COARSE]))[:, is_ash].any(axis=1) & (
        share != 0.5
    )
    ledger.note(rows, is_binder, "corrected: the cement column held the whole binder")
    ledger.note(rows, is_ash, "corrected: the cement column held the ash")

    rows = _weighed(rows, np.where(is_ash, as_ash, binder))
    return rows.assign(study=[f"RHA series {number}" for number in _series(rows)])


def _weighed(rows: pd.DataFrame, binder_kg_m3: Floats) -> pd.DataFrame:
    ash_kg_m3 = binder_kg_m3 * rows["percent"] / 100
    return rows.assign(
        cement_kg_m3=binder_kg_m3 - ash_kg_m3,
        rha_kg_m3=ash_kg_m3,
        water_kg_m3=binder_kg_m3 * rows["water_binder_ratio"],
    )


def _series(rows: pd.DataFrame) -> Ints:
    """Rows are taken to be one laboratory's when they share a base mix, or an ash."""
    binder = rows[CEMENT] + rows[RHA]
    # Unrelated laboratories use similar mixes, so a base mix must match to the kilogram of coarse aggregate.
    same_coarse = _alike(rows[COARSE], within=0.5)
    same_base = same_coarse & _alike(binder, share=0.015) & _alike(rows["water_binder_ratio"])
    # The oxide columns are shares of the binder, so over the replacement level they describe the ash itself.
    silica, lime = (
        rows[name].where(rows[name] > 0) / rows["percent"] for name in ("silica_content", "calcium_dioxide")
    )
    size = rows["mean_particle_size"].where(rows["mean_particle_size"] > 0)
    same_size = _alike(size)
    same_ash = _alike(silica, within=2e-4) & (_alike(lime, within=2e-5) | same_size)
    # A control has no ash, but is usually listed with its series' particle size.
    same_aggregates = _alike(rows[COARSE], share=0.015) & _alike(rows[FINE], share=0.05)
    return linked_groups(len(rows), *np.nonzero(same_base | same_ash | (same_size & same_aggregates)))


def _alike(values: ArrayLike, *, within: float = 0.0, share: float = 0.0) -> Bools:
    """Which pairs of values agree, to an absolute and a relative tolerance. Unknown values agree with nothing."""
    column = np.asarray(values, dtype=float)[:, None]
    pairs: Bools = np.abs(column - column.T) <= within + share * np.maximum(column, column.T)
    return pairs
