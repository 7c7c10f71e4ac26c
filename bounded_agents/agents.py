"""Agents: ways of thinking, which can face any world."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from . import gittins
from ._checks import Floats, Ints, number, whole
from .discounting import exponential, weights_of
from .gittins._inputs import discount_factor
from .planning import bandits, choice, lattice, worlds
from .planning.backup import Outlook
from .worlds import Arm, Bandit, History, JointArms, World


def checked_world(world: World | Bandit) -> World | Bandit:
    """`world`, if it is one."""
    if not isinstance(world, World | Bandit):
        raise TypeError(f"Expected a World or a Bandit, not {world!r}.")
    return world


def unfinished(world: World | Bandit, history: History) -> tuple[list[tuple[Any, Any]], int]:
    """A history that leaves something to decide, and the number of steps that it leaves."""
    steps, horizon = list(history), checked_world(world).horizon
    if len(steps) >= horizon:
        raise ValueError(
            f"The history is too long: its {len(steps)} steps leave no choice to make "
            f"in a horizon of {horizon}."
        )
    return steps, horizon - len(steps)


@dataclass(frozen=True, repr=False)
class Agent:
    """A planner with limited foresight. With the defaults, it is optimal.

    :param alpha: how sharply it prefers better actions, from 0 (at random) to inf (the best).
    :param reward_bound: C_g, the number of rewards that its plan counts; 1 is greedy.
    :param update_bound: C_m, the number of observations that it plans to learn from.
    :param discount: a function from delay to weight, such as ``hyperbolic(k)``.
    :param sophisticated: whether it foresees that its later selves discount from their own now.

    >>> from bounded_agents.worlds import long_shot_bandit
    >>> Agent(reward_bound=1).action_probabilities(long_shot_bandit())
    {0: 1.0, 1: 0.0}
    >>> Agent(update_bound=1).action_probabilities(long_shot_bandit())
    {0: 0.0, 1: 1.0}
    """

    alpha: float = math.inf
    reward_bound: float = math.inf
    update_bound: float = math.inf
    discount: Callable[[int], float] | None = None
    sophisticated: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha", number("alpha", self.alpha, 0))
        for name, least in (("reward_bound", 1), ("update_bound", 0)):
            if number(name, getattr(self, name), least) != math.inf:
                object.__setattr__(self, name, whole(name, getattr(self, name), least))
                if self.sophisticated:
                    raise ValueError(
                        f"A sophisticated agent cannot have a finite {name}: a myopic agent is "
                        "wrong about its future self by definition. Drop one of the two."
                    )
        if self.discount is not None and not callable(self.discount):
            raise TypeError(
                "discount must be a function of the delay, such as exponential(0.9) or "
                f"hyperbolic(1), not {self.discount!r}."
            )
        if not isinstance(self.sophisticated, bool | np.bool_):
            raise TypeError(f"sophisticated must be True or False, not {self.sophisticated!r}.")

    def __repr__(self) -> str:
        values = {
            f.name: getattr(self, f.name)
            for f in fields(self)
            if getattr(self, f.name) != f.default
        }
        shown = (f"{k}={v:g}" if isinstance(v, float) else f"{k}={v!r}" for k, v in values.items())
        return f"Agent({', '.join(shown)})"

    def outlook(self, horizon: int) -> Outlook:
        """This way of thinking, in the form that the planner takes."""
        reach, learn = int(min(self.reward_bound, horizon)), int(min(self.update_bound, horizon))
        bounded = reach < horizon or learn < horizon
        weights, gamma = None, 1.0
        # A steady discount only rescales a later self's values, which matters to a noisy chooser.
        steady = not bounded and (self.alpha == math.inf or self.sophisticated)
        if isinstance(self.discount, exponential) and steady:
            gamma = self.discount.gamma
        elif self.discount is not None:
            weights = weights_of(self.discount, reach)
        sophisticated = self.sophisticated and weights is not None
        return Outlook(self.alpha, reach, learn, bounded, weights, gamma, sophisticated)

    def _weigh(self, world: World | Bandit, history: History) -> tuple[Any, Floats, float]:
        """The open actions after a history, their values, and the rounding error in those."""
        steps, left = unfinished(world, history)
        outlook = self.outlook(left)
        if isinstance(world, Bandit):
            q = bandits.own_plans(outlook, world, world.replay(steps)[1][:, -1:], left)
            return range(len(q)), q[:, 0], lattice.noise(world)
        place = worlds.reached(world, steps)
        menu = place.table.menus[place.menus()[0]]
        q, _, noise = worlds.own_plans(outlook, place, left)
        return menu, q[: len(menu), 0], noise

    def expected_utilities(self, world: World | Bandit, history: History = ()) -> dict[Any, float]:
        """What the agent thinks each open action is worth after `history`: Q at delay 0."""
        actions, q, _ = self._weigh(world, history)
        return dict(zip(actions, q.tolist(), strict=True))

    def action_probabilities(
        self, world: World | Bandit, history: History = ()
    ) -> dict[Any, float]:
        """The chance of each open action after `history`."""
        actions, q, noise = self._weigh(world, history)
        return dict(
            zip(
                actions,
                choice.chances(q[:, None], self.alpha, None, noise)[:, 0].tolist(),
                strict=True,
            )
        )

    def log_likelihood(self, world: World | Bandit, history: History) -> float:
        """The log chance that the agent takes the actions of `history`; -inf if it never would."""
        outlook = self.outlook(checked_world(world).horizon)
        if isinstance(world, Bandit):
            arms, tally = world.replay(history)
            if not len(arms):
                return 0.0
            q = bandits.in_hindsight(outlook, world, tally[:, :-1])
            logs = choice.log_chances(q, self.alpha, None, lattice.noise(world))
            return float(logs[arms, np.arange(len(arms))].sum())
        (place, weigh), total = worlds.as_played(outlook, world), 0.0
        for t, (slot, after) in enumerate(worlds.replay(place, history)):
            q, closed, noise = weigh(t, place)
            place, total = after, total + choice.log_chances(q, self.alpha, closed, noise)[slot, 0]
        return float(total)

    def plan_size(self, world: World | Bandit, history: History = ()) -> int:
        """How many beliefs the plan after `history` weighs, counting each once for each delay.

        This measures thinking without a clock. On a bandit, a belief past C_m stands still
        and counts once; and the answer comes from a formula, so it has no limit.
        """
        steps, left = unfinished(world, history)
        outlook = self.outlook(left)
        if isinstance(world, Bandit):
            world.replay(steps)
            return lattice.beliefs_within(world, bandits.layers(outlook, left))
        place = worlds.reached(world, steps)
        return worlds.foresight(outlook, place.table, place.distinct()[0], left).count()


@dataclass(frozen=True)
class GittinsAgent:
    """Pulls the arm with the highest Gittins index, splitting ties evenly.

    That is optimal for an endless game discounted by `gamma`. It ignores the number of trials.
    """

    gamma: float

    def __post_init__(self) -> None:
        discount_factor(self.gamma)

    def indices(self, bandit: World | Bandit, tally: Ints) -> Floats:
        """Each arm's index, for each column of a tally."""
        return np.array(
            [
                gittins.arm_indices(
                    arm.prior, tally[2 * i + 1], tally[2 * i], self.gamma, arm.prize
                )
                for i, arm in enumerate(independent_arms(bandit))
            ]
        )

    def expected_utilities(self, bandit: Bandit, history: History = ()) -> dict[int, float]:
        """What the agent thinks each arm is worth after `history`: its index, per period."""
        independent_arms(bandit)
        tally = bandit.replay(unfinished(bandit, history)[0])[1][:, -1:]
        return dict(enumerate(self.indices(bandit, tally)[:, 0].tolist()))

    def action_probabilities(self, bandit: Bandit, history: History = ()) -> dict[int, float]:
        """The chance of each arm after `history`."""
        indices = np.array([*self.expected_utilities(bandit, history).values()])
        return dict(enumerate(choice.chances(indices[:, None], math.inf)[:, 0].tolist()))

    def log_likelihood(self, bandit: Bandit, history: History) -> float:
        """The log chance that the agent takes the actions of `history`; -inf if it never would."""
        independent_arms(bandit)
        arms, tally = bandit.replay(history)
        logs = choice.log_chances(self.indices(bandit, tally), math.inf)
        return float(logs[arms, np.arange(len(arms))].sum())


def independent_arms(bandit: World | Bandit) -> tuple[Arm, ...]:
    """The arms of a bandit on which the Gittins index is defined."""
    if not isinstance(bandit, Bandit):
        raise TypeError(f"A GittinsAgent needs a Bandit, not {bandit!r}.")
    if isinstance(bandit.arms, JointArms):
        raise ValueError(
            "A GittinsAgent needs independent arms. Under a joint prior the arms may be "
            "correlated: pulling one changes what another is worth, so no arm has an index of "
            "its own. Use an Agent, or build the bandit from Arms."
        )
    return bandit.arms
