"""Whom a source's connections log in as, how they are secured, and what their queries carry."""

import os
import secrets
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness.certificates import Authority
from harness.databases import MysqlDatabase
from harness.drivers import odbc_string
from harness.gateway import ADMINS
from harness.processes import eventually
from harness.queries import rows, sqlstate
from harness.relay import Relay
from harness.servers import Servers

SERVERS = ["pg", "my"]
ONE_ROW = "CREATE TABLE t (id bigint PRIMARY KEY); INSERT INTO t VALUES (1);"
WHO = {"pg": "CREATE VIEW who AS SELECT session_user::text AS name, pg_backend_pid() AS backend;",
       "my": "CREATE SQL SECURITY INVOKER VIEW who AS SELECT SUBSTRING_INDEX(USER(), '@', 1) AS name, CONNECTION_ID() AS backend;"}


@pytest.fixture
def account(sources):
    """Makes an account at a source that may read and write everything there. Its password is its name."""
    made = []

    def make(kind):
        name = f"a{secrets.token_hex(6)}"
        made.append((kind, name))
        sources[kind].execute(f"CREATE ROLE {name} LOGIN PASSWORD '{name}'; GRANT ALL ON ALL TABLES IN SCHEMA public TO {name}" if kind == "pg"
                              else f"CREATE USER {name}@'127.0.0.1' IDENTIFIED BY '{name}'; GRANT ALL ON * TO {name}@'127.0.0.1'")
        return name

    yield make
    for kind, name in made:
        sources[kind].execute(f"DROP OWNED BY {name}; DROP ROLE {name}" if kind == "pg" else f"DROP USER {name}@'127.0.0.1'")


def with_users(url, credentials, **keys):
    users = {name: {"password": name, "roles": ["staff"]} for name in credentials}
    return {"users": users | ADMINS, "roles": {"staff": {"select": ["s.*"], "insert": ["s.*"]}},
            "sources": {"s": {"url": url, "writable": True, "credentials": credentials} | keys}}


@pytest.mark.parametrize("kind", SERVERS)
@pytest.mark.parametrize("most", [1, 8])
def test_users_have_connections_of_their_own_within_one_cap(sources, start_gateway, account, kind, most):
    sources[kind].execute(ONE_ROW + WHO[kind])
    first, shared = account(kind), account(kind)
    accounts = {"ana": first, "bo": shared, "cy": shared}
    gateway = start_gateway(with_users(sources[kind].url, {user: {"user": name, "password": name} for user, name in accounts.items()},
                                       max_connections=most))
    sessions = {user: gateway.connect(user=user, password=user) for user in accounts}
    backends = {user: set() for user in accounts}
    for id, user in enumerate([*accounts] * 3, 2):
        sessions[user].execute(f"BEGIN; INSERT INTO s.t VALUES ({id})")
        inside = rows(sessions[user], "SELECT * FROM s.who")
        sessions[user].execute("COMMIT")
        for name, backend in inside + rows(sessions[user], "SELECT * FROM s.who"):
            assert name == accounts[user]
            backends[user].add(backend)
    assert not backends["bo"] & backends["cy"]
    assert most == 1 or all(len(used) == 1 for used in backends.values())
    admin = gateway.connect()
    assert rows(admin, "SELECT name FROM s.who") == [(urlsplit(sources[kind].url).username,)]
    assert rows(admin, "SELECT connections FROM sys.sources")[0][0] <= most


@pytest.mark.parametrize("kind", SERVERS)
def test_odbc_server_logs_in_with_each_users_mapping(sources, start_gateway, account, kind):
    sources[kind].execute(WHO[kind])
    theirs = account(kind)
    gateway = start_gateway({})
    admin = gateway.connect()
    admin.execute(f"""CREATE SERVER s FOREIGN DATA WRAPPER odbc_fdw OPTIONS (url 'odbc:{odbc_string(sources[kind].url)}');
                      CREATE USER ana PASSWORD 'ana'; CREATE USER bo PASSWORD 'bo'; GRANT SELECT ON s.who TO ana, bo;
                      CREATE USER MAPPING FOR ana SERVER s OPTIONS (user '{theirs}', password '{theirs}');
                      CREATE USER MAPPING FOR bo SERVER s OPTIONS (user '{theirs}', password 'x}};PWD={theirs}')""")
    assert rows(gateway.connect(user="ana", password="ana"), "SELECT name FROM s.who") == [(theirs,)]
    assert sqlstate(gateway.connect(user="bo", password="bo"), "SELECT name FROM s.who") == "08001"
    assert rows(admin, "SELECT name FROM s.who") == [(urlsplit(sources[kind].url).username,)]
    assert "pwd" not in str(rows(admin, "SELECT srvoptions FROM pg_foreign_server")).lower()


