"""Checks for the exercises on the price of myopia."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.polynomial import Polynomial

from ..._arrays import Floats
from ...runs import Runs
from ..exercise import Cases, Exercise

Numbers = Sequence[float]
Counts = Sequence[Sequence[int]]
Beliefs = Sequence[Mapping[float, float]]
Players = Mapping[str, tuple[float, float]]


def _games() -> Cases:
    yield [0.2, 0.5, 0.9], [0, 1, 1]
    yield [0.7, 0.4], [1, 0, 1, 0]
    rng = np.random.default_rng(0)
    for arms, trials in (3, 6), (4, 12), (6, 40):
        yield rng.random(arms).round(2).tolist(), rng.integers(arms, size=trials).tolist()


def _regrets(means: Numbers, actions: Sequence[int]) -> Floats:
    unused = np.zeros((1, len(actions)))
    runs = Runs(unused, np.array([actions]), unused, arm_means=np.array([means]))
    return np.asarray(runs.regrets[0])


def _pilots() -> Cases:
    yield [3, 7, 5], [2, 4, 3], 0.5
    rng = np.random.default_rng(1)
    for games, margin in (4, 0.3), (10, 0.2), (200, 0.05):
        luck = rng.normal(20, 3, games)
        first, second = (luck + rng.normal(size=(2, games))).round(1).tolist()
        yield first, second, margin


def _games_for(first: Numbers, second: Numbers, margin: float, ddof: int = 1) -> float:
    (one, shared), (_, other) = np.cov(first, second, ddof=ddof)
    return float((one + other - 2 * shared) / (margin / 1.96) ** 2)


def _fields() -> Cases:
    yield ({"a": (1, 5.0), "b": (4, 7.0), "c": (9, 6.0)},)
    yield ({"a": (2, 5.0), "b": (2, 6.0), "c": (8, 6.0), "d": (9, 7.0)},)
    yield ({"a": (3, 4.0), "b": (3, 4.0), "c": (1, 2.0)},)
    rng = np.random.default_rng(2)
    for size in 6, 9, 12:
        work = rng.integers(1, 9, size)
        reward = work + rng.integers(5, size=size)
        yield ({chr(97 + i): (int(work[i]), float(reward[i])) for i in range(size)},)


def _records(players: Players) -> set[str]:
    """Whoever sets a new record for reward, as the work allowed goes up."""
    record, holders = -math.inf, set()
    for point in sorted(players.values(), key=lambda point: (point[0], -point[1])):
        if point[1] > record:
            record = point[1]
            holders.add(point)
    return {name for name, point in players.items() if point in holders}


def _beliefs() -> Cases:
    yield ([{0.7: 1.0}, {0.2: 0.6, 0.9: 0.4}],)
    yield ([{0.4: 0.5, 0.6: 0.5}, {0.4: 0.2, 0.6: 0.8}],)
    rng = np.random.default_rng(3)
    for arms in 3, 3, 4, 5:
        weights = (rng.multinomial(17, [1 / 3] * 3, arms) + 1) / 20
        supports = [np.sort(rng.choice([0.1, 0.3, 0.5, 0.9], 3, replace=False)) for _ in weights]
        pairs = zip(np.array(supports).tolist(), weights.tolist(), strict=True)
        yield ([dict(zip(*pair, strict=True)) for pair in pairs],)


def _comes_top(beliefs: Beliefs, ties: str = "split") -> list[float]:
    """Each arm's chance of the highest draw, if a uniform ticket u settles ties."""
    chances = [0.0] * len(beliefs)
    for i, belief in enumerate(beliefs):
        for value, weight in belief.items():
            wins = Polynomial([weight])
            for j, rival in enumerate(beliefs):
                if j != i:
                    below = sum(w for v, w in rival.items() if v < value)
                    u = {"split": [0, 1], "win": [1], "lose": [0], "first": [i < j]}[ties]
                    wins *= below + rival.get(value, 0) * Polynomial(np.array(u, float))
            chances[i] += float(wins.integ()(1))
    return chances


def _greedy(beliefs: Beliefs) -> Floats:
    return _even(np.array([sum(v * w for v, w in belief.items()) for belief in beliefs]))


def _even(scores: Floats) -> Floats:
    best = scores.round(10) == scores.round(10).max(axis=-1, keepdims=True)
    return np.asarray(best / best.sum(axis=-1, keepdims=True))


