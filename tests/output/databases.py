"""Running an exported query on real databases.

PostgreSQL is used only if SOLVERLEARN_POSTGRES is set: to a connection string, or to nothing for the PG variables.
"""

import os
import sqlite3
from contextlib import closing

import duckdb
import psycopg
import pytest

POSTGRES = os.environ.get("SOLVERLEARN_POSTGRES")
AT_HAND = ["sqlite", "duckdb", *["postgres"] * (POSTGRES is not None)]
each_database = pytest.mark.parametrize(
    "database",
    ["sqlite", "duckdb", pytest.param("postgres", marks=pytest.mark.skipif(POSTGRES is None, reason="no PostgreSQL"))],
)
_CONNECT = {
    "sqlite": lambda: sqlite3.connect(":memory:"),
    "duckdb": lambda: duckdb.connect(config={"threads": 1}),
    "postgres": lambda: psycopg.connect(POSTGRES),
}


def rows_from(database, query, types, rows):
    """`types` gives each column's SQL type by name. The rows must come back in their order."""
    mark = "%s" if database == "postgres" else "?"
    columns = ", ".join(f""""{name.replace('"', '""')}" {kind}""" for name, kind in types.items())
    with closing(_CONNECT[database]()) as connection:
        connection.execute(f"CREATE TEMPORARY TABLE data (place INTEGER, {columns})")
        for place, row in enumerate(rows):
            connection.execute(f"INSERT INTO data VALUES ({', '.join([mark] * (len(row) + 1))})", [place, *row])
        if database != "sqlite":
            connection.execute("SET TimeZone = 'Asia/Kolkata'")
        if any("ZONE" in kind for kind in types.values()):  # To fetch one, DuckDB would need another library.
            query = f"SELECT place, rule, prediction FROM ({query.strip().rstrip(';')}) AS whole"
        fetched = connection.execute(query).fetchall()
    assert [row[0] for row in fetched] == list(range(len(rows)))
    return fetched


def predicted_by(database, query, types, rows):
    return [None if row[-1] is None else str(row[-1]) for row in rows_from(database, query, types, rows)]
