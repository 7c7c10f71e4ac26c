"""The grader's side of a student's kernel. It is set up before any of the student's code runs."""

import io
import json
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

Case = tuple[Any, ...]
#: At most this many unseen cases join an exercise's own.
UNSEEN = 5
#: The solution must pass an unseen case this often, in case a tie makes that a matter of luck.
TRIES = 3


def unseen(exercise: Any, seed: int) -> list[Case]:
    """Cases like an exercise's own: drawn with other random numbers, or with its numbers moved."""
    rng, real = np.random.default_rng(seed), np.random.default_rng

    def salted(own: Any = None) -> np.random.Generator:
        return real([own, seed] if isinstance(own, int) else own)

    seen = list(exercise.cases())
    with mock.patch("numpy.random.default_rng", salted):
        found = list(exercise.cases())

    def moved(case: Case) -> Iterator[Any]:
        for i, value in enumerate(case):
            others = [each[i] for each in seen if type(each[i]) in (int, float)]
            span = [x for x in others if np.isfinite(x)]
            if type(value) not in (int, float) or not np.isfinite(value):
                yield value
            elif all(type(x) is int for x in span):
                yield int(np.clip(value + rng.integers(-2, 3), min(span), max(span)))
            else:
                yield round(float(np.clip(value * rng.uniform(0.8, 1.2), min(span), max(span))), 3)

    found += [tuple(moved(case)) for case in seen * 3]
    known, by_text = set(map(repr, seen)), {repr(case): case for case in found}
    return [case for text, case in by_text.items() if text not in known]


class Bystander:
    """The `Checker` that a student's own cells get. It has no answers to give away."""

    def __init__(self, *_: object) -> None:
        pass

    check = summary = __init__

    def solved(self, key: str) -> bool:
        return False


class NotCorrect(Exception):
    """An answer has failed its check."""


class Marker:
    """Runs the instructor's check cells on a student's names, and logs each result.

    `keep` lists the unseen cases that are fair. Without it, the solution is run to find those.
    """

    def __init__(self, settings: str) -> None:
        topic, own_checks, self._log, self._seed, self._keep, folder = json.loads(settings)
        sys.path.insert(0, own_checks)
        self._exercises = import_module("bounded_agents.exercises.checker").exercises_of(topic)
        sys.path.pop(0)
        self._passed, self._fair = set[str](), dict[str, list[int]]()
        # The student's code gets copies of these modules, so changing them changes no mark.
        for name in [*sys.modules]:
            if name.startswith(("bounded_agents.exercises", "checks_", __name__)):
                del sys.modules[name]
        theirs = import_module("bounded_agents.exercises")
        theirs.Checker = theirs.checker.Checker = Bystander  # type: ignore[attr-defined]
        os.chdir(folder)
        sys.path.append(folder)
        self._nowhere = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
        sys.stdout = sys.stderr = self._nowhere

    def grade(self, name: str, source: str, names: dict[str, Any]) -> None:
        """Run one graded cell, unless it has passed already."""
        if name in self._passed:
            return
        self._said, self._only_unseen = io.StringIO(), False
        status = "wrong"
        try:
            with redirect_stdout(self._nowhere), redirect_stderr(self._nowhere):
                exec(source, names | {"checker": self})
            status = "correct"
            self._passed.add(name)
        except NotCorrect:
            status = "unseen" if self._only_unseen else "wrong"
        except KeyboardInterrupt:
            status = "slow"
        except BaseException as error:
            if self._said.getvalue():  # The check has passed, and the cell went on.
                status = "hidden"
                print("But it fails a hidden test.", file=self._said)
            elif isinstance(error, NameError):
                status = "missing"
            print(f"{type(error).__name__}: {error}".removesuffix(": "), file=self._said)
        result = {"id": name, "status": status, "said": self._said.getvalue()[:5000]}
        with Path(self._log).open("a", encoding="utf-8") as log:
            print(json.dumps(result | {"fair": self._fair}), file=log)

    def check(self, key: str, answer: Any) -> None:
        """As a `Checker` does, and then on the unseen cases."""
        exercise = self._exercises[key]
        status, details = exercise.mark(answer)
        if status == "correct":
            cases = unseen(exercise, self._seed)
            if self._keep is None:
                self._fair[key] = fair(exercise, answer, cases)
            else:
                status, details = exercise.mark(answer, [cases[i] for i in self._keep[key]])
                self._only_unseen = status != "correct"
        print("\n    ".join([f"{exercise.title}: {status}", *details]), file=self._said)
        if status != "correct":
            raise NotCorrect


def fair(exercise: Any, solution: Any, cases: list[Case]) -> list[int]:
    """The first few cases that the check can judge, and that the solution passes."""
    kept: list[int] = []
    for i, case in enumerate(cases):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            if len(kept) < UNSEEN and exercise.mark(solution, [case] * TRIES).status == "correct":
                kept.append(i)
    return kept
