import pytest
from support import ROOT

from segmentry import SegmentryError
from segmentry.config.load import load_studies, load_study, read_yaml, with_overrides
from segmentry.config.reference import reference


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("fitt.k=3", "Unknown setting 'fitt'. Did you mean 'fit'?"),
        ("clean.outliers.sid=upper", "Unknown setting 'clean.outliers.sid'. Did you mean 'side'?"),
        ("fit.method=kmean", "Did you mean 'kmeans'?"),
        ("fit.k=many", "fit.k should be 'auto' or a valid integer, not 'many'."),
        ("fit.k=1", "greater than or equal to 2"),
        ("sweep.k_min=12", "k_min (12) is above k_max (10)"),
        ("fit=3", "fit should be a section"),
        ("read.encoding=klingon", "klingon"),
        ("profile.personas=[{name: A, hihg: [x]}]", "Did you mean 'high'?"),
        ("fit.k", "--set takes"),
    ],
)
def test_mistakes_get_one_line(override, message):
    with pytest.raises(SegmentryError) as raised:
        load_study(with_overrides({}, [override]))
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


def test_yaml_as_people_type_it(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text(
        "studies:\n  2024:\n    clean:\n    read: {day_first: no}\n    columns: {merge: {a: {N: No}}}\n"
    )
    study = load_studies(read_yaml(path))["2024"]
    assert (study.data, study.read.day_first, study.columns.merge) == ("data/2024", False, {"a": {"N": "No"}})
    path.write_text("studies:\n  a: {}\n  a: {}\n")
    with pytest.raises(SegmentryError, match="'a' is set twice"):
        read_yaml(path)


def test_a_study_cannot_name_a_folder_outside_the_results():
    with pytest.raises(SegmentryError, match="cannot name"):
        load_studies({"studies": {"../up": {}}})


def test_the_reference_page_is_current():
    assert reference() in (ROOT / "docs" / "configuration.md").read_text(encoding="utf-8")
