"""Grants, policies and masks give PostgreSQL's answers, and nothing tells of what they hide."""

import itertools
import random
import re
import secrets

import psycopg
import pytest

from harness.gateway import ADMINS
from harness.queries import plan_of, rows, sqlstate
from harness.twins import Twins

HOMES = ["pgc", "my", "lite"]
# The rows of team 0 are hidden from everybody, and fail in any division by `d` or cast of `s`.
STAFF = """CREATE TABLE staff (id bigint PRIMARY KEY, team bigint, d bigint, s varchar(20), pay bigint); INSERT INTO staff VALUES """ + ", ".join(
    f"({n}, {n % 3}, {n % 3 and n % 7 + 1}, '{n if n % 3 else f'hush{n}'}', {n * 100})" for n in range(1, 301)) + """;
    CREATE TABLE teams (id bigint PRIMARY KEY, open bigint); INSERT INTO teams VALUES (0, 0), (1, 1), (2, 1);"""


@pytest.fixture
def twins(sources, reference, start_gateway):
    pair = Twins(sources, reference, start_gateway, dict.fromkeys(HOMES, STAFF))
    pair.add_users("@ana", "@bo")
    pair.define("CREATE ROLE @all ROLE @ana, @bo; CREATE SCHEMA m; GRANT USAGE ON SCHEMA pgc, my, lite, m TO @all")
    yield pair
    pair.close()


def hidden(twins, sql, user):
    """PostgreSQL refuses, and for Sluice's user the table is not there."""
    assert sqlstate(twins.sessions(user)[1], twins.named(sql)) == "42501"
    return twins.ask(sql, user).sqlstate == "42P01"


def test_column_grants(twins):
    twins.define("GRANT SELECT (id, team) ON my.staff TO @all; GRANT SELECT (pay) ON my.staff TO @bo; GRANT SELECT ON my.teams TO PUBLIC")
    for user in ("@ana", "@bo"):
        for sql in ["SELECT id, team FROM my.staff", "SELECT count(*) FROM my.staff", "SELECT * FROM my.staff", "SELECT pay FROM my.staff",
                    "SELECT id FROM my.staff WHERE pay > 0", "SELECT id FROM my.staff ORDER BY pay", "SELECT t FROM my.staff t",
                    "SELECT 1 FROM my.staff a JOIN my.staff b USING (pay)", "SELECT 1 FROM my.staff NATURAL JOIN my.teams",
                    "SELECT e FROM my.staff t (a, b, c, d, e)", "SELECT 1 FROM my.staff WHERE EXISTS (SELECT WHERE pay = 1)",
                    "SELECT j.pay FROM (my.staff a CROSS JOIN my.teams) j", "SELECT id FROM (SELECT * FROM my.staff) q",
                    "SELECT column_name FROM information_schema.columns WHERE table_name = 'staff'",
                    "SELECT has_table_privilege('my.staff', 'select'), has_any_column_privilege('my.staff', 'select'),"
                    " has_column_privilege('my.staff', 'pay', 'select')"]:
            twins.agree(sql, user)
    twins.agree("SELECT has_table_privilege('public', 'my.teams', 'select'), has_table_privilege('public', 'my.staff', 'select')")
    assert twins.agree("SELECT pay FROM my.staff", "@ana").sqlstate == "42501"
    assert sqlstate(twins.sessions("@ana")[0], "COPY my.staff TO STDOUT") == "42501"
    twins.define("REVOKE SELECT ON my.staff FROM @bo")
    assert twins.agree("SELECT pay FROM my.staff", "@bo").sqlstate == "42501"


