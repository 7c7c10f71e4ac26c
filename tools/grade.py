"""From a folder of submissions to marks and feedback: ``python -m tools.grade WEEK IN OUT``."""

import argparse
import csv
import io
import logging
import os
import secrets
import sys
from concurrent.futures import ProcessPoolExecutor
from html import escape
from itertools import count, repeat
from pathlib import Path

from nbgrader.utils import is_solution
from tqdm import tqdm

from . import handouts, notebooks
from .course import number
from .submissions import Assignment, Submission, grade_id

STYLE = (
    "body { font: 16px/1.5 sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }"
    "pre { background: #f3f4f5; padding: 0.8em; white-space: pre-wrap } h2 { font-size: 1.15em }"
)


def score(assignment: Assignment, found: Submission) -> float:
    """The marks for the checks that were passed."""
    return sum(assignment.points(n) for n, r in found.results.items() if r["status"] == "correct")


def feedback(assignment: Assignment, found: Submission) -> str:
    """A page for the student: each answer, and what its check said."""
    most = sum(map(assignment.points, assignment.checks))
    title = escape(f"{found.student}: {assignment.path.stem}")
    parts = [
        f"<h1>{title}</h1><p><b>{score(assignment, found):g} of {most:g}</b> for the code.</p>"
    ]
    if not found.cells:
        parts += [f"<p>Nothing could be graded: {escape('; '.join(found.doubts))}.</p>"]
    theirs = {grade_id(cell): cell.source for cell in found.cells}
    for cell in assignment.notebook.cells if found.cells else ():
        name = str(grade_id(cell))
        if is_solution(cell):
            parts.append(f"<pre>{escape(theirs.get(name, '(This cell was not found.)'))}</pre>")
            parts += ["<p>A person marks this answer.</p>"] * (cell.cell_type == "markdown")
        elif name in assignment.checks:
            result, worth = found.results[name], assignment.points(name)
            said = result["said"] or {"slow": "Out of time."}.get(
                result["status"], result["status"]
            )
            earned = worth * (result["status"] == "correct")
            parts.append(f"<p><b>{earned:g} of {worth:g}</b></p><pre>{escape(said)}</pre>")
        elif cell.cell_type == "markdown" and handouts.LEVEL.search(cell.source):
            heading, _, question = cell.source.rpartition("## ")[2].partition("\n")
            parts.append(f"<h2>{escape(heading)}</h2>")
            question = escape(question.partition("<details")[0].strip())
            parts.append(f"<details><summary>The question</summary><pre>{question}</pre></details>")
    head = f'<meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>'
    return f'<!doctype html><html lang="en">{head}\n' + "\n".join(parts) + "\n</html>\n"


def _write_table(path: Path, rows: list[list[str]]) -> None:
    """Write a CSV file. An older one may have marks typed into it, so it is kept."""
    text = io.StringIO()
    # A spreadsheet takes a cell that starts with one of these for a formula.
    csv.writer(text).writerows(
        [f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) else cell for cell in row]
        for row in rows
    )
    data = text.getvalue().encode("utf-8", "replace")
    if path.exists() and path.read_bytes() != data:
        older = (path.with_stem(f"{path.stem}-before-{n}") for n in count(1))
        path.rename(next(each for each in older if not each.exists()))
    path.write_bytes(data)


def _places(folder: Path) -> dict[str, Path]:
    """Each student's folder, or their notebook if it is in none."""
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir(), key=lambda path: (path.is_file(), path)):
        if not path.name.startswith((".", "__MACOSX")):
            found[path.name if path.is_dir() or path.stem in found else path.stem] = path
    return found


def _grade(assignment: Assignment, student: str, place: Path) -> Submission:
    logging.disable()  # nbgrader logs each error in a student's code.
    try:
        return assignment.grade(student, place)
    except Exception as error:  # No notebook may stop the rest of the class.
        return Submission(student, doubts=[f"grading failed: {type(error).__name__}: {error}"])


def main() -> None:
    """Grade a class."""
    parser = argparse.ArgumentParser(description="Grade one week's exercises for a whole class.")
    parser.add_argument("week", help="such as 05-update-myopia or 5, or a solution notebook's path")
    parser.add_argument("submissions", type=Path, help="holds STUDENT/any-name.ipynb")
    parser.add_argument("out", type=Path, help="gets grades.csv, review.csv and feedback/")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbits(30), help="of the unseen cases"
    )
    parser.add_argument("--timeout", type=int, default=30, help="seconds for each cell")
    options = parser.parse_args()
    weeks = sorted(notebooks.SOLUTIONS.glob("*.ipynb"))
    named = [
        path
        for path in weeks
        if options.week.lstrip("0") in (path.stem.lstrip("0"), str(number(path)))
    ]
    if not named and not Path(options.week).is_file():
        sys.exit(
            f"There is no week {options.week!r}. Name one of: {', '.join(p.stem for p in weeks)}."
        )
    if not options.submissions.is_dir() or not (places := _places(options.submissions)):
        sys.exit(f"{options.submissions} must be a folder with a folder for each student in it.")
    places = {
        name: path for name, path in places.items() if path.resolve() != options.out.resolve()
    }
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}
    try:
        assignment = Assignment(
            [*named, Path(options.week)][0].resolve(), options.seed, options.timeout
        )
    except ValueError as error:
        sys.exit(str(error))

    with ProcessPoolExecutor() as pool:
        paths = [path.resolve() for path in places.values()]
        jobs = pool.map(_grade, repeat(assignment), places, paths)
        graded = list(tqdm(jobs, "grading", len(places), disable=None))
    (options.out / "feedback").mkdir(parents=True, exist_ok=True)
    for found in graded:
        page = options.out / "feedback" / f"{found.student}.html"
        page.write_text(feedback(assignment, found), "utf-8", "replace")
    most = f"{sum(map(assignment.points, assignment.checks)):g}"
    marks = [[found.student, f"{score(assignment, found):g}", most] for found in graded]
    doubts = [
        [found.student, "; ".join(dict.fromkeys(found.doubts))] for found in graded if found.doubts
    ]
    _write_table(options.out / "grades.csv", [["student", "score", "max_score"], *marks])
    _write_table(options.out / "review.csv", [["student", "reason"], *doubts])
    print(f"Graded {len(graded)} students into {options.out}, with --seed {options.seed}.")
    for student, reason in doubts:
        print(f"Look at {student!r}: {reason}")


if __name__ == "__main__":
    main()
