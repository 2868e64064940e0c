"""The steps for ordinals and units, which no query can name, are held by the keys that are written with them."""

import pytest

from conformance.awkward import COMMON, quoted
from conformance.capability_files import STEPS, function_rows, template_pattern
from conformance.targets import MARIADB, MYSQL, ODBC_MARIADB, SQLITE

DATES = [*COMMON["date"], *quoted("0001-01-07", "0300-03-01", "1900-01-31", "2000-01-01", "2399-12-31", "2024-01-31", "9999-12-26")]
TIMESTAMPS = [*COMMON["timestamp"], *quoted("0001-01-01 00:04:59.999999", "0300-03-01 00:00:00", "1970-01-01 00:00:00",
                                            "1999-12-31 23:59:59.999999", "2024-01-31 23:59:59.999999", "2400-02-29 00:00:00",
                                            "9999-12-31 23:59:59.999998", "0001-01-01 23:59:59.999999")]
NUMBERS = [*COMMON["numeric"], "25", "-25", "24.999", "-25.001", "-999999999.999"]
# So near a multiple of 30,000 that PostgreSQL's rounding of the quotient matters.
FINE_NUMBERS = ["0", "-0.000001", "599999999.999999", "-600000000.000001", "899999999.999851", "-899970000.000150",
                "899999999.999850", "899999999.999849", "-899970000.000149", "900000000.000150", "399999999.999999", "419999999.999999"]
COLUMNS = {
    "d": ("date", "date", DATES),
    "ts": ("datetime(6)", "timestamp", TIMESTAMPS),
    "x": ("decimal(12,3)", "decimal(12,3)", NUMBERS),
    "fine": ("decimal(15,6)", "decimal(15,6)", FINE_NUMBERS),
}
MYSQL_COLUMNS = {
    "tz": ("timestamp(6) NULL", "timestamptz", COMMON["timestamptz"]),
    "i": ("int", "int", COMMON["int4"]),
    "big": ("bigint", "bigint", [*COMMON["int8"], "8999999999999999999", "-9000000000000000001", "8999999999999999950"]),
}
ROWS = 180

OF_MOMENTS = [
    *[f"floor(extract(epoch FROM {{}}) / {seconds}) * {seconds}" for seconds in (1, 10, 300, 86400, 604800, "0.5")],
    "ceil(extract(epoch FROM {}) / 3600)",
    "floor(extract(epoch FROM {} + interval '1 day') / 7200)",
    "{} + interval '1 day'",
    "{} - interval '1 day 00:00:00.000001'",
    "{} + interval '1 month' = '2024-02-29'",
    "{} + interval '1 month' = '2024-02-29 23:59:59.999999'",
    "{} - interval '2 months' = '0001-11-01 BC'",
    "date_trunc('month', {} + interval '1 day') = '10000-01-01'",
    "({} + interval '-90 minutes')::date",
    "{}::date + 1",
    "date_trunc('week', {})",
    "date_trunc('week', {} + interval '1 day')::timestamp + interval '-1 day'",
    "(date_trunc('day', {0}::date) + -extract(dow FROM {0}::date) * interval '1 day')::date",
    *[f"date_trunc('{unit}', {{}} - interval '5 hours')" for unit in ("second", "minute", "hour", "day")],
    *[f"extract({unit} FROM {{}} {sign} interval '1 day')" for unit in ("year", "month", "dow", "doy") for sign in "+-"],
]
TOO_DEEP_FOR_SQLITE = [
    "{} + interval '1 month'",
    "{} - interval '13 months 2 days'",
    "date_trunc('year', {} + interval '3 months')",
    *[f"date_trunc('{unit}', {{}} - interval '5 hours')" for unit in ("month", "quarter")],
    "ceil(extract(doy FROM date_trunc('week', {})::timestamp)::int / 7.0)",
]
OF_NUMBERS = ["floor(({} - 0) / 25.0) * 25.0 + 0", "floor(({} - 500.0) / 75000.0) * 75000.0 + 500.0", "ceil({} / 100.0)",
              "floor({} / 30000.0)", "floor({} / 25)", "ceiling({} / 30000.0)"]
KEYS = [form.format(name) for names, forms in [(["d", "ts"], OF_MOMENTS), (["x", "fine"], OF_NUMBERS)] for name in names for form in forms]
KEYS += ["floor(x / 0.003) * 0.003", "floor(-x / 7)"]
MYSQL_KEYS = [form.format(name) for names, forms in [(["tz"], OF_MOMENTS), (["i", "big"], OF_NUMBERS)] for name in names for form in forms]
MYSQL_KEYS += [form.format(name) for name in ("d", "ts", "tz") for form in TOO_DEEP_FOR_SQLITE]
MYSQL_KEYS += ["extract(isoyear FROM ts - interval '1 day')", "extract(week FROM d + 3)", "date_part('year', ts - interval '1 hour')"]


@pytest.mark.parametrize("target", [MARIADB, MYSQL, ODBC_MARIADB, SQLITE], ids=str)
def test_keys_are_grouped_at_the_source(target, servers):
    columns, keys = (COLUMNS, KEYS) if target == SQLITE else (COLUMNS | MYSQL_COLUMNS, KEYS + MYSQL_KEYS)
    values = [["NULL", *column[2]] for column in columns.values()]
    rows = [[each[row % len(each)] for each in values] for row in range(ROWS)]
    sent, problems = [], []
    with target.federation(servers) as federation:
        target.create(federation, "samples", {name: column[:2] for name, column in columns.items()}, rows)
        if target != SQLITE:
            federation.sources[target.source].execute("SET sql_mode = ''; UPDATE samples SET d = 0, ts = 0, tz = 0 WHERE id = 0")
        for key in keys:
            query = f"SET TimeZone = 'UTC'; SELECT {key}, count(DISTINCT id) FROM {target.source}.samples GROUP BY 1 ORDER BY 1 LIMIT 30"
            statements = federation.source_queries(query)
            sent += statements
            if problem := federation.difference(query) or ("GROUP BY" not in statements[0] and federation.explain(query)):
                problems.append(f"{key}: {problem}")
    assert not problems, "\n".join(problems)
    steps = [rule["sql"] for row in function_rows(target.dialect) if row.name in STEPS for rule in row.rules]
    assert steps and not [step for step in steps if not any(map(template_pattern(step).search, sent))]
