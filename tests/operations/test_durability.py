"""Spill files, a full disk, a crash, a bad reload and a shutdown: none loses anything, or leaves anything behind."""

import copy
import itertools
import re
import signal
import threading
import time

import psycopg
import pytest

from harness.probe_tables import ONE_ROW
from harness.processes import eventually
from harness.queries import sqlstate, value
from harness.wire import Wire, query, report_fields

ROWS = 150_000
DISTINCT = f"SELECT DISTINCT md5(i::text) FROM generate_series(1, {ROWS}) i"
SPILLING = f"SELECT count(*) FROM ({DISTINCT}) hashes"
SMALL = "-c query_max_memory=4MB"


def spill_files(gateway, folder):
    return [path for path, target in gateway.open_files().items() if target.startswith(f"{folder}/")]


def test_spill_files_are_spread_private_and_gone_after_a_crash(start_gateway, tmp_path_factory):
    folders = [tmp_path_factory.mktemp("spill") for _ in range(2)]
    gateway = start_gateway({"spill": {"folders": [*map(str, folders), "missing"]}})
    connection = gateway.connect(options=SMALL)
    assert value(connection, SPILLING) == ROWS
    assert not any(spill_files(gateway, folder) for folder in folders)
    connection.execute(f"BEGIN; DECLARE c NO SCROLL CURSOR FOR {DISTINCT}; FETCH c")
    for folder in folders:
        assert {(path.stat().st_mode & 0o777, path.stat().st_nlink) for path in spill_files(gateway, folder)} == {(0o600, 0)}
    gateway.kill()
    assert [list(folder.iterdir()) for folder in folders] == [[], []]


def test_the_quota_ends_a_statement_and_is_given_back(start_gateway):
    with start_gateway({"spill": {"max_size": "12MB"}}).connect(options=SMALL) as connection:
        assert sqlstate(connection, SPILLING.replace(str(ROWS), str(ROWS * 10))) == "53400"
        assert [value(connection, SPILLING) for _ in range(3)] == [ROWS] * 3


def test_a_full_disk_loses_nothing(start_gateway, sources, tmp_path):
    sources["lite"].execute("CREATE TABLE t (n int)")
    config = {"state": str(tmp_path / "state"), "sources": {"s": {"url": sources["lite"].url}}}
    gateway = start_gateway(config)
    connection = gateway.connect(options=SMALL)
    connection.execute("CALL sys.set_table_stats('s.t', 111)")
    connection.execute("CREATE VIEW public.kept AS SELECT 1")
    connection.execute("CREATE TEMP TABLE own AS SELECT 1 AS n")
    with gateway.full_disk():
        assert sqlstate(connection, SPILLING) == "53100"
        for sql in "CALL sys.set_table_stats('s.t', 222)", "CREATE VIEW public.lost AS SELECT 1", "DROP VIEW public.kept":
            assert sqlstate(connection, sql) in ("53100", "58030")
        assert sqlstate(connection, "INSERT INTO own SELECT generate_series(1, 20000000)") == "53100"
        assert value(connection, "SELECT count(*) FROM own") == 1
        gateway.connect().close()

    def check(session):
        assert "rows=111" in value(session, "EXPLAIN SELECT * FROM s.t")
        assert (value(session, "TABLE public.kept"), value(session, "SELECT to_regclass('public.lost')")) == (1, None)

    check(connection)
    assert value(connection, SPILLING) == ROWS
    gateway.process.kill()
    check(start_gateway(config).connect())


def test_definitions_that_were_acknowledged_outlive_a_kill(start_gateway, tmp_path):
    config, acknowledged = {"state": str(tmp_path / "state")}, 0
    for delay in 0.03, 0.07, 0.11, 0.13:
        gateway = start_gateway(config)
        connection = gateway.connect()
        if acknowledged:
            assert value(connection, "TABLE public.v") in (acknowledged, acknowledged + 1)
        with pytest.raises(psycopg.OperationalError):
            for first in True, *[False] * 100_000:
                connection.execute(f"CREATE OR REPLACE VIEW public.v AS SELECT {acknowledged + 1} AS n")
                acknowledged += 1
                if first:
                    threading.Timer(delay, gateway.process.kill).start()


