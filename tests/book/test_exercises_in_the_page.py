"""The exercises, done in the served book with every outside request blocked."""

import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from bounded_agents.exercises import Checker
from tests.book.reader import PATIENCE, button, finish, press, tab, text_in, write
from tools import handouts, notebooks, pages

pytestmark = pytest.mark.journey
SOLUTIONS = sorted(notebooks.SOLUTIONS.glob("*.ipynb"))
FIRST = "exercises/solutions/01-planning.html"
RELEASED = Path(__file__).parents[1] / "exercises/released/format-1"
#: A solution that uses one of these needs scipy.
SCIPY = re.compile(r"\b(stats\.|linprog)")


def solutions(path):
    cells = notebooks.read(path).cells
    return {c.metadata.nbgrader.grade_id: c.source for c in cells if handouts.is_answer(c)}


LEDGE = solutions(SOLUTIONS[0])["ledge-answer"]


def download(page, folder):
    with page.expect_download() as arriving:
        button(page, "Download my notebook").first.click()
    arriving.value.save_as(path := folder / arriving.value.suggested_filename)
    return path


def upload(page, path):
    with page.expect_file_chooser() as choosing:
        button(page, "Load a notebook").first.click()
    choosing.value.set_files(path)
    said = page.locator(".live-notebook .live-status").first
    expect(said).to_contain_text(path.name)
    return said.text_content()


def test_nearly_every_solution_needs_only_numpy():
    coded = [s for path in SOLUTIONS for name, s in solutions(path).items() if "-answer" in name]
    assert sum(bool(SCIPY.search(source)) for source in coded) <= 6


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_each_exercise_goes_from_blank_to_correct_and_is_tried_out(chromium, site, path):
    notebook = notebooks.read(path)
    stored, right = notebooks.code_cells(notebook), solutions(path)
    with tab(chromium, site, f"exercises/solutions/{path.stem}.html") as page:
        for question in pages.questions(handouts.blank(notebook)):
            if "cell" not in question:
                continue
            answer = page.locator(f"#{question['id']}")
            assert press(answer, "Check").endswith(": not started\n")
            write(answer, right[question["id"]])
            feedback = press(answer, "Check")
            if SCIPY.search(right[question["id"]]):
                expect(answer.locator(".live-status")).to_contain_text("needs scipy")
                expect(answer.locator(".live-tick")).to_be_hidden()
                continue
            assert feedback == stored[question["check"]].outputs[0].text
            expect(answer.locator(".live-tick")).to_be_visible()
            for number in question["tries"]:
                shown = page.locator(f".tag_live-{number}")
                if "@explore" in stored[number].source:
                    expect(shown).to_contain_text("needs matplotlib")
                elif "needs scipy" not in shown.text_content():
                    printed = "".join(output.text for output in stored[number].outputs)
                    assert shown.locator(".live-output").text_content() == printed
        assert page.locator("details.solution[open]").count() == 0


def test_feedback_is_a_notebooks_and_an_error_shows_the_students_line(chromium, site, capsys):
    wrong = LEDGE.replace("safe = 10 if", "safe = 9.5 if")
    exec(wrong, names := {})
    Checker("planning").check("ledge", names["ledge"])
    with tab(chromium, site, FIRST) as page:
        answer = page.locator("#ledge-answer")
        write(answer, wrong)
        assert press(answer, "Check") == (in_a_notebook := capsys.readouterr().out)
        assert "likely slip" in in_a_notebook
        write(answer, "def ledge(steps, risk):\n    return steps / 0")
        assert "at:       return steps / 0" in press(answer, "Check")
        write(answer, "def ledge(steps, risk):\n    return (1")
        assert press(answer, "Check").startswith("Line 2:  return (1\nSyntaxError")
        # Another exercise is not held up by this one's error.
        assert press(page.locator("#softmax-answer"), "Check").endswith("not started\n")


