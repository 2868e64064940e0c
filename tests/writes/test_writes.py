"""Writes leave a source, or a temporary table, as they leave PostgreSQL, and give its answers."""

import psycopg
import pytest

from harness.queries import plan_of, rows, sqlstate

SOURCES = ["pg", "my", "mysql", "lite"]
HOMES = [*SOURCES, "pg_temp"]
# At MariaDB and MySQL, `name` has a collation that ignores case and blanks at the end.
TABLES = """
    CREATE TABLE items (id bigint PRIMARY KEY, name varchar(6), n bigint NOT NULL DEFAULT 7, price decimal(8,2), day date);
    INSERT INTO items VALUES (1, 'ann', 1, 1.50, '2020-01-01'), (2, 'ANN', 2, NULL, '2020-01-02'), (3, 'ann ', 3, 3.25, NULL),
                             (4, 'bob', 4, 4.00, '2021-06-30'), (5, NULL, 5, 0.10, '1999-12-31');
    CREATE TABLE bag (a bigint, s varchar(6), f double precision, day date);
    INSERT INTO bag VALUES (1, 'x', 0.1, NULL), (1, 'x', 0.1, NULL), (1, 'X', 0.1, NULL), (2, 'x ', 1e300, '2020-02-29'), (NULL, NULL, NULL, NULL);
    CREATE TABLE pairs (k varchar(6), j decimal(6,2), v bigint, code bigint UNIQUE, PRIMARY KEY (k, j));
    INSERT INTO pairs VALUES ('a', 1.25, 1, 10), ('a', 2.5, 2, 20), ('b', 1.25, 3, NULL);"""
OTHER = "CREATE TABLE picks (id bigint, tag text); INSERT INTO picks VALUES (1, 'one'), (1, 'one'), (4, 'four'), (9, 'nine');"

