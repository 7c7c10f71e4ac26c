"""The beliefs that lie ahead on a bandit.

Only counts matter, so a layer has one block for each way of sharing its pulls among the arms.
A block has an axis for each arm, along which that arm's outcomes are counted, and a last axis
for the roots. A pull is then a slice of the next layer's block.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from .._checks import Floats, Ints
from ..priors import Discrete, posterior
from ..worlds import Bandit, JointArms
from .backup import Values
from .choice import cancellation

#: What handling one arm of one block costs beside its arithmetic, in steps of arithmetic.
OVERHEAD = 3000


def rank(counts: Ints) -> Ints:
    """The place of each column among the ways to split its total. Row 0 does not affect it."""
    place = np.zeros(counts.shape[1], np.int64)
    for j, tail in enumerate(counts[:0:-1].cumsum(axis=0), 1):
        ways = np.ones_like(tail)
        for i in range(j):
            ways = ways * (tail + i) // (i + 1)
        place += ways
    return place


@lru_cache(maxsize=512)
def splits(total: int, parts: int) -> Ints:
    """Every way to split `total` into `parts` counts, one to a column, in order of `rank`."""
    if parts == 2:
        return np.array([np.arange(total, -1, -1), np.arange(total + 1)])
    cuts = np.array(list(combinations_with_replacement(range(total, -1, -1), parts - 1)), np.int64)
    return -np.diff(cuts[::-1], prepend=total, append=0).T


@lru_cache(maxsize=512)
def _successors(pulls: int, kinds: int) -> list[slice | Ints]:
    """Where each outcome leads along an arm's axis."""
    counts = splits(pulls, kinds)
    moved = [rank(counts + step[:, None]) for step in np.eye(kinds, dtype=np.int64)]
    return [slice(to[0], to[-1] + 1) if to[-1] - to[0] < len(to) else to for to in moved]


def payouts(bandit: Bandit) -> list[tuple[float, ...]]:
    """The prizes that a plan must tell apart. A known arm teaches nothing, so it pays its mean."""
    if isinstance(bandit.arms, JointArms):
        return list(bandit.prizes)
    return [
        (arm.prize * arm.prior.chances[0],)
        if isinstance(arm.prior, Discrete) and len(arm.prior.chances) == 1
        else (0.0, arm.prize)
        for arm in bandit.arms
    ]


def noise(bandit: Bandit) -> float:
    """The rounding error that this bandit's prizes can leave in a value."""
    return cancellation(min(map(min, bandit.prizes)), max(map(max, bandit.prizes)))


def beliefs_within(bandit: Bandit, layers: int) -> int:
    """How many beliefs lie in the first `layers` layers from one root."""
    kinds = sum(map(len, payouts(bandit)))
    return math.comb(layers - 1 + kinds, kinds)


def cost(bandit: Bandit, layers: int, copies: int) -> int:
    """Steps of arithmetic in `layers` layers, for `copies` roots or delays."""
    arms = len(bandit.arms)
    per_belief = arms + (4 * len(bandit.arms.weights) if isinstance(bandit.arms, JointArms) else 0)
    blocks = math.comb(layers - 1 + arms, arms)
    return copies * per_belief * beliefs_within(bandit, layers) + OVERHEAD * arms * blocks


