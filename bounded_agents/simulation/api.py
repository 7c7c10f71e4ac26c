"""`simulate`, `evaluate` and `imagine`: the checks at the door, and which engine serves."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._checks import TooLarge, whole
from ..agents import Agent, GittinsAgent, checked_world, independent_arms, unfinished
from ..discounting import weights_of
from ..planning import bandits, choice, lattice, limits
from ..worlds import Bandit, History, World
from . import pulls, walks
from .pulls import Policy
from .runs import Runs

#: Whatever can play: an agent or, on a bandit, a function from `Seen` to chances.
Player = Agent | GittinsAgent | Policy


def _policy(player: Player, bandit: Bandit, situations: int) -> Policy:
    if isinstance(player, Agent):
        # At alpha = 0 the values make no difference, so the shortest plan will do.
        agent = player if player.alpha else Agent(0, reward_bound=1)
        weigh = bandits.as_played(agent.outlook(bandit.trials), bandit, situations)
        noise = lattice.noise(bandit)
        return lambda seen: (
            choice.chances(weigh(seen.trial, seen.tally), agent.alpha, None, noise).T
        )
    if isinstance(player, GittinsAgent):
        independent_arms(bandit)
        return lambda seen: seen.best(player.indices(bandit, seen.tally).T)
    if isinstance(player, type) or not callable(player):
        raise TypeError(f"Expected an agent, such as Agent(), or a function, not {player!r}.")
    return pulls.checked(player)


def _planner(player: Player) -> Agent:
    if not isinstance(player, Agent):
        raise TypeError(f"Only an Agent can act in a World; {player!r} needs a Bandit.")
    return player


def _episodes(episodes: int, world: World | Bandit, seed: int | None) -> int:
    count = whole("episodes", episodes, 1)
    if seed is not None:
        whole("seed", seed, 0)
    if count * checked_world(world).horizon > limits.STEPS:
        raise TooLarge(
            f"{count:,} episodes of {world.horizon:,} steps pass the limit of {limits.STEPS:,} "
            "steps in all. Lower episodes."
        )
    return count


def simulate(
    agent: Player, world: World | Bandit, truth: Any = None, episodes: int = 1, seed: int | None = 0
) -> Runs:
    """Play episodes, side by side. The agent acts, really learns, and plans afresh.

    :param agent: an `Agent`, a `GittinsAgent`, or a policy of your own (see `Seen`).
    :param truth: a `World`'s real start state, each arm's real chance, each goal's quality in
        a gridworld, or the number of a joint bandit's real hypothesis. None draws it from the
        prior, anew for each episode.
    :param seed: under one seed, all agents meet the same truths and the same luck. None gives
        fresh luck on each call.

    >>> from bounded_agents.worlds import RESTAURANT_TRUTH, restaurant_search
    >>> simulate(Agent(update_bound=1), restaurant_search(), RESTAURANT_TRUTH).actions[0]
    ['up', 'up', 'right']
    """
    episodes = _episodes(episodes, world, seed)
    if isinstance(world, Bandit):
        return pulls.play(_policy(agent, world, episodes), world, truth, episodes, seed)
    return walks.play(_planner(agent).outlook(world.horizon), world, truth, episodes, seed)


def evaluate(
    agent: Player,
    world: World | Bandit,
    truth: Any = None,
    *,
    discount: Callable[[int], float] | None = None,
) -> float:
    """The exact expected total of the rewards that the agent really earns.

    `truth` is as in `simulate`; None averages over the prior. The total is undiscounted,
    however the agent thinks, unless you pass a `discount` to judge it by.

    >>> from bounded_agents.worlds import long_shot_bandit
    >>> round(evaluate(Agent(reward_bound=1), long_shot_bandit(trials=20)), 9)
    14.0
    """
    horizon = checked_world(world).horizon
    if isinstance(world, World):
        rewards = walks.expect(_planner(agent).outlook(horizon), world, truth)
    elif (
        isinstance(agent, Agent)
        and truth is None
        and _earns_what_it_expects(agent, horizon, discount)
    ):
        q = np.array([*agent.expected_utilities(world).values()])
        return float(choice.value(q[:, None], agent.alpha)[0])
    else:
        # A noisy player may reach any tally; one that always takes the best reaches few.
        noisy = isinstance(agent, Agent) and agent.alpha < math.inf
        rewards = pulls.expect(_policy(agent, world, 10**9 if noisy else 5000), world, truth)
    if discount is not None:
        rewards *= weights_of(discount, horizon)
    return float(rewards.sum())


def _earns_what_it_expects(agent: Agent, horizon: int, discount: object) -> bool:
    return agent.discount == discount and agent.outlook(horizon).consistent


def imagine(
    agent: Agent,
    world: World,
    history: History = (),
    truth: Any = None,
    episodes: int = 1,
    seed: int | None = 0,
) -> Runs:
    """Play out the plan that the agent makes after `history`, with no second thoughts.

    The imagined selves stop after C_g steps and learn nothing after C_m. The runs begin where
    the history ends. With `truth` None, each draws its state from the agent's belief.

    >>> from bounded_agents.worlds import RESTAURANT_TRUTH, restaurant_search
    >>> imagine(Agent(update_bound=1), restaurant_search(), truth=RESTAURANT_TRUTH).actions[0]
    ['up', 'left']
    """
    episodes = _episodes(episodes, world, seed)
    if not isinstance(world, World):
        raise TypeError("imagine needs a World; for a bandit, pass bandit.as_world().")
    steps, left = unfinished(world, history)
    return walks.rehearse(_planner(agent).outlook(left), world, steps, truth, episodes, seed)
