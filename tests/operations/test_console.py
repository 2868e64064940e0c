"""The HTTP port without a browser: logins, rights, limits, metrics and health."""

import base64
import json
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness.certificates import Authority
from harness.console import Console
from harness.gateway import ADMINS, Gateway
from harness.processes import LOOPBACK, eventually

USERS = {**ADMINS, "bob": {"password": "bobs", "roles": ["reader"]}}
CONFIG = {"console": {"port": 0, "hostnames": ["Sluice.Example"]}, "users": USERS, "roles": {"reader": {"select": ["lite.open"]}}}


@pytest.fixture(scope="module")
def served(servers, tmp_path_factory):
    lite = servers.new_database("lite")
    lite.execute("CREATE TABLE open (n int); INSERT INTO open VALUES (1), (2); CREATE TABLE closed (n int)")
    with Gateway(tmp_path_factory.mktemp("console"), {**CONFIG, "sources": {"lite": {"url": lite.url}}}) as gateway:
        yield gateway


@pytest.fixture
def admin(served):
    return Console(served).log_in()


@pytest.fixture
def bob(served):
    return Console(served).log_in("bob", "bobs")


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def running(console, sql):
    assert eventually(lambda: any(row["sql"] == sql for row in console.view("requests")))
    return next(row["request_id"] for row in console.view("requests") if row["sql"] == sql)


def exchange(console, sent):
    with socket.create_connection((LOOPBACK, console.port)) as raw:
        raw.sendall(sent)
        return raw.makefile("rb").readline()


def test_is_off_unless_configured(gateway):
    assert "console on" not in gateway.output()


def test_every_call_needs_a_login(served):
    console = Console(served)
    assert console.post("login", {"user": "test", "password": "wrong"}).status == 401
    for action in "view", "query", "cancel", "stop", "session", "logout":
        assert console.post(action, {}).status == 401
    console.log_in().call("logout")
    assert console.post("session", {}).status == 401


def test_the_box_is_a_session(admin):
    admin.call("query", sql="SET timezone = 'Asia/Tokyo'; CREATE TEMP TABLE t AS SELECT NULL::int AS n, 'é' AS s")
    answer = admin.call("query", sql="BEGIN; SHOW timezone; TABLE t; COPY t TO STDOUT")
    assert [result["rows"] for result in answer["results"]] == [[], [["Asia/Tokyo"]], [[None, "é"]], [["\\N\té\n"]]]
    assert answer["transaction"] == "T"
    assert admin.call("query", sql="COPY t FROM STDIN")["error"]["sqlstate"] == "57014"
    assert admin.call("query", sql="ROLLBACK; ROLLBACK")["notices"][0]["sqlstate"] == "25P01"


@pytest.mark.parametrize("explain", [False, True])
def test_an_error_points_into_the_whole_text(admin, explain):
    sql = "SELECT 'é'; SELECT nothing; SELECT 3"
    answer = admin.call("query", sql=sql, explain=explain)
    assert len(answer["results"]) == 1 and sql[answer["error"]["position"] - 1:].startswith("nothing")


def test_results_are_bounded(admin):
    endless, wide = admin.call("query", sql="SELECT generate_series(1, 1e15::bigint); SELECT repeat('x', 3000000) FROM generate_series(1, 4)")["results"]
    assert (len(endless["rows"]), endless["truncated"], len(wide["rows"]), wide["truncated"]) == (1000, True, 2, True)


def test_a_write_is_whole_although_its_rows_are_cut_short(admin):
    sql = "CREATE TEMP TABLE w (n int); INSERT INTO w SELECT generate_series(1, 5000) RETURNING n"
    assert admin.call("query", sql=sql)["results"][1]["truncated"]
    assert admin.call("query", sql="SELECT count(*) FROM w")["results"][0]["rows"] == [["5000"]]


