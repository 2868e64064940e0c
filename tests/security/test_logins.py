"""From the first byte to the session: negotiation, TLS, passwords and grants."""

import base64
import struct

import psycopg
import pytest

from harness.certificates import Authority
from harness.wire import Wire, message, report_fields, startup_packet, string

PROTOCOL_3 = 3 << 16
TLS_REQUEST, GSS_REQUEST = 80877103, 80877104


def hello(user, version=PROTOCOL_3, extra=b""):
    return startup_packet(version, string("user") + string(user) + extra + b"\0")


def refusal(wire):
    kind, body = wire.read()
    assert kind == "E" and wire.read() is None
    return report_fields(body)


def one(connection, sql):
    return connection.execute(sql).fetchone()[0]


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls"))


def test_encryption_is_declined_and_a_later_protocol_negotiated(gateway):
    with Wire.dial(gateway.port) as wire:
        for request in GSS_REQUEST, TLS_REQUEST:
            wire.send(startup_packet(request))
            assert wire.read_bytes(1) == b"N"
        wire.send(hello("test", PROTOCOL_3 + 2, string("_pq_.x") + string("1")))
        assert wire.read() == ("v", struct.pack("!ii", PROTOCOL_3, 1) + string("_pq_.x"))
        assert wire.read() == ("R", struct.pack("!i", 10) + string("SCRAM-SHA-256") + b"\0")


@pytest.mark.parametrize("packet, state", [
    (hello("test", 2 << 16), "0A000"), (startup_packet(PROTOCOL_3, b"\0"), "28000"), (b"GET / HTTP/1.1\r\n\r\n", "08P01"),
    (startup_packet(PROTOCOL_3, b"user\0test"), "08P01"), (hello("test", extra=b"replication\0true\0"), "0A000"),
])
def test_bad_startup_packet(gateway, packet, state):
    with Wire.dial(gateway.port) as wire:
        wire.send(packet)
        assert refusal(wire)["C"] == state


def test_no_query_runs_before_the_login(gateway):
    with Wire.dial(gateway.port) as wire:
        wire.send(hello("test"), message("Q", string("SELECT 1")))
        assert wire.read()[0] == "R"
        assert refusal(wire)["C"] == "08P01"


def test_oversized_message_is_refused_before_it_is_read(gateway):
    with Wire.logged_in(gateway.connect()) as wire:
        wire.send(b"Q" + struct.pack("!i", 1 << 30))
        assert refusal(wire)["C"] == "08P01"


def test_wrong_user_looks_like_wrong_password(gateway):
    def attempt(user):
        with Wire.dial(gateway.port) as wire:
            first = b"n,,n=,r=abc"
            wire.send(hello(user), message("p", string("SCRAM-SHA-256"), struct.pack("!i", len(first)), first))
            wire.read()
            nonce, salt, iterations = wire.read()[1][4:].split(b",")
            wire.send(message("p", b"c=biws," + nonce + b",p=" + base64.b64encode(bytes(32))))
            fields = refusal(wire)
            return salt, (len(nonce), len(salt), iterations, fields["C"], fields["M"].replace(user, ""))

    assert attempt("test")[1] == attempt("nobody")[1]
    assert attempt("nobody")[0] == attempt("nobody")[0] != attempt("someone")[0]
    assert attempt("test")[1][3] == "28P01"


def test_verifiers_and_passwords_beyond_ascii(start_gateway, reference):
    with reference.connect() as postgres:
        verifier = postgres.pgconn.encrypt_password(b"secret", b"ana", b"scram-sha-256").decode()
    gateway = start_gateway({"users": {"ana": {"password": verifier}, "bo": {"password": "Ⅸ é"}}})
    for user, password in ("ana", "secret"), ("bo", "Ⅸ é"), ("bo", "IX é"):
        with gateway.connect(user=user, password=password) as connection:
            assert one(connection, "SELECT current_user") == user
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        gateway.connect(user="ana", password=verifier)


