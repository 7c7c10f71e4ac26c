"""How much a reward counts when it lies ``delay`` steps ahead."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ._checks import Floats, finite


def weights_of(discount: Callable[[int], float], steps: int) -> Floats:
    """The discount at each of the first `steps` delays, checked."""
    return np.array([finite(f"discount({d})", discount(d), 0) for d in range(steps)])


@dataclass(frozen=True)
class exponential:
    """The discount ``gamma ** delay``, for gamma from 0 to 1.

    >>> exponential(0.5)(3)
    0.125
    """

    gamma: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "gamma", finite("gamma", self.gamma, 0, 1))

    def __call__(self, delay: int) -> float:
        return self.gamma**delay


@dataclass(frozen=True)
class hyperbolic:
    """The discount ``1 / (1 + k * delay)``, for k of 0 or more.

    >>> hyperbolic(1)(3)
    0.25
    """

    k: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", finite("k", self.k, 0))

    def __call__(self, delay: int) -> float:
        return 1 / (1 + self.k * delay)
