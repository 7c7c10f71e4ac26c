"""Checks for the exercises on inferring bounds."""

import math
from itertools import groupby, product
from typing import Any

import numpy as np

from ...agents import Agent
from ...posteriors import beliefs
from ...priors import Belief, Beta, Discrete
from ...simulation import simulate
from ...worlds import Arm, Bandit, long_shot_bandit
from ..exercise import Cases, Exercise, Miss, rounding, same, show
from ..rules import LIBRARY

Steps = list[tuple[int, float]]
Games = list[list[int]]
FLAT = [Arm(Beta(1, 1))] * 2


def _posterior_cases() -> Cases:
    yield ([-1.0, -2.0],)
    yield ([-3.0, -3.0, -4.0],)
    yield ([-2.0, -math.inf, -1.0],)
    yield ([-1000.0, -1001.0],)
    rng = np.random.default_rng(0)
    for level in 5, 3000:
        yield ((-level - 4 * rng.random(6)).round(2).tolist(),)
    yield ([-5000.0, -2.0, -math.inf, -3.0],)


def _judge_posterior(given: Any, logs: list[float]) -> Miss | None:
    values = np.array(logs)
    right = np.exp(values - np.logaddexp.reduce(values))
    if same(given, right, 6e-4):
        return None
    slip = rounding(given, right)
    if same(given, np.exp(values), 6e-4) or same(given, np.exp(values - values.max()), 6e-4):
        slip = "these are not scaled to sum to 1"
    elif np.isfinite(values).all() and same(given, values / values.sum(), 6e-4):
        slip = "this scales the logarithms themselves; take exp first"
    if values.max() < -700 and not slip:
        slip = "exp of a very negative number is 0; subtract the largest logarithm first"
    return Miss(show(right), slip)


def _marginal_cases() -> Cases:
    small = {(1, 0): 0.1, (1, 1): 0.2, (2, 0): 0.4, (2, 1): 0.3}
    yield small, 0
    yield small, 1
    rng = np.random.default_rng(1)
    settings = list(product([1, 10], [1, 2, math.inf], [0, 1]))
    for position in range(3):
        yield dict(zip(settings, rng.dirichlet(np.ones(12)).tolist(), strict=True)), position


def _greedy_cases() -> Cases:
    yield [(0, 1), (0, 0)], 6
    yield [(1, 0), (1, 1), (0, 1)], 2
    yield [(0, 0)], 3
    for seed, (trials, alpha) in enumerate([(6, 0), (10, 4), (25, 12), (1500, 1)]):
        history = simulate(Agent(0), Bandit(FLAT, trials), seed=seed).history()
        yield [(arm, int(prize)) for arm, prize in history], alpha


def _greedy(history: Steps, alpha: float) -> float:
    return Agent(alpha, reward_bound=1).log_likelihood(Bandit(FLAT, len(history)), history)


def _greedy_with_hindsight(history: Steps, alpha: float) -> float:
    bandit, agent = Bandit(FLAT, len(history) + 1), Agent(alpha, reward_bound=1)
    return sum(
        math.log(agent.action_probabilities(bandit, history[: t + 1])[arm])
        for t, (arm, _) in enumerate(history[:50])
    )


def _repeat_cases() -> Cases:
    yield [[0, 0, 0]], [[1, 1, 0]]
    yield [[0, 0, 0], [1, 1]], [[1, 1], [0, 0, 0]]
    rng = np.random.default_rng(2)
    for switch in 0.1, 0.4, 0.8:
        games = [((rng.random(n) < switch).cumsum() % 2).tolist() for n in (5, 9, 1, 12, 7)]
        yield games[:2], games[2:]


def _runs(games: Games) -> tuple[int, int]:
    """Repeats and switches, from the number of unbroken runs."""
    runs = sum(1 for game in games for _ in groupby(game))
    return sum(map(len, games)) - runs, runs - len(games)


def _repeat_loss(seen: Games, unseen: Games, opening: float = 0.5) -> float:
    rate = Beta(1, 1).after(*_runs(seen)).mean
    logs = np.log([rate, 1 - rate, opening]) @ [*_runs(unseen), len(unseen)]
    return -float(logs) / sum(map(len, unseen))


def _joined(games: Games) -> Games:
    return [[arm for game in games for arm in game]]


