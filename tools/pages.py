"""How a notebook differs as a page of the book, and what the page's scripts are told of it."""

import hashlib
import re
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from docutils.nodes import make_id

from . import course, handouts, notebooks

#: What the scripts need to know of a page, as JSON.
PageData = dict[str, Any]
#: The place of the buttons that download and load a notebook.
NOTEBOOK_BAR = '<div class="live-bar live-notebook"></div>'
INSTRUCTIONS = (
    "Type each answer in its box, and press **Check** or Shift+Enter. Ctrl+] indents, and Tab "
    "moves on to the buttons. Nothing needs installing, and this browser saves your work as you "
    "type. One page shows [your progress](../progress.md) over the whole course."
)


def _markdown(text: str) -> Any:
    return nbformat.v4.new_markdown_cell(text)


def _folded(name: str, cell: Any) -> list[Any]:
    opening = f'<details class="solution"><summary>{name}</summary>'
    return [_markdown(opening), cell, _markdown("</details>")]


def _tag(cell: Any, *tags: str) -> Any:
    cell.metadata.tags = [*cell.metadata.get("tags", ()), *tags]
    return cell


def head(notebook: Any, number: int | None, downloads: str) -> None:
    """Give the title its number, which is the same in any course, and put links under it."""
    title, _, rest = notebook.cells[0].source.removeprefix("# ").partition("\n")
    numbered = f"{number}. {title}" if number else title
    notebook.cells[0].source = f'# {numbered}\n\n<p class="downloads">{downloads}</p>\n{rest}'


def chapter(notebook: Any, name: str) -> PageData:
    """Number the cells of a chapter for its scripts."""
    cells = []
    for number, cell in enumerate(notebooks.code_cells(notebook)):
        _tag(cell, f"live-{number}")
        # An edit belongs to the code that it was made to, wherever a later edition puts that.
        digest = hashlib.sha256(cell.source.encode()).hexdigest()[:12]
        cells.append({"source": cell.source, "key": f"cell:{name}:{digest}"})
    return {"cells": cells}


def questions(blank: Any) -> list[dict[str, Any]]:
    """Each question of a student's notebook. Its cells are numbered among those that run."""
    code, title, latest = notebooks.code_cells(blank), "", dict[str, Any]()
    found, topic = [], handouts.topic(blank)
    for cell in blank.cells[:-1]:
        marks = cell.metadata.get("nbgrader", {})
        if cell.cell_type == "markdown" and not marks:
            if headings := re.findall(r"(?m)^## (.*)", cell.source):
                title, latest = headings[-1], {}
            continue
        number = next((i for i, each in enumerate(code) if each is cell), None)
        if marks.get("solution"):
            latest = {
                "id": marks.grade_id,
                "key": f"answer:{topic}:{marks.grade_id}",
                "title": title,
            }
            coded = {"stub": cell.source, "cell": number, "tries": []}
            latest |= {"stub": ""} if number is None else coded
            found.append(latest)
        elif check := handouts.CHECK.search(cell.source):
            latest |= {"check": number, "exercise": check[1]}
        elif "checker.solved" in cell.source and "tries" in latest:
            latest["tries"].append(number)
    return found


def exercises(notebook: Any, blank: Any, file: str, withheld: bool) -> PageData:
    """Give each answer a box to type in, and fold away or leave out what solves it."""
    answers = questions(blank)
    tries = {number for answer in answers for number in answer.get("tries", ())}
    cells, number = [], -1
    for cell, stub in zip(notebook.cells[:-1], blank.cells, strict=False):
        coded = cell.cell_type == "code"
        number += coded
        if handouts.is_answer(cell):
            classes = f"live-answer tag_live-{number}" if coded else "live-answer"
            shown = f"\n\n```python\n{stub.source}\n```\n\n" * coded
            name = stub.metadata.nbgrader.grade_id
            cells.append(_markdown(f'<div class="{classes}" id="{name}">{shown}</div>'))
            cell.source = re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", cell.source).strip()
            cells += [] if withheld else _folded("Solution" if coded else "Model answer", cell)
        elif coded and handouts.CHECK.search(cell.source):
            cells.append(_markdown(f'<div class="tag_live-{number}" hidden></div>'))
        elif coded and number in tries:
            cells.append(_tag(nbformat.v4.new_code_cell(stub.source), f"live-{number}"))
            _tag(cell, "remove-input")
            cells += [] if withheld else _folded("What this gives with the solution", cell)
        elif coded:
            cell.source, cell.outputs = stub.source, [] if withheld else cell.outputs
            cells.append(_tag(cell, f"live-{number}"))
        else:
            cells.append(cell)
    # How to work in a notebook is no help on the page.
    lead = [part for part in cells[0].source.split("\n\n") if "NotImplementedError" not in part]
    cells[0].source = "\n\n".join([*lead, INSTRUCTIONS, NOTEBOOK_BAR])
    notebook.cells = [*cells, _markdown(NOTEBOOK_BAR)]
    sources = [{"source": cell.source} for cell in notebooks.code_cells(blank)[:-1]]
    about = {"topic": handouts.topic(blank), "file": file, "notebook": blank}
    return {"cells": sources, "answers": answers} | about


def progress(solutions: list[Path]) -> str:
    """The body of the progress page, in Markdown."""
    parts = ['<p class="live-tally" role="status"></p>']
    for path in solutions:
        blank, items = handouts.blank(notebooks.read(path)), []
        for question in questions(blank):
            link = f"solutions/{path.stem}.html#{make_id(question['title'])}"
            written = " data-written" * ("cell" not in question)
            title = escape(re.sub(r"[$`]", "", question["title"]))
            items.append(
                f'<li data-answer="{question["key"]}"{written}>'
                '<span class="sign" aria-hidden="true">○</span>'
                f'<a href="{link}">{title}</a><span class="state"></span></li>'
            )
        topic = blank.cells[0].source.partition("\n")[0].removeprefix("# Exercises: ")
        heading = f"## Chapter {course.number(path)}: {topic}"
        parts += [
            heading,
            '<p class="live-tally"></p>',
            f'<ul class="live-progress">{"".join(items)}</ul>',
        ]
    return "\n\n".join(["", *parts, ""])
