"""Collect a notebook's explorers, by running its code in this process."""

import contextlib
import io
from pathlib import Path
from typing import Any

from bounded_agents.widgets import Explorer

from . import notebooks


def explorers(path: Path) -> dict[str, Explorer]:
    """Each figure of a notebook, by the name of its drawing function."""
    names: dict[str, Any] = {}
    found: dict[str, Explorer] = {}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in notebooks.code_cells(notebooks.read(path)):
            if "remove-cell" not in cell.metadata.get("tags", ()):
                exec(cell.source, names)
                found |= {key: value for key, value in names.items() if isinstance(value, Explorer)}
    return found
