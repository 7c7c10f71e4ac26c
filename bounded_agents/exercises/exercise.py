"""What an exercise asks for, and how an answer is judged."""

import copy
import inspect
import re
import reprlib
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from . import rules

Status = Literal["not checked", "not started", "not yet", "correct"]
Cases = Iterator[tuple[Any, ...]]
_ACCIDENTS: dict[type, str] = {
    type(None): "the function returns nothing; is a `return` missing?",
    RecursionError: "the calls go too deep; is a base case missing, or would a loop do?",
    SystemExit: "an answer must return its result, and not exit",
}


class Verdict(NamedTuple):
    """A status, and the lines that explain it."""

    status: Status
    details: tuple[str, ...] = ()


class Miss(NamedTuple):
    """A judge's objection to an answer.

    :param expected: what it wanted, in words.
    :param slip: the likely slip, if it can name one.

    >>> from bounded_agents.exercises.exercise import Exercise, Miss
    >>> factor = Exercise(title="A factor", cases=lambda: [(6,)],
    ...                   judge=lambda given, n: Miss(f"a factor of {n}") if n % given else None)
    >>> factor.mark(lambda n: 4).details[1:]
    ('expected: a factor of 6', 'given:    4')
    """

    expected: str
    slip: str = ""


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """The check of one function that a student writes.

    :param title: its name in the feedback.
    :param cases: gives tuples of arguments, smallest first.
    :param expected: the right answer to a case, from the library or by another road than the
        student's, so that reading a check does not give the solution away.
    :param slips: for each likely slip, in words, the answer that it gives to a case.
    :param judge: in place of `expected`, where many answers are right. It takes the given
        answer and the arguments, and returns a `Miss` or None.
    :param accidents: for each kind of error, its likely cause. An answer with NaN in it counts
        as a `ZeroDivisionError`, and one of None as ``type(None)``.
    :param forbids: what the question rules out, from `rules`: `AGENT`, `LIBRARY`, `LOOPS` or a
        `Ban` of your own.
    :param tolerance: the absolute error allowed; the default lets an answer be rounded to
        three decimals.

    >>> from bounded_agents.exercises.exercise import Exercise
    >>> square = Exercise(title="A square", cases=lambda: [(2,), (3,)], expected=lambda x: x**2,
    ...                   slips={"this doubles": lambda x: 2 * x})
    >>> square.mark(lambda x: x + x).details[1:]
    ('expected: 9', 'given:    6', 'likely slip: this doubles')
    """

    title: str
    cases: Callable[[], Iterable[tuple[Any, ...]]]
    expected: Callable[..., Any] | None = None
    slips: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    judge: Callable[..., Miss | None] | None = None
    accidents: Mapping[type, str] = field(default_factory=dict)
    forbids: tuple[rules.Ban, ...] = ()
    tolerance: float = 6e-4

    def mark(
        self, answer: Callable[..., Any], cases: Iterable[tuple[Any, ...]] | None = None
    ) -> Verdict:
        """Try `answer` on each case, up to the first that it fails. By default, on its own."""
        if not callable(answer):
            return Verdict("not yet", ("Pass the function itself, without calling it.",))
        keys = self.expected, self.judge
        # nbgrader gives no marks to a cell that writes to standard error.
        with warnings.catch_warnings(action="ignore"), redirect_stderr(sys.stdout):
            for case in self.cases() if cases is None else cases:
                arguments = [*map(_fresh, case)]
                try:
                    with rules.watching(self.forbids, answer, keys) as objections:
                        given = answer(*arguments)
                        given = list(given) if inspect.isgenerator(given) else given
                except NotImplementedError:
                    return Verdict("not started")
                except (Exception, SystemExit) as error:
                    lines, slip = _crash(error, answer), self._accident(error.__cause__ or error)
                else:
                    if objections:
                        return Verdict("not yet", (f"not allowed: {objections[0]}",))
                    if not (miss := self._object(given, case)):
                        continue
                    lines = [f"expected: {miss.expected}", f"given:    {show(given)}"]
                    slip = miss.slip
                lines += [f"likely slip: {slip}"] * bool(slip)
                return Verdict("not yet", (_call(answer, case), *lines))
        return Verdict("correct")

    def _accident(self, event: object) -> str:
        """The likely cause of an error, or of an answer of None."""
        known = (*self.accidents.items(), *_ACCIDENTS.items())
        return next((words for kind, words in known if isinstance(event, kind)), "")

    def _object(self, given: Any, case: tuple[Any, ...]) -> Miss | None:
        accident = self._accident(ZeroDivisionError() if "nan" in _numbers(given) else given)
        if self.expected is not None:
            expected = self.expected(*case)
            if same(given, expected, self.tolerance):
                return None
            slips = (
                s for s, wrong in self.slips.items() if same(given, wrong(*case), self.tolerance)
            )
            return Miss(show(expected), accident or next(slips, "") or rounding(given, expected))
        assert self.judge is not None
        try:
            miss = self.judge(given, *case)
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            miss = Miss("an answer in the form that the question asks for", str(error))
        return miss and Miss(miss.expected, accident or miss.slip)


def _numbers(value: Any) -> list[str]:
    """The numbers that show in a value, as text."""
    return re.findall(r"\bnan\b|\d+(?:\.\d+)?", show(value))


def rounding(given: Any, expected: Any) -> str:
    """The slip, if `given` is `expected` cut to one or two decimals; else nothing."""
    digits = max((len(number.partition(".")[2]) for number in _numbers(given)), default=0)
    rounded = digits in (1, 2) and same(given, expected, 0.5001 * 10.0**-digits)
    return "this is rounded too far; return the number as it is, and round only to print" * rounded


def same(given: Any, expected: Any, tolerance: float) -> bool:
    """Equality that does not mind list, tuple or array, rounding, or a dict's zero entries."""
    if isinstance(given, np.ndarray | np.generic):
        if given.dtype == object and not given.ndim:  # What np.array makes of a dict.
            return False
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


def _crash(error: BaseException, answer: Callable[..., Any]) -> list[str]:
    """The error, and the student's own line that led to it."""
    namespace = getattr(inspect.unwrap(answer), "__globals__", None)
    steps = (traceback.walk_tb(each.__traceback__) for each in (error, error.__cause__) if each)
    own = [step for walk in steps for step in walk if step[0].f_globals is namespace]
    where = traceback.StackSummary.extract(own[-1:])
    return [f"raised:   {type(error).__name__}: {error}", *(f"at:       {at.line}" for at in where)]
