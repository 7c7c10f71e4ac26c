"""Tables as people really keep them, and the errors for those that cannot be read."""

import io
from math import inf, nan

import numpy as np
import pandas as pd
import pytest

from bounded_agents import Arm, Bandit, Beta, Discrete, infer

ARMS = [Arm(Beta(1, 1)), Arm(Discrete([0.2, 0.9]), prize=1.1)]
CLEAN = {
    "participant": [1, 1, 1, 1, 2, 2, 2],
    "game": [1, 1, 2, 2, 1, 1, 1],
    "arm": [0, 1, 1, 1, 1, 0, 0],
    "reward": [0, 1.1, 1.1, 0, 0, 1, 0],
}
FRAME = pd.DataFrame(CLEAN)
LINES = FRAME.to_csv(index=False).splitlines()


def fitted(choices, arms=ARMS, **options):
    return infer(choices, arms, **{"alpha": [1, 5], "reward_bound": [1, inf]} | options)


def csv(lines, **options):
    return pd.read_csv(io.StringIO("\n".join(lines)), **options)


def changed(column, row, value):
    return CLEAN | {column: [value if i == row else old for i, old in enumerate(CLEAN[column])]}


SAME = {
    "a frame": FRAME,
    "arrays": {name: np.array(cells) for name, cells in CLEAN.items()},
    "case and spaces": FRAME.rename(columns=lambda name: f" {name.title()}\xa0"),
    "extra columns": FRAME.assign(note=None).join(pd.Series(range(7), name=0)),
    "floats": FRAME.astype(float),
    "single precision": FRAME.astype("float32"),
    "categories": FRAME.astype("category"),
    "interleaved games": FRAME.iloc[[0, 4, 2, 5, 1, 3, 6]],
    "empty rows": csv([*LINES[:2], ",,,", *LINES[2:], ",,,"]),
    "empty rows and an extra column": csv([*LINES, ",,,"]).assign(lab="north"),
    "empty rows in nullable columns": csv([*LINES, ",,,"]).convert_dtypes(),
    "named games": FRAME.assign(game=["x", "x ", "y", " y", "x", "x", "x"]),
    "accents in two encodings": FRAME.assign(game=["\xe9", "e\u0301", "y", "y", "x", "x", "x"]),
    "numbers as text": FRAME.astype({"arm": str, "reward": str}),
    "booleans": FRAME.astype({"arm": bool}),
}


@pytest.mark.parametrize("form", SAME)
def test_the_form_of_a_table_makes_no_difference(form):
    found, expected = fitted(SAME[form]), fitted(CLEAN)
    assert repr(found.table(by_participant=True)) == repr(expected.table(by_participant=True))


def test_a_row_of_spaces_is_empty():
    assert fitted(csv([*LINES, " , , , "])).table() == fitted(CLEAN).table()


def test_participants_keep_their_labels_in_order_of_appearance():
    fit = fitted(CLEAN | {"participant": ["z"] * 4 + ["007"] * 3})
    assert {who: own.count for who, own in fit.participants.items()} == {"z": 4, "007": 3}
    assert list(fit.participants) == ["z", "007"]
    assert fitted(FRAME.drop(columns="participant")).participants == {}


def test_the_callers_table_is_left_alone():
    frame = SAME["case and spaces"].copy()
    fitted(frame)
    pd.testing.assert_frame_equal(frame, SAME["case and spaces"])


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        (FRAME.drop(columns="reward"), "Column 'reward' is missing"),
        (FRAME.assign(Arm=0), "Two columns are called 'arm'"),
        (CLEAN | {"arm": [0]}, "'arm' has 1 rows"),
        (FRAME.iloc[:0], "no choices"),
        (FRAME.assign(arm=FRAME.arm + 1), "row 1, column 'arm': 2 is not.*subtract 1"),
        (changed("arm", 2, 0.5), "row 2, column 'arm': 0.5 is not"),
        (changed("arm", 2, -1), "row 2, column 'arm': -1 is not"),
        (changed("arm", 3, "left"), "row 3, column 'arm': 'left' is not a number"),
        (changed("reward", 4, nan), "row 4, column 'reward': the value is missing"),
        (changed("game", 5, " "), "row 5, column 'game': the value is missing"),
        (changed("participant", 6, pd.NA), "row 6, column 'participant': the value is missing"),
        (changed("reward", 1, 1), "row 1, column 'reward': arm 1 pays 0 or 1.1, not 1"),
        (changed("reward", 1, inf), "row 1, column 'reward'.*not inf"),
        (csv([LINES[0], ",,,", "1,1,7,0"]), "row 1, column 'arm'"),
        (pd.DataFrame(changed("arm", 5, 9)).iloc[4:], r"row 5 \(at position 1\), column 'arm'"),
    ],
)
def test_a_bad_table_is_refused_with_its_row_and_column(choices, message):
    with pytest.raises(ValueError, match=message):
        fitted(choices)


def test_a_reward_that_the_prior_rules_out_is_named():
    with pytest.raises(ValueError, match="row 6, column 'reward': the prior rules out 0"):
        fitted(CLEAN, [Arm(Discrete([0, 1])), ARMS[1]])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"choices": "choices.csv"}, TypeError, "read_csv"),
        ({"choices": FRAME.to_dict()}, TypeError, "flat list"),
        ({"choices": CLEAN | {"game": 1}}, TypeError, "flat list"),
        ({"choices": CLEAN | {"arm": [[0]] * 7}}, TypeError, "'arm'"),
        ({"arms": Bandit(ARMS, 3)}, TypeError, r"bandit\.arms"),
        ({"horizon": 2}, ValueError, "row 6, column 'game'.*3 choices.*horizon of 2"),
        ({"horizon": 2.5}, ValueError, "whole number"),
        ({"alpha": []}, ValueError, "alpha is empty"),
        ({"alpha": [1, nan]}, ValueError, "alpha is NaN"),
        ({"reward_bound": [0]}, ValueError, "reward_bound must be at least 1"),
        ({"executor": 4}, TypeError, "executor"),
    ],
)
def test_bad_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        fitted(**{"choices": CLEAN} | options)
