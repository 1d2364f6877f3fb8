import json
import shutil

import pytest

SCALE = """\
#include "factor.h"
kernel void scale(global float* data, int count) {
  if (get_global_id(0) < count) data[get_global_id(0)] *= FACTOR;
}
kernel void clear(global float* data) { data[get_global_id(0)] = 0; }
"""


@pytest.fixture
def scale(cltune):
    (cltune.folder / "factor.h").write_text("#define FACTOR 2\n")
    path = cltune.folder / "scale.cl"
    path.write_text(SCALE)
    return path


@pytest.mark.parametrize("name", ["saxpy", "transpose", "stencil"])
def test_the_examples_tune_from_their_drafts(intel, repository, name):
    shutil.copy(repository / "examples" / f"{name}.cl", intel.folder)
    assert intel.json("init", f"{name}.cl")["kernel"] == name
    (result,) = intel.results("sweep", f"{name}.json", "--budget", 3)
    assert result["counts"]["ok"] == 3
    assert result["verified_by"] in ("reference", "baseline")


def test_a_windows_file_in_an_odd_place(intel):
    for name in ("mes noyaux", "en-têtes", "out"):
        (intel.folder / name).mkdir()
    (intel.folder / "en-têtes/factor.h").write_text("#define FACTOR OTHER\n")
    (intel.folder / "mes noyaux/é.cl").write_text(SCALE, encoding="utf-8-sig", newline="\r\n")
    done = intel("init", "-I", "en-têtes", "-DOTHER=3", "mes noyaux/é.cl", "-o", "out/a b.json")
    assert "chose the kernel scale; --kernel takes clear" in done.stderr
    assert "cltune sweep 'out/a b.json'" in done.stdout
    assert "properties" in json.loads((intel.folder / "out/cltune-problem.schema.json").read_text())
    (result,) = intel.results("sweep", "out/a b.json", "--budget", 2)
    assert list(result["config"]) == ["GROUP_X"]
    assert (result["counts"]["ok"], result["verified_by"]) == (2, "baseline")


def test_nothing_is_overwritten_unasked(cltune, scale):
    draft = scale.with_suffix(".json")
    draft.write_text("mine")
    assert "--force" in cltune.error("init", scale)
    assert '"kernel": "clear"' in cltune("init", scale, "-o", "-", "--kernel", "clear").stdout
    assert draft.read_text() == "mine"
    assert not (cltune.folder / "cltune-problem.schema.json").exists()
    assert "cannot replace" in cltune.error("init", scale, "-o", scale, "--force")
    assert scale.read_text() == SCALE
    assert cltune.json("init", scale, "--force")["text"] == draft.read_text()


def test_bad_input_is_named(cltune, scale):
    assert "absent.cl" in cltune.error("init", "absent.cl")
    assert "no kernel" in cltune.error("init", "factor.h")
    assert 'did you mean "clear"' in cltune.error("init", scale, "--kernel", "claer")
    assert "no folder" in cltune.error("init", scale, "-o", "absent/a.json")
    assert "no folder" in cltune.error("init", scale, "-I", "absent")
    assert "-D takes" in cltune.error("init", scale, "-D", "1=2")
    (cltune.folder / "factor.h").unlink()
    assert "was not found" in cltune("init", scale).stderr
