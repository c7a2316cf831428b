"""One way of doing a job, timed in turn with another: bad rows and good, many and few, us and pandas."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.measuring import post, print_table, run, seconds, times
from mixstrength.strength.families import FAMILIES
from tests.generated import BAD_ROWS, generated_mixes, table_bytes
from tests.servers import COMMAND, serving

ROWS = 10_000

Action = Callable[[], object]


def main(trial: bool, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder, serving() as server:
        ggbfs, rha = (_ratios(family, server.url, Path(folder), rounds) for family in FAMILIES)
    print_table(["Time", *FAMILIES], ([name, times(ggbfs[name]), times(rha[name])] for name in ggbfs))


def _ratios(family: str, url: str, folder: Path, rounds: int) -> dict[str, list[float]]:
    def over(first: Action, second: Action) -> list[float]:
        first(), second()
        return [seconds(first) / seconds(second) for _ in range(rounds)]

    def batch(rows: list, form: str = "JSON", **expected: bool) -> Action:
        return partial(post, url, f"/predict/{family}/batch", table_bytes(rows, form), **expected)

    def blocks(count: int, width: int) -> Action:
        block = table_bytes([mixes[0] | {f"Remark {number}": 1 for number in range(width)}], "CSV")
        return partial(post, url, f"/predict/{family}/batch", count * block)

    mixes = generated_mixes(family, ROWS)
    bad = ([spoil(mix, number) for number, mix in enumerate(mixes)] for spoil in BAD_ROWS.values())
    through_pandas = partial(_through_pandas, table_bytes(mixes, "Excel"))
    (folder / "mixes.csv").write_bytes(table_bytes(mixes[:10], "CSV"))
    command = partial(run, COMMAND, "predict", family, folder / "mixes.csv")
    return {
        "The slowest kind of bad rows, over good rows": max(
            (over(batch(rows, bad_rows=True), batch(mixes)) for rows in bad), key=median
        ),
        f"{10 * ROWS:,} rows of CSV, over {ROWS:,}": over(batch(10 * mixes, "CSV"), batch(mixes, "CSV")),
        "20 blocks of 960 columns, over 240": over(blocks(20, 960), blocks(20, 240)),
        "80 blocks of 240 columns, over 20": over(blocks(80, 240), blocks(20, 240)),
        "pandas copying a workbook, over our answer to it": over(through_pandas, batch(mixes, "Excel")),
        "The command on 10 rows, over importing numpy": over(
            command, partial(run, sys.executable, "-c", "import numpy")
        ),
    }


def _through_pandas(workbook: bytes) -> None:
    """With its fastest reader and writer."""
    pd.read_excel(BytesIO(workbook), engine="calamine").to_excel(BytesIO(), index=False, engine="xlsxwriter")
