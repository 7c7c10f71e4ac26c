"""A model's log likelihood and its slopes, for every person's games side by side.

Each game is replayed once at its person's parameters, and once more with each parameter nudged.
Memories must be carried trial by trial; the chances are then worked out for many trials at once.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from .._arrays import Bools, Floats, Ints
from ..agents.chooser import Chooser, Memory, stacked
from ..planning.bandit.situations import BanditSituations
from ..worlds import Bandit
from ..worlds.arms import Arms
from .choices import Pulls
from .model import Model

NUDGE = 1e-6
#: Choices that are worked out at once. More would leave the processor's cache.
BLOCK = 24_000
#: About how often a fit scores each choice, for judging whether its plans are too large.
PASSES = 30
#: Stands for log 0, so that differences can be taken.
NEVER = -1e100


class Scores(NamedTuple):
    """For each game: its log likelihood, that number's gradient, and the Fisher information."""

    log_likelihood: Floats
    gradient: Floats
    information: Floats


def chooser(model: Model, values: Mapping[str, Floats], bandit: Bandit, games: float) -> Chooser:
    """The model at work, with parameters that differ from column to column."""
    policy = model.side_by_side(values)
    made = policy.chooser(BanditSituations.blank(bandit).fractional(), games, None)
    if not made.stackable:
        raise TypeError(
            f"{model.name} makes a policy that cannot play many games side by side. Write it as a "
            "Learner, or build it from Agent, Forgetful and Habitual."
        )
    return made


def _blocks(lengths: Ints, copies: int) -> Iterator[tuple[Ints, int]]:
    """Runs of trials, with the count of games that last into each. The longest are first."""
    trial = 0
    while alive := int((lengths > trial).sum()):
        stop = min(trial + max(1, BLOCK // (alive * copies)), lengths[alive // 4])
        yield np.arange(trial, stop), alive
        trial = stop


def _log_chances(
    model: Model, arms: Arms, pulls: Pulls, z: Floats
) -> Iterator[tuple[Ints, Ints, Bools, Floats]]:
    """Block by block: its games, its pulls and whether each counts (trials, games), and log
    chances (arms, trials, copies, games). `z` is (copies, people, parameters).
    """
    (starts, lengths), copies = pulls.games(), len(z)
    order = np.argsort(-lengths, kind="stable")
    starts, lengths, bandit = starts[order], lengths[order], Bandit(arms, int(pulls.left.max()))
    values = model.values(z[:, pulls.who[starts]], arms)
    tally, last = pulls.tally(arms).astype(float), np.roll(pulls.outcome, 1)
    last[starts] = -1
    memory: Memory = ()
    for trials, alive in _blocks(lengths, copies):
        # A game that ends within the block repeats its last pull, which is not counted.
        at = starts[:alive] + np.minimum(trials[:, None], lengths[:alive] - 1)
        each, width = at.repeat(copies, axis=0).ravel(), alive * copies
        now = BanditSituations(
            bandit, tally.take(each, axis=1), last[each], bandit.trials - pulls.left[each]
        )
        own = {name: value[:, :alive].ravel() for name, value in values.items()}
        stepping, memories = chooser(model, own, bandit, 0), []
        memory = tuple(
            m.reshape(len(m), copies, m.shape[1] // copies)[..., :alive].reshape(len(m), width)
            for m in memory
        )
        for start in range(0, len(each), width):
            memories.append(memory := stepping.remember(now.span(start, start + width), memory))
        tiled = {name: np.tile(value, len(trials)) for name, value in own.items()}
        work = PASSES * copies * len(last) / bandit.trials
        logs = chooser(model, tiled, bandit, work).log_chances(now, stacked(memories))
        counted = (trials[:, None] < lengths[:alive]) & pulls.free[at]
        yield order[:alive], at, counted, logs.reshape(len(arms), len(trials), copies, alive)


def score(model: Model, arms: Arms, pulls: Pulls, z: Floats, slopes: bool) -> Scores:
    """Score each game at its person's row of `z`. Without `slopes`, those are left empty."""
    size = z.shape[1] * slopes
    nudged = z + NUDGE * np.eye(size + 1, z.shape[1], -1)[:, None]
    count = len(pulls.games()[0])
    total = Scores(np.zeros(count), np.zeros((count, size)), np.zeros((count, size, size)))
    for games, at, counted, logs in _log_chances(model, arms, pulls, nudged):
        chosen = (arms.arm_of[pulls.outcome[at]] == np.arange(len(arms))[:, None, None]) & counted
        total.log_likelihood[games] += np.where(chosen, logs[:, :, 0], 0).sum(axis=(0, 1))
        if slopes:
            np.maximum(logs, NEVER, out=logs)
            change = (logs[:, :, 1:] - logs[:, :, :1]).reshape(-1, size, len(games))
            weight = np.exp(logs[:, :, 0]) * counted
            total.gradient[games] += np.einsum("tkg,tg->gk", change, chosen.reshape(-1, len(games)))
            change *= np.sqrt(weight).reshape(-1, 1, len(games))
            change = np.ascontiguousarray(change.T)
            total.information[games] += change @ change.mT
    return Scores(total.log_likelihood, total.gradient / NUDGE, total.information / NUDGE**2)
