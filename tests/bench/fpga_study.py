"""Tunes conv2d for a modelled FPGA board, by a full search and by the two-stage method.

Prints the speed-up over the baseline for each filter size and precision, and what the two-stage
method saves and costs. Every time is modelled.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from peers import REPOSITORY


def sweep(options: argparse.Namespace, strategy: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(options.cltune), "sweep", "conv2d", "--json", "--fpga-level", "model"]
        command += ["--board", options.board, "--filter", options.filters]
        command += ["--precision", "fp32,fp16", "--strategy", strategy, "--db", f"{folder}/r.db"]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    results: list[dict[str, Any]] = json.loads(output)["results"]
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--board", default="arria10")
    parser.add_argument("--filters", default="3..11", help="the first is the one explored")
    options = parser.parse_args()

    rows = list(zip(sweep(options, "exhaustive"), sweep(options, "two-stage"), strict=True))
    print(
        "| Case | Winner | ms | Limited by | Over the baseline | Designs, full search "
        "| Designs, two-stage | Two-stage's share of the speed |"
    )
    print("|---" * 8 + "|")
    for full, staged in sorted(rows, key=lambda row: row[0]["case"]["precision"], reverse=True):
        case, config = full["case"], full["config"]
        print(
            f"| {case['filter']} {case['precision']} "
            f"| {config['VARIANT']}, width {config['VECTOR_WIDTH']} | {full['time_ms']:.3g} "
            f"| {full['resources']['limited_by']} | {full['baseline_ms'] / full['time_ms']:.1f}x "
            f"| {full['counts']['tried']} | {staged['counts']['tried']} "
            f"| {full['time_ms'] / staged['time_ms']:.2f} |"
        )


if __name__ == "__main__":
    main()
