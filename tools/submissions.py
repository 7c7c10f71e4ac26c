"""Finding a student's notebook, and running the instructor's checks on its answers."""

import json
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import DeadKernelError
from nbgrader.preprocessors import Execute
from nbgrader.utils import is_grade, is_solution

from . import handouts, notebooks

#: The largest notebook that is read, in bytes.
LARGEST = 100_000_000
#: A kernel that dies is started again, without the cell that killed it, this many times.
RESTARTS = 3
_TAMPERING = re.compile(
    r"checker\.(exercises|progress|\w+\s*=[^=])|Checker\.\w+\s*=|exercises\.(topics|exercise|rules)"
    r"|EXERCISES|\benviron\b|unsetenv|set(profile|trace)|_getframe|sys\.modules|\bgc\.|_marker_"
)
_DOUBTS = {
    "unseen": "passes the cases that students see, and fails others",
    "hidden": "passes its check, and fails a hidden test",
    "slow": "ran out of time",
    "missing": "is not defined: its cell is missing, or does not run",
    "not run": "could not be run",
}


@dataclass
class Submission:
    """A student's cells, what each check said of them, and why a person should look."""

    student: str
    cells: list[Any] = field(default_factory=list)
    results: dict[str, dict[str, Any]] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def grade_id(cell: Any) -> str | None:
    """nbgrader's name for a cell."""
    name: str | None = cell.metadata.get("nbgrader", {}).get("grade_id")
    return name


def _cells(path: Path) -> list[Any]:
    """A notebook's cells. Pasting makes a notebook invalid in ways that do not matter here."""
    if path.stat().st_size > LARGEST:
        raise ValueError(f"it is over {LARGEST // 10**6} MB")
    return [
        nbformat.from_dict({"metadata": {}} | cell | {"source": "".join(cell["source"])})
        for cell in json.loads(path.read_bytes())["cells"]
    ]


@cache
def _chapter_titles() -> set[str]:
    chapters = map(_cells, notebooks.CHAPTERS.glob("*.ipynb"))
    return {cells[0].source.partition("\n")[0] for cells in chapters}


