"""What each engine offers, so that agents and simulations need not know which they have.

Everything works on many episodes at once, one to a column. An action is known by its slot: its
place among those that are open.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from .._arrays import Floats, Ints
from ..runs import Runs
from ..worlds.history import Steps
from .settings import PlanSettings


class ActionValues(NamedTuple):
    """Q as (slots, columns). `closed` is -inf for a slot with no action and else 0, or is None."""

    q: Floats
    closed: Floats | None = None

    def take(self, columns: Ints) -> "ActionValues":
        """Some of the columns."""
        closed = None if self.closed is None else self.closed[:, columns]
        return ActionValues(self.q[:, columns], closed)


class Simulator(NamedTuple):
    """A world for one sampled future at a time."""

    open_actions: Callable[[Any], tuple[Any, ...]]
    #: (state, action, a uniform number) -> next state, observation, reward, the actions open then.
    step: Callable[[Any, Any, float], tuple[Any, Any, float, tuple[Any, ...]]]


#: From situations to values to choose by. It must be called for steps 0, 1, 2, ... in turn.
Planner = Callable[[Any], ActionValues]


class Situations(ABC):
    """What the agent knows in each episode: its belief, the time, and its last step."""

    #: The `World` or the `Bandit`, and the number of steps taken in it.
    world: Any
    step: Any

    @classmethod
    @abstractmethod
    def openings(cls, world: Any, steps: Steps, start: Any) -> Iterator[Self]:
        """Each situation in which an episode with these steps may have begun.

        There are several only in an MDP with a random start, if `start` is None.
        """

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def breadth(self) -> int:
        """About how many numbers each episode needs in the largest array of a step."""

    @abstractmethod
    def take(self, columns: Ints) -> Self:
        """Some of the episodes."""

    @abstractmethod
    def key(self) -> list[Ints]:
        """Rows of numbers that are equal in two columns if their beliefs are."""

    @abstractmethod
    def menus(self) -> list[dict[Any, int]]:
        """For each episode, the slot of each open action."""

    @abstractmethod
    def indifference(self) -> ActionValues:
        """A value of 0 for each open action."""

    @abstractmethod
    def posterior(self, column: int) -> Any:
        """A belief, in the form that users see."""

    @abstractmethod
    def last_steps(self) -> Steps:
        """Each episode's latest (action, observation)."""

    def opening(self, column: int) -> tuple[Any, dict[str, Any]]:
        """At step 0: the world as the agent now knows it, and ``{"start": state}`` in an MDP."""
        return self.world, {}

    @abstractmethod
    def replay(self, steps: Steps, at_once: bool) -> Iterator[tuple[Self, Ints]]:
        """From an opening: the situations of a history, with the slot chosen in each.

        If the episode goes on, the last is the one that the history ends in, with no slot.
        With `at_once`, the columns of one batch may be different steps.
        """

    @abstractmethod
    def action_values(self, settings: PlanSettings) -> ActionValues:
        """Q at delay 0, from a plan made now."""

    @abstractmethod
    def planner(self, settings: PlanSettings, episodes: float) -> tuple[Self, Planner]:
        """From step 0: the cheapest way to Q for whole episodes, and where they must start."""

    @abstractmethod
    def plan_size(self, settings: PlanSettings) -> int:
        """How many beliefs a plan made now would weigh."""

    @abstractmethod
    def simulator(self, count: int, rng: np.random.Generator) -> tuple[Simulator, list[Any]]:
        """For the only episode: its world, and `count` states drawn from its belief."""

    def after_history(self, steps: Steps) -> Self:
        """From an opening: the situation that a history ends in."""
        for now, slots in self.replay(steps, at_once=True):
            if not len(slots):
                return now
        raise ValueError("The episode is over after this history; leave out its last step.")


class Episodes(ABC):
    """Episodes under way: what is `known` in each, and what is real. Outcomes are numbers."""

    known: Any

    @classmethod
    @abstractmethod
    def begin(cls, world: Any, truth: Any) -> tuple[Self, Floats]:
        """Each way in which an episode can begin, and its chance."""

    @abstractmethod
    def draw(self, chances: Floats, count: int, rng: np.random.Generator) -> Self:
        """From the ways to begin: `count` episodes, each with a truth of its own."""

    @abstractmethod
    def take(self, columns: Ints) -> Self:
        """Some of the episodes."""

    @abstractmethod
    def key(self) -> list[Ints]:
        """Rows of numbers that are equal in two columns if their beliefs and truths are."""

    def going(self) -> Ints | None:
        """The episodes that have an action open, or None if all do."""
        return None

    @abstractmethod
    def sample(self, chances: Floats, choosing: Floats, happening: Floats) -> Ints:
        """An outcome for each episode, from the chance of each slot and two uniform numbers."""

    @abstractmethod
    def check_growth(self, sizes: list[int], cost: int) -> None:
        """Refuse to `branch`, given the count of episodes at each step and the work in each."""

    @abstractmethod
    def branch(self, flow: Floats) -> tuple[Ints, Ints, Floats]:
        """From a chance for each (slot, episode): every (episode, outcome, chance) to follow."""

    @abstractmethod
    def rewards(self, outcomes: Ints) -> Floats:
        """What each outcome earns."""

    @abstractmethod
    def after(self, outcomes: Ints, columns: Ints | None = None) -> Self:
        """The episodes one step later or, after `branch`, the `columns` that it gave."""

    @abstractmethod
    def bytes_each(self) -> tuple[int, int]:
        """The memory that `runs` needs for each episode, and for each step of it."""

    @abstractmethod
    def runs(self, record: list[Ints], steps: int) -> Runs:
        """From step 0: the runs that have these outcomes at each step, with -1 past an end."""
