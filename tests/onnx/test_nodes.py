"""ONNX's own tests of its operators, through `cltune infer`.

By default they are joined into a few models, which leave out most of those that would each build
a program. CLTUNE_ALL_NODE_TESTS=1 runs every one by itself, and those converted from PyTorch.
"""

import os
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import compose, helper, numpy_helper

DATA = Path("/usr/share/libonnx-testdata/data")
RUNS_ALL = os.environ.get("CLTUNE_ALL_NODE_TESTS") == "1"

OPERATORS = set(
    """Add AveragePool BatchNormalization Cast Clip Concat Constant ConstantOfShape Conv Div Dropout
    Expand Flatten Gather Gemm GlobalAveragePool GlobalMaxPool HardSigmoid HardSwish Identity
    LeakyRelu MatMul MaxPool Mul Pad Reciprocal ReduceMean Relu Reshape Shape Sigmoid Slice Softmax
    Sqrt Squeeze Sub Sum Transpose Unsqueeze""".split()  # noqa: SIM905
)

# The tests of those operators that are refused, and what the error says.
REFUSED = {
    r"batchnorm_.*_training_mode": "training mode is not supported",
    r"training_dropout(_default)?(_mask)?": "training mode is not supported",
    r"identity_(opt|sequence)": "is not a tensor",
    r"cast(like)?_.*STRING.*": "string",
    r"cast(like)?_.*BFLOAT16.*": "bfloat16",
}

# Where a shape or a type is built into the program, only these run by default.
COSTLY = {"AveragePool", "Cast", "Conv", "Gemm", "MatMul", "MaxPool", "ReduceMean"}
CHOSEN = {
    "averagepool_2d_ceil",
    "cast_FLOAT_to_FLOAT16",
    "conv_with_autopad_same",
    "gemm_all_attributes",
    "matmul_4d",
    "maxpool_2d_uint8",
    "maxpool_with_argmax_2d_precomputed_strides",
    "reduce_mean_do_not_keepdims_random",
}


class Case:
    def __init__(self, folder):
        self.name = folder.name.removeprefix("test_")
        self.path = folder / "model.onnx"
        self.model = onnx.load(self.path)
        self.operators = {node.op_type for node in self.model.graph.node}
        self.opset = self.model.opset_import[0].version
        self.inputs = sorted(folder.glob("test_data_set_0/input_*.pb"))
        self.outputs = sorted(folder.glob("test_data_set_0/output_*.pb"))
        reasons = [reason for names, reason in REFUSED.items() if re.fullmatch(names, self.name)]
        self.refusal = reasons[0] if reasons else None

    def check(self, found):
        for ours, path in zip(found, self.outputs, strict=True):
            theirs = numpy_helper.to_array(onnx.load_tensor(path))
            theirs = theirs.astype(np.uint8) if theirs.dtype == bool else theirs
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), self.name
            # The tolerances of ONNX's own runner.
            np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-7, err_msg=self.name)


def cases_in(suite):
    cases = [Case(folder) for folder in sorted((DATA / suite).glob("test_*"))]
    return [case for case in cases if case.operators <= OPERATORS]


NODES = cases_in("node")
QUICK = [
    case
    for case in NODES
    if not case.refusal and (case.name in CHOSEN or not case.operators & COSTLY)
]
SINGLE = NODES + cases_in("pytorch-converted") if RUNS_ALL else []

pytestmark = pytest.mark.skipif(not NODES, reason="libonnx-testdata is not installed")


@pytest.fixture
def cltune_with_cache(intel, program_cache):
    intel.env["XDG_CACHE_HOME"] = str(program_cache)
    return intel


def run(cltune, model, cases):
    inputs = [f"--input={path}" for case in cases for path in case.inputs]
    files = [[f"{case.name}_{path.stem}.npy" for path in case.outputs] for case in cases]
    outputs = [f"--output={file}" for group in files for file in group]
    report = cltune.json("infer", model, "--runs=0", *inputs, *outputs)
    for case, group in zip(cases, files, strict=True):
        case.check([np.load(cltune.folder / file) for file in group])
    return report


def test_the_quick_tests_cover_every_operator():
    assert set().union(*(case.operators for case in QUICK)) == OPERATORS


# Of these operators, only Softmax and Dropout changed their meaning, by operator set 13.
@pytest.mark.parametrize("is_old", [False, True])
def test_joined(cltune_with_cache, is_old):
    cases = [case for case in QUICK if (case.opset < 13) == is_old]
    graph = onnx.GraphProto()
    for case in cases:
        graph.MergeFrom(compose.add_prefix_graph(case.model.graph, f"{case.name}/"))
    opset = helper.make_opsetid("", max(case.opset for case in cases))
    onnx.save(
        helper.make_model(graph, opset_imports=[opset]), cltune_with_cache.folder / "all.onnx"
    )
    report = run(cltune_with_cache, "all.onnx", cases)
    # Data that the host had folded would be no input of the network.
    ports = {port["name"] for port in report["inputs"]}
    for case in cases:
        if not case.operators & {"Constant", "ConstantOfShape"}:
            assert f"{case.name}/{case.model.graph.input[0].name}" in ports


@pytest.mark.parametrize("case", [case for case in NODES if case.refusal], ids=lambda c: c.name)
def test_refused(cltune, case):
    inputs = [f"--input={path}" for path in case.inputs]
    assert case.refusal in cltune.error("infer", case.path, *inputs)


if RUNS_ALL:

    @pytest.mark.parametrize(
        "case",
        [case for case in SINGLE if not case.refusal],
        ids=lambda case: f"{case.path.parts[-3]}/{case.name}",
    )
    def test_alone(cltune_with_cache, case):
        run(cltune_with_cache, case.path, [case])
