"""Every figure of "What changed", against a join of the two assignments files."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from studyfolder import StudyFolder

from benchmarks.drops import drop
from segmentry import load_model
from segmentry.profile.migration import measure_migration
from segmentry.report import figures, prose, tables
from segmentry.report.showing import read_report
from segmentry.report.tables.look import look_of

ROWS = 900
PAIRS = [("2025-01", "2025-02"), ("2025-02", "2025-03")]


def history():
    """February loses a fifth of one kind and a column. In March one kind goes, another comes, and all shift."""
    random, (january, kinds) = np.random.default_rng(0), drop(100, 0, ROWS)
    others, _ = drop(100, 1, ROWS)
    february = january.mask(pd.Series(random.random(ROWS) < 0.06), others, axis=0)
    february = february[(kinds != 1) | (random.random(ROWS) > 0.22)]
    february = pd.concat([february, others[:23].assign(customer_id=range(ROWS, ROWS + 23))])
    arrivals, arrived = drop(100, 2, ROWS, "appear")
    newcomers = arrivals[arrived == 4].assign(customer_id=lambda frame: frame.customer_id + 2 * ROWS)
    march = pd.concat([january[kinds != 3], newcomers]).assign(x0=lambda frame: (frame.x0 * 1.5).round(2))
    return {"2025-01": january.assign(branch="North"), "2025-02": february, "2025-03": march}


def run(folder, frames, **settings):
    shop = StudyFolder(folder)
    for name, frame in frames.items():
        shop.put(name, frame)
    shop.run(**settings)
    return shop


@pytest.fixture(scope="module", params=[1, 5])
def shop(request, tmp_path_factory):
    return run(tmp_path_factory.mktemp("shop"), history(), report={"min_rows": request.param})


def assignments(shop, name):
    return pd.read_csv(shop.version(name) / "assignments.csv")


def joined(shop, before, now):
    both = assignments(shop, before).merge(assignments(shop, now), "outer", on="customer_id")
    return both.assign(was=both.segment_x.fillna(-1).astype(int), now=both.segment_y.fillna(-1).astype(int))


def agrees(shown, exact, min_rows):
    if pd.isna(shown):
        return 0 < exact < min_rows
    return not 0 < exact < min_rows and abs(shown - exact) <= min_rows // 2


def text(markup):
    return " ".join(re.sub("<[^>]+>", " ", markup).split())


def test_the_history_has_a_kept_and_a_refitted_drop(shop):
    assert [shop.summary(now)["tracking"]["decision"] for _, now in PAIRS] == ["keep", "refit"]


@pytest.mark.parametrize(("before", "now"), PAIRS)
def test_sizes_are_those_published(shop, before, now):
    report = read_report(shop.version(now))
    was, rows = (assignments(shop, name)["segment"].value_counts() for name in (before, now))
    expected = pd.DataFrame(
        {"rows_before": was, "share_before": was / was.sum(), "rows": rows, "share": rows / rows.sum()}
    ).assign(change=rows.reindex(was.index, fill_value=0) / was - 1)
    shown = tables.size_changes(report)
    np.testing.assert_allclose(shown.drop("all").astype(float), expected.sort_index())
    assert shown.drop("all").index.tolist() == sorted(expected.index)
    assert shown.loc["all", ["rows_before", "rows"]].tolist() == [was.sum(), rows.sum()]
    assert {found.id: found.size for found in report.profile.segments} == rows.to_dict()
    assert {
        found["id"]: found["size"] for found in shop.summary(now)["tracking"]["previous_sizes"]
    } == was.to_dict()


def test_a_fall_of_a_fifth_and_a_lost_column_are_on_the_first_screen(shop):
    report = read_report(shop.version("2025-02"))
    was, rows = (assignments(shop, name)["segment"].value_counts() for name in PAIRS[0])
    falls = 1 - rows / was
    assert 0.15 < falls.max() < 0.25
    finding = f"Segment {falls.idxmax()} shrank by {falls.max():.0%}"
    assert look_of(tables.size_changes(report)).title.startswith(finding)
    top = text(prose.overview(report).partition('class="cards')[0])
    assert finding in top
    assert "lacks 1 column that the last one had: branch" in top


@pytest.mark.parametrize(("before", "now"), PAIRS)
def test_moves_are_those_of_a_join(shop, before, now):
    report, both = read_report(shop.version(now)), joined(shop, before, now)
    shown = tables.migration(report).rename(index={"joined": -1}, columns={"left": -1})
    exact = pd.crosstab(both.was, both.now)
    assert (set(shown.index), set(shown.columns)) == (set(exact.index), set(exact.columns))
    for (was, to), rows in exact.stack().drop((-1, -1)).items():
        assert agrees(shown.loc[was, to], rows, report.min_rows)

    kept = load_model(shop.version(before)).predict(history()[now]).set_index("customer_id")["segment"]
    stayers = both[(both.was >= 0) & (both.now >= 0)]
    movers = stayers[stayers.was != stayers.now]
    by_model = int((movers.customer_id.map(kept) == movers.was).sum())
    totals = {
        "joined": (both.was < 0).sum(),
        "left": (both.now < 0).sum(),
        "stayed": len(stayers) - len(movers),
        "customer_changed": len(movers) - by_model,
        "model_changed": by_model,
    }
    migration, look = shop.summary(now)["tracking"]["migration"], look_of(tables.migration(report))
    assert all(agrees(migration[name], rows, report.min_rows) for name, rows in totals.items())
    assert re.findall(r"\d+", look.title) == [str(migration["joined"]), str(migration["left"])]
    assert f" {migration['customer_changed']} moved" in look.note
    [stayed] = re.findall(r"(\d+)%", figures.moves(report).panels[0].title.get_text())
    assert int(stayed) == pytest.approx(
        100 * totals["stayed"] / len(stayers), abs=0.5 if report.min_rows == 1 else 1
    )


@pytest.mark.parametrize("now", ["2025-02", "2025-03"])
def test_ribbons_are_as_wide_as_the_table_says(shop, now):
    report = read_report(shop.version(now))
    counts = tables.migration(report).to_numpy(float)
    counts = counts[counts > 0]
    [shapes] = figures.moves(report).axes[0].findobj(PolyCollection)
    widths = [np.ptp(path.vertices[path.vertices[:, 0] == 0, 1]) for path in shapes.get_paths()[: len(counts)]]
    np.testing.assert_allclose(widths, counts / counts.sum())


def test_the_old_model_is_labelled_as_that(shop):
    report, now = read_report(shop.version("2025-03")), assignments(shop, "2025-03")["segment"]
    kept = load_model(shop.version("2025-02")).predict(history()["2025-03"])["segment"].to_numpy()
    shown = tables.previous_model(report)
    assert look_of(shown).title == "What the previous model would have said"
    assert shown["rows_if_kept"].dropna().to_dict() == pd.Series(kept).value_counts().to_dict()
    assert shown["rows"].dropna().to_dict() == now.value_counts().to_dict()
    assert f"{(kept != now).sum()} customers ({(kept != now).mean():.0%})" in look_of(shown).note
    assert prose.refit(report) is None

    report = read_report(shop.version("2025-02"))
    assert tables.previous_model(report) is None
    assert text(prose.refit(report)).startswith("What a refit would have done It would give 4 segments")
    assert "retire" not in prose.refit(report)


def test_sizes_need_no_identifier(tmp_path):
    frames = {name: history()[name].drop(columns="customer_id") for name in PAIRS[1]}
    shop = run(tmp_path, frames)
    report = read_report(shop.version("2025-03"))
    shown = tables.size_changes(report).drop("all")
    assert shown["rows_before"].dropna().to_dict() == shop.segments("2025-02").value_counts().to_dict()
    assert (tables.migration(report), figures.moves(report)) == (None, None)
    assert "without an identifier" in prose.changes(report)
    assert report.profile.moved_by_refit > 0


def test_a_retired_number_may_be_above_all_of_this_model():
    before = pd.DataFrame({"identifier": ["a", "b"], "segment": [1, 9]})
    after = pd.DataFrame({"identifier": ["a", "b"], "segment": [1, 1], "by_previous": [1, 9]})
    found = measure_migration([before], [after], [{1: 1, 9: 1}, {1: 2}])
    assert (found.sources, found.counts, found.model_changed, found.skips_rows) == (
        [1, 9],
        [[1], [1]],
        1,
        False,
    )
