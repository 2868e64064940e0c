"""Who may log in, from where, with what, and how often they may fail."""

import base64
import shutil
import subprocess

import psycopg
import pytest

from harness.certificates import Authority
from harness.gateway import ADMINS
from harness.processes import eventually
from harness.wire import Wire, hello, report_fields, scram_opening, wrong_scram_proof

USERS = {**ADMINS, "bi": {"password": "test"}}


def is_asked_for_a_password(gateway, user, origin):
    with Wire.dial(gateway.port, origin) as wire:
        wire.send(hello(user))
        return wire.read()[0] == "R"


def challenged(gateway, user, origin="127.0.0.1"):
    """A connection in the middle of SCRAM, and the parts of its challenge."""
    wire = Wire.dial(gateway.port, origin)
    wire.send(hello(user), scram_opening())
    wire.read()
    return wire, wire.read()[1][4:].split(b",")


def guess(wire, challenge):
    with wire:
        wire.send(wrong_scram_proof(challenge[0]))
        return report_fields(wire.read()[1])["C"]


def refused(gateway, complaint, **options):
    with pytest.raises(psycopg.OperationalError, match=complaint):
        gateway.connect(**options)


def showing(issued):
    return {"sslmode": "require", "sslcert": issued["certificate"], "sslkey": issued["key"]}


def test_the_first_rule_that_fits_decides(start_gateway):
    gateway = start_gateway({"users": USERS, "logins": {"rules": [
        {"addresses": "127.0.0.5", "method": "reject"},
        {"users": "test", "addresses": ["::1", "127.0.0.1"], "method": "password"},
        {"users": ["bi"], "addresses": "127.0.0.4/30", "method": "password"},
    ]}})
    admitted = {user: [last for last in range(1, 10) if is_asked_for_a_password(gateway, user, f"127.0.0.{last}")]
                for user in ("test", "bi", "nobody")}
    assert admitted == {"test": [1], "bi": [4, 6, 7], "nobody": []}
    refused(gateway, 'no login rule admits host "127.0.0.1", user "bi"', user="bi")


def test_a_rule_can_ask_for_tls(start_gateway, authority):
    gateway = start_gateway({"tls": authority.issue("sluice"), "logins": {"rules": [{"tls": True, "method": "password"}]}})
    gateway.connect(sslmode="require").close()
    refused(gateway, "no login rule admits .* no TLS", sslmode="disable")


def test_required_tls_needs_no_certificate(start_gateway):
    gateway = start_gateway({"tls": {"required": True}})
    gateway.connect(sslmode="require", channel_binding="require").close()
    refused(gateway, "only TLS", sslmode="disable")


def test_a_reload_takes_a_new_certificate_unless_it_is_bad(start_gateway, authority, tmp_path):
    tls, successor = authority.issue("sluice"), Authority(tmp_path)
    gateway = start_gateway({"tls": tls})
    with gateway.connect(sslmode="verify-full", sslrootcert=authority.certificate) as earlier:
        renewed = successor.issue("sluice")
        shutil.copy(renewed["certificate"], tls["certificate"])
        assert not gateway.reload()  # the key does not fit yet
        gateway.connect(sslmode="verify-full", sslrootcert=authority.certificate).close()
        shutil.copy(renewed["key"], tls["key"])
        assert gateway.reload()
        gateway.connect(sslmode="verify-full", sslrootcert=successor.certificate, channel_binding="require").close()
        assert earlier.execute("SELECT 1").fetchone() == (1,)


def test_pg_stat_ssl_describes_each_connection(start_gateway, authority):
    gateway = start_gateway({
        "users": USERS, "tls": {**authority.issue("sluice"), "client_ca": authority.certificate},
        "logins": {"rules": [{"users": "bi", "method": "certificate"}, {"method": "password"}]},
    })
    issued = authority.issue("test")
    fields = subprocess.check_output(
        ["openssl", "x509", "-in", issued["certificate"], "-noout", "-serial", "-issuer", "-nameopt", "compat"], text=True)
    serial, issuer = (line.split("=", 1)[1] for line in fields.splitlines())
    with gateway.connect(sslmode="disable") as plain, gateway.connect(ssl_max_protocol_version="TLSv1.2", **showing(issued)) as known:
        listed = {pid: rest for pid, *rest in plain.execute("SELECT * FROM pg_stat_ssl")}
        assert listed[plain.info.backend_pid] == [False, *[None] * 6]
        assert listed[known.info.backend_pid] == [
            True, "TLSv1.2", "ECDHE-ECDSA-AES256-GCM-SHA384", 256, "/CN=test", int(serial, 16), issuer]


