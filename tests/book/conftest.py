import os
import shutil

import pytest

from tools import browser, notebooks


def need(thing, reason):
    if not thing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def chromium():
    need(shutil.which("chromium"), "The browser tests need `chromium` on the path.")
    with browser.chromium() as running:
        yield running


@pytest.fixture(scope="module")
def built():
    need((notebooks.BOOK / "index.html").exists(), "The browser tests need `make book` first.")
