"""Running a notebook with papermill."""

import os
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager


def execute(source: Path, target: Path, parameters: dict[str, Any], cwd: Path | None = None) -> Any:
    # A socket's path has at most 107 characters, which a user's own temporary folder may exceed.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:

        class Manager(AsyncKernelManager):
            """This interpreter, whatever kernels the user has installed, with no network port."""

            def __init__(self, **settings: Any) -> None:
                specs = KernelSpecManager(kernel_dirs=[])
                super().__init__(**settings, transport="ipc", ip=f"{sockets}/kernel", kernel_spec_manager=specs)

        os.environ |= {"IPYTHONDIR": sockets, "PYDEVD_DISABLE_FILE_VALIDATION": "1"}
        notebook = papermill.execute_notebook(
            source,
            None,
            parameters,
            cwd=cwd,
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=Manager,
            shutdown_kernel="immediate",
        )
    # The notebook may be passed on, so it names none of the user's folders.
    notebook.metadata.papermill |= {"input_path": source.name, "output_path": target.name}
    nbformat.write(notebook, target)
    return notebook
