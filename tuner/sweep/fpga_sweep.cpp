#include "tuner/sweep/fpga_sweep.hpp"

#include <algorithm>

#include "tuner/space/enumerate.hpp"
#include "tuner/space/hardware_counts.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/sweep/admission.hpp"
#include "tuner/sweep/fpga_compiles.hpp"
#include "tuner/sweep/fpga_result.hpp"
#include "tuner/sweep/identity.hpp"

namespace cltune {
namespace {

constexpr std::size_t kDefaultEstimates = 10;
constexpr std::size_t kVerifiedLeaders = 2;
/// When this many leaders fail in a row, the kernel is at fault and not its configs.
constexpr std::size_t kMostVerifications = 12;
constexpr double kCompileTimeoutSeconds = 24 * 3600;
constexpr double kEmulatedRunSeconds = 600;

class FpgaSweep {
 public:
  FpgaSweep(const FpgaSetup& setup, const SweepOptions& options, Store& store, Pacer& pacer)
      : setup_(setup),
        options_(options),
        store_(store),
        pacer_(pacer),
        timeouts_{options.run_timeout_s.value_or(Timeouts().run_s),
                  options.build_timeout_s.value_or(kCompileTimeoutSeconds)},
        cache_(setup.options.cache) {
    if (setup.card && setup.level == FpgaLevel::board) gauge_.emplace(*setup.card, options);
    if (const auto refusal = gauge_ ? gauge_->refusal() : std::nullopt) throw InputError(*refusal);
    if (!gauge_ && options.objective != Objective::time) {
      throw InputError(
          "--objective {} needs the card and a meter: an FPGA's energy is measured, never modelled",
          name_of(options.objective));
    }
    if (setup.verifier) {
      // The user's limits are for the hardware and its compiler, not for an emulator.
      verifier_.emplace(*setup.verifier, usable_cores(),
                        Timeouts{.run_s = std::max(timeouts_.run_s, kEmulatedRunSeconds)}, pacer);
    }
    if (setup.toolchain) {
      campaign_.emplace(setup, options, timeouts_, verifier_ ? &*verifier_ : nullptr, pacer);
    }
  }

  /// Models the case, and takes it as far as it goes without a full compile.
  void explore(Space space) {
    pacer_.start_case(space);
    pacer_.tick("modelling");
    FpgaCase& fpga_case =
        cases_.emplace_back(std::move(space), setup_, options_, timeouts_, store_);
    if (setup_.level >= FpgaLevel::compile) adopt_bitstreams(fpga_case);
    fpga_case.narrow(two_stage_);
    if (campaign_) {
      campaign_->pick_up(fpga_case);
      const std::size_t usual = options_.strategy == "exhaustive" ? SIZE_MAX : kDefaultEstimates;
      campaign_->estimate(fpga_case, options_.trial_budget.value_or(usual));
    } else if (fpga_case.count_of_stage("compile") == 0) {
      const std::size_t budget = options_.trial_budget.value_or(SIZE_MAX);
      const std::size_t known = fpga_case.contenders_past("model").size();
      fpga_case.open_trials(fpga_case.propose("model", budget - std::min(budget, known)));
    }
    if (setup_.level < FpgaLevel::compile || fpga_case.count_of_stage("compile") == 0) {
      verify_leaders(fpga_case);
    }
    if (options_.strategy == "two-stage") learn_first_stage(fpga_case);
  }

  void compile(SweepReport& report) {
    if (!campaign_ || setup_.level < FpgaLevel::compile) return;
    const std::string plan = campaign_->describe_due(cases_);
    const bool is_due = !plan.empty() && !pacer_.is_sweep_time_up();
    is_declined_ = is_due && !pacer_.approves(plan);
    pacer_.tick("compiling");
    if (is_declined_) {
      fall_short(campaign_->has_unfinished()
                     ? "no further full compile was started; --yes starts them"
                     : "no full compile was started, so the results are of the level "
                       "\"estimate\"; --yes starts them",
                 report);
    }
    const bool may_start = is_due && !is_declined_;
    if (!may_start && !campaign_->has_unfinished()) return;
    // Each design is measured at once, so that its time guides the next choice.
    campaign_->compile(cases_, may_start, [&] { measure(report); });
  }

  [[nodiscard]] bool has_left_compiles() const { return campaign_ && campaign_->has_unfinished(); }
  void note_queue() {
    if (campaign_) campaign_->note_queue();
  }

  /// A fault of the card ends the measuring, but not the compiles.
  void measure(SweepReport& report) {
    if (setup_.level < FpgaLevel::board || has_lost_card_) return;
    try {
      measure_new_designs();
    } catch (const DeviceFailure& failure) {
      has_lost_card_ = true;
      report.failures.emplace_back(failure.what());
    }
  }

