"""The manual's links lead somewhere, and its examples run."""

import csv
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.servers import COMMAND

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("name", ["library.md", "plant-tests.md", "mix-design.md", "production.md", "maturity.md"])
def test_python_examples_run(name, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text(encoding="utf-8"), re.DOTALL)
    exec(example, {})
    assert re.search(r"\d+\.\d", capsys.readouterr().out)


def test_the_readme_shows_what_the_service_answers(server_url):
    text = PAGES[0].read_text(encoding="utf-8")
    calls = re.findall(r"curl http://127.0.0.1:8000(\S+) -d '(.*?)'", text, re.DOTALL)
    assert [route for route, _ in calls] == ["/predict/ggbfs", "/predict/rha"]
    answers = [httpx.post(server_url + route, content=body).raise_for_status().json() for route, body in calls]
    shown = json.loads(re.search(r"```json\n(.*?)```", text, re.DOTALL)[1])
    assert shown | {"model": answers[0]["model"]} == answers[0]
    for route, body in calls:
        published = httpx.post(server_url + route, json=json.loads(body) | {"recipe": "published"})
        assert published.json()["model"]["recipe"] == "published"


def test_the_walk_through_goes_as_it_says(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    blocks = re.findall(r"```sh\nmixstrength(.*?)```", (ROOT / "docs/walk-through.md").read_text("utf-8"), re.DOTALL)
    commands = ([COMMAND, *shlex.split(block.replace("\\\n", ""))] for block in blocks)
    alone, tested, report, trials, weights = (
        subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True).stdout
        for command in commands
    )

    def widths_mpa(table):
        return [float(row["upper_mpa"]) - float(row["lower_mpa"]) for row in csv.DictReader(table.splitlines())]

    assert sum(widths_mpa(alone)) / 4 == pytest.approx(45, abs=5)
    assert all(after < before / 3 for before, after in zip(widths_mpa(alone), widths_mpa(tested), strict=True))
    assert re.search(r"ALARMS: 1\..*\n7188 .*NOT CONFORMING, C30-SLAG", report, re.DOTALL)
    assert re.search(r"STEP: the level changed by -.* on 2026-06", report)
    spare_kg_m3 = dict(re.findall(r"^(\S+) +C\d+/\d+ +(?:yes|NO) .* (-?\d+)$", report, re.MULTILINE))
    assert len(spare_kg_m3) == 4
    assert int(spare_kg_m3["C30-SLAG"]) < 0 < int(spare_kg_m3["C25-GEN"])
    assert (tmp_path / "report.xlsx").is_file()
    assert re.search(r"Trial 1.*At 7 days", trials, re.DOTALL)
    assert "Weigh out: Water" in weights
