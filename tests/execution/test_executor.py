"""The strategies that operators choose while they run, as EXPLAIN ANALYZE reports them."""

import re

import pytest

from harness.answers import difference
from harness.federation import Federation

NUMBERS = """
CREATE TABLE big AS
SELECT i, i * 7919 % 30011 AS k, CASE WHEN i % 2 = 0 THEN 1 ELSE i END AS skewed, md5(i::text) COLLATE "C" AS s
FROM generate_series(1, 60000) i;
ALTER TABLE big ADD PRIMARY KEY (i);
CREATE TABLE small AS SELECT i, i * 37 AS k FROM generate_series(1, 50) i;
CREATE TABLE long WITH (parallel_workers = 0) AS SELECT i, i / 3 AS k FROM generate_series(1, 400000) i;
CREATE INDEX ON long (k);
ANALYZE
"""
HASH = "SET merge_joins = off; SET nested_joins = off; SET pushdown = off;"
SORT = "SET hash_joins = off; SET nested_joins = off; SET pushdown = off;"
DEPENDENT = "SET hash_joins = off; SET merge_joins = off;"
LITTLE_MEMORY = "SET query_max_memory = '4MB'; SET batch_rows = 256;"
BIG_JOIN = "SELECT count(*), count(a.i), max(a.s || b.s) FROM pg.big a {} JOIN pgc.big b ON a.skewed = b.k"
SMALL_JOIN = "SELECT s.i, b.s FROM pg.small s JOIN pgc.big b ON b.i = s.k"
ORDERED_JOIN = "SELECT count(*), sum(a.i - b.i) FROM pg.long a {} JOIN pgc.big b ON a.k = b.i AND a.i % 7 <> b.k % 7"
SLOW_KEYS = """
SELECT count(*), sum(a.i - b.i)
FROM (SELECT i * 7 AS i FROM pg.long WHERE i < 7000
      UNION ALL SELECT max(length(md5(i::text))) FROM pg.long) a
JOIN /*+ MAKEDEP */ pgc.long b ON b.k = a.i
"""


@pytest.fixture(scope="module")
def numbers(servers):
    with Federation(servers) as federation:
        for source in "pg", "pgc":
            federation.set_up(source, NUMBERS)
        yield federation


def analyzed(federation, settings, query):
    """The plan as it ran, once the answer is known to be right."""
    settings = "SET default_degree_of_parallelism = 2;" + settings
    assert federation.ask_reference(query).sqlstate is None
    assert difference(federation.ask(settings + query), federation.ask_reference(query), query) is None
    return federation.explain(settings + query, "ANALYZE")


@pytest.mark.parametrize(("settings", "query", "strategy"), [
    (HASH, SMALL_JOIN, "hash on"),
    (HASH + LITTLE_MEMORY, BIG_JOIN.format("INNER"), "hash on disk"),
    (HASH + LITTLE_MEMORY + "SET skew_explain = on; SET skew_rowcount_threshold = 0;",
     "SELECT count(*), max(a.s || b.s) FROM pg.big a JOIN pgc.big b ON a.skewed = -b.skewed", "skewed keys: 1"),
    (SORT, SMALL_JOIN, "sorted index on"),
    (SORT, BIG_JOIN.format("FULL"), "sorted runs merged"),
    (SORT + LITTLE_MEMORY, BIG_JOIN.format("FULL"), "both sorted and merged"),
    (SORT + LITTLE_MEMORY, BIG_JOIN.format("RIGHT"), "both sorted and merged"),
    ("", "SELECT count(*) FROM pg.big a JOIN pgc.big b ON a.i BETWEEN b.k AND b.k + 2", "range index on"),
    (DEPENDENT, SMALL_JOIN, "key list"),
    (DEPENDENT + "SET max_keys_per_query = 7;", SMALL_JOIN, "key lists"),
    (DEPENDENT, SMALL_JOIN + " WHERE s.i::text = 'none'", "input empty"),
    (DEPENDENT, "SELECT max(s) FROM generate_series(1, 5000) g JOIN /*+ MAKEDEP */ pgc.big b ON b.i = g", "key range"),
    (DEPENDENT, SLOW_KEYS, "overlapped"),
    ("SET hash_joins = off; SET nested_joins = off;", ORDERED_JOIN.format("INNER"), "merge of ordered inputs"),
    ("SET hash_joins = off; SET nested_joins = off;", ORDERED_JOIN.format("LEFT"), "merge of ordered inputs"),
    ("SET pushdown = off;", "SELECT count(*), sum(i), count(DISTINCT k) FROM pg.long", "page ranges"),
    (LITTLE_MEMORY + "SET pushdown = off;", "SELECT i, s FROM pg.big ORDER BY s", "external merge"),
])
def test_strategy(numbers, settings, query, strategy):
    plan = analyzed(numbers, settings, query)
    assert strategy in plan, plan


