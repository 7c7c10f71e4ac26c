"""Whatever chooses. Each kind is a `Policy`, and a new one needs a file here and nothing else."""

from .agent import Agent
from .gittins import GittinsAgent
from .policy import Policy
from .seen import Seen

__all__ = ["Agent", "GittinsAgent", "Policy", "Seen"]
