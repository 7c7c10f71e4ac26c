"""One slippery grid as Python functions, solved by us and by QuantEcon.

Each solver imports its library when called, so that a fresh process pays only for its own.
"""

from typing import Any

Cell = tuple[int, int]
SIZE, HORIZON = 60, 400
ACTIONS = ((-1, 0), (1, 0), (0, -1), (0, 1))


def transition(cell: Cell, action: Cell) -> dict[Cell, float]:
    """Go ahead with chance 0.8, or slide to a side; the edge holds you in."""
    down, right = action
    result: dict[Cell, float] = {}
    for dr, dc, p in ((down, right, 0.8), (right, down, 0.1), (-right, -down, 0.1)):
        r, c = cell[0] + dr, cell[1] + dc
        after = (r, c) if 0 <= r < SIZE and 0 <= c < SIZE else cell
        result[after] = result.get(after, 0.0) + p
    return result


def utility(cell: Cell, action: Cell, after: Cell) -> float:
    """The far corner pays."""
    return 1.0 if after == (SIZE - 1, SIZE - 1) else -0.01


def ours() -> float:
    """The value of the near corner."""
    from bounded_agents import Agent, World

    world = World(
        prior={(0, 0): 1}, actions=ACTIONS, transition=transition, utility=utility, horizon=HORIZON
    )
    return max(Agent().expected_utilities(world).values())


def quantecon() -> float:
    """The same, from a sparse matrix in state-action form."""
    import warnings

    import numpy as np
    from quantecon.markov import DiscreteDP, backward_induction
    from scipy.sparse import csr_matrix

    number = {(r, c): r * SIZE + c for r in range(SIZE) for c in range(SIZE)}
    rewards, columns, chances, ends = [], [], [], [0]
    for cell in number:
        for action in ACTIONS:
            reward = 0.0
            for after, p in transition(cell, action).items():
                columns.append(number[after])
                chances.append(p)
                reward += p * utility(cell, action, after)
            rewards.append(reward)
            ends.append(len(columns))
    parts: Any = np.array(chances), np.array(columns), np.array(ends)
    states, actions = np.divmod(np.arange(len(rewards)), len(ACTIONS))
    with warnings.catch_warnings(action="ignore"):
        problem = DiscreteDP(np.array(rewards), csr_matrix(parts), 1.0, states, actions)
    return float(backward_induction(problem, HORIZON)[0][0, 0])
