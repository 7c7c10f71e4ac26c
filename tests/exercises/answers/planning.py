"""Trial answers to the exercises on planning."""

from functools import partial
from math import inf

import numpy as np

from bounded_agents import World


def ledge(steps, risk, hut=10, fall_ends=True):
    value = (1 - risk) * hut - 10 * risk
    for _ in range(steps - 1):
        value = (1 - risk) * (value - 0.5) + risk * (-10 + (0 if fall_ends else value))
    return round(value, 3)


def softmax(values, alpha):
    q = np.array(list(values.values()), float)
    if alpha == inf:
        chances = (q == q.max()) / np.sum(q == q.max())
    else:
        chances = np.exp(alpha * q - np.logaddexp.reduce(alpha * q))
    return dict(zip(values, chances, strict=True))


def overflows(values, alpha):
    weights = np.exp(alpha * np.array(list(values.values()), float))
    return dict(zip(values, weights / weights.sum(), strict=True))


def first_of_a_tie(values, alpha):
    return {max(values, key=values.get): 1} if alpha == inf else softmax(values, alpha)


def no_case_for_infinity(values, alpha):
    return overflows({a: v - max(values.values()) for a, v in values.items()}, alpha)


def worth(outcomes, values):
    chances, states, rewards = zip(*outcomes, strict=True)
    return np.dot(chances, np.add(rewards, [values[s] for s in states]))


def backup(mdp, values, choose=np.max, in_place=False):
    new = values if in_place else {}
    for state, actions in mdp.items():
        new[state] = choose([worth(outcomes, values) for outcomes in actions.values()] or [0])
    return new


def dice_game(sides, turns, after_bust="bust", after_bank="banked"):
    """The state is the earlier pot and the latest roll."""

    def transition(rolls, action):
        if action == "bank":
            return {after_bank: 1}
        faces = range(2, sides + 1)
        return {after_bust: 1 / sides} | {(sum(rolls), face): 1 / sides for face in faces}

    return World(
        prior={(): 1},
        actions=lambda rolls: [] if isinstance(rolls, str) else ["bank", "roll"],
        transition=transition,
        utility=lambda rolls, action, _: sum(rolls) * (action == "bank"),
        horizon=turns,
    )


def whereabouts(mdp, policy, start, steps, keep=True):
    if steps == 0 or not mdp[start]:
        return {start: 1} if keep or steps == 0 else {}
    branches = [
        (chance, whereabouts(mdp, policy, after, steps - 1, keep))
        for chance, after, _ in mdp[start][policy[start]]
    ]
    return {s: sum(chance * ends.get(s, 0) for chance, ends in branches) for s in mdp}


def overwrites(mdp, policy, start, steps):
    now = {start: 1}
    for _ in range(steps):
        later = {}
        for s, held in now.items():
            for chance, after, _ in mdp[s][policy[s]] if mdp[s] else [(1, s, 0)]:
                later[after] = held * chance
        now = later
    return now


def long_plan(mdp, start, horizon, alpha):
    def mean(q):
        return np.average(q, weights=np.exp(alpha * (np.array(q) - max(q))))

    values = dict.fromkeys(mdp, 0)
    for _ in range(horizon - 1):
        values = backup(mdp, values, mean)
    return {action: worth(outcomes, values) for action, outcomes in mdp[start].items()}


ANSWERS = {
    "ledge": (
        ledge,
        [
            (partial(ledge, hut=9.5), "no step cost"),
            (partial(ledge, fall_ends=False), "after a fall"),
            (lambda steps, risk: ledge(steps + 1, risk), "too many"),
        ],
    ),
    "softmax": (
        softmax,
        [
            (overflows, "too large"),
            (lambda values, alpha: softmax(values, 1), "ignores alpha"),
            (lambda values, alpha: {a: np.exp(alpha * v) for a, v in values.items()}, "sum to 1"),
            (first_of_a_tie, "tied"),
            (no_case_for_infinity, "case of its own"),
        ],
    ),
    "backup": (
        backup,
        [
            (partial(backup, choose=np.mean), "averages"),
            (partial(backup, in_place=True), "overwritten"),
            (lambda mdp, values: backup(mdp, dict.fromkeys(mdp, 0)), "next state"),
        ],
    ),
    "dice_game": (
        dice_game,
        [
            (partial(dice_game, after_bust=()), "after a 1"),
            (partial(dice_game, after_bank=()), "after banking"),
            (lambda sides, turns: dice_game(sides, turns + 1), "too long"),
        ],
    ),
    "whereabouts": (
        whereabouts,
        [
            (partial(whereabouts, keep=False), "have ended"),
            (overwrites, "do not overwrite"),
            (lambda mdp, policy, start, n: whereabouts(mdp, policy, start, n - 1), "too few"),
        ],
    ),
    "long_plan": (
        long_plan,
        [
            (lambda mdp, start, n, alpha: long_plan(mdp, start, n, 1e9), "noisy too"),
            (lambda mdp, start, n, alpha: long_plan(mdp, start, n + 1, alpha), "too many"),
        ],
    ),
}
