"""What a few rows cannot show, the model remembers; and amounts must be in one currency."""

import numpy as np
import pandas as pd
import pytest
from support import QUICK, customers, prepared

from segmentry import SegmentryError, read_table, segment
from segmentry.cli.score import score_file
from segmentry.config.table import ReadSettings

ROWS = np.arange(60)


@pytest.mark.parametrize(
    ("encoding", "name", "cells"),
    [
        ("cp1254", "şehir", ["Ankara", "İstanbul", "Muğla", "Eskişehir"]),
        ("gb18030", "城市", ["北京", "上海", "广州"]),
        ("utf-8", "term", ["1 month", "1 year", "2 years"]),
        ("utf-8", "saldo", [f"Rp{n * 37_000 + 1_315_000:,}".replace(",", ".") for n in ROWS]),
        ("utf-8", "fans", [f"{n + 1}.5M" if n < 5 else f"{n * 13}k" for n in ROWS]),
    ],
)
def test_a_few_rows_score_as_among_the_others(tmp_path, encoding, name, cells):
    frame = pd.DataFrame({"visits": ROWS % 3 * 10 + ROWS % 4, name: np.resize(cells, len(ROWS))})
    file, out = tmp_path / "t.csv", tmp_path / "out.csv"
    frame.to_csv(file, index=False, encoding=encoding)
    result = segment(read_table(file), QUICK)
    assert result.summary["columns"][name]["role"] == "feature"
    for rows in (slice(0, 1), slice(1, 2), slice(0, 5)):
        frame[rows].to_csv(file, index=False, encoding=encoding)
        score_file(result.model, file, out, ReadSettings())
        for scored in (result.model.predict(read_table(file)), pd.read_csv(out)):
            assert scored["margin"].tolist() == result.assignments["margin"][rows].tolist()


def test_a_column_of_currencies_stops_unconverted_amounts():
    frame = pd.DataFrame({"spend": ROWS * 7.5, "visits": ROWS % 5, "ccy": np.resize(["USD", "JPY"], len(ROWS))})
    with pytest.raises(SegmentryError, match="'ccy' names several currencies"):
        segment(frame, QUICK)
    assert segment(frame, QUICK | {"columns": {"describe": ["ccy"]}}).summary["k"]
    assert prepared(frame.rename(columns={"spend": "spend_usd"}))[1].columns["ccy"].used


def test_round_millions_are_no_account_numbers():
    frame = customers()
    limits = np.random.default_rng(0).permutation(np.linspace(100, 5_000, len(frame)).round() ** 1.01 // 1)
    assert prepared(frame.assign(limit=limits * 1e6))[1].columns["limit"].role == "feature"
