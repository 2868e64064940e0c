"""CSV, JSON and XML files as tables."""

import gzip
import json
from datetime import date, datetime, timezone
from decimal import Decimal

import psycopg
import pytest

from harness.queries import rows, sqlstate

CLEAN = "id,zip,price,day,note\n1,01234,1234.50,2024-01-31,é\n2,99501,0.25,2024-02-01,\n"
ROWS = [(1, "01234", Decimal("1234.50"), date(2024, 1, 31), "é"), (2, "99501", Decimal("0.25"), date(2024, 2, 1), None)]
OBJECTS = [
    '{"id": 1, "zip": "01234", "price": 1234.50, "day": "2024-01-31", "note": "\\u00e9"}',
    '{"id": 2, "day": "2024-02-01", "zip": "99501", "price": 0.25}',
]
VARIANTS = {
    "clean.csv": CLEAN,
    "windows.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "spaced.csv": CLEAN.replace(",", ", "),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "unicode.tsv": CLEAN.replace(",", "\t").encode("utf-16"),
    "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    "titled.csv": "Prices of 2024,,,,\nPrinted on Monday\n\n" + CLEAN.replace("\n2", "\n,,,,\n\n2") + "\n",
    "german.csv": "id;zip;price;day;note\n1;01234;1.234,50;31.01.2024;é\n2;99501;0,25;01.02.2024;",
    "american.csv": 'id,zip,price,day,note,\n"1",01234,"1,234.50",1/31/2024,"é",\n2,99501, 0.25 ,2/1/2024,,\n',
    "named.csv": "sep=|\nid|zip|price|day|note\n1|01234|1234.50|Jan 31, 2024|é\n2|99501|0.25|1-Feb-2024|\n",
    "lines.jsonl": "\n".join(OBJECTS),
    "array.json": "[\n" + ",\n".join(OBJECTS) + "\n]\n",
    "tags.xml": '<r><o id="1"><zip>01234</zip><price>1234.50</price><day>2024-01-31</day><note>é</note></o>'
    '<o id="2"><zip>99501</zip><price>0.25</price><day>2024-02-01</day><note/></o></r>',
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "drop"


@pytest.fixture
def serve(folder, start_gateway):
    connections = []

    def start(files, options="", **keys):
        write(folder, files)
        connections.append(start_gateway({"sources": {"drop": {"url": f"file:{folder}?{options}", **keys}}}).connect())
        return lambda query: connections[-1].execute(query).fetchall()

    yield start
    for connection in connections:
        connection.close()


def error_of(ask, query):
    with pytest.raises(psycopg.Error) as caught:
        ask(query)
    return caught.value.diag.message_primary


def test_variants_read_as_the_clean_file(serve):
    ask = serve(VARIANTS)
    for name in VARIANTS:
        assert ask(f'SELECT * FROM drop."{name.split(".")[0]}" ORDER BY id') == ROWS, name


def test_filters_on_stored_columns(serve):
    ask = serve({"t.csv": CLEAN})
    for condition in ["note IS NULL", "id = 2", "NOT (note IS NOT NULL)", "zip IN ('99501', '1')", "day > '2024-01-31'"]:
        assert ask(f"SELECT id, 7 FROM t WHERE {condition}") == [(2, 7)], condition
    assert ask("SELECT count(*), count(note) FROM t") == [(2, 1)]


def test_types(serve):
    ask = serve({"t.csv": 'long,ok,at,zoned,phone,quoted,a,A\n'
                 '123456789012345678901234567890,TRUE,2024-01-02 3:04 PM,2024-01-02T03:04:05+01:00,+4930,"a ""b""\nc",5" nail,""\n'})
    assert ask("SELECT * FROM t") == [(Decimal("123456789012345678901234567890"), True, datetime(2024, 1, 2, 15, 4),
                                       datetime(2024, 1, 2, 2, 4, 5, tzinfo=timezone.utc), "+4930", 'a "b"\nc', '5" nail', "")]


def test_ledger_negatives_and_empty_files(serve):
    ask = serve({"t/1.csv": "a,b\n(1.50),(1)\n2.25-,2-\n", "x/1.xml": "", "x/2.xml": "<r><o a='1'/></r>"})
    assert ask("SELECT * FROM t") == [(Decimal("-1.50"), "(1)"), (Decimal("-2.25"), "2-")]
    assert ask("SELECT * FROM x") == [(1,)]


def test_nested_values(serve):
    ask = serve({"j.json": '{"count": 2, "data": [{"v": {"a": 1}}, {"v": "s"}]}',
                 "x.xml": '<r><meta/><o><to zip="1"><city>A</city></to><tag>a</tag><tag>b</tag></o><o><tag>c</tag></o></r>'},
                "j.row=data&x.row=o")
    assert ask("SELECT v FROM j") == [({"a": 1},), ("s",)]
    assert ask("SELECT to_zip, to_city, tag FROM x") == [(1, "A", ["a", "b"]), (None, None, "c")]


BROKEN = {
    "short.csv": ("a,b\n1,2\n\n3\n", 'line 4: the row has only "3", and the first row 2 fields'),
    "long.csv": ("a,b\n1,2,3\n4,5,6\n", "line 2: the row has 3 fields"),
    "open.csv": ('a,b\n"x\ny",1\n"z,2\n', "line 4: a quote is never closed"),
    "summed.csv": ("a,b,c\nx,y,1\nTotal,,1\n", "line 3: this looks like a row of totals"),
    "joined.csv": ("a,b\n1,2\na,b\n3,4\n", "line 3: this row repeats the header"),
    "units.csv": ("a,b,c\n,kg,$\nx,1,2\n", "line 2: this looks like a row of units"),
    "headless.csv": ("1,2\n3,4\n", "header=no"),
    "dates.csv": ("a,b\nx,01/02/2024\n", 'line 2: column "dates.b": "01/02/2024" can be read in two ways; say dates=dmy'),
    "thousands.csv": ("a;b\nx;1.234\n", "decimal=comma"),
    "latin.csv": ("a,b\n1,é\n".encode("latin-1"), "encoding=windows-1252"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-12], "cut short"),
    "bad.jsonl": ('{"a": 1}\n{"a": x}\n', "line 2: invalid JSON"),
    "comma.json": ('[{"a": 1},\n]', "line 2: JSON allows no comma after"),
    "fenced.json": ('```json\n[{"a": 1}]\n```', 'line 1: a row must be a JSON object, not "```json"'),
    "zeros.jsonl": ('{"a": 01}', "line 1: invalid JSON"),
    "tab.jsonl": ('{"a": "\t"}', "line 1: invalid JSON"),
    "nested.jsonl": ('{"a": [1 2]}', "line 1: invalid JSON"),
    "unclosed.json": ('[{"a": 1},\n{"a": 2}', 'line 2: expected ","'),
    "torn.xml": ("<r>\n<o><a>1</b></o></r>", "line 2: Opening and ending tag mismatch"),
}


