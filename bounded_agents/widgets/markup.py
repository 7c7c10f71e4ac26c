"""Text and pictures in the forms that a browser takes."""

import html
import io
import re
from typing import Any

from PIL import Image


def rich(text: str) -> str:
    """`text` as HTML that stays text, with subscripts in C_g and C_m."""
    return re.sub(r"\bC_([gm])\b", r"<i>C<sub>\1</sub></i>", html.escape(text))


def encode(picture: Image.Image, kind: str, **options: Any) -> bytes:
    """The bytes of an image file."""
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def few_colours(picture: Image.Image) -> Image.Image:
    """A picture with a palette, which is several times smaller as a file."""
    reduced = picture.quantize(256, Image.Quantize.FASTOCTREE)
    # The palette holds averages, which would leave the paper a shade off white.
    reduced.putpalette([255 if level > 251 else level for level in reduced.getpalette() or []])
    return reduced
