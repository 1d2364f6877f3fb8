#include "tuner/sweep/execute.hpp"

#include <algorithm>
#include <cstring>

#include "tuner/runtime/runtime.hpp"
#include "tuner/space/buffer_data.hpp"

namespace cltune {
namespace {

/// The contents of the plan's input at `place`, which is the `rank`th input.
Array input_contents(const BufferPlan& buffer, std::size_t place, std::size_t rank,
                     const std::vector<InputData>& inputs, std::size_t channel,
                     std::size_t channels) {
  if (rank >= inputs.size()) return initial_data(buffer, place);
  const InputData& data = inputs[rank];
  const bool is_split = rank == 0 && channels > 1;
  return fit_to_buffer(is_split ? channel_of(data.array, channel) : data.array, data.label, buffer,
                       true);
}

}  // namespace

Executed execute(const Device& device, const Plan& plan, const std::vector<InputData>& inputs) {
  const auto first_input = std::ranges::find_if(plan.buffers, &BufferPlan::is_input);
  const auto output = std::ranges::find_if(plan.buffers, &BufferPlan::is_output);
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
  for (const BufferPlan& buffer : plan.buffers) {
    runtime.attach_image(buffers.emplace_back(runtime.allocate(buffer.bytes())), buffer);
  }

  Executed executed{Array::zeros(output->type, shape)};
  const std::size_t element = size_of(output->type);
  std::vector<std::byte> plane(output->bytes());
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (std::size_t i = 0, next = 0; i < buffers.size(); ++i) {
      if (!plan.buffers[i].is_input()) continue;
      runtime.write(buffers[i],
                    input_contents(plan.buffers[i], i, next++, inputs, channel, channels).bytes);
      runtime.copy_to_image(buffers[i]);
    }
    if (plan.launches.empty()) continue;
    const Execution execution = runtime.enqueue(program, plan.launches, buffers);
    execution.wait();
    executed.kernel_ms += execution.elapsed_ms();
    runtime.copy_from_image(buffers[output - plan.buffers.begin()]);
    runtime.read(buffers[output - plan.buffers.begin()], 0, plane);
    for (std::size_t i = 0; i < plane.size() / element; ++i) {
      std::memcpy(&executed.output.bytes[(i * channels + channel) * element], &plane[i * element],
                  element);
    }
  }
  return executed;
}

}  // namespace cltune