  void measure_new_designs() {
    BoardRunner runner(*setup_.card, timeouts_, *verifier_, *gauge_, pacer_);
    for (const bool is_new : {false, true}) {
      for (FpgaCase& fpga_case : cases_) {
        fpga_case.refresh();
        for (const Design* design : fpga_case.contenders_past("compile")) {
          if (is_measured(fpga_case, design->config) == is_new) continue;
          const auto compiled = find_compiled(fpga_case, design->config);
          if (!compiled) {
            pacer_.note("the cache has lost the bitstream of " +
                        fpga_case.request(design->config, CompileStage::full).label);
          } else if (is_new) {
            runner.measure(fpga_case, design->config, compiled->bitstream);
          } else {
            runner.trust(fpga_case, design->config, compiled->bitstream);
          }
        }
      }
    }
    runner.settle();
  }

  /// Stores and reports each case as far as it got. With `is_complete`, a case that has no winner
  /// or fell short of the level asked for is a failure.
  void conclude_all(bool is_complete, SweepReport& report) {
    is_complete = is_complete && !has_lost_card_;
    for (FpgaCase& fpga_case : cases_) {
      const EnergyGauge* gauge = gauge_ ? &*gauge_ : nullptr;
      Result result = conclude(fpga_case, setup_, Objective::time, gauge);
      if (!result.winner && !is_complete) continue;
      if (!result.winner) {
        report.failures.push_back(explain_no_design(fpga_case, setup_.board));
      } else {
        keep(fpga_case, result);
        if (is_complete) check_level(fpga_case, result, report);
      }
      if (result.winner && options_.objective != Objective::time) {
        result = conclude(fpga_case, setup_, options_.objective, gauge);
        if (result.winner) {
          keep(fpga_case, result);
        } else if (is_complete) {
          report.failures.push_back(
              fmt::format("no design of {} has run on the card under the meter",
                          describe_values(fpga_case.space().the_case())));
        }
      }
      report.results.push_back(std::move(result));
    }
  }

 private:
  /// A design that ran before there was a meter runs again.
  [[nodiscard]] bool is_measured(const FpgaCase& fpga_case, const Config& config) const {
    return fpga_case.has_reached(config, "run") &&
           (!gauge_->has_meter() || gauge_->point_of(*fpga_case.notebook().find(config)));
  }

  std::optional<CompileResult> find_cached(const FpgaCase& fpga_case, const Config& config) const {
    const CompileRequest request = fpga_case.request(config, CompileStage::full);
    return setup_.toolchain ? cache_.find(request, *setup_.toolchain)
                            : cache_.find_bitstream(request);
  }

  std::optional<CompileResult> find_compiled(const FpgaCase& fpga_case,
                                             const Config& config) const {
    std::optional<CompileResult> found = find_cached(fpga_case, config);
    return found && found->worked() ? found : std::nullopt;
  }

  /// Takes up what the cache holds from other databases, image sizes and machines.
  void adopt_bitstreams(FpgaCase& fpga_case) {
    std::error_code ignored;
    if (!std::filesystem::exists(cache_.folder(), ignored)) return;
    for (std::size_t i = 0; i < fpga_case.eligible().size(); ++i) {
      const Config config = fpga_case.eligible().at(i);
      if (fpga_case.has_failed(config) || fpga_case.has_reached(config, "compile")) continue;
      const std::optional<CompileResult> compiled = find_cached(fpga_case, config);
      if (!compiled || compiled->timed_out || (!compiled->worked() && options_.retry_failed))
        continue;
      if (compiled->worked() && verifier_ && setup_.level < FpgaLevel::board) {
        verifier_->verify(fpga_case, {config});
      }
      if (!fpga_case.has_failed(config)) fpga_case.record(config, CompileStage::full, *compiled);
    }
    fpga_case.refresh();
  }

  void verify_leaders(FpgaCase& fpga_case) {
    for (std::size_t spent = 0; verifier_ && spent < kMostVerifications;) {
      std::vector<const Design*> leaders =
          fpga_case.contenders_past(campaign_ ? "estimate" : "model");
      leaders.resize(std::min(leaders.size(), kVerifiedLeaders));
      std::vector<Config> unverified;
      for (const Design* leader : leaders) {
        if (fpga_case.needs_verifying(leader->config)) unverified.push_back(leader->config);
      }
      if (unverified.empty()) return;
      verifier_->verify(fpga_case, unverified);
      spent += unverified.size();
    }
  }

