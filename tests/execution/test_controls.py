"""Levels of settings, query defaults, the SET hint, query bands, and the plan of the last query."""

from xml.etree import ElementTree

import psycopg
import pytest

from harness.gateway import ADMINS, check_config
from harness.queries import notices_of, rows, sqlstate, value

USERS = {**ADMINS, "batch": {"password": "test", "admin": True}}
JOIN = "SELECT count(*) FROM lite.t a JOIN pgc.t b USING (n)"


@pytest.fixture
def serve(sources, start_gateway):
    for name, values in (("lite", "(1), (2), (3)"), ("pgc", "(2), (3)")):
        sources[name].execute(f"CREATE TABLE t (n bigint); INSERT INTO t VALUES {values};")
    urls = {name: {"url": sources[name].url} for name in ("lite", "pgc")}
    return lambda **config: start_gateway({"sources": urls, "users": USERS, **config})


@pytest.fixture
def connection(serve):
    with serve().connect() as opened:
        yield opened


def test_a_configured_limit_is_a_ceiling_at_every_level(serve):
    with serve(settings={"statement_timeout": "10s"}).connect(options="-c statement_timeout=1h") as connection:
        assert value(connection, "SHOW statement_timeout") == "10s"
        assert notices_of(connection, "SET statement_timeout = '2s'") == []
        assert value(connection, "SHOW statement_timeout") == "2s"
        assert "the most that the configuration allows" in notices_of(connection, "SET statement_timeout = 0")[0]
        assert value(connection, "SELECT set_config('statement_timeout', '1h', false)") == "10s"
        assert value(connection, "/*+ SET(statement_timeout, '1h') */ SELECT current_setting('statement_timeout')") == "10s"
        assert "10s is the most" in notices_of(connection, "/*+ SET(statement_timeout, '1h') */ SELECT 1")[0]


def test_a_locked_setting_stays(serve):
    gateway = serve(locked=["pushdown", "risk_premium_nj"],
                    profiles={"p": {"applications": ["tool"], "settings": {"pushdown": "off"}}})
    with gateway.connect(application_name="tool") as connection:
        for change in ("SET pushdown = off", "CQD PUSHDOWN 'OFF'", "SELECT set_config('pushdown', 'off', true)"):
            with pytest.raises(psycopg.errors.CantChangeRuntimeParam):
                connection.execute(change)
        assert "is locked" in notices_of(connection, "/*+ SET(pushdown, off) */ SELECT 1")[0]
        connection.execute("SET pushdown = on; SET robust_query_optimization = maximum")
        shown = [value(connection, f"SHOW {name}") for name in ("pushdown", "risk_premium_nj", "risk_premium_serial")]
        assert shown == ["on", "1.2", "2"]


def test_only_a_users_profile_raises_a_ceiling(serve):
    gateway = serve(settings={"query_max_rows": 100}, profiles={
        "nightly": {"users": ["batch"], "settings": {"query_max_rows": 1000}},
        "greedy": {"applications": ["greedy"], "settings": {"query_max_rows": 5000, "hash_joins": "off"}},
        "modest": {"band": {"tier": "free"}, "settings": {"query_max_rows": 10}},
    })
    with gateway.connect(user="batch") as connection:
        assert value(connection, "SHOW query_max_rows") == "1000"
    with gateway.connect(application_name="greedy") as connection:
        assert (value(connection, "SHOW query_max_rows"), value(connection, "SHOW hash_joins")) == ("100", "off")
        connection.execute("SET QUERY_BAND = 'Tier=free;' FOR SESSION; SET query_max_rows = 50; RESET query_max_rows")
        assert value(connection, "SHOW query_max_rows") == "10"
        connection.execute("SET QUERY_BAND = NONE FOR SESSION; SET application_name = other")
        assert (value(connection, "SHOW query_max_rows"), value(connection, "SHOW hash_joins")) == ("100", "on")


@pytest.mark.parametrize(("config", "place"), [
    ({"locked": ["pushdwn"]}, "locked"),
    ({"profiles": {"p": {"users": ["test"], "settings": {"pushdown": "maybe"}}}}, "profiles.p"),
    ({"profiles": {"p": {"users": ["nobody"]}}}, "profiles.p.users"),
    ({"hints": {"0123456789abcdef": "FAST"}}, "hints.0123456789abcdef"),
    ({"hints": {"SELECT 1": "NOCACHE"}}, "hints.SELECT 1"),
])
def test_a_bad_control_in_the_configuration_is_named(tmp_path, config, place):
    result = check_config(tmp_path, config)
    assert result.returncode != 0
    assert place in result.stdout


