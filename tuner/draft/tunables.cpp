#include "tuner/draft/tunables.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::draft {
namespace {

constexpr std::size_t kMostTunables = 200;
constexpr std::size_t kMostValues = 8;
constexpr std::array kTwinWords{"reference", "ref", "naive", "plain", "simple", "baseline"};

std::vector<std::string> kernel_names(const Program& program) {
  std::vector<std::string> names;
  for (const auto& function : program.functions) {
    if (function.is_kernel && program.find(function.name) == &function)
      names.push_back(function.name);
  }
  return names;
}

bool has_kernel(const Program& program, const std::string& name) {
  if (name.empty()) return !kernel_names(program).empty();
  return program.find(name) != nullptr && program.find(name)->is_kernel;
}

bool is_about_the_platform(const std::string& name) {
  return has_word(
      name,
      "debug ndebug verbose trace print printf nvidia amd intel apple cuda hip qualcomm "
      "adreno mali double fp half precision support supported have has available win");
}

bool is_count_per_item(const std::string& name) {
  return has_word(name, "per wpt ept unroll vector vec vw simd coarsening coarsen pad padding");
}

class SubjectFinder {
 public:
  SubjectFinder(const std::vector<SourceLine>& lines, const DraftRequest& request, Budget& budget)
      : lines_(lines), request_(request), budget_(budget), subject_{scan({})} {}

  Subject run() {
    reveal_kernels();
    switch_on_the_kernel();
    choose_kernel();
    // A guessed value may open a branch with further macros.
    for (int round = 0; round < 4 && add_tunables(subject_.program); ++round) {
      Program next = scan(assumed_);
      if (!has_kernel(next, subject_.kernel)) break;
      subject_.program = std::move(next);
    }
    reached_ = subject_.program.reached_from(kernel(), budget_);
    used_names_.insert(reached_.begin(), reached_.end());
    for (std::size_t index = 0; index < subject_.tunables.size(); ++index) try_values(index);
    leave_families();
    return std::move(subject_);
  }

 private:
  Program scan(const MacroValues& assumed) { return scan_program(lines_, assumed, budget_); }

  Program scan_with(const std::string& name, std::int64_t value) {
    MacroValues assumed = assumed_;
    assumed[name] = std::to_string(value);
    return scan(assumed);
  }

  [[nodiscard]] const Function& kernel() const { return *subject_.program.find(subject_.kernel); }

  [[nodiscard]] std::size_t faults_of(const Program& program) const {
    return program.errors.size() + (has_kernel(program, request_.kernel) ? 0 : 1000);
  }

  /// A template may stand inside an #ifdef of one of its own parameters.
  void reveal_kernels() {
    const auto open_macros = subject_.program.open_macros;
    for (const auto& [name, macro] : open_macros) {
      if (budget_.is_half_spent()) return;
      if (!macro.is_tested_for_definition || !macro.fallback.empty()) continue;
      Program next = scan_with(name, 1);
      const bool is_value =
          next.unknown_values.contains(name) || next.open_macros[name].is_tested_for_value;
      const bool gains = kernel_names(next).size() > kernel_names(subject_.program).size() ||
                         faults_of(next) < faults_of(subject_.program);
      if (!gains || !(is_value || is_block_size(name) || is_count_per_item(name))) continue;
      assumed_[name] = "1";
      revealed_.insert(name);
      subject_.program = std::move(next);
    }
  }

  /// Some sources have no kernel, or an #error, until a macro picks a variant.
  void switch_on_the_kernel() {
    const auto open_macros = subject_.program.open_macros;
    for (const auto& [name, macro] : open_macros) {
      if (faults_of(subject_.program) == 0 || budget_.is_half_spent()) return;
      if (assumed_.contains(name) || !macro.fallback.empty() || is_block_size(name) ||
          is_count_per_item(name))
        continue;
      const std::int64_t value = macro.compared_with.empty() ? 1 : *macro.compared_with.rbegin();
      Program next = scan_with(name, value);
      if (faults_of(next) >= faults_of(subject_.program)) continue;
      subject_.program = std::move(next);
      assumed_[name] = std::to_string(value);
      subject_.tunables.push_back({name,
                                   Tunable::Role::fixed,
                                   assumed_[name],
                                   {},
                                   "the kernel needs it, or another like it"});
    }
  }

