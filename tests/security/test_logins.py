"""From the first byte to the session: negotiation, TLS and passwords."""

import struct

import psycopg
import pytest

from harness.queries import value
from harness.wire import GSS_REQUEST, PROTOCOL_3, TLS_REQUEST, Wire, hello, message, report_fields, scram_opening, startup_packet, string, wrong_scram_proof


def refusal(wire):
    kind, body = wire.read()
    assert kind == "E" and wire.read() is None
    return report_fields(body)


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
            wire.send(hello(user), scram_opening())
            wire.read()
            nonce, salt, iterations = wire.read()[1][4:].split(b",")
            wire.send(wrong_scram_proof(nonce))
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
            assert value(connection, "SELECT current_user") == user
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        gateway.connect(user="ana", password=verifier)


def test_startup_options_are_what_reset_returns_to(start_gateway):
    gateway = start_gateway({"settings": {"pushdown": "off", "statement_timeout": "1min"}})
    with gateway.connect(dbname="any name", options=r"-c statement_timeout=5s --search-path=a,\ b") as connection:
        connection.execute("SET statement_timeout = 0; SET pushdown = on; RESET ALL")
        shown = [value(connection, f"SHOW {name}") for name in ("statement_timeout", "search_path", "pushdown")]
        assert shown == ["5s", "a, b", "off"]
        assert value(connection, "SELECT current_database()") == "any name"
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
