"""Random blends, and the three rules that `anchored` keeps on every one of them."""

import numpy as np

from mixstrength.concrete.cements import CEMENTS
from mixstrength.concrete.materials import ADDITIONS, BINDERS
from mixstrength.concrete.mixes import Mixes

ROUNDING = 1e-6  # trees add up in single precision


def random_blends(count, seed=0):
    """Far wider than any data: from nearly no cement to nothing else, from hours to years, from frost to steam."""
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet([3] + [0.5] * len(ADDITIONS), count).T * (rng.random((len(BINDERS), count)) < 0.6)
    shares[0] += rng.choice([0.01, 0.5], count)
    water = rng.uniform(90, 300, count)
    binders = shares / shares.sum(axis=0) * water / np.exp(rng.uniform(np.log(0.15), np.log(1.5), count))
    return Mixes.of(
        **{material.mass_field: mass for material, mass in zip(BINDERS, binders, strict=True)},
        water_kg_m3=water,
        fine_aggregate_kg_m3=rng.uniform(300, 1200, count),
        coarse_aggregate_kg_m3=rng.uniform(300, 1400, count),
        superplasticizer_kg_m3=rng.uniform(0, 12, count),
        age_days=np.exp(rng.uniform(np.log(0.1), np.log(3000), count)),
        curing_temperature_c=np.where(rng.random(count) < 0.5, 20, rng.uniform(0, 90, count)),
        air_percent=rng.uniform(0, 10, count),
        cement_strength_class=rng.choice([np.nan, 32.5, 42.5, 52.5], count),
        cement_type=(len(CEMENTS) * rng.random(count) ** 3).astype(int) * (rng.random(count) < 0.4),  # most are Type IT
    )


def scaled(mixes, factor, *names):
    return mixes.replace(**{name: mixes.column(name) * factor for name in names})


def assert_physical(model, count=4000):
    """On the curve itself, so that no rounding hides a small step the wrong way."""
    curve, mixes = model.predictor.parameters.curve, random_blends(count)
    binders, aggregates = [each.mass_field for each in BINDERS], ("fine_aggregate_kg_m3", "coarse_aggregate_kg_m3")
    before = curve.read(mixes).ln_strength
    assert np.isfinite(before).all()
    for step in (1.002, 1.03, 1.5):
        more_water, less_binder = scaled(mixes, step, "water_kg_m3"), scaled(mixes, 1 / step, *binders)
        more_air = scaled(mixes, step, "air_percent")
        weaker = {
            "younger": scaled(mixes, 1 / step, "age_days"),
            "more water": more_water,
            "more water, less aggregate": scaled(more_water, 1 / step, *aggregates),
            "less binder": less_binder,
            "less binder, more aggregate": scaled(less_binder, step, *aggregates),
            "less binder and dose": scaled(less_binder, 1 / step, "superplasticizer_kg_m3"),
            "more air": more_air,
            "more air, less aggregate": scaled(more_air, 1 / step, *aggregates),
        }
        for change, changed in weaker.items():
            assert (curve.read(changed).ln_strength <= before + ROUNDING).all(), change