def test_errors_name_file_line_and_cause(serve):
    ask = serve({name: content for name, (content, _) in BROKEN.items()} | {"good.csv": CLEAN})
    for name, (_, cause) in BROKEN.items():
        message = error_of(ask, f'SELECT * FROM "{name.split(".")[0]}"')
        assert f'file "{name}"' in message and cause in message
    assert ask("SELECT * FROM good") == ROWS


def test_options_settle_ambiguities(serve):
    ask = serve({"t.csv": "1.234;01/02/2024;é;NA\nTotal:;;;\n".encode("cp1252")},
                "header=no&t.decimal=comma&dates=dmy&encoding=windows-1252&null=NA&totals=skip")
    assert ask("SELECT column_1, column_2, column_3, column_4 FROM t") == [(1234, date(2024, 2, 1), "é", None)]


def test_repeated_headers_are_skipped_or_kept(serve):
    ask = serve({"s.csv": "a,b\n1,2\na,b\n", "k.csv": "a,b\na,b\n"}, "repeated_headers=skip&k.repeated_headers=keep")
    assert (ask("TABLE s"), ask("TABLE k")) == ([(1, 2)], [("a", "b")])


def test_a_row_of_units_is_skipped_or_kept(serve):
    content = "a,b\n,kg\nx,1\n"
    ask = serve({"s.csv": content, "k.csv": content}, "units=skip&k.units=keep")
    assert (ask("TABLE s"), ask("TABLE k")) == ([("x", 1)], [(None, "kg"), ("x", "1")])


def test_json_members_in_any_spelling(serve):
    ask = serve({"j.jsonl": '{}\n{ "a" :1e2 ,"b":"\\"\\n" , "c" : [ "]" ] }{"c":null,"\\u0061":2,"b":"x","b":"y"}'})
    assert ask("TABLE j") == [(None, None, None), (100, '"\n', ["]"]), (2, "y", None)]


