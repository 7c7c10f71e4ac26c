"""The fit against the plain recursion, and what it can and cannot recover."""

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from math import inf, log
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

from bounded_agents import (
    Agent,
    Arm,
    Bandit,
    Beta,
    Discrete,
    TooLarge,
    _progress,
    as_choices,
    infer,
    plain,
    simulate,
)
from bounded_agents.worlds import long_shot_bandit

ARMS = {
    "beta": [Arm(Beta(1, 1)), Arm(Beta(1, 1))],
    "mixed": [Arm(Discrete([0.6])), Arm(Discrete([0.2, 0.9]), 1.5), Arm(Beta(2, 1), -1)],
    "joint": Bandit.joint(
        [(0.4, [{0: 0.7, 1: 0.2, 3: 0.1}, {1: 1}]), (0.6, [{0: 0.3, 3: 0.7}, {1: 0.5, 2: 0.5}])], 1
    ).arms,
}
GRID = {"alpha": [1, 3, 10, 30], "reward_bound": [1, 2, 4, inf], "update_bound": [0, 1, 2]}


def table(games):
    rows = [(game, *step) for game, history in enumerate(games) for step in history]
    return pd.DataFrame(rows, columns=["game", "arm", "reward"])


def by_recursion(agent, arms, history, horizon):
    world, total = Bandit(arms, horizon).as_world(), 0.0
    for arm, prize in history:
        chance = plain.softmax(plain.expected_utilities(agent, world), agent.alpha)[arm]
        total += log(chance) if chance else -inf
        [after] = [s for s in world.transition(next(iter(world.prior)), arm) if s[1] == prize]
        world = replace(world, prior={after: 1}, horizon=max(1, world.horizon - 1))
    return total


@pytest.mark.parametrize("horizon", [None, 4])
@pytest.mark.parametrize("kind", ARMS)
def test_likelihoods_equal_the_plain_recursion(kind, horizon):
    arms, players = ARMS[kind], {4: Agent(), 2: Agent(1), 1: Agent(0)}
    games = [simulate(who, Bandit(arms, n), seed=n).history() for n, who in players.items()]
    grid = {"alpha": [0, 2.5, inf], "reward_bound": [1, 2, 3, inf], "update_bound": [0, 1, 2, inf]}
    choices = table(games).assign(participant=lambda frame: frame.game)
    fit = infer(choices, arms, horizon=horizon, **grid)
    for who, game in enumerate(games):
        expected = [
            by_recursion(Agent(*setting), arms, game, horizon or len(game))
            for setting in product(*grid.values())
        ]
        found = fit.participants[who].log_likelihood.ravel()
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