class Assignment:
    """A solution notebook, as the standard that submissions are held to."""

    def __init__(self, path: Path, seed: int, timeout: int) -> None:
        self.path, self.seed, self.timeout = path, seed, timeout
        self.notebook = notebooks.read(path)
        self.checks = {
            str(grade_id(cell)): cell
            for cell in notebooks.code_cells(self.notebook)
            if is_grade(cell) and not is_solution(cell)
        }
        self._blank = handouts.blank(self.notebook).cells
        self._topic, self._keep = handouts.topic(self.notebook), None
        own = Submission("the solution", self.notebook.cells)
        self._run(own, None)
        if failed := [name for name in self.checks if own.results[name]["status"] != "correct"]:
            raise ValueError(f"{path.name} fails its own checks: {', '.join(failed)}.")
        self._keep = {key: kept for r in own.results.values() for key, kept in r["fair"].items()}

    def points(self, name: str) -> float:
        """What a check is worth."""
        return float(self.checks[name].metadata.nbgrader.points)

    def grade(self, student: str, place: Path) -> Submission:
        """Mark what a student has handed in: a folder, or a notebook."""
        found = self._find(Submission(student), place)
        code = "\n".join(cell.source for cell in found.cells if cell.cell_type == "code")
        if tampering := _TAMPERING.search(code):
            found.doubts.append(f"its code meddles with the checks: “{tampering[0].strip()}”")
        if found.cells:
            self._run(found, place)
        for name, result in found.results.items():
            if doubt := _DOUBTS.get(result["status"]):
                found.doubts.append(f"{name.removesuffix('-check')} {doubt}")
        if found.cells and all(r["status"] != "correct" for r in found.results.values()):
            found.doubts.append("no answer is correct")
        return found

    def _find(self, found: Submission, place: Path) -> Submission:
        """The notebook for this assignment, whatever its name; of several, the most filled in."""
        blank, candidates, others = {cell.source for cell in self._blank}, [], []
        for path in [place] if place.is_file() else sorted(place.rglob("*.ipynb*")):
            parts = path.relative_to(place).parts
            if path.is_dir() or any(part.startswith((".", "__MACOSX")) for part in parts):
                continue
            try:
                cells = _cells(path)
            except (ValueError, LookupError, TypeError, OSError) as error:
                found.doubts.append(f"{path.name} cannot be read as a notebook ({error})")
                continue
            text = "\n".join(cell.source for cell in cells)
            topics = re.findall(r"""Checker\(\s*["'](\w+)""", text)
            if topics and self._topic not in topics:
                others.append(f"{path.name} has the exercises on {topics[0].replace('_', ' ')}")
            elif not topics and text.partition("\n")[0] in _chapter_titles():
                others.append(f"{path.name} is a chapter")
            elif topics or any(map(self._checks_after, cells)):
                candidates.append((sum(cell.source not in blank for cell in cells), path, cells))
        if not candidates:
            found.doubts += [f"no notebook for {self.path.stem} was found", *others]
            return found
        _, path, found.cells = max(candidates, key=lambda each: each[:2])
        if len(candidates) > 1:
            found.doubts.append(f"of {len(candidates)} notebooks, {path.name} was graded")
        return found

    def _checks_after(self, cell: Any) -> list[str]:
        """The checks to run after a student's cell: those that it stands for, or answers."""
        found = []
        for name, check in self.checks.items():
            if cell.cell_type != "code":
                break
            call = re.search(r'checker\.check\(\s*"([\w-]+)",\s*(\w+)', check.source)
            pattern = call and rf"""checker\.check\(\s*["']{call[1]}["']|^def {call[2]}\b"""
            if grade_id(cell) == name or (pattern and re.search(pattern, cell.source, re.M)):
                found.append(name)
        return found

    def _run(self, found: Submission, place: Path | None) -> None:
        """Run the student's code, with none of their metadata, and our checks among it."""
        marker = f"_marker_{self.seed:x}"
        steps: list[tuple[str | None, str]] = []
        for cell in found.cells:
            if cell.cell_type == "code" and (
                place is not None or grade_id(cell) not in self.checks
            ):
                steps.append((None, cell.source))
            steps += [(name, self.checks[name].source) for name in self._checks_after(cell)]
        seen = {name for name, _ in steps}
        steps += [(name, cell.source) for name, cell in self.checks.items() if name not in seen]
        # A failed check is tried again only if some code has run since that could mend it.
        steps = [s for s in steps if not (s[0] is None and _only_checks(s[1]))]
        steps = [s for i, s in enumerate(steps) if s[0] is None or s not in steps[i + 1 : i + 2]]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            log, folder = Path(scratch, "log"), Path(scratch, "student")
            log.touch()
            folder.mkdir()
            for file in place.glob("*.py") if place and place.is_dir() else ():
                shutil.copyfile(file, folder / file.name)
            settings = [
                self._topic,
                str(self.path.parent),
                str(log),
                self.seed,
                self._keep,
                str(folder),
            ]
            opening = (
                f"import sys; sys.path.insert(0, {str(notebooks.ROOT)!r})\n"
                f"{marker} = __import__('tools.marking').marking.Marker({json.dumps(settings)!r})"
            )
            for _ in range(RESTARTS + 1):
                sources = [
                    source if name is None else f"{marker}.grade({name!r}, {source!r}, globals())"
                    for name, source in steps
                ]
                if (fatal := self._execute([opening, *sources], scratch)) is None:
                    break
                found.doubts.append("its code made Python crash")
                del steps[max(0, fatal - 1)]
            found.results = {name: {"status": "not run", "said": ""} for name in self.checks}
            for result in map(json.loads, log.read_text("utf-8").splitlines()):
                if found.results[result["id"]]["status"] != "correct":
                    found.results[result["id"]] = result

    def _execute(self, sources: list[str], folder: str) -> int | None:
        """Run some cells with nbgrader. Return the number of one that killed the kernel."""
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
        options = ["--log-level=CRITICAL", "--HistoryManager.enabled=False"]
        runner = Execute(timeout=self.timeout, kernel_name="python3", extra_arguments=options)
        runner.shutdown_kernel, started = "immediate", []
        runner.on_cell_start = lambda cell_index, **_: started.append(cell_index)
        try:
            runner.preprocess(notebook, {"metadata": {"path": folder}})
        except (DeadKernelError, TimeoutError):
            return int(started[-1])
        return None


def _only_checks(source: str) -> bool:
    return bool(re.fullmatch(r"\s*checker\.(check|summary)\([^()]*\)\s*", source))
