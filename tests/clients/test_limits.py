"""What a client may send and keep: up to each limit it works, and past it the refusal leaves the session usable."""

import hashlib
import hmac
import resource
import struct
from base64 import b64encode

import psycopg
import pytest

from harness.gateway import ADMINS
from harness.processes import allow_many_descriptors, eventually
from harness.wire import SYNC, Wire, bind, close, execute, message, parse, query, report_fields

SLEEP = "SELECT pg_sleep(600)"


def outcome(wire, *messages):
    """The SQLSTATE of the error, if there is one."""
    wire.send(*messages)
    replies = wire.read_until_ready()
    assert replies[-1][0] == "Z"
    return next((report_fields(body)["C"] for kind, body in replies if kind == "E"), None)


def quick_verifier(password):
    """With one iteration, so that a thousand logins take no time."""
    salted = hashlib.pbkdf2_hmac("sha256", password, b"salt", 1)
    client, server = (hmac.digest(salted, name, "sha256") for name in (b"Client Key", b"Server Key"))
    return "SCRAM-SHA-256$1:{}${}:{}".format(*(b64encode(part).decode() for part in (b"salt", hashlib.sha256(client).digest(), server)))


@pytest.fixture
def many_descriptors():
    allow_many_descriptors()


@pytest.fixture
def wire(gateway):
    with Wire.logged_in(gateway.connect()) as session:
        yield session


def test_prepared_statements(wire):
    for first in range(0, 10_000, 1000):
        assert outcome(wire, *(parse("SELECT 1", f"s{n}") for n in range(first, first + 1000)), SYNC) is None
    assert outcome(wire, parse("SELECT 1", "more"), SYNC) == outcome(wire, query("PREPARE more AS SELECT 1")) == "54000"
    assert outcome(wire, close("S", "s0"), parse("SELECT 1", "more"), parse("SELECT 2"), SYNC) is None


@pytest.mark.parametrize("one_more", [bind(statement="s", portal="more") + SYNC, query("DECLARE more CURSOR FOR SELECT 1")], ids=["bind", "declare"])
def test_portals(wire, one_more):
    outcome(wire, query("BEGIN"))
    assert outcome(wire, parse("SELECT 1", "s"), *(bind(statement="s", portal=f"p{n}") for n in range(1000)), SYNC) is None
    assert outcome(wire, one_more) == "54000"


def test_parameters(gateway):
    with gateway.connect() as connection:
        sql = f"SELECT count(*) FROM generate_series(-5, 5) g WHERE g IN ({', '.join(['%s'] * 65_535)})"
        assert connection.execute(sql, list(range(65_535))).fetchone() == (6,)
        with pytest.raises(psycopg.errors.UndefinedParameter):
            connection.execute("PREPARE p AS SELECT $65536")


@pytest.mark.parametrize("filling, count", [(b" ", 64 << 20), (b",1", 2_000_000)])
def test_length_of_sql(wire, filling, count):
    assert outcome(wire, query(b"SELECT 1" + filling * count)) == "54000"
    assert outcome(wire, query("SELECT 1")) is None


@pytest.mark.parametrize("kind", ["pg", "my", "lite"])
def test_a_long_in_list_on_a_source(sources, start_gateway, kind):
    sources[kind].execute("CREATE TABLE t (id bigint PRIMARY KEY); INSERT INTO t VALUES (-1), (1), (2), (199998), (200000)")
    with start_gateway({"sources": {"s": {"url": sources[kind].url}}, "memory_limit": "256MB"}).connect() as connection:
        keys = ", ".join(map(str, range(0, 200_000, 2)))
        assert connection.execute(f"SELECT id FROM s.t WHERE id IN ({keys}) ORDER BY 1").fetchall() == [(2,), (199998,)]


def test_what_a_session_keeps_counts_against_the_memory_limit(start_gateway):
    with Wire.logged_in(start_gateway({"memory_limit": "32MB"}).connect()) as wire:
        assert outcome(wire, query("SELECT 1 WHERE 1 IN (1" + ",1" * 100_000 + ")")) == "53200"
        long = f"SELECT '{'x' * (1 << 20)}'"
        assert outcome(wire, *(parse(long, f"s{n}") for n in range(10)), SYNC) == "53200"
        assert outcome(wire, query("DEALLOCATE ALL")) is None
        assert outcome(wire, parse("SELECT $1::text", "s"), *(bind(b"x" * (4 << 20), statement="s", portal=f"p{n}") for n in range(10)), SYNC) == "53200"
        assert outcome(wire, parse(long, "fits"), SYNC) is None


