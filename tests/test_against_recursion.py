"""The array planner against the plain recursion and brute force, on random worlds and agents."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bounded_agents import (
    Agent,
    Arm,
    Bandit,
    Beta,
    Discrete,
    World,
    evaluate,
    exponential,
    hyperbolic,
    imagine,
    plain,
    simulate,
)
from bounded_agents.planning import backup
from bounded_agents.planning.bandit import lattice
from bounded_agents.planning.bandit import values as bandits

seeds = st.integers(0, 2**32)


@st.composite
def agents(draw):
    alpha = draw(st.sampled_from([math.inf, 0, 0.7, 3, 40]))
    discount = draw(
        st.sampled_from([None, exponential(0.8), hyperbolic(1.5), lambda d: 1.5 if d == 1 else 0.6])
    )
    if draw(st.integers(0, 3)) == 0:
        return Agent(alpha, discount=discount, sophisticated=draw(st.booleans()))
    reward_bound = draw(st.sampled_from([math.inf, 1, 2, 3]))
    return Agent(alpha, reward_bound, draw(st.sampled_from([math.inf, 0, 1, 2])), discount)


def some_chances(rng, values):
    weights = rng.random(len(values)) * (rng.random(len(values)) < 0.7)
    weights[rng.integers(len(values))] += 0.2
    return dict(zip(values, (weights / weights.sum()).tolist(), strict=True))


def random_world(seed):
    """A small MDP or POMDP with endings, and open actions that differ from state to state."""
    rng = np.random.default_rng(seed)
    states = range(rng.integers(2, 5))
    menus = ["ab", *rng.choice(["ab", "ba", "ab", "bcd", "c", ""], len(states) - 1).tolist()]
    moves = {(s, a): some_chances(rng, states) for s in states for a in "abcd"}
    sights = {
        (s, a): some_chances(rng, [(k, frozenset(menus[s] or "ab")) for k in range(2)])
        for s in states
        for a in "abcd"
    }
    pay = rng.normal(size=(len(states), 4, len(states))).round(1)
    return World(
        prior=some_chances(rng, [s for s in states if set(menus[s]) == {"a", "b"}]),
        actions=lambda s: tuple(menus[s]),
        transition=lambda s, a: moves[s, a],
        observation=None if rng.random() < 0.4 else lambda s, a: sights[s, a],
        utility=lambda s, a, after: pay[s, "abcd".index(a), after],
        horizon=int(rng.integers(1, 5)),
    )


def random_bandit(seed):
    """A bandit, and the same problem as a world whose hidden state is the real hypothesis."""
    rng = np.random.default_rng(seed)
    count, trials = int(rng.integers(1, 4)), int(rng.integers(1, 5))
    if rng.random() < 0.4:
        prizes = [[-1, 0.5, 2][: rng.integers(1, 4)] for _ in range(count)]
        hypotheses = [(w, [some_chances(rng, z) for z in prizes]) for w in rng.dirichlet([1, 1, 1])]
        return Bandit.joint(hypotheses, trials), World(
            prior={(h, 0): w for h, (w, _) in enumerate(hypotheses)},
            actions=range(count),
            transition=lambda s, arm: {(s[0], z): p for z, p in hypotheses[s[0]][1][arm].items()},
            observation=lambda s, arm: {s[1]: 1},
            utility=lambda s, arm, after: after[1],
            horizon=trials,
        )
    priors = [
        Beta(1, 1),
        Beta(0.4, 2.5),
        Discrete([0.55]),
        Discrete([0, 1]),
        Discrete([0.2, 0.9], [3, 2]),
    ]
    pool = [Arm(priors[rng.integers(5)], rng.choice([1, 1.5, -1, 0.7])) for _ in range(count)]
    bandit = Bandit([pool[rng.integers(count)] for _ in range(count)], trials)
    return bandit, bandit.as_world()


def branches(world, action):
    """Each way to go on after `action`: its observation, chance, and the world from there."""
    joint = defaultdict(lambda: defaultdict(float))
    for state, p in world.prior.items():
        for after, move in world.transition(state, action).items():
            for seen, sight in world.observe(after, action).items():
                if p * move * sight > 0 and world.open_actions(after) and world.horizon > 1:
                    joint[seen][after] += p * move * sight
    for seen, weights in joint.items():
        total = sum(weights.values())
        prior = {state: p / total for state, p in weights.items()}
        yield seen, total, replace(world, prior=prior, horizon=world.horizon - 1)


def seeing(world, state):
    """An MDP's agent sees where it starts."""
    return replace(world, prior={state: 1}) if world.observation is None else world


