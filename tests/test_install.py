"""The product as users install it, run from a project of theirs that has folders named `app` and `training`.

Its dependencies are borrowed from this environment, so only the build's own requirement comes from the package index.
"""

import json
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

import httpx
import pytest
from uv import find_uv_bin

import mixstrength
from mixstrength.strength.families import FAMILIES
from tests.servers import free_port, own_environment, running, serving

ROOT = Path(__file__).parents[1]
INSTALLED_AS = {"mixstrength": ".", "app": "app", "training": "training", "models": "shipped"}
USERS_SERVICE = """
from fastapi import FastAPI
from mixstrength.app.main import app as strength
from app.settings import OWNER

app = FastAPI()
app.get("/owner")(lambda: OWNER)
app.mount("/strength", strength)
"""
USERS_SCRIPT = """
import json, sys
import mixstrength, mixstrength.training.reproduce.run
import app.settings, training.settings

cases = json.load(sys.stdin)
strengths = [mixstrength.load(name, recipe=recipe).predict(mix).strength_mpa for name, recipe, mix in cases]
print(json.dumps([mixstrength.__file__, app.settings.OWNER, training.settings.OWNER, strengths]))
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=own_environment(), **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@dataclass(frozen=True)
class Installed:
    programs: Path
    packages: Path


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it stands, committed. What an earlier build left in it could hide a file that is not packed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for name in (*INSTALLED_AS, "tests", "benchmarks"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    run("git", *author, "commit", "--message", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def installed(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", folder, repository)  # by way of the sdist
    return install(*folder.glob("*.whl"), folder)


def install(requirement, folder):
    uv = find_uv_bin()
    venv = folder / "venv"
    run(uv, "venv", "--python", sys.executable, venv)
    run(uv, "pip", "install", "--no-deps", "--python", venv, requirement)
    programs, packages = (Path(sysconfig.get_path(name, "venv", {"base": venv})) for name in ("scripts", "purelib"))
    # A folder named in a .pth file has its own .pth files ignored, so the editable install stays out of sight.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Installed(programs, packages)


@pytest.fixture
def project(tmp_path):
    """Its folders have no `__init__.py`, so an installed package of the same name would outrank them."""
    for name in ("app", "training"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "settings.py").write_text('OWNER = "the user"')
    (tmp_path / "app" / "main.py").write_text(USERS_SERVICE)
    return tmp_path


def assert_serves(url):
    with mixstrength.Client(url) as client:
        for name, family in FAMILIES.items():
            assert client.predict(name, family.example) == mixstrength.load(name).predict(family.example)
    with httpx.Client(base_url=url, trust_env=False) as http:
        assert "<title>" in http.get("/").text
        for file in (ROOT / "app" / "static").glob("*.js"):
            assert http.get(f"/static/{file.name}").content == file.read_bytes()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_file_installs_and_under_our_name_alone(source, installed, repository, tmp_path):
    if source == "git":
        installed = install(f"git+{repository.as_uri()}", tmp_path)
    (distribution,) = distributions(path=[str(installed.packages)])
    files = {file.locate().resolve() for file in distribution.files if not file.parts[0].endswith(".dist-info")}
    expected = {
        installed.packages / "mixstrength" / target / name
        for source, target in INSTALLED_AS.items()
        for name in run("git", "ls-files", cwd=repository / source).splitlines()
    }
    commands = {file for file in files if file.parent == installed.programs.resolve()}
    assert files - commands == {file.resolve() for file in expected}
    assert {file.stem for file in commands} == {"mixstrength", "mixstrength-train"}


def test_the_library_has_its_models_and_the_users_folders_stay_theirs(installed, project):
    cases = [
        (name, recipe, family.example) for name, family in FAMILIES.items() for recipe in ("anchored", "published")
    ]
    answer = run(installed.programs / "python", "-c", USERS_SCRIPT, cwd=project, input=json.dumps(cases))
    location, *owners, strengths = json.loads(answer)
    assert Path(location).is_relative_to(installed.packages)
    assert owners == ["the user", "the user"]
    assert strengths == [mixstrength.load(name, recipe=recipe).predict(mix).strength_mpa for name, recipe, mix in cases]


def test_the_commands_run(installed, project):
    table = run(installed.programs / "mixstrength", "predict", "rha", ROOT / "examples" / "rha_mixes.csv", cwd=project)
    assert "predicted_strength_mpa" in table
    assert "--budget" in run(installed.programs / "mixstrength-train", "reproduce", "--help", cwd=project)
    with serving(command=installed.programs / "mixstrength", cwd=project) as server:
        assert_serves(server.url)


def test_the_users_own_service_can_mount_ours(installed, project):
    port = free_port()
    command = [installed.programs / "python", "-m", "uvicorn", "app.main:app", "--port", str(port)]
    with running(command, port, ready_path="/owner", cwd=project) as server:
        assert httpx.get(f"{server.url}/owner", trust_env=False).json() == "the user"
        assert_serves(f"{server.url}/strength")
