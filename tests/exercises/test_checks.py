"""Every check, tried on the blank stub, on wrong answers, and on another right answer."""

import copy
import importlib
import re
from functools import cache

import numpy as np
import pytest

from bounded_agents.exercises import Checker
from bounded_agents.exercises.checker import topics
from tools import handouts, marking, notebooks

KEYS = [(topic, key) for topic in topics() for key in Checker(topic).exercises]
every_check = pytest.mark.parametrize(("topic", "key"), KEYS)


def trial_answers(topic, key):
    return importlib.import_module(f"tests.exercises.answers.{topic}").ANSWERS[key]


@cache
def untouched_run(topic):
    """The names left by running a whole student notebook, and the keys that it checks."""
    for path in notebooks.SOLUTIONS.parent.glob("*.ipynb"):
        code = "\n".join(cell.source for cell in notebooks.code_cells(notebooks.read(path)))
        if f'Checker("{topic}")' in code:
            names = {}
            exec(code, names)
            return names, code
    raise AssertionError(f"No student notebook uses the topic {topic}.")


@every_check
def test_the_blank_stub_is_not_started(topic, key):
    names, code = untouched_run(topic)
    assert handouts.CHECK.findall(code).count(key) == 1
    stub = names[answer_name(topic, key)]
    assert names["checker"].exercises[key].mark(stub).status == "not started"


@every_check
def test_a_right_answer_written_another_way_is_correct(topic, key):
    right, _ = trial_answers(topic, key)
    assert Checker(topic).exercises[key].mark(right) == ("correct", ())


@every_check
def test_plausible_wrong_answers_get_their_diagnosis(topic, key):
    _, wrong = trial_answers(topic, key)
    assert len(wrong) >= 2
    for answer, diagnosis in wrong:
        status, details = Checker(topic).exercises[key].mark(answer)
        assert status == "not yet"
        assert details[-1].startswith("likely slip: "), details
        assert diagnosis in details[-1], details


@every_check
def test_a_pasted_constant_fails(topic, key):
    exercise, (right, _) = Checker(topic).exercises[key], trial_answers(topic, key)
    cases = list(exercise.cases())
    for case in (cases[0], cases[-1]):
        constant = right(*case)
        assert exercise.mark(lambda *_, constant=constant: constant).status == "not yet"


@every_check
@pytest.mark.parametrize("nonsense", [None, "text", [], float("nan")])
def test_an_answer_of_the_wrong_kind_gets_feedback_and_no_traceback(topic, key, nonsense):
    assert Checker(topic).exercises[key].mark(lambda *_: nonsense).status == "not yet"


@every_check
def test_unseen_cases_are_fair_to_another_right_answer_and_stop_a_table(topic, key):
    exercise, (right, _) = Checker(topic).exercises[key], trial_answers(topic, key)
    solution, cases = solved_run(topic)[0][answer_name(topic, key)], marking.unseen(exercise, 7)
    fair = [cases[i] for i in marking.fair(exercise, solution, cases)]
    assert fair and not {*map(repr, fair)} & {*map(repr, exercise.cases())}
    assert exercise.mark(right, fair) == ("correct", ())


def answer_name(topic, key):
    return re.search(rf'checker\.check\(\s*"{key}",\s*(\w+)', untouched_run(topic)[1])[1]


@cache
def solved_run(topic):
    """The names that a solution notebook defines, and its cells that try the answers out."""
    notebook = next(
        each
        for path in notebooks.SOLUTIONS.glob("*.ipynb")
        if handouts.topic(each := notebooks.read(path)) == topic
    )
    sources, names = [cell.source for cell in notebooks.code_cells(notebook)], {}
    for source in sources:
        if "checker." not in source:
            exec(source, names)
    return names, [source for source in sources if "checker.solved" in source]


def without_zeros(value):
    return {k: v for k, v in value.items() if abs(v) > 1e-4} if isinstance(value, dict) else value


FORMS = [without_zeros, tuple, np.array, lambda v: np.asarray(v).tolist(), lambda v: (x for x in v)]


@every_check
def test_any_form_of_answer_that_is_accepted_can_be_tried_out(topic, key):
    (names, tries), name = solved_run(topic), answer_name(topic, key)
    checker, solution = names["checker"], names[name]
    sample = solution(*copy.deepcopy(next(iter(checker.exercises[key].cases()))))
    tries = [source for source in tries if f'solved("{key}")' in source]
    for form in FORMS if isinstance(sample, dict | list | tuple | np.ndarray) and tries else ():

        def answer(*arguments, form=form):
            return form(solution(*arguments))

        checker.check(key, answer)
        for source in tries:
            exec(source, names | {name: answer})
