"""Run notebooks for the book, side by side, and remember what they gave.

Outputs are filed under the library's code and the notebook's code. An edit to prose therefore
runs nothing, and a change to the library leaves nothing stale.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from bounded_agents.widgets.explorer import FRAMES_FOLDER

from . import notebooks


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def digest_of(folder: Path, pattern: str) -> str:
    """Changes with any of some files."""
    return _digest([path.read_text("utf-8") for path in sorted(folder.rglob(pattern))])


def library_digest(library: Path = notebooks.ROOT / "bounded_agents") -> str:
    """Changes with the library's code, and with the packages that compute and draw."""
    packages = map(version, ("numpy", "scipy", "matplotlib", "pillow"))
    return _digest([digest_of(library, "*.py"), *packages])


def _shown(path: Path) -> Any:
    """A notebook without the cells that only check the prose."""
    notebook = notebooks.read(path)
    notebook.cells = [c for c in notebook.cells if "remove-cell" not in c.metadata.get("tags", ())]
    return notebook


class Store:
    """The outputs and frames of notebooks, under one version of the library."""

    def __init__(self, root: Path, library: str) -> None:
        self.folder = root / library
        self.folder.mkdir(parents=True, exist_ok=True)
        for old in set(root.iterdir()) - {self.folder}:
            shutil.rmtree(old)

    def _file(self, notebook: Any) -> Path:
        code = [cell.source for cell in notebooks.code_cells(notebook)]
        return self.folder / f"{_digest(code)}.json"

    def _run(self, path: Path) -> Path:
        notebook = _shown(path)
        try:
            notebooks.run(notebook, {FRAMES_FOLDER: str(self.folder), "OPENBLAS_NUM_THREADS": "1"})
        except Exception as error:
            raise RuntimeError(f"{path} failed to run: {error}") from error
        partial = self._file(notebook).with_suffix(".part")
        partial.write_text(json.dumps([cell.outputs for cell in notebooks.code_cells(notebook)]))
        partial.replace(self._file(notebook))
        return path

    def update(self, paths: list[Path], report: Callable[[str], None]) -> None:
        """Run each notebook that has not been run as it now stands."""
        stale = [path for path in paths if not self._file(_shown(path)).exists()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            jobs = as_completed([pool.submit(self._run, path) for path in stale])
            for done, job in enumerate(jobs, 1):
                report(f"drawing frames... [{done}/{len(stale)}] {job.result().name}")

    def executed(self, path: Path) -> Any:
        """A notebook with the outputs that the book shows."""
        notebook = _shown(path)
        outputs = json.loads(self._file(notebook).read_text())
        for cell, output in zip(notebooks.code_cells(notebook), outputs, strict=True):
            cell.outputs = nbformat.from_dict(output)
        return notebook

    def publish(self, paths: list[Path], target: Path) -> None:
        """Make `target` hold the frames that these notebooks show, and no others."""
        text = "".join(self._file(_shown(path)).read_text() for path in paths)
        target.mkdir(exist_ok=True)
        used, there = set(re.findall(r"[0-9a-f]{16}\.webp", text)), set(os.listdir(target))
        for name in there - used:
            (target / name).unlink()
        for name in used - there:
            shutil.copyfile(self.folder / name, target / name)
