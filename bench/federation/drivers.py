"""Times a large fetch through the drivers that BI tools use. Much of the time is the driver's own, on both sides."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pyodbc

from harness.processes import run
from workloads import Timing, milliseconds

QUERY = "SELECT * FROM lineitem LIMIT 1000000"
FETCH_SIZE = 10000


def through_jdbc(url: str, query: str, repeats: int) -> float:
    parts = urlsplit(url)
    return float(run(["java", "-cp", "/usr/share/java/postgresql.jar", Path(__file__).resolve().with_name("Fetch.java"),
                      f"jdbc:postgresql://{parts.hostname}:{parts.port}{parts.path}?sslmode=disable",
                      parts.username, parts.password, query, FETCH_SIZE, repeats]))


def through_odbc(url: str, query: str, repeats: int) -> float:
    parts = urlsplit(url)
    with closing(pyodbc.connect(f"Driver=PostgreSQL Unicode;Server={parts.hostname};Port={parts.port};Database={parts.path[1:]};"
                                f"Uid={parts.username};Pwd={parts.password};SSLmode=disable", autocommit=True)) as connection:
        def fetch() -> None:
            with closing(connection.execute(query)) as cursor:
                while cursor.fetchmany(FETCH_SIZE):
                    pass

        return min(milliseconds(fetch) for _ in range(repeats))


def fetches(urls: tuple[str, str], repeats: int) -> Iterator[Timing]:
    for name, through in {"lineitem_jdbc": through_jdbc, "lineitem_odbc": through_odbc}.items():
        yield Timing(name, *(through(url, QUERY, repeats) for url in urls))