@pytest.mark.parametrize("fault", [
    {"nonsense": 1}, {"settings": {"pushdown": "maybe"}}, {"tls": {"certificate": "missing", "key": "missing"}},
    {"log": {"file": "sluice.json/log"}}, {"sources": {"s": {"url": "nonsense://host"}}},
    {"sources": {"s": {"url": "sqlite:other.db", "capabilities": "missing.json"}}}, {"users": {"test": {"password": "SCRAM-SHA-256$1"}}},
], ids=lambda fault: next(iter(fault)))
def test_a_bad_reload_changes_nothing(start_gateway, sources, fault):
    sources["lite"].execute("CREATE TABLE t (n int); INSERT INTO t VALUES (7)")
    gateway = start_gateway({"sources": {"s": {"url": sources["lite"].url}}})
    good = copy.deepcopy(gateway.config)
    with gateway.connect() as earlier:
        gateway.config |= {"users": {"test": {"password": "changed"}}, "spill": {"max_size": 1},
                           "log": {"file": "other.jsonl"}, "sources": {}, **fault}
        assert not gateway.reload()
        with gateway.connect(options=SMALL) as later:
            assert [value(earlier, "TABLE s.t"), value(later, "TABLE s.t"), value(later, SPILLING)] == [7, 7, ROWS]
        assert eventually(lambda: "count(*)" in (gateway.folder / "state/commands.jsonl").read_text())
        gateway.config = good
        assert gateway.reload()


def test_sigterm_lets_a_statement_finish_and_ends_the_rest_at_the_deadline(start_gateway, sources):
    sources["pg"].execute("CREATE VIEW slow AS SELECT pg_sleep(600)::text AS s")
    gateway = start_gateway({"listen": {"drain_timeout": "2s"}, "sources": {"s": {"url": sources["pg"].url}}})
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    brief, endless, forgetful, stalled = (Wire.logged_in(gateway.connect()) for _ in range(4))
    endless.send(query("TABLE s.slow"))
    forgetful.send(query("BEGIN"))
    stalled.send(query("SET temp_file_limit = 0; SELECT generate_series(1, 1000000000)"))
    assert eventually(lambda: sources["pg"].rows(sleeping))
    with gateway.connect() as watcher:
        brief.send(query("SELECT pg_sleep(1)"))
        assert eventually(lambda: value(watcher, "SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(1)'"))
    began = time.monotonic()
    gateway.process.send_signal(signal.SIGTERM)

    assert ("C", b"SELECT 1\0") in brief.read_until_ready()
    with pytest.raises(psycopg.OperationalError):
        gateway.connect()
    for wire in endless, forgetful:
        assert report_fields(list(iter(wire.read, None))[-1][1])["C"] == "57P01"
    assert gateway.process.wait(30) == 0
    assert time.monotonic() - began >= 2
    assert eventually(lambda: not sources["pg"].rows(sleeping))


def test_a_killed_gateway_leaves_a_state_file_that_loads(sources, start_gateway, tmp_path):
    sources["lite"].execute(ONE_ROW)
    config = {"state": str(tmp_path / "state"), "sources": {"s": {"url": sources["lite"].url}}}
    saved = 0
    for delay in 0.05, 0.11, 0.17:
        gateway = start_gateway(config)
        connection = gateway.connect()
        planned = int(re.search(r"rows=(\d+)", value(connection, "EXPLAIN SELECT * FROM s.t"))[1])
        assert planned in (saved, saved + 1)
        threading.Timer(delay, gateway.process.kill).start()
        with pytest.raises(psycopg.OperationalError):
            for rows in itertools.count(planned + 1):
                connection.execute(f"CALL sys.set_table_stats('s.t', {rows})")
                saved = rows
        saved = max(saved, planned)
