"""Checks for the exercises on the Gittins index."""

from collections.abc import Callable, Sequence
from itertools import permutations, product
from typing import Any

import numpy as np

from ... import gittins
from ..._arrays import Floats
from ..exercise import Cases, Exercise, Miss, show
from . import _bayes

Jobs = Sequence[tuple[int, float]]


def _records() -> Cases:
    yield 1, 1, [1, 1]
    yield 3, 2, [0, 0, 1]
    yield 1, 1, [1, 0]
    yield 2, 5, []
    rng = np.random.default_rng(0)
    for length in (1, 3, 4, 5):
        yield *(rng.integers(1, 9, 2) / 2).tolist(), rng.integers(0, 2, length).tolist()


def _workshops() -> Cases:
    yield [(2, 7), (1, 3), (4, 11), (2, 4)], 0.5  # Each slip gives a different order.
    yield [(1, 2), (4, 12), (2, 5)], 0.5
    yield [(1, 2), (4, 12), (2, 5)], 0.9
    yield [(3, 10), (1, 4), (2, 5)], 0.95
    rng = np.random.default_rng(1)
    for count, gamma in product((1, 4, 5, 6), (0.7, 0.9)):
        days, rewards = rng.integers(1, 6, count).tolist(), rng.integers(1, 30, count).tolist()
        yield list(zip(days, rewards, strict=True)), gamma


def _worth(order: Sequence[int], jobs: Jobs, gamma: float) -> float:
    day, total = 0, 0.0
    for job in order:
        day += jobs[job][0]
        total += gamma**day * jobs[job][1]
    return total


def _judge_schedule(given: Any, jobs: Jobs, gamma: float) -> Miss | None:
    order, everyone = list(given), list(range(len(jobs)))
    if sorted(order) != everyone:
        return Miss(f"the numbers {everyone}, in some order", "give each job's position, once")
    best = max(permutations(everyone), key=lambda o: _worth(o, jobs, gamma))
    most, earned = _worth(best, jobs, gamma), _worth(order, jobs, gamma)
    if earned >= most - 1e-9:
        return None
    scores: dict[str, Callable[[int, float], float]] = {
        "this ranks by reward per day, which ignores the discount": lambda t, r: r / t,
        "this ranks by reward alone": lambda t, r: r,
        "this ranks by discounted reward, and ignores how long the other jobs wait": (
            lambda t, r: r * gamma**t
        ),
    }
    slips = {s: sorted(everyone, key=lambda i: -f(*jobs[i])) for s, f in scores.items()}
    slips["this is the worst order; put the highest index first"] = list(best[::-1])
    return Miss(
        f"an order worth {most:.4f}, such as {show(list(best))}; yours is worth {earned:.4f}",
        next((slip for slip, wrong in slips.items() if wrong == order), ""),
    )


def _sequences() -> Cases:
    yield [0, 6, 1], 0.5
    yield [5, 1], 0.5
    yield [3, 1, 20], 0.9
    yield [-2], 0.9
    yield [-4, -1, -9], 0.8
    rng = np.random.default_rng(2)
    for length in (4, 6, 9, 15):
        yield (rng.integers(-3, 10, length) + np.arange(length)).tolist(), 0.8


def _sequence_index(rewards: list[float], gamma: float) -> float:
    """The index of a chain that runs through the rewards and then pays the least for ever."""
    P = np.eye(len(rewards) + 1, k=1)
    P[-1, -1] = 1
    return float(gittins.indices(P, [*rewards, min(rewards)], gamma)[0])


def _paths() -> Cases:
    yield [[4, 9, 2], [6, 3]], 0.5
    yield [[1, 5]], 0.9
    yield [[2], [7], [4, 8]], 0.9
    rng = np.random.default_rng(3)
    for lengths in ((3, 3), (4, 2), (2, 2, 2)):
        yield [rng.integers(1, 20, length).tolist() for length in lengths], 0.8


def _best_merge(streams: list[list[float]], gamma: float) -> float:
    """Try every way to interleave the streams."""
    return max(
        (
            stream[0] + gamma * _best_merge([*streams[:i], stream[1:], *streams[i + 1 :]], gamma)
            for i, stream in enumerate(streams)
            if stream
        ),
        default=0.0,
    )


def _ratcheted(paths: list[list[float]], pick: Callable[..., float]) -> list[list[float]]:
    return [[pick(path[: t + 1]) for t in range(len(path))] for path in paths]


def _quitters() -> Cases:
    yield 1, 1, 0.9, 1
    yield 1, 1, 0.9, 2
    yield 1, 1, 0.5, 1
    yield from ((2, 1, 0.8, 3), (1, 6, 0.9, 4), (3, 5, 0.7, 2), (12, 8, 0.9, 1), (2, 9, 0.85, 6))


def _quitting(a: int, b: int, gamma: float, losses: int) -> tuple[float, float]:
    """The discounted reward and time, by integrating over the arm's true chance."""
    p = (np.arange(4000) + 0.5) / 4000
    weights = p ** (a - 1) * (1 - p) ** (b - 1)
    time = (1 - (gamma * (1 - p) / (1 - gamma * p)) ** losses) / (1 - gamma)
    return float(np.average(p * time, weights=weights)), float(np.average(time, weights=weights))


def _quitting_ratio(a: int, b: int, gamma: float, losses: int) -> float:
    reward, time = _quitting(a, b, gamma, losses)
    return reward / time


