"""The Sphinx extension that makes pages of notebooks, with working sliders and cells."""

import json
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from bounded_agents.widgets.static import FOLDER

from . import bundle, frames, handouts, notebooks, pages

TOOLS = Path(__file__).parent
PROGRESS = "exercises/progress"


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect the steps of the build."""
    library = frames.library_digest()
    store = frames.Store(Path(app.outdir).parent / "frames", library)
    paths = sorted([*notebooks.CHAPTERS.glob("*.ipynb"), *notebooks.SOLUTIONS.glob("*.ipynb")])

    def page(path: Path) -> tuple[Any, pages.PageData]:
        notebook = store.executed(path)
        if path.parent == notebooks.SOLUTIONS:
            data = pages.exercises(notebook, handouts.blank(notebooks.read(path)), path.name)
            pages.offer_download(notebook, f"Download the notebook to fill in <../{path.name}>")
        else:
            data = pages.chapter(notebook, path.stem)
            pages.offer_download(notebook, f"Download this page as a notebook <{path.name}>")
        return notebook, data

    def read_page(app: Sphinx, name: str, source: list[str]) -> None:
        if name == PROGRESS:
            solutions = [path for path in paths if path.parent == notebooks.SOLUTIONS]
            source[0] += pages.progress(solutions)
            for path in solutions:
                app.env.note_dependency(str(path))
        elif (path := Path(app.env.doc2path(name))).suffix == ".ipynb":
            source[0] = nbformat.writes(page(path)[0])

    def write_page(
        app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any
    ) -> None:
        scripts = ["saved", "progress"] * (name == PROGRESS)
        if "body" in context:
            context["body"] = context["body"].replace(FOLDER, context["pathto"]("_frames", 1))
        if (path := Path(app.env.doc2path(name))) in paths:
            data = page(path)[1]
            text = json.dumps(data).replace("<", "\\u003c")
            app.add_js_file(None, body=text, type="application/json", id="live-page")
            own = "exercises" if "answers" in data else "chapter"
            scripts = ["python", "saved", "editor", "outputs", "cells", own]
        for script in scripts:
            app.add_js_file(f"{script}.js", priority=600, loading_method="defer")
        # Thebe is never used here, and its scripts throw an error on every notebook page.
        for kind in ("script_files", "css_files"):
            context[kind][:] = [
                asset
                for asset in context[kind]
                if "thebe" not in f"{asset.filename}{asset.attributes}".lower()
            ]

    def finish(app: Sphinx, error: Exception | None) -> None:
        if error is None:
            store.publish(paths, Path(app.outdir) / "_frames")
            vendor = Path(app.outdir).parent / "vendor"
            bundle.publish(vendor, Path(app.outdir) / "_live", getLogger(__name__).info)
            # The theme loads its icons twice, as a font and as 1.5 MB of script. The font will do.
            (Path(app.outdir) / "_static" / "scripts" / "fontawesome.js").write_text("")

    # A new value here makes Sphinx read every page again.
    app.add_config_value("library_digest", library, "env")
    app.add_config_value(
        "tools_digest",
        [frames.digest_of(TOOLS, f"*.{kind}") for kind in ("py", "js", "css")],
        "env",
    )
    app.connect("builder-inited", lambda app: store.update(paths, getLogger(__name__).info))
    app.connect("source-read", read_page)
    app.connect("html-page-context", write_page, priority=900)
    app.connect("build-finished", finish)
    app.add_css_file("book.css")
    app.add_css_file("live.css")
    app.add_js_file("explorer.js", loading_method="defer")
    app.add_js_file("search.js", loading_method="defer")
    return {"parallel_read_safe": False}
