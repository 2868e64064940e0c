"""The rows of materialised views: storing, refreshing and scanning them."""

import stat
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from harness.answers import ask, difference
from harness.gateway import ADMINS
from harness.processes import eventually
from harness.queries import value

USERS = {**ADMINS, "bi": {"password": "test", "select": ["public.m"]}}
CREATE = "CREATE MATERIALIZED VIEW public.m {} AS SELECT 12 / n AS n FROM pg.t {}"
READ = "SELECT n FROM public.m"


@pytest.fixture
def serve(sources, start_gateway, tmp_path):
    """Each gateway of a test has the same state folder."""
    sources["pg"].execute("CREATE TABLE t AS SELECT 1 AS n")
    base = {"sources": {"pg": {"url": sources["pg"].url}}, "users": USERS, "state": str(tmp_path)}
    return lambda **config: start_gateway({**base, **config})


@pytest.fixture
def store(sources):
    return lambda n: sources["pg"].execute(f"UPDATE t SET n = {n}")


def status(connection, columns):
    return connection.execute(f"SELECT {columns} FROM sys.matviews WHERE view_name = 'm'").fetchone()


def test_rows_change_only_with_a_refresh(serve, store):
    with serve().connect() as connection:
        connection.execute(CREATE.format("", ""))
        store(2)
        assert (value(connection, READ), value(connection, "/*+ NOCACHE */ " + READ)) == (12, 6)
        connection.execute("REFRESH MATERIALIZED VIEW public.m")
        assert value(connection, READ) == 6
        assert status(connection, "populated, rows, refreshes, age < '1 min', next_refresh") == (True, 1, 2, True, None)


def test_a_view_without_data_is_an_error(serve, tmp_path):
    with serve().connect() as connection:
        connection.execute(CREATE.format("", "WITH NO DATA"))
        for _ in range(2):
            with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="has not been populated"):
                connection.execute(READ)
            connection.execute("REFRESH MATERIALIZED VIEW public.m")
            assert value(connection, READ) == 12
            connection.execute("REFRESH MATERIALIZED VIEW public.m WITH NO DATA")
        connection.execute("REFRESH MATERIALIZED VIEW public.m; DROP MATERIALIZED VIEW public.m")
        assert status(connection, "1") is None
    assert list((tmp_path / "matviews").iterdir()) == []


def test_a_view_has_nothing_of_an_earlier_one_of_its_name(serve):
    with serve().connect() as connection:
        connection.execute("CREATE MATERIALIZED VIEW public.m AS SELECT 5 AS n")
        connection.execute("DROP MATERIALIZED VIEW public.m")
        connection.execute("CREATE MATERIALIZED VIEW public.m AS SELECT 'a' AS n, 'b' AS more WITH NO DATA")
        assert value(connection, "SELECT max(rows) FROM sys.statistics WHERE table_name = 'm'") is None
        connection.execute("REFRESH MATERIALIZED VIEW public.m")
        assert value(connection, READ + " WHERE more > 'a'") == "a"


def test_a_failed_refresh_keeps_the_old_rows(serve, store, tmp_path):
    gateway = serve()
    with gateway.connect() as connection, gateway.connect(user="bi") as reader:
        connection.execute(CREATE.format("", ""))
        store(0)
        with pytest.raises(psycopg.errors.DivisionByZero):
            connection.execute("REFRESH MATERIALIZED VIEW public.m")
        assert value(reader, READ) == 12
        assert status(connection, "failures, sqlstate, error LIKE '%division%'") == (1, "22012", True)
        assert status(reader, "failures, error") == (1, None)
        assert len(list((tmp_path / "matviews").iterdir())) == 1
        store(3)
        connection.execute("REFRESH MATERIALIZED VIEW CONCURRENTLY public.m")
        assert status(connection, "failures, error") == (0, None)


def test_readers_never_wait_and_a_refresh_can_be_cancelled(serve, sources, store):
    gateway = serve()
    with gateway.connect() as refresher, gateway.connect() as reader, ThreadPoolExecutor() as pool:
        refresher.execute(CREATE.format("", ""))
        store(2)
        with sources["pg"].connect() as blocker, blocker.transaction():
            blocker.execute("LOCK t")
            refresh = pool.submit(refresher.execute, "REFRESH MATERIALIZED VIEW public.m")
            assert eventually(lambda: status(reader, "refreshing") == (True,))
            assert value(reader, READ) == 12
            refresher.cancel()
            assert isinstance(refresh.exception(), psycopg.errors.QueryCanceled)
        assert value(reader, READ) == 12


