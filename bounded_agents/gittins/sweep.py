"""One backward sweep of the retirement problem, for an arm that pays 1 or 0.

A state is a count of wins and losses, and μ is its chance of a win. Against an offer of λ a period,
the right to retire is worth, per period::

    O = max(λ − μ, γ E[O']),    E[O'] = μ O(after a win) + (1 − μ) O(after a loss)

The advantage of one more pull over retiring now is A(λ) = μ − λ + γ E[O']. It is convex, it falls
as λ rises, and the index is its root.

The sweep takes away the right to retire in two places. Each can only lower an index, and by a
bounded amount (``docs/gittins.md`` has the proofs):

- Past a lookahead of N pulls. If learning is then worth at most g a period, an index falls by at
  most g γ^N / (1 − γ^N).
- In the states of one layer, d pulls ahead, where O ≤ ε. An index falls by at most ε γ^d.

A state whose two successors retire retires too. So only a narrow band of each layer needs work.
"""

import math
from bisect import bisect_left

import numpy as np

from bounded_agents._arrays import Bools, Floats, Ints
from bounded_agents.priors import Beta, Discrete

#: Layers between trims of the band. With few offers, a wide band costs less than trimming it.
SHORT_BLOCK, LONG_BLOCK = 32, 64
#: Path weights are used while they stay this far from overflow and underflow.
WEIGHT_RANGE = 1e250
#: Allowance for rounding in one value.
ROUNDING = 1e-15
#: The share of the slack that trimming may use. The lookahead has the rest.
TRIM_SHARE = 0.15


def largest_bonus(prior: Beta | Discrete, pulls: Ints | int, gamma: float) -> Floats | float:
    """A bound B on index − μ after `pulls` or more pulls. Also, O ≤ max(λ − μ, 0) + B / e."""
    # How far apart the means after a win and after a loss can be.
    if isinstance(prior, Beta):
        step = 1 / (prior.a + prior.b + pulls + 1)
    else:
        step = max(prior.chances) - min(prior.chances)
    return step / math.sqrt(-8 * math.log(gamma))


def lookahead(prior: Beta | Discrete, pulls: int, gamma: float, slack: float) -> int:
    """The fewest layers past `pulls` that keep the loss within its share of `slack`."""

    def enough(layers: int) -> bool:
        learning = min(float(largest_bonus(prior, pulls + layers, gamma)) / math.e, 1 / 4)
        return learning * gamma**layers <= (1 - TRIM_SHARE) * slack * (1 - gamma**layers)

    return bisect_left(range(10**6), True, lo=1, key=enough)


def advantages(
    prior: Beta | Discrete, wins: Ints, losses: Ints, gamma: float, offers: Floats, slack: float
) -> Floats:
    """A[state, offer] for rising `offers`, in a problem whose indices are at most `slack` low."""
    pulls = wins + losses
    first, last = int(pulls.min()), int(pulls.max())
    fewest_wins, fewest_losses = int(wins.min()), int(losses.min())
    depth = last + lookahead(prior, last, gamma, slack)
    block = LONG_BLOCK if len(offers) < LONG_BLOCK else SHORT_BLOCK
    allowance = TRIM_SHARE * slack / math.ceil((depth - first) / block)

    # option[i] is O after low + i wins in `depth` pulls. Below the band O = λ − μ; above it, 0.
    low = fewest_wins
    band = np.arange(low, depth - fewest_losses + 1)
    mean = prior.mean_after(band, depth - band)
    option = np.maximum(offers - mean[:, None], 0)
    result = prior.mean_after(wins, losses)[:, None] - offers
    while depth > first:
        steps = min(block, depth - first)
        matters = option[:, -1] * gamma ** max(depth - last, 0) > allowance
        option = option[: _past_last(matters | (mean < offers[-1]))]
        plays = option[:, 0] > offers[0] - mean[: len(option)] + ROUNDING
        retired = len(option) - _past_last(plays[::-1])
        # The band grows downwards by a state a layer, but not into states that are sure to retire.
        band = np.arange(max(low + retired - steps, fewest_wins), low + retired)
        end = prior.mean_after(band, np.maximum(depth - steps - band, fewest_losses))
        hopeful = end + largest_bonus(prior, depth - steps, gamma) > offers[0]
        new_low, high = low + retired - _past_last(hopeful[::-1]), low + len(option)
        asked = np.flatnonzero((depth - steps <= pulls) & (pulls < depth))
        if len(asked):
            new_low = min(new_low, int(wins[asked].min()))
            high = max(high, int(wins[asked].max()) + 1)

        band = np.arange(new_low, high + 1)
        layers = np.arange(depth, depth - steps - 1, -1)[:, None]
        # Where the band overhangs a layer its values are wrong, but no real state reads them.
        means = prior.mean_after(band, np.maximum(layers - band, fewest_losses))
        kept, below = option[max(new_low - low, 0) :], max(low - new_low, 0)
        option = np.zeros((len(band), len(offers)))
        option[:below] = offers - means[0, :below, None]
        option[below : below + len(kept)] = kept

        option, onward = _back_up(
            option, means[1:], gamma, offers, depth - 1 - pulls[asked], wins[asked] - new_low
        )
        result[asked] += onward
        low, depth = new_low, depth - steps
        option = option[: max(depth - fewest_losses + 1 - low, 0)]
        mean = means[-1, : len(option)]
    return result


