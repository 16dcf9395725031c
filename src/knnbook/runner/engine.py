"""A papermill engine that runs cells in the calling process, which saves starting a kernel.

Each notebook gets a process of its own (see ``process``), so no state passes between them.
The speed page times it against the stock ``papermill`` command with two jobs.
"""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import papermill
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from nbformat import NotebookNode
from nbformat.v4 import new_output
from papermill.engines import Engine, papermill_engines
from traitlets.config import Config

from knnbook.runner.errors import BuildError


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        _Shell.instance().outputs.append(new_output("display_data", data, metadata=metadata or {}))


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        """A page has no prompts."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        _Shell.instance().display_pub.publish(format_dict, md_dict)


class _Shell(InteractiveShell):
    outputs: list[NotebookNode]

    def enable_gui(self, gui: Any = None) -> None:
        """Inline figures need no event loop."""

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """The engine reports errors."""


class _Stream(io.TextIOBase):
    """Keeps printed text in the cell. Progress bars go to the terminal instead."""

    def __init__(self, name: str) -> None:
        self.stream, self.in_bar = name, False

    def write(self, text: str) -> int:
        self.in_bar = text.startswith(("\r", "\x1b")) or (self.in_bar and not text.strip())
        outputs = _Shell.instance().outputs
        if self.in_bar and sys.__stderr__:
            print(text, end="", file=sys.__stderr__, flush=True)
        elif outputs and outputs[-1].get("name") == self.stream:
            outputs[-1].text += text
        elif text:
            outputs.append(new_output("stream", name=self.stream, text=text))
        return len(text)


class InProcess(Engine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **kwargs: Any) -> None:
        shell = _Shell.instance(
            config=Config(HistoryManager={"enabled": False}),
            display_pub_class=_Publisher,
            displayhook_class=_LastValue,
        )
        shell.enable_matplotlib("inline")
        cells = [(i, cell) for i, cell in enumerate(nb_man.nb.cells) if cell.cell_type == "code"]
        for count, (index, cell) in enumerate(cells, 1):
            nb_man.cell_start(cell, index)
            shell.outputs = []
            with redirect_stdout(_Stream("stdout")), redirect_stderr(_Stream("stderr")):
                result = shell.run_cell(cell.source, store_history=True)
            cell.outputs, cell.execution_count = shell.outputs, count
            nb_man.cell_complete(cell, index)
            if error := result.error_before_exec or result.error_in_exec:
                cause = "\n".join([str(error), *getattr(error, "__notes__", [])])
                raise BuildError(f"{type(error).__name__} in code cell {count}: {cause}")


papermill_engines.register("knnbook", InProcess)


def execute(notebook: NotebookNode, parameters: dict[str, Any]) -> NotebookNode:
    return papermill.execute_notebook(
        notebook, None, parameters, engine_name="knnbook", progress_bar=False
    )
