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
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")  # and the other codes for a terminal
# IPython would import from whichever environment is active. The other marks a live notebook.
NOT_PASSED_ON = ("VIRTUAL_ENV", "JPY_SESSION_NAME")


class Job(NamedTuple):
    notebook: NotebookNode
    parameters: dict[str, Any]
    variables: dict[str, str]  # added to the kernel's environment
    watched: bool  # whether its progress bars and warnings reach the terminal


class Result(NamedTuple):
    executed: NotebookNode | None  # as far as it ran
    error: str = ""


def execute(job: Job, is_cancelled: Callable[[], bool]) -> Result:
    """The kernel ends with the notebook, with this process, or once the job ``is_cancelled``."""
    with tempfile.TemporaryDirectory() as folder:
        output, error = Path(folder, "output.ipynb"), ""
        try:
            papermill.execute_notebook(
                job.notebook,
                output,
                job.parameters,
                kernel_name=NATIVE_KERNEL_NAME,
                kernel_manager_class=_manager(job.variables, is_cancelled),
                coalesce_streams=True,
                progress_bar=False,
                request_save_on_cell_execute=False,
                stderr_file=sys.stderr if job.watched else None,
            )
        except papermill.PapermillExecutionError as failure:
            error = _account(failure)
        except DeadKernelError:
            return Result(None, "Its kernel died, as it may when memory runs out.")
        return Result(nbformat.read(output, as_version=4), error)


def _manager(variables: dict[str, str], is_cancelled: Callable[[], bool]) -> type:
    class Manager(AsyncKernelManager):
        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            # With no folders to search, the kernel is this Python, and not one of the same name.
            self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
            inherited = {n: v for n, v in os.environ.items() if n not in NOT_PASSED_ON}
            await super().start_kernel(**options, env=inherited | variables)

        async def is_alive(self) -> bool:  # type: ignore[override]
            """papermill asks this every second."""
            if self.provisioner and is_cancelled():
                await self.provisioner.kill()
            return await super().is_alive()

    return Manager


def _account(failure: papermill.PapermillExecutionError) -> str:
    """The traceback, which ends in the cause."""
    return COLOURS.sub("", "\n".join(failure.traceback)) or f"{failure.ename}: {failure.evalue}"
