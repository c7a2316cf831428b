"""One reader for each public table that names its studies. All give the same tidy columns."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS
from mixstrength.concrete.specimens import SPECIMEN_FACTOR
from mixstrength.strength.families import GGBFS, Family

from .catalogue import DS3, DS6, SCM, YEH, Table
from .cleaning import MASSES, Ledger

CEMENT, ADDITION, WATER, FINE, COARSE, SUPERPLASTICIZER = MASSES
_YEH_DOI = "S0008-8846(98)00165-3"


def read_table(table: Table, path: Path, names: Mapping[str, str]) -> pd.DataFrame:
    """The file with its columns renamed. `ratio_only` rows say how strength grows with age, not its level."""
    rows = pd.read_csv(path).rename(columns=str.strip).dropna(how="all").rename(columns=names, errors="raise")
    return rows.copy().assign(source=table.name, ratio_only=False).reset_index(drop=True)


def _of_family(family: Family, rows: pd.DataFrame, others: list[str], ledger: Ledger) -> pd.DataFrame:
    """Plain concrete belongs to both families. These tables' only modelled addition is slag."""
    others = others if family is GGBFS else [*others, ADDITION]
    return ledger.drop(rows, (rows[others] > 0).any(axis=1), "holds an addition that this family does not model")


def read_yeh(family: Family, path: Path, ledger: Ledger) -> pd.DataFrame:
    names = {
        "cement": CEMENT,
        "blast_furnace_slag": ADDITION,
        "water": WATER,
        "fine_aggregate": FINE,
        "coarse_aggregate": COARSE,
        "superplasticizer": SUPERPLASTICIZER,
        "age": AGE,
        "compressive_strength": "strength_mpa",
    }
    # It pools several laboratories but does not say which, so it can only be held out whole.
    return _of_family(family, read_table(YEH, path, names).assign(study="Yeh"), ["fly_ash"], ledger)


def read_scm(family: Family, path: Path, ledger: Ledger) -> pd.DataFrame:
    names = {
        "Cement(kg/m3)": CEMENT,
        "GGBFS (kg/m3)": ADDITION,
        "Water(kg/m3)": WATER,
        "Fine aggregate(kg/m3)": FINE,
        "Coarse aggregate(kg/m3)": COARSE,
        "SP (kg/m3)": SUPERPLASTICIZER,
        "FA (kg/m3)": "fly_ash",
        "SF (kg/m3)": "silica_fume",
        "Cylinder compressive strength (MPa)": "strength_mpa",
    }
    rows = read_table(SCM, path, names)
    rows = rows.assign(study=rows["Reference"].ffill(), age_days=STANDARD_AGE_DAYS)
    rows = ledger.drop(rows, rows["study"].str.contains(_YEH_DOI, regex=False), "repeats Yeh's table")
    rows = ledger.drop(rows, (rows[list(names.values())] < 0).any(axis=1), "a value is missing")

    # Water that shrinks in step with the cement as additions replace it is a w/b applied to the cement alone.
    binder = rows[[CEMENT, ADDITION, "fly_ash", "silica_fume"]].sum(axis=1)
    water_cement = rows[WATER] / rows[CEMENT]
    by_ratio = (rows[CEMENT] / binder).groupby([rows["study"], water_cement.round(3)])
    rows["on_cement"] = by_ratio.transform("max") - by_ratio.transform("min") > 0.04
    rows["on_cement"] &= rows.groupby([rows["study"], water_cement.round(3)])[CEMENT].transform("nunique") > 1
    rows[WATER] = np.where(rows["on_cement"], water_cement * binder, rows[WATER])

    rows = _of_family(family, rows, ["fly_ash", "silica_fume"], ledger)
    rows = ledger.drop(rows, rows["Mix ID"].str.contains("RCA|RAC"), "recycled aggregate")
    ledger.note(rows, rows["on_cement"], "corrected: the study's w/b had been applied to the cement alone")
    return rows


def read_ds3(family: Family, path: Path, ledger: Ledger) -> pd.DataFrame:
    names = {
        "cement (kg/m3)": CEMENT,
        "BFS (kg/m3)": ADDITION,
        "eff_water (kg/m3)": WATER,
        "NFA,sand (kg/m3)": FINE,
        "NCA (kg/m3)": COARSE,
        "SP (kg/m3)": SUPERPLASTICIZER,
        "Testing Age (day)": AGE,
        "CS fck (mpa)": "strength_mpa",
    }
    rows = read_table(DS3, path, names)
    rows = ledger.drop(rows.assign(study=_first_author(rows["ref."])), rows["RCA (kg/m3)"] > 0, "recycled aggregate")
    return _of_family(family, rows, ["fly ash (kg/m3)", "silica fume (kg/m3)"], ledger)


def read_ds6(family: Family, path: Path, ledger: Ledger) -> pd.DataFrame:
    """The RHA series, a row for each age. Most have recycled aggregate, so only their ratios between ages count."""
    names = {"Cement (kg/m3)": CEMENT, "water_kg_m3": WATER, "nfa_kg_m3": FINE}
    mixes = read_table(DS6, path, names)
    in_fly_ash_column = mixes["author"].str.contains("Alnahhal") & mixes["specimen_code"].str.startswith("RHA")
    named = mixes["other_scm1_type"] == "RHA"
    mixes[ADDITION] = mixes["other_scm1_kg_m3"].where(named, mixes["fly_ash_kg_m3"].where(in_fly_ash_column)).fillna(0)
    mixes = mixes[(mixes[ADDITION] > 0).groupby(mixes["study_number"]).transform("any")]
    additions = mixes[["fly_ash_kg_m3", "ggbfs_kg_m3", "silica_fume_kg_m3", "other_scm1_kg_m3", "other_scm2_kg_m3"]]
    mixes = mixes[np.isclose(additions.astype(float).sum(axis=1), mixes[ADDITION])].assign(
        coarse_aggregate_kg_m3=mixes[["nca_kg_m3", "rca_kg_m3"]].astype(float).sum(axis=1),
        superplasticizer_kg_m3=mixes[SUPERPLASTICIZER].fillna(0),
        study=_first_author(mixes["author"]),
        ratio_only=True,
    )
    results = [name for name in mixes.columns if name.startswith(("fc_cube_", "fc_cyl_"))]
    rows = mixes.melt([*MASSES, "source", "study", "ratio_only"], results, "test", "strength_mpa").dropna()
    rows[AGE] = rows["test"].str.extract(r"_(\d+)d_")[0].astype(float)
    rows["strength_mpa"] = rows["strength_mpa"].astype(float) * np.where(
        rows["test"].str.contains("cube"), 1 / SPECIMEN_FACTOR["cube"], 1.0
    )
    return rows.reset_index(drop=True)


def _first_author(references: "pd.Series[str]") -> "pd.Series[str]":
    """One author's papers come from one laboratory, in whichever table they stand, so they are held out together."""
    return references.str.split().str[0].str.casefold()
