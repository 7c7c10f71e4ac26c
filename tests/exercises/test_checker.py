"""What the checker says about interruptions, forbidden means, crashes and unfinished work."""

import sys
from math import exp

import numpy as np
import pytest

from bounded_agents import Agent, Arm, Bandit, Beta, Discrete
from bounded_agents.exercises import Checker
from tests.exercises.test_checks import solved_run
from tools import handouts, notebooks


def said(topic, key, answer):
    status, details = Checker(topic).exercises[key].mark(answer)
    return "\n".join([status, *details])


def solution_with(topic, name, old, new):
    """A solution with one change to its text."""
    [source] = [
        cell.source
        for path in notebooks.SOLUTIONS.glob("*.ipynb")
        if handouts.topic(notebook := notebooks.read(path)) == topic
        for cell in notebooks.code_cells(notebook)
        if f"def {name}(" in cell.source
    ]
    assert old in source, source
    exec(source.replace(old, new), names := dict(solved_run(topic)[0]))
    return names[name]


def test_an_interrupted_check_withdraws_its_tick_and_an_exit_is_not_yet(capsys):
    def interrupted(*_):
        raise KeyboardInterrupt

    checker = Checker("planning")
    checker.check("ledge", solved_run("planning")[0]["ledge"])
    assert checker.solved("ledge")
    with pytest.raises(KeyboardInterrupt):
        checker.check("ledge", interrupted)
    assert not checker.solved("ledge")
    checker.check("ledge", lambda *_: sys.exit())
    assert "not yet" in capsys.readouterr().out


def test_after_a_restart_nothing_is_called_not_started(capsys, tmp_path, monkeypatch):
    notebook = handouts.blank(notebooks.read(notebooks.SOLUTIONS / "01-planning.ipynb"))
    next(cell for cell in notebook.cells if cell.source == "YOUR ANSWER HERE").source = "Yes."
    notebooks.write(notebook, tmp_path / "mine.ipynb")
    monkeypatch.chdir(tmp_path)
    Checker("planning").summary()
    summary = capsys.readouterr().out
    assert "not started" not in summary and "Run All" in summary
    assert "2 of 3 written questions unanswered" in summary and "model answers" in summary


def by_the_library(known, a, b, trials):
    bandit, planner = Bandit([Arm(Discrete([known])), Arm(Beta(a, b))], trials), Agent
    return [*planner().expected_utilities(bandit).values()]


def row_by_row(a, b, left):
    return np.array([*map(lambda x, y: FAST(x[None], y[None], left)[0], a, b)])


def in_a_comprehension(a, b, left):
    return [FAST(a[[i]], b[[i]], left)[0] for i in range(len(a))]


FAST = solved_run("update_myopia")[0]["fast_values"]


@pytest.mark.parametrize(
    ("topic", "key", "answer", "words"),
    [
        ("learning", "first_pull", lambda *case: by_the_library(*case), "`Agent`"),
        (
            "learning",
            "long_record",
            lambda c, w, *n: Discrete(c, w).after(*n).weights,
            "`Discrete`",
        ),
        ("update_myopia", "fast_values", in_a_comprehension, "loop"),
        ("update_myopia", "fast_values", row_by_row, "loop"),
        ("computing_the_index", "runner_up", lambda P, r, g: np.linalg.det(P), "linear solver"),
        ("planning", "ledge", Checker("planning").exercises["ledge"].expected, "check's own"),
    ],
)
def test_what_a_question_rules_out_is_refused(topic, key, answer, words):
    assert said(topic, key, answer).startswith("not yet\nnot allowed")
    assert words in said(topic, key, answer)


def test_every_question_that_rules_out_the_agent_has_a_check_that_does():
    for path in notebooks.SOLUTIONS.glob("*.ipynb"):
        notebook, ruled_out = notebooks.read(path), False
        for cell in notebook.cells:
            if handouts.LEVEL.search(cell.source):
                text = " ".join(cell.source.lower().split())
                ruled_out = any(
                    w in text
                    for w in ("do not use", "without `", "without using", "without the lib")
                )
            elif ruled_out and (check := handouts.CHECK.search(cell.source)):
                assert Checker(handouts.topic(notebook)).exercises[check[1]].forbids, check[1]


