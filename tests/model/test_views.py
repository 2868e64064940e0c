"""Views behave as PostgreSQL's do, and read only what a query needs of them."""

import pytest

from harness.queries import plan_of, rows, sqlstate
from harness.twins import Twins

TABLES = {
    "pgc": """
        CREATE TYPE mood AS ENUM ('sad', 'glad');
        CREATE TABLE regions (id int PRIMARY KEY, name text);
        CREATE TABLE shops (id int PRIMARY KEY, region int NOT NULL REFERENCES regions, name varchar(10), mood mood);
        CREATE TABLE sales (id int PRIMARY KEY, shop int REFERENCES shops, buyer int, item bigint, amount numeric(8,2));
        INSERT INTO regions VALUES (1, 'north'), (2, 'south');
        INSERT INTO shops VALUES (1, 1, 'a', 'sad'), (2, 2, 'b', 'glad'), (3, 2, 'c', NULL);
        INSERT INTO sales SELECT n, nullif(n % 4, 0), n % 5, n % 3, n * 1.5 FROM generate_series(1, 40) n;""",
    "my": "CREATE TABLE buyers (id int PRIMARY KEY, name varchar(10)); INSERT INTO buyers VALUES (1, 'x'), (2, 'X'), (3, NULL);",
    "lite": "CREATE TABLE items (id bigint PRIMARY KEY, name text); INSERT INTO items VALUES (1, 'bolt'), (2, 'nut');",
}
WIDE = """CREATE SCHEMA m; CREATE VIEW m.wide AS
    SELECT s.id, s.amount, h.name AS shop, r.name AS region, b.name AS buyer, upper(i.name) AS item
    FROM pgc.sales s JOIN pgc.shops h ON h.id = s.shop JOIN pgc.regions r ON r.id = h.region
    LEFT JOIN my.buyers b ON b.id = s.buyer LEFT JOIN lite.items i ON i.id = s.item"""


@pytest.fixture
def twins(sources, reference, start_gateway):
    pair = Twins(sources, reference, start_gateway, TABLES)
    yield pair
    pair.close()


def tables_read(connection, sql):
    return {name for name in ("sales", "shops", "regions", "buyers", "items") if name in plan_of(connection, sql)}


def test_queries_through_views_agree(twins):
    twins.define(WIDE + """;
        CREATE VIEW m.totals (place, total) AS SELECT region, sum(amount), count(*) FROM m.wide GROUP BY 1;
        CREATE VIEW m.top AS SELECT * FROM m.wide ORDER BY amount DESC LIMIT 5;
        CREATE VIEW m.names AS SELECT name FROM my.buyers UNION SELECT name FROM lite.items;
        CREATE VIEW m.constants AS VALUES (1, 'one'), (2, NULL);
        CREATE VIEW m.above AS WITH mean AS (SELECT avg(amount) a FROM pgc.sales)
            SELECT id, 'big' AS size, (SELECT name FROM my.buyers b WHERE b.id = s.buyer) FROM pgc.sales s, mean WHERE amount > a;
        CREATE VIEW m.fenced WITH (security_barrier) AS SELECT * FROM pgc.sales WHERE buyer <> 0;
        CREATE VIEW m.moods AS TABLE pgc.shops;
        CREATE RECURSIVE VIEW m.counting (n) AS SELECT 1 UNION ALL SELECT n + 1 FROM counting WHERE n < 5""")
    for sql in [*(f"SELECT * FROM m.{name}" for name in "wide totals top names constants above moods counting".split()),
                "SELECT id FROM m.wide", "SELECT count(*) FROM m.wide WHERE buyer = 'x'", "SELECT * FROM m.top WHERE id < 38",
                "SELECT a.id, b.size FROM m.wide a LEFT JOIN m.above b USING (id)", "SELECT t, m.totals.place FROM m.totals, m.totals t",
                "SELECT id FROM m.wide w WHERE amount > (SELECT avg(amount) FROM m.wide WHERE shop = w.shop)",
                "SELECT 1 WHERE (SELECT max(id) FROM m.above) BETWEEN 1 AND (SELECT count(name) * 9 FROM m.above)",
                "SELECT c FROM m.wide w LEFT JOIN m.constants c ON c.column1 = w.id", "SELECT id FROM m.fenced WHERE 8 / buyer = 4",
                "SELECT max(mood)::text FROM m.moods", "SELECT region FROM m.totals"]:
        twins.agree(sql)
        twins.agree(sql, prelude="SET pushdown = off")


