"""Generated files laid out like the public tables, each with that table's traps. No row is a measurement."""

import numpy as np
import pandas as pd
from mixstrength.training.data import catalogue

SCM = ["Mix ID", " Cement(kg/m3)", " Water(kg/m3)", "Coarse aggregate(kg/m3)", "Fine aggregate(kg/m3)", " FA (kg/m3)"]
SCM += ["SF (kg/m3)", "GGBFS (kg/m3)", "SP (kg/m3)", "Cylinder compressive strength (MPa)", "Reference"]
DS3 = ["cement (kg/m3)", "eff_water (kg/m3)  ", "NCA (kg/m3)", "RCA (kg/m3)", "NFA,sand (kg/m3)", "fly ash (kg/m3)"]
DS3 += ["silica fume (kg/m3)", "BFS (kg/m3) ", "SP (kg/m3)", "Testing Age (day)", "CS fck (mpa)", "ref."]
DS6 = ["study_number", "author", "specimen_code", "Cement (kg/m3)", "fly_ash_kg_m3", "other_scm1_kg_m3"]
DS6 += ["other_scm1_type", "nca_kg_m3", "rca_kg_m3", "nfa_kg_m3", "water_kg_m3", "fc_cube_7d_mpa", "fc_cube_28d_mpa"]
RHA = ["rha_replacement_pct", "water_binder_ratio", "mean_particle_size", "cement_kg_m3", "fine_aggregate"]
RHA += ["coarse_aggregate", "silica_content", "calcium_dioxide", "compressive_strength"]
NAN = np.nan
STATE = ["PC", "FA", "SS", "SF", "FAGG", "CAGG", "WATER", "VOID", "FIBER", "LATEX", "ACC", "7day", "28day", "56day"]
DS5 = ["reference number", "cement type", "cemen_strength_class", "cement content", "scm1 type", "scm1 content (kg/m3)"]
DS5 += ["water content (kg/m3)", "admixture1_type", "fcm. cube 150. wet curing (28 d)"]
CHLORIDE = ["文献序号", "备注", "抗压强度", "水泥掺量", "水掺量", "水灰比", "引气剂掺量", "碎石1", "碎石4", "河砂掺量"]
CHLORIDE += ["MH-II级掺量", "KZ-掺量", "CKZ掺量", "SHS-掺量", "GF-掺量", "28d抗压强度", "作者信息"]
XIE = ["Cement", "ASH", "Kaolin", "Other PM 1", "Type 1", "Filler1", "Type1", "Coarse aggregate", "Fine aggregate"]
XIE += ["Water", "Superplasticizer"]
WORKBOOK = ["paper", "cement_kg_m3", "ash_kg_m3", "fine_aggregate_kg_m3", "coarse_aggregate_kg_m3"]
WORKBOOK += ["superplasticizer_kg_m3", "water kg_m3", "curing_days", "compressive_strength_MPa_"]


def write_all(folder):
    write_csv_tables(folder)
    write_workbooks(folder)


