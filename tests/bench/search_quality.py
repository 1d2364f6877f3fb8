"""Measures the search with `cltune replay` on recorded GPU and FPGA spaces, as Markdown tables.

Every figure is the mean over seeds of optimum time / best time found.
"""

import argparse
import csv
import json
import random
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
CHECKPOINTS = (25, 50, 100, 200)
OTHER_STRATEGIES = ("random", "local", "genetic", "annealing")
TRANSFER_BUDGET = 20
SHUFFLED_BUDGET = 100
FPGA_BUDGET = 30

Figures = dict[str, list[float]]


@dataclass
class Bench:
    cltune: Path
    data: Path
    scratch: Path
    seeds: int
    jobs: int
    processes: int

    def recorded_spaces(self) -> list[Path]:
        """The files that are named KERNEL_DEVICE.csv."""
        return files_in(self.data / "recorded-spaces", "*_*.csv")

    def replay(self, space: Path, *flags: str | int | Path) -> dict[str, Any]:
        command = [self.cltune, "replay", space, "--json", "--seeds", self.seeds]
        command += ["--jobs", self.jobs, *flags]
        output = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout
        result: dict[str, Any] = json.loads(output)
        return result

    def fractions(self, space: Path, counts: Sequence[int], *flags: str | Path) -> list[float]:
        """After each of these numbers of evaluations, read off one run per seed."""
        curve = self.replay(space, "--budget", max(counts), *flags)["curve"]
        return [curve[min(count, len(curve)) - 1] for count in counts]

    def for_each(self, spaces: list[Path], measure: Callable[[Path], list[float]]) -> Figures:
        with ThreadPoolExecutor(self.processes) as pool:
            return dict(zip((s.stem for s in spaces), pool.map(measure, spaces), strict=True))


def files_in(folder: Path, pattern: str) -> list[Path]:
    files = sorted(folder.glob(pattern))
    if not files:
        raise SystemExit(f"error: no file matches {folder / pattern}")
    return files


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path: Path, rows: list[dict[str, str]]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def column_means(rows: Iterable[list[float]]) -> list[float]:
    return [statistics.fmean(column) for column in zip(*rows, strict=True)]


def with_mean(figures: Figures) -> Figures:
    return {**figures, "**Mean**": column_means(figures.values())}


def print_table(title: str, headings: Sequence[str | int], figures: Figures) -> None:
    print(f"## {title}\n\n| " + " | ".join(map(str, headings)) + " |")
    print("|---" * len(headings) + "|")
    for label, row in figures.items():
        cells = (f"{figure:.3f}" if figure <= 1 else f"{figure:.0f}" for figure in row)
        print(f"| {label} | " + " | ".join(cells) + " |")
    print(flush=True)


def read_baseline(bench: Bench) -> dict[str, Figures]:
    """Kernel Tuner's figures at the checkpoints, by strategy and space; empty if there are none."""
    path = bench.data / "recorded-spaces" / "kernel-tuner-baseline.csv"
    spaces = {space.stem for space in bench.recorded_spaces()}
    rows = read_rows(path) if path.exists() else []
    baseline: dict[str, Figures] = defaultdict(lambda: defaultdict(list))
    for row in sorted(rows, key=lambda row: int(row["evaluations"])):
        if row["space"] in spaces and int(row["evaluations"]) in CHECKPOINTS:
            baseline[row["strategy"]][row["space"]].append(float(row["fraction_of_optimum"]))
    return {name: figures for name, figures in baseline.items() if set(figures) == spaces}


def report_auto(bench: Bench) -> None:
    figures = with_mean(
        bench.for_each(bench.recorded_spaces(), lambda space: bench.fractions(space, CHECKPOINTS))
    )
    headings: list[str | int] = ["Space", *CHECKPOINTS]
    peers = {name: with_mean(spaces) for name, spaces in read_baseline(bench).items()}
    for index, count in enumerate(CHECKPOINTS if peers else ()):
        _, best = max((peer["**Mean**"][index], name) for name, peer in peers.items())
        headings.append(f"{best}, {count}")
        for space, row in figures.items():
            row.append(peers[best][space][index])
    title = "auto, beside Kernel Tuner's best strategy at each budget" if peers else "auto"
    print_table(title, headings, figures)


