"""Tunes conv2d for filters 3 to 15 separately, and in one sweep with a third of the trials.

The problem's starts are taken out, since they already hold what transfer would teach. A third run
gives each filter that third of the trials with no transfer.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from peers import REPOSITORY

FILTERS = range(3, 16, 2)


def sweep(options: argparse.Namespace, filters: str, budget: int, seed: int) -> list[float]:
    """The winners' times, from an empty database."""
    problem = json.loads((REPOSITORY / "spaces/conv2d.json").read_text())
    del problem["starts"]
    problem["source"] = str(REPOSITORY / "spaces" / problem["source"])
    problem["reference"]["source"] = str(REPOSITORY / "spaces" / problem["reference"]["source"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "conv2d.json"
        path.write_text(json.dumps(problem))
        command = [str(options.cltune), "sweep", str(path), "--json", "--db", f"{folder}/r.db"]
        command += ["--device", options.device, "--size", options.size, "--filter", filters]
        command += ["--budget", str(budget), "--seed", str(seed)]
        unaided = {**os.environ, "CLTUNE_NO_SHIPPED": "1"}
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True, env=unaided).stdout
    return [result["time_ms"] for result in json.loads(output)["results"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--size", default="4096")
    parser.add_argument("--budget", type=int, default=120, help="for each separate sweep")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-control", action="store_true", help="leave the third run out")
    options = parser.parse_args()
    third = options.budget // 3

    print("| Seed | Run | " + " | ".join(map(str, FILTERS)) + " | Speed against separate |")
    print("|---" * (len(FILTERS) + 3) + "|")
    for seed in range(options.seeds):

        def separately(budget: int, seed: int = seed) -> list[float]:
            return [sweep(options, str(size), budget, seed)[0] for size in FILTERS]

        alone = separately(options.budget)
        runs = {
            f"separate, {options.budget} each": alone,
            f"transfer, {third} each": sweep(options, ",".join(map(str, FILTERS)), third, seed),
        }
        if not options.no_control:
            runs[f"separate, {third} each"] = separately(third)
        for name, times in runs.items():
            speed = statistics.geometric_mean(a / b for a, b in zip(alone, times, strict=True))
            cells = " | ".join(f"{time:.3g}" for time in times)
            print(f"| {seed} | {name} | {cells} | {speed:.3f} |", flush=True)


if __name__ == "__main__":
    main()
