"""What an agent believes after a history, in a form to print and plot."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from ._checks import Ints
from .agents import checked_world
from .planning import worlds
from .planning.graph import ENDED
from .priors import Beta, Discrete, posterior
from .worlds import Bandit, History, JointArms, World


class Belief(dict[Any, float]):
    """A dict from state (or hypothesis) to chance."""

    def __repr__(self) -> str:
        likeliest = sorted(self, key=lambda state: -round(self[state], 12))[:8]
        shown = [f"{state!r}: {p:.4g}" for state, p in self.items() if state in likeliest]
        rest = [f"... {len(self) - len(shown)} more"] * (len(self) > len(shown))
        return f"Belief({{{', '.join(shown + rest)}}})"

    def marginal(self, feature: Callable[[Any], Hashable]) -> "Belief":
        """The belief about one feature of the state."""
        result = Belief()
        for state, chance in self.items():
            result[feature(state)] = result.get(feature(state), 0.0) + chance
        return result


def beliefs(world: World | Bandit, history: History) -> list[Any]:
    """The `belief` at the start and after each step, for as long as the episode goes on."""
    if isinstance(world := checked_world(world), Bandit):
        return [_of_tally(world, tally) for tally in world.replay(history)[1].T]
    start = worlds.start(world)
    places = [start, *(place for _, place in worlds.replay(start, history))]
    return [_of_place(place) for place in places if place.nodes[0] != ENDED]


def belief(world: World | Bandit, history: History = ()) -> Any:
    """The posterior after `history`. Every agent really holds this one, whatever its bounds.

    In a `World` it is a `Belief` over states. On a bandit it is a tuple with each arm's
    `Beta` or `Discrete`, or, under a joint prior, a `Belief` over the hypotheses' numbers.

    >>> from bounded_agents.worlds import tiger
    >>> belief(tiger(), [("listen", "left")])
    Belief({'left': 0.85, 'right': 0.15})
    """
    if isinstance(world := checked_world(world), Bandit):
        return _of_tally(world, world.replay(history)[1][:, -1])
    return _of_place(worlds.reached(world, history))


def _of_place(place: worlds.Place) -> Belief:
    _, states, logs = place.distinct()[0]
    return Belief(zip([place.table.states[i] for i in states], np.exp(logs).tolist(), strict=True))


def _of_tally(bandit: Bandit, tally: Ints) -> Belief | tuple[Beta | Discrete, ...]:
    if isinstance(bandit.arms, JointArms):
        return Belief(enumerate(posterior(bandit.arms.log_weights(tally[:, None]))[:, 0].tolist()))
    return tuple(
        arm.prior.after(tally[2 * i + 1], tally[2 * i]) for i, arm in enumerate(bandit.arms)
    )
