"""Right and wrong answers to the exercises on the price of myopia."""

import math
import statistics
from collections import defaultdict
from itertools import accumulate, count, product

import numpy as np
from scipy import stats


def regret(means, actions):
    return [t * max(means) - got for t, got in enumerate(accumulate(means[a] for a in actions), 1)]


def games_needed(first, second, margin, deviation=statistics.stdev):
    spread = deviation([x - y for x, y in zip(first, second, strict=True)])
    return next(games for games in count(1) if 1.96 * spread / games**0.5 <= margin)


def unpaired(first, second, margin):
    return math.ceil(
        (statistics.variance(first) + statistics.variance(second)) * (1.96 / margin) ** 2
    )


def frontier(players):
    points = np.array([*players.values()]) * [-1, 1]
    return [
        name
        for name, point in zip(players, points, strict=True)
        if not ((points >= point).all(axis=1) & (points > point).any(axis=1)).any()
    ]


def beaten_on_both(players):
    return {
        n for n, (w, r) in players.items() if not any(x < w and y > r for x, y in players.values())
    }


def beaten_only_by_the_cheaper(players):
    return {
        n for n, (w, r) in players.items() if not any(x < w and y >= r for x, y in players.values())
    }


def beaten_only_by_the_richer(players):
    return {
        n for n, (w, r) in players.items() if not any(x <= w and y > r for x, y in players.values())
    }


def beaten_by_itself(players):
    return {
        n
        for n, (w, r) in players.items()
        if not any(x <= w and y >= r for x, y in players.values())
    }


def evenly(scores):
    top = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=0, atol=1e-12)
    return top / top.sum(axis=1, keepdims=True)


def first_best(scores):
    return np.eye(scores.shape[1])[scores.argmax(axis=1)]


def thompson(beliefs, choose=evenly):
    weights = np.prod([*product(*(belief.values() for belief in beliefs))], axis=1)
    return weights @ choose(np.array([*product(*beliefs)]))


def quantiles(wins, losses, level):
    return stats.beta(wins + 1, losses + 1).isf(1 - level)


def independent(means, variances, noise, rival=lambda means, i: max(np.delete(means, i))):
    rises = []
    for i, variance in enumerate(variances):
        after = statistics.NormalDist(means[i], variance / math.hypot(variance**0.5, noise))
        bar = rival(means, i)
        best = bar * after.cdf(bar) + means[i] * (1 - after.cdf(bar))
        rises.append(best + after.variance * after.pdf(bar) - max(means))
    return rises


def fair_trial(a, b, known, left, longest=math.inf, paid=True, learns=True):
    chances, values = {0: 1.0}, []
    for pulls in range(min(left, longest)):
        later = defaultdict(float)
        for wins, chance in chances.items():
            p = (a + wins) / (a + b + pulls) if learns else a / (a + b)
            later[wins + 1] += chance * p
            later[wins] += chance * (1 - p)
        chances, rest = later, left - pulls - 1
        values.append(
            sum(
                chance * (paid * wins + rest * max(known, (a + wins) / (a + b + pulls + 1)))
                for wins, chance in chances.items()
            )
        )
    return round(max(values), 3)


ANSWERS = {
    "regret": (
        regret,
        [
            (lambda means, actions: [max(means) - means[a] for a in actions], "running total"),
            (lambda *game: regret(*game)[-1], "only the final total"),
            (
                lambda m, pulled: np.cumsum([max(m[a] for a in pulled) - m[a] for a in pulled]),
                "best of all",
            ),
        ],
    ),
    "games_needed": (
        games_needed,
        [
            (unpaired, "unpaired"),
            (lambda *pilot: games_needed(*pilot, statistics.pstdev), "ddof=1"),
            (lambda *pilot: games_needed(*pilot) - 1, "rounds down"),
        ],
    ),
    "frontier": (
        frontier,
        [
            (beaten_on_both, "ties on one count"),
            (beaten_only_by_the_cheaper, "same work"),
            (beaten_only_by_the_richer, "same reward"),
            (beaten_by_itself, "itself"),
            (lambda players: [max(players, key=lambda name: players[name][1])], "top earner"),
        ],
    ),
    "thompson": (
        thompson,
        [
            (lambda beliefs: thompson(beliefs, first_best), "first arm"),
            (lambda beliefs: thompson(beliefs, lambda s: evenly(s) > 0), "counted in full"),
            (lambda beliefs: thompson(beliefs, lambda s: evenly(s) == 1), "dropped"),
        ],
    ),
    "optimist": (
        lambda *tally: evenly(quantiles(*tally)).tolist(),
        [
            (quantiles, "these are the quantiles"),
            (lambda *tally: first_best(quantiles(*tally)), "first arm"),
            (lambda wins, losses, _: evenly((wins + 1) / (wins + losses + 2)), "no optimist"),
        ],
    ),
    "independent": (
        independent,
        [
            (lambda *belief: independent(*belief, lambda means, _: max(means)), "with itself"),
            (lambda means, variances, _: independent(means, variances, 0), "ignores the noise"),
            (lambda means, variances, noise: independent(means, variances, noise**0.5), "square"),
        ],
    ),
    "fair_trial": (
        fair_trial,
        [
            (lambda *arm: fair_trial(*arm, longest=1), "one pull"),
            (lambda *arm: fair_trial(*arm, paid=False), "pay too"),
            (lambda *arm: fair_trial(*arm, learns=False), "not binomial"),
            (
                lambda a, b, known, left: max(known * left, fair_trial(a, b, known, left)),
                "at least",
            ),
        ],
    ),
}