def test_holds_the_side_that_turns_out_smaller(numbers):
    always = "a.i + a.k = a.k + a.i AND a.i - a.k = -(a.k - a.i)"
    query = f"SELECT count(*) FROM pg.big a JOIN pgc.big b ON a.k = b.k WHERE {always} AND b.i < 2500"
    serial = HASH + "SET default_degree_of_parallelism = 1;"  # with threads, it depends on which input ends first
    assert "swapped" in analyzed(numbers, serial, query)
    assert "swapped" not in analyzed(numbers, serial, query.replace("SELECT", "SELECT /*+ REPLICATED(b, a) */"))


def test_a_partitioned_join_sets_skewed_keys_apart(numbers):
    query = "SELECT /*+ PARTITIONED(a, b) */ count(*) FROM pg.big a JOIN pgc.big b ON a.skewed = -b.skewed"
    settings = HASH + "SET skew_explain = on; SET skew_rowcount_threshold = 0;"
    assert "skewed keys: 1" in analyzed(numbers, settings, query)
    assert "skewed keys: 0" in analyzed(numbers, settings + "SET skew_sensitivity_threshold = -1;", query)


def test_a_met_limit_stops_reading(numbers):
    plan = numbers.explain("SET pushdown = off; SELECT s FROM pg.big LIMIT 5", "ANALYZE")
    assert max(int(rows) for rows in re.findall(r"actual .*?rows=(\d+)", plan)) < 10000


def test_an_error_on_a_worker_thread_reaches_the_client(numbers):
    query = "SELECT count(*) FROM pg.big a JOIN pgc.big b ON a.i / (a.i - 59999) = b.i / (b.i - 59998)"
    assert numbers.ask(HASH + query).sqlstate == "22012"
    assert numbers.difference(SMALL_JOIN) is None


@pytest.mark.parametrize(("setting", "query"), [
    ("query_max_rows = 49", "SELECT * FROM pg.small"),
    ("query_max_source_bytes = '100kB'", "SELECT s FROM pg.big"),
    ("query_limit_sql_process_cpu = 1", "SELECT count(*) FROM pg.big a JOIN pgc.big b ON a.s || b.s = 'none'"),
])
def test_a_limit_ends_the_statement_and_is_named(numbers, setting, query):
    answer = numbers.ask(f"SET {setting}; {query}")
    assert answer.sqlstate == "53400"
    assert setting.split()[0] in answer.summary()
    assert numbers.ask(f"SET {setting}; SELECT * FROM pg.small LIMIT 49").sqlstate is None


def test_a_timeout_stops_a_long_join(numbers):
    query = "SELECT count(*) FROM pg.big a JOIN pgc.big b ON a.s || b.s = 'none'"
    assert numbers.ask("SET statement_timeout = 300;" + query).sqlstate == "57014"


def test_a_recursion_reads_its_table_in_the_first_rounds_only(gateway):
    with gateway.connect() as connection:
        connection.execute("CREATE TEMP TABLE links AS SELECT n AS id, n + 1 AS next FROM generate_series(1, 500) n")
        walk = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT next FROM links JOIN r ON id = n) SELECT count(*) FROM r"
        assert connection.execute(walk).fetchone() == (501,)
        scan, = (line for line, in connection.execute(f"EXPLAIN ANALYZE {walk}") if "Seq Scan" in line)
        assert "loops=4)" in scan
