"""Long runs: from tests/, `python3 -m differential --queries 200000`."""

import argparse
import random
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from harness.federation import Federation
from harness.servers import SOURCE_NAMES, Servers

from .cases import shrunk_case
from .rounds import FEATURES, MODES, Failure, Round


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="differential", formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="of the first round")
    parser.add_argument("--queries", type=int, default=10_000, help="stop after this many queries")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="or after this long")
    parser.add_argument("--per-round", type=int, default=1000, help="queries on one set of tables")
    parser.add_argument("--modes", type=int, default=2, choices=range(len(MODES)), help="tried besides the default")
    parser.add_argument("--sources", nargs="+", default=["pg", "pgc", "my", "lite"], choices=SOURCE_NAMES)
    parser.add_argument("--features", nargs="*", choices=FEATURES, help="in every round; or else its seed draws them")
    parser.add_argument("--shrink", type=int, default=5, help="wrong answers to shrink, and one of each error")
    parser.add_argument("--output", type=Path, help="a folder for the shrunk cases, in place of printing them")
    return parser.parse_args()


def report(failure: Failure, current: Round, name: str, output: Path | None) -> None:
    case = shrunk_case(current, failure)
    if output:
        output.mkdir(parents=True, exist_ok=True)
        (output / f"{name}.sql").write_text(case)
    else:
        print(case, flush=True)


def main() -> int:
    options = parse_options()
    deadline = time.monotonic() + options.seconds
    outcomes: Counter[str] = Counter()
    symptoms: Counter[str] = Counter()
    with Servers() as servers:
        for seed, done in enumerate(range(0, options.queries, options.per_round), options.seed):
            rng = random.Random(seed)
            drawn = [feature for feature in FEATURES if rng.random() < 0.3]
            features = drawn if options.features is None else options.features
            with (
                Federation(servers) as federation,
                closing(Round(federation, seed, options.sources, outcomes, features)) as current,
            ):
                for failure in current.failures(min(options.per_round, options.queries - done), options.modes):
                    symptoms[failure.symptom] += 1
                    if symptoms[failure.symptom] <= (min(1, options.shrink) if failure.sqlstate else options.shrink):
                        report(failure, current, f"seed_{seed}_{symptoms.total()}", options.output)
                    if time.monotonic() > deadline:
                        break
            if time.monotonic() > deadline:
                break
    print(f"From seed {options.seed}:")
    for what, count in [*outcomes.most_common(), *symptoms.most_common()]:
        print(f"{count:8} {what}")
    return 1 if symptoms else 0


if __name__ == "__main__":
    sys.exit(main())
