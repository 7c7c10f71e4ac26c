"""The tree of futures that one plan weighs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..agents import Agent, TreeSearch
from ..agents.search import Node
from ..limits import TooLarge
from ..planning import softmax
from ..planning.engines import on_a_bandit, openings
from ..worlds import Bandit, GridWorld, History, World
from ..worlds.history import Steps
from . import style
from .style import INK, panel

#: The most beliefs that one picture holds.
MOST = 5000
PALE = "#c5ccd6"


@dataclass
class _Twig:
    """A belief at a whole number of steps ahead, or an action half a step later."""

    x: float
    planned: bool
    children: list["_Twig"] = field(default_factory=list)
    note: str = ""
    y: float = 0

    def all(self) -> Iterator["_Twig"]:
        waiting = [self]
        while waiting:
            yield (twig := waiting.pop())
            waiting += reversed(twig.children)


def _best(values: dict[Any, float]) -> set[Any]:
    return {
        a for a, top in zip(values, softmax.ties(np.array([*values.values()])), strict=True) if top
    }


def _note(action: Any, value: float) -> str:
    name = f"arm {action}" if isinstance(action, int) else action
    return f"{name}\n{value:z.2f}".replace("-", "−")


def _planned(agent: Agent, bandit: Bandit, history: History) -> _Twig:
    """An imagined self is the same agent, with what is left of its bounds."""
    ways, past = openings(bandit, history, deciding=True)
    steps, arms, beliefs = min(agent.reward_bound, bandit.trials - len(past)), bandit.arms, count()
    if agent.discount is not None:
        raise ValueError("A discount does not change the tree; draw an agent that has none.")

    def grow(seen: Steps, tally: Any, delay: int, planned: bool) -> _Twig:
        if next(beliefs) == MOST:
            raise TooLarge(f"This tree has over {MOST:,} beliefs. Lower a bound, or the trials.")
        twig, values = _Twig(delay, planned), dict.fromkeys(range(len(arms)), 0.0)
        chances = arms.chances(tally)
        if planned and delay + 1 == steps:
            values = dict(enumerate(arms.means(chances)[:, 0].tolist()))
        elif planned:
            left = steps - delay, max(0, agent.update_bound - delay)
            imagined = replace(agent, reward_bound=left[0], update_bound=left[1])
            values = imagined.expected_utilities(bandit, seen)
        possible, best = chances[:, 0] > 0, _best(values) if planned else set()
        for arm, value in values.items():
            chosen = arm in best
            pull = _Twig(delay + 0.5, chosen, note="" if delay else _note(arm, value))
            twig.children.append(pull)
            rows = np.flatnonzero(possible & (arms.arm_of == arm))
            if delay + 1 < steps and delay >= agent.update_bound:
                pull.children.append(_Twig(steps - 0.5, chosen))
            elif delay + 1 < steps:
                for row in rows[: len(arms.planned_prizes[arm])]:
                    step, after = (arm, arms.prize_of[row]), tally.copy()
                    after[row] += 1
                    pull.children.append(grow([*seen, step], after, delay + 1, chosen))
        return twig

    return grow(past, on_a_bandit(next(ways).after_history(past), "tree").tally, 0, True)


def _searched(node: Node, world: World | Bandit, delay: int = 0, planned: bool = True) -> _Twig:
    twig, values = _Twig(delay, planned), {a: each.value for a, each in node.branches.items()}
    best = _best(values) if values and planned else set()
    for action in filter(values.__contains__, node.actions):
        move = _Twig(
            delay + 0.5, action in best, note="" if delay else _note(action, values[action])
        )
        twig.children.append(move)
        for (seen, goes_on), child in node.branches[action].children.items():
            if goes_on:
                move.children.append(_searched(child, world, delay + 1, move.planned))
            elif isinstance(world, GridWorld) and move.planned:
                row, column = seen[0]
                move.note = move.note or world.rows[row][column]
    return twig


def tree(
    agent: Agent | TreeSearch,
    world: World | Bandit,
    history: History = (),
    *,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the tree of futures that a plan weighs, with its best choices in colour.

    A ring is a belief and a dot is an action. The first actions show their values. Past the update
    bound a branch no longer forks, and is one dashed line to the end of the plan.

    :param agent: an `Agent` on a bandit, or a `TreeSearch` in any world.
    :param world: the `Bandit` or `World`.
    :param history: the steps after which the plan is made.
    :param title: a heading.
    :param ax: the axes to draw on, or None for a new figure.
    :returns: the axes.

    >>> from bounded_agents import Agent, plots, worlds
    >>> ax = plots.tree(Agent(update_bound=1), worlds.long_shot_bandit(trials=4))
    """
    if isinstance(agent, TreeSearch) and agent.simulations > MOST:
        raise TooLarge(f"A picture holds {MOST:,} beliefs. Draw a search with fewer simulations.")
    if isinstance(agent, TreeSearch):
        root = _searched(agent.tree(world, history), world)
    elif isinstance(agent, Agent) and isinstance(world, Bandit):
        root = _planned(agent, world, history)
    else:
        raise TypeError(
            f"Pass an Agent and a Bandit, or a TreeSearch, not {agent!r} and {world!r}."
        )
    twigs = list(root.all())
    leaves, width = [twig for twig in twigs if not twig.children], max(twig.x for twig in twigs)
    # Every tree spans the same limits, so that a slider need not redraw the axes.
    for row, leaf in enumerate(leaves):
        leaf.y = (row - (len(leaves) - 1) / 2) / max(4, len(leaves))
    for twig in reversed(twigs):
        if twig.children:
            twig.y = (twig.children[0].y + twig.children[-1].y) / 2
    size = np.clip(170 / len(leaves), 2, 7)
    with panel(ax) as ax:
        for planned, ink in (False, PALE), (True, style.colour(agent)):
            links = [(a, b) for a in twigs for b in a.children if b.planned == planned]
            ends = [[(a.x, a.y), (b.x, b.y)] for a, b in links]
            dashes = ["--" if b.x - a.x > 0.5 else "-" for a, b in links] or ["-"]
            look: dict[str, Any] = {"lw": 0.7 + 0.7 * planned, "linestyles": dashes}
            ax.add_collection(LineCollection(ends, colors=ink, zorder=2 + planned, **look))
            for half, fill in (0, "white"), (0.5, ink):
                spots = [(t.x, t.y) for t in twigs if t.planned == planned and t.x % 1 == half]
                look = {"mfc": fill, "mec": ink, "ms": size * (1 - half), "zorder": 2.5 + planned}
                ax.plot(*np.reshape(spots, (-1, 2)).T, "o", **look)
        for twig in filter(lambda twig: twig.note, twigs):
            look = {
                "ha": "center" if twig.x < 1 else "left",
                "va": "center",
                "color": INK,
                "zorder": 5,
            }
            box = {"fc": "white", "ec": PALE, "lw": 0.6, "boxstyle": "round,pad=0.2"}
            ax.text(twig.x, twig.y, twig.note, size=9, bbox=box, **look)
        ax.set(xlim=(-0.2, width + 0.4), ylim=(0.55, -0.55), yticks=[])
        ax.set(xticks=range(0, math.ceil(width), 1 + int(width) // 9), xlabel="steps ahead")
        ax.set_title(title)
        ax.spines["left"].set_visible(False)
    return ax
