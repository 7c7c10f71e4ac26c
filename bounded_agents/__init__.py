"""Agents with limited foresight: how they plan, explore and go wrong.

`bounded_agents.plots` and `bounded_agents.widgets` load matplotlib, so import them by name.
"""

from . import gittins, worlds
from ._checks import TooLarge
from .agents import Agent, GittinsAgent
from .discounting import exponential, hyperbolic
from .inference import Fit, as_choices, infer
from .posteriors import Belief, belief, beliefs
from .priors import Beta, Discrete
from .simulation import Runs, Seen, evaluate, imagine, simulate
from .worlds import Arm, Bandit, World, gridworld

__all__ = [
    "Agent",
    "Arm",
    "Bandit",
    "Belief",
    "Beta",
    "Discrete",
    "Fit",
    "GittinsAgent",
    "Runs",
    "Seen",
    "TooLarge",
    "World",
    "as_choices",
    "belief",
    "beliefs",
    "evaluate",
    "exponential",
    "gittins",
    "gridworld",
    "hyperbolic",
    "imagine",
    "infer",
    "simulate",
    "worlds",
]
