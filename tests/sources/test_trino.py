"""Trino as a source: its protocol on a stand-in, and its SQL on a real server."""

import datetime
import json
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
import pytest

from harness.relay import eventually


class StandIn(BaseHTTPRequestHandler):
    """Has the one table `t (n bigint)`, whose rows are the server's `pages`: answers, or HTTP statuses."""

    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def answer(self, page):
        body = b"" if isinstance(page, int) else json.dumps({"id": "q"} | page).encode()
        self.send_response(page if isinstance(page, int) else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        sql = self.rfile.read(int(self.headers["Content-Length"])).decode()
        catalog = {"schemata": ["main"], "tables": ["main", "t", "BASE TABLE"], "columns": ["main", "t", "n", "bigint"]}
        for view, row in catalog.items():
            if f"information_schema.{view}" in sql:
                return self.answer({"columns": [{"type": "varchar"}] * len(row), "data": [row]})
        is_scan = sql.startswith("SELECT") and "FROM" in sql
        self.answer({"nextUri": "http://coordinator.invalid/page"} if is_scan else {})

    def do_GET(self):
        self.answer(self.server.pages.pop(0) if self.path == "/page" else {})

    def do_DELETE(self):
        self.server.deleted.append(self.path)
        self.answer(204)

    def log_message(self, *_):
        pass


def page(*values, more=True):
    return {"columns": [{"type": "bigint"}], "data": [[value] for value in values]} | ({"nextUri": "/page"} if more else {})


@pytest.fixture
def stand_in(start_gateway):
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    server.deleted = []
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    with start_gateway({"sources": {"s": {"url": f"trino://ana@127.0.0.1:{server.server_port}/lake/main"}}}).connect() as connection:
        connection.execute("SET pushdown = off")
        yield server, connection
    server.shutdown()
    server.server_close()


def test_pages_are_followed_and_a_busy_server_is_asked_again(stand_in):
    server, connection = stand_in
    server.pages = [{"nextUri": "/page"}, page(1, None), 503, 429, page(), page(2**63 - 1, more=False)]
    assert connection.execute("SELECT n FROM s.t").fetchall() == [(1,), (None,), (2**63 - 1,)]


@pytest.mark.parametrize("last, state", [
    ({"error": {"errorName": "DIVISION_BY_ZERO", "message": "Division by zero"}}, "22012"), (410, "08006"), (500, "HV000"),
    ({"data": [7]}, "HV000"), (page("x"), "22P02")])
def test_failure_among_the_rows_is_an_error(stand_in, last, state):
    server, connection = stand_in
    server.pages = [page(1), last]
    with pytest.raises(psycopg.Error, match='source "s"') as raised:
        connection.execute("SELECT n FROM s.t")
    assert raised.value.sqlstate == state


def test_met_limit_cancels_the_query(stand_in):
    server, connection = stand_in
    server.pages = [page(1, 2, 3)] * 1000
    assert len(connection.execute("SELECT n FROM s.t LIMIT 2").fetchall()) == 2
    assert eventually(lambda: "/page" in server.deleted, 2)


def test_a_large_join_is_handed_over(stand_in, sources, start_gateway):
    server, _ = stand_in
    sources["pg"].execute("CREATE TABLE a (k int, ip inet, n numeric)")
    sources["my"].execute("CREATE TABLE b (k int)")
    config = {name: {"url": sources[name].url, "also_in_trino": {"source": "lake", "catalog": f"their_{name}"}} for name in ("pg", "my")}
    config["lake"] = {"url": f"trino://ana@127.0.0.1:{server.server_port}/lake/main"}
    join = "SELECT count(*) FROM pg.a JOIN my.b USING (k)"
    with start_gateway({"sources": config}).connect() as connection:
        def plan(sql):
            return "\n".join(row[0] for row in connection.execute(f"EXPLAIN {sql}"))

        for table in "pg.a", "my.b":
            connection.execute(f"CALL sys.set_table_stats('{table}', 1000)")
        assert "lake" not in plan(join)
        connection.execute("SET trino_delegation_threshold = '1kB'")
        assert "Handed to lake" in plan(join)
        connection.execute("RESET trino_delegation_threshold")
        for table in "pg.a", "my.b":
            connection.execute(f"CALL sys.set_table_stats('{table}', 1e10)")
        assert '"their_pg"."public"."a"' in plan(join) and '"their_my".' in plan(join) and "Handed to lake" in plan(join)
        assert 'Trino has no exact form of column "n"' in plan(f"{join} WHERE n > b.k")
        assert "lake" not in plan("SELECT count(*) FROM pg.a l JOIN pg.a r USING (k)")
        server.pages = [page(7, more=False)]
        assert connection.execute(join).fetchall() == [(7,)]
        with connection.transaction():
            connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            assert connection.execute(join).fetchall() == [(0,)]
        connection.execute("SET trino_delegation = off")
        assert "lake" not in plan(join)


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
    assert eventually(lambda: not servers.trino.rows("SELECT 1 FROM system.runtime.queries WHERE source = 'sluice' AND state = 'RUNNING'"), 10)
