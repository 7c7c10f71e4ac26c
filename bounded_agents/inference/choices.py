"""From a table of choices to the situation in which each was made."""

from typing import Any, NamedTuple

import numpy as np

from .._arrays import Ints, distinct
from ..runs import Runs
from ..worlds import Bandit
from .columns import OPTIONAL, Columns


class Choices(NamedTuple):
    """Checked choices. Each array has an entry, or a column, for each."""

    #: The participants' labels, or just None if the table names none.
    names: list[Any]
    #: Who chose, as a place in `names`, and which arm.
    who: Ints
    arm: Ints
    #: What the game had paid before the choice, and the trials left, this one included.
    tally: Ints
    left: Ints


def as_choices(runs: Runs, participant: Any = None) -> dict[str, Any]:
    """Simulated runs on a bandit as the columns that `infer` takes. Each episode is a game."""
    if not isinstance(runs, Runs) or runs.arm_means is None:
        raise TypeError(f"as_choices needs the runs of simulate on a Bandit, not {runs!r}.")
    games, trials = runs.rewards.shape
    named = {} if participant is None else {OPTIONAL: [participant] * (games * trials)}
    return named | {
        "game": np.arange(games).repeat(trials),
        "arm": runs.actions.flatten(),
        "reward": runs.rewards.flatten(),
    }


def _arms(columns: Columns, count: int) -> Ints:
    arms = columns.numbers("arm")
    if (bad := ~np.isin(arms, range(count))).any():
        mend = "Arms are numbered from 0"
        if np.isin(arms, range(1, count + 1)).all():
            mend += ": if yours start at 1, subtract 1"
        problem = f"{arms[bad][0]:g} is not an arm from 0 to {count - 1}. {mend}."
        raise columns.error(bad.argmax(), "arm", problem)
    return arms.astype(np.int64)


def _outcomes(columns: Columns, bandit: Bandit, arms: Ints) -> Ints:
    """The row of a tally to which each choice adds."""
    rewards = columns.numbers("reward")
    if (outcomes := bandit.arms.rows_paid(arms, rewards)).min() < 0:
        row = outcomes.argmin()
        problem = bandit.arms.cannot_pay(arms[row], rewards[row])
        raise columns.error(row, "reward", f"{problem}. Mend the reward, or the arm's prize.")
    return outcomes


def read(table: Any, bandit: Bandit, horizon: int | None) -> Choices:
    """Check a table against a bandit's arms. Within a game, rows are in the order of play."""
    columns = Columns(table)
    arms = _arms(columns, len(bandit.arms))
    outcomes = _outcomes(columns, bandit, arms)
    who = columns.codes.get(OPTIONAL, np.zeros_like(arms))
    game = distinct(np.array([who, columns.codes["game"]]))[1]

    # With the games laid end to end, a tally is a running count less its value at the start.
    order, lengths = np.argsort(game, kind="stable"), np.bincount(game)
    place, start = np.argsort(order), (lengths.cumsum() - lengths)[game]
    steps = outcomes == np.arange(len(bandit.arms.prize_of))[:, None]
    running = steps[:, order].cumsum(axis=1) - steps[:, order]
    tally = running[:, place] - running[:, start]

    left = (lengths[game] if horizon is None else horizon) - (place - start)
    if (late := left < 1).any():
        row = late.argmax()
        raise columns.error(
            row,
            "game",
            f"game {columns.cell(row, 'game')!r} has {lengths[game[row]]} choices, more than the "
            f"horizon of {horizon}. Raise horizon, or leave it out.",
        )
    if not (allowed := bandit.arms.allows(tally + steps)).all():
        row = allowed.argmin()
        raise columns.error(
            row,
            "reward",
            f"the prior rules out {columns.cell(row, 'reward')} from arm {arms[row]} at this "
            "point of the game. Mend the reward, or widen the prior.",
        )
    return Choices(columns.values.get(OPTIONAL, [None]), who, arms, tally, left)
