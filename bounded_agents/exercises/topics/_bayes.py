"""Right and wrong answers about beliefs, which the checks of several topics share."""

import math
from collections.abc import Sequence

from ...posteriors import belief
from ...worlds import World

Chances = dict[str, float]
Table = dict[str, Chances]


def record(a: float, b: float, results: Sequence[int]) -> float:
    """The chance of some wins and losses, in that order, under Beta(a, b)."""

    def log_beta(x: float, y: float) -> float:
        return math.lgamma(x) + math.lgamma(y) - math.lgamma(x + y)

    return math.exp(log_beta(a + sum(results), b + len(results) - sum(results)) - log_beta(a, b))


def record_unlearned(a: float, b: float, results: Sequence[int]) -> float:
    """That chance, if the belief never changed."""
    return math.prod((a if won else b) / (a + b) for won in results)


def record_with_hindsight(a: float, b: float, results: Sequence[int]) -> float:
    """That chance, if each result were learnt before it was predicted."""
    return math.prod(
        record(a + sum(results[:t]), b + t - sum(results[:t]), [won])
        for t, won in enumerate(results, 1)
    )


def update(prior: Chances, transition: Table, likelihood: Chances) -> Chances:
    """The belief after one step and one clue."""
    world = World(
        prior=prior,
        actions=("wait",),
        transition=lambda s, _: transition[s],
        observation=lambda s, _: {"seen": likelihood[s], "unseen": 1 - likelihood[s]},
        utility=lambda *_: 0,
        horizon=2,
    )
    return dict(belief(world, [("wait", "seen")]))


def only_moved(prior: Chances, transition: Table, likelihood: Chances) -> Chances:
    """That belief, without the clue."""
    return update(prior, transition, dict.fromkeys(likelihood, 1))


def unscaled(prior: Chances, transition: Table, likelihood: Chances) -> Chances:
    """That belief, before it is made to sum to 1."""
    return {s: p * likelihood[s] for s, p in only_moved(prior, transition, likelihood).items()}
