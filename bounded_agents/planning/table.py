"""A `World`'s rules as arrays, filled in as far as plans reach and checked on the way."""

import contextlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._checks import SUM_TOLERANCE, Floats, Ints, distribution, finite
from ..worlds import World
from . import limits
from .arrays import spread

#: The menu with no actions on it.
OVER = 0
_TABLES: "WeakKeyDictionary[World, Table]" = WeakKeyDictionary()


class Overflow(Exception):
    """A plan has passed a limit; the text says which."""


class _Columns:
    """A few rows of numbers that grow to the right in amortised constant time."""

    def __init__(self, rows: int, dtype: type) -> None:
        self._buffer: NDArray[Any] = np.empty((rows, 0), dtype)
        self.data = self._buffer

    def extend(self, columns: ArrayLike) -> None:
        new = np.asarray(columns)
        used, needed = self.data.shape[1], self.data.shape[1] + new.shape[1]
        if needed > self._buffer.shape[1]:
            self._buffer = np.empty((len(new), needed + used), self._buffer.dtype)
            self._buffer[:, :used] = self.data
        self._buffer[:, used:needed] = new
        self.data = self._buffer[:, :needed]


def _checked(chances: Any, rule: str, first: Hashable, second: Hashable) -> Mapping[Any, float]:
    """The answer of a world's function, as a distribution. The usual answer passes quickly."""
    try:
        values = chances.values()
        if -SUM_TOLERANCE <= sum(values) - 1 <= SUM_TOLERANCE and min(values) > 0:
            return chances  # type: ignore[no-any-return]
    except (AttributeError, TypeError):
        pass
    return distribution(f"{rule}({first!r}, {second!r})", chances)


