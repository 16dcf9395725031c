"""Timing each contender in a new process, so that its first call and its memory are its own."""

import multiprocessing
import re
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

Row = dict[str, Any]


def clock(job: Callable[[], Any]) -> tuple[float, Any]:
    start = perf_counter()
    result = job()
    return perf_counter() - start, result


def typical(job: Callable[[], Any], budget: float = 1.0) -> float:
    """The median of as many runs as fit in ``budget`` seconds, and of one at least."""
    times = [clock(job)[0]]
    while sum(times) < budget:
        times.append(clock(job)[0])
    return median(times)


def isolated(contender: Callable[..., Row], *arguments: Any, limit: float = 900) -> Row:
    """The contender's row and its peak memory, or a note of why there is none."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_report, args=(sender, contender, arguments))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(limit) else {"note": f"stopped after {limit:.0f} s"}
    except EOFError:
        return {"note": "failed"}
    finally:
        process.kill()
        process.join()


def _report(sender: Connection, contender: Callable[..., Row], arguments: tuple) -> None:
    warnings.simplefilter("ignore")
    row = contender(*arguments)
    # Unlike getrusage, this does not start from the parent's peak.
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    sender.send(row | {"peak_megabytes": int(peak) / 1024})
