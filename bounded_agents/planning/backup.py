"""The one equation behind every agent, worked backwards a layer of beliefs at a time::

    Q(b, a, d) = discount(d) · E[utility] + E[Q(b', a', d + 1)]

The second term is dropped once ``d + 1 >= C_g``, and b' ignores what is seen once
``d >= C_m``. A naive agent imagines a' as the softmax of Q(b', ·, d + 1), a sophisticated one
as the softmax of Q(b', ·, 0).
"""

import math
from bisect import bisect
from collections.abc import Hashable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._arrays import Floats, Ints
from .._progress import progress
from . import softmax
from .interface import ActionValues
from .settings import PlanSettings

#: A layer's values, block by block. Each is an array (delays, beliefs).
Values = dict[Hashable, Floats]
#: A layer's Q, block by block.
Layer = dict[Hashable, ActionValues]

#: The most action values that are stored at once while episodes run.
STORED = 12_000_000


class Expectation(NamedTuple):
    """A block's key, its Q as (actions, delays, beliefs), and its closed actions."""

    key: Hashable
    q: Floats
    closed: Floats | None = None
    #: Where Q is stored on a scale that differs from belief to belief: what 1 comes to in each.
    unit: Floats | None = None


class Lookahead(Protocol):
    """What an engine supplies: the beliefs that lie 0, 1, 2, ... steps from some roots."""

    #: Whether a belief stays as it is when the observation is ignored.
    still: bool

    def width(self, depth: int) -> int:
        """The number of floats that a layer's Q takes to keep."""

    def expectations(
        self, depth: int, weight: float | Floats, later: Values | None
    ) -> Iterator[Expectation]:
        """E[weight · utility + later], for each block of a layer."""

    def settle(self, depth: int, q: Floats, closed: Floats | None) -> Floats:
        """A block's Q at one delay, made equal where only rewards that cancel set it apart.

        This serves a noiseless chooser, which needs no more than to tell the best from the rest.
        """


def back_up(
    settings: PlanSettings,
    ahead: Lookahead,
    depth: int,
    weight: float | Floats,
    later: Values | None,
    keep: bool,
) -> tuple[Values, Layer]:
    """A layer's values from the next layer's and, if `keep`, its Q at the first delay.

    `weight` is the discount at each delay that the layer carries.
    """
    alpha, gamma = settings.alpha, settings.gamma
    values: Values = {}
    kept: Layer = {}
    for key, q, closed, unit in ahead.expectations(depth, weight, later):
        felt = q[:, 0]
        if alpha == math.inf and (keep or settings.foresees_change):
            felt = ahead.settle(depth, felt, closed)
        if keep:
            kept[key] = ActionValues(felt.copy() if q.shape[1] > 1 else felt, closed)
        if settings.foresees_change:
            v = (softmax.chances(felt, alpha, closed)[:, None] * q).sum(axis=0)
        else:
            v = softmax.value(q, alpha, None if closed is None else closed[:, None], unit)
        values[key] = v if gamma is None or gamma == 1 else gamma * v
    return values, kept


def _for_one_plan(
    settings: PlanSettings, ahead: Lookahead, depth: int, later: Values | None, keep: bool
) -> tuple[Values, Layer]:
    """Back up a layer of the plan that is made at the roots, where the delay is the depth."""
    weight = 1.0 if settings.weights is None else settings.weights[depth : depth + 1, None]
    return back_up(settings, ahead, depth, weight, later, keep)


def _for_every_plan(
    settings: PlanSettings, ahead: Lookahead, depth: int, later: Values | None, keep: bool
) -> tuple[Values, Layer]:
    """Back up a layer that carries every delay, and so serves each plan made on the way to it."""
    delays, updates = settings.delays(depth), settings.updates
    weight = np.ones(delays) if settings.weights is None else settings.weights[:delays]
    values, kept = back_up(settings, ahead, depth, weight[:, None], later, keep)
    # The self one step earlier sees delay d + 1 here, and nobody before it sees delay 0.
    values = {key: v[1:] for key, v in values.items()}
    if depth >= updates:
        stop = int(min(settings.steps, updates + settings.horizon - depth))
        for key, rest in _value_without_learning(settings, ahead, depth, updates, stop).items():
            values[key] = np.concatenate([values[key], rest])
    return values, kept


