"""Real drivers take the same tour of Sluice, over two sources, and of one PostgreSQL, and must see the same."""

import asyncio
import io
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import pandas
import psycopg
import psycopg2
import pyodbc
import pytest
import sqlalchemy

from harness.drivers import PGJDBC, jdbc_login, odbc_string
from harness.federation import Federation
from harness.processes import run
from harness.queries import cancelling

PROGRAMS = Path(__file__).parent
AT_POSTGRES = r"""
    CREATE TABLE kinds (id int PRIMARY KEY, flag boolean, small smallint, big bigint, single real, twice float8,
        amount numeric(12,3), free numeric, words text, short varchar(5) NOT NULL, padded char(3), bytes bytea, day date,
        hour time, zoned timetz, moment timestamp, instant timestamptz, span interval, token uuid, doc json, tree jsonb,
        numbers int[], names text[]);
    COMMENT ON TABLE kinds IS 'One of each'; COMMENT ON COLUMN kinds.day IS 'A day';
    INSERT INTO kinds (id, short) VALUES (2, '');
    INSERT INTO kinds VALUES (1, true, -3, 9007199254740993, 1.1, 0.1, 12.5, 1e-20, 'é"''', 'abc', 'x', '\x00ff',
        '2024-02-29', '23:59:59.5', '01:02:03+02', '2024-02-29 01:02:03.456', '2024-07-01 12:00+00', '3 days 00:00:01.5',
        'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a":  1}', '{"b": [true]}', '{1,NULL}', '{"a b",c}');
    CREATE TABLE parts (id int PRIMARY KEY, kind int REFERENCES kinds ON DELETE CASCADE);
    CREATE INDEX parts_by_kind ON parts (kind, id);
    INSERT INTO parts SELECT n, 1 + n % 2 FROM generate_series(1, 5000) n;
    CREATE VIEW first_parts AS SELECT * FROM parts WHERE id < 10;"""
AT_MARIADB = "CREATE TABLE labels (id int PRIMARY KEY, label varchar(10)); INSERT INTO labels VALUES (1, 'one'), (2, 'two');"
KINDS = "SELECT k.*, label FROM pg.kinds k JOIN my.labels USING (id) WHERE id <= {} ORDER BY id"
PARTS = "SELECT p.id, label FROM pg.parts p JOIN my.labels l ON l.id = p.kind ORDER BY 1"
WRONG = "SELECT nothing FROM pg.kinds"
ENDLESS = "SELECT count(*) FROM pg.parts a, pg.parts b, pg.parts c WHERE a.id + b.id + c.id > 0"


def state_of(error_type, action):
    with pytest.raises(error_type) as raised:
        action()
    return getattr(raised.value, "sqlstate", None) or getattr(raised.value, "pgcode", None) or raised.value.args[0]


def failures(error_type, execute, cancel):
    wrong = state_of(error_type, lambda: execute(WRONG))
    with cancelling(cancel):
        return wrong, state_of(error_type, lambda: execute(ENDLESS))


def psql(url):
    script = "\n".join([
        "SET search_path = my;", r"\d pg.kinds", r"\d pg.parts", r"\di pg.parts*", r"\dt pg.*", r"\dv pg.*", r"\dn my", r"\df pg.*", r"\df initcap",
        f"{KINDS.format(2)};", rf"\copy ({KINDS.format(2)}) to stdout csv header", "CREATE TEMP TABLE t (n int);",
        r"\copy t from stdin", "1", r"\.", r"SELECT * FROM t \gdesc", r"\set FETCH_COUNT 1000", f"{PARTS};",
        r"\set VERBOSITY sqlstate", f"{WRONG};", r"\echo :LAST_ERROR_SQLSTATE"])
    output = run(["psql", "-XA", url], input=script)
    assert urlsplit(url).path[1:] in run(["psql", "-XA", url, "-c", r"\l"])
    return re.sub(rf"\|(pg_database_owner|{urlsplit(url).username})\b", "|owner", output).splitlines()


def jdbc(url):
    return run(["java", "-Dfile.encoding=UTF-8", "-Duser.timezone=Asia/Tokyo", "-XX:TieredStopAtLevel=1", "-cp", PGJDBC,
                PROGRAMS / "JdbcTour.java", *jdbc_login(url), ENDLESS]).splitlines()


def odbc(url, options=""):
    with closing(pyodbc.connect(f"{odbc_string(url)};{options}")) as connection:
        cursor = connection.cursor()
        seen = [[(row.table_name, row.table_type) for row in cursor.tables(schema="pg")],
                [row[2:11] for row in cursor.columns("kinds", schema="pg")],
                [row.column_name for row in cursor.primaryKeys("labels", schema="my")],
                [row[2:4] for row in cursor.foreignKeys(foreignTable="parts", foreignSchema="pg")],
                [(row.index_name, row.column_name) for row in cursor.statistics("parts", schema="pg")]]
        seen += [[tuple(row) for row in cursor.execute(KINDS.format("?"), key)] for key in (1, 2)]
        cursor.execute(PARTS)
        seen += [tuple(rows[-1]) for rows in iter(lambda: cursor.fetchmany(700), [])]
        return [*seen, failures(pyodbc.Error, cursor.execute, cursor.cancel), cursor.execute("SELECT 1").fetchval()]


def odbc_with_cursors(url):
    return odbc(url, "UseDeclareFetch=1;Fetch=300")


