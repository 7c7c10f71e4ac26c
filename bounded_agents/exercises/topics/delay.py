"""Checks for the exercises on delay."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...agents import Agent
from ...discounting import exponential, hyperbolic
from ...simulation import evaluate, imagine, simulate
from ...worlds import World
from ..exercise import Cases, Exercise, Miss
from ..rules import AGENT

Discount = Callable[[int], float]
Moves = dict[str, dict[str, tuple[float, str]]]


def _streams() -> Cases:
    yield [6, 6, 6], hyperbolic(1)
    yield [0, 0, 8], exponential(0.5)
    yield [5], hyperbolic(3)
    rng = np.random.default_rng(0)
    for size in (4, 6, 10):
        yield rng.integers(-5, 10, size).tolist(), hyperbolic(size / 8)


def _worth(rewards: Sequence[float], discount: Discount) -> float:
    corridor = World(
        prior={0: 1},
        actions=("on",),
        transition=lambda step, _: {step + 1: 1},
        utility=lambda step, *_: rewards[step],
        horizon=len(rewards),
    )
    return evaluate(Agent(), corridor, discount=discount)


def _offers() -> Cases:
    yield from [(10, 0, 30, 4), (10, 1, 20, 4), (50, 2, 60, 5), (80, 0, 100, 10), (7, 3, 9, 12)]


def _balance(small: float, soon: int, large: float, late: int) -> float:
    """The k of indifference, by bisection."""
    low, high = 0.0, 1000.0
    for _ in range(60):
        discount = hyperbolic(middle := (low + high) / 2)
        waits = large * discount(late) > small * discount(soon)
        low, high = (middle, high) if waits else (low, middle)
    return low


def _cinema(films: Sequence[float]) -> World:
    return World(
        prior={0: 1},
        actions=lambda week: () if week is None else ("go", "wait"),
        transition=lambda week, action: {None if action == "go" else week + 1: 1},
        utility=lambda week, action, _: films[week] if action == "go" else 0,
        horizon=len(films),
    )


def _week(films: Sequence[float], discount: Discount | None, sophisticated: bool = False) -> int:
    agent = Agent(discount=discount, sophisticated=sophisticated)
    return len(simulate(agent, _cinema(films)).actions[0]) - 1


def _planned_week(films: Sequence[float], discount: Discount) -> int:
    return len(imagine(Agent(discount=discount), _cinema(films)).actions[0]) - 1


def _calendar_week(films: Sequence[float], discount: Discount) -> int:
    """The week chosen if today's film counts in full, but later delays run from week 0."""
    felt = [discount(week) * film for week, film in enumerate(films)]
    return next(t for t, film in enumerate(films) if film > max(felt[t + 1 :], default=0))


def _seasons() -> Cases:
    yield [3, 5, 8, 13], hyperbolic(1)
    yield [2, 5], hyperbolic(1)
    yield [4, 1, 13], hyperbolic(1)
    yield [3, 5, 8, 13], exponential(0.9)
    rng = np.random.default_rng(1)
    for weeks in (3, 4, 4, 5, 5, 6, 6, 7, 8, 8):
        films = rng.uniform(1.1, 2.1, weeks).cumprod().round(2)
        yield films.tolist(), hyperbolic(round(rng.uniform(0.3, 1.2), 3))


def _judge_programme(given: Any, k: float) -> Miss | None:
    wanted = "films for which the sophisticated agent sees a worse one than the naive agent"
    films = [float(film) for film in given]
    if not 1 <= len(films) <= 10 or not all(0 < film < math.inf for film in films):
        return Miss("a list of 1 to 10 positive numbers")
    agents = [Agent(discount=hyperbolic(k), sophisticated=flag) for flag in (False, True)]
    naive, sophisticated = (evaluate(agent, _cinema(films)) for agent in agents)
    if sophisticated < naive * (1 - 1e-9):
        return None
    if math.isclose(naive, films[0]):
        return Miss(wanted, "even the naive agent goes at once; give it something to wait for")
    if math.isclose(naive, max(films)):
        return Miss(wanted, "both hold out for the best film; tempt them the week before it")
    return Miss(wanted, "both wait and then give in; make the first film a little better")


