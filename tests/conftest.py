"""Runs the built `cltune` on real OpenCL runtimes, in a folder and a database of the test's own."""

import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest_plugins = [
    "problem_fixtures",
    "kernel_fixtures",
    "meter_fixtures",
    "cluster_fixtures",
    "fpga_fixtures",
]

CPU_RUNTIMES = ["pocl", "intel", "oclgrind"]
REPOSITORY = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("CLTUNE_BUILD_DIR", REPOSITORY / "build")).resolve()


def kept_cases(cases, runtime, times):
    """Three runtimes take a third each, so that every case still runs on one."""
    if runtime in CPU_RUNTIMES and len(cases) >= 3 and times == 1:
        return cases[CPU_RUNTIMES.index(runtime) :: 3]
    half = math.ceil(len(cases) / 2**times)
    return cases[-half:] if runtime == "intel" else cases[:half]


def pytest_collection_modifyitems(config, items):
    """Unless the run is thorough, a `halved` test runs a part of its cases on each runtime; with an
    argument, it is halved so many times. Any other on all runtimes leaves out PoCL or Intel's."""
    if "1" in (os.environ.get("CLTUNE_THOROUGH"), os.environ.get("CLTUNE_TEST_GPU")):
        return
    tests = {}
    for item in items:
        runtime = item.callspec.params.get("runtime") if hasattr(item, "callspec") else None
        tests.setdefault(item.function, {}).setdefault(runtime, []).append(item)
        if item.get_closest_marker("thorough"):
            item.add_marker(pytest.mark.skip(reason="needs CLTUNE_THOROUGH=1"))
    dropped = []
    for place, groups in enumerate(tests.values()):
        for runtime, cases in groups.items():
            if marker := cases[0].get_closest_marker("halved"):
                kept = kept_cases(cases, runtime, *(marker.args or [1]))
                dropped += [case for case in cases if case not in kept]
            elif set(groups) == set(CPU_RUNTIMES) and runtime == CPU_RUNTIMES[place % 2]:
                dropped += cases
    config.hook.pytest_deselected(items=dropped)
    items[:] = [item for item in items if item not in dropped]


class Cltune:
    def __init__(self, folder, cache):
        self.folder = folder
        self.database = folder / "results.db"
        self.prefix = []
        self.jobs = None
        self.env = {
            **os.environ,
            "CLTUNE_DB": str(self.database),
            "CLTUNE_NO_SHIPPED": "1",
            # Hides the machine's own meters, of which a battery takes many seconds to read.
            "CLTUNE_SYSFS": str(folder / "sys"),
            # No test is of speed, and flushing real caches would take most of their time.
            "CLTUNE_FLUSH_MIB": "1",
            # With the machine's locks, each test would stop building while another one timed.
            "CLTUNE_LOCK_DIR": str(folder),
            # Compilers allocate a lot, and this spares them most of their page faults.
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216",
            # The stand-in compilers are Python, which a version manager's shim is slow to start.
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "POCL_CACHE_DIR": str(cache),
            "XDG_DATA_HOME": str(folder / "data"),
            "XDG_CACHE_HOME": str(folder / "cache"),
        }
        self.env.pop("OCL_ICD_FILENAMES", None)
        self.register("libpocl.so.2")

    def take_shortcuts(self):
        """Spares each sweep the probes, a long confirmation, and a second worker's builds."""
        self.jobs = 1
        self.env["CLTUNE_CONFIRM_MS"] = "20"
        # Higher than any device's, so that they prune nothing.
        self.env["CLTUNE_RATES"] = "100000,1000000"

    def register(self, *libraries):
        """Makes these the only OpenCL drivers."""
        vendors = self.folder / "vendors"
        shutil.rmtree(vendors, ignore_errors=True)
        vendors.mkdir()
        for index, library in enumerate(libraries):
            (vendors / f"{index}.icd").write_text(f"{library}\n")
        self.env["OCL_ICD_VENDORS"] = str(vendors)

    def start(self, *arguments, **options):
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            **options,
        }
        words = list(map(str, arguments))
        if self.jobs and words[:1] == ["sweep"] and not any("--jobs" in word for word in words):
            words.insert(1, f"--jobs={self.jobs}")
        command = [*self.prefix, str(BUILD / "cltune"), *words]
        return subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **options)

    def __call__(self, *arguments, code=0):
        """Runs to the end, and checks the exit code unless `code` is None."""
        with self.start(*arguments) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.kill()
        assert code is None or process.returncode == code, stdout + stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments, code=0):
        return json.loads(self(*arguments, "--json", code=code).stdout)

    def results(self, *arguments, code=0):
        return self.json(*arguments, code=code)["results"]

    def error(self, *arguments, code=2):
        """The one error message that the command prints."""
        done = self(*arguments, code=code)
        assert [line[:7] for line in done.stderr.splitlines()].count("error: ") == 1, done.stderr
        return done.stderr


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def compiler_cache(tmp_path_factory):
    """`run-tests` names one for all the files, which then compile the harness and probes once."""
    return os.environ.get("CLTUNE_TEST_CACHE") or tmp_path_factory.mktemp("pocl")


@pytest.fixture(scope="module")
def program_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("programs")


@pytest.fixture
def cltune(request, tmp_path, compiler_cache):
    cltune = Cltune(tmp_path, compiler_cache)
    on_gpu = os.environ.get("CLTUNE_TEST_GPU") == "1"
    if not on_gpu and not request.node.get_closest_marker("no_shortcuts"):
        cltune.take_shortcuts()
    if request.path.parent.name == "cli":
        # It is a sixth of Intel's builds, and matters only to the tests of kernels.
        cltune.env["CL_CONFIG_USE_VECTORIZER"] = "false"
    return cltune


def installed_library(folder, name, product):
    library = BUILD / folder / "lib/intel-ocl-cpu" / name
    if not library.exists():
        pytest.skip(f"{product} is not installed")
    return library


def on_intel_runtime(cltune, library):
    cltune.register(library)
    cltune.env["LD_LIBRARY_PATH"] = str(library.parents[1])
    cltune.env["CL_CONFIG_CPU_TARGET_ARCH"] = "core-avx2"
    return cltune


@pytest.fixture
def intel_library():
    return installed_library("intel-cpu", "libintelocl.so", "Intel's CPU runtime")


@pytest.fixture
def intel(cltune, intel_library):
    """On Intel's CPU runtime, which has half arithmetic and builds quickly."""
    return on_intel_runtime(cltune, intel_library)


@pytest.fixture
def emulator_library():
    return installed_library("fpga-emulator", "libintelocl_emu.so", "Intel's FPGA emulator")


@pytest.fixture
def emulator(cltune, emulator_library):
    """With Intel's FPGA emulator as the only device."""
    return on_intel_runtime(cltune, emulator_library)


@pytest.fixture
def oclgrind(cltune):
    cltune.prefix = ["oclgrind", "--data-races"]
    return cltune
