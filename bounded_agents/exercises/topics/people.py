"""Checks for the exercises on people."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._arrays import Floats
from ...agents import Agent, Forgetful, Habitual
from ...priors import Beta
from ...simulation import simulate
from ...worlds import Arm, Bandit
from ..exercise import Cases, Exercise
from ..rules import LIBRARY

Steps = list[tuple[int, int]]
FLAT = [Arm(Beta(1, 1))] * 2


def _history(trials: int, rng: np.random.Generator) -> Steps:
    return [(arm, won) for arm, won in rng.integers(2, size=(trials, 2)).tolist()]


def _stay_cases() -> Cases:
    yield ([[(0, 1), (0, 0), (1, 0), (1, 1)]],)
    yield ([[(0, 0), (0, 1), (1, 1)], [(0, 1), (0, 0), (0, 0), (1, 0)]],)
    rng = np.random.default_rng(0)
    for games in 3, 8:
        yield ([_history(12, rng) for _ in range(games)],)


def _stay_rates(games: list[Steps], lag: int = 0) -> list[float]:
    stayed = np.concatenate([np.diff(np.array(game)[:, 0]) == 0 for game in games])
    won = np.concatenate([np.array(game)[lag : len(game) - 1 + lag, 1] for game in games])
    counts = np.bincount(1 - won, minlength=2).clip(1)
    return list(np.bincount(1 - won, stayed, 2) / counts)


def _faded_cases() -> Cases:
    yield [(0, 1)], 0.5
    yield [(0, 1), (1, 0)], 0.5
    rng = np.random.default_rng(1)
    for trials, rate in (5, 0.25), (8, 0), (6, 1), (40, 0.1):
        yield _history(trials, rng), rate


def _faded(history: Steps, rate: float, ages: Callable[[Any], Any] | None = None) -> list[float]:
    """Each pull counts (1 − rate) to the power of its age."""
    arms, prizes = np.array(history).T
    own = [arms == 0, arms == 1]
    weights = [o * (1 - rate) ** (ages(o) if ages else np.arange(len(o))[::-1]) for o in own]
    return [(1 + w @ prizes) / (2 + w.sum()) for w in weights]


def _habit_cases() -> Cases:
    yield [(0, 1), (0, 0)], 6, 1, 0
    yield [(1, 0), (1, 1), (0, 1)], 0, 0, 2
    rng = np.random.default_rng(2)
    for trials, *values in (6, 4, -1, 1.5), (20, 9, 0.5, 2), (300, 3, 1, -1):
        yield _history(trials, rng), *values


def _habit(history: Steps, alpha: float, stay: float, trace: float, rate: float = 0.5) -> float:
    player = Habitual(Agent(alpha, reward_bound=1), stay, 0, trace, rate)
    return player.log_likelihood(Bandit(FLAT, len(history)), history)


def _shrink_cases() -> Cases:
    yield [4.0], [1.0], 0.0, 1.0
    yield [4.0, 4.0], [0.5, 3.0], 1.0, 2.0
    rng = np.random.default_rng(3)
    yield rng.normal(2, 2, 6).round(2).tolist(), rng.uniform(0.2, 3, 6).round(2).tolist(), 2.0, 0.7


def _shrunk(estimates: list[float], errors: list[float], mean: float, spread: float) -> Floats:
    """The mean of the posterior, by adding it up over a fine grid."""
    grid = np.linspace(min(mean, *estimates) - 8 * spread, max(mean, *estimates) + 8 * spread, 4001)
    logs = -(((grid - np.c_[estimates]) / np.c_[errors]) ** 2 + ((grid - mean) / spread) ** 2) / 2
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(weights @ grid / weights.sum(axis=1))


def _paired_cases() -> Cases:
    yield [0.5, 0.9], [0.4, 0.6]
    rng = np.random.default_rng(4)
    for people in 5, 30:
        own = rng.uniform(0.2, 0.7, people)
        yield own.round(3).tolist(), (own + rng.normal(0.05, 0.08, people)).round(3).tolist()


def _paired(first: list[float], second: list[float], pair: int = 1, ddof: int = 1) -> list[float]:
    """The variance of a difference, from the two variances and the covariance."""
    spread = np.cov(first, second, ddof=ddof)
    error = 2 * math.sqrt((spread.trace() - 2 * pair * spread[0, 1]) / len(first))
    return [float(np.mean(first) - np.mean(second) + side * error) for side in (-1, 1)]


def _horizon_cases() -> Cases:
    planner, steps = Agent(8, update_bound=1), [(0, 1), (0, 0)]
    yield planner, steps, 6
    yield Habitual(planner, stay=2), steps, 6
    yield Agent(8, reward_bound=1), steps, 6
    rng = np.random.default_rng(5)
    for free in 3, 10:
        history = simulate(Agent(0), Bandit(FLAT, 5), seed=int(rng.integers(99))).history()
        yield Forgetful(Agent(round(rng.uniform(3, 9), 1), update_bound=2), 0.1), history, free


def _horizon(policy: Any, history: Steps, free: int) -> float:
    """Each log odds is a difference of two log likelihoods."""
    long, short = (
        np.subtract(*(policy.log_likelihood(game, [*history, (arm, 0)]) for arm in (1, 0)))
        for game in (Bandit(FLAT, len(history) + free), Bandit(FLAT, len(history) + 1))
    )
    return float(long - short)


def _horizon_in_chances(policy: Any, history: Steps, free: int) -> float:
    games = Bandit(FLAT, len(history) + free), Bandit(FLAT, len(history) + 1)
    return float(np.subtract(*(policy.action_probabilities(game, history)[1] for game in games)))


def _evidence_cases() -> Cases:
    yield 1, 0, 2.0
    yield 8, 2, 2.0
    yield 5, 5, 10.0
    yield 1000, 0, 10.0
    rng = np.random.default_rng(6)
    for most in 40, 3000:
        yield *rng.integers(most // 2, most, 2).tolist(), round(rng.uniform(0.5, 4), 1)


def _logs(stays: int, switches: int, stay: Floats) -> Floats:
    return np.asarray(stays * stay - (stays + switches) * np.logaddexp(0, stay))


def _evidence(stays: int, switches: int, spread: float) -> float:
    """Gauss-Legendre quadrature, in panels, over the prior's standard scale."""
    nodes, weights = np.polynomial.legendre.leggauss(8)
    z = np.linspace(-8, 8, 2001)[:, None] + 0.004 * nodes
    logs = _logs(stays, switches, spread * z) - z**2 / 2 + np.log(0.004 * weights)
    return float(np.logaddexp.reduce(logs.ravel()) - math.log(2 * math.pi) / 2)


