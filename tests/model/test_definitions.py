"""What SQL defines is kept, exported as configuration, and never shows a secret."""

import json
import subprocess
import threading
from urllib.parse import urlparse

import psycopg
import pytest

from harness.gateway import ADMINS, check_config
from harness.queries import rows, sqlstate

SECRETS = ["bi-s3cret", "file-s3cret"]
USERS = {**ADMINS, "old": {"password": "file-s3cret", "roles": ["staff"]}}
MODEL = """
    CREATE USER bi PASSWORD 'bi-s3cret' IN ROLE staff; CREATE SCHEMA "a.b"; GRANT SELECT (id, name) ON crm.people TO bi;
    CREATE VIEW "a.b".v (n) WITH (security_barrier) AS SELECT *, '${x}' AS plain FROM lite.t; COMMENT ON COLUMN "a.b".v.n IS 'count';
    GRANT SELECT ON "a.b".v TO PUBLIC; REVOKE SELECT ON lite.u FROM staff; CREATE POLICY p ON crm.people TO bi USING (id < 3);
    ALTER TABLE crm.people ENABLE ROW LEVEL SECURITY; CREATE MASK ON crm.people (name) USING (upper(name))"""


def server_statements(name, wrapper, url, role="CURRENT_USER"):
    parts = urlparse(url)
    return f"""CREATE SERVER {name} FOREIGN DATA WRAPPER {wrapper} OPTIONS (host '{parts.hostname}', port '{parts.port}', dbname '{parts.path[1:]}');
               CREATE USER MAPPING FOR {role} SERVER {name} OPTIONS (user '{parts.username}', password '{parts.password or ""}');"""


@pytest.fixture
def defined(sources, start_gateway):
    sources["lite"].execute("CREATE TABLE t (n int); CREATE TABLE u (n int); INSERT INTO t VALUES (7)")
    sources["pg"].execute("CREATE TABLE people AS SELECT n AS id, 'p' || n AS name, n AS pay FROM generate_series(1, 5) n; CREATE TABLE other ()")
    gateway = start_gateway({"sources": {"lite": {"url": sources["lite"].url}}, "users": USERS, "roles": {"staff": {"select": ["lite.*"]}}})
    with gateway.connect() as connection:
        connection.execute("CREATE EXTENSION postgres_fdw;" + server_statements("far", "postgres_fdw", sources["pg"].url, "PUBLIC")
                           + "CREATE SCHEMA crm; IMPORT FOREIGN SCHEMA public EXCEPT (other) FROM SERVER far INTO crm;" + MODEL)
    return gateway


def check_model(gateway):
    with gateway.connect(user="bi", password="bi-s3cret") as bi, gateway.connect(user="old", password="file-s3cret") as old:
        assert rows(bi, "SELECT id, name FROM people ORDER BY 1") == [(1, "P1"), (2, "P2")]
        assert [sqlstate(bi, sql) for sql in ("TABLE people", "TABLE lite.t", "TABLE lite.u")] == ["42501", None, "42P01"]
        assert rows(old, """SELECT *, col_description('"a.b".v'::regclass, 1) FROM "a.b".v""") == [(7, "${x}", "count")]
    with gateway.connect() as admin:
        assert rows(admin, "SELECT table_schema, table_name FROM information_schema.tables WHERE table_name IN ('people', 'other')") == [("crm", "people")]


def export(gateway, sluice_binary):
    return subprocess.run([sluice_binary, "export", "--config", gateway.config_path], capture_output=True, text=True, check=True).stdout


def test_definitions_outlive_a_reload_and_a_kill(defined, start_gateway):
    check_model(defined)
    assert defined.reload()
    check_model(defined)
    defined.kill()
    check_model(start_gateway({**defined.config, "state": str(defined.folder / "state"), "listen": {}}))


def test_the_export_is_a_configuration_of_the_same_gateway(defined, start_gateway, sluice_binary):
    text = export(defined, sluice_binary)
    assert not any(secret in text for secret in [*SECRETS, "SCRAM", '"password"'])
    copy = start_gateway({**json.loads(text), "listen": {}})
    check_model(copy)
    # The file takes over what the state had.
    defined.config = json.loads(text)
    assert defined.reload()
    with defined.connect() as connection:
        connection.execute("CREATE ROLE later")
        assert sqlstate(connection, "DROP USER bi") == "55000"
    check_model(defined)


