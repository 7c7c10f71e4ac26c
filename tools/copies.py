"""The notebooks as students get them: alone, or together in a folder or a zip.

A copy has no solutions and none of our assertions, and each of its links leads somewhere.
"""

import io
import os
import re
import tempfile
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from docutils.nodes import make_id
from hatchling.builders.wheel import WheelBuilder

from . import handouts, notebooks
from .course import Course, number, relink, seen_from
from .notebooks import ROOT, SOLUTIONS

ZIP = "bounded-agents"
#: The pages of the manual that go with the notebooks.
MANUAL = [
    "docs/bibliography.md",
    "docs/differences.md",
    "docs/gittins.md",
    "docs/glossary.md",
    "docs/inference.md",
    "docs/limits.md",
    "docs/notation.md",
    "docs/worlds.md",
]
README = """\
Bounded Agents: the chapters, the exercises and the library.

You need Python 3.11 or newer. Open a terminal in this folder.

On macOS or Linux:

  python3 -m venv .venv
  .venv/bin/pip install -r requirements.txt
  .venv/bin/jupyter lab --notebook-dir=. chapters/index.ipynb

On Windows:

  py -m venv .venv
  .venv\\Scripts\\pip install -r requirements.txt
  .venv\\Scripts\\jupyter lab --notebook-dir=. chapters/index.ipynb

Next time, only the last line is needed.
"""


def book_url() -> str:
    """The address at which the book will be published, if the build has been told."""
    return os.environ.get("BOOK_URL", "").rstrip("/")


def place(target: str) -> str:
    """Where a file of the project lies among a student's."""
    return target.replace("exercises/solutions/", "exercises/")


@cache
def _anchors() -> dict[str, str]:
    """For each heading of the manual, its address in the book and its anchor in JupyterLab."""
    return {
        f"{Path(page).name}#{make_id(heading)}": heading.replace(" ", "-")
        for page in MANUAL
        for heading in re.findall(r"(?m)^#+ (.*)", (ROOT / page).read_text("utf-8"))
    }


def _for_jupyter(text: str, source: Path, address: Callable[[str], str | None]) -> str:
    """`relink` some prose, and make up for the book's anchors and style sheet."""
    text = re.sub(
        r"(\]\((?:\.\./docs/)?)(\w+\.md#)([\w-]+)",
        lambda link: link[1] + link[2] + _anchors().get(link[2] + link[3], link[3]),
        relink(text, source, address),
    )
    return text.replace('<details class="notice"', '<details style="margin-bottom: 1em"')


def point_links(notebook: Any, source: Path, address: Callable[[str], str | None]) -> None:
    """Point the links in a notebook's own prose at `address` of their targets."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.source = _for_jupyter(cell.source, source, address)


def _copy(path: Path, address: Callable[[str], str | None], note: str = "") -> Any:
    notebook = notebooks.as_shown(path)
    point_links(notebook, path, address)
    if path.parent == SOLUTIONS:
        notebook = handouts.blank(notebook)
    title, _, rest = notebook.cells[0].source.partition("\n")
    notebook.cells[0].source = f"{title}\n{note}{rest}"
    return handouts.stamped(notebook)


def own_name(path: Path) -> str:
    """A file name that no other download has."""
    kind = "exercises" if path.parent == SOLUTIONS else "chapter" if number(path) else ZIP
    return f"{kind}-{path.name}"


def alone(path: Path, course: Course) -> Any:
    """A notebook to download by itself. Its links lead to the book, if that has an address."""
    book = book_url()

    def address(target: str) -> str | None:
        page = Path(target).with_suffix(".html").as_posix()
        return f"{book}/{page}" if book and course.holds(target) else None

    start = f"[Start here]({book}/docs/start.html)" if book else "“Start here”"
    own = "".join(f" It needs `{file.name}` beside it too." for file in handouts.own_checks(path))
    return _copy(
        path,
        address,
        "\n> **This notebook needs the `bounded_agents` library.** Download its wheel (a `.whl` "
        f"file) from the book's {start} page. Put it beside this notebook, or upload it to Colab. "
        f"Then run `%pip install FILE` in a new cell, with the wheel's name for FILE.{own}\n",
    )


def address_in_folder(name: str, course: Course) -> Callable[[str], str | None]:
    """Where the links of the file `name` lead, in a student's folder."""
    there = {path.relative_to(ROOT).as_posix() for path in course.notebooks()}
    there |= {*map(place, there), *MANUAL}
    return lambda target: seen_from(name, place(target)) if target in there else None


def together(course: Course) -> dict[str, str]:
    """The text of each file of a student's folder."""
    files = {}
    for path in [*course.notebooks(), *(ROOT / page for page in MANUAL)]:
        name = place(path.relative_to(ROOT).as_posix())
        if path.suffix == ".md":
            text = path.read_text("utf-8")
            files[name] = _for_jupyter(text, path, address_in_folder(name, course))
            continue
        files[name] = nbformat.writes(_copy(path, address_in_folder(name, course))) + "\n"
        files |= {f"exercises/{f.name}": f.read_text("utf-8") for f in handouts.own_checks(path)}
    return files


def wheel() -> tuple[str, bytes]:
    """The library's wheel, and its name."""
    with tempfile.TemporaryDirectory() as folder:
        [file] = map(Path, WheelBuilder(str(ROOT)).build(directory=folder, versions=["standard"]))
        return file.name, file.read_bytes()


def zipped(course: Course, wheel_name: str, library: bytes) -> bytes:
    """Everything that a student needs, in one file."""
    extras = {"README.txt": README, "requirements.txt": f"./{wheel_name}\njupyterlab\nnbval\n"}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{ZIP}/{wheel_name}", library)
        for name, text in (together(course) | extras).items():
            archive.writestr(f"{ZIP}/{name}", text)
    return file.getvalue()
