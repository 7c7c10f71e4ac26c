"""Bayes' rule on many beliefs at a time, in logs."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..._arrays import Floats, Ints, spread, starts_of
from ...worlds.table import OVER, Table

#: Stands for the belief after the episode is over, and for one that cannot come about.
ENDED, IMPOSSIBLE = -1, -2
#: Logs are rounded to this many steps in a unit, about 12 digits, to tell if beliefs are equal.
RESOLUTION = 2.0**40


class BeliefArray(NamedTuple):
    """Beliefs laid end to end: how many states each allows, the states, their log chances."""

    sizes: Ints
    states: Ints
    logs: Floats

    @classmethod
    def certain(cls, states: Ints) -> "BeliefArray":
        """For each state, the belief that is sure of it."""
        return cls(np.ones_like(states), states, np.zeros(len(states)))

    @property
    def starts(self) -> Ints:
        return starts_of(self.sizes)

    @property
    def owners(self) -> Ints:
        """The belief that each entry belongs to."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def take(self, which: Ints) -> "BeliefArray":
        if len(which) == 1:
            start = self.sizes[: which[0]].sum()
            only = slice(start, start + self.sizes[which[0]])
            return BeliefArray(self.sizes[which], self.states[only], self.logs[only])
        _, entries = spread(self.starts[which], self.sizes[which])
        return BeliefArray(self.sizes[which], self.states[entries], self.logs[entries])

    def keys(self) -> list[bytes]:
        """Equal for beliefs that agree to 12 digits, and less strict about negligible chances."""
        pairs = np.empty((len(self.states), 2), np.int64)
        pairs[:, 0], pairs[:, 1] = self.states, np.rint(np.log1p(-self.logs) * RESOLUTION)
        data, size = pairs.tobytes(), pairs.strides[0]
        return [data[a:b] for a, b in pairwise([0, *(size * self.sizes.cumsum()).tolist()])]


class Edges(NamedTuple):
    """From a node, by the action in a slot, on a signal, with a chance, to a node."""

    node: Ints
    slot: Ints
    signal: Ints
    chance: Floats
    to: Ints


def signal(sights: Ints, menus: Ints, blind: bool) -> Ints:
    """What the agent notices: the observation and any ending or, if `blind`, only the menu."""
    return menus if blind else 2 * sights + (menus == OVER)


def _runs(keys: Ints) -> Ints:
    """Where each run of equal keys starts."""
    starts = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return starts.nonzero()[0]


def update(
    table: Table, beliefs: BeliefArray, slots: Ints | None = None, blind: bool = False
) -> tuple[Edges, BeliefArray]:
    """Every (belief, action, signal) and the belief that follows, or one slot's for each belief."""
    node = beliefs.owners
    entry, outcome = table.outcomes(beliefs.states, None if slots is None else slots[node])
    after = table.next[outcome]
    seen = signal(table.sight[outcome], table.menu[after], blind)
    width, kinds, count = table.width, int(seen.max()) + 1, len(table.menu)
    key = (
        (node[entry].astype(np.int64) * width + table.slot[outcome]) * kinds + seen
    ) * count + after
    order = key.argsort(kind="stable")
    joint = (beliefs.logs[entry] + np.log(table.chance[outcome]))[order]
    key = key[order]
    starts = _runs(key)
    joint = np.logaddexp.reduceat(joint, starts)
    branch, states = np.divmod(key[starts], count)
    starts = _runs(branch)
    sizes = np.append(starts[1:], len(branch)) - starts
    total = np.logaddexp.reduceat(joint, starts)
    move, seen = np.divmod(branch[starts], kinds)
    node, slot = np.divmod(move, width)
    menus = table.menu[states]
    clash = menus != menus[starts].repeat(sizes)
    if clash.any():
        k = clash.argmax()
        raise menu_clash(table, states[k - 1], states[k], "after the same observation")
    to = np.where(menus[starts] == OVER, ENDED, 0)
    posteriors = BeliefArray(sizes, states, joint - total.repeat(sizes))
    return Edges(node, slot, seen, np.exp(total), to), posteriors


def merge(
    posteriors: BeliefArray, to: Ints, known: dict[bytes, int], unused: int
) -> tuple[Ints, BeliefArray]:
    """The node of each posterior that is not ENDED, and the new ones, which count from `unused`."""
    nodes, new = to.tolist(), list[int]()
    for k, key in enumerate(posteriors.keys()):
        if nodes[k] != ENDED:
            nodes[k] = known.setdefault(key, fresh := unused + len(new))
            if nodes[k] == fresh:
                new.append(k)
    return np.array(nodes, np.int64), posteriors.take(np.array(new, np.int64))


class Signposts:
    """Edges, sorted so that many episodes can follow them at once."""

    def __init__(self, edges: Edges, width: int) -> None:
        self._width, self._kinds = width, int(edges.signal.max(initial=0)) + 1
        key = (
            edges.node.astype(np.int64, copy=False) * width + edges.slot
        ) * self._kinds + edges.signal
        order = key.argsort(kind="stable")
        self._keys, self._to = key[order], edges.to[order]

    def follow(self, nodes: Ints, slots: Ints, seen: Ints) -> Ints:
        """The node that each (node, slot, signal) leads to, or ENDED, or IMPOSSIBLE."""
        key = (nodes.astype(np.int64, copy=False) * self._width + slots) * self._kinds + seen
        place = self._keys[:-1].searchsorted(key)
        found = (self._keys[place] == key) & (seen < self._kinds)
        return np.where(found, self._to[place], IMPOSSIBLE)


def menu_clash(table: Table, one: int, other: int, when: str) -> ValueError:
    """The error for two states that the agent confuses though their open actions differ."""
    a, b = (f"{table.states.values[i]!r} offers {tuple(table.actions(i))}" for i in (one, other))
    return ValueError(
        f"An agent must know which actions are open, but {when} it cannot tell two states apart: "
        f"{a} and {b}. Give them the same actions, or let the observation show the difference."
    )
