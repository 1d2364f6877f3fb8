#include "tuner/estimate/fpga_correction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <set>

#include "tuner/estimate/gaussian_process.hpp"

namespace cltune {
namespace {

/// Four fifths of a normal distribution lie within this many deviations.
constexpr double kRangeDeviations = 1.2816;
/// For a figure whose untrained error is not given.
constexpr double kDefaultErrorFactor = 2;
/// The share of the untrained model's variance that a quick estimate leaves.
constexpr double kQuickVarianceShare = 0.25;
/// The share of its error's variance that a design of another problem has in common with ours.
constexpr double kForeignVarianceShare = 0.5;
constexpr double kUnknownFeature = std::numeric_limits<double>::quiet_NaN();

/// A design's quick estimate of one figure: its own, or else the one expected from the model.
struct QuickBelief {
  std::optional<double> logarithm;
  /// 0 for its own.
  double deviation = 0;
  bool is_zero = false;
};

using QuickBeliefs = std::array<QuickBelief, kFpgaFigures.size()>;

/// 0, 1, 2, 4, 8 become 0, 1, 2, 3, 4: sizes act by their ratios, and switches stay as they are.
double knob_feature(double value) {
  if (!std::isfinite(value)) return kUnknownFeature;
  return std::abs(value) <= 1 ? value : std::copysign(1 + std::log2(std::abs(value)), value);
}

double figure_feature(const std::optional<double>& logarithm) {
  return logarithm ? *logarithm / std::log(2.0) : kUnknownFeature;
}

/// A point whose value has two independent parts with the given deviations.
GaussianProcess::Point error_point(const DesignRecord& design, std::vector<double> features,
                                   double first, double second, bool is_zero) {
  const double share = design.knobs.empty() ? kForeignVarianceShare : 1;
  GaussianProcess::Point point{.features = std::move(features),
                               .own_variance = (1 - share) * (first * first + second * second)};
  // A count estimated at zero says nothing of the factor by which others are off, nor they of it.
  const std::size_t offset = is_zero ? 2 : 0;
  point.loadings.at(offset) = std::sqrt(share) * first;
  point.loadings.at(offset + 1) = std::sqrt(share) * second;
  return point;
}

}  // namespace

/// Learning is on logarithms: of the figure plus one for counts, which may be zero.
struct FigureScale {
  std::optional<double> FpgaFigures::*member = nullptr;
  bool is_count = false;
  /// Of the untrained model, in logarithms.
  double deviation = 0;

  /// Empty for a missing or impossible figure.
  [[nodiscard]] std::optional<double> log_of(const FpgaFigures& figures) const {
    const std::optional<double>& value = figures.*member;
    if (!value || !std::isfinite(*value) || *value < 0 || (*value == 0 && !is_count)) return {};
    return is_count ? std::log1p(*value) : std::log(*value);
  }

  [[nodiscard]] double figure_of(double logarithm) const {
    return is_count ? std::max(0.0, std::round(std::expm1(logarithm))) : std::exp(logarithm);
  }
};

/// Per figure, two steps: from the model to the quick estimate, and from there to the truth.
struct FpgaCorrection::Models {
  struct Figure {
    FigureScale scale;
    GaussianProcess to_quick;
    GaussianProcess to_actual;

    /// For designs with no estimate to correct, the figure itself is learned, on first use.
    std::vector<GaussianProcess::Sample> actuals;
    struct Direct {
      double mean = 0;
      double deviation = 0;
      GaussianProcess process;
    };
    mutable std::once_flag direct_once;
    mutable Direct direct;
  };

  std::vector<std::string> knob_names;
  std::array<Figure, kFpgaFigures.size()> figures;

  Models(const std::vector<DesignRecord>& known, const FpgaFigures& untrained_error) {
    std::set<std::string> names;
    for (const DesignRecord& design : known) {
      for (const auto& [name, value] : design.knobs) names.insert(name);
    }
    knob_names.assign(names.begin(), names.end());
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const auto member = kFpgaFigures.at(i).member;
      const double factor =
          std::max((untrained_error.*member).value_or(kDefaultErrorFactor), 1.001);
      figures.at(i).scale = {.member = member,
                             .is_count = i < kFpgaResources.size(),
                             .deviation = std::log(factor) / kRangeDeviations};
    }
    learn_quick(known);
    learn_actual(known);
  }

