"""Episodes on a bandit, stepped together."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from .._checks import SUM_TOLERANCE, Floats, Ints, TooLarge, distribution, finite, whole
from .._progress import progress
from ..planning import choice, limits
from ..planning.arrays import distinct
from ..worlds import Bandit, JointArms
from .runs import Runs, sample, streams


@dataclass(frozen=True, repr=False, eq=False)
class Seen:
    """What a policy knows before a pull. Every array is (episodes, arms).

    A policy is any function from a `Seen` to the chance of each arm:

    >>> from bounded_agents import simulate, worlds
    >>> def least_tried(seen):
    ...     return seen.best(-seen.pulls)
    >>> int(simulate(least_tried, worlds.two_arm_bandit(10)).actions[0].sum())
    5
    """

    bandit: Bandit
    #: The number of pulls so far.
    trial: int
    tally: Ints
    _rng: np.random.Generator | None

    @property
    def rng(self) -> np.random.Generator:
        """Seeded random numbers for the policy's own use."""
        if self._rng is None:
            raise ValueError("This policy draws random numbers, so simulate it; evaluate is exact.")
        return self._rng

    @property
    def pulls(self) -> Ints:
        """How often each arm has been pulled."""
        return np.asarray(self.bandit.by_arm(self.tally).T)

    @property
    def wins(self) -> Ints:
        """How often each arm has paid anything but 0."""
        paid = np.concatenate(self.bandit.prizes)[:, None] != 0
        return np.asarray(self.bandit.by_arm(self.tally * paid).T)

    @property
    def earned(self) -> Floats:
        """What each arm has paid in all."""
        return self.bandit.means(self.tally.astype(float)).T

    @property
    def means(self) -> Floats:
        """Each arm's expected prize under the posterior."""
        return self.bandit.means(self.bandit.chances(self.tally)).T

    def draw(self) -> Floats:
        """Each arm's expected prize in one world drawn from the posterior."""
        return self.bandit.means(self.bandit.draw(self.tally, self.rng)).T

    def best(self, scores: Floats) -> Floats:
        """Chances that split evenly among the arms with the highest score, which may be inf."""
        if np.isnan(scores).any():
            raise ValueError(f"A score is NaN at trial {self.trial}; is an untried arm's 0 / 0?")
        return choice.chances(np.clip(np.asarray(scores, float), -1e300, 1e300).T, math.inf).T


#: From what has been seen to the chance of each arm, as (episodes, arms).
Policy = Callable[[Seen], Floats]


def checked(policy: Policy) -> Policy:
    """A user's policy, made to answer for its chances."""

    def ask(seen: Seen) -> Floats:
        chances = np.asarray(policy(seen), float)
        shape = seen.tally.shape[1], len(seen.bandit.arms)
        if chances.shape != shape:
            raise ValueError(
                f"A policy must return chances shaped (episodes, arms) = {shape}, "
                f"not {chances.shape}. seen.best(scores) makes them from scores."
            )
        fine = (chances >= 0).all(axis=1) & (np.abs(chances.sum(axis=1) - 1) <= SUM_TOLERANCE)
        if not fine.all():
            raise ValueError(
                f"At trial {seen.trial} the policy gave {chances[fine.argmin()]}, which are not "
                "chances that sum to 1. seen.best(scores) makes them from scores."
            )
        return chances

    return ask


def real_chances(bandit: Bandit, truth: Any) -> Floats:
    """The real chance of each row of a tally, as one column."""
    arms = bandit.arms
    if isinstance(arms, JointArms) and isinstance(truth, Integral):
        return np.asarray(arms.chances[whole("truth", truth, 0, len(arms.weights) - 1), :, None])
    wanted = "{prize: chance}" if isinstance(arms, JointArms) else "its real chance"
    if not isinstance(truth, Iterable) or isinstance(truth, Mapping | str):
        raise TypeError(f"truth must be a list with, for each arm, {wanted}; not {truth!r}.")
    if len(truth := list(truth)) != len(arms):
        raise ValueError(f"truth has {len(truth)} entries, but the bandit has {len(arms)} arms.")
    if isinstance(arms, JointArms):
        payouts = [distribution(f"truth[{i}]", arm) for i, arm in enumerate(truth)]
        for i, payout in enumerate(payouts):
            if unknown := payout.keys() - set(arms.prizes[i]):
                raise ValueError(f"In truth arm {i} pays {unknown}, which the prior rules out.")
        return np.array(arms.flatten(payouts))[:, None]
    p = [finite(f"truth[{i}]", p, 0, 1) * bool(arms[i].prize) for i, p in enumerate(truth)]
    return np.array([[row] for win in p for row in (1 - win, win)])


