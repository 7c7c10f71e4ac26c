"""Large jobs go in batches, show progress, or are refused with advice that works."""

import re
import time
import tracemalloc
from dataclasses import replace

import pytest

from bounded_agents import (
    Agent,
    Arm,
    Bandit,
    Beta,
    TooLarge,
    World,
    _progress,
    belief,
    gridworld,
    limits,
    simulate,
    worlds,
)
from bounded_agents.planning.pomdp import graph
from tests.examples import endless_tree

ICE = gridworld("@...\n....\n....\n...G", {"G": 1}, horizon=12, slip=0.2)
TREE = endless_tree(12)
BANDIT = Bandit([Arm(Beta(1, 1)), Arm(Beta(2, 1))], 8)


@pytest.mark.parametrize("world", [BANDIT, worlds.restaurant_search(), ICE])
@pytest.mark.parametrize("agent", [Agent(2), Agent(2, reward_bound=2)])
def test_batches_do_not_change_the_episodes(monkeypatch, agent, world):
    whole = simulate(agent, world, episodes=50, seed=3)
    monkeypatch.setattr(limits, "SIDE_BY_SIDE", 170)
    parts = simulate(agent, world, episodes=50, seed=3)
    assert [*map(parts.history, range(50))] == [*map(whole.history, range(50))]
    assert (parts.rewards == whole.rewards).all()


def test_episodes_whose_updates_are_too_much_together_are_played_apart(monkeypatch):
    whole = simulate(Agent(0), worlds.tiger(), episodes=40, seed=3)
    monkeypatch.setattr(limits, "TERMS", 8)
    assert simulate(Agent(0), worlds.tiger(), episodes=40, seed=3).actions == whole.actions


def test_memory_does_not_grow_with_the_outcomes_that_did_not_happen():
    wide = replace(TREE, actions=range(20), horizon=3)
    wide = replace(wide, transition=lambda s, a: dict.fromkeys(range(50), 0.02))
    tracemalloc.start()
    simulate(Agent(), wide, episodes=20_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6


@pytest.mark.parametrize("world", [ICE, TREE, worlds.tiger(40), Bandit(BANDIT.arms, 40)])
@pytest.mark.parametrize("update_bound", [0, 3, float("inf")])
def test_following_a_refusals_advice_leads_to_an_answer(monkeypatch, world, update_bound):
    for name, limit in {"TERMS": 1500, "STATES": 100, "WORK": 50_000}.items():
        monkeypatch.setattr(limits, name, limit)
    agent, world = Agent(update_bound=update_bound), copy_of(world)
    for _ in range(60):
        try:
            assert agent.expected_utilities(world)
            return
        except TooLarge as refusal:
            advice = re.search(r"(Lower|Set a) (\w+_bound)", str(refusal))[2]
            agent = replace(agent, **{advice: min(getattr(agent, advice), world.horizon) - 1})
    raise AssertionError(agent)


def copy_of(world):
    return replace(world) if isinstance(world, World) else world


def test_a_refusal_says_when_noisy_moves_multiply_beliefs_past_the_bound(monkeypatch):
    monkeypatch.setattr(limits, "TERMS", 100_000)
    with pytest.raises(TooLarge, match=r"past the update bound.*noisy.*Set a reward_bound, or"):
        Agent(update_bound=1).expected_utilities(ICE)


def test_one_step_that_is_too_large_is_refused_like_any_other(monkeypatch):
    monkeypatch.setattr(limits, "STATES", 2)
    with pytest.raises(TooLarge, match="One step is too large: it reaches over 2 states"):
        belief(replace(TREE), [(0, 3)])


SLOW = {
    "a slow world": lambda: Agent().expected_utilities(
        replace(TREE, horizon=6, transition=lambda s, a: time.sleep(5e-4) or {3 * s + a: 1})
    ),
    "a long history": lambda: belief(worlds.tiger(2000), [("listen", "left")] * 2000),
    "many short plans": lambda: Agent(1, reward_bound=25).log_likelihood(
        Bandit(BANDIT.arms, 3000), [(0, 1), (1, 0)] * 1500
    ),
}


@pytest.mark.parametrize("job", SLOW)
def test_long_work_shows_progress(monkeypatch, capsys, job):
    monkeypatch.setattr(_progress, "PATIENCE", 0.01)
    SLOW[job]()
    assert "it" in capsys.readouterr().err


def test_the_stages_of_a_job_share_one_clock(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(_progress, "monotonic", lambda: now[0])

    def two_stages():
        for stage in ("first", "second"):
            for _ in _progress.progress(range(4), stage):
                now[0] += 0.5

    two_stages()
    assert capsys.readouterr().err == ""
    _progress.one_job(two_stages)()
    assert set(re.findall("first|second", capsys.readouterr().err)) == {"second"}


def test_planning_without_scipy_gives_the_same_values(monkeypatch):
    agent = Agent(3, discount=lambda d: 1 / (1 + d), sophisticated=True)
    with_scipy = agent.expected_utilities(replace(ICE))
    monkeypatch.setattr(graph, "find_spec", lambda name: None)
    assert agent.expected_utilities(replace(ICE)) == pytest.approx(with_scipy, abs=1e-12)
