"""A student's folder: its explorers, links and game, in a real JupyterLab on loopback."""

import json
import os
import re
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from tools import browser, copies, notebooks
from tools.course import Course

pytestmark = pytest.mark.journey

GAME = "from bounded_agents import widgets, worlds\nwidgets.play(worlds.long_shot_bandit(2))"
PICTURES = ".jp-OutputArea img:visible"
INDEX = "chapters/index.ipynb"


def arguments_as_documented():
    texts = [(notebooks.ROOT / name).read_text("utf-8") for name in ("Makefile", "docs/start.md")]
    [arguments] = {*re.findall(r"jupyter ?lab (.*)", "\n".join([*texts, copies.README]))}
    return arguments.split()


@pytest.fixture
def lab(tmp_path):
    for name, text in copies.together(Course.chosen()).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    game = notebooks.read(tmp_path / INDEX)
    game.cells = [nbformat.v4.new_code_cell(GAME)]
    notebooks.write(game, tmp_path / "game.ipynb")
    token, runtime = secrets.token_hex(), tmp_path / "runtime"
    private = {
        "JUPYTER_RUNTIME_DIR": str(runtime),
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
        "JUPYTER_TOKEN": token,
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options, *arguments_as_documented()]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | private) as server:
        try:
            for _ in range(600):
                if list(runtime.glob("jpserver-*-open.html")):
                    break
                time.sleep(0.1)
            [info] = runtime.glob("jpserver-*.json")
            url = json.loads(info.read_text())["url"]
            yield lambda name: f"{url}lab/tree/{name}?token={token}"
        finally:
            server.terminate()


def running(chromium, url, cells):
    """Open a notebook and run its first cells."""
    page = chromium.new_page(viewport={"width": 1280, "height": 1400})
    page.set_default_timeout(90_000)
    page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
    page.goto(url)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    for _ in range(cells):
        page.evaluate("jupyterapp.commands.execute('notebook:run-cell-and-select-next')")
    return page


def test_a_live_slider_changes_the_one_figure_and_agrees_with_the_book(chromium, built, lab):
    book = chromium.new_page()
    book.goto(browser.pages()[0].as_uri())
    before = book.locator(".explorer-readout").inner_text()
    book.get_by_role("slider").evaluate(browser.MOVE, 2)
    after = book.locator(".explorer-readout").inner_text()
    assert after != before

    page = running(chromium, lab(INDEX), cells=2)
    readout, picture = page.locator(".explorer-readout"), page.locator(PICTURES)
    expect(readout).to_have_text(before, timeout=90_000)
    first = picture.screenshot(timeout=20_000)
    page.locator(".noUi-handle").press("ArrowRight")
    expect(readout).to_have_text(after, timeout=30_000)
    expect(page.locator(".widget-readout")).to_have_text("2")
    expect(picture).to_have_count(1)
    assert picture.screenshot() != first


def test_a_chapter_shows_its_picture_when_fresh_and_after_save_restart_and_reopen(chromium, lab):
    def is_still(page):
        expect(page.get_by_text("This is a still picture")).to_be_visible(timeout=30_000)
        expect(page.locator(PICTURES)).to_have_count(1)
        assert page.locator(PICTURES).evaluate("image => image.naturalWidth") > 500
        figure = page.locator(".jp-CodeCell").first
        expect(figure.locator(".jp-OutputArea-child:visible")).to_have_count(1)

    def is_live(page):
        expect(page.locator(".noUi-handle")).to_be_visible(timeout=90_000)
        expect(page.get_by_text("This is a still picture")).to_be_hidden()
        expect(page.locator(PICTURES)).to_have_count(1)

    page = running(chromium, lab(INDEX), cells=0)
    is_still(page)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    is_live(page)
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    page.close()
    page = running(chromium, lab(INDEX), cells=0)
    expect(page.get_by_text("model not found")).to_be_attached(timeout=60_000)
    is_still(page)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    is_live(page)


def test_links_lead_to_an_entry_of_the_bibliography_and_to_the_exercises(chromium, lab):
    page = running(chromium, lab("chapters/03-delay.ipynb"), cells=0)

    def follow(words):
        page.get_by_role("tab", name="03-delay").click()
        page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 999")
        page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(999)")
        page.get_by_role("link", name=words, exact=True).last.click()

    expect(page.locator(".jp-MarkdownCell details").first).to_have_css("margin-bottom", "14px")
    follow("Strotz (1955)")
    expect(page.get_by_role("heading", name="Strotz 1955")).to_be_in_viewport(timeout=30_000)
    follow("exercises")
    expect(page.get_by_role("heading", name="Exercises: delay")).to_be_visible(timeout=30_000)


def test_a_game_played_with_buttons_ends_in_a_picture(chromium, lab):
    page = running(chromium, lab("game.ipynb"), cells=1)
    for left in (1, 0):
        page.get_by_role("button", name="Pull arm 1").click()
        expect(page.get_by_text(f"Pulls left: {left}.")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("Totals so far are you")).to_be_visible(timeout=30_000)
    expect(page.locator(PICTURES)).to_have_count(1)