def _back_up(
    option: Floats, means: Floats, gamma: float, offers: Floats, steps: Ints, cells: Ints
) -> tuple[Floats, Floats]:
    """Take O back through the layers of `means`. Also return γ E[O'] at the given steps and cells.

    Every order of the same wins and losses is equally likely. So if O is weighted by the discounted
    chance of one path to its state, γ E[O'] is a plain sum, which is three times as quick.
    """
    win, lose = means, 1 - means
    weight = np.ones((len(means) + 1, len(option)))
    with np.errstate(all="ignore"):
        np.multiply.accumulate(win[0, :-1] / lose[0, :-1], out=weight[0, 1:])
        np.divide(1 / gamma, lose, out=weight[1:])
        np.multiply.accumulate(weight, out=weight)
    weighted = weight[0].min() > 1 / WEIGHT_RANGE and weight[-1].max() < WEIGHT_RANGE
    if not weighted:  # Chances at or near 0 or 1.
        weight[:] = 1
        win, lose = gamma * win[:, :-1, None], gamma * lose[:, :-1, None]

    # The weighted payoffs, weight · (λ − μ), are quickest as a matrix product.
    may_retire = _past_last(means.min(axis=0)[:-1] < offers[-1])
    terms = np.empty((len(means), may_retire, 2))
    terms[..., 0] = weight[1:, :may_retire]
    np.multiply(terms[..., 0], means[:, :may_retire], out=terms[..., 1])
    payoffs = terms.reshape(-1, 2) @ np.array([offers, np.full(len(offers), -1.0)])

    # Two buffers take turns, and their slices are made once: this loop is most of the time.
    old, new = (
        (values, values[:-1], values[1:], values[:may_retire])
        for values in (option * weight[0, :, None], np.zeros(option.shape))
    )
    onward, wanted = np.empty((len(cells), len(offers))), set(steps.tolist())
    for step, payoff in enumerate(payoffs.reshape(len(means), may_retire, len(offers))):
        (_, after_loss, after_win, _), (_, playing, _, retiring) = old, new
        if weighted:
            np.add(after_loss, after_win, playing)
        else:
            np.add(lose[step] * after_loss, win[step] * after_win, playing)
        if step in wanted:
            here = steps == step
            onward[here] = playing[cells[here]]
        np.maximum(retiring, payoff, out=retiring)
        old, new = new, old
    return old[0] / weight[-1, :, None], onward / weight[steps + 1, cells, None]


def _past_last(flags: Bools) -> int:
    """One past the position of the last true flag, or 0 if there is none."""
    true = flags.nonzero()[0]
    return int(true[-1]) + 1 if len(true) else 0
