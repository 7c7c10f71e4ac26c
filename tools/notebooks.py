"""Reading, running and writing notebooks."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent
CHAPTERS = ROOT / "chapters"
SOLUTIONS = ROOT / "exercises" / "solutions"
BOOK = ROOT / "_build" / "html"


def read(path: Path) -> Any:
    """The notebook in a file."""
    return nbformat.read(path, as_version=4)


def write(notebook: Any, path: Path) -> None:
    """Save a notebook."""
    nbformat.write(notebook, path)


def code_cells(notebook: Any) -> list[Any]:
    """The cells that run."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def client(notebook: Any, folder: Path | None = None) -> NotebookClient:
    """What runs a notebook in a fresh kernel, in `folder`."""
    return NotebookClient(
        notebook,
        timeout=600,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(folder or "")}},
        extra_arguments=["--log-level=ERROR", "--HistoryManager.enabled=False"],
    )


def execute(client: NotebookClient, environment: Mapping[str, str] | None = None) -> None:
    """Run a client's notebook, and keep its outputs but not its progress bars."""
    # The kernel must import this copy's library, whichever the environment has installed.
    paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    client.execute(env=os.environ | {"PYTHONPATH": paths} | dict(environment or {}))
    for cell in code_cells(client.nb):
        cell.outputs = [
            output
            for output in cell.outputs
            if output.get("name") != "stderr" or "Warning" in output.text
        ]


def run(
    notebook: Any, environment: Mapping[str, str] | None = None, folder: Path | None = None
) -> None:
    """Run a notebook."""
    execute(client(notebook, folder), environment)


def as_shown(path: Path) -> Any:
    """A notebook without the cells that only check the prose, or any widget saved with it."""
    notebook = read(path)
    notebook.cells = [c for c in notebook.cells if "remove-cell" not in c.metadata.get("tags", ())]
    notebook.metadata.pop("widgets", None)
    return notebook
