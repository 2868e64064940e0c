"""Far from its sources, a query waits for about one round trip per dependent step."""

import pytest

from harness.relay import round_trips_in_series

# Each query, with the number of source queries that must wait for one another.
QUERIES = {
    "SELECT next FROM pgc.link WHERE id = 7": 1,
    "SELECT next FROM my.link WHERE id = 7": 1,
    "SELECT count(*) FROM pgc.link UNION ALL SELECT count(*) FROM my.link UNION ALL SELECT count(*) FROM pg.link": 1,
    "SELECT b.next FROM pgc.link a JOIN my.link b ON b.id = a.next WHERE a.id = 7": 2,
    "SELECT c.next FROM my.link a JOIN pgc.link b ON b.id = a.next JOIN pg.link c ON c.id = b.next WHERE a.id < 9": 3,
}


@pytest.fixture
def relays(sources, relay_to):
    rows = ", ".join(f"({number}, {number + 1})" for number in range(20_000))
    for name, analyze in ("pgc", "ANALYZE link"), ("pg", "ANALYZE link"), ("my", "ANALYZE TABLE link"):
        sources[name].execute(f"CREATE TABLE link (id int PRIMARY KEY, next int); INSERT INTO link VALUES {rows}; {analyze};")
    return {name: relay_to(name) for name in sources}


def test_round_trips_follow_the_dependent_steps(relays, start_gateway):
    gateway = start_gateway({"sources": {name: {"url": relay.url} for name, relay in relays.items()}})
    with gateway.connect() as connection:
        for query, steps in QUERIES.items():
            for _ in range(3):  # until the sources have prepared their statements
                connection.execute(query)
            for relay in relays.values():
                relay.delay = 0.02
                relay.round_trips.clear()
            assert connection.execute(query).fetchall()
            assert 1 <= round_trips_in_series(relays.values()) <= steps + 2, query


@pytest.mark.parametrize(("first", "second"), [("my", "pgc"), ("pgc", "my")])
def test_a_join_on_one_key_sends_the_same_statement_whatever_the_key(relays, start_gateway, first, second):
    gateway = start_gateway({"sources": {name: {"url": relay.url} for name, relay in relays.items()}})
    with gateway.connect() as connection:
        for key in (7, 70, 700):
            join = f"SELECT b.next FROM {first}.link a JOIN {second}.link b ON b.id = a.next WHERE a.id = {key}"
            assert connection.execute(join).fetchall() == [(key + 2,)]
        [(sent,)] = connection.execute("SELECT DISTINCT sql FROM sys.source_commands WHERE source = %s", [second]).fetchall()
    assert "ANY" not in sent and " IN " not in sent
