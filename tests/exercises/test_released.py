"""Notebooks that students filled in under an earlier release are still checked, and correct.

`released/` holds one such set for each format, exactly as it was saved. Never edit those files.
"""

from pathlib import Path

import pytest

from tools import handouts, notebooks

RELEASED = sorted((Path(__file__).parent / "released").glob("*/*.ipynb"))
each = pytest.mark.parametrize("path", RELEASED, ids=lambda p: f"{p.parent.name}/{p.stem}")


def marks(path):
    cells = [cell.metadata.get("nbgrader") for cell in notebooks.read(path).cells]
    return {cell.grade_id: cell.get("points") for cell in cells if cell}


def test_the_first_format_is_all_there():
    first = [path for path in RELEASED if path.parent.name == "format-1"]
    checks = [name for path in first for name in marks(path) if name.endswith("-check")]
    assert (len(first), len(checks)) == (10, 61)


@each
def test_every_cell_runs_and_every_check_says_correct(path, capsys):
    names = {}
    for cell in notebooks.code_cells(notebooks.read(path)):
        exec(cell.source, names)
        printed = capsys.readouterr().out
        if handouts.CHECK.search(cell.source):
            assert printed.rstrip().endswith(": correct"), printed


@each
def test_every_graded_cell_keeps_its_id_and_its_marks(path):
    assert marks(path).items() <= marks(notebooks.SOLUTIONS / path.name).items()
