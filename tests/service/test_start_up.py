import json
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import mixstrength
from tests.generated import RHA
from tests.servers import free_port, own_environment, running
from tests.service.support import failed_start, refused_fields

SHIPPED = Path(__file__).parents[2] / "models"


def test_a_folder_with_one_family_serves_that_one_beside_a_users_own_app(start_server, tmp_path):
    shutil.copytree(SHIPPED / "published" / "rha", tmp_path / "mine" / "rha")
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "__init__.py").write_text("raise RuntimeError('the wrong app')")
    server = start_server("--workers", "2", env={"MIXSTRENGTH_MODELS": "mine"}, cwd=tmp_path)

    with mixstrength.Client(server.url) as client:
        assert client.predict("rha", RHA) == mixstrength.load("rha", recipe="published").predict(RHA)
        assert [info.family for info in client.models()] == ["rha"]
    other = httpx.post(f"{server.url}/predict/ggbfs", json={})
    assert refused_fields(other, 404) == [""]
    assert "rha only" in other.json()["detail"]


def test_a_typed_option_outranks_the_environment(start_server, tmp_path):
    server = start_server("--recipe", "published", env={"MIXSTRENGTH_MODELS": str(tmp_path)})
    assert httpx.get(f"{server.url}/models/rha").json()["recipe"] == "published"


def test_a_busy_port_stops_start_up_and_is_named(server):
    port = server.url.rpartition(":")[2]
    assert f"cannot listen on 127.0.0.1, port {port}" in failed_start("--port", port)


def test_a_folder_without_a_model_stops_start_up(tmp_path):
    assert str(tmp_path / "rha" / "model.json") in failed_start("--models", tmp_path)


@pytest.mark.parametrize(("damage", "workers"), [("cut short", "1"), ("trees missing", "2"), ("newer", "2")])
def test_a_damaged_model_stops_start_up_and_is_named(tmp_path, damage, workers):
    shutil.copytree(SHIPPED / "anchored", tmp_path, dirs_exist_ok=True)
    path = tmp_path / "rha" / "model.json"
    if damage == "cut short":
        path.write_bytes(path.read_bytes()[:-100])
    elif damage == "newer":
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": 99}))
    else:
        path = min(path.parent.glob("xgboost-*.json"))
        path.unlink()
    assert str(path) in failed_start("--models", tmp_path, "--workers", workers)


def test_plain_uvicorn_runs_the_app_with_settings_from_the_environment():
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "mixstrength.app.main:app", "--port", str(port)]
    with running(command, port, env={"MIXSTRENGTH_RECIPE": "published"}) as server:
        assert httpx.post(f"{server.url}/predict/rha", json=RHA).json()["model"]["recipe"] == "published"


def test_start_up_imports_no_heavy_library():
    script = "import sys, mixstrength.app.main; print(*sorted(sys.modules))"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True, env=own_environment()).split()
    assert "fastapi" in imported
    assert not {"xgboost", "polars", "pandas", "scipy", "httpx"} & set(imported)