def brute_force_total(agent, world):
    if world.observation is None and len(world.prior) > 1:
        return sum(p * brute_force_total(agent, seeing(world, s)) for s, p in world.prior.items())
    total = 0
    rewards = plain.expected_utilities(Agent(reward_bound=1), world)
    for action, p in plain.softmax(plain.expected_utilities(agent, world), agent.alpha).items():
        if p:
            later = sum(
                q * brute_force_total(agent, rest) for _, q, rest in branches(world, action)
            )
            total += p * (rewards[action] + later)
    return total


def check_along_a_history(agent, world, twin, seed):
    runs, likelihood, start = simulate(Agent(alpha=0), world, seed=seed), 0, None
    history = runs.history()
    if twin.observation is None:
        start = runs.states[0][0]
        twin = seeing(twin, start)
    for t, (action, seen) in enumerate(history):
        values = plain.expected_utilities(agent, twin)
        chances = plain.softmax(values, agent.alpha)
        assert agent.expected_utilities(world, history[:t], None if t else start) == pytest.approx(
            values, abs=1e-9
        )
        assert agent.action_probabilities(
            world, history[:t], None if t else start
        ) == pytest.approx(chances, abs=1e-9)
        likelihood += math.log(chances[action]) if chances[action] else -math.inf
        twin = {observation: rest for observation, _, rest in branches(twin, action)}.get(seen)
    assert agent.log_likelihood(world, history, start) == pytest.approx(likelihood, abs=1e-9)


@settings(max_examples=250)
@given(agents(), seeds)
def test_values_chances_and_likelihoods_in_worlds(agent, seed):
    world = random_world(seed)
    check_along_a_history(agent, world, world, seed)


@settings(max_examples=250)
@given(agents(), seeds)
def test_values_chances_and_likelihoods_on_bandits(agent, seed):
    check_along_a_history(agent, *random_bandit(seed), seed)


@settings(max_examples=120)
@given(agents(), seeds)
def test_evaluate_in_worlds_sums_over_every_history(agent, seed):
    world = random_world(seed)
    total = brute_force_total(agent, world)
    assert evaluate(agent, world) == pytest.approx(total, abs=1e-9)
    by_truth = sum(p * evaluate(agent, world, truth=state) for state, p in world.prior.items())
    assert by_truth == pytest.approx(total, abs=1e-9)


@settings(max_examples=120)
@given(agents(), seeds)
def test_evaluate_on_bandits_by_either_route_and_with_little_memory(agent, seed):
    bandit, twin = random_bandit(seed)
    total = brute_force_total(agent, twin)
    for sweep in (False, agent.update_bound > 0):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(bandits, "_sweep_is_cheaper", lambda *_, sweep=sweep: sweep)
            patch.setattr(bandits, "BATCH", 20)
            patch.setattr(backup, "STORED", 10)
            patch.setattr(lattice, "RUN", 5)
            patch.setattr(lattice, "_layout", lattice._layout.__wrapped__)
            assert evaluate(agent, bandit, discount=lambda t: 1) == pytest.approx(total, abs=1e-9)
    assert evaluate(agent, bandit) == pytest.approx(total, abs=1e-9)


@settings(max_examples=60)
@given(agents(), seeds, st.booleans())
def test_simulated_totals_average_to_the_exact_one(agent, seed, on_bandit):
    world = random_bandit(seed)[0] if on_bandit else random_world(seed)
    totals = simulate(agent, world, episodes=4000, seed=seed).totals
    assert abs(totals.mean() - evaluate(agent, world)) <= 5 * totals.std() / 4000**0.5 + 5e-3


@settings(max_examples=60)
@given(agents(), seeds)
def test_imagined_episodes_average_to_what_the_agent_expects(agent, seed):
    world = random_world(seed)
    rewards = imagine(agent, world, episodes=4000, seed=seed).rewards
    felt = rewards @ [agent.discount(d) if agent.discount else 1 for d in range(rewards.shape[1])]
    expected = 0
    for state, chance in world.prior.items():
        values = plain.expected_utilities(agent, seeing(world, state))
        choice = plain.softmax(values, agent.alpha)
        expected += chance * sum(p * values[a] for a, p in choice.items())
    assert abs(felt.mean() - expected) <= 5 * felt.std() / 4000**0.5 + 5e-3
