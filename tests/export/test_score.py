import pandas as pd
import pytest
from support import QUICK, customers

from segmentry import read_table, segment
from segmentry.cli.score import score_file
from segmentry.config.study import ReadSettings


@pytest.fixture
def trained(tmp_path):
    frame = customers().assign(region=[1, 2, 3, None] * 60, grade=["1.50", "A", "NULL"] * 80)
    frame.to_csv(tmp_path / "t.csv", index=False, date_format="%d/%m/%Y")
    return segment(pd.read_csv(tmp_path / "t.csv", dtype=str, keep_default_na=False), QUICK)


def scored(model, path, **options):
    score_file(model, path, path.with_suffix(".parquet"), ReadSettings(), **options)
    return pd.read_parquet(path.with_suffix(".parquet"))


def test_each_row_alone_reads_as_it_did_among_the_others(trained, tmp_path):
    header, *lines = (tmp_path / "t.csv").read_text().splitlines()
    for place, line in enumerate(lines[:12]):
        (tmp_path / "one.csv").write_text(f"{header}\n{line}\n")
        found = scored(trained.model, tmp_path / "one.csv")
        assert found.iloc[0, 1:].tolist() == trained.assignments.iloc[place, 1:].tolist()


def test_a_later_file_scores_the_same_as_of_a_later_date(trained, tmp_path):
    table, month = read_table(tmp_path / "t.csv"), pd.Timedelta(days=31)
    table.assign(joined=table.joined + month).to_csv(tmp_path / "later.csv", index=False)
    found = scored(trained.model, tmp_path / "later.csv", as_of=(table.joined.max() + month).date())
    pd.testing.assert_frame_equal(found, trained.assignments)
