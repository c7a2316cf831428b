"""How soon the page shows a new strength with 5,000 generated results loaded: `python -m benchmarks.page`."""

import statistics

from playwright.sync_api import expect, sync_playwright

from benchmarks.measuring import print_table
from tests.browser.browsers import CONTEXT, NAME, launch
from tests.browser.support import Screen, generated_history
from tests.servers import serving

RESULTS, EDITS = 5000, 15
MIX_COUNTS = (20, 200)

# From the edit's event to the first frame painted after the answer, timed in the page.
_TIMED_EDIT = """async (field, [value, event]) => {
    const shown = new Promise((resolve) =>
        new MutationObserver(resolve).observe(document.querySelector("#strength"), { childList: true }));
    const started = performance.now();
    field.value = value;
    field.dispatchEvent(new Event(event));
    await shown;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - started;
}"""


def edits_ms(screen: Screen, label: str, within: str, event: str, rest_ms: int | None) -> list[float]:
    """With `rest_ms`, each edit follows the last so soon that the charts and the review are still being fetched."""
    field = screen.field(label, within)
    start, times_ms = float(field.input_value()), []
    for step in range(1, EDITS + 1):
        times_ms.append(field.evaluate(_TIMED_EDIT, [f"{start + step / 10:g}", event]))
        assert screen.text("#strength") != "–"
        if rest_ms is None:
            screen.settle()
        else:
            screen.page.wait_for_timeout(rest_ms * step / EDITS)
    screen.settle()
    return times_ms


def main() -> None:
    rows: list[list[str | float]] = []
    with serving() as server, sync_playwright() as playwright, launch(playwright) as browser:
        for mix_count in MIX_COUNTS:
            with browser.new_context(**CONTEXT) as context:
                screen = Screen(context.new_page()).open(server.url)
                table = generated_history(RESULTS, mix_count).encode()
                upload = {"name": "results.tsv", "mimeType": "text/plain", "buffer": table}
                screen.field("Upload results", "#plant").set_input_files(upload)
                expect(screen.page.locator("#standing")).to_contain_text(f"{RESULTS:,} results")
                screen.require("Target mean strength", 35)
                edits = {"The mix": ("Water", "#mix", "input"), "A result": ("Strength, row 1", "#grid", "change")}
                for name, edit in edits.items():
                    for pace, rest_ms in (("after all has settled", None), ("0.1–1.5 s after the last", 1500)):
                        times_ms = edits_ms(screen, *edit, rest_ms)
                        rows.append([str(mix_count), name, pace, statistics.median(times_ms), max(times_ms)])
        print(f"{RESULTS:,} results and a design in use, {EDITS} edits a row, in {NAME} {browser.version}\n")
    print_table(["Distinct mixes", "Edit of", "Made", "Median, ms", "Slowest, ms"], rows)


if __name__ == "__main__":
    main()