def test_a_query_default_leaves_prepared_statements_as_they_are(connection):
    connection.execute("CONTROL QUERY DEFAULT SCHEMA 'lite'")
    connection.execute("PREPARE x AS SELECT count(*) FROM t")
    connection.execute("CQD SCHEMA 'pgc'")
    assert (value(connection, "EXECUTE x"), value(connection, "SELECT count(*) FROM t")) == (3, 2)
    connection.execute("SET search_path = pgc")
    assert value(connection, "EXECUTE x") == 2
    connection.execute("CQD isolation_level 'repeatable read'")
    assert value(connection, "SHOW transaction_isolation") == "repeatable read"
    connection.execute("CQD isolation_level RESET")
    assert value(connection, "SHOW transaction_isolation") == "read committed"


def test_reset_all_reaches_the_statements_that_a_query_default_left(connection):
    connection.execute("SET search_path = lite; PREPARE x AS SELECT count(*) FROM t; CQD SCHEMA 'pgc'")
    assert value(connection, "EXECUTE x") == 3
    connection.execute("RESET ALL")
    assert sqlstate(connection, "EXECUTE x") == "42P09"


def test_postgresqls_planner_settings_are_kept_and_change_no_plan(connection, reference):
    settings = reference.rows("""SELECT name, vartype, boot_val FROM pg_settings
                                 WHERE category LIKE 'Query Tuning%' AND context = 'user'""")
    assert len(settings) > 40
    plan = rows(connection, f"EXPLAIN {JOIN}")
    with reference.connect() as postgres:
        for name, kind, default in settings:
            wanted = {"on": "off", "off": "on"}[default] if kind == "bool" else default
            change = f"SELECT set_config('{name}', '{wanted}', false)"
            assert value(connection, change) == value(postgres, change), name
            assert sqlstate(connection, f"SET {name} = 'nonsense'") == "22023", name
    assert rows(connection, f"EXPLAIN {JOIN}") == plan


def test_a_session_with_another_query_cache_has_a_cache_of_its_own(serve):
    def run_shapes(session, count):
        for shape in range(count):
            session.execute(f"SELECT n AS c{shape} FROM lite.t WHERE n = 1", prepare=False)

    gateway = serve()
    with gateway.connect() as small, gateway.connect() as usual:
        small.execute("CQD query_cache '64'")
        run_shapes(small, 200)
        assert rows(small, "SELECT capacity, bytes <= capacity, evictions > 0 FROM sys.plan_cache") == [(64 << 10, True, True)]
        assert rows(usual, "SELECT capacity, shapes < 10, evictions FROM sys.plan_cache") == [(16 << 20, True, 0)]
        small.execute("SET query_cache = '32MB'")
        run_shapes(small, 200)
        before = value(small, "SELECT hits FROM sys.plan_cache")
        run_shapes(small, 200)
        assert value(small, "SELECT hits FROM sys.plan_cache") >= before + 200
        small.execute("RESET query_cache")
        assert value(small, "SELECT capacity FROM sys.plan_cache") == 16 << 20


def test_a_configured_query_cache_is_a_ceiling(serve):
    with serve(settings={"query_cache": "1MB"}).connect() as connection:
        assert "the most that the configuration allows" in notices_of(connection, "SET query_cache = '1GB'")[0]
        assert value(connection, "SHOW query_cache") == "1MB"


@pytest.mark.parametrize("prepare", [False, True])
def test_the_set_hint_lasts_for_one_query(connection, prepare):
    query = "SELECT timestamptz '2020-01-01 00:00+00', count(*) FROM t"
    hinted = f"/*+ SET(TimeZone, 'UTC'), SET(schema, 'pgc'), SET(timezone, 'Asia/Tokyo') */ {query}"
    for _ in range(2):
        result = connection.execute(hinted, prepare=prepare).pgresult
        assert (result.get_value(0, 0), result.get_value(0, 1)) == (b"2020-01-01 09:00:00+09", b"2")
        assert value(connection, "SHOW TimeZone") == "UTC"
    with pytest.raises(psycopg.errors.QueryCanceled):
        connection.execute("/*+ SET(statement_timeout, 20) */ SELECT pg_sleep(5)", prepare=prepare)


def test_each_unused_hint_gets_a_notice(connection):
    notices = notices_of(connection, "/*+ SET(nothing, 1) */ SELECT /*+ FAST JOIN_ORDER(a, z) */ 1 FROM lite.t a, pgc.t b")
    assert [notice.partition(" was not used: ")[0] for notice in notices] == [
        "hint SET(nothing, 1)", "hint FAST", "hint JOIN_ORDER(a, z)"]
    listed = [line for line, in connection.execute("/*+ SET(nothing, 1) */ EXPLAIN SELECT 1") if line.startswith("Hint")]
    assert [line.partition(", since")[0] for line in listed] == ["Hint: SET(nothing, 1): not used"]


