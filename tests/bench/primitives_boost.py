"""Compares the tuned primitives, run through exported headers, with Boost.Compute.

Both are timed by the host's clock, from the first enqueue to the queue's finish. Cases that --db
already holds are not swept again. CC, CXX and CPATH choose the compilers and OpenCL's headers.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from peers import Target, Tuned, fastest, flag_words, output_of
from primitives_common import (
    PRIMITIVES,
    SEGMENTS,
    Row,
    case_flags,
    make_parser,
    problem_of,
    report,
    tune,
)

# Boost.Compute has no histogram.
NAMES = [name for name in PRIMITIVES if not name.startswith("histogram")]
HERE = Path(__file__).parent


def build_peer(program: Path) -> Path:
    compiler, source = os.environ.get("CXX", "g++"), HERE / "primitives_boost.cpp"
    output_of([compiler, "-std=c++20", "-O2", source, "-lOpenCL", "-ldl", "-o", program])
    return program


def find_device(options: argparse.Namespace) -> tuple[str, str]:
    """The name and type of the first device that --device matches."""
    for each in json.loads(output_of([options.cltune.resolve(), "devices", "--json"]))["devices"]:
        if options.device in (each["type"], str(each["index"])) or (
            not options.device.isdigit() and options.device.lower() in each["name"].lower()
        ):
            return each["name"], each["type"]
    sys.exit(f"error: no device matches {options.device}")


def winners(
    options: argparse.Namespace, primitive: str, device: str, powers: Sequence[int]
) -> dict[int, Tuned]:
    problem = problem_of(options, primitive)
    flags = flag_words(case_flags(primitive, device, powers))
    best = [options.cltune.resolve(), "best", problem, "--db", options.db, "--json", *flags]
    results = json.loads(output_of(best))["results"] if options.db.exists() else []
    stored = {each["case"]["size"].bit_length() - 1: fastest([each]) for each in results}
    missing = [power for power in powers if power not in stored]
    return stored | (tune(options, primitive, device, missing) if missing else {})


def build_library(
    options: argparse.Namespace, primitive: str, device: str, powers: Sequence[int], folder: Path
) -> Path:
    """The peer's program, which loads it, supplies OpenCL."""
    export = [options.cltune.resolve(), "export", problem_of(options, primitive)]
    export += flag_words(case_flags(primitive, device, powers))
    output_of([*export, "--db", options.db, "--prefix", "tuned", "-o", folder / "tuned.h"])
    compiler, source = os.environ.get("CC", "gcc"), HERE / "primitives_tuned.c"
    library = folder / f"{primitive}.so"
    output_of([compiler, "-O1", "-shared", "-fPIC", f"-I{folder}", source, "-lm", "-o", library])
    return library


def main() -> None:
    parser = make_parser(__doc__, NAMES)
    parser.add_argument("--device", default="0", help="cpu, gpu, an index or part of a name")
    options = parser.parse_args()
    if options.build_peer:
        build_peer(options.build_peer)
        return

    os.environ["CLTUNE_NO_SHIPPED"] = "1"
    device, device_type = find_device(options)
    powers = options.sizes or [16, 20, 24 if device_type == "cpu" else 26]
    rows, failures, version = [], [], ""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options.db = options.db or folder / "results.db"
        peer = (options.peer or build_peer(folder / "peer")).resolve()
        for primitive in options.primitives:
            tuned = winners(options, primitive, device, powers)
            library = build_library(options, primitive, device, powers, folder)
            for power in powers:
                command = [str(peer), device, str(library), primitive, str(2**power), str(SEGMENTS)]
                done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
                if done.returncode != 0:
                    failures.append(f"{primitive} at 2^{power} exited with {done.returncode}")
                    continue
                version, ours_ms, theirs_ms, agree = done.stdout.split()
                rows.append(Row(primitive, power, float(ours_ms), float(theirs_ms), tuned[power]))
                print(f"{primitive} 2^{power}: {rows[-1].ratio:.3g} of Boost", file=sys.stderr)
                if agree != "1":
                    failures.append(f"the results of {primitive} at 2^{power} differ")
    targets = [
        Target(
            f"{primitive}: least speed-up over Boost.Compute",
            min(row.ratio for row in rows if row.primitive == primitive),
            1,
        )
        for primitive in dict.fromkeys(row.primitive for row in rows)
    ]
    report(options, f"Boost.Compute {version.replace('_', '.')}", rows, targets)
    if failures:
        sys.exit("error: " + "; ".join(failures))


if __name__ == "__main__":
    main()
