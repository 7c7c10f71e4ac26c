"""Checks for the exercises on Restaurant Search."""

from functools import cache
from math import inf
from typing import Any

import numpy as np

from ... import Agent, World, evaluate, gridworld, simulate
from ...worlds import RESTAURANT_TRUTH, restaurant_search
from ..exercise import Cases, Exercise, Miss
from ..rules import AGENT

Qualities = dict[float, float]


def _qualities(rng: np.random.Generator, count: int) -> Qualities:
    values = np.sort(rng.choice(10, count, replace=False)).tolist()
    return dict(zip(values, rng.dirichlet(np.ones(count)).tolist(), strict=True))


def _look_cases() -> Cases:
    yield from [({0: 0.5, 4: 0.5}, 3), ({0: 0.25, 4: 0.75}, 2), ({1: 0.5, 2: 0.5}, 3)]
    rng = np.random.default_rng(11)
    for count in (3, 4, 6):
        yield _qualities(rng, count), int(rng.integers(3, 7))


def _dinner(qualities: Qualities, fallback: float, bound: int = 1) -> float:
    """What a walk to the window, then a choice, is expected to earn."""
    door = gridworld("@.X\n#A#", {"X": qualities, "A": fallback}, horizon=2, street=0)
    return Agent(update_bound=bound).expected_utilities(door)["right"]


def _mean(qualities: Qualities) -> float:
    return sum(quality * chance for quality, chance in qualities.items())


def _sight_cases() -> Cases:
    yield ["@..B"], "B"
    yield ["@#B", ".#.", "..."], "B"
    yield ["@A.B", ".#.#", "...#"], "B"
    yield ["A@.B"], "A"
    for name in "BCE":
        yield list(restaurant_search().rows), name
    yield ["..A....", ".###.#.", ".#C..#.", ".#####.", "...@..B"], "A"
    yield [".......", ".###.#.", ".#C..#A", ".#####.", "...@..."], "C"
    rng = np.random.default_rng(0)
    for _ in range(3):  # Two streets, joined by one gap in a wall.
        rows = zip("A.@", ".#.", rng.integers(9, size=3).tolist(), strict=True)
        yield [rest * at + key + rest * (8 - at) for key, rest, at in rows], "A"


def _steps_to_window(rows: list[str], name: str, as_street: str = "") -> float:
    """Found by a planner for which each street costs 1 and any other restaurant is a wall."""
    text = "\n".join(rows)
    for key in set(text) - {name, *"@.\n"}:
        text = text.replace(key, "." if key in as_street else "#")
    maze = gridworld(text, {name: 0}, horizon=len(text), street=-1)
    return round(-max(Agent().expected_utilities(maze).values()))


def _thought_cases() -> Cases:
    city = restaurant_search()
    for bound in (1, 2, 3):
        yield city, RESTAURANT_TRUTH, bound
    for b, c, bound in ((5, 4, 2), (1, 5, 1), (4, 5, 2), (2, 4, 2)):
        yield city, {"B": b, "C": c, "D": 0, "E": 5}, bound
    goals = {"A": 3, "B": {0: 0.5, 4: 0.5}, "C": {0: 0.75, 9: 0.25}}
    lane = gridworld("##A#B#C\n@......", goals, horizon=12)
    yield lane, {"B": 4, "C": 9}, 2


def _second_thoughts(city: World, truth: Any, bound: int) -> list[int]:
    """The self imagined a step ago is an agent with one update fewer to spend."""
    history = simulate(Agent(update_bound=bound), city, truth).history()
    imagined = Agent(update_bound=bound - 1)
    return [
        t
        for t, (move, _) in enumerate(history)
        if t and not imagined.action_probabilities(city, history[:t])[move]
    ]


def _judge_city(text: Any, bound: int) -> Miss | None:
    goals = {"A": 3, "DE": {(5, 0): 0.5, (0, 5): 0.5}}
    city = gridworld(text, goals, horizon=20, step_back=False)
    short, longer = (evaluate(Agent(update_bound=c), city) for c in (bound, bound + 1))
    if short > 3 + 1e-9:
        return Miss(
            f"at most 3 for C_m = {bound}, which earns {short:.2f}",
            "the agent still gets to see D or E: they are too near, or on its way",
        )
    if longer < 4.5:
        return Miss(
            f"at least 4.5 for C_m = {bound + 1}, which earns {longer:.2f}",
            "D and E are too far for the larger bound too, or it cannot reach both after a look",
        )
    return None


def _target_cases() -> Cases:
    yield -1, [0, -10], 0.2
    yield 2, [], 0.1
    yield 0, [3, 3, 0], 0.3
    rng = np.random.default_rng(12)
    for epsilon in (0, 0.1, 0.5, 1):
        yield int(rng.integers(-3, 3)), rng.integers(-20, 9, 4).tolist(), epsilon


