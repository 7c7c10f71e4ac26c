"""The one place that tells a `Bandit` from a `World`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from .._arrays import Floats
from ..worlds import Bandit, History, World
from ..worlds.history import Steps, checked_steps
from .bandit.episodes import BanditEpisodes
from .bandit.situations import BanditSituations
from .interface import Episodes, Situations
from .pomdp.episodes import PomdpEpisodes
from .pomdp.situations import PomdpSituations


def _engine(world: object) -> tuple[type[Situations], type[Episodes]]:
    if isinstance(world, Bandit):
        return BanditSituations, BanditEpisodes
    if isinstance(world, World):
        return PomdpSituations, PomdpEpisodes
    raise TypeError(f"Expected a World or a Bandit, not {world!r}.")


def begin(world: World | Bandit, truth: Any) -> tuple[Episodes, Floats]:
    """Each way in which an episode can begin, and its chance."""
    return _engine(world)[1].begin(world, truth)


def openings(
    world: World | Bandit, history: History, start: Any = None, *, deciding: bool = False
) -> tuple[Iterator[Situations], Steps]:
    """Each situation in which a history may have begun, and its steps, checked.

    If the agent is `deciding` after them, they must leave it a step to take. One opening then
    stands for all, since the agent has seen a later state.
    """
    situations = _engine(world)[0]
    steps = checked_steps(history, world.horizon)
    if deciding and len(steps) == world.horizon:
        raise ValueError(
            f"The history is too long: its {len(steps)} steps leave no choice to make "
            f"in a horizon of {world.horizon}."
        )
    ways = situations.openings(world, steps, start)
    return islice(ways, 1 if deciding and steps else None), steps


def on_a_bandit(now: Situations, who: str) -> BanditSituations:
    """`now`, for someone who knows only bandits."""
    if not isinstance(now, BanditSituations):
        raise TypeError(f"{who} needs a Bandit, not {now.world!r}.")
    return now


def in_a_world(world: World | Bandit, who: str) -> World:
    """`world`, for someone who needs its states."""
    if _engine(world)[0] is not PomdpSituations:
        raise TypeError(f"{who} needs a World; for a bandit, pass bandit.as_world().")
    return world  # type: ignore[return-value]
