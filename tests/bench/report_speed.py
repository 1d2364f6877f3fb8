"""Times `cltune report` on databases of a million trials, and weighs the page.

The databases are those of best_latency.py.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from best_latency import cltune, fill

LIMIT_S = 5
LIMIT_MB = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_000_000)
    parser.add_argument("--studies", type=int, nargs="+", default=[1, 50, 2000, 20_000])
    options = parser.parse_args()

    print("| Studies | Time | Size |")
    is_within = True
    with tempfile.TemporaryDirectory() as name:
        swept, full, page = (Path(name) / file for file in ["swept.db", "full.db", "report.html"])
        cltune(swept, "sweep", "conv2d", "--filter=3", "--size=32", "--budget=2", "--device=0")
        for studies in options.studies:
            shutil.copy(swept, full)
            fill(full, studies, options.trials)
            seconds = statistics.median(
                cltune(full, "report", "-o", str(page))[0] for _ in range(3)
            )
            megabytes = page.stat().st_size / 1e6
            print(f"| {studies:,} | {seconds:.1f} s | {megabytes:.1f} MB |", flush=True)
            is_within &= seconds < LIMIT_S and megabytes < LIMIT_MB
    raise SystemExit(0 if is_within else f"a report took {LIMIT_S} s or {LIMIT_MB} MB, or more")


if __name__ == "__main__":
    main()