INSERTS = [
    "INSERT INTO @items VALUES (10, 'it''s\\', 1, 2.345, '2024-02-29')",
    "INSERT INTO @items (id) VALUES (11), (12) RETURNING *",
    "INSERT INTO @items (n, id) VALUES (DEFAULT, 13), (2, 14) RETURNING id, n * 2 AS twice, 'text', items::text",
    "INSERT INTO @items AS i (id, name) SELECT DISTINCT id + 100, tag FROM other.picks RETURNING i.name, (SELECT count(*) FROM other.picks p WHERE p.tag = i.name)",
    "INSERT INTO @items (id, name, price) SELECT id + 1000, name, price / 3 FROM @items",
    "WITH more AS (SELECT generate_series(2000, 4999) AS g) INSERT INTO @items (id, name) SELECT g, E'\\t\\n\\\\é' FROM more",
    "INSERT INTO @items (id, name) VALUES (15, 'abcdef   ')",
    "INSERT INTO @items SELECT * FROM @items WHERE false RETURNING id",
    "INSERT INTO @bag DEFAULT VALUES",
    "INSERT INTO @items (id, name) VALUES (16, 'ok'), (17, 'too long')",
    "INSERT INTO @items (id) VALUES (18), (1)",
    "INSERT INTO @items (id, n) VALUES (19, NULL)",
    "INSERT INTO @items (id) VALUES (NULL)",
    "INSERT INTO @items (id, price) VALUES (20, 1000000)",
    "INSERT INTO @items (id, n) SELECT g, 1 / (g - 9000) FROM generate_series(5000, 9000) g",
    "INSERT INTO @items (id) VALUES (21) RETURNING 1 / (n - 7)",
    "INSERT INTO @items (id, day) VALUES (22, 5)",
    "INSERT INTO @items (id, id) VALUES (1, 2)",
    "INSERT INTO @items (id) VALUES (23) RETURNING count(*)",
]
UPDATES = [
    "UPDATE @items SET n = n + 1 WHERE id = 1",
    "UPDATE @items SET name = name WHERE id IN (SELECT id + 2 FROM other.picks UNION SELECT 1) RETURNING name",
    "UPDATE @items SET n = n WHERE name = 'ann'",
    "UPDATE @items SET n = n * 10, price = n / 3.0 WHERE name LIKE 'a%' RETURNING id, n, price",
    "UPDATE @items SET n = 100, price = n WHERE name > 'Z'",
    "UPDATE @items SET price = price * 1.005, day = day + 1 WHERE md5(name) < 'b'",
    "UPDATE @items SET n = DEFAULT, name = DEFAULT WHERE id = 2 RETURNING *",
    "UPDATE @items i SET name = p.tag, n = n + 1 FROM other.picks p WHERE p.id = i.id RETURNING *",
    "UPDATE @items SET (name, n) = (SELECT max(tag), count(*) FROM other.picks WHERE picks.id = items.id) WHERE id > 3",
    "UPDATE @items SET id = id + 10 WHERE id NOT IN (SELECT id FROM other.picks) RETURNING id, n",
    "UPDATE @items SET n = (SELECT sum(n) FROM @items i WHERE i.id <= items.id)",
    "UPDATE @items a SET n = b.n FROM @items b WHERE b.id = a.id + 3",
    "UPDATE @items SET name = name || 'xyz'",
    "UPDATE @items SET name = (name || 'xyzxyz')::varchar(6)",
    "UPDATE @items SET n = NULL WHERE id = 4",
    "UPDATE @items SET id = 1 WHERE id = 4",
    "UPDATE @items SET price = price * 1000000",
    "UPDATE @items SET n = n * 9223372036854775807",
    "UPDATE @items SET n = 1 / (id - 4)",
    "UPDATE @items SET n = 1, n = 2",
    "UPDATE @bag SET f = 2 WHERE s = 'x'",
    "UPDATE @bag SET a = a + 1 WHERE md5(coalesce(s, '')) <> '' RETURNING *",
    "UPDATE @bag SET s = p.tag FROM other.picks p WHERE p.id + 1 = a AND s <> 'X' RETURNING a, s, p.id",
    "UPDATE @pairs SET v = v + length(md5(k)), j = j + 10 WHERE j < 2 RETURNING *",
]
DELETES = [
    "DELETE FROM @items WHERE name = 'ANN' RETURNING *",
    "DELETE FROM @items WHERE md5(name) = md5('ann ') RETURNING price",
    "DELETE FROM @items i USING other.picks p WHERE p.id = i.id AND day < '2021-01-01' RETURNING p.tag, i.name",
    "DELETE FROM @items WHERE EXISTS (SELECT FROM @pairs WHERE v + 1 = items.id)",
    "DELETE FROM @items WHERE false",
    "DELETE FROM @bag WHERE s = 'X' AND a IN (SELECT id FROM other.picks)",
    "DELETE FROM @bag USING other.picks p WHERE p.id = a RETURNING *",
    "DELETE FROM @bag WHERE md5(s) IS NULL",
    "DELETE FROM @pairs WHERE md5(k) = md5('a') RETURNING 1",
    "DELETE FROM @items",
    "TRUNCATE @bag, @pairs",
]
CONFLICTS = [
    "INSERT INTO @items (id, name) VALUES (1, 'no'), (6, 'first'), (6, 'second') ON CONFLICT DO NOTHING RETURNING *",
    "INSERT INTO @items (id, n) VALUES (2, 40), (7, 70) ON CONFLICT (id) DO UPDATE SET n = items.n + excluded.n RETURNING id, n",
    "INSERT INTO @items AS i (id, name) VALUES (1, 'a'), (4, 'b') ON CONFLICT (id) DO UPDATE SET name = excluded.name WHERE i.n > 2",
    "INSERT INTO @items (id) VALUES (1) ON CONFLICT ON CONSTRAINT items_pkey DO UPDATE SET name = (SELECT min(tag) FROM other.picks)",
    "INSERT INTO @items (id) VALUES (8), (8) ON CONFLICT (id) DO UPDATE SET n = 0",
    "INSERT INTO @items (id, n) SELECT g, g FROM generate_series(1, 3000) g ON CONFLICT (id) DO UPDATE SET n = -excluded.n",
    "INSERT INTO @pairs VALUES ('c', 1, 0, 10), ('c', 2, 0, NULL), ('c', 3, 0, NULL), ('a', 2.5, 0, 30) ON CONFLICT DO NOTHING",
    "INSERT INTO @pairs VALUES ('d', 1, 0, 10) ON CONFLICT (j, k) DO NOTHING",
    "INSERT INTO @pairs VALUES ('d', 1, 0, 10) ON CONFLICT (code) DO UPDATE SET v = 99",
    "INSERT INTO @items (id, n) VALUES (1, NULL) ON CONFLICT DO NOTHING",
    "INSERT INTO @items (id, n) VALUES (1, NULL) ON CONFLICT (id) DO UPDATE SET n = 1",
    "INSERT INTO @items (id) VALUES (1) ON CONFLICT (name) DO NOTHING",
    "INSERT INTO @items (id) VALUES (1) ON CONFLICT DO UPDATE SET n = 1",
]
TRANSACTION = [
    "BEGIN", "SAVEPOINT a", "INSERT INTO @items (id) VALUES (6)", "SELECT count(*) FROM @items",
    "SAVEPOINT b", "DELETE FROM @items WHERE id < 3", "SAVEPOINT c", "INSERT INTO @items (id) VALUES (6)", "SELECT 1",
    "ROLLBACK TO c", "SELECT id FROM @items", "ROLLBACK TO b", "SELECT id FROM @items JOIN other.picks USING (id)",
    "ROLLBACK TO a", "SELECT id FROM @items", "UPDATE @items SET n = 0 WHERE id = 1", "RELEASE a",
    "SAVEPOINT d", "SELECT 1 / (id - 1) FROM @items", "ROLLBACK TO d",
    "DECLARE before CURSOR FOR SELECT id FROM @items ORDER BY id", "FETCH 1 FROM before", "DELETE FROM @items WHERE id = 5",
    "FETCH ALL FROM before", "COMMIT",
    "BEGIN", "DELETE FROM @items", "ROLLBACK",
    "BEGIN", "DELETE FROM @items", "SELECT 1 / 0", "COMMIT",
    "DELETE FROM @bag; SELECT 1 / 0",
    "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT count(*) FROM @bag", "SAVEPOINT e", "DELETE FROM @bag", "ROLLBACK TO e",
    "DELETE FROM @bag WHERE a = 2", "SELECT count(*) FROM @bag", "COMMIT",
    "PREPARE bump(bigint, text) AS UPDATE @items SET name = $2 WHERE id = $1 RETURNING name", "EXECUTE bump(1, 'new')",
]


