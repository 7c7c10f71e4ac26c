"""Checks for the exercises on learning."""

import math
from functools import partial
from typing import Any

import numpy as np

from ...agents import Agent
from ...priors import Beta, Discrete
from ...worlds import Arm, Bandit, World
from ..exercise import Cases, Exercise, Miss, rounding, same, show
from ..rules import AGENT, Ban
from . import _bayes
from ._bayes import Chances, Table


def _draw(rng: np.random.Generator, names: str) -> Chances:
    """Random chances in twentieths, none of them 0."""
    counts = 1 + rng.multinomial(20 - len(names), rng.dirichlet(np.ones(len(names))))
    return dict(zip(names, (counts / 20).tolist(), strict=True))


def _records() -> Cases:
    yield from [(1, 1, [1]), (1, 1, [1, 1]), (1, 1, [1, 0]), (2, 1, [0, 0, 1]), (3, 2, [])]
    yield from [(0.5, 0.5, [1, 1, 1, 1]), (7, 2, [1, 0, 1, 1, 1]), (1.5, 6, [0, 0, 0, 1, 0, 0])]


def _updates() -> Cases:
    weather = {"dry": {"dry": 0.8, "wet": 0.2}, "wet": {"dry": 0.4, "wet": 0.6}}
    yield {"dry": 0.5, "wet": 0.5}, weather, {"dry": 0.1, "wet": 0.6}
    yield {"dry": 1.0}, weather, {"dry": 0.9, "wet": 0.4}
    ring = {"a": {"b": 1.0}, "b": {"b": 0.5, "c": 0.5}, "c": {"a": 1.0}}
    yield {"a": 0.2, "b": 0.8}, ring, {"a": 1.0, "b": 0.5, "c": 0.0}
    rng = np.random.default_rng(1)
    for states in ("ab", "abc", "abcd", "abcde"):
        likelihood = {s: int(rng.integers(1, 10)) / 10 for s in states}
        yield _draw(rng, states), {s: _draw(rng, states) for s in states}, likelihood


def _only_weighed(prior: Chances, transition: Table, likelihood: Chances) -> Chances:
    return _bayes.update(prior, {s: {s: 1} for s in transition}, likelihood)


def _weighed_first(prior: Chances, transition: Table, likelihood: Chances) -> Chances:
    return _bayes.only_moved(_only_weighed(prior, transition, likelihood), transition, likelihood)


def _tallies() -> Cases:
    yield [0.2, 0.9], [0.6, 0.4], 1, 0
    yield [0.2, 0.9], [0.6, 0.4], 2, 1
    yield [0.1, 0.5, 0.9], [0.2, 0.3, 0.5], 0, 0
    yield [0.3, 0.5, 0.6], [0.5, 0.25, 0.25], 7, 6
    yield [0.4, 0.6], [0.5, 0.5], 2001, 2000
    rng = np.random.default_rng(2)
    for pulls in (50, 5000, 50_000):
        wins = int(rng.binomial(pulls, 0.3))
        yield [0.295, 0.3, 0.304], list(_draw(rng, "abc").values()), wins, pulls - wins


def _judge_weights(
    given: Any, chances: list[float], weights: list[float], wins: int, losses: int
) -> Miss | None:
    prior = Discrete(chances, weights)
    expected = prior.after(wins, losses).weights
    if same(given, expected, 6e-4):
        return None
    if not isinstance(given, list | tuple | np.ndarray) or len(given) != len(chances):
        return Miss(show(list(expected)), "the answer must be a list with a weight for each chance")
    slips = {
        "this ignores the prior weights": Discrete(chances).after(wins, losses),
        "this ignores the losses": prior.after(wins, 0),
        "wins and losses are swapped": prior.after(losses, wins),
    }
    slip = next((words for words, wrong in slips.items() if same(given, wrong.weights, 6e-4)), "")
    if rounded := rounding(given, expected):
        slip = rounded
    elif not sum(given) > 0:
        slip = "every weight underflowed to 0; stay in logs until the largest is subtracted"
    elif abs(sum(given) - 1) > 0.01:
        slip = "the weights do not sum to 1"
    return Miss(show(list(expected)), slip)


def _decisions() -> Cases:
    picnic: Table = {"go": {"dry": 10, "wet": -10}, "stay": {"dry": 0, "wet": 0}}
    yield {"dry": 0.6, "wet": 0.4}, picnic
    yield {"dry": 0.1, "wet": 0.9}, picnic
    yield {"a": 0.5, "b": 0.5}, {"x": {"a": 3, "b": 2}, "y": {"a": 1, "b": 0}}
    rng = np.random.default_rng(3)
    for states in ("ab", "abc", "abc", "abcd", "abcde"):
        payoffs = {a: {s: int(rng.integers(-9, 6)) for s in states} for a in "xyz"}
        yield _draw(rng, states), payoffs


