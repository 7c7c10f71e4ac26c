"""Indices of arms that win or lose, against published values and an unpruned search."""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from bounded_agents import gittins
from bounded_agents.gittins import arms, sweep
from bounded_agents.limits import TooLarge
from bounded_agents.priors import Beta, Discrete

CASES = json.loads((Path(__file__).parents[1] / "reference/gittins.json").read_text())["cases"]
SIZES = st.sampled_from([1e-6, 0.1, 0.5, 1, 2.5, 30, 500, 1e7])


def gain(prior, wins, losses, gamma, offers, depth, prize=1.0):
    """What playing gains over retiring, by backward induction over every state to `depth`."""
    offers = np.array(offers)[:, None]
    for n in range(depth, -1, -1):
        mean = prior.mean_after(wins + np.arange(n + 1), losses + np.arange(n, -1, -1))
        if n == depth:
            play = (prize * mean - offers) / (1 - gamma)
        else:
            value = np.maximum(play, 0)
            play = (
                prize * mean - offers + gamma * (mean * value[:, 1:] + (1 - mean) * value[:, :-1])
            )
    return play[:, 0]


def assert_is_index(found, prior, wins, losses, gamma, tol, prize=1.0):
    """Playing must win against an offer `tol` lower, and lose against one `tol` higher."""
    depth = math.ceil(math.log(tol / 100) / math.log(gamma)) + 1
    offers = found + tol * abs(prize) * np.array([-1, 1])
    lower, higher = gain(prior, wins, losses, gamma, offers, depth, prize)
    rounding = 1e-15 / (1 - gamma)
    assert lower >= -rounding
    assert higher <= rounding


@pytest.mark.parametrize("case", [case["beta"] for case in CASES if "beta" in case])
@pytest.mark.parametrize("tol", [1e-3, 1e-6, 1e-9])
def test_index_matches_the_reference(case, tol):
    found = gittins.bernoulli_index(case["a"], case["b"], case["gamma"], tol)
    assert found == pytest.approx(case["index"], abs=tol + 1e-8)  # The reference is good to 1e-8.


def test_table_matches_the_published_one():
    published = CASES[-1]["published"]
    table = gittins.bernoulli_table(18, published["gamma"])
    assert_allclose(table[:10, :10].T, published["table"], rtol=0, atol=6e-5)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(SIZES, SIZES, st.sampled_from([0.01, 0.3, 0.8, 0.95]), st.sampled_from([1e-2, 1e-6, 1e-10]))
def test_tol_is_a_guarantee(a, b, gamma, tol):
    assert_is_index(gittins.bernoulli_index(a, b, gamma, tol), Beta(a, b), 0, 0, gamma, tol)


@pytest.mark.parametrize(("a", "b"), [(0.1, 500), (500, 0.1), (1, 1)])
def test_tol_holds_for_a_very_patient_agent(a, b):
    found = gittins.bernoulli_index(a, b, 0.999)
    # Learning is worth under 1e-4 a period after 9,000 pulls, and 0.999 ** 9000 is about 1e-4.
    lower, higher = gain(Beta(a, b), 0, 0, 0.999, [found - 1e-6, found + 1e-6], 9_000)
    assert lower > 0 > higher


@pytest.mark.parametrize(("a", "b", "gamma"), [(1, 1, 0.99), (0.1, 500, 0.9), (3, 0.01, 0.01)])
def test_table_holds_the_index_of_each_posterior(a, b, gamma):
    table = gittins.bernoulli_table(70, gamma, a, b)
    for wins, losses in [(0, 0), (70, 0), (0, 70), (35, 35), (9, 31), (50, 2)]:
        assert_is_index(table[wins, losses], Beta(a, b), wins, losses, gamma, 1e-6)


def test_every_entry_of_a_table_is_within_tol_of_a_finer_one():
    fine = gittins.bernoulli_table(60, 0.95, tol=1e-10)
    for tol in 1e-2, 1e-4, 1e-6:
        assert_allclose(gittins.bernoulli_table(60, 0.95, tol=tol), fine, rtol=0, atol=tol + 1e-10)


def test_path_weights_change_nothing(monkeypatch):
    weighted = gittins.bernoulli_table(20, 0.9, tol=1e-11)
    monkeypatch.setattr(sweep, "WEIGHT_RANGE", 1)
    assert_allclose(gittins.bernoulli_table(20, 0.9, tol=1e-11), weighted, rtol=0, atol=2e-11)


@pytest.mark.parametrize("pulls", [0, 1, 5])
def test_table_is_nan_outside_the_triangle(pulls):
    wins, losses = np.indices((pulls + 1, pulls + 1))
    assert_array_equal(np.isnan(gittins.bernoulli_table(pulls, 0.9)), wins + losses > pulls)


def test_a_success_helps_and_a_failure_hurts():
    table = gittins.bernoulli_table(40, 0.9)[:20, :20]
    assert (np.diff(table, axis=0) > 0).all()
    assert (np.diff(table, axis=1) < 0).all()


def test_the_bonus_fades_as_evidence_grows():
    bonuses = [gittins.bernoulli_index(3 * n, n, 0.9) - 0.75 for n in (1, 10, 100, 10_000)]
    assert bonuses == sorted(bonuses, reverse=True)
    assert 0 < bonuses[-1] < 1e-4


def test_a_failure_outweighs_two_successes_only_for_the_patient():
    assert gittins.bernoulli_index(3, 2, 0.9) > gittins.bernoulli_index(1, 1, 0.9)
    assert gittins.bernoulli_index(3, 2, 0.92) < gittins.bernoulli_index(1, 1, 0.92)


