"""Fitting 144 agents to a study, and predicting its held-out games.

Without a file of real choices, it simulates as many. A file needs the columns
participant, game, arm and reward, for two arms that pay 1 or 0, with numbered games.
"""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from benchmarks.harness import Row, megabytes, seconds, show
from bounded_agents import Agent, Arm, Bandit, Beta, Fit, as_choices, infer, simulate
from bounded_agents._arrays import Floats

GRID: dict[str, Any] = {
    "alpha": [0, 0.5, 1, 2, 3, 5, 8, 12, 20, 30, 50, 100],
    "reward_bound": [1, 2, 3, math.inf],
    "update_bound": [0, 1, 2],
}
#: A flat prior, and one that expects wins to be as rare as they are in the study.
FLAT, RARE = Beta(1, 1), Beta(1, 9)
#: The size of the study of Dezfouli et al. (2019).
PEOPLE, GAMES, CHOICES = 101, 12, 132_251
PLAYER = Agent(alpha=12, reward_bound=3, update_bound=1)


def run(choices: Path | None = None) -> Iterator[Row]:
    """Yield the rows of the report: on the choices in a file, or else on simulated ones."""
    study = _simulated() if choices is None else pd.read_csv(choices)
    job = f"144 agents, {len(study):,} {'simulated' if choices is None else 'recorded'} choices"
    fit = partial(_fit, study, RARE)
    taken = seconds(fit, 0)
    yield Row(job, show(taken), "10 s", taken <= 10)
    yield Row("The same fit, peak memory", f"{megabytes(fit):.0f} MB")
    if choices is None:
        found = fit()
        shares = (f"{name} {found.marginal(name)[getattr(PLAYER, name)]:.0%}" for name in GRID)
        yield Row(f"The same fit, posterior on the true {PLAYER}", ", ".join(shares))
    else:
        yield from _held_out(study)


def _fit(study: pd.DataFrame, prior: Beta) -> Fit:
    return infer(study, [Arm(prior)] * 2, **GRID)


def _simulated() -> pd.DataFrame:
    """As many choices as the real study has, in games of as many different lengths."""
    lengths = np.random.default_rng(0).integers(20, 199, PEOPLE * GAMES)
    more, rest = divmod(CHOICES - lengths.sum(), len(lengths))
    lengths += more + (np.arange(len(lengths)) < rest)
    games = []
    for trials in np.unique(lengths).tolist():
        numbers = np.flatnonzero(lengths == trials)
        bandit = Bandit([Arm(RARE)] * 2, trials)
        played = as_choices(simulate(PLAYER, bandit, [0.15, 0.05], len(numbers), seed=trials))
        who, game = np.divmod(numbers[played["game"]], GAMES)
        games.append(pd.DataFrame(played | {"participant": who, "game": game}))
    return pd.concat(games, ignore_index=True)


def _held_out(study: pd.DataFrame) -> Iterator[Row]:
    """Fit on the odd-numbered games, and score on the even-numbered ones."""
    seen, unseen = study[study["game"] % 2 == 1], study[study["game"] % 2 == 0]
    people = sorted(set(seen["participant"]) & set(unseen["participant"]))
    seen, unseen = (part[part["participant"].isin(people)] for part in (seen, unseen))
    counts = np.asarray(unseen.groupby("participant").size(), np.float64)
    chance: Floats = counts * math.log(0.5)
    repeating = _repeating(seen, unseen, pooled=False)

    def row(model: str, logs: Floats) -> Row:
        loss = -logs.sum() / counts.sum()
        ahead = [int((logs > rival + 1e-6).sum()) for rival in (chance, repeating)]
        return Row(
            f"Held-out games: {model}",
            f"{loss:.4f} nats a choice; beats chance for {ahead[0]} of {len(people)} people, "
            f"and their own repeat rate for {ahead[1]}",
        )

    yield Row("Held-out games", f"{len(unseen):,} choices, after fitting {len(seen):,}")
    yield row("chance", chance)
    for prior in FLAT, RARE:
        fits = _fit(seen, prior), _fit(unseen, prior)
        before, after = (
            np.array([fit.participants[who].log_likelihood.ravel() for who in people])
            for fit in fits
        )
        shared = after[:, fits[0].posterior.argmax()]
        yield row(f"{prior}, {fits[0].best} for everyone", shared)
        # The chance of the new games given the old, averaged over each person's own posterior.
        own = logsumexp(before + after, axis=1) - logsumexp(before, axis=1)
        yield row(f"{prior}, a posterior for each person", own)
    yield row("repeat the last choice, one rate", _repeating(seen, unseen, pooled=True))
    yield row("repeat the last choice, a rate for each person", repeating)


def _repeating(seen: pd.DataFrame, unseen: pd.DataFrame, pooled: bool) -> Floats:
    """Each person's log chance if a game opens at random, then repeats at a fitted rate."""

    def count(part: pd.DataFrame) -> Floats:
        change = part.groupby(["participant", "game"])["arm"].diff().abs()
        kinds = pd.DataFrame({"opens": change.isna(), "stays": change == 0, "moves": change == 1})
        return np.asarray(kinds.groupby(part["participant"]).sum(), float).T

    _, stays, moves = count(seen).sum(axis=1, keepdims=True) if pooled else count(seen)
    rate = (stays + 1) / (stays + moves + 2)
    opens, stays, moves = count(unseen)
    return np.asarray(opens * math.log(0.5) + stays * np.log(rate) + moves * np.log1p(-rate))
