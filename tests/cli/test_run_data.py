"""Conditional, complex, folded and partly used buffers, and the case that data give."""

import json
import shutil
import subprocess

import numpy as np
import pytest

SOURCE = """\
#include <cltune/collectives.h>
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if PRECISION_IS_FP32
typedef float Element;
#elif PRECISION_IS_FP64
typedef double Element;
#else
typedef long Element;
#endif

kernel void keep(global const Element* input, global const Element* criterion,
                 global const ushort* tags, global Element* kept, global uint* count,
                 global ushort* kept_tags, int size) {
  uint length = 0;
  for (int i = 0; i < size; ++i) {
    if (FLAGGED ? criterion[i] == 0 : input[i] <= criterion[0]) continue;
#if TAG_IS_U16
    kept_tags[length] = tags[i];
#endif
    kept[length++] = input[i];
  }
#if FAULT_IS_LITTER
  if (length < size) kept[length] = 77;
#elif FAULT_IS_SHORT
  --length;
#elif FAULT_IS_LAST
  kept[length - 1] = 77;
#elif FAULT_IS_ABSENT
  kept_tags[0] = 1;
#endif
  *count = length;
}

kernel void add(global const Element* input, global const Element* steps, global Element* output,
                int row_length) {
  const int i = get_global_id(0);
  output[i] = input[i] + steps[i % row_length];
}
"""
LENGTH = {"range": [0, 1000], "default": 50, "known_at": "run"}
PRECISION = {"values": ["fp32", "fp64", "i64"]}
FLAT = {"type": "precision", "shape": "size"}
TAGS = {"when": "tag != 'none'", "type": "tag", "shape": "size"}
KEEP_LAUNCH = {
    "kernel": "keep",
    "global": "min(size, 1)",
    "arguments": ["input", "criterion", "tags", "kept", "count", "kept_tags", {"i32": "size"}],
}
KEEP = {
    "case": {
        "precision": PRECISION,
        "size": LENGTH,
        "flagged": {"values": [False, True]},
        "tag": {"values": ["none", "u8", "u16"]},
    },
    "parameters": {"FAULT": ["none", "litter", "short", "last", "absent"]},
    "buffers": {
        "input": {"role": "input", **FLAT, "data": {"choice": [-1, 2, "'nan'", "'inf'", "'-0'"]}},
        "criterion": {
            "role": "input",
            "type": "precision",
            "shape": "flagged ? size : 1",
            "data": {"constant": 1},
            "default": {"constant": 0},
        },
        "tags": {"role": "input", **TAGS},
        "kept": {"role": "output", **FLAT, "used": "count"},
        "count": {"role": "output", "type": "u32", "shape": 1},
        "kept_tags": {"role": "output", **TAGS, "used": "count"},
    },
    "launches": KEEP_LAUNCH,
    "reference": {"launches": KEEP_LAUNCH},
}
NUMBERS = {"type": "precision", "complex": "complex"}
ADD_LAUNCH = {
    "kernel": "add",
    "global": "rows * row_length",
    "arguments": ["input", "steps", "output", {"i32": "row_length"}],
}
ADD = {
    "case": {
        "precision": PRECISION,
        "complex": {"values": [False, True]},
        "size": {**LENGTH, "extent": ["gaps", "rows"]},
    },
    "derived": {"FLAGGED": False, "row_length": "(gaps + 1) * (complex ? 2 : 1)"},
    "buffers": {
        "input": {
            "role": "input",
            **NUMBERS,
            "shape": ["rows", "gaps + 1"],
            "extra_dimensions": "fold",
        },
        "steps": {"role": "input", **NUMBERS, "shape": "gaps + 1"},
        "output": {"role": "output", **NUMBERS, "shape": ["rows", "gaps + 1"]},
    },
    "launches": ADD_LAUNCH,
    "reference": {"launches": ADD_LAUNCH},
}
CONSUMER = """\
#include "keep.h"
#include "device.h"
int main(void) {
  const Device device = open_device();
  cl_command_queue in_order = clCreateCommandQueue(device.context, device.id, 0, NULL);
  float data[] = {3, -1, 5}, zero = 0;
  cl_uint count = 9;
  cl_event done;
  keep_twice_case values = keep_twice_default_case();
  keep_twice_buffers buffers = {0};
  keep_twice_kernel kernel;
  EXPECT(keep_twice_build(&kernel, device.context, device.id, &values) == CL_SUCCESS);
  buffers.criterion = upload(&device, &zero, sizeof zero);
  buffers.count = upload(&device, &count, sizeof count);
  values.size = 0;
  EXPECT(keep_twice_enqueue(&kernel, in_order, &values, &buffers, 0, NULL, &done) == CL_SUCCESS);
  values.size = 3;
  EXPECT(keep_twice_enqueue(&kernel, in_order, &values, &buffers, 0, NULL, NULL) != CL_SUCCESS);
  buffers.input = upload(&device, data, sizeof data);
  buffers.kept = upload(&device, data, sizeof data);
  EXPECT(clWaitForEvents(1, &done) == CL_SUCCESS);
  EXPECT(keep_twice_enqueue(&kernel, in_order, &values, &buffers, 0, NULL, &done) == CL_SUCCESS);
  EXPECT(clWaitForEvents(1, &done) == CL_SUCCESS);
  download(&device, buffers.count, done, &count, sizeof count);
  return count != 2;
}
"""


