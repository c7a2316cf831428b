"""Check the deployment files and the packaging without a container engine. `.ci/run` runs this.

It needs `docker-compose`, `git` and `uv` on PATH, and a package index.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

import httpx
import kubernetes_validate
import yaml
from dockerfile_parse import DockerfileParser

import mixstrength
from mixstrength.strength.families import FAMILIES
from tests.servers import free_port, own_environment, running, serving

ROOT = Path(__file__).parents[1]
PREFIX = "/opt/mixstrength"


def run(*command: str | Path, **options) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def assert_serves_the_shipped_models(url: str) -> None:
    with mixstrength.Client(url) as client:
        for name, family in FAMILIES.items():
            assert client.predict(name, family.example) == mixstrength.load(name).predict(family.example)
            table = "\n".join(",".join(map(str, row)) for row in zip(*family.example.items(), strict=True))
            assert "predicted_strength_mpa" in httpx.post(f"{url}/predict/{name}/batch", content=table).text
    assert httpx.get(url).status_code == 200


@dataclass
class Stage:
    """A stage of the Dockerfile, with `root` in place of /opt/mixstrength."""

    root: Path
    env: dict[str, str]
    workdir: Path = Path()
    settings: dict[str, str] = field(default_factory=dict)


def replay(instructions: list[tuple[str, str]], context: Path, scratch: Path) -> dict[str, Stage]:
    """Carry out each stage in `scratch / "live"`, since a virtual environment cannot move, and then set it aside."""
    base_path = f"{Path(sys.base_prefix, 'bin')}:/usr/bin:/bin"
    live, stages, stage = scratch / "live", {}, None
    for instruction, value in instructions:
        words = shlex.split(value.replace(PREFIX, str(live)))
        if instruction == "FROM":
            parent = stages.get(words[0])
            if stage:
                live.rename(stage.root)
            stage = stages[words[2]] = Stage(scratch / words[2], own_environment() | {"PATH": base_path})
            if parent:
                shutil.copytree(parent.root, live, symlinks=True)
                stage.env, stage.workdir = dict(parent.env), parent.workdir
        elif instruction == "ENV":
            stage.env |= dict(Template(word).substitute(stage.env).split("=", 1) for word in words)
        elif instruction == "WORKDIR":
            stage.workdir = Path(words[0])
            stage.workdir.mkdir(parents=True)
        elif instruction == "COPY" and words[0].startswith("--from="):
            earlier = stages[words[0].removeprefix("--from=")]
            shutil.copytree(earlier.root / Path(words[1]).relative_to(live), words[2], symlinks=True)
        elif instruction == "COPY":
            shutil.copytree(context / words[0], stage.workdir / words[1], dirs_exist_ok=True)
        elif instruction == "RUN":
            run("sh", "-c", value.replace(PREFIX, str(live)), cwd=stage.workdir, env=stage.env)
        elif instruction == "ENTRYPOINT":
            assert "Usage" in run(*json.loads(value), "fit", "--help", env=stage.env, cwd=scratch)
        else:
            assert instruction in ("USER", "EXPOSE", "HEALTHCHECK", "CMD"), f"the replay cannot do {instruction}"
            stage.settings[instruction] = value
    return stages


def test_the_images_commands_install_and_start_the_service(tmp_path):
    context = tmp_path / "context"
    context.mkdir()
    for name in re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, context / name)
    parsed = DockerfileParser(str(ROOT / "Dockerfile")).structure
    instructions = [(step["instruction"], step["value"]) for step in parsed if step["instruction"] != "COMMENT"]
    service = replay(instructions, context, tmp_path)["service"]

    assert int(service.settings["USER"].split(":")[0]) > 0
    assert (service.env["MIXSTRENGTH_HOST"], service.env["MIXSTRENGTH_PORT"]) == ("0.0.0.0", service.settings["EXPOSE"])
    assert "xgboost" not in run("pip", "list", env=service.env)

    port = free_port()
    env = service.env | {"MIXSTRENGTH_HOST": "127.0.0.1", "MIXSTRENGTH_PORT": str(port)}
    health_check = json.loads(service.settings["HEALTHCHECK"].partition("CMD")[2])
    with running(json.loads(service.settings["CMD"]), port, env=env, cwd=tmp_path) as server:
        assert str(tmp_path) in server.process.cmdline()[0]
        assert_serves_the_shipped_models(server.url)
        run(*health_check, env=env)
    assert subprocess.run(health_check, env=env, capture_output=True).returncode == 1


def test_the_declared_dependencies_are_enough(tmp_path):
    run("uv", "build", "--out-dir", tmp_path, ROOT)  # by way of the source distribution
    (requirement,) = tmp_path.glob("*.whl")
    run("uv", "venv", "--python", sys.executable, tmp_path / "venv")
    run("uv", "pip", "install", "--python", tmp_path / "venv", requirement)
    with serving(command=tmp_path / "venv" / "bin" / "mixstrength", cwd=tmp_path) as server:
        assert_serves_the_shipped_models(server.url)


def compose_services(*options: str, **variables: str) -> dict:
    command = ("docker-compose", *options, "config", "--format", "json")
    return json.loads(run(*command, cwd=ROOT, env=own_environment() | variables))["services"]


def test_the_compose_file_is_valid(tmp_path):
    ((name, api),) = compose_services().items()
    assert (name, api["read_only"], api["ports"][0]["host_ip"]) == ("api", True, "127.0.0.1")
    assert not api["environment"]["MIXSTRENGTH_MODELS"]
    assert Path(api["volumes"][0]["source"]).is_dir()

    api = compose_services(MODELS_DIR=str(tmp_path))["api"]
    mounts = {mount["target"]: mount["source"] for mount in api["volumes"] if mount["read_only"]}
    assert mounts[api["environment"]["MIXSTRENGTH_MODELS"]] == str(tmp_path)

    targets = {service["build"]["target"] for service in compose_services("--profile", "train").values()}
    assert len(targets) == 2
    assert targets <= set(re.findall(r" AS (\w+)", (ROOT / "Dockerfile").read_text()))


def test_the_kubernetes_manifest_matches_its_schema_and_the_service():
    resources = {item["kind"]: item for item in yaml.safe_load_all((ROOT / "deploy" / "kubernetes.yaml").read_text())}
    for resource in resources.values():
        kubernetes_validate.validate(resource, "1.30", strict=True)

    pod = resources["Deployment"]["spec"]["template"]
    assert resources["Service"]["spec"]["selector"] == pod["metadata"]["labels"]
    (container,) = pod["spec"]["containers"]
    (keys,) = (variable["name"] for variable in container["env"])
    with serving(env={keys: "a-generated-key"}) as server:
        assert httpx.get(f"{server.url}/models").status_code == 401
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert httpx.get(server.url + container[probe]["httpGet"]["path"]).status_code == 200
