"""Each exercise check, on the book's own solution."""

import time
from collections.abc import Iterator
from typing import Any

from IPython.utils.capture import capture_output

from tools import handouts, notebooks

from .harness import Row, show


def run() -> Iterator[Row]:
    """A row for each notebook, with its slowest check."""
    for path in sorted(notebooks.SOLUTIONS.glob("*.ipynb")):
        names: dict[str, Any] = {}
        times = {}
        with capture_output():
            for cell in notebooks.code_cells(notebooks.read(path)):
                start = time.perf_counter()
                exec(cell.source, names)
                if check := handouts.CHECK.search(cell.source):
                    times[check[1]] = time.perf_counter() - start
                    assert names["checker"].solved(check[1])
        key = max(times, key=times.__getitem__)
        measured = f"slowest {show(times[key])} (`{key}`)"
        yield Row(f"{path.stem}: {len(times)} checks", measured, "2 s", times[key] < 2)
