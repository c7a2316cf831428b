"""The two figures of the RHA paper that are no ordinary chart."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.projections import PolarAxes

from mixstrength.concrete.arrays import Floats

from .charts import COLOURS

_CORRELATION_TICKS = np.array([-0.99, -0.9, -0.7, -0.4, 0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1])


def taylor(*, measured_deviation_mpa: float, models: Mapping[str, Mapping[str, float]]) -> Figure:
    """Radius is standard deviation and angle is correlation, so distance from the measured point is centred RMSE."""
    figure = Figure(figsize=(8, 5.6), layout="constrained")
    panel = cast(PolarAxes, figure.add_subplot(projection="polar"))
    widest = np.pi if any(model["Correlation"] < 0 for model in models.values()) else np.pi / 2
    reach = 1.2 * max(measured_deviation_mpa, *(model["Standard deviation"] for model in models.values()))

    angles, radii = np.meshgrid(np.linspace(0, widest, 200), np.linspace(0, reach, 200))
    distances = np.abs(radii * np.exp(1j * angles) - measured_deviation_mpa)
    panel.clabel(
        panel.contour(angles, radii, distances, colors="grey", linestyles="dashed", linewidths=0.7), fontsize=8
    )
    panel.plot(0, measured_deviation_mpa, "k*", markersize=13, clip_on=False, label="Measured")
    for (name, model), colour, marker in zip(models.items(), COLOURS, "osD^vP<>", strict=False):
        place = np.arccos(model["Correlation"]), model["Standard deviation"]
        panel.plot(*place, marker, color=colour, fillstyle="none", markersize=8, markeredgewidth=1.5, label=name)

    ticks = _CORRELATION_TICKS[np.arccos(_CORRELATION_TICKS) <= widest]
    panel.set_xticks(np.arccos(ticks), [f"{tick:g}" for tick in ticks])
    panel.set_xlim(0, widest)
    panel.set_ylim(0, reach)
    panel.grid(alpha=0.3)
    panel.set_title("Angle: correlation. Dashed arcs: centred RMSE, MPa.", fontsize=10)
    figure.supxlabel("Radius: standard deviation, MPa", fontsize=10)
    figure.legend(loc="outside right upper", frameon=False, fontsize=9)
    return figure


def matrix_plot(*, columns: Mapping[str, Floats], correlations: Sequence[Sequence[float]]) -> Figure:
    """Histograms on the diagonal, each pair's points below it and their correlation above."""
    figure = Figure(figsize=(10, 9.5), layout="constrained")
    axes = figure.subplots(len(columns), len(columns), squeeze=False)
    names = list(columns)
    for (row, column), correlation in np.ndenumerate(np.array(correlations)):
        panel = cast(Axes, axes[row, column])
        if row > column:
            panel.scatter(columns[names[column]], columns[names[row]], s=4, alpha=0.4, linewidths=0, color=COLOURS[0])
        elif row == column:
            panel.hist(columns[names[row]], bins=15, color=COLOURS[0])
            panel.set_yticks([])
        else:
            panel.set_facecolor(colormaps["RdBu"](0.5 + 0.35 * correlation))
            panel.text(0.5, 0.5, f"{correlation:.2f}".replace("-", "−"), ha="center", va="center", fontsize=13)
            panel.set(xticks=[], yticks=[])
        panel.set_xlabel(names[column].replace(", ", ",\n"), fontsize=9)
        panel.set_ylabel(names[row].replace(", ", ",\n"), fontsize=9)
        panel.tick_params(labelsize=8)
        panel.label_outer()
    return figure
