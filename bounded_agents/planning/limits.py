"""How large a plan may be. docs/limits.md says what these allow."""

from .._checks import TooLarge
from .backup import Outlook

#: Steps of arithmetic in one plan: about one for each belief, action and delay.
WORK = 10**10
#: Steps of arithmetic in all the plans that are still to be made in some episodes on a bandit.
ALL_PLANS = 10**11
#: Steps in one plan in a `World`.
DEPTH = 50_000
#: Numbers in one layer of a bandit's plan.
LAYER = 5 * 10**7
#: New states and outcomes of a `World`'s own functions that one plan may ask for.
OUTCOMES = 500_000
#: Terms of Bayes' rule that one plan in a `World` may work out.
TERMS = 16_000_000
#: Situations that `evaluate` may visit, summed over the steps.
SITUATIONS = 10**8
#: Ways in which one step of `evaluate` in a `World` may go.
BRANCHES = 2_000_000
#: Episodes times horizon in `simulate`.
STEPS = 2 * 10**8


def refusal(outlook: Outlook, cause: str) -> TooLarge:
    """The error for a plan that is too large, naming what to lower."""
    if outlook.sophisticated:
        mend = "Shorten the horizon"
    elif not outlook.bounded:
        mend = "Set a reward_bound or an update_bound, or shorten the horizon"
    elif outlook.learn < outlook.reach:
        mend = f"Lower update_bound (now {outlook.learn}), or set a lower reward_bound"
    else:
        mend = f"Lower reward_bound (now {outlook.reach})"
    return TooLarge(f"This plan is too large: {cause}. {mend}.")
