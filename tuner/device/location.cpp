#include "tuner/device/location.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Empty unless the device lists the extension and answers its query.
template <typename Answer>
std::optional<Answer> ask_extension(const cl::Device& device, std::string_view extension,
                                    cl_device_info name) {
  Answer answer{};
  if (std::ranges::count(split(device.getInfo<CL_DEVICE_EXTENSIONS>(), ' '), extension) == 0 ||
      clGetDeviceInfo(device(), name, sizeof answer, &answer, nullptr) != CL_SUCCESS) {
    return std::nullopt;
  }
  return answer;
}

/// Without a domain, the address is that of the machine's only card with the other three numbers.
std::string full_pci_address(std::optional<cl_uint> domain, cl_uint bus, cl_uint slot,
                             cl_uint function) {
  const std::string ending = fmt::format(":{:02x}:{:02x}.{}", bus, slot, function);
  if (domain) return fmt::format("{:04x}{}", *domain, ending);
  std::vector<std::string> matches;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/sys/bus/pci/devices", ignored)) {
    const std::string address = entry.path().filename().string();
    if (address.ends_with(ending)) matches.push_back(address);
  }
  return matches.size() == 1 ? matches[0] : "";
}

std::string nvidia_pci_address(const cl::Device& device) {
  constexpr cl_device_info kBus = 0x4008;
  constexpr cl_device_info kSlotAndFunction = 0x4009;
  constexpr cl_device_info kDomain = 0x400A;
  const auto ask = [&](cl_device_info name) {
    return ask_extension<cl_uint>(device, "cl_nv_device_attribute_query", name);
  };
  const auto bus = ask(kBus);
  const auto slot = ask(kSlotAndFunction);
  return bus && slot ? full_pci_address(ask(kDomain), *bus, *slot >> 3U, *slot & 7U) : "";
}

std::string amd_pci_address(const cl::Device& device) {
  constexpr cl_device_info kTopology = 0x4037;
  constexpr cl_uint kPciExpress = 1;
  struct Topology {
    cl_uint type;
    std::array<cl_uchar, 17> unused;
    cl_uchar bus, slot, function;
  };
  const auto place = ask_extension<Topology>(device, "cl_amd_device_attribute_query", kTopology);
  if (!place || place->type != kPciExpress) return "";
  return full_pci_address(std::nullopt, place->bus, place->slot, place->function);
}

}  // namespace

std::string read_pci_address(const cl::Device& device) {
  if (const auto bus = ask_extension<cl_device_pci_bus_info_khr>(device, "cl_khr_pci_bus_info",
                                                                 CL_DEVICE_PCI_BUS_INFO_KHR)) {
    return full_pci_address(bus->pci_domain, bus->pci_bus, bus->pci_device, bus->pci_function);
  }
  const std::string address = nvidia_pci_address(device);
  return address.empty() ? amd_pci_address(device) : address;
}

std::string read_uuid(const cl::Device& device) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  const auto uuid = ask_extension<Uuid>(device, "cl_khr_device_uuid", CL_DEVICE_UUID_KHR);
  if (!uuid || *uuid == Uuid{}) return "";
  std::string digits;
  for (const cl_uchar byte : *uuid) digits += fmt::format("{:02x}", byte);
  return digits;
}

}  // namespace cltune
