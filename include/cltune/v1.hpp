// The declarations behind <cltune/cltune.hpp>, which is the header to include.
//
// Nothing here prints. Every function may throw Error, InputError or std::bad_alloc. Objects can be
// copied, and const ones can be shared between threads. Each class holds one pointer, so that later
// releases can add to it without breaking compiled programs.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)

namespace cltune::v1 {

/// The work failed. The message is meant for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or a file is at fault.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The library's release, such as "0.1.0".
[[nodiscard]] std::string version();

/// A case or a config by name, spelled as on the command line: {"size", "1920x1080"}.
using Values = std::map<std::string, std::string>;

namespace detail {

struct Access;

/// The state of one of the classes below. Copies share it until one of them is changed.
template <typename State>
class Handle {
 protected:
  Handle() = default;
  ~Handle() = default;
  // There are no moves, which would leave an object without a state.
  Handle(const Handle&) = default;
  Handle& operator=(const Handle&) = default;

 private:
  friend struct Access;
  std::shared_ptr<const State> state_;
};

struct ProblemState;
struct DeviceState;
struct OptionsState;
struct QueryState;
struct HeaderState;
struct WinnerState;
struct ReportState;
struct DatabaseState;
struct NetworkOptionsState;
struct NetworkState;
struct SessionState;

/// "fp32", "u8" and so on.
template <typename Element>
[[nodiscard]] std::string type_name() {
  static_assert(std::is_arithmetic_v<Element> && sizeof(Element) <= 8,
                "the elements must be integers, float or double");
  const char* kind = std::is_floating_point_v<Element> ? "fp"
                     : std::is_signed_v<Element>       ? "i"
                                                       : "u";
  return kind + std::to_string(8 * sizeof(Element));
}

}  // namespace detail

/// A kernel template and its description.
class Problem : public detail::Handle<detail::ProblemState> {
 public:
  /// A built-in problem by its name, or else a problem file or a T1 file.
  [[nodiscard]] static Problem load(const std::string& name_or_path);
  /// A problem file's text, with the text of each source and include that it names, by file name.
  /// `name` stands for the file's own, without ".json". Nothing is read from disk.
  [[nodiscard]] static Problem parse(const std::string& name, const std::string& json,
                                     const std::map<std::string, std::string>& sources);
  [[nodiscard]] static std::vector<std::string> builtin_names();

  [[nodiscard]] std::string name() const;
  /// The names of its input buffers, in order.
  [[nodiscard]] std::vector<std::string> inputs() const;

 private:
  friend struct detail::Access;
  Problem() = default;
};

class Device : public detail::Handle<detail::DeviceState> {
 public:
  [[nodiscard]] std::string name() const;
  /// "cpu", "gpu", "fpga" or "accelerator".
  [[nodiscard]] std::string type() const;
  [[nodiscard]] std::string platform() const;
  [[nodiscard]] std::string driver() const;
  /// Whether it has OpenCL's embedded profile, by itself or as imposed.
  [[nodiscard]] bool is_embedded() const;

  /// The device within a profile's limits: "embedded", or as in "embedded:local=8K,int64=yes".
  [[nodiscard]] Device with_profile(const std::string& profile) const;
  /// The device with a folder of prebuilt programs, and a shell command that builds those that it
  /// lacks. Either may be empty.
  [[nodiscard]] Device with_binaries(const std::string& folder,
                                     const std::string& offline_compiler = "") const;

 private:
  friend struct detail::Access;
  Device() = default;
};

/// The devices that a comma list names: "all", "cpu", "gpu", an index or part of a name. Throws
/// InputError for a word that names none, and Error if the machine has none.
[[nodiscard]] std::vector<Device> find_devices(const std::string& selection = "all");

/// Where a sweep is. Later releases may add fields at the end.
struct Progress {
  /// The case and the device, for people.
  std::string subject;
  /// "probing", "searching" or "confirming".
  std::string activity;
  /// Of the whole sweep, from 0 to 1.
  double fraction_done = 0;
  /// These two are of the present case.
  std::size_t trials_done = 0;
  std::optional<double> best_ms;
};

class SweepOptions : public detail::Handle<detail::OptionsState> {
 public:
  SweepOptions();

