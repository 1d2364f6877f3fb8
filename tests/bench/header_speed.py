"""Sweeps, exports, and times the winner through its header: it should match within 3%."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TOLERANCE = 0.03


def add_compiler_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--include", type=Path, help="the folder that holds CL/cl.h")
    parser.add_argument("--library", type=Path, help="the OpenCL loader, such as libOpenCL.so.1")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build/cltune")
    parser.add_argument("--device", default="0", help="one device, as cltune takes it")
    parser.add_argument("--size", default="2048", help="of the image and of the matrix")
    parser.add_argument("--filters", default="3,7")
    parser.add_argument("--trials", default="8", help="of each sweep")
    parser.add_argument("--runs", default="41", help="in each process")
    parser.add_argument("--processes", type=int, default=5, help="their spread is the noise")
    add_compiler_flags(parser)
    return parser.parse_args()


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def compile_with_header(options: argparse.Namespace, folder: Path, name: str) -> Path:
    """Builds the C program of that name with the folder's tuned.h."""
    flags = [f"-I{folder}", "-lOpenCL"]
    if options.library:
        library = options.library.absolute()
        flags[1:] = [str(library), f"-Wl,-rpath,{library.parent}"]
    if options.include:
        flags.append(f"-I{options.include}")
    source = Path(__file__).with_name(f"{name}.c")
    output_of(os.environ.get("CC", "gcc"), "-O1", source, *flags, "-o", folder / name)
    return folder / name


def compare(options: argparse.Namespace, label: str, problem: str | Path, *flags: str) -> bool:
    """Prints one row, and tells whether the times agree."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        common: list[str | Path] = [problem, "--db", folder / "results.db"]
        sweep = ["--device", options.device, "--size", options.size, "--budget", options.trials]
        printed = output_of(options.cltune, "sweep", *common, *sweep, *flags, "--json")
        [result] = json.loads(printed)["results"]
        output_of(options.cltune, "export", *common, "--prefix", "tuned", "-o", folder / "tuned.h")
        timer = compile_with_header(options, folder, "header_speed")
        medians = [
            statistics.median(map(float, output_of(timer, result["device"], options.runs).split()))
            for _ in range(options.processes)
        ]
    swept: float = result["time_ms"]
    low, high = result["time_ci_ms"] or (swept, swept)
    ratio = statistics.median(medians) / swept
    is_close = abs(ratio - 1) <= TOLERANCE
    is_noise = min(medians) <= high and low <= max(medians)
    verdict = "within 3%" if is_close else "within noise" if is_noise else "APART"
    print(
        f"{label} on {result['device']}: sweep {swept:.4f} ms ({low:.4f} to {high:.4f}), "
        f"header {ratio * swept:.4f} ms ({min(medians):.4f} to {max(medians):.4f}), "
        f"ratio {ratio:.3f}, {verdict}",
        flush=True,
    )
    return is_close or is_noise


def main() -> int:
    options = parse_options()
    agreed = [
        compare(options, f"conv2d {side}x{side}", "conv2d", "--filter", side)
        for side in options.filters.split(",")
    ]
    agreed.append(compare(options, "transpose", REPOSITORY / "examples/transpose.json"))
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
