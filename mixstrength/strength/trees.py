"""Predict from XGBoost's JSON with a few table look-ups.

Importing XGBoost would double the service's memory and start-up time, and each call to it costs more than the rest
of a prediction. A leaf is a box in input space. For each input, a table says with one bit a leaf which boxes a value
can lie in. The bits that survive every input are the leaves reached, and a second table holds their values.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixstrength.concrete.arrays import Bools, Floats

_CHUNK_BYTES = 1 << 21  # keeps the intermediate arrays in the processor's cache
_MANY_MIXES = 200


class Trees:
    """A regression booster with numerical splits, as `Booster.save_raw("json")` writes it."""

    def __init__(self, booster: Mapping[str, Any]) -> None:
        learner = booster["learner"]
        inputs = int(learner["learner_model_param"]["num_feature"])
        self._base = float(learner["learner_model_param"]["base_score"].strip("[]"))
        trees = [list(_leaves(tree, inputs)) for tree in learner["gradient_booster"]["model"]["trees"]]
        # Each tree starts a new word, so that no word has more than one bit left. Empty boxes fill the gaps.
        bits = next((bits for bits in (8, 16, 32) if bits >= max(map(len, trees))), 64)
        nowhere = ([np.inf] * inputs, [np.inf] * inputs, 0.0)
        leaves = [leaf for tree in trees for leaf in (*tree, *[nowhere] * (-len(tree) % bits))]
        lower, upper, values = (np.array(part) for part in zip(*leaves, strict=True))

        splits, tables = [], []
        for low, high in zip(lower.T.astype(np.float32), upper.T.astype(np.float32), strict=True):
            edges = np.concatenate([low, high])
            starts = np.unique(edges[edges < np.inf])[:, None]
            splits.append(starts[1:, 0])
            tables.append(np.packbits((low <= starts) & (starts < high), axis=1, bitorder="little"))
        # All inputs are handled in one step, so each has as many thresholds as the one with most.
        most = max(map(len, splits))
        self._thresholds = np.array([np.pad(each, (0, most - len(each)), constant_values=np.nan) for each in splits])
        self._thresholds = np.ascontiguousarray(self._thresholds.T[..., None])
        self._boxes = np.ascontiguousarray(np.vstack(tables)).view(f"<u{bits // 8}")
        self._first_rows = np.cumsum([0, *map(len, tables[:-1])])[:, None]
        # The extra zero is for a word with no bit left, as in a tree that needs several words.
        self._values = np.pad(values.reshape(-1, bits), ((0, 0), (0, 1))).ravel()
        self._offsets = np.arange(len(values) // bits) * (bits + 1)
        self._ones = np.ones(len(self._offsets))
        self._bin_type = np.min_scalar_type(most)
        self._step = max(1, _CHUNK_BYTES // (inputs * self._boxes[0].nbytes))

    def predict(self, inputs: Floats) -> Floats:
        """`inputs` has a mix to a row."""
        if len(inputs) > self._step:
            return np.concatenate(
                [self.predict(inputs[at : at + self._step]) for at in range(0, len(inputs), self._step)]
            )
        columns = inputs.T.astype(np.float32, order="C")  # XGBoost compares in single precision
        if len(inputs) < _MANY_MIXES:
            reached = self._reached(columns, slice(None))
        else:  # most of a table's inputs are the same in every mix, as are those of the additions that it lacks
            varies = (columns != columns[:, :1]).any(axis=1)
            reached = self._reached(columns[varies], varies) & self._reached(columns[~varies, :1], ~varies)
        places = np.bitwise_count(reached - 1)  # the bits below the one that is left, whose count is its position
        total: Floats = self._values.take(self._offsets + places) @ self._ones + self._base
        return total

    def _reached(self, columns: NDArray[np.float32], which: Bools | slice) -> NDArray[Any]:
        """The boxes that these inputs' values lie in. Shape (mixes, words), from `columns` of shape (inputs, mixes)."""
        # Counting the thresholds passed beats a binary search's branches.
        passed = columns >= np.ascontiguousarray(self._thresholds[:, which])
        rows = np.add.reduce(passed.view(np.uint8), dtype=self._bin_type) + self._first_rows[which]
        reached: NDArray[Any] = np.bitwise_and.reduce(self._boxes.take(rows, axis=0))
        return reached


def _leaves(tree: Mapping[str, Any], inputs: int) -> Iterator[tuple[list[float], list[float], float]]:
    """Each leaf's box, lower ≤ x < upper, and its value."""
    pending = [(0, [-np.inf] * inputs, [np.inf] * inputs)]
    while pending:
        node, lower, upper = pending.pop()
        split, condition = tree["split_indices"][node], tree["split_conditions"][node]
        if tree["left_children"][node] < 0:
            yield lower, upper, condition
            continue
        below, above = upper.copy(), lower.copy()
        below[split], above[split] = min(upper[split], condition), max(lower[split], condition)
        pending += [(tree["left_children"][node], lower, below), (tree["right_children"][node], above, upper)]