def test_hints_are_attached_by_the_fingerprint_in_the_log(serve):
    query = "SELECT current_setting('hash_joins') FROM lite.t a, pgc.t b WHERE a.n = {}"
    gateway = serve()
    with gateway.connect() as connection:
        assert value(connection, query.format(1)) == "on"
    fingerprint = next(event["fingerprint"] for event in gateway.events("logout") if "fingerprint" in event)
    with serve(hints={fingerprint: "SET(hash_joins, off) JOIN_ORDER(b, a)"}).connect() as connection:
        assert value(connection, query.format(2)) == "off"
        assert "JOIN_ORDER(b, a)" in str(connection.execute("EXPLAIN " + query.format(3)).fetchall())


def test_bands_merge_and_end_with_their_transaction(serve):
    gateway = serve()
    with gateway.connect() as connection:
        connection.execute("SET QUERY_BAND = 'team=a; job=1;' FOR SESSION")
        connection.execute("SET QUERY_BAND = 'JOB=;step=2' UPDATE FOR SESSION")
        with connection.transaction():
            connection.execute("SET QUERY_BAND = 'team=b;' FOR TRANSACTION")
            connection.execute("SELECT 1")
        connection.execute("SELECT 2")
        for bad in ("team", "a=1;A=2;"):
            with pytest.raises(psycopg.errors.InvalidParameterValue):
                connection.execute(f"SET QUERY_BAND = '{bad}' FOR SESSION")
    bands = {event.get("sql"): event.get("band") for event in gateway.events("logout")}
    assert bands["SELECT 1"] == "=T> team=b; =S> team=a;job=;step=2;"
    assert bands["SELECT 2"] == "=S> team=a;job=;step=2;"
    with gateway.connect() as connection:
        keys = ["Team", "job", "step", "none"]
        row = connection.execute("SELECT array_agg(query_band_value(%s, k)) FROM unnest(%s::text[]) k", [bands["SELECT 1"], keys])
        assert row.fetchone()[0] == ["b", "", "2", None]


def test_show_plan_has_the_last_query_with_its_figures(connection):
    assert connection.execute("SHOW PLAN").fetchall() == []
    connection.execute("SET SHOWPLAN ON")
    assert value(connection, JOIN.replace("SELECT", "SELECT /*+ FAST */")) == 2
    text, xml, debug_log = connection.execute("SHOW PLAN").fetchone()
    assert ("actual" in text, debug_log) == (True, "")
    assert ElementTree.fromstring(xml).tag.endswith("explain")
    assert ("hint", 'FAST was not used: there is no hint "FAST"') in connection.execute("SHOW ANNOTATIONS").fetchall()
    connection.execute(f"SET SHOWPLAN DEBUG; {JOIN}")
    assert connection.execute("SHOW PLAN").fetchone()[2] != ""


def test_noexec_only_plans_and_last0_mode_only_hides_rows(connection):
    failing = "SELECT 1 / (n - 3) FROM pgc.t"
    connection.execute("CREATE TEMP TABLE kept AS SELECT 1 AS n; SET NOEXEC ON")
    assert connection.execute(failing).fetchall() == []
    for change in ("DELETE FROM kept", "CREATE INDEX ON kept (n)", "ANALYZE pgc.t", "CALL sys.set_table_stats('pgc.t', 9)", "CREATE ROLE r"):
        assert sqlstate(connection, change) == "0A000", change
    connection.execute("SET NOEXEC OFF; CQD last0_mode 'on'; UPDATE kept SET n = 2")
    assert connection.execute(JOIN).fetchall() == []
    with pytest.raises(psycopg.errors.DivisionByZero):
        connection.execute(failing)
    connection.execute("CQD last0_mode RESET")
    assert value(connection, "TABLE kept") == 2


def test_trace_logs_the_planning_and_the_run(serve):
    gateway = serve()
    with gateway.connect() as connection:
        connection.execute(f"{JOIN}; SET trace = on; {JOIN}")
    traced = [event for event in gateway.events("logout") if event["event"] == "trace"]
    assert {event["step"] for event in traced} == {"planning", "fetch", "run"}
    assert len({event["request"] for event in traced}) == 1
    assert {event["source"] for event in traced if event["step"] == "fetch"} == {"lite", "pgc"}
