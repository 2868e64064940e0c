"""The soak's tables and its mixed work. Each job takes a connection and a key, and gives an answer that can be compared."""

from collections.abc import Callable
from typing import Any

from harness.databases import Database
from harness.queries import Connection

Job = Callable[[Connection, int], object]

KEYS = range(1, 21)
SALES = """CREATE TABLE sales (id int PRIMARY KEY, customer int, product int, amount numeric(10, 2), note text);
    INSERT INTO sales SELECT n, n % 5000 + 1, n % 97 + 1, n % 1009 / 4.0, md5(n::text) FROM generate_series(1, 100000) n;
    CREATE INDEX ON sales (customer); ANALYZE"""
CUSTOMERS = "CREATE TABLE customers (id int PRIMARY KEY, region int, name varchar(20)); INSERT INTO customers VALUES " + ", ".join(
    f"({n}, {n % 20 + 1}, 'customer {n}')" for n in range(1, 5001))
PRODUCTS = "CREATE TABLE products (id bigint PRIMARY KEY, kind bigint); INSERT INTO products VALUES " + ", ".join(
    f"({n}, {n % 7})" for n in range(1, 98))


def load(sources: dict[str, Database], reference: Database) -> None:
    for kind, script in ("pg", SALES), ("my", CUSTOMERS), ("lite", PRODUCTS):
        sources[kind].execute(script)
        reference.execute(script)


def asking(sql: str, **options: Any) -> Job:
    return lambda connection, key: connection.execute(sql, {"key": key}, **options).fetchall()


def extract(connection: Connection, key: int) -> object:
    with connection.cursor().copy(f"COPY (SELECT * FROM sales WHERE id <= {key * 100}) TO STDOUT") as copy:
        return sorted(b"".join(copy).splitlines())


def abandoned_cursor(connection: Connection, key: int) -> object:
    connection.execute("BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT id, note FROM sales ORDER BY id")
    rows = connection.execute(f"FETCH {key * 10} FROM c").fetchall()
    connection.execute("COMMIT")
    return rows


def snapshot_and_temporary_table(connection: Connection, key: int) -> object:
    connection.execute(f"""BEGIN ISOLATION LEVEL REPEATABLE READ;
        CREATE TEMP TABLE picked AS SELECT id FROM customers WHERE id % 500 = {key}""")
    rows = connection.execute("SELECT count(*), sum(amount) FROM sales JOIN picked ON picked.id = customer").fetchall()
    connection.execute("ROLLBACK")
    return rows


# With how often each is picked.
JOBS: dict[str, tuple[int, Job]] = {
    "lookup": (40, asking("SELECT * FROM sales WHERE id = %(key)s")),
    "prepared lookup": (20, asking("SELECT name FROM customers WHERE id = %(key)s", prepare=True, binary=True)),
    "join of three sources": (15, asking("""SELECT kind, name, sum(amount) FROM customers c JOIN sales ON customer = c.id
        JOIN products p ON p.id = product WHERE c.id = %(key)s GROUP BY 1, 2 ORDER BY 1""")),
    "report": (4, asking("""SELECT count(DISTINCT product), sum(amount) FROM sales JOIN customers c ON c.id = customer
        WHERE region = %(key)s""")),
    "large sort": (1, asking("""SELECT sum(n * id) FROM (SELECT s.id, row_number() OVER (ORDER BY note || name) n
        FROM sales s JOIN customers c ON c.id = customer WHERE region <> %(key)s) ranked""")),
    "catalog": (2, asking("SELECT attname FROM pg_attribute WHERE attrelid = 'sales'::regclass AND attnum = %(key)s")),
    "extract": (4, extract),
    "abandoned cursor": (3, abandoned_cursor),
    "snapshot": (3, snapshot_and_temporary_table),
}
