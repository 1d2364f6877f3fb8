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

PackedPlans::PackedPlans(std::vector<Plan> plans) {
  Json paths = Json::object();
  for_each_contents(plans, [&](const BufferPlan& buffer, const Contents& contents) {
    if (paths.contains(contents.key)) return;
    const Array array = contents.make();
    const Descriptor& file = files_.emplace_back(::memfd_create("cltune-data", MFD_CLOEXEC));
    for (std::size_t done = 0; !file || done < array.bytes.size();) {
      const ssize_t count =
          ::write(file.get(), array.bytes.data() + done, array.bytes.size() - done);
      if (count < 0)
        throw Error("cannot hold the data of \"{}\": {}", buffer.name, last_system_error());
      done += count;
    }
    paths[contents.key] = fmt::format("/proc/{}/fd/{}", ::getpid(), file.get());
  });
  message_ = std::make_shared<const Json>(Json{{"plans", plans}, {"paths", paths}});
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
