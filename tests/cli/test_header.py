"""Exported headers, in projects outside the checkout that have OpenCL and nothing of ours."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
HOSTILE = '"a\\b" */ /* ??/ ??= é漢 %s tuned_x impl_y'


@pytest.fixture
def project(cltune, repository):
    """The consumers' files in the test's folder, and a way to compile and run them there."""
    for name in ("header_c", "header_cpp"):
        shutil.copytree(repository / "tests/consumers" / name, cltune.folder, dirs_exist_ok=True)

    def run(*command, code=0):
        done = subprocess.run(
            command, cwd=cltune.folder, env=cltune.env, capture_output=True, text=True, timeout=200
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout if code == 0 else done.stderr

    return run


def compile_with(project, compilers, standard, *sources):
    """Each compiler makes a program of its own name, for another version of OpenCL."""

    def compile_one(compiler, flags):
        project(
            compiler, standard, *WARNINGS, *flags, *sources, "-lOpenCL", "-o", f"{compiler}.out"
        )

    variants = [["-O2"], ["-DCL_TARGET_OPENCL_VERSION=120"]]
    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_one, compilers, variants))


def sweep_and_export(cltune, problem, name, *flags):
    cltune("sweep", problem, "--budget", 2, *flags)
    cltune("export", problem, "-o", f"{name}_tuned.h")


def test_a_c_project_runs_tuned_and_untuned_cases_and_devices(intel, project, repository):
    portable = ["--set", "BLOCK_X=8", "--set", "BLOCK_Y=2", "--set", "OUTPUTS_X=1"]
    sweep_and_export(intel, "conv2d", "conv2d", "--filter", 3, "--size", "64x48", *portable)
    sweep_and_export(intel, repository / "examples/saxpy.json", "saxpy", "--set", "length=4096")
    compile_with(project, ["gcc", "clang"], "-std=c99", "main.c", "saxpy.c")
    for program in ("./gcc.out", "./clang.out"):
        assert project(program) == "conv2d device 1\nconv2d device 0\nsaxpy device\n"

    # A small device that the table lacks.
    intel.register("libpocl.so.2")
    small = ["oclgrind", "--max-wgsize", "256", "--local-mem-size", "2048"]
    words = project(*small, "./gcc.out").split()
    assert (words[0], words[-2]) == ("conv2d", "saxpy")
    assert "device" not in words


def test_a_cpp_project_runs_threads_scratch_buffers_and_a_failed_build(intel, project, repository):
    sweep_and_export(intel, repository / "examples/transpose.json", "transpose", "--size", 64)
    sweep_and_export(intel, "chain.json", "chain", "--set", "FUSSY=true")
    # The baseline may have won the sweep, and the entry must be one that PoCL cannot build.
    header = intel.folder / "chain_tuned.h"
    header.write_text(header.read_text().replace("OF(0),  // FUSSY", "OF(1),  // FUSSY"))
    compile_with(project, ["g++", "clang++"], "-std=c++11", "main.cpp", "chain.cpp", "-pthread")
    for program in ("./g++.out", "./clang++.out"):
        assert project(program) == "transpose device 1\ntranspose device 0\nchain device 0 0\n"

    intel.register("libpocl.so.2")
    lines = project("./g++.out").splitlines()
    assert lines[0] in ("transpose vendor 1", "transpose type 1")
    assert lines[2] == "chain baseline 1 1"


def test_weights_are_packed_once_into_the_callers_scratch(intel, project):
    shape = ["--size=1", "--set=batch=7", "--set=channels=5", "--set=filters=9"]
    sweep_and_export(intel, "pointwise", "pointwise", *shape)
    project("gcc", "-std=c99", *WARNINGS, "pointwise.c", "-lOpenCL")
    assert "scratch buffer packed keeps what prepare makes" in project("./a.out")


def test_the_products_headers_plan_their_own_cases_and_others(intel, project):
    sweep_and_export(intel, "gemm", "gemm", "--size=6x10x7")
    layer = ["--size=9x6", "--set=padding=1x0x2x1", "--set=channels=8", "--set=filters=8"]
    sweep_and_export(intel, "convolution", "convolution", *layer, "--set=VARIANT=winograd")
    project("clang", "-std=c99", *WARNINGS, "products.c", "-lOpenCL")
    assert project("./a.out").splitlines() == [
        "device 10x5 winograd_weights* winograd_input product winograd_output",
        "baseline 5x5 pack_weights* product",
        "baseline 10x5 pack_weights* product",
        "device 6x10",
    ]


def test_a_built_kernel_that_needs_too_much_local_memory_is_passed_over(
    intel, project, write_problem
):
    write_problem(groups=[16, 32, 64, 128], baseline={"GROUP": 128})
    kernel = intel.folder / "twice.cl"
    undeclared = "local volatile float row[8 * GROUP]; row[get_local_id(0)] = 0; const int i"
    kernel.write_text(kernel.read_text().replace("const int i", undeclared))
    sweep_and_export(intel, "twice.json", "twice", "--set", "GROUP=128")
    project("gcc", "twice.c", "-lOpenCL")
    printed = project("oclgrind", "--local-mem-size", "1024", "./a.out")
    assert printed.startswith("baseline\n")
    assert "#define GROUP 32\n" in printed
    assert "too little local memory" in project(
        "oclgrind", "--local-mem-size", "64", "./a.out", code=1
    )


def test_hostile_text_stays_text(intel, project, write_problem):
    mode = json.dumps(HOSTILE, ensure_ascii=False).replace("/*", "")
    because = HOSTILE + "\n" + "x" * 5000
    write_problem(
        [mode],
        case={"length": {"default": 99, "known_at": "run"}, "errno": {"values": ["'*/'", "é"]}},
        constraints=[{"require": "GROUP > 0", "because": because}],
    )
    kernel = intel.folder / "twice.cl"
    comments = f"// {HOSTILE}.\n// {'long ' * 2000}\n#define TWO \\\n\t2\n"
    kernel.write_text(comments + kernel.read_text())
    intel("sweep", "twice.json")
    intel("export", "twice.json", "-o", "results.json")
    [result] = intel.results("best", "twice.json")
    stored = intel.folder / "results.json"
    name = HOSTILE + "\\"
    known = json.dumps(intel.json("devices")["devices"][0]["name"])
    assert known in stored.read_text()
    stored.write_text(stored.read_text().replace(known, json.dumps(name)))
    intel("export", "twice.json", "--db", stored, "-o", "twice_tuned.h")

    assert (intel.folder / "twice_tuned.h").read_bytes().isascii()
    compile_with(project, ["gcc", "clang"], "-std=c99", "twice.c")
    project("g++", "-std=c++11", *WARNINGS, "-fsyntax-only", "-xc++", "twice_tuned.h")
    _, device, value, source = project("./gcc.out").split("\n", 3)
    assert (device, value) == (name, result["config"]["MODE"]) == (name, mode)
    assert f"#define MODE {mode}\n" in source
    assert comments in source


def test_an_fpga_design_comes_with_its_source_command_and_bitstream(
    emulator, project, write_problem, repository
):
    folder = emulator.folder
    binary = repository / "tests/fpga_sweep/emulator_binary.py"
    emulator.env.update(
        PATH=f"{repository / 'tests/fpga/standins'}:{emulator.env['PATH']}",
        STANDIN_BOARDS="a10gx",
        STANDIN_BINARY_COMMAND=json.dumps([sys.executable, str(binary)]),
    )
    write_problem(fpga={"multiplies": 16, "ports": [{"bytes": 64}], "cycles": 1000})
    emulator("sweep", "twice.json", "--device", "fpga", "--yes", "--compile-seed", 7)
    emulator("export", "twice.json", "-o", "twice_tuned.h")
    [design] = folder.glob("twice_tuned-*.cl")
    assert design.read_text().startswith("#define MODE good\n")
    assert "-board=a10gx -seed=7" in design.with_suffix(".sh").read_text()

    compile_with(project, ["gcc", "clang"], "-std=c99", "twice.c", "-DLOADS_BITSTREAM")
    assert project("./gcc.out").startswith("device\nArria 10 GX 1150\ngood\n")
    design.with_suffix(".aocx").unlink()
    assert "cannot be read" in project("./gcc.out", code=1)
    assert "refuses the bitstream" in project("./gcc.out", "twice.json", code=1)
    project("sh", design.with_suffix(".sh"))
    assert project("./clang.out").startswith("device\n")

    # The emulator is not the card, so it gets the baseline.
    project("gcc", "twice.c", "-lOpenCL")
    assert project("./a.out").startswith("baseline\n")
