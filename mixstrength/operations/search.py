"""The design search: grids of w/b and replacement level around a reference mix, and the limits on them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import FIELDS, WATER_BINDER, Form
from mixstrength.concrete.materials import ADDITIONS
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.validation import Given
from mixstrength.operations.context import Context
from mixstrength.operations.requirement import Credit, Requirement

NEAR_DATA = "near the data or the plant's tests"
_NEAR_TEST = np.array([0.05, 10.0])  # of w/b, and of replacement in points
_PLANE = (WATER_BINDER, "replacement_percent")
# Weights that a plant can batch. Candidates are rounded before they are judged, so the answer is what was judged.
_DECIMALS = {WATER_BINDER: 4, "fine_aggregate_kg_m3": 0, "coarse_aggregate_kg_m3": 0, "superplasticizer_kg_m3": 2}

Box = tuple[float, float, float, float]  # least and most w/b, least and most replacement


@dataclass(frozen=True)
class Candidates:
    mixes: Mixes
    assured_mean_mpa: Floats
    within: dict[str, Bools]  # each limit by name, and which mixes keep it

    @property
    def admissible(self) -> Bools:
        keeps_all: Bools = np.logical_and.reduce(list(self.within.values()))
        return keeps_all


@dataclass(frozen=True)
class Search:
    context: Context
    reference: Mixes
    form: Form
    needs: Requirement
    confidence: float
    bounds: Mapping[str, Mapping[str, float]]

    def box(self) -> Box:
        """What the model's ranges, the code and the user's bounds leave of the plane. It may be empty."""
        ranges, water = self.context.predictor.parameters.ranges.effective, self.reference.column("water_kg_m3")[0]
        ends = []
        for column, field in zip(_PLANE, (WATER_BINDER, self.context.predictor.family.replacement_field), strict=True):
            own, caps = self.bounds.get(column, {}), [cap.most for cap in self.needs.caps if cap.column == column]
            ends += [max(ranges[field].min, own.get("min", 0)), min(ranges[field].max, own.get("max", np.inf), *caps)]
        binder = self.bounds.get("binder_kg_m3", {})
        leanest, richest = (water / max(binder.get(end, free), 1e-9) for end, free in (("min", 0), ("max", np.inf)))
        return max(ends[0], richest), min(ends[1], leanest), ends[2], ends[3]

    def grid(self, box: Box, ratios: int, levels: int) -> Mixes:
        """Mixes of 1 m³ with the reference's water, sand share and dosage, exactly as `/predict` would read them."""
        ratio, percent = np.meshgrid(np.geomspace(box[0], box[1], ratios), np.linspace(box[2], box[3], levels))
        base = self.reference.repeat(ratio.size)
        own = np.array([[each is self.context.predictor.family.addition] for each in ADDITIONS])
        exact = base.reproportion(base.column("water_kg_m3") / ratio.ravel(), own * percent.ravel(), 1.0)
        given, family = Given.of(exact, self.form), self.context.predictor.family
        decimals = _DECIMALS | dict.fromkeys(("cement_kg_m3", family.addition_field, family.replacement_field), 1)
        for row, field in zip(given.values, FIELDS, strict=True):
            row[:] = row.round(decimals.get(field, 6))
        return self.context.predictor.check(given).mixes

    def judge(self, mixes: Mixes) -> Candidates:
        credit = Credit(self.context, mixes)
        within = {
            f"the {'model' if rule.source == 'data' else 'paper'}'s range of {rule.field}": ~broken
            for rule, broken in zip(self.context.predictor.rules.rules, credit.as_cured.broken, strict=True)
            if rule.code == "out_of_range"
        }
        within["standard curing"] = ~credit.as_cured.broken[-2:].any(axis=0)
        within[NEAR_DATA] = self._near_data(mixes)
        within |= {f"{cap.edition}, {cap.rule}": cap.met(mixes) for cap in self.needs.caps}
        for column, bound in self.bounds.items():
            least, most = bound.get("min", 0), bound.get("max", np.inf)
            # Rounding to batch weights would miss a bound that is a single value.
            slack = 0.002 * most if most - least < 0.002 * least else 1e-9
            values = mixes.column(column)
            within[f"bounds.{column}"] = (values >= least - slack) & (values <= most + slack)
        return Candidates(mixes, credit.assured_mean_mpa(self.confidence), within)

    def _near_data(self, mixes: Mixes) -> Bools:
        """A search seeks out a model's overestimates, which lie in the corners of its ranges where data are thin."""
        points = mixes.matrix(_PLANE)
        near = self.context.predictor.parameters.dense_region.contains(points)
        if self.context.tested is not None:
            tested = np.unique((self.context.tested.matrix(_PLANE) / _NEAR_TEST).round(1), axis=0)
            remote = np.flatnonzero(~near)
            ratio, percent = (points[remote] / _NEAR_TEST).T
            for level in np.unique(tested[:, 1]):
                ratios = tested[tested[:, 1] == level, 0]
                close = ratios.searchsorted(ratio + 1, "right") > ratios.searchsorted(ratio - 1)
                near[remote[close & (np.abs(percent - level) <= 1)]] = True
        return near
