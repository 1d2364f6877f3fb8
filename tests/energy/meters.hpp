#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <string>
#include <thread>

#include "tests/helpers/errors.hpp"
#include "tuner/energy/power.hpp"

namespace cltune::testing {

inline Device host_cpu() {
  Device device{.hardware = "host"};
  device.target.type = "cpu";
  return device;
}

inline Device gpu(const std::string& vendor, const std::string& pci_address,
                  const std::string& uuid = "") {
  Device device{.hardware = "card", .pci_address = pci_address, .uuid = uuid};
  device.target.type = "gpu";
  device.target.vendor = vendor;
  return device;
}

class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    ::setenv(name, value.c_str(), 1);
  }
  ~Variable() { ::unsetenv(name_); }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;

 private:
  const char* name_;
};

inline std::unique_ptr<Meter> meter_of(const Device& device, const MeterChoice& choice = {}) {
  FoundMeter found = find_meter(device, choice);
  REQUIRE_MESSAGE(found.meter.get() != nullptr, found.why_not);
  return std::move(found.meter);
}

inline std::string why_no_meter(const Device& device, const MeterChoice& choice = {}) {
  const FoundMeter found = find_meter(device, choice);
  CHECK(found.meter.get() == nullptr);
  return found.why_not;
}

inline double value_of(Meter& meter) {
  return meter.read().value().value;
}

/// Under a load whose runs take a millisecond.
inline Load glance_at(Meter& meter) {
  return measure_load(meter, Effort::glance, [](std::size_t runs) {
    std::this_thread::sleep_for(std::chrono::milliseconds(runs));
  });
}

inline std::string failure_of(Meter& meter) {
  return error_of<MeterError>([&] { static_cast<void>(glance_at(meter)); });
}

}  // namespace cltune::testing
