"""A centre-based model as one SELECT. It is written in DuckDB's dialect, and then translated."""

from segmentry.export.sql.statement import model_sql

__all__ = ["model_sql"]
