"""The beliefs that lie ahead on a bandit.

Only counts matter, so a layer has one block for each way of sharing its pulls among the arms.
A block has an axis for each arm, along which that arm's outcomes are counted, and a last axis
for the roots. A pull is then a slice of the next layer's block.

A long plan is held in a form that makes this a plain sum. Let w be the chance of one path from the
root to a belief, and e what that path has earned. Then w · (e + Q) for a pull is the sum of
w' · (e' + V') over its outcomes. That keeps the order of the actions, and at the root it is Q.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple, cast

import numpy as np

from ..._arrays import Floats, Ints, across, rank, splits
from ...worlds.arms import Arms
from .. import softmax
from ..backup import Expectation, Layer, Values

#: What handling one arm of one block costs beside its arithmetic, in steps of arithmetic.
OVERHEAD = 3000
#: What one hypothesis of a joint prior costs in each belief, in the same steps.
BAYES = 4
#: Small blocks are laid end to end in runs of about this many beliefs, to share the softmax.
RUN = 65_536
#: A path this unlikely adds nothing to a value, and its scale must not underflow to 0.
NEGLIGIBLE = 1e-290
#: In sums over paths, the last arm's axis is padded to a multiple of this once it is so long. Most
#: blocks then have rows as long as the next block's, and a pull of that arm needs no copy.
STRIDE, WORTH_PADDING = 8, 32

#: Each arm's pulls, each arm's axis length, and where the block starts and stops in its run.
Block = tuple[tuple[int, ...], list[int], int, int]
#: A layer's values, for each way of sharing its pulls.
Blocks = dict[tuple[int, ...], Floats]
#: Writes one arm's Q in one block. It takes the block's pulls, the arm, the number of cells along
#: the axes before the arm's and after it, and where to write.
Pull = Callable[[tuple[int, ...], int, int, int, Floats], None]


class Layout(NamedTuple):
    """A layer's blocks: their axis lengths (arms, blocks), where each starts, and their runs."""

    sizes: Ints
    starts: Ints
    runs: dict[int, list[Block]]


@lru_cache(maxsize=2048)
def _successors(pulls: int, kinds: int) -> list[Any]:
    """Where each outcome leads: an index into a block whose third axis is the arm's."""
    counts = splits(pulls, kinds)
    moved = [rank(counts + step[:, None]) for step in np.eye(kinds, dtype=np.int64)]
    return [
        np.s_[:, :, int(to[0]) : int(to[-1]) + 1] if to[-1] - to[0] < len(to) else np.s_[:, :, to]
        for to in moved
    ]


def _padding(size: Any) -> Any:
    return -size % STRIDE * (size > WORTH_PADDING)


