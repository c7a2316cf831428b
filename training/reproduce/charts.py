"""The reports' line, bar and scatter charts. Each takes plain numbers and knows neither paper."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mixstrength.concrete.arrays import Floats

Points = tuple[Sequence[float] | Floats, Sequence[float] | Floats]
Panels = Mapping[str, Mapping[str, Points]]
"""By panel title, then by series name."""

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#333333", "#56B4E9", "#999999")
_PANELS_PER_ROW = 3


def _panels(titles: Sequence[str], *, height: float = 3.8, share_y: bool = True) -> tuple[Figure, list[Axes]]:
    columns = min(len(titles), _PANELS_PER_ROW)
    rows = -(-len(titles) // columns)
    figure = Figure(figsize=(5.5 + 1.7 * columns, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, sharey=share_y, squeeze=False).flat)
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(title, fontsize=11)
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _finish(figure: Figure, x_label: str, y_label: str) -> Figure:
    figure.supxlabel(x_label, fontsize=10)
    figure.supylabel(y_label, fontsize=10)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if len(labels) > 1:
        figure.legend(handles, labels, loc="outside right upper", frameon=False, fontsize=9)
    return figure


def lines(*, panels: Panels, x_label: str, y_label: str, convergence: bool = False) -> Figure:
    """`convergence` draws steps on a logarithmic axis, since a long search gains nearly all at its start."""
    figure, axes = _panels(list(panels))
    for panel, series in zip(axes, panels.values(), strict=True):
        for name, (x, y) in series.items():
            marker = "." if len(x) <= 25 else ""
            panel.plot(x, y, label=name, marker=marker, drawstyle="steps-post" if convergence else "default")
        if convergence:
            panel.set_xscale("log")
            panel.xaxis.set_major_formatter("{x:,.0f}")
            panel.xaxis.set_minor_formatter("")
        else:
            panel.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        panel.grid(alpha=0.25)
    return _finish(figure, x_label, y_label)


def scatters(*, panels: Panels, x_label: str, y_label: str, slope: float) -> Figure:
    """Points on common axes, with a line of that slope through the origin as the ideal."""
    figure, axes = _panels(list(panels), height=3.4)
    for panel, series in zip(axes, panels.values(), strict=True):
        for name, (x, y) in series.items():
            panel.scatter(x, y, s=9, alpha=0.6, linewidths=0, label=name)
    span = np.array([min(panel.get_xlim()[0] for panel in axes), max(panel.get_xlim()[1] for panel in axes)])
    for panel in axes:
        panel.plot(span, slope * span, color="black", linewidth=0.8)
        panel.set_xlim(*span)
    return _finish(figure, x_label, y_label)


def bars(
    *,
    categories: Sequence[str],
    panels: Mapping[str, Mapping[str, Sequence[float]]],
    x_label: str,
    spreads: Mapping[str, Sequence[float]] | None = None,
    stacked: bool = False,
) -> Figure:
    """Horizontal bars, a row per category. `spreads` adds whiskers to the series that it names."""
    figure, axes = _panels(list(panels), height=1.6 + 0.42 * len(categories))
    rows = np.arange(len(categories))
    for panel, series in zip(axes, panels.values(), strict=True):
        left = np.zeros(len(categories))
        thickness = 0.8 if stacked else 0.8 / len(series)
        for number, (name, values) in enumerate(series.items()):
            offset = 0 if stacked else (number - (len(series) - 1) / 2) * thickness
            drawn = panel.barh(rows + offset, values, thickness, left=left, xerr=(spreads or {}).get(name), label=name)
            if stacked:
                left = left + values
            else:
                panel.bar_label(drawn, fmt="%.2f", padding=3, fontsize=8)
        if stacked:
            panel.bar_label(drawn, [f"{total:g}" for total in left], padding=3, fontsize=8)
        panel.use_sticky_edges = False
        panel.margins(x=0.16)
        panel.set_xlim(left=None if min(min(values) for values in series.values()) < 0 else 0)
        panel.set_yticks(rows, categories)
    axes[0].invert_yaxis()
    return _finish(figure, x_label, "")


def heatmap(
    *, values: Sequence[Sequence[float]], rows: Sequence[str], columns: Sequence[str], x_label: str, y_label: str
) -> Figure:
    figure, (panel,) = _panels([""], height=1.2 + 0.32 * len(rows))
    middle = np.min(values) + 0.6 * np.ptp(values)
    panel.imshow(values, cmap="Blues", aspect="auto")
    for (row, column), value in np.ndenumerate(np.array(values)):
        colour = "white" if value > middle else "black"
        panel.text(column, row, f"{value:.3f}", ha="center", va="center", fontsize=9, color=colour)
    panel.set_xticks(range(len(columns)), columns)
    panel.set_yticks(range(len(rows)), rows)
    return _finish(figure, x_label, y_label)
