"""The planner against its peers. Every run starts from a new world, so nothing is remembered."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from bounded_agents import Agent, Arm, Bandit, Beta, evaluate, plain, simulate, worlds
from bounded_agents._arrays import Floats
from tools.notebooks import ROOT

from . import bare, slippery
from .harness import Row, megabytes, race, ratio_row, seconds, show

#: The commit of version 0.1.0.
RELEASE = "cd34353"


def uniform(arms: int, trials: int) -> Bandit:
    """Identical Beta(1, 1) arms."""
    return Bandit([Arm(Beta(1, 1))] * arms, trials)


def _beta(a: float, b: float) -> bare.Mean:
    return lambda wins, pulls: (a + wins) / (a + b + pulls)


def _two_hypotheses(odds: float) -> bare.Mean:
    def mean(wins: Floats, pulls: int) -> Floats:
        return 0.6 - 0.2 / (1 + odds * 1.5 ** (2 * wins - pulls))

    return mean


def _pomdp_py_tiger() -> float:
    import pomdp_py
    from pomdp_py.problems.tiger.tiger_problem import TigerProblem

    agent = TigerProblem.create("tiger-left", 0.5, 0.15).agent
    states, belief = list(agent.all_states), dict.fromkeys(agent.all_states, 0.5)
    spaces = states, list(agent.all_actions), list(agent.all_observations)
    models = agent.transition_model, agent.observation_model, agent.reward_model
    return float(pomdp_py.value(belief, *spaces, *models, 1.0, horizon=8))


def _fresh(code: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", code]))


def _values(solve: Any, agent: Agent, world: Any) -> list[float]:
    return [*solve(agent, replace(world)).values()]


def _against_peers() -> Iterator[Row]:
    def tiger() -> float:
        return max(_values(Agent.expected_utilities, Agent(), worlds.tiger()))

    # pomdp-py's Tiger moves with chance 1e-9 while you listen.
    yield race("Tiger, horizon 8", tiger, "pomdp-py", _pomdp_py_tiger, 500, tolerance=1e-5)
    grid = "Slippery 60 × 60 grid, horizon 400"
    yield race(f"{grid}, warm", slippery.ours, "QuantEcon", slippery.quantecon, 1)
    us, them = (
        partial(_fresh, f"from benchmarks import slippery; print(slippery.{name}())")
        for name in ("ours", "quantecon")
    )
    yield race(f"{grid}, fresh process", us, "QuantEcon", them, 3)
    us, them = (partial(_fresh, f"import {name}; print(0)") for name in ("bounded_agents", "numpy"))
    yield race("`import bounded_agents`", us, "`import numpy`", them, 0.67)
    agent = Agent(1000, update_bound=1)
    us2, them2 = (
        partial(_values, solve, agent, worlds.restaurant_search())
        for solve in (Agent.expected_utilities, plain.expected_utilities)
    )
    yield race("Restaurant Search, C_m = 1, first plan", us2, "plain recursion", them2, 1)


def _against_numpy() -> Iterator[Row]:
    for trials, at_least in ((200, 1), (400, 2)):
        for kind, a in (("identical", 1), ("different", 2)):
            bandit = Bandit([Arm(Beta(1, 1)), Arm(Beta(a, 1))], trials)
            sweep = partial(bare.two_arm_sweep, trials, _beta(1, 1), _beta(a, 1))
            job = f"Optimal, 2 {kind} Beta arms × {trials}"
            yield race(job, partial(evaluate, Agent(), bandit), "bare numpy", sweep, at_least)
        if trials == 200:
            peak = megabytes(partial(evaluate, Agent(), bandit))
            yield Row(f"{job}: memory", f"{peak:.0f} MB", "300 MB", peak < 300)
            play = partial(simulate, Agent(), bandit, episodes=1000)
            yield Row(f"{job}: 1,000 episodes", f"{show(seconds(play))}, {megabytes(play):.0f} MB")
    ours = partial(evaluate, Agent(10), worlds.close_call_bandit(100))
    sweep = partial(bare.two_arm_sweep, 100, _two_hypotheses(1), _two_hypotheses(1.5), 10)
    yield race("Softmax, 2 arms of two hypotheses × 100", ours, "bare numpy", sweep, 1.2)

    def greedy() -> float:
        return float(
            simulate(Agent(reward_bound=1), uniform(2, 100), episodes=10_000, seed=0).totals.mean()
        )

    # Two samples of 10,000 totals agree within four standard errors.
    loop = partial(bare.greedy_episodes, 10_000, 100)
    yield race("10,000 greedy episodes of 100 trials", greedy, "bare numpy", loop, 0.25, 1.5)


#: Prints the best time and the value of one optimal plan, with whichever library it finds.
_TIMED = """
import time, numpy as np
from bounded_agents import Agent, Bandit, worlds
chances = np.random.default_rng(0).random((20, 2)).tolist()
hypotheses = [(1, [{{0: 1 - p, 1: p}} for p in arms]) for arms in chances]
times = []
for _ in range(3):
    start = time.perf_counter()
    value = max(Agent().expected_utilities({}).values())
    times.append(time.perf_counter() - start)
