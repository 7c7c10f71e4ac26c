"""Figures with sliders, written once: live in a notebook, and as drawn frames in the built book."""

from . import controls
from .explorer import Explorer, explore
from .game import Game, play

__all__ = ["Explorer", "Game", "controls", "explore", "play"]
