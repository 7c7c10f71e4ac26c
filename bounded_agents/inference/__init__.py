"""Reading an agent's bounds from its choices on a bandit. docs/inference.md is the manual."""

from .api import infer
from .choices import as_choices
from .fit import Fit

__all__ = ["Fit", "as_choices", "infer"]