print(min(times), value)
"""


def _against_the_first_release() -> Iterator[Row]:
    jobs = {
        "Optimal, 3 different arms × 60": "worlds.three_arm_bandit(60)",
        "Optimal, a joint prior of 20 hypotheses, 2 arms × 150": "Bandit.joint(hypotheses, 150)",
    }
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", RELEASE, "bounded_agents"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=old, check=True)
        for job, bandit in jobs.items():
            command = [sys.executable, "-c", _TIMED.format(bandit)]
            (ours, value), (theirs, same) = (
                map(float, subprocess.check_output(command, cwd=at).split()) for at in (ROOT, old)
            )
            assert abs(value - same) < 1e-9
            yield ratio_row(job, ours, "version 0.1.0", theirs, 1.5)


def _alone() -> Iterator[Row]:
    def walk(agent: Agent, steps: int) -> None:
        simulate(agent, replace(worlds.tiger(steps)), seed=0)

    for agent in (Agent(update_bound=1), Agent(update_bound=3), Agent(1, update_bound=1)):
        short, long = (seconds(partial(walk, agent, steps)) for steps in (30, 300))
        measured = f"{show(long)}; {long / short:.1f}× a tenth of the steps"
        yield Row(f"`{agent}`, Tiger, 300 steps", measured, "linear", long < 13 * short)
    for agent in (Agent(update_bound=1), Agent(update_bound=2), Agent(reward_bound=3)):
        short, long = (
            seconds(partial(simulate, agent, uniform(10, n), episodes=1000)) for n in (100, 1000)
        )
        job = f"`{agent}`, 10 arms × 1,000 trials × 1,000 episodes"
        yield Row(
            job,
            f"{show(long)}; {long / short:.1f}× a tenth of the trials",
            "linear",
            long < 13 * short,
        )
    city = partial(replace, worlds.restaurant_search())
    episodes: dict[str, Any] = {
        "One greedy episode of 100 trials": lambda: simulate(Agent(10, 1), worlds.two_arm_bandit()),
        "One optimal episode of 10 trials": lambda: simulate(
            Agent(1000), worlds.close_call_bandit(10)
        ),
        "Restaurant Search, optimal walk": lambda: simulate(
            Agent(1000), city(), worlds.RESTAURANT_TRUTH
        ),
        "Restaurant Search, C_m = 1 walk": lambda: simulate(
            Agent(1000, update_bound=1), city(), worlds.RESTAURANT_TRUTH
        ),
    }
    # A hundredth of the times reported for webppl-agents, which is not run here.
    for (job, episode), limit in zip(episodes.items(), (0.026, 0.31, 0.006, 0.055), strict=True):
        taken = seconds(episode)
        yield Row(job, show(taken), show(limit), taken < limit)


def run() -> Iterator[Row]:
    """The rows of this part."""
    yield from _against_peers()
    yield from _against_numpy()
    yield from _against_the_first_release()
    yield from _alone()
