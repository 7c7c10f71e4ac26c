"""A notebook's way from us to a student and back: handing out, validating and grading."""

import copy
import csv
import shutil
import subprocess
import sys

import nbformat
import pytest

from bounded_agents.exercises.exercise import Exercise, same
from tools import handouts, notebooks

SOLUTION = notebooks.SOLUTIONS / "01-planning.ipynb"


def submission(right, otherwise="raise NotImplementedError()"):
    """The student copy with its first `right` coding exercises solved, and the marks they earn."""
    solution = notebooks.read(SOLUTION)
    notebook, marks, solved = (
        copy.deepcopy(notebooks.read(SOLUTION.parent.parent / SOLUTION.name)),
        0,
        0,
    )
    for cell, ours in zip(*map(notebooks.code_cells, (notebook, solution)), strict=True):
        if handouts.is_answer(ours):
            solved += 1
            wrong = cell.source.replace("raise NotImplementedError()", otherwise)
            cell.source = ours.source if solved <= right else wrong
        elif solved <= right:
            marks += cell.metadata.get("nbgrader", {}).get("points", 0)
    return notebook, marks


def command(folder, *words):
    return subprocess.run(
        [sys.executable, "-m", *words], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("right", "otherwise", "says"),
    [(0, "raise NotImplementedError()", "not started"), (2, "return 0", "not yet"), (99, "", None)],
)
def test_nbval_passes_only_a_correct_notebook(tmp_path, right, otherwise, says):
    notebooks.write(submission(right, otherwise)[0], tmp_path / "mine.ipynb")
    result = command(tmp_path, "pytest", "--nbval-lax", "mine.ipynb")
    assert result.returncode == (1 if says else 0), result.stdout
    assert (says or "passed") in result.stdout
    assert "checker.py" not in result.stdout


def test_nbval_fails_a_blank_notebook_outside_its_root_folder(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    notebooks.write(submission(0)[0], tmp_path / "mine.ipynb")
    result = command(
        tmp_path / "elsewhere", "pytest", "--rootdir=.", "--nbval-lax", "../mine.ipynb"
    )
    assert result.returncode == 1 and "not started" in result.stdout


def test_an_untouched_notebook_runs_to_its_summary():
    notebook, _ = submission(0)
    notebooks.run(notebook)
    assert "0 of" in notebook.cells[-1].outputs[0].text


@pytest.mark.journey
def test_nbgrader_gives_full_partial_and_zero_marks(tmp_path):
    (tmp_path / "source" / "week1").mkdir(parents=True)
    shutil.copy(SOLUTION, tmp_path / "source" / "week1")
    marks = {}
    for student, right in {"full": 99, "partial": 2, "zero": 0}.items():
        folder = tmp_path / "submitted" / student / "week1"
        folder.mkdir(parents=True)
        notebook, marks[student] = submission(
            right, "return 0" if right else "raise NotImplementedError()"
        )
        if not right:
            for cell in notebooks.code_cells(notebook):
                cell.source = "pass" if handouts.CHECK.search(cell.source) else cell.source
        notebooks.write(notebook, folder / SOLUTION.name)
    for step in (["generate_assignment", "week1"], ["autograde", "week1"], ["export"]):
        result = command(tmp_path, "nbgrader", *step)
        assert result.returncode == 0, result.stderr
    with (tmp_path / "grades.csv").open() as file:
        assert {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)} == marks
    assert marks["full"] > marks["partial"] > marks["zero"] == 0


@pytest.mark.parametrize("work", ["an answer", "a new cell", "a damaged file"])
def test_handing_out_never_overwrites_work(tmp_path, work):
    handouts.hand_out(SOLUTION, tmp_path)
    handouts.hand_out(SOLUTION, tmp_path)
    path = tmp_path / SOLUTION.name
    assert "SOLUTION" not in path.read_text("utf-8")
    notebook = submission(work == "an answer")[0]
    if work == "a new cell":
        notebook.cells.append(nbformat.v4.new_markdown_cell("My notes."))
    notebooks.write(notebook, path)
    if work == "a damaged file":
        path.write_bytes(path.read_bytes()[:-40])
    saved = path.read_bytes()
    with pytest.raises(FileExistsError, match="left alone"):
        handouts.hand_out(SOLUTION, tmp_path)
    assert path.read_bytes() == saved


def test_a_crash_shows_the_students_line_and_an_answer_cannot_spoil_a_case():
    exercise = Exercise(title="Total", cases=lambda: [([1, 2],)], expected=sum)

    def crashes(values):
        return values[5]

    assert exercise.mark(crashes).details == (
        "input:    crashes([1, 2])",
        "raised:   IndexError: list index out of range",
        "at:       return values[5]",
    )
    assert exercise.mark(lambda values: values.pop() + values.pop()).status == "correct"


def test_sameness_forgives_form_but_not_content():
    assert same((0.333, 0.667), [1 / 3, 2 / 3], 6e-4)
    assert same({"a": 1}, {"a": 1.0, "b": 0.0}, 0)
    assert same([2, 1], {1, 2}, 0)
    assert not same([0.33], [1 / 3], 6e-4)
    assert not same([1], [1, 1], 0)
    assert not same({"a": 1, "c": 1}, {"a": 1}, 0)
