"""The short cuts of long plans: sums over paths on a bandit, and steady growth in a World."""

from dataclasses import replace
from math import inf
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bounded_agents import (
    Agent,
    Arm,
    Bandit,
    Beta,
    Discrete,
    Forgetful,
    World,
    beliefs,
    plain,
    simulate,
    worlds,
)
from bounded_agents.planning import softmax
from bounded_agents.planning.bandit import values
from bounded_agents.planning.pomdp import repeats

SIZES = st.sampled_from([1e-300, 1e-9, 0.3, 1, 7, 1e6, 1e15])
CHANCES = st.sampled_from([0, 1e-200, 1e-17, 1e-9, 0.2, 0.5, 0.9, 1 - 1e-12, 1])
PRIORS = st.builds(Beta, SIZES, SIZES) | st.lists(
    st.tuples(CHANCES, SIZES), min_size=1, max_size=3
).map(lambda pairs: Discrete(*zip(*pairs, strict=True)))
ARMS = st.builds(Arm, PRIORS, st.sampled_from([0, 1e-6, 1, 2.5]))
AGENTS = st.builds(
    Agent, st.sampled_from([0.5, 10, 1e3, 1e300, inf]), *[st.sampled_from([10, inf])] * 2
)


def averaged(question):
    with mock.patch.object(values, "WORTH_WEIGHING", inf):
        return question()


def agree(agent, bandit, history=()):
    def ask():
        return agent.expected_utilities(bandit, history)

    assert ask() == pytest.approx(averaged(ask), rel=1e-12, abs=1e-10)


@settings(max_examples=120, deadline=None, derandomize=True)
@given(AGENTS, st.lists(ARMS, min_size=1, max_size=3), st.integers(10, 16), st.integers(0, 4))
def test_any_prior_gives_the_same_values(agent, arms, trials, played):
    bandit = Bandit(arms, trials + played)
    agree(agent, bandit, simulate(Agent(0), bandit, seed=0).history()[:played])


@pytest.mark.parametrize("alpha", [10, 30, inf])
@pytest.mark.parametrize(
    ("arms", "trials"),
    [
        ([Beta(1, 1), Beta(2, 1)], 100),
        ([Beta(1e9, 1), Beta(1e-9, 1e-9)], 100),
        ([Beta(1e-3, 1e6), Discrete([1, 0.5], [1, 1e-12])], 100),
        ([Discrete([1, 0.5]), Discrete([0.74])], 700),
        ([Beta(1, 1)], 1500),
    ],
)
def test_long_games_with_extreme_priors(alpha, arms, trials):
    agree(Agent(alpha), Bandit(map(Arm, arms), trials if alpha == inf else 100))


@pytest.mark.parametrize("agent", [Agent(), Agent(4), Agent(4, 12, 9), Agent(update_bound=10)])
def test_a_joint_prior_with_three_prizes_and_impossible_ones(agent):
    bandit = Bandit.joint(
        [
            (1, [{0: 0.2, 1: 0.3, 3: 0.5}, {1: 1}]),
            (2, [{0: 0.9, 3: 0.1}, {1: 0.5, 2: 0.5}]),
            (1e-30, [{1: 1}, {2: 1}]),
        ],
        14,
    )
    agree(agent, bandit, [(0, 3)])


@pytest.mark.parametrize(
    "bandit",
    [
        Bandit([Arm(Beta(1, 2)), Arm(Beta(3, 1), 0.5), Arm(Discrete([0.2, 0.6]))], 45),
        Bandit([Arm(Discrete([0.5])), Arm(Beta(1, 1))], 75),
        Bandit.joint([(1, [{0: 0.2, 1: 0.8}, {0: 0.5, 1: 0.5}]), (2, [{1: 1}, {0: 1}])], 60),
    ],
    ids=range(3),
)
def test_padded_rows_change_no_value_from_one_root_or_many(bandit):
    agree(Agent(), bandit)
    tally = np.random.default_rng(0).integers(2, size=(len(bandit.arms.arm_of), 3))

    def ask():
        return values.own_plans(Agent().plan_settings(42), bandit.arms, tally, 42)

    assert ask() == pytest.approx(averaged(ask), rel=1e-12)


