"""Agents at work: sampled episodes, and exact expectations over all of them."""

from .api import Player, evaluate, imagine, simulate
from .pulls import Seen
from .runs import Runs

__all__ = ["Player", "Runs", "Seen", "evaluate", "imagine", "simulate"]
