"""XMLTABLE over the files of a file source."""

import gzip
import re

import psycopg
import pytest

from harness.gateway import ADMINS
from harness.queries import cancelling, plan_of, sqlstate

ORDERS = '<shop region="north"><orders><order id="1"><total>2.5</total></order><order id="2"/></orders></shop>'
COLUMNS = "COLUMNS n FOR ORDINALITY, id int PATH '@id', total numeric, region text PATH '../../@region'"


@pytest.fixture
def serve(tmp_path, start_gateway):
    def start(files, **config):
        for name, content in files.items():
            (tmp_path / "drop" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "drop" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return start_gateway({"sources": {"drop": {"url": f"file:{tmp_path}/drop"}}, **config})

    return start


def table(row_path, name, columns=COLUMNS):
    return f"XMLTABLE('{row_path}' PASSING xml_file('drop.{name}') {columns})"


def test_files_give_the_rows_that_their_text_does(serve):
    latin = '<?xml version="1.0" encoding="ISO-8859-1"?><a><b>é</b></a>'.encode("latin-1")
    files = {"one.xml": ORDERS, "many/1.xml": ORDERS, "many/2.xml.gz": gzip.compress(ORDERS.encode())}
    with serve(files | {"latin.xml": latin}).connect() as connection:
        rows = [(1, 1, 2.5, "north"), (2, 2, None, "north")]
        for path in "/shop/orders/order", "//order[@id]":
            assert connection.execute(f"SELECT * FROM {table(path, 'one')}").fetchall() == rows
            numbered = connection.execute(f"SELECT n, id FROM {table(path, 'many')}").fetchall()
            assert numbered == [(1, 1), (2, 2), (3, 1), (4, 2)]
        assert connection.execute(f"SELECT * FROM {table('/a', 'latin', 'COLUMNS b text')}").fetchall() == [("é",)]
        assert connection.execute("SELECT xpath('string(/a/b)', xml_file('drop.latin'))::text").fetchall() == [("{é}",)]
        assert sqlstate(connection, "SELECT xml_file('drop.many')") == "21000"


def test_the_plan_says_whether_it_streams(serve):
    with serve({"one.xml": ORDERS}).connect() as connection:

        def streaming(row_path, column_path):
            query = table(row_path, "one", f"COLUMNS c text PATH '{column_path}'")
            plan = plan_of(connection, f"SELECT * FROM {query}")
            return re.search(r"Streaming: (.*)", plan)[1]

        assert streaming("/shop/*/order", "concat(total[1], ../@id)") == streaming("//order", ".//a div 2") == "yes"
        assert streaming("/shop/orders/order[1]", "total") == "no, since the row path has more than names of elements"
        for outside in "../order", "2 * /shop", "following::a":
            assert streaming("//order", outside) == f'no, since the path "{outside}" reads outside its row'


@pytest.mark.parametrize("path", ["/a/b", "/a/b[1]"])
def test_a_notice_names_a_namespace_mismatch(serve, path):
    with serve({"spaced.xml": '<a xmlns="urn:shop"><b/></a>', "plain.xml": "<a/>"}).connect() as connection:
        notices = []
        connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        for name in "plain", "spaced":
            assert connection.execute(f"SELECT * FROM {table(path, name, 'COLUMNS c text')}").fetchall() == []
        assert len(notices) == 1 and '"a" is in the namespace "urn:shop"' in notices[0]


def test_refusals(serve, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{tmp_path}/secret.txt">]><a><b>&e;</b></a>'
    files = {"one.xml": ORDERS, "entity.xml": entity, "cut.xml": "<a>\n<b></a>", "text.csv": "a\n1\n"}
    users = {**ADMINS, "bi": {"password": "bi", "roles": ["reader"]}}
    gateway = serve(files, users=users, roles={"reader": {"select": ["drop.entity"]}})
    with gateway.connect() as connection:
        assert sqlstate(connection, "SELECT xml_file('drop.text')") == "42809"
        with pytest.raises(psycopg.errors.InvalidXmlDocument, match='file "cut.xml", line 2'):
            connection.execute(f"SELECT * FROM {table('/a/b', 'cut')}")
        oid = connection.execute("SELECT 'drop.one'::regclass::oid").fetchone()[0]
    with gateway.connect(user="bi", password="bi") as connection:
        assert connection.execute(f"SELECT * FROM {table('/a', 'entity', 'COLUMNS b text')}").fetchall() == [("",)]
        assert sqlstate(connection, f"SELECT xml_file({oid})") in ("42P01", "42501")


def test_a_streamed_file_is_not_held(serve):
    row = b"<b><c>1</c><d>" + b"x" * 1000 + b"</d></b>"
    gateway = serve({"large.xml.gz": gzip.compress(b"<a>" + row * 100_000 + b"</a>", 1)})
    with gateway.connect() as connection:
        connection.execute("SELECT c FROM drop.large LIMIT 1")
        connection.execute("SET query_max_memory = '16MB'")
        before = gateway.memory("VmHWM")
        total = connection.execute(f"SELECT sum(c) FROM {table('/a/b', 'large', 'COLUMNS c int')}")
        assert total.fetchall() == [(100_000,)]
        assert gateway.memory("VmHWM") - before < 30 << 20
        for path in "/a", "/a/b[c]":
            assert sqlstate(connection, f"SELECT * FROM {table(path, 'large', 'COLUMNS e int')}") == "53200"


STARTS_AND_ROWS = {"t.csv": ("a\n", "1\n"), "t.jsonl": ("", '{"a":1}\n'), "t.xml": ("<r>", "<o a='1'/>")}


@pytest.mark.parametrize("name", STARTS_AND_ROWS)
def test_a_timeout_or_a_cancel_stops_a_scan(serve, name):
    start, row = STARTS_AND_ROWS[name]
    endless = gzip.compress(start.encode()) + gzip.compress(row.encode() * 1_000_000) * 500
    queries = ["SELECT count(*) FROM drop.t WHERE a = 2"]
    if name == "t.xml":
        queries.append(f"SELECT * FROM {table('/r/absent', 't')}")
    with serve({f"{name}.gz": endless}).connect() as connection:
        connection.execute("SELECT a FROM drop.t LIMIT 1")
        for query in queries:
            with cancelling(connection.cancel):
                assert sqlstate(connection, query) == "57014"
        connection.execute("SET statement_timeout = 100")
        for query in queries:
            assert sqlstate(connection, query) == "57014"
