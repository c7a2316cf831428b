"""The readers, the cleaning and the download, on generated files."""

import hashlib
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from mixstrength.training.data import catalogue, load

from mixstrength import InvalidInputError
from mixstrength.concrete.cements import CEMENTS
from mixstrength.concrete.materials import BINDERS
from tests.training.generated_tables import write_all


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    write_all(folder := tmp_path_factory.mktemp("generated"))
    return folder


@pytest.fixture(scope="module")
def dataset(generated):
    return load("ggbfs", data_dir=generated, age_ratios=True)


@pytest.fixture
def data_dir(generated, tmp_path):
    return shutil.copytree(generated, tmp_path / "data")


def row_of(dataset, strength_mpa):
    (row,) = np.flatnonzero(np.isclose(dataset.strength_mpa, strength_mpa, rtol=1e-9) & ~dataset.is_from(catalogue.YEH))
    return row


def values(dataset, strength_mpa, *names):
    return dataset.mixes.matrix(names)[row_of(dataset, strength_mpa)].tolist()


def binders(dataset, strength_mpa):
    found = {each.name: values(dataset, strength_mpa, each.mass_field)[0] for each in BINDERS}
    return {name: mass for name, mass in found.items() if mass}


def study(dataset, strength_mpa):
    return dataset.study[row_of(dataset, strength_mpa)]


def dropped(dataset, table):
    counts = dataset.ledger.counts.items()
    return [count for (source, rule), count in counts if source == table.name and "dropped" in rule]


def test_both_families_read_the_same_rows_from_every_table(dataset, generated):
    assert [source.rows for source in dataset.sources] == [905, 6, 2, 6, 2, 3, 3, 3, 3, 3]
    other = load("rha", data_dir=generated, age_ratios=True)
    np.testing.assert_array_equal(other.mixes.values, dataset.mixes.values)


def test_the_first_tables_are_cleaned_by_rule_and_counted(dataset):
    assert dropped(dataset, catalogue.SCM) == [1] * 5
    assert binders(dataset, 35) == {"cement": 201, "ggbfs": 99, "fly_ash": 99}
    assert study(dataset, 41.11) == study(dataset, 37.77) == study(dataset, 52.22) != study(dataset, 55.55)
    assert dataset.mix_id[row_of(dataset, 23.45)] == dataset.mix_id[row_of(dataset, 33.45)]
    assert values(dataset, 53.33, "water_kg_m3") == pytest.approx([160])


def test_a_mix_in_two_tables_counts_once_and_joins_their_studies(dataset):
    assert not np.isclose(dataset.strength_mpa[dataset.is_from(catalogue.XIE)], 65 * 0.8).any()
    assert study(dataset, 44.05 * 0.8) == study(dataset, 52.22)


def test_rha_tables_are_put_on_one_basis(dataset, generated):
    weights = "cement_kg_m3", "rha_kg_m3", "water_kg_m3"
    assert values(dataset, 42.3 * 0.8, *weights) == pytest.approx([369, 41, 184.5])
    assert values(dataset, 47.7, *weights) == pytest.approx([360, 90, 180])
    assert values(dataset, 45.6, *weights) == pytest.approx([365.5, 64.5, 180.6])
    assert study(dataset, 40.1) == study(dataset, 42.3 * 0.8) == study(dataset, 31.7) != study(dataset, 47.7)

    assert dataset.strength_mpa[dataset.ratio_only] == pytest.approx([25.25 * 0.8, 35.35 * 0.8])
    assert binders(dataset, 25.25 * 0.8) == {"cement": 351, "rha": 39}
    assert len(load("rha", data_dir=generated)) == len(dataset) - 2


def test_only_the_workbooks_sound_rows_count_and_two_papers_are_one_laboratory(dataset):
    assert dataset.strength_mpa[dataset.is_from(catalogue.RHA_WORKBOOK)].tolist() == [46.06, 68.06, 91.06]
    assert study(dataset, 46.06) == study(dataset, 91.06)


def test_self_compacting_mixes_keep_known_powders_and_prefer_cylinders(dataset):
    expected = {"cement": 351, "rha": 31, "fly_ash": 51, "metakaolin": 21, "limestone": 61}
    assert binders(dataset, 58.08) == binders(dataset, 40.05 * 0.8) == expected
    assert values(dataset, 40.05 * 0.8, "age_days") == [7]
    assert dropped(dataset, catalogue.XIE) == [4, 2, 1]


def test_the_chloride_table_is_read_under_its_own_headers(dataset):
    expected = {"cement": 251, "ggbfs": 72, "fly_ash": 51, "silica_fume": 11, "limestone": 21}
    assert binders(dataset, 60.05 * 0.8) == expected
    assert values(dataset, 60.05 * 0.8, "coarse_aggregate_kg_m3", "cement_strength_class") == [1052, 42.5]
    assert np.isnan(values(dataset, 57.05 * 0.8, "cement_strength_class"))
    assert len({study(dataset, cube * 0.8) for cube in (60.05, 57.05, 52.05)}) == 3
    assert dropped(dataset, catalogue.CHLORIDE) == [2, 1, 1, 1]