  /// Sets a case value or narrows a parameter, with a comma list: set("filter", "3,5").
  SweepOptions& set(const std::string& name, const std::string& values);
  /// The budget for each case. With no budget, a search ends when more trials are unlikely to pay.
  SweepOptions& trials(std::size_t count);
  /// The budget for the whole sweep.
  SweepOptions& seconds(double limit);
  SweepOptions& strategy(const std::string& name);
  SweepOptions& seed(std::uint64_t value);
  /// Parallel builds; 0 means one for each core.
  SweepOptions& jobs(std::size_t count);
  /// Whether to reuse no stored trial.
  SweepOptions& fresh(bool value = true);
  /// The most that outputs may be off, as a share of the largest.
  SweepOptions& max_error(double limit);
  /// What the reported winners have the least of: "time", "energy" or "edp", their product. The
  /// last two need a meter. The fastest config is stored in any case.
  SweepOptions& objective(const std::string& name);
  /// "auto", "none", "nvml", "rapl", "hwmon" or "battery"; at first, $CLTUNE_METER.
  SweepOptions& meter(const std::string& kind);
  /// A shell command that reads your own meter; at first, $CLTUNE_METER_COMMAND. Of this call and
  /// the last, the later holds.
  SweepOptions& meter_command(const std::string& command);

  /// Copies your data for an input buffer, from a span, vector or array of integers, float or
  /// double. The shape is row-major, as in {height, width}; without one the data are one row. It
  /// sets the case values that the buffer's shape names.
  template <std::ranges::contiguous_range Range>
  SweepOptions& input(const std::string& buffer, const Range& data,
                      const std::vector<std::size_t>& shape = {}) {
    return input_bytes(buffer, detail::type_name<std::ranges::range_value_t<Range>>(),
                       std::as_bytes(std::span(data)), shape);
  }
  /// The same for a type by its name, such as "fp16".
  SweepOptions& input_bytes(const std::string& buffer, const std::string& type,
                            std::span<const std::byte> bytes,
                            const std::vector<std::size_t>& shape = {});

  /// The callbacks run on the thread that sweeps. What they throw ends the sweep and passes
  /// through.
  SweepOptions& on_progress(std::function<void(const Progress&)> callback);
  /// For what the user should hear, such as that a case was skipped.
  SweepOptions& on_note(std::function<void(const std::string&)> callback);
  /// Setting the flag, from any thread or a signal handler, ends the sweep. It must outlive that.
  SweepOptions& stop_when(const std::atomic<bool>* flag);
};

/// One call of clEnqueueNDRangeKernel.
struct Launch {
  std::string kernel;
  std::vector<std::size_t> global;
  /// Empty leaves the choice to the driver.
  std::vector<std::size_t> local;
};

/// A config under a meter, run again and again with warm caches. The figures are of one run.
struct FrontPoint {
  Values config;
  double time_ms = 0;
  double energy_mj = 0;
  double power_w = 0;
};

/// The best config that is known for one case on one device, by one objective.
class Winner : public detail::Handle<detail::WinnerState> {
 public:
  [[nodiscard]] std::string problem() const;
  /// The device's name, and the version of the driver that it had.
  [[nodiscard]] std::string device() const;
  [[nodiscard]] std::string driver() const;
  [[nodiscard]] Values case_values() const;
  [[nodiscard]] Values config() const;

  [[nodiscard]] double time_ms() const;
  /// The 95% confidence interval, or a model's error range; empty if the winner is unconfirmed.
  [[nodiscard]] std::optional<std::pair<double, double>> interval_ms() const;
  /// Where the time is from: "measured", "compiler" or "modelled".
  [[nodiscard]] std::string time_source() const;
  /// Whether its outputs were compared with a reference, expected data or the baseline.
  [[nodiscard]] bool verified() const;

