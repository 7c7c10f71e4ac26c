"""Without npm the book still builds, and its pages load the same files from a public host."""

import json
import shutil

import pytest

from tests.book.reader import press, write
from tools import browser, bundle, notebooks

pytestmark = pytest.mark.journey


def test_without_npm_the_pages_run_on_the_same_files_from_a_cdn(
    chromium, site, tmp_path, monkeypatch
):
    book, vendor, said = tmp_path / "html", notebooks.BOOK.parent / "vendor", []
    shutil.copytree(notebooks.BOOK, book, ignore=shutil.ignore_patterns("_live", "_frames"))
    for wheels in vendor.glob("numpy-*"):
        shutil.copytree(wheels, tmp_path / "vendor" / wheels.name)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        patch.delenv(bundle.MIRROR, raising=False)
        bundle.publish(tmp_path / "vendor", book / "_live", said.append)
    assert len(said) == 1 and "npm is not installed" in said[0]
    assert json.loads((book / "_live/index.json").read_text())["packages"].startswith(bundle.CDN)

    def stand_in(route):
        name, _, rest = route.request.url.removeprefix(f"{bundle.CDN}/npm/").rpartition("@")
        version, _, file = rest.partition("/")
        folder = next(vendor.glob("npm-*")) / "node_modules" / name
        assert json.loads((folder / "package.json").read_text())["version"] == version
        kind = {"wasm": "application/wasm"}.get(file.rpartition(".")[2], "text/javascript")
        route.fulfill(
            path=folder / file, content_type=kind, headers={"Access-Control-Allow-Origin": "*"}
        )

    with browser.served(book) as address, chromium.new_context() as context:
        context.route(f"{bundle.CDN}/**", stand_in)
        page = context.new_page()
        page.goto(f"{address}exercises/solutions/01-planning.html")
        write(answer := page.locator("#ledge-answer"), "def ledge(steps, risk):\n    return 0")
        assert "not yet" in press(answer, "Check")


def test_a_mirror_with_no_lock_file_is_named(site, tmp_path, monkeypatch):
    monkeypatch.setenv(bundle.MIRROR, str(tmp_path))
    with pytest.raises(FileNotFoundError, match=r"no pyodide-lock\.json"):
        bundle.publish(notebooks.BOOK.parent / "vendor", tmp_path / "live", print)
