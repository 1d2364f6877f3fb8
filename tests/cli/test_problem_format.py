"""Each part of the problem format, with kernels whose results NumPy knows."""

import json
import shutil

import numpy as np
import pytest

LENGTH = 64
INDICES = np.arange(LENGTH)


def buffer(role, kind="float", shape=LENGTH, **more):
    return {"role": role, "type": kind, "shape": shape, **more}


def write(cltune, source, buffers, arguments, launch=None, **more):
    problem = {
        "source": "k.cl",
        "parameters": {"OFF": [0, 1]},
        "buffers": buffers,
        "launches": {"kernel": "k", "global": LENGTH, "arguments": arguments, **(launch or {})},
        **more,
    }
    (cltune.folder / "k.cl").write_text("#define I get_global_id(0)\n" + source)
    (cltune.folder / "k.json").write_text(json.dumps(problem, indent=1))
    return "k.json"


def expecting(cltune, values, role="output", **more):
    np.save(cltune.folder / "expected.npy", values)
    return {"role": role, "expected": {"file": "expected.npy"}, **more}


def assert_only_off_is_wrong(cltune, problem, verified_by="expected"):
    [result] = cltune.results("sweep", problem)
    assert (result["config"]["OFF"], result["verified_by"]) == (0, verified_by)
    assert (result["counts"]["ok"], result["counts"]["wrong"]) == (1, 1)


def test_scalar_vector_struct_local_and_null_arguments(cltune):
    source = """
    typedef struct { char tag; float2 pair; short last; } Packed;
    kernel void k(global float* out, long big, float3 three, uchar4 same, Packed packed,
                  local float* shared, global float* absent) {
      shared[get_local_id(0)] = I;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[I] = shared[7 - get_local_id(0)] + (big >> 40) + three.z + same.w + packed.tag
               + packed.pair.y + packed.last + (absent ? 1000 : 0) + OFF;
    }"""
    arguments = [
        "out",
        {"long": "3 * 2 ** 40"},
        {"float3": [1, 2, 0.5]},
        {"uchar4": 7},
        {"struct": [{"char": -2}, {"float2": [0, 0.25]}, {"short": 100}]},
        {"local": "8 * 4"},
        None,
    ]
    expected = (INDICES ^ 7) + 3 + 0.5 + 7 - 2 + 0.25 + 100
    buffers = {"out": expecting(cltune, expected.astype("f4"))}
    assert_only_off_is_wrong(cltune, write(cltune, source, buffers, arguments, {"local": 8}))


def test_local_arguments_count_against_the_devices_memory(cltune):
    source = "kernel void k(global float* out, local float* shared) { out[I] = 1; }"
    problem = write(cltune, source, {"out": buffer("output")}, ["out", {"local": "OFF * 2 ** 40"}])
    assert cltune.results("estimate", problem)[0]["counts"]["pruned"] == 1


