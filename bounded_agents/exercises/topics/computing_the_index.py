"""Checks for the exercises on computing the index."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from ... import gittins
from ..._arrays import Floats
from ..exercise import Cases, Exercise, Miss, same
from ..rules import LIBRARY, Ban


def _chains() -> Iterator[tuple[Floats, Floats, float]]:
    """Chains with chances in tenths and no two rewards alike."""
    P = np.array([[0.2, 0.0, 0.8], [0.0, 1.0, 0.0], [0.0, 0.5, 0.5]])
    yield P, np.array([1.0, 2.0, 8.0]), 0.5
    yield P, np.array([-6.0, -4.0, -1.0]), 0.5
    rng = np.random.default_rng(0)
    for n, gamma in ((3, 0.5), (3, 0.9), (4, 0.8), (5, 0.9), (6, 0.95)):
        P = rng.multinomial(10, np.ones(n) / n, size=n) / 10
        yield P, rng.choice(np.arange(-9.0, 10), n, replace=False), gamma


def _states() -> Cases:
    for P, r, gamma in _chains():
        for state in range(len(r)):
            yield P, r, gamma, state


def _tables() -> Cases:
    yield [6, 8, 4], 0
    yield [3, 5, 1], 1
    yield [2, 2, 0, 7], 1
    yield [4], 0
    rng = np.random.default_rng(1)
    for n in (5, 7, 10):
        yield (rng.integers(-6, 7, n) / 2).tolist(), int(rng.integers(n))


def _judge_stopping_set(given: Any, table: list[float], state: int) -> Miss | None:
    ranking = np.argsort(table).tolist()
    first = sorted(table).index(table[state])
    past = first + table.count(table[state])
    if not isinstance(given, str) and same(given, set(ranking[:first]), 0):
        return None
    slips = {
        "this includes the state itself; an index must be strictly lower": ranking[:past],
        "these have a higher index; they are where one plays on": ranking[past:],
        "these are the states in which one plays on": ranking[first:],
        "these are the indices; give the states' numbers": sorted(table)[:first],
    }
    slip = next((s for s, wrong in slips.items() if same(given, set(wrong), 0)), "")
    return Miss(f"the states {sorted(ranking[:first])}", slip)


def _runner_up(P: Floats, r: Floats, gamma: float) -> float:
    return float(np.sort(gittins.indices(P, r, gamma))[-2])


def _one_visit(P: Floats, r: Floats, gamma: float) -> float:
    top = r.argmax()
    return float(np.delete((r + gamma * P[:, top] * r[top]) / (1 + gamma * P[:, top]), top).max())


def _offers() -> Cases:
    for P, r, gamma, state in _states():
        for offer in (r.min() - 0.25, r.mean().round() + 0.25, r.max() + 0.25):
            yield P, r, gamma, state, float(offer)


def _best_rule(P: Floats, r: Floats, gamma: float, state: int, offer: float) -> Floats:
    """The reward and time of the most profitable rule, out of all of them."""
    rules = np.array([*product((0, 1), repeat=len(r))])
    visits = np.linalg.inv(np.eye(len(r)) - gamma * P * rules[:, None])[:, state]
    best = visits[(visits @ (r - offer)).argmax()]
    return np.array([best @ r, best.sum()])


def _counter_offer(P: Floats, r: Floats, gamma: float, state: int, offer: float) -> float:
    return float(np.divide(*_best_rule(P, r, gamma, state, offer)))


def _rows_masked(P: Floats, r: Floats, gamma: float, state: int, offer: float) -> float:
    playing = gittins.indices(P, r, gamma) > offer
    visits = np.linalg.inv(np.eye(len(r)) - gamma * P * playing[:, None])[state]
    return float(visits @ r / visits.sum())


def _restart_values(P: Floats, r: Floats, gamma: float, state: int) -> Floats:
    """Restarting is as good as retiring on the state's index."""
    return _retirement_values(P, r, gamma, gittins.indices(P, r, gamma)[state])


def _retirement_values(P: Floats, r: Floats, gamma: float, offer: float) -> Floats:
    gain = gittins.lecture.advantage(P, r, gamma, offer)
    return np.asarray(offer / (1 - gamma) + gain.clip(0))


def _lump_sum(P: Floats, r: Floats, gamma: float, state: int) -> float:
    return gittins.index(P, r, gamma, state).value / (1 - gamma)


