"""The built site, in a real browser."""

import functools
import http.server
import json
import re
import shutil
import threading
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest

from knnbook.runner.contents import select

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
PAGES = sorted(
    name
    for path in SITE.glob("**/*.html")
    if not (name := path.relative_to(SITE).as_posix()).startswith("_")
)
NOISE = re.compile(r"Warning:|Traceback|it/s\]|\d+%\||/(?:home|root|tmp|Users)/|site-packages")


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *args):
        """Requests are not worth printing."""


@pytest.fixture(scope="module")
def address():
    server = http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Quiet, directory=SITE)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()


@pytest.fixture(scope="module")
def phone():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "These checks need chromium or google-chrome on the PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser.new_context(viewport={"width": 390, "height": 800})
        browser.close()


@pytest.fixture
def tab(phone, address):
    """A tab that fails its test on a console error, a failed request or another host."""
    tab, problems = phone.new_page(), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda m: m.type in ("error", "warning") and problems.append(m.text))
    tab.route(
        lambda url: not url.startswith(address),
        lambda route: (problems.append(route.request.url), route.abort()),
    )
    yield tab
    tab.close()
    assert problems == []


def test_every_notebook_is_a_page_and_every_item_is_judged():
    assert {f"{path.parent.name}/{path.stem}.html" for path in select(ROOT)} <= set(PAGES)
    claims = json.loads((SITE / "claims.json").read_text(encoding="utf-8"))
    assert len({(c["paper"], c["item"]) for c in claims if re.match("fig|table", c["item"])}) >= 39


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_clean(name, tab, address):
    tab.goto(address + name)
    if tab.locator(".math").count():
        tab.wait_for_function(
            "[...document.querySelectorAll('.math')].every(m => m.querySelector('mjx-container'))"
        )
        assert tab.locator("mjx-merror").count() == 0
    images = tab.evaluate("[...document.images].map(image => [image.naturalWidth, image.alt])")
    assert all(width and len(alt) > 20 and "_images" not in alt for width, alt in images)
    assert tab.locator(".knn-caption").count() >= len(images)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    text = "\n".join(tab.locator(".cell_output").all_inner_texts())
    assert not NOISE.search(text) and tab.locator(".stderr").count() == 0
    assert str(ROOT) not in tab.content()
    for link in set(tab.evaluate("[...document.links].map(link => link.href)")):
        if link.startswith(address):
            file, anchor = map(unquote, urldefrag(link.removeprefix(address)))
            assert (SITE / file).is_file(), link
            assert not anchor or f'id="{anchor}"' in (SITE / file).read_text(encoding="utf-8"), link


@pytest.mark.parametrize(
    ("words", "page"),
    [("annular filter", "aaknn/method"), ("三支决策", "mdp3wd/method"), ("聚类", "kls3c/method")],
)
def test_search(words, page, tab, address):
    tab.goto(f"{address}search.html?q={words}")
    tab.wait_for_function("/Search finished|did not match/.test(document.body.innerText)")
    assert tab.locator(f"#search-results a[href*='{page}']").count()


@pytest.mark.parametrize("name", [page for page in PAGES if page.endswith("open_points.html")])
def test_picking_a_reading_narrows_the_runs_and_gives_its_command(name, tab, address):
    tab.goto(address + name)
    picker = tab.locator(".knn-picker")
    before = picker.locator("section").inner_text()
    menu = picker.locator("select").first
    menu.select_option(index=2)
    after = picker.locator("section").inner_text()
    assert after != before and f"-p {menu.get_attribute('name')} {menu.input_value()}" in after
    for preset in ("Our defaults", "Most claims together"):
        picker.get_by_text(preset).click()
        assert ": 0 matching" not in picker.inner_text() and picker.locator(".knn-badge").count()
