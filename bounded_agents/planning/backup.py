"""The one equation behind every agent, worked backwards a layer of beliefs at a time::

    Q(b, a, d) = discount(d) · E[utility] + E[Q(b', a', d + 1)]

The second term is dropped once ``d + 1 >= C_g``, and b' ignores what is seen once
``d >= C_m``. A naive agent imagines a' as the softmax of Q(b', ·, d + 1), a sophisticated one
as the softmax of Q(b', ·, 0).
"""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .._checks import Floats, Ints
from .._progress import progress
from . import choice

#: A layer's values, block by block. Each is an array (delays, beliefs).
Values = dict[Hashable, Floats]
#: A layer's Q, block by block: an array (actions, beliefs), and which actions are closed.
Utilities = dict[Hashable, tuple[Floats, Floats | None]]

#: The most action values that are stored at once while episodes run.
STORED = 12_000_000


@dataclass(frozen=True)
class Outlook:
    """An agent's way of thinking, fitted to one horizon."""

    alpha: float
    #: C_g and C_m, each no more than the horizon.
    reach: int
    learn: int
    bounded: bool
    #: The discount at each delay. None if it is the same factor, `gamma`, at every step.
    weights: Floats | None
    gamma: float
    sophisticated: bool

    @property
    def consistent(self) -> bool:
        """Whether every imagined self chooses as the real one will."""
        return not self.bounded and self.weights is None

    @property
    def depth(self) -> int:
        """How many imagined steps both count and teach."""
        return min(self.reach, self.learn)

    def delays(self, depth: int) -> int:
        """How many delays a layer carries when it serves the plan of every earlier self."""
        return 1 if self.consistent else min(depth + 1, self.depth)


class Lookahead(Protocol):
    """What a world supplies: the beliefs that lie 0, 1, 2, ... steps from some roots."""

    #: Whether a belief stays as it is when the observation is ignored.
    still: bool
    #: The rounding error that rewards of opposite sign can leave in a value.
    noise: float

    def width(self, depth: int) -> int:
        """The number of (belief, action) pairs in a layer."""

    def expectations(
        self, depth: int, weight: float | Floats, later: Values | None
    ) -> Iterator[tuple[Hashable, Floats, Floats | None]]:
        """For each block of a layer: its key, E[weight · utility + later], and closed actions.

        The expectation is an array (actions, delays, beliefs).
        """


def back_up(
    outlook: Outlook,
    ahead: Lookahead,
    depth: int,
    later: Values | None,
    *,
    keep: bool,
    horizon: int | None = None,
) -> tuple[Values, Utilities]:
    """One layer's values from the next layer's and, if `keep`, its Q at the lowest delay.

    Without `horizon`, the layer belongs to the plan made at the roots, so its delay is its
    depth. With it, the layer carries every delay, and serves each plan made along the way.
    """
    every = horizon is not None and not outlook.consistent
    delays = slice(outlook.delays(depth)) if every else slice(depth, depth + 1)
    weight = 1.0 if outlook.weights is None else outlook.weights[delays, None]
    if every and outlook.weights is None:
        weight = np.ones((outlook.delays(depth), 1))
    values: Values = {}
    kept: Utilities = {}
    for key, q, closed in ahead.expectations(depth, weight, later):
        if keep:
            kept[key] = q[:, 0].copy() if every else q[:, 0], closed
        closed = None if closed is None else closed[:, None]
        if outlook.sophisticated:
            v = (choice.chances(q[:, :1], outlook.alpha, closed, ahead.noise) * q).sum(axis=0)
        else:
            v = choice.value(q, outlook.alpha, closed)
        # The self one step earlier sees delay d + 1 here, and nobody before it sees delay 0.
        values[key] = v[1:] if every else v if outlook.gamma == 1 else outlook.gamma * v
    if every and horizon is not None and depth >= outlook.depth:
        stop = min(outlook.reach, outlook.depth + horizon - depth)
        for key, rest in _coast(outlook, ahead, depth, outlook.depth, stop).items():
            values[key] = np.concatenate([values[key], rest])
    return values, kept


def _coast(outlook: Outlook, ahead: Lookahead, depth: int, start: int, stop: int | Ints) -> Values:
    """The value of delays `start` to `stop` in beliefs that stand still: a sum, not a search.

    `stop` may differ from root to root.
    """
    stops = np.atleast_1d(stop)
    # Pairs of a discount at which the imagined self chooses, and the total weight of that choice.
    terms: list[tuple[float, Any]] = [(1.0, stops - start)]
    if outlook.weights is not None:
        weights = outlook.weights[start : stops.max()]
        if outlook.alpha == math.inf or not len(weights):
            terms = [(1.0, np.append(0, weights.cumsum())[stops - start])]
        else:
            terms = [(w, w * (d < stops)) for d, w in enumerate(weights.tolist(), start)]
    values: Values = {}
    for key, means, _ in ahead.expectations(depth, 1.0, None):
        total: Any = 0
        for weight, share in terms:
            total += choice.value(means, outlook.alpha * weight).reshape(-1, len(stops)) * share
        values[key] = total.reshape(1, -1)
    return values


def plan(
    outlook: Outlook, ahead: Lookahead, steps: int | Ints, keep_all: bool = False
) -> list[Utilities]:
    """Q at the roots of a plan of `steps` rewards and, if `keep_all`, in each later layer.

    Where beliefs stand still, `steps` may differ from root to root, as long as all pass C_m.
    """
    layers, later = int(np.max(steps)), None
    horizon = layers if outlook.sophisticated else None
    if ahead.still and outlook.learn < layers:
        layers = max(outlook.learn, 1)
        later = _coast(outlook, ahead, outlook.learn, layers, steps)
        if outlook.learn == 0:
            _, root = back_up(outlook, ahead, 0, None, keep=True)
            return [{key: (q + later[key], closed) for key, (q, closed) in root.items()}]
    found = []
    for depth in progress(reversed(range(layers)), "planning", layers):
        keep = keep_all or depth == 0
        later, kept = back_up(outlook, ahead, depth, later, keep=keep, horizon=horizon)
        if keep:
            found.append(kept)
    return found[::-1]


def schedule(outlook: Outlook, ahead: Lookahead, horizon: int) -> Iterator[Utilities]:
    """Q at delay 0 for every belief that the agent may really hold, from first step to last.

    Values flow backwards and episodes forwards. When the layers would not all fit in memory,
    only the middle one is saved, and each half is worked out from its own end.
    """

    def stretch(start: int, stop: int, later: Values | None) -> Iterator[Utilities]:
        fits = stop - start == 1 or sum(map(ahead.width, range(start, stop))) <= STORED
        middle = start if fits else (start + stop) // 2
        values, found = later, []
        for depth in progress(reversed(range(middle, stop)), "planning", stop - middle):
            values, kept = back_up(outlook, ahead, depth, values, keep=fits, horizon=horizon)
            found.append(kept)
        if fits:
            yield from reversed(found)
        else:
            yield from stretch(start, middle, values)
            del values
            yield from stretch(middle, stop, later)

    return stretch(0, horizon, None)
