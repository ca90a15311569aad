"""The look that all figures share: one colour per method, lettered panels, legends off the data."""

from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.rcsetup import cycler

WIDTH = 7.2  # inches: the text width of a two-column page
INK = "#222222"
GREY = "#808080"  # for guides, thresholds and annotations

# Okabe and Ito's colour-blind-safe palette, for series that are not methods.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", INK)

# That palette, extended from Paul Tol's muted one. A variant keeps its method's colour.
COLORS = {
    "HT": "#0072B2",
    "GD": "#E69F00",
    "TN-GD": "#E69F00",
    "NAGD": "#CC79A7",
    "TN-NAGD": "#CC79A7",
    "Nesterov": "#332288",
    "Heavy ball": "#44AA99",
    "Adagrad": "#009E73",
    "Adam": "#D55E00",
    "Adam, constant step": "#882255",
    "SGD": "#999933",
    "ODE": INK,
    "Autonomous ODE": "#56B4E9",
    "Gradient flow": "#117733",
    "Published": "#AA4499",
    "Last value": GREY,
    "RLS": "#56B4E9",
}
DASHES = {
    "TN-GD": "--",
    "TN-NAGD": "-.",
    "Adam, constant step": "--",
    "Autonomous ODE": "--",
    "Gradient flow": "-.",
    "Last value": ":",
}

_SETTINGS: dict[Any, Any] = {
    "axes.edgecolor": "#555555",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.hspace": 0.05,
    "figure.constrained_layout.wspace": 0.04,
    "figure.figsize": (WIDTH, 3.2),
    "font.size": 9,
    "grid.color": "#EBEBEB",
    "grid.linewidth": 0.6,
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 170,
    "text.color": INK,
    "xtick.color": "#555555",
    "xtick.labelsize": 8,
    "ytick.color": "#555555",
    "ytick.labelsize": 8,
}


def apply_style() -> None:
    """Discard the user's matplotlibrc and set the shared look."""
    mpl.rcdefaults()
    mpl.rcParams.update(_SETTINGS)


def line(method: str, **overrides: Any) -> dict[str, Any]:
    """A method's colour, dashes and label, as in `axes.plot(t, x, **line("HT", linewidth=2))`."""
    if method not in COLORS:
        raise ValueError(f"no colour for method {method!r}; choose from {', '.join(COLORS)}")
    look = {"color": COLORS[method], "linestyle": DASHES.get(method, "-"), "label": method}
    return look | overrides


def panels(
    rows: int = 1,
    columns: int = 1,
    *,
    titles: Iterable[str] | None = None,
    height: float | None = None,
    **subplots: Any,
) -> tuple[Figure, list[Axes]]:
    """A page-wide figure and its axes, row by row, lettered A, B, ... if there are several.

    `height` is the whole figure's, in inches. Other keywords go to `Figure.subplots`.
    """
    figure = Figure(figsize=(WIDTH, height or 2.5 * rows + 0.4), layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, **subplots).flat)
    for place, (axes, title) in enumerate(zip(grid, titles or [""] * len(grid), strict=True)):
        title_panel(axes, ascii_uppercase[place] if len(grid) > 1 else "", title)
    return figure, grid


def title_panel(axes: Axes, letter: str, title: str = "") -> None:
    """Head a panel with its bold letter and its title."""
    axes.set_title(rf"$\mathbf{{{letter}}}$   {title}" if letter else title)


def legend_outside(figure: Figure, columns: int | None = None, **legend: Any) -> Legend:
    """One legend under the panels, with each label once. It replaces the panels' own legends.

    Other keywords, such as `handles` or `title`, go to `Figure.legend`.
    """
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
        if own := axes.get_legend():
            own.remove()
    if "handles" not in legend:
        legend = {"handles": list(entries.values()), "labels": list(entries)} | legend
    legend.setdefault("loc", "outside lower center")
    return figure.legend(ncols=columns or min(len(legend["handles"]), 5), **legend)