class Table:
    """Numbers for a world's states, menus and observations, and each state's outcomes.

    A menu is a set of open actions, and a slot is a place on it. An outcome is one (slot,
    next state, observation) with its chance and reward.
    """

    @classmethod
    def of(cls, world: World) -> "Table":
        """The table of `world`, which lives as long as the world does."""
        if world not in _TABLES:
            _TABLES[world] = cls(replace(world))
        return _TABLES[world]

    def __init__(self, world: World) -> None:
        self.world = world
        self.states: list[Any] = []
        self.menus: list[tuple[Any, ...]] = [()]
        self.observation_ids: dict[Any, int] = {}
        #: Graphs of beliefs that were built on this table, oldest first.
        self.graphs: dict[Hashable, Any] = {}
        self.width = 1
        self.lowest = self.highest = 0.0
        self._ids: dict[Any, int] = {}
        self._menu_ids: dict[Hashable, int] = {frozenset(): OVER}
        self._menu_of: list[int] = []
        self._sights: dict[tuple[int, Any], list[tuple[int, float]]] = {}
        self._by_state = _Columns(3, np.int64)
        self._links = _Columns(3, np.int64)
        self._numbers = _Columns(2, float)
        if world.observation is None:
            self.observation_ids = self._ids
        self._refresh()

    def _refresh(self) -> None:
        fresh = self._menu_of[self._by_state.data.shape[1] :]
        self._by_state.extend([fresh, [-1] * len(fresh), [0] * len(fresh)])
        self.menu, self._first, self._count = self._by_state.data
        self.slot, self.next, self.sight = self._links.data
        self.chance, self.reward = self._numbers.data

    def number(self, states: list[Any]) -> Ints:
        """The number of each state."""
        ids = [self._ids[state] if state in self._ids else self._add(state) for state in states]
        self._refresh()
        return np.array(ids, np.int64)

    def _add(self, state: Hashable) -> int:
        actions = self.world.open_actions(state)
        menu = self._menu_ids.get(actions)
        if menu is None:
            if len(set(actions)) < len(actions):
                raise ValueError(f"State {state!r} lists an action twice: {actions!r}.")
            menu = self._menu_ids.setdefault(frozenset(actions), len(self.menus))
            self._menu_ids[actions] = menu
            if menu == len(self.menus):
                self.menus.append(actions)
                self.width = max(self.width, len(actions))
        self._ids[state] = len(self.states)
        self.states.append(state)
        self._menu_of.append(menu)
        return len(self.states) - 1

    def outcomes(self, states: Ints) -> tuple[Ints, Ints]:
        """All outcomes of `states`, in order of slot: whose each one is, and its number."""
        return spread(self._first[states], self._count[states])

    def fill(self, states: Ints, steps: int = 1) -> int:
        """Ask the world about `states`, and about new ones within `steps`; count their outcomes."""
        missing = self._first[states] < 0
        if missing.any():
            try:
                self._ask(np.unique(states[missing]).tolist(), steps)
            finally:
                self._refresh()
        return int(self._count[states].sum())

    def _ask(self, frontier: list[int], steps: int) -> None:
        transition, utility = self.world.transition, self.world.utility
        states, known, seen = self.states, self._ids.get, self.world.observation is not None
        asked: list[int] = []
        move_ends: list[int] = []
        nexts: list[int] = []
        sights: list[int] = []
        chances: list[float] = []
        rewards: list[Any] = []
        for _ in range(steps):
            newest = len(states)
            for i in frontier:
                state = states[i]
                for action in self.menus[self._menu_of[i]]:
                    moves = _checked(transition(state, action), "transition", state, action)
                    for after, chance in moves.items():
                        j = known(after)
                        if j is None:
                            j = self._add(after)
                        reward = utility(state, action, after)
                        if seen:
                            for sight, clarity in self._observe(j, action):
                                nexts.append(j)
                                sights.append(sight)
                                chances.append(chance * clarity)
                                rewards.append(reward)
                        else:
                            nexts.append(j)
                            chances.append(chance)
                            rewards.append(reward)
                    move_ends.append(len(nexts))
                if len(nexts) > limits.OUTCOMES:
                    raise Overflow(f"it reaches over {limits.OUTCOMES:,} outcomes of the world")
            asked += frontier
            frontier = list(range(newest, len(states)))
            if not frontier:
                break

        self._refresh()
        moves_of = np.array([len(menu) for menu in self.menus])[self.menu[asked]]
        mover, slot = spread(np.zeros_like(moves_of), moves_of)
        sizes = np.diff(np.array([0, *move_ends]))
        mover, slot, after = mover.repeat(sizes), slot.repeat(sizes), np.array(nexts, np.int64)

        def name(k: int) -> str:
            i = asked[mover[k]]
            action = self.menus[self.menu[i]][slot[k]]
            return f"utility({states[i]!r}, {action!r}, {states[after[k]]!r})"

        earned = _finite_rewards(rewards, name)
        self.lowest = earned.min(initial=self.lowest)
        self.highest = earned.max(initial=self.highest)
        self._count[asked] = count = np.bincount(mover, minlength=len(asked))
        self._first[asked] = len(self.next) + count.cumsum() - count
        self._links.extend([slot, after, np.array(sights, np.int64) if seen else after])
        self._numbers.extend([np.array(chances, float), earned])

    def _observe(self, j: int, action: Hashable) -> list[tuple[int, float]]:
        found = self._sights.get((j, action))
        if found is None:
            state, ids = self.states[j], self.observation_ids
            chances = _checked(self.world.observe(state, action), "observation", state, action)
            found = [(ids.setdefault(sight, len(ids)), p) for sight, p in chances.items()]
            self._sights[j, action] = found
        return found

    def closed(self, menus: Ints, width: int) -> Floats | None:
        """-inf in the slots that each menu lacks, as (slots, menus); None if there are none."""
        lacking = np.arange(width)[:, None] >= np.array([len(menu) for menu in self.menus])[menus]
        return np.where(lacking, -np.inf, 0.0) if lacking.any() else None


def _finite_rewards(rewards: list[Any], name: Callable[[int], str]) -> Floats:
    with contextlib.suppress(ValueError):
        earned = np.array(rewards)
        if earned.ndim == 1 and earned.dtype.kind in "biuf" and np.isfinite(earned).all():
            return earned.astype(float)
    return np.array([finite(name(k), reward) for k, reward in enumerate(rewards)])
