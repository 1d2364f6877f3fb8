"""Times PyTorch's work on an NVIDIA GPU as cltune times kernels: on the device, caches cold."""

import statistics
from collections.abc import Callable
from functools import partial

import torch  # type: ignore[import-not-found, unused-ignore]

RUNS = 21


def median_ms(work: Callable[[], object]) -> float:
    """Times with events, after a warm-up in which cuDNN picks its algorithm."""
    scratch = torch.ones(2, torch.cuda.get_device_properties(0).L2_cache_size // 4, device="cuda")
    work()
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(RUNS)]
    # Nothing waits between runs, so the queue stays ahead and Python's overhead is not timed.
    for start, end in events:
        torch.neg(scratch[0], out=scratch[1])
        start.record()
        work()
        end.record()
    torch.cuda.synchronize()
    return float(statistics.median(start.elapsed_time(end) for start, end in events))


def time_copy(image: torch.Tensor) -> float:
    """The faster of the driver's copy and an element-wise kernel."""
    output = torch.empty_like(image)
    ways = [partial(output.copy_, image), partial(torch.mul, image, 1.0, out=output)]
    return min(median_ms(way) for way in ways)