def test_a_lost_session_is_reported_before_another_starts(served, admin):
    admin.call("query", sql="BEGIN")
    session = admin.call("session")["session_id"]
    with served.connect() as connection:
        connection.execute(f"SELECT pg_terminate_backend({session})")
    assert eventually(lambda: str(session) not in [row["session_id"] for row in admin.view("sessions")])
    assert "session has ended" in admin.post("query", {"sql": "SELECT 1"}).text
    assert admin.call("query", sql="SELECT 1")["transaction"] == "I"


def test_users_have_their_own_rights(admin, bob):
    assert bob.call("query", sql="SELECT count(*) FROM lite.open")["results"][0]["rows"] == [["2"]]
    assert bob.call("query", sql="SELECT * FROM lite.closed")["error"]["sqlstate"] == "42P01"
    assert (len(bob.view("sources")), len(admin.view("sources"))) == (0, 1)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(admin.call, "query", sql="SELECT pg_sleep(21)")
        request = running(admin, "SELECT pg_sleep(21)")
        assert admin.post("query", {"sql": "SELECT 1"}).status == 409
        assert bob.view("requests") == bob.view("running_plan", request) == []
        assert not bob.call("cancel", request=request)["cancelled"]
        assert admin.call("cancel", request=request)["cancelled"]
        assert answer.result()["error"]["sqlstate"] == "57014"


