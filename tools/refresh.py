"""Run notebooks and store their outputs: ``python -m tools.refresh [NOTEBOOK ...]``.

A solution notebook also gets its nbgrader metadata, and a fresh student copy.
"""

import argparse
import hashlib
import re
import sys
from pathlib import Path

from . import handouts, notebooks

WIDGET = "application/vnd.jupyter.widget-view+json"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def refresh(path: Path) -> None:
    """Bring one notebook up to date, leaving out whatever would differ from run to run."""
    notebook, is_solution = notebooks.read(path), path.resolve().parent == notebooks.SOLUTIONS
    notebooks.run(notebook, {"BOUNDED_AGENTS_CHECK_PROSE": "1"}, path.parent)
    language = {"name": "python", "pygments_lexer": "ipython3"}
    notebook.metadata = {"kernelspec": KERNEL, "language_info": language}
    for i, cell in enumerate(notebook.cells):
        cell.id = hashlib.sha256(f"{path.name} {i}".encode()).hexdigest()[:8]
        cell.metadata = {
            key: cell.metadata[key] for key in ("tags", "nbgrader") if key in cell.metadata
        }
        if {"hide-input", "hide-cell", "remove-cell", "remove-input"} & {
            *cell.metadata.get("tags", ())
        }:
            cell.metadata.jupyter = {"source_hidden": True}
        if cell.cell_type == "code":
            # A widget dies with its kernel; the still picture after it is what is worth storing.
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]
        for data in (
            out.data for out in cell.get("outputs", ()) if "text/html" in out.get("data", {})
        ):
            data["text/html"] = re.sub(r" still-\w+", "", data["text/html"])
    if is_solution:
        handouts.annotate(notebook)
    notebooks.write(notebook, path)
    if is_solution:
        handouts.hand_out(path, notebooks.SOLUTIONS.parent)


def main() -> None:
    """Refresh the notebooks named, or all of them."""
    parser = argparse.ArgumentParser(description="Run notebooks and store their outputs.")
    parser.add_argument("notebook", type=Path, nargs="*")
    everything = [*notebooks.CHAPTERS.glob("*.ipynb"), *notebooks.SOLUTIONS.glob("*.ipynb")]
    for path in parser.parse_args().notebook or sorted(everything):
        print(path.name)
        try:
            refresh(path)
        except FileExistsError as refusal:
            sys.exit(str(refusal))


if __name__ == "__main__":
    main()
