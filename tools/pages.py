"""How a notebook differs as a page of the book."""

import re
from typing import Any

import nbformat

from . import handouts


def _markdown(text: str) -> Any:
    return nbformat.v4.new_markdown_cell(text)


def offer_download(notebook: Any, link: str) -> None:
    """Put a link under the title."""
    title, _, rest = notebook.cells[0].source.partition("\n")
    notebook.cells[0].source = f"{title}\n\n{{download}}`{link}`\n{rest}"


def fold_solutions(notebook: Any) -> None:
    """Show each stub, and fold away all from the solution up to the next question."""
    cells, folded = [], False
    for cell, stub in zip(notebook.cells[:-1], handouts.blank(notebook).cells, strict=False):
        starts = cell.source.startswith("#") or handouts.LEVEL.search(cell.source)
        if folded and cell.cell_type == "markdown" and starts:
            cells.append(_markdown("</details>"))
            folded = False
        if handouts.is_answer(cell):
            coded = cell.cell_type == "code"
            if coded:
                cells.append(_markdown(f"```python\n{stub.source}\n```"))
            name = "Solution" if coded else "Model answer"
            cells.append(_markdown(f'<details class="solution"><summary>{name}</summary>'))
            cell.source = re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", cell.source).strip()
            folded = True
        cells.append(cell)
    notebook.cells = cells + [_markdown("</details>")] * folded
