"""A row is a total only when both its label and its figures say so."""

import numpy as np
import pandas as pd
import pytest

from segmentry.ingest import delimited

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {"id": range(101, 131), "spend": RANDOM.uniform(10, 900, 30).round(2), "visits": RANDOM.integers(1, 30, 30)}
)
HEADER, *ROWS = TABLE.to_csv(index=False).split()


def total(label, start=0, stop=30, how="sum"):
    spend, visits = TABLE[start:stop][["spend", "visits"]].agg(how)
    return f"{label},{spend:.2f},{visits:.0f}"


def grouped(label, above=False):
    groups = [(ROWS[start : start + 10], [total(label, start, start + 10)]) for start in (0, 10, 20)]
    return [line for rows, sums in groups for line in (sums + rows if above else rows + sums)]


FORMS = {
    **{
        label or "no label": [*ROWS, total(label)]
        for label in ["TOTAL:", "Ogółem", "合計", "Итого", "Total sales", ""]
    },
    "on top": [total("Total"), *ROWS],
    "average": [*ROWS, total("Average", how="mean")],
    "total and average": [*ROWS, "", total("Total"), total("Average", how="mean"), "", "Source: the shop"],
    "rounded": [*ROWS, f"Total,{TABLE.spend.sum():.0f},"],
    "beside a rate": [*ROWS, f"Total,{TABLE.spend.sum():.2f},3.7"],
    "subtotals": grouped("Subtotal"),
    "subtotals above": grouped("Subtotal", above=True),
    "pivot": [*grouped("North Total"), total("Grand Total")],
    "rollup": [*grouped(""), total("")],
    "nested": [
        *grouped("Subtotal")[:22],
        total("West total", 0, 20),
        *grouped("Subtotal")[22:],
        total("East total", 20),
        total("Total"),
    ],
}


@pytest.mark.parametrize("block", [150, 1 << 20])
@pytest.mark.parametrize("form", FORMS)
def test_totals_are_skipped(read, monkeypatch, form, block):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block)
    table, reading = read([HEADER, *FORMS[form]])
    pd.testing.assert_frame_equal(table, TABLE)
    assert "totals" in reading.notes[-1]
    assert not reading.warnings


@pytest.mark.parametrize(
    ("last", "warning"),
    [
        ("Somme,950,4", "Row 31 is labelled as a total"),
        (total("Yhteensä"), "not labelled as a total"),
        ("Total Energies,950,4", ""),
        (",950,4", ""),
    ],
)
def test_one_sign_alone_drops_no_row(read, last, warning):
    table, reading = read([HEADER, *ROWS, last])
    assert len(table) == 31
    assert [warning in line for line in reading.warnings] == [True] * bool(warning)


def test_figures_that_add_up_by_chance(read):
    table, reading = read(["id,spend,visits", *(f"{id},0,0" for id in "ABCD"), "E,500,1", "F,500,1"])
    assert (len(table), reading.warnings) == (6, [])


@pytest.mark.parametrize("label", ["", "Average", "Media", "Total care"])
@pytest.mark.parametrize("rows", [12, 40, 600])
def test_small_numbers_under_a_common_label_all_stay(read, label, rows):
    for seed in range(12):
        random = np.random.default_rng(seed)
        labels = random.permutation(np.resize(["Good", "Poor", "Fair", label], rows))
        lines = [
            f"{name},{a},{b}" for name, (a, b) in zip(labels, random.integers(1, 6, (rows, 2)), strict=True)
        ]
        assert len(read(["grade,a,b", *lines])[0]) == rows, seed
