"""One method makes a policy, and every tool obeys it."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest

from bounded_agents import (
    Agent,
    Arm,
    Bandit,
    Beta,
    GittinsAgent,
    Policy,
    TooLarge,
    World,
    evaluate,
    imagine,
    plots,
    simulate,
    worlds,
)

BANDIT = Bandit([Arm(Beta(1, 3)), Arm(Beta(3, 1), prize=2)], trials=5)
DOORS = World(
    prior={"left": 0.25, "right": 0.75},
    actions=("left", "right"),
    transition=lambda side, action: {side: 1},
    utility=lambda side, action, _: float(side == action),
    horizon=2,
)


class Superstitious(Policy):
    """Its chances depend on the order of all that has happened."""

    def action_probabilities(self, world, history=()):
        lean = (
            0.1 + 0.8 * (sum(t * (arm + prize) for t, (arm, prize) in enumerate(history)) % 3) / 2
        )
        return {0: lean, 1: 1 - lean}


class Asks(Policy):
    """Passes each question on, so the answers must be those of the fast path."""

    def __init__(self, policy):
        self.policy = policy

    def action_probabilities(self, world, history=()):
        return self.policy.action_probabilities(world, history)


def win_stay_lose_shift(seen):
    arm = np.where(seen.last_reward > 0, seen.last, 1 - seen.last)
    return np.where(seen.last[:, None] < 0, 0.5, 0.1 + 0.8 * np.eye(2)[arm % 2])


def late_habit(seen):
    return win_stay_lose_shift(seen) if seen.trial >= 3 else np.full(seen.pulls.shape, 0.5)


def over_every_history(policy, truth):
    total = 0
    for record in product([(0, 0), (0, 1), (1, 0), (1, 2)], repeat=BANDIT.trials):
        luck = math.prod(truth[arm] if prize else 1 - truth[arm] for arm, prize in record)
        choices = [policy.action_probabilities(BANDIT, record[:t]) for t in range(len(record))]
        chance = math.prod(p[arm] for p, (arm, _) in zip(choices, record, strict=True))
        total += luck * chance * sum(prize for _, prize in record)
    return total


@pytest.mark.parametrize(
    "policy", [Superstitious(), Policy.of(win_stay_lose_shift), Policy.of(late_habit)]
)
def test_evaluate_keeps_apart_the_histories_that_a_policy_tells_apart(policy):
    truth = [0.8, 0.3]
    total = over_every_history(policy, truth)
    assert evaluate(policy, BANDIT, truth) == pytest.approx(total, abs=1e-12)
    assert evaluate(Asks(policy), BANDIT, truth) == pytest.approx(total, abs=1e-12)
    totals = simulate(policy, BANDIT, truth, episodes=20_000, seed=0).totals
    assert abs(totals.mean() - total) < 5 * totals.std() / 20_000**0.5


def test_one_method_serves_a_bandit_and_the_same_problem_as_a_world():
    policy, history = Superstitious(), [(0, 1.0), (1, 0.0), (1, 2.0)]
    assert evaluate(policy, BANDIT.as_world()) == pytest.approx(evaluate(policy, BANDIT))
    for world in (BANDIT, BANDIT.as_world()):
        assert policy.log_likelihood(world, history) == pytest.approx(math.log(0.1 * 0.9 * 0.5))


@pytest.mark.parametrize(
    ("policy", "world"),
    [
        (Agent(2, update_bound=1), BANDIT),
        (GittinsAgent(0.8), BANDIT),
        (Policy.of(win_stay_lose_shift), BANDIT),
        (Agent(0.1), worlds.tiger(3)),
        (Agent(3, reward_bound=2), worlds.mountain(horizon=5)),
        (Agent(1), DOORS),
    ],
)
def test_asking_one_history_at_a_time_agrees_with_the_arrays(policy, world):
    slow, fast = (simulate(p, world, episodes=30, seed=1) for p in (Asks(policy), policy))
    assert [*map(slow.history, range(30))] == [*map(fast.history, range(30))]
    assert evaluate(Asks(policy), world) == pytest.approx(evaluate(policy, world), abs=1e-12)
    start = fast.states[0][0] if world is DOORS else None
    expected = policy.log_likelihood(world, fast.history(), start)
    assert Asks(policy).log_likelihood(world, fast.history(), start) == pytest.approx(expected)


class Loyal(Agent):
    def action_probabilities(self, world, history=()):
        return {0: 1.0}


class Contrary(Agent):
    def expected_utilities(self, world, history=()):
        return {arm: -q for arm, q in super().expected_utilities(world, history).items()}


class Loyalty:
    action_probabilities = Loyal.action_probabilities


class LoyalIndex(Loyalty, GittinsAgent):
    pass


class Grandchild(Loyal):
    pass


@pytest.mark.parametrize(
    "policy", [Loyal(), Contrary(reward_bound=1), LoyalIndex(0.9), Grandchild()]
)
def test_a_subclass_that_changes_how_it_chooses_is_obeyed(policy):
    assert not simulate(policy, BANDIT, episodes=20).actions.any()
    assert evaluate(policy, BANDIT) == pytest.approx(5 / 4)
    assert policy.log_likelihood(BANDIT, [(0, 0), (0, 1)]) == 0
    assert type(policy).__name__ in plots.label(policy)
    with pytest.raises(TypeError, match="follows its plan"):
        imagine(policy, BANDIT.as_world())


def test_a_subclass_that_leaves_the_choosing_alone_keeps_the_fast_path():
    class Named(Agent):
        name = "Ada"

    long = Bandit([Arm(Beta(1, 1))] * 2, 60)
    assert evaluate(Named(), long) == pytest.approx(38.562343246635564, abs=1e-9)


def test_a_policy_in_an_mdp_learns_its_start_from_the_prior_or_by_name():
    class ByPrior(Policy):
        def action_probabilities(self, world, history=()):
            return dict(world.prior)

    class ByName(Policy):
        def action_probabilities(self, world, history=(), start=None):
            return {start: 1}

    for policy in (ByPrior(), ByName()):
        assert evaluate(policy, DOORS) == 2
        assert policy.log_likelihood(DOORS, [("left", "left")]) == 0


def test_seen_has_the_last_pull_and_keeps_what_it_saw():
    log = []
    runs = simulate(lambda seen: log.append(seen) or win_stay_lose_shift(seen), BANDIT, episodes=4)
    assert [seen.pulls.sum() for seen in log] == [0, 4, 8, 12, 16]
    assert (log[0].last == -1).all() and not log[0].last_reward.any()
    assert (np.transpose([seen.last for seen in log[1:]]) == runs.actions[:, :-1]).all()
    assert (np.transpose([seen.last_reward for seen in log[1:]]) == runs.rewards[:, :-1]).all()


def test_the_plots_name_any_policy():
    @dataclass(frozen=True)
    class Fixed(Policy):
        arm: int

        def action_probabilities(self, world, history=()):
            return {self.arm: 1}

    players = [Fixed(1), Superstitious(), Policy.of(late_habit)]
    ax = plots.learning_curves({player: simulate(player, BANDIT) for player in players})
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names[0].endswith("Fixed(arm=1)") and names[1:] == ["Superstitious", "late habit"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [({2: 1}, "chose 2, which is not among"), ({0: 0.5}, "sum to 0.5"), (0, "must be a dict")],
)
def test_a_bad_answer_names_the_policy(answer, words):
    class Broken(Policy):
        def action_probabilities(self, world, history=()):
            return answer

    with pytest.raises((TypeError, ValueError), match=f"Broken.action_probabilities.*{words}"):
        simulate(Broken(), BANDIT)


def test_too_many_histories_are_refused_early():
    asked = []

    class Counted(Superstitious):
        def action_probabilities(self, world, history=()):
            asked.append(1)
            return super().action_probabilities(world, history)

    with pytest.raises(TooLarge, match="use simulate"):
        evaluate(Counted(), Bandit(BANDIT.arms, 60))
    assert len(asked) < 2000