def report_strategies(bench: Bench) -> None:
    def mean_of(strategy: str) -> list[float]:
        figures = bench.for_each(
            bench.recorded_spaces(),
            lambda space: bench.fractions(space, CHECKPOINTS, "--strategy", strategy),
        )
        return column_means(figures.values())

    means = {strategy: mean_of(strategy) for strategy in OTHER_STRATEGIES}
    for name, figures in read_baseline(bench).items():
        means[f"Kernel Tuner's {name}"] = column_means(figures.values())
    print_table("Other strategies, in the mean over the spaces", ["Strategy", *CHECKPOINTS], means)


def report_stopping(bench: Bench) -> None:
    def measure(space: Path) -> list[float]:
        result = bench.replay(space)
        return [result["evaluations"], result["fraction_of_optimum"]]

    figures = with_mean(bench.for_each(bench.recorded_spaces(), measure))
    print_table("auto without a budget", ["Space", "Evaluations", "Fraction"], figures)


def other_gpus(bench: Bench, space: Path) -> list[Path]:
    kernel = space.stem.split("_")[0]
    return [s for s in bench.recorded_spaces() if s != space and s.stem.split("_")[0] == kernel]


def report_transfer(bench: Bench) -> None:
    def measure(space: Path) -> list[float]:
        priors = [f"--prior={other}" for other in other_gpus(bench, space)]
        counts = [TRANSFER_BUDGET]
        return bench.fractions(space, counts) + bench.fractions(space, counts, *priors)

    spaces = [space for space in bench.recorded_spaces() if other_gpus(bench, space)]
    print_table(
        f"The same kernel's other GPUs as priors, at {TRANSFER_BUDGET} evaluations",
        ["Space", "No prior", "With priors"],
        with_mean(bench.for_each(spaces, measure)),
    )


def shuffled_copy(space: Path, folder: Path) -> Path:
    rows = read_rows(space)
    donors = random.Random(space.name).sample(rows, len(rows))
    outcome = [name for name in ("time_ms", "status") if name in rows[0]]
    return write_rows(
        folder / f"shuffled-{space.name}",
        [
            row | {name: donor[name] for name in outcome}
            for row, donor in zip(rows, donors, strict=True)
        ],
    )


def report_shuffled(bench: Bench) -> None:
    def measure(space: Path) -> list[float]:
        prior = shuffled_copy(space, bench.scratch)
        [alone] = bench.fractions(space, [SHUFFLED_BUDGET])
        [misled] = bench.fractions(space, [SHUFFLED_BUDGET], "--prior", prior)
        return [alone, misled, alone - misled]

    print_table(
        f"A prior with shuffled times, at {SHUFFLED_BUDGET} evaluations",
        ["Space", "No prior", "Shuffled prior", "Cost"],
        with_mean(bench.for_each(bench.recorded_spaces(), measure)),
    )


def spector_as_recorded_space(path: Path, folder: Path) -> Path:
    """Keeps the knobs, which come before "logic", and the time."""
    rows = read_rows(path)
    knobs = list(rows[0])[: list(rows[0]).index("logic")]
    return write_rows(
        folder / path.name,
        [{knob: row[knob] for knob in knobs} | {"time_ms": row["time"]} for row in rows],
    )


def report_fpga(bench: Bench) -> None:
    strategies = ("auto", *OTHER_STRATEGIES)

    def measure(path: Path) -> list[float]:
        space = spector_as_recorded_space(path, bench.scratch)
        return [bench.fractions(space, [FPGA_BUDGET], "--strategy", s)[0] for s in strategies]

    figures = with_mean(bench.for_each(files_in(bench.data / "spector", "*.csv"), measure))
    print_table(
        f"Spector's FPGA spaces, at {FPGA_BUDGET} compiles", ["Space", *strategies], figures
    )


PARTS = {
    "auto": report_auto,
    "strategies": report_strategies,
    "stopping": report_stopping,
    "transfer": report_transfer,
    "shuffled": report_shuffled,
    "fpga": report_fpga,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with recorded-spaces/ and spector/")
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1, help="evaluations in flight in each search")
    parser.add_argument("--processes", type=int, default=2, help="spaces replayed at a time")
    options = parser.parse_args()

    print(f"Fraction of optimum. Seeds: {options.seeds}. Evaluations in flight: {options.jobs}.\n")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            cltune=options.cltune.resolve(),
            data=options.data,
            scratch=Path(scratch),
            seeds=options.seeds,
            jobs=options.jobs,
            processes=options.processes,
        )
        for part in options.parts:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
