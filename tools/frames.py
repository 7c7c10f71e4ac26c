"""Run notebooks for the book, side by side, and remember what they gave.

Outputs are filed under the library's code, the notebook's code and its own checks. An edit to
prose therefore runs nothing, a new exercise runs one notebook, and nothing is ever stale.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from bounded_agents.widgets.explorer import FRAMES_FOLDER

from . import handouts, notebooks

LIBRARY = notebooks.ROOT / "bounded_agents"


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def digest_of(paths: Iterable[Path]) -> str:
    """Changes with any of some files."""
    return _digest([path.read_text("utf-8") for path in sorted(paths)])


def library_digest(library: Path = LIBRARY) -> str:
    """Changes with the library's code, checks aside, and the packages that compute and draw."""
    code = digest_of(path for path in library.rglob("*.py") if path.parent.name != "topics")
    return _digest([code, *map(version, ("numpy", "scipy", "matplotlib", "pillow"))])


def checks_of(path: Path) -> list[Path]:
    """The files that hold a notebook's checks."""
    topic = handouts.topic(notebooks.read(path))
    return [*LIBRARY.glob(f"exercises/topics/{topic}.py"), *handouts.own_checks(path)]


class Store:
    """The outputs and frames of notebooks, under one version of the library."""

    def __init__(self, root: Path, library: str) -> None:
        self.folder, self._clients = root / library, list[Any]()
        self.folder.mkdir(parents=True, exist_ok=True)
        for old in set(filter(Path.is_dir, root.iterdir())) - {self.folder}:
            shutil.rmtree(old)

    def _record(self, path: Path) -> Path:
        """The file that holds a notebook's outputs, once it has been run as it now stands."""
        code = [cell.source for cell in notebooks.code_cells(notebooks.as_shown(path))]
        return self.folder / f"{_digest([*code, digest_of(checks_of(path))])}.json"

    def _run(self, path: Path) -> Path:
        notebook = notebooks.as_shown(path)
        self._clients.append(client := notebooks.client(notebook, path.parent))
        try:
            notebooks.execute(
                client, {FRAMES_FOLDER: str(self.folder), "OPENBLAS_NUM_THREADS": "1"}
            )
        except Exception as error:
            raise RuntimeError(f"{path} failed to run: {error}") from error
        partial = self._record(path).with_suffix(".part")
        partial.write_text(json.dumps([cell.outputs for cell in notebooks.code_cells(notebook)]))
        partial.replace(self._record(path))
        return path

    def update(self, paths: list[Path], report: Callable[[str], None]) -> None:
        """Run each notebook that has not been run as it now stands."""
        stale = [path for path in paths if not self._record(path).exists()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            jobs = [pool.submit(self._run, path) for path in stale]
            try:
                for done, job in enumerate(as_completed(jobs), 1):
                    report(f"drawing frames... [{done}/{len(stale)}] {job.result().name}")
            finally:
                # Ctrl-C does not reach the kernels, and after an error they need not finish.
                running = [job for job in jobs if not job.cancel()]
                while wait(running, timeout=0.1).not_done:
                    for client in self._clients:
                        with suppress(AttributeError):  # It has not started, or has ended.
                            client.km.provisioner.process.kill()

    def executed(self, path: Path) -> Any:
        """A notebook with the outputs that the book shows."""
        notebook = notebooks.as_shown(path)
        outputs = json.loads(self._record(path).read_text())
        for cell, output in zip(notebooks.code_cells(notebook), outputs, strict=True):
            cell.outputs = nbformat.from_dict(output)
        return notebook

    def publish(self, paths: list[Path], target: Path) -> None:
        """Make `target` hold the frames that these notebooks show, and no others."""
        text = "".join(self._record(path).read_text() for path in paths)
        target.mkdir(exist_ok=True)
        used, there = set(re.findall(r"[0-9a-f]{16}\.webp", text)), set(os.listdir(target))
        for name in there - used:
            (target / name).unlink()
        for name in used - there:
            shutil.copyfile(self.folder / name, target / name)
