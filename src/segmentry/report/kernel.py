"""A Jupyter kernel that can start ahead of its notebook, and serve one notebook after another."""

import atexit
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty
from threading import Lock
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from segmentry.common.errors import INTERRUPTED, SegmentryError

_WARM_UP = (
    "from segmentry.common.start_up import collect_seldom; collect_seldom(); "
    "import segmentry.report; segmentry.report.warm_up()"
)
# The folder first, since the reset fails in one that is gone, as the last notebook's may be.
_AFRESH = "__import__('os').chdir({folder!r})\n%reset -f"
_OUR_TAG = "afresh"


class _Client(AsyncKernelClient):
    async def wait_for_ready(self, timeout: float | None = None) -> None:
        """Until both channels answer.

        The library's own then idles for a fifth of a second, for every notebook.
        """
        while await self.is_alive():
            self.kernel_info()
            with suppress(Empty):
                await self.get_shell_msg(timeout=1)
                await self.get_iopub_msg(timeout=0.2)
                return
        raise RuntimeError("The kernel died as it started.")


class _Manager(KernelManager):
    """This interpreter, whatever kernels the user has installed, with no network port."""

    def __init__(self) -> None:
        # A socket's path has at most 107 characters, which a user's own temporary folder may exceed.
        self.scratch = tempfile.mkdtemp(dir="/tmp")
        self.clients: list[Any] = []
        super().__init__(
            transport="ipc",
            ip=f"{self.scratch}/kernel",
            connection_file=f"{self.scratch}/kernel.json",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            client_factory=_Client,
        )
        self.start_kernel(
            extra_arguments=[f"--IPKernelApp.code_to_run={_WARM_UP}", "--HistoryManager.enabled=False"],
            cwd=self.scratch,
            env={
                **os.environ,
                "IPYTHONDIR": self.scratch,
                "MPLBACKEND": "inline",  # an inherited one would drop the figures
                "OPENBLAS_NUM_THREADS": "1",
            },
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.group: int = self.provisioner.pid  # type: ignore[union-attr]

    def client(self, **settings: Any) -> Any:
        self.clients.append(super().client(**settings))
        return self.clients[-1]

    def close_clients(self) -> None:
        while self.clients:
            self.clients.pop().stop_channels()


class Kernel:
    def __init__(self) -> None:
        self._manager: _Manager | None = None
        self._turn, self._starting = Lock(), Lock()
        self._interrupted = False
        atexit.register(self.stop)

    def start(self) -> None:
        """Returns at once, while the kernel imports the report's libraries."""
        with self._starting:
            self._manager = self._manager or _Manager()

    def stop(self) -> None:
        manager, self._manager = self._manager, None
        if manager:
            with suppress(ProcessLookupError):  # the whole group, since a cell may start processes
                os.killpg(manager.group, signal.SIGKILL)
            shutil.rmtree(manager.scratch, ignore_errors=True)

    def interrupt(self) -> None:
        """Fails the notebook that is running, and those that wait for their turn."""
        self._interrupted = True
        self.stop()

    def execute(self, source: Path, parameters: Mapping[str, Any], cwd: Path, trusted: bool = False) -> Any:
        """The executed notebook.

        Only after a `trusted` one, which leaves no state behind, is the kernel kept.
        """
        import papermill

        notebook = _starting_afresh(source, cwd)
        with self._turn:
            if self._interrupted:
                raise SegmentryError(INTERRUPTED)
            self.start()
            manager, keep = self._manager, False
            assert manager
            try:
                notebook = papermill.execute_notebook(
                    notebook,
                    None,
                    dict(parameters),
                    kernel_name="python3",
                    language="python",
                    progress_bar=False,
                    km=manager,
                )
                keep = trusted
            except papermill.PapermillExecutionError as error:
                line = error.source.strip().splitlines()[0][:60]
                cause = re.sub(r"\s+", " ", f"{error.ename}: {error.evalue}")[:200]
                raise SegmentryError(
                    f"{source.name} failed in the cell that starts `{line}`. {cause}"
                ) from None
            except RuntimeError:  # as a dead kernel is reported
                died = f"The kernel died while it ran {source.name}, perhaps for want of memory."
                raise SegmentryError(INTERRUPTED if self._interrupted else died) from None
            finally:
                manager.close_clients()
                if not keep:
                    self.stop()
        return _repeatable(notebook)


def _starting_afresh(source: Path, cwd: Path) -> Any:
    """The notebook, after a cell of ours that forgets the last one's variables."""
    import nbformat

    try:
        notebook = nbformat.read(source, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise SegmentryError(f"{source.name} is not a Jupyter notebook.") from None
    # papermill sets the parameters after the cell with that tag. With none it sets them before the reset.
    has_parameters = any("parameters" in cell.metadata.get("tags", ()) for cell in notebook.cells)
    tags = [_OUR_TAG] if has_parameters else [_OUR_TAG, "parameters"]
    first = nbformat.v4.new_code_cell(_AFRESH.format(folder=str(cwd.absolute())), metadata={"tags": tags})
    notebook.cells.insert(0, first)
    return notebook


def _repeatable(notebook: Any) -> Any:
    """Without our first cell, and without the times, paths and counts that differ from run to run."""
    notebook.cells = [cell for cell in notebook.cells if _OUR_TAG not in cell.metadata.get("tags", ())]
    notebook.metadata.pop("papermill")
    count = 0
    for place, cell in enumerate(notebook.cells):
        cell.id = f"cell-{place}"
        cell.metadata = {
            key: value for key, value in cell.metadata.items() if key not in ("papermill", "execution")
        }
        count += cell.cell_type == "code"
        for part in (cell, *cell.get("outputs", ())):
            if "execution_count" in part:
                part.execution_count = count
    return notebook


KERNEL = Kernel()