def _mazes() -> Cases:
    street: Moves = {
        "office": {"walk": (0, "door"), "stay": (2, "end")},
        "door": {"doughnut": (4, "end"), "pass": (0, "table")},
        "table": {"dinner": (7, "end")},
        "end": {},
    }
    yield street, "office", 3, hyperbolic(1), 1
    yield street, "office", 2, hyperbolic(1), 1
    yield street, "door", 3, exponential(0.5), 0
    rng, rooms = np.random.default_rng(2), "ABC"
    for left, alpha in ((3, 0.5), (4, 2), (5, 1), (6, 3)):
        moves = {
            room: {door: (int(rng.integers(-3, 7)), rooms[rng.integers(3)]) for door in "xy"}
            for room in rooms
        }
        yield moves, "A", left, hyperbolic(left / 4), alpha


def _values(
    moves: Moves,
    state: str,
    left: int,
    discount: Discount | None,
    alpha: float,
    sophisticated: bool = True,
) -> dict[Any, float]:
    world = World(
        prior={state: 1},
        actions=lambda here: moves[here],
        transition=lambda here, action: {moves[here][action][1]: 1},
        utility=lambda here, action, _: moves[here][action][0],
        horizon=left,
    )
    return Agent(alpha, discount=discount, sophisticated=sophisticated).expected_utilities(world)


EXERCISES = {
    "present_value": Exercise(
        title="What a stream of rewards is worth",
        cases=_streams,
        expected=_worth,
        slips={
            "the first reward has delay 0, not 1": lambda r, D: _worth(r, lambda d: D(d + 1)),
            "this ignores the discount": lambda r, D: sum(r),
            "this compounds D(1); call the discount with each delay": lambda r, D: _worth(
                r, exponential(D(1))
            ),
        },
    ),
    "impatience": Exercise(
        title="Measure someone's impatience",
        cases=_offers,
        expected=_balance,
        slips={
            "this leaves the small reward undiscounted": lambda s, a, b, z: _balance(s, 0, b, z),
            "this uses only the gap between the delays; a hyperbola needs both": (
                lambda s, a, b, z: _balance(s, 0, b, z - a)
            ),
            "the sign is reversed": lambda s, a, b, z: -_balance(s, a, b, z),
        },
    ),
    "naive_week": Exercise(
        title="The naive cinema-goer",
        forbids=(AGENT,),
        cases=_seasons,
        expected=_week,
        slips={
            "this is the first plan; the agent plans afresh each week": _planned_week,
            "weeks count from 0": lambda films, D: _week(films, D) + 1,
            "this goes too early; compare today with every later week, not only the next": (
                lambda films, D: _week(films, lambda d: D(d) * (d < 2))
            ),
            "this goes too early; count each delay from this week, not from week 0": _calendar_week,
        },
    ),
    "sophisticated_week": Exercise(
        title="The sophisticated cinema-goer",
        cases=_seasons,
        expected=lambda films, D: _week(films, D, True),
        slips={
            "this is the naive week (or weeks count from 1); compare today only with the week "
            "in which the agent would really go": _week,
            "this ignores the discount": lambda films, D: _week(films, None),
        },
    ),
    "cruel_programme": Exercise(
        title="When self-knowledge hurts",
        cases=lambda: [(k,) for k in (1, 2, 0.5, 5, 0.1, 20)],
        judge=_judge_programme,
    ),
    "sophisticated_values": Exercise(
        title="A sophisticated agent with noise",
        cases=_mazes,
        expected=_values,
        slips={
            "this is the naive agent; the next self chooses by its values at delay 0": (
                lambda moves, state, left, D, alpha: _values(moves, state, left, D, alpha, False)
            ),
            "the next self takes the best action here; it should choose by softmax": (
                lambda moves, state, left, D, alpha: _values(moves, state, left, D, math.inf)
            ),
            "this ignores the discount": (
                lambda moves, state, left, D, alpha: _values(moves, state, left, None, alpha)
            ),
            "this counts one reward too many; stop when one step is left": (
                lambda moves, state, left, D, alpha: _values(moves, state, left + 1, D, alpha)
            ),
        },
    ),
}
