"""The object that a student's notebook talks to."""

import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._judged import judged
from .exercise import Exercise, Status

MARKS = {"not started": "○", "not yet": "✗", "correct": "✓"}


class NotCorrect(AssertionError):
    """An answer fell short while a notebook was being validated or graded."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def topics() -> list[str]:
    """The topics that have exercises."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent / "topics")])
    return [module.name for module in modules if not module.name.startswith("_")]


def _say(message: str, passed: bool) -> None:
    """Print feedback. Under nbval or nbgrader, which look for errors, a miss is an error."""
    if judged() and not passed:
        raise NotCorrect(message)
    print(message)


class Checker:
    """Checks the exercises of one topic, and keeps track of how far you are."""

    def __init__(self, topic: str) -> None:
        if topic not in topics():
            raise ValueError(f"There are no exercises on {topic!r}; the topics are {topics()}.")
        module = importlib.import_module(f"{__package__}.topics.{topic}")
        self.exercises: dict[str, Exercise] = module.EXERCISES
        self.progress: dict[str, Status] = dict.fromkeys(self.exercises, "not started")

    def check(self, key: str, answer: Callable[..., Any]) -> None:
        """Say "not started", "not yet" (and why) or "correct" about your function."""
        if key not in self.exercises:
            raise ValueError(f"There is no exercise {key!r}; the keys are {list(self.exercises)}.")
        status, details = self.exercises[key].mark(answer)
        self.progress[key] = status
        _say("\n    ".join([self._line(key), *details]), status == "correct")

    def solved(self, key: str) -> bool:
        """Whether the latest check of an exercise said "correct"."""
        return self.progress[key] == "correct"

    def summary(self) -> None:
        """List every exercise with the result of its latest check."""
        done = sum(status == "correct" for status in self.progress.values())
        lines = [*map(self._line, self.exercises), f"{done} of {len(self.exercises)} correct."]
        _say("\n".join(lines), done == len(self.exercises))

    def _line(self, key: str) -> str:
        return f"{MARKS[self.progress[key]]} {self.exercises[key].title}: {self.progress[key]}"
