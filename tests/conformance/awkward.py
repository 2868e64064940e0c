"""Values at the edges of each type, as SQL literals that every source takes."""


def quoted(*texts: str) -> list[str]:
    return ["'" + text.replace("'", "''") + "'" for text in texts]


TEXTS = quoted("", " ", "a", "A", "a ", "a\t", "ab", "aB", " a", "a%", "a_c", "a\\b", "it's", "é", "É", "e", "ß", "ss",
               "İı", "ǅΣς", "日本", "a😀", "a😁", "a\ufffd", "a\uffff", "a\u0301\ufffd", "a\U0010fffd", "10", "9", "?")
TIMESTAMPS = quoted("0001-01-01 00:00:00", "1969-12-31 23:59:59.999999", "2021-01-03 23:59:59", "2024-02-29 12:30:45.5",
                    "2024-03-10 02:30:00", "2024-12-30 00:00:00", "2024-12-30 00:00:00.000001", "9999-12-31 23:59:59.999999")

# What every source holds.
COMMON = {
    "bool": ["TRUE", "FALSE"],
    "int2": ["0", "1", "-1", "2", "3", "-7", "10", "32767", "-32768"],
    "int4": ["0", "1", "-1", "2", "3", "-7", "7", "2147483647", "-2147483648"],
    "int8": ["0", "1", "-1", "7", "-7", "9007199254740993", "9223372036854775807", "-9223372036854775807"],
    "numeric": ["0", "0.5", "-0.5", "1.5", "2.5", "-7", "7", "-0.005", "0.1", "2.001", "999999999.999"],
    "float4": ["0", "0.1", "-2.5", "1234567.9", "3e38"],
    "float8": ["0", "0.1", "0.5", "-2.5", "3.5", "-0.3", "1e300", "1e-300", "9007199254740992e0"],
    "text": TEXTS,
    "varchar": TEXTS,
    "date": quoted("0001-01-01", "1969-12-31", "2020-03-01", "2021-01-03", "2024-02-29", "2024-12-30", "9999-12-31"),
    "timestamp": TIMESTAMPS,
    "timestamptz": quoted("1970-01-01 00:00:01", "2024-03-10 07:30:00", "2024-11-03 05:30:00", "2024-11-03 06:30:00.25",
                          "2024-12-31 23:30:00", "2038-01-19 03:14:07"),
    "bytea": ["X''", "X'00'", "X'0020'", "X'41'", "X'61'", "X'6120'", "X'ff'"],
}

# What only PostgreSQL holds, and clients may compare anything with.
EXOTIC = {
    "numeric": ["'NaN'"],
    "float4": quoted("NaN", "Infinity", "-Infinity"),
    "float8": quoted("NaN", "Infinity", "-Infinity"),
    "date": quoted("infinity", "-infinity", "0044-03-15 BC", "12000-01-01"),
    "timestamp": quoted("infinity", "-infinity", "0044-03-15 12:00 BC"),
    "timestamptz": quoted("infinity", "1900-01-01 00:00", "2100-01-01 00:00"),
    "bpchar": quoted("", "a", "A", "a b", "é"),
    "time": quoted("00:00", "12:30:45.5", "24:00"),
    "interval": quoted("0", "1 mon", "30 days", "-1 day 02:00", "36 hours"),
    "uuid": quoted("10000000-0000-0000-f000-000000000000", "20000000-0000-0000-1000-000000000000"),
    "json": quoted("null", '"a"', "[1, null]", '{"a": {"b": null}, "A": 1.50}'),
    "jsonb": quoted("null", '"a"', "1.50", "[1, null]", '{"a": {"b": null}, "A": 1.50}'),
    "int4[]": quoted("{}", "{1,NULL,3}", "{2,7}", "{{1,2},{3,4}}"),
    "text[]": quoted("{}", "{a,b}", "{B,NULL}"),
}

# Constants that need more digits than a column has.
FINE = {"numeric": ["0.50", "0.5000000000000000000000000000000000000001", "1e70", "-1e70", "'-Infinity'"]}


def in_postgres(literal: str) -> str:
    return literal.replace("X'", "'\\x") if literal.startswith("X'") else literal


def typed(literal: str, type_name: str) -> str:
    return f"CAST({in_postgres(literal)} AS {type_name})"