  /// The knobs, and last how far those that no known design has are from 0.
  [[nodiscard]] std::vector<double> knob_features(const DesignRecord& design) const {
    std::vector<double> features(knob_names.size() + 1, design.knobs.empty() ? kUnknownFeature : 0);
    for (const auto& [name, value] : design.knobs) {
      const auto place = std::ranges::lower_bound(knob_names, name);
      if (place != knob_names.end() && *place == name) {
        features[place - knob_names.begin()] = knob_feature(value);
      } else {
        features.back() = std::hypot(features.back(), knob_feature(value));
      }
    }
    return features;
  }

  /// Of the estimates, the features take the resources and the figure itself.
  [[nodiscard]] static bool is_feature(const Figure& other, const Figure& figure) {
    return other.scale.is_count || &other == &figure;
  }

  [[nodiscard]] GaussianProcess::Point quick_point(const Figure& figure, const DesignRecord& design,
                                                   std::vector<double> features) const {
    for (const Figure& other : figures) {
      if (is_feature(other, figure)) {
        features.push_back(figure_feature(other.scale.log_of(design.modelled)));
      }
    }
    return error_point(design, std::move(features),
                       figure.scale.deviation * std::sqrt(1 - kQuickVarianceShare), 0,
                       design.modelled.*figure.scale.member == 0.0);
  }

  [[nodiscard]] QuickBeliefs quick_beliefs(const DesignRecord& design,
                                           const std::vector<double>& knobs) const {
    QuickBeliefs beliefs;
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const Figure& figure = figures.at(i);
      const auto member = figure.scale.member;
      if (const auto quick = figure.scale.log_of(design.quick)) {
        beliefs.at(i) = {.logarithm = quick, .is_zero = design.quick.*member == 0.0};
      } else if (const auto modelled = figure.scale.log_of(design.modelled)) {
        const auto shift = figure.to_quick.predict(quick_point(figure, design, knobs));
        beliefs.at(i) = {.logarithm = *modelled + shift.mean,
                         .deviation = shift.deviation,
                         .is_zero = figure.scale.figure_of(*modelled + shift.mean) == 0};
      }
    }
    return beliefs;
  }

  [[nodiscard]] std::vector<double> actual_features(const Figure& figure, const QuickBeliefs& quick,
                                                    std::vector<double> features) const {
    for (std::size_t i = 0; i < figures.size(); ++i) {
      if (is_feature(figures.at(i), figure)) {
        features.push_back(figure_feature(quick.at(i).logarithm));
      }
    }
    return features;
  }

  /// What separates the truth from a quick estimate that is only expected is the quick estimate's
  /// error, which all designs have, plus the expectation's.
  [[nodiscard]] static GaussianProcess::Point actual_point(const Figure& figure,
                                                           const DesignRecord& design,
                                                           const QuickBelief& quick,
                                                           std::vector<double> features) {
    return error_point(design, std::move(features),
                       figure.scale.deviation * std::sqrt(kQuickVarianceShare), quick.deviation,
                       quick.is_zero);
  }

  void learn_quick(const std::vector<DesignRecord>& known) {
    for (Figure& figure : figures) {
      std::vector<GaussianProcess::Sample> samples;
      for (const DesignRecord& design : known) {
        const auto modelled = figure.scale.log_of(design.modelled);
        const auto quick = figure.scale.log_of(design.quick);
        if (!modelled || !quick) continue;
        samples.push_back({quick_point(figure, design, knob_features(design)), *quick - *modelled});
      }
      figure.to_quick = GaussianProcess(samples);
    }
  }

  void learn_actual(const std::vector<DesignRecord>& known) {
    std::array<std::vector<GaussianProcess::Sample>, kFpgaFigures.size()> samples;
    for (const DesignRecord& design : known) {
      const auto has_actual = [&](const Figure& figure) {
        return figure.scale.log_of(design.actual).has_value();
      };
      if (std::ranges::none_of(figures, has_actual)) continue;
      const std::vector<double> knobs = knob_features(design);
      const QuickBeliefs beliefs = quick_beliefs(design, knobs);
      for (std::size_t i = 0; i < figures.size(); ++i) {
        Figure& figure = figures.at(i);
        const auto actual = figure.scale.log_of(design.actual);
        if (!actual) continue;
        const std::vector<double> features = actual_features(figure, beliefs, knobs);
        figure.actuals.push_back({error_point(design, features, 1, 0, false), *actual});
        if (const QuickBelief& quick = beliefs.at(i); quick.logarithm) {
          samples.at(i).push_back(
              {actual_point(figure, design, quick, features), *actual - *quick.logarithm});
        }
      }
    }
    for (std::size_t i = 0; i < figures.size(); ++i) {
      figures.at(i).to_actual = GaussianProcess(samples.at(i));
    }
  }

  [[nodiscard]] static Figure::Direct learn_directly(const Figure& figure) {
    std::vector<GaussianProcess::Sample> samples = figure.actuals;
    const auto count = static_cast<double>(samples.size());
    double mean = 0;
    for (const auto& sample : samples) mean += sample.value / count;
    // The untrained error counts as one more sample, so that a lone design leaves a range.
    double squares = figure.scale.deviation * figure.scale.deviation;
    for (const auto& sample : samples) squares += (sample.value - mean) * (sample.value - mean);
    const double deviation = std::sqrt(squares / count);
    for (auto& sample : samples) sample.value = (sample.value - mean) / deviation;
    return {.mean = mean, .deviation = deviation, .process = GaussianProcess(samples)};
  }

  /// The logarithm of one figure.
  [[nodiscard]] static std::optional<GaussianProcess::Belief> actual_belief(
      const Figure& figure, const DesignRecord& design, const QuickBelief& quick,
      std::vector<double> features) {
    if (quick.logarithm) {
      auto belief =
          figure.to_actual.predict(actual_point(figure, design, quick, std::move(features)));
      belief.mean += *quick.logarithm;
      return belief;
    }
    if (figure.actuals.empty()) return {};
    std::call_once(figure.direct_once, [&] { figure.direct = learn_directly(figure); });
    const auto& [mean, deviation, process] = figure.direct;
    const auto belief = process.predict(error_point(design, std::move(features), 1, 0, false));
    return {{.mean = mean + deviation * belief.mean, .deviation = deviation * belief.deviation}};
  }
};