def test_every_kind_of_data(cltune):
    stored = np.linspace(-1, 1, LENGTH)
    np.save(cltune.folder / "my data é.npy", stored)
    (INDICES * 3).astype("<i2").tofile(cltune.folder / "raw.bin")
    source = """
    kernel void k(global const float* file, global const short* raw, global const long* constant_,
                  global const int2* formula, global const float* normal, global float* out) {
      out[I] = file[I] + raw[I] + (constant_[I] & 7) + formula[I].y + (normal[I] > 40) + OFF;
    }"""
    buffers = {
        "file": buffer("input", data={"file": "my data é.npy"}),
        "raw": buffer("input", "short", data={"raw": "raw.bin"}),
        "constant": buffer("input", "long", data={"constant": "2 ** 62 + 5"}),
        "formula": buffer("input", "int2", [8, 8], data={"expression": "100 * i0 + i1 * i2 + i"}),
        "normal": buffer("input", data={"normal": [50, 1]}),
    }
    formula = 100 * (INDICES // 8) + INDICES % 8 + 2 * INDICES + 1
    buffers["out"] = expecting(cltune, stored + 3 * INDICES + 5 + formula + 1, type="float")
    assert_only_off_is_wrong(cltune, write(cltune, source, buffers, list(buffers)))


def test_an_in_place_buffer_is_restored_before_every_run(cltune):
    # A run on data that an earlier one left would never end.
    source = """kernel void k(volatile global int* data) {
      while (data[I] != I) {}
      data[I] = -I - 1 + OFF;
    }"""
    data = buffer("inout", "int", data={"expression": "i"}, expected={"expression": "-i - 1"})
    assert_only_off_is_wrong(cltune, write(cltune, source, {"data": data}, ["data"]))


# PoCL takes an image where a buffer is due, and Oclgrind does not.
@pytest.mark.parametrize("runtime", ["cltune", "oclgrind"])
def test_images_and_samplers(request, runtime):
    cltune = request.getfixturevalue(runtime)
    pixels = np.random.default_rng(1).integers(0, 256, (8, 16, 4), dtype="u1")
    np.save(cltune.folder / "pixels.npy", pixels)
    source = """
    kernel void k(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
      const int2 at = (int2)(I, get_global_id(1));
      write_imagef(to, at, read_imagef(from, sampler, at + (int2)(1 + OFF, 0)).wzyx);
    }"""
    shifted = np.pad(pixels[:, 1:, ::-1], ((0, 0), (0, 1), (0, 0))).astype("f4") / 255
    buffers = {
        "from": {
            "role": "input",
            "image": "rgba",
            "normalised": True,
            "data": {"file": "pixels.npy"},
        },
        "to": expecting(cltune, shifted, image="rgba"),
    }
    arguments = ["from", {"sampler": {"addressing": "clamp"}}, "to"]
    problem = write(cltune, source, buffers, arguments, {"global": [16, 8]})
    assert_only_off_is_wrong(cltune, problem)
    cltune("run", problem, "--input", "pixels.npy", "--output", "out.npy")
    np.testing.assert_allclose(np.load(cltune.folder / "out.npy"), shifted, atol=1e-6)


def test_joined_sources_include_folders_and_options(cltune):
    for name, text in [("a b/one.h", "#define ONE 1"), ("c/two.h", "#define TWO 2")]:
        (cltune.folder / name).parent.mkdir()
        (cltune.folder / name).write_text(text)
    (cltune.folder / "first.cl").write_text('#include <one.h>\n#include "two.h"')
    source = """kernel void k(global int* out) {
      out[I] = ONE + TWO + THREE;
    #ifdef SPOILT
      out[I] = 0;
    #endif
    }"""
    problem = write(
        cltune,
        source,
        {"out": buffer("output", "int", expected={"constant": 6})},
        ["out"],
        include="a b",
        options=["-I c -DTHREE=3", {"when": "OFF", "add": "-DSPOILT"}],
    )
    path = cltune.folder / problem
    path.write_text(path.read_text().replace('"k.cl"', '["first.cl", "k.cl"]'))
    assert_only_off_is_wrong(cltune, problem)


def test_the_default_tolerance_follows_the_size_of_the_results(cltune):
    source = "kernel void k(global float* out) { out[I] = (I + 1) * (1 + OFF * 0.01f) * 1e-12f; }"
    problem = write(cltune, source, {"out": buffer("output")}, ["out"], reference="baseline")
    assert_only_off_is_wrong(cltune, problem, "baseline")


def test_with_no_reference_results_are_loudly_unverified(cltune):
    source = "kernel void k(global float* out) { if (!OFF) out[I] = 1; }"
    problem = write(cltune, source, {"out": buffer("output")}, ["out"])
    for command in [("sweep", problem), ("best",)]:
        done = cltune(*command)
        assert "UNVERIFIED" in done.stdout
        assert "UNVERIFIED" in done.stderr
    [result] = cltune.results("best")
    assert (result["verified"], result["verified_by"]) == (False, None)
    assert (result["config"]["OFF"], result["counts"]["wrong"]) == (0, 1)


def test_partly_written_outputs(cltune):
    source = "kernel void k(global float* out) { if (OFF || I < 16) out[I] = 1; }"
    arguments = (cltune, source, {"out": buffer("output")}, ["out"])
    assert cltune.results("sweep", write(*arguments))[0]["counts"]["wrong"] == 1
    assert "leaves 48 output" in cltune("sweep", write(*arguments, reference="baseline")).stderr


def test_a_baseline_that_the_device_cannot_take_gives_way_to_the_nearest(cltune):
    source = "kernel void k(global float* out) { out[I] = SCALE; }"
    launch = {"local": "OFF ? 8 : 2 ** 20"}
    more = {"reference": "baseline", "options": "-DSCALE=3"}
    problem = write(cltune, source, {"out": buffer("output")}, ["out"], launch, **more)
    assert cltune.results("sweep", problem)[0]["config"] == {"OFF": 1}


def test_large_data_of_the_users_do_not_let_a_wrong_config_pass(cltune):
    source = """kernel void k(global float* x, global float* y, global float* out) {
      out[I] = (x[I] + y[I]) * (1 + 0.001f * OFF);
    }"""
    out = buffer("output", tolerance={"relative": 1e-5})
    buffers = {"x": buffer("input"), "y": buffer("input"), "out": out}
    problem = write(cltune, source, buffers, list(buffers), reference="baseline")
    np.save(cltune.folder / "big.npy", INDICES * 1e6)
    data = ["--input", "big.npy", "--weights", "big.npy"]
    assert cltune.results("sweep", problem, *data)[0]["counts"]["wrong"] == 1
    cltune("run", problem, "--input", "big.npy", "--input", "big.npy", "-o", "out.npy")
    np.testing.assert_allclose(np.load(cltune.folder / "out.npy"), INDICES * 2e6)
    cltune("sweep", problem, *data, "--max-error", 0.1)
    assert "under --max-error" in cltune("run", problem, *data, "-o", "out.npy").stderr


def test_a_reference_that_adds_to_its_output_is_refused(cltune):
    source = "kernel void k(global float* out) { out[I] += 1; }"
    problem = write(cltune, source, {"out": buffer("output")}, ["out"], reference="baseline")
    assert '"inout"' in cltune.error("sweep", problem, code=1)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"data": {"file": "absent.npy"}}, "absent.npy"),
        ({"data": {"file": "expected.npy"}}, 'is 3, and "in" must be 64'),
        ({"data": {"expression": "1 // (i - 5)"}}, "1 // (i - 5)"),
        ({"data": {"expression": "i + OFF"}}, "depends on OFF"),
        ({"type": "uchar", "data": {"expression": "i * 5"}}, "element 52"),
        ({"type": "double", "image": "r"}, "at most 32 bits"),
        ({"role": "inoutt"}, 'did you mean "inout"'),
    ],
)
def test_bad_buffers_are_named_with_their_line(cltune, changes, words):
    np.save(cltune.folder / "expected.npy", np.zeros(3))
    buffers = {"in": {**buffer("input"), **changes}, "out": buffer("output")}
    message = cltune.error("sweep", write(cltune, "", buffers, ["in", "out"]))
    assert "k.json:" in message
    assert words in message


