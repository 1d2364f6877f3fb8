"""The layers that move or combine elements, with the work-groups that GPUs use.

tests/onnx checks their untuned CPU configs against ONNX's expected outputs.
"""

import pytest
from kernel_fixtures import RUNTIMES

ON_GPU = "gpu" in RUNTIMES
MANY = 8 if ON_GPU else 16
VIEW = "size=5x3x4x1x1x1 strides=-1x20x5x0x0x0 offset=4 length=60"
BORDER = f"{VIEW} before=6x1x0x1x0x0 after=2x0x5x0x0x0"
CASES = [
    ("transpose", "batch=2 size=700x3 result=fp16 TILE_ROWS=3 TILE_COLUMNS=256 GROUP=64"),
    ("transpose", "batch=2 size=37x45 precision=u8 TILE_ROWS=32 TILE_COLUMNS=32 GROUP=64"),
    ("rearrange", f"{BORDER} border=reflect GROUP=64 PER_ITEM={MANY}"),
    ("rearrange", f"{BORDER} border=constant precision=fp16 GROUP=64 PER_ITEM={MANY}"),
    ("concat", "rows=19 widths=8x24x16x8 precision=fp16 VECTOR_BYTES=16 GROUP=64 PER_ITEM=4"),
    (
        "elementwise",
        "op=multiply_add size=16x7x3 operand_size=16x1x3 precision=fp16 activation=relu6"
        " VECTOR_WIDTH=8 GROUP=64 PER_ITEM=1",
    ),
    (
        "elementwise",
        "op=divide size=32x7x3 operand_size=1x7x1 precision=i8 VECTOR_WIDTH=16"
        + (" GROUP=64 PER_ITEM=4" if ON_GPU else " GROUP=1 PER_ITEM=16"),
    ),
    ("pooling-indices", "planes=2 size=7x6x3 windows=4x3x2 padding=1x0x0 order=columns GROUP=64"),
]


@pytest.mark.parametrize("runtime", ["gpu" if ON_GPU else "oclgrind"], indirect=True)
def test_configs_match_the_references(runtime):
    # One test, so that the device is probed once.
    for problem, settings in CASES:
        runtime.sweep(problem, *(f"--set={setting}" for setting in settings.split()))
