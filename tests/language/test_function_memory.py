"""What a function builds on the way to its result counts against the statement's memory, however small its input."""

import pytest
from harness.queries import sqlstate, value

WIDE = "repeat('x', 50000 + i)"
CALLS = [
    f"replace({WIDE}, 'x', {WIDE})",
    f"regexp_replace({WIDE}, 'x', {WIDE}, 'g')",
    f"array_to_string(array_fill(i, ARRAY[50000]), {WIDE})",
    f"format(repeat('%1$s', 50000), {WIDE})",
    "cardinality(string_to_array(repeat(',', 1000000 + i), ','))",
    "cardinality(regexp_split_to_array(repeat(',', 1000000 + i), ','))",
    "jsonb_path_query_first(to_jsonb(i), ('$' || repeat('[0,0]', 40))::jsonpath)",
]


@pytest.mark.parametrize("call", CALLS)
def test_growth_stops_at_the_limit(gateway, call):
    with gateway.connect() as connection:
        connection.execute("SET query_max_memory = '16MB'")
        assert sqlstate(connection, f"SELECT {call} FROM generate_series(1, 1) i") == "53200"
        assert value(connection, "SELECT length(replace(repeat('x', 1000), 'x', repeat('y', 1000)))") == 1_000_000
