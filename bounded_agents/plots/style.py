"""The house style: one look, and one colour for each kind of agent."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes

from ..agents import Agent, GittinsAgent
from ..discounting import exponential, hyperbolic

INK, FAINT = "#26303b", "#e6e9ed"

#: A colour for each kind of player, from the colour-blind-safe sets of Okabe and Ito and of Tol.
COLOURS = {
    "optimal": "#0072b2",
    "softmax": "#56b4e9",
    "reward-myopic": "#d55e00",
    "update-myopic": "#009e73",
    "both": "#882255",
    "naive": "#e69f00",
    "sophisticated": "#332288",
    "gittins": "#cc79a7",
    "baseline": "#6b7480",
}
#: Colours for whatever is not an agent: arms, actions, states.
SERIES = ["#4b5d78", "#c9a227", "#aa4499", "#44aa99", "#cc6677", "#88ccee", "#117733", "#999999"]

#: The size of one panel in inches. Its text stays legible at the width of a phone.
PANEL = (3.7, 3.0)

STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9.5,
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a929c",
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.labelcolor": INK,
    "text.color": INK,
    "xtick.color": "#8a929c",
    "ytick.color": "#8a929c",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "grid.color": FAINT,
    "lines.linewidth": 1.8,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.handlelength": 1.4,
    "image.cmap": "viridis",
}


@contextmanager
def panel(ax: Axes | None) -> Iterator[Axes]:
    """Draw in the house style on `ax`, or on a new pyplot figure."""
    if ax is None:
        import matplotlib.pyplot as plt

        # The backend is chosen on first use, and would be forgotten with the style.
        figure = plt.figure(figsize=(PANEL[0] * 1.3, PANEL[1]), dpi=130, layout="constrained")
    with mpl.rc_context(STYLE):
        yield figure.subplots() if ax is None else ax


def colour(player: object) -> str:
    """The book's colour for an agent. Any other player is a grey baseline."""
    if not isinstance(player, Agent):
        return COLOURS["gittins" if isinstance(player, GittinsAgent) else "baseline"]
    short, deaf = player.reward_bound < math.inf, player.update_bound < math.inf
    if short or deaf:
        return COLOURS["both" if short and deaf else "reward-myopic" if short else "update-myopic"]
    if player.discount is not None:
        return COLOURS["sophisticated" if player.sophisticated else "naive"]
    return COLOURS[{0: "baseline", math.inf: "optimal"}.get(player.alpha, "softmax")]


def label(player: object) -> str:
    """A short name for a legend, in the book's notation."""
    if isinstance(player, GittinsAgent):
        return f"Gittins, γ = {player.gamma:g}"
    if not isinstance(player, Agent):
        return str(getattr(player, "__name__", player)).replace("_", " ")
    if player.alpha == 0:
        return "random"
    settings = {"$C_g$": player.reward_bound, "$C_m$": player.update_bound, "α": player.alpha}
    parts = [f"{name} = {value:g}" for name, value in settings.items() if value < math.inf]
    if player.discount is not None:
        parts.append("sophisticated" if player.sophisticated else "naive")
    if isinstance(player.discount, exponential):
        parts.append(f"γ = {player.discount.gamma:g}")
    if isinstance(player.discount, hyperbolic):
        parts.append(f"k = {player.discount.k:g}")
    return ", ".join(parts) or "optimal"
