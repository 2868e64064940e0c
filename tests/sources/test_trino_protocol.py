"""Trino's HTTP protocol, on a stand-in for its server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
import pytest

from harness.processes import eventually
from harness.queries import plan_of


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
    assert eventually(lambda: "/page" in server.deleted)


def test_a_large_join_is_handed_over(stand_in, sources, start_gateway):
    server, _ = stand_in
    sources["pg"].execute("CREATE TABLE a (k int, ip inet, n numeric)")
    sources["my"].execute("CREATE TABLE b (k int)")
    config = {name: {"url": sources[name].url, "also_in_trino": {"source": "lake", "catalog": f"their_{name}"}} for name in ("pg", "my")}
    config["lake"] = {"url": f"trino://ana@127.0.0.1:{server.server_port}/lake/main"}
    join = "SELECT count(*) FROM pg.a JOIN my.b USING (k)"
    with start_gateway({"sources": config}).connect() as connection:
        for table in "pg.a", "my.b":
            connection.execute(f"CALL sys.set_table_stats('{table}', 1000)")
        assert "lake" not in plan_of(connection, join)
        connection.execute("SET trino_delegation_threshold = '1kB'")
        assert "Handed to lake" in plan_of(connection, join)
        connection.execute("RESET trino_delegation_threshold")
        for table in "pg.a", "my.b":
            connection.execute(f"CALL sys.set_table_stats('{table}', 1e10)")
        assert '"their_pg"."public"."a"' in plan_of(connection, join) and '"their_my".' in plan_of(connection, join) and "Handed to lake" in plan_of(connection, join)
        assert 'Trino has no exact form of column "n"' in plan_of(connection, f"{join} WHERE n > b.k")
        assert "lake" not in plan_of(connection, "SELECT count(*) FROM pg.a l JOIN pg.a r USING (k)")
        server.pages = [page(7, more=False)]
        assert connection.execute(join).fetchall() == [(7,)]
        with connection.transaction():
            connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            assert connection.execute(join).fetchall() == [(0,)]
        connection.execute("SET trino_delegation = off")
        assert "lake" not in plan_of(connection, join)