def with_psycopg2(url):
    with closing(psycopg2.connect(url)) as connection:
        cursor, named, copied = connection.cursor(), connection.cursor("named"), io.StringIO()
        cursor.execute(KINDS.format("%s"), [2])
        seen = [[bytes(value) if isinstance(value, memoryview) else value for value in row] for row in cursor]
        named.execute(PARTS)
        seen += [tuple(map(tuple, cursor.description)), *iter(lambda: named.fetchmany(700), [])]
        cursor.copy_expert(f"COPY ({KINDS.format(2)}) TO STDOUT", copied)
        connection.rollback()
        connection.autocommit = True
        return [*seen, copied.getvalue(), failures(psycopg2.Error, cursor.execute, connection.cancel)]


def with_psycopg3(url):
    with psycopg.connect(url, autocommit=True, prepare_threshold=1) as connection:
        seen = [connection.execute(KINDS.format("%s"), [2], binary=binary).fetchall() for binary in (False, True) * 3]
        plain = [value for value in seen[0][0] if not isinstance(value, dict)]
        seen.append(connection.execute("SELECT " + ", ".join(["%b"] * len(plain)), plain).fetchall())
        with connection.transaction(), connection.cursor("named") as cursor:
            seen += [cursor.execute(PARTS).fetchmany(700), cursor.fetchall()]
        with connection.pipeline():
            cursors = [connection.execute("SELECT label FROM my.labels WHERE id = %s", [key]) for key in (1, 2, 3)]
        seen += [[cursor.fetchall() for cursor in cursors], psycopg.types.TypeInfo.fetch(connection, "text").array_oid]
        return [*seen, failures(psycopg.Error, connection.execute, connection.cancel)]


def with_sqlalchemy(url):
    engine = sqlalchemy.create_engine(url)
    inspector = sqlalchemy.inspect(engine)
    seen = [{"pg", "my"} <= set(inspector.get_schema_names()), sorted(inspector.get_table_names("pg")),
            inspector.get_view_names("pg"), inspector.get_pk_constraint("labels", "my")["constrained_columns"]]
    for table in "kinds", "parts":
        seen += [repr(getattr(inspector, f"get_{part}")(table, "pg")) for part in (
            "columns", "pk_constraint", "foreign_keys", "indexes", "unique_constraints", "table_comment")]
    seen += [pandas.read_sql_table("parts", engine, "pg").sum().to_dict(), pandas.read_sql(PARTS, engine).to_csv()]
    engine.dispose()
    return seen


def with_asyncpg(url):
    async def tour():
        async with asyncpg.create_pool(url, min_size=1, max_size=1) as pool, pool.acquire() as connection:
            statement = await connection.prepare(KINDS.format("$1"))
            rows = await statement.fetch(2)
            seen = [statement.get_parameters(), statement.get_attributes(), [tuple(row) for row in rows]]
            casts = ", ".join(f"${n}::{column.type.name}" for n, column in enumerate(statement.get_attributes(), 1))
            seen.append(tuple(await connection.fetchrow(f"SELECT {casts}", *rows[0])))
            async with connection.transaction():
                seen.append([tuple(row) async for row in connection.cursor(PARTS, prefetch=700)])
            await connection.execute("CREATE TEMP TABLE t (n int, s text)")
            seen.append(await connection.copy_records_to_table("t", records=[(1, "a"), (2, None)]))
            with pytest.raises(asyncpg.UndefinedColumnError):
                await connection.fetch(WRONG)
            with pytest.raises(asyncio.TimeoutError):
                await connection.fetch(ENDLESS, timeout=0.5)
            return [*seen, await connection.fetchval("SELECT count(s) FROM t")]

    return asyncio.run(tour())


def node_modules():
    """Debian's node-pg, or else npm's, since the former cannot be installed beside a Node.js from elsewhere."""
    if Path("/usr/share/nodejs/pg").exists():
        return "/usr/share/nodejs"
    home = Path(tempfile.gettempdir()) / f"sluice-node-pg-{os.geteuid()}"
    home.mkdir(mode=0o700, exist_ok=True)
    if home.stat().st_uid == os.geteuid() and shutil.which("npm") and not (home / "node_modules/pg").exists():
        subprocess.run(["npm", "install", "--ignore-scripts", "--fetch-retries=0", "--prefix", home, "pg@8"], capture_output=True, check=False)
    if home.stat().st_uid != os.geteuid() or not (home / "node_modules/pg").exists():
        pytest.skip("no node-postgres: install node-pg, or put npm on the PATH")
    return str(home / "node_modules")


def node(url):
    environment = {**os.environ, "NODE_PATH": node_modules()}
    return run(["node", PROGRAMS / "node_tour.js", url, ENDLESS], env=environment).splitlines()


@pytest.fixture(scope="module")
def loaded(servers):
    with Federation(servers) as federation:
        federation.sources["pg"] = servers.new_database("pgc")
        federation.set_up("pg", AT_POSTGRES)
        federation.set_up("my", AT_MARIADB)
        yield federation


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.RemovedIn20Warning")
@pytest.mark.parametrize("tour", [psql, jdbc, odbc, odbc_with_cursors, with_psycopg2, with_psycopg3, with_sqlalchemy,
                                  with_asyncpg, node])
def test_client_sees_what_it_sees_of_postgresql(loaded, tour):
    assert tour(loaded.gateway.url) == tour(loaded.reference.url)
