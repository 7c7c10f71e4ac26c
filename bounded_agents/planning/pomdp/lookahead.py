"""The graphs that one plan weighs. A world keeps them, so that a slider repeats only the backup."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ... import limits
from ..._arrays import Floats, Ints
from ...worlds.table import Table
from .. import softmax
from ..backup import Expectation, Values
from ..settings import PlanSettings
from .bayes import BeliefArray
from .graph import Graph, TooManyBeliefs

#: Graphs are kept until their edges and entries pass this number. Each counts for at least 5,000.
KEPT, LEAST_SIZE = 1_000_000, 5_000


def _graphs(table: Table, roots: BeliefArray, steps: int, updates: int) -> list[Graph]:
    """A graph that learns for a while, then one that does not."""
    key = tuple(roots.keys()), steps, updates
    graphs: list[Graph] = table.kept.pop(key, [])
    if not graphs:
        if updates:
            graphs.append(
                graph := Graph(table, roots, updates, blind=False, onward=updates < steps)
            )
            roots = graph.beliefs.take(np.array(graph.layers[-1], np.int64))
        if updates < steps and len(roots.sizes):
            graphs.append(Graph(table, roots, steps - updates, blind=True, onward=False))
    room = KEPT
    # Other threads may be doing the same, hence the copy and the forgiving `pop`.
    for older, kept in reversed(table.kept.copy().items()):
        room -= LEAST_SIZE + sum(len(g.edges.to) + len(g.beliefs.states) for g in kept)
        if room < 0:
            table.kept.pop(older, None)
    table.kept[key] = graphs
    return graphs


class GraphLookahead:
    """The `Lookahead` in a `World`. With `every_plan`, its layers must carry every delay."""

    still = False

    def __init__(
        self, settings: PlanSettings, table: Table, roots: BeliefArray, every_plan: bool = False
    ) -> None:
        steps, hidden = settings.steps, table.observations is not table.states
        if steps > limits.DEPTH:
            cause = f"it looks {steps:,} steps ahead, and the limit is {limits.DEPTH:,}"
            raise settings.refusal(cause, False)
        # What the last step teaches is never used.
        self.updates = steps if settings.updates >= steps - 1 else settings.updates
        try:
            self.table, self.graphs = table, _graphs(table, roots, steps, self.updates)
        except TooManyBeliefs as overflow:
            cause, blind = overflow.args
            if blind:
                cause += (
                    " past the update bound. Beliefs multiply there because moves are noisy: the "
                    "agent no longer sees where they lead, so each run of moves has its own"
                )
            raise settings.refusal(cause, not blind) from None
        except limits.Overflow as overflow:
            raise settings.refusal(overflow.args[0], False) from None
        self.steps = sum(graph.steps for graph in self.graphs)
        delays = settings.delays if every_plan or settings.foresees_change else lambda depth: 1
        most = sum(graph.rewards.size for graph in self.graphs) * steps * delays(steps)
        depths = range(steps if most > limits.WORK else 0)
        if (work := sum(self.width(depth) * delays(depth) for depth in depths)) > limits.WORK:
            raise settings.refusal(f"it would weigh {work:.0e} actions", hidden)

    def at(self, depth: int) -> tuple[Graph, int]:
        """The graph that holds a layer, and the layer's depth in it."""
        if depth < self.updates:
            return self.graphs[0], depth
        return self.graphs[-1], depth - self.updates

    def width(self, depth: int) -> int:
        graph, local = self.at(depth)
        return len(graph.layers[local]) * graph.width if depth < self.steps else 0

    def beliefs(self, depth: int) -> BeliefArray:
        """Those of one layer."""
        graph, local = self.at(depth)
        return graph.beliefs.take(np.arange(graph.layers[local].start, graph.layers[local].stop))

    @property
    def settled(self) -> int:
        """A depth, past the roots, from which all the layers have the same beliefs and links."""
        return max(1, self.steps - self.graphs[-1].steps + self.graphs[-1].settled)

    def expectations(
        self, depth: int, weight: float | Floats, later: Values | None
    ) -> Iterator[Expectation]:
        if self.width(depth):
            graph, depth = self.at(depth)
            layer = graph.layers[depth]
            closed = None if graph.closed is None else graph.closed[:, layer.start : layer.stop]
            q = graph.expectation(depth, weight, later[None] if later else None)
            yield Expectation(None, q, closed)

    def settle(self, depth: int, q: Floats, closed: Floats | None) -> Floats:
        """Only the rewards within a belief's own reach count, whatever else the table holds."""
        most = softmax.noise(self.table.lowest, self.table.highest)
        if not most or not softmax.near_ties(q, closed, most).any():
            return q
        beliefs = self.beliefs(depth)
        extremes = self._extremes[min(self.steps - depth, len(self._extremes) - 1)]
        loss, gain = np.maximum.reduceat(extremes[:, beliefs.states], beliefs.starts, axis=1)
        return softmax.settle(q, closed, softmax.noise(-loss, gain))

    @cached_property
    def _extremes(self) -> list[Floats]:
        """Each state's largest loss and gain within 0, 1, 2, ... steps, while that changes."""
        table = self.table
        acting = np.unique(np.concatenate([graph.beliefs.states for graph in self.graphs]))
        owner, outcome = table.outcomes(acting)
        state: Ints = acting[owner]
        after, own = table.next[outcome], np.outer([-1, 1], table.reward[outcome])
        found = [np.zeros((2, len(table.menu)))]
        while len(found) <= self.steps and (len(found) < 2 or (found[-1] != found[-2]).any()):
            found.append(np.zeros_like(found[0]))
            for side in (0, 1):
                np.maximum.at(found[-1][side], state, np.maximum(own[side], found[-2][side, after]))
        return found

    def count(self) -> int:
        """How many (belief, delay) pairs the plan weighs."""
        reached, total = np.ones(len(self.graphs[0].layers[0]), bool), 0
        for graph in self.graphs:
            layers = graph.reachable(reached)
            reached, total = layers[-1], total + sum(map(np.count_nonzero, layers[: graph.steps]))
        return int(total)
