"""Late, corrected, withdrawn and suspect drops."""

import random
import shutil
from functools import cache

import pandas as pd
import pytest
from studyfolder import QUICKEST, StudyFolder

from benchmarks.drops import drop
from segmentry import segment
from segmentry.common.digests import file_hash
from segmentry.versions.history import History
from segmentry.versions.upkeep import prune, verify, withdraw

MONTHS = [f"2025-{month:02}" for month in range(1, 7)]


@cache
def table(month, change="none", draw=0):
    frame = drop(100, 10 * MONTHS.index(month) + draw, 400, change)[0]
    return frame.assign(customer_id=frame["customer_id"].map("{:04}".format))


@cache
def fresh(*tables):
    """By the Python API, which knows nothing of plans and folders."""
    previous = fresh(*tables[:-1]).model if len(tables) > 1 else None
    return segment(table(*tables[-1]), QUICKEST, previous=previous)


@pytest.fixture
def shop(tmp_path):
    return StudyFolder(tmp_path)


def fill(shop, months, **changes):
    for month in months:
        shop.put(month, table(month, changes.get(f"m{month[-1]}", "none")))
    return shop.run()


def current(shop):
    return [version.drop for version in shop.history.current]


def test_a_correction_gives_the_results_of_a_fresh_run(shop):
    fill(shop, MONTHS, m4="vanish")
    assert shop.summary("2025-04")["k"] == 3
    shop.put("2025-04", table("2025-04"))
    shop.run()
    assert shop.computed == MONTHS[3:]
    for count, month in enumerate(MONTHS, 1):
        assert shop.segments(month).equals(fresh(*((m,) for m in MONTHS[:count])).assignments["segment"])
    assert shop.summary("2025-05")["tracking"]["previous"] == shop.summary("2025-04")["version"]
    assert shop.summary("2025-04")["tracking"]["previous"] == shop.summary("2025-03")["version"]
    assert (shop.run(), shop.computed) == ("", [])


def test_later_drops_keep_their_settings_and_their_new_segments_numbers(shop):
    fill(shop, MONTHS[:3], m3="appear")
    shop.put("2025-04", table("2025-04", "appear"))
    shop.run(title="Renamed")
    before = shop.segments("2025-03")
    shop.put("2025-02", table("2025-02", draw=1))
    shop.run(title="Renamed again")
    assert [shop.summary(month)["title"] for month in MONTHS[:4]] == [None, None, None, "Renamed again"]
    assert (before.max(), shop.segments("2025-03").equals(before)) == (5, True)


def test_a_number_that_a_replaced_version_used_goes_to_no_other_segment(shop):
    fill(shop, MONTHS[:2], m2="appear")
    shop.put("2025-02", table("2025-02", "split"))
    shop.run()
    assert [found["id"] for found in shop.summary("2025-02")["segments"]] == [1, 2, 3, 4, 6]


def test_new_settings_number_from_the_parent_or_from_one(shop):
    fill(shop, MONTHS[:1])
    for k in (6, 3, 5):
        shop.run(fit={"k": k})
        assert [found["id"] for found in shop.summary("2025-01")["segments"]] == list(range(1, k + 1))


def test_a_drop_whose_file_is_gone_is_said_to_rest_on_a_replaced_version(shop):
    fill(shop, MONTHS[:3])
    shop.remove("2025-03")
    shop.put("2025-02", table("2025-02", draw=1))
    assert "2025-03 rests on a replaced version of 2025-02" in shop.run()
    assert "rests on a replaced version of 2025-02" in (shop.results / "index.html").read_text()
    shop.put("2025-03", table("2025-03"))
    assert "rests on" not in shop.run()


def test_a_late_first_drop_takes_the_numbers_of_a_history_that_cannot_follow_it(shop):
    fill(shop, MONTHS[1:2])
    shop.remove("2025-02")
    shop.put("2025-01", table("2025-01", "resize"))
    shop.run()
    scored = fresh(("2025-02",)).model.predict(table("2025-01", "resize"))["segment"]
    assert (shop.segments("2025-01") == scored).mean() > 0.95


def test_withdrawn_bytes_stay_withdrawn(shop):
    fill(shop, MONTHS[:3], m2="vanish")
    withdraw(shop.version("2025-02"))
    assert current(shop) == ["2025-01", "2025-03"]
    assert "2025-02.csv is passed over, since it was withdrawn" in shop.run()
    assert shop.summary("2025-03")["tracking"]["previous"] == shop.summary("2025-01")["version"]
    prune(shop.results, old_versions=True)
    shop.run(seed=1)
    assert not shop.version("2025-02").exists()
    shop.put("2025-02", table("2025-02"))
    shop.run(seed=1)
    assert current(shop) == MONTHS[:3]


