"""Gittins indices, against markovianbandit-pkg and against bisection state by state."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Row, race, seconds, show
from bounded_agents import gittins
from bounded_agents._arrays import Floats
from bounded_agents.gittins.arms import _tile
from bounded_agents.priors import Beta

GAMMA, TOL = 0.99, 1e-6
#: A table of this many pulls has 4,950 states.
PULLS = 98
#: The textbook's error bound, gamma^N / (1 − gamma), would ask for twice this lookahead. It is the
#: library's own, so that the peer does no needless work.
LOOKAHEAD = 750


def run() -> Iterator[Row]:
    """Yield the rows of the report."""
    for states, at_least in (10, 1), (100, 1), (500, 10), (1_000, 10), (2_000, 10), (4_000, 10):
        yield _dense_chain(states, at_least)

    table_time = seconds(lambda: gittins.bernoulli_table(PULLS, GAMMA, tol=TOL), 3)
    job = f"Beta table, 4,950 states, gamma {GAMMA}, to 1e-6"
    yield Row(job, show(table_time), "0.4 s", table_time <= 0.4)
    yield _table_against_bisection(table_time)

    one = partial(gittins.bernoulli_index, 1, 1, GAMMA, TOL)
    one_time = seconds(one)
    yield Row(f"One Beta index, gamma {GAMMA}, to 1e-6", show(one_time), "3 ms", one_time <= 3e-3)
    yield race("The same index", one, "numpy bisection", lambda: _bisection(1, 1), 2, 2 * TOL)

    for episodes, trials, gamma in (1_000, 100, 0.9), (1_000, 1_000, 0.99), (1, 5_000, 0.99):
        play = partial(_ask_every_trial, episodes, trials, gamma)
        _tile.cache_clear()
        cold, warm = seconds(play, 0), seconds(play, 0)
        job = f"An arm's indices at each of {trials:,} trials × {episodes:,}, gamma {gamma}"
        yield Row(job, f"{show(cold)}; again {show(warm)}")


def _dense_chain(states: int, at_least: float) -> Row:
    rng = np.random.default_rng(states)
    P, r = rng.dirichlet(np.ones(states), states), rng.random(states)
    with np.errstate():  # Importing the peer changes np.seterr; leaving the block restores it.
        import markovianbandit
    model = markovianbandit.rested_bandit_from_P1_R1(P, r)

    def peer() -> Floats:
        model.indices = None  # Or it would return its last answer.
        return np.asarray(model.gittins_indices(discount=0.9))

    job = f"Gittins indices of a dense chain, {states:,} states"
    return race(job, lambda: gittins.indices(P, r, 0.9), "markovianbandit", peer, at_least)


def _table_against_bisection(table_time: float) -> Row:
    """Bisection takes minutes for the table, so time a sample of states and scale up."""
    table = gittins.bernoulli_table(PULLS, GAMMA, tol=TOL)
    states = np.argwhere(~np.isnan(table))
    sample = np.random.default_rng(0).choice(states, 12, replace=False)

    def bisect_sample() -> None:
        answers = [_bisection(1 + wins, 1 + losses) for wins, losses in sample]
        np.testing.assert_allclose(answers, table[tuple(sample.T)], rtol=0, atol=2 * TOL)

    peer_time = seconds(bisect_sample, 0) * len(states) / len(sample)
    ratio = peer_time / table_time
    measured = f"numpy bisection {show(peer_time)}, scaled from {len(sample)}: **{ratio:,.0f}×**"
    return Row("The same table", measured, "2×", ratio >= 2)


def _bisection(a: float, b: float) -> float:
    """The usual method: halve the range of offers, with a whole backward sweep for each."""
    means = [(a + np.arange(n + 1)) / (a + b + n) for n in range(LOOKAHEAD + 1)]
    low, high = a / (a + b), 1.0
    while high - low > TOL:
        offer = (low + high) / 2
        value = np.maximum(means[-1] - offer, 0) / (1 - GAMMA)
        for mean in means[-2::-1]:
            onward = value[:-1] + mean * (value[1:] - value[:-1])
            value = np.maximum(mean - offer + GAMMA * onward, 0)
        low, high = (offer, high) if value[0] > 0 else (low, offer)
    return (low + high) / 2


def _ask_every_trial(episodes: int, trials: int, gamma: float) -> None:
    rng = np.random.default_rng(0)
    wins = np.zeros(episodes, dtype=np.int64)
    for pulls in range(trials):
        gittins.arm_indices(Beta(1, 1), wins, pulls - wins, gamma)
        wins += rng.random(episodes) < 0.6
