#include "tuner/space/data_file.hpp"

#include <memory>

#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json.hpp"

namespace cltune {

DataFile DataFile::holding(std::string label, Array contents) {
  const auto array = std::make_shared<const Array>(std::move(contents));
  const std::string_view bytes(reinterpret_cast<const char*>(array->bytes.data()),
                               array->bytes.size());
  return {.label = std::move(label),
          .key = fingerprint(name_of(array->type) + fingerprint(bytes)),
          .type = array->type,
          .shape = array->shape,
          .read = [array] { return *array; }};
}

std::size_t DataFile::count() const {
  std::size_t total = 1;
  for (const std::size_t side : shape) total *= side;
  return total;
}

// The label is a path, which must not tell stored problems apart.
void to_json(Json& json, const DataFile& file) {
  json = {{"key", file.key}, {"type", name_of(file.type)}, {"shape", file.shape}};
}

void from_json(const Json& json, DataFile& file) {
  file = {.label = "the stored data",
          .key = json.at("key"),
          .type = parse_element_type(json.at("type").get<std::string>()).value(),
          .shape = json.at("shape"),
          .read = []() -> Array {
            throw InputError("the database describes the problem's data, and does not hold them");
          }};
}

void to_json(Json& json, const Supplied& supplied) {
  json = Json::object();
  if (!supplied.inputs.empty()) json["inputs"] = supplied.inputs;
  if (supplied.max_error) json["max_error"] = *supplied.max_error;
}

void from_json(const Json& json, Supplied& supplied) {
  supplied = {};
  if (json.contains("inputs")) json.at("inputs").get_to(supplied.inputs);
  if (json.contains("max_error")) supplied.max_error = json.at("max_error").get<double>();
}

}  // namespace cltune
