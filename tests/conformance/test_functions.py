"""Every rule under "functions" is sent to a real source, and gives PostgreSQL's answers on awkward values."""

import json
import re
from collections.abc import Iterator

import pytest
from psycopg import postgres

from harness.answers import difference
from harness.federation import Federation
from harness.gateway import check_config

from conformance.awkward import COMMON, EXOTIC
from conformance.calls import Call, CallMaker, column
from conformance.capability_files import STEPS, function_rows, template_pattern, type_names
from conformance.targets import ANSI, MARIADB, MYSQL, POSTGRES_ICU, SQLITE, TARGETS, TRINO, Target

ROWS = 360
STANDARD = {"text": "text", "varchar": "varchar(8)", "numeric": "decimal(12,3)", "date": "date", "int8": "bigint",
            "float8": "double precision"}
MYSQL_TYPES = {"int2": "smallint", "int4": "int", "float4": "float", "timestamp": "datetime(6)", "bytea": "varbinary(8)",
               "timestamptz": "timestamp(6) NULL", "text": "text"}
SOURCE_TYPES = {
    MARIADB: STANDARD | MYSQL_TYPES,
    MYSQL: STANDARD | MYSQL_TYPES,
    SQLITE: STANDARD | {"bool": "boolean", "timestamp": "timestamp", "bytea": "blob"},
    TRINO: {"bool": "boolean", "int2": "smallint", "int4": "integer", "int8": "bigint", "numeric": "decimal(12,3)", "text": "varchar",
            "varchar": "varchar(8)", "bytea": "varbinary", "date": "date", "timestamp": "timestamp(6)"},
    ANSI: {"int2": "smallint", "int4": "int", "int8": "bigint", "date": "date",
           "text": "text COLLATE utf8mb4_nopad_bin", "varchar": "varchar(8) COLLATE utf8mb4_nopad_bin"},
}
# For a source without columns of these types.
STAND_INS = {
    "bool": "(int8_{} > 0)", "int2": "(int8_{} & 255)::int2", "int4": "(int8_{} % 1000)::int4",
    "timestamptz": "timestamp_{}::timestamptz",
}
# No SQL names these, so they are left to the probe.
PLANNERS_OWN = ("sum_int8", "sum_counts")
BASE_TYPES = {info.oid for info in postgres.types}
ZONES = ["UTC", "America/New_York"]

SUCCEEDS = """
CREATE FUNCTION public.errors(query text, rows int) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE states text[];
BEGIN
  EXECUTE query || ' WHERE id >= 0';
  RETURN array_fill(NULL::text, ARRAY[rows]);
EXCEPTION WHEN data_exception OR feature_not_supported OR program_limit_exceeded THEN
  FOR id IN 0 .. rows - 1 LOOP
    BEGIN
      EXECUTE query || ' WHERE id = ' || id;
      states := array_append(states, NULL);
    EXCEPTION WHEN OTHERS THEN states := array_append(states, SQLSTATE);
    END;
  END LOOP;
  RETURN states;
END $$
"""


