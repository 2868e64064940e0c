"""Sources that fail, stall or are busy, and what the gateway asks of them."""

import socket
import uuid

import psycopg
import pytest

from harness.probe_tables import LONG_VIEWS, LOOKUP, ONE_ROW
from harness.processes import eventually
from harness.queries import cancelling, failure, value
from harness.wire import Wire, query

SERVERS = ["pg", "my", "mysql"]
KINDS = [*SERVERS, "lite"]


def running_queries(source, kind):
    if kind == "pg":
        return len(source.rows("""SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
                                  AND application_name = 'sluice' AND state <> 'idle'"""))
    return len(source.rows("""SELECT 1 FROM information_schema.processlist
                              WHERE db = DATABASE() AND command <> 'Sleep' AND id <> CONNECTION_ID()"""))


@pytest.mark.parametrize("kind", SERVERS)
def test_source_that_is_down_is_named_and_recovers(connect_through, relay_to, kind):
    relay = relay_to(kind)
    connection = connect_through(kind, ONE_ROW, url=relay.url)
    relay.take_down()
    state, message = failure(connection, "SELECT * FROM s.t")
    assert state == "08001"
    assert 'source "s"' in message
    relay.down = False
    assert value(connection, LOOKUP) == 10


@pytest.mark.parametrize("kind", SERVERS)
@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ"])
def test_read_is_retried_before_its_first_row(connect_through, relay_to, kind, begin):
    relay = relay_to(kind)
    connection = connect_through(kind, ONE_ROW, url=relay.url)
    connection.execute(begin)
    relay.cut_after_bytes = 0
    assert value(connection, LOOKUP) == 10
    assert relay.accepted == 2


@pytest.mark.parametrize("kind", SERVERS)
def test_result_is_never_cut_short(connect_through, relay_to, kind):
    relay = relay_to(kind)
    connection = connect_through(kind, ONE_ROW + LONG_VIEWS, url=relay.url)
    relay.cut_after_bytes = 500_000
    state, message = failure(connection, "SELECT n FROM s.endless")
    assert state == "08006"
    assert 'source "s"' in message
    assert value(connection, LOOKUP) == 10


@pytest.mark.parametrize("kind", SERVERS)
def test_lost_snapshot_is_an_error(connect_through, relay_to, kind):
    relay = relay_to(kind)
    connection = connect_through(kind, ONE_ROW, url=relay.url)
    connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    value(connection, LOOKUP)
    relay.cut()
    assert failure(connection, "SELECT * FROM s.t")[0] == "08006"


@pytest.mark.parametrize("kind", SERVERS)
def test_frozen_source_can_be_left(connect_through, relay_to, kind):
    relay = relay_to(kind)
    connection = connect_through(kind, ONE_ROW, url=relay.url)
    connection.execute("SET statement_timeout = 200")
    relay.freeze()
    assert [failure(connection, "SELECT * FROM s.t")[0] for _ in range(2)] == ["57014"] * 2  # reading, then connecting
    relay.thaw()
    connection.execute("RESET statement_timeout")
    assert value(connection, LOOKUP) == 10


@pytest.mark.parametrize("kind", SERVERS)
def test_second_host_is_tried(sources, connect_through, kind):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = sources[kind].url.replace("@", f"@127.0.0.1:{closed.getsockname()[1]},")
        assert value(connect_through(kind, ONE_ROW, url=url), LOOKUP) == 10


def test_cached_catalog_outlasts_a_source_that_is_down(sources, start_gateway, relay_to, tmp_path):
    for kind in "pg", "lite":
        sources[kind].execute(ONE_ROW)
    relay = relay_to("pg")
    config = {"state": str(tmp_path / "state"), "sources": {"s": {"url": relay.url}, "other": {"url": sources["lite"].url}}}
    first = start_gateway(config)
    oid = value(first.connect(), "SELECT 's.t'::regclass::oid")
    first.process.terminate()
    first.process.wait()
    relay.down = True
    connection = start_gateway(config).connect()
    assert value(connection, "SELECT 's.t'::regclass::oid") == oid
    assert value(connection, "SELECT n FROM other.t") == 10
    assert failure(connection, "SELECT * FROM s.t")[0] == "08001"
    relay.down = False
    assert value(connection, LOOKUP) == 10


