"""The embedded profile: imposed on a desktop, and on a runtime that poses as a small board."""

import os
import shutil
import subprocess

import numpy as np
import pytest

EMBEDDED = ["--profile", "embedded"]
COMPILER = ["--offline-compiler", "env -u LD_PRELOAD ./offline_compiler"]
EXCESSES = """\
#if MODE_IS_WIDE
  result += (unsigned long)i >> 40;
#elif MODE_IS_LITERAL
  result += (i * 1UL) >> 40;
#elif MODE_IS_PRECISE
  result = (double)result;
#elif MODE_IS_ROOMY
  local volatile float row[512];
  row[get_local_id(0)] = 0;
#elif MODE_IS_POLITE && (defined(cl_khr_fp64) || !__EMBEDDED_PROFILE__ || 1L << 40 == 0)
  not_opencl;
#endif
  output[i] = result;"""


@pytest.fixture
def board(intel, build):
    intel.env["LD_PRELOAD"] = str(build / "libboard_shim.so")
    return intel


@pytest.fixture
def shell(intel, repository):
    """Runs a command in the test's folder, where the offline compiler is built."""
    shutil.copytree(
        repository / "tests/consumers/header_embedded", intel.folder, dirs_exist_ok=True
    )
    subprocess.run(
        ["gcc", "offline_compiler.c", "-lOpenCL", "-o", "offline_compiler"],
        cwd=intel.folder,
        check=True,
    )
    return lambda *command: (
        subprocess.run(
            command, cwd=intel.folder, env=intel.env, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


def run_exported(shell):
    shell("gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", "main.c", "-lOpenCL")
    return shell("./a.out").strip()


def run_twice(cltune, *flags):
    np.save(cltune.folder / "in.npy", np.arange(50, dtype=np.float32))
    answer = cltune.json("run", "twice.json", "--input", "in.npy", "-o", "out.npy", *flags)
    assert np.array_equal(np.load(cltune.folder / "out.npy"), 2 * np.arange(50))
    return answer


def test_a_profile_fails_what_a_board_could_not_run(intel, write_problem, query):
    write_problem(modes=["polite", "wide", "literal", "precise", "roomy"], groups=[16, 128])
    kernel = intel.folder / "twice.cl"
    kernel.write_text(kernel.read_text().replace("  output[i] = result;", EXCESSES))
    [result] = intel.results("sweep", "twice.json", "--strategy=exhaustive", *EMBEDDED)
    assert result["config"] == {"MODE": "polite", "GROUP": 16}
    failures = [row[0] for row in query("SELECT message FROM trials WHERE status != 'ok'")]
    causes = ["uses a 64-bit integer", "uses double", "2048 bytes of local memory"]
    assert [sum(cause in text for text in failures) for cause in causes] == [2, 1, 1], failures

    roomier = "embedded:int64=yes,local=2K"
    intel("sweep", "twice.json", "--set=MODE=wide,roomy", "--profile", roomier)
    assert len(query("SELECT 1 FROM trials WHERE status != 'ok'")) == len(failures)


def test_results_under_a_profile_stand_beside_the_devices_own(intel, write_problem, shell, build):
    write_problem(groups=[128])
    intel("sweep", "twice.json")
    write_problem(groups=[16, 128], baseline={"GROUP": 128})
    intel("sweep", "twice.json", "--set=GROUP=128")
    intel("sweep", "twice.json", *EMBEDDED)
    plain, imposed = (result["device"] for result in intel.results("best"))
    assert imposed == plain + " [embedded]"
    assert [result["device"] for result in intel.results("best", *EMBEDDED)] == [imposed]
    assert run_twice(intel)["config"]["GROUP"] == 128
    assert run_twice(intel, *EMBEDDED)["config"]["GROUP"] == 16
    checked = intel.results("check", "--tolerance=100000%", *EMBEDDED)
    assert [(result["device"], result["status"]) for result in checked] == [(imposed, "ok")]

    intel("export", "twice.json", "-o", "twice_tuned.h", *COMPILER)
    intel.env["LD_PRELOAD"] = str(build / "libboard_shim.so")
    assert run_exported(shell) == "type embedded=1 int64=0 last=152"


def test_a_board_is_recognised_and_asks_for_binaries(board, write_problem):
    lacks = "no 64-bit integers, rounds to zero, no INF or NaN, no denormals, no compiler"
    assert f"profile     embedded: {lacks}" in board("devices").stdout
    assert "--offline-compiler or --binaries" in board("sweep", write_problem(), code=1).stderr


def test_a_board_is_tuned_from_a_folder_that_another_machine_fills(board, write_problem, shell):
    write_problem(modes=["good", "broken"], groups=[8, 16])
    sweep = ["sweep", "twice.json", "--binaries", "programs", "--budget", 4]
    assert "waits for 8 programs" in board(*sweep, code=1).stderr
    shim = board.env.pop("LD_PRELOAD")
    assert board.json("compile", "programs")["failed"] == 2
    board.env["LD_PRELOAD"] = shim
    [result] = board.results(*sweep)
    assert result["config"]["MODE"] == "good"
    assert run_twice(board, "--binaries", "programs")["tuned"]

    board("export", "twice.json", "-o", "twice_tuned.h", "--binaries", "programs")
    assert run_exported(shell) == "device embedded=1 int64=0 last=152"

    for binary in board.folder.glob("programs/*/*.bin"):
        binary.write_text("of another driver")
    assert "remove it" in board(*sweep, "--fresh", code=1).stderr


def test_an_offline_compilers_faults_are_not_the_configs(board, write_problem, shell, query):
    # A shell that saw these options would make the file.
    write_problem(modes=["good", "broken"], options="-DUNUSED=$(>pasted)")
    done = board("sweep", "twice.json", "--offline-compiler", "echo no route; exit 255", code=1)
    assert "no route" in done.stderr
    assert query("SELECT 1 FROM trials") == []

    board("sweep", "twice.json", *COMPILER)
    [(status, log)] = query("SELECT status, message FROM trials WHERE status != 'ok'")
    assert status == "build_failed"
    assert "not_opencl" in log
    assert not (board.folder / "pasted").exists()


def test_the_fpga_emulator_serves_as_an_embedded_platform(cltune, write_problem, emulator_library):
    cltune.env["CLTUNE_FPGA_EMULATOR"] = os.fspath(emulator_library.parents[2])
    write_problem()
    assert "Emulation" in run_twice(cltune, "--device", "emulat")["device"]
    [result] = cltune.results("sweep", "twice.json", "--device", "emulat", *EMBEDDED)
    assert result["device"].endswith("[embedded]")
    assert "FPGA" in cltune.error("sweep", "twice.json", "--device", "fpga", *EMBEDDED)