@pytest.fixture
def tool(intel):
    (intel.folder / "data.cl").write_text("#define CLTUNE_GROUP_SIZE 1\n" + SOURCE)
    for name, problem in {"keep": KEEP, "add-rows": ADD}.items():
        (intel.folder / f"{name}.json").write_text(json.dumps({"source": "data.cl", **problem}))
    return intel


def save(tool, **arrays):
    for name, array in arrays.items():
        np.save(tool.folder / f"{name}.npy", array)


def assert_holds(tool, name, expected):
    got = np.load(tool.folder / f"{name}.npy")
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


def test_a_default_stands_in_and_only_the_used_part_is_written(tool):
    save(tool, x=np.array([3.0, -1, 0, 5]))
    done = tool("run", "keep.json", "--input", "x.npy", "-o", "out.npy")
    assert_holds(tool, "out", np.array([3.0, 5]))
    assert "not written" not in done.stderr


def test_long_integers_and_literals_are_not_rounded(tool):
    values = 2**62 + np.arange(4)
    save(tool, x=values)
    command = ["run", "keep.json", "--input", "x.npy", "-o", "out.npy"]
    tool(*command, "--input", f"criterion={2**62 + 1}")
    assert_holds(tool, "out", values[2:])
    save(tool, x=values.astype(np.uint64))
    tool(*command, "--precision", "i64")
    assert_holds(tool, "out", values)
    assert "x.npy holds integers that are rounded in fp32" in tool(*command).stderr


def test_the_inputs_choose_the_case_and_every_bit_is_kept(tool):
    values = np.array([0x7FA00001, 0xFFC12345, 0x80000000, 1, 7], np.uint32).view(np.float32)
    tags = np.arange(5, dtype=np.uint16)
    save(tool, x=values, flags=tags < 4, tags=tags)
    inputs = ["--input", "tags=tags.npy", "--input", "x.npy", "--input", "flags.npy"]
    report = tool.json("run", "keep.json", *inputs, "-o", "kept_tags=t.npy", "-o", "out.npy")
    assert report["case"] == {"precision": "fp32", "size": 5, "flagged": True, "tag": "u16"}
    assert report["outputs"] == {"kept": "out.npy", "kept_tags": "t.npy"}
    assert report["output"] == "t.npy"
    assert_holds(tool, "out", values[:4])
    assert_holds(tool, "t", tags[:4])
    assert '"kept_tags" is not written' in tool("run", "keep.json", *inputs, "-o", "o.npy").stderr
    [result] = tool.results("sweep", "keep.json", *inputs, "--set", "FAULT=none")
    assert result["case"] == report["case"]


