"""What the comparisons with other libraries share: sweeps, targets and tables."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]

# A list repeats its flag, as in {"--set": ["op=sum", "mode=inclusive"]}.
Flags = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class Tuned:
    """The winner of one sweep."""

    device: str
    time_ms: float
    baseline_ms: float | None
    config: dict[str, int | str]


@dataclass(frozen=True)
class Target:
    """A figure that should reach `goal`."""

    name: str
    value: float
    goal: float

    @property
    def met(self) -> bool:
        return self.value >= self.goal

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"met": self.met}


def output_of(command: Sequence[str | Path]) -> str:
    """Runs a program, and stops the benchmark if it fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: `{' '.join(map(str, command))}` exited with {done.returncode}")
    return done.stdout


def flag_words(flags: Flags) -> list[str]:
    words = []
    for flag, values in flags.items():
        for value in [values] if isinstance(values, str) else values:
            words += [flag, value]
    return words


def sweep(
    cltune: Path, problem: str, flags: Flags, database: Path | None = None
) -> list[dict[str, Any]]:
    """The `results` of `sweep --json`. Without a database, it starts from an empty one."""
    with tempfile.TemporaryDirectory() as folder:
        words = flag_words({**flags, "--db": str(database or Path(folder) / "results.db")})
        document = json.loads(output_of([cltune.resolve(), "sweep", problem, "--json", *words]))
    return list(document["results"])


def fastest(results: Sequence[Mapping[str, Any]]) -> Tuned:
    """The winner of one case. If several devices were swept, the fastest counts."""
    timed = [each for each in results if each["time_ms"] is not None]
    if not timed:
        sys.exit("error: the sweep timed no config")
    best = min(timed, key=lambda each: each["time_ms"])
    return Tuned(best["device"], best["time_ms"], best["baseline_ms"], best["config"])


def print_table(lines: Sequence[Mapping[str, str]]) -> None:
    if not lines:
        return
    columns = list(dict.fromkeys(column for line in lines for column in line))
    print("\n| " + " | ".join(columns) + " |")
    print("|" + "---|" * len(columns))
    for line in lines:
        print("| " + " | ".join(line.get(column, "") for column in columns) + " |")


def print_targets(targets: Sequence[Target]) -> None:
    print_table(
        [
            {
                "Target": target.name,
                "Measured": f"{target.value:.3g}",
                "Goal": f"{target.goal:g}",
                "Met": "yes" if target.met else "NO",
            }
            for target in targets
        ]
    )
