"""A cell runs as if the page had been run from the top, with only what it needs."""

import json
from collections import Counter

import pytest

from tools.kernel import page as kernel


class Tab:
    def __init__(self, *originals):
        self.originals, self.outputs = list(originals), []
        self.page = kernel.Page(lambda output: self.outputs.append(json.loads(output)))

    def run(self, cell=-1, edits=()):
        sources = [dict(edits).get(i, source) for i, source in enumerate(self.originals)]
        self.outputs.clear()
        request = ["run", sources, self.originals, [cell % len(sources)]]
        self.reply = json.loads(self.page.handle(json.dumps(request)))
        return "".join(output["text"] for output in self.outputs if output["kind"] == "text")


PAGES = {
    "the latest binding": ["x = 1", "x = 2", "print(x)"],
    "a name that a function looks up later": ["def f():\n    return g()", "g = lambda: 5", "f()"],
    "a function in a list": ["def f():\n    return y\nall = [f]", "y = 3", "all[0]()"],
    "a method that changes": ["x = []", "x.append(1)", "x.append(2)\nx"],
    "an item and an augmented assignment": ["x = {0: [1]}", "x[1] = 2\nx[0] += [3]", "x"],
    "an augmented name": ["x = [1]", "x += [2]\nx"],
    "a second name": ["x = [[]]\ny = x[0]", "y.append(1)", "x"],
    "a change inside a function": ["x = []\ndef f():\n    x.append(1)", "f()", "f()\nx"],
    "a global": ["n = 0\ndef f():\n    global n\n    n += 1", "f()", "n"],
    "a branch not taken": ["x = 1", "if False:\n    x = 2", "x"],
    "random numbers": ["import random\nr = random.Random(0)", "a = r.random()", "r.random()"],
    "a module's seed": ["import random", "random.seed(1)", "random.random()"],
    "a star": ["from math import *", "floor(pi)"],
    "a class": ["k = 2\nclass A:\n    j = k", "A.j"],
}


@pytest.mark.parametrize("case", PAGES)
def test_the_last_cell_gives_what_a_run_from_the_top_gives_every_time(case, capsys):
    *earlier, last = "\n".join(PAGES[case]).splitlines()
    exec("\n".join(earlier), names := {})
    value = eval(last, names)
    expected = capsys.readouterr().out + f"{value!r}\n" * (value is not None)
    tab = Tab(*PAGES[case])
    assert [tab.run(), tab.run()] == [expected] * 2


def test_a_readers_cell_may_change_an_object_in_any_way():
    tab = Tab("import heapq\nx = [2]", "pass", "x")
    assert tab.run(edits={1: "heapq.heappush(x, 1)"}) == "[1, 2]\n"
    assert tab.run() == "[2]\n"


RUNS = Counter()


def test_work_is_done_only_if_needed_and_again_only_if_out_of_date(monkeypatch):
    monkeypatch.setattr("builtins.work", lambda name, x: RUNS.update([name]) or x, raising=False)
    tab = Tab("a = work('a', 1)\nb = work('b', 2)\nprint('hush')", "c = work('c', a + 1)", "c")
    assert [tab.run(), tab.run(edits={2: "c + 1"})] == ["2\n", "3\n"]
    assert dict(RUNS) == {"a": 1, "c": 1}
    assert tab.run(edits={0: "a = work('a', 5)"}) == "6\n"
    assert dict(RUNS) == {"a": 2, "c": 2}


def test_a_memo_does_not_outlive_an_edit_to_what_it_calls():
    tab = Tab("from functools import cache\n@cache\ndef f():\n    return k", "k = 1", "f()")
    assert [tab.run(), tab.run(edits={1: "k = 2"})] == ["1\n", "2\n"]


def test_a_broken_cell_stops_only_those_that_need_it():
    tab, broken = Tab("x = 1", "x = 2", "y = 3", "x", "y"), {1: "x = (2"}
    assert tab.run(4, broken) == "3\n"
    assert tab.run(3, broken) == ""
    assert tab.reply["error"]["lines"] == [{"cell": 1, "line": 1, "code": "x = (2"}]


def test_a_package_is_asked_for_only_by_a_cell_that_uses_it(monkeypatch):
    monkeypatch.setattr(kernel, "find_spec", lambda name: None)
    tab = Tab("import math, scipy", "math.floor(2.5)", "scipy.__name__")
    assert tab.run(1) == "2\n"
    assert (tab.run(2), tab.reply) == ("", {"needs": "scipy"})


def test_a_run_counts_off_the_statements_that_it_needs():
    tab = Tab("x = 1\nunused = 2", "y = x", "y")
    tab.run()
    assert [output["text"] for output in tab.outputs if output["kind"] == "status"] == [
        "Running the earlier code that it needs: step 1 of 3…",
        "Running the earlier code that it needs: step 2 of 3…",
        "Running: step 3 of 3…",
    ]
