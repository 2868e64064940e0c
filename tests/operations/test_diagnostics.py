"""The sys views, and sys.diagnose on slow queries whose cause is known."""

import threading

import psycopg
import pytest

from harness.gateway import ADMINS
from harness.processes import eventually

USERS = {**ADMINS, "bi": {"password": "bi", "roles": ["analyst"]}}


@pytest.fixture
def shop(sources, start_gateway):
    sources["pg"].execute("""
        CREATE TABLE words AS SELECT n, 'word ' || n AS word FROM generate_series(1, 30000) n;
        CREATE TABLE grown (n int) WITH (autovacuum_enabled = off);
        INSERT INTO grown SELECT generate_series(1, 10);
        CREATE INDEX by_n ON words (n);
        CREATE VIEW sleepy AS SELECT 1 AS n FROM pg_sleep(0.4);
        ANALYZE;
        INSERT INTO grown SELECT generate_series(1, 500000)""")
    sources["lite"].execute("""
        CREATE TABLE words (word text);
        WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 300000)
        INSERT INTO words SELECT 'word ' || n FROM s""")
    return start_gateway({"sources": {name: {"url": sources[name].url} for name in ("pg", "lite")}, "users": USERS,
                          "roles": {"analyst": {"select": ["pg.grown"]}}})


def findings(connection, request=""):
    rows = connection.execute(f"SELECT * FROM sys.diagnose({request})").fetchall()
    assert sum(row[2] for row in rows if row[0] == "time") == pytest.approx(rows[0][2], abs=1)
    return {topic: (subject, detail) for topic, subject, _, detail in reversed(rows)}


def run_planned(connection, query):
    """The first run of a gateway's first query also waits for the catalog, which would outweigh the staged cause."""
    for _ in range(2):
        connection.execute(query)


def test_names_stale_statistics(shop):
    with shop.connect() as connection:
        connection.execute("CALL sys.set_table_stats('pg.grown', 10)")
        run_planned(connection, "SELECT n FROM pg.grown")
        found = findings(connection)
        assert found["cause"] == ("statistics", "Source Scan on pg expected 10 rows and got 500010.")
        assert "ANALYZE" in found["advice"][1]


def test_names_a_function_that_cannot_be_pushed(shop):
    with shop.connect() as connection:
        run_planned(connection, "SELECT word FROM lite.words WHERE md5(word) = 'none'")
        subject, detail = findings(connection)["cause"]
        assert subject == "pushdown" and "md5" in detail and "300000 rows" in detail


def test_names_a_slow_client(shop):
    with shop.connect() as connection, shop.connect() as admin:
        connection.execute("SELECT count(*) FROM pg.words")
        connection.pgconn.send_query(b"SELECT repeat(word, 100) FROM pg.words")
        stalled = "SELECT FROM sys.requests WHERE sql LIKE 'SELECT repeat%' AND total_ms > 2000"
        assert eventually(lambda: admin.execute(stalled).rowcount)
        while connection.pgconn.get_result():
            pass
        assert findings(connection)["cause"][0] == "client"


def test_names_a_slow_source(shop):
    with shop.connect() as connection:
        run_planned(connection, "SELECT count(*) FROM pg.sleepy")
        assert findings(connection)["cause"][0] == "source pg"


def test_names_the_index_that_would_help(shop, sources):
    def advice_while_locked(query):
        with sources["pg"].connect() as blocker:
            blocker.execute("BEGIN; LOCK words")
            thread = threading.Thread(target=connection.execute, args=[query])
            thread.start()
            assert eventually(lambda: admin.execute("SELECT FROM sys.recent_source_commands WHERE running AND total_ms > 300").rowcount)
        thread.join()
        return findings(connection)["advice"][1]

    with shop.connect() as connection, shop.connect() as admin:
        cast = "SELECT word FROM pg.words WHERE n::text = '7'"
        note = "The cast of n to text keeps the source from using the index by_n of pg.words"
        assert note in str(connection.execute(f"EXPLAIN {cast}").fetchall())
        assert "the index by_n can be used" in advice_while_locked(cast)
        assert "Create an index on word" in advice_while_locked("SELECT n FROM pg.words WHERE word = 'word 7'")


def test_keeps_the_operators_of_a_command_that_was_not_short(shop):
    with shop.connect() as connection:
        connection.execute("SELECT word FROM lite.words WHERE md5(word) = 'none'")
        assert connection.execute("""
            SELECT s.source, s.rows, s.sql LIKE 'SELECT%', f.detail LIKE '%md5%'
            FROM sys.command_operators s JOIN sys.command_operators f ON (f.request_id, f.node_id) = (s.request_id, s.parent_id)
            WHERE s.source IS NOT NULL""").fetchall() == [("lite", 300000, True, True)]


def test_tells_a_user_nothing_of_tables_behind_a_view(sources, start_gateway):
    sources["pg"].execute("CREATE TABLE payroll AS SELECT generate_series(0, 76) AS n")
    gateway = start_gateway({"sources": {"pg": {"url": sources["pg"].url}}, "users": USERS,
                             "views": {"public.v": "SELECT n FROM pg.payroll WHERE n < 3"}, "settings": {"log_plan_min_duration": 0},
                             "roles": {"analyst": {"select": ["public.v"]}}})
    with gateway.connect(user="bi", password="bi") as user, gateway.connect() as admin:
        user.execute("SET SHOWPLAN DEBUG")
        seen = [user.execute(sql).fetchall() for sql in ("EXPLAIN ANALYZE VERBOSE TABLE v", "TABLE v", "SHOW PLAN", "SHOW ANNOTATIONS")]
        request, = user.execute("SELECT request_id FROM sys.commands WHERE sql = 'TABLE v'").fetchone()
        sources["pg"].execute("ALTER TABLE payroll RENAME TO moved; CREATE VIEW payroll AS SELECT 1 / n AS n FROM moved")
        with pytest.raises(psycopg.errors.DivisionByZero) as raised:
            user.execute("TABLE v")
        seen += [str(raised.value), findings(user, request)]
        seen += [user.execute(f"TABLE sys.{view}").fetchall()
                 for view in ("commands", "recent_commands", "source_commands", "recent_source_commands", "command_operators")]
        assert "payroll" not in str(seen) and '"pg"' not in str(seen) and "source pg" not in str(seen)
        assert "payroll" in admin.execute(f"SELECT plan FROM sys.commands WHERE request_id = {request}").fetchone()[0]


