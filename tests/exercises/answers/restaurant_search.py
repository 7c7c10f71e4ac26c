"""Other right answers, and plausible wrong ones, to the exercises on Restaurant Search."""

from functools import partial

import numpy as np

from bounded_agents import Agent, imagine, simulate


def looking(qualities, fallback):
    gains, chances = np.array([*qualities]) - fallback, [*qualities.values()]
    return min(gains.clip(0) @ chances, (-gains).clip(0) @ chances)


def looking_beats_fallback(qualities, fallback):
    return sum(p * max(q - fallback, 0) for q, p in qualities.items())


def sight(rows, name, passable=".@"):
    cells = np.pad([list(row) for row in rows], 1, constant_values="#")
    reached = cells == "@"
    for steps in range(cells.size):
        near = sum(np.roll(reached, shift, axis) for shift in (1, -1) for axis in (0, 1)) > 0
        if near[cells == name].any():
            return steps
        reached |= near & np.isin(cells, list(passable))
    return None


def thoughts(city, truth, bound, lag=1):
    agent = Agent(update_bound=bound)
    history = simulate(agent, city, truth, seed=3).history()
    plans = [imagine(agent, city, history[:t], truth, seed=4) for t in range(len(history))]
    steps = np.arange(1, len(history))
    return steps[[plans[t - lag].actions[0][lag] != history[t][0] for t in steps]]


def tower(steps):
    return "\n".join(["D.E", *["#.#"] * (steps - 1), "#@A"])


def targets(reward, values, epsilon, others_only=False):
    if not values:
        return [reward, reward]
    ranked = np.sort(values)
    at_random = ranked[:-1] if others_only else ranked
    return reward + ranked[-1] - np.array([0, epsilon * (ranked[-1] - at_random.mean())])


def stroll(qualities, doors, bound, judges_truly=False):
    q, p = np.array([*qualities]), np.array([*qualities.values()])
    plans = [q @ p]
    for _ in range(doors):
        plans.append(np.maximum(q, plans[-1]) @ p)
    earns = q @ p
    for ahead in range(1, doors):
        bar = earns if judges_truly else plans[min(bound, ahead - 1)]
        earns = np.where(q > bar, q, earns) @ p
    return [plans[min(bound, doors - 1)], earns]


ANSWERS = {
    "value_of_looking": (
        looking,
        [
            (looking_beats_fallback, "if its mean is higher"),
            (lambda q, fallback: looking_beats_fallback(q, fallback) + fallback, "subtract"),
        ],
    ),
    "first_sight": (
        sight,
        [
            (lambda rows, name: sight(rows, name) + 1, "step into the restaurant"),
            (partial(sight, passable=".@ABCDE"), "through another restaurant"),
        ],
    ),
    "second_thoughts": (
        thoughts,
        [
            (lambda *case: thoughts(*case) + 1, "one too high"),
            (partial(thoughts, lag=0), "one step earlier"),
        ],
    ),
    "defeat": (
        lambda bound: tower(bound + 1),
        [(tower, "too near"), (lambda bound: tower(bound + 2), "too far")],
    ),
    "targets": (
        targets,
        [
            (lambda *case: targets(*case)[::-1], "swapped"),
            (partial(targets, others_only=True), "the best one included"),
        ],
    ),
    "stroll": (
        stroll,
        [
            (lambda *case: [stroll(*case)[0]] * 2, "plans again"),
            (lambda q, doors, bound: stroll(q, doors, bound + 1), "C_m + 1"),
            (partial(stroll, judges_truly=True), "myopic plan"),
        ],
    ),
}
