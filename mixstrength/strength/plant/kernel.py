"""How a plant may differ from the curve. Training fits these priors to the studies, with this same covariance.

Arrays have a point to a row, after any leading axes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import BaseModel

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import (
    AIR,
    CEMENT_CLASS,
    ENTRAPPED_AIR_PERCENT,
    HELD,
    SAND_SHARE,
    STANDARD_AGE_DAYS,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
    WATER_BINDER,
)
from mixstrength.concrete.materials import ADDITIONS, METAKAOLIN, RHA, SILICA_FUME, SUPERPLASTICIZER, WATER
from mixstrength.concrete.mixes import ROW, Mixes
from mixstrength.strength.curve import CurveValues
from mixstrength.strength.scatter import earliness, lateness, setting

# Whatever depends on age is given at these equivalent ages, and is straight in ln age between them.
KNOTS_DAYS = np.array([0.25, 0.5, 1, 2, 3, 5, 7, 14, STANDARD_AGE_DAYS, 56, 90, 180, 365, 1000])
STANDARD_KNOT = int(KNOTS_DAYS.searchsorted(STANDARD_AGE_DAYS))
_LN_KNOTS, _KNOT_NUMBERS = np.log(KNOTS_DAYS), np.arange(len(KNOTS_DAYS), dtype=float)
_AGE_SHAPES = {
    "": np.ones(len(KNOTS_DAYS)),
    "early": earliness(KNOTS_DAYS),
    "first_days": np.maximum(earliness(KNOTS_DAYS) - 1, 0),
    "setting": setting(KNOTS_DAYS),
    "late": lateness(KNOTS_DAYS),
}

# How the plant's and a batch's early gain bear on each knot: 0 from 28 days on, 1 at 7 days, and never over 3.
GAIN_SHAPE = np.minimum(_AGE_SHAPES["early"], 3)
# A batch's error has a part for all ages, a part that shows early, and a part that shows only once it has matured.
BATCH_SHAPES = np.column_stack([_AGE_SHAPES[""], GAIN_SHAPE, np.maximum(1 - GAIN_SHAPE, 0)])

# Each coordinate's column, with its origin and unit. The first three are then taken as logarithms.
_COORDINATES = {
    "water_binder": (WATER_BINDER, 0, 0.45),
    "water": (WATER.mass_field, 0, 175),
    "cement_class": (CEMENT_CLASS, 0, 42.5),
    **{addition.name: (addition.percent_field, 0, 100) for addition in ADDITIONS},
    "held": (HELD, 0, 100),
    "sand": (SAND_SHARE, 0.43, 1),
    "air": (AIR, ENTRAPPED_AIR_PERCENT, 1),
    "dose": (SUPERPLASTICIZER.percent_field, 0, 1),
    "warmth": (TEMPERATURE, STANDARD_TEMPERATURE_C, 40),
}
COORDINATES = tuple(_COORDINATES)
WARMTH = COORDINATES.index("warmth")  # the last: those before it are the mix's own
_ROWS = np.array([ROW[column] for column, _, _ in _COORDINATES.values()])
_ORIGINS, _UNITS = np.array([scale for _, *scale in _COORDINATES.values()]).T
FEATURES = (*COORDINATES[:-1], "heat", "cold", "learner", "level", "bend", "excess", "fine")
_FEATURE = {name: number for number, name in enumerate(FEATURES)}
# `excess` is the square of all the additions' share. `fine` is the first few percent of a fine pozzolan, whose worth
# depends most on how it was made.
_IS_ADDITION = np.isin(COORDINATES, [addition.name for addition in ADDITIONS]).astype(float)
_IS_FINE = np.isin(COORDINATES, [RHA.name, SILICA_FUME.name, METAKAOLIN.name]).astype(float)
_FIRST_SHARE = 0.05
# A plant's slopes in these turn about its own mixes. The rest are nothing in plain concrete, cured as standard.
_PIVOTED = np.isin(FEATURES, ("water_binder", "water", "sand", "dose", "learner"))

# Each effect is a feature of the mix times a shape in age. These spreads stand wherever the studies say little.
# No study varies its curing, so those of heat and cold are assumed. They are wide, so that hot or cold tests mostly
# teach the plant's response to temperature.
TYPICAL_EFFECT_SDS = {
    "level": 0.18, "water_binder": 0.25, "bend": 0.2, "water": 0.25, "cement_class": 0.4, "held": 0.3,
    "ggbfs": 0.25, "rha": 0.5, "fly_ash": 0.3, "silica_fume": 0.6, "metakaolin": 0.5, "limestone": 0.25,
    "excess": 0.3, "fine": 0.1, "sand": 0.2, "air": 0.02, "dose": 0.02, "learner": 0.3, "heat": 0.25, "cold": 0.3,
    "level*early": 0.06, "water_binder*early": 0.06, "ggbfs*early": 0.1, "fly_ash*early": 0.08, "rha*early": 0.1,
    "held*early": 0.15, "heat*early": 0.3, "cold*early": 0.2, "level*first_days": 0.08, "level*setting": 0.6,
    "level*late": 0.15, "ggbfs*late": 0.25, "fly_ash*late": 0.25, "rha*late": 0.3,
}  # fmt: skip
EFFECTS = tuple(TYPICAL_EFFECT_SDS)
LEVEL, LEARNER = EFFECTS.index("level"), EFFECTS.index("learner")
_EFFECT_FEATURE = np.array([_FEATURE[effect.partition("*")[0]] for effect in EFFECTS])
_EFFECT_SHAPES = np.column_stack([_AGE_SHAPES[effect.partition("*")[2]] for effect in EFFECTS])


@dataclass(frozen=True)
class Points:
    """Mixes as the process sees them. `knot_weights` place each one's equivalent age among `KNOTS_DAYS`."""

    coordinates: Floats
    knot_weights: Floats
    ln_learned: Floats

    @classmethod
    def of(cls, mixes: Mixes, on_curve: CurveValues) -> "Points":
        place = np.interp(np.log(on_curve.equivalent_age_days), _LN_KNOTS, _KNOT_NUMBERS)
        return cls(coordinates(mixes), np.maximum(1 - np.abs(place[:, None] - _KNOT_NUMBERS), 0), on_curve.ln_learned)

    def __len__(self) -> int:
        return len(self.ln_learned)

    def take(self, rows: Ints | Bools) -> "Points":
        return Points(self.coordinates[rows], self.knot_weights[rows], self.ln_learned[rows])

    def features(self, centre: Floats | None = None) -> Floats:
        """A column for each of `FEATURES`. `centre` is the mean of the plant's own, taken with no centre."""
        features = np.empty((*self.ln_learned.shape, len(FEATURES)))
        features[..., : len(COORDINATES)] = self.coordinates
        heat, cold, learner, level, bend, excess, fine = (features[..., at] for at in range(WARMTH, len(FEATURES)))
        np.maximum(-heat, 0, out=cold)
        heat += cold
        learner[...], level[...], bend[...] = self.ln_learned, 1, 0
        np.square(self.coordinates @ _IS_ADDITION, out=excess)
        fine[...] = 1 - _FIRST_SHARE / (self.coordinates @ _IS_FINE + _FIRST_SHARE)
        if centre is not None:
            features -= centre * _PIVOTED
            np.square(features[..., 0], out=bend)
        return features

    def basis(self, features: Floats) -> Floats:
        """What each of `EFFECTS` multiplies."""
        basis: Floats = features.take(_EFFECT_FEATURE, axis=-1) * (self.knot_weights @ _EFFECT_SHAPES)
        return basis

    @property
    def earliness(self) -> Floats:
        early: Floats = self.knot_weights @ _AGE_SHAPES["early"]
        return early


