"""Promised against actual fall, a jumping minimiser, and controls that break a condition."""

from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from optdyn.experiments.ht_lyapunov.params import Params
from optdyn.experiments.style import GREY, INK, PALETTE, panels
from optdyn.experiments.verdicts import Tables

FLOOR = 1e-12  # below this, what is left is rounding
DASHES = {"none": "-", "mild": "--", "gross": "-"}
TITLES = [
    "Random admissible problems",
    "A minimiser that jumps",
    "Breaking Proposition 1's conditions",
    "Breaking Theorem 2's condition",
]


def draw(tables: Tables, params: Params) -> Figure:
    figure, axes = panels(2, 2, titles=TITLES, height=6.2)
    falls, jumps, proposition, theorem = axes

    for color, (name, rows) in zip(PALETTE, tables["problems"].groupby("theorem"), strict=False):
        dots = {"s": 3, "alpha": 0.45, "linewidths": 0, "rasterized": True}
        falls.scatter(rows.promised, rows.fallen, color=color, label=name, **dots)
    falls.axline((0, 0), slope=1, color=GREY, linewidth=0.9)
    falls.fill([0, 1, 1], [0, 0, 1], color=GREY, alpha=0.12, linewidth=0)
    falls.text(0.7, 0.25, "ruled out by\nthe theorems", ha="center", color=GREY)
    falls.set(xlabel="promised fall / $W_0$", ylabel="actual fall / $W_0$", xlim=(0, 1))

    for color, (kind, rows) in zip(PALETTE[2:], tables["jump_paths"].groupby("cost"), strict=False):
        _band(jumps, rows, color=color, label=kind)
    for jump in range(1, params.jumps + 1):
        jumps.axvline(jump * params.dwell, color=GREY, linestyle=":", linewidth=0.9)
    jumps.set(yscale="log", xlabel="step $t$", ylabel="$W_t / W_0$")

    controls = tables["control_paths"]
    _controls(proposition, controls[controls.theorem == "Proposition 1"], "V")
    _controls(theorem, controls[controls.theorem == "Theorem 2"], "W")
    for panel in axes:
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.2)}
        panel.legend(ncols=3, markerscale=3, columnspacing=1, handlelength=1.6, **place)
    return figure


def _band(axes: Axes, rows: DataFrame, color: str, **look: str) -> None:
    low, median, high = (rows[name].clip(lower=FLOOR) for name in ("low", "median", "high"))
    axes.fill_between(rows.step, low, high, color=color, alpha=0.18, linewidth=0)
    axes.plot(rows.step, median, color=color, **look)


def _controls(axes: Axes, paths: DataFrame, function: str) -> None:
    colors = cycle([PALETTE[0], PALETTE[1], PALETTE[5], PALETTE[3]])
    for (violation, setting), rows in paths.groupby(["violation", "setting"], sort=False):
        color = INK if violation == "none" else next(colors)
        _band(axes, rows, color, label=setting, linestyle=DASHES[violation])
    axes.set(yscale="log", xlabel="step $t$", ylabel=f"${function}_t / {function}_0$")
