"""How long an episode with no horizon is followed."""

import math

from .. import limits
from ..worlds import Bandit, World


def steps_to_follow(world: World | Bandit, mend: str) -> int:
    """The horizon or, with none, the limit. A world that cannot end is refused at once."""
    if world.horizon < math.inf:
        return int(world.horizon)
    if not callable(getattr(world, "actions", None)):
        raise unending("some action is always open", mend)
    return limits.UNENDING


def unending(cause: str, mend: str) -> limits.TooLarge:
    """The error for episodes that do not end."""
    return limits.TooLarge(
        f"At horizon=inf episodes must end by themselves, but {cause}. {mend} the world a "
        "horizon: dataclasses.replace(world, horizon=100)."
    )
