"""The rows and columns of a dataset that match a paper's study, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import AGE, INPUTS
from mixstrength.errors import InvalidInputError
from mixstrength.strength.families import Family

from ..data import Dataset
from ..folds import Fold, grouped_folds

STRENGTH = "strength_mpa"
# Fewer leave under five test rows, or validation rows within the training rows, to take a correlation from.
_FEWEST_ROWS = 30
_TEST_SHARE = 0.2


@dataclass(frozen=True)
class Sample:
    dataset: Dataset
    selection: str
    """Which rows these are, in words."""
    inputs: tuple[str, ...]
    x: Floats
    y: Floats
    folds: list[Fold]
    """With whole studies held out, or whole mixes where there are no studies."""

    @property
    def family(self) -> Family:
        return self.dataset.family

    @property
    def columns(self) -> dict[str, Floats]:
        return {**dict(zip(self.inputs, self.x.T, strict=True)), STRENGTH: self.y}

    def label(self, name: str) -> str:
        labels = {spec.name: f"{spec.label}, {spec.unit}".removesuffix(", ") for spec in INPUTS}
        return "Strength, MPa" if name == STRENGTH else labels[name]


def select(dataset: Dataset, folds: int, seed: int) -> Sample:
    dataset, rules = dataset.as_in_paper(), [] if AGE in dataset.family.paper_inputs else ["at 28 days"]
    rules.append(f"of Portland cement with no addition but {dataset.family.addition.label}")
    if dataset.public:
        rules.append("from studies that test it, plain controls included")
    selection = "results " + ", ".join(rules)
    if len(dataset) < _FEWEST_ROWS:
        raise InvalidInputError.at("--data", f"need {_FEWEST_ROWS} {selection}, and the table has {len(dataset)}")
    inputs = tuple(name for name in dataset.family.paper_inputs if dataset.varies(name))
    if not inputs or np.ptp(dataset.strength_mpa) == 0 or len(np.unique(dataset.groups)) < 2:
        raise InvalidInputError.at("--data", f"the {selection} must differ in their mixes and in their strengths")
    x = np.ascontiguousarray(dataset.mixes.matrix(inputs))
    return Sample(dataset, selection, inputs, x, dataset.strength_mpa, grouped_folds(dataset.groups, folds, seed))


def random_split(rows: Ints, seed: tuple[int, int]) -> Fold:
    """The papers' split: four fifths of the rows to train on, and the rest to test."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    train, test = np.split(shuffled, [int((1 - _TEST_SHARE) * len(rows))])
    return np.sort(train), np.sort(test)
