import shlex

import numpy as np
import pytest

RUN = "run conv2d --output out.png --input"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("swep conv2d", 'did you mean "sweep"'),
        ("sweep", "problem is required"),
        ("sweep conv2", 'did you mean "conv2d"'),
        ("sweep gone.json", "gone.json: No such file"),
        ("sweep conv2d --device voodoo", 'no device matches "voodoo"'),
        ("sweep conv2d --device 7", 'no device matches "7"'),
        ("sweep conv2d --filter 0", "1x1 to 31x31"),
        ("sweep conv2d --filter 3,,5", "1x1 to 31x31"),
        ("sweep conv2d --precision fp8", "fp16, fp32, fp64"),
        ("sweep conv2d --size 1000000", "too large"),
        ("sweep conv2d --size 2147483647", "2147483647"),
        ("sweep conv2d --size 4 --border valid", "at least as large as the filter"),
        ("sweep conv2d --set BLOCKX=8", 'did you mean "BLOCK_X"'),
        ("sweep conv2d --set COMPUTE_UNITS=2", "it takes 1"),
        ("sweep conv2d --set BLOCK_X", "NAME=VALUE"),
        ("sweep conv2d --budget 0", "--budget"),
        ("sweep conv2d --timeout soon", "--timeout"),
        ("sweep conv2d --jobs 0", "--jobs"),
        ("sweep conv2d --strategy best", "unknown strategy"),
        ("sweep conv2d --db in.png", "not a cltune database"),
        ("sweep conv2d --db in.png/results.db", "in.png"),
        ("sweep conv2d --db /proc/results.db", "cannot open the database"),
        ("best conv3d", "unknown problem"),
        (f"{RUN} cut.png --weights box3", "cut.png"),
        (f"{RUN} in.png", "needs --weights"),
        (f"{RUN} in.png --weights box3 --filter 5", "filter is set to 5x5"),
        (f"{RUN} in.png --weights wide.npy", "wide.npy: filter cannot be"),
        (f"{RUN} huge.npy --weights box3 --precision fp16", "does not fit fp16"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(cltune, command, words):
    cltune("sample", "in.png", "--size", 32)
    image = (cltune.folder / "in.png").read_bytes()
    (cltune.folder / "cut.png").write_bytes(image[: len(image) // 2])
    (cltune.folder / "out.png").write_bytes(b"precious")
    np.save(cltune.folder / "wide.npy", np.ones((3, 33)))
    np.save(cltune.folder / "huge.npy", np.full((4, 4), 1e6))

    assert words in cltune.error(*shlex.split(command))
    assert (cltune.folder / "in.png").read_bytes() == image
    assert (cltune.folder / "out.png").read_bytes() == b"precious"