@pytest.mark.parametrize(
    "prior",
    [
        Beta(0.5, 2),
        Discrete([0.2, 0.9], [0.6, 0.4]),
        Discrete([0, 0.5, 1]),
        Discrete([0, 0.3]),
        Discrete([0.49, 0.5, 0.999], [1, 1, 1e-6]),
    ],
)
@pytest.mark.parametrize("prize", [1.5, -2])
def test_arm_indices_solve_the_retirement_problem(prior, prize):
    wins, losses = [0, 1, 0, 3, 31, 0, 40, 700], [0, 0, 1, 4, 1, 64, 29, 500]
    found = gittins.arm_indices(prior, wins, losses, 0.9, prize)
    for value, won, lost in zip(found, wins, losses, strict=True):
        assert_is_index(value, prior, won, lost, 0.9, 1e-6, prize)


@pytest.mark.parametrize("gamma", [0.01, 0.9, 0.99])
def test_an_arm_that_one_pull_reveals_has_its_closed_form(gamma):
    found = gittins.arm_indices(Discrete([0, 1], [0.7, 0.3]), [0, 2, 0], [0, 0, 2], gamma)
    assert_allclose(found, [0.3 / (1 - gamma * 0.7), 1, 0], rtol=0, atol=1e-6)


@pytest.mark.parametrize("chance", [0, 0.7, 1])
@pytest.mark.parametrize("prize", [3, 0, -3])
def test_a_known_arm_has_its_mean(chance, prize):
    assert gittins.arm_indices(Discrete([chance]), 0, 0, 0.99, prize) == pytest.approx(
        chance * prize
    )


def test_tiles_cover_every_state():
    table = gittins.bernoulli_table(140, 0.5)
    wins, losses = np.nonzero(~np.isnan(table))
    found = gittins.arm_indices(Beta(1, 1), wins, losses, 0.5)
    assert_allclose(found, table[wins, losses], rtol=0, atol=2e-6)


def test_a_state_gets_the_same_index_whatever_else_is_asked():
    alone = gittins.arm_indices(Beta(2, 3), 7, 5, 0.9)
    arms._tile.cache_clear()
    assert gittins.arm_indices(Beta(2, 3), [90, 7, 0], [1, 5, 0], 0.9)[1] == alone


def test_changing_an_answer_does_not_change_the_next():
    gittins.arm_indices(Beta(1, 1), [0], [0], 0.9)[:] = 0
    assert gittins.arm_indices(Beta(1, 1), [0], [0], 0.9) == pytest.approx([0.7029], abs=1e-4)


def test_counts_broadcast_and_may_be_empty():
    assert gittins.arm_indices(Beta(1, 1), [[0], [1]], [0, 1, 2], 0.9).shape == (2, 3)
    assert gittins.arm_indices(Beta(1, 1), [], [], 0.9).shape == (0,)


@pytest.mark.parametrize(
    ("function", "arguments", "error", "message"),
    [
        (gittins.bernoulli_index, (0, 1, 0.9), ValueError, "a must be above 0"),
        (gittins.bernoulli_index, (1, -1, 0.9), ValueError, "b must be above 0"),
        (gittins.bernoulli_index, (np.nan, 1, 0.9), ValueError, "NaN"),
        (gittins.bernoulli_index, (1, 1, 1), ValueError, "gamma must be above 0 and below 1"),
        (gittins.bernoulli_index, (1, 1, 0.99999), TooLarge, "at most 0.9999"),
        (gittins.bernoulli_index, (1, 1, 0.9, 0), ValueError, "tol must be above 0"),
        (gittins.bernoulli_index, (1, 1, 0.9, 1e-15), ValueError, "use 1e-12 or more"),
        (gittins.bernoulli_table, (-1, 0.9), ValueError, "pulls must be at least 0"),
        (gittins.bernoulli_table, (2.5, 0.9), ValueError, "whole number"),
        (gittins.bernoulli_table, (10**9, 0.9), TooLarge, "at most 1,000 pulls"),
        (gittins.arm_indices, ((1, 1), 0, 0, 0.9), TypeError, "Beta or a Discrete"),
        (gittins.arm_indices, (Beta(1, 1), [-1], 0, 0.9), ValueError, "wins must be whole"),
        (gittins.arm_indices, (Beta(1, 1), 0, 0.5, 0.9), ValueError, "losses must be whole"),
        (gittins.arm_indices, (Beta(1, 1), 1e30, 0, 0.9), TooLarge, "at most 1,000,000"),
        (gittins.arm_indices, (Beta(1, 1), 0, 0, 0.9, np.inf), ValueError, "prize must be finite"),
    ],
)
def test_bad_input_is_named(function, arguments, error, message):
    with pytest.raises(error, match=message):
        function(*arguments)


def test_importing_does_not_load_scipy():
    code = "import sys, bounded_agents.gittins; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.sampled_from([0, 1e-9, 0.1, 0.5, 0.51, 0.9, 1]), min_size=1, max_size=4),
    st.sampled_from([0.01, 0.6, 0.9]),
    st.sampled_from([1, -1]),
    st.integers(0, 40),
    st.integers(0, 40),
)
def test_tol_holds_for_any_discrete_prior(chances, gamma, prize, wins, losses):
    prior = Discrete(chances)
    if not prior.allows(wins, losses):
        wins = losses = 0
    found = gittins.arm_indices(prior, wins, losses, gamma, prize, tol=1e-8)
    assert_is_index(found, prior, wins, losses, gamma, 1e-8, prize)
