"""Runs fuzz targets that are built already, and says how many inputs each tried."""

import argparse
import os
import re
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz.seeds import seeds_of

TARGETS = sorted(file.stem for file in Path(__file__).parent.glob("*.cpp"))
STACK_BYTES = 256 << 20  # a statement's stack, with room for the sanitizers


def fuzz(build: Path, target: str, seconds: int) -> bool:
    folder = build / "fuzzing" / target
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds_of(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    with (folder / "log").open("wb") as log:
        status = subprocess.run(
            [build / f"fuzz_{target}", corpus, f"-max_total_time={seconds}", "-max_len=8192", "-timeout=60",
             "-rss_limit_mb=4096", "-print_final_stats=1"],
            cwd=folder, env={**os.environ, "TMPDIR": str(folder)}, stdout=log, stderr=log, check=False,
        ).returncode
    counts = re.findall(r"executed_units: (\d+)", (folder / "log").read_text(errors="replace"))
    outcome = "no finding" if status == 0 else f"a finding, see {folder / 'log'}"
    print(f"{target}: {int(counts[-1]) if counts else 0:,} inputs, {outcome}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_intermixed_args()
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(lambda target: fuzz(options.build.resolve(), target, options.seconds), options.targets or TARGETS))
    return 0 if all(passed) else 1


sys.exit(main())
