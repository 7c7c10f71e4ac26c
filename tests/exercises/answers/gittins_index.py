"""Trial answers to the exercises on the Gittins index."""

from functools import cache, partial

import numpy as np
from scipy import special


def record_by_rising_factorials(a, b, outcomes):
    wins, pulls = sum(outcomes), len(outcomes)
    return special.poch(a, wins) * special.poch(b, pulls - wins) / special.poch(a + b, pulls)


def record_without_learning(a, b, outcomes):
    return np.prod([(a if won else b) / (a + b) for won in outcomes])


def record_updated_too_soon(a, b, outcomes):
    chance = 1
    for won in outcomes:
        a, b = a + won, b + 1 - won
        chance *= (a if won else b) / (a + b)
    return chance


def ranked_by(score):
    return lambda jobs, gamma: np.argsort([-score(t, r, gamma) for t, r in jobs])


def index_by_bisection(rewards, gamma):
    low, high = min(rewards), max(rewards)
    for _ in range(40):
        tax = (low + high) / 2
        profits = np.cumsum([gamma**t * (r - tax) for t, r in enumerate(rewards)])
        low, high = (tax, high) if profits.max() > 0 else (low, tax)
    return round(low, 3)


def index_without_stopping(rewards, gamma):
    weights = gamma ** np.arange(len(rewards))
    return weights @ rewards / weights.sum()


def index_with_plain_time(rewards, gamma):
    t = np.arange(len(rewards))
    return max(np.cumsum(gamma**t * rewards) / (t + 1))


def tax_by_playing(paths, gamma):
    taxes, total, weight = [np.inf] * len(paths), 0, 1
    while any(paths):
        arm = max((i for i, path in enumerate(paths) if path), key=lambda i: paths[i][0])
        taxes[arm] = min(taxes[arm], paths[arm][0])
        paths = [path[1:] if i == arm else path for i, path in enumerate(paths)]
        total, weight = total + weight * taxes[arm], weight * gamma
    return total


def tax_of_raw_indices(paths, gamma):
    return sum(gamma**t * x for t, x in enumerate(np.sort(np.concatenate(paths))[::-1]))


def tax_arm_by_arm(paths, gamma):
    taxes = np.concatenate([np.minimum.accumulate(path) for path in paths])
    return sum(gamma**t * x for t, x in enumerate(taxes))


def ratio_by_recursion(a, b, gamma, losses, learns=True):
    @cache
    def totals(won, lost):
        if lost == losses or won == 120:
            return np.zeros(2)
        mean = (a + won) / (a + b + won + lost) if learns else a / (a + b)
        later = mean * totals(won + 1, lost) + (1 - mean) * totals(won, lost + 1)
        return np.array([mean, 1]) + gamma * later

    return np.divide(*totals(0, 0))


def joint_by_flat_matrices(P1, r1, P2, r2, gamma, restless=False):
    n, m = len(r1), len(r2)
    first = np.kron(P1, P2 if restless else np.eye(m))
    second = np.kron(P1 if restless else np.eye(n), P2)
    v = np.zeros(n * m)
    for _ in range(400):
        v = np.maximum(np.repeat(r1, m) + gamma * first @ v, np.tile(r2, n) + gamma * second @ v)
    return v.reshape(n, m).tolist()


def joint_without_switching(P1, r1, P2, r2, gamma):
    v1, v2 = (np.linalg.solve(np.eye(len(r)) - gamma * P, r) for P, r in ((P1, r1), (P2, r2)))
    return np.maximum(v1[:, None], v2)


ANSWERS = {
    "record_chance": (
        record_by_rising_factorials,
        [(record_without_learning, "prior's mean"), (record_updated_too_soon, "before the pull")],
    ),
    "schedule": (
        ranked_by(lambda t, r, gamma: r / (gamma**-t - 1)),
        [
            (ranked_by(lambda t, r, gamma: r / t), "reward per day"),
            (ranked_by(lambda t, r, gamma: r * gamma**t), "other jobs wait"),
            (ranked_by(lambda t, r, gamma: r), "reward alone"),
            (ranked_by(lambda t, r, gamma: r / (1 - gamma**-t)), "worst order"),
            (lambda jobs, gamma: sorted(jobs), "position"),
        ],
    ),
    "sequence_index": (
        index_by_bisection,
        [
            (index_without_stopping, "never stops early"),
            (index_with_plain_time, "discount the time"),
            (lambda *case: max(index_by_bisection(*case), 0), "must pull once"),
        ],
    ),
    "most_tax": (
        tax_by_playing,
        [(tax_of_raw_indices, "lowest index so far"), (tax_arm_by_arm, "interleave")],
    ),
    "quitting_ratio": (
        ratio_by_recursion,
        [
            (lambda a, b, gamma, n: ratio_by_recursion(a, b, gamma, n + 1), "one loss too many"),
            (partial(ratio_by_recursion, learns=False), "prior's mean"),
        ],
    ),
    "joint_values": (
        joint_by_flat_matrices,
        [
            (partial(joint_by_flat_matrices, restless=True), "frozen"),
            (joint_without_switching, "may switch"),
        ],
    ),
}
