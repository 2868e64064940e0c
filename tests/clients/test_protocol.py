"""Each conversation is held with Sluice and with PostgreSQL, and the replies must be the same."""

import struct

import pytest

from harness.wire import SYNC, Wire, bind, close, describe, execute, message, parse, query

NUMBERS = "SELECT n FROM generate_series(1, 5) n"
MANY = "SELECT n FROM generate_series(1, 5000) n"
AWKWARD = r"""SELECT * FROM (VALUES (1, E'a\tb\nc\\d', 1.50), (2, '', NULL), (3, NULL, 0), (4, 'x,"y"', -1),
              (5, '\N', 2), (6, 'é', 3)) t(id, "te,xt", amount)"""
TABLE = "CREATE TEMP TABLE t (id int, s varchar(9))"
ROWS = "SELECT * FROM t ORDER BY 1, 2"
DONE = message("c")


def queries(*texts):
    return [query(text) for text in texts]


def run(sql, *values, **options):
    return [parse(sql), bind(*values, **options), describe("P"), execute()]


def copy_in(options, *chunks):
    return [*queries(TABLE, f"COPY t {options}"), *(message("d", chunk) for chunk in chunks), DONE, query(ROWS)]


def fetches(declaration, *moves):
    return queries("BEGIN", f"DECLARE c {declaration}", *(f"{move} FROM c" for move in moves))


