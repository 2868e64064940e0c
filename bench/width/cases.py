"""Each group gives its cases at one size: a name, what Sluice does, and what the yardstick does."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import psycopg
from psycopg.pq import ExecStatus, Format

from harness.drivers import odbc_string
from harness.queries import Connection
from meter import Action
from shared.fetching import require_same_answer, through_libpq, through_psql, time_through_jdbc, time_through_odbc
from stage import Stage

Cases = Iterator[tuple[str, Action, Action]]
ALL_ROWS = "SELECT * FROM facts"


def extended(result_format: Format, connection: Connection, sql: str) -> None:
    assert connection.pgconn.exec_params(sql.encode(), [], result_format=result_format).status == ExecStatus.TUPLES_OK


def both(name: str, action: Callable[..., object], sides: tuple[Any, Any], *arguments: object) -> tuple[str, Action, Action]:
    return name, partial(action, sides[0], *arguments), partial(action, sides[1], *arguments)


def compared(named: dict[str, str], sides: tuple[Connection, Connection]) -> Cases:
    for name, sql in named.items():
        require_same_answer(name, sql, *sides)
        yield both(name, through_libpq, sides, sql)


def in_the_gateway(stage: Stage, named: dict[str, str]) -> Cases:
    """With pushdown on, PostgreSQL would be timed against itself."""
    return compared(named, (stage.connect(stage.sluice, options="-c pushdown=off"), stage.connect(stage.postgres)))


def reader(stage: Stage, source_url: str) -> Action:
    connection = stage.connect(stage.start_gateway(source_url).url)
    assert connection.execute("SELECT count(*) FROM facts").fetchone() == (stage.rows,)
    return partial(through_libpq, connection, ALL_ROWS)


def connectors(stage: Stage) -> Cases:
    for name, url in {
        "postgresql": f"{stage.postgres}?sslmode=disable", "mariadb": stage.database("my").url, "sqlite": stage.database("lite").url,
        "csv": stage.file_url("facts.csv", "COPY facts TO STDOUT (FORMAT csv, HEADER)"),
        "json": stage.file_url("facts.jsonl", "COPY (SELECT to_json(facts) FROM facts) TO STDOUT"),
    }.items():
        yield name, reader(stage, url), partial(through_libpq, stage.connect(stage.postgres), ALL_ROWS)


def odbc_sources(stage: Stage) -> Cases:
    """The yardstick is Sluice's native connector."""
    for name, kind, plain in ("postgresql", "pgc", "?sslmode=disable"), ("mariadb", "my", ""), ("sqlite", "lite", ""):
        yield name, reader(stage, "odbc:" + odbc_string(stage.database(kind).url) + plain.replace("?", ";")), reader(stage, stage.database(kind).url + plain)


def interfaces(stage: Stage) -> Cases:
    urls = stage.sluice, stage.postgres
    sides = stage.connect(urls[0]), stage.connect(urls[1])
    sql = f"{ALL_ROWS} WHERE id <= {stage.rows // 4}"
    yield both("simple", through_libpq, sides, sql)
    yield both("extended", partial(extended, Format.TEXT), sides, sql)
    yield both("binary", partial(extended, Format.BINARY), sides, sql)
    yield both("tls", through_libpq, (stage.connect(urls[0], sslmode="require"), stage.connect(urls[1], sslmode="require")), sql)
    yield both("jdbc", time_through_jdbc, urls, sql, 1)
    yield both("odbc", time_through_odbc, urls, sql, 1)


def copy(stage: Stage) -> Cases:
    def load(connection: Connection, form: str, data: bytes) -> None:
        connection.execute("CREATE TEMP TABLE loaded (id int, parent int, kind int, amount numeric(12,2), day date, note varchar(40))")
        with connection.cursor().copy(f"COPY loaded FROM STDIN (FORMAT {form})".encode()) as sink:
            sink.write(data)
        connection.execute("DROP TABLE loaded")

    sides = stage.connect(stage.sluice), stage.connect(stage.postgres)
    for form in "text", "csv", "binary":
        unload = f"COPY ({ALL_ROWS} WHERE id <= {stage.rows // 4}) TO STDOUT (FORMAT {form})"
        yield both(f"to {form}", through_psql, (f"{stage.sluice}?sslmode=disable", f"{stage.postgres}?sslmode=disable"), unload)
        with sides[1].cursor().copy(unload.encode()) as chunks:
            data = b"".join(chunks)
        yield both(f"from {form}", load, sides, form, data)


