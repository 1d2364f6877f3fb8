"""`--device fpga` with stand-ins for the vendors' compilers."""

import os
import pty
import signal
from pathlib import Path

import pytest


@pytest.fixture
def sweep(fpga_problem):
    return ["sweep", fpga_problem(), "--device", "fpga", "--jobs", 1]


def test_nothing_is_fully_compiled_without_consent(cltune, compiler, sweep):
    done = cltune(*sweep)
    assert "3 full compiles" in done.stderr
    assert "hours" in done.stderr
    [result] = cltune.results("best")
    assert (result["fpga"]["level"], result["resources"]["source"]) == ("estimate", "compiler")
    assert "--yes" in cltune.error(*sweep, "--fpga-level", "compile", code=1)
    cltune(*sweep, "--fpga-level", "estimate", "--yes")
    cltune("sweep", "twice.json", "--yes")
    assert compiler.full_compiles() == []


@pytest.mark.parametrize(("answer", "compiles"), [(b"y\n", 1), (b"\n", 0)])
def test_a_terminal_is_asked(cltune, compiler, sweep, answer, compiles):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    with cltune.start(*sweep, "--max-compiles", 1, stdin=theirs) as process:
        assert "[y/N]" in process.communicate()[1]
    os.close(ours)
    os.close(theirs)
    assert len(compiler.full_compiles()) == compiles


def test_the_best_few_are_compiled_once_and_correct_the_model(cltune, compiler, sweep):
    def modelled():
        estimate = ["estimate", "twice.json", "--device", "fpga", "--set", "VECTOR_WIDTH=8"]
        return cltune.results(*estimate)[0]["configs"][0]["resources"]

    before = modelled()
    [result] = cltune.results(*sweep, "--yes")
    assert compiler.full_compiles() == [8, 4, 2]
    assert (result["source"], result["resources"]["source"]) == ("modelled", "compiler")
    assert result["resources"]["fmax_source"] == "compiler"
    assert Path(result["fpga"]["bitstream"]).is_file()
    truth, after = result["resources"]["logic"], modelled()
    assert abs(after["logic"] - truth) < abs(before["logic"] - truth)

    cltune(*sweep, "--yes")
    cltune(*sweep, "--fresh", "--set", "length=77")
    assert len(compiler.full_compiles()) == 3
    cltune(*sweep, "--yes", "--compile-seed", 5, "--max-compiles", 1)
    assert len(compiler.full_compiles()) == 4


@pytest.mark.parametrize("failure", ["no_fit", "timing"])
def test_a_design_that_is_too_large_prunes_the_larger(cltune, compiler, sweep, failure):
    compiler.behave(failure, VECTOR_WIDTH=[2, 4, 8])
    assert "--max-compiles" in cltune.error(
        *sweep, "--yes", "--set", "VECTOR_WIDTH=1,2", "--max-compiles", 1, code=1
    )
    [result] = cltune.results(*sweep, "--yes")
    assert compiler.full_compiles() == [2, 1]
    assert result["pruned_by"] == {"a smaller design's failure": 2}
    assert result["counts"]["build_failed"] == 1


@pytest.mark.parametrize(("failure", "status"), [("crash", "build_failed"), ("hang", "timed_out")])
def test_a_compile_that_crashes_or_hangs_prunes_nothing(cltune, compiler, sweep, failure, status):
    compiler.behave(failure, VECTOR_WIDTH=[4])
    [result] = cltune.results(*sweep, "--yes", "--build-timeout", "4s")
    assert (result["counts"][status], result["counts"]["pruned"]) == (1, 0)
    assert result["config"]["VECTOR_WIDTH"] == 8


def test_a_design_that_did_not_fit_is_no_winner_at_any_size_or_level(cltune, compiler, sweep):
    assert cltune.results(*sweep)[0]["config"]["VECTOR_WIDTH"] == 8
    compiler.behave("no_fit")
    cltune(*sweep, "--yes", "--max-compiles", 1, code=1)
    assert cltune.results("best") == []
    for level in ["estimate", "model"]:
        [result] = cltune.results(*sweep, "--fpga-level", level, "--set", "length=77")
        assert result["config"]["VECTOR_WIDTH"] == 4


def test_a_missing_licence_is_not_the_designs_fault(cltune, compiler, sweep):
    compiler.behave("licence")
    assert "licen" in cltune.error(*sweep, "--yes", code=1).lower()
    compiler.behave("error", VECTOR_WIDTH=[])
    [result] = cltune.results(*sweep, "--yes")
    assert (result["config"]["VECTOR_WIDTH"], result["counts"]["build_failed"]) == (8, 0)


@pytest.mark.parametrize(
    ("how", "expected"), [(signal.SIGKILL, [8, 4, 2]), (signal.SIGINT, [8, 4, 4, 2])]
)
def test_a_stopped_sweep_resumes(cltune, compiler, sweep, wait_until, how, expected):
    """A compile outlives a sweep that is killed, and is taken up; Ctrl-C ends it."""
    compiler.behave("wait", VECTOR_WIDTH=[4])
    with cltune.start(*sweep, "--yes") as process:
        wait_until(lambda: compiler.full_compiles() == [8, 4])
        process.send_signal(how)
        process.wait()
    compiler.go.touch()
    assert cltune.results(*sweep, "--yes")[0]["fpga"]["designs"]["compiled"] == 3
    assert compiler.full_compiles() == expected


def test_an_ambiguous_package_is_refused(cltune, compiler, sweep):
    cltune.env["STANDIN_BOARDS"] = "a10gx,pac_a10"
    assert "--board-package" in cltune.error(*sweep)
    assert "for pac_a10" in cltune(*sweep, "--board-package", "pac_a10").stderr
    assert "has no package for Stratix 10" in cltune(*sweep, "--board", "stratix10").stderr


def test_conv2d_goes_through_amds_flow(cltune, compiler):
    cltune.env["STANDIN_BOARDS"] = "xilinx_u280_xdma_201920_3"
    command = ["sweep", "conv2d", "--board", "u280", "--filter", 3, "--size", 64, "--budget", 2]
    [result] = cltune.results(*command, "--max-compiles", 1, "--yes")
    assert result["fpga"]["bitstream"].endswith(".xclbin")
    assert (result["resources"]["logic_unit"], result["fpga"]["level"]) == ("LUT", "compile")
