"""What the conv2d benchmarks share: options, the tuner's side, and the report."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from peers import REPOSITORY, Target, Tuned, fastest, print_table, print_targets, sweep


@dataclass(frozen=True)
class Options:
    cltune: Path
    problem: str
    budget: str
    filters: list[int]
    side: int
    peers_only: bool
    json: Path | None


@dataclass(frozen=True)
class Row:
    """Everything measured for one filter size. `tuned` is keyed by precision."""

    filter: int
    peers_ms: dict[str, float]
    tuned: dict[str, Tuned]


def odd_sizes(text: str) -> list[int]:
    sizes = [int(part) for part in text.split(",")]
    if any(size % 2 == 0 or not 1 <= size <= 31 for size in sizes):
        raise argparse.ArgumentTypeError("filters must be odd sizes from 1 to 31")
    return sizes


def parse_options(description: str | None, side: int, problem: str = "conv2d") -> Options:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--problem", default=problem, help="its name or its file")
    parser.add_argument("--budget", default="100", help="trials, or time, for each sweep")
    parser.add_argument("--filters", type=odd_sizes, default=[3, 5, 7, 9, 11, 15])
    parser.add_argument("--side", type=int, default=side, help="of the square image")
    parser.add_argument("--peers-only", action="store_true", help="do not run cltune")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    options = Options(**vars(parser.parse_args()))
    if not options.peers_only and not options.cltune.is_file():
        parser.error(f"{options.cltune} does not exist; build it, or name it with --cltune")
    return options


def tune(options: Options, device: str, size: int, precision: str) -> Tuned:
    """Sweeps from an empty database. If several devices match, the fastest counts."""
    flags = {
        "--device": device,
        "--filter": str(size),
        "--size": f"{options.side}x{options.side}",
        "--precision": precision,
        "--budget": options.budget,
    }
    return fastest(sweep(options.cltune, options.problem, flags))


def require_same(peer: str, size: int, error: float) -> None:
    """Stops unless `error`, a peer's largest on outputs near 0.5, is only fp32 rounding."""
    if not error < 1e-5:
        sys.exit(f"error: {peer} is not the {size}x{size} correlation: it is off by {error:.3g}")


def baseline_targets(row: Row) -> list[Target]:
    tuned = row.tuned["fp32"]
    if tuned.baseline_ms is None:
        return []
    name = f"{row.filter}x{row.filter}: speed-up over the baseline"
    return [Target(name, tuned.baseline_ms / tuned.time_ms, 3)]


def time_cells(row: Row) -> dict[str, str]:
    times_ms = {f"cltune {precision}": each.time_ms for precision, each in row.tuned.items()}
    if "fp32" in row.tuned and (baseline_ms := row.tuned["fp32"].baseline_ms) is not None:
        times_ms["baseline"] = baseline_ms
    cells = {f"{name} (ms)": f"{ms:.4g}" for name, ms in (row.peers_ms | times_ms).items()}
    return {"Filter": str(row.filter)} | cells


def report(options: Options, peers: str, rows: Sequence[Row], targets: Sequence[Target]) -> None:
    """Prints Markdown, and writes the JSON file if one was asked for."""
    print(f"{options.problem}, {options.side}x{options.side}, cold caches. Peers: {peers}.")
    for device in sorted({each.device for row in rows for each in row.tuned.values()}):
        print(f"cltune: {device}, budget {options.budget}.")
    print_table([time_cells(row) for row in rows])
    print_targets(targets)
    print_table(
        [
            {"Filter": str(row.filter), "Precision": precision}
            | {name: str(value) for name, value in each.config.items()}
            for row in rows
            for precision, each in row.tuned.items()
        ]
    )
    if options.json:
        document = {
            "side": options.side,
            "budget": options.budget,
            "peers": peers,
            "rows": [asdict(row) for row in rows],
            "targets": [target.as_json() for target in targets],
        }
        options.json.write_text(json.dumps(document, indent=2) + "\n")
