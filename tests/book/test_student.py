"""A student's way: from the built book to a checked exercise, and on through updates and edits."""

import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from tests.book.project import copy_project, run
from tools import copies, handouts, notebooks
from tools.course import Course

DOWNLOADS = notebooks.BOOK / "_downloads"
WEEK = "exercises/01-planning.ipynb"
SLIDE = """
import ipywidgets
from bounded_agents.widgets import controls, explore, live

assert ipywidgets.__version__.startswith("7.7")
box = live.widget(explore("Caption", c=controls.reward_bound(1))(lambda ax, c: f"at {c}"))
box.children[0].value = 3
assert "at 3" in box.children[2].value
"""


@pytest.mark.journey
def test_from_the_built_book_to_an_empty_environment_to_a_checked_exercise(built, tmp_path):
    start = (notebooks.BOOK / "docs/start.html").read_text("utf-8")
    archive = notebooks.BOOK / "docs" / re.search(r'href="([^"]+\.zip)"', start)[1]
    zipfile.ZipFile(archive).extractall(tmp_path)
    folder = tmp_path / "bounded-agents"
    python = [folder / ".venv/bin/python", "-I", "-m"]
    nbval = [*python, "pytest", "--nbval-lax"]
    run(folder, sys.executable, "-m", "venv", ".venv")
    # Colab has this old ipywidgets.
    run(
        folder,
        *python,
        "pip",
        "install",
        "--no-compile",
        "-r",
        "requirements.txt",
        "ipywidgets~=7.7.0",
    )
    assert "not started" in run(folder, *nbval, WEEK, fails=True)

    notebook, solution = map(notebooks.read, (folder / WEEK, notebooks.SOLUTIONS / WEEK[10:]))
    for cell, ours in zip(*map(notebooks.code_cells, (notebook, solution)), strict=True):
        cell.source = ours.source if handouts.is_answer(ours) else cell.source
    notebooks.write(notebook, folder / WEEK)
    run(folder, *nbval, WEEK, "chapters/index.ipynb")
    run(folder, *python[:2], "-c", SLIDE)


def links(text):
    cells = nbformat.reads(text, 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    prose = re.sub(r"```.*?```|`[^`\n]*`|\$[^$]*\$", "", prose, flags=re.S)
    return re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)


@pytest.mark.parametrize("chapters", ["", "2 7 8 9"])
def test_every_link_in_a_students_folder_leads_to_a_students_file(tmp_path, monkeypatch, chapters):
    monkeypatch.setenv("CHAPTERS", chapters)
    files = copies.together(Course.chosen())
    there = {(tmp_path / name).resolve() for name in files}
    for name in (name for name in files if name.endswith(".ipynb")):
        assert "BEGIN SOLUTION" not in files[name] and "CHECK_PROSE" not in files[name]
        assert {((tmp_path / name).parent / to).resolve() for to in links(files[name])} <= there
    assert "../docs/glossary.md" in links(files["chapters/index.ipynb"])
    assert "../exercises/02-learning.ipynb" in links(files["chapters/02-learning.ipynb"])


def test_a_single_download_says_what_it_needs_and_has_no_dead_link(built):
    found = [path.read_text("utf-8") for path in DOWNLOADS.glob("*.ipynb")]
    assert len(found) == len(Course.chosen().notebooks())
    for text in found:
        assert "%pip install" in nbformat.reads(text, 4).cells[0].source and links(text) == []


def change(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


@pytest.mark.journey
def test_an_upstream_change_to_a_notebook_that_a_student_has_typed_in(tmp_path):
    upstream, clone = copy_project(tmp_path / "upstream"), tmp_path / "clone"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in ("init",), ("add", "."), ("commit", "-m", "First"), ("clone", ".", clone):
        run(upstream, *git, *step)
    run(clone, "git", "config", "user.name", "test")
    run(clone, "git", "config", "user.email", "test@example.org")
    prepare = [sys.executable, "-m", "tools.workspace"]

    change(clone / WEEK, "raise NotImplementedError()", "return 'first answer'")
    assert f"is now in work/{WEEK}" in run(clone, *prepare)
    assert run(clone, "git", "status", "--short") == ""
    change(clone / "work" / WEEK, "raise NotImplementedError()", "return 'second answer'")
    mine = (clone / "work" / WEEK).read_bytes()
    assert b"first answer" in mine

    for week in "01-planning", "02-learning":
        solution = upstream / f"exercises/solutions/{week}.ipynb"
        change(solution, "Hint 1", "A new hint")
        handouts.hand_out(solution, upstream / "exercises")
    assert "stash" not in run(upstream, *prepare)
    assert "A new hint" in (upstream / WEEK).read_text("utf-8")
    shutil.copy(upstream / "chapters/index.ipynb", upstream / "chapters/13-new.ipynb")
    change(
        upstream / "_toc.yml",
        "- file: chapters/playground",
        "- {file: chapters/13-new}\n      - file: chapters/playground",
    )
    for step in ("add", "."), ("commit", "-m", "Second"):
        run(upstream, *git, *step)
    run(clone, *git, "pull", "--ff-only")
    assert f"work/{WEEK} has a new edition" in run(clone, *prepare)
    assert (clone / "work" / WEEK).read_bytes() == mine
    assert "A new hint" in (clone / "work/exercises/02-learning.ipynb").read_text("utf-8")
    assert (clone / "work/chapters/13-new.ipynb").exists()


@pytest.mark.journey
@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"F": 0, "G": 5}', '"F": 5, "G": 0}', None),
        ("#..@.#G", "#.#@##G", "No restaurant can be reached"),
        ('"F": 0, "G": 5}', '"F": 5, "G": 5}', "Mistake"),
        ("#..@.#G", "#....#G", "Mistake"),
    ],
)
def test_run_all_on_an_edited_city(old, new, says):
    notebook = notebooks.read(notebooks.CHAPTERS / "06-restaurant-search.ipynb")
    [cell] = [cell for cell in notebooks.code_cells(notebook) if 'my_map = """' in cell.source]
    assert old in cell.source
    cell.source = cell.source.replace(old, new)
    script = "\n".join(each.source for each in notebooks.code_cells(notebook))
    done = subprocess.run([sys.executable, "-c", script], env={}, capture_output=True, text=True)
    assert "AssertionError" not in done.stderr
    assert (says or "") in done.stdout + done.stderr and (says or done.returncode == 0)


def test_only_a_link_into_the_manual_gets_jupyterlabs_anchor():
    outside = "[a](https://example.org/README.md#use), [b](https://example.org/inference.md#models)"
    cell = nbformat.v4.new_markdown_cell(f"{outside}, [c](../docs/inference.md#models)")
    address = copies.address_in_folder("chapters/index.ipynb", Course.chosen())
    notebook = nbformat.v4.new_notebook(cells=[cell])
    copies.point_links(notebook, notebooks.CHAPTERS / "index.ipynb", address)
    assert notebook.cells[0].source == f"{outside}, [c](../docs/inference.md#Models)"
