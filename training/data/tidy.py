"""The columns that every reader gives, and the count of what its rules did."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mixstrength.concrete import fields, materials
from mixstrength.concrete.mixes import GIVEN_ROWS, Mixes

from .catalogue import Table

CEMENT, WATER = materials.CEMENT.mass_field, materials.WATER.mass_field
FINE, COARSE = materials.FINE_AGGREGATE.mass_field, materials.COARSE_AGGREGATE.mass_field
SLAG, RHA, FLY_ASH = materials.GGBFS.mass_field, materials.RHA.mass_field, materials.FLY_ASH.mass_field
SILICA_FUME, METAKAOLIN = materials.SILICA_FUME.mass_field, materials.METAKAOLIN.mass_field
LIMESTONE, SUPERPLASTICIZER = materials.LIMESTONE.mass_field, materials.SUPERPLASTICIZER.mass_field
STRENGTH = "strength_mpa"

ADDITIONS = [addition.mass_field for addition in materials.ADDITIONS]
BINDERS = [CEMENT, *ADDITIONS]
INPUTS = list(fields.FIELDS[GIVEN_ROWS])
_DEFAULTS = {
    spec.name: np.nan if spec.default is None else spec.default
    for spec in fields.INPUTS[GIVEN_ROWS]
    if not spec.required
}
# `ratio_only` rows say how strength grows with age, and nothing of its level.
COLUMNS = [*INPUTS, STRENGTH, "source", "study", "ratio_only", "pooled"]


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


def tidied(table: Table, rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """The rows with their columns renamed. An input that they lack or leave blank takes its default."""
    rows = rows.dropna(how="all").rename(columns=names, errors="raise").reset_index(drop=True).copy()
    given = {name: rows[name].astype(float).fillna(value) for name, value in _DEFAULTS.items() if name in rows}
    return rows.assign(**_DEFAULTS | given, source=table.name, ratio_only=False, pooled=table.pooled)


def read_csv(table: Table, path: Path, names: Mapping[str, str]) -> pd.DataFrame:
    return tidied(table, pd.read_csv(path).rename(columns=str.strip), names)


def as_mixes(rows: pd.DataFrame) -> Mixes:
    return Mixes.of(**{name: rows[name].to_numpy(float) for name in INPUTS})


def first_author(references: "pd.Series[str]") -> "pd.Series[str]":
    """One author's papers come from one laboratory, in whichever table they stand, so they are held out together."""
    return references.str.split().str[0].str.casefold()
