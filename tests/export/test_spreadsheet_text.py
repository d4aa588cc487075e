import pyarrow as pa
import pytest

from segmentry.export.spreadsheet_text import neutralised


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "＝1"])
def test_formulas_get_an_apostrophe(cell):
    assert neutralised(pa.array([cell, None])).to_pylist() == [f"'{cell}", None]


@pytest.mark.parametrize("cell", ["+442079460000", "-12.5", "0001", "a=b"])
def test_signed_numbers_and_plain_text_are_unchanged(cell):
    assert neutralised(pa.array([cell, "=1"]))[0].as_py() == cell


@pytest.mark.parametrize(
    "cell", ["+44 20 7946 0000", "+1 (555) 010-0000 x12", "+(33) 1.00.00.00.00", "+49\xa0(0)30/000000"]
)
def test_telephone_numbers_are_unchanged(cell):
    assert neutralised(pa.array([cell]))[0].as_py() == cell


@pytest.mark.parametrize("tail", ["+SUM(A1)", "-x12", "-1:1", "\n=1", "|'/C calc'!A0"])
def test_a_formula_that_starts_like_a_telephone_number_gets_an_apostrophe(tail):
    assert neutralised(pa.array([f"+44 20 7946 0000{tail}"]))[0].as_py().startswith("'+44")
