"""The PDF. Those marked ``site`` read the one that ``make pdf`` wrote (make check-pdf)."""

import json
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from pypdf import PdfReader

from knnbook.site import volume

BUILD = Path(__file__).parents[1] / "_build"


def squeezed(text):
    """Line breaks and ligatures are the printer's choice."""
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))


@pytest.fixture(scope="module")
def pdf():
    return PdfReader(BUILD / "knnbook.pdf")


@pytest.fixture(scope="module")
def pages(pdf):
    return [squeezed(page.extract_text()) for page in pdf.pages]


@pytest.mark.site
def test_it_has_the_scoreboard_the_reports_the_tables_and_chinese(pages):
    text = "".join(pages)
    claims = json.loads((BUILD / "html/claims.json").read_text(encoding="utf-8"))
    assert [claim["id"] for claim in claims if squeezed(claim["claim"]) not in text] == []
    assert "Howtocite" in pages[0] and text.count("Whatwewouldasktheauthors") == 3
    assert re.search(r"Haberman(\d+\.\d){4}", text)  # a row of a table
    assert "使用环形过滤器的K值自适应KNN算法" in text
    assert not re.search(r"Showcode|Data\(CSV\)|Runityourself|\\\(|/(home|root|tmp|Users)/", text)


@pytest.mark.site
def test_the_contents_and_bookmarks_lead_to_their_pages(pdf, pages):
    entries = re.findall(r"^(.+?) ?(\d+)$", pdf.pages[1].extract_text(), re.MULTILINE)
    figures = [(title, int(page)) for title, page in entries if "Figure" in title]
    assert len(figures) > 30 and all(squeezed(title) in pages[n - 1] for title, n in figures)
    assert "References" in [mark.title for mark in pdf.outline if not isinstance(mark, list)]
    links = [note.get_object() for page in pdf.pages for note in page.get("/Annots", [])]
    addresses = [link["/A"]["/URI"] for link in links if "/A" in link]
    assert addresses and all(address.startswith(("https://", "http://")) for address in addresses)


def test_links_stay_only_where_their_targets_are_printed(book):
    articles = dict.fromkeys(["verdicts", "references", "built_from"], "<h1>A</h1><p>B</p>") | {
        "index": '<h1>Home</h1><p><a href="aaknn/fig01.html#why">in</a><a href="api.html">out</a>',
        "aaknn/fig01": '<h1>One</h1><p id="why"><a href="../index.html">up</a><a download>CSV</a>',
    }
    for name, html in articles.items():
        book.write(
            f"site/{name}.html", f'<nav>Menu</nav><article class="bd-article">{html}</article>'
        )
    bound = volume.bind(book.root, book.root / "site")
    links = {link.text: link["href"] for link in bound.select("article a")}
    assert links == {"in": "#aaknn.fig01.why", "up": "#index"}
    assert "out" in bound.text and "Menu" not in bound.text and bound.find("h2").text == "One"


def test_without_a_site_it_says_to_build_one(book):
    result = book.knnbook("pdf")
    assert result.exit_code == 1 and "make book" in result.output


def test_the_latex_builder_points_to_make_pdf(tmp_path):
    (tmp_path / "conf.py").write_text("extensions = ['knnbook.site.no_latex']")
    (tmp_path / "index.rst").write_text("Text")
    command = [sys.executable, "-m", "sphinx", "-b", "latex", tmp_path, tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode and "make pdf" in result.stderr


def test_without_a_browser_it_says_how_to_get_one(book, monkeypatch, tmp_path):
    for name in ("index", "verdicts", "references", "built_from"):
        book.write(f"_build/html/{name}.html", '<article class="bd-article"><h1>A</h1><p>B</p>')
    monkeypatch.setattr("knnbook.site.pdf.BROWSERS", [])
    monkeypatch.setattr("knnbook.site.pdf.CHANNELS", [])
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    result = book.knnbook("pdf")
    assert result.exit_code == 1 and "playwright install chromium" in result.output
