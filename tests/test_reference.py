"""Answers that other people's programs computed; each file says whose."""

import json
from pathlib import Path

import pytest

from bounded_agents import Agent, Arm, Bandit, Beta, Discrete, evaluate, simulate, worlds

FOLDER = Path(__file__).parent / "reference"
BANDITS = json.loads((FOLDER / "bandits.json").read_text())
CITY = json.loads((FOLDER / "restaurant_search.json").read_text())
READY_MADE = {
    "fig1": worlds.two_arm_bandit,
    "fig2": worlds.three_arm_bandit,
    "fig3": worlds.close_call_bandit,
}


@pytest.mark.parametrize("case", BANDITS["cases"])
def test_bandit_values_match_webppl_agents(case):
    arms = [
        Arm(Discrete(a["chances"], a["weights"]), a["prize"])
        for a in BANDITS["bandits"][case["bandit"]]
    ]
    bandit = READY_MADE[case["bandit"]](case["trials"])
    assert list(bandit.arms) == arms
    for query in case["queries"]:
        values = Agent(**case["agent"]).expected_utilities(bandit, query["history"])
        assert list(values.values()) == pytest.approx(query["expected_utilities"], abs=1e-9)


@pytest.mark.parametrize("case", CITY["cases"])
def test_restaurant_search_matches_webppl_agents(case):
    agent, city = Agent(**case["agent"]), worlds.restaurant_search()
    assert agent.expected_utilities(city) == pytest.approx(
        case["start_expected_utilities"], abs=1e-9
    )
    if "moves" in case:
        assert simulate(agent, city, worlds.RESTAURANT_TRUTH).actions[0] == case["moves"]


def test_two_uniform_arms_over_60_trials_match_jackos_binary_bandit():
    bandit = Bandit([Arm(Beta(1, 1))] * 2, trials=60)
    assert evaluate(Agent(), bandit) == pytest.approx(38.562343246635564, abs=1e-9)
    # A discount of 1 takes the other route, forwards through every tally that can arise.
    forwards = evaluate(Agent(), bandit, discount=lambda delay: 1)
    assert forwards == pytest.approx(38.562343246635564, abs=1e-9)