def _beta_arms() -> Cases:
    yield 1, 1, 0.5, 1
    yield 1, 1, 0.9, 2
    yield 3, 2, 0.9, 0
    yield from ((2, 1, 0.8, 3), (1, 4, 0.9, 5), (0.5, 0.5, 0.7, 6), (2, 3, 0.9, 8))


def _cut_index(a: float, b: float, gamma: float, pulls: int) -> float:
    """The index from the whole matrix of the cut chain."""
    wins, losses = np.indices((pulls + 1, pulls + 1)).reshape(2, -1)
    means = (a + wins) / (a + b + wins + losses)
    P, learning = np.diag(1.0 * (wins + losses >= pulls)), np.flatnonzero(wins + losses < pulls)
    P[learning, learning + pulls + 1] = means[learning]
    P[learning, learning + 1] = 1 - means[learning]
    return float(gittins.indices(P, means, gamma)[0])


_UNSOLVED: dict[type, str] = {
    type(None): (
        "linprog gives None when it finds no solution. It takes only A @ x <= b, so flip "
        "the sign of both sides of each >=; and do return its x"
    )
}

EXERCISES = {
    "stopping_set": Exercise(title="The stopping set", cases=_tables, judge=_judge_stopping_set),
    "runner_up": Exercise(
        title="Round 2 without a solver",
        forbids=(LIBRARY, Ban("a linear solver", ("numpy.linalg", "scipy.linalg"))),
        cases=_chains,
        expected=_runner_up,
        slips={
            "this is the second largest reward; a state may also run on through the top one": (
                lambda P, r, gamma: np.sort(r)[-2]
            ),
            "this plays the top state only once; the chain may stay there": _one_visit,
            "this is the top state's own index; leave that state out": lambda P, r, gamma: r.max(),
        },
    ),
    "counter_offer": Exercise(
        title="Faster bargaining",
        cases=_offers,
        expected=_counter_offer,
        slips={
            "this is the index itself; give the ratio of the rule that suits this offer": (
                lambda P, r, gamma, state, offer: gittins.indices(P, r, gamma)[state]
            ),
            "this zeroes rows of P; zero the columns of the stopping states": _rows_masked,
            "this is the reward alone; divide it by the discounted time": (
                lambda P, r, gamma, state, offer: _best_rule(P, r, gamma, state, offer)[0]
            ),
        },
    ),
    "restart_values": Exercise(
        title="Restart as a linear program",
        accidents=_UNSOLVED,
        cases=_states,
        expected=_restart_values,
        slips={
            "this never restarts; add the second set of constraints": (
                lambda P, r, gamma, state: np.linalg.solve(np.eye(len(r)) - gamma * P, r)
            ),
            "linprog keeps every variable at 0 or above unless you pass bounds": (
                lambda P, r, gamma, state: _retirement_values(
                    P, r, gamma, max(gittins.index(P, r, gamma, state).value, 0)
                )
            ),
            "these are per period; return v itself": (
                lambda P, r, gamma, state: (1 - gamma) * _restart_values(P, r, gamma, state)
            ),
        },
    ),
    "lump_sum": Exercise(
        title="Let the solver name the offer",
        accidents=_UNSOLVED,
        cases=_states,
        expected=_lump_sum,
        slips={
            "this is the index; return the lump sum L": (
                lambda P, r, gamma, state: (1 - gamma) * _lump_sum(P, r, gamma, state)
            ),
            "linprog keeps L at 0 or above unless you pass bounds": (
                lambda P, r, gamma, state: max(_lump_sum(P, r, gamma, state), 0)
            ),
        },
    ),
    "beta_restart": Exercise(
        title="A Beta arm without a matrix",
        cases=_beta_arms,
        expected=_cut_index,
        slips={
            "this is the value v; multiply it by 1 − gamma": (
                lambda a, b, gamma, pulls: _cut_index(a, b, gamma, pulls) / (1 - gamma)
            ),
            "this is the mean; allow a restart in every state, the last layer included": (
                lambda a, b, gamma, pulls: a / (a + b)
            ),
            "this learns from one pull too many": (
                lambda a, b, gamma, pulls: _cut_index(a, b, gamma, pulls + 1)
            ),
        },
    ),
}