FpgaCorrection::FpgaCorrection(const std::vector<DesignRecord>& known,
                               const FpgaFigures& untrained_error)
    : models_(std::make_shared<const Models>(known, untrained_error)) {}

FpgaPrediction FpgaCorrection::predict(const DesignRecord& design) const {
  const std::vector<double> knobs = models_->knob_features(design);
  const QuickBeliefs beliefs = models_->quick_beliefs(design, knobs);
  FpgaPrediction prediction;
  for (std::size_t i = 0; i < beliefs.size(); ++i) {
    const Models::Figure& figure = models_->figures.at(i);
    const auto belief = Models::actual_belief(figure, design, beliefs.at(i),
                                              models_->actual_features(figure, beliefs, knobs));
    if (!belief) continue;
    const FigureScale& scale = figure.scale;
    const auto member = scale.member;
    const double reach = kRangeDeviations * belief->deviation;
    const bool has_quick = scale.log_of(design.quick).has_value();
    const bool is_learned = !beliefs.at(i).logarithm || figure.to_actual.has_samples() ||
                            (!has_quick && figure.to_quick.has_samples());
    if (is_learned) {
      prediction.value.*member = scale.figure_of(belief->mean);
      prediction.low.*member = scale.figure_of(belief->mean - reach);
      prediction.high.*member = scale.figure_of(belief->mean + reach);
    } else {
      // An estimate that nothing corrects passes through exactly.
      const double value = *((has_quick ? design.quick : design.modelled).*member);
      prediction.value.*member = value;
      prediction.low.*member = value / std::exp(reach);
      prediction.high.*member = value * std::exp(reach);
    }
  }
  return prediction;
}

}  // namespace cltune
