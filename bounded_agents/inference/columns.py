"""The user's table: finding its columns, reading its cells, and pointing at a bad one."""

import unicodedata
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from .._arrays import Floats, Ints

REQUIRED, OPTIONAL = ("game", "arm", "reward"), "participant"


def _tidy(cell: Any) -> Any:
    """A cell without stray spaces and with 1 for 1.0, or None if it is empty."""
    if isinstance(cell, str):
        # An accented letter has two encodings, and both must name the same participant.
        return unicodedata.normalize("NFC", str(cell)).strip() or None
    try:
        if cell != cell:
            return None
    except TypeError:  # pandas.NA has no truth value.
        return None
    if isinstance(cell, Real) and float(cell).is_integer():
        return int(cell)  # type: ignore[call-overload]
    return cell


def _find(table: Any) -> dict[str, list[Any]]:
    """The cells of each column that matters, under its standard name."""
    if not hasattr(table, "items"):
        raise TypeError(
            f"choices must be a DataFrame or a dict of columns, not a {type(table).__name__}. "
            "Read a file with pandas.read_csv, and convert simulated runs with as_choices."
        )
    found: dict[str, list[Any]] = {}
    for heading, cells in table.items():
        name = str(heading).strip().lower()
        if name not in (*REQUIRED, OPTIONAL):
            continue
        if name in found:
            raise ValueError(f"Two columns are called {name!r}. Drop or rename one.")
        flat = isinstance(cells, Iterable) and getattr(cells, "ndim", 1) == 1
        if not flat or isinstance(cells, str | Mapping | set):
            raise TypeError(f"Column {name!r} must be a flat list, with a value for each choice.")
        found[name] = cells.tolist() if hasattr(cells, "tolist") else list(cells)
    for name in REQUIRED:
        if name not in found:
            raise ValueError(
                f"Column {name!r} is missing: the columns are {list(table)}. Choices need game, "
                "arm and reward. Rename a column, or check read_csv's sep and skiprows."
            )
    for name, cells in found.items():
        if len(cells) != len(found["game"]):
            raise ValueError(
                f"Column {name!r} has {len(cells)} rows and column 'game' has "
                f"{len(found['game'])}. Give every column a value for each choice."
            )
    return found


class Columns:
    """The columns that matter, without the rows in which all of them are empty.

    A column has few different values, so each is read once and a row holds only its number.
    """

    def __init__(self, table: Any) -> None:
        self._index = getattr(table, "index", None)
        self.values: dict[str, list[Any]] = {}
        self.codes: dict[str, Ints] = {}
        for name, cells in _find(table).items():
            try:
                tidied = {cell: _tidy(cell) for cell in dict.fromkeys(cells)}
            except TypeError:
                raise TypeError(f"Column {name!r} must hold one number or name a row.") from None
            self.values[name] = [v for v in dict.fromkeys(tidied.values()) if v is not None]
            code = {value: i for i, value in enumerate(self.values[name])} | {None: -1}
            self.codes[name] = np.array([code[tidied[cell]] for cell in cells], np.int64)
        self._places = np.flatnonzero(np.max([*self.codes.values()], axis=0) >= 0)
        if not len(self._places):
            raise ValueError("There are no choices: the table needs at least one row.")
        self.codes = {name: codes[self._places] for name, codes in self.codes.items()}
        for name, codes in self.codes.items():
            if codes.min() < 0:
                raise self.error(
                    codes.argmin(), name, "the value is missing. Fill it in, or drop the row."
                )

    def cell(self, row: Any, name: str) -> Any:
        """One value."""
        return self.values[name][self.codes[name][row]]

    def numbers(self, name: str) -> Floats:
        """A column that must hold numbers."""
        numbers = np.empty(len(self.values[name]))
        for code, value in enumerate(self.values[name]):
            try:
                numbers[code] = float(value)
            except (TypeError, ValueError):
                row = np.argmax(self.codes[name] == code)
                raise self.error(row, name, f"{value!r} is not a number. Put one there.") from None
        return numbers[self.codes[name]]

    def error(self, row: Any, name: str, problem: str) -> ValueError:
        """An error that names a row as the user's own table does."""
        place = int(self._places[row])
        label = str(place if self._index is None else self._index[place])
        where = label if label == str(place) else f"{label} (at position {place})"
        return ValueError(f"In row {where}, column {name!r}: {problem}")
