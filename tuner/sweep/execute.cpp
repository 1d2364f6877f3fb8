#include "tuner/sweep/execute.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "tuner/runtime/runtime.hpp"
#include "tuner/space/buffer_data.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {
namespace {

class Executor {
 public:
  Executor(const Space& space, ConfigView config, const NamedInputs& inputs,
           const std::vector<InputLayout>& layouts)
      : space_(space), plan_(plan_of(space, config)), inputs_(inputs), layouts_(layouts) {
    const auto first = std::ranges::min_element(layouts, {}, &InputLayout::buffer);
    if (first == layouts.end()) return;
    channels_ = first->channels;
    is_one_row_ = inputs[first - layouts.begin()].second.array.shape.size() == 1;
  }

  /// Returns whether there is anything to compute.
  bool make_outputs() {
    bool has_work = false;
    for (std::size_t i = 0; i < plan_.buffers.size(); ++i) {
      if (!plan_.buffers[i].is_output()) continue;
      const OutputData& output = executed_.outputs[plan_.buffers[i].name] = blank_output(i);
      has_work = has_work || !output.array.bytes.empty();
    }
    return has_work;
  }

  Executed run_with(const ChannelWork& work) {
    if (!make_outputs()) return std::move(executed_);
    for (std::size_t channel = 0; channel < channels_.value_or(1); ++channel) {
      std::vector<Array> contents(plan_.buffers.size());
      for (std::size_t i = 0; i < contents.size(); ++i) {
        if (plan_.buffers[i].is_input()) contents[i] = input_contents(i, channel);
      }
      executed_.kernel_ms += work(contents);
      for (std::size_t i = 0; i < contents.size(); ++i) {
        if (!plan_.buffers[i].is_output()) continue;
        keep_channel(std::move(contents[i].bytes), channel,
                     executed_.outputs.at(plan_.buffers[i].name));
      }
    }
    return std::move(executed_);
  }

  Executed run(const Device& device) {
    if (!make_outputs()) return std::move(executed_);
    Runtime runtime(device);
    const BuiltProgram program = runtime.build(plan_.program);
    std::vector<DeviceBuffer> buffers;
    buffers.reserve(plan_.buffers.size());
    for (const BufferPlan& buffer : plan_.buffers) {
      runtime.attach_image(buffers.emplace_back(runtime.allocate(buffer.bytes())), buffer);
    }
    for (std::size_t channel = 0; channel < channels_.value_or(1); ++channel) {
      run_channel(runtime, program, buffers, channel);
    }
    for (const BufferPlan& buffer : plan_.buffers) {
      if (buffer.counter >= 0) cut_to_used(buffer);
    }
    return std::move(executed_);
  }

 private:
  [[nodiscard]] OutputData blank_output(std::size_t place) const {
    const BufferPlan& buffer = plan_.buffers[place];
    const std::vector<BufferSpec>& specs = space_.problem().buffers;
    if (buffer.counter >= 0 && channels_) {
      throw InputError("the length of \"{}\" depends on the data, so {} takes no channels",
                       buffer.name, space_.problem().name);
    }
    const bool is_complex = specs[place].complex.evaluate_bool(space_.fixed_slots());
    std::vector<std::size_t> shape = buffer.shape;
    if (channels_) shape.insert(shape.end() - (is_complex ? 1 : 0), *channels_);
    const auto folding = std::ranges::find_if(layouts_, [&](const InputLayout& layout) {
      return layout.folded && !specs[place].shape.empty() &&
             specs[layout.buffer].shape[0].text() == specs[place].shape[0].text() &&
             std::reduce(layout.folded->begin(), layout.folded->end(), std::size_t{1},
                         std::multiplies()) == shape[0];
    });
    if (buffer.counter < 0 && folding != layouts_.end()) {
      shape.insert(shape.erase(shape.begin()), folding->folded->begin(), folding->folded->end());
    } else if (buffer.counter < 0 && is_one_row_ && !is_complex && shape.size() == 2 &&
               shape[0] == 1) {
      shape.erase(shape.begin());
    }
    return {Array::zeros(buffer.type, shape), is_complex};
  }