def _tallies() -> Cases:
    yield np.array([[6, 0]]), np.array([[3, 0]]), 0.9
    yield np.array([[0, 0], [3, 0]]), np.array([[0, 0], [0, 2]]), 0.8
    rng = np.random.default_rng(4)
    for shape, level in ((3, 3), 0.6), ((8, 4), 0.9), ((60, 5), 0.99):
        yield rng.integers(7, size=shape), rng.integers(5, size=shape), level


def _quantiles(wins: Counts, losses: Counts, level: float) -> Floats:
    """By bisection: a Beta's distribution function is the chance of more wins in one more pull."""

    @cache
    def quantile(won: int, lost: int) -> float:
        low, high, n = 0.0, 1.0, won + lost + 1
        for _ in range(50):
            p = (low + high) / 2
            below = sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(won + 1, n + 1))
            low, high = (p, high) if below < level else (low, p)
        return low

    return np.asarray(np.vectorize(lambda w, f: quantile(int(w), int(f)))(wins, losses), float)


def _gaussians() -> Cases:
    yield [0.0, 0.5], [4.0, 1.0], 2.0
    yield [1.0, 1.0, 0.0], [1.0, 0.25, 9.0], 0.5
    rng = np.random.default_rng(5)
    for arms, noise in (3, 0.0), (4, 1.5), (7, 0.8):
        variances = rng.uniform(0.2, 4, arms).round(1)
        yield rng.normal(size=arms).round(1).tolist(), variances.tolist(), noise


def _by_quadrature(means: Numbers, variances: Numbers, noise: float) -> list[float]:
    """The expected rise in the best mean, summed over what each pull might pay."""
    z = np.linspace(-8, 8, 8001)
    rises = []
    for i, variance in enumerate(variances):
        pays = means[i] + z * math.sqrt(variance + noise**2)
        after = np.tile(np.array(means, float), (len(z), 1))
        after[:, i] = (noise**2 * means[i] + variance * pays) / (noise**2 + variance)
        rises.append(float(np.average(after.max(axis=1), weights=np.exp(-z * z / 2))) - max(means))
    return rises


def _against_itself(means: Numbers, variances: Numbers, noise: float) -> list[float]:
    pairs = zip(means, variances, strict=True)
    return [_by_quadrature([mean, max(means)], [v, v], noise)[0] for mean, v in pairs]


def _trials() -> Cases:
    yield 1, 1, 0.6, 8
    yield 1, 1, 0.7, 40
    yield 2, 1, 0.5, 1
    yield 1, 4, 0.9, 5
    rng = np.random.default_rng(6)
    for left in 3, 12, 25, 60:
        a, b = rng.uniform(0.2, 4, 2).round(1).tolist()
        yield a, b, round(a / (a + b) + rng.uniform(0, 0.1), 2), left


def _trial_values(
    a: float, b: float, known: float, left: int, paid: bool = True, spread: bool = True
) -> list[float]:
    """The worth of a trial of each length, by carrying the chance of each count of wins along."""
    chances, values = np.ones(1), []
    for length in range(1, left + 1):
        p = (a + np.arange(length)) / (a + b + length - 1) if spread else a / (a + b)
        chances = np.append(chances * (1 - p), 0) + np.append(0, chances * p)
        wins = np.arange(length + 1)
        later = np.maximum(known, (a + wins) / (a + b + length)) * (left - length)
        values.append(float(chances @ (paid * wins + later)))
    return values