def _value_without_learning(
    settings: PlanSettings, ahead: Lookahead, depth: int, start: int, stop: int | Ints
) -> Values:
    """The value of delays `start` to `stop` in beliefs that stand still: a sum, not a search.

    `stop` may differ from root to root.
    """
    stops = np.atleast_1d(stop)
    # Pairs of a discount at which the imagined self chooses, and the total weight of that choice.
    terms: list[tuple[float, Any]] = [(1.0, stops - start)]
    if settings.weights is not None:
        weights = settings.weights[start : stops.max()]
        if settings.alpha == math.inf or not len(weights):
            terms = [(1.0, np.append(0, weights.cumsum())[stops - start])]
        else:
            terms = [(w, w * (d < stops)) for d, w in enumerate(weights.tolist(), start)]
    values: Values = {}
    for key, means, *_ in ahead.expectations(depth, 1.0, None):
        total: Any = 0
        for weight, share in terms:
            total += softmax.value(means, settings.alpha * weight).reshape(-1, len(stops)) * share
        values[key] = total.reshape(1, -1)
    return values


def plan(
    settings: PlanSettings,
    ahead: Lookahead,
    steps: int | Ints,
    later: Values | None = None,
    keep_all: bool = False,
) -> list[Layer]:
    """Q at the roots of a plan of `steps` rewards and, if `keep_all`, in each later layer.

    `later` is what comes after those steps, if anything does. Where beliefs stand still, `steps`
    may differ from root to root, as long as all pass C_m.
    """
    layers = int(np.max(steps))
    if ahead.still and settings.updates < layers:
        layers = max(settings.updates, 1)
        later = _value_without_learning(settings, ahead, settings.updates, layers, steps)
        if settings.updates == 0:
            _, root = _for_one_plan(settings, ahead, 0, None, keep=True)
            return [
                {key: ActionValues(q + later[key], closed) for key, (q, closed) in root.items()}
            ]
    found, step = [], _for_every_plan if settings.foresees_change else _for_one_plan
    for depth in progress(reversed(range(layers)), "planning", layers):
        later, kept = step(settings, ahead, depth, later, keep := keep_all or depth == 0)
        if keep:
            found.append(kept)
    return found[::-1]


def sweep(settings: PlanSettings, ahead: Lookahead) -> Iterator[Layer]:
    """Q at delay 0 for every belief that the agent may really hold, from first step to last.

    Values flow backwards and episodes forwards. When the layers would not all fit in memory,
    only one in the middle is saved, and each part is worked out from its own end.
    """
    return _stretch(settings, ahead, 0, int(settings.horizon), None)


def _stretch(
    settings: PlanSettings, ahead: Lookahead, start: int, stop: int, later: Values | None
) -> Iterator[Layer]:
    step = _for_one_plan if settings.consistent else _for_every_plan
    sizes = list(accumulate(map(ahead.width, range(start, stop))))
    fits = stop - start == 1 or sizes[-1] <= STORED
    # What lies past the middle is worked out twice, so the first part is as large as can be.
    middle = start if fits else start + max(1, bisect(sizes, max(STORED, sizes[-1] / 2)))
    values, found = later, []
    for depth in progress(reversed(range(middle, stop)), "planning", stop - middle):
        values, kept = step(settings, ahead, depth, values, fits)
        found.append(kept)
    if fits:
        yield from reversed(found)
    else:
        yield from _stretch(settings, ahead, start, middle, values)
        del values
        yield from _stretch(settings, ahead, middle, stop, later)
