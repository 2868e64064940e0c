"""A real Trino as a source."""

import datetime
from decimal import Decimal

import psycopg
import pytest

from harness.processes import eventually


def test_types(sources, start_gateway):
    values = [
        ("true", True), ("TINYINT '-1'", -1), ("BIGINT '9223372036854775807'", 2**63 - 1), ("REAL '0.1'", 0.1), ("-infinity()", float("-inf")),
        ("DECIMAL '12345678901234567890.50'", Decimal("12345678901234567890.50")), ("VARCHAR 'é😀'", "é😀"), ("CAST('a' AS CHAR(3))", "a  "),
        ("X'00ff'", b"\0\xff"), ("DATE '2024-02-29'", datetime.date(2024, 2, 29)),
        ("TIMESTAMP '2024-02-29 10:00:00.000001'", datetime.datetime(2024, 2, 29, 10, 0, 0, 1)),
        ("TIMESTAMP '2024-02-29 10:00:00 Asia/Tokyo'", datetime.datetime(2024, 2, 29, 1, tzinfo=datetime.timezone.utc)),
        ("TIMESTAMP '2024-02-29 10:00:00.123456789'", "2024-02-29 10:00:00.123456789"), ("ARRAY[1, NULL]", [1, None]),
        ("JSON '{\"a\": 1}'", {"a": 1}), ("CAST(NULL AS INTEGER)", None)]
    sources["trino"].execute("CREATE TABLE t AS SELECT " + ", ".join(f"{sql} AS c{n}" for n, (sql, _) in enumerate(values)))
    with start_gateway({"sources": {"s": {"url": sources["trino"].url}}}).connect() as connection:
        assert connection.execute("SELECT * FROM s.t").fetchall() == [tuple(value for _, value in values)]


def test_pushed_queries_agree_with_local_ones_and_can_be_cancelled(servers, start_gateway):
    with start_gateway({"sources": {"s": {"url": f"{servers.trino.url}/tpch/tiny", "schemas": {"tiny": "s", "sf1000": "huge"}}}}).connect() as connection:
        assert "rows=15000" in connection.execute("EXPLAIN SELECT * FROM s.orders").fetchone()[0]
        for sql in [
            "SELECT orderstatus, count(*), sum(custkey), avg(custkey), max(orderdate) FROM s.orders WHERE clerk LIKE '%01' GROUP BY 1 ORDER BY 1",
            "SELECT c.name, o.orderkey FROM s.customer c JOIN s.orders o USING (custkey) WHERE orderdate > '1998-07-01' ORDER BY 2 DESC LIMIT 5",
            "SELECT name FROM s.nation n WHERE NOT EXISTS (SELECT FROM s.supplier s WHERE s.nationkey = n.nationkey AND suppkey < 20) ORDER BY 1",
        ]:
            connection.execute("SET pushdown = on")
            pushed = connection.execute(sql).fetchall()
            connection.execute("SET pushdown = off")
            assert pushed and pushed == connection.execute(sql).fetchall()
        connection.execute("SET statement_timeout = '1s'")
        with pytest.raises(psycopg.errors.QueryCanceled):
            connection.execute("SELECT count(comment) FROM huge.lineitem")
    assert eventually(lambda: not servers.trino.rows("SELECT 1 FROM system.runtime.queries WHERE source = 'sluice' AND state = 'RUNNING'"))