def coordinates(mixes: Mixes) -> Floats:
    scaled: Floats = (mixes.values.take(_ROWS, axis=0).T - _ORIGINS) / _UNITS
    logged = np.log(scaled[:, :3], out=scaled[:, :3])
    logged[logged != logged] = 0  # an unknown class is taken as the middle one
    return scaled


def mean_features(centre: Floats) -> Floats:
    """The mean of each effect's feature over a plant's own mixes."""
    return (centre * ~_PIVOTED).take(_EFFECT_FEATURE, axis=-1)


def effects_at_knots(effects: Floats) -> Floats:
    """The matrix that takes a mix's features to what these `effects` add at each knot."""
    matrix: Floats = np.eye(len(FEATURES))[_EFFECT_FEATURE].T @ (_EFFECT_SHAPES * effects).T
    return matrix


def distances(one: Floats, other: Floats) -> Floats:
    """Between coordinates that are already in units of their lengths."""
    squares = one @ (-2 * other.mT)
    squares += np.vecdot(one, one)[..., :, None]
    squares += np.vecdot(other, other)[..., None, :]
    apart: Floats = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    return apart


def matern(distance: Floats) -> Floats:
    """The correlation of order 3/2, with the √3 taken into the lengths."""
    correlation: Floats = np.exp(-distance)
    correlation *= distance + 1
    return correlation


