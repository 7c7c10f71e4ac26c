"""The index policy."""

from dataclasses import dataclass

import numpy as np

from ..gittins import arm_indices
from ..gittins._inputs import discount_factor
from ..planning.engines import on_a_bandit
from ..planning.interface import ActionValues, Situations
from .chooser import Chooser
from .valuing import SoftmaxChooser, ValuingPolicy


@dataclass(frozen=True)
class GittinsAgent(ValuingPolicy):
    """Pulls the arm with the highest Gittins index, splitting ties evenly.

    That is optimal for an endless game discounted by `gamma`. It ignores the number of trials,
    and its `expected_utilities` are the indices, per period.
    """

    gamma: float

    def __post_init__(self) -> None:
        discount_factor(self.gamma)

    def action_values(self, now: Situations) -> ActionValues:
        now = on_a_bandit(now, "A GittinsAgent")
        records = now.world.arms.independent("A GittinsAgent").records(now.tally)
        indices = [arm_indices(arm.prior, w, f, self.gamma, arm.prize) for arm, w, f in records]
        return ActionValues(np.array(indices))

    def chooser(
        self, start: Situations, episodes: float, rng: np.random.Generator | None
    ) -> Chooser:
        return SoftmaxChooser(start, self.action_values, self.alpha)

    def legend_label(self) -> str:
        return f"Gittins, γ = {self.gamma:g}"

    def colour_key(self) -> str:
        return "gittins"
