"""The readers, on generated files laid out like the public ones, each with that file's traps."""

import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from mixstrength.training.data import catalogue, load

from mixstrength import InvalidInputError

SCM = ["Mix ID", " Cement(kg/m3)", " Water(kg/m3)", "Coarse aggregate(kg/m3)", "Fine aggregate(kg/m3)", " FA (kg/m3)"]
SCM += ["SF (kg/m3)", "GGBFS (kg/m3)", "SP (kg/m3)", "Cylinder compressive strength (MPa)", "Reference"]
DS3 = ["cement (kg/m3)", "eff_water (kg/m3)  ", "NCA (kg/m3)", "RCA (kg/m3)", "NFA,sand (kg/m3)", "fly ash (kg/m3)"]
DS3 += ["silica fume (kg/m3)", "BFS (kg/m3) ", "SP (kg/m3)", "Testing Age (day)", "CS fck (mpa)", "ref."]
DS6 = ["study_number", "author", "specimen_code", "Cement (kg/m3)", "fly_ash_kg_m3", "other_scm1_kg_m3"]
DS6 += ["other_scm1_type", "nca_kg_m3", "rca_kg_m3", "nfa_kg_m3", "water_kg_m3", "fc_cube_7d_mpa", "fc_cube_28d_mpa"]
RHA = ["rha_replacement_pct", "water_binder_ratio", "mean_particle_size", "cement_kg_m3", "fine_aggregate"]
RHA += ["coarse_aggregate", "silica_content", "calcium_dioxide", "compressive_strength"]
NAN = np.nan


@pytest.fixture
def data_dir(tmp_path):
    def write(table, columns, rows, **more):
        pd.DataFrame(rows, columns=columns).assign(**more).to_csv(
            tmp_path / table.file, index=False, encoding="utf-8-sig"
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
    return tmp_path


def row_of(dataset, strength_mpa):
    (row,) = np.flatnonzero(np.isclose(dataset.strength_mpa, strength_mpa))
    return row


def test_slag_tables_are_cleaned_by_rule_and_counted(data_dir):
    dataset = load("ggbfs", data_dir=data_dir)
    assert {source.name: source.rows for source in dataset.sources} == {"Yeh": 502, "SCM global": 5, "ds3": 2}
    dropped = {
        rule: n for (source, rule), n in dataset.ledger.counts.items() if source == "SCM global" and "dropped" in rule
    }
    assert list(dropped.values()) == [1] * 6

    study = {
        strength: dataset.study[row_of(dataset, strength)] for strength in (41.11, 37.77, 52.22, 55.55, 23.45, 33.45)
    }
    assert study[41.11] == study[37.77] == study[52.22] != study[55.55]
    assert dataset.mix_id[row_of(dataset, 23.45)] == dataset.mix_id[row_of(dataset, 33.45)]
    assert dataset.mixes.column("water_kg_m3")[row_of(dataset, 53.33)] == pytest.approx(160)


def test_rha_tables_are_put_on_one_basis(data_dir):
    dataset = load("rha", data_dir=data_dir, age_ratios=True)
    assert {source.name: source.rows for source in dataset.sources}["RHA compilation"] == 6
    weights = dataset.mixes.matrix(["cement_kg_m3", "rha_kg_m3", "water_kg_m3"])
    assert weights[row_of(dataset, 42.3 * 0.8)] == pytest.approx([369, 41, 184.5])
    assert weights[row_of(dataset, 47.7)] == pytest.approx([360, 90, 180])
    assert weights[row_of(dataset, 45.6)] == pytest.approx([365.5, 64.5, 180.6])
    study = {strength: dataset.study[row_of(dataset, strength)] for strength in (40.1, 42.3 * 0.8, 31.7, 47.7)}
    assert study[40.1] == study[42.3 * 0.8] == study[31.7] != study[47.7]

    assert dataset.strength_mpa[dataset.ratio_only] == pytest.approx([25.25 * 0.8, 35.35 * 0.8])
    assert weights[dataset.ratio_only][:, 1].tolist() == [39, 39]
    assert len(load("rha", data_dir=data_dir)) == len(dataset) - 2


@pytest.mark.parametrize(
    ("content", "says"), [(None, "lacks ds3.csv"), ("a,b\n1,2\n", "not the table that was pinned")]
)
def test_a_missing_or_foreign_table_is_named(data_dir, content, says):
    path = data_dir / "ds3.csv"
    path.write_text(content) if content else path.unlink()
    with pytest.raises(InvalidInputError, match=says):
        load("ggbfs", data_dir=data_dir)


@pytest.fixture
def mirror(tmp_path):
    """A server on loopback with a generated file at each pinned address."""
    for table in catalogue.DOWNLOADS:
        folder = tmp_path / "mirror" / table.folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / table.file).write_bytes(table.name.encode())
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    ) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_download_fetches_each_pinned_file_and_mends_a_damaged_one(mirror, tmp_path):
    tables = [replace(t, sha256=t.sha256 and hashlib.sha256(t.name.encode()).hexdigest()) for t in catalogue.DOWNLOADS]
    catalogue.download(tmp_path / "data", mirror, tables)[0].write_text("damaged")
    paths = catalogue.download(tmp_path / "data", mirror, tables)
    assert [path.read_text() for path in paths] == [table.name for table in tables]


def test_download_refuses_a_file_that_fails_its_checksum(train, mirror, tmp_path):
    output = train("download", "--mirror", mirror, "--data-dir", tmp_path / "data", exit_code=1)
    assert catalogue.SCM.file in output
    assert "SHA256" in output
    assert list((tmp_path / "data").iterdir()) == []
