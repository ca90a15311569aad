"""The picture of a comparison."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from optdyn.streams.comparison import Comparison
from optdyn.streams.names import shown

# The report's colours; a test keeps the two alike, since this package sits below the report's.
COLORS = {
    "HT": "#0072B2",
    "GD": "#E69F00",
    "Adam": "#D55E00",
    "Adagrad": "#009E73",
    "Last value": "#808080",
    "RLS": "#56B4E9",
}
_OTHER_COLORS = ("#CC79A7", "#332288", "#882255", "#999933", "#44AA99")


def draw(comparison: Comparison) -> Figure:
    others = cycle(_OTHER_COLORS)
    colors = {name: COLORS.get(name) or next(others) for name in comparison.curves}
    measure = "Brier score" if comparison.model == "logistic" else "Mean absolute error"
    figure = Figure(figsize=(9, 6.4), layout="constrained")
    axes = figure.subplot_mosaic("AB;CC", width_ratios=[1.7, 1])
    figure.suptitle(f"{_literal(comparison.target)}: each row is predicted, then learned from")
    _draw_curves(axes["A"], comparison, colors)
    axes["A"].set(xlabel="Row", ylabel=f"{measure} so far")
    _draw_scores(axes["B"], comparison, colors)
    axes["B"].set_xlabel(f"{measure}, {comparison.rows_scored:,} rows")
    _draw_recent(axes["C"], comparison, colors)
    for panel in axes.values():
        panel.spines[["top", "right"]].set_visible(False)
    for panel in axes["A"], axes["C"]:
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        panel.xaxis.set_major_formatter("{x:,.0f}")
    return figure


def _literal(text: str) -> str:
    return shown(text).replace("$", r"\$")


def _draw_curves(axes: Axes, comparison: Comparison, colors: dict[str, str]) -> None:
    # A method that runs away, and the first few errors, would flatten all the rest.
    ceiling = 1e3 * comparison.curves[["Last value", "RLS"]].max(axis=None)
    curves = comparison.curves.where(comparison.curves <= ceiling)
    for name, curve in curves.items():
        axes.plot(curve, color=colors[name], linestyle=":" if name == "Last value" else "-")
    settled = curves.iloc[len(curves) // 20 :]
    low, high = settled.min(axis=None), settled.max(axis=None)
    if high > 30 * low > 0:
        axes.set(yscale="log", ylim=(low / 1.3, high * 1.3))
    elif high > low:
        axes.set_ylim(max(low - 0.1 * (high - low), 0), high + 0.1 * (high - low))


def _draw_scores(axes: Axes, comparison: Comparison, colors: dict[str, str]) -> None:
    """Bars, which also serve as the legend."""
    names, scores = comparison.scores.method, comparison.scores.iloc[:, 1]
    lengths = scores.fillna(0).clip(upper=5 * scores.median())
    bars = axes.barh(range(len(names)), lengths, 0.65, color=[colors[name] for name in names])
    axes.bar_label(bars, ["diverged" if np.isnan(s) else f"{s:#.4g}" for s in scores], padding=3)
    axes.set_yticks(range(len(names)), [_literal(name) for name in names])
    axes.set(xticks=[], xlim=(0, 1.35 * lengths.max() or 1), ylim=(len(names) - 0.4, -0.6))
    axes.spines["bottom"].set_visible(False)


def _draw_recent(axes: Axes, comparison: Comparison, colors: dict[str, str]) -> None:
    best = next(name for name in comparison.scores.method if name != "Last value")
    recent = comparison.recent[best]
    rows, targets = (recent.index.get_level_values(level) for level in ("row", "target"))
    (dots,) = axes.plot(rows, targets, "o", color="#222222", markersize=3, zorder=3)
    (line,) = axes.plot(rows, recent.to_numpy(), color=colors[best])
    labels = ["Target", f"Predicted by {_literal(best)}"]
    axes.legend(
        [dots, line], labels, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False
    )
    axes.set(xlabel=f"Row (the last {len(rows)})", ylabel=_literal(shown(comparison.target, 30)))
