"""Showing a widget in a notebook so that the saved file shows something too.

A widget dies with its kernel. So a still picture follows each one, and the widget hides that
for as long as it lives.
"""

import base64
import secrets
from html import escape
from typing import Any

from .drawing import Drawing
from .markup import encode, few_colours, rich

RUN = "choose <b>Run All Cells</b> from the Run menu"
#: Hides JupyterLab's complaint about a widget that has died.
_HIDE_THE_DEAD = (
    "<style>.jp-OutputArea-child:has(+ .jp-OutputArea-child .bounded-still)"
    ":not(:has(.bounded-live)) { display: none }</style>"
)


def publish(data: dict[str, Any]) -> None:
    """Add an output to the cell."""
    from IPython.display import display

    display(data, raw=True)  # type: ignore[no-untyped-call]


def still(drawing: Drawing) -> str:
    """A drawing's first frame, with its sentence and its caption."""
    picture, readout = drawing.first
    assert picture is not None
    png = base64.b64encode(encode(few_colours(picture), "png")).decode()
    width = round(drawing.canvas.size[0] * 100)
    return (
        f'<img src="data:image/png;base64,{png}" alt="{escape(readout)}" width="{width}">'
        f"<p><b>{rich(readout)}</b></p><p>{rich(drawing.caption)}</p>"
    ) + f"<p><i>This is a still picture. For its sliders, {RUN}.</i></p>" * bool(drawing.controls)


def show(text: str, html: str, box: Any) -> None:
    """Show a box of widgets, if there is one, and `html` wherever that is not alive."""
    if box is not None:
        import ipywidgets

        own = f"still-{secrets.token_hex(6)}"
        hide = f"<style>.{own}, .jp-OutputArea-child:has(.{own}) {{ display: none }}</style>"
        box.children += (ipywidgets.HTML(hide, layout={"display": "none"}),)
        box.add_class("bounded-live")
        # Spelt out, since ipywidgets 7, which Colab has, offers no method that gives it.
        view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
        publish({"application/vnd.jupyter.widget-view+json": view, "text/html": "<span></span>"})
        html = f'<div class="bounded-still {own}">{_HIDE_THE_DEAD}{html}</div>'
    publish({"text/html": html, "text/plain": text})
