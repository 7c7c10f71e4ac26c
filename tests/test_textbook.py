"""MDPs as other courses pose them, against linear algebra and published values."""

from dataclasses import replace
from itertools import product
from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import poisson

from bounded_agents import (
    Agent,
    Arm,
    Bandit,
    Beta,
    Discrete,
    TooLarge,
    World,
    belief,
    beliefs,
    evaluate,
    exponential,
    gittins,
    gridworld,
    hyperbolic,
    imagine,
    plain,
    plots,
    simulate,
    worlds,
)

#: Each side is worth 1 to whoever names it, and then everyone is in the hall.
DOORS = World(
    prior={"left": 0.25, "right": 0.75},
    actions=lambda s: ("rest",) if s == "hall" else ("left", "right"),
    transition=lambda s, a: {"hall": 1},
    utility=lambda s, a, _: float(s == a),
    horizon=2,
)


def from_arrays(P, R, horizon=inf):
    return World(
        prior=dict.fromkeys(range(len(R)), 1 / len(R)),
        actions=range(len(P)),
        transition=lambda s, a: dict(enumerate(P[a][s])),
        utility=lambda s, a, _: R[s][a],
        horizon=horizon,
    )


def four_by_three(horizon=inf, street=-0.04):
    """Russell and Norvig's world, figure 17.1."""
    goals = {"G": 1, "P": -1}
    return gridworld("...G\n.#.P\n@...", goals, horizon=horizon, street=street, slip=0.2, bump=True)


def test_the_agent_sees_where_an_mdp_starts():
    for agent in (Agent(), Agent(reward_bound=1), Agent(update_bound=0)):
        assert evaluate(agent, DOORS) == 1
        assert simulate(agent, DOORS, episodes=50).totals.min() == 1
        assert imagine(agent, DOORS, episodes=50).totals.min() == 1
    assert Agent().expected_utilities(DOORS, start="left") == {"left": 1, "right": 0}
    assert plain.expected_utilities(Agent(), DOORS, "left") == {"left": 1, "right": 0}
    assert Agent().log_likelihood(DOORS, [("left", "hall")], start="right") == -inf
    assert beliefs(DOORS, [("left", "hall")]) == [DOORS.prior, {"hall": 1}]


def test_the_start_is_needed_only_where_it_matters():
    for question in (Agent().expected_utilities, Agent().action_probabilities):
        with pytest.raises(ValueError, match="Pass start="):
            question(DOORS)
    with pytest.raises(ValueError, match="Pass start="):
        Agent(1).log_likelihood(DOORS, [("left", "hall")])
    assert Agent().expected_utilities(DOORS, [("left", "hall")]) == {"rest": 0}
    assert Agent(0).action_probabilities(DOORS) == {"left": 0.5, "right": 0.5}
    stays = replace(DOORS, transition=lambda s, a: {s: 1})
    assert Agent().log_likelihood(stays, [("left", "left")]) == 0


def test_start_states_may_offer_different_actions():
    world = replace(DOORS, prior={"left": 0.5, "hall": 0.5})
    assert evaluate(Agent(), world) == evaluate(Agent(reward_bound=1), world) == 0.5
    assert belief(world, [("rest", "hall")]) == {"hall": 1}


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from([0, 0.5, 0.95, 0.995]))
def test_endless_values_are_the_best_of_every_policy_by_linear_algebra(seed, gamma):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 5))
    # Sparse rows give cycles and closed classes, where value iteration is slowest.
    P = (
        rng.random((2, n, n)) * (rng.random((2, n, n)) < 0.3)
        + np.eye(n)[rng.integers(n, size=(2, n))]
    )
    P, R, states = P / P.sum(axis=2, keepdims=True), rng.normal(0, 5, (n, 2)), np.arange(n)
    V = np.max(
        [
            np.linalg.solve(np.eye(n) - gamma * P[policy, states], R[states, policy])
            for policy in product((0, 1), repeat=n)
        ],
        axis=0,
    )
    world, discount = from_arrays(P, R), exponential(gamma)
    table = Agent(discount=discount).value_table(world)
    found = [[*table[s].values()] for s in range(n)]
    np.testing.assert_allclose(found, R + gamma * (P @ V).T, rtol=0, atol=1e-9)
    total = evaluate(Agent(discount=discount), world, discount=discount)
    assert total == pytest.approx(V.mean(), abs=1e-9)


