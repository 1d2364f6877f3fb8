"""examples/sort_scan, built by its own CMakeLists.txt from fresh sweeps."""

import shutil
import subprocess

import numpy as np

FILES = 10007


def expected_lines(count):
    scrambled = (np.arange(1, count + 1) * 2654435761) % 2**32
    sizes = 4000 // (1 + (scrambled >> 8) % 4000)
    totals = np.sort(sizes)[::-1].cumsum()
    largest = f"the largest is file {sizes.argmax()}, with {sizes.max()}"
    shares = [
        f"{percent}% is in the largest {np.searchsorted(100 * totals, percent * totals[-1]) + 1}"
        for percent in (25, 50, 75)
    ]
    return [f"{count} files fill {totals[-1]} blocks; {largest}", *shares, "checked on the host"]


def test_sorts_and_scans_through_headers_alone(intel, repository, build):
    def run(*command):
        done = subprocess.run(
            command, cwd=intel.folder, env=intel.env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    shutil.copytree(repository / "examples/sort_scan", intel.folder, dirs_exist_ok=True)
    cases = {"sort": ["--set", "order=descending", "--set", "payload=u32"], "scan": []}
    for problem, flags in cases.items():
        intel("sweep", problem, "--precision", "u32", "--size", FILES, "--budget", 2, *flags)
        intel("export", problem, "--format", "json", "-o", f"{problem}_results.json")

    # What an installed cltune gives the example.
    (intel.folder / "cltune-config.cmake").write_text(
        "add_executable(cltune::cli IMPORTED)\n"
        f'set_target_properties(cltune::cli PROPERTIES IMPORTED_LOCATION "{build}/cltune")\n'
        f'include("{repository}/cmake/tuned_header.cmake")\n'
    )
    warnings = "-DCMAKE_C_FLAGS=-Wall -Wextra -Wpedantic -Werror"
    run("cmake", "-B", "out", f"-Dcltune_DIR={intel.folder}", warnings)
    run("cmake", "--build", "out")

    intel.database.unlink()
    for count in (FILES, 1):
        assert run("out/sort_scan", str(count)).splitlines() == expected_lines(count)
