"""Which chapters a build holds, and whose solutions it gives away.

The variables CHAPTERS and SOLUTIONS each list numbers. Unset means all; SOLUTIONS may be "none".
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from .notebooks import CHAPTERS, ROOT, SOLUTIONS

_LINK = re.compile(r"\[((?:[^][]|\[[^][]*\])+)\]\((?!\w+:|#)([^)#\s]+)(#[^)\s]*)?\)")


def number(path: Path | str) -> int | None:
    """The number of a chapter, or of its exercises."""
    found = re.match(r"\d+", Path(path).name)
    return int(found[0]) if found else None


def numbers(name: str, text: str, known: set[int]) -> frozenset[int]:
    """The chapters that a list such as "2 7 8" names; all of `known` if it is empty."""
    words = text.replace(",", " ").lower().split()
    if words in ([], ["all"], ["none"]):
        return frozenset(() if words == ["none"] else known)
    for word in words:
        if number(word) not in known or not re.fullmatch(r"\d+(-[a-z-]+)?", word):
            raise ValueError(f"{name} has {word!r}, but the chapters are {sorted(known)}.")
    return frozenset(number(word) or 0 for word in words)


@dataclass(frozen=True)
class Course:
    """A choice of chapters, and of those whose solutions are shown."""

    chapters: frozenset[int]
    solutions: frozenset[int]

    @classmethod
    def chosen(cls) -> "Course":
        """The course that the environment asks for."""
        known = {n for path in CHAPTERS.glob("*.ipynb") if (n := number(path))}
        chapters = numbers("CHAPTERS", os.environ.get("CHAPTERS", ""), known)
        return cls(chapters, numbers("SOLUTIONS", os.environ.get("SOLUTIONS", ""), {*chapters}))

    def holds(self, path: Path | str) -> bool:
        """Whether a page is part of it."""
        return number(path) in (None, *self.chapters)

    def withholds(self, path: Path) -> bool:
        """Whether a notebook has solutions that must not be shown."""
        return path.parent == SOLUTIONS and number(path) not in self.solutions

    def contents(self) -> Any:
        """The table of contents."""
        contents = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
        for part in contents["parts"]:
            part["chapters"] = [page for page in part["chapters"] if self.holds(page["file"])]
        return contents | {"parts": [part for part in contents["parts"] if part["chapters"]]}

    def pages(self) -> list[str]:
        """The name of each page, in order."""
        contents = self.contents()
        return [contents["root"], *(c["file"] for p in contents["parts"] for c in p["chapters"])]

    def notebooks(self) -> list[Path]:
        """The pages that are notebooks."""
        return [path for page in self.pages() if (path := ROOT / f"{page}.ipynb").exists()]


def relink(text: str, source: Path, address: Callable[[str], str | None]) -> str:
    """Point each link at `address` of its target in the project. None leaves just its words."""

    def point(link: re.Match[str]) -> str:
        target = Path(os.path.relpath(source.parent / link[2], ROOT)).as_posix()
        if (new := address(target)) is None:
            return link[1]
        return f"[{link[1]}]({new}{link[3] or ''})"

    # Code, such as f[i](x), has no links in it.
    parts = re.split(r"(```.*?```|`[^`\n]*\]\([^`\n]*`)", text, flags=re.S)
    return "".join(part if i % 2 else _LINK.sub(point, part) for i, part in enumerate(parts))


def seen_from(page: str, target: str) -> str:
    """The way from one file of a folder to another."""
    return Path(os.path.relpath(target, PurePosixPath(page).parent)).as_posix()
