"""emulator_binary.py SOURCE OUTPUT: builds a source into a binary that the FPGA emulator loads."""

import sys
from ctypes import (
    CDLL,
    byref,
    c_char_p,
    c_size_t,
    c_uint64,
    c_void_p,
    cast,
    create_string_buffer,
    sizeof,
)
from pathlib import Path

ACCELERATOR, BINARY_SIZES, BINARIES = 8, 0x1165, 0x1166

opencl = CDLL("libOpenCL.so.1")
opencl.clCreateContext.restype = opencl.clCreateProgramWithSource.restype = c_void_p
platforms, device = (c_void_p * 8)(), c_void_p()
opencl.clGetPlatformIDs(8, platforms, None)
assert any(
    opencl.clGetDeviceIDs(c_void_p(platform), c_uint64(ACCELERATOR), 1, byref(device), None) == 0
    for platform in platforms
    if platform
)
context = c_void_p(opencl.clCreateContext(None, 1, byref(device), None, None, None))
source = c_char_p(Path(sys.argv[1]).read_bytes())
program = c_void_p(opencl.clCreateProgramWithSource(context, 1, byref(source), None, None))
assert opencl.clBuildProgram(program, 1, byref(device), b"-DON_CARD", None, None) == 0

size = c_size_t()
opencl.clGetProgramInfo(program, BINARY_SIZES, c_size_t(sizeof(size)), byref(size), None)
binary = create_string_buffer(size.value)
pointer = cast(binary, c_void_p)
opencl.clGetProgramInfo(program, BINARIES, c_size_t(sizeof(pointer)), byref(pointer), None)
Path(sys.argv[2]).write_bytes(binary.raw)
