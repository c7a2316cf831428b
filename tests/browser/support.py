"""Drive the page as a user would, and ask the service what it should show."""

import csv
import io
import random
import re
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import httpx
import pytest
from playwright.sync_api import Locator, Page, expect

ROOT = Path(__file__).parents[2]
GENERATED_TESTS = ROOT / "examples" / "ggbfs_generated_plant_tests.csv"

TENTH = 0.051  # the page rounds strengths to 0.1 MPa
MPA_PER_PSI, KG_M3_PER_LB_YD3 = 0.006894757293168, 0.593276421

_SETTLED = """() => new Promise((resolve, reject) => {
    const look = () => (document.querySelector("[aria-busy=true]") ? setTimeout(look, 10) : resolve());
    setTimeout(reject, 60_000, new Error("the page is still waiting"));
    look();
})"""

expect.set_options(timeout=20_000)  # only a failing test waits this long


class Api:
    def __init__(self, url: str, family: str = "ggbfs") -> None:
        self._url, self._family = url, family
        self.info = httpx.get(f"{url}/models/{family}", trust_env=False, verify=False).json()
        self.example = self.info["example"]

    def send(self, route: str, **request: Any) -> httpx.Response:
        url = f"{self._url}/{route.format(self._family)}"
        return httpx.post(url, trust_env=False, verify=False, timeout=60, **request).raise_for_status()

    def ask(self, operation: str, **body: Any) -> Any:
        return self.send(f"{operation}/{{}}", json=body).json()

    def predict(self, **changes: Any) -> Any:
        return self.ask("predict", **self.example | changes)

    def plant(self, table: str) -> dict[str, Any]:
        read = self.send("plant-tests/{}", content=table.encode()).json()
        return {"plant_tests": read["plant_tests"], "specimen": read["specimen"]}


class Screen:
    """Each action returns once every answer that it asked for is on the page."""

    def __init__(self, page: Page) -> None:
        self.page = page

    def open(self, url: str) -> "Screen":
        self.page.goto("about:blank")  # or an address that differs only after its # would not load the page again
        self.page.goto(url)
        return self.ready()

    def reload(self) -> "Screen":
        self.page.reload()
        return self.ready()

    def ready(self) -> "Screen":
        expect(self.page.locator("#readout")).to_have_attribute("aria-busy", "false")
        self.settle()
        return self

    def settle(self) -> None:
        self.page.evaluate(_SETTLED)

    def field(self, label: str, within: str = "#mix") -> Locator:
        return self.page.locator(within).get_by_label(label, exact=True)

    def enter(self, label: str, value: object, within: str = "#mix") -> None:
        self.field(label, within).fill(str(value))
        self.settle()

    def correct(self, label: str, value: object) -> None:
        """A field of the plant, which takes its value when it is left."""
        self.field(label, "#plant").select_text()
        self.page.keyboard.type(str(value))
        self.page.keyboard.press("Tab")
        self.settle()

    def require(self, label: str, value: object) -> None:
        self.enter(label, value, "#requirement")

    def select(self, label: str, option: str) -> None:
        self.field(label, "body").select_option(option)
        self.settle()

    def choose(self, name: str) -> None:
        self.page.get_by_role("radio", name=name, exact=True).check()
        self.settle()

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def paste_tests(self, table: str, until: str = "added to") -> None:
        self.field("Pasted results", "#plant").fill(table)
        self.press("Add pasted results")
        expect(self.page.locator("#plant-messages")).to_contain_text(until)
        self.settle()

    def saved(self) -> None:
        expect(self.page.locator("#plant-saved")).to_have_text("Saved in this browser")

    def results(self) -> list[float]:
        """The strengths on the open page of the plant's table."""
        return self.page.locator("#grid input.strength_mpa").evaluate_all("(all) => all.map(({ value }) => +value)")

    def assert_shows(self, prediction: dict[str, Any]) -> None:
        assert self.strengths() == pytest.approx(strengths_of(prediction), abs=TENTH)

    def text(self, selector: str) -> str:
        return self.page.locator(selector).inner_text()

    def numbers(self, selector: str) -> list[float]:
        """The figure, or the two ends, that the element shows before its unit."""
        return [float(number) for number in self.text(selector).split()[0].split("–")]

    def strengths(self) -> list[float]:
        return self.numbers("#strength") + self.numbers("#interval")

    def mix_values(self) -> list[str]:
        return self.page.locator("#mix-fields input").evaluate_all("(all) => all.map(({ value }) => value)")

    def cells(self, quantity: str) -> list[str]:
        row = self.page.locator("#comparison tbody tr").filter(has_text=re.compile(f"^{re.escape(quantity)}"))
        return row.first.locator("td").all_inner_texts()

    def compared(self, quantity: str) -> list[float]:
        return [float(cell.replace("−", "-")) for cell in self.cells(quantity)]

    def series(self, section: str) -> dict[str, list[list[float]]]:
        """What a chart draws, by its name in the legend."""
        return self.page.locator(f"{section} canvas").evaluate(
            "(canvas) => Object.fromEntries(Chart.getChart(canvas).data.datasets"
            ".map(({ label, data }) => [label, data.map(({ x, y }) => [x, y])]))"
        )


def strengths_of(prediction: dict[str, Any]) -> list[float]:
    return [prediction["strength_mpa"], prediction["interval"]["lower_mpa"], prediction["interval"]["upper_mpa"]]


def generated_tests(*, mistyped: bool = False) -> str:
    """The example's generated tests. A mistyped table has its first 28-day result ten times too large."""
    rows = list(csv.reader(GENERATED_TESTS.read_text(encoding="utf-8").splitlines()))
    if mistyped:
        column = next(at for at, header in enumerate(rows[0]) if header.startswith("28"))
        rows[1][column] = f"{10 * float(rows[1][column]):g}"
    pasted = io.StringIO()
    csv.writer(pasted, delimiter="\t", lineterminator="\n").writerows(rows)
    return pasted.getvalue()


def generated_history(count: int, mix_count: int = 4, fall: float = 0.0) -> str:
    """Generated results over a year, as they would be pasted. Those of its last third are lower by `fall`."""
    chance = random.Random(0)
    mixes = [
        (chance.randrange(230, 330), chance.randrange(40, 160), chance.randrange(160, 180)) for _ in range(mix_count)
    ]
    lines = ["Mix\tCast on\tCement\tSlag\tWater\tSand\tCoarse aggregate\tAge (days)\tCube strength (MPa)"]
    for at in range(count):
        (cement, slag, water), age_days = mixes[at % mix_count], chance.choice((7, 28))
        mpa = 23 * (cement + 0.8 * slag) / water * {7: 0.68, 28: 1}[age_days] * chance.gauss(1, 0.04)
        mpa *= 1 - fall * (3 * at >= 2 * count)
        cast_on = date(2026, 1, 5) + timedelta(360 * at // count)
        lines.append(f"T{at + 1}\t{cast_on}\t{cement}\t{slag}\t{water}\t790\t1040\t{age_days}\t{mpa:.1f}")
    return "\n".join(lines)
