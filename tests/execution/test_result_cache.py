"""The CACHE and NOCACHE hints."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from harness.gateway import ADMINS
from harness.processes import eventually
from harness.queries import notices_of, value

USERS = {**ADMINS, "bi": {"password": "test", "select": ["pg.t"]}}
CACHED = "/*+ CACHE(TTL:600000) */ "
SUM = "SELECT sum(n) FROM pg.t"


@pytest.fixture
def serve(sources, start_gateway):
    sources["pg"].execute("CREATE TABLE t AS SELECT 1 AS n")
    return lambda **config: start_gateway({"sources": {"pg": {"url": sources["pg"].url}}, "users": USERS, **config})


@pytest.fixture
def change(sources):
    return lambda: sources["pg"].execute("UPDATE t SET n = n + 1")


@pytest.mark.parametrize("options", [{}, {"prepare": True}, {"binary": True}])
def test_only_a_query_that_asks_gets_old_rows(serve, change, options):
    gateway = serve()
    with gateway.connect() as first, gateway.connect() as second:
        assert first.execute(CACHED + SUM, **options).fetchone() == (1,)
        change()
        assert second.execute(CACHED + SUM, **options).fetchone() == (1,)
        assert [value(second, hint + SUM) for hint in ("", "/*+ NOCACHE */ ")] == [2, 2]
        assert first.execute("SELECT source_queries FROM sys.commands WHERE cached_result").fetchall() == [(0,)]


def test_an_attached_hint_caches_unless_the_query_objects(serve, change):
    with serve().connect() as connection:
        value(connection, SUM)
        fingerprint = value(connection, "SELECT fingerprint FROM sys.commands")
    with serve(hints={fingerprint: "CACHE(TTL:600000)"}).connect() as connection:
        for expected in 1, 2:
            assert [value(connection, hint + SUM) for hint in ("", "/*+ NOCACHE */ ")] == [1, expected]
            change()


def test_a_result_lasts_for_its_time(serve, change):
    with serve().connect() as connection:
        brief = "/*+ CACHE(TTL:300) */ " + SUM
        assert value(connection, brief) == 1
        change()
        assert eventually(lambda: value(connection, brief) == 2)
        assert eventually(lambda: value(connection, "SELECT entries FROM sys.result_cache") == 0)


def test_results_are_kept_apart_by_all_that_they_depend_on(serve, change):
    gateway = serve()
    with gateway.connect() as admin, gateway.connect() as same_user, gateway.connect(user="bi") as other:
        value(admin, CACHED + SUM)
        change()
        assert value(other, CACHED + SUM) == 2
        for given in "1.0", "1.00", None:
            assert admin.execute(CACHED + "SELECT %s::numeric::text", [given]).fetchone() == (given,)
        assert [value(admin, f"{CACHED} SELECT n + {more} FROM pg.t") for more in (1, 2)] == [3, 4]
        for tenant, zone in ("a", "UTC"), ("b", "UTC"), ("b", "Asia/Tokyo"):
            admin.execute(f"SET app.tenant = {tenant}; SET TimeZone = '{zone}'")
            assert value(admin, CACHED + "SELECT current_setting('app.tenant')") == tenant
            assert value(admin, CACHED + "SELECT to_timestamp(0)::text")[-3:] == ("+00" if zone == "UTC" else "+09")
        admin.execute("RESET ALL")
        for connection in admin, same_user:
            assert value(connection, CACHED + "SELECT pg_backend_pid()") == connection.info.backend_pid


def test_a_revocation_or_a_policy_binds_a_cached_result(serve):
    gateway = serve(users={**USERS, "bi": {"password": "test"}})
    with gateway.connect() as admin, gateway.connect(user="bi") as user:
        admin.execute("GRANT SELECT ON pg.t TO bi")
        assert value(user, CACHED + SUM) == 1
        admin.execute("ALTER TABLE pg.t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON pg.t USING (n > 5)")
        assert value(user, CACHED + SUM) is None
        admin.execute("REVOKE SELECT ON pg.t FROM bi")
        with pytest.raises((psycopg.errors.InsufficientPrivilege, psycopg.errors.UndefinedTable)):
            user.execute(CACHED + SUM)


@pytest.mark.parametrize("first_is_cancelled", [False, True])
def test_identical_queries_run_once(serve, sources, first_is_cancelled):
    gateway = serve()

    def ask():
        with gateway.connect() as connection:
            return value(connection, CACHED + SUM)

    with gateway.connect() as admin, ThreadPoolExecutor(4) as pool, sources["pg"].connect() as blocker:
        value(admin, "SELECT 1")
        with blocker.transaction():
            blocker.execute("LOCK t")
            answers = [pool.submit(ask) for _ in range(4)]
            waiting = "SELECT count(*) FROM sys.requests WHERE waiting_for = 'same query'"
            assert eventually(lambda: value(admin, waiting) == 3)
            if first_is_cancelled:
                running = "FROM sys.requests WHERE backends LIKE 'pg:%'"
                assert eventually(lambda: admin.execute(f"SELECT pg_cancel_backend(session_id) {running}").fetchall())
                assert eventually(lambda: value(admin, waiting) == 2)
        assert [answer.result() for answer in answers if not answer.exception()] == [1] * (4 - first_is_cancelled)
        assert value(admin, "SELECT count(*) FROM sys.source_commands") == 1 + first_is_cancelled


def test_a_failure_is_not_kept(serve, change):
    with serve().connect() as connection:
        with pytest.raises(psycopg.errors.DivisionByZero):
            connection.execute(CACHED + "SELECT 1 / (n - 1) FROM pg.t")
        change()
        assert value(connection, CACHED + "SELECT 1 / (n - 1) FROM pg.t") == 1


def test_the_cache_is_bounded_and_its_largest_user_gives_way(serve, change):
    gateway = serve(settings={"result_cache_size": "1MB"})
    with gateway.connect() as greedy, gateway.connect(user="bi") as modest:
        value(modest, CACHED + SUM)
        change()
        for start in range(30):
            greedy.execute(f"{CACHED} SELECT generate_series({start}, 10000)")
        assert greedy.execute("SELECT bytes <= capacity, evictions > 0 FROM sys.result_cache").fetchone() == (True, True)
        assert value(modest, CACHED + SUM) == 1

        large = CACHED + "SELECT generate_series(1, 100000)"
        assert "not cached" in notices_of(greedy, large)[0]
        assert [n for n, in greedy.execute(large)] == list(range(1, 100001))
        with pytest.raises(psycopg.errors.CantChangeRuntimeParam):
            greedy.execute("SET result_cache_size = '1GB'")


@pytest.mark.parametrize("before, query, reason", [
    ("CREATE TEMP TABLE own (n int)", "TABLE own", "temporary table"),
    ("", "SELECT set_config('a.b', 'c', false)", "set_config"),
    ("BEGIN ISOLATION LEVEL REPEATABLE READ", SUM, "snapshot"),
])
def test_says_why_it_does_not_cache(serve, before, query, reason):
    with serve().connect() as connection:
        connection.execute(before)
        assert reason in notices_of(connection, CACHED + query)[0]
        assert "not used, since" in str(connection.execute(f"EXPLAIN {CACHED} {query}").fetchall())
        assert value(connection, "SELECT entries FROM sys.result_cache") == 0


def test_limits_bind_a_cached_result(serve):
    with serve().connect() as connection:
        connection.execute(CACHED + "SELECT generate_series(1, 10)")
        connection.execute("SET query_max_rows = 5")
        with pytest.raises(psycopg.Error, match="query_max_rows"):
            connection.execute(CACHED + "SELECT generate_series(1, 10)")
