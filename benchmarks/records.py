"""Score two real plants' records forward in time: `python -m benchmarks.records DATA_DIR`. Nothing here is timed.

Of the batches that have both ages, each is predicted at 28 days from batches before it, and from nothing later.
"""

import csv
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import xlrd

import mixstrength
from benchmarks.measuring import print_table

_FIRST, _AT_A_TIME, _FEW = 30, 10, 3
_PLAIN = {"ggbfs_kg_m3": 0}
# Subang's register has one grade and no weights. Any one mix can stand for it, since its level is learnt.
_SUBANG_MIX = {"cement_kg_m3": 330, "water_kg_m3": 180, "fine_aggregate_kg_m3": 800, "coarse_aggregate_kg_m3": 1030}
_SUBANG_YEAR = 2024  # as its title says: the cells have two other years, but run in order through one


class Batch(NamedTuple):
    mix: dict[str, Any]  # with its `batch` and `cast_on`
    at_7_days_mpa: float
    at_28_days_mpa: float

    def test(self, age_days: int) -> dict[str, Any]:
        strength_mpa = self.at_7_days_mpa if age_days == 7 else self.at_28_days_mpa
        return self.mix | {"age_days": age_days, "strength_mpa": strength_mpa}


def khartoum(folder: Path) -> Iterator[Batch]:
    with (folder / "khartoum_2009_2013.csv").open(encoding="utf-8") as file:
        for row in sorted(csv.DictReader(file), key=lambda row: row["Cast"]):
            if row["7 day cube (MPa)"] and row["28 day cube (MPa)"]:
                names = ("Cement", "Water", "Fine aggregate", "Coarse aggregate")
                mix = {f"{name.lower().replace(' ', '_')}_kg_m3": float(row[f"{name} (kg/m3)"]) for name in names}
                labels = {"batch": row["Batch"], "cast_on": row["Cast"]}
                yield Batch(_PLAIN | mix | labels, float(row["7 day cube (MPa)"]), float(row["28 day cube (MPa)"]))


def subang(folder: Path) -> Iterator[Batch]:
    sheet = xlrd.open_workbook(folder / "subang_cubes.xls").sheet_by_index(0)
    for number, row in enumerate(sheet.get_rows()):
        if row[1].ctype == xlrd.XL_CELL_DATE:
            day = xlrd.xldate_as_datetime(row[1].value, sheet.book.datemode)
            labels = {"batch": number, "cast_on": date(_SUBANG_YEAR, day.month, day.day).isoformat()}
            yield Batch(_PLAIN | _SUBANG_MIX | labels, row[6].value, row[11].value)


def scores(model: mixstrength.Model, splits: list[tuple[list[Batch], list[Batch]]], *, early: bool) -> list[str]:
    """Each split is a past, and the batches that are predicted from it. With `early`, their 7-day results are known."""
    rows = []
    for past, coming in splits:
        tests = [batch.test(age) for batch in past for age in (7, 28)] + [batch.test(7) for batch in coming if early]
        answers = model.predict_batch([batch.mix for batch in coming], plant_tests=tests, specimen="cube")
        at_7_days, at_28_days = np.array([batch[1:] for batch in past]).T
        line = np.linalg.lstsq(np.vander(at_7_days, 2), at_28_days)[0]
        for batch, answer in zip(coming, answers, strict=True):
            ours = answer.strength_mpa, answer.interval.lower_mpa, answer.interval.upper_mpa
            rows.append(
                [batch.at_28_days_mpa, *ours, np.polyval(line, batch.at_7_days_mpa), at_28_days[-_FIRST:].mean()]
            )
    measured, median, lower, upper, by_line, by_mean = np.array(rows).T
    ours, of_line, of_mean = (f"{np.sqrt(np.mean((each - measured) ** 2)):.2f}" for each in (median, by_line, by_mean))
    inside = np.mean((lower <= measured) & (measured <= upper))
    return [str(len(rows)), ours, of_line if early else "", of_mean, f"{100 * inside:.1f}"]


@click.command()
@click.argument("data_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data_dir: Path) -> None:
    model, rows = mixstrength.load("ggbfs"), []
    for name, batches in {"Khartoum": list(khartoum(data_dir)), "Subang": list(subang(data_dir))}.items():
        whole = [(batches[:at], batches[at : at + _AT_A_TIME]) for at in range(_FIRST, len(batches), _AT_A_TIME)]
        short = [(batches[at - _FEW : at], batches[at : at + 1]) for at in range(_FEW, len(batches))]
        rows += [
            [name, "All earlier batches", *scores(model, whole, early=False)],
            [name, "Those, and its 7-day result", *scores(model, whole, early=True)],
            [name, "Three batches, and its 7-day result", *scores(model, short, early=True)],
        ]
    print_table(["Record", "Known", "Batches", "mixstrength", "Straight line", "Running mean", "Inside, %"], rows)


if __name__ == "__main__":
    main()
