"""The servers and data for one size of input. Each part is made when a case first asks for it."""

import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg

from harness.databases import Database, PostgresDatabase
from harness.gateway import Gateway
from harness.servers import Servers

TABLE = "CREATE TABLE facts (id int PRIMARY KEY, parent int, kind int, amount decimal(12,2), day date, note varchar(40));"
ROWS = {
    "pgc": """INSERT INTO facts SELECT n, n / 2, n * 7919 % 1000, n * 31 % 100000 / 100.0, date '2020-01-01' + (n % 1500)::int,
              'note ' || n * 104729 % 1000003 FROM generate_series(1, {rows}::bigint) n;
              CREATE TABLE few AS SELECT * FROM facts WHERE id <= {rows} / 5; CREATE UNIQUE INDEX ON few (id); CREATE INDEX ON few (parent)""",
    "my": """INSERT INTO facts SELECT seq, seq DIV 2, seq * 7919 % 1000, seq * 31 % 100000 / 100.0, date '2020-01-01' + INTERVAL seq % 1500 DAY,
             concat('note ', seq * 104729 % 1000003) FROM seq_1_to_{rows}; ANALYZE TABLE facts""",
    "lite": """WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {rows})
               INSERT INTO facts SELECT n, n / 2, n * 7919 % 1000, n * 31 % 100000 / 100.0, date('2020-01-01', '+' || (n % 1500) || ' days'),
               'note ' || (n * 104729 % 1000003) FROM s; ANALYZE""",
}
TABLES_PER_TRANSACTION = 500


class Stage(ExitStack):
    def __init__(self, servers: Servers, tls: dict[str, str], rows: int) -> None:
        super().__init__()
        self.rows = rows
        self.tables = rows // 100
        self._servers, self._tls = servers, tls
        self._databases: dict[str, Database] = {}

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._servers.folder))

    def database(self, kind: str) -> Database:
        if kind not in self._databases:
            database = self._databases[kind] = self._servers.new_database(kind)
            self.callback(database.drop)
            database.execute(TABLE + ROWS[kind].format(rows=self.rows))
            if kind == "pgc":
                database.execute("VACUUM ANALYZE facts, few")
        return self._databases[kind]

    def file_url(self, name: str, copy: str) -> str:
        path = self.folder() / name
        with self.connect(self.postgres).cursor().copy(copy.encode()) as chunks:
            path.write_bytes(b"".join(chunks))
        return f"file:{path}"

    def start_gateway(self, source_url: str, folder: Path | None = None) -> Gateway:
        return self.enter_context(Gateway(folder or self.folder(), {"sources": {"public": {"url": source_url}}, "tls": self._tls}))

    def connect(self, url: str, **options: Any) -> psycopg.Connection[Any]:
        return self.enter_context(psycopg.connect(url, **{"autocommit": True, "sslmode": "disable", **options}))

    @cached_property
    def postgres(self) -> str:
        return self.database("pgc").url

    @cached_property
    def sluice(self) -> str:
        """A gateway whose source is the yardstick."""
        return self.start_gateway(f"{self.postgres}?sslmode=disable").url

    @cached_property
    def many_tables(self) -> str:
        database = PostgresDatabase(self._servers.postgres)
        self.callback(database.drop)
        for first in range(0, self.tables, TABLES_PER_TRANSACTION):
            database.execute("".join(f"CREATE TABLE t{n} (id int PRIMARY KEY, kind int, amount numeric(12,2), day date, note varchar(40));"
                                     for n in range(first, min(first + TABLES_PER_TRANSACTION, self.tables))))
        database.execute("ANALYZE pg_class, pg_attribute, pg_index, pg_constraint, pg_type")
        return f"{database.url}?sslmode=disable"