class Pair:
    """A session at the gateway and one at PostgreSQL. `@` in SQL is the schema of the tables under test."""

    def __init__(self, home, sources, reference, start_gateway, tables=TABLES):
        self.home = home
        sources["pgc"].execute(OTHER)
        config = {"other": {"url": sources["pgc"].url}}
        if home != "pg_temp":
            sources[home].execute(tables)
            config[home] = {"url": sources[home].url, "writable": True}
            reference.execute(f"CREATE SCHEMA {home}; SET search_path = {home}; {tables}")
        reference.execute(f"CREATE SCHEMA other; SET search_path = other; {OTHER}")
        self.gateway = start_gateway({"sources": config})
        self.ours, self.theirs = self.gateway.connect(), reference.connect()
        for session in (self.ours, self.theirs) if home == "pg_temp" else ():
            session.execute(tables.replace("CREATE TABLE", "CREATE TEMP TABLE"))

    def outcome(self, session, sql, parameters):
        try:
            cursor = session.execute(sql.replace("@", f"{self.home}.").encode(), parameters)
        except psycopg.Error as error:
            return error.sqlstate, str(error)
        columns = [(column.name, column.type_code) for column in cursor.description or []]
        return (cursor.statusmessage, columns, sorted(map(repr, cursor.fetchall())) if columns else []), ""

    def agree(self, sql, parameters=None):
        (ours, message), (theirs, _) = (self.outcome(session, sql, parameters) for session in (self.ours, self.theirs))
        assert ours == theirs, f"{sql}: {ours} {message}, not {theirs}"

    def agree_on_tables(self, after):
        for table in "items", "bag", "pairs":
            self.agree(f"SELECT * FROM @{table} /* after {after.replace('%', '')} */")


@pytest.fixture
def pair(sources, reference, start_gateway):
    pairs = []

    def start(home, *tables):
        pairs.append(Pair(home, sources, reference, start_gateway, *tables))
        return pairs[-1]

    yield start
    for each in pairs:
        each.ours.close()
        each.theirs.close()


@pytest.fixture
def serve(serve_source):
    return lambda kind, script: serve_source(kind, script, writable=True).connect()


@pytest.mark.parametrize("home", HOMES)
def test_statements_do_what_postgresql_does(pair, home):
    both = pair(home)
    for settings in "RESET ALL", "SET pushdown = off; SET write_batch_rows = 700":
        both.ours.execute(settings)
        for statements in INSERTS, UPDATES, DELETES, CONFLICTS:
            both.agree("BEGIN")
            for sql in statements:
                both.agree("SAVEPOINT one")
                both.agree(sql)
                if both.theirs.info.transaction_status == psycopg.pq.TransactionStatus.INERROR:
                    both.agree("ROLLBACK TO one")
                elif "generate_series" in sql:
                    both.agree("SELECT count(*), sum(n), max(name) FROM @items")
                    both.agree("ROLLBACK TO one")
                both.agree_on_tables(sql)
            both.agree("ROLLBACK")


