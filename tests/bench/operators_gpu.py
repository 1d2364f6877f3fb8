"""Compares tuned softmax, layernorm and topk with PyTorch and a plain copy on an NVIDIA GPU."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]
from peers import REPOSITORY, Target, Tuned, fastest, print_table, print_targets, sweep
from torch_timing import median_ms, time_copy

PROBLEMS = ["softmax", "layernorm", "topk"]
TYPES = {"fp16": torch.float16, "fp32": torch.float32, "fp64": torch.float64}
TOLERANCES = {"fp16": 2e-3, "fp32": 1e-5, "fp64": 1e-12}
CHECKED_ROWS = 64
GOAL_LOG_ELEMENTS = 26


@dataclass(frozen=True)
class Case:
    problem: str
    precision: str
    log_elements: int
    columns: int

    @property
    def rows(self) -> int:
        return (1 << self.log_elements) // self.columns

    @property
    def size(self) -> str:
        return f"{self.columns}x{self.rows}"


@dataclass(frozen=True)
class Row:
    case: Case
    copy_ms: float
    torch_ms: float
    tuned: Tuned

    @property
    def speed_up(self) -> float:
        return self.torch_ms / self.tuned.time_ms


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    add("--problems", nargs="+", choices=PROBLEMS, default=PROBLEMS[:2])
    add("--precisions", nargs="+", choices=list(TYPES), default=["fp32"])
    add("--elements", nargs="+", type=int, default=[GOAL_LOG_ELEMENTS], help="as powers of two")
    add("--columns", nargs="+", type=int, default=[2**power for power in range(7, 16)])
    add("--k", type=int, default=8, help="for topk")
    add("--budget", default="4", help="trials for each size, the baseline among them")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()
    if not options.cltune.is_file():
        parser.error(f"{options.cltune} does not exist; build it, or name it with --cltune")
    if not 1 <= min(options.columns) <= max(options.columns) <= 2 ** min(options.elements):
        parser.error("a row must have from 1 column to as many as there are elements")
    return options


def peer_of(
    case: Case, matrix: torch.Tensor, k: int
) -> tuple[Callable[[], torch.Tensor], torch.Tensor]:
    """PyTorch's operator, and what its first rows must be, from the definition in fp64."""
    wide = matrix[:CHECKED_ROWS].double()
    if case.problem == "softmax":
        return partial(torch.softmax, matrix, -1), wide.exp() / wide.exp().sum(-1, keepdim=True)
    if case.problem == "topk":
        return lambda: torch.topk(matrix, k).values, wide.sort(descending=True).values[:, :k]
    gamma, beta = torch.rand(2, case.columns, dtype=matrix.dtype, device="cuda")
    centred = wide - wide.mean(-1, keepdim=True)
    normal = centred / (centred.square().mean(-1, keepdim=True) + 1e-5).sqrt()
    operator = partial(torch.nn.functional.layer_norm, matrix, [case.columns], gamma, beta)
    return operator, normal * gamma + beta


def time_peers(case: Case, k: int) -> tuple[float, float]:
    """Of a copy and of PyTorch."""
    matrix = 2 * torch.randn(case.rows, case.columns, dtype=TYPES[case.precision], device="cuda")
    operator, expected = peer_of(case, matrix, k)
    error = float((operator()[:CHECKED_ROWS] - expected).abs().max() / expected.abs().max())
    if not error < TOLERANCES[case.precision]:
        sys.exit(f"error: PyTorch's {case.problem} at {case.size} is off by {error:.3g}")
    return time_copy(matrix), median_ms(operator)


def tune(options: argparse.Namespace, cases: list[Case], database: Path) -> list[Tuned]:
    """The cases of one problem share a command, which spares a start-up for each."""
    flags = {
        "--device": "gpu",
        "--precision": ",".join(options.precisions),
        "--size": ",".join(dict.fromkeys(case.size for case in cases)),
        "--budget": options.budget,
        "--set": [f"k={options.k}"] if cases[0].problem == "topk" else [],
    }
    problem = REPOSITORY / "spaces" / f"{cases[0].problem}.json"
    results = sweep(options.cltune, str(problem), flags, database)
    by_case: dict[tuple[str, str], list[dict[str, object]]] = {}
    for result in results:
        by_case.setdefault((result["case"]["precision"], result["case"]["size"]), []).append(result)
    return [fastest(by_case[case.precision, case.size]) for case in cases]


def cells(row: Row) -> dict[str, str]:
    return {
        "Problem": row.case.problem,
        "Precision": row.case.precision,
        "Elements": f"2^{row.case.log_elements}",
        "Columns": str(row.case.columns),
        "Copy (ms)": f"{row.copy_ms:.4g}",
        "PyTorch (ms)": f"{row.torch_ms:.4g}",
        "cltune (ms)": f"{row.tuned.time_ms:.4g}",
        "Speed-up": f"{row.speed_up:.2f}",
        "Config": " ".join(str(value) for value in row.tuned.config.values()),
    }


def targets_of(rows: list[Row]) -> list[Target]:
    speed_ups: dict[str, list[float]] = {}
    for row in rows:
        if row.case.problem != "topk" and row.case.log_elements == GOAL_LOG_ELEMENTS:
            name = f"{row.case.problem} {row.case.precision}: least speed-up over PyTorch"
            speed_ups.setdefault(name, []).append(row.speed_up)
    return [Target(name, min(values), 1) for name, values in speed_ups.items()]


def main() -> None:
    options = parse_options()
    if not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no NVIDIA GPU")
    torch.manual_seed(0)

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for problem in options.problems:
            sizes = product(options.precisions, options.elements, options.columns)
            cases = [Case(problem, *size) for size in sizes]
            winners = tune(options, cases, Path(folder) / "results.db")
            for case, tuned in zip(cases, winners, strict=True):
                rows.append(Row(case, *time_peers(case, options.k), tuned))
            torch.cuda.empty_cache()

    peers = f"PyTorch {torch.__version__} on {torch.cuda.get_device_name(0)}"
    targets = targets_of(rows)
    print(f"Operators on rows, cold caches, budget {options.budget}. Peer: {peers}.")
    print_table([cells(row) for row in rows])
    print_targets(targets)
    if options.json:
        document = {
            "budget": options.budget,
            "k": options.k,
            "peers": peers,
            "rows": [asdict(row) for row in rows],
            "targets": [target.as_json() for target in targets],
        }
        options.json.write_text(json.dumps(document, indent=2) + "\n")


if __name__ == "__main__":
    main()
