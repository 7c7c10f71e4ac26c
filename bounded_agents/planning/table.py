"""A `World`'s rules as arrays, filled in as far as plans reach and checked on the way."""

import contextlib
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._checks import SUM_TOLERANCE, Floats, Ints, distribution, finite
from ..worlds import World
from . import limits
from .arrays import spread

#: The menu with no actions on it.
OVER = 0
#: The world is asked about this many states between looks at the limit.
BATCH = 100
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


def _answers(rule: Callable[..., Any], name: str, *arguments: list[Any]) -> list[dict[Any, float]]:
    """What a world's function says to each pair of arguments, as checked distributions."""
    answers = list(map(rule, *arguments))
    with contextlib.suppress(TypeError, ValueError):
        chances = list(map(dict.values, answers))
        totals = list(map(sum, chances))
        # The sum of the totals catches NaN, which min and max can miss.
        summed = 1 - SUM_TOLERANCE <= min(totals) <= max(totals) <= 1 + SUM_TOLERANCE
        if summed and sum(totals) > 0 and min(chain.from_iterable(chances)) > 0:
            return answers
    return [
        distribution(f"{name}{pair!r}", answer)
        for answer, pair in zip(answers, zip(*arguments, strict=True), strict=True)
    ]


def _rewards(utility: Callable[..., Any], *arguments: list[Any]) -> list[float]:
    """What `utility` says to each triple of arguments, checked."""
    rewards = list(map(utility, *arguments))
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(math.fsum(rewards)):
            return rewards
    return [
        finite(f"utility{triple!r}", reward)
        for reward, triple in zip(rewards, zip(*arguments, strict=True), strict=True)
    ]


def _each(values: Iterable[Any], times: Ints) -> list[Any]:
    repeated: list[Any] = np.fromiter(values, object, len(times)).repeat(times).tolist()
    return repeated


class _Found(NamedTuple):
    """The answers of a world's functions, before they become arrays."""

    #: For each (state, action): the number of next states.
    sizes: list[int]
    #: For each next state: its number, chance and reward, and how many observations it has.
    after: list[int]
    chance: list[float]
    reward: list[float]
    views: list[int]
    #: For each observation: its number and its chance.
    sight: list[int]
    clarity: list[float]


class _Numbering(dict[Any, int]):
    """A dict that asks `add` for the number of a key that it has not met."""

    add: Callable[[Any], int]

    def __missing__(self, key: Hashable) -> int:
        self[key] = number = self.add(key)
        return number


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
        self._ids = _Numbering()
        self._ids.add = self._add
        self._menu_ids: dict[Hashable, int] = {frozenset(): OVER}
        self._menu_of: list[int] = []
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
        ids = [self._ids[state] for state in states]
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
        asked: list[int] = []
        found, old = _Found([], [], [], [], [], [], []), len(self.states)
        for _ in range(steps):
            newest = len(self.states)
            for start in range(0, len(frontier), BATCH):
                self._ask_batch(frontier[start : start + BATCH], found)
                outcomes = max(len(found.after), len(found.sight))
                if outcomes + len(self.states) - old > limits.OUTCOMES:
                    raise Overflow(f"it reaches over {limits.OUTCOMES:,} states and outcomes")
            asked += frontier
            frontier = list(range(newest, len(self.states)))
            if not frontier:
                break

        self._refresh()
        moves = np.array([len(menu) for menu in self.menus])[self.menu[asked]]
        mover, slot = (x.repeat(found.sizes) for x in spread(np.zeros_like(moves), moves))
        sight = after = np.fromiter(found.after, np.int64)
        chance, reward = np.fromiter(found.chance, float), np.fromiter(found.reward, float)
        if self.world.observation is not None:
            mover, slot, after = (x.repeat(found.views) for x in (mover, slot, after))
            chance, reward = chance.repeat(found.views), reward.repeat(found.views)
            sight, chance = (
                np.fromiter(found.sight, np.int64),
                chance * np.fromiter(found.clarity, float),
            )
        self.lowest, self.highest = (
            reward.min(initial=self.lowest),
            reward.max(initial=self.highest),
        )
        self._count[asked] = count = np.bincount(mover, minlength=len(asked))
        self._first[asked] = len(self.next) + count.cumsum() - count
        self._links.extend([slot, after, sight])
        self._numbers.extend([chance, reward])

    def _ask_batch(self, batch: list[int], found: _Found) -> None:
        """Call the world's functions. `map` does the looping, which a large world feels."""
        world, menus = self.world, [self.menus[self._menu_of[i]] for i in batch]
        states = _each(map(self.states.__getitem__, batch), np.fromiter(map(len, menus), np.int64))
        actions = list(chain.from_iterable(menus))
        moves = _answers(world.transition, "transition", states, actions)
        sizes, afters = list(map(len, moves)), list(chain.from_iterable(moves))
        times = np.fromiter(sizes, np.int64)
        states, actions = _each(states, times), _each(actions, times)
        found.sizes.extend(sizes)
        found.after.extend(map(self._ids.__getitem__, afters))
        found.chance.extend(chain.from_iterable(map(dict.values, moves)))
        found.reward.extend(_rewards(world.utility, states, actions, afters))
        if world.observation is not None:
            views, ids = (
                _answers(world.observation, "observation", afters, actions),
                self.observation_ids,
            )
            found.views.extend(map(len, views))
            found.sight.extend(
                [ids.setdefault(sight, len(ids)) for view in views for sight in view]
            )
            found.clarity.extend(chain.from_iterable(map(dict.values, views)))

    def closed(self, menus: Ints, width: int) -> Floats | None:
        """-inf in the slots that each menu lacks, as (slots, menus); None if there are none."""
        lacking = np.arange(width)[:, None] >= np.array([len(menu) for menu in self.menus])[menus]
        return np.where(lacking, -np.inf, 0.0) if lacking.any() else None
