from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import QUICK, customers

from segmentry import SegmentryError, read_table, segment
from segmentry.cli.score import score_file
from segmentry.config.table import ReadSettings
from segmentry.export.assignments import write_assignments
from segmentry.model.reference import learn_bins
from segmentry.model.units import unit_factor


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


@pytest.fixture(scope="module")
def shop():
    """A table with a long-tailed amount, and its model."""
    frame = customers(900).assign(spend=np.random.default_rng(0).lognormal(6, 1.2, 900).round(2))
    return frame, segment(frame, QUICK).model


def score(model, frame, folder, out="out.csv", **options):
    frame.to_csv(folder / "in.csv", index=False)
    return score_file(model, folder / "in.csv", folder / out, ReadSettings(), **options)


def test_thousands_marks_are_read_as_in_the_fit(tmp_path):
    frame = customers()[["customer_id", "spend"]].assign(spend=lambda f: f.spend.round())
    written = frame.assign(spend=frame.spend.map("{:,.0f}".format).str.replace(",", "."))
    written.to_csv(tmp_path / "fit.tsv", sep="\t", index=False)
    written[frame.spend > 2_000].to_csv(tmp_path / "rich.tsv", sep="\t", index=False)
    result = segment(read_table(tmp_path / "fit.tsv"), QUICK)
    expected = result.assignments["segment"][frame.spend > 2_000].tolist()
    assert scored(result.model, tmp_path / "rich.tsv")["segment"].tolist() == expected
    with pytest.raises(SegmentryError, match="decimal=','"):
        result.model.predict(read_table(tmp_path / "rich.tsv"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: f.assign(spend=None), "'spend' is blank or unreadable in all 900 rows"),
        (lambda f: f.assign(city=None), "'city' is blank"),
        (lambda f: f.assign(spend=f.spend * 100), "'spend' are about 100 times larger"),
        (lambda f: f[:60].assign(spend=f.spend / 1000), "'spend' are about .* times smaller"),
        (lambda f: f.nlargest(40, "spend").assign(spend=f.spend * 100), "'spend' are about .* times larger"),
    ],
)
def test_a_batch_unlike_the_fit_stops_until_it_is_accepted(shop, tmp_path, change, cause):
    frame, model = change(shop[0]), shop[1]
    column = cause.split("'")[1]
    with pytest.raises(SegmentryError, match=f"{cause}.*--accept '{column}'"):
        score(model, frame, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
    with pytest.raises(SegmentryError, match=cause):
        model.predict(frame)
    assert (
        score(model, frame, tmp_path, accept=[column])
        == len(model.predict(frame, accept=[column]))
        == len(frame)
    )


@pytest.mark.parametrize("seed", range(20))
def test_no_selection_of_the_fitted_rows_is_taken_for_a_new_unit(seed):
    random = np.random.default_rng(seed)
    amounts = [random.lognormal(5, 0.3 + seed / 8, 3_000), 100 * (1 + random.pareto(1.1, 3_000))][seed % 2]
    values = pd.Series(np.sort(amounts))
    bins = learn_bins(SimpleNamespace(categories={}), "spend", values)
    for rows in (25, 100, 600):
        assert unit_factor(bins, values[-rows:]) is unit_factor(bins, values[:rows]) is None
    for factor in (100, 0.001):
        assert unit_factor(bins, values.sample(400, random_state=seed) * factor) == pytest.approx(
            factor, rel=0.6
        )


def test_a_few_rows_with_a_blank_feature_are_scored(shop, tmp_path):
    assert score(shop[1], shop[0][:3].assign(spend=None), tmp_path) == 3


def test_another_currency_stops(tmp_path):
    frame = customers()
    model = segment(frame.assign(spend=frame.spend.map("€{}".format)), QUICK).model
    dollars = frame.assign(spend=frame.spend.map("${}".format))
    with pytest.raises(SegmentryError, match=r"is in \$.*fitted on €"):
        score(model, dollars, tmp_path)
    assert score(model, dollars, tmp_path, accept=["spend"]) == 240


def test_dates_past_the_as_of_date_need_a_new_one(shop, tmp_path):
    frame, model = shop
    later = frame.assign(joined=frame.joined + pd.Timedelta(days=90))
    for rows in (later, later.nlargest(1, "joined")):
        with pytest.raises(
            SegmentryError, match=f"'joined' has dates after {frame.joined.max().date()}.*--as-of 2023-05"
        ):
            score(model, rows, tmp_path)
    assert score(model, later, tmp_path, as_of=later.joined.max().date()) == 900
    assert score(model, frame.assign(joined=frame.joined.mask(frame.index == 7, "2032-01-01")), tmp_path) == 900


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "parquet", "xlsx", "jsonl"])
def test_the_extension_names_the_format_and_only_a_result_is_overwritten(shop, tmp_path, suffix):
    frame, model = shop[0][:30].assign(customer_id=["{=1+1}", *"abcdefghijklmnopqrstuvwxyzABC"]), shop[1]
    out, read = (
        tmp_path / f"out.{suffix}",
        {
            "tsv": partial(pd.read_csv, sep="\t"),
            "parquet": pd.read_parquet,
            "xlsx": partial(pd.read_excel, engine="openpyxl"),
            "jsonl": partial(pd.read_json, lines=True),
        }.get(suffix, pd.read_csv),
    )
    for _ in range(2):
        score(model, frame, tmp_path, out.name)
    columns = ["customer_id", "segment", "name"]
    assert read(out)[columns].to_dict("list") == model.predict(frame)[columns].to_dict("list")

    write_assignments(iter([pa.Table.from_pandas(read(out).assign(note="call them"))]), out)
    mine = out.read_bytes()
    with pytest.raises(SegmentryError, match="--force"):
        score(model, frame, tmp_path, out.name)
    assert out.read_bytes() == mine
    score(model, frame, tmp_path, out.name, force=True)
    assert "note" not in read(out)


def test_an_unknown_extension_is_refused(shop, tmp_path):
    with pytest.raises(SegmentryError, match=r"cannot be written as \.pdf"):
        score(shop[1], shop[0], tmp_path, "out.pdf")
