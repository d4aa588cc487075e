import re

import pytest
from studyfolder import StudyFolder
from support import customers

from segmentry import SegmentryError
from segmentry.ingest.drops import find_drops
from segmentry.ingest.remote import bucket as module
from segmentry.ingest.remote.fetching import fetch


def downloads(caplog):
    found = re.findall(r"GET /shop/([^?\s]+) ", caplog.text)
    caplog.clear()
    return sorted(found)


def test_a_folder_is_a_folder_of_drops_and_travels_once(bucket, tmp_path, caplog):
    def put(key, seed):
        bucket.put_object(Key=key, Body=customers(seed=seed).to_csv(index=False))

    study = StudyFolder(tmp_path)
    put("crm/2025-01.csv", 0)
    put("crm-old/2025-02.csv", 1)
    bucket.put_object(Key="crm/", Body="")
    bucket.put_object(Key="crm/film.mp4", Body="large")
    assert "film.mp4 (not a table)" in study.run(data="s3://shop/crm")
    assert downloads(caplog) == ["crm/2025-01.csv"]

    put("crm/2025-02.csv", 1)
    study.run(data="s3://shop/crm/")
    assert (downloads(caplog), study.computed) == (["crm/2025-02.csv"], ["2025-02"])

    bucket.Object("crm/2025-01.csv").delete()
    study.run(data="s3://shop/crm")
    assert (downloads(caplog), study.computed) == ([], [])
    assert [version.drop for version in study.history.current] == ["2025-01", "2025-02"]


def test_the_copy_follows_the_bucket(bucket, tmp_path):
    def copied():
        drops = find_drops(fetch("s3://shop/t.csv", tmp_path, "shop")).drops
        return [part.read_text() for drop in drops for part in drop.parts]

    for key in ("t.csv/part-00000.csv", "t.csv/part-00001.csv", "t.csv/_SUCCESS", "t.csv/_temporary/x.csv"):
        bucket.put_object(Key=key, Body="a,b\n1,2\n" * key.endswith("csv"))
    assert copied() == ["a,b\n1,2\n"] * 2
    bucket.Object("t.csv/part-00001.csv").delete()
    bucket.put_object(Key="t.csv/part-00000.csv", Body="a,b\n3,4\n")
    assert copied() == ["a,b\n3,4\n"]
    bucket.put_object(Key="t.csv", Body="a,b\n5,6\n")
    assert copied() == ["a,b\n5,6\n"]


def test_what_cannot_be_fetched_says_why(bucket, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "ATTEMPTS", 1)
    bucket.put_object(Key="odd/../../../../out.csv", Body="a,b\n1,2\n")
    for url, message in [
        ("s3://shop/missing.csv", "no file or folder 'missing.csv'"),
        ("s3://other/t.csv", "bucket does not exist"),
        ("s3://shop/odd", r"'\.\.' in its key"),
        ("s3://key:hunter2@shop/t.csv?endpoint_url=http://127.0.0.1:1", "Could not connect"),
        ("s3://shop/t.csv?secret=hunter2", "no options but"),
    ]:
        with pytest.raises(SegmentryError, match=message) as caught:
            fetch(url, tmp_path / "a" / "b" / "c", "shop")
        assert "hunter2" not in str(caught.value)
    assert not list(tmp_path.rglob("*.csv"))


def test_a_joined_file_in_the_folder_is_no_drop(bucket, tmp_path):
    rows = customers().assign(plan_id=lambda frame: frame.index % 2)
    bucket.put_object(Key="crm/2024-01.csv", Body=rows.to_csv(index=False))
    bucket.put_object(Key="crm/plans.csv", Body="plan_id,fee\n0,1\n1,5\n")
    study = StudyFolder(tmp_path)
    study.run(data="s3://shop/crm", prepare={"join": {"data": "s3://shop/crm/plans.csv", "key": "plan_id"}})
    assert [version.drop for version in study.history.current] == ["2024-01"]
