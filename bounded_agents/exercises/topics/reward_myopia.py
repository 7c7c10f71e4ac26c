"""Checks for the exercises on reward myopia."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ...agents import Agent
from ...priors import Beta
from ...simulation import evaluate, simulate
from ...worlds import Arm, Bandit, GridWorld, World, gridworld, long_shot_bandit, mountain, tiger
from ..exercise import Cases, Exercise, Miss
from ..rules import AGENT


def _routes() -> Cases:
    yield [1, 1, 1, 1], [0, 0, 5, 0]
    yield [2, 0, 0, 0], [1, 1, 0, 1]
    yield [0, 0], [3, -9]
    yield [5, 5], [1, 2]
    rng = np.random.default_rng(0)
    for size in (5, 6, 8, 12):
        yield rng.integers(1, 4, size).tolist(), (np.arange(size) - rng.integers(0, 3)).tolist()


def _first(flags: Any) -> int | None:
    return int(np.argmax(flags)) + 1 if np.any(flags) else None


def _lead(easy: Sequence[float], hard: Sequence[float]) -> Any:
    return np.subtract(hard, easy).cumsum()


def _tallies() -> Cases:
    yield [2, 0], [0, 1], [1, 2], 3
    yield [0, 0], [0, 0], [1.5, 1], 10
    yield [4, 1], [1, 4], [1, 1], 0
    rng = np.random.default_rng(1)
    for arms, alpha in ((2, 1), (3, 5), (4, 10)):
        wins, losses, prizes = rng.integers(1, 5, (3, arms)).tolist()
        yield wins, losses, prizes, alpha


def _greedy(
    wins: Sequence[int], losses: Sequence[int], prizes: Sequence[float], alpha: float, a: float = 1
) -> list[float]:
    arms = [Arm(Beta(a + w, a + f), z) for w, f, z in zip(wins, losses, prizes, strict=True)]
    return [*Agent(alpha, reward_bound=1).action_probabilities(Bandit(arms, 1)).values()]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Named(World):
    """A world that feedback can call by name."""

    name: str

    def __repr__(self) -> str:
        return self.name


def _named(name: str, world: World) -> World:
    return _Named(name=name, **{field.name: getattr(world, field.name) for field in fields(World)})


def _walks() -> Cases:
    lane = gridworld("A.@..B", {"A": 1, "B": 5}, horizon=8, street=-0.1)
    ice = gridworld("A.@.\n#..B", {"A": 1, "B": 5}, horizon=8, slip=0.2)
    for name, world, settings in (
        ("lane", lane, [(8, 2), (8, 1), (8, 3), (2, 4), (4, math.inf)]),
        ("mountain", mountain(), [(12, 4), (12, 6), (5, 6)]),
        ("icy_yard", ice, [(8, 2), (8, 3), (3, 5)]),
    ):
        for left, bound in settings:
            yield _named(name, world), next(iter(world.prior)), left, bound


def _values(
    world: World, belief: Mapping[Any, float], left: int, bound: float, **options: Any
) -> dict[Any, float]:
    agent = Agent(reward_bound=max(1, bound), **options)
    return agent.expected_utilities(replace(world, prior=belief, horizon=left))


def _machine() -> World:
    """A machine that wears out as it runs, and rattles more when it is worn."""
    return World(
        prior={"good": 1},
        actions=("run", "mend"),
        transition=lambda state, action: (
            {"good": 1}
            if action == "mend"
            else {"good": 0.7, "worn": 0.3}
            if state == "good"
            else {"worn": 1}
        ),
        observation=lambda state, _: (
            {"quiet": 1} if state == "good" else {"quiet": 0.2, "rattle": 0.8}
        ),
        utility=lambda _, action, after: -1 if action == "mend" else 4 if after == "good" else -3,
        horizon=8,
    )


def _doubts() -> Cases:
    doors, machine = _named("tiger", tiger()), _named("machine", _machine())
    for p, left, bound in ((0.75, 8, 2), (0.5, 8, 1), (0.5, 8, 3), (0.9, 2, 4), (0.6, 4, math.inf)):
        yield doors, {"left": p, "right": 1 - p}, left, bound
    for p, left, bound in ((1.0, 8, 2), (0.6, 8, 3), (0.8, 4, 6)):
        yield machine, {"good": p, "worn": 1 - p}, left, bound


def _lagging(world: World, belief: Mapping[Any, float], left: int, bound: float) -> Any:
    """The values if each observation came from the state before the step."""
    pairs = World(
        prior={(s, s): p for s, p in belief.items()},
        actions=world.actions,
        transition=lambda s, a: {(s[1], new): p for new, p in world.transition(s[1], a).items()},
        observation=lambda s, a: world.observe(s[0], a),
        utility=lambda s, a, after: world.utility(s[1], a, after[1]),
        horizon=left,
    )
    return Agent(reward_bound=bound).expected_utilities(pairs)


def _unnormalised(world: World, belief: Mapping[Any, float], left: int, bound: float) -> Any:
    """The values if each belief keeps the chance of its observation in it, as a second factor."""
    states = sorted(
        {
            *belief,
            *(
                s
                for a in world.open_actions(next(iter(belief)))
                for old in belief
                for s in world.transition(old, a)
            ),
        }
    )
    weights, values = np.array([belief.get(s, 0) for s in states]), {}
    for action in world.open_actions(states[0]):
        values[action] = (
            weights.sum()
            * _values(world, dict(zip(states, weights / weights.sum(), strict=True)), 1, 1)[action]
        )
        moved = weights @ [
            [world.transition(s, action).get(to, 0) for to in states] for s in states
        ]
        views = [world.observe(s, action) for s in states]
        for seen in set().union(*views) if min(left, bound) > 1 else ():
            if (joint := moved * [view.get(seen, 0) for view in views]).any():
                later = _unnormalised(
                    world, dict(zip(states, joint, strict=True)), left - 1, bound - 1
                )
                values[action] += joint.sum() * max(later.values())
    return values


def _contests() -> Cases:
    hill = _named("mountain", mountain())
    yield from [(hill, 2), (hill, 6), (long_shot_bandit(10), 2), (long_shot_bandit(15), 3)]
    yield Bandit([Arm(Beta(1, 1)), Arm(Beta(1, 2), 2)], 12), 2


def _scores(world: World | Bandit, bound: int, slip: str = "") -> tuple[float, int, int]:
    agent = Agent(reward_bound=bound)
    history = simulate(agent, world, seed=0).history()
    sizes = np.array([agent.plan_size(world, history[:t]) for t in range(len(history))])
    work = {"once": sizes[0], "same": sizes[0] * len(sizes)}.get(slip, sizes.sum())
    lost = evaluate(Agent(), world) - evaluate(agent, world)
    return -lost if slip == "sign" else lost, int(work), Agent().plan_size(world)


def _mazes() -> Cases:
    yield (gridworld("A@..B", {"A": 1, "B": 5}, horizon=8, street=-0.1),)
    yield (gridworld("A@...B", {"A": 2, "B": 3}, horizon=8, street=-0.5),)
    yield (mountain(),)
    marsh = "@~~~B\n.###.\n.....\nA####"
    for cost in (-0.2, -2):
        yield (gridworld(marsh, {"A": 2, "B": 6}, terrain={"~": cost}, horizon=14, street=-0.1),)
    near, far = np.random.default_rng(1).integers((1, 4), (3, 9)).tolist()
    yield (gridworld(f"A{'.' * near}@{'.' * far}B", {"A": 1, "B": 9}, horizon=12, street=-0.1),)


def _judge_potential(given: Any, world: GridWorld) -> Miss | None:
    if not isinstance(given, Mapping):
        return Miss("a dict from state to potential")
    wanted = "potentials that lead a greedy walker along a best route"
    if not all(isinstance(state, type(next(iter(world.prior)))) for state in given):
        return Miss(wanted, "the keys must be states, as `states_of` gives them, not cells")
    if any(abs(value) > 1e-9 for state, value in given.items() if not world.open_actions(state)):
        return Miss("a potential of 0 at every goal", "a goal's potential changes its worth")
    best = evaluate(Agent(), world)

    def succeeds(sign: int) -> bool:
        def utility(state: Any, action: Any, after: Any) -> float:
            rise = given.get(after, 0) - given.get(state, 0)
            return float(world.utility(state, action, after) + sign * rise)

        runs = simulate(Agent(reward_bound=1), replace(world, utility=utility), episodes=20, seed=0)
        return all(
            abs(sum(map(world.utility, states, actions, states[1:])) - best) < 1e-9
            for states, actions in zip(runs.states, runs.actions, strict=True)
        )

    if succeeds(1):
        return None
    # Where she needs no signposts at all, success with the opposite ones proves nothing.
    if succeeds(-1) and not succeeds(0):
        return Miss(wanted, "the sign is reversed; a promising state needs a high potential")
    return Miss(wanted, "she strays; a potential must reflect the goal and the costs still to come")


EXERCISES = {
    "sight_needed": Exercise(
        title="How far must she look?",
        cases=_routes,
        expected=lambda easy, hard: _first(_lead(easy, hard) > 0),
        slips={
            "this is a delay; the bound counts rewards, so it is one more": (
                lambda easy, hard: (_first(_lead(easy, hard) > 0) or 0) - 1
            ),
            "a tie is not enough": lambda easy, hard: _first(_lead(easy, hard) >= 0),
            "this compares single rewards, not totals": (
                lambda easy, hard: _first(np.greater(hard, easy))
            ),
        },
    ),
    "noisy_greedy": Exercise(
        title="Greed with noise",
        cases=_tallies,
        expected=_greedy,
        slips={
            "this ignores the prizes": lambda w, f, z, alpha: _greedy(w, f, [1] * len(z), alpha),
            "this ignores alpha": lambda w, f, z, alpha: _greedy(w, f, z, 1),
            "this leaves out the prior, which adds a win and a loss": (
                lambda w, f, z, alpha: _greedy(w, f, z, alpha, 1e-9)
            ),
        },
    ),
    "mdp_values": Exercise(
        title="The reward-myopic agent for MDPs",
        forbids=(AGENT,),
        cases=_walks,
        expected=lambda world, s, n, c: _values(world, {s: 1}, n, c),
        slips={
            "this counts C_g + 1 rewards": lambda world, s, n, c: _values(world, {s: 1}, n, c + 1),
            "this counts C_g − 1 rewards": lambda world, s, n, c: _values(world, {s: 1}, n, c - 1),
            "this looks past the end of the episode; use `left` too": (
                lambda world, s, n, c: _values(world, {s: 1}, world.horizon, c)
            ),
            "this averages over the next actions; take the best": (
                lambda world, s, n, c: _values(world, {s: 1}, n, c, alpha=0)
            ),
        },
    ),
    "pomdp_values": Exercise(
        title="The reward-myopic agent for POMDPs",
        forbids=(AGENT,),
        accidents={ZeroDivisionError: "an observation with no chance has no posterior; skip it"},
        cases=_doubts,
        expected=_values,
        slips={
            "this counts C_g + 1 rewards": lambda world, b, n, c: _values(world, b, n, c + 1),
            "this counts C_g − 1 rewards": lambda world, b, n, c: _values(world, b, n, c - 1),
            "this looks past the end of the episode; use `left` too": (
                lambda world, b, n, c: _values(world, b, world.horizon, c)
            ),
            "the next belief is not normalised; divide it by the chance of its observation": (
                _unnormalised
            ),
            "this observes the old state; observe the next one": _lagging,
            "the imagined self never learns from its observation": (
                lambda world, b, n, c: _values(world, b, n, c, update_bound=0)
            ),
            "the imagined self sees the state; it should see only the observation": (
                lambda world, b, n, c: _values(
                    replace(world, observation=lambda s, _: {s: 1}), b, n, c
                )
            ),
        },
    ),
    "scorecard": Exercise(
        title="Worse, but cheaper",
        cases=_contests,
        expected=_scores,
        slips={
            "this counts only the first plan": lambda world, c: _scores(world, c, "once"),
            "plans differ in size; pass each one its history": (
                lambda world, c: _scores(world, c, "same")
            ),
            "the loss has the wrong sign": lambda world, c: _scores(world, c, "sign"),
        },
    ),
    "signposts": Exercise(title="A shaping reward", cases=_mazes, judge=_judge_potential),
}