  /// A larger filter needs a smaller design, so the whole front is kept and not just its fast end.
  void learn_first_stage(const FpgaCase& fpga_case) {
    std::vector<Config> front;
    for (const Design* design : pareto_front(fpga_case.contenders()))
      front.push_back(design->config);
    two_stage_.learn(fpga_case.space(), front);
  }

  void keep(const FpgaCase& fpga_case, Result& result) {
    const Config winner = config_of(fpga_case.space().axes(), result.winner->config).value();
    if (fpga_case.has_reached(winner, "compile")) {
      const auto compiled = find_compiled(fpga_case, winner);
      if (compiled) result.fpga->bitstream = std::filesystem::absolute(compiled->bitstream);
    }
    result.command = options_.command;
    const std::optional<Result> held = store_.confirmed_winner(result.study, result.objective);
    const std::optional<Config> holder =
        held ? current_config(fpga_case.planner(), held->winner->config, held->winner->plan_key)
             : std::nullopt;
    const auto standing = [](const Result& one) {
      const bool is_by_energy = one.objective != Objective::time && one.energy;
      return std::pair(parse_fpga_level(one.fpga.value().level),
                       is_by_energy ? -one.energy->winner.cost(one.objective) : -*one.time_ms);
    };
    const bool has_competed = holder && fpga_case.eligible().find(*holder) &&
                              standing(result).first >= standing(*held).first;
    store_.add_result(result, !holder || has_competed || standing(result) > standing(*held));
  }

  void check_level(const FpgaCase& fpga_case, const Result& result, SweepReport& report) {
    if (parse_fpga_level(result.fpga->level) >= setup_.level || is_declined_) return;
    fall_short(fmt::format("{} got only as far as the level \"{}\"{}",
                           describe_values(fpga_case.space().the_case()), result.fpga->level,
                           !campaign_ ? ": the cache holds no bitstream for it"
                           : setup_.options.max_compiles == 0 ? ": --max-compiles is 0"
                           : pacer_.is_sweep_time_up()        ? ": the time budget ran out"
                                                              : ""),
               report);
  }

  /// Not reaching a level is a failure only if the user asked for that level.
  void fall_short(const std::string& text, SweepReport& report) {
    if (setup_.options.level) {
      report.failures.push_back(text);
    } else {
      pacer_.note(text);
    }
  }

  const FpgaSetup& setup_;
  const SweepOptions& options_;
  Store& store_;
  Pacer& pacer_;
  Timeouts timeouts_;
  CompileCache cache_;
  std::deque<FpgaCase> cases_;
  std::optional<DesignVerifier> verifier_;
  std::optional<CompileCampaign> campaign_;
  /// Empty below the level "board".
  std::optional<EnergyGauge> gauge_;
  TwoStage two_stage_;
  bool is_declined_ = false;
  bool has_lost_card_ = false;
};

}  // namespace

std::vector<Space> fpga_spaces(const Problem& problem, const Target& board,
                               const std::vector<Setting>& settings) {
  std::vector<Space> spaces;
  for (const Case& the_case : select_cases(problem.case_fields, settings)) {
    const Space& space = spaces.emplace_back(problem, the_case, board);
    if (const auto reason = reason_to_refuse(space, 1)) throw InputError(*reason);
    (void)hardware_of(space, list_configs(space, Narrowing(space, settings))[0]);
  }
  return spaces;
}

SweepReport sweep_fpga(const Problem& problem, const FpgaSetup& setup, const SweepOptions& options,
                       Store& store, SweepObserver& observer) {
  check_options(problem, options);
  std::vector<Space> spaces = fpga_spaces(problem, setup.target(), options.settings);
  if (options.audit)
    observer.on_note("--audit does not apply to FPGAs, where each design takes hours");
  observer.on_note(setup.describe());
  if (!setup.verifier) {
    observer.on_note(
        "NO DESIGN IS VERIFIED: there is no emulator and no OpenCL device to run them");
  } else if (setup.verifier->target.type != "fpga") {
    observer.on_note(fmt::format("results are checked on {}, as there is no FPGA emulator",
                                 setup.verifier->target.name));
  }

  SweepReport report;
  Pacer pacer(options, observer, spaces.size());
  FpgaSweep sweep(setup, options, store, pacer);
  bool is_complete = false;
  try {
    for (Space& space : spaces) sweep.explore(std::move(space));
    sweep.compile(report);
    sweep.measure(report);
    is_complete = !sweep.has_left_compiles();
  } catch (const DeviceFailure& failure) {
    report.failures.emplace_back(failure.what());
  } catch (const Interrupted&) {
    report.interrupted = true;
  } catch (const Error&) {
    sweep.note_queue();
    throw;
  }
  sweep.note_queue();
  sweep.conclude_all(is_complete, report);
  return report;
}

}  // namespace cltune
