"""Trial answers to the exercises on reward myopia."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from bounded_agents import Agent, evaluate, simulate


def sight(easy, hard, margin=0, offset=0):
    bounds = [c for c in range(1, len(easy) + 1) if sum(hard[:c]) - sum(easy[:c]) > margin]
    return min(bounds) + offset if bounds else None


def greedy(wins, losses, prizes, alpha, prior=1):
    wins, losses = np.add(wins, prior), np.add(losses, prior)
    odds = np.exp(alpha * wins / (wins + losses) * prizes)
    return odds / odds.sum()


def shortened(world, belief, left, bound, learns=True, too_soon=False, pick=max):
    """Weights are never normalised: a value is linear in them."""
    found = {}
    for a in world.open_actions(next(iter(belief))):
        found[a], rows = 0, defaultdict(Counter)
        for s, p in belief.items():
            for after, move in world.transition(s, a).items():
                found[a] += p * move * world.utility(s, a, after)
                sights = world.observe(s if too_soon else after, a) if learns else {None: 1}
                for seen, sight in sights.items() if world.open_actions(after) else ():
                    rows[seen][after] += p * move * sight
        for row in rows.values() if min(left, bound) > 1 else ():
            later = shortened(world, row, left - 1, bound - 1, learns, too_soon, pick)
            found[a] += pick([*later.values()])
    return found


def score(world, bound, plans=None, sign=1):
    agent, past, work = Agent(reward_bound=bound), [], 0
    for step in simulate(agent, world).history()[:plans]:
        work += agent.plan_size(world, past)
        past.append(step)
    lost = evaluate(Agent(), world) - evaluate(agent, world)
    return [round(sign * lost, 3), work, Agent().plan_size(world)]


def values(world, sign=1, goal=0):
    """Each state's potential, from the library's planner."""
    found, queue = {}, [*world.prior]
    for state in queue:
        if state not in found:
            actions = world.open_actions(state)
            queue += [after for a in actions for after in world.transition(state, a)]
            here = replace(world, prior={state: 1})
            found[state] = sign * evaluate(Agent(), here) if actions else goal
    return found


def towards_the_right(world):
    """Potentials that rise towards B, whatever the walk costs."""
    return {s: 2 + s.cell[1] for s in values(world) if world.open_actions(s)}


ANSWERS = {
    "sight_needed": (
        sight,
        [(partial(sight, offset=-1), "one more"), (partial(sight, margin=-0.5), "tie")],
    ),
    "noisy_greedy": (
        greedy,
        [
            (partial(greedy, prior=0), "prior"),
            (lambda wins, losses, prizes, alpha: greedy(wins, losses, 1, alpha), "prizes"),
        ],
    ),
    "mdp_values": (
        lambda world, s, left, bound: shortened(world, {s: 1}, left, bound),
        [
            (lambda world, s, left, bound: shortened(world, {s: 1}, left, bound + 1), "C_g + 1"),
            (lambda world, s, left, bound: shortened(world, {s: 1}, 8, bound), "past the end"),
            (lambda world, s, n, c: shortened(world, {s: 1}, n, c, pick=np.mean), "take the best"),
        ],
    ),
    "pomdp_values": (
        shortened,
        [
            (lambda world, b, left, bound: shortened(world, b, left, bound + 1), "C_g + 1"),
            (partial(shortened, learns=False), "never learns"),
            (partial(shortened, too_soon=True), "old state"),
            (
                lambda world, *rest: shortened(
                    replace(world, observation=lambda s, _: {s: 1}), *rest
                ),
                "sees",
            ),
        ],
    ),
    "scorecard": (
        score,
        [(partial(score, plans=1), "first plan"), (partial(score, sign=-1), "wrong sign")],
    ),
    "signposts": (
        values,
        [
            (partial(values, sign=-1), "sign"),
            (partial(values, goal=5), "goal's potential"),
            (lambda world: {}, "strays"),
            (towards_the_right, "strays"),
            (lambda world: {state.cell: v for state, v in values(world).items()}, "keys"),
        ],
    ),
}