def _tests() -> Cases:
    rng = np.random.default_rng(4)
    forecast = {"dry": {"sun": 0.8, "cloud": 0.2}, "wet": {"sun": 0.3, "cloud": 0.7}}
    for prior, payoffs in _decisions():
        yield prior, payoffs, forecast if "dry" in prior else {s: _draw(rng, "uvw") for s in prior}
    sides = {"left": {"a": -100, "b": 10}, "right": {"a": 10, "b": -100}}
    yield {"a": 0.7, "b": 0.3}, sides, {"a": {"u": 1.0}, "b": {"u": 0.5, "v": 0.5}}


def _informed(prior: Chances, payoffs: Table, sensor: Table | None = None) -> float:
    """What is earned by looking and then choosing. With no sensor, the look shows the state."""
    world = World(
        prior={(s, "before"): p for s, p in prior.items()},
        actions=lambda s: ("look",) if s[1] == "before" else tuple(payoffs),
        transition=lambda s, _: {(s[0], "after"): 1},
        observation=lambda s, _: sensor[s[0]] if sensor else {s[0]: 1},
        utility=lambda s, a, _: 0 if a == "look" else payoffs[a][s[0]],
        horizon=2,
    )
    return Agent().expected_utilities(world)["look"]


def _gain(prior: Chances, payoffs: Table, sensor: Table | None = None) -> float:
    blind = {s: {"nothing": 1.0} for s in prior}
    return _informed(prior, payoffs, sensor) - _informed(prior, payoffs, blind)


def _unnormalised(prior: Chances, payoffs: Table, sensor: Table) -> float:
    """The gain if each clue's worth is weighed by its chance once too often."""
    total = 0.0
    for clue in {clue for row in sensor.values() for clue in row}:
        joint = {s: p * sensor[s].get(clue, 0) for s, p in prior.items()}
        best = max(sum(p * pays[s] for s, p in joint.items()) for pays in payoffs.values())
        total += sum(joint.values()) * best
    return total - _informed(prior, payoffs, {s: {"nothing": 1.0} for s in prior})


def _games() -> Cases:
    yield from [(0.6, 1, 1, 1), (0.6, 1, 1, 2), (0.6, 1, 1, 3), (0.5, 2, 1, 3), (0.9, 1, 3, 4)]
    yield from [(0.55, 1, 1, 6), (0.4, 0.5, 1.5, 8), (0.7, 3, 2, 10), (0.35, 2, 5, 11)]


def _first_pull(known: float, a: float, b: float, trials: int, learn: float = math.inf) -> Any:
    bandit = Bandit([Arm(Discrete([known])), Arm(Beta(a, b))], trials)
    return list(Agent(update_bound=learn).expected_utilities(bandit).values())


EXERCISES = {
    "record": Exercise(
        title="The chance of a record",
        cases=_records,
        expected=_bayes.record,
        slips={
            "this never updates the belief between pulls": _bayes.record_unlearned,
            "this updates on each result before predicting it": _bayes.record_with_hindsight,
        },
    ),
    "update": Exercise(
        title="A belief update by hand",
        accidents={
            KeyError: "a state with no chance may be missing from a dict; use .get(state, 0)"
        },
        cases=_updates,
        expected=_bayes.update,
        slips={
            "the chances are not rescaled to sum to 1": _bayes.unscaled,
            "this leaves out the transition": _only_weighed,
            "this leaves out the observation": _bayes.only_moved,
            "this weighs before it moves, but the clue is about the new state": _weighed_first,
        },
    ),
    "long_record": Exercise(
        title="Thousands of pulls",
        accidents={
            ArithmeticError: (
                "the weights underflowed to 0; stay in logs until the largest is subtracted"
            )
        },
        forbids=(Ban("the library's `Discrete`", ("bounded_agents.priors",)),),
        cases=_tallies,
        judge=_judge_weights,
    ),
    "clairvoyance": Exercise(
        title="The value of knowing",
        cases=_decisions,
        expected=_gain,
        slips={
            "this is the whole informed value; subtract what you would earn anyway": _informed,
            "the subtraction is the wrong way round": lambda b, payoffs: -_gain(b, payoffs),
            "the states are not weighted by the belief": lambda prior, payoffs: _gain(
                dict.fromkeys(prior, 1 / len(prior)), payoffs
            ),
        },
    ),
    "clue": Exercise(
        title="The value of a clue",
        cases=_tests,
        expected=_gain,
        slips={
            "this is the whole informed value; subtract what you would earn anyway": _informed,
            "this chooses as if the clue revealed the state": lambda prior, payoffs, _: _gain(
                prior, payoffs
            ),
            "each posterior must be normalised; this counts the chance of a clue twice": (
                _unnormalised
            ),
            "the action must be chosen after the clue, separately for each one": lambda *_: 0,
        },
    ),
    "first_pull": Exercise(
        title="Solve a bandit",
        forbids=(AGENT,),
        cases=_games,
        expected=_first_pull,
        slips={
            "this plays one trial too many": lambda known, a, b, trials: _first_pull(
                known, a, b, trials + 1
            ),
            "the belief never changes after a win or a loss": partial(_first_pull, learn=0),
            "this learns from the first pull only": partial(_first_pull, learn=1),
        },
    ),
}
