"""Problem files as people save them, their mistakes, and the limits on them."""

import codecs
import json
import resource

import numpy as np
import pytest

TEXT = """\
// Größe: comments may hold "quotes" and /* this */.
{
  "source": "my kernel é.cl", /* beside this file */
  "include": "en-têtes communs",
  "parameters": {"GROUP": [4, 8,],},
  "buffers": {
    "x": {"role": "input", "data": {"file": "données 1.npy"}},
    "y": {"role": "output", "type": "fp32", "shape": 64, "expected": {"expression": "2 * i"}},
  },
  "launches": [{"kernel": "twice", "global": 64, "local": "GROUP", "arguments": ["x", "y",]},],
}
"""
SOURCE = """\
#include "facteur à.h"
kernel void twice(global const float* x, global float* y) {
  y[get_global_id(0)] = FACTOR * x[get_global_id(0)];
}
"""
SAVED = {
    "plain": lambda text: text.encode(),
    "bom and crlf": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def save_project(cltune, save, text=TEXT):
    folder = cltune.folder / "Mes Documents (été)"
    (folder / "en-têtes communs").mkdir(parents=True)
    (folder / "en-têtes communs/facteur à.h").write_bytes(save("#define FACTOR \\\n  2\n"))
    (folder / "my kernel é.cl").write_bytes(save(SOURCE))
    np.save(folder / "données 1.npy", np.arange(64, dtype=np.float32))
    (folder / "problème 1.json").write_bytes(save(text))
    return folder / "problème 1.json"


@pytest.mark.parametrize("way", SAVED)
def test_a_project_is_tuned_however_it_was_saved(intel, way):
    [result] = intel.results("sweep", save_project(intel, SAVED[way]))
    assert (result["counts"]["ok"], result["verified_by"]) == (2, "expected")


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [("parameters", "paramters", 5), ("expected", "expcted", 8), ("global", "Global", 10)],
)
def test_a_misspelt_key_gets_its_line_and_a_suggestion(cltune, way, right, wrong, line):
    problem = save_project(cltune, SAVED[way], TEXT.replace(f'"{right}"', f'"{wrong}"'))
    message = cltune.error("estimate", problem)
    assert f"problème 1.json:{line}: " in message
    assert f'unknown key "{wrong}"; did you mean "{right}"?' in message


def test_weights_from_a_spreadsheet_filter_as_plain_ones_do(intel):
    np.save(intel.folder / "in.npy", np.random.default_rng(0).random((8, 8), np.float32))
    (intel.folder / "plain.txt").write_text("0.5 -1 0.25\n1 2 3\n")
    (intel.folder / "poids é.csv").write_bytes(SAVED["bom and crlf"]("0,5;-1;0,25;\n1;2;3;\n;;;\n"))
    for weights, output in [("plain.txt", "a.npy"), ("poids é.csv", "sortie é.npy")]:
        intel("run", "conv2d", "--input", "in.npy", "--weights", weights, "--output", output)
    assert np.array_equal(np.load(intel.folder / "a.npy"), np.load(intel.folder / "sortie é.npy"))


@pytest.mark.parametrize(
    ("key", "value", "expression", "cause"),
    [
        ("constraints", ["64 // (GROUP - 16) > 0"], "64 // (GROUP - 16) > 0", "division by zero"),
        ("derived", {"N": "1 % (GROUP - 16)"}, "1 % (GROUP - 16)", "division by zero"),
        ("constraints", ["GROUP ** 16 > 0"], "GROUP ** 16 > 0", "overflow"),
        ("derived", {"n": "length << 62"}, "length << 62", "overflow"),
        ("constraints", ["GROUP > 1", "GROUP > 16"], "GROUP > 16", "no config is left"),
        ("parameters", {"GROUP": "range(8, 4)"}, "range(8, 4)", "no values"),
    ],
)
def test_the_expression_at_fault_is_named(cltune, write_problem, key, value, expression, cause):
    problem = write_problem(**{key: value})
    lines = (cltune.folder / problem).read_text().splitlines()
    line = 1 + next(index for index, text in enumerate(lines) if expression in text)
    message = cltune.error("sweep", problem)
    assert f"twice.json:{line}: " in message
    assert f'in "{expression}"' in message
    assert cause in message


def refusal_of(cltune, *arguments):
    """The message, from a process that is killed if it computes for long before refusing."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    with cltune.start(*arguments, preexec_fn=limit) as process:
        _, message = process.communicate()
    assert process.returncode == 2, message
    return message


def group_of(values):
    return {"parameters": {"GROUP": values}}


def fields_of(count):
    return {f"n{index}": {"default": list(range(1, 11))} for index in range(count)}


WIDE = {"GROUP": "range(1, 1000)", "B": "range(1000)"}
LIMITS = {
    "file size": ({"description": "x" * 2**20}, "1.0 MiB"),
    "json nesting": ({"description": json.loads("[" * 64 + "]" * 64)}, "64 levels"),
    "expression nesting": (group_of("(" * 5000 + "1" + ")" * 5000), "200 levels"),
    "expression length": (group_of("1" + " " * 20000), "16384 bytes"),
    "range": (group_of("range(2**62)"), "100000 items"),
    "comprehension": (group_of("[a for a in range(9999) for b in range(9999)]"), "100000 items"),
    "idle loops": (group_of("[a for a in range(9999) for b in range(9999) if 0]"), "5000000 steps"),
    "power": (group_of("9 ** 9 ** 9 ** 9"), "overflow"),
    "computed values": (group_of("range(1, 65537)"), "65535 values"),
    "listed values": (group_of(list(range(1, 65537))), "65535 values"),
    "cases": ({"case": {"length": {"default": 8}, **fields_of(30)}}, "10000"),
    "buffer": ({"case": {"length": {"range": [1, 2**62], "default": 2**31}}}, "2147483648"),
    "costly constraint": (
        {"parameters": WIDE, "constraints": ["sum([i * GROUP for i in range(50000)]) > B"]},
        "200000000 steps",
    ),
    "endless constraint": (
        {
            "parameters": WIDE,
            "constraints": ["any([0 for i in range(9999) for j in range(9999) if GROUP < -B])"],
        },
        "steps",
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_each_limit_is_refused_quickly(cltune, write_problem, name):
    changes, words = LIMITS[name]
    assert words in refusal_of(cltune, "sweep", write_problem(**changes))


def test_includes_that_multiply_are_refused_quickly(cltune, write_problem):
    problem = write_problem()
    (cltune.folder / "twice.cl").write_text('#include "0.h"\n')
    for level in range(40):
        (cltune.folder / f"{level}.h").write_text(f'#include "{level + 1}.h"\n' * 2)
    assert "20000 times" in refusal_of(cltune, "sweep", problem)
    (cltune.folder / "40.h").write_text("//" + "x" * 2**20)
    assert "16 MiB" in refusal_of(cltune, "sweep", problem)


def test_a_vast_space_is_estimated_but_not_listed(cltune, write_problem):
    problem = write_problem(parameters={"GROUP": [8], **{f"P{i}": "range(10)" for i in range(18)}})
    assert cltune.results("estimate", problem)[0]["counts"]["space"] == pytest.approx(
        1e18, rel=0.01
    )
    assert "too many" in refusal_of(cltune, "sweep", problem, "--strategy", "exhaustive")
