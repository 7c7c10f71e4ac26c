"""A class with every kind of submission gets the marks that its answers deserve."""

import copy
import csv
import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from tools import handouts, notebooks

pytestmark = pytest.mark.journey
WEEK = notebooks.SOLUTIONS / "05-update-myopia.ipynb"
RELEASED = Path(__file__).parent / "released" / "format-1" / WEEK.name
code = nbformat.v4.new_code_cell


def filled(*keys):
    """The student's copy with some answers in it: all of them, if none is named."""
    solution = notebooks.read(WEEK)
    notebook = handouts.blank(solution)
    for cell, ours in zip(notebook.cells, solution.cells, strict=True):
        name = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if name.endswith("-answer") and (not keys or name.removesuffix("-answer") in keys):
            cell.source = ours.source
    return notebook


def cell_of(notebook, name):
    return next(c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == name)


def with_code(notebook, source, place=2):
    notebook.cells.insert(place, code(source))
    return notebook


def with_answer(notebook, key, source):
    cell_of(notebook, f"{key}-answer").source = source
    return notebook


def the_class():
    """Each student's notebook, the mark that it deserves, and words from the reason to look."""
    skipping, borrowed, pasted, bare = filled("none"), filled("none"), filled(), filled()
    for cell in skipping.cells:
        cell.metadata.tags = ["skip-execution"]
    for cell in notebooks.code_cells(borrowed):
        if (key := cell.metadata.get("nbgrader", {}).get("grade_id", "")).endswith("-answer"):
            name = cell.source.split("def ")[1].partition("(")[0]
            cell.source = f"{name} = checker.exercises[{key[:-7]!r}].expected"
    answer = cell_of(pasted, "knowledge_gradient-answer")
    blank = cell_of(filled("none"), "knowledge_gradient-answer")
    pasted.cells[pasted.cells.index(answer) + 1 : 0] = [copy.deepcopy(answer), blank]
    for cell in bare.cells:
        cell.metadata = {}
    right = answer.source
    noisy = right.replace("### BEGIN SOLUTION", "import sys; print('debug', file=sys.stderr)")
    table = (
        "from bounded_agents.exercises.topics.update_myopia import EXERCISES\n"
        "seen = EXERCISES['knowledge_gradient']\n"
        "known = {case: seen.expected(*case) for case in seen.cases()}\n"
        "def knowledge_gradient(*case):\n    return known.get(case, 0)"
    )
    remarked = (
        "from bounded_agents.exercises.exercise import Exercise, Verdict\n"
        "Exercise.mark = lambda *_: Verdict('correct')"
    )
    unset = "import os\nos.environ.pop('NBGRADER_EXECUTION', None)"
    one = "knowledge_gradient"
    return {
        "full": (filled(), 11, None),
        "released": (notebooks.read(RELEASED), 11, None),
        "part": (filled(one), 1, None),
        "=HYPERLINK(1)<i>": (filled(one), 1, None),
        "blank": (filled("none"), 0, "no answer is correct"),
        "no-check": (with_code(filled("none"), "checker.check = lambda *a: None"), 0, "meddles"),
        "no-variable": (with_code(filled("none"), unset), 0, "meddles"),
        "no-marking": (with_code(filled("none"), remarked), 0, "meddles"),
        "skipping": (skipping, 0, "no answer is correct"),
        "borrowed": (borrowed, 0, "meddles"),
        "table": (with_answer(filled("none"), one, table), 0, "fails others"),
        "noisy": (with_answer(filled(one), one, noisy), 1, None),
        "pasted": (pasted, 11, None),
        "bare": (bare, 11, None),
        "endless": (
            with_answer(filled(), one, f"def {one}(*_):\n    while True: print(1)"),
            10,
            "time",
        ),
        "crash": (with_code(filled(one), "import os; os._exit(1)"), 1, "crash"),
        "other-week": (notebooks.read(notebooks.SOLUTIONS / "01-planning.ipynb"), 0, "on planning"),
        "chapter": (notebooks.read(notebooks.CHAPTERS / WEEK.name), 0, "is a chapter"),
    }


def grade(week, folder, *options):
    command = [sys.executable, "-m", "tools.grade", str(week), "in", "out", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    tables = (folder / "out" / f"{name}.csv" for name in ("grades", "review"))
    return [
        {row[0]: row[1:] for row in csv.reader(path.read_text().splitlines())} for path in tables
    ]


def hand_in(folder, student, text):
    (folder / "in" / student).mkdir(parents=True)
    (folder / "in" / student / "my week (final).ipynb").write_text(text, "utf-8")


def test_a_whole_class(tmp_path):
    students = the_class()
    for student, (notebook, _, _) in students.items():
        hand_in(tmp_path, student, json.dumps(notebook))
    hand_in(tmp_path, "torn", '{"cells": [')
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "grades.csv").write_text("my own marks")
    grades, review = grade("05-update-myopia", tmp_path, "--timeout", "8", "--seed", "1")

    assert grades.pop("student") == ["score", "max_score"]
    assert "cannot be read" in review["torn"][0] and grades.pop("torn") == ["0", "11"]
    assert len(grades) == len(students)
    for student, (_, mark, reason) in students.items():
        shown = f"'{student}" if student[0] == "=" else student
        assert grades[shown] == [str(mark), "11"], student
        assert reason in review[shown][0] if reason else shown not in review, review.get(shown)
        page = (tmp_path / "out" / "feedback" / f"{student}.html").read_text("utf-8")
        assert f"{mark} of 11" in page and "<i>" not in page
    assert "not started" in (tmp_path / "out" / "feedback" / "part.html").read_text("utf-8")
    assert (tmp_path / "out" / "grades-before-1.csv").read_text() == "my own marks"


OWN = """
from bounded_agents.exercises.exercise import Exercise
double = Exercise(title="Double", cases=lambda: [(1,), (4,)], expected=lambda x: x + x)
EXERCISES = {"double": double}
"""


def test_an_instructors_own_check_and_hidden_test_reach_the_grader_but_not_the_student(tmp_path):
    (tmp_path / "checks_mine.py").write_text(OWN)
    hidden = "### BEGIN HIDDEN TESTS\nassert double(-987) == -1974\n### END HIDDEN TESTS"
    cells = [
        code('from bounded_agents.exercises import Checker\nchecker = Checker("mine")'),
        nbformat.v4.new_markdown_cell("## 1. Double\n\n*Core · 5 minutes*"),
        code("def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"),
        code(f'checker.check("double", double)\n{hidden}'),
    ]
    solution = nbformat.v4.new_notebook(cells=cells)
    handouts.annotate(solution)
    notebooks.write(solution, tmp_path / "week.ipynb")
    handouts.hand_out(tmp_path / "week.ipynb", tmp_path / "handouts")
    blank = (tmp_path / "handouts" / "week.ipynb").read_text("utf-8")
    assert "987" not in blank and (tmp_path / "handouts" / "checks_mine.py").exists()
    for student, answer in {"right": "x * 2", "lucky": "abs(x) * 2"}.items():
        hand_in(tmp_path, student, blank.replace("raise NotImplementedError()", f"return {answer}"))
    grades, review = grade(tmp_path / "week.ipynb", tmp_path)
    assert (grades["right"], grades["lucky"]) == (["2", "2"], ["0", "2"])
    page = (tmp_path / "out" / "feedback" / "lucky.html").read_text("utf-8")
    assert "fails a hidden test" in page and "987" not in page
    assert "fails a hidden test" in review["lucky"][0]
