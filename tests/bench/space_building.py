"""Times how long cltune, Kernel Tuner and pyATF take to build spaces of 10^8 combinations.

cltune's time and memory are those of the whole `cltune estimate` command. A peer's time is that of
its constructor alone, in a process of its own. Needs kernel_tuner and pyatf.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import REPOSITORY

NAMES = "ABCDEFGH"
VALUES = list(range(1, 11))
SPACES = {
    "four pairs": ["A * B <= 18", "C % D == 0", "E + F <= 8", "G * H <= 18"],
    "a chain": [
        "A * B <= 32",
        "(B + C) % 2 == 0",
        "C <= D",
        "(D + E) % 2 == 1",
        "E * F >= 20",
        "F + G <= 12",
        "(G + H) % 2 == 0",
    ],
    "one of all eight": ["(A + 3*B + 7*C + 11*D + 13*E + 17*F + 19*G + 23*H) % 100 == 0"],
}


def build_with_kernel_tuner(constraints: list[str]) -> tuple[int, float]:
    from kernel_tuner.searchspace import Searchspace

    start = time.perf_counter()
    space = Searchspace(dict.fromkeys(NAMES, VALUES), constraints, 1024)
    return space.size, time.perf_counter() - start


def build_with_pyatf(constraints: list[str]) -> tuple[int, float]:
    from pyatf import TP, Set
    from pyatf.search_space import SearchSpace

    parameters = []
    for name in NAMES:
        # pyATF takes each constraint with the last parameter that it names.
        own = [text for text in constraints if max(set(text) & set(NAMES)) == name]
        arguments = ", ".join(sorted(set("".join(own)) & set(NAMES)))
        test = eval(f"lambda {arguments}: {' and '.join(own)}") if own else None
        parameters.append(TP(name, Set(*VALUES), test))
    start = time.perf_counter()
    space = SearchSpace(*parameters, verbosity=0)
    return space.constrained_size, time.perf_counter() - start


PEERS = {"Kernel Tuner": build_with_kernel_tuner, "pyATF": build_with_pyatf}


def write_problem(folder: Path, parameters: dict[str, list[int]], constraints: list[str]) -> Path:
    (folder / "k.cl").write_text("kernel void k(global int* out) { *out = 1; }\n")
    launch = {"kernel": "k", "global": 1, "arguments": ["out"]}
    problem = {
        "source": "k.cl",
        "parameters": parameters,
        "constraints": constraints,
        "buffers": {"out": {"role": "output", "type": "i32", "shape": 1}},
        "launches": launch,
        "reference": {"launches": launch},
    }
    (folder / "k.json").write_text(json.dumps(problem))
    return folder / "k.json"


def build_with_cltune(
    cltune: Path, parameters: dict[str, list[int]], constraints: list[str]
) -> tuple[int, float, float]:
    """The size, the seconds, and the megabytes of the largest process."""
    with tempfile.TemporaryDirectory() as name:
        problem = write_problem(Path(name), parameters, constraints)
        command = [str(cltune), "estimate", str(problem), "--json", "--device", "0"]
        start = time.perf_counter()
        process = subprocess.Popen([*command, "--db", f"{name}/r.db"], stdout=subprocess.PIPE)
        assert process.stdout is not None
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
    return json.loads(output)["results"][0]["counts"]["space"], seconds, usage.ru_maxrss / 1e3


def time_peer(peer: str, space: str, size: int, patience: float) -> str:
    command = [sys.executable, __file__, "--peer", peer, "--space", space]
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, timeout=patience, check=True)
    except subprocess.TimeoutExpired:
        return f"over {patience:g}"
    their_size, seconds = json.loads(done.stdout.splitlines()[-1])
    if their_size != size:
        sys.exit(f"error: {peer} finds {their_size} configs in {space!r}, and cltune {size}")
    return f"{seconds:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--patience", type=float, default=60, help="seconds for each peer")
    parser.add_argument("--peer", choices=PEERS, help="run this peer alone, on --space")
    parser.add_argument("--space", choices=SPACES)
    options = parser.parse_args()
    if options.peer:
        print(json.dumps(PEERS[options.peer](SPACES[options.space])))
        return

    print("| Constraints | Valid | cltune (s) | cltune (MB) | Kernel Tuner (s) | pyATF (s) |")
    print("|---" * 6 + "|")
    for space, constraints in SPACES.items():
        parameters = dict.fromkeys(NAMES, VALUES)
        size, seconds, megabytes = build_with_cltune(options.cltune, parameters, constraints)
        peers = " | ".join(time_peer(peer, space, size, options.patience) for peer in PEERS)
        print(f"| {space} | {size:,} | {seconds:.2f} | {megabytes:.0f} | {peers} |", flush=True)

    parameters = dict.fromkeys(NAMES + "IJKLMNO", VALUES)
    size, seconds, megabytes = build_with_cltune(options.cltune, parameters, SPACES["a chain"])
    print(f"| a chain, in 10^15 | about {size:.2g} | {seconds:.2f} | {megabytes:.0f} | | |")


if __name__ == "__main__":
    main()
