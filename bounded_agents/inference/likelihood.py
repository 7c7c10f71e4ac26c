"""How likely one agent is to make each participant's choices::

    log L = Σ log softmax(alpha · Q(tally, ·, 0))[arm]

The chance of the rewards is the same for every agent, so it is left out.
"""

import math
from typing import NamedTuple

import numpy as np

from .._checks import Floats, Ints, TooLarge
from ..agents import Agent
from ..planning import bandits, choice, lattice
from ..planning.arrays import distinct
from ..worlds import Bandit
from .choices import Choices

#: A plan of up to this many layers is so cheap that no sweep is worth looking for.
SHORT = 4


class Situations(NamedTuple):
    """Choices, with those that need the same plan merged."""

    #: A column, or an entry, for each different situation.
    tally: Ints
    left: Ints
    #: For each choice: its situation, its arm and its participant.
    kind: Ints
    arm: Ints
    who: Ints


def merge(choices: Choices, reward_bound: float) -> Situations:
    """The situations that differ to an agent that counts up to `reward_bound` rewards."""
    counted = np.minimum(choices.left, reward_bound).astype(np.int64)
    first, kind = distinct(np.vstack([choices.tally, counted]))
    return Situations(choices.tally[:, first], choices.left[first], kind, choices.arm, choices.who)


def simplest_twin(agent: Agent, trials: int) -> Agent:
    """The cheapest agent that chooses just as this one does, on any bandit of up to `trials`."""
    reach = min(agent.reward_bound, trials)
    # With no learning, every arm has the same future. At alpha = inf that future still counts,
    # since it sets the scale of the rounding error within which two arms tie.
    if agent.alpha == 0 or (agent.update_bound == 0 and agent.alpha < math.inf):
        reach = 1
    # What the last counted pull teaches is never used.
    learn = agent.update_bound if agent.update_bound < reach - 1 else math.inf
    return Agent(agent.alpha, reach if reach < trials else math.inf, learn)


def layers(agent: Agent, trials: int) -> int:
    """How many layers the agent's longest plan has."""
    return bandits.layers(agent.outlook(trials), trials)


def _values(agent: Agent, bandit: Bandit, tally: Ints, left: Ints) -> Floats:
    if layers(agent, bandit.trials) <= SHORT:
        return bandits.own_plans(agent.outlook(bandit.trials), bandit, tally, left)
    q, horizons = np.empty((len(bandit.arms), len(left))), tally.sum(axis=0) + left
    for horizon in np.unique(horizons)[::-1].tolist():
        same, game = horizons == horizon, Bandit(bandit.arms, horizon)
        q[:, same] = bandits.in_hindsight(agent.outlook(horizon), game, tally[:, same])
    return q


def log_likelihoods(agent: Agent, bandit: Bandit, situations: Situations) -> Floats:
    """The log chance of each participant's choices. `bandit` is as long as the longest game."""
    tally, left, kind, arm, who = situations
    try:
        q = _values(agent, bandit, tally, left)
    except TooLarge as refusal:
        cause = f"The grid holds an agent that cannot plan a game of {bandit.trials:,} trials."
        raise TooLarge(f"{cause} {refusal}") from None
    logs = choice.log_chances(q, agent.alpha, None, lattice.noise(bandit))
    return np.asarray(np.bincount(who, logs[arm, kind]), float)