def write_csv_tables(folder):
    def write(table, columns, rows, **more):
        pd.DataFrame(rows, columns=columns).assign(**more).to_csv(
            folder / table.file, index=False, encoding="utf-8-sig"
        )

    write(
        catalogue.SCM,
        SCM,
        [
            ["a1", 301, 171, 1051, 751, 0, 0, 101, 0, 41.11, "doi:a"],
            ["a2", 201, 171, 1051, 751, 0, 0, 201, 0, 37.77, None],
            ["fly ash", 201, 171, 1051, 751, 99, 0, 99, 0, 35, None],
            ["50%RCA", 251, 171, 1051, 751, 0, 0, 151, 0, 30, None],
            ["unknown", 261, 171, 1051, 751, 0, 0, 141, 0, -1, None],
            ["no yield", 301, 171, 1651, 1151, 0, 0, 101, 0, 44, None],
            ["a1, rounded", 301.2, 171, 1051, 751, 0, 0, 100.8, 0, 41.1, "doi:b"],
            ["b2", 351, 161, 1021, 781, 0, 0, 61, 0, 52.22, None],
            ["c1", 320, 128, 1111, 711, 0, 0, 80, 0, 55.55, "doi:c"],
            ["c2", 240, 96, 1111, 711, 0, 0, 160, 0, 53.33, None],
            ["yeh", 311, 181, 1001, 771, 0, 0, 71, 0, 39, "doi:10.1016/S0008-8846(98)00165-3"],
        ],
    )
    write(
        catalogue.DS3,
        DS3,
        [
            [333, 183, 1033, 0, 773, 0, 0, 0, 0, 7, 23.45, "Doe et al."],
            [333, 183, 1033, 0, 773, 0, 0, 0, 0, 28, 33.45, "Doe and Roe"],
            [333, 183, 533, 500, 773, 0, 0, 0, 0, 28, 29, "Doe et al."],
        ],
    )
    write(
        catalogue.DS6,
        DS6,
        [
            [1, "Alnahhal et al.", "RHA10", 351, 39, NAN, None, NAN, 961, 761, 201, 25.25, 35.35],
            [1, "Alnahhal et al.", "POFA10", 351, NAN, 39, "POFA", NAN, 961, 761, 201, 20, 30],
            [2, "Other", "F20", 311, 79, NAN, None, 1001, NAN, 761, 201, 20, 30],
        ],
        **dict.fromkeys(["ggbfs_kg_m3", "silica_fume_kg_m3", "other_scm2_kg_m3", "superplasticizer_kg_m3"], NAN),
    )
    write(
        catalogue.RHA_COMPILATION,
        RHA,
        [
            [0, 0.45, 0, 410, 651, 1131, 0, 0, 40.1],
            [10, 0.45, 0, 369, 651, 1131, 8.8, 0.05, 42.3],
            [10, 0.45, NAN, 369, 651, 1131, NAN, NAN, 42.3 * 0.8],
            [20, 0.5, 0, 296, 701, 1101, 17.6, 0.1, 31.7],
            [20, 0.4, 9, 90, 601, 1141, 18.4, 0.2, 47.7],
            [0, 0.42, 30, 430, 721, 1021, 0, 0, 44.4],
            [15, 0.42, 30, 430, 721, 1021, 13, 0.3, 45.6],
            [NAN] * 9,
        ],
    )
    write(
        catalogue.STATE_RECORDS,
        STATE,
        [
            [500, 100, 0, 0, 1200, 1800, 260, 6, 0, 0, 0, 30.01, 40.01, 20.01],
            [500, 100, 0, 0, 1200, 1800, 260, 6, 0, 0, 0, NAN, 40.01 * 0.8, NAN],
            [400, 0, 250, 0, 1200, 1800, 260, 5, 0, 0, 90, 30, 40, NAN],
            [410, 0, 250, 0, 1200, 1800, 260, 0, 0, 0, 0, 30, 40, NAN],
            [420, 0, 250, 0, 1200, 1800, 260, 6, 0, 0, 0, 50, 40, NAN],
        ],
    )
    write(
        catalogue.DS5,
        DS5,
        [
            ["A", "CEM III/A", "42.5N", 301, "fly_ash_bituminous_coal", 61, 171, None, 50.05],
            ["A", "CEM II/BM (SLL)", "32.5R ", 321, None, 0, 171, "SP", 45.05],
            ["B", "CEM III/A", "42.5N", 301, "fly_ash_bituminous_coal", 61, 171, None, 50.05],
            ["B", "CEM I ", None, 281, "GGBFS", 91, 171, None, 47.05],
            ["C", "CEM I", "52.5R", 301, "natural_pozzolan", 61, 171, None, 44],
            ["C", "CEM I", "52.5R", 341, None, 0, 171, "SP & air_entrainer", 44],
        ],
        **{"scm2 type": None, "scm2 content (kg/m3)": 0, "admixture2_type": None},
    )


