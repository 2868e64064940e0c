"""Partitioned tables give the rows of the whole, and ask only the partitions that can have them."""

import re
import zlib

import psycopg
import pytest

from harness.gateway import check_config

HOMES = ["pgc", "my", "lite", "pg"]
ROWS = [(n, None if n % 23 == 0 else n % 40, None if n % 17 == 0 else "abcde"[n % 5]) for n in range(-40, 360)]


def layout(name):
    """Eight partitions: two ranges of k that are each listed by s, and a default that is hashed by id."""
    tables = iter(f"{HOMES[index % 4]}.{name}{index}" for index in range(8))

    def by_letter():
        return {"list": "s", "partitions": [{"values": ["a", "b"], "table": next(tables)},
                                            {"values": ["c"], "nulls": True, "table": next(tables)},
                                            {"default": True, "table": next(tables)}]}

    return {"range": "k", "partitions": [
        {"to": 10, **by_letter()}, {"from": 20, "to": 30, **by_letter()},
        {"default": True, "hash": "id", "partitions": [{"table": next(tables)}, {"table": next(tables)}]}]}


def partition_of(row):
    n, k, s = row
    if k is None or 10 <= k < 20 or k >= 30:
        return 6 + n % 2
    return (0 if k < 10 else 3) + {"a": 0, "b": 0, "c": 1, None: 1}.get(s, 2)


def fill(database, table, rows, integer="int"):
    values = ", ".join(str(row).replace("None", "NULL") for row in rows)
    database.execute(f"CREATE TABLE {table} (id {integer} PRIMARY KEY, k {integer}, s varchar(5)); INSERT INTO {table} VALUES {values};")


@pytest.fixture
def config(sources, reference):
    for name, rows in (("t", ROWS), ("u", ROWS[::3])):
        fill(reference, name, rows, "bigint")
        for index in range(8):
            fill(sources[HOMES[index % 4]], f"{name}{index}", [row for row in rows if partition_of(row) == index])
    return {"sources": {home: {"url": sources[home].url} for home in HOMES},
            "partitioned_tables": {"whole.t": layout("t"), "whole.u": layout("u")}}


