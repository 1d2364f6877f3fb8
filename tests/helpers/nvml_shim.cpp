// Stands in for NVML. Its cards take a steady power, and their counters move every 100 ms.

#include <array>
#include <chrono>
#include <cstdlib>
#include <string>

namespace {

enum Status { success = 0, not_supported = 3, not_found = 6, driver_not_loaded = 9 };

struct Card {
  std::string uuid;
  std::string pci_address;
  unsigned watts = 0;
  bool has_counter = true;
  bool has_slices = false;
};

Card* find_card(std::string Card::*field, const char* key) {
  static std::array<Card, 5> cards{
      {{"GPU-00112233-4455-6677-8899-aabbccddeeff", "0000:3b:00.0", 300},
       {"GPU-11111111-1111-1111-1111-111111111111", "0001:3b:00.0", 150},
       {"GPU-22222222-2222-2222-2222-222222222222", "0000:af:02.1", 75, false},
       {"GPU-33333333-3333-3333-3333-333333333333", "0000:d8:00.0", 400, true, true},
       {"MIG-44444444-4444-4444-4444-444444444444", "", 400}}};
  for (Card& card : cards) {
    if (card.*field == key) return &card;
  }
  return nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

int nvmlInit_v2() {
  return std::getenv("NVML_SHIM_NO_DRIVER") != nullptr ? driver_not_loaded : success;
}

const char* nvmlErrorString(int status) {
  return status == driver_not_loaded ? "Driver Not Loaded" : "Not Supported";
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** card) {
  *card = find_card(&Card::uuid, uuid);
  return *card != nullptr ? success : not_found;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** card) {
  *card = find_card(&Card::pci_address, address);
  return *card != nullptr ? success : not_found;
}

int nvmlDeviceGetMigMode(void* card, unsigned* current, unsigned* pending) {
  if (!static_cast<Card*>(card)->has_slices) return not_supported;
  *current = *pending = 1;
  return success;
}

int nvmlDeviceGetTotalEnergyConsumption(void* handle, unsigned long long* millijoules) {
  const Card& card = *static_cast<Card*>(handle);
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  *millijoules = now / std::chrono::milliseconds(100) * 100 * card.watts;
  return card.has_counter ? success : not_supported;
}

int nvmlDeviceGetPowerUsage(void* card, unsigned* milliwatts) {
  *milliwatts = 1000 * static_cast<Card*>(card)->watts;
  return success;
}
}
// NOLINTEND(readability-identifier-naming)
