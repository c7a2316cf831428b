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
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Locator, Page, expect

ROOT = Path(__file__).parents[2]
GENERATED_TESTS = ROOT / "examples" / "ggbfs_generated_plant_tests.csv"
CASES = Path(__file__).with_name("cases")

PHONE = {"width": 360, "height": 800}
TENTH = 0.051  # the page rounds strengths to 0.1 MPa
MPA_PER_PSI, KG_M3_PER_LB_YD3 = 0.006894757293168, 0.593276421

_SETTLED = """() => new Promise((resolve, reject) => {
    const look = () => (document.querySelector("[aria-busy=true]") ? setTimeout(look, 25) : resolve());
    setTimeout(reject, 60_000, new Error("the page is still waiting"));
    look();
})"""

# The tab of the first view that shows an element, unless the open one does.
_TAB_FOR = """(element) => {
    const views = element.closest(".away")?.dataset.views;
    return views && document.querySelector(`nav [value=${views.split(" ")[0]}]`).textContent;
}"""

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
    """Each action opens the view that it needs, and returns once every answer that it asked for is on the page."""

    def __init__(self, page: Page) -> None:
        self.page = page

    def open(self, url: str) -> "Screen":
        if self.page.url != "about:blank":  # an address that differs only after its # would not load the page again
            self.page.goto("about:blank")
        self.page.goto(url)
        return self.ready()

    def reload(self) -> "Screen":
        self.page.reload()
        return self.ready()

    def ready(self) -> "Screen":
        expect(self.page.locator("main")).to_be_visible()
        self.settle()
        return self

    def settle(self) -> None:
        self.page.evaluate(_SETTLED)

    def view(self, name: str) -> None:
        self.page.get_by_role("navigation").get_by_role("button", name=name).click()
        self.settle()

    def shown(self, part: Locator | str) -> Locator:
        located = self.page.locator(part) if isinstance(part, str) else part
        if tab := located.first.evaluate(_TAB_FOR):
            self.view(tab)
        return located

    def field(self, label: str, within: str = "#mix") -> Locator:
        return self.shown(within).get_by_label(label, exact=True)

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

    def select(self, label: str, option: str, within: str = "main") -> None:
        self.shown(self.field(label, within)).select_option(option)
        self.settle()

    def choose(self, name: str) -> None:
        self.shown(self.page.get_by_role("radio", name=name, exact=True, include_hidden=True)).check()
        self.settle()

    def press(self, name: str, within: str = "body") -> None:
        self.shown(within).get_by_role("button", name=name, exact=True).click()
        self.settle()

    def offer(self, table: str | Path, until: str = "Before anything is added") -> None:
        """Paste a table, or upload a file, and wait for what the page says about it."""
        if isinstance(table, Path):
            self.field("Upload results", "#intake").set_input_files(table)
        else:
            self.field("Pasted results", "#intake").fill(table)
            self.press("Read pasted results")
        self.await_intake(until)

    def await_intake(self, text: str = "Before anything is added") -> None:
        expect(self.page.locator("#plant-messages")).to_contain_text(text)

    def previewed(self) -> dict[str, int]:
        """The preview's counts, without those that are 0."""
        names, counts = (self.page.locator(f"#preview {part}").all_inner_texts() for part in ("dt", "dd"))
        return {name: int(count.replace(",", "")) for name, count in zip(names, counts, strict=True) if count != "0"}

    def add_tests(self, table: str | Path) -> None:
        self.offer(table)
        self.press("Add to the plant")

    def saved(self) -> None:
        expect(self.page.locator("#plant-saved")).to_have_text("Saved in this browser")

    def results(self) -> list[float]:
        """The strengths on the open page of the plant's table."""
        return self.shown("#grid").locator("input.strength_mpa").evaluate_all("(all) => all.map(({ value }) => +value)")

    def assert_shows(self, prediction: dict[str, Any]) -> None:
        assert self.strengths() == pytest.approx(strengths_of(prediction), abs=TENTH)

    def text(self, selector: str) -> str:
        return self.shown(selector).inner_text()

    def numbers(self, selector: str) -> list[float]:
        """The figure, or the two ends, that the element shows before its unit."""
        return [float(number) for number in self.text(selector).split()[0].split("–")]

    def strengths(self) -> list[float]:
        return self.numbers("#strength") + self.numbers("#interval")

    def mix_values(self) -> list[str]:
        return self.page.locator("#mix-fields input").evaluate_all("(all) => all.map(({ value }) => value)")

    def cells(self, quantity: str) -> list[str]:
        row = self.shown("#comparison").locator("tbody tr").filter(has_text=re.compile(f"^{re.escape(quantity)}"))
        return row.first.locator("td").all_inner_texts()

    def rows(self, within: str) -> list[list[str]]:
        """The texts of the cells of the first table there."""
        cells = "(table) => [...table.tBodies[0].rows].map(({ cells }) => [...cells].map((cell) => cell.innerText))"
        return self.shown(within).locator("table").first.evaluate(cells)

    def assert_accessible(self) -> None:
        """Axe finds nothing serious, and nothing makes the page wider than its window."""
        violations = Axe().run(self.page, options={"resultTypes": ["violations"]}).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], each["nodes"][0]["html"]) for each in serious]
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def compared(self, quantity: str) -> list[float]:
        return [float(cell.replace("−", "-")) for cell in self.cells(quantity)]

    def series(self, section: str) -> dict[str, list[list[float]]]:
        """What a chart draws, by its name in the legend."""
        return (
            self.shown(section)
            .locator("canvas")
            .first.evaluate(
                "(canvas) => Object.fromEntries(Chart.getChart(canvas).data.datasets"
                ".map(({ label, data }) => [label, data.map(({ x, y }) => [x, y])]))"
            )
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


def generated_register(batch_count: int, code_count: int = 3, *, weighed: bool = False) -> tuple[str, str]:
    """A generated register by ticket and code, and its designs. Its strengths fall by 12 % for its last third.

    The last four batches await their 28 days, and the very last is a third too weak. The first code is too lean.
    """
    chance = random.Random(0)
    weights = "Cement\tSlag\tWater\tSand\tCoarse aggregate\tSuperplasticizer (kg/m3)"
    cements = [175, *(chance.randrange(270, 330) for _ in range(code_count - 1))]
    designs = [f"Mix code\t{weights}", *(f"M{at}\t{kg}\t100\t170\t790\t1040\t2" for at, kg in enumerate(cements))]
    lines = ["Ticket\tCast on\tMix code\tStrength class\t7 day cube\t28 day cube" + f"\t{weights}" * weighed]
    for at in range(batch_count):
        code, cast_on = at % code_count, date(2025, 1, 6) + timedelta(360 * at // batch_count)
        mpa = 26 * (cements[code] + 80) / 170 * chance.gauss(1, 0.04)
        mpa *= (0.88 if 3 * at >= 2 * batch_count else 1) * (0.66 if at == batch_count - 1 else 1)
        later = f"{mpa * chance.gauss(1, 0.02):.1f}" if at < batch_count - 4 else ""
        batched = [f"{kg * chance.uniform(0.98, 1.02):.0f}" for kg in (cements[code], 100, 170, 790, 1040, 2)]
        cells = [f"{1001 + at}", str(cast_on), f"M{code}", "C30/37", f"{0.68 * mpa:.1f}", later, *batched * weighed]
        lines.append("\t".join(cells))
    return "\n".join(lines), "\n".join(designs)