def test_an_error_quotes_no_value_that_a_mask_hides(sources, start_gateway):
    sources["lite"].execute("CREATE TABLE t (id int, n int); INSERT INTO t VALUES (1, 'private')")
    gateway = start_gateway({"sources": {"lite": {"url": sources["lite"].url}}, "users": USERS,
                             "roles": {"analyst": {"select": ["lite.t"]}}, "tables": {"lite.t": {"masks": {"n": "n / 1000"}}}})
    with gateway.connect(user="bi", password="bi") as user, gateway.connect() as admin:
        with pytest.raises(psycopg.DataError) as raised:
            user.execute("SELECT n FROM lite.t")
        errors = "SELECT error FROM sys.commands WHERE sqlstate IS NOT NULL"
        assert "private" not in str(raised.value) + str(user.execute(errors).fetchall())
        assert "private" in admin.execute(errors).fetchone()[0]


def test_shows_a_running_request_and_then_its_failure(shop):
    def run_until_cancelled(connection):
        with pytest.raises(psycopg.errors.QueryCanceled):
            connection.execute("SELECT pg_sleep(30), n FROM pg.words")

    with shop.connect() as admin, shop.connect(application_name="report") as worker:
        worker.execute("SET statement_timeout = '15s'; SET pdqpriority = 10; SET query_band = 'job=night;'")
        thread = threading.Thread(target=run_until_cancelled, args=[worker])
        thread.start()
        watched = """SELECT r.request_id, r.session_id, s.state, g.waiting
                     FROM sys.requests r JOIN sys.sessions s USING (session_id) JOIN sys.grants g USING (request_id)
                       JOIN sys.operators o USING (request_id)
                     WHERE s.band LIKE '%job=night%' AND r.band = s.band AND r.application = 'report'
                       AND o.operator = 'Source Scan on pg' AND r.source_queries > 0"""
        assert eventually(lambda: admin.execute(watched).rowcount)
        request, session, state, waiting = admin.execute(watched).fetchone()
        assert (session, state, waiting) == (worker.info.backend_pid, "active", False)
        assert findings(admin, request)["state"][0] == "running"

        admin.execute(f"SELECT pg_cancel_backend({session})")
        thread.join()
        assert admin.execute(f"""
            SELECT c.sqlstate, s.source, s.sql LIKE 'SELECT%words%'
            FROM sys.commands c JOIN sys.source_commands s USING (request_id) WHERE request_id = {request}
            """).fetchone() == ("57014", "pg", True)


def test_users_see_only_their_own(shop):
    with shop.connect() as admin, shop.connect(user="bi", password="bi") as user:
        admin.execute("SELECT max(word) FROM pg.words")
        user.execute("SELECT 1")
        request, = admin.execute("SELECT max(request_id) FROM sys.commands WHERE user_name = 'test'").fetchone()
        for view in "commands", "requests", "sessions":
            assert user.execute(f"SELECT DISTINCT user_name FROM sys.{view}").fetchall() == [("bi",)]
        assert user.execute("SELECT * FROM sys.source_commands").fetchall() == []
        assert user.execute("SELECT DISTINCT table_name FROM sys.statistics").fetchall() == [("grown",)]
        assert user.execute("SELECT DISTINCT source FROM sys.capabilities").fetchall() == [("pg",)]
        with pytest.raises(psycopg.errors.UndefinedObject):
            findings(user, request)


def test_shows_what_the_planner_works_from(shop):
    with shop.connect() as connection:
        assert connection.execute("""SELECT origin, rows, distinct_values FROM sys.statistics
                                     WHERE schema_name = 'pg' AND table_name = 'words' AND column_name = 'n'
                                     """).fetchall() == [("source", 30000, 30000)]
        assert connection.execute("""SELECT source FROM sys.capabilities
                                     WHERE kind = 'function' AND name LIKE 'md5%' GROUP BY 1""").fetchall() == [("pg",)]
        counts = [connection.execute("SELECT hits, misses FROM sys.plan_cache").fetchone() for _ in range(3)]
        assert counts[2] == (counts[1][0] + 1, counts[1][1])


def test_leaves_out_literals_when_the_log_does(start_gateway):
    with start_gateway({"log": {"literals": False}}).connect() as connection:
        with pytest.raises(psycopg.errors.InvalidTextRepresentation):
            connection.execute("SELECT 'private'::int")
        assert connection.execute("SELECT sql, error FROM sys.commands WHERE sqlstate = '22P02'").fetchall() == [
            ("SELECT ?::int", None)]


def test_keeps_failures_when_short_commands_are_forgotten(gateway):
    with gateway.connect() as connection:
        with pytest.raises(psycopg.errors.DivisionByZero):
            connection.execute("SELECT 1 / 0")
        connection.execute("SELECT 1;" * 1100)
        assert connection.execute("""SELECT count(*) FILTER (WHERE sqlstate = '22012'), count(*) BETWEEN 1000 AND 1010
                                     FROM sys.recent_commands""").fetchone() == (1, True)
