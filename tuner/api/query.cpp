#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"
#include "tuner/space/profile.hpp"
#include "tuner/support/text.hpp"

namespace cltune::v1 {

WinnerQuery detail::QueryState::filled() const {
  WinnerQuery wanted = query;
  if (wanted.devices.empty()) wanted.devices = {"all"};
  return wanted;
}

Query::Query() {
  detail::Access::edit(*this);
}

Query& Query::problem(const Problem& wanted) {
  const auto& owner = detail::Access::state(wanted);
  detail::QueryState& state = detail::Access::edit(*this);
  state.problem = {owner, &owner->problem};
  state.query.loaded = state.problem.get();
  state.query.problem = wanted.name();
  return *this;
}

Query& Query::problem(const std::string& name_or_path) {
  detail::QueryState& state = detail::Access::edit(*this);
  state.problem = nullptr;
  state.query.loaded = nullptr;
  state.query.problem = name_or_path;
  return *this;
}

Query& Query::device(const std::string& word) {
  detail::Access::edit(*this).query.devices.push_back(word);
  return *this;
}

Query& Query::profile(const std::string& text) {
  detail::Access::edit(*this).query.profile =
      detail::with_public_errors([&] { return canonical_profile(text); });
  return *this;
}

Query& Query::set(const std::string& name, const std::string& values) {
  detail::Access::edit(*this).query.settings.push_back({name, split(values, ',')});
  return *this;
}

Query& Query::objective(const std::string& name) {
  detail::Access::edit(*this).query.objective =
      detail::with_public_errors([&] { return parse_objective(name); });
  return *this;
}

}  // namespace cltune::v1
