"""The Sphinx extension that makes ``jupyter-book build .`` do the whole job."""

import atexit
import json
import shutil
from pathlib import Path

from filelock import FileLock
from sphinx.application import Sphinx
from sphinx.config import Config

from knnbook.build import batch, scoreboard, site
from knnbook.build.notebooks import BuildError, book_runs, read
from knnbook.cache import write_whole
from knnbook.paths import switch


def setup(app: Sphinx) -> dict[str, bool]:
    # Before the table of contents is read, which needs the pages to exist.
    app.connect("config-inited", _prepare, priority=400)
    return {"parallel_read_safe": True}


def _prepare(app: Sphinx, config: Config) -> None:
    """Run the stale notebooks, gather all pages in one folder, and point Sphinx at it."""
    root = Path(app.confdir)
    lock = FileLock(root / "book" / "runs" / ".lock")
    lock.acquire()  # a second build waits for this one
    atexit.register(lock.release)
    try:
        runs = book_runs(root)
        batch.raise_for(batch.run_all(runs))
        executed = {run.name: read(run.output) for run in runs}
        results = scoreboard.collect(root, executed)
        pages = site.pages(root, executed, results)
    except (BuildError, PermissionError) as error:
        raise SystemExit(f"knnbook: {error}") from error  # Sphinx would bury it in a traceback
    # Sphinx trusts whatever it finds: half a site after an interruption, or a local build's faces.
    unfinished = Path(app.doctreedir).parent / ".unfinished"
    if unfinished.exists() or switch("PUBLISH"):
        for folder in (Path(app.outdir), Path(app.doctreedir)):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
    write_whole(unfinished, b"")
    app.connect("build-finished", lambda _, error: None if error else unfinished.unlink(), 900)
    source = Path(app.doctreedir).parent / "source"
    site.write(pages, source)
    app.srcdir = type(app.srcdir)(source)
    claims = json.dumps(scoreboard.public(results), indent=1, ensure_ascii=False)
    write_whole(Path(app.outdir) / "claims.json", claims.encode())
    if notice := batch.recorded_notice(runs):
        atexit.register(print, f"knnbook: {notice}")  # after jupyter-book's own closing lines
