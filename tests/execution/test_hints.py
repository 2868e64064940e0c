"""Each hint and planner setting changes the plan, and leaves the answer alone."""

import re

import pytest

from harness.federation import Federation

JOIN = "FROM pg.fact f JOIN my.dim d ON d.id = f.dim_id"
THREE = "FROM pg.fact f JOIN my.dim d ON d.id = f.dim_id JOIN lite.tag t ON t.id = d.tag_id"


@pytest.fixture(scope="module")
def tables(servers):
    with Federation(servers) as federation:
        fill(federation)
        yield federation


def fill(federation):
    federation.set_up("pg", """
        CREATE TABLE fact (id int PRIMARY KEY, dim_id int NOT NULL, kind int NOT NULL, size int NOT NULL, note text);
        INSERT INTO fact SELECT g, g % 200, g % 3, g % 5003, md5(g::text) FROM generate_series(1, 60000) g;
        CREATE INDEX ON fact (dim_id); CREATE INDEX ON fact (kind, size);
        SET default_statistics_target = 200; ANALYZE fact""")
    rows = ", ".join(f"({n}, {n % 4})" for n in range(200))
    federation.set_up("my", f"CREATE TABLE dim (id int PRIMARY KEY, tag_id int NOT NULL); INSERT INTO dim VALUES {rows}")
    federation.set_up("lite", "CREATE TABLE tag (id bigint PRIMARY KEY, name text); INSERT INTO tag VALUES (0, 'a'), (1, 'b')")


@pytest.mark.parametrize("hint, query, effect", [
    ("JOIN_ORDER((f, t), d)", f"SELECT {{}} count(note) {THREE} WHERE f.id < 50", r"Nested Loop"),
    ("REPLICATED(d, f)", f"SELECT {{}} count(note || d.tag_id) {JOIN}", r"Distribution: replicated"),
    ("PARTITIONED(f, d)", f"SELECT {{}} count(note || d.tag_id) {JOIN}", r"Distribution: partitioned"),
    ("MAKEDEP", "SELECT count(note || tag_id) FROM pg.fact f JOIN {} my.dim d ON d.id = f.dim_id", r"`dim`.*<keys"),
    ("MAKEIND", "SELECT count(note || tag_id) FROM {} pg.fact f JOIN my.dim d ON d.id = f.dim_id", r"`dim`.*<keys"),
    ("MAKEDEP(JOIN)", "SELECT note, tag_id FROM {} pg.fact f JOIN my.dim d ON d.id = f.dim_id WHERE f.id < 9", r"unnest"),
    ("MAKENOTDEP", "SELECT note FROM {} pg.fact f JOIN my.dim d ON d.id = f.dim_id WHERE d.id + d.tag_id = 2", r"^(?![\s\S]*fact.*<keys)"),
    ("OPTIONAL", "SELECT count(note) FROM pg.fact f JOIN {} my.dim d ON d.id = f.dim_id", r"^(?![\s\S]*on my)"),
    ("PRESERVE", "SELECT count(note) FROM {} (pg.fact f CROSS JOIN lite.tag t) JOIN my.dim d ON d.id = f.dim_id AND t.id = d.tag_id", r"Nested Loop"),
    ("NO_UNNEST", "SELECT id FROM my.dim d WHERE EXISTS {} (SELECT FROM pg.fact WHERE dim_id = d.id AND size = 7)", r"Row By Row"),
    ("MJ", "SELECT id FROM my.dim WHERE id IN {} (SELECT dim_id FROM pg.fact WHERE size = 7)", r"Sort Semi Join"),
    ("DJ", "SELECT id FROM my.dim WHERE id IN {} (SELECT size FROM pg.fact)", r"`dim`.*<keys"),
    ("SET(hash_joins, 'off'), SET(nested_joins, 'off')", f"{{}} SELECT count(note || tag_id) {JOIN}", r"Sort Join"),
    ("SET(hash_joins, 'off'), SET(merge_joins, 'off')", f"{{}} SELECT note, tag_id {JOIN}", r"Dependent Join"),
    ("SET(join_order_by_user, 'on')", "{} SELECT count(note) FROM pg.fact f, lite.tag t, my.dim d WHERE d.id = f.dim_id AND t.id = d.tag_id", r"Nested Loop"),
    ("SET(optimization_level, '0')", f"{{}} SELECT tag_id, sum(size) {JOIN} GROUP BY 1", r"^(?![\s\S]*sum_int8)"),
    ("SET(subquery_unnesting, 'off')", "{} SELECT (SELECT max(size) FROM pg.fact WHERE dim_id = t.id) FROM lite.tag t", r"Row By Row"),
    ("SET(risk_premium_nj, '1000')", f"{{}} SELECT note {JOIN} WHERE d.id + d.tag_id = 2", r"Hash Join"),
    ("SET(mdam_scan_method, 'off')", "{} SELECT note FROM pg.fact WHERE size = 7", r"^(?![\s\S]*kind)"),
    ("SET(filter_pushdown, 'off')", "{} SELECT note FROM pg.fact WHERE id = 7", r"pushing filters is off"),
    ("SET(aggregate_pushdown, 'off')", "{} SELECT count(*) FROM pg.fact", r"^Aggregate"),
    ("SET(join_pushdown, 'off')", "{} SELECT r.note FROM pg.fact l JOIN pg.fact r ON r.id = l.size WHERE l.id = 7", r"pushing joins is off"),
    ("SET(hist_missing_stats_warning_level, '1')", "{} SELECT dim_id, size, min(id) FROM pg.fact GROUP BY 1, 2", r"^(?![\s\S]*Warning)"),
    ("SET(hist_rowcount_requiring_stats, '70000')", "{} SELECT dim_id, size, min(id) FROM pg.fact GROUP BY 1, 2", r"^(?![\s\S]*Warning)"),
    ("SET(hist_use_sample_for_cardinality_estimation, 'off')", "{} SELECT id FROM pg.fact WHERE note LIKE '%a%'", r"rows=6000 "),
])
def test_changes_the_plan_and_not_the_answer(tables, hint, query, effect):
    hinted = query.format(f"/*+ {hint} */")
    plan = tables.explain(hinted)
    assert re.search(effect, plan), plan
    assert "not used" not in plan
    assert not re.search(effect, tables.explain(query.format("")))
    assert tables.difference(hinted, "default") is None


