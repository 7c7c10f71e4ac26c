"""The beliefs that lie ahead on a bandit.

Only counts matter, so a layer has one block for each way of sharing its pulls among the arms.
A block has an axis for each arm, along which that arm's outcomes are counted, and a last axis
for the roots. A pull is then a slice of the next layer's block.
"""

import math
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from .._checks import Floats, Ints
from ..priors import Discrete, posterior
from ..worlds import Arm, Bandit, JointArms
from .backup import Values
from .choice import cancellation

#: What handling one arm of one block costs beside its arithmetic, in steps of arithmetic.
OVERHEAD = 3000
#: Small blocks are laid end to end in runs of about this many beliefs, to share the softmax.
RUN = 32_768

#: Each arm's pulls, each arm's axis length, and where the block starts and stops in its run.
Block = tuple[tuple[int, ...], list[int], int, int]
#: For one arm of a block: where each outcome leads, the chance of each outcome but the first,
#: and the mean prize.
Prediction = tuple[list[Any], list[Floats], Floats]


class Layout(NamedTuple):
    """A layer's blocks: their axis lengths (arms, blocks), where each starts, and their runs."""

    sizes: Ints
    starts: Ints
    runs: dict[int, list[Block]]


def rank(counts: Ints) -> Ints:
    """The place of each column among the ways to split its total. Row 0 does not affect it."""
    place = np.zeros(counts.shape[1], np.int64)
    for j, tail in enumerate(counts[:0:-1].cumsum(axis=0), 1):
        ways = np.ones_like(tail)
        for i in range(j):
            ways = ways * (tail + i) // (i + 1)
        place += ways
    return place


@lru_cache(maxsize=128)
def splits(total: int, parts: int) -> Ints:
    """Every way to split `total` into `parts` counts, one to a column, in order of `rank`."""
    if parts == 2:
        return np.array([np.arange(total, -1, -1), np.arange(total + 1)])
    cuts = np.array(list(combinations_with_replacement(range(total, -1, -1), parts - 1)), np.int64)
    return -np.diff(cuts[::-1], prepend=total, append=0).T


@lru_cache(maxsize=2048)
def _successors(pulls: int, kinds: int) -> list[Any]:
    """Where each outcome leads: an index into a block whose third axis is the arm's."""
    counts = splits(pulls, kinds)
    moved = [rank(counts + step[:, None]) for step in np.eye(kinds, dtype=np.int64)]
    return [
        np.s_[:, :, int(to[0]) : int(to[-1]) + 1] if to[-1] - to[0] < len(to) else np.s_[:, :, to]
        for to in moved
    ]