class Lattice:
    """The `Lookahead` from each column of a tally.

    With `fold`, an allocation is left out when swapping two identical arms gives another.
    """

    still = True

    def __init__(self, bandit: Bandit, roots: Ints, fold: bool = False) -> None:
        self.bandit, self.roots, self.prizes = bandit, roots, payouts(bandit)
        self.noise = noise(bandit)
        self._tables: dict[tuple[int, int], tuple[list[Floats], Floats]] = {}
        #: The nearest earlier arm that has the same prior and the same record, if any.
        self._twin: dict[int, int] = {}
        if fold and not isinstance(bandit.arms, JointArms):
            last: dict[Hashable, int] = {}
            for i, arm in enumerate(bandit.arms):
                record = arm, roots[bandit.rows[i]].tobytes()
                if record in last:
                    self._twin[i] = last[record]
                last[record] = i

    def width(self, depth: int) -> int:
        kinds = sum(map(len, self.prizes))
        return math.comb(depth + kinds - 1, depth) * len(self.prizes) * len(self.roots.T)

    def sizes(self, pulls: Sequence[int]) -> list[int]:
        """The length of each arm's axis in a block."""
        return [math.comb(n + len(zs) - 1, n) for n, zs in zip(pulls, self.prizes, strict=True)]

    def expectations(
        self, depth: int, weight: float | Floats, later: Values | None
    ) -> Iterator[tuple[Hashable, Floats, None]]:
        arms, roots, delays = len(self.prizes), self.roots.shape[1], np.size(weight)
        w = weight if isinstance(weight, float) else weight.reshape(-1, 1, 1, 1, 1)
        allocations = splits(depth, arms)
        for i, earlier in self._twin.items():
            allocations = allocations[:, allocations[earlier] >= allocations[i]]
        for pulls in map(tuple, allocations.T.tolist()):
            sizes = self.sizes(pulls)
            cells, before = math.prod(sizes), 1
            q = np.empty((arms, delays, cells * roots))
            for i, (chances, mean) in enumerate(self._predictions(pulls, sizes)):
                after = cells // (before * sizes[i])
                out = q[i].reshape(delays, before, sizes[i], after, roots)
                twin = self._twin.get(i)
                if later is None:
                    out[...] = w * mean
                elif twin is not None and pulls[twin] == pulls[i]:
                    outer = delays * math.prod(sizes[:twin])
                    mirror = q[twin].reshape(outer, sizes[i], -1, sizes[i], after * roots)
                    q[i].reshape(mirror.shape)[...] = mirror.swapaxes(1, 3)
                else:
                    block = later[(*pulls[:i], pulls[i] + 1, *pulls[i + 1 :])]
                    block = block.reshape(delays, before, -1, after, roots)
                    self._pull(i, pulls[i], chances, w, block, out)
                before *= sizes[i]
            yield pulls, q, None

    def _pull(
        self, arm: int, pulls: int, chances: list[Floats], w: Any, later: Floats, out: Floats
    ) -> None:
        """Write E[w · prize + later] into `out`, as the first outcome plus what others add."""
        prizes = self.prizes[arm]
        if len(prizes) == 1:
            np.add(later, w * prizes[0], out=out)
            return
        to = _successors(pulls, len(prizes))
        first = later[:, :, to[0]]
        for j, chance in enumerate(chances, 1):
            gain = np.subtract(later[:, :, to[j]], first, out=out if j == 1 else None)
            gain += w * (prizes[j] - prizes[0])
            gain *= chance
            out += first if j == 1 else gain
        if prizes[0]:
            out += w * prizes[0]

    def _predictions(
        self, pulls: tuple[int, ...], sizes: list[int]
    ) -> Iterator[tuple[list[Floats], Floats]]:
        """For each arm of a block: the chance of each outcome but the first, and the mean prize."""
        arms, roots = self.bandit.arms, self.roots
        if isinstance(arms, JointArms):
            logs = arms.log_weights(roots)[:, None]
            for n, rows in zip(pulls, self.bandit.rows, strict=True):
                evidence = arms.log_chances[:, rows] @ splits(n, rows.stop - rows.start)
                logs = logs[:, :, None] + evidence[:, None, :, None]
                logs = logs.reshape(len(logs), -1, roots.shape[1])
            chances = np.tensordot(arms.chances.T, posterior(logs), 1)
            for i, rows in enumerate(self.bandit.rows):
                shape = (
                    -1,
                    math.prod(sizes[:i]),
                    sizes[i],
                    math.prod(sizes[i + 1 :]),
                    roots.shape[1],
                )
                own = chances[rows].reshape(shape)
                yield list(own[1:]), np.tensordot(self.prizes[i], own, 1)
            return
        for i, n in enumerate(pulls):
            if (i, n) not in self._tables:
                if len(self.prizes[i]) == 1:
                    self._tables[i, n] = [], np.array(self.prizes[i])
                else:
                    losses, wins = splits(n, 2)[:, :, None, None]
                    p = arms[i].prior.mean_after(roots[2 * i + 1] + wins, roots[2 * i] + losses)
                    self._tables[i, n] = [p], arms[i].prize * p
            yield self._tables[i, n]
