"""Generated mixes and plant tests. None of them is a measurement."""

from hypothesis import settings

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def mix_of(model, ratio=0.45, percent=15, **changes):
    """A mix of about 1 m³, in the form with ratios."""
    return {
        "water_binder_ratio": ratio,
        f"{model.info.family}_percent": percent,
        "water_kg_m3": 175,
        "fine_aggregate_kg_m3": 740,
        "coarse_aggregate_kg_m3": 1030,
    } | changes


def generated_tests(model, mixes, factor=1.0):
    """Results from a made-up plant that is `factor` times the model. `factor` may be a function of the mix."""
    scale = factor if callable(factor) else lambda mix: factor
    return [mix | {"strength_mpa": model.predict(mix).strength_mpa * scale(mix)} for mix in mixes]


def six_mixes(model, **changes):
    return [mix_of(model, ratio, percent, **changes) for ratio in (0.4, 0.47, 0.55) for percent in (10, 20)]


def plant(tests, specimen="cylinder"):
    return {"plant_tests": tests, "specimen": specimen}


def width(prediction):
    return prediction.interval.upper_mpa / prediction.interval.lower_mpa
