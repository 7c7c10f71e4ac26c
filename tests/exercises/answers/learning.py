"""Trial answers to the exercises on learning."""

from functools import partial

import numpy as np
from scipy.special import beta, softmax


def record(a, b, results):
    return beta(a + results.count(1), b + results.count(0)) / beta(a, b)


def never_learns(a, b, results):
    return (a / (a + b)) ** results.count(1) * (b / (a + b)) ** results.count(0)


def learns_too_soon(a, b, results):
    chance = 1
    for won in results:
        a, b = a + won, b + 1 - won
        chance *= (a if won else b) / (a + b)
    return chance


def matrix(table, rows, columns):
    return np.array([[table[row].get(column, 0) for column in columns] for row in rows])


def update(belief, transition, likelihood, rule=lambda b, T, seen: b @ T * seen, rescale=True):
    states = list(likelihood)
    b, seen = np.array([[d.get(s, 0) for s in states] for d in (belief, likelihood)])
    after = rule(b, matrix(transition, states, states), seen)
    return dict(zip(states, after / (after.sum() if rescale else 1), strict=True))


def long_record(chances, weights, wins, losses):
    return softmax(np.log(weights) + wins * np.log(chances) + losses * np.log1p(-np.array(chances)))


def underflows(chances, weights, wins, losses):
    p = np.array(chances)
    after = weights * p**wins * (1 - p) ** losses
    return after / after.sum()


def stakes(belief, payoffs):
    return matrix(payoffs, payoffs, belief) * list(belief.values())


def clairvoyance(belief, payoffs):
    """The least expected regret."""
    table = stakes(belief, payoffs)
    return (table.max(axis=0) - table).sum(axis=1).min()


def clue(belief, payoffs, sensor, baseline=True, choose_first=False):
    clues = {o for row in sensor.values() for o in row}
    table = stakes(belief, payoffs) @ matrix(sensor, belief, clues)
    blind = table.sum(axis=1).max()
    return (blind if choose_first else table.max(axis=0).sum()) - blind * baseline


def first_pull(known, a, b, trials, step=1):
    """Once the known arm is the best, it stays the best."""

    def risky(a, b, n):
        p = a / (a + b)
        return p + p * value(a + step, b, n - 1) + (1 - p) * value(a, b + step, n - 1)

    def value(a, b, n):
        return max(known * n, risky(a, b, n)) if n else 0

    return np.array([known + value(a, b, trials - 1), risky(a, b, trials)])


ANSWERS = {
    "record": (record, [(never_learns, "never updates"), (learns_too_soon, "before predicting")]),
    "update": (
        update,
        [
            (partial(update, rescale=False), "rescaled"),
            (partial(update, rule=lambda b, T, seen: b * seen), "the transition"),
            (partial(update, rule=lambda b, T, seen: (b * seen) @ T), "before it moves"),
        ],
    ),
    "long_record": (
        long_record,
        [
            (underflows, "underflowed"),
            (lambda p, weights, wins, losses: long_record(p, 1, wins, losses), "prior weights"),
            (lambda p, weights, wins, losses: long_record(p, weights, wins, 0), "the losses"),
        ],
    ),
    "clairvoyance": (
        clairvoyance,
        [
            (lambda belief, payoffs: stakes(belief, payoffs).max(axis=0).sum(), "subtract what"),
            (lambda belief, payoffs: -clairvoyance(belief, payoffs), "wrong way round"),
        ],
    ),
    "clue": (
        clue,
        [
            (partial(clue, baseline=False), "subtract what"),
            (partial(clue, choose_first=True), "after the clue"),
            (lambda belief, payoffs, sensor: clairvoyance(belief, payoffs), "revealed the state"),
        ],
    ),
    "first_pull": (
        first_pull,
        [
            (partial(first_pull, step=0), "never changes"),
            (lambda known, a, b, trials: first_pull(known, a, b, trials + 1), "too many"),
        ],
    ),
}