def test_a_role_has_settings_of_its_own(start_gateway, sluice_binary):
    gateway = start_gateway({"settings": {"query_max_rows": 100}, "locked": ["pushdown"],
                             "users": {**ADMINS, "ann": {"password": "ann", "settings": {"DateStyle": "ISO, DMY"}}}})

    def seen(server, user, *names, **options):
        with server.connect(user=user, password=user, **options) as session:
            return [rows(session, f"SHOW {name}")[0][0] for name in names]

    with gateway.connect() as admin, gateway.connect(user="ann", password="ann") as ann:
        admin.execute("""CREATE USER bo PASSWORD 'bo'; ALTER ROLE ALL SET statement_timeout = '9s'; ALTER USER bo SET TIME ZONE 'Asia/Tokyo';
                         ALTER ROLE bo SET statement_timeout TO '5s'; ALTER ROLE bo SET search_path = a, "B";
                         ALTER ROLE bo SET query_max_rows = 500; ALTER ROLE bo SET pushdown = off""")
        ann.execute("ALTER ROLE CURRENT_USER SET app.team = 'red'")
        assert [sqlstate(ann, f"ALTER ROLE {change}") for change in (
            "bo RESET ALL", "ALL SET app.team = 1", "ann RESET datestyle", "ann SET nothing = 1", "ann SET statement_timeout = 'x'",
            f"ann SET app.long = '{'x' * 70000}'")] == ["42501", "42501", "55000", "42704", "22023", "54000"]
        assert rows(admin, "SELECT rolconfig FROM pg_roles WHERE rolname = 'ann'") == [(["DateStyle=ISO, DMY", "app.team=red"],)]
        assert seen(gateway, "bo", "statement_timeout", options="-c statement_timeout=1s") == ["1s"]
        for server in gateway, start_gateway({**json.loads(export(gateway, sluice_binary)), "listen": {}}):
            assert seen(server, "bo", "statement_timeout", "timezone", "search_path", "query_max_rows", "pushdown") == [
                "5s", "Asia/Tokyo", 'a, "B"', "100", "on"]
            assert seen(server, "ann", "statement_timeout", "datestyle", "app.team") == ["9s", "ISO, DMY", "red"]
        admin.execute("ALTER ROLE bo RESET statement_timeout")
        assert seen(gateway, "bo", "statement_timeout", "timezone") == ["9s", "Asia/Tokyo"]
        admin.execute("ALTER ROLE bo RESET ALL")
        assert seen(gateway, "bo", "timezone") == seen(gateway, "ann", "timezone")


def test_a_default_role_counts_only_while_it_may_be_taken(start_gateway):
    gateway = start_gateway()

    def role_of_bo():
        with gateway.connect(user="bo", password="bo") as session:
            return rows(session, "SELECT current_user")[0][0]

    with gateway.connect() as admin:
        admin.execute("CREATE ROLE team; CREATE USER bo PASSWORD 'bo' IN ROLE team; ALTER ROLE bo SET role = team")
        assert role_of_bo() == "team"
        for change in "REVOKE team FROM bo", "DROP ROLE team", "ALTER ROLE bo SET role = test":
            admin.execute(change)
            assert role_of_bo() == "bo"
        assert sqlstate(admin, ";".join(f"ALTER ROLE bo SET app.key{n} = 1" for n in range(500))) == "54000"


def test_secrets_are_only_in_private_files(defined, sluice_binary):
    with defined.connect() as connection:
        connection.execute("""CREATE SERVER down FOREIGN DATA WRAPPER sluice OPTIONS (url 'mysql://me:url-s3cret@127.0.0.1:1/x', paused 'true');
                              CREATE USER MAPPING FOR bi SERVER down OPTIONS (user 'b', password 'map-s3cret')""")
        shown = [export(defined, sluice_binary)]
        for sql in ("CREATE USER x PASSWORD 'bad-s3cret' 'bad-s3cret'", "ALTER SERVER down OPTIONS (ADD password 'bad-s3cret')", "TABLE down.t"):
            with pytest.raises(psycopg.Error) as failure:
                connection.execute(sql)
            shown.append(failure.value.diag.message_primary)
        for (view,) in rows(connection, "SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'sys'::regnamespace"
                                        " OR relname ~ '^pg_(user|foreign|roles|stat_activity)'"):
            shown.append(str(rows(connection, f"TABLE {view}")))
        assert rows(connection, "SELECT usename, umoptions FROM pg_user_mappings WHERE srvname = 'down'") == [("bi", ["user=b"])]
    defined.stop()
    assert "s3cret" not in "".join(shown) + defined.output()
    holders = [path for path in (defined.folder / "state").rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]
    assert {path.parent.name for path in holders} == {"secrets", "exported"}
    assert all(path.stat().st_mode & 0o077 == 0 and b"bi-s3cret" not in path.read_bytes() for path in holders)


