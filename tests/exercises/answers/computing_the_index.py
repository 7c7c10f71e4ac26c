"""Trial answers to the exercises on computing the index."""

from functools import partial

import numpy as np
from scipy.optimize import linprog

from bounded_agents.gittins import lecture


def runner_up_by_series(P, r, gamma):
    """Sum the stay in the top state, step by step."""
    top = np.argmax(r)
    stay = gamma * P[:, top] * ((gamma * P[top, top]) ** np.arange(5000)).sum()
    return np.delete((r + stay * r[top]) / (1 + stay), top).max()


def runner_up_with_one_visit(P, r, gamma):
    top = np.argmax(r)
    others = [s for s in range(len(r)) if s != top]
    return max((r[s] + gamma * P[s, top] * r[top]) / (1 + gamma * P[s, top]) for s in others)


def newton_step(P, r, gamma, state, offer):
    gain, nearby = (lecture.advantage(P, r, gamma, x)[state] for x in (offer, offer + 1e-6))
    return offer + gain * 1e-6 / (gain - nearby)


def offer_with_rows_zeroed(P, r, gamma, state, offer):
    playing = lecture.advantage(P, r, gamma, offer) > 0
    inverse = np.linalg.inv(np.eye(len(r)) - gamma * np.diag(playing) @ P)
    return (inverse @ r)[state] / inverse[state].sum()


def restart_by_iteration(P, r, gamma, state):
    v = np.zeros(len(r))
    for _ in range(400):
        play = r + gamma * P @ v
        v = np.maximum(play, play[state])
    return v.tolist()


def restart_with_default_bounds(P, r, gamma, state):
    n = len(r)
    rows = np.r_[gamma * P - np.eye(n), gamma * P[state] - np.eye(n)]
    return linprog(np.ones(n), rows, -np.r_[r, np.full(n, r[state])]).x


def never_restarts(P, r, gamma, state):
    return linprog(np.ones(len(r)), gamma * P - np.eye(len(r)), -r, bounds=(None, None)).x


def lump_sum_as_a_value(P, r, gamma, state, bounds=(None, None)):
    """Put v[state] in the place of L."""
    eye = np.eye(len(r))
    rows = np.r_[gamma * P - eye, eye[state] - eye]
    return linprog(np.ones(len(r)), rows, np.r_[-r, 0 * r], bounds=bounds).x[state]


def beta_by_calibration(a, b, gamma, pulls):
    low, high = 0, 1
    for _ in range(30):
        offer = (low + high) / 2
        gain = ((a + np.arange(pulls + 1)) / (a + b + pulls) - offer) / (1 - gamma)
        for n in reversed(range(pulls)):
            mean, later = (a + np.arange(n + 1)) / (a + b + n), gain.clip(0)
            gain = mean - offer + gamma * (mean * later[1:] + (1 - mean) * later[:-1])
        low, high = (offer, high) if gain[0] > 0 else (low, offer)
    return low


ANSWERS = {
    "stopping_set": (
        lambda table, state: np.flatnonzero(np.array(table) < table[state]),
        [
            (lambda table, s: {i for i, x in enumerate(table) if x <= table[s]}, "strictly"),
            (lambda table, s: {i for i, x in enumerate(table) if x > table[s]}, "higher index"),
            (lambda table, s: [x for x in table if x < table[s]], "numbers"),
        ],
    ),
    "runner_up": (
        runner_up_by_series,
        [
            (lambda P, r, gamma: sorted(r)[-2], "second largest reward"),
            (runner_up_with_one_visit, "only once"),
        ],
    ),
    "counter_offer": (
        newton_step,
        [
            (offer_with_rows_zeroed, "zero the columns"),
            (lambda P, r, gamma, s, offer: lecture.restart(P, r, gamma, s), "index itself"),
        ],
    ),
    "restart_values": (
        restart_by_iteration,
        [(restart_with_default_bounds, "pass bounds"), (never_restarts, "never restarts")],
    ),
    "lump_sum": (
        lump_sum_as_a_value,
        [
            (partial(lump_sum_as_a_value, bounds=(0, None)), "pass bounds"),
            (lecture.linear_program, "this is the index"),
        ],
    ),
    "beta_restart": (
        beta_by_calibration,
        [
            (lambda a, b, g, n: beta_by_calibration(a, b, g, n) / (1 - g), "multiply"),
            (lambda a, b, g, n: beta_by_calibration(a, b, g, n + 1), "one pull too many"),
        ],
    ),
}
