"""The checks that the Gittins functions share."""

import numpy as np
from numpy.typing import ArrayLike

from bounded_agents._arrays import Floats
from bounded_agents._checks import distributions, number, positive
from bounded_agents.limits import TooLarge

#: The largest gamma for an arm that wins or loses, whose lookahead grows as 1 / (1 − gamma).
MAX_GAMMA = 0.9999
#: The smallest tol · (1 − gamma). Below it, rounding would void the guarantee.
FINEST = 5e-14


def discount_factor(gamma: object) -> float:
    """Return `gamma` as a float strictly between 0 and 1."""
    result = number("gamma", gamma)
    if not 0 < result < 1:
        raise ValueError(f"gamma must be above 0 and below 1, such as 0.9, not {gamma}.")
    return result


def accuracy(gamma: object, tol: object) -> tuple[float, float]:
    """Return a `gamma` and a `tol` for which the guarantee can be kept."""
    gamma, tol = discount_factor(gamma), positive("tol", tol)
    if gamma > MAX_GAMMA:
        raise TooLarge(f"gamma {gamma} needs too long a lookahead; use at most {MAX_GAMMA}.")
    if tol * (1 - gamma) < FINEST:
        raise ValueError(
            f"tol {tol:g} is lost in rounding at gamma {gamma}; "
            f"use {2 * FINEST / (1 - gamma):.0e} or more."
        )
    return gamma, tol


def numbers(name: str, values: ArrayLike) -> Floats:
    """Return `values` as an array of finite floats, which may be the caller's own."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} is ragged; give every row the same length.") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"{name} must be a list or dense array of real numbers, not {values!r:.60}."
        )
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        value = "NaN" if np.isnan(array[tuple(where)]) else "infinite"
        raise ValueError(f"{name}{where or ''} is {value}; it must be a finite number.")
    return array.astype(float, copy=False)


def chain(P: ArrayLike, r: ArrayLike) -> tuple[Floats, Floats]:
    """Return a copy of `P`, with the rounding taken out of its row sums, and the rewards."""
    P, r = numbers("P", P), numbers("r", r)
    if P.ndim != 2 or P.shape[0] != P.shape[1] or P.size == 0:
        raise ValueError(f"P must be square, with a row for each state, not of shape {P.shape}.")
    if r.shape != (len(P),):
        raise ValueError(f"r must hold {len(P)} rewards, one a state, not have shape {r.shape}.")
    return distributions("P", P), r
