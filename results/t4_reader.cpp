#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "results/dates.hpp"
#include "results/json_stream.hpp"
#include "results/t4.hpp"
#include "results/t4_study.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostFieldsNamed = 40;

/// A value as an error shows it.
std::string excerpt_of(const Json& value) {
  constexpr std::size_t kMostShown = 60;
  return value.is_structured() ? std::string("an ") + value.type_name()
                               : to_text(value).substr(0, kMostShown);
}

const Json& expect(bool is_right, const Json& value, std::string_view name, std::string_view kind) {
  if (!is_right) throw InputError("{} must be {}, but is {}", name, kind, excerpt_of(value));
  return value;
}

const std::string& expect_text(const Json& value, std::string_view name) {
  return expect(value.is_string(), value, name, "a string").get_ref<const std::string&>();
}

double milliseconds_in(const std::string& unit) {
  // Kernel Tuner long wrote "miliseconds".
  constexpr auto kUnits =
      std::to_array<std::pair<std::string_view, double>>({{"s", 1e3},
                                                          {"seconds", 1e3},
                                                          {"ms", 1},
                                                          {"milliseconds", 1},
                                                          {"miliseconds", 1},
                                                          {"us", 1e-3},
                                                          {"µs", 1e-3},
                                                          {"microseconds", 1e-3},
                                                          {"ns", 1e-6},
                                                          {"nanoseconds", 1e-6}});
  const std::string lower = to_lower(trim(unit));
  for (const auto& [name, scale] : kUnits) {
    if (lower == name) return scale;
  }
  throw InputError("unknown time unit {}; the choices are s, ms, us and ns", excerpt_of(unit));
}

/// Our metric and the factor to its unit, if the measurement is an energy or a power.
std::optional<std::pair<std::string, double>> energy_metric(const std::string& name,
                                                            const std::string& unit) {
  const std::map<std::string, std::pair<std::string, double>> metrics{
      {"energy J", {"energy_mj", 1e3}},
      {"energy mJ", {"energy_mj", 1}},
      {"energy uJ", {"energy_mj", 1e-3}},
      {"power W", {"power_w", 1}},
      {"power mW", {"power_w", 1e-3}}};
  const auto found = metrics.find(to_lower(name) + " " + unit);
  return found != metrics.end() ? std::optional(found->second) : std::nullopt;
}

NamedValues read_configuration(const Json& object) {
  Json plain = expect(object.is_object(), object, "configuration", "an object");
  for (const auto& [name, value] : object.items()) {
    if (value.is_null() || value.is_object()) {
      expect(false, value, "configuration." + name, "a number, a string, a boolean or a list");
    }
    if (value.is_array()) plain[name] = to_text(value);
  }
  return named_values_from(plain);
}

/// Empty for a config that broke a constraint, and so was never tried.
std::optional<Status> read_status(const Json& result) {
  const std::string word = to_lower(expect_text(member_of(result, "invalidity"), "invalidity"));
  if (word == "constraints") return std::nullopt;
  std::vector<std::string> words{"constraints"};
  for (const Status status : kStoredStatuses) {
    if (status == Status::crashed) continue;
    if (words.emplace_back(invalidity_of(status)) != word) continue;
    if (status != Status::ok || !result.contains("correctness")) return status;
    const Json& correctness = result.at("correctness");
    expect(correctness.is_number() || correctness.is_boolean(), correctness, "correctness",
           "a number");
    const bool is_wrong = correctness.is_boolean() ? !correctness.get<bool>() : correctness == 0;
    return is_wrong ? Status::wrong : Status::ok;
  }
  throw InputError("unknown invalidity {}{}", excerpt_of(word), suggest(word, words));
}

/// The same for one config in any order of its names.
std::string foreign_plan_key(NamedValues config) {
  std::ranges::sort(config, {}, &NamedValue::name);
  return fingerprint(to_text(json_of(config)));
}

class T4Reader {
 public:
  explicit T4Reader(const std::string& file_name) : file_name_(file_name) {}

  T4File read(std::string_view text) {
    const Json root =
        parse_streaming(text, file_name_, "results", [&](const Json& item) { read_result(item); });
    if (!root.contains("results") || !root.at("results").is_array()) {
      throw InputError("{} is not a T4 file: it has no list of \"results\"", file_name_);
    }
    in_part("schema_version", [&] { check_version(root); });
    leave_out_others(root, "", {"schema_version", "metadata", "results"});
    const Json metadata = root.value("metadata", Json::object());
    in_part("metadata", [&] { read_metadata(metadata); });
    file_.names_study = metadata.contains("cltune");
    finish_trials();
    if (file_.names_study) {
      in_part("metadata.cltune", [&] {
        for (const std::string& key : read_study(metadata.at("cltune"), file_.record)) {
          leave_out("metadata.cltune." + key);
        }
      });
    }
    add_notes();
    if (file_.record.trials.empty()) {
      file_.notes.insert(file_.notes.begin(), file_name_ + " holds no trial to import");
      throw InputError(join(file_.notes, "\n"));
    }
    return std::move(file_);
  }

