"""A policy at work: the chance of each action, in many episodes at once."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, Ints
from .._checks import distribution
from .._progress import progress
from ..limits import HISTORIES, TALLIES
from ..planning import softmax
from ..planning.engines import openings
from ..planning.interface import Situations
from ..worlds import History

#: What a chooser remembers beside the belief: arrays whose last axis is the episodes.
Memory = tuple[NDArray[Any], ...]


def stacked(memories: list[Memory]) -> Memory:
    """The memories of several steps, side by side, for a `stackable` chooser."""
    return tuple(np.concatenate(each, axis=1) for each in zip(*memories, strict=True))


class Chooser(ABC):
    """Serves one set of episodes, step by step. They must begin at its `start`."""

    start: Situations
    #: Whether it needs nothing but belief and time, so that it can judge many steps at once.
    timeless = False
    #: Whether it also copes, given their memories, with episodes that are at different steps.
    stackable = False
    #: Whether it chooses from a bandit's counts, which may then be fractions.
    uses_counts = False
    #: The work of one choice, in tallies of a two-arm bandit.
    cost = 1

    @abstractmethod
    def chances(self, now: Situations, memory: Memory) -> Floats:
        """The chance of each slot, as (slots, episodes)."""

    def log_chances(self, now: Situations, memory: Memory) -> Floats:
        """Their logarithms. A chooser may know these where the chances underflow."""
        with np.errstate(divide="ignore"):
            return np.log(self.chances(now, memory))

    def scores(self, now: Situations, memory: Memory) -> Floats:
        """Those up to a constant for each episode, which may be quicker."""
        return self.log_chances(now, memory)

    def remember(self, now: Situations, memory: Memory) -> Memory:
        """The memory on arriving in `now`, from the memory a step earlier: () at step 0."""
        return ()

    def fade(self, kept: float) -> None:  # noqa: B027
        """Let any counts that it keeps for itself shrink by this factor at each pull."""

    def key(self, now: Situations, memory: Memory) -> list[Ints]:
        """Rows of numbers that differ wherever it tells apart two episodes with one belief."""
        return []

    def own_estimate(self, now: Situations, discount: object) -> Floats | None:
        """Each episode's total from step 0 under `discount`, if it is known without playing."""
        return None

    def log_likelihoods(
        self, now: Situations, memory: Memory, slots: Ints, columns: Ints | None = None
    ) -> Floats:
        """The log chance of each choice: a slot in a column, by default one in each."""
        return self.log_chances(now, memory)[
            slots, np.arange(len(now)) if columns is None else columns
        ]


def chances_after(
    make: Callable[[Situations], Chooser], world: Any, history: History, start: Any
) -> dict[Any, float]:
    """What a chooser would do after one history, as ``{action: chance}``."""
    ways, steps = openings(world, history, start, deciding=True)
    chooser = make(next(ways))
    memory: Memory = ()
    for now, _ in chooser.start.replay(steps, chooser.timeless):
        memory = chooser.remember(now, memory)
    chances = chooser.chances(now, memory)[:, 0].tolist()
    return {action: chances[slot] for action, slot in now.menus()[0].items()}


class ScoringChooser(Chooser):
    """Takes the softmax of its `scores`."""

    @abstractmethod
    def scores(self, now: Situations, memory: Memory) -> Floats: ...

    def chances(self, now: Situations, memory: Memory) -> Floats:
        return softmax.chances(self.scores(now, memory), 1)

    def log_chances(self, now: Situations, memory: Memory) -> Floats:
        return softmax.log_chances(self.scores(now, memory), 1)


class Wrapper(ScoringChooser):
    """Alters another chooser. Its memory is one array of its own, and then the other's."""

    def __init__(self, start: Situations, inner: Chooser) -> None:
        self.start, self.inner, self.cost = start, inner, inner.cost
        self.stackable, self.uses_counts = inner.stackable, inner.uses_counts

    @abstractmethod
    def begin(self, now: Any) -> Floats:
        """Its own memory at step 0."""

    @abstractmethod
    def update(self, now: Any, own: Floats) -> Floats:
        """Its own memory on arriving in `now`."""

    def remember(self, now: Situations, memory: Memory) -> Memory:
        own = self.update(now, memory[0]) if memory else self.begin(now)
        return own, *self.inner.remember(now, memory[1:])

    def fade(self, kept: float) -> None:
        self.inner.fade(kept)

    def key(self, now: Situations, memory: Memory) -> list[Ints]:
        return self.inner.key(now, memory[1:])


class HistoryChooser(Chooser):
    """Calls a policy's `action_probabilities`, once for each different history."""

    cost = TALLIES // HISTORIES

    def __init__(self, name: str, method: Callable[..., Any], start: Situations) -> None:
        self._name, self._method, self.start = name, method, start
        self._takes_start = "start" in inspect.signature(method).parameters

    def remember(self, now: Situations, memory: Memory) -> Memory:
        """Each episode's (world, start, history), and a number that equal ones share."""
        numbers: dict[Any, int] = {}
        keys = zip(memory[1].tolist(), now.last_steps(), strict=True) if memory else None
        keys = keys or zip(*(row.tolist() for row in now.key()), strict=True)
        pasts: list[Any] = []
        kinds = np.empty(len(now), np.int64)
        for column, key in enumerate(keys):
            kinds[column] = numbers.setdefault(key, len(pasts))
            if len(numbers) == len(pasts):
                continue
            if memory:
                world, start, history = memory[0][column]
                pasts.append((world, start, (*history, key[1])))
            else:
                pasts.append((*now.opening(column), ()))
        return np.fromiter(pasts, object, len(pasts))[kinds], kinds

    def key(self, now: Situations, memory: Memory) -> list[Ints]:
        return [memory[1]]

    def chances(self, now: Situations, memory: Memory) -> Floats:
        _, first, kind = np.unique(memory[1], return_index=True, return_inverse=True)
        different = now.take(first)
        found, menus = different.indifference().q, different.menus()
        for i, (world, start, history) in enumerate(
            progress(memory[0][first], "choosing", len(first))
        ):
            answer = self._method(world, list(history), **(start if self._takes_start else {}))
            name = f"{self._name}.action_probabilities at step {len(history) + 1}"
            for action, chance in distribution(name, answer).items():
                if action not in menus[i]:
                    raise ValueError(f"{name} chose {action!r}, which is not among {[*menus[i]]}.")
                found[menus[i][action], i] = chance
        return found[:, kind]
