"""Policies at work: sampled episodes, and exact expectations over all of them."""

from .exact import evaluate
from .sampling import imagine, simulate

__all__ = ["evaluate", "imagine", "simulate"]
