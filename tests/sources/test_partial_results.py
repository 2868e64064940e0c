"""Reads whose source fails: they are retried, and under partial_results answered without it."""

import psycopg
import pytest

from harness.gateway import ADMINS
from harness.queries import notices_of, value

USERS = {**ADMINS, "bi": {"password": "test", "roles": ["reader"]},
         "night": {"password": "test", "roles": ["reader", "tolerant"]}}
ROLES = {"reader": {"select": ["*.*"]}, "tolerant": {"partial_results": True}}
UNION = "SELECT n FROM lite.t UNION ALL SELECT n FROM far.t"


@pytest.fixture
def relay(sources, relay_to):
    sources["pg"].execute("""CREATE TABLE t AS SELECT 2::int8 AS n;
                             CREATE TABLE long AS SELECT generate_series(1, 100000)::int8 AS n; ANALYZE""")
    return relay_to("pg")


@pytest.fixture
def shop(sources, relay, start_gateway):
    sources["lite"].execute("CREATE TABLE t (n bigint); INSERT INTO t VALUES (1), (2)")
    gateway = start_gateway({"sources": {"lite": {"url": sources["lite"].url}, "far": {"url": relay.url}},
                             "users": USERS, "roles": ROLES})
    with gateway.connect() as connection:
        connection.execute(UNION)
    return gateway


def test_a_failed_source_counts_as_empty(shop, relay):
    relay.take_down()
    with shop.connect(user="night") as connection:
        with pytest.raises(psycopg.OperationalError):
            connection.execute(UNION)
        connection.execute("SET partial_results = on")
        for query, rows in [(UNION, [(1,), (2,)]), ("SELECT count(*) FROM far.t", [(0,)]),
                            ("SELECT a.n, b.n FROM lite.t a LEFT JOIN far.t b USING (n) ORDER BY 1", [(1, None), (2, None)])]:
            assert connection.execute(query).fetchall() == rows
            assert ['source "far"' in notice for notice in notices_of(connection, query)] == [True]
        assert notices_of(connection, "TABLE lite.t") == []
        with pytest.raises(psycopg.OperationalError):
            connection.execute(f"CREATE TEMP TABLE kept AS {UNION}")


def test_a_source_that_fails_late_gives_no_rows_either(shop, relay):
    with shop.connect(options="-c partial_results=on") as connection:
        relay.down, relay.cut_after_bytes = True, 500_000
        assert connection.execute("SELECT n FROM lite.t UNION ALL SELECT n FROM far.long").fetchall() == [(1,), (2,)]


def test_an_error_of_the_query_is_still_an_error(shop):
    with shop.connect(options="-c partial_results=on") as connection, pytest.raises(psycopg.errors.DivisionByZero):
        connection.execute("SELECT n FROM far.t WHERE 1 / (n - 2) = 1")


def test_a_partial_result_is_not_cached(shop, relay):
    relay.take_down()
    with shop.connect(options="-c partial_results=on") as connection:
        assert len(connection.execute("/*+ CACHE */ " + UNION).fetchall()) == 2
        assert value(connection, "SELECT entries FROM sys.result_cache") == 0


def test_it_takes_a_role_that_allows_it(shop, relay):
    relay.take_down()
    with shop.connect(user="bi") as connection:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute("SET partial_results = on")
        assert "permission denied" in notices_of(connection, "/*+ SET(partial_results, on) */ SELECT 1")[0]
    with pytest.raises(psycopg.OperationalError), shop.connect(user="bi", options="-c partial_results=on") as connection:
        connection.execute(UNION)


@pytest.mark.parametrize("warns", ["off", "on"])
@pytest.mark.parametrize("cut_after_bytes", [0, 500_000])
def test_a_read_that_has_sent_no_row_is_retried(shop, relay, warns, cut_after_bytes):
    with shop.connect(options=f"-c auto_query_retry_warnings={warns} -c pushdown=off") as connection:
        notices = []
        connection.add_notice_handler(lambda notice: notices.append((notice.severity, "retried" in notice.message_primary)))
        relay.cut_after_bytes = cut_after_bytes
        assert value(connection, "SELECT count(n) FROM far.long") == 100000
        assert notices == ([("WARNING", True)] if warns == "on" else [])
