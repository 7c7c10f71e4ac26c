"""Building a copy of the book: cold, and again after an edit to prose."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tools import notebooks

from .harness import Row, seconds, show

BUILD = "from jupyter_book.cli.main import main; main(['build', '.', '--warningiserror'])"


def run() -> Iterator[Row]:
    """The rows of this part."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "book"
        shutil.copytree(notebooks.ROOT, copy, ignore=shutil.ignore_patterns(".*", "_build"))
        command = [sys.executable, "-c", BUILD]
        build = partial(subprocess.run, command, cwd=copy, check=True, capture_output=True)
        cold = seconds(build, 0)
        yield Row("The whole book, cold", show(cold), "300 s", cold < 300)

        path = copy / "chapters" / "06-restaurant-search.ipynb"
        chapter = notebooks.read(path)
        chapter.cells[0].source += "\n\nOne more sentence."
        notebooks.write(chapter, path)
        again = seconds(build, 0)
        yield Row("After an edit to prose", show(again), "30 s", again < 30)
