"""The one interface of everything that chooses."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats
from .._progress import one_job, progress
from ..planning.engines import openings
from ..planning.interface import Situations
from ..worlds import Bandit, History, World
from ..worlds.history import whatever_the_start
from .chooser import Chooser, HistoryChooser, Memory, chances_after, stacked
from .seen import Seen, SeenChooser

#: A subclass that overrides one of these has changed how it chooses.
_CHOOSING = {"action_probabilities", "expected_utilities", "action_values"}


class Policy(ABC):
    """Anything that chooses. Write `action_probabilities`, and every tool accepts it.

    >>> from bounded_agents import Policy, evaluate, worlds
    >>> class Stubborn(Policy):
    ...     def action_probabilities(self, world, history=()):
    ...         return {history[-1][0]: 1.0} if history else {0: 0.5, 1: 0.5}
    ...
    >>> round(evaluate(Stubborn(), worlds.long_shot_bandit(trials=10)), 9)
    5.9
    """

    def __init_subclass__(cls) -> None:
        # A parent's fast path and its name know nothing of a subclass's own way to choose.
        for name in ("chooser", "legend_label", "colour_key"):
            nearest = next(c for c in cls.__mro__ if vars(c).keys() & {name, *_CHOOSING})
            if name not in vars(nearest):
                setattr(cls, name, getattr(Policy, name))

    @abstractmethod
    def action_probabilities(self, world: Any, history: History = ()) -> dict[Any, float]:
        """``{action: probability}`` in `world` after `history`, a list of (action, observation).

        The answer must depend on nothing but the arguments. Actions that are left out have no
        chance. In an MDP with a random start, ``world.prior`` is sure of the state that this
        episode began in; a method with an argument `start` gets it there too.
        """

    @one_job
    def log_likelihood(self, world: World | Bandit, history: History, start: Any = None) -> float:
        """The log probability of the actions of `history` in `world`; -inf if it never would.

        `start` is the first state of an MDP, where that is random and matters.
        """
        ways, steps = openings(world, history, start)

        def from_opening(opening: Situations) -> float:
            chooser, total = self.chooser(opening, 1, None), 0.0
            memory: Memory = ()
            memories, together = list[Memory](), chooser.stackable and not chooser.timeless
            for now, slots in progress(chooser.start.replay(steps, chooser.timeless), "scoring"):
                if len(slots):
                    memory = chooser.remember(now, memory)
                    if together:
                        memories.append(memory)
                    else:
                        total += chooser.log_likelihoods(now, memory, slots).sum()
            if memories:  # Only the memories had to go step by step.
                now, slots = next(chooser.start.replay(steps, at_once=True))
                total = chooser.log_likelihoods(now, stacked(memories), slots).sum()
            return float(total)

        return whatever_the_start(map(from_opening, ways))

    @staticmethod
    def of(function: "Callable[[Seen], Floats] | Policy") -> "Policy":
        """A function of `Seen` as a policy on bandits. A policy stays as it is."""
        if isinstance(function, Policy):
            return function
        if isinstance(function, type) or not callable(function):
            raise TypeError(
                f"Expected a Policy, such as Agent(), or a function of Seen, not {function!r}."
            )
        return _Function(function)

    def chooser(
        self, start: Situations, episodes: float, rng: np.random.Generator | None
    ) -> Chooser:
        """This policy, set to work on about so many episodes. Override it to work on arrays."""
        return HistoryChooser(type(self).__name__, self.action_probabilities, start)

    def legend_label(self) -> str:
        """A short name for a figure."""
        return type(self).__name__ if type(self).__repr__ is object.__repr__ else repr(self)

    def colour_key(self) -> str:
        """Which of ``plots.COLOURS`` it is drawn in."""
        return "baseline"


@dataclass(frozen=True, repr=False)
class _Function(Policy):
    function: Callable[[Seen], Floats]

    def __repr__(self) -> str:
        return f"Policy.of({self._name})"

    @property
    def _name(self) -> str:
        return str(getattr(self.function, "__name__", self.function))

    def action_probabilities(
        self, world: Any, history: History = (), start: Any = None
    ) -> dict[Any, float]:
        return chances_after(lambda opening: self.chooser(opening, 1, None), world, history, start)

    def chooser(
        self, start: Situations, episodes: float, rng: np.random.Generator | None
    ) -> Chooser:
        return SeenChooser(self._name, self.function, start, rng)

    def legend_label(self) -> str:
        return self._name.replace("_", " ")
