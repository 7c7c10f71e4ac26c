"""Figures with sliders, written once: live in a notebook, and as drawn frames in the built book."""

from . import controls
from .explorer import Explorer, explore

__all__ = ["Explorer", "controls", "explore"]
