"""Gridworlds drawn as text."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from .._checks import TooLarge, distribution, finite
from .world import World

Cell = tuple[int, int]
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
#: The most combinations of hidden qualities that a map may have.
MAX_HYPOTHESES = 100_000


class Spot(NamedTuple):
    """The state of a gridworld."""

    #: (row, column), counted from the top left.
    cell: Cell
    #: The cell just left, in a world that forbids stepping back.
    behind: Cell | None
    #: What each goal is really worth, in the order of `GridWorld.goals`.
    qualities: tuple[float, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GridWorld(World):
    """A `World` that remembers its map. Make one with `gridworld`."""

    rows: tuple[str, ...]
    goals: tuple[str, ...]
    terrain: Mapping[str, float]

    def __repr__(self) -> str:
        return "\n".join([f"<GridWorld, horizon {self.horizon}>", *self.rows])

    def start_state(self, truth: Any) -> Hashable:
        """The start state in which each goal has the quality that `truth` gives it."""
        if not isinstance(truth, Mapping):
            raise TypeError(f"truth must be a dict from goal to quality, not {truth!r}.")
        for name in truth:
            if name not in self.goals:
                raise ValueError(f"truth names {name!r}, but the goals are {list(self.goals)}.")
        qualities = []
        for i, name in enumerate(self.goals):
            believed = {spot.qualities[i] for spot in self.prior}
            if name not in truth and len(believed) > 1:
                raise ValueError(f"truth must give the quality of {name!r}.")
            qualities.append(finite(f"the quality of {name!r}", truth.get(name, min(believed))))
        if self.observation is None and tuple(qualities) != next(iter(self.prior)).qualities:
            raise ValueError(f"The prior knows every quality, and rules out the truth {truth}.")
        return Spot(next(iter(self.prior)).cell, None, tuple(qualities))

    def symbol(self, state: Spot) -> str:
        """The character of the map on which `state` stands."""
        return self.rows[state.cell[0]][state.cell[1]]


def gridworld(
    text: str,
    goals: Mapping[str, Any],
    *,
    horizon: int,
    street: float = -0.01,
    terrain: Mapping[str, float] | None = None,
    slip: float = 0.0,
    step_back: bool = True,
) -> GridWorld:
    """A world from a map: ``#`` is a wall, ``.`` a street and ``@`` the start.

    The moves are "up", "down", "left" and "right", and never into a wall. A move earns the
    cell that it enters.

    :param goals: the quality of each character that ends the episode. A quality is a number,
        or ``{quality: chance}`` if the agent sees it only from next door. Correlated goals
        share a key: ``"DE": {(0, 5): 0.5, (5, 0): 0.5}``.
    :param street: what entering a street earns.
    :param terrain: what entering any other character earns; the walk goes on.
    :param slip: the chance of sliding to one side or the other instead. A slide into a wall
        enters the same cell again.
    :param step_back: whether the agent may return to the cell that it has just left.

    >>> gridworld("A.@..B", {"A": 1, "B": {0: 0.5, 5: 0.5}}, horizon=8)
    <GridWorld, horizon 8>
    A.@..B
    """
    names, hypotheses = _hypotheses(goals)
    slip, street = finite("slip", slip, 0, 1), finite("street", street)
    ground = {key: finite(f"terrain {key!r}", value) for key, value in (terrain or {}).items()}
    symbols = [*".@#", *names, *ground]
    for key in symbols:
        if len(key) != 1 or symbols.count(key) > 1:
            raise ValueError(f"{key!r} must be one character with one meaning; '.@#' are taken.")
    rows, cells = _read_map(text, symbols)
    for name in names:
        if name not in cells.values():
            raise ValueError(f"Goal {name!r} is not on the map.")
    goal_at = {cell: names.index(key) for cell, key in cells.items() if key in names}
    start = next(cell for cell, key in cells.items() if key == "@")

    @cache
    def in_view(cell: Cell) -> list[int]:
        return sorted({goal_at[near] for near in _around(cell).values() if near in goal_at})

    for i in in_view(start):
        if len({qualities[i] for qualities in hypotheses}) > 1:
            raise ValueError(
                f"Hidden goal {names[i]!r} is in view from the start; put a street between them."
            )

    @cache
    def exits(cell: Cell, behind: Cell | None) -> dict[str, list[tuple[Cell, Any, float]]]:
        around, found = _around(cell), {}
        for move, ahead in around.items():
            if cell not in goal_at and ahead in cells and ahead != behind:
                sides = ("left", "right") if move in ("up", "down") else ("up", "down")
                ends = {ahead: 1 - slip}
                for side in sides if slip else ():
                    end = around[side] if around[side] in cells else cell
                    ends[end] = ends.get(end, 0) + slip / 2
                found[move] = [
                    (end, None if step_back else behind if end == cell else cell, chance)
                    for end, chance in ends.items()
                ]
        return found

    def transition(spot: Spot, move: str) -> dict[Spot, float]:
        cell, behind, qualities = spot
        return {Spot(end, back, qualities): p for end, back, p in exits(cell, behind)[move]}

    def utility(spot: Spot, move: str, entered: Spot) -> float:
        cell, _, qualities = entered
        return qualities[goal_at[cell]] if cell in goal_at else ground.get(cells[cell], street)

    def observation(spot: Spot, move: str) -> dict[Any, float]:
        seen: tuple[Any, ...] = (spot.cell,)
        for i in in_view(spot.cell):
            seen += ((names[i], spot.qualities[i]),)
        return {seen: 1.0}

    return GridWorld(
        prior={Spot(start, None, qualities): p for qualities, p in hypotheses.items()},
        actions=lambda spot: exits(spot.cell, spot.behind),
        transition=transition,
        utility=utility,
        observation=observation if any(isinstance(q, Mapping) for q in goals.values()) else None,
        horizon=horizon,
        rows=rows,
        goals=names,
        terrain=ground,
    )


def _around(cell: Cell) -> dict[str, Cell]:
    return {move: (cell[0] + down, cell[1] + right) for move, (down, right) in MOVES.items()}


def _read_map(text: str, symbols: list[str]) -> tuple[tuple[str, ...], dict[Cell, str]]:
    """The rows of a map, and the character on each cell that is no wall."""
    if not isinstance(text, str):
        raise TypeError(f"A map is one string with a line for each row, not {text!r}.")
    rows = tuple(line.strip() for line in text.strip().splitlines())
    for r, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(
                f"The map is ragged: row {r} ({row!r}) has {len(row)} cells and row 1 has "
                f"{len(rows[0])}. Fill the gap with '#'."
            )
        for key in row:
            if key not in symbols:
                raise ValueError(f"Row {r} of the map has {key!r}; add it to goals or terrain.")
    if text.count("@") != 1:
        raise ValueError(f"A map needs exactly one start '@', not {text.count('@')}.")
    cells = {(r, c): key for r, row in enumerate(rows) for c, key in enumerate(row) if key != "#"}
    return rows, cells


def _hypotheses(goals: Mapping[str, Any]) -> tuple[tuple[str, ...], dict[tuple[float, ...], float]]:
    """The goals' names, and the chance of each combination of their qualities."""
    factors = []
    for key, prior in goals.items():
        if not isinstance(prior, Mapping):
            prior = {finite(f"goal {key!r}, unless it is a dict of chances,", prior): 1}
        chances = distribution(f"goal {key!r}", prior)
        factor = []
        for quality, chance in chances.items():
            qualities = quality if isinstance(quality, tuple) else (quality,)
            if len(qualities) != len(key):
                raise ValueError(f"Goal {key!r} needs a quality for each letter, not {quality!r}.")
            for each in qualities:
                finite(f"the quality of {key!r}", each)
            factor.append((qualities, chance))
        factors.append(factor)
    if (count := math.prod(map(len, factors))) > MAX_HYPOTHESES:
        raise TooLarge(
            f"The goals have {count:,} combinations of qualities, and the limit is "
            f"{MAX_HYPOTHESES:,}. Hide fewer goals, or give each fewer qualities."
        )
    return tuple("".join(goals)), {
        sum((qualities for qualities, _ in choice), ()): math.prod(p for _, p in choice)
        for choice in product(*factors)
    }
