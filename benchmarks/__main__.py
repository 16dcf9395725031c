"""Run the benchmarks, and save their rows for the book's speed page."""

from datetime import date

import click
import pandas as pd

from benchmarks import build, classify, cluster, simplex, text
from knnbook.keys import versions
from knnbook.paths import root
from knnbook.report.machine import describe

JOBS = {
    "classify": classify.run,
    "simplex": simplex.run,
    "cluster": cluster.run,
    "text": text.run,
    "svm": text.over_svm,
    "waits": build.waits,
    "imports": build.imports,
    "study": build.study,
    "rebuild": build.rebuild,
}


def machine() -> str:
    libraries = ", ".join(
        f"{n} {versions()[n]}" for n in ("python", "numpy", "numba", "scikit-learn")
    )
    return f"{describe()}; {libraries}"


@click.command()
@click.argument("jobs", nargs=-1, type=click.Choice(list(JOBS)))
def main(jobs: tuple[str, ...]) -> None:
    """Measure JOBS (by default all) on an idle Linux machine. Other jobs' rows are kept."""
    path = root() / "data" / "beyond" / "speed.csv"
    path.parent.mkdir(exist_ok=True)
    for job in jobs or JOBS:
        rows = []
        for row in JOBS[job]():
            click.echo(
                " ".join(
                    [
                        job,
                        *(
                            f"{k}={v:.3g}" if isinstance(v, float) else str(v)
                            for k, v in row.items()
                        ),
                    ]
                )
            )
            rows.append({"job": job} | row | {"date": date.today(), "machine": machine()})
        others = [pd.read_csv(path).query("job != @job")] if path.exists() else []
        pd.concat([*others, pd.DataFrame(rows)]).to_csv(path, index=False, float_format="%.7g")


if __name__ == "__main__":
    main()