def test_server_and_accounts_of_users(start_gateway, folder):
    write(folder, {"t.csv": CLEAN})
    gateway = start_gateway({})
    with gateway.connect() as admin:
        admin.execute(f"""CREATE SERVER drop FOREIGN DATA WRAPPER file_fdw OPTIONS (path '{folder}');
                          CREATE USER ana PASSWORD 'ana'; CREATE USER bo PASSWORD 'bo'; GRANT SELECT ON drop.t TO ana, bo;
                          CREATE USER MAPPING FOR ana SERVER drop OPTIONS (user 'ana', password 'unused')""")
        assert sqlstate(admin, f"CREATE SERVER odd FOREIGN DATA WRAPPER sluice OPTIONS (url 'file:{folder}?delimeter=x')") == "F0000"
    with gateway.connect(user="ana", password="ana") as ana, gateway.connect(user="bo", password="bo") as bo:
        assert rows(ana, "TABLE drop.t") == ROWS
        assert sqlstate(bo, "TABLE drop.t") == "42704"  # no mapping


def test_late_values_are_errors_unless_pinned(serve):
    files = {"t.csv": "a,b,c\n" + "1,2,2024-01-01\n" * 100 + "n/a,007,2024-01-01 10:00\n", "j.jsonl": '{"a": 1}\n' * 100 + '{"z": 2}'}
    ask = serve(files, "sample_rows=50")
    for column in "abc":
        assert f'line 102: column "t.{column}"' in error_of(ask, f"SELECT {column} FROM t")
    assert 'line 101: "z"' in error_of(ask, "SELECT a FROM j")
    ask = serve(files, "sample_rows=50", columns={"t.a": {"type": "text"}, "t.b": {"type": "int2"}, "j.z": {"type": "int4"}})
    assert ask("SELECT max(a), max(b) FROM t") == [("n/a", 7)]
    assert ask("SELECT count(a), sum(z) FROM j") == [(100, 2)]


def test_partitions_that_a_filter_rules_out_are_not_read(serve):
    ask = serve({"sales/year=2023/city=O'Fallon/a.csv": "n\n1\n2\n", "sales/year=2024/city=a%2Fb/a.csv": "m,n\nx,3\n",
                 "sales/year=__HIVE_DEFAULT_PARTITION__/city=/a.csv": "n\n4\n", "sales/year=999/city=z/broken.csv": 'n\n"'})
    assert ask("SELECT year, city, n, m FROM sales WHERE year > 1000 OR year IS NULL ORDER BY n") == [
        (2023, "O'Fallon", 1, None), (2023, "O'Fallon", 2, None), (2024, "a/b", 3, "x"), (None, None, 4, None)]
    assert ask("SELECT sum(n) FROM sales WHERE city IN ('O''Fallon', 'a/b') AND n > 1") == [(5,)]
    assert "broken.csv" in error_of(ask, "SELECT sum(n) FROM sales")


def test_large_files_are_read_in_ranges(serve):
    count = 400_000
    ask = serve({"t.csv": "n,s\n" + "".join(f'{n},"x\n{n},""y""\n"\n' for n in range(count)),
                 "j.json": json.dumps([{"n": n, "s": "}\n{"} for n in range(count)])}, "sample_rows=100")
    for table in "tj":
        assert ask(f"SELECT count(s), sum(n) FROM {table}") == [(count, count * (count - 1) // 2)]


def test_changed_files_are_seen(serve, folder):
    ask = serve({"t/1.csv": "a\n1\n"})
    assert ask("SELECT a FROM t") == [(1,)]
    write(folder, {"t/2.csv": "a\nx\n"})
    assert ask("SELECT a FROM t ORDER BY a") == [("1",), ("x",)]


def test_nothing_outside_the_folder_is_read(serve, folder):
    write(folder.parent, {"private/secret.csv": "a\nsecret\n", "drop/t/1.csv": "a\npublic\n"})
    (folder / "file.csv").symlink_to("../private/secret.csv")
    (folder / "linked").symlink_to("../private")
    (folder / "t" / "2.csv").symlink_to("../../private/secret.csv")
    (folder / "inner.csv").symlink_to("t/1.csv")
    document = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{folder.parent}/private/secret.csv">]><r><o><a>&e;</a></o></r>'
    ask = serve({"x.xml": document})
    assert ask("SELECT table_name FROM information_schema.tables WHERE table_schema = 'drop' ORDER BY 1") == [("inner",), ("t",), ("x",)]
    assert ask("SELECT a FROM t") == [("public",)]
    assert "is not expanded" in error_of(ask, "SELECT * FROM x")
    assert ask(f"SELECT xpath('string(/)', '{document}')::text") == [('{""}',)]
