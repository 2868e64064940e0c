"""The kinds of value that queries are typed by, and awkward values of each.

Where equal values can be spelled differently (1.5 and 1.50, 0 and -0, one day and 24 hours), PostgreSQL is free to
show either for a group, a distinct row or a maximum. Such kinds are loose, and appear in none of these places.
"""

from harness.sql_text import quoted

SQL_TYPES = {
    "int": "bigint",
    "decimal": "numeric",  # of one scale in all rows
    "numeric": "numeric",
    "quarters": "float8",  # small multiples of 0.25, whose sums are exact in any order
    "real": "float8",  # never -0
    "float": "float8",
    "text": "text",
    "char": "char(4)",
    "bool": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "instant": "timestamptz",
    "interval": "interval",
    "uuid": "uuid",
    "enum": "pg.mood",
    "ints": "bigint[]",
    "words": "text[]",
    "jsonb": "jsonb",  # with each number in one spelling
    "json": "json",
}
LOOSE_KINDS = {"numeric", "float", "interval", "json"}
KINDS_WITHOUT_EXTREMES = {*LOOSE_KINDS, "bool", "uuid", "jsonb"}
NARROWER_KINDS = {"numeric": ["decimal"], "float": ["real", "quarters"], "real": ["quarters"]}

INTEGERS = ["0", "1", "1", "2", "2", "3", "4", "5", "7", "10", "-1", "-2", "-7", "100"]
DECIMALS = ["0.00", "1.00", "1.50", "2.00", "2.50", "-2.50", "0.10", "0.20", "0.30", "-0.05", "3.00", "99.99", "7.25"]
QUARTERS = ["0", "0.25", "0.5", "1", "1.5", "2", "2.5", "3", "3.5", "-0.5", "-2.5", "7", "100.75"]
REALS = ["0", "0.1", "0.2", "0.3", "1", "2", "2.5", "-2.5", "2.675", "1e-7", "123456.789", "-1"]
LATIN_WORDS = ["", " ", "a", "a", "A", "a ", " a", "ab", "Ab", "aB ", "abc", "b", "B", "é", "É", "e", "ß", "ss", "Z"]
LATIN_WORDS += ["_", "%", "a%", "a_c", "1", "01", "10", "2", "it's", "a\\b", "a\tb", "a-b", "a b"]
WORDS = [*LATIN_WORDS, "😀", "😁", "ж", "Ж", "ı", "日本"]
PATTERNS = ["a%", "A%", "%a", "%b%", "_", "a_", "a", "a ", "%", "", "é%", "a\\%", "%\\\\%", "__%"]
DATES = ["2020-02-29", "2020-03-01", "2020-12-31", "2021-01-01", "2021-01-03", "2021-01-31", "2021-03-14", "1999-12-31"]
DATES += ["1970-01-02", "2021-11-07"]
TIMESTAMPS = [f"{day} 00:00:00" for day in DATES[:5]]
TIMESTAMPS += ["2020-02-29 23:59:59.999999", "2021-01-01 12:30:45.5", "2021-03-14 02:30:00", "2021-11-07 05:30:00"]
TIMESTAMPS += ["2021-01-31 08:00:00.000001", "1999-12-31 23:59:59"]
# MariaDB sorts a uuid by its last group first.
UUIDS = ["00000000-0000-0000-0000-000000000000", "ffffffff-ffff-4fff-bfff-ffffffffffff"]
UUIDS += [f"{first * 8}-1111-{version}111-8111-{last * 12}" for first, version, last in ["a11", "11a", "a41", "14b"]]
LABELS = ["sad", "ok", "Happy", "a", ""]
INTEGER_ARRAYS = ["{}", "{1}", "{1,2}", "{2,1}", "{1,2,3}", "{1,NULL}", "{NULL}", "{3,3,-1}", "[0:1]={1,2}"]
WORD_ARRAYS = ["{}", "{a}", "{A}", "{a,b}", "{B,a}", "{é,e}", '{"a ",NULL}', '{""}', '{"NULL",a}', '{"a,b"}']
DOCUMENTS = ["null", "1", "2.5", '"a"', '"B"', "true", "[]", "{}", "[1, 2]", '["a", "B", null]', '[[1], {"a": 2}]']
DOCUMENTS += ['{"a": 1}', '{"a":"a","b":"B"}', '{"b": 2, "a": null}', '{"a": {"b": [1, 2]}, "A": 3}']
DOCUMENTS += ['{"a": 1, "a": 2}', '{"a": "é", "ab": ["a"]}', '{"a": "\\u00e9 ", "b": false}', '{"a": [1, "1", 10]}']
PATHS = ["$.a", "$[*]", "$.a.b[0]", "$.*", "$.**", "strict $.a", "$ ? (@.a > 1)", '$.* ? (@ < "b")', "$[last]"]