  /// "time", "energy" or "edp".
  [[nodiscard]] std::string objective() const;
  // These five are empty without a meter. Energy and power include the idle power.
  [[nodiscard]] std::string meter() const;
  [[nodiscard]] std::optional<double> energy_mj() const;
  [[nodiscard]] std::optional<double> power_w() const;
  [[nodiscard]] std::optional<double> idle_power_w() const;
  /// The metered configs that no other beats in both time and energy, the fastest first.
  [[nodiscard]] std::vector<FrontPoint> front() const;

  // These four throw InputError for another tuner's result that does not fit the problem.
  /// The "#define" lines that specialise the kernel.
  [[nodiscard]] std::string defines() const;
  /// The whole program, defines included, for clCreateProgramWithSource.
  [[nodiscard]] std::string program() const;
  [[nodiscard]] std::string build_options() const;
  /// For the winner's own case, in order.
  [[nodiscard]] std::vector<Launch> launches() const;

 private:
  friend struct detail::Access;
  Winner() = default;
};

/// What a sweep or a look-up found.
class Report : public detail::Handle<detail::ReportState> {
 public:
  [[nodiscard]] std::vector<Winner> winners() const;
  /// Why cases of a sweep have no winner.
  [[nodiscard]] std::vector<std::string> failures() const;
  /// Whether a sweep was stopped. Its finished trials are stored, and the next goes on from them.
  [[nodiscard]] bool interrupted() const;
  /// The cases that a look-up left out because their kernel, problem or driver has changed.
  [[nodiscard]] std::size_t stale() const;

 private:
  friend struct detail::Access;
  Report() = default;
};

/// Which stored winners are wanted; at first, all.
class Query : public detail::Handle<detail::QueryState> {
 public:
  Query();

  /// Those that are current for exactly this version of the problem.
  Query& problem(const Problem& wanted);
  /// Those of a stored or built-in problem, or of a problem file.
  Query& problem(const std::string& name_or_path);
  /// Adds devices, which need not be present: "cpu", "gpu", "fpga" or part of a name.
  Query& device(const std::string& word);
  /// Only results under this imposed profile.
  Query& profile(const std::string& text);
  /// Those whose case or config has one of the values in a comma list.
  Query& set(const std::string& name, const std::string& values);
  /// Those for "time", as at first, "energy" or "edp". None stands in for another.
  Query& objective(const std::string& name);
};

class HeaderOptions : public detail::Handle<detail::HeaderState> {
 public:
  HeaderOptions();

  /// Starts every name in the header.
  HeaderOptions& prefix(const std::string& text);
  /// Whether to leave the source and the launch code out.
  HeaderOptions& parameters_only(bool value = true);
  /// Adds devices, named as for Query::device, that must have a winner for every case.
  HeaderOptions& require(const std::string& word);
};

class NetworkOptions : public detail::Handle<detail::NetworkOptionsState> {
 public:
  NetworkOptions();

  /// "fp16" or "fp32"; at first, the model's own.
  NetworkOptions& precision(const std::string& type);
  /// Without these two, a model's open sides are a batch of 1 and an image of 224 by 224.
  NetworkOptions& batch(std::size_t count);
  NetworkOptions& size(std::size_t width, std::size_t height);
  /// The whole shape of one input, for open sides that are neither of those.
  NetworkOptions& shape(const std::string& input, const std::vector<std::size_t>& sides);
};

/// An input or output of a network.
struct NetworkPort {
  std::string name;
  /// "fp32", "i64" and so on.
  std::string type;
  std::vector<std::size_t> shape;
};

/// An ONNX model with all its shapes fixed, as layers that are cases of the built-in problems.
class Network : public detail::Handle<detail::NetworkState> {
 public:
  [[nodiscard]] static Network load(const std::filesystem::path& onnx_file,
                                    const NetworkOptions& options = {});

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::vector<NetworkPort> inputs() const;
  [[nodiscard]] std::vector<NetworkPort> outputs() const;
  /// What the user should hear about the model.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// Names the classes from a file, in place of the model's metadata.
  Network& labels(const std::filesystem::path& file);
  /// Replaces the metadata on photos: "mean", "std", "crop_pct" or "interpolation".
  Network& photo_setting(const std::string& name, const std::string& value);

