"""Where the random numbers of a simulation come from."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

import numpy as np

from .._arrays import Floats
from .._checks import whole

_held: ContextVar[Iterator[int] | None] = ContextVar("held", default=None)


@contextmanager
def held() -> Iterator[None]:
    """Within this block, calls that give no seed get 0, 1, 2, ... in turn."""
    token = _held.set(count())
    try:
        yield
    finally:
        _held.reset(token)


class Luck:
    """Separate random numbers for the truths, the choices, the outcomes and a policy's own use.

    Under one seed, every policy therefore meets the same truths and the same luck.
    """

    def __init__(self, seed: int | None, episodes: int) -> None:
        if seed is not None:
            seed = whole("seed", int(seed) if isinstance(seed, np.integer) else seed, 0)
        elif (seeds := _held.get()) is not None:
            seed = next(seeds)
        truths, *self._steps, own = np.random.SeedSequence(seed).spawn(4)
        self.truths, self.own = np.random.default_rng(truths), np.random.default_rng(own)
        self._episodes = episodes

    def for_steps(self, batch: slice) -> Iterator[list[Floats]]:
        """At each step, two uniform numbers for each episode: the same in any batch."""
        size, streams = batch.stop - batch.start, [np.random.PCG64(seed) for seed in self._steps]
        generators = [np.random.Generator(stream.advance(batch.start)) for stream in streams]
        while True:
            yield [generator.random(size) for generator in generators]
            for stream in streams if size < self._episodes else ():
                stream.advance(self._episodes - size)
