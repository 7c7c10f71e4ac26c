"""Indices of finite chains, against published values, the definition and the joint problem."""

import itertools
import json
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from bounded_agents import gittins
from bounded_agents.limits import TooLarge

CASES = json.loads((Path(__file__).parents[1] / "reference/gittins.json").read_text())["cases"]
every_method = pytest.mark.parametrize("method", gittins.METHODS)
GAMMAS = st.sampled_from([0.01, 0.5, 0.9, 0.999])
COIN = [[0.5, 0.5], [0.5, 0.5]]


@st.composite
def chains(draw, most=6):
    """Small whole numbers make ties, cycles and absorbing states common."""
    n = draw(st.integers(1, most))
    counts = draw(
        arrays(int, (n, n), elements=st.sampled_from([0, 0, 0, 1, 2, 7]), fill=st.nothing())
    )
    counts += np.diag(counts.sum(axis=1) == 0)
    rewards = draw(arrays(int, n, elements=st.integers(-3, 3), fill=st.nothing()))
    return counts / counts.sum(axis=1, keepdims=True), rewards


def ratios(P, r, gamma, continuation):
    system = np.eye(len(r)) - gamma * P * np.array(continuation)
    return np.linalg.solve(system, r) / np.linalg.solve(system, np.ones(len(r)))


def best_of_every_stopping_set(P, r, gamma):
    sets = itertools.product([0, 1], repeat=len(r))
    return np.max([ratios(P, r, gamma, continuation) for continuation in sets], axis=0)


@every_method
@pytest.mark.parametrize("case", [case["chain"] for case in CASES if "chain" in case])
def test_matches_the_reference(case, method):
    found = gittins.indices(case["P"], case["r"], case["gamma"], method=method)
    assert_allclose(found, case["index"], rtol=0, atol=1e-9)


@every_method
@settings(derandomize=True, deadline=None, max_examples=40)
@given(chains(), GAMMAS)
def test_index_is_the_best_ratio_of_reward_to_time(method, chain, gamma):
    expected = best_of_every_stopping_set(*chain, gamma)
    assert_allclose(gittins.indices(*chain, gamma, method), expected, rtol=0, atol=1e-9)


@every_method
@settings(derandomize=True, deadline=None, max_examples=30)
@given(chains(), GAMMAS, st.integers(0, 5))
def test_stopping_set_holds_the_lower_indices_and_attains_the_index(method, chain, gamma, state):
    state %= len(chain[1])
    expected = best_of_every_stopping_set(*chain, gamma)
    value, stopping_set = gittins.index(*chain, gamma, state, method)
    assert value == pytest.approx(expected[state], abs=1e-9)
    assert stopping_set == set(np.flatnonzero(expected < expected[state] - 1e-8))
    continuation = [other not in stopping_set for other in range(len(expected))]
    assert ratios(*chain, gamma, continuation)[state] == pytest.approx(value, abs=1e-8)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(chains(most=4), min_size=2, max_size=3), st.sampled_from([0.3, 0.9, 0.99]))
def test_index_policy_is_optimal_for_the_joint_problem(arms, gamma):
    sizes = [len(r) for _, r in arms]
    states = np.array(list(np.ndindex(*sizes))).T
    moves = np.array(
        [
            reduce(np.kron, [P if i == pulled else np.eye(len(P)) for i, (P, _) in enumerate(arms)])
            for pulled in range(len(arms))
        ]
    )
    rewards = np.array([r[own] for (_, r), own in zip(arms, states, strict=True)])
    every = np.arange(states.shape[1])
    policy = np.argmax(
        [gittins.indices(*arm, gamma)[own] for arm, own in zip(arms, states, strict=True)], axis=0
    )
    value = np.linalg.solve(
        np.eye(len(every)) - gamma * moves[policy, every], rewards[policy, every]
    )

    optimum = np.zeros(len(every))
    for _ in range(int(np.log(1e-12) / np.log(gamma))):
        optimum = (rewards + gamma * moves @ optimum).max(axis=0)
    assert_allclose(value, optimum, rtol=0, atol=1e-8)