 private:
  void in_part(std::string_view part, const std::function<void()>& read_part) const {
    try {
      read_part();
    } catch (const Error& error) {
      throw InputError("{}: {}: {}", file_name_, part, error.what());
    } catch (const std::bad_optional_access&) {
      throw InputError("{}: {}: a type's name is unknown", file_name_, part);
    } catch (const Json::exception& error) {
      throw InputError("{}: {}: {}", file_name_, part, cause_of(error));
    }
  }

  void leave_out(std::string field) {
    if (left_out_.size() <= kMostFieldsNamed) left_out_.insert(std::move(field));
  }

  void leave_out_others(const Json& object, const std::string& path,
                        std::initializer_list<std::string_view> known) {
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
      if (std::ranges::count(known, key) == 0) leave_out(path + key);
    }
  }

  static void check_version(const Json& root) {
    if (!root.contains("schema_version")) return;
    const Json& version = root.at("schema_version");
    expect(expect_text(version, "it").starts_with("1."), version, "it", "1.x.x");
  }

  void read_metadata(const Json& metadata) {
    expect(metadata.is_object(), metadata, "it", "an object");
    for (const auto& [key, value] : metadata.items()) {
      if (key == "timeunit") {
        unit_ms_ = milliseconds_in(expect_text(value, key));
      } else if (key == "device" && value.is_string()) {
        file_.record.study.target.name = value.get<std::string>();
      } else if (key != "cltune") {
        leave_out("metadata." + key);
      }
    }
  }

  void read_result(const Json& result) {
    expect(result.is_object(), result, "a result", "an object");
    Trial trial{.id = result_count_++,
                .config = read_configuration(member_of(result, "configuration"))};
    const std::optional<Status> status = read_status(result);
    if (!status) {
      ++skipped_["broke a constraint and never ran"];
      return;
    }
    trial.outcome.status = *status;
    trial.created_at = read_date(result);
    if (result.contains("measurements")) {
      const Json& list = result.at("measurements");
      for (const Json& item : expect(list.is_array(), list, "measurements", "a list")) {
        read_measurement(item, trial);
      }
    }
    if (result.contains("cltune")) {
      read_own_part(result.at("cltune"), trial);
    } else if (result.contains("times")) {
      read_times(result.at("times"), trial);
    }
    for (const Json& objective : result.value("objectives", Json::array())) {
      if (objective != "time" && !result.contains("cltune"))
        leave_out("the objective " + excerpt_of(objective));
    }
    leave_out_others(result, "results[].",
                     {"timestamp", "configuration", "times", "invalidity", "correctness",
                      "measurements", "objectives", "cltune"});
    file_.record.trials.push_back(std::move(trial));
  }

  std::string read_date(const Json& result) {
    if (result.contains("timestamp")) {
      const Json& stamp = result.at("timestamp");
      const auto date = stamp.is_string() ? stored_date(stamp.get<std::string>()) : std::nullopt;
      if (date) return *date;
      leave_out("results[].timestamp where it is not ISO 8601");
    }
    return std::string(kUnknownDate);
  }

  /// The file's unit may come after its results, so the value is scaled at the end.
  void add_in_file_unit(Trial& trial, Observation observation) {
    unscaled_.emplace_back(file_.record.trials.size(), trial.outcome.observations.size());
    trial.outcome.observations.push_back(std::move(observation));
  }

  void read_measurement(const Json& item, Trial& trial) {
    expect(item.is_object(), item, "a measurement", "an object");
    leave_out_others(item, "results[].measurements[].", {"name", "value", "unit", "source"});
    const std::string& name = expect_text(member_of(item, "name"), "a measurement's name");
    const Json& value = member_of(item, "value");
    const std::string unit = item.contains("unit") ? expect_text(item.at("unit"), "a unit") : "";
    const bool is_time = to_lower(name) == "time";
    if (!value.is_number()) {
      // A failed result has a word for its time, which says no more than its invalidity.
      if (is_time && trial.outcome.status == Status::ok)
        expect(false, value, "the time of a correct result", "a number");
      if (!is_time) leave_out("the measurement " + excerpt_of(name) + " where it is no number");
      return;
    }
    Observation observation{"run", "time_ms", value.get<double>()};
    if (item.contains("source"))
      observation.source = parse_source(expect_text(item.at("source"), "a source"));
    const std::size_t dot = name.find('.');
    if (is_time && unit.empty()) {
      add_in_file_unit(trial, std::move(observation));
      return;
    }
    if (is_time) {
      observation.value *= milliseconds_in(unit);
    } else if (const auto metric = energy_metric(name, unit)) {
      observation = {"energy", metric->first, observation.value * metric->second,
                     observation.source};
    } else if (item.contains("source") && dot != std::string::npos) {
      observation.stage = name.substr(0, dot);
      observation.metric = name.substr(dot + 1);
    } else {
      observation.stage = "foreign";
      observation.metric = unit.empty() ? name : name + "_" + unit;
    }
    trial.outcome.observations.push_back(std::move(observation));
  }

  void read_times(const Json& times, Trial& trial) {
    for (const auto& [key, value] :
         expect(times.is_object(), times, "times", "an object").items()) {
      if (key == "runtimes") {
        read_runtimes(value, trial);
      } else if (!value.is_number()) {
        leave_out("results[].times." + key);
      } else if (key == "compilation" || key == "compilation_time") {
        add_in_file_unit(trial, {"build", "time_s", value.get<double>() / 1e3});
      } else {
        add_in_file_unit(trial, {"foreign", key + "_ms", value.get<double>()});
      }
    }
  }

  void read_runtimes(const Json& list, Trial& trial) {
    if (expect(list.is_array(), list, "times.runtimes", "a list").empty()) return;
    const auto count = static_cast<double>(list.size());
    double mean = 0;
    double fastest = HUGE_VAL;
    for (const Json& item : list) {
      const double time = expect(item.is_number(), item, "each of times.runtimes", "a number");
      mean += time / count;
      fastest = std::min(fastest, time);
    }
    if (!trial.outcome.find("run", "time_ms")) add_in_file_unit(trial, {"run", "time_ms", mean});
    add_in_file_unit(trial, {"run", "fastest_ms", fastest});
    trial.outcome.observations.push_back({"run", "samples", count});
    if (list.size() > 1) leave_out("results[].times.runtimes but for their count and the fastest");
  }

  void read_own_part(const Json& part, Trial& trial) {
    expect(part.is_object(), part, "cltune", "an object");
    leave_out_others(part, "results[].cltune.", {"plan", "status", "message"});
    trial.plan_key = expect_text(member_of(part, "plan"), "cltune.plan");
    trial.outcome.message = expect_text(member_of(part, "message"), "cltune.message");
    const Status status = parse_status(expect_text(member_of(part, "status"), "cltune.status"));
    if (status == Status::machine_fault ||
        invalidity_of(status) != invalidity_of(trial.outcome.status)) {
      throw InputError("cltune.status disagrees with invalidity or correctness");
    }
    trial.outcome.status = status;
  }

  void finish_trials() {
    std::vector<Trial>& trials = file_.record.trials;
    for (const auto& [trial, observation] : unscaled_) {
      trials[trial].outcome.observations[observation].value *= unit_ms_.value_or(1);
    }
    std::string& latest = file_.record.study.opened_at;
    for (Trial& trial : trials) {
      if (!file_.names_study) trial.plan_key = foreign_plan_key(trial.config);
      if (trial.plan_key.empty()) {
        throw InputError(
            "{}: results[{}]: \"cltune\" is missing; without metadata.cltune, the file "
            "would be read as another tuner's",
            file_name_, trial.id);
      }
      latest = std::max(latest, trial.created_at);
    }
    const std::size_t timeless = std::erase_if(trials, [&](const Trial& trial) {
      // One of our FPGA designs may only have been modelled or compiled.
      const double time_ms = trial.outcome.time_ms().value_or(file_.names_study ? 1 : 0);
      return trial.outcome.status == Status::ok && (time_ms <= 0 || !std::isfinite(time_ms));
    });
    if (timeless > 0) skipped_["had no time above 0"] = timeless;
  }

  void add_notes() {
    for (const auto& [reason, count] : skipped_) {
      file_.notes.push_back(fmt::format("left out {} that {}", count_of(count, "result"), reason));
    }
    if (!left_out_.empty()) {
      file_.notes.push_back("not imported: " + join({left_out_.begin(), left_out_.end()}, "; ") +
                            (left_out_.size() > kMostFieldsNamed ? "; and perhaps more" : ""));
    }
    if (!unit_ms_ && !unscaled_.empty()) {
      file_.notes.emplace_back(
          "there is no metadata.timeunit, so times were taken as milliseconds");
    }
  }

  const std::string& file_name_;
  T4File file_;
  std::int64_t result_count_ = 0;
  std::optional<double> unit_ms_;
  /// The places of a trial, and of its observation.
  std::vector<std::pair<std::size_t, std::size_t>> unscaled_;
  std::set<std::string> left_out_;
  std::map<std::string, std::size_t> skipped_;
};

}  // namespace

T4File read_t4(std::string_view text, const std::string& file_name) {
  return T4Reader(file_name).read(text);
}

}  // namespace cltune
