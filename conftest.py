"""How nbval runs the book's own notebooks."""

import os
import sys
from pathlib import Path

os.environ["BOUNDED_AGENTS_CHECK_PROSE"] = "1"
# nbgrader calls `alembic` by name, and the environment need not have been activated.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
os.environ["PYTHONPATH"] = str(Path(__file__).parent)


def pytest_collectstart(collector):
    # A figure's HTML holds its pixels, which differ between machines. Its text is compared.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
