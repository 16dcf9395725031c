"""What a build was made from."""

import json
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

from knnbook.datasets.registry import SOURCES
from knnbook.keys import versions
from knnbook.runner.contents import select
from knnbook.runner.notebooks import defaults


def describe(root: Path) -> str:
    """Markdown: the commit, the seeds, the versions and the checksums."""
    seeds: dict[object, list[str]] = {}
    for path in select(root):
        if (seed := defaults(path).get("seed")) is not None:
            seeds.setdefault(seed, []).append(f"{path.parent.name}/{path.stem}")
    used = [
        f"- `seed = {seed}`: {', '.join(pages) if len(pages) < 6 else f'{len(pages)} notebooks'}"
        for seed, pages in seeds.items()
    ]
    libraries = ", ".join(f"{name} {version}" for name, version in versions().items())
    checksums = [f"| {name} | `{source.checksum}` |" for name, source in SOURCES.items()]
    return "\n\n".join(
        [
            f"knnbook {metadata.version('knnbook')}, {_commit(root)}.",
            *("## Seeds", "\n".join(used)),
            *("## Versions", f"{libraries}."),
            *("## Data checksums", "\n".join(["| Data set | SHA-256 |", "|---|---|", *checksums])),
        ]
    )


def _commit(root: Path) -> str:
    if (root / ".git").exists() and shutil.which("git"):
        command = ["git", "describe", "--always", "--abbrev=40", "--dirty= with local changes"]
        commit = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip()
    else:
        origin = json.loads(metadata.distribution("knnbook").read_text("direct_url.json") or "{}")
        commit = origin.get("vcs_info", {}).get("commit_id")
    return f"commit {commit}" if commit else "installed from a package that names no commit"
