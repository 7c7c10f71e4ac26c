"""Tree search, against the exact planner."""

import math
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from bounded_agents import (
    Agent,
    Arm,
    Bandit,
    Beta,
    Forgetful,
    Habitual,
    TooLarge,
    TreeSearch,
    World,
    evaluate,
    plots,
    simulate,
    worlds,
)

JOINT = Bandit.joint([(1, [{0: 0.2, 1: 0.3, 3: 0.5}, {1: 1}]), (2, [{0: 0.9, 3: 0.1}, {1: 1}])], 3)
COIN = World(
    prior={"a": 0.5, "b": 0.5},
    actions=("a", "b"),
    transition=lambda state, action: {"a": 0.5, "b": 0.5},
    utility=lambda state, action, after: float(state == action),
    horizon=2,
)


@pytest.mark.parametrize(
    ("world", "history", "error"),
    [
        (worlds.tiger(4), [("listen", "left")], 1),
        (worlds.restaurant_search(), [], 1e-9),
        (worlds.long_shot_bandit(4, 0.6), [], 0.06),
        (Bandit([Arm(Beta(1, 1), 2), Arm(Beta(3, 1))], 5), [(0, 2), (1, 0)], 0.1),
        (JOINT, [], 0.12),
        (worlds.procrastination(), [], 1e-9),
    ],
)
def test_the_best_value_approaches_the_exact_one(world, history, error):
    exact = Agent().expected_utilities(world, history)
    found = TreeSearch(20_000).expected_utilities(world, history)
    assert found.keys() == exact.keys()
    assert max(found.values()) == pytest.approx(max(exact.values()), abs=error)


def test_nearly_every_searcher_discovers_d_and_e():
    city = worlds.restaurant_search()
    down = [TreeSearch(100, seed=seed).action_probabilities(city)["down"] for seed in range(100)]
    assert np.mean(down) >= 0.95


def test_every_tool_meets_the_same_searcher():
    searcher, tiger = TreeSearch(40, seed=3), worlds.tiger(4)
    runs = simulate(searcher, tiger, episodes=4000, seed=0)
    error = runs.totals.std() / 4000**0.5
    assert abs(runs.totals.mean() - evaluate(searcher, tiger)) <= 4 * error + 1e-9
    assert all(searcher.log_likelihood(tiger, runs.history(i)) > -math.inf for i in range(20))
    bandit = worlds.two_arm_bandit(6)
    history = simulate(searcher, bandit, seed=0).history()
    each = [searcher.action_probabilities(bandit, history[:t])[history[t][0]] for t in range(6)]
    assert searcher.log_likelihood(bandit, history) == pytest.approx(np.log(each).sum())
    assert simulate(Habitual(Forgetful(searcher, 0.1), 1), bandit, episodes=3).totals.shape == (3,)


def test_a_search_does_not_depend_on_what_the_world_was_asked_before():
    fresh, used, history = replace(worlds.tiger()), replace(worlds.tiger()), [("listen", "left")]
    used.table.number(["right"])
    values = [TreeSearch(50).expected_utilities(world, history) for world in (fresh, used)]
    assert values[0] == values[1] != TreeSearch(50, seed=1).expected_utilities(fresh, history)


def test_each_simulation_is_counted_once_and_an_untried_action_is_never_taken():
    root = TreeSearch(200).tree(worlds.tiger())
    assert sum(branch.tries for branch in root.branches.values()) == 200
    for branch in root.branches.values():
        assert sum(child.visits for child in branch.children.values()) == branch.tries
    values = TreeSearch(1).expected_utilities(worlds.tiger())
    assert sorted(values.values())[:2] == [-math.inf] * 2
    assert TreeSearch(1).action_probabilities(worlds.tiger())[max(values, key=values.get)] == 1


def test_it_sees_a_random_start():
    assert evaluate(TreeSearch(300), COIN) == 2
    assert TreeSearch(300).tree(COIN, start="b").branches["b"].value == pytest.approx(2, abs=0.1)
    with pytest.raises(ValueError, match="start="):
        TreeSearch(300).tree(COIN)


def test_it_plays_where_the_exact_planner_refuses():
    bandit = Bandit([Arm(Beta(1, 1))] * 10, 12)
    with pytest.raises(TooLarge):
        Agent().expected_utilities(bandit)
    assert simulate(TreeSearch(50), bandit, seed=0).actions.shape == (1, 12)


def test_refusals_name_their_cause():
    for arguments, words in [((0,), "simulations"), ((10**7,), "simulations"), ((5, -1), "explor")]:
        with pytest.raises(ValueError, match=words):
            TreeSearch(*arguments)
    with pytest.raises(TooLarge, match="horizon"):
        TreeSearch(5).expected_utilities(replace(COIN, horizon=math.inf), start="a")
    hidden_menu = World(
        prior={0: 1},
        actions=lambda state: ("go", state),
        transition=lambda state, action: {1: 0.5, 2: 0.5},
        observation=lambda state, action: {"fog": 1},
        utility=lambda *_: 0,
        horizon=3,
    )
    with pytest.raises(ValueError, match="which actions are open"):
        TreeSearch(100).expected_utilities(hidden_menu)
    with pytest.raises(ValueError, match=r"In utility\(0, 'go', 1\), ZeroDivisionError"):
        broken = replace(hidden_menu, actions=("go",), utility=lambda state, *_: 1 / state)
        TreeSearch(100).expected_utilities(broken)


@pytest.mark.parametrize(
    ("agent", "rings"),
    [(Agent(), 1 + 3 + 9 + 27), (Agent(reward_bound=2), 1 + 3), (Agent(update_bound=2), 1 + 3 + 9)],
)
def test_a_drawn_tree_has_the_plans_beliefs_and_values(agent, rings):
    bandit = worlds.long_shot_bandit(5, 0.6)
    ax = plots.tree(agent, bandit, [(1, 1)], ax=Figure().subplots())
    assert sum(len(line.get_xdata()) for line in ax.lines if line.get_mfc() == "white") == rings
    values = agent.expected_utilities(bandit, [(1, 1)])
    assert [text.get_text() for text in ax.texts] == [
        f"arm {a}\n{q:.2f}" for a, q in values.items()
    ]
    with pytest.raises(TooLarge):
        plots.tree(Agent(), worlds.two_arm_bandit(8), ax=Figure().subplots())