@lru_cache(maxsize=128)
def _layout(
    depth: int, kinds: tuple[int, ...], twins: tuple[tuple[int, int], ...], roots: int, pad: bool
) -> Layout:
    pulls = splits(depth, len(kinds))
    for i, earlier in twins:
        pulls = pulls[:, pulls[earlier] >= pulls[i]]
    sizes = np.ones_like(pulls)
    for j in range(1, max(kinds)):
        sizes = np.where(j < np.array(kinds)[:, None], sizes * (pulls + j) // j, sizes)
    sizes[-1] += pad * _padding(sizes[-1])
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


def beliefs_within(arms: Arms, layers: int) -> int:
    """How many beliefs lie in the first `layers` layers from one root."""
    kinds = sum(map(len, arms.planned_prizes))
    return math.comb(layers - 1 + kinds, kinds)


def cost(arms: Arms, layers: int, copies: float) -> float:
    """Steps of arithmetic in `layers` layers, for `copies` roots or delays."""
    per_belief = len(arms) + BAYES * arms.shared_hypotheses
    blocks = math.comb(layers - 1 + len(arms), len(arms))
    return copies * per_belief * beliefs_within(arms, layers) + OVERHEAD * len(arms) * blocks


class Lattice:
    """The `Lookahead` from each column of a tally.

    With `fold`, an allocation is left out when swapping two identical arms gives another.
    `stakes` multiplies the prizes, root by root. The first `weighted` layers are held as sums over
    paths, for a plan with no discount; a `noisy` chooser is then told their scale.
    With `best_only`, the Q that is kept is one byte: 1 for the best arms, and 0 for the others.
    """

    still = True

    def __init__(
        self,
        arms: Arms,
        roots: Ints,
        fold: bool = False,
        stakes: Floats | None = None,
        weighted: int = 0,
        noisy: bool = False,
        best_only: bool = False,
    ) -> None:
        self.arms, self.roots, self.prizes, self._stakes = arms, roots, arms.planned_prizes, stakes
        self._forecast, self._kinds = arms.forecaster(roots), tuple(map(len, self.prizes))
        self._twin = arms.twins(roots) if fold else {}
        self._weighted, self._noisy, self._best_only = weighted, noisy, best_only
        self._pad = len(arms) > 1 and self._kinds[-1] == 2 and not (noisy or self._twin)
        if weighted:
            self._weigh = arms.weigher(roots, weighted)
            # Once glibc has freed a block this large, it stops handing each run's pages back.
            np.empty(16 * RUN)

    def width(self, depth: int) -> int:
        beliefs = math.comb(depth + sum(self._kinds) - 1, depth) * len(self.roots.T)
        return beliefs * len(self.prizes) // (8 if self._best_only else 1)

    def settle(self, depth: int, q: Floats, closed: Floats | None) -> Floats:
        if (lowest := min(map(min, self.arms.prizes))) < 0:
            q = softmax.settle(q, None, softmax.noise(lowest, self.arms.prize_of.max()))
        return cast(Floats, softmax.ties(q).view(np.int8)) if self._best_only else q

    def look_up(self, depth: int, layer: Layer, tally: Ints) -> Floats:
        """Read Q for each column of `tally` from a layer that grew from an empty one, unfolded."""
        sizes, starts, _ = self.layout(depth)
        block = rank(self.arms.by_arm(tally))
        cell = np.zeros_like(block)
        for size, kinds, rows in zip(sizes, self._kinds, self.arms.rows, strict=True):
            if kinds > 1:
                cell = cell * size[block] + rank(tally[rows])
        kept = np.concatenate([q for q, _ in layer.values()], axis=1)
        return np.asarray(kept[:, starts[block] + cell], float)

    def layout(self, depth: int) -> Layout:
        """The blocks of a layer, in order of `rank`."""
        twins, pad = tuple(self._twin.items()), self._pad and depth < self._weighted
        return _layout(depth, self._kinds, twins, self.roots.shape[1], pad)

    def _by_block(self, depth: int, values: Values) -> Blocks:
        """A layer's values, in the form that the layer before it needs."""
        # Sums over paths have one delay, and are quicker without an axis for it.
        runs = {key: v[0] for key, v in values.items()} if depth <= self._weighted else values
        blocks = {
            pulls: runs[key][..., start:stop]
            for key, run in self.layout(depth).runs.items()
            for pulls, _, start, stop in run
        }
        if depth == self._weighted:
            paid: Any = cache(lambda i, n: (self.prizes[i] @ splits(n, self._kinds[i]))[:, None])
            for pulls, block in blocks.items():
                earned = across(np.add, map(paid, range(len(pulls)), pulls))
                cells = block.reshape(len(earned), -1)
                cells += earned if self._stakes is None else earned * self._stakes
                cells *= self._weigh(pulls)
                if self._pad and (more := _padding(size := pulls[-1] + 1)):
                    rows = cells.reshape(-1, size, cells.shape[1])
                    blocks[pulls] = np.pad(rows, [(0, 0), (0, more), (0, 0)]).ravel()
        if depth <= self._weighted:
            values.clear()  # So that each run is freed once used, and its memory reused while warm.
        return blocks

    def expectations(
        self, depth: int, weight: float | Floats, later: Values | None
    ) -> Iterator[Expectation]:
        delays, twins, summing = np.size(weight), self._twin, depth < self._weighted
        following = None if later is None else self._by_block(depth + 1, later)
        pull = self._summer(following) if summing else self._averager(weight, following)
        for key, run in self.layout(depth).runs.items():
            q = np.empty((len(self.prizes), delays, run[-1][3]))
            rows = list(q[:, 0] if summing else q)
            for pulls, sizes, start, stop in run:
                before, after = 1, stop - start
                for i, size in enumerate(sizes):
                    after //= size
                    if i in twins and pulls[twin := twins[i]] == pulls[i]:
                        shape = delays, math.prod(sizes[:twin]), size, -1, size, after
                        mirrored = q[twin, :, start:stop].reshape(shape).swapaxes(2, 4)
                        q[i, :, start:stop].reshape(shape)[...] = mirrored
                    else:
                        pull(pulls, i, before, after, rows[i][..., start:stop])
                    before *= size
            unit = None
            if self._noisy and summing:
                unit = np.concatenate([self._weigh(block[0]) for block in run]).reshape(1, -1)
                np.maximum(unit, NEGLIGIBLE, out=unit)
            yield Expectation(key, q, None, unit)

    def _summer(self, following: Any) -> Pull:
        kinds = self._kinds

        def pull(pulls: tuple[int, ...], i: int, before: int, after: int, out: Floats) -> None:
            key = [*pulls]
            key[i] += 1
            # Blocks go in order of rank, so a pull of arm 0 is the last use of the next block.
            block = following[tuple(key)] if i else following.pop(tuple(key))
            if kinds[i] != 2:
                block = block.reshape(1, before, -1, after)
                outcomes = (block[to] for to in _successors(pulls[i], kinds[i]))
                out[...] = reduce(np.add, outcomes).ravel()
            elif len(block) == len(out):  # Whatever this leaves in the padding is never used.
                np.add(block[:-after], block[after:], out[:-after])
                out[-after:] = 0
            elif len(block) == len(out) + after:
                np.add(block[:-after], block[after:], out)
            else:
                # One long addition and a copy are quicker than many short additions.
                sums = np.empty(block.size)
                np.add(block[:-after], block[after:], sums[:-after])
                out.reshape(before, -1)[...] = sums.reshape(before, -1)[:, : len(out) // before]

        return pull

    def _averager(self, weight: float | Floats, following: Blocks | None) -> Pull:
        roots, forecast = self.roots.shape[1], lru_cache(maxsize=1)(self._forecast)
        w = weight if isinstance(weight, float) else weight.reshape(-1, 1, 1, 1, 1)
        w = w if self._stakes is None else w * self._stakes
        # For each arm: the first prize, and what each other prize adds to it.
        gains = [
            [np.asarray(w * (z - zs[0] if j else z)) for j, z in enumerate(zs)]
            for zs in self.prizes
        ]

        def pull(pulls: tuple[int, ...], i: int, before: int, after: int, out: Floats) -> None:
            shape, (chances, mean) = (
                (len(out), before, -1, after // roots, roots),
                forecast(pulls)[i],
            )
            out = out.reshape(shape)
            if following is None:
                out[...] = w * mean
                return
            block = following[(*pulls[:i], pulls[i] + 1, *pulls[i + 1 :])].reshape(shape)
            to = _successors(pulls[i], self._kinds[i])
            # The first outcome's value, plus each other's chance of changing it.
            first = base = block[to[0]]
            for j, chance in enumerate(chances, 1):
                change = np.subtract(block[to[j]], first, out if j == 1 else None)
                change += gains[i][j]
                change *= chance
                base = np.add(base, change, out)
            if self.prizes[i][0] or not chances:
                np.add(base, gains[i][0], out)

        return pull
