"""The part of `evaluate` that looks at models of all the data: against each other, and at other temperatures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import STANDARD_AGE_DAYS, STANDARD_TEMPERATURE_C
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes
from mixstrength.strength.families import FAMILIES
from mixstrength.strength.predictor import Predictor

from ..data import Dataset
from ..markdown import table
from ..processes import run_all
from ..recipes import FitOptions, fit_parameters

_RANDOM_MIXES = 20_000
_JCA_SLAG_PERCENT = 45  # the report gives no share for its slag cement, whose class allows 30–60 %
_CURING_COLUMNS = ["mix", "water_binder_ratio", "ggbfs_percent", "temperature_c", "age_days", "strength_mpa"]


def whole_model_sections(dataset: Dataset, options: FitOptions, data_dir: Path) -> Iterator[str]:
    """Markdown. The series cured at other temperatures are scored if their files are in `data_dir`."""
    jobs = [partial(fit_parameters, replace(dataset, family=each), "anchored", options) for each in FAMILIES.values()]
    predictors = dict(zip(FAMILIES, map(Predictor, run_all(jobs, "both families")), strict=True))
    yield from _agreement(dataset, list(predictors.values()), options.seed)
    own = predictors[dataset.family.name]
    if lines := [line for name, rows in _curing_series(data_dir) for line in _cured(own, name, rows)]:
        yield "### Other temperatures"
        yield "Measured over predicted, each as a share of its own mix's 28-day strength at 20 °C."
        yield table(["Series", "Ages", "Rows", "Least", "Median", "Most", "Under the lower limit"], lines)


def _agreement(dataset: Dataset, predictors: Sequence[Predictor], seed: int) -> Iterator[str]:
    published = dataset.mixes.take(np.unique(dataset.mix_id, return_index=True)[1])
    lines = []
    for label, mixes in {"Published": published, "Drawn at random": random_mixes(seed)}.items():
        inside = mixes.take(np.all([each.rules.in_range(each.rules.judge(mixes)[0]) for each in predictors], axis=0))
        first, second = estimates = [each.estimate(inside) for each in predictors]
        apart = np.expm1(np.abs(first.ln_median - second.ln_median))
        percents = (*np.quantile(apart, [0.5, 0.95]), *(np.exp(each.ln_learned).std() for each in estimates))
        lines.append([label, len(inside), *(f"{100 * each:.1f}" for each in percents)])
    yield "### The two families"
    yield "In %, on mixes within the ranges of both: how far they differ, and the deviation of each learner's factor."
    yield table(["Mixes", "Count", "Median", "95th percentile", *(f"`{name}` learner" for name in FAMILIES)], lines)


def random_mixes(seed: int) -> Mixes:
    """Evenly over w/b, water and the sand's share. A mix holds each addition one time in three."""
    rng = np.random.default_rng(seed)
    water, ratio, sand = rng.uniform((130, 0.25, 0.25), (230, 0.9, 0.55), (_RANDOM_MIXES, 3)).T
    most_percents = np.array([[80], [30], [50], [15], [15], [30]])
    shape = len(ADDITIONS), _RANDOM_MIXES
    percents = most_percents * rng.random(shape) * (rng.random(shape) < 1 / 3)
    mixes = _plain(water, ratio).replace(fine_aggregate_kg_m3=1800 * sand, coarse_aggregate_kg_m3=1800 * (1 - sand))
    sets = percents.sum(axis=0) < 90
    return mixes.take(sets).reproportion((water / ratio)[sets], percents[:, sets], 1.0)


def _plain(water_kg_m3: Floats | float, water_binder_ratio: Floats) -> Mixes:
    cement = water_kg_m3 / water_binder_ratio
    return Mixes.of(cement_kg_m3=cement, water_kg_m3=water_kg_m3, fine_aggregate_kg_m3=780, coarse_aggregate_kg_m3=1020)


def _curing_series(data_dir: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Both are from I. Rhee's corpus. Neither has batch weights, so only ratios of strength can be used."""
    if (path := data_dir / "jca_three_temperatures.csv").exists():
        rows = pd.read_csv(path)
        rows = rows.assign(ratio=rows["wb_pct"] / 100, slag=_JCA_SLAG_PERCENT * (rows["cement"] == "BB"))
        yield "JCA, 10–30 °C", rows[["mix", "ratio", "slag", "curing_temp_C", "age_d", "strength_MPa"]]
    if (path := data_dir / "isothermal_5_to_50.csv").exists():
        rows = pd.read_csv(path).assign(slag=0)
        yield (
            "Isothermal, 5–50 °C",
            rows[["mix", "water_cement_ratio", "slag", "curing_temperature_c", "age_days", "strength_mpa"]],
        )


def _cured(predictor: Predictor, name: str, rows: pd.DataFrame) -> Iterator[list[object]]:
    rows = rows.set_axis(_CURING_COLUMNS, axis=1)
    is_standard = (rows["age_days"] == STANDARD_AGE_DAYS) & (rows["temperature_c"] == STANDARD_TEMPERATURE_C)
    standard_mpa, rows = rows[is_standard].set_index("mix")["strength_mpa"], rows[~is_standard]
    ratio, slag, temperature_c, age_days, strength_mpa = rows[_CURING_COLUMNS[1:]].to_numpy(float).T
    binder = 175 / ratio
    mixes = (
        _plain(175, ratio).replace(cement_kg_m3=binder * (1 - slag / 100), ggbfs_kg_m3=binder * slag / 100).filled_to(1)
    )
    cured = mixes.replace(age_days=age_days, curing_temperature_c=temperature_c)
    median, lower, _ = predictor.estimate(cured).strengths_mpa / predictor.estimate(mixes).strengths_mpa[0]
    measured = strength_mpa / rows["mix"].map(standard_mpa).to_numpy(float)
    for label, ages in {"1 day": age_days == 1, "From 3 days": age_days > 1}.items():
        if ages.any():
            ratios = (f"{each:.2f}" for each in np.quantile((measured / median)[ages], [0, 0.5, 1]))
            yield [name, label, ages.sum(), *ratios, (measured < lower)[ages].sum()]
