"""The built book, opened from disk with the network cut off."""

import json
import re
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from tools import browser, handouts, notebooks

pytestmark = pytest.mark.usefixtures("built")
PAGES = browser.pages()
LANDING = PAGES[0]
CUT_OFF = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
SLIDER_TO_SENTENCE = """all => all.filter(e => e.querySelector('[data-stops]')).map(e =>
    e.querySelector('.explorer-readout').getBoundingClientRect().bottom
    - e.getBoundingClientRect().top)"""


@contextmanager
def reading(chromium, path, **options):
    """Open a page, and fail if it reaches outside, misses a file or throws an error."""
    with chromium.new_context(**options) as context:
        page, faults = context.new_page(), []
        context.route(re.compile("^(?!file:|blob:)"), lambda route: route.abort())
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.goto(path.as_uri())
        yield page
        assert [f for f in faults if not (f.startswith("file:") and local(f).exists())] == []


def local(url):
    return Path(url2pathname(urlparse(url).path))


def test_every_notebook_is_a_page():
    sources = [*notebooks.CHAPTERS.glob("*.ipynb"), *notebooks.SOLUTIONS.glob("*.ipynb")]
    built = {
        notebooks.BOOK / path.relative_to(notebooks.ROOT).with_suffix(".html") for path in sources
    }
    assert built <= set(PAGES)


@pytest.mark.parametrize("path", PAGES, ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_a_page_works_offline(chromium, path):
    with reading(chromium, path) as page:
        expect(page.locator(".math:not(:has(mjx-container))")).to_have_count(0, timeout=30_000)
        assert page.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
        assert page.locator("article img:not([alt])").count() == 0
        for url in page.locator("article a[href]").evaluate_all("links => links.map(a => a.href)"):
            assert not url.startswith("file:") or local(url).exists(), url

        sliders = page.locator("figure.explorer [data-stops]").all()
        assert sliders or path.parent.name != "chapters"
        for slider in sliders:
            figure = slider.locator("xpath=ancestor::figure")
            picture, start = figure.locator("img").first, slider.input_value()
            first = picture.evaluate("img => img.src")
            for end in {"0", str(browser.stops(slider) - 1)} - {start}:
                slider.evaluate(browser.MOVE, end)
                # A frame is named for its pixels, so another name is another picture.
                assert picture.evaluate("img => img.src") != first, figure.inner_text()
                assert "refused" not in figure.get_attribute("class"), figure.inner_text()
            slider.evaluate(browser.MOVE, start)
            assert picture.evaluate("img => img.src") == first

        page.set_viewport_size({"width": 360, "height": 740})
        page.wait_for_function("document.documentElement.scrollWidth <= 360", timeout=5000)
        assert page.locator(".cell_output pre:visible").evaluate_all(CUT_OFF) == []
        # From the first slider to the sentence must fit on the screen, under the page's header.
        assert max(page.locator(".explorer").evaluate_all(SLIDER_TO_SENTENCE), default=0) < 560
        assert page.locator("article section > :is(h2, h3):only-child").count() == 0
        assert page.locator("article :is(h2, h3) + .live-notebook").count() == 0
        assert page.locator("article a[href$='bibliography.html']").count() == 0

        if (notebooks.ROOT / path.relative_to(notebooks.BOOK)).with_suffix(".ipynb").exists():
            offered = notebooks.read(local(page.locator("a.download").evaluate("a => a.href")))
            assert notebooks.code_cells(offered)
            assert not any(map(handouts.is_answer, offered.cells))
        assert page.get_by_text("Notice.", exact=True).filter(visible=True).count() == 0
        if path.parent.name == "solutions":
            assert page.locator("details.solution:not([open]) .cell_input").count() >= 6
            assert page.locator("details.solution:not([open]) .cell_output").count() >= 3
            assert page.locator(".cell_output:visible", has_text=": correct").count() == 0


def test_the_keyboard_moves_a_slider_and_the_readout_is_the_alt_text(chromium):
    with reading(chromium, LANDING) as page:
        page.get_by_role("slider").press("ArrowRight")
        expect(page.locator(".explorer-readout")).to_have_text("It ends at C and earns 3.96.")
        expect(page.locator(".explorer output")).to_have_text("2")
        expect(page.get_by_alt_text("It ends at C and earns 3.96.")).to_be_visible()


def test_a_quick_drag_ends_on_its_last_position(chromium):
    with reading(chromium, LANDING) as page:
        page.get_by_role("slider").evaluate(
            "s => [4, 2, 3, 0].forEach(n => { s.value = n; s.dispatchEvent(new Event('input')) })"
        )
        page.wait_for_load_state("networkidle")
        expect(page.locator(".explorer-readout")).to_contain_text("ends at A")


def test_the_first_frame_shows_without_javascript(chromium):
    with reading(chromium, LANDING, java_script_enabled=False) as page:
        picture = page.get_by_alt_text("It ends at B and earns 2.98.")
        expect(picture).to_be_visible()
        assert picture.evaluate("img => img.naturalWidth") > 0


def test_the_sidebar_opens_on_a_phone(chromium):
    with reading(chromium, LANDING, viewport={"width": 360, "height": 740}) as page:
        link = page.locator("nav.bd-links").get_by_role("link", name="Playground")
        expect(link).not_to_be_in_viewport()
        page.locator("button.primary-toggle:visible").click()
        link.click()
        expect(page.locator("article h1")).to_contain_text("Playground")


def test_no_line_starts_with_the_stop_after_a_formula(chromium):
    stranded = """all => all.filter(math => {
        const stop = new Range();
        if (!/^[.,?]/.test(math.nextSibling?.data)) return false;
        stop.setStart(math.nextSibling, 0), stop.setEnd(math.nextSibling, 1);
        return stop.getBoundingClientRect().left < math.getBoundingClientRect().left;
    }).map(math => math.textContent)"""
    with reading(chromium, notebooks.BOOK / "chapters/05-update-myopia.html") as page:
        page.evaluate("MathJax.startup.promise")
        for width in 340, 375, 410:
            page.set_viewport_size({"width": width, "height": 740})
            assert page.locator("span.math").evaluate_all(stranded) == []


def test_the_contents_close_after_a_tap_on_a_phone(chromium):
    chapter = notebooks.BOOK / "chapters/01-planning.html"
    with reading(chromium, chapter, viewport={"width": 360, "height": 740}) as page:
        page.locator("button.secondary-toggle:visible").click()
        page.locator("dialog").get_by_role("link", name="Choosing with noise").click()
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.get_by_role("heading", name="Choosing with noise")).to_be_in_viewport()