def _evidence_cases() -> Cases:
    curious, greedy = Agent(10, update_bound=1), Agent(3, reward_bound=1)
    for trials in 1, 2, 3:
        yield curious, greedy, long_shot_bandit(trials)
    yield Agent(2), Agent(8, reward_bound=2), Bandit([Arm(Beta(1, 2), 2), Arm(Beta(1, 1))], 3)
    yield greedy, curious, Bandit([*FLAT, Arm(Discrete([0.4]), 1.5)], 2)
    yield Agent(round(np.random.default_rng(1).uniform(4, 9), 1)), greedy, long_shot_bandit(2)


def _evidence(player: Agent, rival: Agent, bandit: Bandit, pulls: int | None = None) -> float:
    """A sum over every whole record."""
    steps = [(arm, prize) for arm, prizes in enumerate(bandit.prizes) for prize in prizes]
    total = 0.0
    for record in product(steps, repeat=pulls or bandit.trials):
        held = zip(beliefs(bandit, record), record, strict=False)
        luck = math.prod(b[arm].mean if won else 1 - b[arm].mean for b, (arm, won) in held)
        own, other = (agent.log_likelihood(bandit, record) for agent in (player, rival))
        total += luck * math.exp(own) * (own - other)
    return total


def _judge_offer(given: Any, bound: int, trials: int) -> Miss | None:
    wanted = f"a chance at which C_m = {bound} takes the known arm and C_m = {bound + 1} does not"
    bandit = Bandit([Arm(Discrete([given])), Arm(Beta(1, 1))], trials)
    lower, higher = (
        Agent(update_bound=m).action_probabilities(bandit)[1] for m in (bound, bound + 1)
    )
    if lower > 0:
        return Miss(wanted, f"this offer is too low: C_m = {bound} may still try the unknown arm")
    if higher < 1:
        return Miss(wanted, f"this offer is too high: C_m = {bound + 1} may take the known arm too")
    return None


EXERCISES = {
    "posterior": Exercise(
        title="From logarithms to a posterior",
        accidents={
            ArithmeticError: (
                "exp of a very negative number underflows to 0; subtract the largest logarithm "
                "first"
            )
        },
        cases=_posterior_cases,
        judge=_judge_posterior,
    ),
    "marginal": Exercise(
        title="A marginal",
        cases=_marginal_cases,
        expected=lambda joint, i: Belief(joint).marginal(lambda setting: setting[i]),
        slips={
            "each chance overwrites the one before; add them up": lambda joint, i: {
                setting[i]: p for setting, p in joint.items()
            },
            "this keeps the largest chance for each value; add them up": lambda joint, i: {
                setting[i]: joint[setting] for setting in sorted(joint, key=joint.get)
            },
        },
    ),
    "greedy_log_likelihood": Exercise(
        title="A likelihood from scratch",
        forbids=(LIBRARY,),
        cases=_greedy_cases,
        expected=_greedy,
        slips={
            "this learns from a prize before scoring the pull that won it": _greedy_with_hindsight,
            "this ignores alpha": lambda history, alpha: _greedy(history, 1),
            "this is the likelihood; return its logarithm": lambda h, a: math.exp(_greedy(h, a)),
            "the beliefs never change": lambda history, alpha: len(history) * math.log(0.5),
        },
    ),
    "repeat_loss": Exercise(
        title="The baseline to beat",
        cases=_repeat_cases,
        expected=_repeat_loss,
        slips={
            "the rate is fitted to the held-out games": lambda _, new: _repeat_loss(new, new),
            "this leaves out the first choice of each game": lambda a, b: _repeat_loss(a, b, 1),
            "this runs one game into the next": lambda a, b: _repeat_loss(_joined(a), _joined(b)),
            "a loss is minus the log likelihood": lambda a, b: -_repeat_loss(a, b),
            "this is the total; divide by the number of choices": lambda old, new: (
                _repeat_loss(old, new) * sum(map(len, new))
            ),
        },
    ),
    "telling_offer": Exercise(
        title="An offer that tells two agents apart",
        cases=lambda: [(0, 5), (1, 10), (1, 20), (2, 20), (2, 50), (3, 50), (5, 200)],
        judge=_judge_offer,
    ),
    "evidence": Exercise(
        title="What is a game worth?",
        cases=_evidence_cases,
        expected=_evidence,
        slips={
            "the player and the rival have changed places": lambda a, b, c: _evidence(b, a, c),
            "this counts only the first pull": lambda a, b, c: _evidence(a, b, c, pulls=1),
            "this is in bits; use the natural logarithm": lambda a, b, c: (
                _evidence(a, b, c) / math.log(2)
            ),
        },
    ),
}
