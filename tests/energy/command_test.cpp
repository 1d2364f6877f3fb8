#include "tests/energy/meters.hpp"
#include "tuner/energy/meter_kinds.hpp"
#include "tuner/energy/meter_line.hpp"
#include "tuner/support/files.hpp"

namespace cltune::testing {
namespace {

std::unique_ptr<Meter> command_meter(const std::string& command) {
  return meter_of(host_cpu(), {.command = command});
}

std::string refusal_of(const std::string& command) {
  return error_of([&] { static_cast<void>(find_meter(host_cpu(), {.command = command})); });
}

TEST_CASE("a reading is a number and a unit") {
  for (const char* line : {"12.5", " 12.5 W\r", "12500mW", "+1.25E+01", "0.0125 kW", "125e5 µW"}) {
    CHECK(parse_meter_line(line).value == doctest::Approx(12.5));
    CHECK_FALSE(parse_meter_line(line).is_energy);
  }
  for (const char* line : {"7200 J", "7.2e6 mJ", "2 Wh", "2000 mWh", "0.002kWh"}) {
    CHECK(parse_meter_line(line).value == doctest::Approx(7200));
    CHECK(parse_meter_line(line).is_energy);
  }
  for (const char* line : {"nan", "inf W", "1e999", "W", "+", "12,5", "3 MW", "3 V", "1 2", "-4"}) {
    check_contains(error_of<MeterError>([&] { static_cast<void>(parse_meter_line(line)); }), line);
  }
}

TEST_CASE("a command may keep printing, or print once") {
  const auto stream = command_meter("while echo 2500 mW; do sleep 0.004; done");
  CHECK(glance_at(*stream).power_w == doctest::Approx(2.5));
  CHECK(measure_idle_w(*stream, [] {}) == doctest::Approx(2.5));
  CHECK(glance_at(*command_meter("printf 7")).power_w == 7);
}

TEST_CASE("a command may give a counter") {
  // Microseconds, taken as millijoules, are a kilowatt.
  const auto meter = command_meter("date '+%s%6N mJ'");
  CHECK(glance_at(*meter).power_w == doctest::Approx(1000).epsilon(0.5));
}

TEST_CASE("the device reaches the command in its environment, untouched by the shell") {
  const TemporaryFolder folder;
  const Variable seen("SEEN", (folder / "seen").string());
  Device device = gpu("amd", "0000:03:00.0", "ab12");
  device.target.name = "Card $(echo x) 'two'";
  meter_of(device, {.command = R"(echo "$CLTUNE_DEVICE_NAME|$CLTUNE_DEVICE_PCI_ADDRESS|)"
                               R"($CLTUNE_DEVICE_UUID" > "$SEEN"; echo 1)"});
  CHECK(read_file(folder / "seen") == "Card $(echo x) 'two'|0000:03:00.0|ab12\n");
}

TEST_CASE("a command that does not work is refused with the cause") {
  check_contains(refusal_of("echo Power: high"), "printed \"Power: high\"");
  check_contains(refusal_of("echo -3 W"), "negative");
  check_contains(refusal_of("true"), "exited without printing");
  check_contains(refusal_of("echo no port >&2; exit 3"), "exited with code 3: no port");
  check_contains(refusal_of("no-such-meter"), "not found");
  check_contains(refusal_of(R"(yes | tr 'y\n' '\1\377')"), "printed \"???");
  const auto hang = [] { static_cast<void>(open_command_meter(host_cpu(), "sleep 60", 0.05)); };
  check_contains(error_of<MeterError>(hang), "printed no reading for 0.05 s");
}

TEST_CASE("a command that goes wrong later fails the measurement") {
  const auto failure = [](const std::string& first, const std::string& then) {
    const TemporaryFolder folder;
    const Variable script("SCRIPT", (folder / "meter").string());
    write_file(folder / "meter", first);
    const auto meter = command_meter(R"(. "$SCRIPT")");
    write_file(folder / "meter", then);
    return failure_of(*meter);
  };
  check_contains(failure("echo 1", "exit 4"), "exited with code 4");
  check_contains(failure("echo 1", "echo 1 J"), "both power and energy");
  check_contains(failure("echo 1", "while echo 0; do sleep 0.004; done"), "shows 0 W");
  check_contains(failure("echo 1", "while echo 9000000; do sleep 0.004; done"), "unit");
  check_contains(failure("echo 1 J",
                         "seq -f '%g J' 9999 -1 0 | while read -r line; do "
                         "echo $line; sleep 0.004; done"),
                 "went back");
}

}  // namespace
}  // namespace cltune::testing
