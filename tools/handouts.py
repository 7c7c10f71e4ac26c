"""Make each student notebook from its solution notebook, with nbgrader's preprocessors.

Run ``python -m tools.handouts FOLDER`` to put blank copies in a folder of your choice.
"""

import argparse
import copy
import hashlib
import json
import re
import sys
from pathlib import Path
from typing import Any

from nbgrader.preprocessors import ClearOutput, ClearSolutions, LockCells

from . import notebooks

#: The marks for a coding exercise of each level. A written question is worth 1.
POINTS = {"warm-up": 1, "core": 2, "challenge": 3}
CHECK = re.compile(r'checker\.check\(\s*"([\w-]+)"')
LEVEL = re.compile(r"^\*(warm-up|core|challenge|written) · \d+ minutes\*$", re.I | re.M)


def is_answer(cell: Any) -> bool:
    """Whether a cell of a solution notebook holds something for the student to write."""
    return "BEGIN SOLUTION" in cell.source


def topic(notebook: Any) -> str:
    """The topic whose checks a notebook uses."""
    code = "\n".join(cell.source for cell in notebooks.code_cells(notebook))
    return str(re.findall(r'Checker\("(\w+)"', code)[0])


def annotate(notebook: Any) -> None:
    """Give answers and checks their nbgrader metadata. An id, once given, is kept."""
    level = "core"
    for i, cell in enumerate(notebook.cells):
        if found := LEVEL.search(cell.source):
            level = found[1].lower()
        checks = CHECK.search(cell.source) if cell.cell_type == "code" else None
        if checks:
            name, points = f"{checks[1]}-check", POINTS[level]
        elif is_answer(cell) and cell.cell_type == "code":
            key = next(m[1] for later in notebook.cells[i:] if (m := CHECK.search(later.source)))
            name, points = f"{key}-answer", 0
        elif is_answer(cell):
            digest = hashlib.sha256(notebook.cells[i - 1].source.encode()).hexdigest()
            name, points = f"written-{digest[:8]}", 1
        else:
            continue
        cell.metadata.nbgrader = {
            "grade_id": cell.metadata.get("nbgrader", {}).get("grade_id", name),
            "grade": points > 0,
            "solution": not checks,
            "locked": bool(checks),
            "task": False,
            "schema_version": 3,
        } | ({"points": points} if points else {})


def fingerprint(notebook: Any) -> str:
    """Changes whenever anything is typed into a notebook."""
    cells = [[cell.cell_type, cell.source] for cell in notebook.cells]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def blank(solution: Any) -> Any:
    """The student's copy of a solution notebook."""
    notebook = copy.deepcopy(solution)
    for step in (LockCells(), ClearSolutions(), ClearOutput()):
        notebook, _ = step.preprocess(notebook, {})
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../../", "](../")
    notebook.metadata.bounded_agents = {"blank": fingerprint(notebook)}
    return notebook


def hand_out(solution: Path, folder: Path) -> None:
    """Write the student's copy into `folder`, unless that would overwrite someone's work."""
    target = folder / solution.name
    if target.exists():
        try:
            present = notebooks.read(target)
            untouched = present.metadata.bounded_agents.blank == fingerprint(present)
        except (ValueError, AttributeError):
            untouched = False
        if not untouched:
            raise FileExistsError(
                f"{target} has work in it, so it was left alone. Move it to get a blank one."
            )
    folder.mkdir(parents=True, exist_ok=True)
    notebooks.write(blank(notebooks.read(solution)), target)


def main() -> None:
    """Hand out every notebook, and report those that were left alone."""
    parser = argparse.ArgumentParser(description="Write the exercise notebooks without solutions.")
    parser.add_argument("folder", type=Path)
    folder, kept = parser.parse_args().folder, []
    for solution in sorted(notebooks.SOLUTIONS.glob("*.ipynb")):
        try:
            hand_out(solution, folder)
        except FileExistsError as refusal:
            kept.append(str(refusal))
    sys.exit("\n".join(kept) or None)


if __name__ == "__main__":
    main()
