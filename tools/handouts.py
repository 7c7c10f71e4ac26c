"""Make each student notebook from its solution notebook, with nbgrader's preprocessors.

Run ``python -m tools.handouts FOLDER [WEEK ...]`` to put blank copies in a folder of your choice,
with the library. Numbers after the folder pick weeks.
"""

import argparse
import copy
import hashlib
import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    ClearOutput,
    ClearSolutions,
    LockCells,
)

from . import notebooks

#: The marks for a coding exercise of each level. A written question is worth 1.
POINTS = {"warm-up": 1, "core": 2, "challenge": 3}
CHECK = re.compile(r'checker\.check\(\s*"([\w-]+)"')
LEVEL = re.compile(r"^\*(warm-up|core|challenge|written) · \d+ minutes\*$", re.I | re.M)


def is_answer(cell: Any) -> bool:
    """Whether a cell of a solution notebook holds something for the student to write."""
    return "BEGIN SOLUTION" in cell.source


def topic(notebook: Any) -> str:
    """The topic whose checks a notebook uses; a chapter has none."""
    code = "\n".join(cell.source for cell in notebooks.code_cells(notebook))
    return str([*re.findall(r'Checker\("(\w+)"', code), ""][0])


def own_checks(path: Path) -> list[Path]:
    """The instructor's own checks that lie beside a notebook, if any do."""
    return list(path.parent.glob(f"checks_{topic(notebooks.read(path))}.py"))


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


def stamped(notebook: Any) -> Any:
    """A notebook that records how it stands now, so that typing in it can be told later."""
    notebook.metadata.bounded_agents = {"blank": fingerprint(notebook)}
    return notebook


def same_text(path: Path, other: Any) -> bool:
    """Whether a file holds the cells of another notebook."""
    try:
        return fingerprint(notebooks.read(path)) == fingerprint(other)
    except (ValueError, AttributeError):
        return False


def has_work(path: Path) -> bool:
    """Whether a file may hold anything but a notebook as it was handed out."""
    try:
        present = notebooks.read(path)
        return bool(present.metadata.bounded_agents.blank != fingerprint(present))
    except (ValueError, AttributeError):
        return True


def offer(notebook: Any, target: Path) -> bool:
    """Write a notebook, unless that would overwrite someone's work. Say if it is there now."""
    if target.exists() and has_work(target):
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    notebooks.write(notebook, target)
    return True


def blank(solution: Any) -> Any:
    """The student's copy of a solution notebook."""
    notebook = copy.deepcopy(solution)
    for step in (
        LockCells(),
        ClearSolutions(),
        ClearHiddenTests(),
        ClearMarkScheme(),
        ClearOutput(),
    ):
        notebook, _ = step.preprocess(notebook, {})
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../../", "](../")
    return stamped(notebook)


def hand_out(solution: Path, folder: Path, notebook: Any = None) -> None:
    """Write the student's copy into `folder`, unless that would overwrite someone's work."""
    if not offer(notebook or blank(notebooks.read(solution)), target := folder / solution.name):
        raise FileExistsError(
            f"{target} has work in it, so it was left alone. Move it to get a blank one."
        )
    for file in own_checks(solution):
        shutil.copyfile(file, folder / file.name)


def main() -> None:
    """Hand out some weeks or all, and report the notebooks that were left alone."""
    from . import copies, course  # These build on the functions above.

    parser = argparse.ArgumentParser(description="Write the exercise notebooks without solutions.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("week", nargs="*", help="such as 5 or 05-update-myopia; by default, all")
    options, kept = parser.parse_args(), []
    try:
        chosen = course.Course.chosen()
        weeks = course.numbers("The list of weeks", " ".join(options.week), set(chosen.chapters))
    except ValueError as error:
        sys.exit(str(error))
    for solution in sorted(notebooks.SOLUTIONS.glob("*.ipynb")):
        try:
            if course.number(solution) in weeks:
                hand_out(solution, options.folder, copies.alone(solution, chosen))
        except FileExistsError as refusal:
            kept.append(str(refusal))
    name, library = copies.wheel()
    (options.folder / name).write_bytes(library)
    sys.exit("\n".join(kept) or None)


if __name__ == "__main__":
    main()
