"""A query whose table turns out to be far larger than its statistics say is planned again."""

import pytest

from harness.queries import plan_of

JOIN = "SELECT count(*), sum(grown.id) FROM pg.grown JOIN my.keys USING (id) WHERE keys.wanted = 1"


@pytest.fixture
def connection(sources, start_gateway):
    sources["pg"].execute("CREATE TABLE grown AS SELECT id, id % 2 AS odd FROM generate_series(1, 60000) id; ALTER TABLE grown ADD PRIMARY KEY (id)")
    sources["my"].execute("CREATE TABLE `keys` (id int PRIMARY KEY, wanted int); INSERT INTO `keys` SELECT seq, seq <= 10 FROM seq_1_to_1000")
    statistics = {"pg": {"grown": {"rows": 10}}, "my": {"keys": {"rows": 5000, "columns": {"wanted": {"distinct": 2}}}}}
    config = {name: {"url": sources[name].url, "statistics": statistics[name]} for name in statistics}
    with start_gateway({"sources": config}).connect() as connection:
        yield connection


def test_the_second_plan_sends_keys_to_the_grown_table(connection):
    plan = plan_of(connection, JOIN, "ANALYZE")
    assert "stale statistics for pg.grown" in plan and "Keys Sent: 10" in plan
    for _ in range(2):  # the second time from the plan cache
        assert connection.execute(JOIN).fetchall() == [(10, 55)]


def test_a_filter_that_keeps_far_more_than_expected(connection):
    connection.execute("CALL sys.set_table_stats('pg.grown', 60000)")
    connection.execute("CALL sys.set_column_stats('pg.grown', 'odd', 60000, 0, NULL, NULL)")
    assert "planned again" in plan_of(connection, f"{JOIN} AND odd = 1", "ANALYZE")
    assert connection.execute(f"{JOIN} AND odd = 1").fetchall() == [(5, 25)]


def test_no_row_comes_twice(connection):
    rows = connection.execute("SELECT 0 UNION ALL SELECT id FROM pg.grown LEFT JOIN my.keys USING (id) WHERE wanted IS DISTINCT FROM 0").fetchall()
    assert sorted(row[0] for row in rows) == [*range(11), *range(1001, 60001)]


def test_a_hinted_plan_stands(connection):
    assert "planned again" not in plan_of(connection, JOIN.replace("my.keys", "/*+ MAKEDEP */ my.keys"), "ANALYZE")
