"""Four databases that hold frames as tables and run a model's SQL, with their default settings."""

import os
import sqlite3
from contextlib import contextmanager

import duckdb
import pandas as pd
import psycopg
import pymysql
import pytest
from psycopg.types.string import TextLoader

from segmentry.export.sql import model_sql

DIALECTS = ["duckdb", "postgres", "sqlite", "mariadb"]


def server(variable):
    if variable not in os.environ:
        pytest.skip(f'needs a server named in {variable}; start one with: eval "$(.ci/databases start)"')
    return os.environ[variable]


class Engine:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection
        self.cursor = connection if dialect == "duckdb" else connection.cursor()

    def quoted(self, name):
        mark = "`" if self.dialect == "mariadb" else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def put(self, table, frame, **types):
        """`table` is SQL. `types` are those of some columns."""
        kinds = {"f": "double precision", "i": "bigint", "b": "boolean", "O": "text", "M": "timestamp"}
        kinds |= {"M": "datetime(6)"} if self.dialect == "mariadb" else {}
        columns = (f"{self.quoted(n)} {types.get(n, kinds[cells.dtype.kind])}" for n, cells in frame.items())
        self.cursor.execute(f"DROP TABLE IF EXISTS {table}")
        self.cursor.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        if self.dialect == "duckdb":
            self.cursor.register("given", frame)
            self.cursor.execute(f"INSERT INTO {table} FROM given")
            return
        if self.dialect == "mariadb":  # which has no infinity
            frame = frame.replace([float("inf"), -float("inf")], float("nan"))
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        rows = [[str(cell) if isinstance(cell, pd.Timestamp) else cell for cell in row] for row in cells]
        if self.dialect == "postgres":
            with self.cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["?" if self.dialect == "sqlite" else "%s"] * frame.shape[1])
            self.cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def run(self, model, **options):
        self.cursor.execute(model_sql(model, self.dialect, **options))
        return pd.DataFrame(list(self.cursor.fetchall()), columns=[c[0] for c in self.cursor.description])

    def add_schema(self, name):
        statement = "ATTACH ':memory:' AS {}" if self.dialect == "sqlite" else "CREATE SCHEMA {}"
        self.cursor.execute(statement.format(self.quoted(name)))


@contextmanager
def opened(dialect):
    """Nothing that it makes outlasts it."""
    own = f"segmentry_sql_{os.getpid()}"
    if dialect == "postgres":  # in a transaction that is never committed
        engine = Engine(dialect, psycopg.connect(server("SEGMENTRY_TEST_POSTGRES")))
        engine.cursor.adapters.register_loader("timestamp", TextLoader)  # Python has no `infinity`
        engine.cursor.execute(f"CREATE SCHEMA {own}; SET search_path = {own}")
    elif dialect == "mariadb":
        engine = Engine(dialect, pymysql.connect(unix_socket=server("SEGMENTRY_TEST_MARIADB"), user="root"))
        engine.cursor.execute(f"CREATE DATABASE {own}")
        engine.cursor.execute(f"USE {own}")
    else:
        engine = Engine(dialect, duckdb.connect() if dialect == "duckdb" else sqlite3.connect(":memory:"))
    try:
        yield engine
    finally:
        if dialect == "mariadb":
            engine.cursor.execute(f"SHOW DATABASES LIKE '{own}%'")
            for (name,) in engine.cursor.fetchall():
                engine.cursor.execute(f"DROP DATABASE {engine.quoted(name)}")
        engine.connection.close()


def each_engine():
    for dialect in DIALECTS:
        with opened(dialect) as engine:
            yield engine
