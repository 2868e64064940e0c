"""Every rule under "columns" and "types": each kind of column is compared, grouped, sorted and joined at its source."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pytest

from conformance.awkward import COMMON, EXOTIC, FINE, TEXTS, TIMESTAMPS, quoted, typed
from conformance.capability_files import column_rules, rule_for_column
from conformance.targets import (ANSI, CSV, JSON_LINES, MARIADB, MYSQL, ODBC_MARIADB, ODBC_POSTGRES, ODBC_SQLITE, OTHER_CONNECTORS,
                                 POSTGRES, POSTGRES_ICU, SQLITE, TARGETS, TRINO, Target)

# Enough other rows that an index is worth using.
FILLER_ROWS = 300
# A connector without a dialect of its own gets one query in so many.
SAMPLE_STEP = 3
LATIN = [text for text in TEXTS if all(ord(character) < 256 for character in text)]
BASIC_PLANE = [text for text in TEXTS if all(ord(character) < 0x10000 for character in text)]
UNPADDED = [text for text in TEXTS if not text.endswith(" '")]
ZERO = "NULL /* zero */"


@dataclass
class Kind:
    declared: str
    type: str  # as Sluice sees it
    values: list[str] = field(default_factory=list)
    collation: str = ""
    binary_order: bool = True
    deterministic: bool = True
    seen_as: str = ""  # with its typmod
    native: str = ""
    stored: dict[str, str] = field(default_factory=dict)
    indexed: bool = True

    def facts(self, target: Target) -> dict:
        character_set = self.collation.split("_")[0] if target.source.startswith("my") else "utf8"
        return {"type": self.type, "native_type": self.native or self.declared.split("(")[0].split(" COLLATE")[0],
                "character_set": character_set, "collation": self.collation, "binary_order": self.binary_order,
                "deterministic": self.deterministic}


def mysql_text(collation: str, values: list[str] = TEXTS, kind: str = "varchar") -> Kind:
    exact = collation in ("utf8mb4_nopad_bin", "utf8mb4_0900_bin")
    return Kind(f"{kind}(8) COLLATE {collation}", "varchar", values, collation, exact, exact, "varchar(8)")


DECIMAL = Kind("decimal(12,3)", "numeric", seen_as="numeric(12,3)")
MYSQL_FAMILY = [
    Kind("bigint", "int8"), Kind("smallint", "int2"), DECIMAL, Kind("float", "float4"), Kind("double", "float8"),
    Kind("year", "int2", ["0", "1901", "1999", "2001", "2155"]),
    Kind("int unsigned", "int8", ["0", "1", "7", "4294967295"]),
    Kind("bigint unsigned", "numeric", ["0", "7", "9223372036854775808", "18446744073709551615"], seen_as="numeric(20)"),
    Kind("decimal(5,2) unsigned", "numeric", ["0", "0.5", "7"], seen_as="numeric(5,2)", native="decimal unsigned"),
    Kind("varbinary(8)", "bytea"),
    Kind("date", "date", [*COMMON["date"], ZERO], stored={ZERO: "'0000-00-00'"}),
    Kind("datetime(6)", "timestamp", [*TIMESTAMPS, ZERO], stored={ZERO: "'0000-00-00'"}),
    Kind("timestamp(6) NULL", "timestamptz", [*COMMON["timestamptz"], ZERO], stored={ZERO: "'0000-00-00'"}),
    Kind("enum('b','A','é')", "text", quoted("b", "A", "é"), "utf8mb4_general_ci", False, False),
    Kind("text", "text", TEXTS, "utf8mb4_general_ci", False, False, indexed=False),
    mysql_text("utf8mb4_general_ci"), mysql_text("utf8mb4_general_ci", UNPADDED, "char"), mysql_text("utf8mb4_bin"),
    mysql_text("utf8mb4_unicode_ci"), mysql_text("utf8mb4_unicode_520_ci"), mysql_text("latin1_swedish_ci", LATIN),
    mysql_text("latin1_german2_ci", LATIN), mysql_text("utf8mb3_general_ci", BASIC_PLANE),
]
POSTGRES_TEXT = [Kind("text", "text"), Kind("char(4)", "bpchar", seen_as="char(4)")]
KINDS = {
    POSTGRES: [
        *POSTGRES_TEXT, DECIMAL, Kind("name", "name", TEXTS), Kind('"char"', "char", quoted("a", "B"), seen_as='"char"'),
        Kind("oid", "oid", ["0", "4294967295"]), Kind("timetz", "timetz", quoted("12:00+01", "11:00+00")),
        *(Kind(name, name) for name in sorted({*COMMON, *EXOTIC} - {"text", "bpchar", "numeric", "json"})),
    ],
    POSTGRES_ICU: [
        *POSTGRES_TEXT, Kind("text[]", "text[]"), Kind("jsonb", "jsonb"),
        Kind("text COLLATE ignoring_case", "text", binary_order=False, deterministic=False),
    ],
    MARIADB: [*MYSQL_FAMILY, mysql_text("utf8mb4_nopad_bin"), mysql_text("utf8mb4_uca1400_ai_ci"),
              mysql_text("utf8mb4_nopad_bin", UNPADDED, "char")],
    MYSQL: [*MYSQL_FAMILY, mysql_text("utf8mb4_0900_bin"), mysql_text("utf8mb4_0900_ai_ci")],
    SQLITE: [
        Kind("bigint", "int8"), Kind("double", "float8"), Kind("boolean", "bool"), Kind("blob", "bytea"), DECIMAL,
        Kind("date", "date"), Kind("text", "text", collation="BINARY"),
        Kind("datetime", "timestamp", stored={text: text.replace(" ", "T") for text in TIMESTAMPS[::2]}),
        Kind("text COLLATE NOCASE", "text", TEXTS, "NOCASE", False, False),
        Kind("text COLLATE RTRIM", "text", TEXTS, "RTRIM", False, False),
        Kind("", "text", quoted("a", "A", "10", "9"), "BINARY", stored={"'10'": "10", "'9'": "9"}),
    ],
    TRINO: [
        Kind("bigint", "int8"), Kind("tinyint", "int2", ["-128", "0", "7", "127"]), Kind("boolean", "bool"), DECIMAL,
        Kind("varbinary", "bytea"), Kind("date", "date"), Kind("timestamp(6)", "timestamp", seen_as="timestamp(6)"),
        Kind("varchar", "text"), Kind("varchar(8)", "varchar", TEXTS, seen_as="varchar(8)"),
    ],
    ANSI: [Kind("int", "int4"), DECIMAL, Kind("date", "date"), mysql_text("utf8mb4_nopad_bin"),
           mysql_text("utf8mb4_general_ci")],
}
IN_FILES = [
    *(Kind("", name, COMMON[name]) for name in ("int8", "numeric", "text", "date", "timestamp", "timestamptz")),
    *(Kind(name, name) for name in ("bool", "int2", "float4", "float8", "bytea")),
    Kind("numeric(12,3)", "numeric", seen_as="numeric(12,3)"), Kind("uuid", "uuid", EXOTIC["uuid"]),
]
KINDS |= {ODBC_MARIADB: KINDS[MARIADB], ODBC_POSTGRES: KINDS[POSTGRES], ODBC_SQLITE: KINDS[SQLITE], CSV: IN_FILES, JSON_LINES: IN_FILES}


def values_of(target: Target, kind: Kind) -> list[str]:
    return kind.values or [*COMMON.get(kind.type, []), *(EXOTIC.get(kind.type, []) if target.is_postgres else [])]


def probes_of(kind: Kind) -> list[str]:
    """Values to compare with, of which the column cannot hold all."""
    base = "text" if kind.type in ("varchar", "name") else kind.type
    literals = [*kind.values, *COMMON.get(base, []), *EXOTIC.get(base, []), *FINE.get(base, [])]
    return [typed(literal, '"char"' if base == "char" else base) for literal in dict.fromkeys(literals)]


@pytest.fixture(scope="module")
def tables(request, servers):
    target = request.param
    keys = POSTGRES_ICU if target.source == POSTGRES.source else POSTGRES
    with target.federation(servers) as federation:
        source = federation.sources[target.source]
        if target.is_postgres:
            source.execute("CREATE COLLATION ignoring_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
        for number, kind in enumerate(KINDS[target]):
            values = values_of(target, kind)
            rows = [[value] for value in [*values, "NULL", *values[:2], *[values[-2]] * FILLER_ROWS]]
            seen_as = kind.seen_as or kind.type
            target.create(federation, f"t{number}", {"c": (kind.declared, seen_as)}, rows, kind.stored)
            if kind.indexed and target.dialect not in ("trino", "files"):
                source.execute(f"CREATE INDEX t{number}_c ON t{number} (c)")
            probes = " UNION ALL ".join(f"SELECT {probe} AS c" for probe in probes_of(kind))
            federation.set_up(keys.source, f"CREATE TABLE keys{number} AS {probes}")
        yield federation, keys.source


def conditions(kind: Kind) -> Iterator[str]:
    probes = probes_of(kind)
    for probe in probes:
        yield from (f"c {operator} {probe}" for operator in ("=", "<", ">="))
    for probe in probes[::3]:
        yield from (f"c <> {probe}", f"c <= {probe}", f"c > {probe}", f"(c >= {probe}) IS NOT TRUE", f"NOT (c = {probe} OR id < 0)",
                    f"c IS NOT DISTINCT FROM {probe}")
    for members in probes[::2], probes[1::2], [*probes[:2], "NULL"]:
        yield from (f"c {operator} ({', '.join(members)})" for operator in ("IN", "NOT IN"))
    yield from ("c IS NULL", "c IS NOT NULL")
    if kind.type in ("text", "varchar"):
        yield from (f"c LIKE {pattern}" for pattern in quoted("a%", "A_", "a %", "é%", "s%", "a😀%", "a\\%%", "a\\\\%", "?%"))
        yield "starts_with(c, 'a')"


def queries(table: str, kind: Kind) -> Iterator[str]:
    yield f"SELECT id, c FROM {table}"
    yield from (f"SELECT id FROM {table} WHERE {condition}" for condition in conditions(kind))
    if kind.type != "interval":  # either of '1 mon' and '30 days' may stand for both
        yield f"SELECT c, count(*) FROM {table} GROUP BY c"
    yield f"SELECT count(c), count(DISTINCT c) FROM {table}"
    yield from (f"SELECT {call}(c) FROM {table}" for call in ("min", "max") if kind.type in COMMON.keys() - {"bool", "bytea"})
    for order in "", "DESC", "NULLS FIRST", "DESC NULLS LAST":
        yield from (f"SELECT id, c FROM {table} ORDER BY c {order}, id DESC LIMIT {rows} OFFSET 1" for rows in (3, 400))
    few = f"(SELECT * FROM {table} WHERE id < 35)"
    for operator in "=", "<", "IS NOT DISTINCT FROM":
        yield f"SELECT l.id, r.id FROM {few} l LEFT JOIN {few} r ON l.c {operator} r.c"
    yield f"SELECT id, c IN (SELECT c FROM {table} WHERE id IN (2, 3)) FROM {few} t"
    yield f"SELECT id FROM {few} l WHERE EXISTS (SELECT 1 FROM {table} r WHERE l.c = r.c AND l.id <> r.id)"


CASES = [pytest.param(target, target, number, id=f"{target}-{kind.declared or kind.type}")
         for target in [*TARGETS, *OTHER_CONNECTORS] for number, kind in enumerate(KINDS[target])]


@pytest.mark.parametrize("tables, target, number", CASES, indirect=["tables"], scope="module")
def test_column(tables, target, number):
    federation, keys = tables
    kind, table = KINDS[target][number], f"{target.source}.t{number}"
    runs = [(query, "default") for query in queries(table, kind)]
    if target in OTHER_CONNECTORS:
        runs = [(runs[0][0], "binary"), *runs[::SAMPLE_STEP]]
    runs += [(f"SELECT t.id FROM {keys}.keys{number} k JOIN {table} t ON t.c = k.c", mode) for mode in ("default", "dependent")]
    problems = [f"{query}\n  {problem}" for query, mode in runs if (problem := federation.difference(query, mode))]
    assert not problems, "\n".join(problems[:4])
    if target in TARGETS:
        assert " WHERE " in federation.source_queries(f"SELECT id FROM {table} WHERE c = {probes_of(kind)[1]}")[0]


@pytest.mark.parametrize("dialect", sorted({target.dialect for target in TARGETS}))
def test_every_column_rule_is_tried(dialect):
    kinds = [(target, kind) for target in TARGETS if target.dialect == dialect for kind in KINDS[target]]
    tried = [rule_for_column(dialect, kind.facts(target)) for target, kind in kinds]
    tried.append(rule_for_column(dialect, {"type": "int8", "native_type": "rowid"}))  # each table's id
    if dialect == "trino":  # another source's columns, which test_trino_delegation.py tries
        tried += [rule_for_column(dialect, {"type": "varchar", "native_type": name}) for name in ("collated varchar", "char")]
    tried += [] if dialect == "ansi" else column_rules("ansi")
    # A rule with neither "value" nor "lookup" sends nothing.
    assert [rule for rule in column_rules(dialect) if {"value", "lookup"} & set(rule) and rule not in tried] == []
