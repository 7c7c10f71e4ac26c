"""Baselines: numpy written for one case each, with no checks and no generality."""

import math
from collections.abc import Callable

import numpy as np

from bounded_agents._arrays import Floats

Mean = Callable[[Floats, int], Floats]


def two_arm_sweep(trials: int, first: Mean, second: Mean, alpha: float = math.inf) -> float:
    """The optimal value of two arms, each given by its mean after (wins, pulls)."""
    left = [first(np.arange(n + 1.0), n)[:, None] for n in range(trials)]
    right = [second(np.arange(n + 1.0), n) for n in range(trials)]
    later = [np.zeros((n + 1, trials - n + 1)) for n in range(trials + 1)]
    for t in reversed(range(trials)):
        now = []
        for n in range(t + 1):
            a, b = later[n + 1], later[n]
            q0 = a[:-1] + left[n] * (1 + a[1:] - a[:-1])
            q1 = b[:, :-1] + right[t - n] * (1 + b[:, 1:] - b[:, :-1])
            if alpha == math.inf:
                now.append(np.maximum(q0, q1))
            else:
                gap = q1 - q0
                now.append(q0 + gap / (1 + np.exp(-alpha * gap)))
        later = now
    return float(later[0][0, 0])


def greedy_episodes(episodes: int, trials: int) -> float:
    """The mean total of a greedy player on two uniform arms."""
    rng, everyone = np.random.default_rng(0), np.arange(episodes)
    real = rng.random((2, episodes))
    wins, pulls = np.ones((2, episodes)), np.full((2, episodes), 2.0)
    rewards = np.empty((trials, episodes))
    for t in range(trials):
        means = wins / pulls
        arm = np.where(means[0] == means[1], rng.random(episodes) < 0.5, means[1] > means[0]) * 1
        rewards[t] = rng.random(episodes) < real[arm, everyone]
        wins[arm, everyone] += rewards[t]
        pulls[arm, everyone] += 1
    return float(rewards.sum(axis=0).mean())