@pytest.mark.parametrize("home", HOMES)
def test_transactions_and_savepoints(pair, home):
    both = pair(home)
    for sql in TRANSACTION:
        both.agree(sql)
    both.agree_on_tables("all")


@pytest.mark.parametrize("home", HOMES)
def test_parameters_and_copy(pair, home):
    both = pair(home)
    both.ours.execute("SET write_batch_rows = 2")
    both.agree("INSERT INTO @items (id, name, day) VALUES (%s, %s, %s) RETURNING day, %s::int", [6, "p", "2020-05-05", 3])
    both.agree("UPDATE @items SET price = %s, name = %s WHERE name = %s", [1.005, None, "ann"])
    both.agree("DELETE FROM @items WHERE id = ANY (%s) RETURNING name", [[2, 3]])
    for target, data in [("items (name, id) FROM STDIN", "a\\tb\t10\n\\N\t11\nc\t12\nd\t13\ne\t14\n"),
                         ("bag FROM STDIN (FORMAT csv) WHERE a > 1", '1,no,1,\n2,"q,""",1e-300,2001-01-01\n'),
                         ("items (id) FROM STDIN", "20\n21\n22\n23\n1\n"), ("items (id) FROM STDIN", "30\n31\n32\n33\nx\n")]:
        outcomes = []
        for session in both.ours, both.theirs:
            try:
                with (cursor := session.cursor()).copy(f"COPY {home}.{target}") as copy:
                    copy.write(data)
                outcomes.append(cursor.rowcount)
            except psycopg.Error as error:
                outcomes.append(error.sqlstate)
        assert outcomes[0] == outcomes[1], target
    both.agree_on_tables("all")


@pytest.mark.parametrize("kind", SOURCES)
def test_constraints_have_their_sqlstates(pair, kind):
    both = pair(kind, """CREATE TABLE parents (id bigint PRIMARY KEY, n bigint CHECK (n > 0), twice bigint GENERATED ALWAYS AS (n * 2) STORED);
        CREATE TABLE children (id bigint PRIMARY KEY, parent bigint, FOREIGN KEY (parent) REFERENCES parents (id));
        INSERT INTO parents (id, n) VALUES (1, 1); INSERT INTO children VALUES (1, 1);""")
    for sql in ["INSERT INTO @parents VALUES (2, 0)", "INSERT INTO @children VALUES (2, 5)", "DELETE FROM @parents",
                "INSERT INTO @parents VALUES (2, 2, 2)", "INSERT INTO @parents VALUES (2, 2, DEFAULT) RETURNING *",
                "UPDATE @parents SET twice = 1", "UPDATE @parents SET n = n + 5 RETURNING twice", "TRUNCATE @parents",
                "DROP TABLE @parents", "TRUNCATE @parents, @children", "SELECT * FROM @parents"]:
        both.agree(sql)


@pytest.mark.parametrize("kind", SOURCES)
@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
def test_delete_chooses_its_rows_before_a_foreign_key_acts(pair, kind, action):
    both = pair(kind, f"""CREATE TABLE tree (id bigint PRIMARY KEY, parent bigint, FOREIGN KEY (parent) REFERENCES tree (id) ON DELETE {action});
                          INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, 1), (5, NULL);""")
    both.agree("DELETE FROM @tree WHERE parent IS NULL OR id = 3 RETURNING id")
    both.agree("SELECT * FROM @tree")


