"""Queries over PostgreSQL and MariaDB that a real Trino runs give one PostgreSQL's answers."""

import os
from pathlib import Path

import pytest

from harness import tpch
from harness.answers import difference
from harness.federation import Federation

pytestmark = pytest.mark.timeout(900)
ALWAYS = "SET trino_delegation = on; "
WORDS = "(1, 'a'), (2, 'A'), (3, 'a '), (4, 'é'), (5, 'E'), (6, ''), (7, NULL), (8, '😀'), (9, 'a\t'), (10, 'ﬀ')"


def declare_cluster(federation, trino):
    for name, database in federation.sources.items():
        federation.source_options[name] = {"also_in_trino": {"source": "trino", "catalog": trino.add_catalog(database)}}
    federation.set_up("trino", "CREATE TABLE ones AS SELECT 1 AS one")


def difference_when_delegated(federation, sql):
    want = federation.ask_reference(sql)
    assert not want.sqlstate
    return difference(federation.ask(ALWAYS + sql), want, sql)


@pytest.fixture(scope="module")
def warehouse(servers):
    trino = servers.trino
    generator = tpch.Generator(Path(os.environ["SLUICE_TEST_TRINO_HOME"]))
    with Federation(servers) as federation:
        sources = [federation.sources[name] for name in ("pgc", "my", "pg")]
        tpch.deal_out(generator, "0.01", "default", sources, federation.reference)
        declare_cluster(federation, trino)
        yield federation, generator.queries()


@pytest.mark.parametrize("number", range(1, 23))
def test_tpch(warehouse, number):
    federation, queries = warehouse
    sql = queries[f"q{number:02}"]
    reads_one_source = number in (1, 2, 6, 11, 13, 16, 22)
    assert ("Handed to trino" in federation.explain(ALWAYS + sql)) != reads_one_source
    assert difference_when_delegated(federation, sql) is None


@pytest.mark.parametrize("hint, distribution", [("REPLICATED(o, n)", "BROADCAST"), ("PARTITIONED(o, n)", "PARTITIONED")])
def test_hints_set_the_distribution(warehouse, servers, hint, distribution):
    federation, _ = warehouse
    sql = f"SELECT /*+ {hint} */ count(*) FROM orders o JOIN nation n ON n_nationkey = o_custkey"
    assert difference_when_delegated(federation, sql) is None
    (latest,), = servers.trino.rows("SELECT max(query_id) FROM system.runtime.queries WHERE source = 'sluice' AND query LIKE '%o_custkey%'")
    assert servers.trino.session_properties(latest)["join_distribution_type"] == distribution


@pytest.fixture(scope="module")
def awkward(servers):
    trino = servers.trino
    with Federation(servers) as federation:
        federation.set_up("pg", f"CREATE TABLE words (id int, s varchar(8)); INSERT INTO words VALUES {WORDS}")
        for table, declared in ("words", "varchar(8)"), ("bytes", "varchar(8) COLLATE utf8mb4_bin"), ("fixed", "char(8)"):
            federation.sources["my"].execute(f"CREATE TABLE {table} (id int, s {declared}); INSERT INTO {table} VALUES {WORDS}")
            federation.set_up_reference("my", f"CREATE TABLE {table} (id int, s varchar(8)); INSERT INTO {table} VALUES {WORDS}")
        federation.set_up_reference("my", "UPDATE fixed SET s = rtrim(s, ' ')")
        federation.set_up("pg", """CREATE TABLE kinds (id int, b bool, n numeric(30,10), f4 real, f8 float8, c char(3), y bytea, d date,
                                       t timestamp, z timestamptz, u uuid);
            INSERT INTO kinds VALUES (1, true, -1.5, 0.1, 1e-300, 'a', '\\x00ff', '0001-01-01', '1582-10-10 01:02:03.000004',
                                      '2024-03-10 02:30+05', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'),
                                     (2, NULL, 0, 'NaN', '-0', '', '', '9999-12-31', '2024-03-10 02:30', NULL, NULL)""")
        values = "(1, -128, 2, 4294967295, 18446744073709551615, 1.50, 0.1, '1000-01-01', '2024-03-10 02:30:00', '2024-03-10 02:30:00.000001')"
        federation.sources["my"].execute(f"""CREATE TABLE kinds (id int, t tinyint, b tinyint(1), u int unsigned, w bigint unsigned,
            n decimal(5,2), f double, d date, s datetime, m datetime(6)); INSERT INTO kinds VALUES {values}""")
        federation.set_up_reference("my", f"""CREATE TABLE kinds (id int, t int2, b int2, u int8, w numeric(20), n numeric(5,2), f float8,
            d date, s timestamp, m timestamp); INSERT INTO kinds VALUES {values}""")
        declare_cluster(federation, trino)
        yield federation


@pytest.mark.parametrize("table", ["words", "bytes", "fixed"])
@pytest.mark.parametrize("sql", [
    "SELECT l.id, r.id, r.s FROM pg.words l JOIN my.{} r USING (s)",
    "SELECT l.id, r.id FROM pg.words l LEFT JOIN my.{} r ON l.s < r.s",
    "SELECT r.s, count(*) FROM pg.words l JOIN my.{} r USING (id) GROUP BY 1",
    "SELECT id FROM pg.words l JOIN my.{} r USING (id) WHERE r.s = 'a'",
    "SELECT id FROM pg.words l JOIN my.{} r USING (id) WHERE r.s > 'E' AND l.s <= 'é'",
    "SELECT min(r.s), max(r.s), max(l.s), count(DISTINCT r.s), avg(id) FROM pg.words l JOIN my.{} r USING (id)",
    "SELECT id FROM pg.words l JOIN my.{} r USING (id) ORDER BY r.s DESC, id LIMIT 4",
    "SELECT id FROM pg.words WHERE s NOT IN (SELECT s FROM my.{} WHERE id < 3)",
])
def test_text_keeps_its_meaning(awkward, table, sql):
    assert "Handed to trino" in awkward.explain(ALWAYS + sql.format(table))
    assert difference_when_delegated(awkward, sql.format(table)) is None


def test_values_come_whole(awkward):
    sql = "SELECT * FROM pg.kinds p LEFT JOIN my.kinds m USING (id)"
    assert "Handed to trino" in awkward.explain(ALWAYS + sql)
    assert difference_when_delegated(awkward, sql) is None