def test_a_wide_view_reads_only_what_is_needed(twins):
    twins.define(WIDE)
    ours = twins.sessions()[0]
    assert tables_read(ours, "SELECT * FROM m.wide") == {"sales", "shops", "regions", "buyers", "items"}
    assert tables_read(ours, "SELECT sum(amount) FROM m.wide") == {"sales"}
    assert tables_read(ours, "SELECT shop FROM m.wide WHERE item = 'NUT'") == {"sales", "shops", "items"}
    # Nothing says that each sale has a buyer, unless the view's author does.
    joined = "SELECT s.id, b.name FROM pgc.sales s JOIN {} my.buyers b ON b.id = s.buyer"
    ours.execute(f"CREATE VIEW m.sure AS {joined.format('')}; CREATE VIEW m.hinted AS {joined.format('/*+ OPTIONAL */')}")
    assert tables_read(ours, "SELECT id FROM m.sure") == {"sales", "buyers"}
    assert tables_read(ours, "SELECT i.name FROM lite.items i JOIN m.hinted USING (id)") == {"items", "sales"}
    for condition in ("h.id = s.shop AND h.name = 'a'", "h.id = s.buyer", "h.region = s.shop", "h.id = s.shop AND h.id = s.buyer"):
        twins.agree(f"SELECT s.id FROM pgc.sales s JOIN pgc.shops h ON {condition}")


def test_definitions_succeed_and_fail_as_in_postgresql(twins):
    for sql in """
        CREATE SCHEMA m; CREATE SCHEMA m; CREATE SCHEMA IF NOT EXISTS m; CREATE VIEW nowhere.v AS SELECT 1
        CREATE VIEW m.v AS SELECT id, id FROM pgc.sales; CREATE VIEW m.v (a, b) AS SELECT 1; CREATE VIEW m.v AS SELECT nope
        CREATE VIEW m.v AS SELECT $1; CREATE VIEW m.v WITH (nope) AS SELECT 1; CREATE VIEW pgc.sales AS SELECT 1
        CREATE VIEW m.v AS SELECT id, amount FROM pgc.sales; CREATE VIEW m.v AS SELECT 1
        CREATE OR REPLACE VIEW pgc.sales AS SELECT 1; CREATE OR REPLACE VIEW m.v AS SELECT id FROM pgc.sales
        CREATE OR REPLACE VIEW m.v AS SELECT id, amount AS a FROM pgc.sales
        CREATE OR REPLACE VIEW m.v AS SELECT id::bigint, amount FROM pgc.sales
        CREATE VIEW m.w AS SELECT *, v.id AS again FROM m.v; CREATE VIEW m.x AS SELECT q.id FROM m.w q
        CREATE OR REPLACE VIEW m.v AS SELECT id, amount, shop FROM pgc.sales WHERE id < 4; TABLE m.v; TABLE m.w
        COMMENT ON VIEW m.v IS 'few'; COMMENT ON COLUMN m.v.id IS 'key'; COMMENT ON TABLE m.v IS 'no'
        COMMENT ON COLUMN m.v.nope IS 'no'; COMMENT ON SCHEMA m IS 'model'; COMMENT ON TABLE pgc.sales IS 'all'
        ALTER VIEW m.v RENAME TO w; ALTER VIEW m.v RENAME TO "U.u"; TABLE m.x; ALTER VIEW m."U.u" SET SCHEMA my; TABLE m.w
        ALTER VIEW my."U.u" RENAME shop TO store; TABLE my."U.u"; ALTER VIEW IF EXISTS m.v RENAME TO u
        SELECT obj_description('my."U.u"'::regclass), col_description('my."U.u"'::regclass, 1), obj_description('pgc.sales'::regclass)
        SELECT obj_description('m'::regnamespace, 'pg_namespace')
        SELECT table_name, column_name, data_type, numeric_scale FROM information_schema.columns WHERE table_schema = 'm'
        SELECT schemaname, viewname FROM pg_views WHERE schemaname IN ('m', 'my')
        SELECT view_name, table_name FROM information_schema.view_table_usage WHERE view_schema IN ('m', 'my')
        DROP VIEW my."U.u"; DROP VIEW pgc.sales; DROP VIEW m.nope; DROP VIEW IF EXISTS m.nope; DROP MATERIALIZED VIEW m.x
        DROP TABLE m.x; DROP SCHEMA m; DROP VIEW m.w, m.x; CREATE VIEW m.w AS TABLE my."U.u"; DROP VIEW my."U.u" CASCADE
        SELECT to_regclass('m.w'); DROP SCHEMA m; DROP SCHEMA IF EXISTS m
        CREATE VIEW bare AS SELECT 1 AS one; TABLE public.bare""".replace("\n", ";").split(";")[1:]:
        twins.agree(sql)


