"""A reader for each public table that comes as plain CSV. All give the same tidy columns."""

from pathlib import Path

import numpy as np
import pandas as pd

from mixstrength.concrete.cements import cement_named
from mixstrength.concrete.fields import AGE, AIR, CEMENT_CLASS, CEMENT_TYPE
from mixstrength.concrete.specimens import SPECIMEN_FACTOR

from . import catalogue
from .tidy import (
    BINDERS,
    CEMENT,
    COARSE,
    COLUMNS,
    FINE,
    FLY_ASH,
    RHA,
    SILICA_FUME,
    SLAG,
    STRENGTH,
    SUPERPLASTICIZER,
    WATER,
    Ledger,
    first_author,
    read_csv,
)

_YEH_DOI = "S0008-8846(98)00165-3"
_KG_M3_PER_LB_YD3 = 0.593276421


def read_yeh(path: Path, ledger: Ledger) -> pd.DataFrame:
    names = {
        "cement": CEMENT,
        "blast_furnace_slag": SLAG,
        "fly_ash": FLY_ASH,
        "water": WATER,
        "fine_aggregate": FINE,
        "coarse_aggregate": COARSE,
        "superplasticizer": SUPERPLASTICIZER,
        "age": AGE,
        "compressive_strength": STRENGTH,
    }
    return read_csv(catalogue.YEH, path, names).assign(study="Yeh")


def read_scm(path: Path, ledger: Ledger) -> pd.DataFrame:
    names = {
        "Cement(kg/m3)": CEMENT,
        "GGBFS (kg/m3)": SLAG,
        "Water(kg/m3)": WATER,
        "Fine aggregate(kg/m3)": FINE,
        "Coarse aggregate(kg/m3)": COARSE,
        "SP (kg/m3)": SUPERPLASTICIZER,
        "FA (kg/m3)": FLY_ASH,
        "SF (kg/m3)": SILICA_FUME,
        "Cylinder compressive strength (MPa)": STRENGTH,
    }
    rows = read_csv(catalogue.SCM, path, names)
    rows = rows.assign(study=rows["Reference"].ffill())
    rows = ledger.drop(rows, rows["study"].str.contains(_YEH_DOI, regex=False), "repeats Yeh's table")
    rows = ledger.drop(rows, ~(rows[list(names.values())] >= 0).all(axis=1), "a value is missing")

    # Water that shrinks in step with the cement as additions replace it is a w/b applied to the cement alone.
    binder = rows[BINDERS].sum(axis=1)
    water_cement = rows[WATER] / rows[CEMENT]
    by_ratio = (rows[CEMENT] / binder).groupby([rows["study"], water_cement.round(3)])
    rows["on_cement"] = by_ratio.transform("max") - by_ratio.transform("min") > 0.04
    rows["on_cement"] &= rows.groupby([rows["study"], water_cement.round(3)])[CEMENT].transform("nunique") > 1
    rows[WATER] = np.where(rows["on_cement"], water_cement * binder, rows[WATER])

    rows = ledger.drop(rows, rows["Mix ID"].str.contains("RCA|RAC"), "recycled aggregate")
    ledger.note(rows, rows["on_cement"], "corrected: the study's w/b had been applied to the cement alone")
    return rows


def read_ds3(path: Path, ledger: Ledger) -> pd.DataFrame:
    names = {
        "cement (kg/m3)": CEMENT,
        "BFS (kg/m3)": SLAG,
        "fly ash (kg/m3)": FLY_ASH,
        "silica fume (kg/m3)": SILICA_FUME,
        "eff_water (kg/m3)": WATER,
        "NFA,sand (kg/m3)": FINE,
        "NCA (kg/m3)": COARSE,
        "SP (kg/m3)": SUPERPLASTICIZER,
        "Testing Age (day)": AGE,
        "CS fck (mpa)": STRENGTH,
    }
    rows = read_csv(catalogue.DS3, path, names)
    return ledger.drop(rows.assign(study=first_author(rows["ref."])), rows["RCA (kg/m3)"] > 0, "recycled aggregate")


