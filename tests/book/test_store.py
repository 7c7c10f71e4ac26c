"""The build reruns what a change can affect, and nothing else."""

import nbformat

from tools import frames, notebooks


def test_prose_reruns_nothing_and_code_or_library_reruns_the_notebook(tmp_path):
    library, path = tmp_path / "library", tmp_path / "page.ipynb"
    library.mkdir()

    def reruns(prose, code, library_code):
        (library / "model.py").write_text(library_code)
        cells = [nbformat.v4.new_markdown_cell(prose), nbformat.v4.new_code_cell(code)]
        notebooks.write(nbformat.v4.new_notebook(cells=cells), path)
        store, ran = frames.Store(tmp_path / "frames", frames.library_digest(library)), []
        store.update([path], ran.append)
        page = store.executed(path)
        return len(ran), page.cells[0].source, page.cells[1].outputs[0].text

    assert reruns("a", "print(1)", "x = 1") == (1, "a", "1\n")
    assert reruns("b", "print(1)", "x = 1") == (0, "b", "1\n")
    assert reruns("b", "print(2)", "x = 1") == (1, "b", "2\n")
    assert reruns("b", "print(2)", "x = 2") == (1, "b", "2\n")
