"""Right and wrong answers to the exercises on inferring bounds."""

from functools import partial
from itertools import pairwise
from math import exp, log

import numpy as np

from bounded_agents import Agent, Arm, Bandit, Beta, Discrete, belief


def marginal(joint, position, combine=sum):
    values = {setting[position] for setting in joint}
    return {v: combine([p for s, p in joint.items() if s[position] == v]) for v in values}


def greedy(history, alpha, peek=0):
    total = 0
    for t, (arm, _) in enumerate(history):
        past = history[: t + peek]
        own, other = ((past.count((i, 1)), past.count((i, 0))) for i in (arm, 1 - arm))
        gap = (own[0] + 1) / (sum(own) + 2) - (other[0] + 1) / (sum(other) + 2)
        total -= log(1 + exp(-alpha * gap))
    return total


def repeat(seen, unseen, first=0.5):
    rate = np.mean([True, False] + [a == b for game in seen for a, b in pairwise(game)])
    chances = [rate if a == b else 1 - rate for game in unseen for a, b in pairwise(game)]
    return -np.log(chances + [first] * len(unseen)).mean()


def offer(bound, trials):
    """Walk up in ever finer steps, to just past the point where the lower bound gives up."""
    known = 0.4
    for step in 0.1, 0.01, 0.001, 0.0001:
        while True:
            bandit = Bandit([Arm(Discrete([known + step])), Arm(Beta(1, 1))], trials)
            if Agent(update_bound=bound).action_probabilities(bandit)[1] == 0:
                break
            known += step
    return known + step


def evidence(player, rival, bandit, pulls=None):
    total, layer = 0, [([], 1)]
    for _ in range(pulls or bandit.trials):
        before, layer = layer, []
        for history, reach in before:
            p, q = (agent.action_probabilities(bandit, history) for agent in (player, rival))
            for i, prior in enumerate(belief(bandit, history)):
                total += reach * p[i] * log(p[i] / q[i])
                for prize, luck in (bandit.arms[i].prize, prior.mean), (0, 1 - prior.mean):
                    layer.append(([*history, (i, prize)], reach * p[i] * luck))
    return total


ANSWERS = {
    "posterior": (
        lambda logs: np.exp(logs - np.logaddexp.reduce(logs)).round(4),
        [
            (np.exp, "sum to 1"),
            (lambda logs: [x / sum(logs) for x in logs], "take exp first"),
            (lambda logs: np.exp(logs) / np.exp(logs).sum(), "subtract the largest"),
        ],
    ),
    "marginal": (
        marginal,
        [
            (partial(marginal, combine=max), "largest"),
            (partial(marginal, combine=lambda chances: chances[-1]), "overwrites"),
        ],
    ),
    "greedy_log_likelihood": (
        greedy,
        [
            (partial(greedy, peek=1), "before scoring"),
            (lambda history, alpha: greedy(history, 1), "ignores alpha"),
            (lambda history, alpha: exp(greedy(history, alpha)), "logarithm"),
        ],
    ),
    "repeat_loss": (
        repeat,
        [
            (lambda seen, unseen: repeat(unseen, unseen), "held-out"),
            (partial(repeat, first=1), "first choice"),
            (lambda *sets: repeat(*([np.concatenate(games)] for games in sets)), "into the next"),
        ],
    ),
    "telling_offer": (
        offer,
        [
            (lambda bound, trials: 0.5, "too low"),
            (lambda bound, trials: offer(bound + 1, trials), "too high"),
        ],
    ),
    "evidence": (
        evidence,
        [
            (lambda player, rival, bandit: evidence(rival, player, bandit), "changed places"),
            (partial(evidence, pulls=1), "only the first pull"),
        ],
    ),
}