def test_startup_options_are_what_reset_returns_to(start_gateway):
    gateway = start_gateway({"settings": {"pushdown": "off", "statement_timeout": "1min"}})
    with gateway.connect(dbname="any name", options=r"-c statement_timeout=5s --search-path=a,\ b") as connection:
        connection.execute("SET statement_timeout = 0; SET pushdown = on; RESET ALL")
        shown = [one(connection, f"SHOW {name}") for name in ("statement_timeout", "search_path", "pushdown")]
        assert shown == ["5s", "a, b", "off"]
        assert one(connection, "SELECT current_database()") == "any name"
    with pytest.raises(psycopg.OperationalError, match="unrecognized configuration parameter"):
        gateway.connect(options="-c nothing=1")


def test_too_many_clients(start_gateway):
    gateway = start_gateway({"listen": {"max_connections": 1}})
    with gateway.connect(), pytest.raises(psycopg.OperationalError, match="too many clients"):
        gateway.connect()


def test_tls_with_channel_binding_carries_large_messages(start_gateway, authority):
    gateway = start_gateway({"tls": authority.issue("sluice")})
    with gateway.connect(sslmode="verify-full", sslrootcert=authority.certificate, channel_binding="require") as connection:
        text = "é" * 3_000_000
        assert connection.execute("SELECT %s::text", [text]).fetchone() == (text,)
        assert len(connection.execute("SELECT generate_series(1, 200000)").fetchall()) == 200000
    gateway.connect(sslmode="require", channel_binding="disable").close()
    gateway.connect(sslmode="disable").close()


def test_required_tls(start_gateway, authority):
    gateway = start_gateway({"tls": {**authority.issue("sluice"), "required": True}})
    with pytest.raises(psycopg.OperationalError, match="only TLS"):
        gateway.connect(sslmode="disable")
    with Wire.dial(gateway.port) as wire:
        wire.send(startup_packet(TLS_REQUEST) + hello("test"))
        assert "unencrypted data" in refusal(wire)["M"]


@pytest.fixture
def guarded(start_gateway, sources):
    sources["lite"].execute("CREATE TABLE open (n int); CREATE TABLE closed (n int); INSERT INTO open VALUES (1);")
    return start_gateway({
        "sources": {"lite": {"url": sources["lite"].url}}, "roles": {"reader": {"select": ["lite.open"]}},
        "users": {"test": {"password": "test", "admin": True}, "bi": {"password": "test", "roles": ["reader"]}},
    })


def test_a_cached_plan_does_not_pass_a_grant(guarded):
    with guarded.connect() as admin, guarded.connect(user="bi") as reader:
        admin.execute("SELECT n FROM closed")
        assert one(reader, "SELECT n FROM open") == 1
        for sql in "SELECT n FROM closed", "COPY lite.closed TO STDOUT", "EXPLAIN SELECT n FROM closed":
            with pytest.raises(psycopg.errors.UndefinedTable):
                reader.execute(sql)


def test_what_only_an_admin_may_do(guarded):
    with guarded.connect() as admin, guarded.connect(user="bi") as reader:
        for sql in ("ANALYZE open", "CALL sys.set_table_stats('open', 5)",
                    f"SELECT pg_terminate_backend({admin.info.backend_pid})", "SET ROLE test"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                reader.execute(sql)
        with pytest.raises((psycopg.errors.FeatureNotSupported, psycopg.errors.InsufficientPrivilege)):
            reader.execute("SET SESSION AUTHORIZATION test")
        for view, rows in ("pg_stat_activity", [2, 1]), ("sys.sources", [1, 0]):
            assert [one(connection, f"SELECT count(*) FROM {view}") for connection in (admin, reader)] == rows


def test_a_reload_takes_grants_and_users_from_open_sessions(guarded):
    with guarded.connect(user="bi") as reader:
        reader.execute("PREPARE p AS SELECT n FROM open")
        guarded.config["roles"]["reader"]["select"] = ["lite.closed"]
        assert guarded.reload()
        with pytest.raises(psycopg.errors.UndefinedTable):
            reader.execute("EXECUTE p")
        del guarded.config["users"]["bi"]
        assert guarded.reload()
        with pytest.raises(psycopg.OperationalError, match="may no longer log in"):
            reader.execute("SELECT 1")