def test_a_view_means_the_same_to_every_session(twins):
    twins.agree("""SET search_path = public, lite; SET TimeZone = 'Asia/Tokyo'; SET DateStyle = 'ISO, DMY';
                   CREATE VIEW v AS SELECT name, timestamptz '01/02/2024 12:00' AS at FROM items""")
    assert twins.agree("CREATE TEMP TABLE items (name text); SET search_path = my; TABLE public.v").rows
    assert twins.ask("SELECT pg_get_viewdef('v')").rows[0][0].endswith(b"FROM lite.items;")
    assert twins.ask("CREATE VIEW t AS TABLE pg_temp.items").sqlstate == "0A000"


def test_definitions_are_transactional(twins):
    ours, other = twins.sessions()[0], twins.gateway.connect()
    ours.execute("BEGIN; CREATE VIEW a AS SELECT 1 AS n; SAVEPOINT s; CREATE VIEW b AS TABLE a")
    assert (rows(ours, "TABLE b"), sqlstate(other, "TABLE a")) == ([(1,)], "42P01")
    other.execute("CREATE VIEW c AS SELECT 3")
    ours.execute("ROLLBACK TO s; TABLE c; COMMIT")
    assert (rows(other, "TABLE a"), sqlstate(other, "TABLE b"), rows(other, "TABLE c")) == ([(1,)], "42P01", [(3,)])
    ours.execute("BEGIN; DROP VIEW a; ROLLBACK")
    assert sqlstate(ours, "DROP VIEW a; SELECT 1 / 0") == "22012"
    ours.execute("BEGIN; CREATE OR REPLACE VIEW a AS SELECT 2 AS n")
    other.execute("CREATE OR REPLACE VIEW a AS SELECT 4 AS n")
    assert (sqlstate(ours, "COMMIT"), rows(ours, "TABLE a")) == ("40001", [(4,)])
    assert sqlstate(ours, "BEGIN; CREATE MATERIALIZED VIEW d AS SELECT 1") == "25001"
    assert sqlstate(other, "BEGIN READ ONLY; DROP VIEW a") == "25006"


