#include "tuner/measure/packed_plans.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

void for_each_contents(std::vector<Plan>& plans, const auto& visit) {
  for (Plan& plan : plans) {
    for (auto* buffers : {&plan.buffers, &plan.narrow_buffers}) {
      for (BufferPlan& buffer : *buffers) {
        if (buffer.initial) visit(buffer, buffer.initial);
        if (buffer.expected) visit(buffer, buffer.expected);
      }
    }
  }
}

Array read_packed(const std::string& path, ElementType type,
                  const std::vector<std::size_t>& shape) {
  Array array = Array::zeros(type, shape);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(array.bytes.data()), std::ssize(array.bytes))) {
    throw Error("cannot read the tuner's data from {}", path);
  }
  return array;
}

}  // namespace

MemoryFile::MemoryFile() : file_(::memfd_create("cltune-data", MFD_CLOEXEC)) {
  if (!file_) throw Error("cannot hold a buffer's data: {}", last_system_error());
}

void MemoryFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
    if (count < 0) throw Error("cannot hold a buffer's data: {}", last_system_error());
    bytes = bytes.subspan(count);
  }
}

std::string MemoryFile::path() const {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get());
}

PackedPlans::PackedPlans(std::vector<Plan> plans) {
  for_each_contents(plans, [&](const BufferPlan& /*buffer*/, const Contents& contents) {
    if (!files_.contains(contents.key)) files_[contents.key].append(contents.make().bytes);
  });
  compose(plans);
}

PackedPlans::PackedPlans(Json plans, MemoryFiles files) : files_(std::move(files)) {
  compose(std::move(plans));
}

void PackedPlans::compose(Json plans) {
  Json paths = Json::object();
  for (const auto& [key, file] : files_) paths[key] = file.path();
  message_ = std::make_shared<const Json>(Json{{"plans", std::move(plans)}, {"paths", paths}});
}

std::vector<Plan> unpack_plans(const Json& message) {
  std::vector<Plan> plans = message.at("plans");
  for_each_contents(plans, [&](const BufferPlan& buffer, Contents& contents) {
    contents.make = [path = message.at("paths").at(contents.key).get<std::string>(),
                     type = buffer.type,
                     shape = buffer.shape] { return read_packed(path, type, shape); };
  });
  return plans;
}

}  // namespace cltune
