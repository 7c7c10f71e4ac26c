"""Checks for the exercises on update myopia."""

from collections.abc import Callable
from functools import cache, partial
from math import inf
from typing import Any

import numpy as np

from ... import Agent, Arm, Bandit, Beta, Discrete, World, evaluate
from ...worlds import close_call_bandit, long_shot_bandit
from ..exercise import Cases, Exercise, Miss
from ..rules import AGENT, LOOPS
from . import _bayes
from ._bayes import Chances, Table

MYOPIC = Agent(update_bound=1)


def _belief_cases() -> Cases:
    moves = {"dry": {"dry": 0.8, "wet": 0.2}, "wet": {"dry": 0.4, "wet": 0.6}}
    for delay, bound in ((0, 1), (1, 1), (3, 1), (0, 0), (5, inf)):
        yield {"dry": 0.5, "wet": 0.5}, moves, {"dry": 0.2, "wet": 0.9}, delay, bound
    rng = np.random.default_rng(5)

    def chances() -> Chances:
        return dict(zip("xyz", rng.dirichlet(np.ones(3)).tolist(), strict=True))

    for delay in (2, 3, 0, 1):
        yield chances(), {state: chances() for state in "xyz"}, chances(), delay, 2


def _next_belief(b: Chances, moves: Table, seen: Chances, delay: int, bound: float) -> Chances:
    return (_bayes.update if delay < bound else _bayes.only_moved)(b, moves, seen)


def _gradient_cases() -> Cases:
    yield from [(1, 1, 0.6), (2, 1, 0.6), (1, 1, 0.7), (3, 1, 0.2), (1, 1, 0.5)]
    rng = np.random.default_rng(6)
    for a, b in rng.integers(1, 6, (8, 2)).tolist():
        yield a, b, round(a / (a + b) + rng.uniform(-0.05, 0.05), 2)


def _best_after(a: float, b: float, rival: float) -> float:
    bandit = Bandit([Arm(Beta(a, b)), Arm(Discrete([rival]))], 2)
    return MYOPIC.expected_utilities(bandit)[0] - a / (a + b)


def _pomdp_cases() -> Cases:
    still, clue = np.array([np.eye(2)] * 2), np.array([[[0.8, 0.2], [0.2, 0.8]]] * 2)
    for steps, bound in ((1, 1), (4, 0), (4, 1), (4, inf)):
        yield np.array([0.6, 0.4]), still, clue, np.eye(2), steps, bound
    rng = np.random.default_rng(7)
    for states, steps, bound in ((2, 3, 0), (2, 4, 1), (3, 4, 2), (4, 4, 1), (3, 3, inf)):
        moves = 0.6 * np.eye(states) + 0.4 * rng.dirichlet(np.ones(states), (2, states))
        sights = rng.dirichlet(np.full(3, 0.5), (2, states))
        rewards = rng.normal(0, 3, (2, states))
        yield rng.dirichlet(np.ones(states)), moves, sights, rewards, steps, bound
    yield np.array([1.0, 0.0]), still, still, np.eye(2), 3, 2


def _pomdp_values(
    *case: Any,
    agent: Callable[[float], Agent] = lambda bound: Agent(update_bound=bound),
    frozen: bool = False,
) -> list[float]:
    """The library's values. With `frozen`, the state stops moving at the bound."""
    prior, moves, sights, rewards, steps, bound = case
    world = World(
        prior={(s, 0): p for s, p in enumerate(prior)},
        actions=range(len(moves)),
        transition=lambda now, a: (
            {now: 1}
            if frozen and now[1] >= bound
            else {(s, now[1] + 1): p for s, p in enumerate(moves[a, now[0]])}
        ),
        observation=lambda after, a: dict(enumerate(sights[a, after[0]])),
        utility=lambda now, a, _: rewards[a, now[0]],
        horizon=steps,
    )
    return list(agent(bound).expected_utilities(world).values())


def _transposed(prior: Any, moves: Any, sights: Any, rewards: Any, steps: int, bound: float) -> Any:
    """The values if beliefs move by T @ belief, which is no distribution and so needs a sum."""
    values = rewards @ prior
    for action, moved in enumerate(moves @ prior if steps > 1 else ()):
        for joint in moved * sights[action].T if bound else [moved]:
            scale = joint.sum() if bound else 1
            if scale:
                later = _transposed(
                    joint / scale, moves, sights, rewards, steps - 1, max(0, bound - 1)
                )
                values[action] += scale * later.max()
    return values


def _mistake_cases() -> Cases:
    yield (Bandit([Arm(Discrete([0.55])), Arm(Beta(1, 1))], 5),)
    yield (Bandit([Arm(Discrete([0.6])), Arm(Beta(1, 1))], 4),)
    yield (close_call_bandit(4),)
    yield (Bandit([Arm(Beta(2, 1)), Arm(Beta(0.5, 0.5))], 5),)
    yield (long_shot_bandit(5, hope=0.55),)
    known = round(np.random.default_rng(9).uniform(0.52, 0.58), 3)
    yield (Bandit([Arm(Discrete([known])), Arm(Beta(1, 1))], 5),)


@cache
def _shortfalls(arms: tuple[Arm, ...], left: int) -> tuple[float, float, float]:
    """For a fresh game: the loss at the first pull, the worst loss, and the worst misjudgement."""
    game = Bandit(arms, left)
    true, felt = Agent().expected_utilities(game), MYOPIC.expected_utilities(game)
    chosen = [true[arm] for arm, p in MYOPIC.action_probabilities(game).items() if p]
    first = worst = max(true.values()) - min(chosen)
    misjudged = max(true.values()) - max(felt.values())
    for i, arm in enumerate(arms if left > 1 else ()):
        for won in (0, 1):
            later = (*arms[:i], Arm(arm.prior.after(won, 1 - won)), *arms[i + 1 :])
            _, loss, error = _shortfalls(later, left - 1)
            worst, misjudged = max(worst, loss), max(misjudged, error)
    return first, worst, misjudged