def _targets(reward: float, values: list[float], epsilon: float) -> tuple[float, float]:
    """What a sure hand and a trembling one earn from one last choice among `values`."""
    if not values:
        return reward, reward

    def earned(slip: float) -> float:
        options = range(len(values))
        world = World(
            prior={0: 1},
            actions=options,
            transition=lambda _, a: {
                s: (1 - slip) * (s == a) + slip / len(values) for s in options
            },
            utility=lambda _, a, s: reward + values[s],
            horizon=1,
        )
        return evaluate(Agent(), world)

    return earned(0), earned(epsilon)


def _street_cases() -> Cases:
    menu = {0: 0.4, 4: 0.4, 7: 0.2}
    for doors, bound in ((4, 1), (4, 0), (1, 2), (4, 2), (5, inf)):
        yield menu, doors, bound
    rng = np.random.default_rng(13)
    for doors, bound in ((6, 1), (8, 3), (12, 2)):
        yield _qualities(rng, 5), doors, bound


@cache
def _street(qualities: tuple[tuple[float, float], ...], doors: int) -> World:
    """A state is the number of the door and the quality behind it."""

    def actions(state: Any) -> tuple[str, ...]:
        if state == "fed":
            return ()
        door: int = state[0]
        return ("eat",) * (door > 0) + ("walk",) * (door < doors)

    def transition(state: Any, act: str) -> dict[Any, float]:
        return {"fed": 1} if act == "eat" else {(state[0] + 1, q): p for q, p in qualities}

    return World(
        prior={(0, 0): 1},
        actions=actions,
        transition=transition,
        utility=lambda state, act, _: state[1] if act == "eat" else 0,
        horizon=doors + 1,
    )


def _stroll(qualities: Qualities, doors: int, bound: float) -> tuple[float, float]:
    agent, street = Agent(update_bound=bound), _street(tuple(qualities.items()), doors)
    return agent.expected_utilities(street)["walk"], evaluate(agent, street)


EXERCISES = {
    "value_of_looking": Exercise(
        title="What a look is worth",
        cases=_look_cases,
        expected=lambda q, fallback: _dinner(q, fallback) - _dinner(q, fallback, 0),
        slips={
            "this is the dinner after a look; subtract the dinner without one": _dinner,
            "without a look you could still choose the unknown restaurant, if its mean is higher": (
                lambda q, fallback: _dinner(q, fallback) - fallback
            ),
            "without a look you could still take the fallback": (
                lambda q, fallback: _dinner(q, fallback) - _mean(q)
            ),
        },
    ),
    "first_sight": Exercise(
        title="How far is the window?",
        cases=_sight_cases,
        expected=_steps_to_window,
        slips={
            "this counts the step into the restaurant; you see it from next door": (
                lambda rows, name: _steps_to_window(rows, name) + 1
            ),
            "this walks through another restaurant, which would end the evening": (
                lambda rows, name: _steps_to_window(rows, name, "ABCDE")
            ),
            "this walks through walls": lambda rows, name: _steps_to_window(rows, name, "#ABCDE"),
        },
    ),
    "second_thoughts": Exercise(
        title="Second thoughts",
        cases=_thought_cases,
        expected=_second_thoughts,
        slips={
            "these are one too high; moves count from 0, and the earlier plan starts at t - 1": (
                lambda city, truth, bound: [t + 1 for t in _second_thoughts(city, truth, bound)]
            ),
            "these are the steps at which the plans were made, one before they were broken": (
                lambda city, truth, bound: [t - 1 for t in _second_thoughts(city, truth, bound)]
            ),
            "a fresh plan always starts with the real move; use the plan made one step earlier": (
                lambda city, truth, bound: []
            ),
        },
    ),
    "defeat": Exercise(
        title="A city that defeats a bound",
        cases=lambda: [(1,), (2,), (3,), (6,)],
        judge=_judge_city,
    ),
    "targets": Exercise(
        title="Q-learning against SARSA",
        cases=_target_cases,
        expected=_targets,
        slips={
            "the two are swapped; Q-learning, which assumes the best action, comes first": (
                lambda r, values, e: _targets(r, values, e)[::-1]
            ),
            "a random step may pick any action, the best one included": (
                lambda r, values, e: (
                    _targets(r, values, min(1, e * len(values) / (len(values) - 1)))
                    if len(values) > 1
                    else None
                )
            ),
            "this leaves out the reward of the step": lambda r, values, e: _targets(0, values, e),
        },
    ),
    "stroll": Exercise(
        title="A street of restaurants",
        forbids=(AGENT,),
        cases=_street_cases,
        expected=_stroll,
        slips={
            "it does not earn what it expects: at each door it plans again, with the whole bound": (
                lambda q, doors, bound: (_stroll(q, doors, bound)[0],) * 2
            ),
            "this plans to look through C_m + 1 windows": (
                lambda q, doors, bound: _stroll(q, doors, bound + 1)
            ),
            "the real agent still judges walking on by its myopic plan, not by what it will earn": (
                lambda q, doors, bound: (_stroll(q, doors, bound)[0], _stroll(q, doors, inf)[1])
            ),
        },
    ),
}
