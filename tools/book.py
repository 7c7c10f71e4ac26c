"""The Sphinx extension that puts executed notebooks, with working sliders, into the book."""

from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from bounded_agents.widgets.static import FOLDER

from . import frames, notebooks, pages


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect the steps of the build."""
    library = frames.library_digest()
    store = frames.Store(Path(app.outdir).parent / "frames", library)
    paths = sorted([*notebooks.CHAPTERS.glob("*.ipynb"), *notebooks.SOLUTIONS.glob("*.ipynb")])

    def read_page(app: Sphinx, name: str, source: list[str]) -> None:
        path = Path(app.env.doc2path(name))
        if path.suffix != ".ipynb":
            return
        notebook = store.executed(path)
        if path.parent == notebooks.SOLUTIONS:
            pages.fold_solutions(notebook)
            pages.offer_download(notebook, f"Download the notebook to fill in <../{path.name}>")
        else:
            pages.offer_download(notebook, f"Download this page as a notebook <{path.name}>")
        source[0] = nbformat.writes(notebook)

    def write_page(
        app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any
    ) -> None:
        if "body" in context:
            context["body"] = context["body"].replace(FOLDER, context["pathto"]("_frames", 1))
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
            # The theme loads its icons twice, as a font and as 1.5 MB of script. The font will do.
            (Path(app.outdir) / "_static" / "scripts" / "fontawesome.js").write_text("")

    # A new value here makes Sphinx read every page again.
    app.add_config_value("library_digest", library, "env")
    app.connect("builder-inited", lambda app: store.update(paths, getLogger(__name__).info))
    app.connect("source-read", read_page)
    app.connect("html-page-context", write_page, priority=900)
    app.connect("build-finished", finish)
    app.add_css_file("book.css")
    app.add_js_file("explorer.js", loading_method="defer")
    app.add_js_file("search.js", loading_method="defer")
    return {"parallel_read_safe": False}