def test_long_plans_equal_the_plain_recursion():
    arms = ARMS["beta"]
    games = [simulate(Agent(2), Bandit(arms, n), seed=n).history() for n in (7, 6)]
    fit = infer(table(games), arms, alpha=4, update_bound=[4, inf])
    expected = [
        sum(by_recursion(Agent(4, inf, bound), arms, game, len(game)) for game in games)
        for bound in (4, inf)
    ]
    np.testing.assert_allclose(fit.log_likelihood.ravel(), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("kind", ARMS)
def test_long_plans_over_games_of_many_lengths_equal_the_agents_own(kind):
    arms = ARMS[kind]
    games = [simulate(Agent(2), Bandit(arms, n), seed=n).history() for n in (14, 9, 12, 14, 2)]
    grid = {"alpha": [4], "reward_bound": [6, 12, inf], "update_bound": [1, 4, 11, inf]}
    expected = [
        sum(Agent(*setting).log_likelihood(Bandit(arms, len(game)), game) for game in games)
        for setting in product(*grid.values())
    ]
    found = infer(table(games), arms, **grid).log_likelihood.ravel()
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


def study(players, games):
    runs = (
        as_choices(simulate(agent, long_shot_bandit(), episodes=games, seed=seed), name)
        for seed, (name, agent) in enumerate(players.items())
    )
    return pd.concat(map(pd.DataFrame, runs), ignore_index=True)


def test_each_simulated_player_is_recovered_up_to_its_twins():
    players = {"a": Agent(10, 4, 1), "b": Agent(3, inf, 2), "c": Agent(10, inf, 0)}
    fit = infer(study(players, 300), long_shot_bandit().arms, **GRID)
    assert fit.participants["a"].ties == [players["a"]]
    assert fit.participants["b"].best == players["b"]
    assert players["c"] in fit.participants["c"].ties
    assert fit.participants["c"].marginal("reward_bound")[1] == pytest.approx(0.5, abs=1e-3)
    own = sum(each.log_likelihood for each in fit.participants.values())
    np.testing.assert_allclose(fit.log_likelihood, own)


def test_marginals_and_tables_are_sums_of_the_posterior():
    fit = infer(study({"a": Agent(3), "b": Agent(10)}, 1), long_shot_bandit().arms, **GRID)
    frame = pd.DataFrame(fit.table())
    weights = np.exp(frame.log_likelihood)
    np.testing.assert_allclose(frame.posterior, weights / weights.sum())
    for names in ["alpha"], ["update_bound", "alpha"], ["reward_bound", "update_bound"]:
        assert fit.marginal(*names) == pytest.approx(frame.groupby(names).posterior.sum().to_dict())
    each = pd.DataFrame(fit.table(by_participant=True)).groupby("participant").posterior.sum()
    assert each.to_dict() == pytest.approx({"a": 1, "b": 1})
    with pytest.raises(ValueError, match="Name parameters"):
        fit.marginal("C_g")


def test_a_repeated_grid_value_gets_no_extra_weight():
    fit = infer(table([[(0, 1)]]), ARMS["beta"], alpha=[1, 1.0, 2])
    assert fit.marginal("alpha") == {1: 0.5, 2: 0.5}


def test_choices_that_no_agent_would_make_are_refused():
    choices, arms = table([[(0, 1), (1, 0)]]), ARMS["beta"]
    with pytest.raises(ValueError, match=r"impossible for every agent.*finite alpha"):
        infer(choices, arms, reward_bound=[1, 2])
    assert infer(choices, arms, alpha=[1e300, inf]).posterior.ravel().tolist() == [1, 0]


def test_one_impossible_participant_leaves_the_others_their_posteriors():
    choices = table([[(0, 1), (1, 0)], [(0, 1), (0, 0)]]).assign(participant=["x", "x", "y", "y"])
    fit = infer(choices, ARMS["beta"])
    assert fit.participants["y"].best == Agent()
    assert fit.table(by_participant=True)["posterior"] == [0, 1]
    assert "no agent" in repr(fit)
    with pytest.raises(ValueError, match="impossible"):
        _ = fit.best


def test_a_game_of_thousands_of_trials_does_not_underflow():
    bandit, player = Bandit(ARMS["beta"], 3000), Agent(3, 1)
    choices = as_choices(simulate(player, bandit, [0.3, 0.6], seed=0))
    fit = infer(choices, bandit.arms, alpha=[1, 3, 10], reward_bound=1)
    assert fit.best == player
    assert fit.posterior.sum() == pytest.approx(1)


def test_a_plan_too_large_is_refused_with_the_bound_to_lower():
    with pytest.raises(TooLarge, match=r"5,000 trials.*reward_bound"):
        infer(table([[(0, 1)]]), ARMS["beta"], alpha=1, horizon=5000)


@pytest.mark.parametrize("kind", ["mixed", "joint"])
def test_a_process_pool_gives_identical_results(kind):
    choices = as_choices(simulate(Agent(2), Bandit(ARMS[kind], 8), episodes=20, seed=0))
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        shared = infer(choices, ARMS[kind], executor=pool, **GRID)
    assert np.array_equal(shared.log_likelihood, infer(choices, ARMS[kind], **GRID).log_likelihood)


def test_only_a_long_fit_shows_progress(monkeypatch, capsys):
    infer(table([[(0, 1)]]), ARMS["beta"], **GRID)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(_progress, "PATIENCE", -1)
    infer(table([[(0, 1)]]), ARMS["beta"], **GRID)
    assert "fitting" in capsys.readouterr().err


def test_a_fit_loads_nothing_heavy():
    code = """
import sys
from bounded_agents import Arm, Beta, infer
infer({"game": [1], "arm": [0], "reward": [1]}, [Arm(Beta(1, 1))]).table()
print({"pandas", "scipy", "matplotlib", "concurrent.futures"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
