"""A short run of the differential tester."""

import random
from collections import Counter
from contextlib import closing

import pytest

from differential.cases import shrunk_case
from differential.queries import random_query
from differential.rounds import FEATURES, Round
from differential.schema import random_tables
from differential.shrink import shrink_query

SOURCES = ["pg", "pgc", "my", "lite"]
ROUNDS = {1: [], 2: [], 3: ["views"], 4: ["views", "policies"], 5: ["writes"], 6: FEATURES, 7: ["views", "masks"]}


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_statements_agree_with_postgres(federation, seed):
    outcomes = Counter()
    with closing(Round(federation, seed, SOURCES, outcomes, ROUNDS[seed])) as current:
        for failure in current.failures(count=150, other_modes=2):
            pytest.fail(shrunk_case(current, failure), pytrace=False)
    assert outcomes["same"] > 30, outcomes
    assert current.masked or "masks" not in ROUNDS[seed]
    assert outcomes["same effect of a write"] > 20 or "writes" not in ROUNDS[seed], outcomes


def test_shrinking_keeps_only_what_the_failure_needs():
    rng = random.Random(1)
    tables = random_tables(rng, SOURCES)
    queries = (random_query(rng, tables) for _ in range(1000))
    query = next(query for query in queries if "upper(" in str(query) and len(str(query)) > 800)
    small = str(shrink_query(query, lambda candidate: "upper(" in str(candidate)))
    assert "upper(" in small and len(small) < 200