def typed(type_name: str, values: list[str]) -> list[str]:
    return [f"{type_name} {quoted(value)}" for value in values]


def cast(type_name: str, values: list[str]) -> list[str]:
    return [f"CAST({quoted(value)} AS {type_name})" for value in values]


def bracket_negatives(values: list[str]) -> list[str]:
    return [f"({value})" if value.startswith("-") else value for value in values]


# Besides the kinds, these are the operands that must be constants.
LITERALS = {
    "int": bracket_negatives([*INTEGERS, *INTEGERS, *INTEGERS, "40000", "3000000000"]),
    "decimal": bracket_negatives([*DECIMALS, "0.1", "1.5", "2.0", "0.005", "2.4999", "0.3"]),
    "quarters": typed("float8", QUARTERS),
    "real": typed("float8", REALS),
    "text": [quoted(word) for word in WORDS],
    "char": typed("char(4)", ["", "a", "A", "ab", "b"]),
    "bool": ["true", "false"],
    "date": typed("date", DATES),
    "timestamp": typed("timestamp", TIMESTAMPS),
    "instant": typed("timestamptz", TIMESTAMPS),
    "interval": typed("interval", ["1 day", "24 hours", "1 month", "-1 month", "1 year", "90 minutes", "0.5 seconds"]),
    "uuid": typed("uuid", UUIDS),
    "enum": cast("pg.mood", LABELS),
    "ints": cast("bigint[]", INTEGER_ARRAYS),
    "words": cast("text[]", WORD_ARRAYS),
    "jsonb": typed("jsonb", DOCUMENTS),
    "json": typed("json", DOCUMENTS),
    "label": [quoted(label) for label in LABELS],
    "key": [quoted(key) for key in ["a", "a", "b", "A", "ab", "a "]],
    "keys": [quoted(keys) for keys in ["{a}", "{a,b}", "{a,b,0}", "{0}", "{1,a}", "{a,-1}", "{}"]],
    "path": [quoted(path) for path in PATHS],
    "count": ["0", "1", "2", "3", "5"],
    "positive": ["1", "2", "3", "4", "10"],
    "offset": ["0", "1", "2", "3", "(-1)", "(-2)", "10"],
    "width": ["1", "7.0", "0.25", "25.0", "100", "300", "86400"],
    "fraction": ["0", "0.25", "0.5", "0.75", "1"],
    "pattern": [quoted(pattern) for pattern in PATTERNS],
    "regex": [quoted(pattern) for pattern in ["^a", "b$", "[A-Z]", "^.$", "a|é", "\\d+", "^$"]],
    "day": [quoted(day) for day in DATES],
    "date_field": ["year", "month", "day", "quarter", "dow", "doy", "week", "isodow", "isoyear", "epoch"],
    "time_field": ["year", "month", "day", "hour", "minute", "second", "dow", "epoch", "milliseconds"],
    "unit": [quoted(unit) for unit in ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]],
    "picture": [quoted(picture) for picture in ["YYYY-MM", "YYYY-MM-DD", "YYYY", "HH24:MI", "Mon DD"]],
    "zone": [quoted(zone) for zone in ["UTC", "America/New_York", "Asia/Kolkata"]],
    "op": ["=", "=", "=", "<>", "<", "<=", ">", ">="],
}