def _check_truth(bandit: Bandit, tally: Ints, rows: Ints, trial: int) -> None:
    allowed = bandit.allows(tally)
    if not allowed.all():
        row = rows[allowed.argmin()]
        arm = sum(own.stop <= row for own in bandit.rows)
        raise ValueError(
            f"The truth made arm {arm} pay {np.concatenate(bandit.prizes)[row]:g} on pull "
            f"{trial + 1}, which the prior rules out. Give the truth some weight in the prior."
        )


def play(policy: Policy, bandit: Bandit, truth: Any, episodes: int, seed: int | None) -> Runs:
    """Sample episodes."""
    fate, will, luck, own = streams(seed)
    tally = np.zeros((bandit.rows[-1].stop, episodes), np.int64)
    real = bandit.draw(tally, fate) if truth is None else real_chances(bandit, truth)
    real = np.broadcast_to(real, tally.shape)
    # A uniform number picks the outcome by the count of an arm's thresholds that it passes.
    thresholds = np.full((max(map(len, bandit.prizes)) - 1, len(bandit.arms), episodes), np.inf)
    for arm, rows in enumerate(bandit.rows):
        thresholds[: rows.stop - rows.start - 1, arm] = real[rows].cumsum(axis=0)[:-1]
    starts, prizes = np.array([rows.start for rows in bandit.rows]), np.concatenate(bandit.prizes)
    actions = np.empty((bandit.trials, episodes), np.int64)
    rewards, everyone = np.empty(actions.shape), np.arange(episodes)
    for t in progress(range(bandit.trials), "simulating", bandit.trials):
        actions[t] = arms = sample(policy(Seen(bandit, t, tally, own)).T, will.random(episodes))
        paid, uniform = starts[arms], luck.random(episodes)
        for threshold in thresholds:
            paid += uniform >= threshold.take(arms * episodes + everyone)
        rewards[t] = prizes[paid]
        tally.reshape(-1)[paid * episodes + everyone] += 1
        if truth is not None:
            _check_truth(bandit, tally, paid, t)
    return Runs(rewards.T, actions.T, rewards.T, arm_means=bandit.means(real).T)


def expect(policy: Policy, bandit: Bandit, truth: Any) -> Floats:
    """The expected reward of each trial, by carrying the chance of every tally forwards."""
    real = None if truth is None else real_chances(bandit, truth)
    prizes = np.concatenate(bandit.prizes)
    arm_of = np.arange(len(bandit.arms)).repeat([len(own) for own in bandit.prizes])
    tally = np.zeros((len(prizes), 1), np.int64)
    mass: Any = np.ones(1)
    rewards, sizes = np.zeros(bandit.trials), []
    for t in progress(range(bandit.trials), "evaluating", bandit.trials):
        sizes.append(len(mass))
        _check_growth(sizes, bandit.trials, len(prizes))
        flow = policy(Seen(bandit, t, tally, None)).T[arm_of] * mass
        flow *= bandit.chances(tally) if real is None else real
        rewards[t] = prizes @ flow.sum(axis=1)
        if t + 1 == bandit.trials and real is None:
            break
        rows, parents = flow.nonzero()
        tally = tally.take(parents, axis=1)
        tally[rows, np.arange(len(rows))] += 1
        first, kind = distinct(tally)
        tally, mass = tally.take(first, axis=1), np.bincount(kind, flow[rows, parents])
        if real is not None:
            _check_truth(bandit, tally, rows[first], t)
    return rewards


def _check_growth(sizes: list[int], trials: int, rows: int) -> None:
    """Refuse early if the tallies, growing as a power of time, are set to pass the limit."""
    now = len(sizes)
    if sizes[-1] * rows**2 > 300_000 and now > 1:
        power = max(0.0, math.log(sizes[-1] / sizes[now // 2 - 1], now / (now // 2)))
        total = sizes[-1] * now * ((trials / now) ** (power + 1) - 1) / (power + 1)
        if total * (rows / 4) ** 2 > limits.SITUATIONS or sizes[-1] * rows**2 > limits.LAYER:
            raise TooLarge(
                f"An exact evaluation is too large: {sizes[-1]:,} tallies can arise by trial {now} "
                f"of {trials}. Lower the number of trials, or use simulate."
            )
