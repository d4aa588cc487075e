"""Joins, order lines to customers, derived columns and filters. Only a table that needs it loads DuckDB."""
