"""What an agent believes after a history, in a form to print and plot."""

from typing import Any

from ._progress import one_job
from .planning.engines import openings
from .worlds import Bandit, History, World


@one_job
def beliefs(world: World | Bandit, history: History) -> list[Any]:
    """The `belief` at the start and after each step, for as long as the episode goes on."""
    ways, steps = openings(world, history)
    passed = next(ways).replay(steps, at_once=True)
    return [now.posterior(column) for now, _ in passed for column in range(len(now))]


@one_job
def belief(world: World | Bandit, history: History = ()) -> Any:
    """The posterior after `history`. Every agent really holds this one, whatever its bounds.

    In a `World` it is a `Belief` over states. On a bandit it is a tuple with each arm's
    `Beta` or `Discrete`, or, under a joint prior, a `Belief` over the hypotheses' numbers.

    >>> from bounded_agents.worlds import tiger
    >>> belief(tiger(), [("listen", "left")])
    Belief({'left': 0.85, 'right': 0.15})
    """
    ways, steps = openings(world, history)
    return next(ways).after_history(steps).posterior(0)
