"""Trino as a source: its protocol on a stand-in, and its SQL on a real server when SLUICE_TEST_TRINO names one."""

import datetime
import json
import os
import threading
import time
import urllib.request
import uuid
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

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


@pytest.fixture
def trino_url():
    return os.environ.get("SLUICE_TEST_TRINO") or pytest.skip("SLUICE_TEST_TRINO is not set")


def at_trino(url, sql):
    at = urlsplit(url)
    uri, body, rows = f"http://{at.hostname}:{at.port}/v1/statement", sql.encode(), []
    while uri:
        with urllib.request.urlopen(urllib.request.Request(uri, body, {"X-Trino-User": at.username})) as reply:
            answer = json.load(reply)
        assert "error" not in answer, answer["error"]["message"]
        uri, body = answer.get("nextUri"), None
        rows += answer.get("data", [])
    return rows


def test_types(trino_url, start_gateway):
    schema = f"s{uuid.uuid4().hex}"
    values = [
        ("true", True), ("TINYINT '-1'", -1), ("BIGINT '9223372036854775807'", 2**63 - 1), ("REAL '0.1'", 0.1), ("-infinity()", float("-inf")),
        ("DECIMAL '12345678901234567890.50'", Decimal("12345678901234567890.50")), ("VARCHAR 'é😀'", "é😀"), ("CAST('a' AS CHAR(3))", "a  "),
        ("X'00ff'", b"\0\xff"), ("DATE '2024-02-29'", datetime.date(2024, 2, 29)),
        ("TIMESTAMP '2024-02-29 10:00:00.000001'", datetime.datetime(2024, 2, 29, 10, 0, 0, 1)),
        ("TIMESTAMP '2024-02-29 10:00:00 Asia/Tokyo'", datetime.datetime(2024, 2, 29, 1, tzinfo=datetime.timezone.utc)),
        ("TIMESTAMP '2024-02-29 10:00:00.123456789'", "2024-02-29 10:00:00.123456789"), ("ARRAY[1, NULL]", [1, None]),
        ("JSON '{\"a\": 1}'", {"a": 1}), ("CAST(NULL AS INTEGER)", None)]
    at_trino(trino_url, f"CREATE SCHEMA memory.{schema}")
    at_trino(trino_url, f"CREATE TABLE memory.{schema}.t AS SELECT " + ", ".join(f"{sql} AS c{n}" for n, (sql, _) in enumerate(values)))
    with start_gateway({"sources": {"s": {"url": f"{trino_url}/memory/{schema}"}}}).connect() as connection:
        assert connection.execute("SELECT * FROM s.t").fetchall() == [tuple(value for _, value in values)]
    at_trino(trino_url, f"DROP SCHEMA memory.{schema} CASCADE")


def test_pushed_queries_agree_with_local_ones_and_can_be_cancelled(trino_url, start_gateway):
    with start_gateway({"sources": {"s": {"url": f"{trino_url}/tpch/tiny", "schemas": {"tiny": "s", "sf1000": "huge"}}}}).connect() as connection:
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
        time.sleep(1)
    assert at_trino(trino_url, "SELECT count(*) FROM system.runtime.queries WHERE source = 'sluice' AND state = 'RUNNING'") == [[0]]
