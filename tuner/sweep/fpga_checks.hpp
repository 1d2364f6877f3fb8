#pragma once

#include "tuner/measure/worker_pool.hpp"
#include "tuner/support/files.hpp"
#include "tuner/sweep/energy_gauge.hpp"
#include "tuner/sweep/fpga_case.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

/// Runs designs from source on the emulator or a CPU device. Their times there mean nothing, and
/// are never taken.
class DesignVerifier {
 public:
  DesignVerifier(const Device& device, std::size_t jobs, Timeouts timeouts, Pacer& pacer);

  /// Gives each design that needs it the stage "verify".
  void verify(FpgaCase& fpga_case, const std::vector<Config>& configs);

  /// Writes the reference's outputs for the case to the folder.
  void save_expected(const FpgaCase& fpga_case, const std::string& folder);

 private:
  [[nodiscard]] Space adapt(const Space& space) const;

  Target target_;
  Timeouts timeouts_;
  Pacer& pacer_;
  WorkerPool pool_;
};

/// Loads compiled designs on the card, verifies them and times them. No other cltune uses the card
/// while this lives.
class BoardRunner {
 public:
  BoardRunner(const Device& card, Timeouts timeouts, DesignVerifier& verifier, EnergyGauge& gauge,
              Pacer& pacer);

  /// Gives the design the stage "run", and its energy if the card has a meter. After a hang or a
  /// crash it checks a design that has worked, and throws DeviceFailure if there is none or that
  /// fails too.
  void measure(FpgaCase& fpga_case, const Config& config, const std::string& bitstream);

  /// Records the designs that could not be loaded or launched, once another has shown that the card
  /// is not at fault. Throws DeviceFailure if none does.
  void settle();

  /// Tells it of a design that worked in an earlier sweep.
  void trust(FpgaCase& fpga_case, const Config& config, const std::string& bitstream);

 private:
  struct Run {
    FpgaCase* fpga_case;
    Config config;
    std::string bitstream;
  };
  [[nodiscard]] Outcome run(const Run& run, const Metering& metering = {});

  std::string name_;
  Timeouts timeouts_;
  DesignVerifier& verifier_;
  EnergyGauge& gauge_;
  Pacer& pacer_;
  DeviceLock ownership_;
  TemporaryFolder expected_;
  WorkerPool pool_;
  const FpgaCase* loaded_ = nullptr;
  std::optional<Run> known_good_;
  std::vector<std::pair<Run, Outcome>> unlaunched_;
};

}  // namespace cltune