def read_ds6(path: Path, ledger: Ledger) -> pd.DataFrame:
    """The RHA series, a row for each age. Most have recycled aggregate, so only their ratios between ages count."""
    mixes = read_csv(catalogue.DS6, path, {"Cement (kg/m3)": CEMENT, "nfa_kg_m3": FINE})
    in_fly_ash_column = mixes["author"].str.contains("Alnahhal") & mixes["specimen_code"].str.startswith("RHA")
    named = mixes["other_scm1_type"] == "RHA"
    mixes[RHA] = mixes["other_scm1_kg_m3"].where(named, mixes[FLY_ASH].where(in_fly_ash_column)).fillna(0)
    mixes = mixes[(mixes[RHA] > 0).groupby(mixes["study_number"]).transform("any")]
    additions = mixes[[FLY_ASH, SLAG, SILICA_FUME, "other_scm1_kg_m3", "other_scm2_kg_m3"]]
    mixes = mixes[np.isclose(additions.astype(float).sum(axis=1), mixes[RHA])].assign(
        fly_ash_kg_m3=0.0,
        coarse_aggregate_kg_m3=mixes[["nca_kg_m3", "rca_kg_m3"]].astype(float).sum(axis=1),
        study=first_author(mixes["author"]),
        ratio_only=True,
    )
    results = [name for name in mixes.columns if name.startswith(("fc_cube_", "fc_cyl_"))]
    rows = mixes.melt([name for name in COLUMNS if name != STRENGTH], results, "test", STRENGTH).dropna(subset=STRENGTH)
    rows[AGE] = rows["test"].str.extract(r"_(\d+)d_")[0].astype(float)
    rows[STRENGTH] = rows[STRENGTH].astype(float) / np.where(
        rows["test"].str.contains("cube"), SPECIMEN_FACTOR["cube"], 1
    )
    return rows.reset_index(drop=True)


def read_state_records(path: Path, ledger: Ledger) -> pd.DataFrame:
    """Field mixes, and the only ones with their air. At 56 days a quarter lie well below 28, so none counts."""
    masses = {"PC": CEMENT, "FA": FLY_ASH, "SS": SLAG, "SF": SILICA_FUME, "FAGG": FINE, "CAGG": COARSE, "WATER": WATER}
    mixes = read_csv(catalogue.STATE_RECORDS, path, masses | {"VOID": AIR}).assign(study="US state records")
    mixes[list(masses.values())] *= _KG_M3_PER_LB_YD3
    mixes["falls"] = mixes["7day"] > mixes["28day"]
    mixes["admixed"] = (mixes[["FIBER", "LATEX", "ACC"]] > 0).any(axis=1)
    rows = pd.concat(mixes.assign(age_days=age, strength_mpa=mixes[f"{age}day"]) for age in (7, 28))
    rows = rows.dropna(subset=STRENGTH)
    rows = ledger.drop(rows, rows["admixed"], "fibre, latex or an accelerator")
    rows = ledger.drop(rows, ~rows[AIR].between(1, 10), "the air is missing or impossible")
    rows = ledger.drop(rows, (rows[[FINE, COARSE]] == 0).any(axis=1), "an aggregate is missing")
    return ledger.drop(rows, rows["falls"], "stronger at 7 days than at 28")


def read_ds5(path: Path, ledger: Ledger) -> pd.DataFrame:
    """28-day cubes with the cement's type and class, and no aggregates."""
    names = {"cement content": CEMENT, "water content (kg/m3)": WATER, "fcm. cube 150. wet curing (28 d)": STRENGTH}
    kinds = {FLY_ASH: "fly_ash|c?FA$", SLAG: "GGBFS", SILICA_FUME: "SF"}
    rows = read_csv(catalogue.DS5, path, names).assign(**dict.fromkeys([FINE, COARSE], np.nan))
    rows["study"] = "ds5 " + rows["reference number"].astype(str)
    rows[STRENGTH] /= SPECIMEN_FACTOR["cube"]
    rows[CEMENT_CLASS] = rows["cemen_strength_class"].astype(str).str.extract(r"([345]2\.5)")[0].astype(float)
    rows[CEMENT_TYPE] = rows["cement type"].map(lambda name: cement_named(name).number)
    listed = [(rows[f"scm{n} type"].astype(str), rows[f"scm{n} content (kg/m3)"]) for n in (1, 2)]
    for name, pattern in kinds.items():
        rows[name] = sum(kg.where(kind.str.match(pattern, na=False), 0.0) for kind, kg in listed)

    unnamed = listed[0][1] + listed[1][1] - rows[list(kinds)].sum(axis=1) > 0.01
    rows = ledger.drop(rows, unnamed, "holds an addition that is not modelled")
    entrained = [rows[f"admixture{n}_type"].astype(str).str.contains("air_entrainer", na=False) for n in (1, 2)]
    return ledger.drop(rows, entrained[0] | entrained[1], "entrained air of unknown amount")
