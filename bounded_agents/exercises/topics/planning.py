"""Checks for the exercises on planning.

A table is an MDP as plain data: ``{state: {action: [(chance, next_state, reward), ...]}}``.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from ...agents import Agent
from ...simulation import evaluate
from ...worlds import World
from ..exercise import Cases, Exercise, Miss, rounding, same, show

Values = dict[str, float]
Table = dict[str, dict[str, list[tuple[float, str, float]]]]

_BET: Table = {"a": {"stop": [(1.0, "b", 1)], "bet": [(0.5, "a", 4), (0.5, "b", 0)]}, "b": {}}
_BIKE: Table = {
    "sound": {"ride": [(0.7, "sound", 3), (0.3, "worn", 3)]},
    "worn": {"ride": [(1.0, "worn", 1)], "repair": [(1.0, "sound", -2)]},
}


def _tables() -> Iterator[Table]:
    """Random tables of growing size, in which the last state ends the episode."""
    rng = np.random.default_rng(1)
    for size in (3, 3, 4, 5, 6):
        states = list("abcdef"[:size])
        table: Table = {state: {} for state in states}
        for state in states[:-1]:
            for action in ("x", "y"):
                first, second = rng.choice(states, 2, replace=False).tolist()
                p, rewards = int(rng.integers(1, 10)), rng.integers(-5, 4, 2).tolist()
                table[state][action] = [
                    (p / 10, first, rewards[0]),
                    ((10 - p) / 10, second, rewards[1]),
                ]
        yield table


def _world(table: Table, start: str, horizon: int, bonus: Values | None = None) -> World:
    """A table as a world, with a `bonus` for entering each state."""
    return World(
        prior={start: 1},
        actions=lambda s: tuple(table[s]),
        transition=lambda s, a: {after: p for p, after, _ in table[s][a]},
        utility=lambda s, a, after: (
            next(r for _, to, r in table[s][a] if to == after) + (bonus or {}).get(after, 0)
        ),
        horizon=horizon,
    )


def _ledge(steps: int, risk: float, last: float = 10, after_fall: bool = False) -> float:
    """The walk as a world whose state is (steps taken, whether the last one was a fall)."""
    walk = World(
        prior={(0, False): 1},
        actions=lambda s: () if s[1] and not after_fall else ("on",),
        transition=lambda s, _: {(s[0] + 1, False): 1 - risk, (s[0] + 1, True): risk},
        utility=lambda s, _, to: -10 if to[1] else last if to[0] == steps else -0.5,
        horizon=steps,
    )
    return evaluate(Agent(), walk)


def _choices() -> Cases:
    yield {"a": 0, "b": 1}, 2
    yield {"a": 3, "b": -1, "c": 2}, 0
    yield {"a": 1000, "b": 1001}, 1
    yield {"a": -1000, "b": -1002}, 1
    yield {"a": 1, "b": 2}, math.inf
    yield {"a": 2, "b": 1, "c": 2}, math.inf
    yield {"a": -900, "b": 900, "c": 899.5}, 3
    rng = np.random.default_rng(2)
    for alpha in (0.3, 1, 5, 1e6, math.inf):
        yield dict(zip("abcde", rng.normal(0, 2, 5).round(2).tolist(), strict=True)), alpha


def _chances(values: Values, alpha: float) -> Values:
    table: Table = {"start": {a: [(1.0, "end", v)] for a, v in values.items()}, "end": {}}
    return Agent(alpha).action_probabilities(_world(table, "start", 1))


def _judge_softmax(given: Any, values: Values, alpha: float) -> Miss | None:
    expected, slip = _chances(values, alpha), ""
    if same(given, expected, 6e-4):
        return None
    if not isinstance(given, dict):
        return Miss(show(expected), "the answer must be a dict from action to chance")
    if any(math.isnan(chance) for chance in given.values()):
        slip = "a weight is too large or too small for a float, which leaves inf/inf or 0/0"
        if alpha == math.inf:
            slip = "inf * 0 is nan, so alpha = inf needs a case of its own"
    elif rounded := rounding(given, expected):
        slip = rounded
    elif abs(sum(given.values()) - 1) > 0.01:
        slip = "the chances do not sum to 1"
    elif alpha == math.inf and max(given.values()) > max(expected.values()):
        slip = "tied actions must share the chance equally"
    elif same(given, _chances(values, 1), 6e-4):
        slip = "this ignores alpha"
    elif 0 < alpha < math.inf and same(given, _chances(values, 1 / alpha), 6e-4):
        slip = "this divides by alpha, where it should multiply"
    return Miss(show(expected), slip)


def _backups() -> Cases:
    yield _BET, {"a": 6, "b": 0}
    yield _BIKE, {"sound": 3, "worn": 1}
    yield _BIKE, {"sound": 10, "worn": 2}
    rng = np.random.default_rng(3)
    for table in _tables():
        yield table, {s: int(rng.integers(-9, 6)) if table[s] else 0 for s in table}


def _backup(table: Table, values: Values, alpha: float = math.inf) -> Values:
    return {
        s: evaluate(Agent(alpha), _world(table, s, 1, values)) if table[s] else 0 for s in table
    }


def _backup_in_place(table: Table, values: Values) -> Values:
    for state in table:
        values = values | {state: _backup(table, values)[state]}
    return values


def _game(sides: int, turns: int, alpha: float, slip: str = "") -> Values:
    """What each first move of the dice game is worth, under the right rules or mistaken ones."""

    @cache
    def moves(pot: int, n: int) -> Values:
        bust = value(0, n - 1) if slip == "bust" else 0
        rolls = bust + sum(value(pot + face, n - 1) for face in range(2, sides + 1))
        return {"roll": rolls / sides, "bank": pot + (value(0, n - 1) if slip == "bank" else 0)}

    def value(pot: int, n: int) -> float:
        worth = list(moves(pot, n).values()) if n else [0]
        return max(worth) if alpha else sum(worth) / len(worth)

    return moves(0, turns + (slip == "long"))


def _judge_game(given: Any, sides: int, turns: int) -> Miss | None:
    if not isinstance(given, World):
        return Miss("a World")
    try:
        found = {alpha: Agent(alpha).expected_utilities(given) for alpha in (math.inf, 0)}
    except Exception as error:
        return Miss("a World that an Agent can plan in", f"{type(error).__name__}: {error}")
    if set(found[0]) != {"roll", "bank"}:
        return Miss('the actions "roll" and "bank" at the start')
    slips = {
        "bank": "the game goes on after banking",
        "bust": "the game goes on after a 1",
        "long": "the horizon is one turn too long",
    }

    def fits(slip: str) -> bool:
        return all(same(q, _game(sides, turns, alpha, slip), 1e-6) for alpha, q in found.items())

    for alpha, who in ((math.inf, "an optimal"), (0, "a random")):
        if not same(found[alpha], expected := _game(sides, turns, alpha), 1e-6):
            wanted = f"first moves worth {show(expected)} to {who} player, not {show(found[alpha])}"
            return Miss(wanted, next((words for slip, words in slips.items() if fits(slip)), ""))
    return None


def _journeys() -> Cases:
    yield _BIKE, {"sound": "ride", "worn": "ride"}, "sound", 1
    yield _BIKE, {"sound": "ride", "worn": "ride"}, "sound", 2
    yield _BET, {"a": "bet"}, "a", 2
    yield _BIKE, {"sound": "ride", "worn": "repair"}, "worn", 0
    rng = np.random.default_rng(4)
    for steps, table in enumerate(_tables(), 3):
        yield table, {s: str(rng.choice(["x", "y"])) for s in table if table[s]}, "a", steps


def _whereabouts(
    table: Table, policy: dict[str, str], start: str, steps: int, stay: float = 1
) -> Values:
    states = list(table)
    matrix = np.diag([0.0 if table[s] else stay for s in states])
    for state, action in policy.items():
        for chance, after, _ in table[state][action]:
            matrix[states.index(state), states.index(after)] = chance
    row = np.linalg.matrix_power(matrix, steps)[states.index(start)]
    return dict(zip(states, row.tolist(), strict=True))


def _overwritten(table: Table, policy: dict[str, str], start: str, steps: int) -> Values:
    """Each state keeps only the last chance that is handed to it."""
    at = {start: 1.0}
    for _ in range(steps):
        at = {
            after: held * chance
            for s, held in at.items()
            for chance, after, _ in (table[s][policy[s]] if table[s] else [(1, s, 0)])
        }
    return at


def _plans() -> Cases:
    yield _BET, "a", 1, 1
    yield _BET, "a", 2, 1
    yield _BIKE, "worn", 3, 0.5
    yield _BIKE, "worn", 4, 0
    for table, alpha in zip(_tables(), (2, 0.2, 1, 3, 0.7), strict=True):
        yield table, "a", 5, alpha
    yield _BIKE, "worn", 3000, 2


def _plan(table: Table, start: str, horizon: int, alpha: float) -> Values:
    return Agent(alpha).expected_utilities(_world(table, start, horizon))


def _with_horizon(change: int) -> Callable[..., Values]:
    return lambda table, start, n, alpha: _plan(table, start, max(1, n + change), alpha)


EXERCISES = {
    "ledge": Exercise(
        title="The ledge",
        cases=lambda: [(1, 0.1), (2, 0.1), (3, 0.0), (3, 0.5), (4, 1.0), (6, 0.05), (25, 0.013)],
        expected=_ledge,
        slips={
            "the step into the hut earns 10, with no step cost": partial(_ledge, last=9.5),
            "this walks on after a fall": partial(_ledge, after_fall=True),
            "this takes one step too many": lambda steps, risk: _ledge(steps + 1, risk),
        },
    ),
    "softmax": Exercise(
        title="Softmax without overflow",
        accidents={
            OverflowError: "a weight is too large for a float; subtract the largest value first"
        },
        cases=_choices,
        judge=_judge_softmax,
    ),
    "backup": Exercise(
        title="A Bellman backup",
        cases=_backups,
        expected=_backup,
        slips={
            "this averages over the actions; take the best": partial(_backup, alpha=0),
            "this leaves out the value of the next state": lambda table, _: _backup(table, {}),
            "this reads values that it has already overwritten": _backup_in_place,
        },
    ),
    "dice_game": Exercise(
        title="Push your luck",
        cases=lambda: [(2, 2), (2, 3), (3, 3), (6, 2), (6, 5), (4, 8), (8, 10)],
        judge=_judge_game,
    ),
    "whereabouts": Exercise(
        title="Where will she be?",
        cases=_journeys,
        expected=_whereabouts,
        slips={
            "episodes that have ended are lost; they stay where they are": partial(
                _whereabouts, stay=0
            ),
            "chance is lost where two states lead to the same one; add, do not overwrite": (
                _overwritten
            ),
            "this takes one step too many": lambda table, policy, start, steps: _whereabouts(
                table, policy, start, steps + 1
            ),
            "this takes one step too few": lambda table, policy, start, steps: _whereabouts(
                table, policy, start, max(0, steps - 1)
            ),
        },
    ),
    "long_plan": Exercise(
        title="A very long plan",
        cases=_plans,
        expected=_plan,
        slips={
            "the future self always takes the best action here, but it is noisy too": (
                lambda table, start, horizon, _: _plan(table, start, horizon, math.inf)
            ),
            "this counts one reward too many": _with_horizon(1),
            "this counts one reward too few": _with_horizon(-1),
        },
    ),
}
