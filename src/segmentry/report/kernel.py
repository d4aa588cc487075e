"""A Jupyter kernel that can start ahead of its notebook, and serve one notebook after another."""

import atexit
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from segmentry.common.errors import SegmentryError

_WARM_UP = "import segmentry.report; segmentry.report.warm_up()"
_AFRESH = "%reset -f\n__import__('os').chdir({folder!r})"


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
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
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

    def client(self, **settings: Any) -> Any:
        self.clients.append(super().client(**settings))
        return self.clients[-1]

    def close_clients(self) -> None:
        while self.clients:
            self.clients.pop().stop_channels()


class Kernel:
    def __init__(self) -> None:
        self._manager: _Manager | None = None
        self._turn = Lock()
        atexit.register(self.stop)

    def start(self) -> None:
        """Returns at once, while the kernel imports the report's libraries."""
        self._manager = self._manager or _Manager()

    def stop(self) -> None:
        manager, self._manager = self._manager, None
        if manager:
            manager.provisioner.process.kill()  # type: ignore[union-attr]
            shutil.rmtree(manager.scratch, ignore_errors=True)

    def execute(self, source: Path, parameters: Mapping[str, Any], cwd: Path, trusted: bool = False) -> Any:
        """The executed notebook.

        Only after a `trusted` one, which leaves no state behind, is the kernel kept.
        """
        import nbformat
        import papermill

        try:
            notebook = nbformat.read(source, as_version=4)
        except (ValueError, nbformat.ValidationError):
            raise SegmentryError(f"{source.name} is not a Jupyter notebook.") from None
        notebook.cells.insert(0, nbformat.v4.new_code_cell(_AFRESH.format(folder=str(cwd.absolute()))))
        with self._turn:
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
            finally:
                manager.close_clients()
                if not keep:
                    self.stop()
        return _repeatable(notebook)


def _repeatable(notebook: Any) -> Any:
    """Without our first cell, and without the times, paths and counts that differ from run to run."""
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith("%reset -f\n__import__")]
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