def by_products(chances, weights, wins, losses):
    joint = [w * p**wins * (1 - p) ** losses for p, w in zip(chances, weights, strict=True)]
    return [each / sum(joint) for each in joint]


def by_indexing(belief, transition, likelihood):
    joint = {
        t: likelihood[t] * sum(p * transition[s][t] for s, p in belief.items()) for t in likelihood
    }
    return {state: p / sum(joint.values()) for state, p in joint.items()}


def for_ever(*case):
    return for_ever(*case)


def clue_twice(belief, payoffs, sensor):
    total = -max(sum(p * pays[s] for s, p in belief.items()) for pays in payoffs.values())
    for clue in {clue for row in sensor.values() for clue in row}:
        joint = {s: p * sensor[s].get(clue, 0) for s, p in belief.items()}
        worth = max(sum(p * pays[s] for s, p in joint.items()) for pays in payoffs.values())
        total += sum(joint.values()) * worth
    return total


def pomdp_unnormalised(world, belief, left, bound):
    values = {}
    for action in world.open_actions(next(iter(belief))):
        values[action], futures = 0, {}
        for state, p in belief.items():
            for after, move in world.transition(state, action).items():
                values[action] += p * move * world.utility(state, action, after)
                for seen, sight in world.observe(after, action).items():
                    joint = futures.setdefault(seen, {})
                    joint[after] = joint.get(after, 0) + p * move * sight
        for joint in futures.values() if min(left, bound) > 1 else ():
            later = pomdp_unnormalised(world, joint, left - 1, bound - 1)
            values[action] += sum(joint.values()) * max(later.values())
    return values


def myopic(move, skips=True):
    def values(belief, T, sights, rewards, steps, bound):
        q = rewards @ belief
        for a in range(len(T) * (steps > 1)):
            moved = move(belief, T[a])
            for joint in [moved * column for column in sights[a].T] if bound > 0 else [moved]:
                chance = joint.sum() if bound > 0 else 1
                if chance or not skips:
                    q[a] += (
                        chance
                        * values(joint / chance, T, sights, rewards, steps - 1, bound - 1).max()
                    )
        return q

    return values


LEDGE, SOFTMAX = (solved_run("planning")[0][name] for name in ("ledge", "softmax"))


@pytest.mark.parametrize(
    ("topic", "key", "answer", "words"),
    [
        ("learning", "long_record", by_products, "underflow"),
        (
            "inferring_bounds",
            "posterior",
            lambda xs: [exp(x) / sum(map(exp, xs)) for x in xs],
            "underflow",
        ),
        ("learning", "update", by_indexing, "missing from a dict"),
        ("gittins_index", "joint_values", for_ever, "no last step"),
        ("learning", "clue", clue_twice, "normalised"),
        ("reward_myopia", "pomdp_values", pomdp_unnormalised, "not normalised"),
        ("update_myopia", "myopic_values", myopic(lambda b, T: T @ b), "transposed"),
        ("update_myopia", "myopic_values", myopic(np.dot, skips=False), "impossible observation"),
        ("planning", "ledge", lambda *case: round(LEDGE(*case), 2), "rounded too far"),
        (
            "planning",
            "softmax",
            lambda *case: {action: round(p, 2) for action, p in SOFTMAX(*case).items()},
            "rounded too far",
        ),
    ],
)
def test_crashes_and_common_slips_get_their_diagnosis(topic, key, answer, words):
    assert words in said(topic, key, answer).rpartition("likely slip: ")[2]
    assert "likely slip" in said(topic, key, answer)


def test_unflipped_constraints_are_not_blamed_on_a_missing_return():
    answer = solution_with("computing_the_index", "restart_values", "A_ub, b_ub,", "-A_ub, -b_ub,")
    assert "flip the sign" in said("computing_the_index", "restart_values", answer)
