"""How often the faster of two configs wins while other programs load the CPU in bursts.

The slower config does 10% more of the same arithmetic. The two change places from sweep to sweep.
"""

import argparse
import json
import multiprocessing
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
SOURCE = """\
kernel void iterate(global const float* input, global float* output) {
  float x = input[get_global_id(0)];
  for (int i = 0; i < (EXTRA ? 440 : 400); ++i) x = x * 0.5f + 0.5f;
  output[get_global_id(0)] = x;
}
"""


def make_noise(seed: int) -> None:
    """Bursts of arithmetic and of memory traffic, from a millisecond to a third of a second."""
    generator = random.Random(seed)
    memory = bytearray(32 << 20)
    while True:
        until = time.perf_counter() + 10 ** generator.uniform(-3, -0.5)
        copies = generator.random() < 0.5
        while time.perf_counter() < until:
            if copies:
                memory[: 1 << 22] = memory[-(1 << 22) :]
        time.sleep(10 ** generator.uniform(-3, -0.5))


def sweep(options: argparse.Namespace, folder: Path, number: int) -> bool:
    """Whether the faster config won."""
    vector = {"type": "float", "shape": options.length}
    problem = {
        "source": "iterate.cl",
        "parameters": {"PLACE": [0, 1]},
        "derived": {"EXTRA": f"PLACE == {number % 2}"},
        "buffers": {"input": {"role": "input", **vector}, "output": {"role": "output", **vector}},
        "launches": {
            "kernel": "iterate",
            "global": options.length,
            "local": 64,
            "arguments": ["input", "output"],
        },
        "reference": "baseline",
    }
    (folder / "iterate.json").write_text(json.dumps(problem))
    command = [options.cltune, "sweep", "iterate.json", "--device", "cpu", "--json"]
    done = subprocess.run(
        [*command, "--db", f"{number}.db"], cwd=folder, capture_output=True, check=True
    )
    result = json.loads(done.stdout)["results"][0]
    is_right = bool(result["config"]["PLACE"] != number % 2)
    print(f"{'faster' if is_right else 'SLOWER'} won, in {result['time_ms']:.3f} ms", flush=True)
    return is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", default=str(REPOSITORY / "build/cltune"))
    parser.add_argument("--sweeps", type=int, default=20)
    parser.add_argument("--length", type=int, default=16384, help="sets the kernel's time")
    parser.add_argument("--neighbours", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    for seed in range(options.neighbours):
        multiprocessing.Process(target=make_noise, args=(seed,), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "iterate.cl").write_text(SOURCE)
        wins = sum(sweep(options, Path(folder), number) for number in range(options.sweeps))
    print(f"the faster config won {wins} of {options.sweeps} sweeps")


if __name__ == "__main__":
    main()
