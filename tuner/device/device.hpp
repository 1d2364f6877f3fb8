#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tuner/space/target.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

class DeviceHost;

/// Where a device is, in a sweep that has several ranks.
struct Placement {
  int rank = 0;
  std::string node;
  /// The rank's share of its node's cores; 0 for all that this process may use.
  std::size_t cores = 0;
  /// How many ranks use this very device, and this one's place among them.
  std::size_t sharers = 1;
  std::size_t seat = 0;
  /// Null for a device of this process.
  std::shared_ptr<DeviceHost> host;
};

/// An OpenCL device, and how another process finds it again.
struct Device {
  Target target;
  /// The driver's library; empty for whatever the OpenCL library offers by itself.
  std::string library;
  /// Its place among the devices of target.platform.
  int index = 0;
  /// Equal for devices that share hardware, such as two runtimes for one CPU.
  std::string hardware;
  /// NAME=VALUE entries that a process needs from its start to use the driver.
  std::vector<std::string> environment;
  /// As in "0000:3b:00.0", and 32 hexadecimal digits. Each is empty if the driver does not tell.
  std::string pci_address;
  std::string uuid;
  /// The user's folder of prebuilt programs, and shell command that builds one. Each may be empty.
  std::string binaries;
  std::string offline_compiler;
  /// Whether it shares its memory with the CPU.
  bool is_integrated = false;
  /// Not part of its JSON.
  Placement placement;

  [[nodiscard]] bool can_get_programs() const {
    return target.has_compiler || !binaries.empty() || !offline_compiler.empty();
  }
  [[nodiscard]] bool runs_on_host() const { return hardware == "host"; }
  /// Equal only for one piece of hardware on one node.
  [[nodiscard]] std::string address() const { return placement.node + "/" + hardware; }
};

void to_json(Json& json, const Device& device);
void from_json(const Json& json, Device& device);

/// Keeps every other driver out of this process. Has no effect after the first OpenCL call.
void load_only_driver(const std::string& library);

/// The devices that this process sees. A driver can crash or hang here, so callers that must
/// survive that use discover_devices().
[[nodiscard]] std::vector<Device> query_devices();

}  // namespace cltune