def write_workbooks(folder):
    pd.DataFrame(
        [
            [1, "standard", 42.5, 251, 161, 0.64, NAN, 401, 651, 761, 51, 41, 31, 21, 11, 60.05, None],
            [NAN, "steam curing", 42.5, 351, 161, NAN, NAN, NAN, 1051, 761, *[NAN] * 5, 55, None],
            [NAN, None, 42.5, 371, 161, NAN, NAN, NAN, 1051, 761, *[NAN] * 5, 56, None],
            [NAN] * 17,
            [2, "C1", 48.6, 391, 161, 0.41, 0, NAN, 1051, 761, *[NAN] * 5, 57.05, "Li"],
            [NAN, "with air", 48.6, 395, 161, 0.41, 0.1, NAN, 1051, 761, *[NAN] * 5, 47, None],
            [NAN, "with metakaolin", 48.6, 311, 161, 0.41, NAN, NAN, 1051, 761, *[NAN] * 5, 67, None],
            [1, "the numbers restart", NAN, 421, 181, NAN, NAN, NAN, 1011, 741, *[NAN] * 5, 52.05, None],
            [NAN, "a slip", NAN, 431, 181, NAN, NAN, NAN, 1011, 741, *[NAN] * 5, 1620, None],
        ],
        columns=CHLORIDE,
    ).to_excel(folder / catalogue.CHLORIDE.file, index=False)

    weights = pd.DataFrame(
        [
            [351, 51, 21, 31, "RHA", 61, "LP", 801, 851, 181, 5],
            [401, NAN, NAN, 51, "POFA", NAN, None, 801, 851, 181, 5],
            [401, NAN, NAN, NAN, None, 101, "QD", 801, 851, 181, 5],
            [401, NAN, NAN, 151, "RHA", NAN, None, 801, 651, 181, 5],
            [351, NAN, NAN, NAN, None, NAN, None, 1021, 781, 161, 0],
        ],
        columns=XIE,
    ).assign(GGBFS=[NAN] * 4 + [61], **dict.fromkeys(["SF", "Filler2", "Filler3", "Type2", "Type3"], NAN))
    parts = {
        "Source": pd.DataFrame({"": ["Poe et al."] * 3 + ["Sua-iam and Makul", "Zoe et al."]}),
        "Mix Proportion (kg/m3)": weights,
        "f'c-cube  (MPa)": pd.DataFrame(
            {"D (mm)": 100, "7-d": [40.05, 40, 40, 40, 44.05], "28-d": [70, 50, 50, 50, 65]}
        ),
        "f'c-cylinder (MPa)": pd.DataFrame({"7-d": NAN, "28-d": [58.08, NAN, NAN, NAN, NAN]}),
    }
    sheet = pd.concat(parts, axis=1)
    cells = pd.DataFrame([*zip(*sheet.columns, strict=True), *sheet.to_numpy().tolist()])
    cells.to_excel(folder / catalogue.XIE.file, sheet_name="Table A1", startrow=10, header=False, index=False)

    rows = {
        2: ["Generated 2025", 381, 21, 601, 1201, 3, 161, 28, 33],
        450: ["Bui et al", 451, 51, 561, 1301, 5, 161, 3, 46.06],
        451: [None, 451, 51, 561, 1301, 5, 161, 28, 68.06],
        554: ["Stroeven et al", 451, 51, 561, 1301, 5, 161, 28, 91.06],
        614: ["Scrambled", 481, 0, 621, 991, 0, 221, 14, 22],
    }
    sheet = pd.DataFrame.from_dict(rows, "index", columns=WORKBOOK).reindex(range(2, 615))
    sheet.to_excel(folder / catalogue.RHA_WORKBOOK.file, sheet_name="RHA 1", index=False)
