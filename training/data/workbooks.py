"""A reader for each public table that comes as a workbook."""

from pathlib import Path

import numpy as np
import pandas as pd

from mixstrength.concrete.cements import STRENGTH_CLASSES
from mixstrength.concrete.fields import AGE, CEMENT_CLASS
from mixstrength.concrete.specimens import SPECIMEN_FACTOR

from . import catalogue
from .tidy import (
    BINDERS,
    CEMENT,
    COARSE,
    FINE,
    FLY_ASH,
    LIMESTONE,
    METAKAOLIN,
    RHA,
    SILICA_FUME,
    SLAG,
    STRENGTH,
    SUPERPLASTICIZER,
    WATER,
    Ledger,
    first_author,
    tidied,
)

# The sheet's own row numbers. Those before look generated, and the rest are scrambled.
_SOUND_RHA_ROWS = (*range(450, 614), *range(650, 662), *range(874, 882))
_XIE_TITLES = ("Source", "Mix Proportion (kg/m3)", "f'c-cube  (MPa)", "f'c-cylinder (MPa)")
_CALCIUM_CARBONATES = ("LP", "MP", "Marble powder", "Micronized Calcite")
_ASH_FOR_SAND = "Sua-iam and Makul|Gill and Siddique"


def read_rha_workbook(path: Path, ledger: Ledger) -> pd.DataFrame:
    names = {
        "ash_kg_m3": RHA,
        "water kg_m3": WATER,
        "curing_days": AGE,
        "compressive_strength_MPa_": STRENGTH,
    }
    sheet = pd.read_excel(path, "RHA 1", engine="openpyxl").rename(columns=str.strip)
    sound = (sheet.index + 2).isin(_SOUND_RHA_ROWS)
    ledger.note(sheet.assign(source=catalogue.RHA_WORKBOOK.name), ~sound, "dropped: looks generated, or is scrambled")
    rows = tidied(catalogue.RHA_WORKBOOK, sheet[sound], names)
    # Two papers from one laboratory, each with its own cement.
    return rows.assign(study=first_author(rows["paper"].ffill()).replace("stroeven", "bui"))


def read_xie(path: Path, ledger: Ledger) -> pd.DataFrame:
    """A row for each age. Where a mix has cubes and cylinders of one age, the cylinders count."""
    names = {
        "Cement": CEMENT,
        "ASH": FLY_ASH,
        "GGBFS": SLAG,
        "SF": SILICA_FUME,
        "Kaolin": METAKAOLIN,
        "Coarse aggregate": COARSE,
        "Fine aggregate": FINE,
        "Water": WATER,
        "Superplasticizer": SUPERPLASTICIZER,
    }
    sheet = pd.read_excel(path, "Table A1", header=[10, 11], engine="openpyxl")
    papers, weights, *specimens = (sheet[[title]].droplevel(0, axis=1) for title in _XIE_TITLES)
    weights = weights.rename(columns=str.strip).assign(paper=papers.iloc[:, 0])
    cubes, cylinders = (each.filter(regex=r"^\d+-d$").astype(float) for each in specimens)
    results = cylinders.fillna(cubes / SPECIMEN_FACTOR["cube"])
    mixes = tidied(catalogue.XIE, weights.join(results), names)

    fillers = [(mixes[f"Type{n}"], mixes[f"Filler{n}"].fillna(0)) for n in (1, 2, 3)]
    mixes[LIMESTONE] = sum(kg.where(kind.isin(_CALCIUM_CARBONATES), 0.0) for kind, kg in fillers)
    mixes[RHA] = mixes["Other PM 1"].where(mixes["Type 1"] == "RHA").fillna(0)
    listed = mixes.filter(regex=r"^(Filler|Other PM )\d$").sum(axis=1)
    mixes["unmodelled"] = listed - mixes[LIMESTONE] - mixes[RHA] > 0.01

    rows = pd.concat(mixes.assign(age_days=float(age[:-2]), strength_mpa=mixes[age]) for age in results.columns)
    rows = rows.dropna(subset=STRENGTH)
    rows = ledger.drop(rows, rows["unmodelled"], "holds a pozzolan or a filler that is not modelled")
    rows = ledger.drop(rows, rows["paper"].str.contains(_ASH_FOR_SAND) & (rows[RHA] > 0), "the ash replaces sand")
    return rows.assign(study=first_author(rows["paper"]))


def read_chloride(path: Path, ledger: Ledger) -> pd.DataFrame:
    """28-day cubes from studies of chloride ingress. Its headers are Chinese, and its additions abbreviated."""
    columns = {
        CEMENT: "水泥掺量",
        WATER: "水掺量",
        COARSE: r"(碎石|河卵石)(\d|掺量)",
        FINE: "河砂掺量|机制砂掺量",
        FLY_ASH: "MH.*掺量",
        SLAG: "C?KZ-?掺量",
        SILICA_FUME: "GF-掺量",
        LIMESTONE: "SHS-掺量",
        STRENGTH: "28d抗压强度",
        "cement_mpa": "抗压强度",
        "stated_ratio": "水灰比",
        "air_entrainer": "引气剂掺量",
    }
    sheet = pd.read_excel(path, engine="openpyxl").dropna(how="all")
    numbers = sheet.apply(pd.to_numeric, errors="coerce")
    rows = pd.DataFrame({name: numbers.filter(regex=f"^({header})$").sum(axis=1) for name, header in columns.items()})

    # The paper's number restarts, and often stands on a first row only. So does its author.
    number = sheet["文献序号"].astype(str).where(lambda text: text.str.contains(r"\d")).ffill()
    author = sheet["作者信息"].astype(str).where(sheet["作者信息"].notna())
    paper = ((number != number.shift()) | (author.notna() & (author != author.ffill().shift()))).cumsum()
    rows["study"] = "chloride " + author.groupby(paper).transform("first").fillna(paper.astype(str)).str.strip()
    # A remark on curing or on a material holds for the rows below it, until the next.
    rows["remark"] = sheet["备注"].astype(str).where(sheet["备注"].notna()).groupby(paper).ffill().fillna("")
    rows = tidied(catalogue.CHLORIDE, rows[rows[STRENGTH] > 0], {})
    rows[STRENGTH] /= SPECIMEN_FACTOR["cube"]
    rows[CEMENT_CLASS] = rows["cement_mpa"].where(rows["cement_mpa"].isin(STRENGTH_CLASSES))

    remarks = {
        "not cured at standard temperature, or not for 28 days": "高温|[Tt]emperature|steam|outdoor|三个月|℃|°C",
        "recycled or lightweight aggregate": "再生|RAC|轻粗",
        "holds a cement or an addition that is not modelled": "矿渣水泥|镍|纳米|焦灰",
    }
    for reason, pattern in remarks.items():
        rows = ledger.drop(rows, rows["remark"].str.contains(pattern), reason)
    rows = ledger.drop(rows, rows["air_entrainer"] > 0, "entrained air of unknown amount")
    rows = ledger.drop(rows, (rows[[FINE, COARSE]] == 0).any(axis=1), "an aggregate is missing")
    # The stated ratio is w/c in some papers and w/b in others. Below both, the binder holds something unlisted.
    stated_water = rows["stated_ratio"].replace(0, np.nan) * rows[BINDERS].sum(axis=1)
    return ledger.drop(rows, stated_water < 0.96 * rows[WATER], "its stated w/b needs a binder that is not listed")