def test_statements_on_roles_and_rights_agree(twins):
    twins.define("GRANT SELECT ON pgc.teams TO @all; CREATE ROLE @top; GRANT @top TO @all; GRANT CREATE ON SCHEMA m TO @ana")
    for user, script in [
        (None, """CREATE ROLE @top; CREATE ROLE pg_x; GRANT @ana TO @top; GRANT @top TO @top; GRANT nobody TO @ana; DROP ROLE nobody
            DROP ROLE IF EXISTS nobody; DROP ROLE @all; GRANT SELECT ON pgc.teams TO nobody; GRANT SELECT (x) ON pgc.teams TO @bo
            GRANT USAGE ON pgc.teams TO @bo; GRANT SELECT ON SCHEMA m TO @bo; GRANT DELETE (id) ON pgc.teams TO @bo
            GRANT USAGE ON SCHEMA nowhere TO @bo; ALTER ROLE @top RENAME TO @all; ALTER ROLE @top RENAME TO @apex
            ALTER ROLE @apex BYPASSRLS CONNECTION LIMIT 3 VALID UNTIL '2040-01-01'; ALTER ROLE @apex LOGIN NOLOGIN
            SELECT rolname, rolsuper, rolcanlogin, rolbypassrls, rolconnlimit, rolvaliduntil FROM pg_roles WHERE rolname LIKE '@%'
            SELECT roleid::regrole::text, member::regrole::text FROM pg_auth_members WHERE member::regrole::text LIKE '@%'
            SELECT table_name, grantee, privilege_type FROM information_schema.table_privileges WHERE grantee LIKE '@%'
            CREATE POLICY p ON pgc.teams USING (id); CREATE POLICY p ON pgc.teams USING (sum(id) > 0); CREATE POLICY p ON pgc.teams USING (x)
            CREATE POLICY p ON pgc.teams FOR SELECT WITH CHECK (true); CREATE POLICY p ON pgc.teams FOR INSERT USING (true)
            CREATE POLICY p ON pgc.teams TO @apex USING (id > 0); CREATE POLICY p ON pgc.teams; DROP ROLE @apex
            ALTER POLICY p ON pgc.teams RENAME TO q; ALTER POLICY q ON pgc.teams WITH CHECK (id < 9); DROP POLICY p ON pgc.teams
            SELECT tablename, policyname, permissive, roles, cmd, qual, with_check FROM pg_policies; DROP POLICY IF EXISTS p ON pgc.teams"""),
        ("@ana", """CREATE ROLE @x; DROP ROLE @bo; GRANT @apex TO @bo; ALTER ROLE @ana SUPERUSER; ALTER USER @bo PASSWORD 'x'; CREATE SCHEMA x
            CREATE POLICY r ON pgc.teams USING (true); ALTER TABLE pgc.teams DISABLE ROW LEVEL SECURITY; DROP POLICY q ON pgc.teams
            CREATE VIEW pgc.v AS SELECT 1; COMMENT ON TABLE pgc.teams IS 'x'; CREATE VIEW m.v AS TABLE pgc.teams; GRANT SELECT ON m.v TO @bo
            ALTER VIEW m.v OWNER TO @bo; SELECT pg_has_role('@apex', 'member'); SET ROLE @bo; SET ROLE @all; RESET ROLE
            SELECT viewowner FROM pg_views WHERE schemaname = 'm'"""),
        ("@bo", "TABLE m.v; DROP VIEW m.v; CREATE VIEW m.w AS SELECT 1; ALTER VIEW m.v RENAME TO w; DROP SCHEMA m CASCADE"),
        (None, "DROP ROLE @ana; REASSIGN OWNED BY @ana TO @bo; DROP OWNED BY @ana, @apex; DROP ROLE @apex; SELECT count(*) FROM pg_policies"),
    ]:
        for sql in re.split("[;\n]", script):
            twins.agree(sql, user)


def test_views_run_with_their_owners_rights(twins):
    twins.define("""GRANT SELECT ON pgc.staff TO @ana; GRANT CREATE ON SCHEMA m TO @ana; ALTER TABLE pgc.staff ENABLE ROW LEVEL SECURITY;
        CREATE POLICY a ON pgc.staff TO @ana USING (team = 1); CREATE POLICY b ON pgc.staff TO @bo USING (team = 2)""")
    twins.define("""CREATE VIEW m.own AS SELECT id, current_user AS who FROM pgc.staff; GRANT SELECT ON m.own TO @bo;
        CREATE VIEW m.yours WITH (security_invoker) AS SELECT id FROM pgc.staff; GRANT SELECT ON m.yours TO @bo""", "@ana")
    assert len(twins.agree("TABLE m.own", "@bo").rows) == 100
    assert twins.agree("TABLE m.yours", "@bo").sqlstate == "42501" and hidden(twins, "TABLE pgc.staff", "@bo")

    bo = twins.sessions("@bo")[0]
    seen = [plan_of(bo, "TABLE m.own"), plan_of(bo, "TABLE m.own", "(ANALYZE, VERBOSE, FORMAT YAML)"), twins.ask("TABLE m.yours", "@bo").message]
    for schema, table in rows(bo, "SELECT schemaname, viewname FROM pg_views UNION SELECT schemaname, tablename FROM pg_tables"):
        if table not in ("yours", "pg_timezone_names"):
            seen += [str(row) for row in rows(bo, f"TABLE {schema}.{table}") if "TABLE pgc.staff" not in str(row)]
    assert [text for text in seen if re.search(r'staff(?!" does not exist)', text)] == []

    twins.define("GRANT SELECT ON pgc.staff TO @bo; REVOKE SELECT ON pgc.staff FROM @ana")
    assert twins.agree("TABLE m.own", "@bo").sqlstate == "42501" and twins.agree("TABLE m.yours", "@bo").rows