@pytest.mark.parametrize("end", ["COMMIT", "COMMIT AND CHAIN"])
def test_a_repeatable_read_keeps_its_version(serve, store, end):
    gateway = serve()
    with gateway.connect() as refresher, gateway.connect() as reader:
        refresher.execute(CREATE.format("", ""))
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        assert value(reader, READ) == 12
        store(2)
        refresher.execute("REFRESH MATERIALIZED VIEW public.m")
        assert value(reader, READ) == 12
        reader.execute(end)
        assert value(reader, READ) == 6


def test_a_schedule_fills_and_refreshes_and_outlasts_failures(serve, store):
    view = {"sql": "SELECT 12 / n AS n FROM pg.t", "materialized": True, "refresh_interval": "1s"}
    with serve(views={"public.m": view}).connect() as connection:
        assert value(connection, READ) == 12
        store(0)
        assert eventually(lambda: status(connection, "failures > 0") == (True,))
        assert value(connection, READ) == 12
        store(2)
        assert eventually(lambda: value(connection, READ) == 6)
        assert value(connection, "SELECT count(*) >= 3 FROM sys.commands WHERE application = 'sluice refresh'")


def test_rows_outlive_a_crash_and_their_source(serve, sources, store, tmp_path):
    first = serve()
    with first.connect() as connection:
        connection.execute(CREATE.format("", ""))
        before = status(connection, "last_refresh")
    first.kill()
    store(2)
    file, = (tmp_path / "matviews").iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file.parent, file)] == [0o700, 0o600]
    (file.parent / "sluice-partial-123456").write_text("half a refresh")
    with serve(sources={"pg": {"url": sources["pg"].url, "paused": True}}).connect() as connection:
        assert (value(connection, READ), status(connection, "last_refresh")) == (12, before)
        assert eventually(lambda: value(connection, "SELECT max(rows) FROM sys.statistics WHERE table_name = 'm'") == 1)
    assert list(file.parent.iterdir()) == [file]


def test_rows_of_another_definition_or_a_damaged_file_are_never_served(serve, tmp_path):
    def serve_view(sql):
        return serve(views={"public.m": {"sql": sql, "materialized": True}})

    def answer_of(gateway):
        try:
            with gateway.connect() as connection:
                return value(connection, READ)
        finally:
            gateway.stop()

    assert [answer_of(serve_view(f"SELECT {n} AS n")) for n in (1, 2)] == [1, 2]
    file, = (tmp_path / "matviews").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert answer_of(serve_view("SELECT 2 AS n")) == 2
    content = file.read_bytes()
    file.write_bytes(content[:1] + b"\x07" + content[2:])
    with pytest.raises(psycopg.errors.DataCorrupted):
        answer_of(serve_view("SELECT 2 AS n"))


def test_scans_give_what_postgresql_gives(start_gateway, reference):
    create = """CREATE MATERIALIZED VIEW public.m AS
        SELECT g AS id, nullif(g % 7, 3) AS kind, CASE WHEN g > 9000 THEN date '2020-01-01' + g / 100 END AS day,
               CASE WHEN g % 1000 = 0 THEN 1e30 ELSE 0.25 END * g AS amount, nullif(repeat('é', g % 4), '') AS word,
               CASE WHEN g % 5000 = 0 THEN ARRAY[g, NULL] END AS pair, g * interval '1 s' AS span, g / 8::float8 AS part
        FROM generate_series(1, 140000) g"""
    queries = [
        "SELECT kind, count(*), count(day), sum(amount), max(word), max(span), max(part) FROM m GROUP BY 1",
        "SELECT count(*) FROM m", "SELECT * FROM m WHERE pair IS NOT NULL", "SELECT id FROM m WHERE id IN (1, 139999, NULL)",
        "SELECT count(*) FROM m WHERE day IS NULL", "SELECT count(*) FROM m WHERE day > '2023-06-01' OR id = 5",
        "SELECT count(*) FROM m WHERE day <= date '2020-01-01' + 91", "SELECT count(*) FROM m WHERE id = NULL::int",
        "SELECT count(*) FROM m a JOIN m b ON b.id = a.id + 1 WHERE a.id < 3000",
        *(f"SELECT count(*), min(id) FROM m WHERE {left} {op} {right}" for op in ("<", "<=", "=", "<>", ">=", ">")
          for edge in (2048, 2049) for left, right in (("id", edge), (f"{edge}::int8", "id"))),
    ]
    with start_gateway().connect() as connection, reference.connect() as oracle:
        for side in connection, oracle:
            side.execute(create)
        for query in queries:
            assert difference(ask(connection, query, False), ask(oracle, query, False), query) is None, query
        plan = str(connection.execute("EXPLAIN ANALYZE SELECT word FROM m WHERE id = 70000").fetchall())
        assert "parts skipped" in plan and "rows=140000 " in plan and "guess" not in plan
        assert value(connection, "SELECT distinct_values FROM sys.statistics WHERE column_name = 'kind'") == 6