def test_edits_make_trials_stale_and_moving_the_folder_does_not(intel):
    source = """#include "step.h"
    kernel void k(global const float* in, global float* out) { out[I] = in[I] + STEP; }"""
    buffers = {"in": buffer("input", data={"file": "in.npy"}), "out": buffer("output")}
    files = [write(intel, source, buffers, ["in", "out"], reference="baseline")]
    (intel.folder / "step.h").write_text("#define STEP 1")
    np.save(intel.folder / "in.npy", np.zeros(LENGTH))
    intel("sweep", "k.json")
    moved = intel.folder / "moved é"
    moved.mkdir()
    for name in [*files, "k.cl", "step.h", "in.npy"]:
        shutil.move(intel.folder / name, moved)

    def tried():
        return intel.results("sweep", moved / "k.json")[0]["counts"]["tried"]

    assert tried() == 0
    for edit in [
        lambda: (moved / "step.h").write_text("#define STEP 2"),
        lambda: np.save(moved / "in.npy", np.ones(LENGTH)),
        lambda: (moved / "k.cl").write_text((moved / "k.cl").read_text().replace("+", "-")),
    ]:
        edit()
        assert intel.results("best") == []
        assert tried() == 2


COUNTING = "kernel void k(global float* out) { out[I] = I + OFF; }"
COUNTED = {"out": buffer("output", expected={"expression": "i"})}