def test_an_overwritten_file_has_periods_which_prune_keeps(shop):
    for month in MONTHS[:3]:
        shop.put("customers", table(month))
        shop.run()
    shop.run(seed=1)
    assert prune(shop.results, old_versions=True)[1] == 1
    first, second, third = shop.history.current
    assert (second.parent, third.parent) == (first.reference, second.reference)
    withdraw(shop.results / "shop/latest")
    shop.run()
    assert (shop.results / "shop/latest").resolve().name == second.version


SUSPECT = {
    "50% fewer": lambda frame: frame[:200],
    "'x2' seems to have changed: its values are about 100 times larger": lambda frame: frame.assign(
        x2=frame.x2 * 100
    ),
    "such as 0": lambda frame: frame.assign(customer_id=frame.customer_id.astype(int)),
    "most now look like A-": lambda frame: frame.assign(customer_id="K-" + frame.customer_id),
}


@pytest.mark.parametrize("evidence", SUSPECT)
def test_a_suspect_drop_is_held_until_it_is_accepted(shop, evidence):
    fill(shop, MONTHS[:1])
    shop.put("2025-02", SUSPECT[evidence](table("2025-02")))
    told = shop.run()
    assert told.startswith("Held: shop/2025-02: ")
    assert evidence in told
    assert "track.accept: ['2025-02']" in told
    assert current(shop) == ["2025-01"]

    shop.put("2025-03", SUSPECT[evidence](table("2025-03")))
    assert "Held" not in shop.run(track={"accept": ["2025-02"]})
    assert "Held" not in shop.run(seed=1)
    assert current(shop) == MONTHS[:3]


def test_new_settings_reach_the_last_drop_before_a_held_one(shop):
    fill(shop, MONTHS[:1])
    shop.put(MONTHS[1], table(MONTHS[1])[:100])
    assert "Held" in shop.run(fit={"k": 2})
    assert shop.summary(MONTHS[0])["k"] == 2
    assert ("Held" in shop.run(fit={"k": 2}), shop.computed) == (True, [])


def test_a_renamed_file_is_one_drop_and_an_unchanged_export_is_two(shop):
    shop.put("jan_2025", table(MONTHS[0]))
    shop.run()
    (shop.data / "jan_2025.csv").rename(shop.data / "2025-01.csv")
    shop.run()
    assert current(shop) == MONTHS[:1]
    assert "replaced: renamed 2025-01" in (shop.results / "index.html").read_text()
    (shop.data / "2025-01.csv").rename(shop.data / "2025-02.csv")
    shop.run()
    assert current(shop) == MONTHS[:2]


def test_the_last_file_of_a_numbered_series_is_corrected_and_not_overwritten(shop):
    for number, month in enumerate(MONTHS[:2], 1):
        shop.put(f"export_{number}", table(month))
    shop.run()
    shop.remove("export_1")
    shop.put("export_2", table(MONTHS[2]))
    shop.run()
    assert current(shop) == ["export_1", "export_2"]


def test_a_corrected_drop_keeps_its_numbers_after_prune_and_an_upgrade(shop):
    fill(shop, MONTHS[:2], m2="appear")
    shop.put(MONTHS[1], table(MONTHS[1], "appear", 1))
    shop.run()
    numbers = shop.segments(MONTHS[1])
    prune(shop.results, old_versions=True)
    shop.run(title="Another")
    assert shop.segments(MONTHS[1]).equals(numbers)


def test_a_held_drop_blocks_no_later_one(shop):
    shop.put("2025-02", table("2025-02")[:100])
    assert "Held: shop/2025-02" in fill(shop, ["2025-01", "2025-03"])
    assert shop.summary("2025-03")["tracking"]["previous"] == shop.summary("2025-01")["version"]
    prune(shop.results, old_versions=False)
    assert "Held: shop/2025-02" in shop.run()
    assert (current(shop), shop.computed) == (["2025-01", "2025-03"], [])


def test_an_overwritten_file_is_accepted_by_its_hash_and_becomes_the_baseline(shop):
    settings = {"track": {"refit": "never"}}
    shop.put("customers", table("2025-01"))
    shop.run(**settings)
    for month, accept, held in [
        ("2025-02", "customers", True),
        ("2025-02", "hash", False),
        ("2025-03", "", False),
    ]:
        shop.put("customers", table(month).assign(x1=table(month).x1 / 1000))
        accepted = file_hash(shop.data / "customers.csv")[:12] if accept == "hash" else accept
        assert ("Held" in shop.run(track={"refit": "never", "accept": [accepted]})) == held
    assert len(current(shop)) == 3


