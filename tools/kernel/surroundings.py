"""Stand-ins for the little of IPython and tqdm that the book uses, neither of which is loaded."""

import builtins
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any, NoReturn


class Code(str):
    """Source code to display."""

    def __new__(cls, data: str, language: str | None = None) -> "Code":
        return super().__new__(cls, data)

    def __repr__(self) -> str:
        return str(self)


def _no_input(*_: object) -> NoReturn:
    raise OSError("input() cannot ask for anything here. Put the value in the code.")


def install(display: Callable[[Any], None], status: Callable[[str], None]) -> None:
    """Send `display` to the page's output, and progress bars to its status line."""

    def tqdm(
        items: Iterable[Any], label: str, total: int | None, initial: int = 0, **_: object
    ) -> Iterator[Any]:
        told = 0.0
        for done, item in enumerate(items, initial):
            if time.monotonic() > told + 0.2:
                status(f"{label.capitalize()}: {done:,}" + (f" of {total:,}" if total else ""))
                told = time.monotonic()
            yield item

    def display_each(*values: Any) -> None:
        for value in values:
            display(value)

    modules: dict[str, dict[str, Any]] = {
        "IPython": {"get_ipython": lambda: None, "version_info": (9, 0), "__path__": []},
        "IPython.display": {"display": display_each, "Code": Code},
        "tqdm": {"tqdm": tqdm},
    }
    for name, contents in modules.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(contents)
    vars(builtins).update(input=_no_input, display=display_each)
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
