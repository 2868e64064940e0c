"""The command log: its events, its files, and the views that read it."""

import json
import os
import stat

import psycopg
import pytest

from harness.processes import eventually
from harness.queries import sqlstate


@pytest.fixture
def serve(sources, start_gateway):
    sources["lite"].execute("CREATE TABLE t (n int, s text); INSERT INTO t VALUES (1, 'a'), (2, 'private');")
    return lambda **config: start_gateway({"sources": {"lite": {"url": sources["lite"].url}}, **config})


def test_a_command_is_tied_to_its_source_queries(serve):
    gateway = serve()
    sql = 'SELECT n AS "a\nb" FROM t'
    with gateway.connect(application_name="report") as connection:
        pid = connection.info.backend_pid
        connection.execute(sql)
    log = gateway.events("logout")
    assert [event["event"] for event in log] == ["login", "command_start", "source_start", "source_end", "command_end", "logout"]
    _, start, source, source_end, end, _ = log
    assert {(event["v"], event["session"]) for event in log} == {(1, pid)}
    assert start["request"] == source["request"] == source_end["request"] == end["request"]
    assert (start["user"], start["application"], start["sql"]) == ("test", "report", sql)
    assert (source["source"], source_end["rows"], end["rows"]) == ("lite", 2, 2)
    assert stat.S_IMODE((gateway.folder / "state/commands.jsonl").stat().st_mode) == 0o600


def test_errors_carry_their_request_and_refusals_are_logged(serve):
    gateway = serve()
    with pytest.raises(psycopg.OperationalError):
        gateway.connect(password="a guess")
    with gateway.connect() as connection, pytest.raises(psycopg.errors.UndefinedColumn) as raised:
        connection.execute("SELECT 'é', nothing FROM t WHERE n = %s", [1])
    by_name = {event["event"]: event for event in gateway.events("logout")}
    assert raised.value.diag.statement_position == "13"
    assert raised.value.diag.context == f"request {by_name['command_end']['request']}"
    assert (by_name["command_end"]["sqlstate"], by_name["refusal"]["sqlstate"]) == ("42703", "28P01")
    assert "a guess" not in str(by_name)


def test_plans_are_shared_between_literals_and_sessions(serve):
    gateway = serve()
    with gateway.connect() as first, gateway.connect() as second:
        second.execute("SET application_name = 'other'")
        answers = [first.execute("SELECT s FROM t WHERE n = 1").fetchall(), second.execute("SELECT s FROM t WHERE n = 2").fetchall()]
        for change in "SET pushdown = off", "RESET pushdown; SET query_cache = 0":
            first.execute(change)
            first.execute("SELECT s FROM t WHERE n = 1")
    assert answers == [[("a",)], [("private",)]]
    ends = [event for event in gateway.events("logout") if event["event"] == "command_end" and event["rows"]]
    assert [event["cached_plan"] for event in ends] == [False, True, False, False]


def test_a_cached_plan_keeps_the_fingerprint_of_its_text(gateway):
    with gateway.connect() as connection:
        for prepare in False, False, True, True:
            connection.execute("SELECT 'shape'", prepare=prepare)
            connection.execute("SELECT 'x', 'y'", prepare=prepare)
        counts = "SELECT count(*), count(DISTINCT fingerprint) FROM sys.commands WHERE sql ~ %s"
        assert [connection.execute(counts, [start]).fetchone() for start in ("^SELECT 'shape", "^SELECT 'x'")] == [(4, 1)] * 2


def test_literals_can_be_left_out(serve):
    gateway = serve(log={"literals": False})
    with gateway.connect() as connection:
        connection.execute("SELECT n FROM t WHERE s IN ('private', E'private', $$private$$) -- private")
        with pytest.raises(psycopg.DataError):
            connection.execute("SELECT 'private'::int")
    log = gateway.events("logout")
    assert log[1]["sql"].strip() == "SELECT n FROM t WHERE s IN (?, ?, ?)"
    assert "private" not in str(log)


def test_rotation_keeps_a_few_whole_files(serve):
    gateway = serve(log={"max_file_size": "1MB", "max_files": 2})
    with gateway.connect() as connection:
        for _ in range(100):
            connection.execute(f"SELECT '{'x' * 50000}'")
    gateway.stop()
    files = sorted(gateway.folder.glob("state/commands.jsonl*"))
    assert [path.name for path in files] == ["commands.jsonl", "commands.jsonl.1"]
    assert all(json.loads(line) for path in files for line in path.read_text().splitlines())


