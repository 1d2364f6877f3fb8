"""`devices` finds each device's meter, by what its driver says of its place."""

import subprocess

import pytest

# Makes PoCL's device pass for an NVIDIA GPU that has only the extension that the environment names.
DISGUISE = r"""
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

extern "C" int clGetDeviceInfo(void* device, unsigned name, size_t size, void* to, size_t* needed) {
  auto give = [&](const void* from, size_t bytes) {
    if (needed) *needed = bytes;
    if (to) memcpy(to, from, bytes);
    return 0;
  };
  const unsigned long gpu = 4;
  const unsigned bus_info[] = {1, 0x3b, 0, 0}, nvidia[] = {0xaf, 2 << 3 | 1, 0};
  const char* uuid = "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff";
  if (name == 0x1000) return give(&gpu, sizeof gpu);
  if (name == 0x102B) return give("NVIDIA", 7);
  if (name == 0x1030) return give(getenv("EXTENSION"), strlen(getenv("EXTENSION")) + 1);
  if (name == 0x106A) return give(uuid, 16);
  if (name == 0x410F) return give(bus_info, sizeof bus_info);
  if (name >= 0x4008 && name <= 0x400A) return give(&nvidia[name - 0x4008], 4);
  auto next = (decltype(&clGetDeviceInfo))dlsym(RTLD_NEXT, "clGetDeviceInfo");
  return next(device, name, size, to, needed);
}
"""


@pytest.fixture(scope="module")
def disguise(tmp_path_factory):
    library = tmp_path_factory.mktemp("disguise") / "libdisguise.so"
    command = ["c++", "-shared", "-fPIC", "-x", "c++", "-", "-o", library]
    subprocess.run(command, input=DISGUISE, text=True, check=True)
    return library


def test_a_cpu_has_rapl_or_the_reason_why_not(cltune):
    [device] = cltune.json("devices")["devices"]
    assert device["meter"] is None
    assert "--meter-command" in device["no_meter"]
    zone = cltune.folder / "sys/class/powercap/intel-rapl:0"
    zone.mkdir(parents=True)
    for name, text in {"name": "package-0", "energy_uj": 1, "max_energy_range_uj": 9}.items():
        (zone / name).write_text(f"{text}\n")
    assert "meter       RAPL package-0\n" in cltune("devices").stdout


@pytest.mark.parametrize(
    ("extension", "address", "uuid", "meter"),
    [
        ("cl_khr_device_uuid", None, "00112233445566778899aabbccddeeff", "NVML"),
        ("cl_khr_pci_bus_info", "0001:3b:00.0", None, "NVML"),
        ("cl_nv_device_attribute_query", "0000:af:02.1", None, "NVML power"),
        ("cl_khr_fp64", None, None, None),
    ],
)
def test_a_gpu_is_matched_to_its_card(cltune, build, disguise, extension, address, uuid, meter):
    nvml = str(build / "libnvml_shim.so")
    cltune.env.update(LD_PRELOAD=str(disguise), EXTENSION=extension, CLTUNE_NVML=nvml)
    [device] = cltune.json("devices")["devices"]
    assert (device["pci_address"], device["uuid"], device["meter"]) == (address, uuid, meter)
