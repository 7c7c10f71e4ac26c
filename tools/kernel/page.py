"""Runs a cell as if the page had been run from the top, doing only the work that it needs."""

import base64
import io
import json
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from importlib import invalidate_caches
from importlib.util import find_spec
from typing import Any, NamedTuple

from . import outputs, surroundings
from .outputs import Output, Screen
from .statements import STAR, Statement, read_page, with_needs

#: The modules that are fetched on first need, and the package that brings each.
PACKAGES = {"scipy": "scipy", "pandas": "pandas"} | dict.fromkeys(
    ["matplotlib", "mpl_toolkits", "cycler", "PIL"], "matplotlib"
)


class Done(NamedTuple):
    """A statement's last run: what it rested on, and the names that it left."""

    grounds: list[object]
    names: dict[str, Any]


class Page:
    """The state of one page. `emit` takes each output as JSON."""

    def __init__(self, emit: Callable[[str], None]) -> None:
        self._emit: Callable[[Output], None] = lambda output: emit(json.dumps(output))
        self._screen, self._names = Screen(self._emit), dict[str, Any]()
        self._done: dict[object, Done] = {}
        self._read: tuple[object, list[Statement]] = (None, [])
        #: For each cell that has run: its names, and the explorers and games that it showed.
        self._shown: dict[int, tuple[dict[str, Any], list[Any]]] = {}

    def take_over(self) -> None:
        """Make this page the interpreter's display."""
        surroundings.install(lambda value: self._screen.display(value), self._status)

    def handle(self, request: str) -> str:
        """Answer one request: `run`, `frame`, `press` or `save`, with its arguments."""
        action, *arguments = json.loads(request)
        self._screen = Screen(self._emit)
        invalidate_caches()  # A package may have arrived.
        try:
            with redirect_stdout(self._screen), redirect_stderr(self._screen):
                reply = getattr(self, action)(*arguments)
        except BaseException as raised:
            reply = _missing(raised) or {"error": outputs.error(raised)}
        return json.dumps(reply)

    def run(self, sources: list[str], originals: list[str], cells: list[int]) -> Output:
        """Run some cells, after whatever they need. Say which exercises are then solved."""
        if self._read[0] != sources:
            self._read = sources, read_page(sources, originals)
        page = self._read[1]
        needed = with_needs([statement for statement in page if statement.cell in cells])
        # Ahead of time, since a check would take a failed import for a wrong answer.
        for module in sorted({name for each in needed for name in each.imports} & PACKAGES.keys()):
            if not find_spec(module):
                return {"needs": PACKAGES[module]}
        # An object that some statement changes is made afresh, so each run is the same.
        changed = {maker for statement in page for maker in statement.changes}
        self._done = {s.identity: self._done[s.identity] for s in page if s.identity in self._done}
        self._names.clear()
        self._names["__name__"] = "__main__"
        steps = [*filter(needed.__contains__, page)]
        try:
            for step, statement in enumerate(steps, 1):
                self._screen.open, grounds = statement.cell in cells, self._grounds(statement, page)
                done = self._done.get(statement.identity)
                fresh = self._screen.open or statement in changed
                if done is None or fresh or not _same(done.grounds, grounds):
                    what = "" if self._screen.open else " the earlier code that it needs"
                    self._status(f"Running{what}: step {step} of {len(steps)}…")
                    self._execute(statement, grounds)
                else:
                    self._names |= done.names
        finally:
            for statement in changed:
                self._done.pop(statement.identity, None)
            self._screen.show_figures()
            self._shown |= dict.fromkeys(cells, (self._names.copy(), self._screen.widgets))
        results = getattr(self._names.get("checker"), "progress", {})
        return {"solved": [key for key, status in results.items() if status == "correct"]}

    def _grounds(self, statement: Statement, page: list[Statement]) -> list[object]:
        """The runs that a statement builds on and, for a memo in it, the code that it may call."""
        called = with_needs([other for other in page if other.binds & statement.reads_later])
        texts = frozenset(other.identity for other in called)
        return [texts, *(self._done[need.identity] for need in statement.needs)]

    def _execute(self, statement: Statement, grounds: list[object]) -> None:
        self._done.pop(statement.identity, None)
        if isinstance(statement.code, SyntaxError):
            raise statement.code.with_traceback(None)
        before = self._names.copy()
        self._screen.display(eval(statement.code, self._names))
        if not self._screen.open:
            self._screen.show_figures()
        names = {
            name: value
            for name, value in self._names.items()
            if name in statement.binds or STAR in statement.binds or before.get(name) is not value
        }
        self._done[statement.identity] = Done(grounds, names)

    def _widget(self, cell: int, number: int) -> Any:
        """A widget, with the names back as they were when its cell ran."""
        names, widgets = self._shown[cell]
        self._names.clear()
        self._names |= names
        return widgets[number]

    def frame(self, cell: int, number: int, places: list[int]) -> Output:
        """Draw an explorer with each slider at a place on its live range."""
        explorer = self._widget(cell, number)
        pairs = zip(explorer.controls.items(), places, strict=True)
        return outputs.frame(explorer.frame(**{name: c.live[i] for (name, c), i in pairs}))

    def press(self, cell: int, number: int, button: int) -> Output:
        """Press one of a game's buttons."""
        game = self._widget(cell, number)
        game.press(button)
        return outputs.view(game)

    def save(
        self,
        sources: list[str],
        originals: list[str],
        cell: int,
        number: int,
        shown: dict[str, str],
        kind: str,
    ) -> Output:
        """A figure as a file, with each slider at the value that the page shows."""
        live = self._shown.copy()
        try:
            if "needs" in (reply := self.run(sources, originals, [cell])):
                return reply
            from bounded_agents.widgets.controls import text

            explorer = self._widget(cell, number)
            values = {name: {text(v): v for v in c.live} for name, c in explorer.controls.items()}
            explorer.save(file := io.BytesIO(), kind, **{n: values[n][shown[n]] for n in shown})
            return {"file": base64.b64encode(file.getvalue()).decode()}
        finally:
            self._shown = live

    def _status(self, text: str) -> None:
        self._emit({"kind": "status", "text": text})


def _same(old: list[object], new: list[object]) -> bool:
    # A run is told by its identity, since its values may be arrays.
    return old[0] == new[0] and [*map(id, old[1:])] == [*map(id, new[1:])]


def _missing(raised: BaseException | None) -> Output | None:
    """The request for a package, if the lack of one is the cause of an error."""
    while raised is not None:
        module = isinstance(raised, ModuleNotFoundError) and (raised.name or "").partition(".")[0]
        if module and module in PACKAGES and not find_spec(module):
            return {"needs": PACKAGES[module]}
        raised = raised.__cause__
    return None
