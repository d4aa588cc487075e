"""Running a notebook with papermill, and turning its prose and outputs into one page."""

import os
import re
import tempfile
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from markdown_it import MarkdownIt
from markupsafe import Markup

from segmentry.report.markup import render

CONTENTS = "<!--contents-->"


def execute(source: Path, target: Path, parameters: dict[str, Any]) -> Any:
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


def notebook_page(notebook: Any, title: str) -> str:
    """Prose and HTML outputs only: no code, and nothing that loads from elsewhere."""
    markdown, pieces = MarkdownIt(), []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            pieces.append(markdown.render(cell.source))
        else:
            pieces += [
                output.data["text/html"] for output in cell.outputs if "text/html" in output.get("data", ())
            ]
    body = "\n".join(pieces)
    # Text from the data is escaped by now, so these can only be our own headings.
    headings = {re.sub(r"\W+", "-", text.lower()): text for text in re.findall(r"<h2>([^<]+)</h2>", body)}
    for anchor, text in headings.items():
        body = body.replace(f"<h2>{text}</h2>", f'<h2 id="{anchor}">{text}</h2>')
    return render(
        "page", title=title, body=Markup(body.replace(CONTENTS, render("contents", headings=headings)))
    )