def test_makedep_drops_its_list_beyond_the_maximum(tables):
    query = "SELECT note FROM my.dim d JOIN /*+ MAKEDEP(MAX:{}) */ pg.fact f ON f.dim_id = d.id WHERE tag_id = 1"
    analyzed = {most: str(tables.connection.execute("EXPLAIN ANALYZE " + query.format(most)).fetchall()) for most in (10, 100)}
    assert "key list" in analyzed[100] and "key list" not in analyzed[10]
    assert tables.difference(query.format(10), "default") is None


def test_serial_premium_decides_between_one_worker_and_several(tables):
    query = "/*+ SET(risk_premium_serial_scaleback_maxcard_threshold, '0'), SET(risk_premium_serial, '{}') */ EXPLAIN VERBOSE SELECT id FROM my.dim"
    assert ("Execution: serial",) in tables.connection.execute(query.format(1)).fetchall()
    assert ("Execution: parallel",) in tables.connection.execute(query.format(100)).fetchall()


def test_a_plan_says_why_a_hint_was_not_used(tables):
    plan = tables.explain("SELECT d.id FROM pg.fact f JOIN /*+ OPTIONAL */ my.dim d ON d.id = f.dim_id")
    assert "OPTIONAL: not used, since a column of the item is needed" in plan


@pytest.mark.parametrize("name, mark", [("json", '"Node Type": "Source Scan"'), ("yaml", 'Node Type: "Source Scan"'), ("xml", "&lt;")])
def test_explain_formats(tables, name, mark):
    answer = tables.ask(f"EXPLAIN (ANALYZE, FORMAT {name}) SELECT note {JOIN} WHERE f.id < 5")
    assert mark in answer.rows[0][0].decode()
