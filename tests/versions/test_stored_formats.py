"""What a release published must open in every later one. Add a folder per format; never change one."""

import shutil

import pandas as pd
import pytest
from support import ROOT, Project

from segmentry import SegmentryError, load_model, read_table
from segmentry.common.format_number import FORMAT
from segmentry.versions.upkeep import verify

FIXTURES = [ROOT / "tests" / "fixtures" / f"format_{number}" for number in range(1, FORMAT + 1)]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_a_stored_result_verifies_scores_and_is_inherited(fixture, tmp_path):
    version, table = fixture / "results" / "shop" / "latest", read_table(fixture / "2024-01.csv")
    assert verify(fixture / "results") == (1, [])
    published = pd.read_parquet(version / "assignments.parquet")
    pd.testing.assert_frame_equal(load_model(version).predict(table), published)

    project = Project(tmp_path)
    shutil.copytree(fixture / "results", project.results, symlinks=True)
    project.add("shop/2024-02.csv", table)
    project.configure(shop={})
    project.run()
    tracking = project.read("shop/latest")["tracking"]
    assert (tracking["previous"], tracking["decision"]) == (version.resolve().name, "keep")
    assert tracking["migration"]["stayed"] == len(table)


def test_a_newer_format_is_refused_plainly(tmp_path):
    (tmp_path / "model.json").write_text(f'{{"format": {FORMAT + 1}}}')
    with pytest.raises(SegmentryError, match="Upgrade"):
        load_model(tmp_path)
