"""Worlds: the kinds that you can build, and the ready-made ones of the book."""

from .arms import Arm, JointArms
from .bandit import Bandit
from .examples import (
    CLOSE_CALL_TRUTH,
    RESTAURANT_TRUTH,
    THREE_ARM_TRUTH,
    TWO_ARM_TRUTH,
    close_call_bandit,
    long_shot_bandit,
    mountain,
    procrastination,
    restaurant_search,
    temptation,
    three_arm_bandit,
    tiger,
    two_arm_bandit,
)
from .grid import GridWorld, gridworld
from .history import History
from .streets import Spot
from .world import World

__all__ = [
    "CLOSE_CALL_TRUTH",
    "RESTAURANT_TRUTH",
    "THREE_ARM_TRUTH",
    "TWO_ARM_TRUTH",
    "Arm",
    "Bandit",
    "GridWorld",
    "History",
    "JointArms",
    "Spot",
    "World",
    "close_call_bandit",
    "gridworld",
    "long_shot_bandit",
    "mountain",
    "procrastination",
    "restaurant_search",
    "temptation",
    "three_arm_bandit",
    "tiger",
    "two_arm_bandit",
]
