"""A PostgreSQL source behind PgBouncer."""

import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from harness.certificates import Authority
from harness.probe_tables import LONG_VIEWS, LOOKUP, ONE_ROW
from harness.processes import LOOPBACK, Daemon, free_port, is_listening
from harness.queries import failure, value
from harness.servers import SERVER_ACCOUNT


@pytest.fixture
def pooler_url(sources, authority):
    """In transaction mode, with one server connection, which all its clients therefore share. It offers TLS."""
    url, port = urlsplit(sources["pg"].url), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # for the server's account
        for kind, path in authority.issue("pooler").items():
            shutil.copyfile(path, folder / kind)
        (folder / "users").write_text(f'"{url.username}" "{url.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={url.hostname} port={url.port}\n[pgbouncer]\nlisten_addr = {LOOPBACK}\nlisten_port = {port}\n"
            f"unix_socket_dir =\npool_mode = transaction\ndefault_pool_size = 1\nauth_type = scram-sha-256\nauth_file = {folder}/users\n"
            f"client_tls_sslmode = allow\nclient_tls_key_file = {folder}/key\nclient_tls_cert_file = {folder}/certificate\n")
        with Daemon(["/usr/sbin/pgbouncer", folder / "pgbouncer.ini"], folder / "pgbouncer.log", user=SERVER_ACCOUNT) as pooler:
            pooler.wait_until(lambda: is_listening(port))
            yield sources["pg"].url.replace(f":{url.port}/", f":{port}/")


def test_pooler_is_left_with_no_state(connect_through, pooler_url):
    settings = "SELECT current_setting('statement_timeout') || current_setting('transaction_read_only') AS s"
    connection = connect_through("pg", f"{ONE_ROW} {LONG_VIEWS} CREATE VIEW settings AS {settings}", url=pooler_url, max_scan_connections=1)
    assert [value(connection, LOOKUP) for _ in range(10)] == [10] * 10
    assert value(connection, "SELECT s FROM s.settings") == "1hon"
    connection.execute("SET pushdown = off")
    assert value(connection, "SELECT count(*) FROM s.t JOIN s.d USING (n)") == 1
    assert len(connection.execute("SELECT n FROM s.endless LIMIT 5000").fetchall()) == 5000
    with psycopg.connect(pooler_url, prepare_threshold=None) as neighbour:
        assert value(neighbour, settings) == "0off"
        assert value(neighbour, "SELECT count(*) FROM pg_prepared_statements") == 0


def test_write_through_a_pooler(sources, connect_through, pooler_url):
    connection = connect_through("pg", ONE_ROW, url=pooler_url, writable=True)
    connection.execute("BEGIN; UPDATE s.t SET n = 11; INSERT INTO s.t SELECT g, 0 FROM generate_series(2, 3000) g")
    assert value(connection, LOOKUP) == 11
    connection.execute("COMMIT")
    assert sources["pg"].rows("SELECT count(*), sum(n) FROM t") == [(3000, 11)]


def test_postgres_over_verified_tls(connect_through, pooler_url, authority, tmp_path):
    verified = f"{pooler_url}?sslmode=verify-full&sslrootcert="
    connection = connect_through("pg", ONE_ROW + LONG_VIEWS, url=verified + authority.certificate, max_scan_connections=1)
    assert value(connection, f"SELECT n FROM s.t WHERE id::text <> '{'x' * 3_000_000}'") == 10
    connection.execute("SET pushdown = off")
    assert value(connection, "SELECT count(*) FROM (SELECT n FROM s.endless LIMIT 200000) rows") == 200000
    assert value(connection, LOOKUP) == 10
    distrustful = connect_through("pg", url=verified + Authority(tmp_path).certificate)
    assert "certificate verify failed" in failure(distrustful, "SELECT * FROM s.t")[1]


def test_a_native_query_leaves_no_state_at_a_pooler(connect_through, pooler_url):
    connection = connect_through("pg", url=pooler_url)
    assert value(connection, "SELECT * FROM sys.native('s', $$SELECT set_config('work_mem', '77MB', false), pg_advisory_lock(1)$$)") == "77MB"
    with psycopg.connect(pooler_url, prepare_threshold=None) as neighbour:
        assert value(neighbour, "SHOW work_mem") != "77MB"
        assert value(neighbour, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()") == 0
