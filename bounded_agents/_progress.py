"""A progress bar that appears only when the work turns out to be long."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar, copy_context
from functools import wraps
from itertools import chain
from time import monotonic
from typing import ParamSpec, TypeVar

from ._judged import judged

Item = TypeVar("Item")
Arguments = ParamSpec("Arguments")

#: Seconds of work before a bar appears.
PATIENCE = 3.0

_began: ContextVar[float] = ContextVar("began")


def one_job(function: Callable[Arguments, Item]) -> Callable[Arguments, Item]:
    """Make the stages of a function share one clock, so that they cannot each be silent."""

    @wraps(function)
    def timed(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Item:
        context = copy_context()
        context.run(_began.set, _began.get(monotonic()))
        return context.run(function, *args, **kwargs)

    return timed


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, with a bar on standard error once the job has taken a while."""
    # However late in its job, a loop that is over in a blink gets no bar.
    deadline = max(_began.get(now := monotonic()) + PATIENCE, now + PATIENCE / 10)
    rest = iter(items)
    for done, item in enumerate(rest):
        # A judge would count the bar as output, so a slow machine would fail a right answer.
        if monotonic() > deadline and not judged():
            from tqdm import tqdm

            yield from tqdm(
                chain([item], rest), label, total, leave=False, initial=done, mininterval=1
            )
            return
        yield item