EXERCISES = {
    "regret": Exercise(
        title="Regret so far",
        cases=_games,
        expected=lambda *game: _regrets(*game).cumsum(),
        slips={
            "this is the regret of each pull; keep a running total": _regrets,
            "this is only the final total; give the total after every pull": (
                lambda means, actions: _regrets(means, actions).sum()
            ),
            "the sign is reversed; regret is the best mean minus the mean pulled": (
                lambda means, actions: -_regrets(means, actions).cumsum()
            ),
            "this compares with the best arm that was pulled, not the best of all": (
                lambda means, actions: _regrets(
                    [means[a] for a in actions], range(len(actions))
                ).cumsum()
            ),
        },
    ),
    "games_needed": Exercise(
        title="How many games?",
        cases=_pilots,
        expected=lambda *pilot: math.ceil(_games_for(*pilot)),
        slips={
            "this treats the players as unpaired; subtract game by game first": (
                lambda first, second, margin: math.ceil(
                    np.var([first, second], axis=1, ddof=1).sum() / (margin / 1.96) ** 2
                )
            ),
            "this divides the squares by the number of games; use ddof=1": (
                lambda first, second, margin: math.ceil(_games_for(first, second, margin, 0))
            ),
            "this rounds down, which leaves the interval too wide": (
                lambda *pilot: math.floor(_games_for(*pilot))
            ),
            "games come in whole numbers; round up": _games_for,
            "the interval shrinks with the square root of the games, so square the ratio": (
                lambda *pilot: math.ceil(_games_for(*pilot) ** 0.5)
            ),
        },
    ),
    "frontier": Exercise(
        title="The frontier",
        cases=_fields,
        expected=_records,
        slips={
            "this keeps only the top earner; a cheaper player may be worth having too": (
                lambda players: _records({name: (0, r) for name, (_, r) in players.items()})
            ),
            "this treats more work as better": (
                lambda players: _records({name: (-w, r) for name, (w, r) in players.items()})
            ),
            "a player that ties on one count and loses on the other is beaten too": (
                lambda players: {
                    name
                    for name, (work, reward) in players.items()
                    if all(w >= work or r <= reward for w, r in players.values())
                }
            ),
            "a player that earns less than another for the same work is beaten too": (
                lambda players: {
                    name
                    for name, (work, reward) in players.items()
                    if all(w >= work or r < reward for w, r in players.values())
                }
            ),
            "a player that works more than another for the same reward is beaten too": (
                lambda players: {
                    name
                    for name, (work, reward) in players.items()
                    if all(w > work or r <= reward for w, r in players.values())
                }
            ),
            "a player is not beaten by itself or by an exact twin": lambda players: set(),
        },
    ),
    "thompson": Exercise(
        title="Thompson sampling without dice",
        cases=_beliefs,
        expected=_comes_top,
        slips={
            "this compares the arms' means; compare their draws": _greedy,
            "a tie is counted in full for every arm in it; split it": (
                lambda beliefs: _comes_top(beliefs, "win")
            ),
            "ties are dropped, so the chances do not sum to 1": (
                lambda beliefs: _comes_top(beliefs, "lose")
            ),
            "the first arm wins every tie; split it evenly": (
                lambda beliefs: _comes_top(beliefs, "first")
            ),
        },
    ),
    "optimist": Exercise(
        title="Enter an optimist",
        cases=_tallies,
        expected=lambda *tally: _even(_quantiles(*tally)),
        slips={
            "these are the quantiles; turn them into the chance of each arm": _quantiles,
            "the first arm wins every tie; split it evenly": (
                lambda wins, losses, level: np.eye(len(wins[0]))[
                    _quantiles(wins, losses, level).argmax(axis=1)
                ]
            ),
            "this is no optimist: it goes by the mean, or by the quantile at 1 - level": (
                lambda wins, losses, level: _even(_quantiles(wins, losses, 1 - level))
            ),
            "tied arms each get chance 1; divide each row by its sum": (
                lambda wins, losses, level: np.ceil(_even(_quantiles(wins, losses, level)))
            ),
        },
    ),
    "independent": Exercise(
        title="Independent Gaussian arms",
        cases=_gaussians,
        expected=_by_quadrature,
        slips={
            "the favourite is compared with itself; its rival is the best other arm": (
                _against_itself
            ),
            "this ignores the noise, as if one pull revealed the arm": (
                lambda means, variances, _: _by_quadrature(means, variances, 0)
            ),
            "noise is a standard deviation, so square it": (
                lambda means, variances, noise: _by_quadrature(means, variances, noise**0.5)
            ),
            "this is the new best mean; subtract the old one": (
                lambda means, variances, noise: np.add(
                    _by_quadrature(means, variances, noise), max(means)
                )
            ),
        },
    ),
    "fair_trial": Exercise(
        title="Give it a fair trial",
        cases=_trials,
        expected=lambda *arm: max(_trial_values(*arm)),
        slips={
            "this tries only a trial of one pull": lambda a, b, known, left: _trial_values(
                a, b, known, left
            )[0],
            "the trial's own pulls pay too": (
                lambda a, b, known, left: max(_trial_values(a, b, known, left, paid=False))
            ),
            "the wins are not binomial: each one makes the next more likely": (
                lambda a, b, known, left: max(_trial_values(a, b, known, left, spread=False))
            ),
            "a trial has at least one pull, even if the known arm is better": (
                lambda a, b, known, left: known * left
            ),
        },
    ),
}
