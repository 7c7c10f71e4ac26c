"""Bandits: worlds in which a belief is a tally of what each arm has paid.

A tally is an integer array with one row for each (arm, prize), arm by arm, and one column
for each episode.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from .._checks import MAX_HORIZON, Bools, Floats, Ints, distribution, finite, whole
from ..priors import Beta, Discrete, log_chances, normalised, pick, posterior, survives
from .world import History, World, checked_steps

#: A weight, and ``{prize: chance}`` for each arm.
Hypothesis = tuple[float, Sequence[Mapping[float, float]]]


@dataclass(frozen=True)
class Arm:
    """An arm that pays `prize` or 0. Its `prior` is over the chance of the prize."""

    prior: Beta | Discrete
    prize: float = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.prior, Beta | Discrete):
            raise TypeError(f"An arm's prior must be Beta or Discrete, not {self.prior!r}.")
        object.__setattr__(self, "prize", finite("prize", self.prize))
        if self.prize == 0:
            # A win would look like a loss, so there is nothing to learn or to earn.
            object.__setattr__(self, "prior", Discrete([0]))

    def __repr__(self) -> str:
        return f"Arm({self.prior}{'' if self.prize == 1 else f', prize={self.prize:g}'})"


class JointArms:
    """Arms under one prior: a weighted list of hypotheses about all of them at once."""

    def __init__(self, hypotheses: Iterable[Hypothesis]) -> None:
        pairs = list(hypotheses)
        for pair in pairs:
            if not isinstance(pair, Sequence) or len(pair) != 2 or isinstance(pair[1], Mapping):
                raise TypeError(f"A hypothesis is (weight, [dict for each arm]), not {pair!r}.")
        self.weights = normalised(weight for weight, _ in pairs)
        self.payouts = [
            [distribution(f"hypothesis {h}, arm {i}", arm) for i, arm in enumerate(arms)]
            for h, (_, arms) in enumerate(pairs)
        ]
        for h, arms in enumerate(self.payouts):
            if len(arms) != len(self):
                raise ValueError(f"Hypothesis {h} has {len(arms)} arms; the first has {len(self)}.")
        self.prizes = tuple(
            tuple(sorted({finite("a prize", prize) for arms in self.payouts for prize in arms[i]}))
            for i in range(len(self))
        )
        #: The chance of each row of a tally, under each hypothesis.
        self.chances = np.array([self.flatten(arms) for arms in self.payouts])
        self.log_chances = log_chances(self.chances)

    def __len__(self) -> int:
        return len(self.payouts[0])

    def __repr__(self) -> str:
        return repr(list(zip(self.weights, self.payouts, strict=True)))

    def flatten(self, arms: Sequence[Mapping[float, float]]) -> list[float]:
        """One hypothesis as a chance for each row of a tally."""
        return [arm.get(z, 0.0) for arm, zs in zip(arms, self.prizes, strict=True) for z in zs]

    def log_weights(self, tally: Ints) -> Floats:
        """The log posterior of each hypothesis, up to a constant."""
        return log_chances(self.weights)[:, None] + self.log_chances @ tally


@dataclass(frozen=True, init=False, eq=False)
class Bandit:
    """A row of arms and a number of pulls. Actions are 0, 1, ...; an observation is a prize.

    >>> Bandit([Arm(Discrete([0.7])), Arm(Beta(1, 1), prize=1.5)], trials=20)
    Bandit([Arm(Discrete([0.7])), Arm(Beta(1, 1), prize=1.5)], trials=20)
    """

    arms: tuple[Arm, ...] | JointArms
    trials: int

    def __init__(self, arms: Iterable[Arm] | JointArms, trials: int) -> None:
        if not isinstance(arms, JointArms):
            arms = tuple(arms)
            for arm in arms:
                if not isinstance(arm, Arm):
                    raise TypeError(f"Each arm must be an Arm(prior, prize), not {arm!r}.")
        if not len(arms):
            raise ValueError("A bandit needs at least one arm.")
        object.__setattr__(self, "arms", arms)
        object.__setattr__(self, "trials", whole("trials", trials, 1, MAX_HORIZON))

    @classmethod
    def joint(cls, hypotheses: Iterable[Hypothesis], trials: int) -> "Bandit":
        """Correlated arms, or arms with more than two prizes.

        Each hypothesis is ``(weight, [{prize: chance} for each arm])``.
        """
        return cls(JointArms(hypotheses), trials)

    def __repr__(self) -> str:
        if isinstance(self.arms, JointArms):
            return f"Bandit.joint({self.arms}, trials={self.trials})"
        return f"Bandit({list(self.arms)}, trials={self.trials})"

    @property
    def horizon(self) -> int:
        """The number of trials."""
        return self.trials

    @cached_property
    def prizes(self) -> tuple[tuple[float, ...], ...]:
        """What each arm can pay."""
        if isinstance(self.arms, JointArms):
            return self.arms.prizes
        return tuple((0.0, arm.prize) for arm in self.arms)

    @cached_property
    def rows(self) -> tuple[slice, ...]:
        """Each arm's rows of a tally."""
        return tuple(slice(*ends) for ends in pairwise([0, *accumulate(map(len, self.prizes))]))

    def by_arm(self, by_row: Any) -> Any:
        """Sum each arm's rows of an array shaped like a tally."""
        return np.array([by_row[rows].sum(axis=0) for rows in self.rows])

    def chances(self, tally: Ints) -> Floats:
        """The chance that the next pull of an arm adds to each of its rows of the tally."""
        if isinstance(self.arms, JointArms):
            return np.asarray(self.arms.chances.T @ posterior(self.arms.log_weights(tally)))
        chances = np.empty(tally.shape)
        for i, arm in enumerate(self.arms):
            chances[2 * i + 1] = arm.prior.mean_after(tally[2 * i + 1], tally[2 * i])
        chances[::2] = 1 - chances[1::2]
        return chances

    def draw(self, tally: Ints, rng: np.random.Generator) -> Floats:
        """Like `chances`, but in one world drawn from each column's posterior."""
        if isinstance(self.arms, JointArms):
            return np.asarray(self.arms.chances[pick(self.arms.log_weights(tally), rng)].T)
        wins = [
            arm.prior.draw(tally[2 * i + 1], tally[2 * i], rng) for i, arm in enumerate(self.arms)
        ]
        return np.array([row for win in wins for row in (1 - win, win)])

    def means(self, chances: Floats) -> Floats:
        """Each arm's expected prize, from the chance of each row of a tally."""
        return np.asarray(self.by_arm(chances * np.concatenate(self.prizes)[:, None]))

    def allows(self, tally: Ints) -> Bools:
        """Whether the prior leaves room for each column of the tally."""
        if isinstance(self.arms, JointArms):
            return survives(self.arms.log_weights(tally))
        allowed = np.ones(tally.shape[1], bool)
        for i, arm in enumerate(self.arms):
            allowed &= arm.prior.allows(tally[2 * i + 1], tally[2 * i])
        return allowed

    def replay(self, history: History) -> tuple[Ints, Ints]:
        """A history's arms, and its tally before each step and after the last."""
        steps = checked_steps(history, self.trials)
        arms = np.zeros(len(steps), np.int64)
        tally = np.zeros((self.rows[-1].stop, len(steps) + 1), np.int64)
        for t, (action, prize) in enumerate(steps):
            arms[t] = arm = whole(f"history[{t}]: the arm", action, 0, len(self.arms) - 1)
            prize = float(prize) if isinstance(prize, bool | np.bool_) else prize
            prize = finite(f"history[{t}]: the prize", prize)
            matches = [math.isclose(prize, z) for z in self.prizes[arm]]
            if not any(matches):
                pays = " or ".join(f"{z:g}" for z in self.prizes[arm])
                raise ValueError(f"history[{t}] is impossible: arm {arm} pays {pays}, not {prize}.")
            tally[self.rows[arm].start + matches.index(True), t + 1] = 1
        tally = tally.cumsum(axis=1)
        allowed = self.allows(tally)
        if not allowed.all():
            t = int(allowed.argmin()) - 1
            raise ValueError(f"history[{t}] is impossible: the prior rules out {steps[t]} there.")
        return arms, tally

    def as_world(self) -> World:
        """The same problem as a `World`, whose state is the tally and the last prize."""

        @cache
        def transition(state: Any, arm: int) -> dict[Any, float]:
            tally, rows = state[0], range(len(state[0]))[self.rows[arm]]
            chances = self.chances(np.array(tally)[:, None])[:, 0].tolist()
            return {
                ((*tally[:row], tally[row] + 1, *tally[row + 1 :]), prize): chances[row]
                for row, prize in zip(rows, self.prizes[arm], strict=True)
            }

        return World(
            prior={((0,) * self.rows[-1].stop, 0.0): 1.0},
            actions=range(len(self.arms)),
            transition=transition,
            observation=lambda state, arm: {state[1]: 1.0},
            utility=lambda state, arm, next_state: next_state[1],
            horizon=self.trials,
        )
