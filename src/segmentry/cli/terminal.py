"""What `segmentry run` prints."""

import json
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from segmentry.cli.status import Status
from segmentry.common.wording import counted, listed, percent
from segmentry.report.palette import colour
from segmentry.runner.events import Event


class Terminal:
    def __init__(self) -> None:
        self._console = Console(highlight=False, soft_wrap=True)
        self.status = Status(self._console)

    def _print(self, text: str, style: str = "") -> None:
        self._console.print(Text(text, style))

    def show_progress(self, event: Event) -> None:
        """A log gets no finished jobs, which would only bury the outcome."""
        if event.job:
            self.status.show(event.text, event.job)
        elif event.kind == "done" and self._console.is_terminal:
            self._console.print(Text.assemble(("✓ ", "green"), event.text))

    def show_lines(self, events: list[Event], style: str = "") -> None:
        for event in events:
            self._print(event.line, style)

    def show_version(self, version: Path) -> None:
        summary = json.loads((version / "summary.json").read_bytes())
        rows, simulated = summary["rows"]["assigned"], " (simulated data)" * summary["simulated"]
        lines, tested = summary.get("transactions"), summary.get("backtest")
        found = (
            f"{counted(summary['k'], 'segment')} in {counted(rows, 'customer' if lines else 'row')}, "
            f"{summary['verdict']}"
        )
        self._print(f"\n{summary['study']}{simulated}: {found}", "bold")
        if lines:
            parts = (
                f"{part}: {lines[part] or 'a day of purchases'}"
                for part in ("customer", "date", "order", "amount")
            )
            inferred = f" Inferred: {listed(lines['inferred'])}." * bool(lines["inferred"])
            self._print(
                f"Rolled up from {counted(lines['lines'], 'order line')} ({'; '.join(parts)}).{inferred}"
            )
        self._print(summary["verdict_reason"])
        if tracking := summary["tracking"]:
            self._print(
                f"The model is {'kept' if tracking['decision'] == 'keep' else 'refitted'}. {tracking['reason']}"
            )
            for rename in tracking.get("renamed", ()):
                self._print(f"Segment {rename['segment']} is renamed; it was “{rename['was']}”.")
        table = Table(box=None, show_header=False)
        for justify in ("right", "right", "right", "left"):
            table.add_column(justify=justify)
        for segment in summary["segments"]:
            number = Text(str(segment["id"]), f"bold {colour(segment['colour'])}")
            table.add_row(
                number, f"{segment['size']:,}", percent(segment["size"] / rows), Text(segment["name"])
            )
        self._console.print(table)
        if name := summary.get("case_weight"):
            self._print(f"Sizes and shares are weighted by {name}.")
        if tested:
            self._print(
                f"Back-test: the segments explain {percent(tested['explained'])} of the next "
                f"{tested['days']} days' "
                f"spend, and the classic RFM score {percent(tested['explained_rfm'])}."
            )
        if unused := [
            f"{name} ({c['role']})" for name, c in summary["columns"].items() if c["role"] != "feature"
        ]:
            self._print(f"Not clustered on: {listed(unused, most=12)}.")
        for note in summary.get("notes", ()):
            self._print(note)
        for warning in summary["warnings"]:
            self._print(f"Warning: {warning}", "yellow")
        self._print(f"Report: {version / 'report.html'}")
