"""The covariance of many studies' results: each is a plant, as `mixstrength.strength.plant.kernel` describes one."""

from collections.abc import Iterator

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.strength.curve import CurveValues
from mixstrength.strength.plant.kernel import Points, Priors, distances, matern

from ..data import Dataset

DEGREES_OF_FREEDOM = 4  # some studies scatter far more than others
_SIZES = (2, 4, 6, 9, 13, 18, 25, 34, 48)  # blocks are padded to these, so that numpy can solve many at once
_MOST_BLOCKS = 4  # what one study counts for at most, however large
_UNKNOWN_LEVEL_VARIANCE = 25.0


class Stack:
    """Blocks of one padded size. `rows` are the data set's, and `real` marks those that are not padding."""

    def __init__(self, dataset: Dataset, points: Points, blocks: list[tuple[Ints, float]], size: int) -> None:
        self.rows = np.array([np.resize(rows, size) for rows, _ in blocks])
        self.counts = np.array([len(rows) for rows, _ in blocks])
        self.weights = np.array([weight for _, weight in blocks])
        self.real: Bools = np.arange(size) < self.counts[:, None]
        self.points = points.take(self.rows)
        self.centre = np.mean(self.points.features(), axis=1, keepdims=True, where=self.real[..., None])
        self.basis = self.points.basis(self.points.features(self.centre)) * self.real[..., None]
        self._pairs = self.real[:, :, None] & self.real[:, None, :]
        typical, knots = Priors(), self.points.knot_weights
        self.age_parts = np.array([knots @ part @ knots.mT * self._pairs for part in typical.age_parts])
        own_places = self.points.coordinates * typical.per_own_length
        self.own_correlation = matern(distances(own_places, own_places))
        mix = dataset.mix_id[self.rows]
        unknown_level = (mix[:, :, None] == mix[:, None, :]) & dataset.ratio_only[self.rows][..., None]
        self._fixed = _UNKNOWN_LEVEL_VARIANCE * unknown_level * self._pairs + np.eye(size) * ~self.real[..., None]

    def distances(self, priors: Priors) -> Floats:
        places = self.points.coordinates * priors.per_smooth_length
        return distances(places, places)

    def covariance(self, priors: Priors, smooth_correlation: Floats) -> Floats:
        """A study casts each mix once, so its batches are part of its mixes' own errors."""
        covariance: Floats = (self.basis * priors.effect_variances) @ self.basis.mT + self._fixed
        covariance += smooth_correlation * np.tensordot(np.square(priors.smooth_sds), self.age_parts, 1)
        covariance += self.own_correlation * np.tensordot(np.square(priors.own_sds), self.age_parts, 1)
        np.einsum("bii->bi", covariance)[...] += priors.test_variance(self.points) * self.real
        return covariance

    def take(self, columns: Floats) -> Floats:
        taken: Floats = columns[self.rows] * self.real[..., None]
        return taken

    def trust(self, squares: Floats) -> Floats:
        """Each block's weight under Student's t, given the sum of its whitened squares."""
        trust: Floats = self.weights * (DEGREES_OF_FREEDOM + self.counts) / (DEGREES_OF_FREEDOM + squares)
        return trust


class Studies:
    """A data set in independent blocks, each of whole mixes from one study. `on_curve` is a curve's, of its mixes.

    With `sample`, a large study gives only as many blocks as it counts for.
    """

    def __init__(self, dataset: Dataset, on_curve: CurveValues, *, sample: bool = False) -> None:
        by_size: dict[int, list[tuple[Ints, float]]] = {}
        for blocks in _blocks(dataset):
            kept = blocks[:_MOST_BLOCKS] if sample else blocks
            for rows in kept:
                size = next(size for size in _SIZES if size >= len(rows))
                by_size.setdefault(size, []).append((rows, min(1.0, _MOST_BLOCKS / len(kept))))
        points = Points.of(dataset.mixes, on_curve)
        self.stacks = [Stack(dataset, points, blocks, size) for size, blocks in sorted(by_size.items())]

    def whitener(self, priors: Priors, residuals: Floats | None = None) -> "Whitener":
        """With `residuals` from an earlier fit, a study that scatters more than most counts for less."""
        return Whitener(self.stacks, priors, residuals)


class Whitener:
    """Turns generalised least squares into ordinary least squares."""

    def __init__(self, stacks: list[Stack], priors: Priors, residuals: Floats | None) -> None:
        self._parts = []
        for stack in stacks:
            factor = np.linalg.inv(np.linalg.cholesky(stack.covariance(priors, matern(stack.distances(priors)))))
            weights = stack.weights
            if residuals is not None:
                weights = stack.trust(((factor @ stack.take(residuals[:, None])) ** 2).sum(axis=(1, 2)))
            self._parts.append((stack, factor * np.sqrt(weights)[:, None, None]))

    def __call__(self, columns: Floats) -> Floats:
        """`columns` is a vector or a matrix, with a result to a row. The rows come back in another order."""
        matrix = columns.reshape(len(columns), -1)
        whitened = np.concatenate([(factor @ stack.take(matrix))[stack.real] for stack, factor in self._parts])
        return whitened.reshape(-1, *columns.shape[1:])


def _blocks(dataset: Dataset) -> Iterator[list[Ints]]:
    """For each study, its rows in blocks. Its mixes are shuffled, so that each block spans the study."""
    place = np.random.default_rng(0).permutation(dataset.mix_id.max() + 1)[dataset.mix_id]
    order = np.lexsort((place, dataset.study))
    for rows in np.split(order, np.flatnonzero(np.diff(dataset.study[order])) + 1):
        starts = np.flatnonzero(np.diff(place[rows], prepend=-1))
        blocks, start = [], 0
        while start < len(rows):
            end = min(start + _SIZES[-1], len(rows))
            last_mix = int(starts[starts.searchsorted(end, "right") - 1])
            end = last_mix if start < last_mix and end < len(rows) else end
            blocks.append(rows[start:end])
            start = end
        yield blocks