class Priors(BaseModel, frozen=True):
    """Standard deviations are of ln strength. The defaults are typical ones, which a fit starts from."""

    effect_sds: dict[str, float] = TYPICAL_EFFECT_SDS
    # The curve is fitted between laboratories. Within one, some slopes differ from the curve's on average.
    effect_means: dict[str, float] = {}
    smooth_lengths: dict[str, float] = {
        "water_binder": 0.5, "water": 0.4, "cement_class": 0.3, "held": 0.4, "sand": 0.3, "air": 6, "dose": 4,
        "ggbfs": 0.5, "rha": 0.2, "fly_ash": 0.5, "silica_fume": 0.15, "metakaolin": 0.2, "limestone": 0.5,
        "warmth": 0.5,
    }  # fmt: skip
    # Over these a mix stops being the same mix: a kilogram more water keeps its error, and 5 % more cement half of it.
    own_lengths: dict[str, float] = {
        "water_binder": 0.035, "water": 0.05, "cement_class": 0.05, "held": 0.05, "sand": 0.06, "air": 2, "dose": 1,
        "ggbfs": 0.04, "rha": 0.02, "fly_ash": 0.04, "silica_fume": 0.015, "metakaolin": 0.02, "limestone": 0.04,
        "warmth": 0.15,
    }  # fmt: skip
    ln_age_length: float = 1.5
    # Each surface has a part for all ages, a part that wanders with age, and a part that grows toward early ages.
    smooth_sds: tuple[float, float, float] = (0.1, 0.04, 0.03)
    own_sds: tuple[float, float, float] = (0.035, 0.02, 0.01)
    test_sd: float = 0.025
    early_test_sd: float = 0.015
    # Papers cast each mix once, so cannot show the rest. They are assumed, and a plant's own results outweigh them.
    batch_sd: float = 0.06
    early_batch_sd: float = 0.025
    late_batch_sd: float = 0.02
    design_sd: float = 0.015
    drift_sd: float = 0.04
    early_drift_sd: float = 0.015
    drift_days: float = 180.0
    week_sd: float = 0.02
    week_days: float = 5.0
    step_sd: float = 0.2
    # Where batching, with 2 % on each material, strays otherwise than `own_lengths` allow.
    tolerances: dict[str, float] = {"water_binder": 0.05, "sand": 0.025, "dose": 0.3}

    @cached_property
    def per_smooth_length(self) -> Floats:
        return np.array([1 / self.smooth_lengths[name] for name in COORDINATES])

    @cached_property
    def per_own_length(self) -> Floats:
        return np.array([1 / self.own_lengths[name] for name in COORDINATES])

    @cached_property
    def per_tolerance(self) -> Floats:
        return np.array([1 / (self.own_lengths | self.tolerances)[name] for name in COORDINATES])

    @cached_property
    def effect_variances(self) -> Floats:
        return np.array([self.effect_sds[name] ** 2 for name in EFFECTS])

    @cached_property
    def age_parts(self) -> Floats:
        """The three covariances between knots that `smooth_sds` and `own_sds` scale."""
        wandering = matern(np.abs(_LN_KNOTS[:, None] - _LN_KNOTS) / self.ln_age_length)
        return np.array([np.ones_like(wandering), wandering, np.outer(*[_AGE_SHAPES["early"]] * 2)])

    @cached_property
    def smooth_by_age(self) -> Floats:
        return self._by_age(self.smooth_sds)

    @cached_property
    def own_by_age(self) -> Floats:
        return self._by_age(self.own_sds)

    def _by_age(self, sds: tuple[float, float, float]) -> Floats:
        covariance: Floats = np.tensordot(np.square(sds), self.age_parts, 1)
        return covariance

    def test_variance(self, points: Points) -> Floats:
        return self.test_variance_at(points.knot_weights)

    def test_variance_at(self, knot_weights: Floats) -> Floats:
        variance: Floats = self.test_sd**2 + (self.early_test_sd * (knot_weights @ _AGE_SHAPES["early"])) ** 2
        return variance

    @cached_property
    def mean_effects(self) -> Floats:
        return np.array([self.effect_means.get(name, 0.0) for name in EFFECTS])

    def expected_effects(self, centre: Floats) -> Floats:
        """The effects' prior means, with the level that makes them add nothing at the plant's own mixes."""
        means = self.mean_effects.copy()
        means[LEVEL] = -means @ mean_features(centre)
        return means
