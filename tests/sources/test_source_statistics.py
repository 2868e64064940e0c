"""Statistics: imported from a source, sampled by ANALYZE, or set by hand."""

import re

import pytest

from harness.queries import plan_of

KINDS = ["pg", "my", "mysql", "lite"]


def estimated_rows(gateway, sql):
    with gateway.connect() as connection:
        return int(re.search(r"rows=(\d+)", plan_of(connection, sql))[1])


def numbers(count):
    digits = "(SELECT 0 AS d" + "".join(f" UNION ALL SELECT {digit}" for digit in range(1, 10)) + ")"
    places = range(len(str(count - 1)))
    return (f"(SELECT {' + '.join(f'{10**place} * d{place}.d' for place in places)} AS n "
            f"FROM {', '.join(f'{digits} d{place}' for place in places)}) numbers")


SKEWED = f"CREATE TABLE t (id int, k int); INSERT INTO t SELECT n, CASE WHEN n < 9000 THEN n % 10 ELSE n END FROM {numbers(10000)};"


@pytest.mark.parametrize("kind, analyze", [
    ("pg", "ANALYZE t"),
    ("my", "ANALYZE TABLE t PERSISTENT FOR ALL"),
    ("my", "SET histogram_type = JSON_HB; ANALYZE TABLE t PERSISTENT FOR ALL"),
    ("mysql", "ANALYZE TABLE t; ANALYZE TABLE t UPDATE HISTOGRAM ON id, k"),
])
def test_histograms_are_imported(serve_source, kind, analyze):
    gateway = serve_source(kind, SKEWED + analyze)
    assert estimated_rows(gateway, "SELECT * FROM s.t") == pytest.approx(10000, rel=0.1)
    assert estimated_rows(gateway, "SELECT * FROM s.t WHERE k > 5000") == pytest.approx(1000, rel=0.25)


def test_packed_histogram_of_dates(serve_source):
    gateway = serve_source("my", f"""CREATE TABLE t AS SELECT DATE '2000-01-01' + INTERVAL n % 2000 DAY AS day FROM {numbers(10000)};
                              SET histogram_type = DOUBLE_PREC_HB; ANALYZE TABLE t PERSISTENT FOR ALL""")
    assert estimated_rows(gateway, "SELECT * FROM s.t WHERE day >= '2002-07-01' AND day < '2002-10-01'") == pytest.approx(460, rel=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_analyze_samples_and_survives_a_restart(serve_source, kind, tmp_path):
    state = {"state": str(tmp_path / "state")}
    gateway = serve_source(kind, SKEWED, state)
    with gateway.connect() as connection:
        connection.execute("ANALYZE s.t")
    for asked in gateway, serve_source(kind, "", state):
        assert estimated_rows(asked, "SELECT * FROM s.t WHERE k = 3") == pytest.approx(900, rel=0.1)
        assert estimated_rows(asked, "SELECT * FROM s.t WHERE k > 5000") == pytest.approx(1000, rel=0.1)


def test_manual_statistics_override_and_survive_a_restart(serve_source, tmp_path):
    state = {"state": str(tmp_path / "state")}
    gateway = serve_source("lite", SKEWED, state, statistics={"t": {"rows": 500000, "columns": {"k": {"distinct": 50}}}})
    assert estimated_rows(gateway, "SELECT * FROM s.t WHERE k = 3") == 10000
    with gateway.connect() as connection:
        connection.execute("CALL sys.set_table_stats('s.t', 8000)")
        connection.execute("CALL sys.set_column_stats('s.t', 'k', 4, 0, '0', '3')")
    assert estimated_rows(serve_source("lite", "", state), "SELECT * FROM s.t WHERE k = 3") == 2000
