"""What an exercise asks for, and how an answer is judged."""

import copy
import inspect
import reprlib
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

Status = Literal["not started", "not yet", "correct"]


class Verdict(NamedTuple):
    """A status, and the lines that explain it."""

    status: Status
    details: tuple[str, ...] = ()


class Miss(NamedTuple):
    """A judge's objection: what it wanted, and the likely slip if it can name one."""

    expected: str
    slip: str = ""


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """The check of one function that a student writes.

    :param cases: gives tuples of arguments, smallest first.
    :param expected: the right answer to a case, from the library or by another road than the
        student's, so that reading a check does not give the solution away.
    :param slips: for each likely slip, in words, the answer that it gives to a case.
    :param judge: in place of `expected`, where many answers are right. It takes the given
        answer and the arguments, and returns a `Miss` or None.
    :param tolerance: the absolute error allowed; the default lets an answer be rounded to
        three decimals.
    """

    title: str
    cases: Callable[[], Iterable[tuple[Any, ...]]]
    expected: Callable[..., Any] | None = None
    slips: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    judge: Callable[..., Miss | None] | None = None
    tolerance: float = 6e-4

    def mark(self, answer: Callable[..., Any]) -> Verdict:
        """Try `answer` on each case, up to the first that it fails."""
        if not callable(answer):
            return Verdict("not yet", ("Pass the function itself, without calling it.",))
        # nbgrader gives no marks to a cell that prints a warning.
        with warnings.catch_warnings(action="ignore"):
            for case in self.cases():
                try:
                    given = answer(*map(_fresh, case))
                    given = list(given) if inspect.isgenerator(given) else given
                except NotImplementedError:
                    return Verdict("not started")
                except Exception as error:
                    return Verdict("not yet", (_call(answer, case), *_crash(error, answer)))
                if miss := self._object(given, case):
                    lines = [f"expected: {miss.expected}", f"given:    {show(given)}"]
                    lines += [f"likely slip: {miss.slip}"] * bool(miss.slip)
                    return Verdict("not yet", (_call(answer, case), *lines))
        return Verdict("correct")

    def _object(self, given: Any, case: tuple[Any, ...]) -> Miss | None:
        no_return = "the function returns nothing; is a `return` missing?" * (given is None)
        if self.expected is not None:
            expected = self.expected(*case)
            if same(given, expected, self.tolerance):
                return None
            slips = (
                s for s, wrong in self.slips.items() if same(given, wrong(*case), self.tolerance)
            )
            return Miss(show(expected), no_return or next(slips, ""))
        assert self.judge is not None
        try:
            return self.judge(given, *case)
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            return Miss("an answer in the form that the question asks for", no_return or str(error))


def same(given: Any, expected: Any, tolerance: float) -> bool:
    """Equality that does not mind list, tuple or array, rounding, or a dict's zero entries."""
    if isinstance(given, np.ndarray | np.generic):
        given = given.tolist()
    if isinstance(expected, np.ndarray | np.generic):
        expected = expected.tolist()
    if isinstance(expected, Mapping):
        return isinstance(given, Mapping) and all(
            same(given.get(key, 0), expected.get(key, 0), tolerance) for key in {*given, *expected}
        )
    if isinstance(expected, set | frozenset):
        return isinstance(given, Iterable) and sorted(map(show, given)) == sorted(
            map(show, expected)
        )
    if isinstance(expected, list | tuple):
        if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
            return False
        items = list(given)
        pairs = zip(items, expected, strict=False)
        return len(items) == len(expected) and all(same(a, b, tolerance) for a, b in pairs)
    if isinstance(expected, Real):
        return isinstance(given, Real) and (
            given == expected or abs(float(given) - float(expected)) <= tolerance
        )
    return bool(given == expected)


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = 12
        self.maxstring = self.maxother = 240

    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, np.ndarray | np.generic):
            x = x.tolist()
        if isinstance(x, Mapping):
            x = dict(x)
        if inspect.isfunction(x):
            return x.__name__
        return f"{x:.6g}" if isinstance(x, float) else super().repr1(x, level)


def show(value: Any) -> str:
    """A short, plain form of a value."""
    return _Brief().repr(value)


def _fresh(argument: Any) -> Any:
    """A copy of whatever an answer might change."""
    return (
        copy.deepcopy(argument)
        if isinstance(argument, list | dict | set | np.ndarray)
        else argument
    )


def _call(answer: Callable[..., Any], case: tuple[Any, ...]) -> str:
    return f"input:    {getattr(answer, '__name__', 'answer')}({', '.join(map(show, case))})"


def _crash(error: Exception, answer: Callable[..., Any]) -> list[str]:
    """The error, and the student's own line that led to it."""
    namespace = getattr(inspect.unwrap(answer), "__globals__", None)
    own = [
        step for step in traceback.walk_tb(error.__traceback__) if step[0].f_globals is namespace
    ]
    where = traceback.StackSummary.extract(own[-1:])
    return [f"raised:   {type(error).__name__}: {error}", *(f"at:       {at.line}" for at in where)]
