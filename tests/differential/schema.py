"""Random tables with awkward rows, dealt out over the sources."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from harness.sql_text import quoted

from . import values

Row = dict[str, str | None]

FAMILIES = {"pg": "pg", "pgc": "pg", "my": "my", "mysql": "my", "lite": "lite"}


@dataclass(frozen=True)
class ColumnType:
    """`declared` has, for each family of sources with the type, its declaration there and how Sluice sees it."""

    prefix: str
    kind: str
    declared: dict[str, tuple[str, str]]
    common: Sequence[str]
    extreme: Sequence[str] = ()
    only_at: str | None = None  # the one source of its family that has it

    def exists_at(self, source: str) -> bool:
        return FAMILIES[source] in self.declared and self.only_at in (None, source)

    def is_narrow_at(self, source: str) -> bool:
        declared = self.declared[FAMILIES[source]][0]
        is_limited = any(word in declared for word in ("unsigned", "latin1", "enum")) or declared == "char(4)"
        return FAMILIES[source] != "pg" and (is_limited or self.kind not in ("int", "text", "bool"))


def everywhere(name: str, **exceptions: tuple[str, str]) -> dict[str, tuple[str, str]]:
    return {family: (name, name) for family in ("pg", "my", "lite")} | exceptions


def at_postgres(name: str) -> dict[str, tuple[str, str]]:
    return {"pg": (name, name)}


def text_type(declared: dict[str, tuple[str, str]], words: Sequence[str] = values.WORDS) -> ColumnType:
    return ColumnType("s", "text", declared, words)


BIGINT = ColumnType(
    "b", "int", everywhere("bigint"), values.INTEGERS, ["9007199254740993", "9007199254740992", "-9223372036854775807"]
)
INTEGER = ColumnType(
    "i", "int", everywhere("int", lite=("int", "bigint")), values.INTEGERS, ["2147483647", "-2147483648"]
)
VARCHAR = text_type(everywhere("varchar(8)"))
DECIMAL = ColumnType("d", "decimal", everywhere("decimal(12,2)"), values.DECIMALS, ["9999999999.99", "-9999999999.99"])
ENUM = ColumnType("e", "enum", at_postgres("mood"), values.LABELS, only_at="pg")
OTHER_TYPES = [
    BIGINT,
    INTEGER,
    VARCHAR,
    ColumnType("i", "int", everywhere("smallint", lite=("smallint", "bigint")), values.INTEGERS, ["32767", "-32768"]),
    ColumnType("u", "int", {"my": ("int unsigned", "bigint")}, ["0", "1", "2", "3", "7"], ["4294967295"]),
    ColumnType("u", "decimal", {"my": ("bigint unsigned", "numeric(20)")}, ["0", "1", "2", "7"], [str(2**64 - 1)]),
    ColumnType("d", "decimal", everywhere("decimal(9,4)"), [*values.DECIMALS, "0.0001", "2.4999"]),
    ColumnType(
        "n", "numeric", at_postgres("numeric"), [*values.DECIMALS, "1.5", "2"], ["NaN", "1e25", "1e-25"]
    ),
    ColumnType("q", "quarters", everywhere("double precision"), values.QUARTERS),
    ColumnType("f", "real", everywhere("double precision"), values.REALS, ["1e100", "9007199254740992"]),
    ColumnType("f", "real", {"pg": ("real", "real"), "my": ("float", "real")}, values.REALS),
    ColumnType("f", "real", at_postgres("float8"), values.REALS, ["NaN", "Infinity", "-Infinity"]),
    text_type(everywhere("text")),
    text_type(
        {
            "pg": ('varchar(8) COLLATE "C.utf8"', "varchar(8)"),
            "my": ("varchar(8) COLLATE utf8mb4_bin", "varchar(8)"),
            "lite": ("varchar(8) COLLATE NOCASE", "varchar(8)"),
        }
    ),
    text_type({"my": ("varchar(8) CHARACTER SET latin1", "varchar(8)")}, values.LATIN_WORDS),
    text_type({"my": ("varchar(8) COLLATE utf8mb4_unicode_ci", "varchar(8)")}),
    text_type({"my": ("char(4)", "varchar(4)")}, [word for word in values.WORDS if not word.endswith(" ")]),
    text_type({"my": ("enum('b', 'a', 'Z', '10')", "text")}, ["b", "a", "Z", "10"]),
    ColumnType("c", "char", at_postgres("char(4)"), values.WORDS),
    ColumnType("ok", "bool", {"pg": ("boolean", "boolean"), "lite": ("boolean", "boolean")}, ["true", "false"]),
    *[ColumnType("dt", "date", everywhere("date"), values.DATES, ["1000-01-01", "9999-12-31"])] * 2,
    ColumnType("ts", "timestamp", everywhere("timestamp", my=("datetime(6)", "timestamp")), values.TIMESTAMPS),
    ColumnType("ts", "timestamp", {"my": ("datetime", "timestamp")}, [at for at in values.TIMESTAMPS if "." not in at]),
    ColumnType("tz", "instant", at_postgres("timestamptz"), [f"{at}+00" for at in values.TIMESTAMPS]),
    ColumnType("tz", "instant", {"my": ("timestamp(6)", "timestamptz")}, values.TIMESTAMPS),
    ColumnType("g", "uuid", at_postgres("uuid"), values.UUIDS),
    ColumnType("g", "uuid", {"my": ("uuid", "uuid")}, values.UUIDS, only_at="my"),
    ENUM,
    ColumnType("a", "ints", at_postgres("bigint[]"), values.INTEGER_ARRAYS),
    ColumnType("a", "words", at_postgres("text[]"), values.WORD_ARRAYS),
    *[ColumnType("j", "jsonb", at_postgres("jsonb"), values.DOCUMENTS)] * 2,
    ColumnType("j", "json", at_postgres("json"), values.DOCUMENTS),
    ColumnType("j", "json", {"my": ("json", "json")}, values.DOCUMENTS, only_at="my"),
]
ENUM_CREATION = f"CREATE TYPE mood AS ENUM ({', '.join(map(quoted, values.LABELS))})"


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    constraint: str = ""


@dataclass(frozen=True)
class Table:
    """The column `id` is unique and not NULL, whether or not the source is told so."""

    source: str
    name: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    indexes: Sequence[Sequence[str]] = field(default_factory=list)
    analysed: bool = False
    claims: dict[str, int] = field(default_factory=dict)  # false statistics: distinct values by column, rows at "id"

    @property
    def qualified_name(self) -> str:
        return f"{self.source}.{self.name}"

    def creation(self, at_source: bool) -> list[str]:
        family = FAMILIES[self.source]
        columns = ", ".join(
            f"{column.name} {column.type.declared[family][0 if at_source else 1]}{column.constraint}"
            for column in self.columns
        )
        statements = [f"CREATE TABLE {self.name} ({columns})", *self.insertion()]
        if at_source:
            for number, index in enumerate(self.indexes):
                statements.append(f"CREATE INDEX {self.name}_{number} ON {self.name} ({', '.join(index)})")
            if self.analysed:
                statements.append(f"ANALYZE {'TABLE ' if family == 'my' else ''}{self.name}")
        return statements

    def claiming(self) -> list[str]:
        """Tells the gateway the false statistics, so that it plans as it would for large tables."""
        name = f"'{self.qualified_name}'"
        rows = [f"CALL sys.set_table_stats({name}, {self.claims['id']})"] if self.claims else []
        return rows + [
            f"CALL sys.set_column_stats({name}, '{column.name}', {self.claims[column.name]}, 0, NULL, NULL)"
            for column in self.columns
            if column.name in self.claims
        ]

    def insertion(self) -> list[str]:
        rows = [", ".join(spell(row[column.name], column) for column in self.columns) for row in self.rows]
        return [f"INSERT INTO {self.name} VALUES ({'), ('.join(rows)})"] if rows else []


def script_of(tables: Sequence[Table], at_source: bool) -> str:
    """Makes tables that are all of one source."""
    types = [ENUM_CREATION] if tables[0].source == "pg" else []
    return ";\n".join([*types, *(statement for table in tables for statement in table.creation(at_source))])


def spell(value: str | None, column: Column) -> str:
    if value is None:
        return "NULL"
    is_number = column.type.kind in ("int", "decimal", "numeric", "quarters", "real") and value[-1].isdigit()
    if is_number or column.type.kind == "bool":
        return value
    return quoted(value)


def random_cells(rng: random.Random, column: Column, count: int, with_extremes: bool) -> list[str | None]:
    pool: list[str | None] = [*rng.choices(column.type.common, k=rng.choice([2, 6, 12, 30]))]
    if with_extremes and rng.random() < 0.5:
        pool += column.type.extreme
    if not column.constraint:
        pool += [None] * (1 + len(pool) // rng.choice([2, 6, 20]))
    return rng.choices(pool, k=count)


def random_table(rng: random.Random, source: str, name: str, with_extremes: bool) -> Table:
    family = FAMILIES[source]
    others = rng.sample([other for other in OTHER_TYPES if other.exists_at(source)], rng.randint(2, 7))
    if ENUM.exists_at(source) and name == "t0":
        others.append(ENUM)  # the gateway knows only the types that columns have
    columns = [
        Column(f"{chosen.prefix}{number}", chosen, " NOT NULL" if rng.random() < 0.2 else "")
        for number, chosen in enumerate([INTEGER, VARCHAR, DECIMAL, *others], 1)
    ]
    count = rng.choice([0, 1, 3, 40, 40, *range(5, 25)])
    cells = {column.name: random_cells(rng, column, count, with_extremes) for column in columns}
    cells["id"] = [str(number) for number in rng.sample(range(count + 3), count)]
    indexable = [column.name for column in columns if column.type.declared[family][0] not in ("text", "json")]
    return Table(
        source,
        name,
        [Column("id", BIGINT, rng.choice([" PRIMARY KEY", " PRIMARY KEY", " UNIQUE", ""])), *columns],
        [{key: column[row] for key, column in cells.items()} for row in range(count)],
        [rng.sample(indexable, rng.randint(1, 2)) for _ in range(rng.choice([0, 0, 1, 3]))],
        analysed=rng.random() < 0.6,
    )


def with_claims(rng: random.Random, table: Table) -> Table:
    rows = rng.choice([5, 100, 10_000, 1_000_000, 50_000_000])
    distinct = {column.name: min(rows, rng.choice([3, 50, 5000, rows])) for column in table.columns}
    return replace(table, claims=distinct | {"id": rows})


def random_tables(rng: random.Random, sources: Sequence[str]) -> list[Table]:
    with_extremes = rng.random() < 0.3
    homes = [source for source in sources for _ in range(3)]
    tables = [random_table(rng, source, f"t{number}", with_extremes) for number, source in enumerate(homes)]
    return [with_claims(rng, table) for table in tables] if rng.random() < 0.7 else tables
