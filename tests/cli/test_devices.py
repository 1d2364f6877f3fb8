import subprocess


def build_library(path, source, *flags):
    command = ["c++", "-shared", "-fPIC", "-x", "c++", "-", "-o", path, *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def names(cltune):
    return [device["name"] for device in cltune.json("devices")["devices"]]


def test_every_platform_is_listed_and_swept(intel, intel_library, write_problem):
    intel.register("libpocl.so.2", intel_library, "libpocl.so.2")
    devices = intel.json("devices")["devices"]
    assert [device["runtime"] for device in devices] == ["pocl", "intel"]
    results = intel.results("sweep", write_problem())
    assert [result["device"] for result in results] == [device["name"] for device in devices]


def test_broken_drivers_hide_no_other(cltune):
    alone = names(cltune)
    library = build_library(cltune.folder / "libcrash.so", "int crash = (__builtin_trap(), 0);")
    cltune.register(library, "libmissing.so", "libm.so.6", "libpocl.so.2")
    assert names(cltune) == alone
    notes = cltune("devices").stderr
    assert "libcrash.so: it was killed by signal" in notes
    assert "libmissing.so" in notes


def test_a_driver_that_is_not_registered_is_found_and_used(cltune, write_problem):
    alone = names(cltune)
    # It passes every symbol on to PoCL.
    build_library(
        cltune.folder / "libnvidia-opencl.so.1", "", "-Wl,--no-as-needed", "-l:libpocl.so.2"
    )
    cltune.env["LD_LIBRARY_PATH"] = str(cltune.folder)
    cltune.register()
    assert "installed but not registered" in cltune("devices").stderr
    assert [result["device"] for result in cltune.results("sweep", write_problem())] == alone


def test_no_platform_is_one_clear_failure(cltune):
    cltune.register()
    for command in [["devices"], ["sweep", "conv2d"]]:
        assert "no OpenCL platform" in cltune.error(*command, code=1)
    assert not cltune.database.exists()
