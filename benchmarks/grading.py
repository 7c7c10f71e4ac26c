"""A class of 80 simulated students, each with a random share of one week's answers."""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tools import handouts, notebooks

from .harness import Row, seconds, show

WEEK, STUDENTS = "05-update-myopia", 80


def run() -> Iterator[Row]:
    """The row of this part."""
    solution, rng = notebooks.read(notebooks.SOLUTIONS / f"{WEEK}.ipynb"), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for student in range(STUDENTS):
            notebook = handouts.blank(solution)
            for cell, ours in zip(notebook.cells, solution.cells, strict=True):
                cell.source = ours.source if rng.random() < 0.85 else cell.source
            (place := Path(folder, "in", f"student-{student}")).mkdir(parents=True)
            notebooks.write(notebook, place / "week.ipynb")
        command = [sys.executable, "-m", "tools.grade", WEEK, f"{folder}/in", f"{folder}/out"]
        taken = seconds(partial(subprocess.run, command, check=True, capture_output=True), 0)
    yield Row(f"Grading {STUDENTS} submissions of week 5", show(taken), "300 s", taken < 300)
