"""Checks for the exercises on how much to think."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._arrays import Floats
from ...planning import softmax
from ..exercise import Cases, Exercise

Offer = tuple[float, float]


def _even_cases() -> Cases:
    yield (10, 5), (12, 105), 1
    yield (25.25, 40), (25.5, 200), 1000
    rng = np.random.default_rng(0)
    for stakes in 3, 50:
        yield (2, int(rng.integers(1, 9))), (round(rng.uniform(3, 9), 1), 20), stakes


def _even(cheap: Offer, dear: Offer, stakes: float) -> float:
    """Where the two lines of net value against price cross."""
    lines = np.array([[1, cheap[1]], [1, dear[1]]])
    return float(np.linalg.solve(lines, stakes * np.array([cheap[0], dear[0]]))[1])


def _hull_cases() -> Cases:
    yield ([(10, 1), (11, 2)],)
    yield ([(10, 1), (11, 6), (14, 9), (13, 20)],)
    yield ([(14, 9), (10, 1), (13, 3), (14.0001, 5000)],)
    rng = np.random.default_rng(1)
    for size in 6, 15:
        works = rng.permutation(200)[:size] + 1
        rewards = (np.log(works) + rng.normal(0, 0.3, size)).round(6)
        yield (list(zip(rewards.tolist(), works.tolist(), strict=True)),)


def _hull(offers: list[Offer]) -> list[int]:
    """From the cheapest, go each time to the offer that adds most for its extra work."""
    rewards, works = np.array(offers, float).T
    kept = [int(np.lexsort((-rewards, works))[0])]
    while len(better := np.flatnonzero(rewards > rewards[at := kept[-1]])):
        kept.append(
            int(better[((rewards - rewards[at])[better] / (works - works[at])[better]).argmax()])
        )
    return sorted(kept)


def _undominated(offers: list[Offer]) -> list[int]:
    return [i for i, (r, w) in enumerate(offers) if not any(s > r and v <= w for s, v in offers)]


def _bound_cases() -> Cases:
    yield [1.0, 0.5], [9, 1], 1
    yield [4.0, -2.0, 3.0], [3, 0, 5], 2
    yield [0.0, 0.0], [0, 0], 1
    rng = np.random.default_rng(2)
    for weight in 0, 0.5, 6:
        yield rng.normal(size=4).round(2).tolist(), rng.integers(1, 60, 4).tolist(), weight


def _bounds(
    values: list[float], tries: list[int], weight: float, log: Any = np.log, power: float = 0.5
) -> Floats:
    counts = np.array(tries)
    bonus = weight * (log(max(1, counts.sum())) / counts.clip(1)) ** power
    return np.where(counts > 0, values + bonus, np.inf)


def _random_tree(depth: int, rng: np.random.Generator) -> Any:
    if not depth or (depth < 3 and rng.random() < 0.3):
        return int(rng.integers(-5, 10))
    return {
        action: [
            (int(rng.integers(1, 9)), int(rng.integers(-2, 3)), _random_tree(depth - 1, rng))
            for _ in range(rng.integers(1, 3))
        ]
        for action in "ab"
    }


def _tree_cases() -> Cases:
    yield (3,)
    yield ({"stay": [(2, 0, 0)], "look": [(3, -1, 5), (1, -1, 1)]},)
    rng = np.random.default_rng(3)
    for depth in 3, 3, 4:
        yield (_random_tree(depth, rng),)


def _backed_up(
    node: Any, choose: Callable[..., Any] = np.max, power: float = 1, paid: float = 1
) -> float:
    if not isinstance(node, dict):
        return float(node)
    tables = [
        np.array([(n**power, paid * r + _backed_up(on, choose, power, paid)) for n, r, on in ways])
        for ways in node.values()
    ]
    return float(choose([np.average(table[:, 1], weights=table[:, 0]) for table in tables]))


def _vote_cases() -> Cases:
    yield 0.7, 0.1
    yield 0.7, 0.02
    yield 0.99, 0.005
    rng = np.random.default_rng(4)
    for cost in 0.004, 0.001, 0.0003:
        yield round(rng.uniform(0.6, 0.85), 2), cost


def _votes(p: float, cost: float, unanimous: bool = False, counted: float = 1) -> int:
    """Two more votes turn a majority only if it was won by one."""
    nets, right = [], p
    for k in range(1, 100, 2):
        nets.append((p**k if unanimous else right) - counted * cost * k)
        right += math.comb(k, k // 2) * (p * (1 - p)) ** (k // 2 + 1) * (2 * p - 1)
    return 1 + 2 * int(np.argmax(nets))


def _frugal_cases() -> Cases:
    yield [1.0, 1.0], [0.25, 0.75], 1
    yield [0.0, 0.2], [0.5, 0.5], 0.1
    yield [3.0, 1.0, 2.0], [0.0, 0.9, 0.1], 0.5
    rng = np.random.default_rng(5)
    yield rng.normal(size=5).round(2).tolist(), [0.1, 0.2, 0.3, 0.15, 0.25], 2
    yield [900.0, 900.5], [0.8, 0.2], 0.25
    yield [0.0, 900.0, 1.0], [0.5, 0.0, 0.5], 1


def _frugal(values: Any, default: Any, price: float) -> Floats:
    """`values` may have a column for each of several situations."""
    with np.errstate(divide="ignore"):
        scores = (np.transpose(values) / price + np.log(default)).T
    return softmax.chances(scores.reshape(len(scores), -1), 1).reshape(scores.shape)


def _default_cases() -> Cases:
    yield [[1.0, 0.0], [0.0, 1.0]], [0.8, 0.2], 1, 1
    yield [[1.0, 0.0], [0.0, 1.0]], [0.7, 0.3], 0.5, 3
    rng = np.random.default_rng(6)
    for price, rounds in (0.3, 0), (0.3, 10), (1, 200):
        yield rng.random((4, 3)).round(2).tolist(), [0.4, 0.3, 0.2, 0.1], price, rounds


def _default(values: list[list[float]], shares: Any, price: float, rounds: int) -> Floats:
    table = np.transpose(values)
    default = np.full(len(table), 1 / len(table))
    for _ in range(rounds):
        default = _frugal(table, default, price) @ shares
    return default


EXERCISES = {
    "break_even": Exercise(
        title="The worth of a thought",
        cases=_even_cases,
        expected=_even,
        slips={
            "this leaves out the stakes": lambda cheap, dear, _: _even(cheap, dear, 1),
            "this is upside down: a price is reward for each belief": lambda c, d, s: (
                1 / _even(c, d, s)
            ),
            "divide by the extra work, not by all of it": lambda cheap, dear, stakes: _even(
                (cheap[0], 0), dear, stakes
            ),
        },
    ),
    "ever_best": Exercise(
        title="The best buys",
        cases=_hull_cases,
        expected=_hull,
        slips={
            "this is the whole frontier; a planner in a dent of it wins at no price": _undominated,
            "this misses a planner that wins only at a very low price": lambda offers: [
                i for i in _hull(offers) if offers[i] != max(offers)
            ],
        },
    ),
    "upper_bounds": Exercise(
        title="The next thought",
        cases=_bound_cases,
        expected=_bounds,
        accidents={
            ZeroDivisionError: "an untried action has no bonus to work out; give it `inf`",
            ValueError: "there is no logarithm of 0 tries; deal with untried actions first",
        },
        slips={
            "the square root is missing": partial(_bounds, power=1),
            "the logarithm of the visits is missing": partial(_bounds, log=float),
        },
    ),
    "tree_value": Exercise(
        title="Back up a sampled tree",
        cases=_tree_cases,
        expected=_backed_up,
        slips={
            "this averages the actions; a node is worth its best": partial(
                _backed_up, choose=np.mean
            ),
            "weigh each outcome by its count": partial(_backed_up, power=0),
            "this leaves out the rewards on the way": partial(_backed_up, paid=0),
        },
    ),
    "best_sample_size": Exercise(
        title="One and done",
        cases=_vote_cases,
        expected=_votes,
        slips={
            "a majority is enough; the samples need not all agree": partial(_votes, unanimous=True),
            "this leaves out the cost of the samples": partial(_votes, counted=0),
            "this is a place in a list; return the number of samples": lambda *c: _votes(*c) // 2,
        },
    ),
    "frugal_choice": Exercise(
        title="The best way to stray",
        cases=_frugal_cases,
        expected=_frugal,
        accidents=dict.fromkeys(
            (OverflowError, ZeroDivisionError),
            "`exp` has overflowed or vanished; subtract the largest value that can be chosen",
        ),
        slips={
            "this leaves out the default": lambda v, d, price: _frugal(v, np.ones(len(d)), price),
            "divide by the price, do not multiply": lambda v, d, price: _frugal(v, d, 1 / price),
        },
    ),
    "best_default": Exercise(
        title="The best habit",
        cases=_default_cases,
        expected=_default,
        slips={
            "weigh each situation by its share": lambda v, shares, price, rounds: _default(
                v, np.full(len(shares), 1 / len(shares)), price, rounds
            ),
            "each round must start from the last round's default": lambda v, s, price, rounds: (
                _default(v, s, price, min(1, rounds))
            ),
        },
    ),
}
