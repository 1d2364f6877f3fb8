"""conv2d's time-energy front on an NVIDIA GPU, and two checks of the frugal winner's energy."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pynvml  # type: ignore[import-not-found, import-untyped, unused-ignore]
from header_speed import add_compiler_flags, compile_with_header
from peers import REPOSITORY, Flags, output_of, print_table, sweep

# NVML's power is an average over the last second.
SETTLING_S = 2
READING_S = 3


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--filters", default="3,11")
    parser.add_argument("--size", default="8192x8192")
    parser.add_argument("--budget", default="45s", help="of each filter's sweep")
    parser.add_argument("--repeats", type=int, default=3, help="each in a process of its own")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    add_compiler_flags(parser)
    return parser.parse_args()


def independent_mj(options: argparse.Namespace, folder: Path, device: str) -> float:
    """Runs the exported winner from C, and samples NVML's power, not its energy counter."""
    export = ["export", "conv2d", "--objective=energy", "--prefix=tuned"]
    output_of([options.cltune, *export, "--db", folder / "results.db", "-o", folder / "tuned.h"])
    program = compile_with_header(options, folder, "header_load")
    card = pynvml.nvmlDeviceGetHandleByIndex(0)
    samples: list[tuple[float, int, float]] = []
    with subprocess.Popen([program, device], stdout=subprocess.PIPE, text=True) as load:
        for line in load.stdout or []:
            samples.append(
                (time.monotonic(), int(line), pynvml.nvmlDeviceGetPowerUsage(card) / 1e3)
            )
            if samples[-1][0] > samples[0][0] + SETTLING_S + READING_S:
                break
        else:
            sys.exit("error: the exported winner did not run")
        load.kill()
    settled = [sample for sample in samples if sample[0] > samples[0][0] + SETTLING_S]
    seconds, runs, watts = zip(*settled, strict=True)
    return float(statistics.mean(watts) * 1e3 * (seconds[-1] - seconds[0]) / (runs[-1] - runs[0]))


def measure(options: argparse.Namespace, size: str, folder: Path) -> dict[str, Any]:
    case = {"--device": "gpu", "--filter": size, "--size": options.size}
    database = folder / "results.db"
    search = case | {"--objective": "energy", "--budget": options.budget}
    [frugal] = sweep(options.cltune, "conv2d", search, database)
    [fastest] = json.loads(output_of([options.cltune, "best", "--json", "--db", database]))[
        "results"
    ]
    again: Flags = case | {"--set": [f"{name}={value}" for name, value in frugal["config"].items()]}
    repeats = [sweep(options.cltune, "conv2d", again)[0] for _ in range(options.repeats)]
    return {
        "filter": size,
        "frugal": frugal,
        "fastest": fastest,
        "repeats_mj": [each["energy_mj"] for each in repeats],
        "independent_mj": independent_mj(options, folder, frugal["device"]),
    }


def print_row(row: dict[str, Any]) -> None:
    frugal, fastest = row["frugal"], row["fastest"]
    print(f"\nconv2d {frugal['case']['filter']} {frugal['case']['size']} on {frugal['device']}")
    print(f"{frugal['counts']['tried']} trials; idle {frugal['idle_power_w']:.0f} W")
    names = {"time_ms": "ms", "energy_mj": "mJ", "power_w": "W"}
    print_table([{names[key]: f"{point[key]:.4g}" for key in names} for point in frugal["front"]])
    energies = [frugal["energy_mj"], *row["repeats_mj"]]
    print(f"\nThe fastest config takes {fastest['energy_mj']:.4g} mJ.")
    print(f"The frugal one, then its repeats: {', '.join(f'{mj:.4g}' for mj in energies)} mJ.")
    print(f"Largest over smallest: {max(energies) / min(energies):.3f} (goal: under 1.05).")
    ratio = frugal["energy_mj"] / row["independent_mj"]
    print(f"Over the independent {row['independent_mj']:.4g} mJ: {ratio:.3f} (goal: 0.9 to 1.1).")


def main() -> None:
    options = parse_options()
    pynvml.nvmlInit()
    rows = []
    for size in options.filters.split(","):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(options, size, Path(folder)))
        if options.json:
            options.json.write_text(json.dumps(rows, indent=2) + "\n")
        print_row(rows[-1])


if __name__ == "__main__":
    main()
