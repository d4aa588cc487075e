"""Files for other tools: CSV, Parquet, Excel and SQL."""
