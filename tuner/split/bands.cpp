#include "tuner/split/bands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/runtime/host_transfers.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

std::size_t halo_rows(const Expression& expression, const Slots& slots) {
  const std::int64_t rows = expression.evaluate_integer(slots);
  if (rows < 0) expression.fail(fmt::format("gives {}; a halo has 0 rows or more", rows));
  return rows;
}

Expression constant_rows(std::size_t rows) {
  return Expression(Value(static_cast<std::int64_t>(rows)));
}

void loosen_tolerance(BufferPlan& buffer, const BufferPlan& other) {
  for (const auto tolerance : {&BufferPlan::absolute_tolerance, &BufferPlan::relative_tolerance,
                               &BufferPlan::scaled_tolerance, &BufferPlan::input_tolerance}) {
    buffer.*tolerance = std::max(buffer.*tolerance, other.*tolerance);
  }
}

}  // namespace

CLTUNE_JSON_FIELDS(Band, band, device, first_row, rows, output_row, input_row, plan)

void require_split_key(const Problem& problem) {
  if (problem.split) return;
  throw InputError("{} cannot be shared between devices: its problem file has no \"split\" key",
                   problem.name);
}

std::size_t row_bytes(const BufferPlan& buffer) {
  return buffer.bytes() / std::max<std::size_t>(buffer.shape.at(0), 1);
}

BandCutter::BandCutter(Problem problem, Case the_case, std::vector<Target> targets)
    : problem_(std::move(problem)), case_(std::move(the_case)), targets_(std::move(targets)) {
  require_split_key(problem_);
  spec_ = problem_.split.value();
  problem_.supplied = {};
  const Space whole(problem_, case_, targets_.front());
  buffers_ = buffers_of(whole);
  for (const Target& target : targets_) {
    const Space space(problem_, case_, target);
    const std::vector<BufferPlan> theirs = buffers_of(space);
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      if (theirs[i].role == BufferRole::scratch && buffers_[i].role == theirs[i].role) continue;
      if (theirs[i].type != buffers_[i].type || theirs[i].shape != buffers_[i].shape) {
        throw InputError("\"{}\" differs between the devices, so they cannot share it",
                         theirs[i].name);
      }
      loosen_tolerance(buffers_[i], theirs[i]);
    }
    above_ = std::max(above_, halo_rows(spec_.above, space.fixed_slots()));
    below_ = std::max(below_, halo_rows(spec_.below, space.fixed_slots()));
  }
  has_whole_input_ = spec_.whole_input.evaluate_bool(whole.fixed_slots());
  for (const std::size_t place : spec_.buffers) {
    if (buffers_[place].role == BufferRole::scratch || buffers_[place].bytes() == 0) continue;
    if (std::ranges::count(banded_, place) == 0) banded_.push_back(place);
    if (buffers_[place].is_output()) rows_ = buffers_[place].shape.at(0);
  }
  extent_ = has_whole_input_ ? rows_ : whole.fixed_slots()[spec_.rows].as_integer();
  // Files and formulas fit the whole job only, and a band's data come from that.
  for (BufferSpec& buffer : problem_.buffers) buffer.data = buffer.expected = std::nullopt;
}

std::string BandCutter::describe_halo() const {
  return fmt::format("{} above, {} below{}", above_, below_,
                     has_whole_input_ ? ", whole input" : "");
}

std::vector<Band> BandCutter::cut(const Division& division) const {
  std::vector<Band> bands;
  std::size_t first_row = 0;
  for (std::size_t device = 0; device < division.size(); ++device) {
    if (division[device].rows == 0) continue;
    bands.push_back(plan_band(device, first_row, division[device]));
    check_shapes(bands.back());
    first_row += division[device].rows;
  }
  return bands;
}

bool BandCutter::is_aligned(std::size_t row) const {
  return std::ranges::all_of(banded_, [&](std::size_t place) {
    return row * row_bytes(buffers_[place]) % HostTransfers::kAlignment == 0;
  });
}

Band BandCutter::plan_band(std::size_t device, std::size_t first_row,
                           const Portion& portion) const {
  std::size_t start = first_row - std::min(first_row, above_);
  std::size_t end = std::min(extent_, first_row + portion.rows + below_);
  // A reflecting border reads as far into the image as the halo reaches out of it.
  const std::size_t fewest = std::min(extent_, above_ + below_ + 1);
  end = std::max(end, fewest);
  start = std::min(start, end - fewest);
  // A few more rows let a CPU work in the host's memory itself.
  while (targets_[device].type == "cpu" && !is_aligned(start)) --start;

  Problem changed = problem_;
  if (has_whole_input_) {
    changed.variables[spec_.first_row].formula = constant_rows(start);
    changed.variables[spec_.row_count].formula = constant_rows(end - start);
  }
  Space space(changed, case_, targets_[device]);
  if (!has_whole_input_) space = space.at({{spec_.rows, constant_rows(end - start)}});
  const std::optional<Config> config =
      space.refusal() == nullptr ? config_of(space.axes(), portion.config) : std::nullopt;
  const Constraint* broken = config ? space.broken_by(*config) : space.refusal();
  if (!config || broken != nullptr) {
    throw InputError("{} does not take a band of {} rows with {}{}", problem_.name, end - start,
                     describe(portion.config), broken != nullptr ? ": " + broken->reason : "");
  }
  return {device,
          first_row,
          portion.rows,
          start,
          has_whole_input_ ? 0 : start,
          plan_of(space, *config)};
}

void BandCutter::check_shapes(const Band& band) const {
  for (std::size_t place = 0; place < buffers_.size(); ++place) {
    const BufferPlan& whole = buffers_[place];
    const BufferPlan& part = band.plan.buffers[place];
    if (whole.role == BufferRole::scratch) continue;
    bool fits = part.shape == whole.shape;
    if (std::ranges::count(banded_, place) > 0) {
      const std::size_t start = whole.is_output() ? band.output_row : band.input_row;
      const std::size_t end = start + part.shape.at(0);
      fits = row_bytes(part) == row_bytes(whole) && end <= whole.shape[0] &&
             (whole.is_output() ? whole.shape[0] == rows_ && end >= band.first_row + band.rows
                                : has_whole_input_ || whole.shape[0] == extent_);
    }
    if (fits) continue;
    throw InputError(
        "the \"split\" of {} does not fit the shape of \"{}\": for output rows {} to {} with a "
        "halo "
        "of {}, it is {}, and in the whole job {}",
        problem_.name, whole.name, band.first_row, band.first_row + band.rows - 1, describe_halo(),
        fmt::join(part.shape, "x"), fmt::join(whole.shape, "x"));
  }
}

}  // namespace cltune
