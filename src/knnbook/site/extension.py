"""The Sphinx extension that makes ``jupyter-book build .`` do the whole job."""

import atexit
import hashlib
import json
import shutil
from pathlib import Path

from filelock import FileLock
from sphinx.application import Sphinx
from sphinx.config import Config

from knnbook.cache import write_whole
from knnbook.fingerprint import digest
from knnbook.runner import batch
from knnbook.runner.errors import BuildError
from knnbook.runner.notebooks import read
from knnbook.runner.runs import book_runs
from knnbook.site import pages, scoreboard


def setup(app: Sphinx) -> dict[str, bool]:
    # Before the table of contents is read, which needs the pages to exist.
    app.connect("config-inited", _prepare, priority=400)
    return {"parallel_read_safe": True}


def _prepare(app: Sphinx, config: Config) -> None:
    """Run the stale notebooks, gather all pages in one folder, and point Sphinx at it."""
    root = Path(app.confdir)
    try:
        lock = FileLock(root / "book" / "runs" / ".lock")
        lock.acquire()  # a second build waits for this one
        atexit.register(lock.release)
        runs = book_runs(root)
        batch.raise_for(batch.run_all(runs))
        executed = {run.name: read(run.output) for run in runs}
        results = scoreboard.collect(root, executed)
        sources = pages.gather(root, executed, results)
        _clear_leftovers(app, sources)
        source = Path(app.doctreedir).parent / "source"
        pages.write(sources, source)
        claims = json.dumps(scoreboard.public(results), indent=1, ensure_ascii=False)
        write_whole(Path(app.outdir) / "claims.json", claims.encode())
        write_whole(Path(app.outdir) / "readings.csv", scoreboard.readings(executed).encode())
    except (BuildError, OSError) as error:
        raise SystemExit(f"knnbook: {error}") from error  # Sphinx would bury it in a traceback
    app.srcdir = type(app.srcdir)(source)
    if notice := batch.recorded_notice(runs):
        atexit.register(print, f"knnbook: {notice}")  # after jupyter-book's own closing lines


def _clear_leftovers(app: Sphinx, sources: dict[str, bytes]) -> None:
    """Empty the site unless a finished build made it from these very sources.

    Sphinx only adds to its output. It would keep a deleted page, an edited page's old images and
    source, and the half-written files of an interrupted build.
    """
    static = sorted(map(str, Path(app.confdir).glob("book/static/**/*")))
    hashes = {name: hashlib.sha256(text).hexdigest() for name, text in sources.items()}
    state = digest([static, hashes])
    stamp = Path(app.outdir) / ".sources"
    finished = stamp.read_text() if stamp.exists() else None
    stamp.unlink(missing_ok=True)
    if finished is None:
        shutil.rmtree(app.doctreedir, ignore_errors=True)
        Path(app.doctreedir).mkdir(parents=True)
    if finished != state:
        for path in Path(app.outdir).glob("[!.]*"):  # a .git of the reader's may be here
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    def finish(_: Sphinx, error: Exception | None) -> None:
        if error is None:
            write_whole(stamp, state.encode())

    app.connect("build-finished", finish, priority=900)  # after the other extensions' last files
