"""IPython in this very process, as a notebook's kernel. A Jupyter kernel would start afresh and import all again."""

import base64
import contextlib
import io
import sys
from typing import Any

import matplotlib
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class Kernel(InteractiveShell):  # type: ignore[misc]
    outputs: list[dict[str, Any]]
    """What the last cell showed, in the notebook format."""
    error: BaseException | None

    @classmethod
    def start(cls) -> Kernel:
        """The one kernel of this process."""
        matplotlib.rcParams["backend"] = "module://matplotlib_inline.backend_inline"  # for a user's own pyplot
        config = Config({"HistoryManager": {"enabled": False}})
        return cls.instance(config=config, displayhook_class=_Result, display_pub_class=_Display)

    def execute(self, source: str) -> None:
        self.outputs, self.error = [], None
        with contextlib.redirect_stdout(_Stream(self, "stdout")), contextlib.redirect_stderr(_Stream(self, "stderr")):
            result = self.run_cell(source, store_history=True)
        self.error = self.error or result.error_before_exec or result.error_in_exec

    def show(self, kind: str, data: dict[str, Any], metadata: dict[str, Any] | None) -> None:
        data = {form: base64.b64encode(own).decode() if isinstance(own, bytes) else own for form, own in data.items()}
        self.outputs.append({"output_type": kind, "data": data, "metadata": metadata or {}})

    def showtraceback(self, exc_tuple: Any = None, *_: object, **__: object) -> None:
        """This is also the only sign of a value that failed to draw itself."""
        self.error = (exc_tuple or sys.exc_info())[1]

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no window to serve."""


class _Result(DisplayHook):  # type: ignore[misc]
    def write_output_prompt(self) -> None:
        """A notebook draws its own."""

    def write_format_data(self, format_dict: dict[str, Any], md_dict: dict[str, Any] | None = None) -> None:
        self.shell.show("execute_result", format_dict, md_dict)


class _Display(DisplayPublisher):  # type: ignore[misc]
    def publish(self, data: dict[str, Any], metadata: dict[str, Any] | None = None, *_: object, **__: object) -> None:
        self.shell.show("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear()


class _Stream(io.TextIOBase):
    def __init__(self, kernel: Kernel, name: str) -> None:
        self._outputs, self._name = kernel.outputs, name

    def write(self, text: str) -> int:
        if self._outputs and self._outputs[-1].get("name") == self._name:
            self._outputs[-1]["text"] += text
        elif text:
            self._outputs.append({"output_type": "stream", "name": self._name, "text": text})
        return len(text)