def test_policies_combine_as_in_postgresql(twins):
    draw = random.Random(9)
    conditions = ["team = 1", "id < 90", "pay % 700 = 0", "s LIKE '1%'", "NULL", "current_user LIKE '%bo'", "pg_has_role('@all', 'member')",
                  "team IN (SELECT id FROM lite.teams WHERE open = 1)", "EXISTS (SELECT FROM pgc.teams t WHERE t.id = staff.d)",
                  "team = current_setting('app.team')::int"]
    twins.define("GRANT SELECT ON ALL TABLES IN SCHEMA pgc, my, lite TO @all; ALTER TABLE lite.teams ENABLE ROW LEVEL SECURITY;"
                 "CREATE POLICY t ON lite.teams USING (id <> 2)")
    for home in HOMES:
        twins.define(f"ALTER TABLE {home}.staff ENABLE ROW LEVEL SECURITY")
        for step in range(8):
            for user in ("@ana", "@bo"):
                twins.agree(f"SET app.team = 2; SELECT id FROM {home}.staff WHERE id % 2 = 0", user)
            kind = draw.choice(["PERMISSIVE", "PERMISSIVE", "RESTRICTIVE"])
            twins.define(f"DROP POLICY IF EXISTS p{step % 3} ON {home}.staff; CREATE POLICY p{step % 3} ON {home}.staff AS {kind} FOR "
                         f"{draw.choice(['ALL', 'SELECT', 'SELECT', 'UPDATE'])} TO {draw.choice(['PUBLIC', '@all', '@ana'])} USING ({draw.choice(conditions)})")
    assert twins.agree("SET row_security = off; TABLE my.staff", "@bo").sqlstate == "42501"
    twins.define("ALTER ROLE @bo BYPASSRLS; CREATE POLICY r ON lite.teams USING (id IN (SELECT id FROM lite.teams))")
    assert len(twins.agree("TABLE my.staff", "@bo").rows) == 300 and twins.agree("TABLE lite.teams", "@ana").sqlstate == "42P17"


PROBES = ["SELECT id FROM {t} WHERE 100 / d > 20", "SELECT id FROM {t} WHERE id = 3 AND s::int > 0", "SELECT id, s::int FROM {t}",
          "SELECT id FROM {t} ORDER BY 100 / d, id LIMIT 3", "SELECT 100 / d, sum(s::int) FROM {t} GROUP BY 1 HAVING 100 / d > 1",
          "SELECT a.id FROM {t} a JOIN {other}.teams b ON b.id = 7 / a.d", "SELECT a.id FROM {t} a JOIN {t} b ON a.s::int = b.id + 1 / b.d",
          "SELECT b.id, sum(100 / a.d) FROM {t} a JOIN {other}.teams b ON b.id = a.team GROUP BY 1",
          "SELECT id FROM {other}.teams b WHERE EXISTS (SELECT FROM {t} WHERE team = b.id AND 1 / d >= 0)",
          "SELECT id FROM {t} a WHERE (SELECT count(*) FROM {other}.teams b WHERE b.id < 5 / a.d) > 1",
          "WITH q AS (SELECT * FROM {t}) SELECT x.id FROM q x JOIN q y USING (id) WHERE 1 / x.d > 0 AND y.s::int > 0",
          "SELECT count(*) FROM (SELECT d FROM {t} UNION ALL SELECT 1) u WHERE 1 / d = 1",
          "SELECT a.id FROM {other}.teams b LEFT JOIN {t} a ON a.team = b.id AND 1 / a.d = 1",
          "SELECT a.id FROM {t} a, generate_series(1, 2 / a.d) g", "SELECT id FROM {t} WHERE s = 'hush3' AND 1 / (id - id) = 1"]


# Pushed, costly for the source, computed by the gateway, and joined within the source and across sources.
POLICIES = ["team <> 0", "length(md5(md5(s || s))) * team + pay * 0 > 0", "to_char(team, 'FM9') <> '0'",
            "team IN (SELECT id FROM pgc.teams WHERE open = 1)"]


