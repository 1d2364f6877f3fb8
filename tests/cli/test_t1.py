"""T1 files, counted against Python's own evaluation and tuned on a real runtime."""

import json
import math

import numpy as np
import pytest

EXAMPLES = [
    "bat_GEMM-CAFF",
    "hub_convolution_milo",
    "hub_gemm_milo",
    "hub_hotspot_milo",
    "ktt_CoulombSum2dScript",
    "ktt_KernelTuningCudaScript",
]

SOURCE = """\
kernel void scale(global const float* a, global const int* b, global float* result, float factor,
                  int length, local float* staged) {
  for (int k = 0; k < step; ++k) {
    const int at = (get_group_id(0) * step + k) * block_size_x + get_local_id(0);
    if (at >= length || get_num_groups(0) != GROUPS) return;
    staged[get_local_id(0)] = factor * a[at];
    result[at] = staged[get_local_id(0)] + b[at] + OFFSET + (step == 3 && at == length - 1);
  }
}
"""


def count_in_python(space):
    """One loop for each parameter, with each condition inside the last one that it reads."""
    parameters = {item["Name"]: eval(item["Values"]) for item in space["TuningParameters"]}
    conditions = [item["Expression"] for item in space.get("Conditions", [])]
    reads = {text: set(compile(text, "", "eval").co_names) for text in conditions}
    read = [name for name in parameters if any(name in names for names in reads.values())]
    clauses = ["for _ in [0]"]
    for index, name in enumerate(read):
        clauses.append(f"for {name} in {parameters[name]}")
        for text, names in reads.items():
            if name in names and names.isdisjoint(read[index + 1 :]):
                clauses.append(f"if ({text})")
    free = math.prod(len(values) for name, values in parameters.items() if name not in read)
    return free * eval(f"sum(1 {' '.join(clauses)})")


@pytest.fixture
def write_t1(cltune):
    def write(sections=None, **changes):
        vector = {"MemoryType": "Vector", "Type": "float", "Size": "ProblemSize[0]"}
        read = {**vector, "AccessType": "ReadOnly"}
        raw = {"FillType": "BinaryRaw", "DataSource": "b.bin"}
        kernel = {
            "Language": "OpenCL",
            "KernelName": "scale",
            "KernelFile": "scale.cl",
            "CompilerOptions": ["-DOFFSET=3", "-DGROUPS=grid_size_x", "-std=c++11"],
            "LocalSize": {"X": "block_size_x"},
            "ProblemSize": [1000],
            "GridDivX": ["block_size_x", "step"],
            "Arguments": [
                {**read, "Name": "a", "FillType": "Generator", "DataSource": "i / 2"},
                {**read, "Name": "b", "Type": "int32", **raw},
                {**vector, "Name": "result", "AccessType": "WriteOnly", "FillValue": 0},
                {"MemoryType": "Scalar", "Type": "float", "FillValue": 2.0},
                {"MemoryType": "Scalar", "Type": "int32", "FillValue": 1000},
                {"MemoryType": "Local", "Type": "float", "Size": "block_size_x"},
            ],
            "ReferenceArguments": [
                {
                    "Name": "right",
                    "TargetName": "result",
                    "FillType": "Generator",
                    "DataSource": "3 * i + 3",
                    "ValidationMethod": "SideBySideComparison",
                    "ValidationThreshold": 0.1,
                }
            ],
            **changes,
        }
        space = {
            "TuningParameters": [
                {"Name": "block_size_x", "Type": "int", "Values": "[8, 16]", "Default": 16},
                {"Name": "step", "Type": "int", "Values": "list(range(1, 4))", "Default": 2},
            ],
            "Conditions": [{"Expression": "block_size_x * step != 8", "Parameters": []}],
        }
        document = {"ConfigurationSpace": space, "KernelSpecification": kernel, **(sections or {})}
        (cltune.folder / "scale.json").write_text(json.dumps(document, indent=1))
        (cltune.folder / "scale.cl").write_text("// Kernel Tuner defines grid_size_x.\n" + SOURCE)
        (2 * np.arange(1000, dtype=np.int32)).tofile(cltune.folder / "b.bin")
        return "scale.json"

    return write


@pytest.mark.parametrize("name", EXAMPLES)
def test_real_files_count_as_in_python(cltune, repository, name):
    path = repository.parent / f"shared/data/t1-t4/examples/{name}.json"
    if not path.exists():
        pytest.skip("the T1 examples are not beside the repository")
    [result] = cltune.results("estimate", path)
    assert result["counts"]["space"] == count_in_python(
        json.loads(path.read_text())["ConfigurationSpace"]
    )


def test_a_t1_problem_is_tuned_and_verified(intel, write_t1):
    done = intel("sweep", write_t1(), "--strategy", "exhaustive", "--json")
    [result] = json.loads(done.stdout)["results"]
    assert (result["counts"]["ok"], result["counts"]["wrong"]) == (3, 2)
    assert result["config"]["step"] != 3
    assert result["baseline_config"] == {"block_size_x": 16, "step": 2}
    assert result["verified_by"] == "expected"
    assert "-std=c++11 is no OpenCL option" in done.stderr
    assert intel.results("best", "scale")[0]["config"] == result["config"]


def test_the_budget_holds_and_no_reference_is_unverified(intel, write_t1):
    sections = {
        "Budget": {"Type": "ConfigurationCount", "BudgetValue": 2},
        "Search": {"Name": "Random"},
    }
    [result] = intel.results("sweep", write_t1(sections, ReferenceArguments=[]))
    assert (result["counts"]["tried"], result["verified_by"]) == (2, None)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"Language": "CUDA"}, "only OpenCL kernels can be run"),
        ({"KernelFile": "gone.cl"}, "gone.cl"),
        ({"LocalSize": {"X": "threads"}}, 'unknown name "threads"'),
    ],
)
def test_what_cannot_be_run_is_still_counted(cltune, write_t1, changes, words):
    problem = write_t1(**changes)
    assert cltune.results("estimate", problem)[0]["counts"]["space"] == 5
    assert words in cltune.error("sweep", problem)


def test_buffers_too_large_for_the_device_are_still_counted(cltune, write_t1):
    huge = {"MemoryType": "Vector", "Type": "double", "Size": 2**31 - 1}
    problem = write_t1(Arguments=[huge] * 200, ReferenceArguments=[])
    assert cltune.results("estimate", problem)[0]["counts"]["space"] == 5
    assert "too large" in cltune.error("sweep", problem)
