"""The examples in the README and the manual run."""

import re

import pytest

from tools.notebooks import ROOT

EXAMPLES = [
    pytest.param(blocks, id=path.name)
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"```python\n((?:from|import) .*?)```", path.read_text("utf-8"), re.S))
]


@pytest.mark.parametrize("blocks", EXAMPLES)
def test_the_examples_of_a_page_run_in_order(blocks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "choices.csv").write_text("game,arm,reward\n1,0,1\n1,1,0\n2,1,1\n")
    names = {}
    for block in blocks:
        exec(block, names)
