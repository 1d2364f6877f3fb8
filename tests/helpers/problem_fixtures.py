"""A small problem with kernels that fail in every way, and means to watch its sweeps."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

SOURCE = """\
kernel void reference(global const float* input, global float* output) {
  output[get_global_id(0)] = 2 * input[get_global_id(0)];
}

#ifdef MODE
kernel void twice(global float* input, global float* output, int length) {
  const int i = get_global_id(0);
  if (i >= length) return;
  const bool is_last = i == length - 1;
  float result = 2 * input[i];
#if MODE_IS_SLOW
  for (volatile int spin = 0; spin < 2000; ++spin) {}
#elif MODE_IS_BROKEN
  not_opencl;
#elif MODE_IS_CRASH
  *(volatile global float*)(size_t)(length & 8) = 1;
#elif MODE_IS_HANG
  for (volatile int forever = 1; forever;) {}
#elif MODE_IS_OVERRUN
  if (is_last) output[length] = 1;
#elif MODE_IS_UNWRITTEN
  if (is_last) return;
#elif MODE_IS_NAN
  if (i == 7) result = NAN;
#elif MODE_IS_LAST
  if (is_last) result += 0.01f;
#elif MODE_IS_STALL && defined(ON_CARD)
  for (volatile int forever = 1; forever;) {}
#elif MODE_IS_GLITCH && defined(ON_CARD)
  if (is_last) result += 1;
#elif MODE_IS_CLOBBER
  input[i] = 0;
#elif MODE_IS_ENDLESS_BUILD
ENDLESS_MACROS
#endif
  output[i] = result;
}
#endif
""".replace(
    # Expands 10^12 times to nothing, which takes the compiler for ever and no memory.
    "ENDLESS_MACROS",
    "".join(f"#define E{i + 1}{f' E{i}' * 10}\n" for i in range(12)) + "#define E0\nE12",
)


@pytest.fixture
def write_problem(cltune):
    """Writes a problem that doubles a vector, in the ways that `modes` name."""

    def write(modes=("good",), groups=(16,), **changes):
        shape = {"type": "fp32", "shape": ["length"]}
        problem = {
            "source": "twice.cl",
            "case": {"length": {"default": 1000, "known_at": "run"}},
            "parameters": {"MODE": list(modes), "GROUP": list(groups)},
            "buffers": {"input": {"role": "input", **shape}, "output": {"role": "output", **shape}},
            "launches": {
                "kernel": "twice",
                "global": "length",
                "local": "GROUP",
                "arguments": ["input", "output", {"i32": "length"}],
            },
            "reference": {
                "launches": {
                    "kernel": "reference",
                    "global": "length",
                    "arguments": ["input", "output"],
                }
            },
            **changes,
        }
        (cltune.folder / "twice.cl").write_text(SOURCE)
        (cltune.folder / "twice.json").write_text(json.dumps(problem, indent=1))
        return "twice.json"

    return write


@pytest.fixture
def query(cltune):
    def run(sql):
        with closing(sqlite3.connect(cltune.database, timeout=60)) as database:
            return database.execute(sql).fetchall()

    return run


@pytest.fixture
def wait_until():
    def wait(condition):
        for _ in range(2400):
            if condition():
                return
            time.sleep(0.05)
        pytest.fail("it never happened")

    return wait
