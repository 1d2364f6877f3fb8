#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"

namespace cltune::v1 {

HeaderOptions::HeaderOptions() {
  detail::Access::edit(*this);
}

HeaderOptions& HeaderOptions::prefix(const std::string& text) {
  detail::Access::edit(*this).options.prefix = text;
  return *this;
}

HeaderOptions& HeaderOptions::parameters_only(bool value) {
  detail::Access::edit(*this).options.parameters_only = value;
  return *this;
}

HeaderOptions& HeaderOptions::require(const std::string& word) {
  detail::Access::edit(*this).options.required.push_back(word);
  return *this;
}

std::vector<std::string> Database::export_header(const Query& query,
                                                 const std::filesystem::path& file,
                                                 const HeaderOptions& options) const {
  return detail::with_public_errors([&] {
    ExportOptions wanted = detail::Access::state(options)->options;
    wanted.query = detail::Access::state(query)->filled();
    wanted.stem = file.stem();
    if (wanted.query.problem.empty()) throw InputError("a header needs a query with a problem");
    const Store store(path(), Store::Access::read);
    std::vector<std::string> warnings;
    write_export(make_export(store, wanted, warnings), file, store);
    return warnings;
  });
}

}  // namespace cltune::v1