  void choose_kernel() {
    const Program& program = subject_.program;
    const std::vector<std::string> names = kernel_names(program);
    if (names.empty()) {
      throw InputError("it defines no kernel; if a macro or an include hides it, give -D or -I");
    }
    if (!has_kernel(program, request_.kernel)) {
      throw InputError("it has no kernel \"{}\"{}", request_.kernel,
                       suggest(request_.kernel, names));
    }
    subject_.kernel = request_.kernel;
    if (!request_.kernel.empty()) return;
    const std::string stem = std::filesystem::path(request_.source_name).stem();
    std::size_t best = 0;
    for (const std::string& name : names) {
      std::set<std::string> macros;
      for (const std::string& token : program.reached_from(*program.find(name), budget_)) {
        if (program.unknown_values.contains(token)) macros.insert(token);
      }
      const std::size_t score = 1 + std::min<std::size_t>(macros.size(), 99) +
                                (to_lower(name) == to_lower(stem) ? 100 : 0) +
                                (twin_of(program, name) != nullptr ? 200 : 0);
      if (score > best) subject_.kernel = name;
      best = std::max(best, score);
      if (budget_.is_half_spent()) break;
    }
  }

  [[nodiscard]] bool is_flat() {
    const Tokens code = subject_.program.reached_from(kernel(), budget_);
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (is_one_of(code[at], "get_global_id get_local_id") && token_at(code, at + 2) == "1")
        return false;
    }
    return true;
  }

  /// Whether any is new.
  bool add_tunables(const Program& program) {
    std::map<std::string, OpenMacro> macros = program.open_macros;
    for (const std::string& name : program.unknown_values) macros[name];
    for (const std::string& name : program.unknown_types) macros[name];
    for (const std::string& name : program.unknown_functions) macros[name];
    budget_.spend(macros.size() * (subject_.tunables.size() + 1));
    const std::size_t before = subject_.tunables.size();
    const bool flat = is_flat();
    for (const auto& [name, macro] : macros) {
      if (subject_.tunables.size() >= kMostTunables) break;
      if (std::ranges::count(subject_.tunables, name, &Tunable::name) > 0) continue;
      Tunable tunable{
          .name = name, .value = macro.fallback, .has_default = !macro.fallback.empty()};
      if (const auto type = program.types.find(name);
          type != program.types.end() && type->second.macro == name) {
        guess_type(tunable, type->second);
      } else if (program.unknown_functions.contains(name)) {
        subject_.tunables.push_back({name,
                                     Tunable::Role::fixed,
                                     "",
                                     {},
                                     "called but not defined, so it passes its argument on"});
        continue;
      } else {
        guess_number(tunable, macro,
                     program.unknown_values.contains(name) || revealed_.contains(name), flat);
      }
      if (!tunable.has_default && tunable.role != Tunable::Role::toggle &&
          tunable.role != Tunable::Role::untouched && tunable.role != Tunable::Role::type) {
        assumed_[name] = tunable.value.empty() ? "1024" : tunable.value;
      }
      if (macro.is_tested_for_value || tunable.role == Tunable::Role::toggle) tested_.insert(name);
      subject_.tunables.push_back(std::move(tunable));
    }
    return subject_.tunables.size() > before;
  }

  static void guess_type(Tunable& tunable, const Type& type) {
    tunable.value = type.numbers.name();
    const bool is_case = to_upper(tunable.name) == tunable.name && type.kind == Type::Kind::numbers;
    tunable.role = is_case ? Tunable::Role::type : Tunable::Role::fixed;
    if (!is_case && tunable.has_default) tunable.role = Tunable::Role::untouched;
    if (!tunable.has_default) tunable.note = "used as a type";
  }

