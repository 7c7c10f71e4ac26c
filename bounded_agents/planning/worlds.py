"""Beliefs and action values for many episodes in one `World`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .._checks import Floats, Ints, TooLarge
from ..worlds import History, World
from ..worlds.world import checked_steps
from . import limits
from .backup import Outlook, Utilities, plan, schedule
from .graph import ENDED, IMPOSSIBLE, Beliefs, Foresight, Graph, menu_clash
from .table import OVER, Overflow, Table

#: Graphs are remembered, for sliders, until their edges and entries pass this number.
REMEMBERED = 1_000_000


class Place(NamedTuple):
    """What each episode's agent believes: a node among some beliefs, or ENDED.

    `graph`, if there is one, already knows where the nodes lead, and they lie at `depth` in it.
    """

    table: Table
    beliefs: Beliefs
    nodes: Ints
    graph: Graph | None = None
    depth: int = 0

    def distinct(self) -> tuple[Beliefs, Ints]:
        """The different beliefs, and which of them each episode holds."""
        nodes, kind = np.unique(self.nodes, return_inverse=True)
        return self.beliefs.take(nodes), kind

    def menus(self) -> Ints:
        """The menu of actions that each episode's agent expects."""
        if self.graph is not None:
            return np.asarray(self.graph.menus[self.nodes])
        return np.asarray(self.table.menu[self.beliefs.states[self.beliefs.starts[self.nodes]]])

    def take(self, episodes: Ints) -> "Place":
        return self._replace(nodes=self.nodes[episodes])

    def after(self, slots: Ints, signals: Ints) -> "Place":
        """The beliefs after acting and observing."""
        graph, nodes, depth = self.graph, self.nodes, self.depth
        if graph is None or depth >= graph.links:
            beliefs, nodes = self.distinct()
            try:
                graph, depth = Graph(self.table, beliefs, 1, onward=True), 0
            except Overflow as cause:
                raise TooLarge(f"One update is too large: {cause}. Lower episodes.") from None
        nodes = graph.follow(nodes, slots, signals)
        return Place(self.table, graph.beliefs, nodes, graph, depth + 1)


def start(world: World) -> Place:
    """The belief of an agent that finds, at the start, that it has something to do."""
    table = Table.of(world)
    states = table.number(list(world.prior))
    order = states.argsort()
    live = order[table.menu[states[order]] != OVER]
    if not len(live):
        raise ValueError("No action is open at the start, so the episode is over before it begins.")
    states, chances = states[live], np.array(list(world.prior.values()))[live]
    clash = table.menu[states] != table.menu[states[0]]
    if clash.any():
        raise menu_clash(table, states[0], states[clash.argmax()], "at the start")
    beliefs = Beliefs(np.array([len(states)]), states, np.log(chances / chances.sum()))
    return Place(table, beliefs, np.zeros(1, np.int64))


def replay(place: Place, history: History) -> Iterator[tuple[int, Place]]:
    """For each step of a history, the slot of its action and the belief that follows."""
    table = place.table
    for t, (action, observation) in enumerate(checked_steps(history, table.world.horizon)):
        if place.nodes[0] == ENDED:
            raise ValueError(f"The history is too long: the episode is over before history[{t}].")
        menu = table.menus[place.menus()[0]]
        if action not in menu:
            raise ValueError(f"history[{t}] is impossible: {action!r} is not among {menu}.")
        table.fill(place.distinct()[0].states)
        sight = table.observation_ids.get(observation, len(table.observation_ids))
        # An observation need not say whether the episode has ended; going on is tried first.
        both = place.take(np.zeros(2, np.int64))
        both = both.after(np.full(2, menu.index(action)), np.array([2 * sight, 2 * sight + 1]))
        place = both.take(np.array([both.nodes.argmax()]))
        if place.nodes[0] == IMPOSSIBLE:
            raise ValueError(
                f"history[{t}] is impossible: {observation!r} cannot follow {action!r} there."
            )
        yield menu.index(action), place


