"""Headers and units: the numbers that a table is read as, or the reason that it is refused."""

import pytest

from mixstrength import InvalidInputError
from mixstrength.tables import read_mix, read_results

COLUMNS = {
    "cement": ("Cement (kg/m³)", "240"),
    "slag": ("Slag (kg/m³)", "160"),
    "water": ("Water (kg/m³)", "180"),
    "sand": ("Sand (kg/m³)", "760"),
    "stone": ("Coarse aggregate (kg/m³)", "1040"),
    "sp": ("SP (kg/m³)", "2"),
    "age": ("Age (days)", "7"),
    "temperature": ("Curing temperature (°C)", "10"),
}
MIX = {
    "cement_kg_m3": 240,
    "ggbfs_kg_m3": 160,
    "water_kg_m3": 180,
    "fine_aggregate_kg_m3": 760,
    "coarse_aggregate_kg_m3": 1040,
    "superplasticizer_kg_m3": 2,
    "age_days": 7,
    "curing_temperature_c": 10,
}


def table(**changes):
    """The one-row table of MIX, with columns replaced, added or, by None, left out."""
    columns = [column for column in (COLUMNS | changes).values() if column]
    return "\n".join("\t".join(line) for line in zip(*columns, strict=True)).encode()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"cement": ("  CEMENT [KG/M3] ", "240"), "slag": ("ggbs", "160")},
        {"cement": ("Cement (OPC)", "240"), "slag": ("Ground granulated blast-furnace slag", "160")},
        {"cement": ("Cement (component 1)(kg in a m^3 mixture)", "240"), "sand": ("FineAggregate", "760")},
        {"cement": ("Portland cement（kg·m⁻³）", "240"), "water": ("Free water (L/m³)", "180")},
        {"sand": ("FA", "760"), "stone": ("CA", "1,040")},
        {"stone": ("10 mm aggregate", "340"), "more": ("20 mm aggregate", "700")},
        {"sp": ("HRWR (% of binder)", "0.5")},
        {"sp": ("SP", "0.5%")},
        {"sp": ("Superplasticiser (mL/100 kg)", "463")},
        {"age": ("Curing time (h)", "168")},
        {"age": ("Age", "7 days")},
        {"temperature": ("Temp °F", "50")},
        {"temperature": ("curing_temperature_f", "50")},
        {"ratio": ("w/b", "0.45"), "share": ("Slag (%)", "40"), "binder": ("Total binder", "400")},
        {"cement": ("Binder", "400"), "slag": ("GGBS %", "40")},
        {"cement": ("Binder", "400"), "slag": ("Slag replacement", "0.4")},
        {"cement": ("w/cm", "45")},
        {"water": ("W/B ratio", "0.45")},
        {"wc": ("w/c", "0.75")},
        {"fibre": ("Fibres (kg/m³)", "0"), "dust": ("Kiln dust", "-"), "glass": ("Glass powder", "")},
        {"a": ("Cement brand", "42.5"), "b": ("Density (kg/m³)", "2400"), "c": ("Sand moisture (%)", "4")},
        {"a": ("Fly ash class", "F"), "b": ("Ambient temperature", "31"), "c": ("28 day strength", "41")},
    ],
    ids=str,
)
def test_other_spellings_give_the_same_mix(changes):
    assert read_mix(table(**changes))[0] == pytest.approx(MIX, rel=1e-3)


