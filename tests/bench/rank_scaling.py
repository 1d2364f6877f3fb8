"""How a sweep scales over ranks whose devices only wait, and where rank 0 limits it."""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from peers import REPOSITORY, Target, print_table, print_targets

PARAMETERS = {name: list(range(1, 11)) for name in "ABCDE"}


@dataclass(frozen=True)
class Run:
    trials: int
    whole_s: float
    # From the first stored trial to the last.
    search_s: float

    @property
    def rate(self) -> float:
        return self.trials / self.whole_s


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--ranks", default="4,16", help="to compare with one")
    parser.add_argument("--wait", type=float, default=1, help="seconds that a trial takes")
    parser.add_argument("--rounds", type=int, default=40, help="trials for each rank")
    parser.add_argument("--flood", type=int, default=3000, help="trials that take no time")
    return parser.parse_args()


def write_problem(folder: Path) -> None:
    """As long a source as conv2d's, so that a trial's messages have a real size."""
    problem = {
        "source": "wait.cl",
        "parameters": PARAMETERS,
        "buffers": {"out": {"role": "output", "type": "i32", "shape": 1}},
        "launches": {"kernel": "wait", "global": 1, "arguments": ["out"]},
        "reference": "baseline",
    }
    text = "".join(path.read_text() for path in sorted(REPOSITORY.glob("kernels/conv2d*")))
    padding = "".join(f"constant int padding_{i} = 0;\n" for i in range(len(text) // 32))
    (folder / "wait.cl").write_text(padding + "kernel void wait(global int* out) {}\n")
    (folder / "wait.json").write_text(json.dumps(problem))


def sweep(cltune: Path, ranks: int, wait_s: float, trials: int, strategy: str) -> Run:
    devices = [{"name": "Waiting", "hardware": f"card-{i}"} for i in range(ranks)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_problem(folder)
        environment = os.environ | {
            "WAITING": json.dumps({"devices": devices, "seconds": wait_s}),
            "CLTUNE_WORKER": str(Path(__file__).with_name("waiting_worker.py")),
            "CLTUNE_LOCK_DIR": name,
            "CLTUNE_RATES": "100000,1000000",
            "OCL_ICD_VENDORS": "waiting",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_btl": "self,tcp",
            "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_oob_tcp_if_include": "lo",
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }
        command = ["mpirun", "--oversubscribe", "-n", str(ranks), str(cltune.resolve()), "sweep"]
        command += ["wait.json", "--db=results.db", f"--budget={trials}", f"--strategy={strategy}"]
        command += ["--jobs=1", "--meter=none", "--heat-check=off"]
        start = time.monotonic()
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        whole_s = time.monotonic() - start
        with closing(sqlite3.connect(folder / "results.db")) as database:
            dates = [row[0] for row in database.execute("SELECT created_at FROM trials ORDER BY 1")]
    first, last = (datetime.fromisoformat(dates[i].rstrip("Z")) for i in (0, -1))
    return Run(len(dates), whole_s, (last - first).total_seconds())


def main() -> None:
    options = parse_options()
    counts = [1, *map(int, options.ranks.split(","))]
    runs = {n: sweep(options.cltune, n, options.wait, n * options.rounds, "auto") for n in counts}
    shares = {n: run.rate / runs[1].rate / n for n, run in runs.items()}
    print(f"Trials of {options.wait:g} s; whole commands, with MPI's start and the confirmation.")
    print_table(
        [
            {"Ranks": str(n), "Trials": str(run.trials), "Seconds": f"{run.whole_s:.1f}"}
            | {"Trials a second": f"{run.rate:.2f}", "Of linear": f"{shares[n]:.3f}"}
            for n, run in runs.items()
        ]
    )
    lines = []
    for strategy in ("auto", "random"):
        flood = sweep(options.cltune, counts[-1], 0, options.flood, strategy)
        rate = flood.trials / flood.search_s
        lines.append({"Strategy": strategy, "Trials a second, with no wait": f"{rate:.0f}"})
    print_table(lines)
    print_targets([Target(f"{counts[-1]} ranks, of linear", shares[counts[-1]], 0.9)])


if __name__ == "__main__":
    main()
