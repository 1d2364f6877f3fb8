"""Miniatures of well-known networks, with seeded weights, against ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

CLASSES = 10


class Miniature:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self):
        self.numbers = np.random.default_rng(0)
        self.nodes = []
        self.constants = []

    def constant(self, values, kind=np.float32):
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, kind), name))
        return name

    def node(self, operator, *inputs, **attributes):
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def weights(self, *shape):
        """And a bias."""
        deviation = np.sqrt(2 / np.prod(shape[1:]))
        bias = self.numbers.uniform(-0.3, 0.3, shape[0])
        return self.constant(self.numbers.normal(0, deviation, shape)), self.constant(bias)

    def conv(self, x, channels, filters, side, stride=1, groups=1, normalised=False):
        weights, bias = self.weights(filters, channels // groups, side, side)
        geometry = {"strides": [stride] * 2, "pads": [side // 2] * 4, "group": groups}
        if not normalised:
            return self.node("Conv", x, weights, bias, **geometry)
        scale, mean, variance = map(self.constant, self.numbers.uniform(0.3, 1.5, (3, filters)))
        x = self.node("Conv", x, weights, **geometry)
        return self.node("BatchNormalization", x, scale, bias, mean, variance)

    def relu(self, x):
        return self.node("Relu", x)

    def relu6(self, x):
        return self.node("Clip", x, self.constant(0), self.constant(6))

    def dense(self, x, channels, filters):
        return self.node("Gemm", x, *self.weights(filters, channels), transB=1)

    def save(self, path, last):
        image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, 22, 18])
        logits = helper.make_tensor_value_info(last, TensorProto.FLOAT, ["batch", CLASSES])
        graph = helper.make_graph(self.nodes, "miniature", [image], [logits], self.constants)
        opsets = [helper.make_opsetid("", 18)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), path)


def resnet(net):
    """A stem, a basic block, and a bottleneck that halves the image."""
    x = net.relu(net.conv("image", 3, 8, 7, 2, normalised=True))
    x = net.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    branch = net.conv(net.relu(net.conv(x, 8, 8, 3, normalised=True)), 8, 8, 3, normalised=True)
    x = net.relu(net.node("Add", branch, x))
    branch = net.relu(net.conv(net.relu(net.conv(x, 8, 4, 1)), 4, 4, 3, 2))
    x = net.relu(net.node("Add", net.conv(branch, 4, 16, 1), net.conv(x, 8, 16, 1, 2)))
    return net.dense(net.node("Flatten", net.node("GlobalAveragePool", x)), 16, CLASSES)


def mobilenet(net):
    """A separable block, an inverted residual, and the newer exporter's head."""
    x = net.relu6(net.conv("image", 3, 3, 3, 2, groups=3, normalised=True))
    x = net.conv(x, 3, 6, 1, normalised=True)
    branch = net.relu6(net.conv(net.relu6(net.conv(x, 6, 20, 1)), 20, 20, 3, groups=20))
    x = net.node("Add", x, net.conv(branch, 20, 6, 1))
    x = net.node("ReduceMean", x, net.constant([-1, -2], np.int64))
    return net.dense(net.node("Reshape", x, net.constant([-1, 6], np.int64)), 6, CLASSES)


def vgg(net):
    """Its classifier takes a whole image, flattened with the channels first."""
    x = net.relu(net.conv("image", 3, 8, 3))
    x = net.node("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    x = net.node("Flatten", net.node("AveragePool", x, kernel_shape=[1, 1]))
    return net.dense(net.relu(net.dense(x, 8 * 11 * 9, 12)), 12, CLASSES)


def squeezenet(net):
    """Pooling that rounds up, and a fire module."""
    x = net.node("MaxPool", "image", kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1)
    x = net.relu(net.conv(x, 3, 4, 1))
    x = net.node("Concat", net.relu(net.conv(x, 4, 6, 1)), net.relu(net.conv(x, 4, 5, 3)), axis=1)
    x = net.relu(net.conv(x, 11, CLASSES, 1))
    return net.node("Flatten", net.node("GlobalAveragePool", x))


@pytest.mark.parametrize(
    ("architecture", "precision"),
    [
        (resnet, "fp32"),
        (mobilenet, "fp32"),
        (vgg, "fp32"),
        (squeezenet, "fp32"),
        (mobilenet, "fp16"),
    ],
)
def test_a_miniature_agrees_with_onnx_runtime(intel, architecture, precision):
    net, model = Miniature(), intel.folder / "model.onnx"
    net.save(model, architecture(net))
    images = net.numbers.normal(0, 3, (2, 3, 22, 18)).astype(np.float32)
    np.save(intel.folder / "images.npy", images)
    flags = ["--input=images.npy", "--output=logits.npy", f"--precision={precision}", "--runs=0"]
    layers = intel.json("infer", model, *flags)["layers"]

    [expected] = onnxruntime.InferenceSession(model).run(None, {"image": images})
    bound = {"fp16": 5e-3, "fp32": 1e-5}[precision] * np.abs(expected).max()
    np.testing.assert_allclose(np.load(intel.folder / "logits.npy"), expected, 0, bound)
    # No batch norm, residual or activation is a layer of its own.
    first_operators = {layer["operators"].split("+")[0] for layer in layers}
    assert not first_operators & {"BatchNormalization", "Add", "Relu", "Clip"}
