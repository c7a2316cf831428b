"""XGBoost through its native interface, with the RHA paper's fixed parameters (section 4)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import xgboost

from .examples import Examples

Parameters = Mapping[str, float | str]

PAPER_PARAMETERS: Parameters = {
    "objective": "reg:squarederror",
    "n_estimators": 100,
    "colsample_bytree": 0.8,
    "min_child_weight": 2,
    "reg_alpha": 0,
    "reg_lambda": 1,
}


@dataclass(frozen=True)
class Settings:
    """What tuning chooses."""

    subsample: float
    max_depth: int
    learning_rate: float
    rounds: int


class Trees:
    """Rows that are binned once, for any number of boosters."""

    def __init__(self, examples: Examples, seed: int, monotone: Sequence[int] | None, fixed: Parameters | None) -> None:
        # Seeding each round makes a booster independent of any other that grows in between.
        self._fixed = {**PAPER_PARAMETERS, "nthread": 1, "seed": seed, "seed_per_iteration": 1, **(fixed or {})}
        self.max_rounds = int(self._fixed.pop("n_estimators"))
        if self.max_rounds < 1:
            raise ValueError(f"n_estimators must be at least 1, not {self.max_rounds}")
        directions = examples.directions(monotone)
        if any(directions):
            self._fixed["monotone_constraints"] = f"({','.join(map(str, directions))})"
        self._matrix = xgboost.DMatrix(examples.x, label=examples.y, weight=examples.weight, nthread=1)

    def start(self, settings: Settings, *watched: xgboost.DMatrix) -> xgboost.Booster:
        """An empty booster. It remembers its predictions for `watched`, so asking again walks only the new trees."""
        tuned = {name: value for name, value in vars(settings).items() if name != "rounds"}
        return xgboost.Booster({**tuned, **self._fixed}, [self._matrix, *watched])

    def grow(self, booster: xgboost.Booster, rounds: range) -> None:
        for round_ in rounds:
            booster.update(self._matrix, round_)
