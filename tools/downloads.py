"""Fill the built book's folder of downloads."""

import json
import shutil
from pathlib import Path

import nbformat

from . import copies, handouts
from .course import Course

FOLDER = "_downloads"


def link(name: str, words: str, depth: int) -> str:
    """A link to a download, from a page that is `depth` folders down."""
    return (
        f'<a class="download" href="{"../" * depth}{FOLDER}/{name}" download="{name}">{words}</a>'
    )


def publish(course: Course, book: Path, wheel: tuple[str, bytes]) -> None:
    """Write each notebook, the wheel and the zip, and nothing that an earlier build offered."""
    shutil.rmtree(folder := book / FOLDER, ignore_errors=True)
    folder.mkdir()
    for path in course.notebooks():
        name, text = copies.own_name(path), nbformat.writes(copies.alone(path, course)) + "\n"
        (folder / name).write_text(text, "utf-8")
        # A page that is opened from disk may not save a file of that disk, but may run a script.
        (folder / f"{name}.js").write_text(f"saveFile({json.dumps(name)}, {json.dumps(text)});\n")
        for file in handouts.own_checks(path):
            shutil.copyfile(file, folder / file.name)
    (folder / wheel[0]).write_bytes(wheel[1])
    (folder / f"{copies.ZIP}.zip").write_bytes(copies.zipped(course, *wheel))