EXERCISES = {
    "stay_rates": Exercise(
        title="Staying after a win and a loss",
        cases=_stay_cases,
        expected=_stay_rates,
        slips={
            "this sorts each pair by its second prize; use the first": lambda g: _stay_rates(g, 1),
            "this runs one game into the next": lambda games: _stay_rates(
                [[step for game in games for step in game]]
            ),
            "the rate after a win comes first": lambda games: _stay_rates(games)[::-1],
        },
    ),
    "faded_means": Exercise(
        title="A fading memory",
        cases=_faded_cases,
        expected=_faded,
        slips={
            "this fades the new outcome too; fade first, then count": lambda h, rate: _faded(
                h, rate, lambda own: np.arange(len(own), 0, -1)
            ),
            "this fades only the arm that is pulled; fade both": lambda h, rate: _faded(
                h, rate, lambda own: own.sum() - own.cumsum()
            ),
            "`rate` is the share that is lost, not kept": lambda h, rate: _faded(h, 1 - rate),
            "nothing fades": lambda h, rate: _faded(h, 0),
        },
    ),
    "habit_log_likelihood": Exercise(
        title="The likelihood of a habit",
        forbids=(LIBRARY,),
        cases=_habit_cases,
        expected=_habit,
        slips={
            "this leaves out the bonus for staying": lambda h, a, s, t: _habit(h, a, 0, t),
            "this leaves out the trace": lambda h, a, s, t: _habit(h, a, s, 0),
            "the trace should move only halfway": lambda h, a, s, t: _habit(h, a, s, t, 1),
            "alpha multiplies the mean, and not the bonuses": lambda h, a, s, t: _habit(
                h, a, a * s, a * t
            ),
        },
    ),
    "shrunk": Exercise(
        title="Shrinkage",
        cases=_shrink_cases,
        expected=_shrunk,
        slips={
            "a weight is 1 over the square of an error or a spread": lambda x, e, m, s: _shrunk(
                x, [math.sqrt(each) for each in e], m, math.sqrt(s)
            ),
            "the weights have changed places: a larger error counts for less": lambda x, e, m, s: (
                _shrunk(x, [s * s / each for each in e], m, s)
            ),
        },
    ),
    "paired_interval": Exercise(
        title="A paired interval",
        cases=_paired_cases,
        expected=_paired,
        slips={
            "this is not paired; subtract person by person first": lambda a, b: _paired(a, b, 0),
            "divide the squares by n − 1, not by n": lambda a, b: _paired(a, b, ddof=0),
            "this is second minus first": lambda a, b: _paired(b, a),
        },
    ),
    "horizon_effect": Exercise(
        title="A measure that habit cannot move",
        cases=_horizon_cases,
        expected=_horizon,
        slips={
            "this subtracts probabilities; take log odds first": _horizon_in_chances,
            "this is short minus long, or the odds of arm 0": lambda *case: -_horizon(*case),
        },
    ),
    "log_evidence": Exercise(
        title="Evidence, and Occam's razor",
        accidents={
            ValueError: "the likelihood has underflowed to 0; take out the largest logarithm first",
            ZeroDivisionError: "p has rounded to 1, so log(1 − p) is −∞; use `np.logaddexp`",
        },
        cases=_evidence_cases,
        expected=_evidence,
        slips={
            "this is the best likelihood; average it over the prior": lambda *case: max(
                _logs(case[0], case[1], np.linspace(-12, 12, 24001))
            ),
            "this is the evidence; return its logarithm": lambda *case: math.exp(_evidence(*case)),
            "the likelihood has underflowed to 0; take out the largest logarithm first": (
                lambda *case: -math.inf
            ),
        },
        tolerance=0.005,
    ),
}