@pytest.mark.parametrize("n", [96, 97, 200])
def test_batches_of_pivots_change_nothing(n, monkeypatch):
    monkeypatch.setattr("bounded_agents.gittins.elimination.STRIP", 40)
    rng = np.random.default_rng(n)
    P, r = rng.dirichlet(np.full(n, 0.05), n), rng.integers(-5, 5, n)
    expected = gittins.indices(P, r, 0.999, "largest_remaining")
    assert_allclose(gittins.indices(P, r, 0.999), expected, rtol=0, atol=1e-9)


@every_method
@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_a_job_has_the_index_of_the_swap_argument(method, unit):
    # Four steps of work, paid on the last; then nothing for ever.
    P = np.eye(5, dtype=int)[[1, 2, 3, 4, 4]]
    found = gittins.indices(P, np.array([0, 0, 0, unit, 0]), 0.9, method)
    assert found[0] / unit == pytest.approx(0.9**3 * (1 - 0.9) / (1 - 0.9**4), abs=1e-12)


@every_method
def test_a_tiny_chance_counts(method):
    P, r = np.array([[1 - 5e-10, 5e-10], [0, 1]]), np.array([0, 1])
    expected = best_of_every_stopping_set(P, r, 0.999)
    assert_allclose(gittins.indices(P, r, 0.999, method), expected, rtol=0, atol=1e-10)


@every_method
def test_a_single_state_has_its_reward(method):
    assert gittins.indices([[1]], [-2], 0.999, method) == pytest.approx([-2])


def test_steps_rank_the_states_from_the_top():
    case = CASES[2]["chain"]
    steps = list(gittins.ranking_steps(case["P"], case["r"], case["gamma"]))
    order = np.argsort(case["index"])[::-1].tolist()
    assert [step.state for step in steps] == order
    for done, step in enumerate(steps):
        assert set(np.flatnonzero(step.continuation)) == set(order[:done])
        assert step.gittins_index == pytest.approx(case["index"][step.state])
        assert step.gittins_index == (step.reward / step.time)[step.state]


@every_method
def test_the_callers_arrays_are_unchanged(method):
    P, r = np.array(COIN), np.array([0.0, 1.0])
    gittins.indices(P, r, 0.9, method)
    gittins.index(P, r, 0.9, 0, method)
    assert_array_equal(P, COIN)
    assert_array_equal(r, [0, 1])


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"gamma": 1}, ValueError, "gamma must be above 0 and below 1"),
        ({"gamma": 0}, ValueError, "gamma must be above 0 and below 1"),
        ({"gamma": np.nan}, ValueError, "gamma is NaN"),
        ({"gamma": "0.9"}, TypeError, "gamma must be a number"),
        ({"P": [[0.5, 0.5]]}, ValueError, "square"),
        ({"P": []}, ValueError, "square"),
        ({"P": 1}, ValueError, "square"),
        ({"P": [[1], [0.5, 0.5]]}, ValueError, "ragged"),
        ({"P": [[1, 0], [0.5, 0.4]]}, ValueError, "row 1 sums to 0.9"),
        ({"P": [[1, 0], [1.5, -0.5]]}, ValueError, r"P\[1, 1\] is -0.5"),
        ({"P": [[1, 0], [np.nan, 1]]}, ValueError, r"P\[1, 0\] is NaN"),
        ({"P": np.broadcast_to(0.0, (20_000, 20_000))}, TooLarge, "20,000 states"),
        ({"P": np.eye(1_001), "method": "restart"}, TooLarge, "method='elimination'"),
        ({"r": [0, np.inf]}, ValueError, r"r\[1\] is infinite"),
        ({"r": [0, 1, 2]}, ValueError, "2 rewards"),
        ({"r": ["a", "b"]}, TypeError, "real numbers"),
        ({"method": "fast"}, ValueError, "one of elimination, largest_remaining"),
    ],
)
def test_bad_input_is_named(change, error, message):
    with pytest.raises(error, match=message):
        gittins.indices(**{"P": COIN, "r": [0, 1], "gamma": 0.9} | change)


@pytest.mark.parametrize("state", [-1, 2, 0.5])
def test_a_state_outside_the_chain_is_refused(state):
    with pytest.raises(ValueError, match="state must be"):
        gittins.index(COIN, [0, 1], 0.9, state)


def test_steps_check_their_input_before_the_first_is_asked_for():
    with pytest.raises(ValueError, match="gamma"):
        gittins.ranking_steps(COIN, [0, 1], 2)
