#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tuner/device/device.hpp"
#include "tuner/space/plan.hpp"
#include "tuner/support/error.hpp"

namespace cltune {

/// A program's binary cannot be had. That says nothing about the program.
class MissingBinary : public Error {
 public:
  using Error::Error;
};

/// One program in a folder of binaries: KEY.cl and KEY.options, and beside them KEY.bin once it is
/// built, or the compiler's log in KEY.failed if it cannot be.
class PrebuiltProgram {
 public:
  /// Each kind of device has a folder of its own within `binaries`.
  PrebuiltProgram(const std::filesystem::path& binaries, const Target& target,
                  const Program& program);
  /// The one whose KEY.cl this is.
  explicit PrebuiltProgram(std::filesystem::path source) : source_(std::move(source)) {}

  [[nodiscard]] std::filesystem::path file(const char* extension) const;
  [[nodiscard]] std::filesystem::path folder() const { return source_.parent_path(); }
  /// As it was requested. Throws InputError.
  [[nodiscard]] Program program() const;

  [[nodiscard]] bool is_built() const;
  /// Whether it is built, or has failed to build.
  [[nodiscard]] bool is_settled() const;
  /// Empty if it is not built yet. Throws BuildError if it has failed to build.
  [[nodiscard]] std::optional<std::string> find() const;
  // These throw MissingBinary if the folder cannot be written.
  void request(const Program& program) const;
  void keep(const std::string& binary) const;
  void keep_failure(const std::string& log) const;

 private:
  void write(const char* extension, const std::string& bytes) const;

  std::filesystem::path source_;
};

/// Those in a folder of binaries, or in one device's part of it. Throws InputError.
[[nodiscard]] std::vector<PrebuiltProgram> programs_in(const std::filesystem::path& folder);

/// Has the shell run the user's command, which finds the rest in its environment. Throws BuildError
/// if the compiler refuses the program, and MissingBinary if the command itself does not work.
[[nodiscard]] std::string compile_offline(const std::string& command, const Program& program,
                                          const std::string& device_name);

/// Whether programs go straight from source to the driver, with no binary in between.
[[nodiscard]] bool builds_directly(const Device& device);

/// From the device's folder, else its offline compiler, else `compile`, which is the driver's.
/// Throws BuildError and MissingBinary.
[[nodiscard]] std::string obtain_binary(const Device& device, const Program& program,
                                        const std::function<std::string()>& compile);

/// What to tell the user when the driver does not take what obtain_binary() gave.
[[nodiscard]] std::string explain_refused_binary(const Device& device, const Program& program,
                                                 const std::string& cause);

}  // namespace cltune