def test_many_roots_at_once_with_fractional_counts_and_losses_for_prizes():
    bandit = Bandit([Arm(Beta(1, 2), -1), Arm(Discrete([0.2, 0.7]), -2)], 14)
    player = Forgetful(Agent(3, reward_bound=11), 0.2)

    def play():
        runs = simulate(player, bandit, episodes=30, seed=0)
        return np.append(runs.actions, player.log_likelihood(bandit, runs.history()))

    assert play() == pytest.approx(averaged(play), abs=1e-10)


def test_the_sums_equal_the_plain_recursion():
    bandit, agent = Bandit([Arm(Beta(1, 2), 1.5), Arm(Discrete([0.2, 0.9]))], 10), Agent(3)
    expected = plain.expected_utilities(agent, bandit.as_world())
    assert agent.expected_utilities(bandit) == pytest.approx(expected, abs=1e-11)


CAFES = World(
    prior={0.9: 0.4, 0.2: 0.6},
    actions=("usual", "new"),
    transition=lambda quality, cafe: {quality: 1},
    observation=lambda quality, cafe: {0: 1} if cafe == "usual" else {1: quality, 0: 1 - quality},
    utility=lambda quality, cafe, _: 0.7 if cafe == "usual" else quality,
    horizon=70,
)
#: Getting rich pays only with 41 steps left, long after the values have begun to grow steadily.
LATE_SWITCH = World(
    prior={"start": 1},
    actions=lambda state: ("stay", "rich") if state == "poor" else ("stay",),
    transition=lambda state, action: {"rich" if "rich" in (state, action) else "poor": 1},
    utility=lambda state, action, _: -40 if action == "rich" else 1 + (state == "rich"),
    horizon=70,
)


@pytest.mark.parametrize("alpha", [0.3, inf])
@pytest.mark.parametrize("bound", [0, 1, 3])
@pytest.mark.parametrize(
    "world", [worlds.tiger(70), CAFES, LATE_SWITCH, worlds.mountain(horizon=70)], ids=range(4)
)
def test_skipping_steady_backups_changes_no_value(alpha, bound, world):
    agent = Agent(alpha, update_bound=bound)
    expected = plain.expected_utilities(agent, world)
    assert agent.expected_utilities(world) == pytest.approx(expected, abs=1e-10)


def walked(agent, world):
    """One episode's history, and the number of backups that its plans took."""
    with mock.patch.object(softmax, "value", wraps=softmax.value) as counted:
        return simulate(agent, world, seed=0).history(), counted.call_count


@pytest.mark.parametrize("world", [worlds.tiger(), CAFES], ids=range(2))
def test_an_update_myopic_walk_takes_backups_in_proportion_to_its_length(world):
    short, long = (walked(Agent(update_bound=2), replace(world, horizon=n))[1] for n in (30, 300))
    assert long < 13 * short


def test_a_noisy_walk_makes_one_long_plan_for_each_different_belief():
    world = worlds.tiger(300)
    history, backups = walked(Agent(1, update_bound=1), world)
    odds = {round(np.log(b["left"] / b["right"]), 6) for b in beliefs(world, history)}
    assert backups < (len(odds) + 5) * 300 < 300 * 300 / 8


@pytest.mark.parametrize("kept", [2, 64])
@pytest.mark.parametrize("agent", [Agent(0.3, update_bound=1), Agent(0.3, 12, 2), Agent(0.3, 25)])
def test_plans_that_share_their_endings_choose_as_fresh_plans_do(agent, kept):
    world = worlds.tiger(40)
    history = simulate(Agent(0.02), world, seed=0).history()
    fresh = [agent.action_probabilities(world, history[:t])[a] for t, (a, _) in enumerate(history)]
    with mock.patch.object(repeats, "ENDINGS", kept):
        assert agent.log_likelihood(world, history) == pytest.approx(np.log(fresh).sum(), abs=1e-9)
