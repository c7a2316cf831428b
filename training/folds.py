"""Cross-validation folds."""

import numpy as np

from mixstrength.concrete.arrays import Ints

Fold = tuple[Ints, Ints]  # the rows to train on, and the rows held out


def grouped_folds(groups: Ints, count: int, seed: int) -> list[Fold]:
    """Folds that hold each group out whole, with about as many groups in each. Fewer, if groups are few."""
    labels, members = np.unique(groups, return_inverse=True)
    count = min(count, len(labels))
    fold_of_row = (np.random.default_rng(seed).permutation(len(labels)) % count)[members]
    return [(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in range(count)]


def random_folds(rows: int, count: int, seed: int) -> list[Fold]:
    """Folds as the papers make them, which put the same study on both sides."""
    return grouped_folds(np.arange(rows), count, seed)