def test_an_unfinished_message_cannot_pass_the_memory_limit(start_gateway):
    gateway = start_gateway({"memory_limit": "16MB"})
    with Wire.logged_in(gateway.connect()) as wire, pytest.raises(ConnectionError):
        wire.send(b"Q" + struct.pack("!i", 200 << 20), bytes(100 << 20))
    with gateway.connect() as connection:
        assert connection.execute("SELECT length(%s::text)", ["x" * (1 << 20)]).fetchone() == (1 << 20,)


def test_connections_that_do_not_log_in_make_way(start_gateway, many_descriptors):
    gateway = start_gateway({"listen": {"max_connections": 10}})
    silent = [Wire.dial(gateway.port) for _ in range(1010)]
    gateway.connect().close()
    assert [report_fields(wire.read()[1])["C"] for wire in silent[:10]] == ["53300"] * 10
    for wire in silent:
        wire.close()


def test_what_gets_through_when_every_worker_is_taken(start_gateway, sources, many_descriptors):
    sources["lite"].execute("CREATE TABLE t (n int)")
    gateway = start_gateway({
        "sources": {"s": {"url": sources["lite"].url}}, "roles": {"reader": {"select": ["*"]}},
        "users": {**ADMINS, "bi": {"password": quick_verifier(b"test"), "roles": ["reader"]}},
    })
    admin, holder, first = gateway.connect(), gateway.connect(user="bi"), gateway.connect(user="bi")

    def sleepers():
        return admin.execute("SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query = %s", [SLEEP]).fetchone()[0]

    holder.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE s.t")
    first.pgconn.send_query(SLEEP.encode())
    crowd = [Wire.logged_in(gateway.connect(user="bi")) for _ in range(1040)]
    for wire in crowd:
        wire.send(query(SLEEP))
    assert eventually(lambda: sleepers() >= 1023, 60)
    holder.execute("COMMIT")
    gateway.connect().close()
    first.cancel()
    assert first.pgconn.get_result().error_field(psycopg.pq.DiagnosticField.SQLSTATE) == b"57014"
    assert sleepers() <= 1024
    admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'bi'")
    for wire in crowd:
        with wire:
            assert b"57P01" in wire.read_until_ready()[-1][1]


@pytest.mark.parametrize("messages", [[query("TABLE s.t")], [parse("TABLE s.t"), bind(), execute()]], ids=["idle", "without a sync"])
def test_a_forgotten_transaction_lets_go_of_its_source(start_gateway, sources, messages):
    sources["pg"].execute("CREATE TABLE t (n int)")
    gateway = start_gateway({"sources": {"s": {"url": sources["pg"].url}}, "settings": {"idle_source_transaction_timeout": "100ms"}})
    with gateway.connect() as harmless, Wire.logged_in(gateway.connect()) as forgetful:
        harmless.execute("BEGIN; TABLE s.t")
        forgetful.send(query("BEGIN ISOLATION LEVEL REPEATABLE READ"), *messages)
        assert report_fields(list(iter(forgetful.read, None))[-1][1])["C"] == "25P03"
        sources["pg"].execute("SET lock_timeout = '10s'; TRUNCATE t")
        harmless.execute("COMMIT")


def test_threads_come_and_go_with_the_load(start_gateway):
    gateway = start_gateway()
    crowd = [Wire.logged_in(gateway.connect()) for _ in range(200)]
    for wire in crowd:
        wire.send(query("SELECT pg_sleep(0.5)"))
    for wire in crowd:
        wire.read_until_ready()
    assert eventually(lambda: gateway.threads() < 25, 60)
    assert {outcome(wire, query("SELECT 1")) for wire in crowd} == {None}


def test_running_out_of_descriptors_only_delays_clients(start_gateway):
    gateway = start_gateway()
    with gateway.connect() as earlier:
        resource.prlimit(gateway.process.pid, resource.RLIMIT_NOFILE, (64, 64))
        crowd = [Wire.dial(gateway.port) for _ in range(100)]
        assert eventually(lambda: len(gateway.open_files()) == 64)
        assert earlier.execute("SELECT 1").fetchone() == (1,)
        for wire in crowd:
            wire.close()
    gateway.connect().close()


def test_xml_from_a_client_must_be_well_formed(wire):
    for sql, value, code in ("SELECT $1::xml", b"<a>", 0), ("SELECT $1::xml", b"<a>", 1), ("SELECT $1::xml[]", b"{<a>}", 0):
        assert outcome(wire, parse(sql), bind(value, formats=[code]), SYNC) == "2200N"
    assert outcome(wire, query("CREATE TEMP TABLE t (x xml); COPY t FROM STDIN"), message("d", b"<a>\n"), message("c")) == "2200N"
