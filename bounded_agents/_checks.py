"""Checks made once, at the door. Each error names the value and the mend."""

import math
from collections.abc import Hashable, Mapping
from numbers import Real
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Key = TypeVar("Key", bound=Hashable)

#: How far from 1 a sum of chances may fall through rounding.
SUM_TOLERANCE = 1e-9
#: The longest episode.
MAX_HORIZON = 1_000_000


class TooLarge(ValueError):
    """A job that is past a documented limit. The message names what to lower."""


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a float from `low` to `high`. Infinity passes, NaN does not."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    result = float(value)
    if math.isnan(result):
        raise ValueError(f"{name} is NaN; it must be a number.")
    if not low <= result <= high:
        span = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be {span}, not {value}.")
    return result


def finite(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float from `low` to `high`."""
    result = number(name, value, low, high)
    if math.isinf(result):
        raise ValueError(f"{name} must be finite, not {value}.")
    return result


def positive(name: str, value: object) -> float:
    """Return `value` as a finite float above 0."""
    result = finite(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be above 0, not {value}.")
    return result


def whole(name: str, value: object, low: int, high: float = math.inf) -> int:
    """Return `value` as an int from `low` to `high`; 3.0 counts as 3."""
    result = finite(name, value, low, high)
    if not result.is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}.")
    return int(result)


def distribution(name: str, chances: Mapping[Key, float]) -> dict[Key, float]:
    """Return a copy of `chances` without its impossible entries."""
    if not isinstance(chances, Mapping):
        raise TypeError(f"{name} must be a dict from outcome to chance, not {chances!r}.")
    checked = {
        key: finite(f"{name}: the chance of {key!r}", chance, 0) for key, chance in chances.items()
    }
    total = sum(checked.values())
    if abs(total - 1) > SUM_TOLERANCE:
        raise ValueError(f"{name}: the chances sum to {total:.12g}; make them sum to 1.")
    return {key: chance for key, chance in checked.items() if chance > 0}