def reached(world: World, history: History) -> Place:
    """The belief after a history, in an episode that goes on."""
    place = start(world)
    for _, after in replay(place, history):
        place = after
    if place.nodes[0] == ENDED:
        raise ValueError("The episode is over after this history; leave out its last step.")
    return place


def foresight(
    outlook: Outlook, table: Table, roots: Beliefs, left: int, every: bool = False
) -> Foresight:
    """The beliefs that a plan with `left` steps to go must weigh."""
    steps = min(left, outlook.reach)
    if steps > limits.DEPTH:
        cause = f"it looks {steps:,} steps ahead, and the limit is {limits.DEPTH:,}"
        raise TooLarge(f"This plan is too large: {cause}. Lower reward_bound, or the horizon.")
    key = tuple(roots.keys()), steps, min(outlook.learn, steps)
    try:
        ahead: Foresight = table.graphs.pop(key, None) or Foresight(table, roots, *key[1:])
    except Overflow as cause:
        raise limits.refusal(outlook, str(cause)) from None
    remembered = sum(graph.size + 5000 for graph in table.graphs.values())
    while remembered > REMEMBERED:
        remembered -= table.graphs.pop(next(iter(table.graphs))).size + 5000
    table.graphs[key] = ahead
    delays = outlook.delays if every or outlook.sophisticated else lambda depth: 1
    work = sum(ahead.width(depth) * delays(depth) for depth in range(steps))
    if work > limits.WORK:
        raise limits.refusal(outlook, f"it would weigh {work:.0e} actions")
    return ahead


class Verdict(NamedTuple):
    """Q (slots, episodes), with the arguments that `choice` needs beside it."""

    q: Floats
    closed: Floats | None
    noise: float


def read(layer: Utilities, columns: Ints, noise: float) -> Verdict:
    """Pick some beliefs out of a layer."""
    q, closed = layer[None]
    return Verdict(q[:, columns], None if closed is None else closed[:, columns], noise)


def own_plans(outlook: Outlook, place: Place, left: int) -> Verdict:
    """Q for each episode, from a fresh plan with `left` steps to go."""
    roots, kind = place.distinct()
    table, size, done = place.table, len(roots.sizes), 0
    parts: list[Floats] = []
    while done < len(roots.sizes):
        batch = np.arange(done, min(done + size, len(roots.sizes)))
        try:
            ahead = foresight(outlook, table, roots.take(batch), left)
        except TooLarge:
            # The limits are on one plan, so many small plans are made a few at a time.
            if size == 1:
                raise
            size = max(1, size // 8)
            continue
        parts.append(plan(outlook, ahead, min(left, outlook.reach))[0][None][0])
        done += len(batch)
    q = np.zeros((table.width, done))
    for first, part in zip(np.cumsum([0, *(part.shape[1] for part in parts)]), parts, strict=False):
        q[: len(part), first : first + part.shape[1]] = part
    return Verdict(q[:, kind], table.closed(place.menus(), table.width), ahead.noise)


def as_played(outlook: Outlook, world: World) -> tuple[Place, Callable[[int, Place], Verdict]]:
    """The first belief, and a function from (step, beliefs) to Q, to be called step by step.

    A bounded agent plans afresh each time. Any other must weigh every belief anyway, so one
    sweep serves all its steps.
    """
    place = start(world)
    if outlook.bounded:
        return place, lambda t, now: own_plans(outlook, now, world.horizon - t)
    ahead = foresight(outlook, place.table, place.beliefs, world.horizon, every=True)
    [graph], sweep = ahead.graphs, schedule(outlook, ahead, world.horizon)
    return (
        place._replace(beliefs=graph.beliefs, graph=graph),
        lambda t, now: read(next(sweep), now.nodes - graph.layers[t].start, ahead.noise),
    )
