"""One drawing function and its controls."""

import inspect
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from .._checks import positive, whole
from ..plots.style import PANEL
from .canvas import Canvas
from .controls import Control

#: The book's build sets this variable to the folder that receives the frames.
FRAMES_FOLDER = "BOUNDED_AGENTS_FRAMES"


class Frame(NamedTuple):
    """The picture and the readout for one setting. A refused setting has only its message."""

    picture: Image.Image | None
    readout: str


class Explorer:
    """A figure with sliders. `explore` makes and shows one."""

    def __init__(
        self,
        draw: Callable[..., str],
        caption: str,
        controls: Mapping[str, Control],
        panels: int,
        height: float,
    ) -> None:
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise TypeError(f"{name} must be a slider from `controls`, not {control!r}.")
        try:
            inspect.signature(draw).bind(*[None] * panels, **controls)
        except TypeError as mismatch:
            raise TypeError(
                f"The drawing function must take {panels} axes, then {list(controls)}: {mismatch}."
            ) from None
        self.draw, self.caption, self.controls = draw, caption, dict(controls)
        self.start = {name: control.start for name, control in controls.items()}
        self.canvas = Canvas(panels, (PANEL[0] * (panels if panels > 1 else 1.3), height))
        self.first = self._paint(self.start)

    def __repr__(self) -> str:
        return f"<Figure: {self.first.readout}>"

    def _paint(self, setting: Mapping[str, Any]) -> Frame:
        picture, readout = self.canvas.paint(partial(self.draw, **setting))
        if not isinstance(readout, str):
            raise TypeError(
                f"The drawing function must return a line saying what happened, not {readout!r}."
            )
        return Frame(picture, readout)

    def frame(self, **setting: Any) -> Frame:
        """Draw one setting; sliders that are left out stay at their start."""
        try:
            return self._paint(self.start | setting)
        except ValueError as refusal:
            return Frame(None, str(refusal))

    def _repr_mimebundle_(self, **_: object) -> Any:
        from . import live, static

        if folder := os.environ.get(FRAMES_FOLDER):
            return {"text/html": static.html(self, Path(folder))}
        return live.bundle(self)


def explore(
    caption: str, *, panels: int = 1, height: float = PANEL[1], **controls: Control
) -> Callable[[Callable[..., str]], Explorer]:
    """Decorate a drawing function to show it with sliders, or with none as a captioned figure.

    The function takes one matplotlib axes for each panel, then each slider's value by name.
    It returns one line that says what happened, which is also the picture's alt text. If it
    raises ValueError for a setting, the message takes the picture's place.

    :param panels: the number of axes, side by side (stacked on a phone), from 1 to 3.
    :param height: in inches.
    """
    if not isinstance(caption, str):
        raise TypeError('explore takes a caption first, as in @explore("What this shows").')
    panels, height = whole("panels", panels, 1, 3), positive("height", height)

    def show(draw: Callable[..., str]) -> Explorer:
        from IPython.display import display

        explorer = Explorer(draw, caption, controls, panels, height)
        display(explorer)  # type: ignore[no-untyped-call]
        return explorer

    return show
