"""Long statements run, and those that are nested too deeply are refused before they can overflow a stack."""

import psycopg
import pytest


def nested(opening, closing, depth):
    return opening * depth + "1" + closing * depth


def listed(form, separator, count):
    return separator.join(form.format(number) for number in range(count))


DEEP = {
    "brackets": lambda n: "SELECT " + nested("(", ")", n),
    "calls": lambda n: "SELECT " + nested("abs(", ")", n),
    "operators": lambda n: "SELECT 1" + " * 1" * n,
    "signs": lambda n: "SELECT " + "+" * n + "1",
    "casts": lambda n: "SELECT 1" + "::int8::int4" * (n // 2),
    "negations": lambda n: "SELECT 1 WHERE " + "NOT NOT " * (n // 2) + "true",
    "null tests": lambda n: "SELECT 1 WHERE true" + " IS NOT NULL" * (n // 2),
    "cases": lambda n: "SELECT " + nested("CASE WHEN true THEN ", " END", n),
    "keywords as names": lambda n: "SELECT 1" + " * t.and" * n + " FROM (SELECT 1 AS and) t",
    "derived tables": lambda n: "SELECT * FROM (" * (n // 2) + "SELECT 1" + ") t" * (n // 2),
    "common tables": lambda n: f"WITH {listed('t{} AS (SELECT 1)', ', ', n)} TABLE t0",
}

ONLY_REFUSED = {
    "joins": "SELECT FROM t " + listed("JOIN t t{} ON true AND true", " ", 50_000),
    "from items": "SELECT FROM " + listed("(SELECT) t{}", ", ", 2_001),
    "unions": listed("SELECT {}", " UNION ", 50_000),
    "betweens": "SELECT true" + " BETWEEN true AND true IS TRUE" * 50_000,
    "doubling operands": "SELECT " + nested("nullif(", ", 2)", 60),
    "doubling subqueries": "SELECT " + nested("nullif((SELECT ", "), 2)", 60),
}

LONG = {
    "in list": (f"SELECT count(*) FROM generate_series(-5, 5) g WHERE g IN ({listed('{}', ',', 100_000)})", 6),
    "or chain": (f"SELECT count(*) FROM generate_series(-5, 5) g WHERE {listed('g = {}', ' OR ', 10_000)}", 6),
    "and chain": (f"SELECT count(*) FROM generate_series(-5, 5) g WHERE {listed('g <> {}', ' AND ', 10_000)}", 5),
    "union chain": (f"SELECT count(*) FROM ({listed('SELECT {}', ' UNION ALL ', 5_000)}) t", 5_000),
    "values": (f"SELECT count(*) FROM (VALUES {listed('({})', ',', 50_000)}) t", 50_000),
    "case branches": (f"SELECT CASE 7 {listed('WHEN {0} THEN -{0}', ' ', 5_000)} END", -7),
}


def answer(gateway, statement):
    with gateway.connect() as connection:
        return connection.execute(statement).fetchone()[0]


@pytest.mark.parametrize("kind", DEEP)
def test_nesting_within_the_limit_runs(gateway, kind):
    assert answer(gateway, DEEP[kind](1_900)) == 1


@pytest.mark.parametrize("kind", [*DEEP, *ONLY_REFUSED])
def test_nesting_past_the_limit_is_refused(gateway, kind):
    with pytest.raises(psycopg.errors.StatementTooComplex):
        answer(gateway, ONLY_REFUSED.get(kind) or DEEP[kind](20_000))


@pytest.mark.parametrize("kind", LONG)
def test_long_flat_statements_run(gateway, kind):
    statement, wanted = LONG[kind]
    assert answer(gateway, statement) == wanted
