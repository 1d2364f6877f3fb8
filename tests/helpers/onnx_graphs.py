"""Builds small ONNX models node by node, and runs them with `cltune infer` and ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper


class Graph:
    """`graph.Relu(x)` adds a node and gives its output's name. Arrays become initializers."""

    def __init__(self, opset=18, seed=0, dtype=np.float32):
        self.opset = opset
        self.numbers = np.random.default_rng(seed)
        self.dtype = dtype
        self.nodes, self.initializers, self.inputs = [], [], []
        self.data = {}

    def random(self, *shape, low=-1.0):
        return self.numbers.uniform(low, 1, shape).astype(self.dtype)

    def input(self, *shape, declared=None, data=None):
        name = f"x{len(self.inputs)}"
        self.data[name] = self.random(*shape) if data is None else data
        kind = helper.np_dtype_to_tensor_dtype(self.data[name].dtype)
        self.inputs.append(helper.make_tensor_value_info(name, kind, declared or shape))
        return name

    def constant(self, values):
        name = f"c{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def __getattr__(self, op):
        def add(*inputs, **attributes):
            names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
            name = f"{op.lower()}{len(self.nodes)}"
            self.nodes.append(helper.make_node(op, names, [name], name, **attributes))
            return name

        return add

    def batch_norm(self, tensor, channels):
        lists = [self.random(channels) for _ in range(3)]
        return self.BatchNormalization(tensor, *lists, self.random(channels, low=0.3))

    def model(self, *outputs):
        ports = [onnx.ValueInfoProto(name=name) for name in outputs]
        graph = helper.make_graph(self.nodes, "test", self.inputs, ports, self.initializers)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def expected_outputs(model, data):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, data)


def input_flags(cltune, data):
    for name, array in data.items():
        np.save(cltune.folder / f"{name}.npy", array)
    return [f"--input={name}.npy" for name in data]


def infer(cltune, model, data, *flags, **saving):
    """The outputs, and the layers as `--json` has them."""
    files = [f"out{place}.npy" for place in range(len(model.graph.output))]
    onnx.save(model, cltune.folder / "model.onnx", **saving)
    flags = [*input_flags(cltune, data), *(f"--output={file}" for file in files), *flags]
    report = cltune.json("infer", "model.onnx", "--runs=0", *flags)
    return [np.load(cltune.folder / file) for file in files], report["layers"]


def assert_matches(found, expected, tolerance=1e-4):
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
