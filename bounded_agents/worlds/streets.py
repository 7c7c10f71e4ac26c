"""How a walker moves over a map, what it earns and what it sees."""

from typing import Any, NamedTuple

Cell = tuple[int, int]
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
#: For each open move: where it may end, the cell that is then behind, and the chance.
Exits = dict[str, list[tuple[Cell, Cell | None, float]]]


class Spot(NamedTuple):
    """The state of a gridworld."""

    #: (row, column), counted from the top left.
    cell: Cell
    #: The cell just left, in a world that forbids stepping back.
    behind: Cell | None
    #: What each goal is really worth, in the order of `GridWorld.goals`.
    qualities: tuple[float, ...]


def _around(cell: Cell) -> dict[str, Cell]:
    return {move: (cell[0] + down, cell[1] + right) for move, (down, right) in MOVES.items()}


class Streets:
    """The four functions of a gridworld. `cells` holds the character on each that is no wall."""

    def __init__(
        self,
        cells: dict[Cell, str],
        goals: tuple[str, ...],
        earns: dict[str, float],
        slip: float,
        step_back: bool,
        bump: bool,
    ) -> None:
        self.cells, self.goals, self.earns = cells, goals, earns
        self.slip, self.step_back, self.bump = slip, step_back, bump
        self._goal_at = {cell: goals.index(key) for cell, key in cells.items() if key in goals}
        self._exits: dict[tuple[Cell, Cell | None], Exits] = {}
        self._views: dict[Cell, list[int]] = {}
        for cell, goal in sorted(self._goal_at.items(), key=lambda item: item[1]):
            for near in _around(cell).values():
                if goal not in self._views.setdefault(near, []):
                    self._views[near].append(goal)

    def in_view(self, cell: Cell) -> list[int]:
        """The numbers of the goals next door."""
        return self._views.get(cell, [])

    def actions(self, spot: Spot) -> Exits:
        cell, behind, _ = spot
        if (found := self._exits.get((cell, behind))) is None:
            found = self._exits[cell, behind] = self._find_exits(cell, behind)
        return found

    def _find_exits(self, cell: Cell, behind: Cell | None) -> Exits:
        ends = {move: to if to in self.cells else cell for move, to in _around(cell).items()}
        found: Exits = {}
        for move, ahead in ends.items():
            if cell not in self._goal_at and ahead != behind and (self.bump or ahead != cell):
                sides = ("left", "right") if move in ("up", "down") else ("up", "down")
                chances = {ahead: 1 - self.slip}
                for side in sides if self.slip else ():
                    chances[ends[side]] = chances.get(ends[side], 0) + self.slip / 2
                found[move] = [
                    (end, None if self.step_back else behind if end == cell else cell, chance)
                    for end, chance in chances.items()
                ]
        return found

    def transition(self, spot: Spot, move: str) -> dict[Spot, float]:
        return {Spot(end, back, spot[2]): p for end, back, p in self.actions(spot)[move]}

    def utility(self, spot: Spot, move: str, entered: Spot) -> float:
        cell, _, qualities = entered
        goal = self._goal_at.get(cell)
        return self.earns[self.cells[cell]] if goal is None else qualities[goal]

    def observation(self, spot: Spot, move: str) -> dict[Any, float]:
        cell, _, qualities = spot
        seen: tuple[Any, ...] = (cell,)
        for i in self._views.get(cell, ()):
            seen += ((self.goals[i], qualities[i]),)
        return {seen: 1.0}
