"""TPC-H's rows and queries, taken from the generator that conda-forge's Trino package holds, and dealt out to sources."""

import re
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from harness.databases import Database, MysqlDatabase, PostgresDatabase, connect_mysql
from harness.processes import run
from harness.trino import PLUGINS, install_trino

HERE = Path(__file__).resolve().parent
# Each source's kind, and its tables.
LAYOUTS = {
    "default": {"shipping": ("pgc", "lineitem"), "sales": ("my", "orders customer"),
                "supply": ("pgc", "part partsupp supplier nation region")},
    "other": {"warehouse": ("my", "lineitem part nation"), "billing": ("pgc", "orders supplier"),
              "partners": ("pgc", "customer partsupp region")},
}


class Generator:
    def __init__(self, home: Path) -> None:
        self._java = home / "bin/java"
        self._libraries = home / PLUGINS / "tpch"
        install_trino(home)

    def write(self, table: str, scale: str, path: Path) -> None:
        run([self._java, "-cp", self._libraries / "*", HERE / "GenerateTpch.java", table, scale, path])

    def queries(self) -> dict[str, str]:
        with zipfile.ZipFile(next(self._libraries.glob("tpch-*.jar"))) as package:
            texts = {f"q{n:02}": package.read(f"io/trino/tpch/queries/q{n}.sql").decode() for n in range(1, 23)}
        # Query 15 starts by defining a view.
        return {name: re.sub(r"(?s)CREATE OR REPLACE VIEW (\w+) AS(.*?);", r"WITH \1 AS (\2)", text) for name, text in texts.items()}


def definition_of(table: str) -> tuple[str, str]:
    """The statement that creates a table, and those that index it."""
    statements = re.findall(rf"CREATE (?:TABLE|INDEX \w+ ON) {table} [^;]*;", (HERE / "tpch_schema.sql").read_text())
    return re.sub(r"\b(int|bigint|date|varchar\(\d+\)|decimal\(15,2\)),", r"\1 NOT NULL,", statements[0]), " ".join(statements[1:])


def load(table: str, rows: Path, database: Database) -> None:
    create, indexes = definition_of(table)
    database.execute(create)
    if isinstance(database, PostgresDatabase):
        with database.connect() as connection, connection.cursor().copy(f"COPY {table} FROM STDIN (DELIMITER '|')") as copy:
            with rows.open("rb") as file:
                while chunk := file.read(1 << 20):
                    copy.write(chunk)
        database.execute(indexes)
        database.execute(f"VACUUM ANALYZE {table}")
    elif isinstance(database, MysqlDatabase):
        with connect_mysql(database.url, local_infile=True) as connection:
            connection.cursor().execute(f"LOAD DATA LOCAL INFILE %s INTO TABLE {table} FIELDS TERMINATED BY '|'", [str(rows)])
        database.execute(f"{indexes} ANALYZE TABLE {table} PERSISTENT FOR ALL")


def deal_out(generator: Generator, scale: str, layout: str, sources: Sequence[Database], whole: Database) -> None:
    """Loads each table into its source, and into `whole`. The sources are in the layout's order."""
    for source, (_, tables) in zip(sources, LAYOUTS[layout].values()):
        for table in tables.split():
            with tempfile.TemporaryDirectory() as folder:
                rows = Path(folder) / table
                generator.write(table, scale, rows)
                load(table, rows, source)
                load(table, rows, whole)
