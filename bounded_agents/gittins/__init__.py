"""Gittins indices, for any finite Markov arm and for arms that win or lose.

The index of a state s is the best ratio of discounted reward to discounted time, over all
stopping times τ ≥ 1::

    G(s) = max  E[ Σ γ^t r(s_t) ] / E[ Σ γ^t ],    both sums over 0 ≤ t < τ

It is a reward per period. The lump sum for which one would just give up the arm is G / (1 − γ).
"""

from bounded_agents.gittins.arms import arm_indices
from bounded_agents.gittins.bernoulli import bernoulli_index, bernoulli_table
from bounded_agents.gittins.chains import METHODS, StateIndex, index, indices, ranking_steps
from bounded_agents.gittins.lecture import Step

__all__ = [
    "METHODS",
    "StateIndex",
    "Step",
    "arm_indices",
    "bernoulli_index",
    "bernoulli_table",
    "index",
    "indices",
    "ranking_steps",
]
