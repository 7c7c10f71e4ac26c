"""The picture of a posterior, and the bandit that a reader plays by hand."""

from unittest import mock

import pytest
from matplotlib.figure import Figure

from bounded_agents import Agent, Arm, Bandit, Beta, as_choices, infer, plots, simulate
from bounded_agents.widgets import play
from bounded_agents.widgets.explorer import FRAMES_FOLDER
from bounded_agents.worlds import long_shot_bandit

BANDIT = long_shot_bandit(8)


def test_the_picture_puts_each_chance_in_its_place():
    choices = as_choices(simulate(Agent(5), BANDIT, seed=0))
    fit = infer(choices, BANDIT.arms, alpha=[2, 5], reward_bound=[1, 4, 8], update_bound=[0, 2])
    cells = plots.posterior(fit, truth=Agent(5, 8, 2), ax=Figure().subplots())
    shown = {label.get_position(): label.get_text() for label in cells.texts}
    assert shown[2, 1] == f"{fit.marginal('reward_bound', 'update_bound')[8, 2]:.0%}"
    assert cells.patches[0].get_center() == pytest.approx((2, 1))
    bars = plots.posterior(fit, "alpha", None, truth=Agent(7), ax=Figure().subplots())
    assert [bar.get_height() for bar in bars.patches] == [*fit.marginal("alpha").values()]


@pytest.mark.parametrize("seed", range(3))
def test_copying_an_agent_earns_exactly_its_score(seed):
    game, run = play(BANDIT, seed=seed), simulate(Agent(), BANDIT, seed=seed)
    assert [game.pull(arm) for arm in run.actions[0]] == run.rewards[0].tolist()
    assert game.scores["you"] == game.scores["optimal"] == run.totals[0]
    with pytest.raises(ValueError, match="over"):
        game.pull(0)


def test_buttons_play_a_game_then_show_the_verdict_and_start_another():
    game = play(BANDIT, seed=0)
    row, status, image, readout = game.widget().children
    first, second, again = row.children
    for _ in range(BANDIT.trials):
        assert again.disabled and not image.value
        second.click()
    first.click()  # One click too many is ignored.
    assert first.disabled and "Pulls left: 0" in status.value
    assert bytes(image.value).startswith(b"\x89PNG") and "optimal" in readout.value
    again.click()
    first.click()
    assert game.choices["game"] == [0] * 8 + [1]
    assert game.choices["arm"] == [1] * 8 + [0]
    assert game.fit().count == 9


def test_a_rival_that_cannot_plan_the_bandit_sits_out():
    game = play(Bandit([Arm(Beta(1, i + 1)) for i in range(10)], 30), seed=0)
    for _ in range(30):
        game.pull(0)
    assert "greedy" in game.scores and "optimal" not in game.scores


def shown(game):
    with mock.patch("IPython.display.display") as display:
        game._ipython_display_()
    return [call.args[0] for call in display.call_args_list]


def test_a_notebook_stores_the_same_text_whatever_the_luck():
    assert shown(play(BANDIT))[-1]["text/plain"] == "<Game: 2 arms, 8 trials>"


def test_the_built_book_gets_plain_html(monkeypatch, tmp_path):
    monkeypatch.setenv(FRAMES_FOLDER, str(tmp_path))
    assert [list(output) for output in shown(play(BANDIT))] == [["text/html"]]
