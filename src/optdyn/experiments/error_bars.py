"""Estimates drawn with their confidence intervals."""

from typing import Any

from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from pandas import DataFrame

_LOOK: dict[str, Any] = {"marker": "o", "linestyle": "none", "elinewidth": 0.9, "capsize": 1.5}


def draw_intervals(axes: Axes, x: ArrayLike, rows: DataFrame, **look: Any) -> None:
    """Draw a table's estimates against x, with bars from its column low to its column high."""
    reach = [rows["estimate"] - rows["low"], rows["high"] - rows["estimate"]]
    axes.errorbar(x, rows["estimate"], reach, **(_LOOK | look))
