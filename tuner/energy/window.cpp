#include "tuner/energy/window.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

using Updates = std::span<const MeterUpdate>;

double length_s(Updates updates) {
  return updates.back().seconds - updates.front().seconds;
}

double mean_w(Updates updates, bool counts_energy) {
  if (counts_energy) return (updates.back().value - updates.front().value) / length_s(updates);
  double joules = 0;
  for (std::size_t i = 1; i < updates.size(); ++i) {
    joules += updates[i - 1].value * (updates[i].seconds - updates[i - 1].seconds);
  }
  return joules / length_s(updates);
}

bool is_long_enough(Updates updates, const WindowDemand& demand) {
  return updates.size() > 2 && length_s(updates) >= demand.shortest_s &&
         (updates.size() > demand.periods || length_s(updates) >= demand.enough_s);
}

bool is_steady(Updates updates, const WindowDemand& demand) {
  const std::size_t middle = updates.size() / 2;
  const double early = mean_w(updates.first(middle + 1), demand.counts_energy);
  const double late = mean_w(updates.subspan(middle), demand.counts_energy);
  return std::abs(early - late) <= demand.drift * std::max(early, late);
}

Updates settled_part(Updates updates, const WindowDemand& demand) {
  const auto first = std::ranges::lower_bound(updates, demand.settle_s, {}, &MeterUpdate::seconds);
  const Updates settled(first, updates.end());
  // Watts describe the period before their update, and the first of those began too early.
  return demand.counts_energy || settled.empty() ? settled : settled.subspan(1);
}

}  // namespace

std::optional<PowerWindow> find_power_window(Updates updates, const WindowDemand& demand) {
  if (!updates.empty() && updates.back().has_stood && updates.back().seconds >= demand.settle_s) {
    return PowerWindow{demand.settle_s, demand.counts_energy ? 0 : updates.back().value};
  }
  const Updates settled = settled_part(updates, demand);
  if (!is_long_enough(settled, demand)) return std::nullopt;
  const auto measure = [&](Updates part) {
    return PowerWindow{part.front().seconds, mean_w(part, demand.counts_energy)};
  };
  for (Updates part = settled; is_long_enough(part, demand);
       part = part.subspan(1 + part.size() / 8)) {
    if (is_steady(part, demand)) return measure(part);
  }
  std::size_t least = 1;
  while (!is_long_enough(settled.first(least), demand)) ++least;
  if (settled.back().seconds < 3 * settled[least - 1].seconds) return std::nullopt;
  return measure(settled.subspan(settled.size() / 2));
}

}  // namespace cltune
