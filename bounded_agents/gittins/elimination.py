"""The fast default: largest remaining index, without solving a new system each round.

Keep, for each unranked state i, the discounted reward R and time T until the chain is next in an
unranked state, and the discounted chances Q of which state that is. The largest R / T is the next
index. To rank that state k is to let paths pass through it::

    (Q, R, T)[i] += Q[i, k] / (1 − Q[k, k]) · (Q, R, T)[k]

This is Gaussian elimination with the pivots in index order: 2n³/3 operations in all. A round needs
only row k and column k of Q, so the updates wait, and a batch is applied as one matrix product.
"""

import numpy as np

from bounded_agents._arrays import Floats

#: Pivots in a batch.
BATCH = 96
#: Rows updated at once, few enough for their product to stay in the cache.
STRIP = 256


def elimination(P: Floats, r: Floats, gamma: float) -> Floats:
    """The index of every state. It overwrites `P`, to spare a copy of a large matrix."""
    Q, reward, time = np.multiply(P, gamma, out=P), r.copy(), np.ones(len(r))
    states, result = np.arange(len(r)), np.empty(len(r))
    while n := len(states):
        batch = min(BATCH, n)
        # The up-to-date matrix is Q + columns.T @ rows.
        columns, rows = np.empty((2, batch, n))
        for done in range(batch):
            k = int((reward / time).argmax())
            result[states[k]] = reward[k] / time[k]
            row = np.add(Q[k], columns[:done, k].dot(rows[:done]), out=rows[done])
            column = np.add(Q[:, k], rows[:done, k].dot(columns[:done]), out=columns[done])
            column /= 1 - row[k]
            reward += reward[k] * column
            time += time[k] * column
            reward[k] = -np.inf  # Never the largest again.
        left = n - batch
        if not left:
            break
        # Move the last unranked states into the holes, which copies far less than closing them up.
        ranked = reward == -np.inf
        holes, movers = np.flatnonzero(ranked[:left]), left + np.flatnonzero(~ranked[left:])
        for array in (Q, Q[:left].T, columns.T, rows.T, reward, time, states):
            array[holes] = array[movers]
        Q, reward, time, states = Q[:left, :left], reward[:left], time[:left], states[:left]
        for top in range(0, left, STRIP):
            strip = slice(top, min(top + STRIP, left))
            Q[strip] += columns[:, strip].T @ rows[:, :left]
    return result
