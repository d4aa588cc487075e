import pytest

from segmentry import read_table
from segmentry.ingest.reading import attached


@pytest.fixture
def read(tmp_path):
    """Writes lines to a CSV file, and gives its table and reading."""

    def read(lines, encoding="utf-8", **settings):
        (tmp_path / "t.csv").write_bytes("\n".join([*lines, ""]).encode(encoding))
        table = read_table(tmp_path / "t.csv", **settings)
        return table, attached(table)

    return read