class Samples:
    """A table with three columns of each type, in which the first two make most pairs of that type's values."""

    def __init__(self, target: Target, federation: Federation) -> None:
        self.federation = federation
        self.table = f"{target.source}.samples"
        reference_types = {name: STANDARD.get(name, name) for name in COMMON | EXOTIC} | {"bpchar": "char(4)"}
        source_types = SOURCE_TYPES.get(target, reference_types)
        columns, fields = {}, []
        for name, declared in source_types.items():
            values = ["NULL", *COMMON.get(name, []), *(EXOTIC.get(name, []) if target.is_postgres else [])]
            for position in range(3):
                columns[column(name, position)] = (declared, reference_types[name])
                fields.append([values[(row + position * (row // len(values))) % len(values)] for row in range(ROWS)])
        target.create(federation, "samples", columns, [list(row) for row in zip(*fields)])
        federation.reference.execute(SUCCEEDS)
        self._stand_ins = {name: sql for name, sql in STAND_INS.items() if name not in source_types and target != ANSI}
        self._maker = CallMaker(federation.reference_connection, {*source_types, *self._stand_ins})

    def calls(self, row) -> Iterator[Call]:
        for call in self._maker.calls(row):
            yield Call(self.spelt(call.sql), call.kind, call.has_zone)

    def spelt(self, sql: str) -> str:
        return re.sub(r"\b([a-z0-9]+)_(\d)\b", lambda name: self._stand_ins.get(name[1], name[0]).format(name[2]), sql)

    def scalar_queries(self, call: Call, zone: str) -> Iterator[str]:
        """Over the rows that succeed, and over one row for each error. A source may compute past an integer's range."""
        select = f"SELECT id, {call.sql} FROM {self.table}"
        quoted = select.replace("'", "''")
        answer = self.federation.ask_reference(f"SET TimeZone = '{zone}'; SELECT unnest(errors('{quoted}', {ROWS}))")
        states = [row[0] for row in answer.rows]
        if good := ", ".join(str(row) for row, state in enumerate(states) if state is None):
            where = f"WHERE id IN ({good})" if any(states) else ""
            yield f"{select} {where}"
            yield f"SELECT id FROM {self.table} {where} ORDER BY {call.sql}, id LIMIT {ROWS - 1}"
            if re.search("float|/", call.sql):  # which a source may compare and yet not return
                yield f"SELECT count(DISTINCT {call.sql}) FROM {self.table} {where}"
            for state in set(states) - {None}:
                failing = f"{select} WHERE id = {states.index(state)}"
                if not re.search(r"(integer|smallint|bigint) out of range", self.federation.ask_reference(failing).message):
                    yield failing

    def queries(self, call: Call, zone: str) -> Iterator[str]:
        if call.kind == "f":
            yield from self.scalar_queries(call, zone)
        elif call.kind == "w":
            yield f"SELECT id, {call.sql} OVER (PARTITION BY varchar_1 ORDER BY varchar_2 DESC, id) FROM {self.table}"
        else:
            sql = re.sub(r"\)$", " ORDER BY id)", call.sql) if "_agg(" in call.sql else call.sql
            yield f"SELECT id, {sql} FROM {self.table} WHERE id < 4 GROUP BY id"
            yield f"SELECT int8_2, {sql} FILTER (WHERE id < 20) FROM {self.table} GROUP BY 1"
            yield f"SELECT {sql} FROM {self.table} WHERE id < 0"


@pytest.fixture(scope="module")
def samples(request, servers):
    with request.param.federation(servers) as federation:
        yield Samples(request.param, federation)


def scripts_for(samples: Samples, row) -> Iterator[str]:
    for call in samples.calls(row):
        for zone in ZONES if call.has_zone else ZONES[:1]:
            yield from (f"SET TimeZone = '{zone}'; {query}" for query in samples.queries(call, zone))


# ICU differs from C.UTF-8 only in text, and there the gateway may keep the work.
CASES = [
    pytest.param(target, row, target != POSTGRES_ICU, id=f"{target}-{row}")
    for target in TARGETS for row in function_rows(target.dialect)
    if row.rules and row.name not in PLANNERS_OWN + STEPS
    and (target != POSTGRES_ICU or any({"orders_text", "maps_case"} & set(rule) for rule in row.rules))
]


@pytest.mark.parametrize("samples, row, must_be_sent", CASES, indirect=["samples"], scope="module")
def test_function(samples, row, must_be_sent):
    federation, sent, result_types, problems = samples.federation, [], set(), []
    for script in scripts_for(samples, row):
        want = federation.ask_reference(script)
        if want.sqlstate and want.sqlstate.startswith("42"):
            continue
        got = federation.ask(script)
        if got.sqlstate and got.sqlstate != want.sqlstate and federation.ask(script, "local").sqlstate == got.sqlstate:
            continue  # the gateway refuses it wherever it runs
        if problem := difference(got, want, script):
            problems.append(f"{re.sub(r' IN .[0-9, ]+.', ' IN (...)', script)}\n  {problem}")
        elif not got.sqlstate:
            sent += federation.source_queries(script)
            result_types |= {postgres.types[result.oid].name for result in want.columns[1:] if result.oid in BASE_TYPES}
    assert not problems, "\n".join(problems[:4])
    rules = [rule for rule in row.rules if "only" not in rule or result_types & set(type_names(rule["only"]))]
    unsent = [rule["sql"] for rule in rules if not any(map(template_pattern(rule["sql"], row.name).search, sent))]
    assert sent and not (unsent and must_be_sent), f"no query reached {unsent}"


@pytest.mark.parametrize("target", TARGETS, ids=str)
def test_the_probe_finds_no_difference(target, sources, tmp_path):
    (tmp_path / "own.json").write_text(json.dumps({"extends": target.dialect, **target.overrides}))
    source = {"url": sources[target.source].url, "capabilities": "own.json"}
    done = check_config(tmp_path, {"sources": {"it": source}}, "--probe")
    assert done.returncode == 0, done.stdout
    assert re.search(r"probe: [1-9]\d* functions agree", done.stdout)
    assert not any(name in done.stdout for name in PLANNERS_OWN)