@lru_cache(maxsize=128)
def _layout(
    depth: int, kinds: tuple[int, ...], twins: tuple[tuple[int, int], ...], roots: int
) -> Layout:
    pulls = splits(depth, len(kinds))
    for i, earlier in twins:
        pulls = pulls[:, pulls[earlier] >= pulls[i]]
    sizes = np.ones_like(pulls)
    for j in range(1, max(kinds)):
        sizes = np.where(j < np.array(kinds)[:, None], sizes * (pulls + j) // j, sizes)
    cells = sizes.prod(axis=0) * roots
    starts = cells.cumsum() - cells
    keys = starts // RUN
    inside = starts - starts[keys.searchsorted(keys)]
    ends = inside.tolist(), (inside + cells).tolist()
    blocks = zip(map(tuple, pulls.T.tolist()), sizes.T.tolist(), *ends, strict=True)
    runs: dict[int, list[Block]] = {}
    for key, block in zip(keys.tolist(), blocks, strict=True):
        runs.setdefault(key, []).append(block)
    return Layout(sizes, starts, runs)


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
        self._tables: dict[tuple[int, int], Prediction] = {}
        self._kinds = tuple(map(len, self.prizes))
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

    def layout(self, depth: int) -> Layout:
        """The blocks of a layer, in order of `rank`."""
        return _layout(depth, self._kinds, tuple(self._twin.items()), self.roots.shape[1])

    def expectations(
        self, depth: int, weight: float | Floats, later: Values | None
    ) -> Iterator[tuple[Hashable, Floats, None]]:
        arms, roots, delays = len(self.prizes), self.roots.shape[1], np.size(weight)
        w = weight if isinstance(weight, float) else weight.reshape(-1, 1, 1, 1, 1)
        # For each arm: the first prize, and what each other prize adds to it.
        gains = [
            [np.asarray(w * (z - zs[0] if j else z)) for j, z in enumerate(zs)]
            for zs in self.prizes
        ]
        pays_anyway, twins = [bool(zs[0]) or len(zs) == 1 for zs in self.prizes], self._twin
        if later is not None:
            next_blocks = {
                pulls: later[key][:, start:stop]
                for key, run in self.layout(depth + 1).runs.items()
                for pulls, _, start, stop in run
            }
        for i in range(arms):
            self._tables.pop((i, depth + 1), None)  # A sweep runs backwards, so it is done with.
        for key, run in self.layout(depth).runs.items():
            q = np.empty((arms, delays, run[-1][3]))
            for pulls, sizes, start, stop in run:
                before, after = 1, (stop - start) // roots
                for i, (to, chances, mean) in enumerate(self._predictions(pulls, sizes)):
                    size = sizes[i]
                    after //= size
                    out = q[i, :, start:stop].reshape(delays, before, size, after, roots)
                    if later is None:
                        out[...] = w * mean
                    elif i in twins and pulls[twin := twins[i]] == pulls[i]:
                        shape = delays, math.prod(sizes[:twin]), size, -1, size, after * roots
                        out.reshape(shape)[...] = (
                            q[twin, :, start:stop].reshape(shape).swapaxes(2, 4)
                        )
                    else:
                        block = next_blocks[(*pulls[:i], pulls[i] + 1, *pulls[i + 1 :])]
                        block = block.reshape(delays, before, -1, after, roots)
                        # The first outcome's value, plus each other's chance of changing it.
                        first = base = block[to[0]]
                        for j, chance in enumerate(chances, 1):
                            change = np.subtract(block[to[j]], first, out if j == 1 else None)
                            change += gains[i][j]
                            change *= chance
                            base = np.add(base, change, out)
                        if pays_anyway[i]:
                            np.add(base, gains[i][0], out)
                    before *= size
            yield key, q, None

    def _predictions(self, pulls: tuple[int, ...], sizes: list[int]) -> list[Prediction]:
        arms, roots = self.bandit.arms, self.roots
        if not isinstance(arms, JointArms):
            return [
                self._tables.get(key) or self._predict(arms[key[0]], *key)
                for key in enumerate(pulls)
            ]
        logs = arms.log_weights(roots)[:, None]
        for n, rows in zip(pulls, self.bandit.rows, strict=True):
            evidence = arms.log_chances[:, rows] @ splits(n, rows.stop - rows.start)
            logs = logs[:, :, None] + evidence[:, None, :, None]
            logs = logs.reshape(len(logs), -1, roots.shape[1])
        chances, found = arms.chances.T @ posterior(logs.reshape(len(logs), -1)), []
        for i, (rows, prizes) in enumerate(zip(self.bandit.rows, self.prizes, strict=True)):
            shape = math.prod(sizes[:i]), sizes[i], -1, roots.shape[1]
            others = [chance.reshape(shape) for chance in chances[rows][1:]]
            mean = np.dot(prizes, chances[rows]).reshape(shape)
            found.append((_successors(pulls[i], len(prizes)), others, mean))
        return found

    def _predict(self, arm: Arm, i: int, n: int) -> Prediction:
        """An independent arm's prediction depends only on its own pulls, so it is kept."""
        to = _successors(n, len(self.prizes[i]))
        if len(to) == 1:
            self._tables[i, n] = to, [], np.array(self.prizes[i])
        else:
            losses, wins = splits(n, 2)[:, :, None, None]
            p = arm.prior.mean_after(self.roots[2 * i + 1] + wins, self.roots[2 * i] + losses)
            self._tables[i, n] = to, [p], arm.prize * p
        return self._tables[i, n]
