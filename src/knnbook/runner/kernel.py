"""Running one notebook with papermill, in a Jupyter kernel of its own."""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
import papermill
from jupyter_client import AsyncKernelClient, AsyncKernelManager
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from nbformat import NotebookNode

COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")  # and the other codes for a terminal
# IPython would import from whichever environment is active. The other marks a live notebook.
NOT_PASSED_ON = ("VIRTUAL_ENV", "JPY_SESSION_NAME")
LONGEST_SOCKET_FOLDER = 95  # bytes: the whole path of a socket may have about 100
LAST_WORDS = 2000  # bytes of what a kernel printed before it died


class Job(NamedTuple):
    notebook: NotebookNode
    parameters: dict[str, Any]
    variables: dict[str, str]  # added to the kernel's environment
    watched: bool  # whether its progress bars and warnings reach the terminal


class Execution(NamedTuple):
    executed: NotebookNode | None  # as far as it ran
    error: str = ""


def execute(job: Job, is_cancelled: Callable[[], bool]) -> Execution:
    """The kernel ends with the notebook, with this process, or once the job ``is_cancelled``."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        launch = {"env": _environment(job), "stdout": log, "stderr": log}
        output, error = Path(folder, "output.ipynb"), ""
        try:
            papermill.execute_notebook(
                job.notebook,
                output,
                job.parameters,
                kernel_name=NATIVE_KERNEL_NAME,
                kernel_manager_class=_manager(folder, launch, is_cancelled),
                coalesce_streams=True,
                progress_bar=False,
                request_save_on_cell_execute=False,
                stderr_file=sys.stderr if job.watched else None,
            )
        except papermill.PapermillExecutionError as failure:
            error = _account(failure)
        except RuntimeError as death:  # at its start, or later
            log.seek(0)
            last_words = log.read()[-LAST_WORDS:].decode(errors="replace")
            return Execution(None, f"{last_words}{death}, as it may when memory runs out.")
        return Execution(nbformat.read(output, as_version=4), error)


def _environment(job: Job) -> dict[str, str]:
    return {n: v for n, v in os.environ.items() if n not in NOT_PASSED_ON} | job.variables


def _manager(folder: str, launch: dict[str, Any], is_cancelled: Callable[[], bool]) -> type:
    class Client(AsyncKernelClient):
        async def is_alive(self) -> bool:
            """papermill asks this every second."""
            if is_cancelled():
                await self.parent.provisioner.kill()  # type: ignore[union-attr]
            return await super().is_alive()

    class Manager(AsyncKernelManager):
        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            # With no folders to search, the kernel is this Python, and not one of the same name.
            self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
            self.client_factory = Client
            # Other users must not listen in. Files are best, as kernels may race for a port.
            if os.name == "posix" and len(os.fsencode(folder)) <= LONGEST_SOCKET_FOLDER:
                self.transport, self.ip = "ipc", f"{folder}/k"
            else:
                self.transport_encryption = "auto"
            await super().start_kernel(**options | launch)

    return Manager


def _account(failure: papermill.PapermillExecutionError) -> str:
    """The traceback, which ends in the cause."""
    return COLOURS.sub("", "\n".join(failure.traceback)) or f"{failure.ename}: {failure.evalue}"