@pytest.mark.parametrize("home", HOMES)
def test_tables_are_made_and_dropped(pair, home):
    both = pair(home)
    for sql in ["CREATE TABLE @made (id bigserial PRIMARY KEY, s varchar(5) NOT NULL DEFAULT 'a''b', d decimal(5,1) DEFAULT -1.25, u varchar(9) UNIQUE)",
                "INSERT INTO @made (u) VALUES ('x'), ('X'), ('x ') RETURNING *", "INSERT INTO @made (u) VALUES ('x')",
                "CREATE TABLE @dated (id bigint PRIMARY KEY, at timestamp DEFAULT current_timestamp)",
                "INSERT INTO @dated VALUES (1) RETURNING now() - at < '1 day'",
                "CREATE TABLE @made (a int)", "CREATE TABLE IF NOT EXISTS @made AS SELECT 1",
                "CREATE TABLE @joined AS SELECT i.*, tag FROM @items i JOIN other.picks USING (id)", "SELECT * FROM @joined",
                "CREATE TABLE @failed AS SELECT 1 / (id - 4) AS q FROM other.picks", "SELECT * FROM @failed",
                "CREATE TABLE @hollow AS SELECT tag FROM other.picks WITH NO DATA", "SELECT * FROM @hollow",
                "DROP TABLE @made, @joined", "SELECT * FROM @made", "DROP TABLE @made", "DROP TABLE IF EXISTS @made"]:
        both.agree(sql)
    if home in ("my", "mysql"):
        assert sqlstate(both.ours, f"SELECT 1; DROP TABLE {home}.bag") == "25001"
        return
    for sql in ["BEGIN", "CREATE TABLE @young (id bigint)", "INSERT INTO @young VALUES (1)", "SAVEPOINT s", "DROP TABLE @young",
                "SELECT * FROM @young", "ROLLBACK TO s", "SELECT * FROM @young", "DROP TABLE @bag", "ROLLBACK",
                "SELECT * FROM @young", "SELECT * FROM @bag"]:
        both.agree(sql)


def test_every_postgresql_type_arrives(pair):
    both = pair("pg", """CREATE TYPE mood AS ENUM ('sad', 'o\\k'); CREATE DOMAIN positive AS int CHECK (VALUE > 0);
        CREATE TABLE wide (id int GENERATED ALWAYS AS IDENTITY, b bool, c char(3), f float4, n numeric, at timestamptz, t timetz, span interval,
                           raw bytea, j jsonb, u uuid, list varchar(3)[], m mood, net inet, p positive);""")
    row = r"""true, 'a', 'NaN', 1.50, '2020-01-01 10:00+02', '10:00+03', '-1 mon +2 days -3 s', '\x005c', '{"a": "\\\n"}',
              'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a b",NULL,"\\"}', 'o\k', '10.0.0.1/8', 1"""
    columns = "b, c, f, n, at, t, span, raw, j, u, list, m, net, p"
    both.ours.execute("SET write_batch_rows = 2")
    for sql in [f"INSERT INTO @wide ({columns}) VALUES ({row})", f"INSERT INTO @wide ({columns}) SELECT {row} FROM other.picks",
                f"UPDATE @wide SET ({columns}) = ({row}) WHERE id IN (SELECT id FROM other.picks)", "UPDATE @wide SET p = 0",
                "UPDATE @wide SET list = ARRAY['four']",
                "INSERT INTO @wide (id) VALUES (9)", "INSERT INTO @wide (id) OVERRIDING SYSTEM VALUE VALUES (9)",
                "INSERT INTO @wide (id) OVERRIDING USER VALUE VALUES (99) RETURNING id"]:
        both.agree(sql)
    both.agree(f"SELECT id, {columns.replace(' m, net', ' m::text, net::text')} FROM @wide")


MYSQL_COLUMNS = [  # a declaration, a value that it keeps, and those that it would alter
    ("datetime", "'2020-01-01 10:00:01'", ["'2020-01-01 10:00:00.7'", "'infinity'", "'0001-01-01 BC'"]),
    ("timestamp(3) NULL", "'2020-01-01 10:00:00.125+02'", ["'2020-01-01 10:00:00.1255'", "'1960-01-01'"]),
    ("time", "'-100:00:01'", ["'1 day'", "'0.5 s'", "'900 h'"]),
    ("char(4)", "' a'", ["'a '"]),
    ("tinytext", "'a '", ["repeat('a', 255) || ' '", "repeat('é', 200)"]),
    ("varchar(4) CHARACTER SET latin1", "'é'", ["'😀'"]),
    ("enum('it''s', 'b')", "'it''s'", ["'B'", "'1'", "''"]),
    ("set('a', 'b')", "'a,b'", ["'b,a'", "'a,a'"]),
    ("binary(2)", "'\\x00ff'", ["'\\x00'"]),
    ("bit(9)", "'\\x0101'", ["'\\x01'", "'\\x0201'"]),
    ("year", "2020", ["20"]),
    ("tinyint unsigned", "255", ["256", "-1"]),
    ("bigint unsigned", "18446744073709551615", ["18446744073709551616", "'NaN'"]),
    ("float", "0.1", ["'Infinity'"]),
    ("double(6,2)", "1.25", ["1.255"]),
]
SQLITE_COLUMNS = [
    ("decimal(30,10)", "123456789.012345", ["1234567890123456.789", "'NaN'"]),
    ("real", "'-Infinity'", ["'NaN'"]),
    ("string", "'12'", ["'007'", "'1e3'", "' 1'"]),
    ("timestamp", "'2020-01-01 10:00:00.000001'", ["'infinity'"]),
    ("boolean", "true", []),
    ("blob", "''", []),
]


