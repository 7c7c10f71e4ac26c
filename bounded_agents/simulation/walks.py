"""Episodes in a `World`, stepped together. Each has a real state and a belief."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._checks import Floats, Ints, TooLarge
from .._progress import progress
from ..planning import choice, limits, worlds
from ..planning.arrays import distinct
from ..planning.backup import Outlook, plan
from ..planning.graph import IMPOSSIBLE, signals
from ..planning.table import OVER, Table
from ..planning.worlds import Place, Verdict
from ..worlds import History, World
from .runs import Runs, sample, streams

#: Gives Q at a step, and the beliefs in the form in which they are to be moved on.
Mind = Callable[[int, Place], tuple[Verdict, Place]]


def _starts(world: World, truth: Any) -> tuple[Ints, Floats]:
    """The real start states and their chances."""
    chances = world.prior if truth is None else {world.start_state(truth): 1.0}
    weights = np.array(list(chances.values()))
    return Table.of(world).number(list(chances)), weights / weights.sum()


def _acting(outlook: Outlook, world: World) -> tuple[Place, Mind]:
    place, weigh = worlds.as_played(outlook, world)
    return place, lambda t, now: (weigh(t, now), now)


def _branches(
    place: Place, states: Ints, outlook: Outlook, mind: Mind, t: int
) -> tuple[Place, Floats, Ints, Ints]:
    """The chance of each slot in each episode, and every outcome with the episode that owns it."""
    table = place.table
    wrong = table.menu[states] != place.menus()
    if wrong.any():
        state = states[wrong.argmax()]
        raise ValueError(
            f"In truth the state {table.states[state]!r} offers {table.menus[table.menu[state]]} "
            f"at step {t + 1}, which the prior rules out. Give the truth some weight in the prior."
        )
    (q, closed, noise), place = mind(t, place)
    table.fill(states)
    return place, choice.chances(q, outlook.alpha, closed, noise), *table.outcomes(states)


def _move(place: Place, outcomes: Ints, t: int) -> tuple[Place, Ints]:
    """The beliefs after some outcomes, and which episodes go on."""
    table, graph = place.table, place.graph
    blind = graph is not None and graph.blind and place.depth < graph.links
    place = place.after(table.slot[outcomes], signals(table, outcomes, blind))
    if (place.nodes == IMPOSSIBLE).any():
        seen = list(table.observation_ids)[table.sight[outcomes[place.nodes.argmin()]]]
        raise ValueError(
            f"The truth showed {seen!r} at step {t + 1}, which the prior rules out. "
            "Give the truth some weight in the prior."
        )
    going = (place.nodes >= 0).nonzero()[0]
    return place.take(going), going


def _walk(
    outlook: Outlook,
    place: Place,
    mind: Mind,
    starts: tuple[Ints, Floats],
    steps: int,
    episodes: int,
    seed: int | None,
) -> Runs:
    fate, will, luck, _ = streams(seed)
    table, first = place.table, fate.choice(starts[0], episodes, p=starts[1])
    who = (table.menu[first] != OVER).nonzero()[0]
    place, states = place.take(np.zeros_like(who)), first[who]
    record = np.full((episodes, steps), -1)
    for t in progress(range(steps), "simulating", steps):
        if not len(who):
            break
        place, chances, owner, outcome = _branches(place, states, outlook, mind, t)
        chosen = table.slot[outcome] == sample(chances, will.random(episodes)[who])[owner]
        owner, outcome = owner[chosen], outcome[chosen]
        # Each episode's chances sum to 1, so episode i owns the stretch from i to i + 1.
        spot = (
            table.chance[outcome]
            .cumsum()
            .searchsorted(np.arange(len(who)) + luck.random(episodes)[who], "right")
        )
        ends = np.bincount(owner).cumsum()
        record[who, t] = outcome = outcome[spot.clip(np.append(0, ends[:-1]), ends - 1)]
        place, going = _move(place, outcome, t)
        who, states = who[going], table.next[outcome[going]]
    return _runs(table, first, record)


def _runs(table: Table, first: Ints, record: Ints) -> Runs:
    """Turn the numbers of outcomes, with -1 past an episode's end, back into the user's values."""
    happened = record >= 0
    visited = np.column_stack([first, np.append(table.next, first[0])[record]])
    offsets = np.cumsum([0, *map(len, table.menus)])
    moves = offsets[table.menu[visited[:, :-1]]] + np.append(table.slot, 0)[record]
    lengths = happened.sum(axis=1).tolist()

    def decode(values: list[Any], codes: Ints, extra: int = 0) -> list[list[Any]]:
        labels = np.fromiter([*values, None], object)
        rows = labels[codes[:, : max(lengths) + extra]].tolist()
        return [row[: n + extra] for row, n in zip(rows, lengths, strict=True)]

    return Runs(
        np.append(table.reward, 0.0)[record],
        decode([action for menu in table.menus for action in menu], moves),
        decode(list(table.observation_ids), np.append(table.sight, 0)[record]),
        decode(table.states, visited, extra=1),
    )


def play(outlook: Outlook, world: World, truth: Any, episodes: int, seed: int | None) -> Runs:
    """Sample episodes."""
    starts = _starts(world, truth)
    return _walk(outlook, *_acting(outlook, world), starts, world.horizon, episodes, seed)


def rehearse(
    outlook: Outlook, world: World, history: History, truth: Any, episodes: int, seed: int | None
) -> Runs:
    """Sample the plan made after `history`, as its imagined selves would carry it out."""
    place, steps = worlds.reached(world, history), outlook.reach
    table, roots = place.table, place.distinct()[0]
    if truth is None:
        starts = roots.states, np.exp(roots.logs)
    else:
        real = worlds.reached(replace(world, prior={world.start_state(truth): 1}), history)
        _, states, logs = real.distinct()[0]
        starts = table.number([real.table.states[i] for i in states]), np.exp(logs)
    ahead = worlds.foresight(outlook, table, roots, steps)
    layers = plan(outlook, ahead, steps, keep_all=True)

    def mind(t: int, now: Place) -> tuple[Verdict, Place]:
        graph, depth = ahead.at(t)
        columns = now.nodes - (now.graph.layers[now.depth].start if now.graph else 0)
        now = Place(table, graph.beliefs, columns + graph.layers[depth].start, graph, depth)
        return worlds.read(layers[t], columns, ahead.noise), now

    return _walk(
        outlook, Place(table, roots, np.zeros(1, np.int64)), mind, starts, steps, episodes, seed
    )


def expect(outlook: Outlook, world: World, truth: Any) -> Floats:
    """The expected reward of each step, by carrying the chance of each (belief, state) forwards."""
    states, mass = _starts(world, truth)
    place, mind = _acting(outlook, world)
    table, rewards = place.table, np.zeros(world.horizon)
    going = (table.menu[states] != OVER).nonzero()[0]
    place, states, mass = place.take(np.zeros_like(going)), states[going], mass[going]
    for t in progress(range(world.horizon), "evaluating", world.horizon):
        if not len(mass):
            break
        if table.fill(states) > limits.BRANCHES:
            raise TooLarge(
                f"An exact evaluation is too large: {len(mass):,} situations can arise by step "
                f"{t + 1} of {world.horizon}. Lower the horizon, or use simulate."
            )
        place, chances, owner, outcome = _branches(place, states, outlook, mind, t)
        mass = mass[owner] * chances[table.slot[outcome], owner] * table.chance[outcome]
        rewards[t] = mass @ table.reward[outcome]
        if t + 1 == world.horizon and truth is None:
            break
        taken = mass.nonzero()[0]
        place, going = _move(place.take(owner[taken]), outcome[taken], t)
        states, mass = table.next[outcome[taken[going]]], mass[taken[going]]
        first, kind = distinct(np.array([place.nodes, states]))
        place, states = place.take(first), states[first]
        mass = np.asarray(np.bincount(kind, mass), float)
    return rewards
