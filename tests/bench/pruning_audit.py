"""Runs a whole sub-space of conv2d, and reports what pruning removed and what that cost."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
MOST_COST = 0.02
SEARCH_TRIALS = 25

# Each keeps the usual group shapes and tile sizes, and every way of staging, loading and unrolling.
SUB_SPACES = {
    "gpu": ["BLOCK_X=8,32", "BLOCK_Y=4,16", "OUTPUTS_X=1,2", "OUTPUTS_Y=2,4,6"],
    "cpu": [
        "BLOCK_X=16,64",
        "BLOCK_Y=4,16",
        "VECTOR_WIDTH=4,8",
        "OUTPUTS_X=2,4",
        "OUTPUTS_Y=1,2,3",
    ],
}
SIZES = {"gpu": "4096", "cpu": "2048"}
LEAST_PRUNED = {"gpu": 0.5, "cpu": 0.0}

Result = dict[str, Any]


def run(cltune: Path, arguments: list[str]) -> Result:
    output = subprocess.run(
        [str(cltune), *arguments, "--json"], check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    result: Result = json.loads(output)["results"][0]
    return result


def pruned_share(result: Result) -> float:
    return float(result["counts"]["pruned"] / result["counts"]["space"])


def print_pruned(title: str, result: Result) -> None:
    reasons = ", ".join(f"{count} by {reason}" for reason, count in result["pruned_by"].items())
    space = result["counts"]["space"]
    print(f"  {title}: {pruned_share(result):.1%} of {space} pruned ({reasons or 'none'})")


def audit(cltune: Path, kind: str, case: list[str], folder: Path) -> bool:
    """Whether pruning met its targets. The database starts empty, so that no trial is known."""
    common = ["conv2d", *case, "--db", str(folder / "audit.db")]
    narrowed = [*common, *(word for values in SUB_SPACES[kind] for word in ("--set", values))]
    # A sweep of one trial measures the device's limits and rates, which `estimate` only reads.
    other_case = ["conv2d", *case[:2], "--filter", "2", "--db", str(folder / "audit.db")]
    run(cltune, ["sweep", *other_case, "--budget", "1"])
    before = run(cltune, ["estimate", *narrowed])
    whole_before = run(cltune, ["estimate", *common])
    # Most stages compare with the best time so far, which a short search makes a realistic one.
    run(cltune, ["sweep", *narrowed, "--budget", str(SEARCH_TRIALS)])
    swept = run(cltune, ["sweep", *narrowed, "--strategy", "exhaustive", "--audit"])
    whole_after = run(cltune, ["estimate", *common])

    print(f"{' '.join(map(str, swept['case'].values()))} on {swept['device']}")
    print(f"  sub-space: {' '.join(SUB_SPACES[kind])}")
    print_pruned("sub-space, before any trial", before)
    print_pruned("sub-space, in the sweep", swept)
    print_pruned("whole space, before any trial", whole_before)
    print_pruned("whole space, after the sweep", whole_after)
    findings = swept["audit"]
    cost = findings["cost"] or 0.0
    print(f"  best survivor: {findings['survivor_ms']:.4g} ms; pruning cost {cost:.1%}")
    for reason, finding in findings["by_reason"].items():
        best = f"{finding['best_ms']:.4g} ms" if finding["best_ms"] else "none that ran"
        print(f"  best of {finding['configs']} pruned by {reason}: {best}")
    return cost <= MOST_COST and pruned_share(swept) >= LEAST_PRUNED[kind]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=list(SUB_SPACES), help="which sub-space")
    parser.add_argument("--device", help="as for cltune (default: the kind)")
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--filters", default="11", help="sizes, with commas between")
    parser.add_argument("--size", help="of the image (default: 4096 for gpu, 2048 for cpu)")
    parser.add_argument("--keep", type=Path, help="a new folder for the databases")
    options = parser.parse_args()
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.filters.split(","):
            folder = (options.keep or Path(scratch)) / size
            folder.mkdir(parents=True)
            case = ["--device", options.device or options.kind, "--filter", size]
            case += ["--size", options.size or SIZES[options.kind]]
            met = audit(options.cltune, options.kind, case, folder) and met
    print("targets met" if met else "targets missed")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