def test_no_expression_meets_a_hidden_row(twins):
    twins.define("CREATE VIEW m.staff AS TABLE pgc.staff; GRANT SELECT ON ALL TABLES IN SCHEMA pgc, my, lite, m TO @all")
    for home in HOMES:
        twins.define(f"ALTER TABLE {home}.staff ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON {home}.staff")
    for policy in POLICIES:
        twins.define("".join(f"ALTER POLICY p ON {home}.staff USING ({policy});" for home in HOMES))
        twins.define(f"CREATE OR REPLACE VIEW m.staff WITH (security_barrier) AS SELECT * FROM pgc.staff WHERE {policy}")
        for home, probe in itertools.product([*HOMES, "m"], PROBES):
            for other, prelude in [("pgc", ""), ("my", ""), ("pgc", "SET pushdown = off")]:
                if other == "pgc" or "{other}" in probe:
                    assert twins.agree(probe.format(t=f"{home}.staff", other=other), "@ana", prelude).sqlstate is None


def test_no_carried_operation_meets_a_hidden_row(serve_source):
    gateway = serve_source("pg", "CREATE TABLE t AS SELECT n, n::numeric::money AS price FROM generate_series(0, 2) n",
                           {"users": {**ADMINS, "bo": {"password": "bo", "select": ["s.t"]}}})
    with gateway.connect() as admin, gateway.connect(user="bo", password="bo") as bo:
        admin.execute("ALTER TABLE s.t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON s.t USING (to_char(n, 'FMRN') = 'I' OR price < '0')")
        for probe in "price / n > '0'", "abs((price / n)::numeric) > 0", "(1 / n)::money > '0'", "price > (1 / n - 1)::money":
            for sql in f"SELECT n FROM s.t WHERE {probe}", f"SELECT {probe} FROM s.t":
                assert sqlstate(bo, sql) in (None, "0A000"), sql
        assert rows(bo, "SELECT n FROM s.t WHERE price::numeric > 0") == [(1,)]


def test_policies_and_keys_reach_the_source(twins):
    twins.define("""GRANT SELECT ON ALL TABLES IN SCHEMA pgc, my TO @all; ALTER TABLE pgc.staff ENABLE ROW LEVEL SECURITY;
        CREATE POLICY a ON pgc.staff TO @ana USING (team = 1); CREATE POLICY b ON pgc.staff TO @bo USING (team IN (SELECT open FROM pgc.teams))""")
    ana, bo = twins.sessions("@ana")[0], twins.sessions("@bo")[0]
    lookup = "SELECT pay FROM pgc.staff WHERE id = 4 AND 8 / d > 0"
    assert re.search(r'WHERE.*"?team"? = .* AND .*"?id"? = .* AND .*CASE WHEN', plan_of(ana, lookup))
    assert re.search(r'"?id"? = (4|\$\d).* LIMIT ', plan_of(bo, lookup)) and "LIMIT" not in plan_of(bo, "TABLE pgc.staff")
    assert "rows=" not in plan_of(ana, "SELECT 1 FROM pgc.staff WHERE s = 'hush3'", "ANALYZE")
    twins.sessions()[0].execute("ANALYZE pgc.staff")
    assert rows(ana, "SELECT reltuples, (SELECT count(*) FROM pg_stats WHERE tablename = 'staff' AND schemaname = 'pgc') FROM pg_class"
                     " WHERE oid = 'pgc.staff'::regclass") == [(-1, 0)]


def test_masks_stand_for_their_columns_everywhere(twins):
    admin, ana, bo = (twins.sessions(user)[0] for user in (None, "@ana", "@bo"))
    admin.execute(twins.named("""GRANT SELECT ON my.staff TO @all; CREATE MASK ON my.staff (s) EXCEPT @bo USING (left(s, 1) || '***');
        CREATE MASK ON my.staff (pay) TO @ana USING (CASE WHEN team = 1 THEN pay END)"""))
    assert rows(ana, "SELECT s, pay, t::text FROM my.staff t WHERE id IN (1, 3) ORDER BY id") == [
        ("1***", 100, "(1,1,2,1***,100)"), ("h***", None, "(3,0,0,h***,)")]
    assert rows(ana, "SELECT count(*) FROM my.staff WHERE s = 'hush3' OR pay = 300") == [(0,)]
    assert rows(ana, "SELECT count(*) FROM my.staff JOIN (VALUES ('hush3')) v (s) USING (s)") == [(0,)]
    with pytest.raises(psycopg.errors.InvalidTextRepresentation, match=r'"h\*\*\*"'):
        ana.execute("SELECT s::int FROM my.staff WHERE id = 3")
    assert rows(bo, "SELECT s, pay FROM my.staff WHERE id = 3") == rows(admin, "SELECT s, pay FROM my.staff WHERE id = 3") == [("hush3", 300)]
    assert [sqlstate(admin, f"CREATE MASK ON my.staff {rest}") for rest in ("(s) USING (1)", "(x) USING (1)", "(d) USING (now())", "(d) USING 1")] == [
        "42710", "42703", "42804", "42601"]
    assert sqlstate(ana, "DROP MASK ON my.staff (s)") == "42501"
    admin.execute(twins.named("CREATE MASK ON my.teams (id) USING (0); GRANT SELECT ON my.teams TO @ana"))
    assert sqlstate(ana, "SELECT id, open FROM my.teams GROUP BY id") == "42803"
    admin.execute("DROP MASK ON my.staff (s)")
    assert rows(ana, "SELECT s FROM my.staff WHERE id = 3") == [("hush3",)]


