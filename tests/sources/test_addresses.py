import sys
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentry import SegmentryError
from segmentry.config.load import load_studies, load_study, read_yaml
from segmentry.config.preparing import DatabaseSource
from segmentry.ingest.remote.address import explained, parse
from segmentry.ingest.remote.fetching import fetch
from segmentry.runner.settings import resolve

PASSWORDS = st.text("ab1@:/?#&=%${} '\"\\é", min_size=1, max_size=12)


@given(PASSWORDS)
def test_a_password_arrives_whole_from_a_variable_or_escaped(password):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECRET", password)
        for written in ("${SECRET}", quote(password, safe="")):
            found = parse(f"postgresql://me:{written}@db.test:5433/shop?password={written}&sslmode=require")
            assert (found.user, found.host, found.port, found.path) == ("me", "db.test", 5433, "shop")
            assert found.password == password
            assert found.options == {"password": password, "sslmode": "require"}


@pytest.mark.parametrize("password", ["p@ss", "p@ss/w#rd", "12/ab", "a?b=c", "a:b@c:d@", "two words", "100%"])
def test_an_unescaped_password_is_told_from_the_host(password):
    found = parse(f"postgres://me@corp:{password}@[::1]:5433/shop?application_name=a@b")
    assert (found.kind, found.user, found.password, found.host) == ("postgresql", "me@corp", password, "::1")
    assert (found.path, found.options) == ("shop", {"application_name": "a@b"})


def test_a_key_may_hold_what_a_url_reserves():
    found = parse("s3://shop/ann@corp/50% off?/a#b.csv")
    assert (found.host, found.path, found.password) == ("shop", "ann@corp/50% off?/a#b.csv", "")


def test_a_librarys_message_loses_every_spelling_of_the_password():
    address = parse("postgresql://me:a%20b%2Fc@db.test/shop?token=tok3n")
    with pytest.raises(SegmentryError) as caught, explained(address, "It failed"):
        raise RuntimeError("a b/c, a+b%2Fc and tok3n for me\nsecond line")
    assert str(caught.value) == "It failed: ***, *** and *** for me."


@pytest.mark.parametrize(
    "data",
    [
        "[postgresql://me:hunter2@db.test/shop]",
        "{url: 'postgresql://me:hunter2@db.test/shop'}",
        "{url: postgresql://me:a,hunter2@db.test/shop, table: t}",
        "{url: ['postgresql://me:hunter2@db.test/shop'], table: t}",
        "{url: postgresql://me:hunter2${X}@db.test/shop, table: t}",
    ],
)
def test_a_mistake_in_the_settings_does_not_repeat_the_url(data, tmp_path):
    (tmp_path / "c.yaml").write_text(f"studies:\n  shop:\n    data: {data}\n")
    with pytest.raises(SegmentryError) as caught:
        load_studies(read_yaml(tmp_path / "c.yaml"))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"url": "postgresql://me:${NOT_SET}@127.0.0.1:1/shop", "table": "t"}, "variable NOT_SET"),
        ({"url": "${NOT_SET}", "table": "t"}, "variable NOT_SET"),
        ({"url": "postgresql://me:hunter2@127.0.0.1:1/shop", "table": "t"}, "could not be reached.*refused"),
        ({"url": "postgresql://me@127.0.0.1:1/shop?pasword=hunter2", "table": "t"}, "could not be reached"),
        ({"url": "postgresql://me:hunter2/shop", "table": "t"}, "cannot be read"),
        ({"url": "host=127.0.0.1 password=hunter2", "table": "t"}, "cannot be read"),
        ({"url": "nosuchbase://me:hunter2@127.0.0.1:1/shop", "table": "t"}, "needs a driver"),
        ({"url": "sqlite://shop.db", "table": "t"}, "sqlite:///shop.db"),
        ("postgresql://me:hunter2@127.0.0.1:1/shop", "table or a query"),
    ],
)
def test_a_source_that_cannot_be_reached_says_why(data, message, tmp_path):
    with pytest.raises(SegmentryError, match=message) as caught:
        fetch(load_study({"data": data}).data, tmp_path, "shop")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("module", "data", "extra"),
    [
        ("psycopg", DatabaseSource(url="postgresql://127.0.0.1:1/shop", table="t"), "postgres"),
        ("pymysql", DatabaseSource(url="mysql://127.0.0.1:1/shop", table="t"), "mysql"),
        ("boto3", "s3://shop/t.csv", "s3"),
    ],
)
def test_a_missing_driver_names_its_extra(module, data, extra, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SegmentryError, match=rf"pip install '\.\[{extra}\]'"):
        fetch(data, tmp_path, "shop")


def test_a_database_file_is_found_beside_the_config(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP", "sqlite:///shop.db")
    config = {"studies": {"shop": {"data": {"url": "${SHOP}", "table": "t"}}}}
    assert resolve(config, [tmp_path / "c.yaml"]).studies["shop"].data.url == f"sqlite:///{tmp_path}/shop.db"


@pytest.mark.parametrize("password", ["p@ss?a=b", "p@ss/x?y=z", "12?a=b"])
@pytest.mark.parametrize("place", ["db.test/shop", "[::1]:5433", "${HOST}/shop"])
def test_no_part_of_a_password_is_taken_for_the_host(password, place):
    with pytest.raises(SegmentryError, match="two ways"):
        parse(f"postgresql://me:{password}@{place}")