def cursors(stage: Stage) -> Cases:
    def walk(connection: Connection, declaration: str, steps: list[str]) -> None:
        for sql in "BEGIN", f"DECLARE c {declaration} FOR {ALL_ROWS} WHERE id <= {rows} ORDER BY id", *steps, "CLOSE c", "END":
            through_libpq(connection, sql)

    rows = stage.rows // 5
    sides = stage.connect(stage.sluice), stage.connect(stage.postgres)
    yield both("forward", walk, sides, "CURSOR", ["FETCH 100 c"] * (rows // 100))
    yield both("backward", walk, sides, "SCROLL CURSOR", ["MOVE ALL c"] + ["FETCH BACKWARD 100 c"] * (rows // 100))
    yield both("absolute", walk, sides, "SCROLL CURSOR", [f"FETCH ABSOLUTE {rows * (n * 7 % 20) // 20} c" for n in range(20)])
    yield both("with hold", walk, sides, "CURSOR WITH HOLD", ["COMMIT", "BEGIN", "FETCH ALL c"])


def windows(stage: Stage) -> Cases:
    calls = {
        "rank": "rank() OVER (PARTITION BY kind ORDER BY amount)",
        "lag": "lag(amount, 3) OVER (PARTITION BY kind ORDER BY id)",
        "running sum": "sum(amount) OVER (ORDER BY id)",
        "rows sum": "sum(amount) OVER (ORDER BY id ROWS BETWEEN 100 PRECEDING AND 100 FOLLOWING)",
        "rows max": "max(amount) OVER (ORDER BY id ROWS 20 PRECEDING)",
        "rows to the end": "sum(kind) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
        "range of days": "count(*) OVER (ORDER BY day RANGE interval '30 days' PRECEDING)",
        "groups": "sum(amount) OVER (ORDER BY kind GROUPS BETWEEN 2 PRECEDING AND 2 FOLLOWING)",
        "exclude": "sum(kind) OVER (ORDER BY id ROWS BETWEEN 5 PRECEDING AND 5 FOLLOWING EXCLUDE CURRENT ROW)",
        "nth_value": "nth_value(kind, 5) OVER (ORDER BY id ROWS 50 PRECEDING)",
        "string_agg": "length(string_agg(note, ',') OVER (ORDER BY id ROWS 3 PRECEDING))",
    }
    return in_the_gateway(stage, {name: f"SELECT sum(w) FROM (SELECT {call} AS w FROM few) s" for name, call in calls.items()})


def recursion(stage: Stage) -> Cases:
    rows = stage.rows // 10
    steps = {
        "counter": f"SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < {rows}",
        "tree": "SELECT 1 UNION ALL SELECT id FROM few JOIN r ON parent = n",
        "graph": f"SELECT 1 UNION SELECT (n * step + 1) % {rows} FROM r, (VALUES (2), (3), (7)) v(step)",
        "long chain": "SELECT 1 UNION ALL SELECT id FROM few JOIN r ON id = n + 1",
    }
    return in_the_gateway(stage, {name: f"WITH RECURSIVE r(n) AS ({step}) SELECT count(*), sum(n) FROM r" for name, step in steps.items()})


def catalogs(stage: Stage) -> Cases:
    urls = f"{stage.start_gateway(stage.many_tables).url}?sslmode=disable", stage.many_tables
    yield from compared({
        "tables": "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'public'",
        "columns": "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = 'public'",
        "one table's columns": "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 't7'",
        "one table's key": "SELECT column_name FROM information_schema.key_column_usage WHERE table_name = 't7'",
        "attributes": """SELECT relname, attname, format_type(atttypid, atttypmod) FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                         JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = 'public' AND relkind = 'r' AND attnum > 0""",
    }, (stage.connect(urls[0]), stage.connect(urls[1])))
    yield both(r"psql \dt", through_psql, urls, r"\dt")
    yield both(r"psql \d, 20 times", through_psql, urls, *(rf"\d t{n % stage.tables}" for n in range(20)))


def starts(stage: Stage) -> Cases:
    """To the first answer, beside the time in which PostgreSQL lists the same columns."""
    def start(keeps_state: bool) -> None:
        gateway = stage.start_gateway(stage.many_tables, kept if keeps_state else None)
        with gateway.connect() as connection:
            through_libpq(connection, "SELECT * FROM t7")
        gateway.stop()

    kept = stage.folder()
    start(True)
    listing = partial(through_psql, stage.many_tables, "COPY (SELECT * FROM information_schema.columns) TO STDOUT")
    yield "first", partial(start, False), listing
    yield "with kept state", partial(start, True), listing


def logins(stage: Stage) -> Cases:
    def connect(url: str, sslmode: str) -> None:
        for _ in range(stage.rows // 10000):
            with psycopg.connect(url, sslmode=sslmode, autocommit=True) as connection:
                through_libpq(connection, f"{ALL_ROWS} WHERE id = 7")

    yield both("plain", connect, (stage.sluice, stage.postgres), "disable")
    yield both("tls", connect, (stage.sluice, stage.postgres), "require")


GROUPS = {group.__name__: group for group in (connectors, odbc_sources, interfaces, copy, cursors, windows, recursion, catalogs, starts, logins)}
