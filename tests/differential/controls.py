"""Random hints and settings, none of which may change an answer."""

import random
from collections.abc import Sequence

from .expressions import Expressions
from .tree import Node, listed

SWITCHES = ["hash_joins", "merge_joins", "nested_joins", "filter_pushdown", "aggregate_pushdown", "join_pushdown"]
SWITCHES += ["subquery_unnesting", "mdam_scan_method", "hist_use_sample_for_cardinality_estimation"]
SETTINGS = {name: ["off"] for name in SWITCHES} | {
    "join_order_by_user": ["on"],
    "optimization_level": ["0", "2", "5"],
    "max_keys_per_query": ["1", "2", "7"],
    "batch_rows": ["1", "2", "7"],
    "risk_premium_nj": ["1", "100"],
    "robust_query_optimization": ["min", "high", "maximum"],
    "risk_premium_serial_scaleback_maxcard_threshold": ["1"],
    "default_degree_of_parallelism": ["1", "3", "8"],
    "skew_rowcount_threshold": ["1"],
    "skew_sensitivity_threshold": ["0.001", "-1"],
    "pdqpriority": ["0", "5"],
}


def random_settings(rng: random.Random, most: int) -> list[tuple[str, str]]:
    return [(name, rng.choice(SETTINGS[name])) for name in rng.sample(list(SETTINGS), rng.randint(1, most))]


def settings_hint(make: Expressions) -> Node:
    settings = (make.optional(f"SET({name}, '{value}')") for name, value in random_settings(make.rng, 5))
    return make.optional("/*+ ", listed(settings), " */ ")


def join_tree(rng: random.Random, aliases: Sequence[str]) -> str:
    if len(aliases) == 1:
        return aliases[0]
    cut = rng.randrange(1, len(aliases))
    return f"({join_tree(rng, aliases[:cut])}, {join_tree(rng, aliases[cut:])})"


def join_hint(make: Expressions, aliases: Sequence[str]) -> Node:
    tree = join_tree(make.rng, make.rng.sample(aliases, len(aliases)))
    names = make.rng.choice([["JOIN_ORDER"], ["JOIN_ORDER", "REPLICATED"], ["JOIN_ORDER", "PARTITIONED"]])
    return make.optional(f"/*+ {' '.join(name + tree for name in names)} */ ")
