"""An explorer in the built book: every frame drawn ahead, and native sliders to pick one."""

import hashlib
import json
import math
import os
from html import escape
from itertools import product
from pathlib import Path

from .._progress import progress
from ..limits import TooLarge
from .controls import text
from .drawing import Drawing, Frame
from .markup import encode, few_colours, rich

#: The most frames that one explorer may put in the book.
MAX_FRAMES = 1000
#: Stands for the way from a page to the frames, which only the build knows.
FOLDER = "@frames@"


def _save(frame: Frame, folder: Path) -> str | None:
    """Store a picture under a name made from its content, so that equal ones share a file."""
    if frame.picture is None:
        return None
    picture = few_colours(frame.picture)
    digest = hashlib.sha256(picture.tobytes() + bytes(picture.getpalette() or [])).hexdigest()
    path = folder / f"{digest[:16]}.webp"
    if not path.exists():
        # A build that is stopped must not leave half a picture under a whole one's name.
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(encode(picture, "webp", lossless=True, quality=25, method=1))
        partial.replace(path)
    return path.name


def html(explorer: Drawing, folder: Path) -> str:
    """Draw every frame into `folder`, and return the figure that shows them."""
    controls = explorer.controls
    count = math.prod(len(control.stops) for control in controls.values())
    if count > MAX_FRAMES:
        raise TooLarge(f"{count:,} frames pass the limit of {MAX_FRAMES:,}; use fewer stops.")
    folder.mkdir(parents=True, exist_ok=True)
    frames = []
    for values in progress(product(*(c.stops for c in controls.values())), "drawing", count):
        setting = dict(zip(controls, values, strict=True))
        frame = explorer.first if setting == explorer.start else explorer.frame(**setting)
        frames.append([_save(frame, folder), frame.readout])

    sliders = "".join(
        f'<label><span>{rich(c.label)}</span><input type="range" name="{name}" min="0" '
        f'max="{len(c.stops) - 1}" value="{c.stops.index(c.start)}" autocomplete="off" disabled '
        f'data-stops="{escape(json.dumps([text(stop) for stop in c.stops]))}">'
        f"<output>{escape(text(c.start))}</output></label>"
        for name, c in controls.items()
    )
    width, height = (round(100 * inches) for inches in explorer.canvas.size)
    panels, readout = explorer.canvas.panels, explorer.first.readout
    # Room for the longest value keeps a slider from changing length during a drag.
    longest = max((len(text(stop)) for c in controls.values() for stop in c.stops), default=0)
    # A phone shows the picture once for each panel, cropped to it.
    pictures = "".join(
        f'<img src="{FOLDER}/{_save(explorer.first, folder)}" alt="{"" if i else escape(readout)}" '
        f'width="{width}" height="{height}" style="object-position: {i / max(1, panels - 1):.0%}">'
        for i in range(panels)
    )
    return (
        f'<figure class="explorer mathjax_ignore tex2jax_ignore" data-folder="{FOLDER}" '
        f'data-frames="{escape(json.dumps(frames))}" '
        f'style="--panel: {width / panels / height:.4f}; --value: {longest + 1}ch">'
        f'<div class="explorer-sliders">{sliders}</div>'
        f'<div class="explorer-picture">{pictures}</div>'
        f'<p class="explorer-readout" role="status">{rich(readout)}</p>'
        f"<figcaption>{rich(explorer.caption)}</figcaption></figure>"
    )