def test_ordinary_change_is_not_held(shop):
    fill(shop, MONTHS[:1])
    newcomers = table("2025-02", "shift")[:290].assign(customer_id=[str(number) for number in range(900, 1190)])
    shop.put("2025-02", newcomers.assign(x1=newcomers.x1 * 1.8))
    assert "Held" not in shop.run()


def test_results_survive_an_archive_that_loses_the_links(shop, tmp_path):
    fill(shop, MONTHS[:2])
    shop.run(seed=1)
    shop.run()
    copy = StudyFolder(tmp_path / "copy")
    shutil.copytree(shop.data, copy.data, dirs_exist_ok=True)
    shutil.copytree(
        shop.results, copy.results, dirs_exist_ok=True, ignore=shutil.ignore_patterns("latest", "_steps")
    )
    assert copy.history.current == shop.history.current
    copy.run()
    assert (copy.computed, copy.summary("2025-02")) == ([], shop.summary("2025-02"))


def test_a_withdrawal_leaves_no_copy_of_a_link_behind(shop, tmp_path):
    fill(shop, MONTHS[:1])
    results = shutil.copytree(shop.results, tmp_path / "unzipped", symlinks=False)
    planned_from = History(results / "shop")
    withdraw(results / "shop/latest")
    assert planned_from.is_outdated()
    prune(results, old_versions=False)
    assert list(results.rglob("*latest*")) == []


def as_format_1(shop, parents):
    """Rewrites the manifests, giving some drops the parents that the first release would have."""
    for version in shop.history.versions:
        parent = parents.get(version.version, version.parent)
        version.replace(format=1, parent=parent, code={"sha256": "old"}).save(
            shop.history.folder / version.reference.path / "manifest.json"
        )


def test_prune_does_not_change_what_a_correction_of_format_1_inherits_from(shop):
    fill(shop, MONTHS[:2], m2="vanish")
    bad = shop.history.current[-1]
    fill(shop, MONTHS[:2])
    as_format_1(shop, {shop.history.current[-1].version: bad.reference})
    shop.run()
    prune(shop.results, old_versions=True)
    assert "2025-02 rests on a replaced version of 2025-02. The first release chose so" in shop.run()
    assert (shop.computed, shop.history.current[-1].parent) == ([], bad.reference)


def test_earlier_bytes_in_an_overwritten_file_of_format_1_are_the_next_period(shop):
    for month in MONTHS[:2]:
        shop.put("customers", table(month))
        shop.run()
    as_format_1(shop, {})
    shop.put("customers", table(MONTHS[0]))
    shop.run()
    assert shop.history.current[2].parent == shop.history.current[1].reference


def same_but_for_numbers(ours, theirs):
    pairs = pd.DataFrame({"ours": ours, "theirs": theirs}).drop_duplicates()
    return pairs["ours"].is_unique and pairs["theirs"].is_unique


@pytest.mark.parametrize("seed", range(4))
def test_any_history_ends_as_a_fresh_run_on_the_final_files(shop, seed):
    chance, final, published = random.Random(seed), {}, {}
    months = MONTHS[:4]
    for step in range(8):
        action = chance.choice(["put", "put", "put", "withdraw", "delete", "prune"]) if step > 1 else "put"
        month = chance.choice(months if action == "put" else sorted(final) or months)
        if action == "put":  # which adds, adds late or corrects
            final[month] = month, chance.choice(["none", "none", "appear", "vanish"]), step
            shop.put(month, table(*final[month]))
        elif action == "withdraw" and month in final:
            withdraw(shop.version(final.pop(month)[0]))
        elif action == "delete":
            (shop.data / f"{month}.csv").unlink(missing_ok=True)
        elif action == "prune":
            prune(shop.results, old_versions=True)
        told, history = shop.run(), shop.history
        assert current(shop) == sorted(final)

        # A drop whose file is gone cannot follow an earlier one, and says so. Up to there, all is as if fresh.
        stale = [setback.drop for setback in history.staleness()]
        assert all(f"{month} rests on" in told or f"{month} was computed without" in told for month in stale)
        assert not any((shop.data / f"{month}.csv").exists() for month in stale)
        sound = [final[month] for month in sorted(final) if not stale or month < stale[0]]
        for count, (month, *_) in enumerate(sound, 1):
            assert same_but_for_numbers(shop.segments(month), fresh(*sound[:count]).assignments["segment"])
        for version in history.versions:
            assert published.setdefault((version.version, version.sequence), version) == version
        assert verify(shop.results)[1] == []
    for month in final:
        shop.put(month, table(*final[month]))
    shop.run()
    tables = [final[month] for month in sorted(final)]
    assert not tables or same_but_for_numbers(
        shop.segments(tables[-1][0]), fresh(*tables).assignments["segment"]
    )
