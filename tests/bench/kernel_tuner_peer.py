"""Runs Kernel Tuner's strategies on recorded spaces, and prints their mean fraction of optimum.

Needs `pip install kernel_tuner`. It runs in simulation mode with default hyperparameters, and is
counted as `cltune replay` is: each distinct row is an evaluation, failed ones too, while repeats
and combinations without a row are free. A run that ends early keeps its best.
"""

import argparse
import csv
import importlib
import importlib.metadata
import random
import statistics
import sys
import time
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

Row = tuple[int, ...]

STRATEGIES = (
    "genetic_algorithm",
    "pso",
    "adaptive_tabu_greywolf",
    "hybrid_vndx",
    "dual_annealing",
    "bayes_opt",
)
CHECKPOINTS = (25, 50, 100, 200)
# bayes_opt knows a failure by this cost, but is handed the largest float, which ruins its model.
BAYES_FAILURE_COST = 1e20

interface = importlib.import_module("kernel_tuner.interface")
util = importlib.import_module("kernel_tuner.util")
constraint = importlib.import_module("constraint")
numpy = importlib.import_module("numpy")


class RecordedSpace:
    """A file's rows as Kernel Tuner's cache and search space, built once for all runs."""

    def __init__(self, path: Path) -> None:
        with path.open(newline="") as file:
            records = list(csv.DictReader(file))
        names = [name for name in records[0] if name not in ("time_ms", "status")]
        times: dict[Row, float | None] = {
            tuple(int(record[name]) for name in names): (
                float(record["time_ms"]) if record["status"] == "ok" else None
            )
            for record in records
        }
        self.times = times
        self.optimum = min(time_ms for time_ms in times.values() if time_ms)
        self.parameters = {name: sorted({row[i] for row in times}) for i, name in enumerate(names)}
        self.cache = {
            ",".join(map(str, row)): dict(zip(names, row, strict=True))
            | ({"time": time_ms} if time_ms else {"__error__": util.RuntimeFailedConfig()})
            | {"compile_time": 0, "verification_time": 0, "benchmark_time": 0}
            for row, time_ms in times.items()
        }
        row_exists = constraint.FunctionConstraint(lambda *row: row in times)
        self.searchspace = interface.Searchspace(self.parameters, [row_exists], sys.maxsize)


class CountedStrategy:
    """One of Kernel Tuner's strategies, with a record of the distinct rows that it evaluates."""

    def __init__(self, name: str, budget: int) -> None:
        self.name = name
        self.budget = budget
        self.rows: dict[Row, None] = {}

    def tune(self, searchspace: Any, runner: Any, options: Any) -> Any:
        evaluate = runner.run

        def run(rows: list[Row], run_options: Any) -> Any:
            results = evaluate(rows, run_options)
            for row, result in zip(rows, results, strict=True):
                if result is not None:
                    self.rows.setdefault(tuple(row))
            return results

        runner.run = run
        options["budget"] = util.TuningBudget(None, self.budget)
        return interface.strategy_map[self.name].tune(searchspace, runner, options)


def fractions_of_run(space: RecordedSpace, name: str, budget: int, seed: int) -> list[float]:
    """The fraction of optimum at each checkpoint within the budget."""
    random.seed(seed)
    numpy.random.seed(seed)
    strategy = CountedStrategy(name, budget)
    cost_of = util.get_result_cost

    def clamped_cost_of(*arguments: Any) -> list[float]:
        return [min(cost, BAYES_FAILURE_COST) for cost in cost_of(*arguments)]

    with (
        mock.patch.object(interface, "Searchspace", return_value=space.searchspace),
        mock.patch.object(util, "process_cache", return_value=space.cache),
        mock.patch.object(util, "close_cache"),
        mock.patch.object(
            util, "get_result_cost", clamped_cost_of if name == "bayes_opt" else cost_of
        ),
    ):
        interface.tune_kernel(
            "recorded",
            "__kernel void recorded() {}",
            1,
            [],
            space.parameters,
            lang="OpenCL",
            strategy=strategy,
            # dual_annealing would apply max_fevals to SciPy's calls, repeats included.
            strategy_options={} if name == "dual_annealing" else {"max_fevals": budget},
            cache="in-memory",
            simulation_mode=True,
            quiet=True,
        )
    times = [space.times[row] for row in strategy.rows if row in space.times]
    return [
        max((space.optimum / time_ms for time_ms in times[:count] if time_ms), default=0.0)
        for count in CHECKPOINTS
        if count <= budget
    ]


def print_row(label: str, fractions: list[float]) -> None:
    print(f"| {label} | " + " | ".join(f"{fraction:.3f}" for fraction in fractions) + " |")
    sys.stdout.flush()


def column_means(rows: list[list[float]]) -> list[float]:
    return [statistics.fmean(column) for column in zip(*rows, strict=True)]


def report_strategy(paths: list[Path], name: str, budget: int, seeds: int) -> None:
    version = importlib.metadata.version("kernel_tuner")
    counts = [count for count in CHECKPOINTS if count <= budget]
    print(f"## Kernel Tuner {version}, {name}: budget {budget}, seeds {seeds}\n")
    print("| Space | " + " | ".join(map(str, counts)) + " |")
    print("|---" * (len(counts) + 1) + "|")
    started = time.process_time()
    means = []
    for index, path in enumerate(paths):
        space = RecordedSpace(path)
        # Files of one kernel share their rows, so the same seeds would start them all alike.
        own_seeds = range(index * seeds, (index + 1) * seeds)
        means.append(column_means([fractions_of_run(space, name, budget, s) for s in own_seeds]))
        print_row(path.stem, means[-1])
    print_row("**Mean**", column_means(means))
    print(f"\n{time.process_time() - started:.0f} s of CPU time.\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds recorded-spaces/")
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES)
    parser.add_argument("--spaces", default="*_*", help="a pattern for the files' names")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--budget", type=int, default=CHECKPOINTS[-1], choices=CHECKPOINTS)
    options = parser.parse_args()

    paths = sorted((options.data / "recorded-spaces").glob(f"{options.spaces}.csv"))
    if not paths:
        parser.error(f"no file matches {options.data}/recorded-spaces/{options.spaces}.csv")
    warnings.simplefilter("ignore")
    for name in options.strategies:
        report_strategy(paths, name, options.budget, options.seeds)


if __name__ == "__main__":
    main()