def test_a_shared_part_adds_to_a_problem_and_is_stored_with_it(intel):
    part = intel.folder / "part.json"
    shared = {
        "parameters": {"OFF": [5], "SPARE": [1, 2, 3]},
        "derived": {"SHIFT": "0 * SPARE"},
        "constraints": ["SPARE == 2"],
    }
    part.write_text(json.dumps(shared))
    write(intel, COUNTING.replace("OFF", "OFF + SHIFT"), COUNTED, ["out"], uses="part.json")
    assert_only_off_is_wrong(intel, "k.json")

    part.write_text(json.dumps(shared | {"derived": {"SHIFT": "1 - SPARE"}}))
    assert intel.results("best", "k.json") == []
    [result] = intel.results("sweep", "k.json")
    assert result["config"] == {"OFF": 1, "SPARE": 2}

    for name in ("part.json", "k.json", "k.cl"):
        (intel.folder / name).unlink()
    assert intel.results("best", "k")[0]["config"] == result["config"]
    intel("export", "k", "-o", "k.h")
    assert "derived_SHIFT" in (intel.folder / "k.h").read_text()


@pytest.mark.parametrize(
    ("part", "words"),
    [(None, "part.json"), ('{"source": "k.cl"}', "source"), ('{\n"derived": {"A": "B"}}', ":2")],
)
def test_a_bad_shared_part_is_named(cltune, part, words):
    if part:
        (cltune.folder / "part.json").write_text(part)
    message = cltune.error("sweep", write(cltune, COUNTING, COUNTED, ["out"], uses="part.json"))
    assert "part.json" in message
    assert words in message


def test_setup_launches_come_first_and_are_not_timed(intel):
    # Timed with the other launch, the setup would take hundreds of times as long.
    source = """
    kernel void fill(global float* table) {
      volatile int spins = 0;
      while (spins < 100000) ++spins;
      table[I] = I;
    }
    kernel void k(global const float* table, global float* out) { out[I] = table[I]; }"""
    buffers = {**COUNTED, "table": buffer("scratch")}
    main = {"kernel": "k", "global": LENGTH, "arguments": ["table", "out"]}
    fill = {"kernel": "fill", "global": LENGTH, "arguments": ["table"], "setup": "OFF == 1"}
    [result] = intel.results("sweep", write(intel, source, buffers, [], launches=[fill, main]))
    assert (result["counts"]["ok"], result["config"]["OFF"]) == (2, 1)
    assert result["baseline_ms"] > 10 * result["time_ms"]

    write(intel, source, buffers, [], launches=[main, fill | {"setup": True}])
    assert "a setup launch must come before all others" in intel.error("sweep", "k.json")


def test_a_start_may_be_an_expression_of_the_case(intel):
    more = {
        "case": {"wanted": {"default": 1}},
        "parameters": {"OFF": [1, 2, 4, 8, 16]},
        "starts": [{"config": {"OFF": {"expression": "2 * wanted + 1"}}}],
    }
    np.save(intel.folder / "in.npy", np.zeros(LENGTH, "f4"))
    problem = write(intel, COUNTING, {"out": buffer("inout")}, ["out"], **more)
    run = ["run", problem, "--input", "in.npy", "-o", "out.npy"]
    for wanted, nearest in [(4, 8), (50, 16)]:
        assert intel.json(*run, f"--set=wanted={wanted}")["config"] == {"OFF": nearest}

    more["starts"] = [{"config": {"OFF": {"expression": "OFF + 1"}}}]
    assert "OFF" in intel.error("sweep", write(intel, COUNTING, COUNTED, ["out"], **more))


def test_the_examples_compute_what_they_say(intel, repository):
    plate = np.random.default_rng(2).random((37, 53), dtype="f4")
    np.save(intel.folder / "plate.npy", plate)
    heated = plate.copy()
    for _ in range(2):
        around = heated[:-2, 1:-1] + heated[2:, 1:-1] + heated[1:-1, :-2] + heated[1:-1, 2:]
        heated[1:-1, 1:-1] += 0.2 * (around - 4 * heated[1:-1, 1:-1])
    for name, expected in [("transpose", plate.T), ("stencil", heated)]:
        problem = repository / f"examples/{name}.json"
        [result] = intel.results("sweep", problem, "--input", "plate.npy", "--budget", 12)
        assert (result["case"]["size"], result["counts"]["ok"]) == ("53x37", 12)
        assert intel.json("run", problem, "--input", "plate.npy", "-o", "out.npy")["tuned"]
        np.testing.assert_allclose(np.load(intel.folder / "out.npy"), expected, atol=1e-6)