  static void guess_number(Tunable& tunable, const OpenMacro& macro, bool is_in_code, bool flat) {
    using enum Tunable::Role;
    const std::string& name = tunable.name;
    const std::optional<std::int64_t> fallback = integer_literal(macro.fallback);
    const bool tunes = is_block_size(name) || is_count_per_item(name);
    std::set<std::int64_t> values;
    std::int64_t value = fallback.value_or(1);
    if (is_about_the_platform(name) && !is_in_code) {
      tunable.role = untouched;
      return;
    }
    if (!is_in_code && !macro.is_tested_for_value) {
      tunable.role = fallback ? untouched : toggle;
      values = {0, 1};
      value = 0;
    } else if (!tunes && (small_value_of(name) > 0 || is_extent_name(name))) {
      if (!fallback)
        value =
            macro.compared_with.size() < 2 ? small_value_of(name) : *macro.compared_with.begin();
      const bool is_case =
          to_upper(name) == name && (value > 0 || (!fallback && macro.compared_with.size() < 2));
      tunable.role = is_case ? case_value : fallback ? untouched : fixed;
      tunable.note = "part of the problem, going by its name";
      if (is_case && value == 0) return;
      if (!fallback && macro.compared_with.size() < 2 && value == 0) value = 256;
    } else if (macro.compared_with.size() > 1 || (!is_in_code && !(tunes && value > 1))) {
      values = macro.compared_with;
      if (values.size() < 2) values.insert({0, values.empty() || values.contains(0) ? 1 : 0});
      value = fallback.value_or(*values.begin());
      tunable.note = "from the #if tests";
    } else if (is_count_per_item(name)) {
      values = has_word(name, "pad padding") ? std::set<std::int64_t>{0, 1}
                                             : std::set<std::int64_t>{1, 2, 4, 8};
      tunable.note = "a small count, going by its name";
    } else if (tunes) {
      values = flat ? std::set<std::int64_t>{16, 32, 64, 128, 256}
                    : std::set<std::int64_t>{4, 8, 16, 32};
      value = fallback.value_or(flat ? 64 : 16);
      tunable.note = "a block size, going by its name";
    } else if (!fallback &&
               has_word(name,
                        "scale alpha beta gamma factor eps epsilon threshold value val offset")) {
      tunable.role = fixed;
      value = has_word(name, "offset") ? 0 : 1;
      tunable.note = "a constant, going by its name";
    } else {
      value = fallback.value_or(4);
      values = {value % 2 == 0 ? value / 2 : value, std::max<std::int64_t>(value * 2, 1)};
      tunable.note = "keep one value if it changes the result";
    }
    values.insert(value);
    tunable.value = std::to_string(value);
    for (const std::int64_t each : values) {
      if (each == value || tunable.values.size() < kMostValues) tunable.values.push_back(each);
    }
    if (tunable.role == parameter && !is_free_name(name))
      tunable.role = fallback ? untouched : fixed;
  }

  /// Toggles such as OP_ADD, OP_MIN and OP_MAX choose what is computed, not how.
  void leave_families() {
    const auto family_of = [](const Tunable& macro) {
      return macro.name.substr(0, macro.name.find('_'));
    };
    std::map<std::string, int> members;
    for (const Tunable& macro : subject_.tunables) {
      if (macro.role == Tunable::Role::toggle) ++members[family_of(macro)];
    }
    for (Tunable& macro : subject_.tunables) {
      const std::string family = family_of(macro);
      if (macro.role == Tunable::Role::toggle && members[family] >= 3 &&
          !has_word(family, "use enable disable no with unroll")) {
        macro.role = Tunable::Role::untouched;
      }
    }
  }

