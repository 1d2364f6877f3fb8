"""What the benchmarks of the primitives share: the cases, the options and the report."""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from peers import REPOSITORY, Target, Tuned, fastest, print_table, print_targets, sweep

SEGMENTS = 1024

# The problem and case of each name. The peers' programs know the same names.
PRIMITIVES = {
    "sum": "reduce precision=fp32 op=sum",
    "min": "reduce precision=fp32 op=min",
    "max": "reduce precision=fp32 op=max",
    "argmax": "reduce precision=fp32 op=argmax",
    "segmented-sum": f"segmented-reduce precision=fp32 op=sum segments={SEGMENTS}",
    "inclusive-scan": "scan precision=fp32 op=sum mode=inclusive",
    "exclusive-scan": "scan precision=fp32 op=sum mode=exclusive",
    "select": "select precision=fp32 keep=greater",
    "histogram-u8": "histogram precision=u8 bins=256",
    "histogram-fp32": "histogram precision=fp32 bins=256",
    "sort-u32": "sort precision=u32 order=ascending payload=none",
    "sort-fp32": "sort precision=fp32 order=ascending payload=none",
    "sort-pairs-u32": "sort precision=u32 order=ascending payload=u32",
    "sort-pairs-fp32": "sort precision=fp32 order=ascending payload=u32",
}


@dataclass(frozen=True)
class Row:
    """One primitive at a size of 2 to the `power`."""

    primitive: str
    power: int
    cltune_ms: float
    peer_ms: float
    tuned: Tuned

    @property
    def ratio(self) -> float:
        return self.peer_ms / self.cltune_ms


def make_parser(description: str | None, names: Sequence[str]) -> argparse.ArgumentParser:
    def known_names(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(names):
            raise argparse.ArgumentTypeError(f"{min(unknown)} is not one of {', '.join(names)}")
        return text.split(",")

    def powers(text: str) -> list[int]:
        values = sorted({int(part) for part in text.split(",")})
        if values[0] < 12 or values[-1] > 28:
            raise argparse.ArgumentTypeError("sizes are powers of two, from 12 to 28")
        return values

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--primitives", type=known_names, default=names, help=",".join(names))
    parser.add_argument("--sizes", type=powers, help="as powers of two, such as 16,20")
    parser.add_argument("--budget", default="24", help="trials for each size, or time for all")
    parser.add_argument("--db", type=Path, help="keep the sweeps here (default: start empty)")
    parser.add_argument("--spaces", type=Path, help="take the problems' files from this folder")
    parser.add_argument("--peer", type=Path, help="the peer's program (default: build it)")
    parser.add_argument("--build-peer", type=Path, metavar="FILE", help="only build that program")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    return parser


def problem_of(options: argparse.Namespace, primitive: str) -> str:
    name = PRIMITIVES[primitive].split()[0]
    return str(options.spaces / f"{name}.json") if options.spaces else name


def case_flags(primitive: str, device: str, powers: Sequence[int]) -> dict[str, list[str]]:
    return {
        "--device": [device],
        "--size": [",".join(str(2**power) for power in powers)],
        "--set": PRIMITIVES[primitive].split()[1:],
    }


def tune(
    options: argparse.Namespace, primitive: str, device: str, powers: Sequence[int]
) -> dict[int, Tuned]:
    """The winner at each size."""
    flags = case_flags(primitive, device, powers) | {"--budget": [options.budget]}
    results = sweep(options.cltune, problem_of(options, primitive), flags, options.db)
    return {
        power: fastest([each for each in results if each["case"]["size"] == 2**power])
        for power in powers
    }


def report(
    options: argparse.Namespace, peer: str, rows: Sequence[Row], targets: Sequence[Target]
) -> None:
    """Prints Markdown, and writes the JSON file if one was asked for."""
    devices = ", ".join(sorted({row.tuned.device for row in rows}))
    print(f"cltune against {peer} on {devices}, budget {options.budget}.")
    lines: list[Mapping[str, str]] = [
        {
            "Primitive": row.primitive,
            "Size": f"2^{row.power}",
            "cltune (ms)": f"{row.cltune_ms:.4g}",
            f"{peer} (ms)": f"{row.peer_ms:.4g}",
            "Speed ratio": f"{row.ratio:.3g}",
            "Config": " ".join(f"{name}={value}" for name, value in row.tuned.config.items()),
        }
        for row in rows
    ]
    print_table(lines)
    print_targets(targets)
    if options.json:
        document = {
            "peer": peer,
            "budget": options.budget,
            "rows": [asdict(row) for row in rows],
            "targets": [target.as_json() for target in targets],
        }
        options.json.write_text(json.dumps(document, indent=2) + "\n")