def _judge_prior(prior: Any, safe: float) -> Miss | None:
    bandit = Bandit([Arm(Discrete([safe])), Arm(prior)], 30)
    best, myopic = evaluate(Agent(), bandit), evaluate(MYOPIC, bandit)
    if best - myopic >= 0.5:
        return None
    if best < 30 * safe + 0.5:
        slip = "the arm is so unpromising that even the optimal agent gains little from it"
    else:
        slip = "one pull can change the myopic agent's choice, so it does try the arm"
    return Miss(f"a gap of at least 0.5; this prior gives {best - myopic:z.3f}", slip)


def _batch_cases() -> Cases:
    yield np.array([[1.0, 3.0]]), np.array([[1.0, 2.0]]), 10
    yield np.array([[1.0, 3.0], [2.0, 2.0]]), np.array([[1.0, 2.0], [1.0, 1.0]]), 1
    rng = np.random.default_rng(8)
    for games, arms, left in ((3, 2, 5), (6, 3, 40), (20, 6, 1000)):
        a, b = rng.integers(1, 7, (2, games, arms)).astype(float)
        yield a, b, left


def _batch_values(a: Any, b: Any, left: int) -> Any:
    games = (Bandit(map(Arm, map(Beta, *game)), left) for game in zip(a, b, strict=True))
    return np.array([[*MYOPIC.expected_utilities(game).values()] for game in games])


def _own_rival(a: Any, b: Any, left: int) -> Any:
    means = a / (a + b)
    after = np.vectorize(_best_after)(a, b, means.max(axis=1, keepdims=True))
    return means + (left - 1) * after


EXERCISES = {
    "imagined_belief": Exercise(
        title="The imagined belief",
        cases=_belief_cases,
        expected=_next_belief,
        slips={
            "this still learns when the delay equals the bound; the test is d < C_m": (
                lambda b, moves, seen, d, bound: _next_belief(b, moves, seen, d, bound + 1)
            ),
            "past the bound the belief must still go through the transition": (
                lambda b, moves, seen, d, bound: b if d >= bound else None
            ),
            "the chances do not sum to 1": lambda b, moves, seen, *_: _bayes.unscaled(
                b, moves, seen
            ),
        },
    ),
    "knowledge_gradient": Exercise(
        title="The knowledge gradient",
        cases=_gradient_cases,
        expected=lambda a, b, rival: _best_after(a, b, rival) - max(a / (a + b), rival),
        slips={
            "this is the best mean afterwards; subtract the best mean now": _best_after,
            "this subtracts the arm's own mean, but the rival is the best now": (
                lambda a, b, rival: _best_after(a, b, rival) - a / (a + b)
            ),
            "this subtracts the rival's mean, but the arm itself is the best now": (
                lambda a, b, rival: _best_after(a, b, rival) - rival
            ),
        },
    ),
    "myopic_values": Exercise(
        title="Build the agent",
        forbids=(AGENT,),
        accidents={
            ZeroDivisionError: (
                "an impossible observation has no posterior, and gives 0 / 0; skip it"
            ),
            ValueError: "the shapes do not fit; is a matrix transposed? The old state picks a row",
        },
        cases=_pomdp_cases,
        expected=_pomdp_values,
        slips={
            "this learns from C_m + 1 observations": partial(
                _pomdp_values, agent=lambda bound: Agent(update_bound=bound + 1)
            ),
            "this ignores the bound, or never raises the delay": partial(
                _pomdp_values, agent=lambda bound: Agent()
            ),
            "this stops counting rewards at the bound; only the learning should stop": partial(
                _pomdp_values, agent=lambda bound: Agent(reward_bound=bound + 1)
            ),
            "past the bound the belief must still go through the transition": partial(
                _pomdp_values, frozen=True
            ),
            "the transition matrix is transposed; the old state picks the row, as in belief @ T": (
                _transposed
            ),
        },
    ),
    "worst_mistake": Exercise(
        title="Stronger evidence",
        cases=_mistake_cases,
        expected=lambda bandit: _shortfalls(bandit.arms, bandit.trials)[1],
        slips={
            "this looks only at the first pull, judges the myopic choice by its own values, "
            "or does not take the worst of tied arms": (
                lambda bandit: _shortfalls(bandit.arms, bandit.trials)[0]
            ),
            "this compares what the two agents expect; judge both choices by the optimal values": (
                lambda bandit: _shortfalls(bandit.arms, bandit.trials)[2]
            ),
        },
    ),
    "blind_spot": Exercise(
        title="A prior that separates them",
        cases=lambda: [(0.5,), (0.4,), (0.63,), (0.8,)],
        judge=_judge_prior,
    ),
    "fast_values": Exercise(
        title="Make it fast",
        forbids=(LOOPS,),
        cases=_batch_cases,
        expected=_batch_values,
        slips={
            "this exploits for n pulls after the first, but only n - 1 are left": (
                lambda a, b, left: _batch_values(a, b, left + 1)
            ),
            "the leading arm is its own rival here; its rival is the runner-up": _own_rival,
            "this leaves out the prize of the pull itself": (
                lambda a, b, left: _batch_values(a, b, left) - a / (a + b)
            ),
        },
    ),
}
