"""A gridworld, and the routes taken through it."""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from ..simulation import Runs
from ..worlds import GridWorld, World
from .style import COLOURS, INK, panel

WALL, STREET, GOAL, HAZARD, TERRAIN = "#c5ccd6", "#ffffff", "#fbe9b7", "#f3c4c0", "#eadfd6"


def grid(
    world: World,
    runs: Runs | None = None,
    *,
    truth: Any = None,
    colour: str = COLOURS["optimal"],
    dashed: bool = False,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the map and, with `runs`, the routes: the more episodes, the thicker the line.

    A goal shows its quality: the real one if `truth` is given, else "?" where the agent is
    unsure. A dot marks where episodes end. Use `dashed` for a route that is only imagined.
    """
    if not isinstance(world, GridWorld):
        raise TypeError(f"Only a world made by gridworld has a map to draw, not {world!r}.")
    height, width = len(world.rows), len(world.rows[0])
    starts: Any = world.prior if truth is None else [world.start_state(truth)]
    with panel(ax) as ax:
        box = ax.get_window_extent()
        cell = min(box.width / width, box.height / height) * 72 / ax.figure.dpi
        size, squares, fills = min(10.0, cell * 0.4), [], []
        for r, row in enumerate(world.rows):
            for c, key in enumerate(row):
                fill, text = WALL if key == "#" else STREET, ""
                if key in world.goals:
                    seen = {spot.qualities[world.goals.index(key)] for spot in starts}
                    fill = HAZARD if max(seen) < 0 else GOAL
                    text = (
                        f"{key}\n{seen.pop():g}".replace("-", "−")
                        if len(seen) == 1
                        else f"{key}\n?"
                    )
                elif key in world.terrain:
                    fill = TERRAIN
                    cost = f"{world.terrain[key]:g}".replace("-", "−")
                    ax.text(
                        c,
                        r,
                        cost,
                        size=size * 0.75,
                        ha="center",
                        va="center",
                        zorder=5,
                        bbox={"fc": fill, "lw": 0, "pad": 1.5},
                    )
                elif key == "@":
                    ax.plot(c, r, "o", ms=cell * 0.42, mfc="white", mec=INK, mew=1.3, zorder=4)
                if text:
                    ax.text(
                        c,
                        r,
                        text,
                        size=size,
                        weight="bold",
                        ha="center",
                        va="center",
                        linespacing=0.95,
                        zorder=5,
                    )
                squares.append(np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2 + (c, r))
                fills.append(fill)
        ax.add_collection(PolyCollection(squares, facecolors=fills, edgecolors="#dde1e7", lw=0.6))
        if runs is not None:
            _routes(ax, world, runs, colour, dashed, cell)
        ax.set(xlim=(-0.52, width - 0.48), ylim=(height - 0.48, -0.52), aspect="equal")
        ax.set_title(title, loc="center")
        ax.set_axis_off()
    return ax


def _routes(ax: Axes, world: GridWorld, runs: Runs, colour: str, dashed: bool, cell: float) -> None:
    steps: Counter[tuple[Any, Any]] = Counter()
    ends: Counter[Any] = Counter()
    for states in runs.states:
        points = [spot.cell[::-1] for spot in states]
        if len(points) > 1 and world.symbol(states[-1]) in world.goals:
            # Stop at the door, clear of the goal's name.
            points[-1] = tuple(0.42 * a + 0.58 * b for b, a in zip(*points[-2:], strict=True))
        steps.update(dict.fromkeys(pairwise(points), 1))
        ends[points[-1]] += 1
    shares = np.array([*steps.values()]) / len(runs.states)
    if steps:
        lines = LineCollection(
            list(steps), linewidths=cell * (0.015 + 0.15 * shares), colors=colour, zorder=3
        )
        lines.set(capstyle="round", alpha=0.3 + 0.7 * shares**0.5)
        if dashed:
            lines.set_linestyle((0, (0.1, 1.7)))
        ax.add_collection(lines)
    sizes = (cell * 0.36) ** 2 * np.array([*ends.values()]) / len(runs.states)
    ax.scatter([x for x, _ in ends], [y for _, y in ends], s=sizes, color=colour, lw=0, zorder=4.5)