def test_a_dark_page_is_printed_light_with_whole_figures(chromium):
    with reading(chromium, LANDING, color_scheme="dark") as page:
        note = "printed = document.documentElement.dataset.theme"
        page.evaluate(f"addEventListener('beforeprint', () => {note})")
        page.pdf()
        assert page.evaluate("printed") == "light"
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        page.emulate_media(media="print")
        expect(page.locator(".explorer")).to_have_css("break-inside", "avoid")


def test_names_are_chosen_from_a_menu(chromium):
    with reading(chromium, notebooks.BOOK / "chapters/09-price-of-myopia.html") as page:
        page.get_by_role("combobox", name="event").first.select_option(label="marathon")
        expect(page.locator(".explorer-readout", has_text="In the marathon").first).to_be_visible()


def search_for(page, words):
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill(words)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("#search-results [role=status]")).to_be_visible()
    return page.locator("ul.search li")


def test_search_lands_on_the_section(chromium):
    with reading(chromium, LANDING) as page:
        first = search_for(page, "reward shaping").first
        expect(first.locator("p")).to_contain_text("reward shaping")
        expect(first.locator("p")).not_to_contain_text("\\(")
        first.get_by_role("link").click()
        expect(page.get_by_role("heading", name="A patch: reward shaping")).to_be_in_viewport()
        assert search_for(page, "bayesian optimization").count() > 1
        assert search_for(page, "<b>zzzz (").count() == 0


def test_search_holds_no_solution_or_notice():
    index = (notebooks.BOOK / "_static/sections.js").read_text("utf-8")
    exercises = index[index.index("exercises/solutions/") : index.index("docs/notation")]
    for path in notebooks.SOLUTIONS.glob("*.ipynb"):
        solved = notebooks.read(path)
        secrets = [cell.source for cell in solved.cells if handouts.is_answer(cell)]
        for secret in secrets:
            hidden = "".join(re.findall("(?s)BEGIN SOLUTION(.*?)END SOLUTION", secret))
            longest = max(map(str.strip, hidden.splitlines()), key=len)
            assert json.dumps(longest, ensure_ascii=False)[1:-1] not in exercises
    assert "News of the hut spreads backwards" not in index


def test_a_notebook_is_saved_from_disk_under_a_name_of_its_own(chromium, tmp_path):
    with reading(chromium, LANDING) as page:
        with page.expect_download() as arriving:
            page.locator("a.download").click()
        arriving.value.save_as(path := tmp_path / arriving.value.suggested_filename)
    assert path.name == "bounded-agents-index.ipynb"
    assert "needs the `bounded_agents` library" in notebooks.read(path).cells[0].source
