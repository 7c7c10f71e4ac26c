"""What every notebook of the book must do, read from its stored cells and outputs."""

import re

import pytest

from tools import handouts, notebooks

CHAPTERS = sorted(notebooks.CHAPTERS.glob("*.ipynb"))
SOLUTIONS = sorted(notebooks.SOLUTIONS.glob("*.ipynb"))
DECIMAL = r"(?<![\w.])\d*\.\d+(?!\w|\.\d)"


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def unsupported_decimals(notebook):
    computed, prose = "", ""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            prose += " " + re.sub(r"\]\([^)]*\)", "]", cell.source)
            continue
        texts = [out.get("text") or out.data.get("text/plain", "") for out in cell.outputs]
        computed += " ".join(["", cell.source, *texts])
    known = {float(found) for found in re.findall(DECIMAL, computed)}
    return [
        found
        for found in re.findall(DECIMAL, prose)
        if not any(abs(x - float(found)) <= 0.5001 * 10 ** -len(found.split(".")[1]) for x in known)
    ]


@each(CHAPTERS + SOLUTIONS)
def test_every_decimal_in_the_prose_is_in_the_code_or_its_output(path):
    assert unsupported_decimals(notebooks.read(path)) == []


@each(CHAPTERS + SOLUTIONS)
def test_outputs_are_stored_so_that_nbval_has_something_to_compare(path):
    cells = notebooks.code_cells(notebooks.read(path))
    assert all(cell.execution_count for cell in cells)
    assert not any("NBVAL" in cell.source or "nbval" in str(cell.metadata) for cell in cells)
    assert not any(out.get("name") == "stderr" for cell in cells for out in cell.outputs)


@each([path for path in CHAPTERS if path.name[0].isdigit()])
def test_a_chapter_has_its_parts(path):
    text = "\n".join(cell.source for cell in notebooks.read(path).cells)
    for part in ("**In this chapter**", "**Predict.**", "controls.", "**Notice.**", "## Summary"):
        assert part in text
    assert f"(../exercises/solutions/{path.name})" in text


@each(SOLUTIONS)
def test_the_student_copy_has_not_drifted_from_its_solution(path):
    assert notebooks.read(path.parent.parent / path.name) == handouts.blank(notebooks.read(path))


@each(SOLUTIONS)
def test_every_question_has_a_level_a_time_and_marks(path):
    notebook = notebooks.read(path)
    answers = [cell for cell in notebook.cells if handouts.is_answer(cell)]
    levels = handouts.LEVEL.findall("\n".join(cell.source for cell in notebook.cells))
    assert [level == "Written" for level in levels] == [c.cell_type == "markdown" for c in answers]
    assert "Written" in levels
    assert notebook.cells[-1].source == "checker.summary()"
    handouts.annotate(notebook)
    assert notebook == notebooks.read(path)
