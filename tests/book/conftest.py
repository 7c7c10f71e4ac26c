import json
import os
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from tools import browser, notebooks


def need(thing, reason):
    if not thing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def chromium():
    need(browser.executable(), "The browser tests need `chromium` on the path.")
    with browser.chromium() as running:
        yield running


@pytest.fixture(scope="module")
def built():
    need((notebooks.BOOK / "index.html").exists(), "The browser tests need `make book` first.")


@pytest.fixture(scope="session")
def site():
    need((notebooks.BOOK / "_live/npm").exists(), "These tests need `make book`, with npm.")
    with browser.served() as address:
        yield address


@pytest.fixture(scope="session")
def packages(site):
    """The host of matplotlib that the book was built with: a mirror, or Pyodide's own."""
    index = json.loads((notebooks.BOOK / "_live/index.json").read_text())
    try:
        urlopen(
            urljoin(f"{site}_live/", f"{index['packages']}pyodide-lock.json"), timeout=20
        ).close()
    except OSError as error:
        need(False, f"Pyodide's packages cannot be reached ({error}); set PYODIDE_PACKAGES.")
