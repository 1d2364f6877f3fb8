"""Compares tuned conv2d-separable with a plain copy on an NVIDIA GPU."""

import sys

import torch  # type: ignore[import-not-found, unused-ignore]
from conv2d_common import Row, parse_options, report, tune
from peers import Target
from torch_timing import time_copy


def main() -> None:
    options = parse_options(__doc__, side=8192, problem="conv2d-separable")
    if not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no NVIDIA GPU")
    image = torch.rand(options.side, options.side, device="cuda")
    rows, targets = [], []
    for size in options.filters:
        tuned = {} if options.peers_only else {"fp32": tune(options, "gpu", size, "fp32")}
        copy_ms = time_copy(image)
        rows.append(Row(size, {"copy": copy_ms}, tuned))
        if tuned:
            share = copy_ms / tuned["fp32"].time_ms
            targets.append(Target(f"{size}x{size}: share of a copy's speed", share, 0.9))
    peers = f"PyTorch {torch.__version__} on {torch.cuda.get_device_name(0)}"
    report(options, peers, rows, targets)


if __name__ == "__main__":
    main()
