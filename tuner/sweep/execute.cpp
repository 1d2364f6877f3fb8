#include "tuner/sweep/execute.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tuner/runtime/runtime.hpp"

namespace cltune {
namespace {

/// One channel of the data, in the buffer's type.
Array fit_to_buffer(const InputData& data, const BufferPlan& buffer, std::size_t channel,
                    std::size_t channels) {
  if (data.array.count() != buffer.count() * channels) {
    throw InputError("{} is {}, and \"{}\" must be {}", data.label,
                     fmt::join(data.array.shape, " by "), buffer.name,
                     fmt::join(buffer.shape, " by "));
  }
  if (channels == 1 && data.array.type == buffer.type) return data.array;
  Array fitted = Array::zeros(buffer.type, buffer.shape);
  for (std::size_t i = 0; i < buffer.count(); ++i) {
    const double value = data.array.get(i * channels + channel);
    fitted.set(i, value);
    const bool is_lost = is_floating(buffer.type)
                             ? std::isfinite(value) && std::isinf(fitted.get(i))
                             : fitted.get(i) != value;
    if (is_lost) {
      throw InputError("{} holds {}, which does not fit {}; choose another --precision", data.label,
                       value, name_of(buffer.type));
    }
  }
  return fitted;
}

}  // namespace

Executed execute(const Device& device, const Plan& plan, const std::vector<InputData>& inputs) {
  const auto first_input = std::ranges::find(plan.buffers, BufferRole::input, &BufferPlan::role);
  const auto output = std::ranges::find(plan.buffers, BufferRole::output, &BufferPlan::role);
  const std::vector<std::size_t>& given = inputs.front().array.shape;
  const bool has_channels = given.size() > first_input->shape.size();
  const std::size_t channels = has_channels ? given.back() : 1;
  std::vector<std::size_t> shape = output->shape;
  if (has_channels) shape.push_back(channels);
  if (given.size() == 1 && shape.size() == 2 && shape[0] == 1) shape.erase(shape.begin());

  Runtime runtime(device);
  const BuiltProgram program = runtime.build(plan.program);
  std::vector<DeviceBuffer> buffers;
  buffers.reserve(plan.buffers.size());
  for (const BufferPlan& buffer : plan.buffers) buffers.push_back(runtime.allocate(buffer.bytes()));

  Executed executed{Array::zeros(output->type, shape)};
  const std::size_t element = size_of(output->type);
  std::vector<std::byte> plane(output->bytes());
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (std::size_t i = 0, next = 0; i < buffers.size(); ++i) {
      if (plan.buffers[i].role != BufferRole::input) continue;
      const bool is_first = next == 0;
      runtime.write(buffers[i], fit_to_buffer(inputs[next++], plan.buffers[i],
                                              is_first ? channel : 0, is_first ? channels : 1)
                                    .bytes);
    }
    if (plan.launches.empty()) continue;
    const Execution execution = runtime.enqueue(program, plan.launches, buffers);
    execution.wait();
    executed.kernel_ms += execution.elapsed_ms();
    runtime.read(buffers[output - plan.buffers.begin()], 0, plane);
    for (std::size_t i = 0; i < plane.size() / element; ++i) {
      std::memcpy(&executed.output.bytes[(i * channels + channel) * element], &plane[i * element],
                  element);
    }
  }
  return executed;
}

}  // namespace cltune