def _pairs() -> Cases:
    yield np.array([[0.0, 1.0], [0.0, 1.0]]), np.array([0.0, 4.0]), np.eye(1), np.ones(1), 0.5
    rng = np.random.default_rng(4)
    for n, m, gamma in ((2, 2, 0.5), (2, 3, 0.8), (3, 3, 0.9), (5, 4, 0.95)):
        P1, P2 = (rng.multinomial(10, np.ones(k) / k, size=k) / 10 for k in (n, m))
        yield P1, rng.integers(-3, 9, n) * 1.0, P2, rng.integers(-3, 9, m) * 1.0, gamma


def _value_by_score(
    score: Callable[[Floats, Floats, float], Floats], *, restless: bool = False
) -> Callable[..., Floats]:
    """The value of always playing the arm whose state scores higher."""

    def value(P1: Floats, r1: Floats, P2: Floats, r2: Floats, gamma: float) -> Floats:
        n, m = len(r1), len(r2)
        first = (score(P1, r1, gamma)[:, None] >= score(P2, r2, gamma)).ravel()
        frozen = np.where(first[:, None], np.kron(P1, np.eye(m)), np.kron(np.eye(n), P2))
        moves = np.kron(P1, P2) if restless else frozen
        rewards = np.where(first, np.repeat(r1, m), np.tile(r2, n))
        return np.asarray(np.linalg.solve(np.eye(n * m) - gamma * moves, rewards)).reshape(n, m)

    return value


def _for_ever(P: Floats, r: Floats, gamma: float) -> Floats:
    return np.asarray(np.linalg.solve(np.eye(len(r)) - gamma * P, r), dtype=float)


EXERCISES = {
    "record_chance": Exercise(
        title="A walk along the chain",
        cases=_records,
        expected=_bayes.record,
        slips={
            "this keeps the prior's mean for every pull; the state moves after each one": (
                _bayes.record_unlearned
            ),
            "this moves the state before the pull; take the chance first, then update": (
                _bayes.record_with_hindsight
            ),
            "this swaps wins and losses; a win adds to a": lambda a, b, xs: _bayes.record(b, a, xs),
        },
    ),
    "schedule": Exercise(title="Schedule the jobs", cases=_workshops, judge=_judge_schedule),
    "sequence_index": Exercise(
        title="The index of a known sequence",
        cases=_sequences,
        expected=_sequence_index,
        slips={
            "this never stops early; try every number of pulls": (
                lambda rs, gamma: np.average(rs, weights=gamma ** np.arange(len(rs)))
            ),
            "this divides by the number of pulls; discount the time too": lambda rs, gamma: max(
                np.polyval(rs[:n][::-1], gamma) / n for n in range(1, len(rs) + 1)
            ),
            "this is a lump sum; the index is per period": (
                lambda rs, gamma: _sequence_index(rs, gamma) / (1 - gamma)
            ),
            "this allows no pulls at all; you must pull once, so an index can be negative": (
                lambda rs, gamma: max(_sequence_index(rs, gamma), 0)
            ),
        },
    ),
    "most_tax": Exercise(
        title="The most tax",
        cases=_paths,
        expected=lambda paths, gamma: _best_merge(_ratcheted(paths, min), gamma),
        slips={
            "this charges the index itself; the tax is the lowest index so far": (
                lambda paths, gamma: _best_merge([sorted(p, reverse=True) for p in paths], gamma)
            ),
            "this lets the tax rise with the index; it is the lowest index so far": _best_merge,
            "this plays each arm to its end; interleave them": lambda paths, gamma: np.polyval(
                np.concatenate(_ratcheted(paths, min))[::-1], gamma
            ),
        },
    ),
    "quitting_ratio": Exercise(
        title="Quit after so many losses",
        cases=_quitters,
        expected=_quitting_ratio,
        slips={
            "this plays on until one loss too many": (
                lambda a, b, gamma, losses: _quitting_ratio(a, b, gamma, losses + 1)
            ),
            "this is the prior's mean; the chance of a win must follow the state": (
                lambda a, b, gamma, losses: a / (a + b)
            ),
            "this is the reward alone; divide it by the discounted time": (
                lambda a, b, gamma, losses: _quitting(a, b, gamma, losses)[0]
            ),
        },
    ),
    "joint_values": Exercise(
        title="Test the theorem",
        accidents={
            RecursionError: (
                "the game has no last step, so a recursion never ends; start from zeros, and "
                "repeat the equation in a loop"
            )
        },
        cases=_pairs,
        expected=_value_by_score(gittins.indices),
        slips={
            "this plays the higher immediate reward; compare the whole values of the two arms": (
                _value_by_score(lambda P, r, gamma: r)
            ),
            "this moves both arms; the resting one is frozen": (
                _value_by_score(lambda P, r, gamma: r, restless=True)
            ),
            "this keeps one arm for ever; you may switch at every step": (
                lambda P1, r1, P2, r2, gamma: np.maximum.outer(
                    _for_ever(P1, r1, gamma), _for_ever(P2, r2, gamma)
                )
            ),
            "rows and columns are swapped; the first arm's state picks the row": (
                lambda P1, r1, P2, r2, gamma: _value_by_score(gittins.indices)(
                    P2, r2, P1, r1, gamma
                )
            ),
        },
        tolerance=2e-3,
    ),
}