def test_field_records_are_metric_with_their_air_and_play_no_plant(dataset):
    assert values(dataset, 30.01, "cement_kg_m3", "air_percent", "age_days") == pytest.approx([296.6, 6, 7], abs=0.1)
    assert dataset.strength_mpa[dataset.is_from(catalogue.STATE_RECORDS)].tolist() == [30.01, 40.01, 40.01 * 0.8]
    assert (dataset.pooled == dataset.is_from(catalogue.YEH, catalogue.STATE_RECORDS)).all()
    assert len(np.unique(dataset.study[dataset.pooled])) == 2


def test_a_table_without_aggregates_gives_the_cement_and_never_passes_for_weighed(dataset):
    found = [values(dataset, cube * 0.8, "cement_type", "cement_strength_class") for cube in (50.05, 45.05)]
    named = [(CEMENTS[int(number)].name, stated) for number, stated in found]
    assert named == [("CEM III/A", 42.5), ("CEM II/B-M (S-LL)", 32.5)]
    assert binders(dataset, 47.05 * 0.8) == {"cement": 281, "ggbfs": 91}
    assert study(dataset, 45.05 * 0.8) == study(dataset, 47.05 * 0.8)
    assert (dataset.records("sand_share") != dataset.is_from(catalogue.DS5)).all()


@pytest.mark.parametrize("family", ["ggbfs", "rha"])
def test_the_papers_model_sees_only_its_own_concrete(generated, family):
    rows = load(family, data_dir=generated, age_ratios=True).as_in_paper()
    column = rows.mixes.column
    assert (column("replacement_percent") == column(f"{family}_percent")).all()
    assert not rows.is_from(catalogue.DS5, catalogue.DS6, catalogue.STATE_RECORDS, catalogue.DS3).any()
    assert (rows.varies("age_days"), rows.varies("superplasticizer_kg_m3")) == (family == "rha", family == "ggbfs")


@pytest.mark.parametrize(("content", "says"), [(None, "lacks"), ("a,b\n1,2\n", "not the table that was pinned")])
@pytest.mark.parametrize("file", ["ds3.csv", "xie2021_scc.xlsx"])
def test_a_missing_or_foreign_table_is_named(data_dir, file, content, says):
    path = data_dir / file
    path.write_text(content) if content else path.unlink()
    with pytest.raises(InvalidInputError, match=says) as refusal:
        load("ggbfs", data_dir=data_dir)
    assert file in str(refusal.value)


def test_the_tables_of_an_earlier_release_do_not_pass_for_none(data_dir, monkeypatch):
    monkeypatch.setattr(catalogue, "default_data_dir", lambda: data_dir)
    (data_dir / catalogue.XIE.file).unlink()
    with pytest.raises(InvalidInputError, match="mixstrength-train download"):
        load("ggbfs")


@pytest.fixture
def mirror(tmp_path):
    """A server on loopback with a generated file at each pinned address."""
    for table in catalogue.DOWNLOADS:
        folder = tmp_path / "mirror" / table.folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / (table.upstream_file or table.file)).write_bytes(table.name.encode())
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    ) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_download_fetches_each_pinned_file_and_mends_a_damaged_one(mirror, tmp_path):
    tables = [replace(t, sha256=t.sha256 and hashlib.sha256(t.name.encode()).hexdigest()) for t in catalogue.DOWNLOADS]
    for path in catalogue.download(tmp_path / "data", mirror, tables):
        path.write_text("damaged")
    paths = catalogue.download(tmp_path / "data", mirror, tables)
    assert [path.read_text() for path in paths] == [table.name for table in tables]
    assert {path.name for path in (tmp_path / "data").iterdir()} == {table.file for table in tables}


def test_a_failed_download_keeps_the_copy_that_was_there(mirror, tmp_path):
    (kept,) = catalogue.download(tmp_path / "data", mirror, [catalogue.RHA_COMPILATION])
    with pytest.raises(InvalidInputError, match="could not be fetched"):
        catalogue.download(tmp_path / "data", f"{mirror}/elsewhere", [catalogue.RHA_COMPILATION])
    assert kept.read_text() == catalogue.RHA_COMPILATION.name


def test_download_refuses_a_file_that_fails_its_checksum(train, mirror, tmp_path):
    output = train("download", "--mirror", mirror, "--data-dir", tmp_path / "data", exit_code=1)
    assert catalogue.SCM.file in output
    assert "SHA256" in output
    assert list((tmp_path / "data").iterdir()) == []
