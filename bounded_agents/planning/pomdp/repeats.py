"""The end of a long plan in a `World`, where every layer has the same beliefs and links.

With no discount, the values there depend on nothing but the number of steps left. So they may
settle into steady growth, and one plan's values can serve the next plan of the same walk.
"""

import numpy as np

from ..._arrays import Floats
from ..._progress import progress
from ..backup import back_up
from ..settings import PlanSettings
from .lookahead import GraphLookahead

#: Steady growth is looked for after 4 backups, and then once in this many.
PATIENCE = 8
#: Growth counts as steady if it is so to this share of each value, which is rounding error.
STEADY = 4e-15
#: A walk keeps the endings of this many plans, if each has no more than so many values.
ENDINGS, LARGEST = 64, 100_000


def ending(settings: PlanSettings, ahead: GraphLookahead, depth: int) -> Floats:
    """The values at `depth`, from which all the layers of the plan are alike."""
    count, beliefs = ahead.steps - depth, ahead.beliefs(depth)
    by_steps = [np.zeros((1, len(beliefs.sizes)))]
    if keep := settings.bounded and count * len(beliefs.sizes) <= LARGEST:
        name = ahead.at(depth)[0].blind, *beliefs.keys()
        settings.endings[name] = by_steps = settings.endings.pop(name, by_steps)
        if len(settings.endings) > ENDINGS:
            del settings.endings[next(iter(settings.endings))]
    if count < len(by_steps):
        return by_steps[count]
    for done in progress(todo := range(len(by_steps) - 1, count), "planning", len(todo)):
        due = done == 4 or done % PATIENCE == 0 < done
        if due and (growth := _steady_growth(ahead, depth, *by_steps[-3:])) is not None:
            return by_steps[-1] + (count - done) * growth
        values, _ = back_up(settings, ahead, depth, 1.0, {None: by_steps[-1]}, keep=False)
        by_steps.append(values[None])
        if not keep:
            del by_steps[:-3]
    return by_steps[-1]


def _steady_growth(
    ahead: GraphLookahead, depth: int, earlier: Floats, before: Floats, after: Floats
) -> Floats | None:
    """What one more backup adds to each value, if every later one must add the same.

    That is so if, whatever the action, the growth expected in the next belief is this one's own.
    Every Q in a belief then grows alike, and no choice ever changes.
    """
    growth, rounding = after - before, STEADY * np.abs(after)
    # A quick sign that it is too soon to ask.
    if np.abs(growth - before + earlier).max() > rounding.max():
        return None
    [(_, expected, closed, _)] = ahead.expectations(depth, 0.0, {None: growth})
    expected -= growth
    unsteady = np.abs(expected, out=expected) > rounding
    if closed is not None:
        unsteady &= closed[:, None] == 0
    return None if unsteady.any() else growth
