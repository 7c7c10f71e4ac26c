"""A `World` as a simulator. It asks only about the moves that sampled futures make."""

from bisect import bisect
from functools import lru_cache
from itertools import accumulate
from typing import Any

from ..._checks import distribution, finite
from ...worlds import World
from ..interface import Simulator

#: How many moves one search remembers.
REMEMBERED = 100_000


def simulator(world: World) -> Simulator:
    """The world, for one search."""
    open_actions = lru_cache(REMEMBERED)(world.open_actions)

    @lru_cache(REMEMBERED)
    def outcomes(state: Any, action: Any) -> tuple[list[Any], list[float]]:
        found, chances = [], []
        try:
            for after, move in distribution("transition", world.transition(state, action)).items():
                reward = finite("utility", world.utility(state, action, after))
                sights = distribution("observation", world.observe(after, action))
                found += [(after, seen, reward, open_actions(after)) for seen in sights]
                chances += [move * sight for sight in sights.values()]
        except Exception:
            world.table.fill(world.table.number([state]))  # Its error names the call.
            raise
        return found, [*accumulate(chances)][:-1]

    def step(state: Any, action: Any, uniform: float) -> Any:
        found, thresholds = outcomes(state, action)
        return found[bisect(thresholds, uniform)]

    return Simulator(open_actions, step)
