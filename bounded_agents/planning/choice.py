"""Softmax choice: an action's chance is proportional to ``exp(alpha · Q)``.

Throughout, the first axis of ``q`` is the action. ``closed`` is 0 for an open action and
-inf for one that is not, or None if all are open.
"""

import math
from functools import reduce

import numpy as np

from .._checks import Floats

#: At alpha = inf, actions this close to the best, relative to its size, count as tied.
TIE = 1e-12


def cancellation(lowest: float, highest: float) -> float:
    """The rounding error that rewards in this range can leave in a sum that is close to 0."""
    return 1e-14 * max(0.0, min(-lowest, highest))


def best(q: Floats, closed: Floats | None = None) -> Floats:
    """The highest value of any open action."""
    # Folding over the few actions is quicker than numpy's reduction along a short axis.
    top: Floats = reduce(np.maximum, q if closed is None else q + closed)
    return top


def scores(q: Floats, alpha: float, closed: Floats | None = None, noise: float = 0.0) -> Floats:
    """Log chances up to a constant, with 0 for the best action so that nothing overflows.

    `noise` is the rounding error left in `q` by rewards that cancel.
    """
    top = best(q, closed)
    if alpha == math.inf:
        result = np.where(q >= top - (TIE * np.abs(top) + noise), 0.0, -np.inf)
    else:
        with np.errstate(over="ignore"):
            result = alpha * (q - top)
    return result if closed is None else np.where(closed == 0, result, -np.inf)


def chances(q: Floats, alpha: float, closed: Floats | None = None, noise: float = 0.0) -> Floats:
    """The chance of each action."""
    score = scores(q, alpha, closed, noise)
    weights: Floats = (score == 0).astype(float) if alpha == math.inf else np.exp(score, out=score)
    weights /= weights.sum(axis=0)
    return weights


def log_chances(
    q: Floats, alpha: float, closed: Floats | None = None, noise: float = 0.0
) -> Floats:
    """The log chance of each action, exact even where the chance itself would underflow."""
    score = scores(q, alpha, closed, noise)
    return np.asarray(score - np.log(np.exp(score).sum(axis=0)))


def value(q: Floats, alpha: float, closed: Floats | None = None) -> Floats:
    """The mean of `q` under the softmax of `q`."""
    if alpha == math.inf:
        return best(q, closed)
    if len(q) == 2 and closed is None:
        # With two actions the softmax is a logistic curve, which halves the exponentials.
        gap = q[1] - q[0]
        with np.errstate(over="ignore"):
            odds = np.multiply(gap, -alpha)
            np.exp(odds, out=odds)
        odds += 1
        gap /= odds
        gap += q[0]
        return np.asarray(gap)
    return np.asarray((chances(q, alpha, closed) * q).sum(axis=0))
