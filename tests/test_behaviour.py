"""Closed forms, extremes, and the promises of each public function."""

import math
import subprocess
import sys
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
    World,
    belief,
    beliefs,
    evaluate,
    exponential,
    gittins,
    gridworld,
    hyperbolic,
    limits,
    simulate,
    worlds,
)
from bounded_agents.planning.pomdp import lookahead


def one_choice(rewards):
    """Each action leads down a corridor with its own rewards."""
    return World(
        prior={(None, 0): 1},
        actions=lambda s: range(len(rewards)) if s[0] is None else [s[0]],
        transition=lambda s, a: {(a, s[1] + 1): 1},
        utility=lambda s, a, after: rewards[a][s[1]],
        horizon=len(rewards[0]),
    )


def test_rounding_error_is_a_tie_and_a_small_real_gap_is_not():
    chances = Agent().action_probabilities
    assert chances(one_choice([[0.1, 0.2], [0.3, 0]])) == {0: 0.5, 1: 0.5}
    assert chances(one_choice([[0.1, 0.2, -0.3], [0, 0, 0]])) == {0: 0.5, 1: 0.5}
    assert chances(one_choice([[1e-20], [2e-20]])) == {0: 0, 1: 1}
    assert chances(one_choice([[1 + 1e-10], [1]])) == {0: 1, 1: 0}


@pytest.mark.parametrize(
    "world", [worlds.tiger(), worlds.two_arm_bandit(6), worlds.restaurant_search()]
)
def test_no_alpha_overflows(world):
    assert Agent(1e308).expected_utilities(world) == pytest.approx(
        Agent().expected_utilities(world)
    )


def test_a_likelihood_survives_where_the_chance_underflows():
    bandit = Bandit([Arm(Discrete([0.2])), Arm(Discrete([0.7]))], trials=3)
    assert Agent(1e4).log_likelihood(bandit, [(0, 0)]) == pytest.approx(-5000)
    assert Agent().log_likelihood(bandit, [(0, 0)]) == -math.inf


def test_thousands_of_steps_neither_overflow_the_stack_nor_underflow_a_belief():
    there_and_back = [("listen", "left")] * 1000 + [("listen", "right")] * 1000
    assert belief(worlds.tiger(3000), there_and_back) == pytest.approx({"left": 0.5, "right": 0.5})
    bandit = Bandit([Arm(Discrete([0.1, 0.9]))] * 2, trials=9000)
    history = [(0, 1)] * 4000 + [(0, 0)] * 4000
    assert Agent(update_bound=0).expected_utilities(bandit, history)[0] == pytest.approx(500)
    assert Agent().expected_utilities(one_choice([[1] * 3000])) == {0: 3000}
    assert evaluate(Agent(), Bandit([Arm(Beta(1, 3))], trials=2000)) == pytest.approx(500)


def test_an_update_bound_of_one_is_the_knowledge_gradient():
    bandit = Bandit([Arm(Beta(1, 1)), Arm(Beta(6, 4))], trials=11)
    expected = {0: 0.5 + 10 * (2 / 3 + 0.6) / 2, 1: 0.6 + 10 * 0.6}
    assert Agent(update_bound=1).expected_utilities(bandit) == pytest.approx(expected)


def test_identical_arms_are_folded_without_changing_any_value():
    def solve(nudge):
        arms = [Arm(Beta(1, 2)), Arm(Beta(3, 3)), Arm(Beta(1 + nudge, 2)), Arm(Beta(1, 2 + nudge))]
        return Agent(4).expected_utilities(Bandit(arms, trials=8), [(1, 0)])

    assert solve(0) == pytest.approx(solve(1e-13), abs=1e-9)


def test_more_foresight_can_hurt_and_an_agent_can_earn_more_than_it_expects():
    one, two = (Agent(update_bound=bound) for bound in (1, 2))
    assert evaluate(one, worlds.tiger()) > evaluate(two, worlds.tiger()) > 0
    assert one.expected_utilities(worlds.tiger())["listen"] == pytest.approx(-8)


def test_a_sophisticated_walker_takes_the_detour_that_a_naive_one_needs():
    street = worlds.temptation()
    for sophisticated, end in ((False, "D"), (True, "V")):
        runs = simulate(Agent(discount=hyperbolic(1), sophisticated=sophisticated), street)
        assert street.symbol(runs.states[0][-1]) == end


def test_plan_size_counts_the_beliefs_at_each_delay():
    # Tiger's belief is the net count of growls, and opening a door resets it to 0.
    assert Agent().plan_size(worlds.tiger(8)) == sum(2 * d + 1 for d in range(8))
    bandit = Bandit([Arm(Beta(1, 1))] * 2, trials=50)
    assert Agent(reward_bound=3).plan_size(bandit) == 1 + 4 + 10
    assert Agent(update_bound=1).plan_size(bandit) == 1 + 4