@pytest.mark.parametrize(
    "options", [{"alpha": 2}, {"alpha": 2, "sophisticated": True}, {"reward_bound": 3}, {}]
)
def test_no_horizon_is_the_limit_of_long_ones(options):
    agent, judge = Agent(discount=exponential(0.7), **options), exponential(0.6)
    endless, long = four_by_three(), four_by_three(150)
    assert agent.expected_utilities(endless) == pytest.approx(
        agent.expected_utilities(long), abs=1e-9
    )
    expected = evaluate(agent, long, discount=judge)
    assert evaluate(agent, endless, discount=judge) == pytest.approx(expected, abs=1e-9)


def test_endless_episodes_are_followed_until_they_end():
    agent, world = Agent(discount=exponential(0.99)), four_by_three()
    assert evaluate(agent, world) == pytest.approx(evaluate(agent, four_by_three(900)), abs=1e-9)
    runs = simulate(agent, world, episodes=200)
    assert {world.symbol(states[-1]) for states in runs.states} <= {"G", "P"}
    assert runs.rewards.shape == (200, max(map(len, runs.actions)))


def test_what_has_no_answer_without_a_horizon_says_why():
    loop, patient = from_arrays([[[1]]], [[1]]), Agent(discount=exponential(0.9))
    for agent in (Agent(), Agent(discount=exponential(1)), Agent(discount=hyperbolic(1))):
        with pytest.raises(ValueError, match="exponential discount below 1"):
            agent.expected_utilities(loop)
    for call in (simulate, evaluate):
        with pytest.raises(TooLarge, match="must end by themselves"):
            call(patient, loop)
    with pytest.raises(ValueError, match="no last step"):
        imagine(patient, loop)
    with pytest.raises(ValueError, match="needs an MDP"):
        replace(worlds.tiger(), horizon=inf)


def test_the_four_by_three_world_has_the_published_values():
    # Russell and Norvig, third edition, figure 17.3. There the cell that is left earns -0.04.
    published = [[0.812, 0.868, 0.918], [0.762, None, 0.660], [0.705, 0.655, 0.611, 0.388]]
    table = Agent().value_table(four_by_three(200))
    assert len(table) == 9
    for spot, q in table.items():
        expected = published[spot.cell[0]][spot.cell[1]]
        assert max(q.values()) - 0.04 == pytest.approx(expected, abs=6e-4)


def test_beside_the_pit_the_best_move_is_into_the_wall_and_the_map_shows_it():
    world = four_by_three(500, street=-0.01)
    table = Agent().value_table(world)
    assert {spot.cell: max(q, key=q.get) for spot, q in table.items()}[1, 2] == "left"
    ax = plots.value_map(world, table)
    tips = {tuple(path.vertices[0].round(2)) for path in ax.collections[1].get_paths()}
    assert len(tips) == 9 and (1.54, 1) in tips
    shown = {text.get_position(): text.get_text() for text in ax.texts}
    assert all(shown[s.cell[::-1]] == f"{max(q.values()):.2f}" for s, q in table.items())


@pytest.mark.parametrize(
    "agent", [Agent(), Agent(2, reward_bound=2), Agent(discount=hyperbolic(1))]
)
def test_a_value_table_gives_every_state_the_whole_horizon(agent):
    world = four_by_three(2)
    table = agent.value_table(world)
    assert len(table) == 9
    for spot, q in table.items():
        assert q == pytest.approx(plain.expected_utilities(agent, world, spot), abs=1e-12)


def test_a_value_table_of_an_endless_world_stops_at_the_horizon():
    counter = replace(DOORS, prior={0: 1}, transition=lambda s, a: {s + 1: 1})
    assert list(Agent().value_table(counter)) == [0, 1, 2]


