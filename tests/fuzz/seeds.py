"""What each fuzz target starts from."""

import gzip
import re
import struct
from pathlib import Path

from harness import wire

ROOT = Path(__file__).resolve().parents[2]

TEXT_VALUES = {
    "bool": "yes", "int2": "-32768", "int8": " 9223372036854775807", "float4": "1.5e-38", "float8": "-Infinity",
    "numeric": "-12345678901234567890.50e3", "date": "January 8, 99 BC", "time": "04:05:06.789 PM",
    "timetz": "04:05+05:30", "timestamp": "J2451187 24:00", "timestamptz": "2024-03-10T02:30:00 America/New_York",
    "interval": "1 year -2 mons 3.5 days 04:05:06 ago", "_interval": "{P1Y2M3DT4H5M6S,1-2}", "text": "é", "bpchar": "a  ",
    "varchar": "ab", "name": "n", "char": "\\101", "bytea": "\\x00ff", "uuid": "{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}",
    "json": '{"a":[1,null,"\\ud83d\\ude00"]}', "jsonb": '{"b":1e2,"a":{"c":[true]}}', "xml": '<?xml version="1.0"?><a>b</a>',
    "jsonpath": 'strict $.a[1 to last] ? (@.b like_regex "x" && @ > 1.5).size()', "oid": "-1", "int2vector": "1 2",
    "_int4": "[0:1][1:2]={{1,2},{NULL,4}}", "_text": '{"a\\"b",c d}', "row": '(1,"a ""b""","{1.5}")',
}
BINARY_VALUES = {
    "int4": bytes(4), "date": bytes(4), "timestamptz": bytes(8), "time": bytes(8), "timetz": bytes(12),
    "interval": bytes(16), "float8": bytes(8), "numeric": struct.pack("!6h", 2, 0, 0, 2, 12, 5000), "jsonb": b"\1[1]",
    "_int4": struct.pack("!8i", 1, 1, 23, 2, 1, 4, 7, -1), "oidvector": struct.pack("!7i", 1, 0, 26, 1, 0, 4, 7),
    "row": struct.pack("!8i", 3, 23, 4, 1, 25, -1, 1231, -1),
}
HINTS = [
    "SET(pushdown, 'off'), SET(statement_timeout, '1s')", "JOIN_ORDER((a, b), d)", 'REPLICATED(a, ("b", d)), PARTITIONED(a, b)',
    "MAKEDEP OPTIONAL PRESERVE NO_UNNEST MJ", "a=1;b c=two;",
]
CONFIGURATION = """{
  "listen": {"host": "::1", "port": 1, "max_connections": 9}, "state": "s", "memory_limit": "64MB", // a comment
  "tls": {"certificate": "c", "key": "k", "client_ca": "a"}, "spill": {"folders": ["f"], "max_size": 1},
  "logins": {"rules": [{"users": "u", "addresses": ["10.0.0.0/8", "::1"], "method": "certificate"}],
             "ldap": {"url": "ldaps://h:1", "users": {"base": "b", "filter": "(a={user})"}, "groups": {"base": "g"}}},
  "log": {"max_files": 2}, "settings": {"a": 1}, "profiles": {"p": {"users": ["u"], "band": {"a": "b"}}},
  "users": {"u": {"password_file": "secret", "roles": ["r"]}}, "roles": {"r": {"select": ["s.*"]}},
  "sources": {"s": {"url": "postgresql://u:${X}@[::1]:1,h/d?password=%41", "schemas": {"a": "b"}, "idle_timeout": "5min",
                    "columns": {"t.c": {"type": "numeric(5,2)[]", "collation": "C"}}, "statistics": {"t": {"rows": 1}}}}
}"""
CSV = b'Title\r\na,"b ""c""",d\n1,"1,234.50",31-Jan-2024 3:04 PM\n,"x\ny",2024-01-31\nTotal,,1\n'
FILES = [
    b"\0\0" + CSV, b"\0\0" + gzip.compress(CSV, mtime=0), b"\0\2a;b\n1.234,5;31.01.2024\n", b"\0\0" + "a\té\n1\t2\n".encode("utf-16"),
    b'\1\0{"a":1,"b":[{}]}\n{"a":"\\u00e9","c":null}', b'\1\6{"x":1,"r":[{"a":1.5e3},{"a":true}]}',
    b'\2\0<?xml version="1.0"?><t><r a="1"><b><c>x&amp;</c><c><![CDATA[y]]></c></b></r><r/></t>',
]


def statements() -> list[bytes]:
    """The one-line queries of the SQL tests, and those that must fail."""
    files = [*sorted((ROOT / "tests/sql").glob("*.sql")), ROOT / "tests/language/bad_sql.txt"]
    lines = [line for file in files for line in file.read_text().splitlines() if re.match(r"SELECT|WITH|VALUES", line)]
    return [re.sub(r"\{[ab]\}\.", "", line).encode() for line in lines if len(line) < 400]


def conversations() -> list[bytes]:
    login = [
        wire.startup_packet(wire.TLS_REQUEST), wire.startup_packet(wire.PROTOCOL_3, b"user\0u\0options\0-c a.b=c\0_pq_.x\0y\0\0"),
        wire.scram_opening(), wire.wrong_scram_proof(b"r=abc"),
    ]
    table = wire.query("CREATE TEMP TABLE t (i int PRIMARY KEY, s text)")
    binary_rows = b"PGCOPY\n\xff\r\n\0" + struct.pack("!iihiiih", 0, 0, 2, 4, 1, -1, -1)
    sessions = [
        [wire.query("SET client_encoding = latin1; SELECT 1, 'x'; SHOW ALL")],
        [wire.parse("SELECT $1, $2::date FROM generate_series(1, 3)", "s", [23]), wire.describe("S", "s"),
         wire.bind(bytes(4), b"2024-01-01", statement="s", portal="p", formats=[1, 0], results=[1]), wire.describe("P", "p"),
         wire.execute("p", 2), wire.message("H"), wire.execute("p"), wire.close("S", "s"), wire.SYNC],
        [wire.query("BEGIN; SAVEPOINT a; DECLARE c SCROLL CURSOR WITH HOLD FOR VALUES (1), (2); FETCH c; ROLLBACK TO a; COMMIT")],
        [table, wire.query("COPY t FROM STDIN"), wire.message("d", b"1\ta\\x41\\n\n2\t\\N\n\\.\n"), wire.message("c"), wire.query("COPY t TO STDOUT CSV")],
        [table, wire.query("COPY t FROM STDIN (FORMAT csv, HEADER)"), wire.message("d", b'i,s\r\n1,"a""b"\r\n'), wire.message("f", b"no\0")],
        [table, wire.query("COPY t FROM STDIN BINARY"), wire.message("d", binary_rows), wire.message("c"), wire.message("X")],
    ]
    cancel = wire.startup_packet(wire.CANCEL_REQUEST, bytes(8))
    return [b"\0" + b"".join(login), b"\0" + cancel, *(b"\1" + b"".join(messages) for messages in sessions)]


def seeds_of(target: str) -> list[bytes]:
    return {
        "values": [f"{name} \0\0{text}".encode() for name, text in TEXT_VALUES.items()]
        + [f"{name} \1\0".encode() + value for name, value in BINARY_VALUES.items()],
        "configuration": [CONFIGURATION.encode()],
        "hints": [text.encode() for text in HINTS],
        "sql": statements(),
        "capabilities": [file.read_bytes() for file in (ROOT / "pushdown/capabilities").glob("*.json")],
        "files": FILES,
        "wire": conversations() + [b"\2" + statement for statement in statements()[::4]],
    }[target]
