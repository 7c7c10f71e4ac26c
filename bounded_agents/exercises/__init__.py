"""Feedback on the exercises.

Each chapter has a module of checks in `topics`. Students' notebooks refer to a
check by topic and key, so neither may ever change, nor may the arguments of an answer.
"""

from .checker import Checker

__all__ = ["Checker"]
