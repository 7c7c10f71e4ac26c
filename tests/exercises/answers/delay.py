"""Trial answers to the exercises on delay."""

import numpy as np


def first_to_go(films, discount, sight=None):
    for week, film in enumerate(films):
        later = [discount(d) * f for d, f in enumerate(films[week:][:sight])]
        if film == max(later):
            return week


def first_plan(films, discount):
    return np.argmax([discount(d) * film for d, film in enumerate(films)])


def foreseen(films, discount):
    if len(films) == 1:
        return 0
    otherwise = 1 + foreseen(films[1:], discount)
    return 0 if films[0] > discount(otherwise) * films[otherwise] else otherwise


def by_streams(moves, state, left, discount, alpha):
    """Keep each action's expected reward at every later step, and discount only at the end."""
    weights = np.array([discount(d) for d in range(left)])

    def streams(state, left):
        found = {}
        for action, (reward, after) in moves[state].items():
            rest = np.zeros(left - 1)
            if left > 1 and moves[after]:
                options = np.array([*streams(after, left - 1).values()])
                odds = np.exp(alpha * options @ weights[: left - 1])
                rest = odds @ options / odds.sum()
            found[action] = np.array([reward, *rest])
        return found

    return {action: stream @ weights for action, stream in streams(state, left).items()}


def naive_values(moves, state, left, discount, alpha, d=0):
    values = {}
    for action, (reward, after) in moves[state].items():
        values[action] = discount(d) * reward
        if left > 1 and moves[after]:
            q = np.array([*naive_values(moves, after, left - 1, discount, alpha, d + 1).values()])
            values[action] += np.average(q, weights=np.exp(alpha * q))
    return values


def delays_never_restart(films, D):
    for week, film in enumerate(films):
        if all(film > D(t) * films[t] for t in range(week + 1, len(films))):
            return week


ANSWERS = {
    "present_value": (
        lambda rewards, D: np.dot(rewards, D(np.arange(len(rewards)))).round(3),
        [
            (lambda rewards, D: sum(D(d) * r for d, r in enumerate(rewards, 1)), "delay 0"),
            (lambda rewards, D: sum(D(1) ** d * r for d, r in enumerate(rewards)), "compounds"),
        ],
    ),
    "impatience": (
        lambda small, soon, large, late: (large / small - 1) / (late - soon * large / small),
        [
            (lambda small, soon, large, late: (large / small - 1) / late, "undiscounted"),
            (lambda small, soon, large, late: (large / small - 1) / (late - soon), "gap"),
        ],
    ),
    "naive_week": (
        first_to_go,
        [
            (first_plan, "plans afresh"),
            (lambda films, D: first_to_go(films, D) + 1, "count from 0"),
            (lambda films, D: first_to_go(films, D, sight=2), "every later week"),
            (delays_never_restart, "from this week"),
        ],
    ),
    "sophisticated_week": (
        foreseen,
        [(first_to_go, "naive week"), (lambda films, D: np.argmax(films), "ignores the discount")],
    ),
    "cruel_programme": (
        lambda k: np.array([1, 1 + 0.99 * k, (1 + 2 * k) * (1 + k / 1000)]),
        [
            (lambda k: [3, 2, 1], "goes at once"),
            (lambda k: [1, 10, 100], "hold out"),
            (lambda k: [1, 5, 8], "first film"),
        ],
    ),
    "sophisticated_values": (
        by_streams,
        [
            (naive_values, "naive agent"),
            (lambda moves, state, left, D, alpha: by_streams(moves, state, left, D, 50), "softmax"),
            (lambda m, state, left, D, alpha: by_streams(m, state, left + 1, D, alpha), "too many"),
        ],
    ),
}