def test_stop_ends_an_endless_loop_and_loses_nothing(chromium, site):
    endless = "while True:\n    print('<img src=x onerror=alert(1)>')"
    with tab(chromium, site, FIRST) as page:
        answer = page.locator("#softmax-answer")
        write(answer, endless)
        button(answer, "Check").click()
        expect(answer).to_contain_text("Cut short", timeout=PATIENCE)
        expect(answer.locator(".live-status")).to_have_attribute("data-seconds", re.compile(r"\d"))
        began = time.monotonic()
        button(answer, "Stop").click()
        expect(answer.locator(".live-status")).to_have_text("Stopped.")
        assert time.monotonic() - began < 1
        assert text_in(answer) == endless
        assert len(answer.locator(".live-output").text_content()) < 21_000
        assert answer.locator("img").count() == 0
        write(page.locator("#ledge-answer"), LEDGE)
        assert press(page.locator("#ledge-answer"), "Check").endswith(": correct\n")


def test_work_survives_a_reload_and_its_download_is_validated_and_graded(chromium, site, tmp_path):
    right = solutions(SOLUTIONS[0])
    with tab(chromium, site, FIRST) as page:
        for name, source in right.items():
            write(page.locator(f"#{name}"), source if "-answer" in name else "Naïve </b> thoughts")
        page.reload()
        assert text_in(page.locator("#ledge-answer")) == LEDGE
        path = download(page, tmp_path)
    notebook = notebooks.read(path)
    nbformat.validate(notebook)
    assert sum(cell.source == "Naïve </b> thoughts" for cell in notebook.cells) == 3

    def run(*words):
        done = subprocess.run([sys.executable, "-m", *words], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr

    run("pytest", "--nbval-lax", path.name)
    (tmp_path / "in" / "ada").mkdir(parents=True)
    shutil.copy(path, tmp_path / "in" / "ada")
    run("tools.grade", "01-planning", "in", "out")
    assert (tmp_path / "out" / "grades.csv").read_text().splitlines()[1] == "ada,12,12"


def test_a_released_notebook_loads_and_replaces_work_only_undoably(chromium, site, tmp_path):
    with tab(chromium, site, FIRST) as page:
        answer = page.locator("#ledge-answer")
        write(answer, "# mine")
        assert "Loaded 0 answers" in upload(page, notebooks.ROOT / "exercises/01-planning.ipynb")
        assert "on “learning”" in upload(page, RELEASED / "02-learning.ipynb")
        (tmp_path / "torn.ipynb").write_text('{"cells": [')
        assert "damaged" in upload(page, tmp_path / "torn.ipynb")
        assert text_in(answer) == "# mine"
        assert "Loaded 9 answers" in upload(page, RELEASED / "01-planning.ipynb")
        assert press(answer, "Check").endswith(": correct\n")
        button(answer, "Undo").click()
        assert text_in(answer) == "# mine"


def test_tabs_share_work_and_ticks_and_a_reset_can_be_undone(chromium, site):
    with tab(chromium, site, FIRST) as page:
        other, progress = page.context.new_page(), page.context.new_page()
        other.goto(site + FIRST)
        progress.goto(f"{site}exercises/progress.html")
        answer, tally = page.locator("#ledge-answer"), progress.locator(".live-tally").first
        expect(tally).to_contain_text("0 of")
        write(answer, LEDGE)
        write(other.locator("#softmax-answer"), "# in the other tab")
        press(answer, "Check")
        expect(tally).to_have_text(re.compile(r"^1 of \d+ correct"))
        expect(other.locator("#ledge-answer textarea")).to_have_value(LEDGE)
        expect(page.locator("#softmax-answer textarea")).to_have_value("# in the other tab")

        button(answer, "Reset").click()
        button(answer, "Reset").click()
        assert "NotImplementedError" in text_in(answer)
        page.reload()
        button(answer, "Undo").click()
        assert text_in(answer) == LEDGE
        expect(answer.locator(".live-tick")).to_be_visible()
        write(answer, LEDGE + " ")
        expect(answer.locator(".live-tick")).to_be_hidden()
        expect(tally).to_have_text(re.compile(r"^0 of \d+ correct"))

        links = progress.locator(".live-progress a").evaluate_all("all => all.map((a) => a.href)")
        for address, _, anchor in (link.partition("#") for link in links):
            html = (notebooks.BOOK / address.removeprefix(site)).read_text("utf-8")
            assert f'id="{anchor}"' in html


def test_answers_saved_in_the_first_format_still_open(chromium, site):
    stored = {
        "bounded-agents:1:answer:planning:ledge-answer": {"text": LEDGE, "correct": True},
        "bounded-agents:1:answer:planning:written-14bd219e": {
            "text": "No.",
            "undo": {"text": "Yes."},
        },
    }
    with tab(chromium, site, FIRST) as page:
        for key, record in stored.items():
            page.evaluate("(pair) => localStorage.setItem(...pair)", [key, json.dumps(record)])
        page.reload()
        assert text_in(page.locator("#ledge-answer")) == LEDGE
        expect(page.locator("#ledge-answer .live-tick")).to_be_visible()
        button(written := page.locator("#written-14bd219e"), "Undo").click()
        assert text_in(written) == "Yes."


@pytest.mark.parametrize(
    "refusal",
    [
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})",
        "Storage.prototype.setItem = () => { throw new Error('full') }",
    ],
)
def test_refused_storage_is_announced_before_any_typing(chromium, site, tmp_path, refusal):
    with chromium.new_context() as context:
        context.add_init_script(refusal)
        page = context.new_page()
        page.goto(site + FIRST)
        expect(page.get_by_role("alert")).to_contain_text("refuses to save")
        write(page.locator("#ledge-answer"), LEDGE)
        assert LEDGE in [cell.source for cell in notebooks.read(download(page, tmp_path)).cells]