def test_client_certificates(start_gateway, authority, tmp_path):
    gateway = start_gateway({
        "users": {**USERS, "robot": {}}, "tls": {**authority.issue("sluice"), "client_ca": authority.certificate},
        "logins": {"rules": [{"users": "test", "method": "password", "client_certificate": True}, {"method": "certificate"}]},
    })
    robot, admin = authority.issue("robot"), authority.issue("test")
    with gateway.connect(user="robot", password="", **showing(robot)) as connection:
        assert connection.execute("SELECT current_user").fetchone() == ("robot",)
    gateway.connect(**showing(admin)).close()
    refused(gateway, "password authentication failed", password="wrong", **showing(admin))
    for user in "test", "bi":
        refused(gateway, "certificate authentication failed", user=user, **showing(robot))
    refused(gateway, "certificate authentication failed", user="nobody", **showing(authority.issue("nobody")))
    for sslmode in "require", "disable":
        refused(gateway, "requires a valid client certificate", user="robot", sslmode=sslmode)
    refused(gateway, "unknown ca", user="robot", **showing(Authority(tmp_path).issue("robot")))

    gateway.config["tls"]["client_crl"] = authority.revoke(robot["certificate"])
    assert gateway.reload()
    refused(gateway, "revoked", user="robot", **showing(robot))
    gateway.connect(**showing(admin)).close()


def test_a_user_without_a_password_has_none_that_fits(start_gateway):
    refused(start_gateway({"users": {"robot": {}}}), "password authentication failed", user="robot")


@pytest.mark.parametrize("user", ["test", "nobody"])
def test_guesses_made_side_by_side_are_throttled(start_gateway, user):
    gateway = start_gateway({"users": USERS, "logins": {"throttle": {"user_failures": 3, "period": "1h"}}})
    attempts = [challenged(gateway, user) for _ in range(5)]
    assert [guess(*attempt) for attempt in attempts] == ["28P01"] * 3 + ["28000"] * 2
    assert gateway.reload()
    refused(gateway, "too many failed logins", user=user)
    gateway.connect(user="bi").close()
    assert guess(*challenged(gateway, user, "127.0.0.2")) == "28P01"


def test_an_address_that_tries_many_names_is_throttled(start_gateway):
    gateway = start_gateway({"logins": {"throttle": {"address_failures": 3, "period": "1h"}}})
    assert [guess(*challenged(gateway, f"user{n}", "127.0.0.2")) for n in range(4)] == ["28P01"] * 3 + ["28000"]
    gateway.connect().close()


def test_the_throttle_lets_go(start_gateway):
    gateway = start_gateway({"logins": {"throttle": {"user_failures": 1, "period": "300ms"}}})
    assert eventually(lambda: guess(*challenged(gateway, "test")) == "28000")
    assert eventually(lambda: subprocess.run(["psql", gateway.url, "-Xc", ""], capture_output=True, check=False).returncode == 0)


def test_a_restart_does_not_show_which_names_are_users(start_gateway, tmp_path):
    key = base64.b64encode(bytes(32)).decode()
    users = {"ana": {"password": f"SCRAM-SHA-256$5000:{base64.b64encode(bytes(20)).decode()}${key}:{key}"}, **USERS}

    def challenges():
        gateway = start_gateway({"users": users, "state": str(tmp_path / "state")})
        seen = [challenged(gateway, user)[1][1:] for user in ("ana", "bi", "nobody")]
        gateway.stop()
        return seen

    before = challenges()
    assert challenges() == before
    assert len({(len(salt), iterations) for salt, iterations in before}) == 1


def test_a_silent_client_is_dropped(start_gateway):
    with Wire.dial(start_gateway({"logins": {"timeout": "100ms"}}).port) as wire:
        assert "timeout" in report_fields(wire.read()[1])["M"]


def test_a_slot_is_kept_for_an_admin(start_gateway):
    gateway = start_gateway({"users": USERS, "listen": {"max_connections": 3}})
    with gateway.connect(user="bi"), gateway.connect(user="bi"):
        refused(gateway, "too many clients", user="bi")
        with gateway.connect():
            refused(gateway, "too many clients")


def test_connection_limit_and_expiry_of_a_user(start_gateway):
    gateway = start_gateway()
    with gateway.connect() as admin:
        admin.execute("CREATE USER one PASSWORD 'test' CONNECTION LIMIT 1")
        admin.execute("CREATE USER late PASSWORD 'test' VALID UNTIL '2001-01-01'")
    with gateway.connect(user="one"):
        refused(gateway, "too many connections for role", user="one")
    refused(gateway, "password authentication failed", user="late")


@pytest.mark.parametrize("keys, complaint", [
    ({"rules": [{"method": "trust"}]}, "logins.rules"),
    ({"rules": [{"method": "password", "addresses": "10.0.0.0/33"}]}, "must be an IP address"),
    ({"rules": [{"method": "password", "users": []}]}, "must not be empty"),
    ({"rules": [{"method": "certificate"}]}, "tls.client_ca"),
    ({"rules": [{"method": "ldap"}]}, "logins.ldap"),
    ({"ldap": {"url": "ldap://directory.invalid", "start_tls": False, "user_dn": "uid={user}"}}, "without TLS only on loopback"),
    ({"ldap": {"url": "ldap://127.0.0.1", "user_dn": "uid=ana"}}, "must hold {user}"),
    ({"ldap": {"url": "ldap://127.0.0.1"}}, '"user_dn" and "users"'),
])
def test_unsafe_or_incomplete_rules_are_not_loaded(gateway, keys, complaint):
    gateway.config["logins"] = keys
    assert not gateway.reload()
    assert complaint in gateway.output().splitlines()[-1]
