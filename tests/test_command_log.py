import json
import stat

import psycopg
import pytest


def events(gateway, until):
    """The log, once it has an event of that name."""
    path = gateway.folder / "state/commands.jsonl"
    gateway.wait_until(lambda: f'"event":"{until}"' in path.read_text(), seconds=5)
    return [json.loads(line) for line in path.read_text().splitlines()]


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
    log = events(gateway, "logout")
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
    by_name = {event["event"]: event for event in events(gateway, "logout")}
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
    ends = [event for event in events(gateway, "logout") if event["event"] == "command_end" and event["rows"]]
    assert [event["cached_plan"] for event in ends] == [False, True, False, False]


def test_literals_can_be_left_out(serve):
    gateway = serve(log={"literals": False})
    with gateway.connect() as connection:
        connection.execute("SELECT n FROM t WHERE s IN ('private', E'private', $$private$$) -- private")
        with pytest.raises(psycopg.DataError):
            connection.execute("SELECT 'private'::int")
    log = events(gateway, "logout")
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
