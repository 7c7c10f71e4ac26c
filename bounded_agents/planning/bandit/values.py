"""Action values for many tallies on one bandit, by the cheaper of two routes.

Either each tally makes its own plan, all side by side, or one sweep over every belief of the
bandit serves them all. The first suits short plans and the second long ones.
"""

import math
from collections.abc import Callable

import numpy as np

from ... import limits
from ..._arrays import Floats, Ints, distinct
from ..._progress import progress
from ...worlds.arms import Arms
from ..backup import plan, sweep
from ..settings import PlanSettings
from .lattice import Lattice, beliefs_within, cost

#: Roots are planned for in batches of about this many beliefs, to stay in the processor's cache.
BATCH = 1_000_000
#: A plan of fewer beliefs than this costs less than finding the tallies that could share it.
WORTH_SHARING = 12
#: A plan of fewer layers than this gains nothing from folding identical arms.
WORTH_FOLDING = 3
#: Nor one of fewer than this from being held as sums over paths.
WORTH_WEIGHING = 10
#: That form has more rounding error, which a softmax amplifies in a plan of more layers than this.
STEADY_SOFTMAX = 120


def layers(settings: PlanSettings, left: int) -> int:
    """How many layers a plan has with `left` trials to go. Past C_m, one stands for the rest."""
    return min(settings.steps, settings.updates + 1, left)


def _price(arms: Arms, depth: int, roots: float, delays: int) -> float:
    """The cost of a plan of `depth` layers, or infinity if it is past a limit."""
    widest = beliefs_within(arms, depth) - beliefs_within(arms, depth - 1)
    if widest * delays > limits.LAYER or cost(arms, depth, delays) > limits.WORK:
        return math.inf
    return cost(arms, depth, roots * delays)


def _own_price(settings: PlanSettings, arms: Arms, depth: int, roots: float) -> float:
    return _price(arms, depth, roots, depth if settings.foresees_change else 1)


def _refuse(settings: PlanSettings, arms: Arms, depth: int, often: str = "") -> Exception:
    digits = math.log10(beliefs_within(arms, depth))
    return settings.refusal(f"it would weigh about 10^{digits:.0f} beliefs{often}", True)


def _weighted_layers(settings: PlanSettings, arms: Arms, depth: int) -> int:
    """How many layers of a plan can be held as sums over paths: all but the last, or none."""
    if depth < WORTH_WEIGHING or settings.gamma != 1:
        return 0
    lowest, highest = arms.prize_of.min(), arms.prize_of.max()
    # The paths must be few enough for those that underflow not to matter, however small the prizes.
    digits = depth * math.log10(max(map(len, arms.prizes))) - math.log10(
        min(1, max(highest, -lowest)) or 1
    )
    steady = settings.alpha == math.inf or depth <= STEADY_SOFTMAX
    # Gains and losses would cancel in the sums, and leave ties that are not exact.
    return (depth - 1) * bool(digits < 250 and steady and not lowest < 0 < highest)


def own_plans(settings: PlanSettings, arms: Arms, tally: Ints, left: int | Ints) -> Floats:
    """Q (arms, columns), with a plan for each column of `tally` and its trials `left`."""
    steps = np.minimum(left, settings.steps)
    depths = np.minimum(steps, settings.updates + 1)
    q = np.empty((len(arms), tally.shape[1]))
    if np.ndim(left) and depths.min() < depths.max():
        for depth in np.unique(depths)[::-1]:
            alike = np.flatnonzero(depths == depth)
            q[:, alike] = own_plans(settings.for_roots(alike), arms, tally[:, alike], steps[alike])
        return q
    depth = int(depths.max())
    if _own_price(settings, arms, depth, 1) == math.inf:
        raise _refuse(settings, arms, depth)
    weighted, noisy = _weighted_layers(settings, arms, depth), settings.alpha < math.inf
    room = min(BATCH, limits.SIDE_BY_SIDE // max(1, arms.hypotheses))
    starts = range(0, tally.shape[1], size := max(1, room // beliefs_within(arms, depth)))
    for start in progress(starts, "planning", len(starts)):
        batch = slice(start, start + size)
        stakes = settings.for_roots(batch).stakes
        ahead = Lattice(arms, tally[:, batch], depth >= WORTH_FOLDING, stakes, weighted, noisy)
        [(q[:, batch], _)] = plan(settings, ahead, steps[batch] if steps.ndim else steps)[
            0
        ].values()
    return q


def _sweep_is_cheaper(settings: PlanSettings, arms: Arms, episodes: float) -> bool:
    """Whether one sweep beats own plans, for up to `episodes` different tallies a trial."""
    trials, own = int(settings.horizon), 0.0
    if settings.updates == 0:
        return False
    whole = _price(arms, trials, 1, settings.delays(trials) + settings.bounded)
    if whole == math.inf:
        return False
    for t in range(trials):
        roots = min(episodes, beliefs_within(arms, t + 1) - beliefs_within(arms, t))
        price = _own_price(settings, arms, layers(settings, trials - t), roots)
        own += price
        # Once there are as many tallies as episodes, no later trial costs more than this one.
        if own >= whole or (roots == episodes and own + price * (trials - t) < whole):
            break
    return own >= whole


def check_all_plans(settings: PlanSettings, arms: Arms, roots: float, left: int) -> None:
    """Refuse to plan afresh for so many tallies at each trial that is left."""
    depth = layers(settings, left)
    # The last plans are shorter. Their sizes are a power of their depth, and sum as its integral.
    plans = left - depth + 1 + (depth - 1) / (len(arms.prize_of) + 1)
    if limits.ALL_PLANS < _price(arms, depth, roots, 1) * plans < math.inf:
        raise _refuse(settings, arms, depth, f" in each of {int(roots) * left:,} decisions")


def planner(
    settings: PlanSettings, arms: Arms, episodes: float
) -> Callable[[Ints, int | Ints], Floats]:
    """A function from tallies and their trials to Q, or to values that give the same choices.

    No call may go back to an earlier trial.
    """
    trials = int(settings.horizon)

    def replan(tally: Ints, trial: int | Ints) -> Floats:
        left = trials - trial
        if not isinstance(left, int):
            return own_plans(settings, arms, tally, left)
        if beliefs_within(arms, layers(settings, left)) < WORTH_SHARING:
            return own_plans(settings, arms, tally, left)
        first, kind = distinct(tally)
        check_all_plans(settings, arms, len(first), left)
        return own_plans(settings, arms, tally[:, first], left)[:, kind]

    if not _sweep_is_cheaper(settings, arms, episodes):
        return replan
    blank = np.zeros((len(arms.prize_of), 1), np.int64)
    ahead = Lattice(arms, blank, best_only=settings.alpha == math.inf)
    swept = enumerate(sweep(settings, ahead))

    def look_up(tally: Ints, trial: int | Ints) -> Floats:
        if isinstance(trial, int):
            return ahead.look_up(trial, next(layer for t, layer in swept if t == trial), tally)
        q = np.empty((len(arms), len(trial)))
        for t in progress(np.unique(trial).tolist(), "reading the plan"):
            q[:, trial == t] = look_up(tally[:, trial == t], t)
        return q

    return look_up
