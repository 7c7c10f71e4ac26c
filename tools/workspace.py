"""A student's own folder, which git does not track: ``python -m tools.workspace``.

It gains new notebooks, and new editions of those that nobody has typed in. Work is never lost.
"""

import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import nbformat

from . import copies, handouts, notebooks
from .course import Course
from .notebooks import ROOT

WORK = ROOT / "work"


def _git(*words: str) -> str | None:
    """What git says, or None if it fails or is not there."""
    try:
        done = subprocess.run(["git", *words], cwd=ROOT, capture_output=True, encoding="utf-8")
    except OSError:
        return None
    return None if done.returncode else done.stdout


def _rewritten(path: Path) -> bool:
    """Whether a tracked notebook's text differs from the last commit's."""
    committed = _git("show", f"HEAD:./{path.relative_to(ROOT).as_posix()}")
    return committed is not None and not handouts.same_text(path, nbformat.reads(committed, 4))


def _typed_in(path: Path) -> bool:
    """Whether a tracked notebook holds a student's work."""
    return _rewritten(path) if path.parent == notebooks.CHAPTERS else handouts.has_work(path)


def _take_over(path: Path, course: Course) -> Iterator[str]:
    """Copy a notebook into the student's folder, beside any other work of theirs on it."""
    name = path.relative_to(ROOT).as_posix()
    try:
        notebook = notebooks.as_shown(path)
    except (ValueError, AttributeError):
        yield f"{name} is damaged, so it was left where it is."
        return
    copies.point_links(notebook, path, copies.address_in_folder(name, course))
    record = WORK / ".taken-over"
    if (mark := handouts.fingerprint(notebook)) in (record.read_text() if record.exists() else ""):
        return
    targets = (
        WORK / name.replace(".ipynb", f"-{n}.ipynb" if n > 1 else ".ipynb") for n in count(1)
    )
    target = next(each for each in targets if not each.exists() or not handouts.has_work(each))
    target.parent.mkdir(parents=True, exist_ok=True)
    notebooks.write(notebook, target)
    with record.open("a") as file:
        print(mark, file=file)
    yield f"Your work in {name} is now in {target.relative_to(ROOT).as_posix()}."


def prepare() -> Iterator[str]:
    """Bring the folder up to date, and say what a student should know."""
    course = Course.chosen()
    tracked = sorted((ROOT / "exercises").glob("*.ipynb"))
    # Once there is such a folder, a change to a chapter is its author's.
    tracked += [] if WORK.exists() else sorted(notebooks.CHAPTERS.glob("*.ipynb"))
    for path in filter(_typed_in, tracked):
        yield from _take_over(path, course)
    # A blank copy with new text comes from tools.refresh, and is its author's too.
    used = (path for path in tracked if _typed_in(path) or not _rewritten(path))
    names = [path.relative_to(ROOT).as_posix() for path in used]
    changed = (_git("diff", "--name-only", "--relative", "HEAD", "--", *names) or "").split()
    if names and changed and _git("stash", "push", "-m", "Moved to work/", "--", *changed):
        yield "The project's own notebooks are as they came again, so `git pull` will work."
        yield "(If you meant to change those, `git stash pop` undoes that.)"
    for name, text in copies.together(course).items():
        target = WORK / name
        if target.suffix == ".ipynb":
            new = nbformat.reads(text, 4)
            # An unchanged notebook is not written again, which would lose its outputs.
            if target.exists() and handouts.same_text(target, new):
                continue
            if not handouts.offer(new, target) and _outdated(target, text):
                yield f"work/{name} has a new edition. Yours is kept; rename it to get that too."
        elif not target.exists() or target.suffix == ".py":  # Checks are the instructor's.
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, "utf-8")


def _outdated(path: Path, newest: str) -> bool:
    try:
        return str(notebooks.read(path).metadata.bounded_agents.blank) not in newest
    except (ValueError, AttributeError):
        return False


if __name__ == "__main__":
    for line in prepare():
        print(line)
