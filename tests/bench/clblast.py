"""CLBlast through ctypes, with its own tuners and as much OpenCL as they need."""

import ctypes
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from ctypes import byref, c_float, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Parameters = dict[str, int]

ALL_DEVICES, DEVICE_NAME, COPY_HOST_POINTER = 0xFFFFFFFF, 0x102B, 1 << 5
ROW_MAJOR, NO_TRANSPOSE, CROSS_CORRELATION, SINGLE = 101, 111, 151, 32
TIMED_OUT = 124


@dataclass(frozen=True)
class Convolution:
    """Of one image, with square filters and the same padding on all sides."""

    channels: int
    filters: int
    side: int
    taps: int
    stride: int
    padding: int

    @property
    def output_side(self) -> int:
        return (self.side + 2 * self.padding - self.taps) // self.stride + 1


class ClblastError(Exception):
    pass


def check(status: int, what: str) -> None:
    if status != 0:
        raise ClblastError(f"{what} gave status {status}")


def sizes(*values: int) -> list[c_size_t]:
    return [c_size_t(value) for value in values]


class Clblast:
    """On the first device of that name."""

    def __init__(self, device_name: str) -> None:
        try:
            self.cl, self.blas = ctypes.CDLL("libOpenCL.so.1"), ctypes.CDLL("libclblast.so.1")
        except OSError as error:
            sys.exit(f"error: {error}; Debian has libclblast1 and clblast-utils")
        for maker in (
            self.cl.clCreateContext,
            self.cl.clCreateCommandQueue,
            self.cl.clCreateBuffer,
        ):
            maker.restype = c_void_p
        self.device, self.tuner_flags = self._find(device_name)
        made = self.cl.clCreateContext(None, 1, byref(self.device), None, None, None)
        self.context = c_void_p(made)
        made = self.cl.clCreateCommandQueue(self.context, self.device, c_uint64(0), None)
        self.queue = c_void_p(made)

    def _find(self, wanted: str) -> tuple[c_void_p, list[str]]:
        platforms = (c_void_p * 16)()
        self.cl.clGetPlatformIDs(16, platforms, None)
        for platform_number, platform in enumerate(filter(None, platforms)):
            devices = (c_void_p * 16)()
            self.cl.clGetDeviceIDs(c_void_p(platform), c_uint64(ALL_DEVICES), 16, devices, None)
            for number, device in enumerate(map(c_void_p, filter(None, devices))):
                name = ctypes.create_string_buffer(256)
                self.cl.clGetDeviceInfo(device, DEVICE_NAME, c_size_t(256), name, None)
                if name.value.decode().strip() == wanted:
                    return device, ["-platform", str(platform_number), "-device", str(number)]
        sys.exit(f"error: OpenCL has no device named {wanted}")

    def upload(self, array: Floats) -> c_void_p:
        data = np.ascontiguousarray(array).ctypes.data_as(c_void_p)
        flags = c_uint64(COPY_HOST_POINTER)
        return c_void_p(
            self.cl.clCreateBuffer(self.context, flags, *sizes(array.nbytes), data, None)
        )

    def download(self, buffer: c_void_p, shape: Sequence[int]) -> Floats:
        array = np.empty(shape, np.float32)
        place, data = sizes(0, array.nbytes), array.ctypes.data_as(c_void_p)
        status = self.cl.clEnqueueReadBuffer(self.queue, buffer, 1, *place, data, 0, None, None)
        check(status, "clEnqueueReadBuffer")
        return array

    def gemm(
        self, side: int, buffers: Sequence[c_void_p], transposes: Sequence[bool]
    ) -> Callable[[], int]:
        left, right, output = ([buffer, *sizes(0, side)] for buffer in buffers)
        layout = [ROW_MAJOR, *(NO_TRANSPOSE + each for each in transposes)]
        operands = [c_float(1), *left, *right, c_float(0), *output]
        shape = sizes(side, side, side)
        return partial(self.blas.CLBlastSgemm, *layout, *shape, *operands, byref(self.queue), None)

    def convgemm(self, layer: Convolution, buffers: Sequence[c_void_p]) -> Callable[[], int]:
        pairs = (layer.side, layer.taps, layer.padding, layer.stride, 1)
        shape = sizes(layer.channels, *(each for each in pairs for _ in "yx"), layer.filters, 1)
        operands = [each for buffer in buffers for each in (buffer, c_size_t(0))]
        routine = self.blas.CLBlastSconvgemm
        return partial(routine, CROSS_CORRELATION, *shape, *operands, byref(self.queue), None)

    def median_ms(self, routine: Callable[[], int], runs: int = 7, calls: int = 4) -> float:
        """By the host's clock, of several calls in a row, so that starting them hardly counts."""
        times = []
        for _ in range(1 + runs):
            start = time.perf_counter()
            for _ in range(calls):
                check(routine(), "CLBlast")
            check(self.cl.clFinish(self.queue), "clFinish")
            times.append(1000 * (time.perf_counter() - start) / calls)
        return statistics.median(times[1:])

    def override(self, kernel: str, parameters: Parameters) -> None:
        count = len(parameters)
        names = (ctypes.c_char_p * count)(*(name.encode() for name in parameters))
        values = (c_size_t * count)(*parameters.values())
        status = self.blas.CLBlastOverrideParameters(
            self.device, kernel.encode(), SINGLE, c_size_t(count), names, values
        )
        check(status, "CLBlastOverrideParameters")

    def tune(self, kernel: str, flags: Sequence[str], seconds: float) -> list[Parameters]:
        """What its tuner found right, fastest first.

        The tuner writes its files only at the end of a stage, so this reads the table that it
        prints, and can stop it at any time.
        """
        tuner = [f"clblast_tuner_{kernel.lower()}", *self.tuner_flags, *flags]
        command = ["timeout", str(seconds), "stdbuf", "-oL", *tuner]
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        table = re.sub(r"\x1b\[\d+m", "", done.stdout)
        if done.returncode != 0:
            how = "was stopped" if done.returncode == TIMED_OUT else f"gave {done.returncode}"
            print(f"warning: {tuner[0]} {how} before its end", file=sys.stderr)
        print(
            *re.findall(r"\* (?:\(\d/\d\)|Found \d|Exploring).*", table),
            sep="\n",
            file=sys.stderr,
        )
        names, found = [], []
        for line in table.splitlines():
            if line.startswith("* Parameters explored:"):
                names = line.partition(":")[2].split()
            elif "results match" in line:
                cells = line.split("|")
                parameters = dict(zip(names, map(int, cells[3].split()), strict=True))
                found.append((float(cells[-3]), parameters))
        if not found:
            sys.exit(f"error: `{' '.join(tuner)}` timed nothing, and gave {done.returncode}")
        return [parameters for _, parameters in sorted(found, key=lambda each: -each[0])]
