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


def run(notebook: Any, environment: Mapping[str, str] | None = None) -> None:
    """Run a notebook in a fresh kernel, and keep its outputs but not its progress bars."""
    client = NotebookClient(
        notebook,
        timeout=600,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR", "--HistoryManager.enabled=False"],
    )
    client.execute(env=os.environ | dict(environment or {}))
    for cell in code_cells(notebook):
        cell.outputs = [
            output
            for output in cell.outputs
            if output.get("name") != "stderr" or "Warning" in output.text
        ]
