import pyarrow as pa
import pytest

from segmentry.export.spreadsheet_text import neutralised


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "＝1"])
def test_formulas_get_an_apostrophe(cell):
    assert neutralised(pa.array([cell, None])).to_pylist() == [f"'{cell}", None]


@pytest.mark.parametrize("cell", ["+442079460000", "-12.5", "0001", "a=b"])
def test_signed_numbers_and_plain_text_are_unchanged(cell):
    assert neutralised(pa.array([cell, "=1"]))[0].as_py() == cell


@pytest.mark.parametrize("cell", ["+44 20 7946 0000", "+1-555-0100"])
def test_a_telephone_number_that_a_spreadsheet_would_compute_stays_text(cell):
    assert neutralised(pa.array([cell]))[0].as_py() == f"'{cell}"