@pytest.mark.parametrize("change, outcome", [
    ("REVOKE SELECT ON lite.staff FROM team", "42P01"), ("REVOKE team FROM ana", "42P01"), ("REVOKE USAGE ON SCHEMA lite FROM team", "42P01"),
    ("ALTER TABLE lite.staff ENABLE ROW LEVEL SECURITY", [(None,)]), ("CREATE MASK ON lite.staff (pay) USING (7)", [(7,)])])
def test_a_change_binds_at_once(sources, start_gateway, change, outcome):
    sources["lite"].execute(STAFF)
    gateway = start_gateway({"sources": {"lite": {"url": sources["lite"].url}}})
    admin = gateway.connect()
    admin.execute("CREATE USER ana PASSWORD 'x'; CREATE ROLE team ROLE ana; GRANT SELECT ON lite.staff TO team")
    query = "SELECT max(pay) FROM lite.staff"
    ana, in_block = gateway.connect(user="ana", password="x"), gateway.connect(user="ana", password="x")
    ana.execute(f"PREPARE p AS {query}")
    in_block.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    ways = [lambda: ana.execute(query), lambda: ana.execute("EXECUTE p"), lambda: ana.execute(query, prepare=True, binary=True),
            lambda: ana.execute(f"/*+ CACHE(TTL:600000) */ {query}"), lambda: in_block.execute(query)]

    def answer(way):
        try:
            return way().fetchall()
        except psycopg.Error as error:
            return error.sqlstate

    assert [answer(way) for way in ways] == [[(30000,)]] * len(ways)
    admin.execute(change)
    assert [answer(way) for way in ways] == [outcome] * len(ways)


def test_set_role(twins):
    twins.define("GRANT SELECT ON pgc.staff TO @ana; ALTER TABLE pgc.staff ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON pgc.staff USING (id < 3)")
    assert twins.agree("SET ROLE @ana; SELECT current_user, count(*) FROM pgc.staff").rows[0][1] == b"2"
    assert twins.agree("SET ROLE @ana; CREATE ROLE @x").sqlstate == "42501"
    assert twins.agree("RESET ROLE; SET ROLE nobody").sqlstate == "22023"
    ana = twins.sessions("@ana")[0]
    ana.execute(twins.named("SET ROLE @all"))
    twins.define("RESET ROLE; REVOKE @all FROM @ana")
    assert sqlstate(ana, "SELECT 1") == "42501"


def test_each_user_reaches_a_source_with_their_own_account(sources, start_gateway):
    source, account = sources["pg"], f"r{secrets.token_hex(4)}"
    source.execute(f"""CREATE USER {account} PASSWORD 'theirs'; CREATE TABLE t AS SELECT generate_series(1, 9) AS n; CREATE VIEW me AS SELECT current_user AS who;
        ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (n < 3); GRANT SELECT ON t, me TO {account}; ANALYZE t""")
    users = {name: {"password": "x", "select": ["pg.*"]} for name in ("ana", "bo")}
    try:
        gateway = start_gateway({"users": {**ADMINS, **users}, "sources": {"pg": {
            "url": source.url, "requires_credential": True, "credentials": {"ana": {"user": account, "password": "theirs"}}}}})
        admin, ana, bo = gateway.connect(), gateway.connect(user="ana", password="x"), gateway.connect(user="bo", password="x")
        for _ in range(2):
            assert [rows(session, "/*+ CACHE */ SELECT count(*) FROM pg.t") for session in (admin, ana)] == [[(9,)], [(2,)]]
        assert (rows(ana, "TABLE pg.me"), rows(ana, "TABLE pg_stats"), sqlstate(bo, "TABLE pg.t")) == ([(account,)], [], "42704")
        admin.execute(f"CREATE USER MAPPING FOR bo SERVER pg OPTIONS (user '{account}', password 'theirs')")
        assert rows(bo, "TABLE pg.me") == [(account,)]
        admin.execute("DROP USER MAPPING FOR bo SERVER pg")
        assert sqlstate(bo, "TABLE pg.me") == "42704"
    finally:
        source.execute(f"DROP OWNED BY {account}; DROP ROLE {account}")
