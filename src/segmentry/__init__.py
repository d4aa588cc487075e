"""Reproducible customer segmentation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from segmentry.api import Result, segment
    from segmentry.common.errors import SegmentryError
    from segmentry.handoff.crm_list import export_list, read_list
    from segmentry.ingest.table import read_table
    from segmentry.model.model import Model, load_model

__all__ = [
    "Model",
    "Result",
    "SegmentryError",
    "export_list",
    "load_model",
    "read_list",
    "read_table",
    "segment",
]
__version__ = "0.2.0"

_HOMES = {
    "Model": "model.model",
    "Result": "api",
    "SegmentryError": "common.errors",
    "export_list": "handoff.crm_list",
    "load_model": "model.model",
    "read_list": "handoff.crm_list",
    "read_table": "ingest.table",
    "segment": "api",
}


def __getattr__(name: str) -> Any:
    # On demand, so that the planner and the command line start without pandas.
    if name not in _HOMES:
        raise AttributeError(f"module 'segmentry' has no attribute '{name}'")
    return getattr(import_module(f"segmentry.{_HOMES[name]}"), name)
