"""What an agent did and saw."""

import math
from collections.abc import Iterable, Mapping, Set, Sized
from typing import Any, TypeVar

from .._checks import ordered

#: (action, observation) pairs.
History = Iterable[tuple[Any, Any]]
Steps = list[tuple[Any, Any]]
Answer = TypeVar("Answer", float, dict[Any, float])


def checked_steps(history: History, horizon: float) -> Steps:
    """`history` as a list of pairs that fits in the horizon."""
    steps = ordered("history", history, "of (action, observation) pairs, such as runs.history()")
    if len(steps) > horizon:
        raise ValueError(f"The history is too long: {len(steps)} steps in a horizon of {horizon}.")
    for t, step in enumerate(steps):
        paired = type(step) is tuple or (
            isinstance(step, Sized) and not isinstance(step, str | Mapping | Set)
        )
        if not paired or len(step) != 2:
            raise TypeError(f"history[{t}] must be an (action, observation) pair, not {step!r}.")
    return steps


def whatever_the_start(answers: Iterable[Answer]) -> Answer:
    """The answer for each state that an MDP may have started in, if they all agree."""
    answers = iter(answers)
    first = next(answers)
    for other in answers:
        a, b = (x if isinstance(x, dict) else {None: x} for x in (first, other))
        if a.keys() != b.keys() or not all(math.isclose(a[k], b[k], rel_tol=1e-12) for k in a):
            raise ValueError(
                "This MDP has a random start, which the agent sees, and the answer depends on it. "
                "Pass start=, with the state that the episode began in."
            )
    return first
