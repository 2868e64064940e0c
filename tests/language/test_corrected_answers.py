"""Answers that a minor release of PostgreSQL 15 corrected. They are written out, since the reference may be older."""

import pytest
from harness.queries import sqlstate, value

DELETING = "SELECT jsonb_set_lax('{}', '{}', NULL, null_value_treatment => 'delete_key')::text"


@pytest.mark.parametrize("sql, expected", [
    ("SELECT normalize(U&'\\AC00\\11A7', NFC)", "\uac00\u11a7"),  # 15.19
    ("SELECT right('abc', -2147483648)", ""),  # 15.20, as are the rest
    (DELETING.format('[1, [2, 3]]', '{1,-1}'), "[1, [2]]"),
    (DELETING.format('{"a": 1, "b": 2}', '{a}'), '{"b": 2}'),
    (DELETING.format('{"a": 1}', '{}'), '{"a": 1}'),
    (DELETING.format('[]', '{0}'), "[]"),
])
def test_values(gateway, sql, expected):
    with gateway.connect() as connection:
        assert value(connection, sql) == expected


@pytest.mark.parametrize("sql, expected", [
    ("SELECT '[1]'::jsonb @? '$[*] ? (@ == $limit)'", "42704"),  # 15.19
    ("SELECT to_char(2147483647, '9999999999V99')", "22003"),  # 15.20
])
def test_errors(gateway, sql, expected):
    with gateway.connect() as connection:
        assert sqlstate(connection, sql) == expected