@pytest.mark.parametrize("kind", SERVERS)
def test_rejected_password_is_presented_once_and_stops_nobody_else(sources, start_gateway, account, kind):
    sources[kind].execute(ONE_ROW)
    with closing(Relay(sources[kind].url)) as relay:
        gateway = start_gateway(with_users(relay.url, {"ana": {"user": account(kind), "password": "wrong"}}))
        admin, ana = gateway.connect(), gateway.connect(user="ana", password="ana")
        assert rows(admin, "SELECT * FROM s.t") == [(1,)]
        before = relay.accepted
        assert [sqlstate(ana, sql) for sql in ["SELECT * FROM s.t", "INSERT INTO s.t VALUES (2)"] * 3] == ["08001"] * 6
        assert rows(admin, "SELECT * FROM s.t") == [(1,)]
        assert relay.accepted == before + 1


@pytest.mark.parametrize("kind", SERVERS)
def test_hosts_take_over_from_each_other(sources, start_gateway, kind):
    sources[kind].execute(ONE_ROW + f"CREATE VIEW slow AS SELECT {'pg_sleep(60)::text' if kind == 'pg' else 'SLEEP(60)'} AS n")
    with closing(Relay(sources[kind].url)) as first, closing(Relay(sources[kind].url)) as second:
        url = second.url.replace("@", f"@127.0.0.1:{urlsplit(first.url).port},")
        session = start_gateway({"sources": {"s": {"url": url, "writable": True}}}).connect()
        assert rows(session, "SELECT * FROM s.t") == [(1,)] and second.accepted == 0
        first.take_down()
        assert rows(session, "SELECT * FROM s.t") == [(1,)]
        assert session.execute("INSERT INTO s.t VALUES (2)").rowcount == 1

        # A cancel names a connection by a number that means another at the other host.
        first.down = False
        before = first.accepted, second.accepted
        assert sqlstate(session, "SET statement_timeout = 200; SELECT * FROM s.slow") == "57014"
        assert eventually(lambda: second.accepted > before[1]) and first.accepted == before[0]


@pytest.mark.parametrize("kind", SERVERS)
def test_host_that_may_be_remote_needs_tls_unless_told(sources, start_gateway, kind):
    sources[kind].execute(ONE_ROW)
    url = sources[kind].url.replace("@127.0.0.1", "@127.1")  # loopback, in a spelling that only the resolver knows
    session = start_gateway({"sources": {"strict": {"url": url}, "lax": {"url": f"{url}?sslmode=prefer"}}}).connect()
    assert sqlstate(session, "SELECT * FROM strict.t") == "08001"
    assert "sslmode" in rows(session, "SELECT error FROM sys.sources WHERE name = 'strict'")[0][0]
    assert rows(session, "SELECT * FROM lax.t") == [(1,)]


def test_mariadb_certificate_is_verified(start_gateway, monkeypatch):
    monkeypatch.delenv("SLUICE_TEST_MARIADB", raising=False)
    with Servers() as keeper:
        authorities = [Authority(Path(tempfile.mkdtemp(dir=keeper.folder))) for _ in range(2)]
        Path(authorities[0].certificate).parent.chmod(0o755)  # for the server's account
        issued = authorities[0].issue("127.0.0.1")
        os.chmod(issued["key"], 0o644)
        with Servers(mariadb_options=[f"--ssl-cert={issued['certificate']}", f"--ssl-key={issued['key']}"]) as servers:
            database = MysqlDatabase(servers.mariadb)
            database.execute(ONE_ROW)
            elsewhere = database.url.replace("@127.0.0.1", "@127.1")
            session = start_gateway({"sources": {
                "good": {"url": f"{database.url}?sslrootcert={authorities[0].certificate}", "writable": True},
                "stranger": {"url": f"{database.url}?sslrootcert={authorities[1].certificate}"},
                "misnamed": {"url": f"{elsewhere}?sslrootcert={authorities[0].certificate}"},
                "unvouched": {"url": elsewhere}}}).connect()
            assert rows(session, "INSERT INTO good.t VALUES (2) RETURNING id") == [(2,)]
            assert [sqlstate(session, f"SELECT * FROM {name}.t") for name in ("stranger", "misnamed", "unvouched")] == ["08001"] * 3


@pytest.mark.parametrize("kind", [*SERVERS, "lite"])
def test_tag_stays_a_comment(sources, start_gateway, kind):
    sources[kind].execute(ONE_ROW)
    session = start_gateway({"sources": {"s": {"url": sources[kind].url, "writable": True}}}).connect()
    session.execute("SET tag_source_queries = on; SET QUERY_BAND = 'job=*/ ? $1 '' /*! \\;' FOR SESSION")
    assert rows(session, "INSERT INTO s.t VALUES (2) RETURNING id") == [(2,)]
    assert rows(session, "SELECT id FROM s.t WHERE id = 2") == [(2,)]
    sent = [row[0] for row in rows(session, "SELECT sql FROM sys.source_commands")]
    assert len(sent) == 2 and all(sql.startswith("/* sluice request=") and sql.count("*/") == 1 and "job=" in sql for sql in sent)