 private:
  friend struct detail::Access;
  Network() = default;
};

/// A file of results, which threads and processes may share. The first sweep creates it.
class Database : public detail::Handle<detail::DatabaseState> {
 public:
  /// That of the `cltune` command: $CLTUNE_DB, else results.db in the user's data folder.
  Database();
  explicit Database(const std::filesystem::path& path);

  [[nodiscard]] std::filesystem::path path() const;

  /// Tunes every case that the options select on every device, and stores what it finds.
  Report sweep(const Problem& problem, const std::vector<Device>& devices,
               const SweepOptions& options = {});

  /// Tunes the network's distinct layers, as `cltune sweep MODEL.onnx` does. A budget of trials is
  /// for each of them. The options may have no values, data or largest error.
  Report sweep(const Network& network, const std::vector<Device>& devices,
               const SweepOptions& options = {});

  /// Needs no device.
  [[nodiscard]] Report find(const Query& query = {}) const;

  /// Writes what `cltune export` does, for a query that names a problem. Returns warnings, such as
  /// of stale results that were left out. Throws Error if nothing is left to export.
  std::vector<std::string> export_header(const Query& query, const std::filesystem::path& file,
                                         const HeaderOptions& options = {}) const;
};

struct Prediction {
  std::size_t index = 0;
  /// Empty if the network has no labels.
  std::string label;
  double probability = 0;
};

struct LayerTime {
  std::string name;
  std::string problem;
  Values case_values;
  Values config;
  /// Of the config: "tuned", "nearest", "shipped", "default" or "baseline".
  std::string source;
  /// The median, by the device's clock.
  double time_ms = 0;
  std::optional<double> flops;
};

/// A network that is ready to run on one device, in this process. Copies are the same session, and
/// only one thread may use it at a time. Inputs and outputs go by name, and "" means the first.
class Session : public detail::Handle<detail::SessionState> {
 public:
  /// Picks one of the devices as `cltune infer` does, and builds the best configs that it knows.
  Session(const Network& network, const std::vector<Device>& devices,
          const Database& database = {});

  [[nodiscard]] Device device() const;
  /// Such as that a config failed and was replaced.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// Sends all of an input's elements to the device, where they stay for every later run.
  template <std::ranges::contiguous_range Range>
  Session& input(const std::string& name, const Range& data) {
    return input_bytes(name, detail::type_name<std::ranges::range_value_t<Range>>(),
                       std::as_bytes(std::span(data)));
  }
  Session& input_bytes(const std::string& name, const std::string& type,
                       std::span<const std::byte> bytes);
  /// The same for PNG, JPEG or PGM files, one for each item of the batch.
  Session& photos(const std::string& name, const std::vector<std::filesystem::path>& files);

  /// Runs the network and waits. Every input must have been given.
  Session& run();

  // These three are of the last run.
  [[nodiscard]] std::vector<float> output(const std::string& name = "") const;
  /// In the output's own type.
  [[nodiscard]] std::vector<std::byte> output_bytes(const std::string& name = "") const;
  /// The likeliest classes of one item of the batch. Throws InputError if there are no classes.
  [[nodiscard]] std::vector<Prediction> top(std::size_t count = 5, std::size_t item = 0) const;

  // These two run it that often after a warm-up. Inputs that were not given are zeros.
  /// The median time from the first enqueue to the finish, by the host's clock.
  [[nodiscard]] double latency_ms(std::size_t runs = 10);
  [[nodiscard]] std::vector<LayerTime> time_layers(std::size_t runs = 10);
};

}  // namespace cltune::v1

#pragma GCC visibility pop