def test_a_browser_that_hangs_up_stops_its_query(admin):
    body = json.dumps({"sql": "SELECT pg_sleep(22)"})
    with socket.create_connection((LOOPBACK, admin.port)) as raw:
        raw.sendall(f"POST /api/query HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                    f"Authorization: Bearer {admin.token}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        running(admin, "SELECT pg_sleep(22)")
    assert eventually(lambda: admin.view("requests") == [])


def test_statements_are_logged_and_polling_is_not(admin):
    admin.view("sources")
    admin.call("query", sql="SELECT 'typed in the box'")
    assert eventually(lambda: admin.view("log", "test", "", "TYPED in", None, None, "false", "10"))
    assert admin.view("log", "", "", "sys.sources", None, None, "false", "10") == []


def test_other_sites_cannot_act_through_it(admin):
    assert admin.post("session", {}, Origin=admin.url.rstrip("/")).status == 200
    for origin in "http://other.example", f"http://{LOOPBACK}:1", "null":
        assert admin.post("session", {}, Origin=origin).status == 403
    assert admin.post("session", {}, Content_Type="text/plain").status == 415
    assert admin.request("GET", "/api/session").status == admin.request("OPTIONS", "/api/session").status == 405
    hosts = {"rebound.example": 421, f"{LOOPBACK}.example": 421, "sluice.example:8080": 200, "[::1]:80": 200, "localhost": 200}
    assert {host: admin.request("GET", "/", Host=host).status for host in hosts} == hosts
    headers = admin.request("GET", "/").headers
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"] and "unsafe" not in headers["Content-Security-Policy"]


def test_bad_requests_are_refused(admin):
    assert admin.post("query", {"sql": " " * 5_000_000}).status == 413
    assert b" 431 " in exchange(admin, b"GET / HTTP/1.1\r\nLong: " + b"x" * 17000)
    assert b" 431 " in exchange(admin, b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + b"0" * 17000)
    assert b" 400 " in exchange(admin, b"\x00\x00\x00\x08\x04\xd2\x16\x2f\r\n\r\n")
    assert admin.request("GET", "/../CMakeLists.txt").status == admin.post("view", {"name": "SELECT 1", "parameters": []}).status == 404
    for body in "[" * 100000, '{"sql": 1}', "[]":
        assert admin.request("POST", "/api/query", body, Content_Type="application/json", Authorization=f"Bearer {admin.token}").status == 400
    assert admin.post("query", {"sql": "SELECT '\0'"}).status == 400


def test_requests_may_be_pipelined_or_come_in_pieces(admin):
    with socket.create_connection((LOOPBACK, admin.port)) as raw:
        raw.sendall(b"HEAD /healthz HTTP/1.1\r\n\r\nGET /readyz HTTP/1.1\r\n\r\nGET /hea")
        answers = raw.makefile("rb")
        first_two = list(iter(answers.readline, b"ready\n"))
        raw.sendall(b"lthz HTTP/1.1\r\nConnection: close\r\n\r\n")
        assert first_two.count(b"HTTP/1.1 200 OK\r\n") == 2 and b"alive\n" not in first_two
        assert answers.read().endswith(b"alive\n")


def test_a_draining_gateway_is_alive_and_not_ready(start_gateway):
    gateway = start_gateway({"console": {"port": 0}})
    console = Console(gateway).log_in()
    console.view("sources")
    console.call("query", sql="BEGIN")
    gateway.process.terminate()
    assert eventually(lambda: console.request("GET", "/readyz").status == 503)
    assert console.request("GET", "/healthz").status == 200
    gateway.process.terminate()
    assert gateway.process.wait(30) == 0


def test_metrics(served, admin):
    def samples():
        text = admin.request("GET", "/metrics", Authorization=basic("test", "test")).text
        return {(sample.name, *sample.labels.values()): sample.value
                for family in text_string_to_metric_families(text) for sample in family.samples}

    assert admin.request("GET", "/metrics").status == admin.request("GET", "/metrics", Authorization=basic("test", "no")).status == 401
    assert admin.request("GET", "/metrics", Authorization=basic("bob", "bobs")).status == 403
    with served.connect() as connection:
        before = samples()
        connection.execute("SELECT * FROM lite.open")
        with pytest.raises(psycopg.errors.DivisionByZero):
            connection.execute("SELECT 1 / 0")
        after = samples()
    growth = {("sluice_commands_total", "00"): 1, ("sluice_commands_total", "22"): 1, ("sluice_source_rows_total", "lite"): 2,
              ("sluice_command_duration_seconds_bucket", "+Inf"): 2}
    assert {key: after[key] - before.get(key, 0) for key in growth} == growth
    assert after["sluice_source_up", "lite"] == 1


def test_is_ready_once_catalogs_have_loaded_or_failed(start_gateway):
    with socket.create_server((LOOPBACK, 0)) as silent:
        url = f"postgresql://u@{LOOPBACK}:{silent.getsockname()[1]}/d"
        console = Console(start_gateway({"console": {"port": 0, "public_metrics": True}, "sources": {'a"b': {"url": url, "connect_timeout": "1min"}}}))
        assert (console.request("GET", "/healthz").status, console.request("GET", "/readyz").status) == (200, 503)
    assert eventually(lambda: console.request("GET", "/readyz").status == 200)
    assert 'sluice_source_up{source="a\\"b"} 0' in console.request("GET", "/metrics").text


def test_required_tls_holds_for_all_but_health_checks(start_gateway, tmp_path):
    authority = Authority(tmp_path)
    gateway = start_gateway({"console": {"port": 0}, "tls": {**authority.issue("sluice"), "required": True}})
    plain = Console(gateway)
    assert [plain.request("GET", path).status for path in ("/", "/metrics", "/healthz")] == [403, 403, 200]
    assert plain.post("login", {"user": "test", "password": "test"}).status == 403
    encrypted = Console(gateway, ssl.create_default_context(cafile=authority.certificate)).log_in()
    assert encrypted.call("query", sql="SELECT repeat('x', 500000)")["results"][0]["rows"] == [["x" * 500000]]


def test_logins_end_with_a_changed_password_and_with_idleness(start_gateway):
    def reload(**changes):
        gateway.config |= changes
        assert gateway.reload()

    gateway = start_gateway({"console": {"port": 0}, "users": {"test": USERS["test"], "ann": {"password": "old"}}})
    admin, ann = Console(gateway).log_in(), Console(gateway).log_in("ann", "old")
    admin.call("query", sql="BEGIN")
    reload(users={"test": USERS["test"], "ann": {"password": "new"}})
    assert (admin.post("session", {}).status, ann.post("session", {}).status) == (200, 401)
    reload(console={"idle_timeout": "1ms"})
    with gateway.connect() as connection:
        assert eventually(lambda: connection.execute("SELECT count(*) FROM sys.sessions").fetchone() == (1,))
    assert admin.post("session", {}).status == 401
