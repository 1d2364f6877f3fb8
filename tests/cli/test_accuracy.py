"""--max-error and --precision auto."""

import json

import numpy as np
import pytest

# A wider type and a careful config each spin for longer, so that the order of speeds is known.
SOURCE = """\
#if PRECISION_IS_FP16
#define SPINS 0
typedef half number;
#elif PRECISION_IS_FP32
#define SPINS 3000
typedef float number;
#else
#define SPINS 20000
typedef double number;
#endif
kernel void third(global const number* input, global number* output) {
  for (volatile int spin = 0; spin < SPINS * (SLOPPY ? 1 : 3); ++spin) {}
  output[get_global_id(0)] = input[get_global_id(0)] / 3 * (number)(SLOPPY ? 1.00002 : 1);
}
"""


@pytest.fixture
def third(intel):
    vector = {"type": "precision", "shape": "length"}
    problem = {
        "source": "third.cl",
        "case": {
            "precision": {"values": ["fp32", "fp16", "fp64"]},
            "length": {"default": 10, "known_at": "run"},
        },
        "parameters": {"SLOPPY": [False, True]},
        "buffers": {"input": {"role": "input", **vector}, "output": {"role": "output", **vector}},
        "launches": {"kernel": "third", "global": "length", "arguments": ["input", "output"]},
        "reference": "baseline",
    }
    extension = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    (intel.folder / "third.cl").write_text(extension + SOURCE)
    (intel.folder / "third.json").write_text(json.dumps(problem))
    np.save(intel.folder / "data.npy", np.random.default_rng(3).random(256))
    return ["sweep", "third.json", "--input", "data.npy", "--precision", "auto"]


@pytest.mark.parametrize(
    ("limit", "precision", "sloppy"),
    [(1e-2, "fp16", None), (1e-4, "fp32", True), (1e-6, "fp32", False), (1e-9, "fp64", False)],
)
def test_the_fastest_precision_and_config_within_the_error_win(
    intel, third, limit, precision, sloppy
):
    document = intel.json(*third, "--max-error", limit)
    [chosen] = document["results"]
    assert chosen["case"] == {"precision": precision, "length": 256}
    assert sloppy in (None, chosen["config"]["SLOPPY"])
    assert chosen["error"] <= limit
    assert len(document["rejected"]) == 2
    [stored] = intel.results("best", "--precision", precision)
    assert (stored["config"], stored["error"]) == (chosen["config"], chosen["error"])


def test_the_error_is_that_of_the_users_data(intel, third):
    data = np.load(intel.folder / "data.npy")
    [result] = intel.results(*third[:-1], "fp16", "--max-error", 1e-2)
    rounded = (data.astype("f2") / np.float16(3)).astype("f8")
    assert result["error"] == pytest.approx(
        abs(rounded - data / 3).max() / (data / 3).max(), rel=1e-5
    )

    for scale, words in [(1e-7, "over the limit"), (1e7, "does not fit fp16")]:
        np.save(intel.folder / "data.npy", data * scale)
        done = intel(*third, "--max-error", 1e-2, "--json")
        assert json.loads(done.stdout)["results"][0]["case"]["precision"] == "fp32"
        assert words in done.stderr


@pytest.mark.no_shortcuts
def test_conv2d_on_a_picture(intel):
    intel("sample", "picture.png", "--size", "96x64")
    command = ["sweep", "conv2d", "--input", "picture.png", "--weights", "sobel-x", "--budget", 3]
    [plain] = intel.results(*command)
    assert (plain["case"]["size"], plain["case"]["filter"]) == ("96x64", "3x3")
    assert plain["counts"]["ok"] == 3
    command[5] = "gaussian5"
    [chosen] = intel.results(*command, "--precision", "auto", "--max-error", 1e-5)
    assert chosen["case"]["precision"] != "fp16"


def test_bad_requests(intel, third, write_problem):
    assert "needs --max-error" in intel.error(*third)
    assert "positive number" in intel.error(*third, "--max-error", "-1")
    assert 'did you mean "input"' in intel.error("sweep", "third.json", "--input", "inptu=data.npy")
    assert "but that of data.npy" in intel.error(*third[:4], "--set", "length=5")
    auto = ["--precision", "auto", "--max-error", 1]
    assert "twice has none" in intel.error("sweep", write_problem(), *auto)
    narrow = [*third[:-1], "fp16", "--max-error", 1e-9]
    assert "over the limit of 1e-09" in intel.error(*narrow, code=1)
