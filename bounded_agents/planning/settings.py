"""An agent's way of thinking, fitted to one horizon."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

from .._arrays import Floats, Ints
from ..discounting import exponential, weights_of
from ..limits import TooLarge


@dataclass(frozen=True)
class PlanSettings:
    """The five parameters of an `Agent`, and the number of steps that it has left."""

    alpha: float
    reward_bound: float
    update_bound: float
    discount: Callable[[int], float] | None
    sophisticated: bool
    horizon: float
    #: On a bandit: a factor on every prize, for each of the tallies that are planned for.
    stakes: Floats | None = None
    #: In a `World`: for some layers of earlier plans, their values with 0, 1, 2, ... steps left.
    endings: dict[Hashable, list[Floats]] = field(default_factory=dict, compare=False)

    def for_roots(self, roots: Ints | slice) -> "PlanSettings":
        """The settings for some of those tallies."""
        return self if self.stakes is None else replace(self, stakes=self.stakes[roots])

    def over(self, horizon: float) -> "PlanSettings":
        """The same agent with another number of steps left."""
        return self if horizon == self.horizon else replace(self, horizon=horizon)

    @property
    def endless(self) -> bool:
        """Whether the plan counts infinitely many rewards, and so has no `steps`."""
        return min(self.reward_bound, self.horizon) == math.inf

    @cached_property
    def steps(self) -> int:
        """How many rewards the plan counts."""
        if self.endless:
            raise ValueError(
                "At horizon=inf this agent's plan has no last step. Give it a reward_bound, or "
                "the world a horizon: dataclasses.replace(world, horizon=100)."
            )
        return int(min(self.reward_bound, self.horizon))

    @cached_property
    def updates(self) -> int:
        """How many of those steps it expects to learn from."""
        return int(min(self.update_bound, self.steps))

    @cached_property
    def bounded(self) -> bool:
        """Whether a bound cuts the plan short."""
        return min(self.reward_bound, self.update_bound) < self.horizon

    @cached_property
    def gamma(self) -> float | None:
        """The factor for each step, if that is all there is to the discount."""
        if self.discount is None:
            return 1.0
        # A steady discount only rescales a later self's values, which matters to a noisy chooser.
        steady = not self.bounded and (self.alpha == math.inf or self.sophisticated)
        return self.discount.gamma if type(self.discount) is exponential and steady else None

    @cached_property
    def weights(self) -> Floats | None:
        """The discount at each delay, unless `gamma` says it all."""
        if self.discount is None or self.gamma is not None:
            return None
        return weights_of(self.discount, self.steps)

    @cached_property
    def consistent(self) -> bool:
        """Whether every imagined self chooses as the real one will."""
        return not self.bounded and self.gamma is not None

    @cached_property
    def foresees_change(self) -> bool:
        """Whether imagined selves choose at delay 0, where that is not what they do anyway."""
        return self.sophisticated and not self.consistent

    def delays(self, depth: int) -> int:
        """How many delays a layer carries when it serves the plan of every earlier self."""
        return 1 if self.consistent else min(depth + 1, self.updates)

    def refusal(self, cause: str, fewer_updates_help: bool) -> TooLarge:
        """The error for a plan that is too large, with advice that can be followed."""
        bound, updates = self.reward_bound, self.update_bound
        if min(bound, self.horizon) == 1:
            mend = "It looks only one step ahead, so the world needs fewer outcomes"
        elif self.sophisticated:
            mend = "Shorten the horizon"
        elif fewer_updates_help and 0 < updates < min(bound, self.horizon):
            mend = f"Lower update_bound (now {updates}), or set a lower reward_bound"
        elif bound < self.horizon:
            mend = f"Lower reward_bound (now {bound})"
        else:
            either = " or an update_bound" * (fewer_updates_help and not self.bounded)
            mend = f"Set a reward_bound{either}, or shorten the horizon"
        return TooLarge(f"This plan is too large: {cause}. {mend}.")
