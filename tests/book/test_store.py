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


def test_a_stray_file_and_a_saved_widget_do_no_harm(tmp_path):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / ".DS_Store").touch()
    saved = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1")])
    saved.metadata.widgets = {"application/vnd.jupyter.widget-state+json": {"state": {}}}
    notebooks.write(saved, path := tmp_path / "page.ipynb")
    store = frames.Store(tmp_path / "frames", "library")
    store.update([path], print)
    assert "widgets" not in store.executed(path).metadata


def test_a_new_check_leaves_the_rest_of_the_book_alone(tmp_path):
    (topics := tmp_path / "exercises" / "topics").mkdir(parents=True)
    before = frames.library_digest(tmp_path)
    (topics / "new.py").write_text("EXERCISES = {}")
    assert frames.library_digest(tmp_path) == before
    [checks] = frames.checks_of(notebooks.SOLUTIONS / "02-learning.ipynb")
    assert checks.name == "learning.py"
