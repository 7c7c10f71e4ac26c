"""Other right answers, and plausible wrong ones, to the exercises on update myopia."""

from functools import partial
from itertools import product
from math import inf

import numpy as np

from bounded_agents import Agent, Beta, Discrete


def belief_by_matrix(belief, moves, likelihood, delay, bound):
    after = np.array([*belief.values()]) @ [[moves[s][t] for t in belief] for s in belief]
    if delay < bound:
        after *= [likelihood[s] for s in belief]
    return dict(zip(belief, (after / after.sum()).round(4), strict=True))


def belief_learns_too_long(belief, moves, likelihood, delay, bound):
    return belief_by_matrix(belief, moves, likelihood, delay, bound + 1)


def belief_stands_still(belief, moves, likelihood, delay, bound):
    return belief_by_matrix(belief, moves, likelihood, delay, bound) if delay < bound else belief


def gradient(a, b, rival):
    mean = a / (a + b)
    if mean <= rival:
        return mean * max((a + 1) / (a + b + 1) - rival, 0)
    return (1 - mean) * max(rival - a / (a + b + 1), 0)


def gradient_over(baseline):
    return lambda a, b, rival: (
        gradient(a, b, rival) + max(a / (a + b), rival) - baseline(a / (a + b), rival)
    )


def values(belief, moves, sights, rewards, steps, bound, frozen=False):
    """Weights are never normalised: a value is linear in them."""
    q = rewards @ belief
    for a in range(len(q) if steps > 1 else 0):
        after = belief if frozen and bound <= 0 else belief @ moves[a]
        for weights in after * sights[a].T if bound > 0 else [after]:
            q[a] += values(weights, moves, sights, rewards, steps - 1, bound - 1, frozen).max()
    return q


def mistake(bandit, first_only=False, by_expectation=False, tie=min):
    worst, myopic = 0, Agent(update_bound=1)
    for t in range(1 if first_only else bandit.trials):
        outcomes = list(product(range(len(bandit.arms)), (0, 1)))
        for history in {tuple(sorted(h)) for h in product(outcomes, repeat=t)}:
            true, felt = (a.expected_utilities(bandit, history) for a in (Agent(), myopic))
            best = max(felt.values())
            chosen = tie(true[arm] for arm in felt if felt[arm] > best - 1e-12)
            worst = max(worst, max(true.values()) - (best if by_expectation else chosen))
    return worst


def searched_prior(safe):
    priors = (Discrete([0.55 * safe, 0.99], [1000 - n, n]) for n in range(999, 0, -1))
    return next(prior for prior in priors if prior.after(1, 0).mean < safe)


def batch(a, b, left, own_rival=False):
    mean = a / (a + b)
    others = np.where(np.eye(a.shape[1], dtype=bool) & (not own_rival), -inf, mean[:, None])
    rival, best = others.max(axis=2), mean.max(axis=1, keepdims=True)
    up, down = ((a + 1) / (a + b + 1) - rival).clip(0), (rival - a / (a + b + 1)).clip(0)
    rise = np.where(mean <= rival, mean * up, (1 - mean) * down)
    return (mean + (left - 1) * (rise + best)).tolist()


ANSWERS = {
    "imagined_belief": (
        belief_by_matrix,
        [(belief_learns_too_long, "equals the bound"), (belief_stands_still, "transition")],
    ),
    "knowledge_gradient": (
        gradient,
        [
            (gradient_over(lambda mean, rival: 0), "subtract the best mean now"),
            (gradient_over(lambda mean, rival: mean), "own mean"),
            (gradient_over(lambda mean, rival: rival), "rival's mean"),
        ],
    ),
    "myopic_values": (
        values,
        [
            (lambda *case: values(*case[:5], case[5] + 1), "C_m + 1"),
            (lambda *case: values(*case[:5], inf), "ignores the bound"),
            (lambda *case: values(*case[:4], min(case[4], case[5] + 1), inf), "counting rewards"),
            (partial(values, frozen=True), "transition"),
        ],
    ),
    "worst_mistake": (
        mistake,
        [
            (partial(mistake, first_only=True), "first pull"),
            (partial(mistake, tie=max), "tied arms"),
            (partial(mistake, by_expectation=True), "what the two agents expect"),
        ],
    ),
    "blind_spot": (
        searched_prior,
        [
            (lambda safe: Discrete([0.1, 0.2]), "even the optimal agent"),
            (lambda safe: Beta(1, 1), "does try the arm"),
        ],
    ),
    "fast_values": (
        batch,
        [
            (lambda a, b, left: batch(a, b, left + 1), "n - 1"),
            (partial(batch, own_rival=True), "runner-up"),
        ],
    ),
}
