"""Bad input is refused, with a message that names the culprit."""

import math
from dataclasses import replace

import numpy as np
import pytest

from bounded_agents import (
    Agent,
    Arm,
    Bandit,
    Beta,
    Discrete,
    GittinsAgent,
    TooLarge,
    evaluate,
    exponential,
    gridworld,
    hyperbolic,
    simulate,
    worlds,
)
from tests.examples import endless_tree

TIGER, BANDIT, CITY = worlds.tiger(), worlds.two_arm_bandit(5), worlds.restaurant_search()
SURE = Bandit([Arm(Discrete([0, 1]))], trials=30)
JOINT = Bandit.joint([(1, [{0: 0.5, 3: 0.5}]), (1, [{1: 1}])], trials=4)
CLOSE = Bandit.joint([(1, [{1e9: 0.9, 1e9 + 1: 0.1}]), (1, [{1e9: 0.1, 1e9 + 1: 0.9}])], trials=4)
#: Rules that have an answer for any state, a misspelt one too.
LENIENT = {"observation": lambda s, a: {"nothing": 1}}
values = Agent().expected_utilities


def broken(**rules):
    return lambda: values(replace(TIGER, **rules))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Agent(alpha=-1), "alpha.*-1"),
        (lambda: Agent(alpha=math.nan), "alpha is NaN"),
        (lambda: Agent(reward_bound=0), "reward_bound.*at least 1"),
        (lambda: Agent(reward_bound=2.5), "reward_bound.*whole number.*2.5"),
        (lambda: Agent(update_bound=-1), "update_bound.*at least 0"),
        (lambda: Agent(update_bound=1, sophisticated=True), "sophisticated.*update_bound"),
        (lambda: Agent(discount=lambda d: math.nan).expected_utilities(TIGER), r"discount\(0\)"),
        (lambda: exponential(1.1), "gamma.*1.1"),
        (lambda: hyperbolic(-1), "k must"),
        (lambda: GittinsAgent(1), "gamma"),
        (lambda: Beta(0, 1), "Beta's a"),
        (lambda: Discrete([1.2]), "chance.*1.2"),
        (lambda: Discrete([0.1, 0.2], [1, -1]), "weight.*-1"),
        (lambda: Discrete([0.1, 0.2], [1]), "2 chances"),
        (lambda: Arm(Beta(1, 1), math.nan), "prize is NaN"),
        (lambda: Bandit([], 3), "at least one arm"),
        (lambda: Bandit.joint([(1, [{0: 0.5}])], 3), "hypothesis 0, arm 0.*sum to 0.5"),
        (lambda: Bandit.joint([(1, [{0: 1}]), (1, [{0: 1}] * 2)], 3), "Hypothesis 1 has 2 arms"),
        (broken(horizon=0), "horizon"),
        (broken(prior={"left": 0.5}), "prior.*sum to 0.5"),
        (broken(transition=lambda s, a: {s: 0.9}), r"transition\('left', 'listen'\).*0.9"),
        (broken(transition=lambda s, a: {"left": 1.5, "right": -0.5}), "'right'.*-0.5"),
        (broken(transition=lambda s, a: {}), "transition.*sum to 0"),
        (broken(observation=lambda s, a: {1: math.nan}), r"observation\('left', 'listen'\)"),
        (
            broken(utility=lambda s, a, n: math.nan if a == "right" else 0),
            r"utility\('left', 'right', 'left'\) is NaN",
        ),
        (broken(actions=()), "No action is open"),
        (broken(actions=("listen", "listen")), "twice"),
        (broken(actions=lambda s: ("listen", s)), "at the start"),
        (broken(prior={"left": 1}, actions=lambda s: ("listen", s)), "same observation"),
        (lambda: values(TIGER, [("listen", "roar")]), r"history\[0\] is impossible.*roar"),
        (lambda: values(TIGER, [("run", "left")]), "'run'"),
        (lambda: values(TIGER, [("listen", "left")] * 8), "too long"),
        (lambda: values(CITY, simulate(Agent(), CITY).history()), "episode is over"),
        (lambda: Agent().log_likelihood(BANDIT, [(0, 0)] * 6), "too long: 6 steps"),
        (lambda: values(BANDIT, [(0, 0), (0, 1)]), r"history\[1\].*pays 0 or 1.5"),
        (lambda: values(BANDIT, [(2, 0)]), "arm must be from 0 to 1"),
        (lambda: values(SURE, [(0, 1), (0, 1), (0, 0)]), r"history\[2\].*rules out"),
        (lambda: values(JOINT, [(0, 1), (0, 3)]), r"history\[1\].*rules out"),
        (lambda: simulate(Agent(), SURE, truth=[0.5], seed=0), "truth made arm 0.*rules out"),
        (lambda: evaluate(Agent(), SURE, truth=[0.5]), "truth made arm 0.*rules out"),
        (lambda: simulate(Agent(), JOINT, truth=[{7: 1}]), r"pays \{7\}"),
        (lambda: simulate(Agent(), BANDIT, truth=[0.5]), "1 entries.*2 arms"),
        (lambda: simulate(Agent(), CITY, worlds.RESTAURANT_TRUTH | {"D": 2}), "showed.*'D', 2"),
        (lambda: evaluate(Agent(), CITY, worlds.RESTAURANT_TRUTH | {"D": 2}), "rules out"),
        (lambda: simulate(Agent(), CITY, {"B": 1}), "quality of 'C'"),
        (lambda: simulate(Agent(), CITY, {"Z": 1}), "names 'Z'"),
        (lambda: simulate(Agent(), TIGER, truth="lefft"), "truth 'lefft'"),
        (lambda: evaluate(Agent(), replace(TIGER, **LENIENT), truth="Left"), "truth 'Left'"),
        (lambda: values(worlds.procrastination(), start=0), "start 0"),
        (lambda: values(TIGER, start="left"), "start is for an MDP"),
        (lambda: Agent().value_table(TIGER), "needs an MDP"),
        (broken(utility=lambda s, a, n: {}[a]), r"utility\('left', 'listen', 'left'\), KeyError"),
        (broken(utility=lambda s, a, n: next(iter(()))), "utility.*StopIteration"),
        (broken(utility=lambda s, a, n: -math.inf), "leave it out of actions"),
        (lambda: Agent(discount=lambda d: 1 / d).expected_utilities(TIGER), r"discount\(0\), Zero"),
        (lambda: values(CLOSE, [(0, 1e9 + 0.5)]), "pays 1000000000 or 1000000001, not"),
        (lambda: gridworld("A @", {"A": 1}, terrain={" ": 0}, horizon=3), "A space cannot"),
        (lambda: simulate(Agent(), BANDIT, episodes=0), "episodes"),
        (lambda: simulate(GittinsAgent(0.9), JOINT), "independent arms.*correlated"),
        (lambda: simulate(lambda seen: seen.pulls, BANDIT), "not chances"),
        (lambda: simulate(lambda seen: np.zeros(1), BANDIT), "shaped"),
        (lambda: evaluate(lambda seen: seen.best(seen.draw()), BANDIT), "simulate it"),
        (lambda: gridworld("@.A\n..", {"A": 1}, horizon=3), "ragged: row 2"),
        (lambda: gridworld("..A", {"A": 1}, horizon=3), "one start"),
        (lambda: gridworld("@.AB", {"A": 1}, horizon=3), "has 'B'"),
        (lambda: gridworld("@..", {"A": 1}, horizon=3), "'A' is not on the map"),
        (lambda: gridworld("@A", {"A": {0: 0.5, 1: 0.5}}, horizon=3), "in view from the start"),
    ],
)
def test_bad_values(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Agent(alpha="10"), "alpha"),
        (lambda: Agent(reward_bound=True), "reward_bound"),
        (lambda: Agent(discount=0.9), "exponential"),
        (lambda: Arm(0.5), "Beta or Discrete"),
        (lambda: Discrete(0.5), "list of chances"),
        (lambda: Bandit([Beta(1, 1)], 3), "Arm"),
        (broken(transition=lambda s, a: s), "dict from outcome to chance"),
        (broken(utility=lambda s, a, n: None), "utility.*None"),
        (broken(utility=lambda s, a: 1), r"utility takes \(state, action, next_state\)"),
        (broken(utility=lambda s, a, n, seen: 1), "to reward an observation"),
        (broken(utility=lambda s, a, n: "1"), "utility.*must be a number"),
        (broken(actions="listen"), "needs its comma"),
        (broken(actions=lambda s: "listen"), r"actions\('left'\).*needs its comma"),
        (broken(actions=lambda s: None), r"actions\('left'\).*\(\) for none"),
        (broken(actions={"left": ("listen",)}), "actions is a dict"),
        (broken(actions=lambda s: [[0], [1]]), "not hashable"),
        (lambda: Discrete([0.2, 0.9], {0.2: 0.6, 0.9: 0.4}), "weights must be a list"),
        (lambda: Discrete({0.2, 0.9}, [0.6, 0.4]), "list of chances"),
        (lambda: evaluate(Agent(), BANDIT, truth={0.2, 0.9}), "truth must be a list"),
        (lambda: evaluate(Agent(), BANDIT, discount=0.9), "discount must be a function"),
        (lambda: values(BANDIT, simulate(Agent(), BANDIT)), r"runs.history\(\)"),
        (lambda: values(BANDIT, [{0: 0, 1: 0}]), "pair"),
        (lambda: gridworld("1.@", {1: 1}, horizon=3), "goals must be a dict.*quotes"),
        (lambda: gridworld("A1@", {"A": 1}, terrain={1: -1}, horizon=3), "terrain must"),
        (lambda: values(BANDIT, [0, 1]), "pair"),
        (lambda: values("tiger"), "World or a Bandit"),
        (lambda: simulate(Agent, BANDIT), r"Agent\(\)"),
        (lambda: simulate(GittinsAgent(0.9), TIGER), "needs a Bandit"),
    ],
)
def test_wrong_types(call, words):
    with pytest.raises(TypeError, match=words):
        call()


