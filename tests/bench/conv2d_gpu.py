"""Compares tuned conv2d with a plain copy, NPP and cuDNN on an NVIDIA GPU."""

import ctypes
import ctypes.util
import os
import sys
from functools import partial
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]
from conv2d_common import Row, baseline_targets, parse_options, report, require_same, tune
from peers import Target
from torch_timing import median_ms, time_copy

GOAL_TFLOPS = 45
FP16_FILTERS = [3, 5]


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class StreamContext(ctypes.Structure):
    """NppStreamContext."""

    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_bytes_per_block", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


class Npp:
    def __init__(self) -> None:
        toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64" / "libnppif.so"
        library = str(toolkit) if toolkit.exists() else ctypes.util.find_library("nppif")
        if library is None:
            sys.exit("error: libnppif was not found; set CUDA_HOME to the CUDA toolkit's folder")
        self._filter = ctypes.CDLL(library).nppiFilter_32f_C1R_Ctx
        gpu = torch.cuda.get_device_properties(0)
        self._context = StreamContext(
            stream=torch.cuda.current_stream().cuda_stream,
            multiprocessors=gpu.multi_processor_count,
            threads_per_multiprocessor=gpu.max_threads_per_multi_processor,
            threads_per_block=1024,
            shared_bytes_per_block=gpu.shared_memory_per_block,
            major=gpu.major,
            minor=gpu.minor,
        )

    def convolve(self, image: torch.Tensor, weights: torch.Tensor, output: torch.Tensor) -> None:
        """Reads beyond `image` for the border, so it must be a view into a padded tensor."""
        size = len(weights)
        status = self._filter(
            ctypes.c_void_p(image.data_ptr()),
            image.stride(0) * image.element_size(),
            ctypes.c_void_p(output.data_ptr()),
            output.stride(0) * output.element_size(),
            Pair(image.shape[1], image.shape[0]),
            ctypes.c_void_p(weights.data_ptr()),
            Pair(size, size),
            Pair(size // 2, size // 2),
            self._context,
        )
        if status != 0:
            sys.exit(f"error: nppiFilter_32f_C1R_Ctx returned {status}")


def correlate(image: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    padded = torch.nn.functional.pad(image.double(), [len(weights) // 2] * 4)
    height, width = image.shape
    total = torch.zeros_like(image, dtype=torch.float64)
    for y, row in enumerate(weights.tolist()):
        for x, weight in enumerate(row):
            total.add_(padded[y : y + height, x : x + width], alpha=weight)
    return total


def time_peers(npp: Npp, side: int, size: int) -> dict[str, float]:
    image = torch.rand(side, side, device="cuda")
    weights = torch.rand(size, size, device="cuda") * 2 / size**2
    expected = correlate(image, weights)

    # NPP is given its zero border for free, wide enough to keep the rows aligned. It flips
    # the filter, so it gets a flipped one.
    margin = 128
    padded = torch.nn.functional.pad(image, [margin] * 4)[margin:-margin, margin:-margin]
    output = torch.full_like(image, torch.nan)
    npp_ms = median_ms(partial(npp.convolve, padded, weights.flip(0, 1), output))
    # For 3x3 and 5x5 it replicates the edge whatever lies beyond, so compare the interior.
    interior = slice(size // 2, side - size // 2)
    require_same("NPP", size, float((output - expected)[interior, interior].abs().max()))

    cudnn = partial(
        torch.nn.functional.conv2d, image[None, None], weights[None, None], padding=size // 2
    )
    cudnn_ms = median_ms(cudnn)
    require_same("cuDNN", size, float((cudnn()[0, 0] - expected).abs().max()))
    return {"copy": time_copy(image), "NPP": npp_ms, "cuDNN": cudnn_ms}


def targets_of(row: Row, side: int) -> list[Target]:
    size = row.filter
    time_ms = row.tuned["fp32"].time_ms
    gigaflop = 2 * size**2 * side**2 / 1e9
    copy_ms = row.peers_ms["copy"]
    if size <= 5:
        figures = [("share of a copy's speed", copy_ms / time_ms, 0.95)]
    elif size == 7:
        limit_ms = max(copy_ms, gigaflop / GOAL_TFLOPS)
        name = f"share of the lower of a copy's speed and {GOAL_TFLOPS} TFLOP/s"
        figures = [(name, limit_ms / time_ms, 0.9)]
    else:
        figures = [("TFLOP/s", gigaflop / time_ms, GOAL_TFLOPS)]
    figures.append(("speed-up over NPP", row.peers_ms["NPP"] / time_ms, 5 if size >= 7 else 1))
    figures.append(("speed-up over cuDNN", row.peers_ms["cuDNN"] / time_ms, 1))
    if "fp16" in row.tuned:
        figures.append(("fp16 speed-up over fp32", time_ms / row.tuned["fp16"].time_ms, 1.7))
    targets = [Target(f"{size}x{size}: {name}", value, goal) for name, value, goal in figures]
    return targets + baseline_targets(row)


def main() -> None:
    options = parse_options(__doc__, side=8192)
    if not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no NVIDIA GPU")
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    npp = Npp()

    rows = []
    for size in options.filters:
        precisions = ["fp32", "fp16"] if size in FP16_FILTERS else ["fp32"]
        tuned = {
            precision: tune(options, "gpu", size, precision)
            for precision in precisions
            if not options.peers_only
        }
        rows.append(Row(size, time_peers(npp, options.side, size), tuned))
        torch.cuda.empty_cache()

    targets = [target for row in rows if row.tuned for target in targets_of(row, options.side)]
    peers = f"NPP and PyTorch {torch.__version__} on {torch.cuda.get_device_name(0)}"
    report(options, peers, rows, targets)


if __name__ == "__main__":
    main()
