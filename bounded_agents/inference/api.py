"""`infer`: the checks at the door, and the work shared out over a grid of agents."""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import limits
from .._arrays import Floats
from .._checks import whole
from .._progress import one_job, progress
from ..agents import Agent
from ..worlds import Arm, Bandit
from ..worlds.arms import Arms
from . import likelihood
from .choices import Choices, read
from .fit import Fit, highest

if TYPE_CHECKING:
    from concurrent.futures import Executor


def _axis(name: str, values: float | Iterable[float]) -> tuple[float, ...]:
    """One parameter's values, checked as an agent checks them, and each only once."""
    listed: list[Any] = [values]
    if isinstance(values, Iterable) and not isinstance(values, str | Mapping):
        listed = list(values)
    if not listed:
        raise ValueError(f"{name} is empty; give at least one value to try.")
    return tuple(dict.fromkeys(getattr(Agent(**{name: value}), name) for value in listed))


def _score(
    agents: list[Agent], bandit: Bandit, choices: Choices, executor: "Executor | None"
) -> Floats:
    """Log likelihoods (participants, agents). Agents that choose alike are worked out once."""
    twins = [likelihood.simplest_twin(agent, bandit.trials) for agent in agents]
    # The longest plans go first, so that a refusal comes early and no worker is left with one.
    todo = sorted(dict.fromkeys(twins), key=lambda agent: -likelihood.layers(agent, bandit.trials))
    merged = {bound: likelihood.merge(choices, bound) for bound in {a.reward_bound for a in todo}}
    jobs = [(agent, bandit, merged[agent.reward_bound]) for agent in todo]
    if executor is None:
        scores = [likelihood.log_likelihoods(*job) for job in progress(jobs, "fitting", len(jobs))]
    else:
        futures = [executor.submit(likelihood.log_likelihoods, *job) for job in jobs]
        try:
            scores = list(progress((each.result() for each in futures), "fitting", len(jobs)))
        except BaseException:
            for future in futures:
                future.cancel()
            raise
    found = dict(zip(todo, scores, strict=True))
    return np.stack([found[twin] for twin in twins], axis=1)


@one_job
def infer(
    choices: Any,
    arms: Iterable[Arm] | Arms,
    *,
    alpha: float | Iterable[float] = math.inf,
    reward_bound: float | Iterable[float] = math.inf,
    update_bound: float | Iterable[float] = math.inf,
    horizon: int | None = None,
    executor: "Executor | None" = None,
) -> Fit:
    """The exact posterior over every agent that the values of the three parameters make.

    :param choices: a DataFrame or a dict of columns: game, arm, reward and, optionally,
        participant. Within a game, rows are in the order of play.
    :param arms: what the player believes at the start of each game, such as ``bandit.arms``.
    :param horizon: the trials that the player expects in a game. None is each game's length.
    :param executor: a `concurrent.futures` executor to share the agents among.

    >>> from bounded_agents.worlds import long_shot_bandit
    >>> choices = {"game": [1, 1, 1], "arm": [1, 1, 0], "reward": [1, 0, 1]}
    >>> infer(choices, long_shot_bandit().arms, alpha=10, update_bound=[0, 1], horizon=20).best
    Agent(alpha=10, update_bound=1)
    """
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise TypeError(f"executor must be one such as ProcessPoolExecutor(), not {executor!r}.")
    if horizon is not None:
        horizon = whole("horizon", horizon, 1, limits.HORIZON)
    given = {"alpha": alpha, "reward_bound": reward_bound, "update_bound": update_bound}
    grid = {name: _axis(name, values) for name, values in given.items()}
    bandit = Bandit(arms, 1)
    made = read(choices, bandit, horizon)

    agents = [Agent(a, g, m) for a, g, m in product(*grid.values())]
    logs = _score(agents, Bandit(bandit.arms, int(made.left.max())), made, executor)
    logs = logs.reshape(-1, *map(len, grid.values()))
    counts = np.bincount(made.who).tolist()
    own = {
        name: Fit(grid, log, count)
        for name, log, count in zip(made.names, logs, counts, strict=True)
        if name is not None
    }
    # Refuse only if nobody is explained, so that one participant cannot spoil a study.
    highest(logs)
    return Fit(grid, logs.sum(axis=0), sum(counts), own)