CONVERSATIONS = {
    "empty queries": [*queries("", " ; ", "-- ping"), *run(""), describe("S"), SYNC],
    "several statements": queries("SELECT 1; SELECT 'a' AS b, NULL; SHOW DateStyle", "SELECT 1; SELECT x; SELECT 2",
                                  "SELECT 1; SELEC", "SELECT", "SELECT WHERE false"),
    "one shape, other literals": queries(*(f"SELECT {value} AS v" for value in (1, 2, 3000000000, 1.5, 1.50, "'a'"))),
    "inferred parameters": [parse("SELECT $1 + 1, $2 || 'a', $3::date, $4 = ANY($5::int8[])"), describe("S"),
                            bind(b"1", None, b"2020-01-02", b"2", b"{1,2}"), execute(), SYNC],
    "declared parameters": [parse("SELECT $1, $2", types=[21, 0, 25]), describe("S"), SYNC,
                            parse("SELECT $2::int"), SYNC, query("SELECT $1")],
    "binary values": [*run("SELECT $1::int4, $2::text, 1.5, now() IS NULL, ARRAY[1]", struct.pack("!i", 7), b"x",
                           formats=[1, 0], results=[1, 1, 1, 0, 1]), SYNC],
    "bad parameters": [parse("SELECT $1::int", "s"), SYNC, *(part for bad in (
        bind(statement="s"), bind(b"x", statement="s"), bind(b"\0", statement="s", formats=[1]),
        bind(b"\xff", statement="s"), bind(b"1", statement="s", results=[0, 0]), bind(b"1", statement="none"),
    ) for part in (bad, execute(), SYNC))],
    "skipping to sync": [*run("SELECT 1"), *run("SELECT nothing"), *run("SELECT 2"), query("SELECT 3"), SYNC,
                         *run("SELECT 4"), SYNC],
    "an error while running": [*run("SELECT 1 / (n - 1) FROM generate_series(1, 1) n"), SYNC],
    "names": [parse("SELECT 1", "s"), parse("SELECT 2", "s"), SYNC, close("S", "s"), close("P", "none"),
              describe("S", "s"), SYNC, execute("none"), SYNC, parse("SELECT 1; SELECT 2"), SYNC, describe("X"), SYNC],
    "suspended portals": [query("BEGIN"), parse(NUMBERS, "s"), bind(statement="s", portal="a"),
                          bind(statement="s", portal="b"), execute("a", 2), execute("b", 5), SYNC, query("SELECT 0"),
                          execute("a", 2), execute("b", 1), execute("a", 2), execute("a"), SYNC,
                          bind(statement="s", portal="a"), SYNC, query("ROLLBACK"), execute("b"), SYNC],
    "sync ends portals": [parse(NUMBERS), bind(), execute(rows=1), message("H"), execute(rows=1), SYNC, execute(), SYNC],
    "commands in the extended flow": [*run("BEGIN"), *run("SET application_name = 'x'"), *run("SHOW application_name"),
                                      SYNC, *run("COMMIT"), SYNC, parse("EXPLAIN SELECT $1::int"), describe("S"), SYNC],
    "transaction status": queries("BEGIN", "BEGIN", "SELECT x", "SELECT 1", "SHOW jit", "COMMIT", "COMMIT", "ROLLBACK",
                                  "START TRANSACTION; SELECT 1; END", "SAVEPOINT a", "COMMIT AND CHAIN"),
    "a failed block in the extended flow": [parse("SELECT 1", "s"), SYNC, query("BEGIN; SELECT x"), parse("SELECT 1"),
                                            SYNC, bind(statement="s"), SYNC, *run("ROLLBACK"), SYNC],
    "settings are undone": queries(
        "SET TimeZone = 'Asia/Tokyo'; SELECT x", "SHOW TimeZone", "BEGIN", "SET TIME ZONE -7", "SAVEPOINT a",
        "SET LOCAL DateStyle = German", "SELECT date '2020-01-02'", "ROLLBACK TO a", "SET LOCAL TimeZone = 'europe/paris'",
        "COMMIT", "SET LOCAL jit = on", "SELECT set_config('application_name', 'é', false)", "RESET TimeZone", "RESET ALL"),
    "values of settings": queries(*(f"SET {name} = {value}; SHOW {name}" for name, value in (
        ("statement_timeout", "'90s'"), ("statement_timeout", 60000), ("statement_timeout", "'1.5h'"),
        ("statement_timeout", -1), ("statement_timeout", "'1x'"), ("work_mem", "'1024MB'"), ("jit", "yes"), ("jit", 2),
        ("jit", "on, off"), ("search_path", "a, \"B c\", '$user'"), ("datestyle", "sql, dmy"), ("datestyle", "iso, sql"),
        ("intervalstyle", "ISO_8601"), ("timezone", "'nowhere'"), ("client_encoding", "'utf-8'"), ("my.own", "'v'"),
        ("extra_float_digits", 4), ("server_version", 1), ("nothing", 1), ("random_page_cost", 1.5)))),
    "transaction modes": queries(
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "SHOW transaction_isolation", "SELECT 1", "COMMIT AND CHAIN",
        "SHOW transaction_read_only", TABLE, "ROLLBACK", "SHOW TRANSACTION ISOLATION LEVEL",
        "BEGIN; SELECT 1; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "ROLLBACK",
        "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY", "SHOW transaction_read_only", "SET TRANSACTION READ WRITE"),
    "savepoints": queries("BEGIN", TABLE, "SAVEPOINT a", "INSERT INTO t VALUES (1)", "SAVEPOINT b",
                          "INSERT INTO t VALUES (2)", "SELECT x", "RELEASE b", "ROLLBACK TO b", ROWS, "RELEASE a",
                          "ROLLBACK TO b", "ROLLBACK", ROWS),
    "latin1": [query("SET client_encoding = latin1"), query(b"SELECT '\xe9' AS \"\xe8\", length('\xe9')"),
               *run("SELECT $1::text", b"\xe9", formats=[1], results=[1]), SYNC, query("SELECT chr(1000)"),
               query("COPY (SELECT chr(233)) TO STDOUT")],
    # The second byte of this character is a backslash.
    "sjis": [query("SET client_encoding = sjis"), query(b"SELECT E'\x95\x5c', length('\x95\x5c')"),
             query("CREATE TEMP TABLE words (w text); COPY words FROM STDIN"), message("d", b"\x95\x5c\nb\n"),
             DONE, query("COPY words TO STDOUT")],
    "bad utf8": [query(b"SELECT '\xff'"), query("SELECT 1")],
    "prepare": queries("PREPARE p (int) AS SELECT $1 + 1, $2::text", "EXECUTE p (1, 'a')", "EXECUTE p (1.6, NULL)",
                       "EXECUTE p", "PREPARE p AS SELECT 1",
                       "SELECT name::text || parameter_types::text FROM pg_prepared_statements",
                       "DEALLOCATE p", "EXECUTE p", "DEALLOCATE p", "DEALLOCATE ALL"),
    "a prepared query keeps its result type": queries(TABLE, "PREPARE p AS TABLE t", "DROP TABLE t",
                                                      "CREATE TEMP TABLE t (id text)", "EXECUTE p"),
    "pool resets": queries(TABLE, "PREPARE p AS SELECT 1", "SET application_name = 'x'", "BEGIN; DISCARD ALL", "ROLLBACK",
                           "DISCARD ALL", ROWS, "EXECUTE p", "CLOSE ALL; UNLISTEN *; RESET ALL; DISCARD TEMP",
                           "SET SESSION AUTHORIZATION DEFAULT; DISCARD SEQUENCES; DISCARD PLANS"),
    "scrolling": fetches(
        f"SCROLL CURSOR FOR {NUMBERS}", "FETCH PRIOR", "FETCH 2", "FETCH 0", "MOVE 0", "FETCH BACKWARD 5", "MOVE 0",
        "FETCH LAST", "FETCH NEXT", "FETCH NEXT", "FETCH PRIOR", "FETCH ABSOLUTE -2", "FETCH RELATIVE -2",
        "FETCH RELATIVE 9", "FETCH BACKWARD ALL", "FETCH ABSOLUTE 9", "FETCH ABSOLUTE -9", "MOVE ALL", "FETCH -2",
        "FETCH ABSOLUTE 0", "FETCH FIRST", "MOVE BACKWARD ALL", "FETCH 5", "FETCH PRIOR", "MOVE ABSOLUTE 3"),
    "scrolling over batches": fetches(f"SCROLL CURSOR FOR {MANY}", "MOVE 4100", "FETCH BACKWARD 2100", "FETCH 100",
                                      "FETCH ABSOLUTE 1", "FETCH LAST"),
    "a plain cursor": fetches(f"CURSOR FOR {NUMBERS}", "FETCH 3", "MOVE BACKWARD 2", "FETCH ALL"),
    "no scrolling": fetches(f"NO SCROLL CURSOR FOR {NUMBERS}", "FETCH 2", "FETCH ABSOLUTE 4", "FETCH PRIOR"),
    "a binary cursor": [*fetches(f"BINARY CURSOR FOR {NUMBERS}", "FETCH 1"), *run("FETCH 1 FROM c"), SYNC,
                        execute("c", 1), describe("P", "c"), SYNC],
    "holding": queries(f"DECLARE x CURSOR FOR {NUMBERS}", f"DECLARE h CURSOR WITH HOLD FOR {NUMBERS}", "FETCH 2 IN h",
                       f"BEGIN; DECLARE g CURSOR WITH HOLD FOR {NUMBERS}; DECLARE h CURSOR FOR {NUMBERS}", "ROLLBACK",
                       "FETCH g", "SELECT name::text || is_holdable FROM pg_cursors", "FETCH ALL h", "CLOSE h", "CLOSE h"),
    "a cursor with parameters": [query("BEGIN"), *run("DECLARE c CURSOR FOR SELECT $1::int + 1", b"1"), SYNC,
                                 *run("FETCH c", results=[1]), SYNC],
    "copy out": queries(*(f"COPY ({AWKWARD}) TO STDOUT {options}" for options in (
        "", "CSV HEADER", "(FORMAT binary)", "(DELIMITER ',', NULL '', HEADER)",
        "(FORMAT csv, QUOTE '''', ESCAPE '\\', FORCE_QUOTE *, NULL 'x')", "(FORMAT csv, FORCE_QUOTE (id), ENCODING latin1)"))),
    "copy out of nothing": [*run("COPY (SELECT 1 WHERE false) TO STDOUT (FORMAT binary)"), SYNC],
    "bad copy options": queries(*(f"COPY (SELECT 1) TO STDOUT ({options})" for options in (
        "FORMAT xml", "FORMAT binary, NULL ''", "QUOTE 'x'", "DELIMITER 'ab'", "DELIMITER 'a'", "HEADER match", "x",
        "FORMAT csv, FORMAT csv", "FORMAT csv, FORCE_NULL (a)", "NULL ',', DELIMITER ','"))),
    "copy in text": copy_in("FROM STDIN", b"1\ta\\tb\\101\\x42\n2\t", b"\\N\n3\t\\\\N\n4\t\xc3", b"\xa9\n\\.\n"),
    "copy in csv": copy_in("(s, id) FROM STDIN CSV HEADER", b's,id\r\n"a,""b\n",1\r', b'\n"",2\r\n,3'),
    "copy in forced nulls": copy_in("FROM STDIN (FORMAT csv, FORCE_NULL (id), FORCE_NOT_NULL (s))", b'"",\n'),
    "copy in binary": copy_in("FROM STDIN BINARY", b"PGCOPY\n\xff\r\n\0" + bytes(8), struct.pack("!hiii", 2, 4, 7, -1),
                              b"\xff\xff"),
    **{f"copy in {fault}": copy_in("FROM STDIN CSV", b"1,a\n", data) for fault, data in {
        "a bad value": b"x,a\n", "a long value": b"1,0123456789\n", "a short row": b"1\n", "a long row": b"1,a,b\n",
        "an open quote": b'1,"a'}.items()},
    "copy in given up": [*queries(TABLE), *run("COPY t FROM STDIN"), SYNC, message("d", b"1\ta\n"),
                         message("f", b"no\0"), SYNC, query(ROWS)],
    "temporary tables": queries(
        TABLE, TABLE, "CREATE TEMP TABLE IF NOT EXISTS t (x int)", "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, NULL)",
        "INSERT INTO t (id) SELECT id + 10 FROM t", "UPDATE t SET s = id WHERE id > 11", "DELETE FROM t WHERE id = 2",
        "UPDATE t SET s = repeat('x', id)", ROWS, "SELECT id, 'k' AS k INTO TEMP u FROM t WHERE s IS NULL",
        "SELECT * FROM pg_temp.u ORDER BY 1", "CREATE INDEX ON t (id)", "DROP INDEX t_id_idx", "TRUNCATE t", ROWS,
        "DROP TABLE t, u", "DROP TABLE t", "DROP TABLE IF EXISTS t"),
    "constraints": queries(
        "CREATE TEMP TABLE t (id int PRIMARY KEY, s numeric UNIQUE)", f"INSERT INTO t {MANY}", "INSERT INTO t VALUES (4000)",
        "INSERT INTO t VALUES (NULL)", "INSERT INTO t VALUES (-1, 1.5), (-2, 1.50)", "INSERT INTO t VALUES (-1, 1.5)",
        "UPDATE t SET id = 1 WHERE id = 2", "SELECT count(*), sum(id) FROM t", "CREATE TEMP TABLE u AS VALUES (1), (1)",
        "CREATE UNIQUE INDEX ON u (column1)"),
    "on commit": queries("BEGIN", f"{TABLE} ON COMMIT DELETE ROWS", "CREATE TEMP TABLE u ON COMMIT DROP AS SELECT 1",
                         "INSERT INTO t VALUES (1)", ROWS, "COMMIT", ROWS, "TABLE u"),
    "a batch of inserts": [query(TABLE), parse("INSERT INTO t VALUES ($1, $2)"), describe("S"),
                           *(part for n in range(600) for part in (bind(b"%d" % n, b"x"), execute())), SYNC,
                           query("SELECT count(*), sum(id) FROM t")],
    "a write that was bound earlier": [query(f"BEGIN; {TABLE}"), parse("UPDATE t SET s = $1", "s"),
                                       bind(b"x", statement="s", portal="a"), SYNC,
                                       query("INSERT INTO t VALUES (1)"), execute("a"), SYNC, query(ROWS)],
    "a malformed message": [message("B", b"\0"), SYNC, message("Q", b"SELECT 1"), query("SELECT 2")],
    "an unknown message": [message("?")],
}


@pytest.fixture(scope="module")
def postgres(servers):
    database = servers.new_database("pgc")
    yield database
    database.drop()


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_replies_as_postgresql_does(name, gateway, postgres):
    def transcript(server):
        with Wire.logged_in(server.connect(sslmode="disable")) as wire:
            return wire.transcript(CONVERSATIONS[name])

    assert transcript(gateway) == transcript(postgres)