@pytest.mark.parametrize("kind", ["my", "mysql", "lite"])
def test_value_is_kept_or_refused(serve, kind):
    columns = SQLITE_COLUMNS if kind == "lite" else MYSQL_COLUMNS
    session = serve(kind, "".join(f"CREATE TABLE t{n} (c {column[0]});" for n, column in enumerate(columns)))
    for n, (declaration, kept, altered) in enumerate(columns):
        session.execute(f"CREATE TEMP TABLE model{n} (LIKE s.t{n}); INSERT INTO model{n} VALUES ({kept})")
        session.execute(f"INSERT INTO s.t{n} VALUES ({kept})")
        for value in altered:
            for sql in f"INSERT INTO s.t{n} VALUES ({value})", f"UPDATE s.t{n} SET c = {value}":
                assert (sqlstate(session, sql) or "").startswith("22"), f"{declaration}: {sql}"
        assert rows(session, f"SELECT c FROM s.t{n}") == rows(session, f"SELECT c FROM model{n}"), declaration
        found_by_value = session.execute(f"DELETE FROM s.t{n} WHERE c IN (SELECT c FROM model{n})")
        assert found_by_value.rowcount == 1, declaration


def test_sqlite_defaults_and_tables_without_rowid(serve):
    session = serve("lite", """CREATE TABLE t (k text PRIMARY KEY, a text DEFAULT "it's", b text DEFAULT word, c int DEFAULT true) WITHOUT ROWID""")
    assert rows(session, "INSERT INTO s.t VALUES ('k', DEFAULT, DEFAULT, DEFAULT), ('K', '', '', 0) RETURNING *") == [
        ("k", "it's", "word", 1), ("K", "", "", 0)]
    assert rows(session, "UPDATE s.t SET k = md5(k), b = DEFAULT WHERE k = 'K' RETURNING a, b") == [("", "word")]


@pytest.mark.parametrize("kind", ["my", "mysql"])
def test_auto_increment_and_engines(serve, kind):
    session = serve(kind, """CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, n int); CREATE TABLE old (n int) ENGINE = MyISAM;
                             CREATE TABLE names (name varchar(9) PRIMARY KEY, n int); INSERT INTO names VALUES ('ann', 1)""")
    assert rows(session, "INSERT INTO s.t (n) VALUES (5), (6) RETURNING *") == [(1, 5), (2, 6)]
    assert rows(session, "INSERT INTO s.t VALUES (0, 7) RETURNING id") == [(0,)]
    assert sqlstate(session, "INSERT INTO s.t VALUES (NULL, 8)") == "23502"
    assert sqlstate(session, "INSERT INTO s.old VALUES (1)") == "0A000"
    # PostgreSQL would add a row, which this key cannot hold; the row that is there must not be taken for it.
    assert sqlstate(session, "INSERT INTO s.names VALUES ('ANN', 2) ON CONFLICT (name) DO UPDATE SET n = 2") == "23505"
    assert rows(session, "SELECT * FROM s.names") == [("ann", 1)]


@pytest.mark.parametrize("kind", ["pg", "my", "lite"])
def test_explain_shows_what_is_sent_and_sends_nothing(serve, kind):
    session = serve(kind, TABLES)
    assert "Source SQL: UPDATE" in (whole := plan_of(session, "UPDATE s.items SET n = n + 1 WHERE id = 1")) and "Scan" not in whole
    by_rows = plan_of(session, "DELETE FROM s.items WHERE name::xml IS NULL")
    assert all(part in by_rows for part in ("Delete on items", "Source SQL: DELETE", "Not Sent Whole", "Source Scan"))
    assert "Source SQL: INSERT INTO" in plan_of(session, "INSERT INTO s.items (id) VALUES (9)", "(FORMAT YAML)").replace('"', "")
    assert rows(session, "SELECT count(*), sum(n) FROM s.items") == [(5, 15)]
    assert "Rows Written: 5" in plan_of(session, "DELETE FROM s.items", "ANALYZE")
    assert rows(session, "SELECT count(*) FROM s.items") == [(0,)]
