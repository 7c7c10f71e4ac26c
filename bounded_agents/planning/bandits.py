"""Action values for many situations on one bandit, by the cheaper of two routes.

Either each situation makes its own plan, all side by side, or one sweep over every belief of
the bandit serves them all. The first suits short plans and the second long ones.
"""

import math
from collections.abc import Callable

import numpy as np

from .._checks import Floats, Ints
from ..worlds import Bandit
from . import limits
from .arrays import distinct
from .backup import Outlook, Utilities, plan, schedule
from .lattice import Lattice, beliefs_within, cost, rank

#: Roots are planned for in batches of about this many beliefs, to stay in the processor's cache.
BATCH = 1_000_000


def layers(outlook: Outlook, left: int) -> int:
    """How many layers a plan has with `left` trials to go. Past C_m, one stands for the rest."""
    return min(outlook.reach, outlook.learn + 1, left)


def _price(bandit: Bandit, depth: int, roots: int, delays: int) -> float:
    """The cost of a plan of `depth` layers, or infinity if it is past a limit."""
    beliefs = beliefs_within(bandit, depth)
    widest = beliefs - beliefs_within(bandit, depth - 1)
    if widest * delays > limits.LAYER or cost(bandit, depth, delays) > limits.WORK:
        return math.inf
    return cost(bandit, depth, roots * delays)


def _refuse(outlook: Outlook, bandit: Bandit, depth: int, often: str = "") -> Exception:
    digits = math.log10(beliefs_within(bandit, depth))
    return limits.refusal(outlook, f"it would weigh about 10^{digits:.0f} beliefs{often}")


def own_plans(outlook: Outlook, bandit: Bandit, tally: Ints, left: int | Ints) -> Floats:
    """Q (arms, situations), with a plan for each column of `tally` and its trials `left`."""
    steps = np.broadcast_to(np.minimum(left, outlook.reach), tally.shape[1])
    depths = np.minimum(steps, outlook.learn + 1)
    q = np.empty((len(bandit.arms), tally.shape[1]))
    for depth in range(int(depths.max()), int(depths.min()) - 1, -1):
        if _price(bandit, depth, 1, depth if outlook.sophisticated else 1) == math.inf:
            raise _refuse(outlook, bandit, depth)
        columns = np.flatnonzero(depths == depth)
        size = max(1, BATCH // beliefs_within(bandit, depth))
        for start in range(0, len(columns), size):
            batch: slice | Ints = columns[start : start + size]
            if len(columns) == len(steps):
                batch = slice(start, start + size)
            ahead = Lattice(bandit, tally[:, batch], fold=depth > 2)
            [(q[:, batch], _)] = plan(outlook, ahead, steps[batch])[0].values()
    return q


def _sweep_is_cheaper(outlook: Outlook, bandit: Bandit, situations: int) -> bool:
    """Whether one sweep beats own plans, for up to `situations` different tallies a trial."""
    trials, own = bandit.trials, 0.0
    if outlook.depth == 0:
        return False
    sweep = _price(bandit, trials, 1, outlook.delays(trials) + outlook.bounded)
    if sweep == math.inf:
        return False
    for t in range(trials):
        roots = min(situations, beliefs_within(bandit, t + 1) - beliefs_within(bandit, t))
        depth = layers(outlook, trials - t)
        own += _price(bandit, depth, roots, depth if outlook.sophisticated else 1)
        if own >= sweep:
            return True
    return False


def _look_up(ahead: Lattice, trial: int, layer: Utilities, tally: Ints) -> Floats:
    """Read Q for each column of `tally` from a layer of the sweep."""
    sizes, starts, _ = ahead.layout(trial)
    block = rank(ahead.bandit.by_arm(tally))
    cell = np.zeros_like(block)
    for size, prizes, rows in zip(sizes, ahead.prizes, ahead.bandit.rows, strict=True):
        if len(prizes) > 1:
            cell = cell * size[block] + rank(tally[rows])
    return np.concatenate([q for q, _ in layer.values()], axis=1)[:, starts[block] + cell]


def _root(bandit: Bandit) -> Lattice:
    return Lattice(bandit, bandit.replay(())[1])


def as_played(outlook: Outlook, bandit: Bandit, episodes: int) -> Callable[[int, Ints], Floats]:
    """A function from (trial, tally) to Q, to be called for trials 0, 1, 2, ... in turn."""
    if _sweep_is_cheaper(outlook, bandit, episodes):
        ahead = _root(bandit)
        sweep = schedule(outlook, ahead, bandit.trials)
        return lambda trial, tally: _look_up(ahead, trial, next(sweep), tally)

    def replan(trial: int, tally: Ints) -> Floats:
        left = bandit.trials - trial
        depth = layers(outlook, left)
        if beliefs_within(bandit, depth) < 12:
            return own_plans(outlook, bandit, tally, left)
        first, kind = distinct(tally)
        if limits.ALL_PLANS < _price(bandit, depth, len(first), 1) * (left - depth + 1) < math.inf:
            raise _refuse(outlook, bandit, depth, f" in each of {len(first) * left:,} decisions")
        return own_plans(outlook, bandit, tally[:, first], left)[:, kind]

    return replan


def in_hindsight(outlook: Outlook, bandit: Bandit, tally: Ints) -> Floats:
    """Q for tallies from any trials of the bandit, in any order."""
    trial = tally.sum(axis=0)
    if outlook.depth <= 3 or not _sweep_is_cheaper(outlook, bandit, int(np.bincount(trial).max())):
        return own_plans(outlook, bandit, tally, bandit.trials - trial)
    ahead, q = _root(bandit), np.empty((len(bandit.arms), len(trial)))
    for t, layer in zip(
        range(trial.max() + 1), schedule(outlook, ahead, bandit.trials), strict=False
    ):
        if (now := trial == t).any():
            q[:, now] = _look_up(ahead, t, layer, tally[:, now])
    return q
