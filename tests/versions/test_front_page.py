import html
import re
import shutil

import pytest
from studyfolder import StudyFolder

from benchmarks.drops import drop
from segmentry.profile.portraits import Noun
from segmentry.versions.front_page import write_front_page
from segmentry.versions.timeline import Period, charts, movement, segments_of
from segmentry.versions.upkeep import withdraw


def table(draw, change="none", rows=400):
    return drop(100, draw, rows, change)[0].rename(columns={"x0": "spend"})


def text_of(results):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", (results / "index.html").read_text())).split())


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = StudyFolder(tmp_path_factory.mktemp("front"))
    for month, frame in enumerate([table(0), table(1), table(2, "vanish"), table(3, "vanish")], 1):
        shop.put(f"2025-0{month}", frame)
    shop.run()
    shop.put("2025-02", table(4))
    shop.run()
    shop.run(seed=1)
    withdraw(shop.version("2025-04"))
    shop.put("2025-05", table(5).drop(columns="x1"))
    shop.run()
    return shop


def test_counts_and_values_are_those_of_the_assignments(shop):
    page = text_of(shop.results)
    for month, frame in [("2025-02", table(4)), ("2025-03", table(2, "vanish"))]:
        for size, total in (
            frame["spend"].groupby(shop.segments(month)).agg(["size", "sum"]).itertuples(index=False)
        ):
            assert f" {size:,} {total:,.0f} " in page
    assert re.search(
        r"Since 2025-02, segment \d \([^)]+\) grew by \d+% to \d+ customers.* segment 1 \([^)]+\) is gone", page
    )


def test_it_says_what_is_current_what_failed_and_why_versions_were_replaced(shop):
    page = text_of(shop.results)
    assert "The current report is of drop 2025-03" in page
    assert "Drop 2025-05 failed. This drop lacks 'x1'" in page
    assert all(fate in page for fate in ("its file was corrected", "an earlier drop changed", "withdrawn"))


def test_an_archive_and_another_study_lose_nothing(shop, tmp_path):
    before = text_of(shop.results)
    results = shutil.copytree(shop.results, tmp_path / "results", symlinks=False)
    (results / "index.html").unlink()
    write_front_page(results)
    assert text_of(results) == before
    other = StudyFolder(tmp_path, "other")
    other.put("2025-01", table(0))
    other.run()
    assert before[before.index("Drop 2025-05 failed") :] in text_of(results)


def test_no_two_segments_on_a_chart_share_a_colour():
    old, new = (
        {key: {"id": key, "colour": colour} for key, colour in pairs}
        for pairs in [[(1, 0), (2, 1)], [(1, 0), (3, 1)]]
    )
    assert {s["id"]: s["colour"] for s in segments_of([Period("a", old), Period("b", new)])} == {
        1: 0,
        2: 2,
        3: 1,
    }


def test_a_retired_segment_has_one_name_and_an_axis_one_unit():
    def period(*names):
        return Period(
            "", {n: {"id": n, "colour": n, "name": name, "size": 14_000} for n, name in enumerate(names)}
        )

    periods = [period("a", "first"), period("a", "last"), period("a")]
    assert movement(periods, Noun()) == "segment 1 (last) is gone"
    assert [text for _, text in charts(periods, Noun())[0].levels] == ["0", "5k", "10k", "15k"]