  [[nodiscard]] Array input_contents(std::size_t place, std::size_t channel) {
    const BufferPlan& buffer = plan_.buffers[place];
    const auto layout = std::ranges::find(layouts_, place, &InputLayout::buffer);
    if (layout == layouts_.end()) {
      const std::optional<DataSpec>& fallback = space_.problem().buffers[place].default_data;
      if (!fallback) return initial_data(buffer, place);
      Array made = formula_contents(fallback->values.front(), space_.fixed_slots(),
                                    fallback->index_slot, buffer)
                       .make();
      if (made.count() == 2 && space_.problem().buffers[place].rises && channel == 0) {
        executed_.notes.push_back(
            fmt::format("\"{0}\" is {1} to {2}; --input {0}=LOW,HIGH changes it", buffer.name,
                        made.get(0), made.get(1)));
      }
      return made;
    }
    const InputData& data = inputs_[layout - layouts_.begin()].second;
    const auto fitted = [&](bool rounds_integers) {
      return fit_to_buffer(plane_of(data, *layout, layout->channels ? channel : 0), data.label,
                           buffer, rounds_integers);
    };
    try {
      return fitted(false);
    } catch (const InputError&) {
      Array rounded = fitted(true);
      const std::string note =
          fmt::format("{} holds integers that are rounded in {}", data.label, name_of(buffer.type));
      if (std::ranges::count(executed_.notes, note) == 0) executed_.notes.push_back(note);
      return rounded;
    }
  }

  void run_channel(Runtime& runtime, const BuiltProgram& program,
                   const std::vector<DeviceBuffer>& buffers, std::size_t channel) {
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (!plan_.buffers[i].is_input()) continue;
      runtime.write(buffers[i], input_contents(i, channel).bytes);
      runtime.copy_to_image(buffers[i]);
    }
    for (const bool is_setup : {true, false}) {
      const std::vector<Launch> launches = launches_where(plan_.launches, is_setup);
      if (launches.empty()) continue;
      const Execution execution = runtime.enqueue(program, launches, buffers);
      execution.wait();
      if (!is_setup) executed_.kernel_ms += execution.elapsed_ms();
    }
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const BufferPlan& buffer = plan_.buffers[i];
      // What nothing has written stays 0.
      if (!buffer.is_output() || (plan_.launches.empty() && !buffer.is_input())) continue;
      runtime.copy_from_image(buffers[i]);
      read_channel(runtime, buffers[i], channel, executed_.outputs.at(buffer.name));
    }
  }

  void read_channel(Runtime& runtime, const DeviceBuffer& buffer, std::size_t channel,
                    OutputData& output) const {
    if (!channels_) {
      runtime.read(buffer, 0, output.array.bytes);
      return;
    }
    std::vector<std::byte> plane(buffer.bytes);
    runtime.read(buffer, 0, plane);
    keep_channel(std::move(plane), channel, output);
  }

  void keep_channel(std::vector<std::byte> plane, std::size_t channel, OutputData& output) const {
    std::vector<std::byte>& whole = output.array.bytes;
    if (!channels_) {
      whole = std::move(plane);
      return;
    }
    const std::size_t size = size_of(output.array.type) * (output.is_complex ? 2 : 1);
    for (std::size_t at = 0; at < plane.size(); at += size) {
      std::memcpy(&whole[at * *channels_ + channel * size], &plane[at], size);
    }
  }

  void cut_to_used(const BufferPlan& buffer) {
    const double count = executed_.outputs.at(plan_.buffers[buffer.counter].name).array.get(0);
    if (count < 0 || count > static_cast<double>(buffer.shape[0])) {
      throw Error("the kernel says that {} of \"{}\" are used, and it has {}", count, buffer.name,
                  buffer.shape[0]);
    }
    BufferPlan used = buffer;
    used.shape[0] = static_cast<std::size_t>(count);
    Array& array = executed_.outputs.at(buffer.name).array;
    array.shape = used.shape;
    array.bytes.resize(used.bytes());
  }

  const Space& space_;
  Plan plan_;
  const NamedInputs& inputs_;
  const std::vector<InputLayout>& layouts_;
  std::optional<std::size_t> channels_;
  bool is_one_row_ = false;
  Executed executed_;
};

}  // namespace

Executed execute_with(const ChannelWork& work, const Space& space, ConfigView config,
                      const NamedInputs& inputs, const std::vector<InputLayout>& layouts) {
  return Executor(space, config, inputs, layouts).run_with(work);
}

Executed execute(const Device& device, const Space& space, ConfigView config,
                 const NamedInputs& inputs, const std::vector<InputLayout>& layouts) {
  return Executor(space, config, inputs, layouts).run(device);
}

}  // namespace cltune
