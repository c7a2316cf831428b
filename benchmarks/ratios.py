"""One way of doing a job, timed in turn with another: bad rows and good, us and pandas, the library and HTTP."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

import pandas as pd

import mixstrength
from benchmarks.measuring import post, print_table, run, seconds, times
from mixstrength.strength.families import FAMILIES
from tests.generated import BAD_ROWS, generated_mixes, table_bytes
from tests.servers import COMMAND, serving

ROWS = 10_000

Pair = tuple[str, Callable[[], object], Callable[[], object]]  # the ratio is the first's time over the second's


def main(trial: bool, rounds: int = 5) -> None:
    cells: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder, serving() as server:
        for family in FAMILIES:
            for name, first, second in _pairs(family, server.url, Path(folder)):
                first(), second()
                ratios = [seconds(first) / seconds(second) for _ in range(1 if trial else rounds)]
                cells.setdefault(name, []).append(times(ratios))
    print_table([f"Time, for {ROWS:,} rows unless it says", *FAMILIES], ([name, *each] for name, each in cells.items()))


def _pairs(family: str, url: str, folder: Path) -> Iterator[Pair]:
    model, mixes = mixstrength.load(family), generated_mixes(family, ROWS)

    def batch(rows: list, form: str = "JSON", **expected: bool) -> Callable[[], object]:
        return partial(post, url, f"/predict/{family}/batch", table_bytes(rows, form), **expected)

    good = batch(mixes)
    for kind, spoil in BAD_ROWS.items():
        bad = batch([spoil(mix, number) for number, mix in enumerate(mixes)], bad_rows=True)
        yield f"JSON rows with {kind}, over good rows", bad, good
    negative = [mix | {"water_kg_m3": -mix["water_kg_m3"]} for mix in mixes]
    yield (
        "CSV rows with an impossible number, over good rows",
        batch(negative, "CSV", bad_rows=True),
        batch(mixes, "CSV"),
    )
    unusual = [mix | {"id": f"B{number}", "age_days": 900} for number, mix in enumerate(mixes)]
    yield "JSON rows with an id and warnings, over plain rows", batch(unusual), good

    workbook = table_bytes(mixes, "Excel")
    for engine in ("openpyxl", "calamine"):
        theirs = partial(_through_pandas, workbook, engine)
        yield f"pandas reading ({engine}) and writing Excel, over our answer to it", theirs, batch(mixes, "Excel")

    yield "The library's `predict_batch`, over HTTP", partial(model.predict_batch, mixes), good
    yield "The same, making every result's object", lambda: list(model.predict_batch(mixes)), good

    (folder / "mixes.csv").write_bytes(table_bytes(mixes[:10], "CSV"))
    command, numpy = (
        partial(run, COMMAND, "predict", family, folder / "mixes.csv"),
        (sys.executable, "-c", "import numpy"),
    )
    yield 'The command on 10 rows, over `python -c "import numpy"`', command, partial(run, *numpy)


def _through_pandas(workbook: bytes, engine: str) -> None:
    pd.read_excel(BytesIO(workbook), engine=engine).to_excel(BytesIO(), index=False)