def test_the_views_read_the_log_across_files_and_a_crash(serve, tmp_path):
    config = {"state": str(tmp_path), "log": {"max_file_size": "1MB"}}
    first = serve(**config)
    padding = "x" * 60000
    with first.connect() as connection:
        connection.execute("SET log_plan_min_duration = 0; SELECT s FROM t WHERE md5(s) <> 'it''s'")
        connection.execute("RESET log_plan_min_duration")
        for number in range(50):
            connection.execute(f"SELECT {number} -- {padding}")
        connection.pgconn.send_query(b"SELECT pg_sleep(60)")
        assert eventually(lambda: any("pg_sleep" in path.read_text() for path in tmp_path.glob("commands.jsonl")))
        first.process.kill()
        connection.close()
    first.process.wait()
    with (tmp_path / "commands.jsonl").open("a") as log:
        log.write('{"v":1,"time":"2020-01-01T00:00:00.000000Z","event":"command_start","sql":"to')
    assert (tmp_path / "commands.jsonl.2").exists()

    with serve(**config).connect() as connection:
        connection.execute("SELECT 'later'")
        found = connection.execute("SELECT split_part(sql, ' -- ', 1), total_ms IS NULL FROM sys.commands LIMIT 52").fetchall()
        assert found == [("SELECT 'later'", False), ("SELECT pg_sleep(60)", True),
                         *((f"SELECT {number}", False) for number in reversed(range(50)))]
        request, *facts = connection.execute("""
            SELECT request_id, c.rows, c.source_queries, c.source_bytes = s.bytes, s.source, s.complete, c.plan ~ 'on lite'
            FROM sys.commands c JOIN sys.source_commands s USING (request_id)""").fetchone()
        assert facts == [2, 1, True, "lite", True, True]
        for known in request, request - 1:
            assert connection.execute(f"SELECT topic FROM sys.diagnose({known})").fetchone() == ("cause",)


def test_without_a_log_the_views_have_the_latest_commands(serve):
    with serve(log={"enabled": False}).connect() as connection:
        connection.execute("TABLE t")
        assert connection.execute("SELECT c.sql, s.rows FROM sys.commands c JOIN sys.source_commands s USING (request_id)"
                                  ).fetchall() == [("TABLE t", 2)]


def test_slow_and_failed_commands_have_their_plans_logged(serve):
    slow, failing = "SELECT pg_sleep(0.1) FROM t", "SELECT 1 / (n - 2) FROM t"
    with serve(settings={"log_plan_min_duration": "1h"}).connect() as connection:
        connection.execute(slow)
        for prepare in False, True:
            with pytest.raises(psycopg.errors.DivisionByZero):
                connection.execute(failing, prepare=prepare)
        connection.execute("SET log_plan_min_duration = '200ms'")
        connection.execute(slow)
        planned = connection.execute("SELECT sql FROM sys.commands WHERE plan LIKE '%Source Scan on lite%actual%' ORDER BY request_id")
        assert [sql for sql, in planned] == [failing, failing, slow]


@pytest.mark.parametrize("sql", [
    "CREATE USER ana PASSWORD 'hunter2'", "ALTER ROLE test ENCRYPTED PASSWORD $x$hunter2$x$ VALID UNTIL 'never'",
    "CREATE USER ana PASSWORD hunter2", 'CREATE USER ana PASSWORD "hunter2"', "CREATE USER ana PASSWORD 'hunter2",
    "CRATE USER ana PASSWORD 'hunter2'", "CREATE USER ana IDENTIFIED BY hunter2", "CREATE USER ana PASSWD E'hunter2'",
    "SELECT 1; /* first */ create user ana password /* hunter2 */ 'x'\n'hunter2' nonsense",
    "CREATE USER MAPPING FOR test SERVER lite OPTIONS (user 'u', password 'hunter2')",
    "CREATE SERVER s FOREIGN DATA WRAPPER nothing OPTIONS (url 'nothing://u:hunter2@localhost/d')",
])
def test_secrets_stay_out(gateway, sql):
    with gateway.connect() as connection, gateway.connect() as watcher:
        sqlstate(connection, sql)  # most of these fail
        shown = [watcher.execute(f"TABLE {view}").fetchall() for view in ("pg_stat_activity", "sys.recent_commands", "sys.commands")]
    assert "hunter" not in str(shown) + (gateway.folder / "state/commands.jsonl").read_text()
    assert sql[:8] in str(shown[0])


def test_old_files_are_deleted(serve, tmp_path):
    for age, seconds in (1, None), (2, 1_000_000_000):
        (tmp_path / f"commands.jsonl.{age}").touch()
        os.utime(tmp_path / f"commands.jsonl.{age}", seconds and (seconds, seconds))
    gateway = serve(state=str(tmp_path))
    assert eventually(lambda: not (tmp_path / "commands.jsonl.2").exists())
    assert (tmp_path / "commands.jsonl.1").exists()
    gateway.stop()
    with serve(state=str(tmp_path), settings={"log_retention": "1s"}).connect() as connection:
        connection.execute("SELECT 'passing'")
        assert eventually(lambda: ("SELECT 'passing'",) not in connection.execute("SELECT sql FROM sys.commands").fetchall())


def test_a_full_disk_is_reported_and_stops_no_query(serve):
    gateway = serve(settings={"log_plan_min_duration": -1})
    with gateway.connect() as connection:
        connection.execute("TABLE t; TABLE sys.commands")
        with gateway.full_disk(room=20_000):
            assert connection.execute(f"SELECT count(*) FROM t -- {'x' * 30000}").fetchone() == (2,)
            assert eventually(lambda: "could not write the command log" in gateway.output())
    assert any(event.get("events", 0) > 0 for event in gateway.events("dropped"))