  /// Keeps the values with which the kernel is still called in the same way, and stops tuning a
  /// macro that the kernel does not depend on.
  void try_values(std::size_t index) {
    using enum Tunable::Role;
    Tunable tunable = subject_.tunables[index];
    if (tunable.role == fixed || tunable.role == untouched || tunable.role == type) return;
    bool matters = used_names_.contains(tunable.name);
    if (tunable.role != case_value && tested_.contains(tunable.name)) {
      std::erase_if(tunable.values, [&](std::int64_t value) {
        if (std::to_string(value) == tunable.value) return false;
        if (budget_.is_half_spent()) return true;
        const Program other = scan_with(tunable.name, value);
        if (!has_kernel(other, subject_.kernel) ||
            other.errors.size() > subject_.program.errors.size() ||
            other.unknown_types != subject_.program.unknown_types ||
            (tunable.role == toggle && other.unknown_values.contains(tunable.name))) {
          return true;
        }
        const Function& variant = *other.find(subject_.kernel);
        if (variant.arguments != kernel().arguments) {
          tunable.note = "other values change the kernel's arguments";
          return matters = true;
        }
        const Tokens code = other.reached_from(variant, budget_);
        if (code == reached_) return !matters;
        used_names_.insert(code.begin(), code.end());
        matters = true;
        add_tunables(other);
        return false;
      });
    }
    if (tunable.role == toggle) {
      if (tunable.values.size() < 2) tunable.role = untouched;
    } else if (!matters && (tunable.role != case_value || !tested_.contains(tunable.name))) {
      tunable.role = tunable.has_default ? untouched : fixed;
      if (tunable.value.empty()) tunable.value = assumed_[tunable.name];
      tunable.note.clear();
    }
    subject_.tunables[index] = std::move(tunable);
  }

  const std::vector<SourceLine>& lines_;
  const DraftRequest& request_;
  Budget& budget_;
  MacroValues assumed_;
  Subject subject_;
  /// The macros that choose between branches.
  std::set<std::string> tested_;
  /// The macros that must be defined for the kernel to be there.
  std::set<std::string> revealed_;
  Tokens reached_;
  /// What the kernel uses in any branch that is tuned.
  std::set<std::string> used_names_;
};

}  // namespace

Subject find_subject(const std::vector<SourceLine>& lines, const DraftRequest& request,
                     Budget& budget) {
  return SubjectFinder(lines, request, budget).run();
}

const Function* twin_of(const Program& program, const std::string& kernel) {
  const std::string stem = kernel.substr(0, kernel.rfind('_'));
  if (stem != kernel && std::ranges::count(kTwinWords, kernel.substr(stem.size() + 1)) > 0)
    return nullptr;
  for (const std::string word : kTwinWords) {
    const std::string capital = to_upper(word.substr(0, 1)) + word.substr(1);
    for (const std::string& name : {kernel + "_" + word, kernel + capital, word + "_" + kernel,
                                    stem + "_" + word, word == "reference" ? word : kernel}) {
      if (name != kernel && has_kernel(program, name)) return program.find(name);
    }
  }
  return nullptr;
}

bool is_free_name(const std::string& name) {
  return !is_one_of(name, "step in and or not if else for true false True False device") &&
         !parse_element_type(name);
}

int small_value_of(const std::string& name) {
  if (has_word(name, "iter iters iteration iterations steps rounds repeats maxiter niter"))
    return 16;
  if (has_word(name, "cn")) return 1;
  if (has_word(name, "channels ch batch batches")) return 4;
  return has_word(name, "radius rad halo filter kernel ksize mask window taps order degree") ? 3
                                                                                             : 0;
}

bool is_block_size(const std::string& name) {
  return has_word(name,
                  "block blk blocksize bs bx by tile tilesize ts group workgroup wg wgs local "
                  "lsize threads chunk");
}

bool is_extent_name(const std::string& name) {
  return has_word(name,
                  "n m k w h nx ny nz width height depth rows cols columns nrows ncols size "
                  "length len count num elements total dim bins");
}

}  // namespace cltune::draft