def test_a_slip_goes_sideways_and_a_wall_holds_the_walker_in_place():
    world = gridworld("#A\n@.\n.#", {"A": 1}, horizon=3, slip=0.2)
    moves = world.transition(next(iter(world.prior)), "right")
    assert {spot.cell: p for spot, p in moves.items()} == {(1, 1): 0.8, (1, 0): 0.1, (2, 0): 0.1}


def test_a_map_may_be_indented_and_have_windows_line_ends():
    assert gridworld("\r\n  @. \r\n\t#A\r\n", {"A": 1}, horizon=2).rows == ("@.", "#A")


def test_a_history_may_hold_floats_booleans_and_arrays():
    values, bandit = Agent().expected_utilities, worlds.close_call_bandit()
    for history in ([(0.0, True), (1, np.False_)], np.array([[0, 1.0], [1, 0]])):
        assert values(bandit, history) == values(bandit, [(0, 1), (1, 0)])


def test_close_prizes_stay_apart_and_one_prize_written_twice_does_not():
    close = Bandit.joint([(1, [{1e9: 0.9, 1e9 + 1: 0.1}]), (1, [{1e9: 0.1, 1e9 + 1: 0.9}])], 3)
    assert belief(close, [(0, 1e9 + 1)])[1] == pytest.approx(0.9)
    same = Bandit.joint([(1, [{0: 0.4, 0.1 + 0.2: 0.6}]), (1, [{0: 0.8, 0.3: 0.2}])], 3)
    assert belief(same, [(0, np.float32(0.3))])[0] == pytest.approx(0.75)


def test_a_truth_may_be_any_state_that_the_prior_lists_or_leads_to():
    assert evaluate(Agent(), worlds.procrastination(), truth="done") == 6
    listed = replace(one_choice([[1, 2]]), prior={(None, 0): 1, (None, -1): 0})
    assert evaluate(Agent(), replace(listed, horizon=1), truth=(None, -1)) == 2


def test_runs_are_seeded_and_padded_with_zeros():
    city = worlds.restaurant_search()
    runs, again, other = (simulate(Agent(1), city, episodes=30, seed=seed) for seed in (1, 1, 2))
    assert runs.actions == again.actions != other.actions
    assert runs.rewards.shape == (30, 16)
    for rewards, actions, states in zip(runs.rewards, runs.actions, runs.states, strict=True):
        assert len(states) == len(actions) + 1
        assert not rewards[len(actions) :].any()


def test_one_seed_gives_every_agent_the_same_truths_and_luck():
    bandit = Bandit([Arm(Beta(1, 1))] * 2, trials=20)
    one, other = (simulate(agent, bandit, episodes=50, seed=0) for agent in (Agent(), Agent(0)))
    same = one.actions == other.actions
    assert (one.arm_means == other.arm_means).all()
    assert 0 < same.mean() < 1
    assert (one.rewards[same] == other.rewards[same]).all()


def test_regret_is_the_gap_to_the_best_real_arm():
    runs = simulate(Agent(0), worlds.two_arm_bandit(9), worlds.TWO_ARM_TRUTH)
    assert runs.regrets == pytest.approx(np.where(runs.actions == 0, 0.125, 0))


def test_a_start_state_with_nothing_to_do_earns_nothing():
    world = World(
        prior={0: 0.25, 1: 0.75},
        actions=lambda s: ["go"] * s,
        transition=lambda s, a: {0: 1},
        utility=lambda s, a, n: 4,
        horizon=2,
    )
    assert Agent().expected_utilities(world) == {"go": 4}
    assert evaluate(Agent(), world) == 3
    assert simulate(Agent(), world, truth=0).actions == [[]]


def test_a_policy_sees_the_record_and_the_posterior():
    def first_arm(seen):
        assert (seen.pulls == [seen.trial, 0]).all()
        assert seen.earned == pytest.approx(seen.wins * 2)
        assert seen.means[:, 0] == pytest.approx(2 * (1 + seen.wins[:, 0]) / (2 + seen.trial))
        return seen.best(seen.pulls * 0 + [np.inf, 0])

    assert evaluate(first_arm, Bandit([Arm(Beta(1, 1), 2)] * 2, 5)) == pytest.approx(5)