def test_servers_come_change_and_go(sources, start_gateway):
    sources["my"].execute("CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
    sources["lite"].execute("CREATE TABLE t (n int); INSERT INTO t VALUES (2)")
    gateway = start_gateway({"users": {**USERS, "old": {"password": "x", "select": ["*"]}}})
    with gateway.connect() as admin, gateway.connect(user="old", password="x") as old:
        admin.execute(server_statements("my", "mysql_fdw", sources["my"].url)
                      + f"CREATE SERVER lite FOREIGN DATA WRAPPER sluice OPTIONS (url '{sources['lite'].url}')")
        admin.execute("CREATE VIEW v AS TABLE my.t UNION ALL TABLE lite.t; ALTER SERVER my OPTIONS (ADD max_connections '3')")
        assert sorted(rows(old, "TABLE v")) == [(1,), (2,)] and sqlstate(old, "TABLE my.t") == "42704"
        assert rows(admin, "SELECT max_connections FROM sys.sources WHERE name = 'my'") == [(3,)]
        for sql, state in [("CREATE SERVER my FOREIGN DATA WRAPPER sluice", "42710"), ("CREATE SERVER x FOREIGN DATA WRAPPER nope", "42704"),
                           ("CREATE SERVER x FOREIGN DATA WRAPPER mysql_fdw OPTIONS (nope '1')", "HV00D"), ("DROP SERVER x", "42704"),
                           ("CREATE SERVER x FOREIGN DATA WRAPPER sluice OPTIONS (url 'nope:x')", "F0000"), ("DROP SERVER lite", "2BP01"),
                           ("ALTER SERVER my OPTIONS (SET max_connections '0')", "F0000"), ("ALTER SERVER my OPTIONS (DROP paused)", "42704"),
                           ("IMPORT FOREIGN SCHEMA nope FROM SERVER my INTO public", "HV00Q"), ("CREATE USER MAPPING FOR test SERVER my", "42710"),
                           ("IMPORT FOREIGN SCHEMA main FROM SERVER lite INTO public", None), ("TABLE public.t", None),
                           ("IMPORT FOREIGN SCHEMA main FROM SERVER lite INTO public", "42P07"), ("DROP FOREIGN TABLE public.t", None),
                           ("TABLE public.t", "42P01"), ("BEGIN; DROP SERVER my CASCADE", "25001"), ("ROLLBACK", None)]:
            assert sqlstate(admin, sql) == state, sql
        assert sqlstate(old, "DROP SERVER my CASCADE") == sqlstate(old, "CREATE USER MAPPING FOR old SERVER my") == "42501"
        admin.execute("DROP SERVER my, lite CASCADE")
        assert rows(admin, "SELECT to_regclass('v'), count(*) FROM sys.sources") == [(None, 0)]
    assert list((gateway.folder / "state/secrets").glob("*")) == []


def test_a_full_disk_changes_nothing(defined):
    with defined.connect() as connection, defined.full_disk(room=1000):
        assert sqlstate(connection, "ALTER USER bi PASSWORD 'lost'") in ("53100", "58030")
    check_model(defined)


def test_passwords_and_logins_change_at_once(defined):
    with defined.connect(user="bi", password="bi-s3cret") as bi, defined.connect() as admin:
        bi.execute("ALTER USER bi PASSWORD 'next'")
        defined.connect(user="bi", password="next").close()
        admin.execute("ALTER USER bi NOLOGIN")
        with pytest.raises(psycopg.OperationalError, match="may no longer log in"):
            bi.execute("TABLE lite.t")
        with pytest.raises(psycopg.OperationalError):
            defined.connect(user="bi", password="next")


def test_default_privileges_cover_only_later_tables(start_gateway):
    gateway = start_gateway({"users": {**USERS, "old": {"password": "x"}}, "views": {"m.early": "SELECT 1"}})
    with gateway.connect() as admin, gateway.connect(user="old", password="x") as old:
        admin.execute("""ALTER DEFAULT PRIVILEGES IN SCHEMA m GRANT SELECT ON TABLES TO old; CREATE VIEW m.next AS SELECT 1;
                         ALTER DEFAULT PRIVILEGES IN SCHEMA m REVOKE SELECT ON TABLES FROM old; CREATE VIEW m.last AS SELECT 1""")
        assert rows(old, "SELECT viewname FROM pg_views WHERE schemaname = 'm'") == [("next",)]


def test_concurrent_definitions_are_all_kept(start_gateway):
    gateway = start_gateway({"roles": {"staff": {}}})

    def define(worker):
        with gateway.connect() as connection:
            for n in range(5):
                connection.execute(f"CREATE VIEW v{worker}_{n} AS SELECT 1")
                connection.execute(f"GRANT SELECT ON v{worker}_{n} TO staff")

    workers = [threading.Thread(target=define, args=[worker]) for worker in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    with gateway.connect() as connection:
        assert rows(connection, "SELECT count(*) FROM information_schema.table_privileges WHERE grantee = 'staff'") == [(20,)]


def test_check_reports_what_does_not_fit_the_sources(sources, tmp_path):
    sources["lite"].execute("CREATE TABLE t (n int)")
    done = check_config(tmp_path, {
        "users": {}, "sources": {"lite": {"url": sources["lite"].url}}, "tables": {"lite.typo": {"policies": {"p": {"using": "n > 0"}}}},
        "views": {"m.good": "TABLE t", "m.bad": "SELECT x FROM t", "m.above": "TABLE m.bad", "m.own": "TABLE sys.sources"}})
    assert done.returncode == 1 and done.stdout.splitlines()[-2:] == [
        'view m.bad: column "x" does not exist', 'policy p of lite.typo: relation "lite.typo" does not exist']
