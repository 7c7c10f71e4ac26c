"""A reader in a browser, for the tests of the served book."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

#: Milliseconds to wait for Python. The machine may be building another page's tournament.
PATIENCE = 180_000


@contextmanager
def tab(chromium, site, path, *, packages=False, **options):
    """Open a page, and fail if it throws or, unless `packages` are allowed, reaches outside."""
    with chromium.new_context(**options) as context:
        faults = []
        context.on("weberror", lambda error: faults.append(str(error.error)))

        def refuse(route):
            if not route.request.url.endswith("pyodide-lock.json"):
                faults.append(route.request.url)
            route.abort()

        if not packages:
            # A pattern is matched inside the browser, which is far quicker than a function.
            context.route(re.compile(f"^(?!{re.escape(site)}|blob:)|/packages/"), refuse)
        page = context.new_page()
        page.goto(site + path)
        yield page
        assert faults == []


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def write(scope, text):
    """Replace what is in a cell's or an answer's editor."""
    if (edit := button(scope, "Edit")).is_visible():
        edit.click()
    scope.get_by_role("textbox").first.focus()
    if not scope.locator(".prose").count():
        expect(scope.locator(".cm-content")).to_be_focused(timeout=PATIENCE)
    scope.page.keyboard.press("ControlOrMeta+a")
    scope.page.keyboard.insert_text(text)


def text_in(scope):
    lines = scope.locator(".cm-line")
    return (
        "\n".join(lines.all_text_contents())
        if lines.count()
        else scope.locator("textarea").input_value()
    )


def finish(page):
    page.wait_for_function("!document.querySelector('.live-status.busy')", timeout=PATIENCE)
    expect(page.locator("button:enabled", has_text="Stop")).to_have_count(0, timeout=PATIENCE)


def press(scope, name):
    """Press Run or Check, wait, and return what is then shown."""
    button(scope, name).click()
    finish(scope.page)
    return scope.locator(".live-output").first.text_content()


def cell_with(page, code):
    """A chapter's cell, by some of the code that it had in the book."""
    number = page.evaluate("code => Page.originals.findIndex((s) => s.includes(code))", code)
    return page.locator(f".tag_live-{number}")