def test_beliefs_follow_bayes_rule_and_print_plainly():
    bandit = Bandit([Arm(Beta(1, 1)), Arm(Discrete([0.2, 0.8]), 2)], 5)
    held = beliefs(bandit, [(0, 1), (1, 0)])
    assert repr(held[-1]) == "(Beta(2, 1), Discrete([0.2, 0.8], weights=[0.8, 0.2]))"
    assert held[0] == tuple(arm.prior for arm in bandit.arms)
    joint = Bandit.joint([(1, [{0: 0.9, 3: 0.1}]), (1, [{0: 0.7, 3: 0.3}])], 3)
    assert belief(joint, [(0, 3)]) == pytest.approx({0: 0.25, 1: 0.75})
    d = belief(worlds.restaurant_search(0.8)).marginal(lambda spot: spot.qualities[3])
    assert d == pytest.approx({5: 0.8, 0: 0.2})
    assert repr(Agent(10, update_bound=2.0)) == "Agent(alpha=10, update_bound=2)"


def test_the_gittins_agent_pulls_the_highest_index():
    agent, bandit = GittinsAgent(0.9), Bandit([Arm(Beta(1, 1), 2), Arm(Discrete([0.6]), 2)], 9)
    expected = {0: 2 * gittins.bernoulli_index(1, 2, 0.9), 1: 1.2}
    assert agent.expected_utilities(bandit, [(0, 0)]) == pytest.approx(expected, abs=5e-6)
    assert agent.action_probabilities(bandit) == {0: 1, 1: 0}
    assert agent.log_likelihood(bandit, simulate(agent, bandit).history()) == 0
    assert agent.log_likelihood(bandit, [(1, 0)]) == -math.inf


def test_the_gittins_agent_earns_the_discounted_optimum():
    bandit = Bandit([Arm(Beta(1, 1), 1.3), Arm(Discrete([0.6, 0.75]))], trials=45)
    discount = exponential(0.7)
    optimum = evaluate(Agent(discount=discount), bandit, discount=discount)
    assert evaluate(GittinsAgent(0.7), bandit, discount=discount) == pytest.approx(
        optimum, abs=1e-5
    )
    assert evaluate(Agent(reward_bound=1), bandit, discount=discount) < optimum - 1e-3


def test_a_variant_of_a_world_does_not_share_its_answers():
    tiger = worlds.tiger(1)
    assert Agent().expected_utilities(tiger)["listen"] == -1
    assert Agent().expected_utilities(replace(tiger, utility=lambda *_: 7))["listen"] == 7


def test_importing_the_library_loads_nothing_heavier_than_numpy():
    code = "import sys, bounded_agents; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    assert not {"scipy", "matplotlib", "pandas", "ipywidgets", "tqdm"} & set(loaded)


def test_plans_that_pass_a_limit_only_together_are_made_in_batches(monkeypatch):
    agent, roots = Agent(0.05, reward_bound=5), []
    together = simulate(agent, replace(worlds.tiger(30)), episodes=300, seed=0).actions
    build = lookahead.GraphLookahead.__init__

    def watched(self, settings, table, beliefs):
        roots.append(len(beliefs.sizes))
        build(self, settings, table, beliefs)
        roots[-1] *= -1

    monkeypatch.setattr(lookahead.GraphLookahead, "__init__", watched)
    monkeypatch.setattr(limits, "TERMS", 900)
    assert simulate(agent, replace(worlds.tiger(30)), episodes=300, seed=0).actions == together
    refused = [count for count in roots if count > 0]
    assert refused and min(refused) > 1
    with pytest.raises(TooLarge):
        simulate(Agent(reward_bound=29), replace(worlds.tiger(30)))


def test_a_world_keeps_its_latest_graphs_and_lets_the_oldest_go(monkeypatch):
    monkeypatch.setattr(lookahead, "KEPT", 2.5 * lookahead.LEAST_SIZE)
    tiger = replace(worlds.tiger())

    def kept_after(*bounds):
        for bound in bounds:
            agent = Agent(reward_bound=bound)
            assert agent.expected_utilities(tiger) == agent.expected_utilities(replace(tiger))
        return {steps: graphs for (_, steps, _), graphs in tiger.table.kept.items()}

    before, after = kept_after(2, 3, 4), kept_after(2, 5)
    assert (list(before), list(after)) == ([2, 3, 4], [4, 2, 5])
    assert after[2] is before[2]


def test_beliefs_in_a_world_follow_bayes_rule_until_the_episode_ends():
    held = beliefs(worlds.tiger(), [("listen", "left"), ("listen", "left"), ("left", "nothing")])
    twice = 0.85**2 / (0.85**2 + 0.15**2)
    assert [b["left"] for b in held] == pytest.approx([0.5, 0.85, twice, 0.5])
    city = worlds.restaurant_search()
    walk = simulate(Agent(), city, worlds.RESTAURANT_TRUTH).history()
    d_is_great = [b.marginal(lambda spot: spot.qualities[3])[5] for b in beliefs(city, walk)]
    assert d_is_great == pytest.approx([0.5, 0.5, 0.5, 1])
