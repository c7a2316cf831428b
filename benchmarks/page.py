"""How soon the page answers with 20,000 generated results loaded: `python -m benchmarks.page [RESULTS]`."""

import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.measuring import print_table
from tests.browser.browsers import CONTEXT, NAME, launch
from tests.browser.support import Screen, generated_register
from tests.servers import serving

RESULTS, CODES = 20_000, 15
EDITS, OPENINGS = 10, 3

# From an action to the first frame painted after `shown` has been filled anew, timed in the page.
_TIMED = """async (control, [value, shown]) => {
    const filled = new Promise((resolve) =>
        new MutationObserver(resolve).observe(document.querySelector(shown), { childList: true }));
    const started = performance.now();
    if (value === null) control.click();
    else Object.assign(control, { value }).dispatchEvent(new Event("input"));
    await filled;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - started;
}"""
_ONE_MORE_RESULT = """async () => {
    const { newRows } = await import("./static/plant/changes.js");
    const { changePlant, ownPlant } = await import("./static/plant/choice.js");
    changePlant({ add: newRows([{ test: { ...ownPlant().used[0].test } }]), specimen: "cube" });
}"""


def edits_ms(screen: Screen, rest_ms: int | None) -> list[float]:
    """With `rest_ms`, each edit follows the last so soon that the charts are still being fetched."""
    field = screen.field("Water")
    start, times_ms = float(field.input_value()), []
    for step in range(1, EDITS + 1):
        times_ms.append(field.evaluate(_TIMED, [f"{start + step / 10:g}", "#strength"]))
        assert "corrected by" in screen.page.inner_text("#standing")
        if rest_ms is None:
            screen.settle()
        else:
            screen.page.wait_for_timeout(rest_ms * step / EDITS)
    screen.settle()
    return times_ms


def openings_ms(screen: Screen) -> list[float]:
    """Each follows the adding of a result, in a way that tells the service nothing, so the record is new to it."""
    times_ms = []
    for _ in range(OPENINGS):
        screen.view("Spreadsheet")
        screen.page.evaluate(_ONE_MORE_RESULT)
        screen.saved()
        times_ms.append(screen.page.locator("nav [value=production]").evaluate(_TIMED, [None, "#report-basis"]))
        assert len(screen.rows("#conformity")) == CODES
    return times_ms


def measured(browser: Browser, url: str, result_count: int, *, weighed: bool) -> dict[str, list[float]]:
    register, designs = generated_register(result_count // 2 + 2, CODES, weighed=weighed)
    with browser.new_context(**CONTEXT) as context, tempfile.TemporaryDirectory() as folder:
        screen = Screen(context.new_page()).open(url)
        screen.view("Production")
        for label, table in {"Upload designs": designs, "Upload results": register}.items():
            Path(folder, "table.tsv").write_text(table, encoding="utf-8")
            screen.field(label, "main").set_input_files(Path(folder, "table.tsv"))
            screen.press("Add to the plant")
        assert f"{result_count:,} results" in screen.text("#standing")
        return {
            "An edit of the mix, after all has settled": edits_ms(screen, None),
            "An edit of the mix, 0.1–1 s after the last": edits_ms(screen, 1000),
            "Opening the production view": openings_ms(screen),
        }


def main(result_count: int) -> None:
    rows: list[list[str | float]] = []
    with serving() as server, sync_playwright() as playwright, launch(playwright) as browser:
        for register, weighed in {"By code, with designs": False, "With each batch's weights": True}.items():
            for action, times_ms in measured(browser, server.url, result_count, weighed=weighed).items():
                rows.append([register, action, statistics.median(times_ms), max(times_ms)])
        print(f"{result_count:,} results of {CODES} codes, in {NAME} {browser.version}\n")
    print_table(["Register", "Action", "Median, ms", "Slowest, ms"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else RESULTS)