def test_an_empty_input_gives_an_empty_output_and_nothing_to_tune(tool):
    save(tool, x=np.zeros(0))
    tool("run", "keep.json", "--input", "x.npy", "-o", "out.npy", "-o", "count.npy")
    assert_holds(tool, "out", np.zeros(0))
    assert_holds(tool, "count", np.zeros(1, np.uint32))
    assert "nothing to tune" in tool.error("sweep", "keep.json", "--size", 0)


@pytest.mark.parametrize(
    ("shape", "kind", "step_kind"),
    [
        ((2, 3, 4), np.float64, np.float32),
        ((4,), np.float32, np.complex128),
        ((3, 4), np.complex128, np.int8),
        ((2, 0, 4), np.complex64, np.complex64),
    ],
)
def test_leading_dimensions_fold_and_real_data_widen(tool, shape, kind, step_kind):
    def numbers(shape, kind):
        real = np.arange(np.prod(shape)).reshape(shape)
        return (real * (1 - 2j) if np.dtype(kind).kind == "c" else real).astype(kind)

    values, steps = numbers(shape, kind), numbers(4, step_kind)
    save(tool, x=np.asfortranarray(values), steps=steps)
    tool("run", "add-rows.json", "--input", "x.npy", "--weights", "steps.npy", "-o", "out.npy")
    output = np.load(tool.folder / "out.npy")
    assert (output.real.dtype, output.shape) == (values.real.dtype, shape)
    assert output.dtype.kind == (values + steps).dtype.kind
    np.testing.assert_array_equal(output, values + steps)


def test_a_sweep_compares_the_count_and_the_used_part_only(tool):
    [result] = tool.results("sweep", "keep.json", "--strategy", "exhaustive")
    assert (result["counts"]["ok"], result["counts"]["wrong"]) == (2, 3)
    assert result["config"]["FAULT"] in ("none", "litter")


def test_nan_is_a_result_where_the_data_hold_it(tool):
    save(tool, x=np.full(3, np.nan))
    [result] = tool.results("sweep", "add-rows.json", "--input", "x.npy")
    assert result["counts"]["ok"] == 1
    assert result["case"] == {"precision": "fp64", "complex": False, "size": "2x1"}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("keep.json --input x.npy -o out.npy -o ./out.npy", "two outputs would go to"),
        ("keep.json --input x.npy -o kept_tags=out.npy", "only where tag != 'none'"),
        ("keep.json --input x.npy -o out.npy -o a.npy -o b.npy", "leaves none for b.npy"),
        (
            "keep.json --input x.npy --input 1,2 -o out.npy",
            '1,2 has a length of 2, and "criterion" must be 1',
        ),
        ("keep.json --input x.npy --input criterion=0.5 -o out.npy", "does not fit i64"),
        ("keep.json --input x.npy --set tag=u8 -o out.npy", "add --input tags=FILE"),
        ("keep.json --input z.npy -o out.npy", "z.npy is complex"),
        ("add-rows.json --input z.npy --input z.npy -o out.png", "an image cannot be complex"),
    ],
)
def test_data_that_do_not_fit_are_refused(tool, command, words):
    save(tool, x=np.arange(3), z=np.ones(3, np.complex64))
    assert words in tool.error("run", *command.split())
    assert not list(tool.folder.glob("out.*"))


def test_a_header_takes_null_for_buffers_that_are_absent_or_empty(tool, repository):
    problem = {**KEEP, "source": "data.cl", "launches": {**KEEP_LAUNCH, "repeat": 2}}
    (tool.folder / "keep-twice.json").write_text(json.dumps(problem))
    tool("sweep", "keep-twice.json", "--set", "FAULT=none")
    tool("export", "keep-twice.json", "-o", "keep.h")
    shutil.copy(repository / "tests/consumers/header_c/device.h", tool.folder)
    (tool.folder / "main.c").write_text(CONSUMER)
    for command in ("gcc -std=c99 -Wall -Wextra -Werror main.c -lOpenCL", "./a.out"):
        subprocess.run(command.split(), cwd=tool.folder, env=tool.env, check=True, timeout=200)


def test_list_takes_one_problem(tool):
    [problem] = tool.json("list", "add-rows.json")["problems"]
    assert problem["name"] == "add-rows"
    assert 'did you mean "conv2d"' in tool.error("list", "conv2")
