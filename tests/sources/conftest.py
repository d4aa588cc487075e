"""Real databases, and moto's S3 server on loopback."""

import logging
import os
import sqlite3
from contextlib import closing
from urllib.parse import urlencode

import duckdb
import psycopg
import pytest
from psycopg import sql

PASSWORD = "p@ss/w:rd#?a=1&%41 '$Zq7"


class Store:
    """A database, reached without Segmentry."""

    def __init__(self, kind, url, connect):
        self.kind, self.url, self._connect = kind, url, connect

    def run(self, *statements):
        """Returns the last one's rows."""
        with closing(self._connect()) as connection:
            for statement in statements:
                cursor = connection.execute(statement)
                rows = cursor.fetchall() if cursor.description else None
        return rows

    def put(self, name, frame):
        kinds = {"f": "double precision", "i": "bigint", "M": "timestamp", "O": "text", "b": "boolean"}
        columns = ", ".join(f'"{column}" {kinds[cells.dtype.kind]}' for column, cells in frame.items())
        self.run(f"DROP TABLE IF EXISTS {name}", f"CREATE TABLE {name} ({columns})")
        with closing(self._connect()) as connection:
            if self.kind == "duckdb":
                connection.from_df(frame).insert_into(name)
            elif self.kind == "sqlite":
                connection.execute("BEGIN")
                frame.to_sql(name, connection, if_exists="append", index=False)
            else:
                with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
                        copy.write_row(row)


@pytest.fixture(scope="session")
def _role():
    """A role with a password, and a database of its own."""
    if "SEGMENTRY_TEST_POSTGRES" not in os.environ:
        pytest.skip("needs a PostgreSQL server; put its connection string in SEGMENTRY_TEST_POSTGRES")
    name = f"segmentry_{os.getpid()}"
    with psycopg.connect(os.environ["SEGMENTRY_TEST_POSTGRES"], autocommit=True) as server:
        server.execute(sql.SQL(f"CREATE ROLE {name} LOGIN PASSWORD {{}}").format(PASSWORD))
        server.execute(f"CREATE DATABASE {name} OWNER {name}")
        yield name, {"host": server.info.host, "port": server.info.port}
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")
        server.execute(f"DROP ROLE {name}")


@pytest.fixture
def postgres(_role, monkeypatch):
    name, place = _role
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    store = Store(
        "postgres",
        f"postgresql://{name}:${{SHOP_PASSWORD}}@/{name}?{urlencode(place)}",
        lambda: psycopg.connect(user=name, dbname=name, password=PASSWORD, autocommit=True, **place),
    )
    store.run("DROP SCHEMA IF EXISTS public, crm CASCADE", "CREATE SCHEMA public")
    return store


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "a [shop] #1.db"
    return Store("sqlite", f"sqlite:///{path}", lambda: sqlite3.connect(path, isolation_level=None))


@pytest.fixture
def duck(tmp_path):
    return Store(
        "duckdb", f"duckdb:///{tmp_path}/shop.duckdb", lambda: duckdb.connect(tmp_path / "shop.duckdb")
    )


@pytest.fixture(params=["postgres", "sqlite", "duck"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def _moto():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.INFO)  # its log shows what was downloaded
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(_moto, monkeypatch):
    import boto3

    monkeypatch.setenv("AWS_ENDPOINT_URL", _moto)
    bucket = boto3.resource("s3", endpoint_url=_moto).create_bucket(Bucket="shop")
    yield bucket
    bucket.objects.delete()
