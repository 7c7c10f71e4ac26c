"""A gridworld, with the routes taken through it or the values of its cells."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize

from ..planning import softmax
from ..runs import Runs
from ..worlds import GridWorld, World
from ..worlds.streets import MOVES, Cell, Spot
from .style import COLOURS, INK, panel

WALL, STREET, GOAL, HAZARD, TERRAIN = "#c5ccd6", "#ffffff", "#fbe9b7", "#f3c4c0", "#eadfd6"
VALUES = LinearSegmentedColormap.from_list("values", ["#ffffff", "#8fc3e4"])
CENTRED: dict[str, Any] = {"ha": "center", "va": "center", "zorder": 5}
#: Numbers smaller than this, in points, are left out.
LEGIBLE = 4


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
    """Draw a gridworld's map, and the routes taken through it.

    :param world: a `GridWorld`.
    :param runs: the routes. The more episodes, the thicker the line; a dot marks where they end.
    :param truth: each goal's real quality, to show. Without it, a hidden quality shows as "?".
    :param colour: the colour of the routes.
    :param dashed: whether to dash them, as for a route that is only imagined.
    :param title: a heading above the map.
    :param ax: the axes to draw on. None makes a new figure.
    :returns: the axes.

    >>> from bounded_agents import Agent, plots, simulate, worlds
    >>> ax = plots.grid(worlds.mountain(), simulate(Agent(), worlds.mountain()))
    """
    world = _mapped(world)
    with panel(ax) as ax:
        cell = _squares(ax, world, truth, title)
        size = min(10.0, cell * 0.4)
        for (r, c), key in _symbols(world):
            if key in world.terrain:
                box = {"fc": TERRAIN, "lw": 0, "pad": 1.5}
                ax.text(c, r, _number(world.terrain[key]), size=size * 0.75, bbox=box, **CENTRED)
            elif key == "@":
                ax.plot(c, r, "o", ms=cell * 0.42, mfc="white", mec=INK, mew=1.3, zorder=4)
        if runs is not None:
            _routes(ax, world, runs, colour, dashed, cell)
    return ax


def value_map(
    world: World,
    table: Mapping[Any, Mapping[Any, float]],
    *,
    digits: int = 2,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw an agent's `value_table` on the map: each cell's best value, and its best moves.

    Higher values are shaded darker. Moves that tie each get an arrow.

    :param world: a `GridWorld` that is an MDP.
    :param table: from ``agent.value_table(world)``.
    :param digits: the decimals in each value.
    :param title: a heading above the map.
    :param ax: the axes to draw on. None makes a new figure.
    :returns: the axes.

    >>> from bounded_agents import Agent, plots, worlds
    >>> ax = plots.value_map(worlds.mountain(), Agent().value_table(worlds.mountain()))
    """
    world = _mapped(world)
    if not isinstance(table, Mapping) or not all(isinstance(spot, Spot) for spot in table):
        raise TypeError(f"Expected agent.value_table(world), not {table!r:.200}.")
    best = {spot.cell: max(q.values()) for spot, q in table.items()}
    if len(best) < len(table):
        raise ValueError(
            "With step_back=False a cell has a value for each way into it, and the map has room "
            "for only one. Draw a world with step_back=True."
        )
    arrows = [
        (*spot.cell[::-1], *MOVES[move][::-1])
        for spot, q in table.items()
        for move, is_best in zip(q, softmax.ties(np.array([*q.values()])), strict=True)
        if is_best
    ]
    scale = Normalize(min(best.values()), max(best.values()))
    with panel(ax) as ax:
        cell = _squares(ax, world, None, title, {at: VALUES(scale(v)) for at, v in best.items()})
        x, y, right, down = np.transpose(arrows)
        # An arrow lies near the edge that it points to, and leaves the middle to the number.
        tips = np.column_stack([x + 0.46 * right, y + 0.46 * down])
        back, side = np.column_stack([right, down]) * 0.15, np.column_stack([down, right]) * 0.11
        heads = np.stack([tips, tips - back + side, tips - back - side], axis=1)
        ax.add_collection(PolyCollection(list(heads), facecolors=INK, lw=0, zorder=3))
        if (size := min(10.0, cell * 0.23)) >= LEGIBLE:
            for (r, c), value in best.items():
                ax.text(c, r, _number(value, f"z.{digits}f"), size=size, **CENTRED)
    return ax


def _mapped(world: World) -> GridWorld:
    if not isinstance(world, GridWorld):
        raise TypeError(f"Only a world made by gridworld has a map to draw, not {world!r}.")
    return world


def _symbols(world: GridWorld) -> list[tuple[Cell, str]]:
    return [((r, c), key) for r, row in enumerate(world.rows) for c, key in enumerate(row)]


def _number(value: float, form: str = "g") -> str:
    return format(value, form).replace("-", "−")


def _squares(
    ax: Axes, world: GridWorld, truth: Any, title: str, shades: Mapping[Cell, Any] | None = None
) -> float:
    """Draw the cells and name the goals. Return the side of a cell, in points."""
    height, width, box = len(world.rows), len(world.rows[0]), ax.get_window_extent()
    side: float = min(box.width / width, box.height / height) * 72 / ax.figure.dpi
    starts: Any = world.prior if truth is None else [world.start_state(truth)]
    squares, fills = [], []
    for (r, c), key in _symbols(world):
        fill = WALL if key == "#" else TERRAIN if key in world.terrain else STREET
        if key in world.goals:
            seen = {spot.qualities[world.goals.index(key)] for spot in starts}
            fill = HAZARD if max(seen) < 0 else GOAL
            text = f"{key}\n{_number(seen.pop()) if len(seen) == 1 else '?'}"
            size = min(10.0, side * 0.4)
            ax.text(c, r, text, size=size, weight="bold", linespacing=0.95, **CENTRED)
        squares.append(np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2 + (c, r))
        fills.append((shades or {}).get((r, c), fill))
    ax.add_collection(PolyCollection(squares, facecolors=fills, edgecolors="#dde1e7", lw=0.6))
    ax.set(xlim=(-0.52, width - 0.48), ylim=(height - 0.48, -0.52), aspect="equal")
    ax.set_title(title, loc="center")
    ax.set_axis_off()
    return side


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
        widths = 0.015 + 0.15 * shares
        lines = LineCollection(list(steps), linewidths=cell * widths, colors=colour, zorder=3)
        lines.set(capstyle="round", alpha=0.3 + 0.7 * shares**0.5)
        if dashed:
            # Each step starts its dots afresh, so a whole number of them must fit in a cell.
            periods = 1 / (widths * np.round(1 / (1.8 * widths)))
            lines.set_linestyle([(0, (0.01, period - 0.01)) for period in periods])
        ax.add_collection(lines)
    sizes = (cell * 0.36) ** 2 * np.array([*ends.values()]) / len(runs.states)
    ax.scatter([x for x, _ in ends], [y for _, y in ends], s=sizes, color=colour, lw=0, zorder=4.5)