def test_source_that_was_never_reached_is_not_an_empty_one(connect_through, relay_to):
    relay = relay_to("pg")
    relay.down = True
    state, message = failure(connect_through("pg", ONE_ROW, url=relay.url), "SELECT * FROM s.t")
    assert state.startswith("08")
    assert 'source "s"' in message


def test_rejected_password_is_not_presented_again_until_it_changes(sources, connect_through, relay_to, tmp_path):
    role = f"reader_{uuid.uuid4().hex}"
    relay = relay_to("pg")
    secret = tmp_path / "secret"
    secret.write_text("first\n")
    connection = connect_through("pg", f"{ONE_ROW} CREATE ROLE {role} LOGIN PASSWORD 'first'; GRANT SELECT ON t TO {role}",
                       url=f"postgresql://{role}@{relay.url.split('@')[1]}", password_file=str(secret))
    sources["pg"].execute(f"ALTER ROLE {role} PASSWORD 'second'")
    relay.cut()
    assert [failure(connection, "SELECT * FROM s.t")[0] for _ in range(5)] == ["08001"] * 5
    assert relay.accepted == 2
    secret.write_text("second\n")
    assert value(connection, LOOKUP) == 10
    sources["pg"].execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.parametrize("kind", KINDS)
def test_cancel_stops_the_query_at_the_source(sources, connect_through, kind):
    connection = connect_through(kind, ONE_ROW + LONG_VIEWS, max_connections=1)
    with cancelling(connection.cancel):
        assert failure(connection, "SELECT * FROM s.slow")[0] == "57014"
    assert kind == "lite" or eventually(lambda: running_queries(sources[kind], kind) == 0)
    assert value(connection, LOOKUP) == 10


@pytest.mark.parametrize("kind", KINDS)
def test_met_limit_stops_the_query_and_keeps_the_snapshot(sources, connect_through, kind):
    connection = connect_through(kind, ("PRAGMA journal_mode = WAL;" if kind == "lite" else "") + ONE_ROW + LONG_VIEWS)
    connection.execute("SET pushdown = off; BEGIN ISOLATION LEVEL REPEATABLE READ")
    for _ in range(2):
        assert len(connection.execute("SELECT n FROM s.endless LIMIT 5000").fetchall()) == 5000
        sources[kind].execute("UPDATE t SET n = n + 1")
        assert value(connection, LOOKUP) == 10
    connection.execute("COMMIT")
    assert kind == "lite" or eventually(lambda: running_queries(sources[kind], kind) == 0)
    assert value(connection, LOOKUP) == 12


@pytest.mark.parametrize("kind", KINDS)
def test_source_enforces_its_statement_timeout(connect_through, kind):
    state, message = failure(connect_through(kind, LONG_VIEWS, statement_timeout="1s"), "SELECT * FROM s.slow")
    assert state == "57014"
    assert 'source "s"' in message
    assert "no answer" not in message


def test_lock_timeout(sources, connect_through):
    connection = connect_through("pg", ONE_ROW, lock_timeout="100ms")
    with psycopg.connect(sources["pg"].url) as migration:
        migration.execute("LOCK TABLE t")
        assert failure(connection, "SELECT * FROM s.t")[0] == "55P03"


def test_sessions_are_read_only(connect_through):
    connection = connect_through("pg", "CREATE SEQUENCE q; CREATE VIEW v AS SELECT nextval('q')")
    assert failure(connection, "SELECT * FROM s.v")[0] == "25006"


def test_mysql_over_tls(sources, connect_through):
    url = sources["mysql"].url  # MySQL makes a certificate for itself, which nobody vouches for
    connection = connect_through("mysql", ONE_ROW + LONG_VIEWS, url=f"{url}?sslmode=require")
    with cancelling(connection.cancel):
        assert failure(connection, "SELECT * FROM s.slow")[0] == "57014"
    assert value(connection, LOOKUP) == 10
    assert failure(connect_through("mysql", "DO 1", url=f"{url}?sslmode=verify-full"), "SELECT * FROM s.t")[0] == "08001"


def test_a_lost_client_stops_the_query_at_the_source(start_gateway, sources):
    sources["pg"].execute("CREATE VIEW slow AS SELECT pg_sleep(600)::text AS s")
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    with Wire.logged_in(start_gateway({"sources": {"s": {"url": sources["pg"].url}}}).connect()) as wire:
        wire.send(query("TABLE s.slow"))
        assert eventually(lambda: sources["pg"].rows(sleeping))
    assert eventually(lambda: not sources["pg"].rows(sleeping))