def test_pounds_apply_to_masses_without_a_unit():
    content = b"Cement (lb/yd3),Slag,Water,Sand,Stone,Temp (F)\n400,270,300,1280,1750,68\n"
    mix = read_mix(content)[0]
    masses = [mix[field] for field in list(MIX)[:5]]
    assert masses == pytest.approx([pounds * 0.593276421 for pounds in (400, 270, 300, 1280, 1750)])
    assert mix["curing_temperature_c"] == 20


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"fibre": ("Steel fibres", "30")}, "does not cover this material$"),
        ({"fibre": ("Fibre volume (%)", "1")}, "does not cover this material$"),
        ({"slag2": ("Copper slag (kg/m³)", "60")}, "does not cover this material$"),
        ({"ash": ("Bagasse ash", "yes")}, "does not cover this material$"),
        ({"fly": ("Class F fly ash (%)", "10")}, "may or may not include"),
        ({"stone": ("Limestone", "1040")}, "may be limestone powder or an aggregate"),
        ({"other": ("Crumb (kg/m³)", "20")}, "does not cover this material"),
        ({"age": ("Age (days)", "")}, r"'Age \(days\)': is empty"),
        ({"age": ("Age (months)", "3")}, "may be the age"),
        ({"age": ("Design age", "56")}, "may be the age"),
        ({"age": ("Design age", "56"), "cs": ("28 day strength", "41")}, "may be the age"),
        ({"more": ("Quarry sand", "120")}, "does not cover this material"),
        ({"sand": ("FA", "80")}, "too little to be the fine aggregate"),
        ({"age": ("Ouderdom", "7")}, "look like test ages"),
        ({"age": None, "temperature": ("t", "7")}, "look like test ages"),
        ({"temperature": ("Curing temperature (°C)", " ")}, "is empty"),
        ({"temperature": ("Temprature", "10")}, "may be the curing temperature"),
        ({"temperature": ("Bath (°C)", "40")}, "may be the curing temperature"),
        ({"temperature": ("Curing", "steam")}, "may be the curing temperature"),
        ({"sp": ("Superplastisizer", "2")}, "may be the superplasticizer"),
        ({"sp": ("SP", "0.8")}, "may be a mass or a share"),
        ({"sp": ("SP (kg/m³)", "")}, "write 0 for none"),
        ({"cement": ("w/b", "0.45"), "slag": ("Slag", "40")}, "may be a mass or a share"),
        ({"slag": ("Slag (%)", "40")}, "may or may not include"),
        ({"cement": ("Binder", "400"), "slag": ("Slag (%)", "0.4")}, "looks like a fraction"),
        ({"ratio": ("w/b", "0.5")}, "is 0.5, but the other columns make it 0.45"),
        ({"share": ("Slag (%)", "30")}, "is 30, but the other columns make it 40"),
        ({"again": ("GGBS (kg/m³)", "160")}, "both give"),
        ({"cement": ("Cement (psi)", "240")}, "is read in kg/m³ or lb/yd³"),
        ({"cement": ("Cement (kg/batch)", "240")}, "needs these columns: Cement"),
        ({"cement": ("Cement (lb/yd³)", "400"), "slag": ("Slag", "160")}, "both kg/m³ and lb/yd³"),
        ({"sand": ("Sand", "about 760")}, "'about 760' is not a number"),
        ({"age": ("Age (days)", "24 h")}, "is not a number"),
        ({"age": ("Age (days)", "1,095")}, "a decimal or a thousands mark"),
        ({"water": ("Water", "NaN")}, "is not a number"),
        ({"water": ("Water", "1e999")}, "is not a number"),
        ({"slag": ("Slag (kg/m³)", "-5")}, "must be between"),
    ],
    ids=str,
)
def test_what_is_in_doubt_is_refused_with_the_reason(changes, reason):
    with pytest.raises(InvalidInputError, match=reason):
        read_mix(table(**changes))


@pytest.mark.parametrize("title", ["7-day results", "Age (days):\t56", "Cured at 10 °C", "Steam-cured beams"])
def test_a_default_does_not_overrule_the_title(title):
    with pytest.raises(InvalidInputError, match="the text above or below the table says"):
        read_mix(f"{title}\n".encode() + table(age=None, temperature=None))


def test_a_title_may_state_the_defaults():
    content = "28-day results at 20 °C, 14 March\n".encode() + table(age=None, temperature=None)
    assert read_mix(content)[0]["age_days"] == 28


def test_a_unit_over_a_group_of_columns_applies_to_each():
    above = b"Masses (kg/m3),,,,Of the binder (%),,Age\n"
    mix = read_mix(above + b"Binder,Water,Sand,Stone,Slag,SP,\n400,180,760,1040,40,0.5,7\n")[0]
    assert mix == MIX | {"curing_temperature_c": 20}


def test_defaults_and_unused_columns_are_reported():
    mix, notes = read_mix(table(age=None, temperature=None, slump=("Slump (mm)", "90")))
    assert (mix["age_days"], mix["curing_temperature_c"]) == (28, 20)
    assert "No column gives the age, so 28 days was assumed." in notes
    assert "'Sand (kg/m³)' was read as fine aggregate, in kg/m³." in notes
    assert "Not used: 'Slump (mm)'." in notes


def test_the_slag_papers_headers_are_in_percent():
    found = read_results(b"T,w/b,W,GGBFS/B,FA,CA,SP,CS\n30,45,180,40,760,1040,0.5,41\n")
    assert found.mixes.records("weights") == [pytest.approx(MIX | {"age_days": 28, "curing_temperature_c": 30})]


def test_the_ash_papers_headers_are_in_kg():
    found = read_results(b"Water, Cement, FA, CA, RHA, Age, SP, CS\n165, 405, 700, 1060, 45, 7, 0.9, 41\n", "rha")
    assert [mass for mass in found.mixes.masses_kg_m3.ravel() if mass] == [405, 45, 165, 700, 1060, 0.9]


