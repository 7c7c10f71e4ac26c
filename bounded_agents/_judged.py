"""Whether a program, and no person, is reading a notebook's output."""

import os


def judged() -> bool:
    """Whether nbval or nbgrader is running this notebook."""
    # Outside pytest's root folder, a cell's name has no file in it.
    test = os.environ.get("PYTEST_CURRENT_TEST", "")
    return "NBGRADER_EXECUTION" in os.environ or "::Cell " in test
