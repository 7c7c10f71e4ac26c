"""Close in on many indices at once, until each is known to within the tolerance.

One sweep gives every state's advantage at many offers. The advantage is convex in the offer, so its
root lies below the root of the chord across it, and above the roots of the chords on either side.
Each round puts new offers inside the brackets that are still too wide. The first round is a survey
that only has to aim the later ones, so it looks less far ahead.
"""

from itertools import count

import numpy as np

from bounded_agents._arrays import Floats, Ints
from bounded_agents._progress import progress
from bounded_agents.gittins.sweep import ROUNDING, advantages, largest_bonus, lookahead
from bounded_agents.priors import Beta, Discrete

#: A sweep costs about as much with this many offers as with one.
FEW_OFFERS = 18
#: Offers for each state in the first rounds: a survey, then two shots at the best guess.
OFFERS_EACH = (8, 1, 1)
#: The survey's slack, as a share of the width of its brackets.
SURVEY_SLACK = 0.01
#: What one sweep takes on, to stay in the cache: offers, width of their band, and states.
SWEEP_OFFERS, SWEEP_WIDTH, SWEEP_STATES = 256, 400, 20_000


def solve(prior: Beta | Discrete, wins: Ints, losses: Ints, gamma: float, tol: float) -> Floats:
    """The index of each state to within `tol`, for an arm that pays 1 or 0."""
    low = np.array(prior.mean_after(wins, losses))
    worst, best = (0, 1) if isinstance(prior, Beta) else (min(prior.chances), max(prior.chances))
    # Each later pull beats the offer by at most μ − worst, on average. That settles hopeless arms.
    bonus = np.minimum(
        largest_bonus(prior, wins + losses, gamma), gamma / (1 - gamma) * (low - worst)
    )
    high = np.minimum(low + bonus, best)
    guess = low.copy()
    pulls = int((wins + losses).max())
    for round_ in count():
        wide = np.flatnonzero(high - low > 2 * tol)
        if not len(wide):
            break
        wide = wide[np.argsort(guess[wide])]
        width = high[wide] - low[wide]
        slack = tol if round_ else max(tol, SURVEY_SLACK * width.mean())
        # Later rounds cut each bracket ever finer, so the loop must end.
        each = OFFERS_EACH[round_] if round_ < len(OFFERS_EACH) else 3 ** (round_ - 2)
        each = max(each, FEW_OFFERS // len(wide))
        aims = guess[wide, None] if each == 1 else np.linspace(low[wide], high[wide], each).T
        # Rounding to a power of two lets states with close indices share their offers.
        grain = 2 ** np.floor(np.log2(width / max(3, each)))[:, None]
        aims = np.round(aims / grain) * grain

        groups = _groups(aims, guess[wide] * (pulls + lookahead(prior, pulls, gamma, slack)))
        for group in progress(groups, "sweeps", len(groups)):
            states = wide[group]
            # Two offers beyond each end, so that every root has a chord on both sides.
            margin = slack + width[group].min() / 8 * np.array([1, 2])
            ends = low[states].min() - margin, high[states].max() + margin
            offers = np.unique(np.concatenate([aims[group].ravel(), *ends]))
            gains = advantages(prior, wins[states], losses[states], gamma, offers, slack)
            below, above = _bracket(offers, gains)
            low[states] = np.maximum(low[states], below)
            high[states] = np.minimum(high[states], above + slack)
            guess[states] = np.clip((below + above) / 2, low[states], high[states])
    return np.clip(guess, high - tol, low + tol)


def _groups(aims: Floats, band_centres: Floats) -> list[Ints]:
    """Split states, which are in order of their guesses, into runs of one sweep each."""
    first_uses = np.unique(aims, return_index=True)[1] // aims.shape[1]
    new_offers = np.bincount(first_uses, minlength=len(aims))
    load = np.cumsum(new_offers / SWEEP_OFFERS + 1 / SWEEP_STATES)
    load += (band_centres - band_centres[0]) / SWEEP_WIDTH
    return np.split(np.arange(len(aims)), np.flatnonzero(np.diff(np.floor(load))) + 1)


def _bracket(offers: Floats, gains: Floats) -> tuple[Floats, Floats]:
    """Bounds on the root of each row of `gains`, a falling convex function of `offers`."""
    crossing = np.clip((gains > 0).sum(axis=1), 2, len(offers) - 2)
    near = crossing[:, None] + np.arange(-2, 2)
    x, y = offers[near].T, np.take_along_axis(gains, near, axis=1).T

    def root(i: int, j: int, rounding: float) -> Floats:
        """Where the line from point i through point j is 0, if it falls by `rounding` more."""
        fall = np.maximum(np.abs(y[i] - y[j]) + rounding, ROUNDING**2)
        return np.asarray(x[j] + y[j] * np.abs(x[i] - x[j]) / fall)

    # A short chord magnifies rounding when it is extended, so tilt it to the safe side.
    return np.maximum(root(0, 1, ROUNDING), root(3, 2, -ROUNDING)), root(1, 2, 0)