def scans(connection, query, parameters=None):
    """The partitions in the SQL of each source scan that asked its source."""
    def walk(node):
        if node.get("Source Queries"):
            yield set(re.findall(r'[`"]([tu]\d)[`"]', node["Source SQL"]))
        for child in node.get("Plans", []):
            yield from walk(child)

    return list(walk(connection.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", parameters).fetchone()[0][0]["Plan"]))


def asked(connection, query, parameters=None):
    return "".join(sorted(name[1] for scan in scans(connection, query, parameters) for name in scan if name[0] == "t"))


def in_any_order(rows):
    return sorted(rows, key=repr)


CONDITIONS = {
    "true": "01234567",
    "k = 5": "012",
    "k = 5 AND s = 'a'": "0",
    "k BETWEEN 20 AND 29": "345",
    "k >= 10 AND k < 20": "67",
    "10 > k": "012",
    "k <= 10": "01267",
    "k IN (1, 25) AND s IS NULL": "14",
    "k IS NULL AND id = -23": "7",
    "s = 'c'": "1467",
    "s = ANY ('{d,e}') AND k < 5": "2",
    "s > 'b' AND k = 3": "12",
    "s <> 'c' AND k = 3": "02",
    "(k = 1 AND s = 'b') OR (k = 22 AND s = 'c')": "04",
    "k = 5 OR s LIKE 'a%'": "01234567",
    "k = 5.0 AND s::text = 'a'": "0",
    "k = extract(year FROM now())::int / 1000": "012",
    "k = 5 AND k = 25": "",
    "k = NULL": "",
}


def test_filters_leave_only_the_partitions_that_they_need(config, start_gateway, reference):
    with start_gateway(config).connect() as connection:
        for condition, partitions in CONDITIONS.items():
            query = f"SELECT * FROM t WHERE {condition}"
            assert in_any_order(connection.execute(query).fetchall()) == in_any_order(reference.rows(query)), condition
            assert asked(connection, query) == partitions, condition


def test_a_cached_plan_follows_its_parameters_and_literals(config, start_gateway):
    with start_gateway(config).connect() as connection:
        for k in [1, 2, 25, 12, 3, None, 39, 1] * 2:
            wanted = sum(1 for row in ROWS if k is not None and row[1] == k)
            assert connection.execute("SELECT count(*) FROM t WHERE k = %s::int", [k], prepare=True).fetchone() == (wanted,)
            assert connection.execute(f"SELECT count(*) FROM t WHERE k = {k or 'NULL'}").fetchone() == (wanted,)
        assert asked(connection, "SELECT * FROM t WHERE k = %s AND s = %s", [25, "e"]) == "5"


def test_join_keys_eliminate_partitions_at_run_time(config, start_gateway, sources):
    sources["lite"].execute("CREATE TABLE wanted (k int); INSERT INTO wanted VALUES (21), (22), (NULL);")
    query = "SELECT count(*) FROM wanted JOIN /*+ MAKEDEP */ t USING (k)"
    with start_gateway(config).connect() as connection:
        assert connection.execute(query).fetchone() == (sum(row[1] in (21, 22) for row in ROWS),)
        assert asked(connection, query) == "345"
        assert "partition skipped" in str(connection.execute(f"EXPLAIN ANALYZE {query}").fetchall())


QUERIES = [
    "SELECT count(*), sum(id), avg(k), min(s), count(DISTINCT k) FROM t",
    "SELECT s, count(*) FROM t GROUP BY ROLLUP (s)",
    "SELECT id, k, s, count(*) FROM t GROUP BY 1, 2, 3",
    "SELECT * FROM t ORDER BY k DESC, id LIMIT 7",
    "SELECT * FROM t JOIN u USING (id, k, s)",
    "SELECT t.id, u.id FROM t JOIN u USING (k) WHERE t.s = 'a'",
    "SELECT t.id, u.id FROM t LEFT JOIN u ON (t.id, t.k, t.s) = (u.id, u.k, u.s) AND u.k < 5",
    "SELECT t.id, u.id FROM t FULL JOIN u USING (id, k, s)",
    "SELECT id FROM t WHERE NOT EXISTS (SELECT FROM u WHERE (u.id, u.k, u.s) = (t.id, t.k, t.s))",
    "SELECT id FROM t WHERE (id, k, s) NOT IN (SELECT * FROM u)",
    "SELECT id, (SELECT max(id) FROM u WHERE u.k = t.k) FROM t WHERE k > 35",
    "WITH c AS MATERIALIZED (SELECT * FROM t WHERE k = 1) SELECT * FROM c a, c b WHERE a.id < b.id",
]


@pytest.mark.parametrize("pushdown", ["on", "off"])
def test_joins_and_groups_give_the_answers_of_one_table(config, start_gateway, reference, pushdown):
    with start_gateway(config).connect(options=f"-c pushdown={pushdown}") as connection:
        for query in QUERIES:
            assert in_any_order(connection.execute(query).fetchall()) == in_any_order(reference.rows(query)), query


def test_tables_that_are_partitioned_alike_join_at_their_sources(config, start_gateway):
    with start_gateway(config).connect() as connection:
        query = "SELECT count(*) FROM t JOIN u USING (id, k, s) WHERE t.k < 10 AND s = 'a'"
        assert scans(connection, query) == [{"t0", "u0"}]
        assert "7 of the 8 partitions of whole.u were skipped" in str(connection.execute(f"EXPLAIN {query}").fetchall())


def test_aggregates_and_limits_go_to_each_partition(config, start_gateway):
    with start_gateway(config).connect() as connection:
        for query, pushed in (("SELECT * FROM t ORDER BY id LIMIT 3", "LIMIT"), ("SELECT sum(k) FROM t", "SUM(")):
            lines = [line.upper() for line, in connection.execute(f"EXPLAIN {query}") if "Source SQL" in line]
            assert sum(pushed in line for line in lines) >= 4, lines


def test_text_is_hashed_by_crc32(sources, start_gateway):
    for index in range(2):
        fill(sources["lite"], f"t{index}", [row for row in ROWS if zlib.crc32((row[2] or "").encode()) % 2 == index])
    gateway = start_gateway({
        "sources": {"lite": {"url": sources["lite"].url}},
        "partitioned_tables": {"lite.t": {"hash": "s", "partitions": [{"table": "lite.t0"}, {"table": "lite.t1"}]}}})
    with gateway.connect() as connection:
        for letter in "ad":
            query = f"SELECT count(*) FROM t WHERE s = '{letter}'"
            assert connection.execute(query).fetchone() == (sum(row[2] == letter for row in ROWS),)
            assert asked(connection, query) == str(zlib.crc32(letter.encode()) % 2)


def test_grants_and_missing_partitions(config, start_gateway):
    config["partitioned_tables"]["whole.t"]["partitions"][0]["partitions"][0]["table"] = "pgc.gone"
    config["users"] = {"test": {"password": "test", "roles": ["reader"]}}
    config["roles"] = {"reader": {"select": ["whole.t"]}}
    with start_gateway(config).connect() as connection:
        assert connection.execute("SELECT count(*) FROM t WHERE k = 25").fetchone() == (sum(row[1] == 25 for row in ROWS),)
        listed = connection.execute("SELECT table_name FROM information_schema.tables WHERE table_schema = 'whole'")
        assert listed.fetchall() == [("t",)]
        with pytest.raises(psycopg.errors.InvalidObjectDefinition, match="pgc.gone does not exist"):
            connection.execute("SELECT * FROM t")
        for hidden in ("whole.u", "my.t1"):
            with pytest.raises(psycopg.errors.UndefinedTable):
                connection.execute(f"SELECT * FROM {hidden}")


@pytest.mark.parametrize(("definition", "message"), [
    ({"range": "k", "partitions": [{"to": 5, "table": "lite.a"}, {"from": 4, "table": "lite.a"}]}, "ranges overlap"),
    ({"range": "k", "partitions": [{"from": 5, "to": 5, "table": "lite.a"}]}, "is empty"),
    ({"range": "k", "partitions": [{"to": "x", "table": "lite.a"}]}, "invalid input syntax"),
    ({"list": "k", "partitions": [{"values": [1], "table": "lite.a"}, {"values": [1], "table": "lite.a"}]}, "listed twice"),
    ({"list": "k", "partitions": [{"to": 1, "table": "lite.a"}]}, "a part of a list needs"),
    ({"hash": "nothing", "partitions": [{"table": "lite.a"}]}, 'has no column "nothing"'),
    ({"hash": "k", "partitions": [{"table": "lite.a"}, {"table": "lite.b"}]}, 'column "k" is text in lite.b'),
])
def test_check_says_what_is_wrong_with_a_definition(sources, tmp_path, definition, message):
    sources["lite"].execute("CREATE TABLE a (k int); CREATE TABLE b (k text);")
    result = check_config(tmp_path, {"sources": {"lite": {"url": sources["lite"].url}}, "partitioned_tables": {"whole.t": definition}})
    assert result.returncode != 0
    assert message in result.stdout
