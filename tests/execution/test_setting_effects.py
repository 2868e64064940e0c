"""The settings that act on sources, statistics and workers rather than on a plan's shape."""

import re

import psycopg
import pytest

from harness.queries import plan_of, value


@pytest.fixture
def connection(sources, start_gateway):
    sources["pg"].execute("""
        CREATE TABLE t (n int PRIMARY KEY, kind int, size int, odd int) WITH (autovacuum_enabled = off);
        INSERT INTO t SELECT g, g % 3 * 20 - 20, g / 10, nullif(g % 2, 0) FROM generate_series(1, 2003) g;
        CREATE INDEX ON t (kind, size);
        CREATE VIEW asked AS SELECT current_query() AS sql""")
    with start_gateway({"sources": {"pg": {"url": sources["pg"].url}}}).connect() as opened:
        yield opened


def test_source_queries_carry_their_tag(connection):
    connection.execute("SET QUERY_BAND = 'job=it''s */ $1 ?;' FOR SESSION")
    assert "job" not in value(connection, "TABLE pg.asked")
    connection.execute("SET tag_source_queries = on")
    sent = value(connection, "TABLE pg.asked")
    request = value(connection, "SELECT max(request_id) FROM sys.commands")
    assert sent.startswith(f"/* sluice request={request} band==S> job=it%27s %2A%2F %241 %3F; */ ")


def test_a_session_chooses_how_long_definitions_are_trusted(connection, sources):
    columns = "SELECT count(*) FROM information_schema.columns WHERE table_name = 't'"
    assert value(connection, columns) == 4
    sources["pg"].execute("ALTER TABLE t ADD more int")
    connection.execute("SET metadata_refresh_interval = -1")
    with pytest.raises(psycopg.errors.UndefinedColumn):
        connection.execute("SELECT more FROM pg.t")
    assert value(connection, columns) == 4
    connection.execute("SET metadata_refresh_interval = 0")
    assert value(connection, columns) == 5


def test_a_session_chooses_how_long_statistics_are_trusted(connection, sources):
    distinct = "SELECT max(distinct_values) FROM sys.statistics WHERE table_name = 't' AND column_name = 'kind'"
    assert value(connection, distinct) is None
    sources["pg"].execute("ANALYZE t")
    assert value(connection, distinct) is None
    connection.execute("SET cache_histograms_refresh_interval = 0")
    assert value(connection, distinct) == 3


def test_analyze_reads_small_tables_whole(connection):
    fraction = "SELECT null_fraction FROM sys.statistics WHERE column_name = 'odd'"
    connection.execute("ANALYZE pg.t")
    assert value(connection, fraction) == pytest.approx(1001 / 2003, abs=1e-12)
    connection.execute("CQD ustat_min_rowcount_for_sample '100'; ANALYZE pg.t")
    assert 1e-12 < abs(value(connection, fraction) - 1001 / 2003) < 0.1


def test_a_skip_scan_without_statistics_stops_at_its_threshold(connection):
    query = "SELECT n FROM pg.t WHERE size = 7"
    connection.execute("CALL sys.set_table_stats('pg.t', 1e6)")
    for column, distinct in ("kind", 3), ("size", 200):
        connection.execute(f"CALL sys.set_column_stats('pg.t', '{column}', {distinct}, NULL, NULL, NULL)")
    for threshold, enumerates in (10, True), (2, False):
        connection.execute(f"SET mdam_no_stats_positions_threshold = {threshold}")
        assert ("kind" in plan_of(connection, query)) == enumerates
        assert sorted(n for n, in connection.execute(query)) == list(range(70, 80))


def test_an_operator_has_no_more_workers_than_allowed(gateway):
    query = "SELECT count(*) FROM (SELECT DISTINCT g FROM generate_series(1, 100000) g) d"
    with gateway.connect(options="-c default_degree_of_parallelism=4 -c risk_premium_serial=100 "
                                 "-c risk_premium_serial_scaleback_maxcard_threshold=0") as connection:
        both = f"{query} UNION ALL {query} UNION ALL {query} UNION ALL {query}"
        for allowed, expected in ("system", 4), (2, 2):
            connection.execute(f"CQD parallel_num_esps '{allowed}'")
            assert max(map(int, re.findall(r"Workers: (\d+)", plan_of(connection, both, "ANALYZE")))) == expected


def test_max_pdqpriority_scales_a_grant(gateway):
    with gateway.connect(options="-c pdqpriority=40") as connection:
        whole = value(connection, "SELECT bytes FROM sys.grants")
        connection.execute("SET max_pdqpriority = 50")
        assert value(connection, "SELECT bytes FROM sys.grants") == pytest.approx(whole / 2, rel=0.01)


def test_the_level_for_updates_follows_the_isolation_level_until_it_is_set(gateway):
    with gateway.connect() as connection:
        for change, level in [("isolation_level 'REPEATABLE_READ'", "repeatable read"),
                              ("isolation_level_for_updates 'serializable'", "serializable"),
                              ("isolation_level RESET", "serializable"), ("isolation_level_for_updates RESET", "read committed")]:
            connection.execute(f"CQD {change}")
            assert value(connection, "SHOW isolation_level_for_updates") == level
