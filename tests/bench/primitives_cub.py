"""Compares the tuned primitives with CUB on an NVIDIA GPU: device time, with cold caches."""

import sys
import tempfile
from pathlib import Path

from peers import Target, output_of
from primitives_common import Row, make_parser, report, tune

# The share of CUB's speed to reach at the largest of the usual sizes.
GOALS = {
    "sum": 0.95,
    "inclusive-scan": 0.9,
    "select": 0.8,
    "histogram-u8": 0.8,
    "histogram-fp32": 0.8,
    "sort-u32": 0.7,
    "sort-pairs-u32": 0.7,
}
POWERS = [16, 20, 26]


def build_peer(program: Path, architecture: str) -> Path:
    source = Path(__file__).with_suffix(".cu")
    output_of(["nvcc", "-std=c++17", "-O3", f"-arch={architecture}", source, "-o", program])
    return program


def main() -> None:
    parser = make_parser(__doc__, list(GOALS))
    parser.add_argument("--architecture", default="native", help="for nvcc, such as sm_90")
    parser.add_argument("--device", default="gpu", help="CUDA's first GPU, as cltune takes it")
    options = parser.parse_args()
    if options.build_peer:
        build_peer(options.build_peer, options.architecture)
        return

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        options.db = options.db or Path(folder) / "results.db"
        peer = options.peer or build_peer(Path(folder) / "peer", options.architecture)
        for primitive in options.primitives:
            winners = tune(options, primitive, options.device, options.sizes or POWERS)
            sizes = [str(2**power) for power in winners]
            device, version, *times = output_of([peer.resolve(), primitive, *sizes]).splitlines()
            for (power, tuned), peer_ms in zip(winners.items(), map(float, times), strict=True):
                if tuned.device != device:
                    sys.exit(f"error: cltune ran on {tuned.device}, and CUB on {device}")
                rows.append(Row(primitive, power, tuned.time_ms, peer_ms, tuned))
                print(f"{primitive} 2^{power}: {rows[-1].ratio:.3g} of CUB", file=sys.stderr)
    targets = [
        Target(f"{row.primitive}: share of CUB's speed", row.ratio, GOALS[row.primitive])
        for row in rows
        if row.power == POWERS[-1]
    ]
    report(options, f"CUB {version}", rows, targets)


if __name__ == "__main__":
    main()
