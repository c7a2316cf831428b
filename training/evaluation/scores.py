"""Errors by row and by study, with bootstrap intervals over studies."""

from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints

_RESAMPLES = 2000


@dataclass(frozen=True)
class Scores:
    """Held-out predictions beside their results. A row may stand several times, once for each draw of plant tests."""

    group: Ints
    measured_mpa: Floats
    strengths_mpa: Floats  # median, lower and upper

    @classmethod
    def joined(cls, parts: list["Scores"]) -> "Scores":
        fields = zip(*((part.group, part.measured_mpa, part.strengths_mpa) for part in parts), strict=True)
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in fields))

    @property
    def group_count(self) -> int:
        return len(np.unique(self.group))

    def rmse_mpa(self, *, by_group: bool, resampled: bool = False) -> Floats:
        """Over all rows, or the mean of the groups' own. `resampled` gives one for each bootstrap draw of groups.

        The draws depend only on the number of groups, so two models' values pair up.
        """
        group = np.unique(self.group, return_inverse=True)[1]
        squares, rows = np.bincount(group, (self.strengths_mpa[0] - self.measured_mpa) ** 2), np.bincount(group)
        times = np.ones((1, len(rows)))
        if resampled:
            times = np.random.default_rng(0).multinomial(len(rows), times[0] / len(rows), _RESAMPLES).astype(float)
        rmse: Floats = (
            times @ np.sqrt(squares / rows) / len(rows) if by_group else np.sqrt(times @ squares / (times @ rows))
        )
        return rmse

    def tails(self, *, by_group: bool = False) -> tuple[float, float]:
        """The shares of results below and above their intervals."""
        _, group, rows = np.unique(self.group, return_inverse=True, return_counts=True)
        weights = 1 / rows[group] if by_group else None
        _, lower, upper = self.strengths_mpa
        below, above = (
            np.average(out, weights=weights) for out in (self.measured_mpa < lower, self.measured_mpa > upper)
        )
        return float(below), float(above)

    def coverage_text(self, *, by_group: bool = False) -> str:
        return f"{100 * (1 - sum(self.tails(by_group=by_group))):.1f}"