def test_a_source_change_breaks_and_mends_views(sources, start_gateway):
    sources["pg"].execute("CREATE TABLE t AS SELECT 1 AS a, 2 AS b")
    gateway = start_gateway({"sources": {"pg": {"url": sources["pg"].url}}, "settings": {"metadata_refresh_interval": 0},
                             "views": {"m.a": {"sql": ["SELECT a", "FROM pg.t"], "comment": "first"}, "m.top": "TABLE m.b",
                                       "m.b": "SELECT b FROM t", "m.loop": "TABLE m.loop"}})
    with gateway.connect() as connection:
        def broken():
            return dict(rows(connection, "SELECT view_name, error FROM sys.views WHERE state = 'broken' AND view_name <> 'loop'"))

        connection.execute("CREATE VIEW m.star AS SELECT * FROM pg.t")
        assert rows(connection, "SELECT depends_on, comment FROM sys.views WHERE view_name = 'a'") == [(["pg.t"], "first")]
        assert (broken(), sqlstate(connection, "TABLE m.loop"), sqlstate(connection, "DROP VIEW m.a")) == ({}, "42P17", "55000")
        sources["pg"].execute("ALTER TABLE t DROP b, ADD c int")
        assert broken() == {"b": 'column "b" does not exist', "star": 'column "b" does not exist',
                            "top": "view m.b, which it reads, is broken"}
        assert (rows(connection, "TABLE m.a"), sqlstate(connection, "TABLE m.top")) == ([(1,)], "42703")
        sources["pg"].execute("ALTER TABLE t ADD b int DEFAULT 5")
        assert (broken(), rows(connection, "TABLE m.star")) == ({}, [(1, 5)])


def test_views_that_are_too_large_together_are_refused(start_gateway):
    views = {f"m.v{n}": f"SELECT a.n FROM m.v{n - 1} a, m.v{n - 1} b" for n in range(1, 40)}
    views |= {f"m.deep{n}": f"SELECT n{' + 1' * 1500} AS n FROM m.{f'deep{n + 1}' if n < 9 else 'v0'}" for n in range(10)}
    with start_gateway({"views": {"m.v0": "SELECT 1 AS n", **views}}).connect() as connection:
        assert (rows(connection, "TABLE m.v3"), sqlstate(connection, "TABLE m.v39")) == ([(1,)], "54001")
        assert (rows(connection, "TABLE m.deep9"), sqlstate(connection, "TABLE m.deep0")) == ([(1501,)], "54001")


def test_materialized_views_are_defined_like_views(twins):
    for sql in ["CREATE MATERIALIZED VIEW mv (shop, total) AS SELECT shop, sum(amount) FROM pgc.sales GROUP BY 1 WITH NO DATA",
                "TABLE mv", "SELECT matviewname, ispopulated FROM pg_matviews", "REFRESH MATERIALIZED VIEW mv", "TABLE mv",
                "CREATE MATERIALIZED VIEW IF NOT EXISTS mv AS SELECT 1", "CREATE MATERIALIZED VIEW bad AS SELECT 1 / buyer FROM pgc.sales",
                "SELECT to_regclass('bad')", "REFRESH MATERIALIZED VIEW pgc.sales", "CREATE VIEW v AS TABLE mv",
                "ALTER MATERIALIZED VIEW mv RENAME TO kept", "TABLE v", "DROP VIEW kept", "DROP MATERIALIZED VIEW kept",
                "REFRESH MATERIALIZED VIEW kept WITH NO DATA", "TABLE v", "DROP MATERIALIZED VIEW kept CASCADE"]:
        twins.agree(sql)


def test_a_broken_materialized_view_keeps_its_rows(sources, start_gateway):
    sources["pg"].execute("CREATE TABLE t AS SELECT 1.50::numeric(4,2) AS a, 'x'::char(3) AS b")
    gateway = start_gateway({"sources": {"pg": {"url": sources["pg"].url}}, "settings": {"metadata_refresh_interval": 0}})
    with gateway.connect() as connection:
        connection.execute("CREATE MATERIALIZED VIEW mv AS TABLE pg.t; CREATE VIEW v AS SELECT b FROM mv")
        sources["pg"].execute("DROP TABLE t")
        assert (sqlstate(connection, "REFRESH MATERIALIZED VIEW mv"), rows(connection, "TABLE v")) == ("42P01", [("x  ",)])
    gateway.stop()
    with start_gateway({**gateway.config, "state": str(gateway.folder / "state"), "listen": {}}).connect() as connection:
        assert rows(connection, "SELECT a::text, state FROM mv, sys.views WHERE materialized") == [("1.50", "broken")]
