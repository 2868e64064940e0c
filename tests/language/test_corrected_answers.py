"""Answers that some minor release of PostgreSQL 15 gets wrong. They are written out, since the reference may be that one."""

import pytest
from harness.queries import sqlstate, value


@pytest.mark.parametrize("sql, expected", [
    ("SELECT normalize(U&'\\AC00\\11A7', NFC)", "\uac00\u11a7"),  # 15.19
    ("SELECT right('abc', -2147483648)", ""),  # 15.20
    ("SELECT string_agg(jsonb_set_lax(b, '{0}', NULL)::text, ' ') FROM unnest('{[],[1],[[2]]}'::jsonb[]) b",
     "[null] [null] [null]"),  # 15.18 reads freed memory after the first row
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