def test_an_exercise_can_be_done_at_phone_size(chromium, site):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with tab(chromium, site, FIRST, **phone) as page:
        answer = page.locator("#ledge-answer")
        answer.get_by_role("textbox").tap()
        write(answer, LEDGE)
        button(answer, "Check").tap()
        finish(page)
        expect(answer.get_by_text("The ledge: correct")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_exercise_can_be_done_by_keyboard_alone(chromium, site):
    with tab(chromium, site, FIRST) as page:
        answer, keys = page.locator("#ledge-answer"), page.keyboard
        for _ in range(150):
            keys.press("Tab")
            if answer.locator(":focus").count():
                break
        expect(answer.locator(".cm-content")).to_be_focused(timeout=PATIENCE)
        keys.press("ControlOrMeta+a")
        keys.type("def ledge(n, r):\n")
        keys.type("return -10 * r + (1 - r) * (10 if n == 1 else ledge(n - 1, r) - 0.5)")
        keys.press("Tab")
        expect(button(answer, "Check")).to_be_focused()
        keys.press("Enter")
        expect(answer).to_contain_text("The ledge: correct", timeout=PATIENCE)


def test_nothing_heavy_loads_before_the_first_click(chromium, site):
    with tab(chromium, site, FIRST) as page:
        page.wait_for_timeout(2000)
        assert not [request.url for request in page.requests() if "/_live/" in request.url]
        button(answer := page.locator("#ledge-answer"), "Check").click()
        expect(answer.locator(".live-status")).to_contain_text("Loading Python")


def test_from_disk_work_is_kept_and_check_says_how_to_serve(chromium, built):
    with tab(chromium, notebooks.BOOK.as_uri() + "/", FIRST) as page:
        answer = page.locator("#ledge-answer")
        answer.get_by_role("textbox").fill(LEDGE)
        press(answer, "Check")
        expect(answer).to_contain_text("make serve")
        page.reload()
        assert text_in(answer) == LEDGE