def test_a_scale_is_settled_by_the_whole_column(rows):
    header = "w/b,Slag (%),Water,Sand,Gravel\n"
    result = rows(header + "".join(f"{ratio},40,180,760,1040\n" for ratio in (0.45, 45, 0.5)))
    assert [bool(row["error"]) for row in result] == [False, True, False]
    with pytest.raises(InvalidInputError, match="fractions or percentages"):
        rows(header + "0.45,40,180,760,1040\n45,40,180,760,1040\n")


def test_one_large_dose_does_not_turn_percentages_into_kg(rows):
    lines = "".join(f"0.45,40,180,760,1040,{dose}\n" for dose in (0.5, 0.6, 50))
    with pytest.raises(InvalidInputError, match="may be a mass or a share"):
        rows("w/b,Slag (%),Water,Sand,Gravel,SP\n" + lines)


def test_a_replacement_series_without_a_unit_is_not_taken_for_kg(rows):
    with pytest.raises(InvalidInputError, match="may be a mass or a share"):
        rows("Cement,RHA,Water,Sand,Gravel\n400,0,170,740,1050\n360,10,170,740,1050\n320,20,170,740,1050\n", "rha")


@pytest.mark.parametrize(
    ("changes", "fields"),
    [
        ({"slag": None}, {"ggbfs_kg_m3": 0}),
        ({"a": ("Fly ash", "30"), "b": ("Microsilica (kg/m³)", "20")}, {"fly_ash_kg_m3": 30, "silica_fume_kg_m3": 20}),
        ({"a": ("FA", "60"), "b": ("RHA", "")}, {"fly_ash_kg_m3": 60, "rha_kg_m3": 0}),
        ({"a": ("MK", "25"), "b": ("Limestone filler", "-")}, {"metakaolin_kg_m3": 25, "limestone_kg_m3": 0}),
        ({"cement": ("Binder", "400"), "a": ("Class F fly ash (%)", "10")}, {"cement_kg_m3": 200, "fly_ash_kg_m3": 40}),
        ({"cement": ("Cement (CEM I 42.5N)", "240")}, {"cement_type": "CEM I", "cement_strength_class": 42.5}),
        ({"cement": ("CEM II/A-LL (kg/m³)", "240")}, {"cement_type": "CEM II/A-LL"}),
        ({"cement": ("Type IL cement", "240"), "a": ("Type I/II cement", "0")}, {"cement_type": "Type IL"}),
        ({"a": ("Cement type", "CEM III/A 42,5 N")}, {"cement_type": "CEM III/A", "cement_strength_class": 42.5}),
        (
            {"a": ("Cement type", "2"), "b": ("Cement class", "52.5R")},
            {"cement_type": "Type II", "cement_strength_class": 52.5},
        ),
        ({"a": ("Cement type", "42.5")}, {"cement_strength_class": 42.5}),
        ({"air": ("Air (%)", "6")}, {"air_percent": 6}),
        ({"air": ("Air content", "0.06")}, {"air_percent": 6}),
        ({"air": ("Entrained air, %", "5.5%"), "a": ("AEA (oz/cwt)", "1")}, {"air_percent": 5.5}),
        ({"air": ("air", "no")}, {}),
        ({"air": ("Air (%)", ""), "a": ("AEA", "0")}, {}),
    ],
    ids=str,
)
def test_every_material_and_the_cement_are_read(changes, fields):
    assert read_mix(table(**changes))[0] == MIX | fields


@pytest.mark.parametrize(
    ("header", "cells", "reason"),
    [
        ("Air (%)", ("2", "yes"), "'yes' is not a number"),
        ("Air (%)", ("2", "5-7"), "'5-7' is not a number"),
        ("Air entrainer", ("0", "0.2"), "needs an air content"),
        ("Cement type", ("CEM I", "CEM II/B-P"), "natural pozzolan"),
        ("Cement type", ("CEM I", "CEM II"), "does not say what the cement holds"),
    ],
)
def test_air_or_a_cement_that_is_not_known_costs_its_row(rows, header, cells, reason):
    good, bad = rows(f"Cement,Water,Sand,Gravel,{header}\n" + "".join(f"380,171,790,1040,{cell}\n" for cell in cells))
    assert not good["error"]
    assert reason in bad["error"]


def test_an_empty_air_cell_among_air_entrained_mixes_is_not_taken_for_none(rows):
    _, empty = rows("Cement,Water,Sand,Gravel,Air\n380,160,740,1000,6\n380,160,740,1000,\n")
    assert "is empty, where other rows are air-entrained" in empty["error"]
