"""Action values for many beliefs in one `World`, each from a plan of its own."""

import math

import numpy as np

from ... import limits
from ..._arrays import Floats, Ints
from ..._progress import progress
from ...discounting import exponential
from ...worlds.table import OVER, Table
from ..backup import Values, back_up, plan
from ..interface import ActionValues
from ..settings import PlanSettings
from .bayes import BeliefArray
from .lookahead import GraphLookahead
from .repeats import ending

#: With no horizon, the rewards that are left out add up to no more than this share of the largest.
NEGLIGIBLE = 1e-14


def own_plans(settings: PlanSettings, table: Table, roots: BeliefArray) -> ActionValues:
    """Q for each root. The limits are on one plan, so many small plans go a few at a time."""

    def solve(batch: slice) -> Floats:
        ahead = GraphLookahead(settings, table, roots.take(np.arange(batch.start, batch.stop)))
        if settings.gamma == 1 and ahead.settled < ahead.steps - 1 and ahead.width(ahead.settled):
            later: Values = {None: ending(settings, ahead, ahead.settled)}
            return plan(settings, ahead, ahead.settled, later)[0][None].q
        return plan(settings, ahead, settings.steps)[0][None].q

    count = len(roots.sizes)
    parts = list(progress(limits.in_batches(solve, count, count, limits.TooLarge), "planning"))
    q, done = np.zeros((table.width, count)), 0
    for part in parts:
        q[: len(part), done : done + part.shape[1]] = part
        done += part.shape[1]
    return ActionValues(q, table.closed(table.menu[roots.states[roots.starts]], len(q)))


def all_states(table: Table, roots: Ints) -> Ints:
    """The states with open actions that can follow from `roots`, in order of number."""
    levels = table.levels(roots, limits.UNENDING)
    if len(levels) > limits.UNENDING:
        raise limits.Overflow(f"it still finds new states after {limits.UNENDING:,} steps")
    return np.sort(np.concatenate(levels))


def without_end(settings: PlanSettings, table: Table, roots: Ints) -> tuple[Ints, ActionValues]:
    """With no horizon: every state that can follow from `roots`, and its Q at any step."""
    discount = settings.discount
    if type(discount) is not exponential or discount.gamma == 1:
        raise ValueError(
            "At horizon=inf the rewards add up without end, unless the agent has an exponential "
            "discount below 1, such as Agent(discount=exponential(0.99)), or a reward_bound."
        )
    try:
        states = all_states(table, roots)
    except limits.Overflow as overflow:
        raise settings.refusal(overflow.args[0], False) from None
    beliefs, steps = BeliefArray.certain(states), discount.steps_to(NEGLIGIBLE)
    if settings.consistent and settings.alpha == math.inf:
        return states, _value_iteration(settings.over(2), table, beliefs, discount.gamma, steps)
    return states, own_plans(settings.over(steps), table, beliefs)


def _value_iteration(
    settings: PlanSettings, table: Table, states: BeliefArray, gamma: float, steps: int
) -> ActionValues:
    """Repeat one backup, until MacQueen's bounds on all the later ones meet.

    If a backup changes every value by `low` to `high`, all later ones together change each by
    γ / (1 − γ) times an amount in that range. An ending is a state whose value never changes.
    """
    ahead, outcomes = GraphLookahead(settings, table, states), table.outcomes(states.states)[1]
    onward = slice(ahead.graphs[0].layers[1].start, ahead.graphs[0].layers[1].stop)
    ends = [0.0] * bool((table.menu[table.next[outcomes]] == OVER).any())
    enough = NEGLIGIBLE * np.abs(table.reward[outcomes]).max() * (1 - gamma)
    values, allowed = np.zeros((1, len(states.sizes))), limits.WORK // len(outcomes)
    for done in progress(range(steps), "planning"):
        if done > min(limits.HORIZON, allowed):
            raise limits.TooLarge(
                f"The values have not settled after {done:,} backups. Lower gamma (now {gamma})."
            )
        new = back_up(settings, ahead, 0, 1.0, {None: values[:, onward]}, keep=False)[0][None]
        change, values = new - values, new
        low, high = min([change.min(), *ends]), max([change.max(), *ends])
        if high - low <= max(enough, 2 * np.spacing(np.abs(values).max())):
            values = values + (low + high) / 2 * gamma / (1 - gamma)
            break
    return back_up(settings, ahead, 0, 1.0, {None: values[:, onward]}, keep=True)[1][None]
