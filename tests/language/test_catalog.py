"""What of the catalog has no counterpart in one PostgreSQL: grants, bare names, and psql's view of it."""

import re
import subprocess

import psycopg
import pytest

from harness.gateway import ADMINS


@pytest.fixture
def shop(sources, start_gateway):
    sources["pg"].execute("""
        CREATE TABLE secret (id int PRIMARY KEY, salary int);
        COMMENT ON TABLE secret IS 'Hidden';
        CREATE TABLE orders (id int PRIMARY KEY, who int REFERENCES secret);
        CREATE VIEW recent AS SELECT id FROM orders;
        CREATE TABLE twice (a int)""")
    sources["pgc"].execute("CREATE TABLE twice (b int)")
    return start_gateway({
        "sources": {name: {"url": sources[name].url} for name in ("pg", "pgc")},
        "roles": {"analyst": {"select": ["pg.orders", "pg.twice"]}},
        "users": {**ADMINS, "bi": {"password": "bi", "roles": ["analyst"]}}})


def column(connection, query):
    return sorted(row[0] for row in connection.execute(query))


def test_no_system_table_mentions_what_is_not_granted(shop):
    with shop.connect() as admin, shop.connect(user="bi", password="bi") as user:
        relations = column(user, """SELECT oid::regclass::text FROM pg_class
                                    WHERE relnamespace::regnamespace::text IN ('pg_catalog', 'information_schema')""")

        def mentioning(connection):
            texts = {name: str(connection.execute(f"SELECT * FROM {name}").fetchall())
                     for name in relations if name != "pg_stat_activity"}
            return {name for name, text in texts.items() if re.search("secret|salary|Hidden|'pgc'", text)}

        assert {"pg_class", "pg_attribute", "pg_description", "information_schema.columns"} <= mentioning(admin)
        assert mentioning(user) == set()
        assert column(user, "SELECT usename FROM pg_user") == ["bi"]


def test_functions_do_not_describe_what_is_not_granted(shop):
    with shop.connect() as admin, shop.connect(user="bi", password="bi") as user:
        table, index, key = admin.execute(
            "SELECT confrelid, conindid, oid FROM pg_constraint WHERE contype = 'f'").fetchone()
        assert user.execute(f"""
            SELECT {table}::regclass::text, obj_description({table}), pg_get_indexdef({index}),
              pg_get_constraintdef({key}), pg_relation_size({table}), to_regclass('pg.secret'), to_regtype('pg.secret')
            """).fetchone() == (str(table), None, None, None, None, None, None)
        assert admin.execute("""
            SELECT has_table_privilege('bi', 'pg.orders', 'select'), has_table_privilege('bi', 'pg.secret', 'select'),
              has_table_privilege('pg.orders', 'insert'), has_schema_privilege('bi', 'pgc', 'usage'),
              pg_has_role('bi', 'analyst', 'member')""").fetchone() == (True, False, False, False, True)


def test_only_admins_learn_of_servers_and_hidden_objects(shop):
    with shop.connect() as admin, shop.connect(user="bi", password="bi") as user:
        server, table, index, key = admin.execute("""
            SELECT s.oid, confrelid, conindid, c.oid FROM pg_foreign_server s, pg_constraint c
            WHERE srvname = 'pgc' AND contype = 'f'""").fetchone()
        facts = f"""SELECT has_server_privilege({server}::oid, 'usage'), pg_index_has_property({index}, 'index_scan'),
                      pg_describe_object(1259, {table}, 2), pg_describe_object(2606, {key}, 0)"""
        assert admin.execute(facts).fetchone() == (
            True, True, "column salary of table secret", "constraint orders_who_fkey on table orders")
        assert user.execute(facts).fetchone() == (None, None, None, None)
        assert admin.execute("""SELECT has_server_privilege('pg', 'usage'), has_server_privilege('bi', 'pg', 'usage'),
                                  has_foreign_data_wrapper_privilege('sluice', 'usage')""").fetchone() == (True, False, True)
        with pytest.raises(psycopg.errors.UndefinedObject, match='server "pgc" does not exist'):
            user.execute("SELECT has_server_privilege('pgc', 'usage')")
        for view in "pg_stat_ssl", "pg_stat_gssapi":
            assert column(user, f"SELECT pid FROM {view}") == [user.info.backend_pid]
            assert user.info.backend_pid in column(admin, f"SELECT pid FROM {view}")


def test_a_bare_name_in_two_schemas_is_ambiguous_until_the_path_is_set(shop):
    with shop.connect() as admin, shop.connect(user="bi", password="bi") as user:
        with pytest.raises(psycopg.errors.AmbiguousAlias, match="pg.twice or pgc.twice"):
            admin.execute("SELECT * FROM twice")
        assert user.execute("SELECT * FROM twice").description[0].name == "a"
        admin.execute("SET search_path = pgc, pg")
        assert admin.execute("SELECT * FROM twice").description[0].name == "b"


def test_temporary_tables_are_listed_for_their_session_only(shop):
    listing = "SELECT table_name FROM information_schema.tables WHERE table_type = 'LOCAL TEMPORARY'"
    with shop.connect() as one, shop.connect() as other:
        assert column(one, listing) == []
        one.execute("CREATE TEMPORARY TABLE mine (a int)")
        assert (column(one, listing), column(other, listing)) == (["mine"], [])


@pytest.mark.parametrize(("command", "expected"), [
    (r"\d", "recent"), (r"\dt+", "Hidden"), (r"\dv", "recent"), (r"\di", "orders_pkey"), (r"\dn+", "pgc"),
    (r"\d orders", "FOREIGN KEY (who) REFERENCES secret(id)"), (r"\d+ secret", "Referenced by"),
    (r"\d+ recent", "View definition"), (r"\d orders_pkey", "primary key, btree"), (r"\l+", "UTF8"),
    (r"\df make_date", "year integer, month integer, day integer"), (r"\df+ abs", "immutable"), (r"\du", "{analyst}"),
    (r"\dT int*", "interval"), (r"\do ||", "text"), (r"\dp", "orders"), (r"\da sum", "interval"),
    (r"\dx", "extensions"), (r"\dX", "extended statistics"), (r"\dc", "conversions"), (r"\dF", "text search"),
    (r"\dd", "Object descriptions"), (r"\dx+", "view sys.sessions"), (r"\dAc+", "int4_ops"), (r"\dAf+", "int4_ops"),
    (r"\dAo+", "operators of operator families"), (r"\dAp+", "support functions"),
])
def test_psql_describes(shop, command, expected):
    done = subprocess.run(["psql", "-X", shop.url, "-c", command], capture_output=True, text=True, check=False)
    assert done.stderr == "" and expected in done.stdout