def test_a_plan_that_is_too_large_names_the_bound_to_lower():
    huge = Bandit([Arm(Beta(1, 1))] * 10, trials=1000)
    for agent, words in [
        (Agent(), "Set a reward_bound or an update_bound"),
        (Agent(reward_bound=50), r"Lower reward_bound \(now 50\)"),
        (Agent(update_bound=40), r"Lower update_bound \(now 40\)"),
    ]:
        for call in (Agent.expected_utilities, simulate, evaluate):
            with pytest.raises(TooLarge, match=words):
                call(agent, huge)
    with pytest.raises(TooLarge, match="use simulate"):
        evaluate(Agent(3, reward_bound=1), huge)
    with pytest.raises(TooLarge, match="Lower episodes"):
        simulate(Agent(reward_bound=1), huge, episodes=10**7)


def test_an_endless_world_refuses_the_optimal_agent_and_still_serves_a_myopic_one():
    tree = endless_tree(40)
    with pytest.raises(TooLarge, match="reward_bound"):
        values(tree)
    assert evaluate(Agent(reward_bound=3), tree) == 80


def test_many_plans_that_are_too_much_together_are_refused():
    with pytest.raises(TooLarge, match=r"decisions. Lower reward_bound \(now 40\)"):
        simulate(Agent(reward_bound=40), Bandit([Arm(Beta(1, 1))] * 3, trials=10_000))
    with pytest.raises(TooLarge, match="60,000 steps ahead"):
        values(worlds.tiger(60_000))
    drifting = replace(
        TIGER,
        horizon=60,
        transition=lambda s, a: {
            "left": 0.3 + (s == "left") * len(a) / 10,
            "right": 0.7 - (s == "left") * len(a) / 10,
        },
    )
    with pytest.raises(TooLarge, match="use simulate"):
        evaluate(Agent(0, reward_bound=1), drifting)
