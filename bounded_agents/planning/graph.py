"""The beliefs that lie ahead in a `World`, expanded once into arrays.

Bayes' rule is applied to a whole frontier of beliefs at a time, in logs, and equal beliefs
are merged. Nodes are numbered in order of discovery, so the layer at any depth is a range.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._checks import Bools, Floats, Ints
from .._progress import progress
from . import limits
from .arrays import spread
from .backup import Values
from .choice import cancellation
from .table import OVER, Overflow, Table

#: Stands for the belief after the episode is over, and for one that cannot come about.
ENDED, IMPOSSIBLE = -1, -2
#: What telling a successor from the known beliefs costs, in terms of Bayes' rule.
MERGING = 8


class Beliefs(NamedTuple):
    """Beliefs laid end to end: how many states each allows, the states, their log chances."""

    sizes: Ints
    states: Ints
    logs: Floats

    @property
    def starts(self) -> Ints:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    def take(self, which: Ints) -> "Beliefs":
        _, entries = spread(self.starts[which], self.sizes[which])
        return Beliefs(self.sizes[which], self.states[entries], self.logs[entries])

    def keys(self) -> list[bytes]:
        """Equal for beliefs that agree to 12 digits, and less strict about negligible chances."""
        pairs = np.empty((len(self.states), 2), np.int64)
        pairs[:, 0], pairs[:, 1] = self.states, np.rint(np.log1p(-self.logs) * 2.0**40)
        data = pairs.tobytes()
        return [data[a:b] for a, b in pairwise([0, *(16 * self.sizes.cumsum()).tolist()])]


class Edges(NamedTuple):
    """From a node, by the action in a slot, on a signal, with a chance, to a node."""

    node: Ints
    slot: Ints
    signal: Ints
    chance: Floats
    to: Ints


def signals(table: Table, outcomes: Ints, blind: bool) -> Ints:
    """What the agent notices: the observation and any ending or, if `blind`, only the menu."""
    menus = table.menu[table.next[outcomes]]
    return np.asarray(menus if blind else 2 * table.sight[outcomes] + (menus == OVER))


def _runs(keys: Ints) -> Ints:
    """Where each run of equal keys starts."""
    starts = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return starts.nonzero()[0]


def _bayes(table: Table, beliefs: Beliefs, blind: bool) -> tuple[Edges, Beliefs]:
    """Every (belief, action, signal), and the belief that follows each."""
    entry, outcome = table.outcomes(beliefs.states)
    node = np.arange(len(beliefs.sizes)).repeat(beliefs.sizes)[entry]
    slot, signal, after = table.slot[outcome], signals(table, outcome, blind), table.next[outcome]
    shape = len(beliefs.sizes), table.width, signal.max() + 1, len(table.states)
    key = np.ravel_multi_index((node, slot, signal, after), shape)
    order = key.argsort(kind="stable")
    joint = (beliefs.logs[entry] + np.log(table.chance[outcome]))[order]
    key = key[order]
    starts = _runs(key)
    joint = np.logaddexp.reduceat(joint, starts)
    branch, states = np.divmod(key[starts], shape[-1])
    starts = _runs(branch)
    sizes = np.diff(starts, append=len(branch))
    total = np.logaddexp.reduceat(joint, starts)
    node, slot, signal = np.unravel_index(branch[starts], shape[:-1])
    menus = table.menu[states]
    clash = menus != menus[starts].repeat(sizes)
    if clash.any():
        k = clash.argmax()
        raise menu_clash(table, states[k - 1], states[k], "after the same observation")
    to = np.where(menus[starts] == OVER, ENDED, 0)
    posteriors = Beliefs(sizes, states, joint - total.repeat(sizes))
    return Edges(node, slot, signal, np.exp(total), to), posteriors


def menu_clash(table: Table, one: int, other: int, when: str) -> ValueError:
    """The error for two states that the agent confuses though their open actions differ."""
    a, b = (f"{table.states[i]!r} offers {table.menus[table.menu[i]]}" for i in (one, other))
    return ValueError(
        f"An agent must know which actions are open, but {when} it cannot tell two states apart: "
        f"{a} and {b}. Give them the same actions, or let the observation show the difference."
    )


def _join(parts: list[Any]) -> list[Any]:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


class Graph:
    """The beliefs within `steps` actions of some roots.

    With `onward`, the beliefs after the last action are found too.
    """

    def __init__(
        self, table: Table, roots: Beliefs, steps: int, *, blind: bool = False, onward: bool = False
    ) -> None:
        self.table, self.blind, self.steps, self.links = table, blind, steps, steps - 1 + onward
        sure = table.world.observation is None and not blind and (roots.sizes == 1).all()
        self.beliefs, self.edges, acting = (self._states if sure else self._expand)(roots)
        self.width = table.width
        sizes = self.beliefs.sizes[:acting]
        entry, outcome = table.outcomes(self.beliefs.states[: sizes.sum()])
        earned = np.exp(self.beliefs.logs)[entry] * table.chance[outcome] * table.reward[outcome]
        row = np.arange(acting).repeat(sizes)[entry] * self.width + table.slot[outcome]
        self.rewards = np.asarray(np.bincount(row, earned, acting * self.width), float)
        self.menus = table.menu[self.beliefs.states[self.beliefs.starts]]
        self.closed = table.closed(self.menus, self.width)

        live = self.edges.to >= 0
        row = (self.edges.node * self.width + self.edges.slot)[live]
        self._to, self._chance = self.edges.to[live].astype(np.int32), self.edges.chance[live]
        self._first = np.append(0, np.bincount(row, minlength=len(self.rewards)).cumsum())
        self._matrix: tuple[tuple[range, range], Any] | None = None
        self.layers = [range(len(roots.sizes))]
        for _ in range(self.links):
            layer = self.layers[-1]
            if len(self.layers) == 1 or layer != self.layers[-2]:
                to = self._to[self._span(layer)]
                layer = range(to.min(), to.max() + 1) if len(to) else range(0)
            self.layers.append(layer)
        if self.layers[self.links // 2] == self.layers[-1] == range(acting):
            # Most layers hold every node already, so one matrix can serve all but the roots.
            self.layers[1:] = [self.layers[-1]] * self.links

    def _span(self, layer: range) -> slice:
        return slice(self._first[layer.start * self.width], self._first[layer.stop * self.width])

    def _states(self, roots: Beliefs) -> tuple[Beliefs, Edges, int]:
        """The nodes and edges of an MDP, where a belief is a state and needs no arithmetic."""
        table, levels = self.table, [roots.states]
        found = set(roots.states.tolist())
        for depth in progress(range(self.steps), "exploring", self.steps):
            table.fill(levels[-1], self.steps - depth)
            if depth == self.links:
                break
            after = table.next[table.outcomes(levels[-1])[1]]
            new = set(after[table.menu[after] != OVER].tolist()) - found
            found |= new
            levels.append(np.array(sorted(new), np.int64))
            if not new:
                break
        states = np.concatenate(levels)
        place = np.full(len(table.states), ENDED)
        place[states] = np.arange(len(states))
        node, outcome = table.outcomes(states[: sum(map(len, levels[: self.links]))])
        signal, to = signals(table, outcome, False), place[table.next[outcome]]
        edges = Edges(node, table.slot[outcome], signal, table.chance[outcome], to)
        beliefs = Beliefs(np.ones_like(states), states, np.zeros(len(states)))
        return beliefs, edges, sum(map(len, levels[: self.steps]))

    def _expand(self, roots: Beliefs) -> tuple[Beliefs, Edges, int]:
        """The nodes, the edges, and the number of nodes in which the agent acts."""
        known = {key: node for node, key in enumerate(roots.keys())}
        none = np.empty(0, np.int64)
        levels, found = [roots], [Edges(none, none, none, np.empty(0), none)]
        acting = terms = 0
        for depth in progress(range(self.steps), "exploring", self.steps):
            frontier, first = levels[-1], acting
            acting += len(frontier.sizes)
            terms += self.table.fill(frontier.states, self.steps - depth)
            if terms > limits.TERMS or acting * (self.steps - depth) > limits.WORK:
                raise Overflow(f"it has {acting:,} beliefs within {depth} of {self.steps} steps")
            if depth == self.links:
                break
            edges, posteriors = _bayes(self.table, frontier, self.blind)
            terms += MERGING * len(edges.to)
            if terms > limits.TERMS:
                raise Overflow(f"it has {acting:,} beliefs within {depth} of {self.steps} steps")
            new: list[int] = []
            to = edges.to.tolist()
            for k, key in enumerate(posteriors.keys()):
                if to[k] != ENDED:
                    to[k] = known.setdefault(key, unused := acting + len(new))
                    if to[k] == unused:
                        new.append(k)
            found.append(edges._replace(node=edges.node + first, to=np.array(to)))
            if not new:
                break
            levels.append(posteriors.take(np.array(new)))
        return Beliefs(*_join(levels)), Edges(*_join(found)), acting

    def expectation(self, depth: int, weight: float | Floats, later: Floats | None) -> Floats:
        """E[weight · utility + later] in a layer, as (actions, delays, beliefs)."""
        layer = self.layers[depth]
        rows = slice(layer.start * self.width, layer.stop * self.width)
        q: Floats = self.rewards[None, rows]
        if not isinstance(weight, float) or weight != 1:
            q = weight * q
        if later is not None:
            ahead = (self._successors(depth) @ later.T).T
            q = np.add(ahead, q, out=ahead)
        return q.reshape(len(q), len(layer), self.width).transpose(2, 0, 1)

    def _successors(self, depth: int) -> Any:
        """The chance of each belief of the next layer, from each (belief, action) of this one."""
        from scipy.sparse import csr_array

        layer, after, cached = self.layers[depth], self.layers[depth + 1], self._matrix
        if cached is None or cached[0] != (layer, after):
            span = self._span(layer)
            first = self._first[layer.start * self.width : layer.stop * self.width + 1] - span.start
            parts = self._chance[span], self._to[span] - after.start, first.astype(np.int32)
            self._matrix = cached = (layer, after), csr_array(parts, (len(first) - 1, len(after)))
        return cached[1]

    def reachable(self, roots: Bools) -> list[Bools]:
        """Which nodes of each layer can really be reached in exactly that many steps."""
        found = [roots]
        for layer, after in pairwise(self.layers):
            edges = slice(*np.searchsorted(self.edges.node, [layer.start, layer.stop]))
            node, to = self.edges.node[edges], self.edges.to[edges]
            reached = np.zeros(len(after), bool)
            reached[to[found[-1][node - layer.start] & (to >= 0)] - after.start] = True
            found.append(reached)
        return found

    @cached_property
    def _index(self) -> tuple[int, Ints, Ints]:
        kinds = int(self.edges.signal.max(initial=0)) + 1
        key = (self.edges.node * self.width + self.edges.slot) * kinds + self.edges.signal
        order = key.argsort(kind="stable")
        return kinds, np.append(key[order], -1), np.append(self.edges.to[order], IMPOSSIBLE)

    def follow(self, nodes: Ints, slots: Ints, signal: Ints) -> Ints:
        """The node that each (node, slot, signal) leads to, or ENDED, or IMPOSSIBLE."""
        kinds, keys, to = self._index
        key = (nodes * self.width + slots) * kinds + signal
        place = keys[:-1].searchsorted(key)
        return np.where((keys[place] == key) & (signal < kinds), to[place], IMPOSSIBLE)


class Foresight:
    """The `Lookahead` in a `World`: a graph that learns for a while, then one that does not."""

    still = False

    def __init__(self, table: Table, roots: Beliefs, steps: int, learn: int) -> None:
        self.learn = learn = steps if learn >= steps - 1 else learn
        self.graphs = []
        if learn:
            self.graphs.append(graph := Graph(table, roots, learn, onward=learn < steps))
            roots = graph.beliefs.take(np.array(graph.layers[-1], np.int64))
        if learn < steps and len(roots.sizes):
            self.graphs.append(Graph(table, roots, steps - learn, blind=True))
        self.steps = sum(graph.steps for graph in self.graphs)
        self.noise = cancellation(table.lowest, table.highest)
        self.size = sum(len(graph.edges.to) + len(graph.beliefs.states) for graph in self.graphs)

    def at(self, depth: int) -> tuple[Graph, int]:
        """The graph that holds a layer, and the layer's depth in it."""
        if depth < self.learn:
            return self.graphs[0], depth
        return self.graphs[-1], depth - self.learn

    def width(self, depth: int) -> int:
        graph, local = self.at(depth)
        return len(graph.layers[local]) * graph.width if depth < self.steps else 0

    def expectations(
        self, depth: int, weight: float | Floats, later: Values | None
    ) -> Iterator[tuple[Hashable, Floats, Floats | None]]:
        if self.width(depth):
            graph, depth = self.at(depth)
            layer = graph.layers[depth]
            closed = None if graph.closed is None else graph.closed[:, layer.start : layer.stop]
            yield None, graph.expectation(depth, weight, later[None] if later else None), closed

    def count(self) -> int:
        """How many (belief, delay) pairs the plan weighs."""
        reached, total = np.ones(len(self.graphs[0].layers[0]), bool), 0
        for graph in self.graphs:
            layers = graph.reachable(reached)
            reached, total = layers[-1], total + sum(map(np.count_nonzero, layers[: graph.steps]))
        return int(total)
