"""Two array idioms that the planner leans on."""

import numpy as np

from .._checks import Ints


def distinct(columns: Ints) -> tuple[Ints, Ints]:
    """One column of each kind, by index, and the kind of every column. Entries are 0 or more."""
    key, span = np.zeros(columns.shape[1], np.int64), 1
    for row in columns:
        width = int(row.max(initial=0)) + 1
        if span * width >= 2**63:
            key, span = np.unique(key, return_inverse=True)[1], len(key)
        key, span = key * width + row, span * width
    _, first, kind = np.unique(key, return_index=True, return_inverse=True)
    return first, kind


def spread(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Lay ranges end to end: which range each entry belongs to, and the entry."""
    owner = np.arange(len(sizes)).repeat(sizes)
    return owner, np.arange(len(owner)) + (starts - sizes.cumsum() + sizes)[owner]
