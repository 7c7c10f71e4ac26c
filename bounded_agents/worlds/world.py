"""A world: the rules, and what the agent believes about the state at the start."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any

from .._checks import MAX_HORIZON, distribution, whole

#: What the agent did and saw: (action, observation) pairs.
History = Iterable[tuple[Any, Any]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class World:
    """An MDP or POMDP, given by a few functions of hashable states and actions.

    The answers of its functions are remembered, so they must
    not depend on anything that changes. ``dataclasses.replace`` makes a variant of a world.

    :param prior: ``{state: chance}`` at the start.
    :param actions: the actions, or a function from a state to those open there.
        None open means that the episode is over.
    :param transition: ``(state, action) -> {next_state: chance}``.
    :param utility: ``(state, action, next_state) -> reward``.
    :param horizon: the number of actions, and so of rewards.
    :param observation: ``(next_state, action) -> {observation: chance}``.
        Leave it out for an MDP, where the agent sees each next state.
    """

    prior: Mapping[Any, float]
    actions: Sequence[Any] | Callable[[Any], Iterable[Any]]
    transition: Callable[[Any, Any], Mapping[Any, float]]
    utility: Callable[[Any, Any, Any], float]
    horizon: int
    observation: Callable[[Any, Any], Mapping[Any, float]] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "prior", distribution("prior", self.prior))
        object.__setattr__(self, "horizon", whole("horizon", self.horizon, 1, MAX_HORIZON))
        if not callable(self.actions):
            if isinstance(self.actions, str) or not isinstance(self.actions, Iterable):
                raise TypeError(f"actions must be a tuple or a function, not {self.actions!r}.")
            object.__setattr__(self, "actions", tuple(self.actions))
        for name in ("transition", "utility", "observation"):
            rule = getattr(self, name)
            if not callable(rule) and (name, rule) != ("observation", None):
                raise TypeError(f"{name} must be a function, not {rule!r}.")

    def __repr__(self) -> str:
        kind = "MDP" if self.observation is None else "POMDP"
        starts = f"{len(self.prior)} start state{'s' * (len(self.prior) > 1)}"
        return f"<World: {kind}, {starts}, horizon {self.horizon}>"

    def open_actions(self, state: Hashable) -> tuple[Any, ...]:
        """The actions open in `state`."""
        return tuple(self.actions(state) if callable(self.actions) else self.actions)

    def observe(self, next_state: Hashable, action: Hashable) -> Mapping[Any, float]:
        """The chance of each observation; in an MDP, that is the state itself."""
        if self.observation is None:
            return {next_state: 1.0}
        return self.observation(next_state, action)

    def start_state(self, truth: Any) -> Hashable:
        """The real start state that `truth` describes."""
        if not isinstance(truth, Hashable):
            raise TypeError(f"truth must be a start state of this world, not {truth!r}.")
        if truth not in self.prior:
            try:
                for action in self.open_actions(truth):
                    for after in self.transition(truth, action):
                        self.observe(after, action)
            except (LookupError, TypeError) as error:
                raise ValueError(
                    f"The truth {truth!r} is no state that this world's rules know. "
                    f"The prior has states such as {next(iter(self.prior))!r}."
                ) from error
        return truth


def checked_steps(history: History, horizon: int) -> list[tuple[Any, Any]]:
    """`history` as a list of pairs that fits in the horizon."""
    steps = list(history)
    if len(steps) > horizon:
        raise ValueError(f"The history is too long: {len(steps)} steps in a horizon of {horizon}.")
    for t, step in enumerate(steps):
        if isinstance(step, str) or not isinstance(step, Sized) or len(step) != 2:
            raise TypeError(f"history[{t}] must be an (action, observation) pair, not {step!r}.")
    return steps