def test_jacks_car_rental_has_the_value_in_sutton_and_barto():
    def day(asked, returned):
        cars, up_to = np.arange(21), np.arange(60)
        hired = np.minimum(cars[:, None], up_to)
        night = np.minimum((cars[:, None] - hired)[:, :, None] + up_to, 20)
        chance = np.outer(poisson.pmf(up_to, asked), poisson.pmf(up_to, returned)).ravel()
        moves = [np.bincount(row.ravel(), chance, 21) for row in night]
        return moves, (10 * hired @ poisson.pmf(up_to, asked)).tolist()

    (first, income), (second, more) = day(3, 3), day(4, 2)
    lots = list(product(range(21), repeat=2))

    def transition(cars, moved):
        chances = np.outer(first[min(cars[0] - moved, 20)], second[min(cars[1] + moved, 20)])
        return dict(zip(lots, chances.ravel().tolist(), strict=True))

    def utility(cars, moved, _):
        return income[min(cars[0] - moved, 20)] + more[min(cars[1] + moved, 20)] - 2 * abs(moved)

    rental = World(
        prior={(0, 0): 1},
        actions=lambda cars: range(-min(5, cars[1]), min(5, cars[0]) + 1),
        transition=transition,
        utility=utility,
        horizon=inf,
    )
    table = Agent(discount=exponential(0.9)).value_table(rental)
    assert max(table[0, 0].values()) == pytest.approx(421.41, abs=0.01)
    assert max(table[20, 0], key=table[20, 0].get) == 5


ROUNDED = {
    "six digits": ([0.333333] * 3, [1 / 3] * 3),
    "single precision": (np.float32([0.1, 0.2, 0.7]), [0.1, 0.2, 0.7]),
    "a complement": ([0.8, 0.1, 0.1, 1 - 0.8 - 0.1 - 0.1], [0.8, 0.1, 0.1, 0]),
    "far out": ([0.33] * 3, None),
}


def uses_of(p):
    by_number, n = dict(enumerate(p)), len(p)
    die = World(
        prior={0: 1},
        actions=[0],
        transition=lambda *_: by_number,
        utility=lambda s, a, t: t,
        horizon=1,
    )
    stays = replace(die, transition=lambda s, a: {s: 1})
    arms = [Arm(Discrete([i / 4]), 4) for i in range(n)]
    joint = Bandit.joint([(1, [dict.fromkeys(range(n), 1 / n)])], 1)
    return [
        lambda: evaluate(Agent(), die),
        lambda: plain.expected_utilities(Agent(), die)[0],
        lambda: evaluate(Agent(), replace(stays, prior=by_number)),
        lambda: evaluate(Agent(), replace(die, observation=lambda *_: by_number), truth=0),
        lambda: evaluate(Agent(), Bandit.joint([(1, [by_number])], 1)),
        lambda: evaluate(Agent(), joint, truth=[by_number]),
        lambda: evaluate(lambda seen: np.array([p]), Bandit(arms, 1)),
        lambda: evaluate(Agent(), gridworld("@.A", {"A": by_number}, horizon=2, street=0)),
        lambda: gittins.indices([p] * n, range(n), 0.5)[0],
    ]


@pytest.mark.parametrize("case", ROUNDED)
@pytest.mark.parametrize("use", range(9))
def test_chances_that_miss_one_by_rounding_are_scaled_everywhere(case, use):
    typed, meant = ROUNDED[case]
    if meant is None:
        with pytest.raises(ValueError, match=r"0\.99"):
            uses_of(typed)[use]()
    else:
        assert uses_of(typed)[use]() == pytest.approx(uses_of(meant)[use](), abs=1e-7)


def test_a_single_chance_may_be_a_rounding_error_out_of_range():
    below = 1 - 0.8 - 0.1 - 0.1
    assert Discrete([below, 1 - below * 8], [1, below]) == Discrete([0, 1], [1, 0])
    assert evaluate(Agent(), Bandit([Arm(Beta(1, 1))], 3), truth=[below]) == 0


def test_single_precision_does_not_bias_a_large_simulation():
    die = from_arrays(np.float32([[[0.1, 0.9]] * 2]), [[0], [0]], horizon=1)
    runs = simulate(Agent(), replace(die, utility=lambda s, a, t: t == 0), episodes=400_000, seed=0)
    assert runs.totals.mean() == pytest.approx(0.1, abs=5 * 0.3 / 400_000**0.5)
