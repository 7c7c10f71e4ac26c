"""Worlds that several tests use."""

from bounded_agents import World


def endless_tree(horizon):
    """Each of three actions leads to a state that has never been met."""
    return World(
        prior={1: 1},
        actions=(0, 1, 2),
        transition=lambda s, a: {3 * s + a: 1},
        utility=lambda s, a, n: a,
        horizon=horizon,
    )
