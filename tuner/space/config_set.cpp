#include "tuner/space/config_set.hpp"

namespace cltune {

ConfigSet ConfigSet::filtered(const std::function<bool(ConfigView)>& keep) const {
  ConfigSet kept{ConfigList(listed.empty() ? 0 : listed[0].size())};
  for (std::size_t i = 0; i < listed.size(); ++i) {
    if (keep(listed[i])) kept.listed.push_back(listed[i]);
  }
  if (!member) return kept;
  kept.member = [wider = member, keep](ConfigView config) { return wider(config) && keep(config); };
  kept.estimated_size =
      estimated_size * static_cast<double>(kept.listed.size()) / static_cast<double>(listed.size());
  return kept;
}

}  // namespace cltune
